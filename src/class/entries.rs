//! Turns a class's submissions into bots, each under its public name.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::Path,
};

use anyhow::{Context, Error, Result, ensure};

use super::{
    download::{Download, HandIn},
    earlier_league::{flat_bot, is_named_by_folders},
    opener::{OpenedEntry, Opener},
    project::{NoBot, files_to_copy},
    students::{
        Aliases, Enrolment, EntryName, alias_names, apply_roster, own_names, played_aliases,
        read_roster,
    },
};
use crate::{
    file_system::portable_bytes,
    league::{Manifest, has_matches},
    roster::{Bot, SetAside},
    seed::Seed,
    text::count,
    tournament::{Authors, Class, ClassKeys, CourseSystem, Entries, MAX_BOTS},
};

const ALIASES_FILE: &str = "aliases.json";
const DOCUMENTS: [&str; 4] = ["md", "pdf", "docx", "odt"];

/// What finding the entries depends on, besides the tournament file's keys.
pub(crate) struct EntrySearch<'a> {
    /// This is the folder `results` beside the tournament file, which keeps the aliases.
    pub shared_results: &'a Path,
    /// This is the league's own results folder, which may hold earlier matches.
    pub results: &'a Path,
    pub seed: Option<Seed>,
    pub is_dry_run: bool,
}

impl EntrySearch<'_> {
    pub fn find(&self, keys: &ClassKeys) -> Result<Entries> {
        let earlier = Manifest::read(self.results)?;
        let earlier =
            earlier.as_ref().filter(|it| has_matches(self.results) || it.state.is_submitted);
        let download = Download::open(&keys.submissions, keys.private)?;
        let (system, hand_ins) = hand_ins(&download, &keys.submissions, earlier)?;
        let roster = keys.roster.as_deref().map(|path| read_roster(path, system));
        let roster = roster.transpose()?.unwrap_or_default();
        let enrolment = apply_roster(hand_ins, &roster, system)?;
        let is_private = system.is_some() || roster.iter().any(|row| !row.alias.is_empty());
        let has_aliases = keys.aliases.unwrap_or(is_private);
        let names = match has_aliases {
            true => self.aliases(&enrolment, earlier, keys.listed)?,
            false => own_names(&enrolment.hand_ins, system, keys.listed),
        };
        let opener = Opener::new(&download, system, keys.limits, keys.environment.as_deref())?;
        let bots = bots_of_teams(&opener, &enrolment)?;

        let class = Class { system, entries: Vec::new(), absent: enrolment.absent };
        let mut entries =
            Entries { class, has_aliases, unpacked: Some(opener.folder), ..Entries::default() };
        for (((hand_in, _), opened), EntryName { name, original_name }) in
            enrolment.hand_ins.into_iter().zip(bots).zip(names)
        {
            let flat = earlier
                .filter(|_| keys.environment.is_none())
                .and_then(|it| flat_bot(it, &name, &hand_in));
            let is_built_flat = flat.is_some();
            let file = opened.as_ref().ok().filter(|_| !is_built_flat).map(|it| it.file.clone());
            match flat.map_or(opened.map(|it| it.bot), Ok) {
                Ok(bot) => entries.bots.push(Bot {
                    name: name.clone(),
                    original_name,
                    limits: keys.limits,
                    ..bot
                }),
                Err(error) => entries
                    .set_aside
                    .push(SetAside { name: name.clone(), reason: format!("{error:#}") }),
            }
            let HandIn { key, students, is_late, .. } = hand_in;
            entries.class.entries.push(Authors {
                name,
                key,
                students,
                is_late,
                file,
                is_built_flat,
            });
        }
        if has_aliases {
            // The order of the download would give the names away.
            entries
                .bots
                .sort_by_cached_key(|bot| bot.original_name.as_ref().unwrap_or(&bot.name).clone());
            entries.set_aside.sort_by(|a, b| a.name.cmp(&b.name));
        }
        Ok(entries)
    }

    fn aliases(
        &self,
        enrolment: &Enrolment,
        earlier: Option<&Manifest>,
        listed: &[Bot],
    ) -> Result<Vec<EntryName>> {
        let played = earlier.map(played_aliases).unwrap_or_default();
        let mut aliases =
            Aliases::read(&self.shared_results.join(ALIASES_FILE), played, self.seed)?;
        let names = alias_names(&enrolment.hand_ins, &mut aliases, listed)?;
        if !self.is_dry_run
            && let Err(error) = aliases.save()
        {
            tracing::warn!("{error:#}, so only this league keeps these aliases");
        }
        Ok(names)
    }
}

fn hand_ins(
    download: &Download,
    path: &Path,
    earlier: Option<&Manifest>,
) -> Result<(Option<CourseSystem>, Vec<HandIn>)> {
    let (system, hand_ins) = match earlier.is_some_and(|it| is_named_by_folders(it, path)) {
        true => (None, download.plain_hand_ins()?),
        false => download.hand_ins()?,
    };
    let (path, found) = (path.display(), hand_ins.len());
    ensure!(found > 0, "{path} has no entries; each needs a subfolder or an archive");
    ensure!(found <= MAX_BOTS, "{path} has {found} entries, over the limit of {MAX_BOTS}");
    if let Some(system) = system {
        tracing::info!("found {} in a download from {system}", count(found, "hand-in", "hand-ins"));
    }
    Ok((system, hand_ins))
}

/// Returns the bot of each of the enrolment's hand-ins, or the reason why it has none.
fn bots_of_teams(opener: &Opener, enrolment: &Enrolment) -> Result<Vec<Result<OpenedEntry>>> {
    let firsts = || enrolment.hand_ins.iter().map(|(hand_in, _)| hand_in);
    let mut bots = opener.open_all(&Vec::from_iter(firsts().chain(&enrolment.teammates)))?;
    let mut of_teammates = HashMap::<_, Vec<_>>::new();
    for (hand_in, bot) in enrolment.teammates.iter().zip(bots.split_off(enrolment.hand_ins.len())) {
        of_teammates.entry(&hand_in.key).or_default().push(bot);
    }
    let joined = |(first, bot): (&HandIn, _)| {
        one_for_the_team(bot, of_teammates.remove(&first.key).unwrap_or_default())
    };
    Ok(firsts().zip(bots).map(joined).collect())
}

/// Several members of a team may hand in a bot, if it is the same one. The others may hand in
/// anything else, such as a report or the untouched starter.
fn one_for_the_team(
    first: Result<OpenedEntry>,
    others: Vec<Result<OpenedEntry>>,
) -> Result<OpenedEntry> {
    let has_bot = |it: &Result<_>| !it.as_ref().is_err_and(|error: &Error| error.is::<NoBot>());
    let (mut with_bot, mut without): (Vec<_>, Vec<_>) =
        [first].into_iter().chain(others).partition(has_bot);
    if with_bot.len() < 2 {
        return with_bot.pop().unwrap_or_else(|| without.swap_remove(0));
    }
    let opened = with_bot.into_iter().collect::<Result<Vec<_>>>();
    let mut opened = opened.context("several members of the team handed in a bot")?;
    if opened.iter().any(|entry| !entry.is_starter) {
        opened.retain(|entry| !entry.is_starter);
    }
    let contents =
        opened.iter().map(|entry| content(&entry.bot)).collect::<Result<HashSet<_>>>()?;
    ensure!(contents.len() == 1, "members of the team handed in different bots; keep one");
    Ok(opened.swap_remove(0))
}

/// Hashes a bot's files, without its documents and whatever its line endings are.
fn content(bot: &Bot) -> Result<Seed> {
    let mut hash = Seed::from(0).derive("command", &[bot.command.to_string().as_bytes()]);
    for file in files_to_copy(&bot.dir)? {
        let is_document = file.extension().is_some_and(|it| DOCUMENTS.iter().any(|end| it == *end))
            || file.file_stem().is_some_and(|it| it.eq_ignore_ascii_case("readme"));
        if !is_document && !file.is_symlink() {
            let mut bytes = fs::read(&file)?;
            bytes.retain(|&byte| byte != b'\r');
            hash = hash.derive("file", &[&portable_bytes(file.strip_prefix(&bot.dir)?), &bytes]);
        }
    }
    Ok(hash)
}
