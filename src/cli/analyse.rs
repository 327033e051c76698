//! `palestra analyse` says where a match turned, or how accurate each bot of a league is.

use std::{io::Write, slice, sync::Mutex, time::Duration};

use anyhow::{Context, Error, Result, bail};
use serde::Serialize;
use serde_json::json;

use super::{
    Exit,
    league::save_results,
    match_choice::MatchChoice,
    outcome::describe,
    output,
    progress::{Progress, ProgressFormat, Status},
    rerun::Rerun,
    rules_args::RulesArgs,
    turning_point::write_story,
};
use crate::{
    analysis::{
        Accuracies, Analysis, Effort, Settings, Store, Stored, analyse, filter_map_in_parallel,
    },
    record::{LogReader, Record, for_each_line},
    referee::SeatReplay,
    rules::{KnownRules, RulesError, Setup},
    text::{count, printable},
    threads::{allowed_cores, lock},
};

const EXAMPLES: &str = "\
Examples:
  palestra analyse results/demo                      # each bot's accuracy, and graphs in the report
  palestra analyse results/demo --match 3fa2         # where this match turned
  palestra analyse match.jsonl --time 1s --json
  palestra analyse match.jsonl --bot \"python3 bot.py\"";

const ITERATIONS: u32 = 2000;

/// A rules program answers about a hundred times more slowly than an engine.
const ITERATIONS_WITH_RULES_PROGRAM: u32 = 100;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    choice: MatchChoice,
    /// The length of each search, where no solver reaches [default: 2000, or 100 for a rules program]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    iterations: Option<u32>,
    /// Let each search take this long instead, such as 100ms
    #[arg(long, value_parser = humantime::parse_duration, conflicts_with = "iterations")]
    time: Option<Duration>,
    /// Use the search even where a solver reaches
    #[arg(long)]
    no_solvers: bool,
    /// Also ask this bot for its move at every ply of one match, and list where it differs
    #[arg(long)]
    bot: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: RulesArgs,
}

/// A ply at which the bot of `--bot` does not play the logged move.
#[derive(Serialize)]
struct Difference<'a> {
    ply: usize,
    seat: usize,
    #[serde(rename = "move")]
    played: &'a str,
    /// This is `None` if the bot resigns.
    bot_move: Option<String>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let (path, out) = (&self.choice.path, &mut output::stdout());
        let wants_one = self.choice.id.is_some() || self.bot.is_some();
        let chosen = self.choice.choose()?.filter(|_| wants_one || !path.is_dir());
        if chosen.is_none() && wants_one {
            bail!(self.choice.ask_for_one());
        }
        let store = Mutex::new(if path.is_dir() { Store::read(path)? } else { Store::default() });
        self.rules.with(|rules| {
            if let Some(record) = &chosen {
                return self.show_match(record, rules, &store, out);
            }
            let failures = self.analyse_all(rules, &store)?;
            self.show_accuracies(&lock(&store), out)?;
            if path.is_dir() {
                let (_, page) = save_results(path, rules, Default::default())?;
                tracing::info!("open {} for the graphs", page.display());
            }
            let left_out = count(failures.len(), "match is", "matches are");
            failures
                .into_iter()
                .next()
                .map_or(Ok(()), |first| Err(first.context(format!("{left_out} left out"))))
        })?;
        Ok(Exit::Done)
    }

    /// Analyses a match, unless the store has it with the same settings. `progress` is given when
    /// only this match is analysed, and then an analysis with other settings stays in the store.
    fn analysis(
        &self,
        record: &Record,
        rules: &KnownRules,
        store: &Mutex<Store>,
        progress: Option<&Progress>,
    ) -> Result<(Setup, Analysis)> {
        let usual = if record.rules.is_some() { ITERATIONS_WITH_RULES_PROGRAM } else { ITERATIONS };
        let effort =
            self.time.map_or(Effort::Iterations(self.iterations.unwrap_or(usual)), Effort::Time);
        let settings = Settings { effort, uses_solvers: !self.no_solvers };
        let failed = || format!("cannot analyse match {}", record.id);
        let setup = rules
            .setup_of(record)
            .and_then(|it| it.context("it needs --rules"))
            .with_context(failed)?;
        record.verify(&setup, &mut |_, _| Ok(())).with_context(failed)?;
        let is_reusable = |it: &&Stored| it.settings == settings && !it.has_other_rules;
        if let Some(stored) = lock(store).get(record).filter(is_reusable) {
            return Ok((setup, stored.analysis.clone()));
        }
        let status = |ply| Status {
            text: format!("ply {ply} of {}", record.moves.len()),
            fields: json!({}),
        };
        let report = |ply| progress.into_iter().for_each(|it| it.show(|| status(ply)));
        let analysis = analyse(record, &setup, settings, &report).with_context(failed)?;
        let mut store = lock(store);
        if progress.is_none() || store.get(record).is_none_or(|it| it.has_other_rules) {
            let mut stored = Stored::new(record, settings, analysis.clone());
            stored.has_other_rules = rules.have_changed(&record.game);
            store.add(stored)?;
        }
        Ok((setup, analysis))
    }

    /// Returns an error for each match that cannot be analysed. Only a failure of a rules program
    /// stops the others.
    fn analyse_all(&self, rules: &KnownRules, store: &Mutex<Store>) -> Result<Vec<Error>> {
        let (path, mut matches) = (&self.choice.path, 0);
        for_each_line(slice::from_ref(path), |_| {
            matches += 1;
            Ok(())
        })?;
        let progress = Progress::new(ProgressFormat::Text, Some((0, matches)));
        let mut log = LogReader::open(path)?;
        let mut next = || log.next_line()?.map(|line| line.parse::<Record>()).transpose();
        let records = std::iter::from_fn(|| next().transpose());
        filter_map_in_parallel(records, allowed_cores(), |record| {
            let failure = match self.analysis(&record?, rules, store, None) {
                Err(error) if error.is::<RulesError>() => return Err(error),
                other => other.err(),
            };
            progress.advance();
            Ok(failure)
        })
    }

    fn show_accuracies(&self, store: &Store, out: &mut impl Write) -> Result<()> {
        let accuracies = Accuracies::read(&self.choice.path, store)?;
        if self.json {
            return Ok(writeln!(out, "{}", json!({"bots": accuracies}))?);
        }
        for (bot, games) in &accuracies.0 {
            writeln!(out, "{}", printable(bot))?;
            for (game, accuracy) in games {
                let matches = count(accuracy.matches, "match", "matches");
                writeln!(out, "  {}, {matches}: {}", printable(game), accuracy.summary())?;
                for mistake in &accuracy.worst {
                    writeln!(out, "    {}", printable(&mistake.describe()))?;
                }
            }
        }
        Ok(())
    }

    fn show_match(
        &self,
        record: &Record,
        rules: &KnownRules,
        store: &Mutex<Store>,
        out: &mut impl Write,
    ) -> Result<()> {
        let progress = Progress::new(ProgressFormat::Text, None);
        let (setup, analysis) = self.analysis(record, rules, store, Some(&progress))?;
        drop(progress);
        let ask = |bot| self.differences(bot, record, &setup, &analysis);
        let differences = self.bot.as_ref().map(ask).transpose()?;
        if self.json {
            let mut json = json!(analysis);
            json["id"] = json!(record.id);
            if let Some(differences) = differences {
                json["differences"] = json!(differences);
            }
            return Ok(writeln!(out, "{json}")?);
        }
        write_story(record, &setup, &analysis, out)?;
        if let Some(differences) = differences {
            let plies = count(record.moves.len(), "ply", "plies");
            writeln!(out, "\nThe bot differs at {} of {plies}.", differences.len())?;
            for Difference { ply, played, bot_move, .. } in differences {
                let choice = bot_move.map_or("resigns".into(), |text| format!("plays {text}"));
                writeln!(
                    out,
                    "{}",
                    printable(&format!("  ply {ply}: the log has {played}, and it {choice}"))
                )?;
            }
        }
        Ok(())
    }

    /// Sends the bot each seat's messages in turn, as if bots had played every ply.
    fn differences<'a>(
        &self,
        bot: &String,
        record: &'a Record,
        setup: &Setup,
        analysis: &Analysis,
    ) -> Result<Vec<Difference<'a>>> {
        let bot = Rerun::prepare(bot, setup, &self.rules, false, &self.choice.path)?;
        let whole = Record { opening_plies: 0, forfeits: Vec::new(), ..record.clone() };
        let mut answers = Vec::new();
        for seat in 0..record.bots.len() {
            if let SeatReplay::Fails(forfeit) =
                bot.feed(&whole, setup, seat, &mut None, Some(&mut answers))?
            {
                bail!("the bot of --bot fails in seat {seat}, {}", describe(&forfeit));
            }
        }
        answers.sort();
        let difference = |(ply, bot_move): (usize, _)| Difference {
            ply,
            seat: analysis.movers[ply],
            played: &record.moves[ply],
            bot_move,
        };
        Ok(answers.into_iter().map(difference).collect())
    }
}
