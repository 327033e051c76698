//! `palestra verify` checks logged matches against the rules and the schedule.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use super::{Exit, output, rules_args::RulesArgs};
use crate::{
    league::{Audit, LoggedMatches, Manifest, audit},
    record::{LogReader, Record},
    rules::{KnownRules, RulesError},
    text::{count, printable},
    tournament::Schedule,
};

const EXAMPLES: &str = "\
Exits with 1 when it finds a fault. In a results folder it also looks for missing matches.
Exits with 2 if a match needs a rules program that --rules does not name.

Example:
  palestra verify results/demo other.jsonl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Results folders or logs
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    rules: RulesArgs,
}

struct Verifier<'a> {
    out: &'a mut dyn Write,
    rules: &'a KnownRules,
    matches: u64,
    /// The moves of this many matches were not checked, for lack of their rules.
    unchecked: u64,
    faults: u64,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        self.rules.with(|rules| self.verify(rules))
    }

    fn verify(&self, rules: &KnownRules) -> Result<Exit> {
        let out = &mut output::stdout_apart_from(&self.paths)?;
        let mut verifier = Verifier { out, rules, matches: 0, unchecked: 0, faults: 0 };
        self.paths.iter().try_for_each(|path| verifier.check_path(path))?;
        let Verifier { matches, unchecked, faults, .. } = verifier;
        let matches = count(matches - unchecked, "match", "matches");
        writeln!(out, "{matches} checked, {}", count(faults, "fault", "faults"))?;
        if unchecked > 0 {
            let unchecked = count(unchecked, "match", "matches");
            writeln!(out, "the moves of {unchecked} were not checked")?;
            ensure!(faults > 0, "the rules of {unchecked} are missing");
        }
        Ok(if faults == 0 { Exit::Done } else { Exit::Fault })
    }
}

impl Verifier<'_> {
    fn check_path(&mut self, path: &Path) -> Result<()> {
        let manifest = Manifest::read(path)?;
        let schedule = manifest.as_ref().map(|it| Schedule::new(&it.settings));
        let bots = manifest.iter().flat_map(Manifest::all_bots);
        let renamed = Vec::from_iter(bots.filter(|bot| bot.original_name.is_some()));
        let mut logged = LoggedMatches::default();
        let mut reader = LogReader::open(path)?;
        while let Some(line) = reader.next_line()? {
            let record: Record = line.parse()?;
            self.matches += 1;
            logged.add(&record.id, &record.ranks, record.round);
            let is_dealt =
                schedule.as_ref().is_none_or(|it| it.entry_of(&record, &renamed).is_some());
            if let Err(fault) = self.check(&record, is_dealt) {
                if fault.is::<RulesError>() {
                    return Err(fault.context(line.place()));
                }
                self.report(&format!("{}: match {}: {fault:#}", line.place(), record.id))?;
            }
        }
        let Some(manifest) = &manifest else { return Ok(()) };
        let dir = path.display();
        for id in logged.index() {
            self.report(&format!("{dir}: match {id} is logged more than once"))?;
        }
        let Audit { named, missing, is_partial, .. } = audit(manifest, &logged)?;
        named.iter().try_for_each(|named| self.report(&format!("{dir}: missing match {named}")))?;
        let unnamed = missing - named.len() as u64;
        self.faults += unnamed;
        if unnamed > 0 || is_partial {
            let least = if is_partial { "at least " } else { "" };
            writeln!(
                self.out,
                "{}",
                printable(&format!("{dir}: {least}{missing} missing in all"))
            )?;
        }
        Ok(())
    }

    fn check(&mut self, record: &Record, is_dealt: bool) -> Result<()> {
        match self.rules.setup_of(record)? {
            Some(setup) => record.verify(&setup, &mut |_, _| Ok(()))?,
            None => {
                self.unchecked += 1;
                record.verify_without_rules()?;
            }
        }
        ensure!(
            is_dealt,
            "it is not this league's: the id and the deal are not those of its game, round and bots"
        );
        Ok(())
    }

    fn report(&mut self, fault: &str) -> io::Result<()> {
        self.faults += 1;
        writeln!(self.out, "{}", printable(fault))
    }
}
