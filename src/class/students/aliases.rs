//! Gives each entry an alias such as `amber-otter`, which it keeps from one download to the next.
//!
//! An alias is drawn at random, so that nobody can work out whose it is. All the tournament files
//! in one folder share the drawn aliases, so a final can be seeded from a league.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{
    input,
    record::{create_parent, replace_file},
    seed::{Rng, Seed, random_seed},
};

const ADJECTIVES: &str = "agile amused bold brave breezy brisk calm candid cheerful clever cosmic \
    crafty curious daring deft dreamy eager fearless festive frosty gentle gleaming hardy honest \
    jaunty jovial keen lively lofty loyal lunar mellow mighty modest nimble patient peppy playful \
    plucky polite quiet radiant rapid rustic serene shrewd silent sleek snowy speedy spirited spry \
    steady stellar sturdy subtle thrifty tidy tireless tranquil upbeat valiant vivid witty";

const ANIMALS: &str = "alpaca antelope armadillo axolotl badger beaver bison buffalo camel caribou \
    cheetah chinchilla condor cougar coyote dingo dolphin egret ferret flamingo gazelle gecko \
    gibbon giraffe gopher hamster hedgehog ibex iguana impala jackal jaguar kestrel koala lemur \
    leopard llama lobster lynx macaw manatee marmot meerkat mongoose narwhal ocelot octopus okapi \
    osprey otter panther pelican penguin platypus puffin quokka raccoon tapir toucan turtle walrus \
    wombat yak zebra";

pub(in crate::class) struct Aliases {
    path: PathBuf,
    /// Each entry's key leads to its alias.
    by_key: BTreeMap<String, String>,
    taken: HashSet<String>,
    seed: Seed,
    has_new: bool,
}

impl Aliases {
    /// Reads the aliases at `path`. Those in `played` win over them. With a `seed`, every computer
    /// draws the same new ones, which the shards of a league need.
    pub fn read(path: &Path, played: BTreeMap<String, String>, seed: Option<Seed>) -> Result<Self> {
        let mut by_key = BTreeMap::<String, String>::new();
        if path.exists() {
            let damaged = || format!("{} is damaged", path.display());
            by_key = serde_json::from_value(input::read_json(path)?).with_context(damaged)?;
        }
        let has_new = played.iter().any(|(key, alias)| by_key.get(key) != Some(alias));
        let in_use = HashSet::<_>::from_iter(played.values());
        by_key.retain(|_, alias| !in_use.contains(&*alias));
        by_key.extend(played);
        let taken = by_key.values().cloned().collect();
        let seed = seed.map_or_else(random_seed, Ok)?;
        Ok(Self { path: path.to_owned(), by_key, taken, seed, has_new })
    }

    /// Keeps `name` from being drawn.
    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.into());
    }

    pub fn of(&mut self, key: &str) -> String {
        if let Some(alias) = self.by_key.get(key) {
            return alias.clone();
        }
        let mut rng = Rng::new(self.seed.derive("alias", &[key.as_bytes()]));
        let [adjectives, animals] = [ADJECTIVES, ANIMALS].map(|it| Vec::from_iter(it.split(' ')));
        // After many classes in one folder, the words alone may run out.
        let is_crowded = 2 * self.taken.len() > adjectives.len() * animals.len();
        let alias = loop {
            let [adjective, animal] =
                [&adjectives, &animals].map(|words| words[rng.below(words.len())]);
            let number = if is_crowded { format!("-{}", rng.below(1000)) } else { String::new() };
            let alias = format!("{adjective}-{animal}{number}");
            if self.taken.insert(alias.clone()) {
                break alias;
            }
        };
        self.by_key.insert(key.into(), alias.clone());
        self.has_new = true;
        alias
    }

    pub fn save(&self) -> Result<()> {
        if self.has_new {
            create_parent(&self.path)?;
            replace_file(&self.path, serde_json::to_string_pretty(&self.by_key)? + "\n")?;
        }
        Ok(())
    }
}
