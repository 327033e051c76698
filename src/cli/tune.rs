//! `palestra tune` looks for the best values of a bot's parameters.

use std::{collections::BTreeMap, env, io::Write, iter, sync::Mutex};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    Exit, experiment::ExperimentArgs, game_args::GameArgs, league::conclude, output,
    progress::Status,
};
use crate::{
    league::Ending,
    rating::spsa::{Parameter, Spsa, Tuning},
    roster::{Bot, split_name},
    shell,
    text::{count, printable},
    threads::lock,
    tournament::FormatKind,
};

const EXAMPLES: &str = "\
The values reach the bot as `params` in `start`, and for each {NAME} in its command. A parameter
whose three numbers are all written as integers is an integer. The same command resumes.

Examples:
  palestra tune bloc \"python3 bot.py\" --param depth=2:1:5 --param greed=0.5:0:1 --opening-plies 4
  palestra tune cartagena \"./bot --cards {cards}\" --param cards=1.0:0:10 --players 3 --deals 5000";

/// A path is drawn with this many points, and the JSON has as many.
const PATH_POINTS: usize = 50;

/// These flags have a value, and mean nothing or something else to the test that checks the result.
const OWN_FLAGS: [&str; 7] =
    ["--param", "--deals", "--step", "--spread", "--out", "--seed", "--time-limit"];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The bot to tune
    bot: String,
    /// A parameter, with its value now and its range; repeat it for more
    #[arg(long = "param", value_name = "NAME=START:MIN:MAX", required = true)]
    parameters: Vec<Parameter>,
    /// The budget; each deal is played once for each seat
    #[arg(long, value_name = "N", default_value_t = 2000)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    deals: u64,
    /// The first step after a deal that one copy wins, as a share of each range [default: by --deals]
    #[arg(long, value_name = "SHARE")]
    step: Option<f64>,
    /// How far each copy is from the current values, as a share of each range [default: by --deals]
    #[arg(long, value_name = "SHARE")]
    spread: Option<f64>,
    #[command(flatten)]
    experiment: ExperimentArgs,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let tuning = Tuning::new(self.parameters.clone(), self.deals, self.step, self.spread)?;
        let (workers, settings) = (&self.experiment.workers, &self.experiment.settings);
        let game = self.game.load(self.experiment.players, settings.max_plies)?;
        let players = game.setup.players();
        let names = ["plus", "minus"].into_iter().chain(iter::repeat("between")).take(players);
        let arguments =
            Vec::from_iter(names.map(|name| format!("{name}={}", split_name(&self.bot).1)));
        let mut bots = Bot::from_arguments(&arguments, settings.limits())?;
        let start = Spsa::new(tuning.clone(), 0.into()).start();
        let is_reached = |words: &[String]| start.fill_in(words) != words;
        let is_deaf = bots[0].command.builtin().is_some_and(|words| !is_reached(&words));
        ensure!(
            !is_deaf,
            "a built-in bot reads no `params`; write {{NAME}} in its command, as in `builtin:mcts --iterations {{n}}`"
        );
        bots.iter_mut().for_each(|bot| bot.params = start.clone());
        let mut tournament =
            self.experiment.tournament(FormatKind::Tune, game, bots, self.deals)?;
        tournament.plan.tuning = Some(tuning.clone());
        let dir = self.experiment.folder(&tournament)?;
        let mut experiment = self.experiment.open(tournament, &dir)?;

        let spsa = Mutex::new(Spsa::new(tuning, experiment.league.manifest().settings.seed));
        let progress = workers.progress(None);
        let watch = |spsa: &Spsa| progress.show(|| status(spsa));
        let ending =
            experiment.run(workers, &|_| Ok(()), &mut |league, it| league.tune(it, &spsa, &watch));
        let spsa = lock(&spsa);
        progress.finish(|| status(&spsa));
        let ending = ending?;

        let (out, check) = (&mut output::stdout(), self.sprt_command(&spsa));
        let forfeits = lock(&experiment.forfeits).forfeited_matches();
        if self.experiment.json {
            let paths = self
                .parameters
                .iter()
                .enumerate()
                .map(|(index, it)| (&it.name, spsa.path_of(index, PATH_POINTS)));
            let summary = json!({
                "params": spsa.best(), "start": start, "path": BTreeMap::from_iter(paths),
                "deals": spsa.deals(), "finished": spsa.deals() == self.deals, "forfeits": forfeits,
                "step": spsa.tuning.step, "spread": spsa.tuning.spread,
                "sprt": check, "results": dir.to_string_lossy(),
            });
            writeln!(out, "{summary}")?;
        } else {
            write_paths(&spsa, out)?;
            writeln!(
                out,
                "\nChance moves parameters too. To check that these are better, run:\n{}",
                printable(&check)
            )?;
            tracing::info!("the matches are in {}", dir.display());
        }
        if spsa.deals() > 0 && !spsa.has_moved() {
            tracing::warn!(
                "every deal was level, so nothing was learned; check that the bot reads `params` in \
                 `start`, or has {{NAME}} in its command"
            );
        }
        if forfeits > 0 {
            let matches = count(forfeits, "match was", "matches were");
            tracing::warn!(
                "{matches} forfeited, so the tuning has also moved away from values that fail"
            );
        }
        conclude(ending)
            .map(|exit| if ending == Ending::OutOfTime { Exit::Undecided } else { exit })
    }

    /// Returns this command line as a test of the tuned values against the first ones, on new deals.
    fn sprt_command(&self, spsa: &Spsa) -> String {
        let mut typed = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        let (mut words, mut has_command, mut has_bots) =
            (vec!["palestra".to_owned()], false, false);
        while let Some(word) = typed.next() {
            let flag = word.split('=').next().unwrap_or_default();
            if OWN_FLAGS.contains(&word.as_str()) {
                typed.next();
            } else if word == "tune" && !std::mem::replace(&mut has_command, true) {
                words.push("sprt".into());
            } else if word == self.bot && !std::mem::replace(&mut has_bots, true) {
                words.extend(
                    ["tuned", "start"].map(|name| format!("{name}={}", split_name(&word).1)),
                );
            } else if !OWN_FLAGS.contains(&flag) && !["--json", "--fresh"].contains(&flag) {
                words.push(word);
            }
        }
        let after_flags =
            words.split_off(words.iter().position(|word| word == "--").unwrap_or(words.len()));
        for (flag, params) in [("--new-param", spsa.best()), ("--old-param", spsa.start())] {
            words.extend(params.settings().flat_map(|setting| [flag.into(), setting]));
        }
        shell::command(words.iter().chain(&after_flags).map(ToString::to_string))
    }
}

fn status(spsa: &Spsa) -> Status {
    let (deals, total, params) = (spsa.deals(), spsa.tuning.deals, spsa.best());
    let text = printable(&format!(
        "{deals}/{total} deals, {}",
        Vec::from_iter(params.settings()).join(" ")
    ));
    Status { text, fields: json!({"deals": deals, "total_deals": total, "params": params}) }
}

/// Prints each parameter's first and tuned value, and its path as bars between its lowest and its
/// highest value.
fn write_paths(spsa: &Spsa, out: &mut impl Write) -> Result<()> {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let (start, best) = (spsa.start(), spsa.best());
    writeln!(out, "After {} of {}:", spsa.deals(), count(spsa.tuning.deals, "deal", "deals"))?;
    for (index, Parameter { name, .. }) in spsa.tuning.parameters.iter().enumerate() {
        let path = spsa.path_of(index, PATH_POINTS);
        let (low, high) =
            path.iter().fold((f64::MAX, f64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
        let bars = String::from_iter(
            path.iter().map(|value| BARS[(7.0 * (value - low) / (high - low)).round() as usize]),
        );
        writeln!(out, "\n{} = {} (from {})", printable(name), best.0[name], start.0[name])?;
        writeln!(out, "  {bars}  {low} to {high}")?;
    }
    Ok(())
}
