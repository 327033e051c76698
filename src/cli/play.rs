//! `palestra play` plays one match.

use std::{io::Write, path::PathBuf, sync::atomic::AtomicBool};

use anyhow::{Context, Result, anyhow, ensure};

use super::{
    Exit,
    game_args::GameArgs,
    match_args::{MatchArgs, check_builtins},
    outcome::{write_debug, write_position, write_result},
    output,
};
use crate::{
    games::Viewer,
    record::{LogWriter, Sharing},
    referee::{MatchSpec, Referee, RefereeSettings, SeatedPlayer},
    roster::{Bot, Roster},
    seed::random_seed,
    tournament::parse_opening,
};

const EXAMPLES: &str = "\
A BOT is a command line, or builtin:random, builtin:greedy, builtin:mcts or builtin:human.
NAME=BOT gives it a name.

Examples:
  palestra play bloc \"python3 bot.py\" builtin:greedy
  palestra play musketeers builtin:human builtin:mcts
  palestra play \"rules:python3 rules.py\" \"python3 bot.py\" builtin:mcts
  palestra play cartagena ana=./ana builtin:greedy builtin:random --set mode=tortuga --log m.jsonl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// One bot for each seat, in order
    #[arg(value_name = "BOT", required = true)]
    bots: Vec<String>,
    /// Start after these moves, written as a line of a book
    #[arg(long, value_name = "MOVES", default_value = "", hide_default_value = true)]
    moves: String,
    /// Append the match's record to this log
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Print only the record
    #[arg(long)]
    json: bool,
    /// Show the lines that pass between the referee and the bots, on stderr
    #[arg(long)]
    trace: bool,
    /// Let the kernel place the match, instead of giving it a core
    #[arg(long)]
    no_pin: bool,
    #[command(flatten)]
    settings: MatchArgs,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let games = [self.game.load(Some(self.bots.len()), self.settings.max_plies)?];
        let setup = &games[0].setup;
        let (clock, opening_plies) = (self.settings.clock()?, self.settings.opening_plies(setup)?);
        let mut opening = parse_opening(&self.moves).context("--moves")?.unwrap_or_default();
        ensure!(
            opening.seed.and(self.settings.seed).is_none(),
            "give a seed in --moves or --seed, not both"
        );
        let seed = *opening.seed.get_or_insert(self.settings.seed.map_or_else(random_seed, Ok)?);
        if !opening.moves.is_empty() {
            opening.play(setup, seed)?.map_err(|cause| anyhow!("--moves: {cause}"))?;
        }
        let limits = self.settings.limits();
        let bots = Bot::from_arguments(&self.bots, limits)?;
        check_builtins(bots.iter().filter(|bot| !bot.command.is_person()), &games)?;
        let log = self.log.as_deref().map(|log| LogWriter::open(log, Sharing::Shared));
        let log = log.transpose()?;
        let players =
            Roster::of_arguments(&bots, &games, self.settings.sandbox, self.log.as_slice())?;

        let names: Vec<_> = bots.iter().map(|bot| bot.name.as_str()).collect();
        let key = serde_json::json!([setup.name(), setup.options(), opening_plies, names]);
        let key = key.to_string() + &opening.moves.join(" ");
        let spec = MatchSpec {
            id: seed.derive("match", &[key.as_bytes()]).label(),
            round: None,
            setup,
            clock,
            opening: &opening,
            shares_cards: false,
            opening_plies,
            seed,
            seats: players.iter().map(SeatedPlayer::from).collect(),
        };
        let cores = if self.no_pin { 0 } else { limits.cores };
        let settings = RefereeSettings {
            cores,
            restart: true,
            trace: self.trace,
            stop_now: &AtomicBool::new(false),
        };
        let played =
            Referee::run_on_this_thread(settings, async |referee| referee.play(&spec).await)??;

        games[0].files.watch.check()?;
        let record = &played.record;
        if let Some(log) = log {
            log.append(record)?;
            log.sync()?;
        }
        for (seat, (name, report)) in record.bots.iter().zip(&played.seats).enumerate() {
            write_debug(name, &report.debug, record.forfeit(seat).filter(|_| !self.json));
            if report.dropped_info {
                tracing::warn!("{name} sent an `info` of over 1 KiB; those are dropped");
            }
        }
        let out = &mut output::stdout();
        if self.json {
            writeln!(out, "{}", serde_json::to_string(record)?)?;
        } else {
            let last = record.replay(setup, &mut |_, _| Ok(()))?;
            write_position(&last, Viewer::All, out)?;
            write_result(record, &setup.facts().roles, last.ending(), out)?;
        }
        Ok(Exit::Done)
    }
}
