//! Reads the arguments and prints the results. Each command has a file of its own.

mod add;
mod analyse;
mod book;
mod bot;
mod check;
mod check_game;
mod class_list;
mod completions;
mod demo;
mod experiment;
mod export;
mod game_args;
mod games;
mod help;
mod interrupt;
mod ladder;
mod league;
mod logging;
mod match_args;
mod match_choice;
mod merge;
mod new;
mod outcome;
mod output;
mod perft;
mod play;
mod progress;
mod ratings;
mod rename;
mod replay;
mod report;
mod rerun;
mod rules_args;
mod run;
mod schema;
mod slurm;
mod sprt;
mod tune;
mod turning_point;
mod verify;

use std::{env, ffi::OsString, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{process::keeper, text::printable_lines};

const EXAMPLES: &str = "\
Examples:
  palestra demo                                       # see a league, with nothing to set up
  palestra new python my-bot                          # start a bot of your own
  palestra play bloc \"python3 bot.py\" builtin:greedy  # one match
  palestra run league.toml --live                     # a league, with a report that follows it
  palestra sprt bloc ./new ./old                      # is the new build stronger?

Where to start in the manual, which comes with the source:
  Write a bot            docs/first-bot.md
  Hand one in            docs/class-entries.md
  Grade a class          docs/class-contest.md
  Hold a live final      docs/projector.md
  Improve an engine      docs/improving.md
  Train a model          docs/learning.md
  Add a game             docs/own-game.md

`palestra COMMAND --help` has more.";

/// A tournament harness for game-playing bots in any language
#[derive(Parser)]
#[command(name = "palestra", version, after_help = EXAMPLES)]
struct Cli {
    /// Say more on stderr; twice for still more
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play a small league of the built-in bots in all five games
    Demo(demo::Args),
    /// Play or resume a league, a knockout or a class contest, and write its report
    Run(run::Args),
    /// Join the shards of a tournament into one league
    Merge(merge::Args),
    /// Play one match
    Play(play::Args),
    /// Write a starter bot or game, and a tournament file for it
    New(new::Args),
    /// Test a bot against the protocol, and name what is wrong
    Check(check::Args),
    /// Test a game's rules program, and name what is wrong
    CheckGame(check_game::Args),
    /// Test whether a new bot is stronger than an old one
    Sprt(Box<sprt::Args>),
    /// Look for the best values of a bot's parameters
    Tune(tune::Args),
    /// Save the bot in this folder as a version, and add it to a tournament
    Add(add::Args),
    /// Rename a bot of a tournament, and keep its matches
    Rename(rename::Args),
    /// Show a logged match, or feed it to a bot again
    Replay(replay::Args),
    /// Find the mistakes of logged matches, and each bot's accuracy
    #[command(alias = "analyze")]
    Analyse(analyse::Args),
    /// Write a book of openings that tell bots apart
    Book(book::Args),
    /// Play logged matches through their rules again, and check their results
    Verify(verify::Args),
    /// List the games, or show one game's rules, options and notation
    Games(games::Args),
    /// Count the move sequences of a given length, to check an engine of your own
    Perft(perft::Args),
    /// Print Elo tables from results folders or logs
    Ratings(ratings::Args),
    /// Write a results folder's report again: a site with tables, brackets and replays
    Report(report::Args),
    /// Write the matches as PGN, CSV or positions, for other programs
    Export(export::Args),
    /// Run a built-in bot on stdin and stdout
    Bot(bot::Args),
    /// Print the JSON Schema of tournament files, for editors
    Schema(schema::Args),
    /// Print a script that completes these commands in a shell
    Completions(completions::Args),
    #[command(name = keeper::COMMAND, hide = true)]
    Keep,
}

impl Command {
    fn run(self) -> Result<Exit> {
        if !matches!(self, Self::Bot(_) | Self::Keep) {
            interrupt::exit_on_ctrl_c()?;
        }
        match self {
            Self::Run(args) => args.run(),
            Self::Demo(args) => args.run(),
            Self::Merge(args) => args.run(),
            Self::Schema(args) => args.run(),
            Self::Completions(args) => args.run(),
            Self::Play(args) => args.run(),
            Self::New(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::CheckGame(args) => args.run(),
            Self::Sprt(args) => args.run(),
            Self::Tune(args) => args.run(),
            Self::Add(args) => args.run(),
            Self::Rename(args) => args.run(),
            Self::Replay(args) => args.run(),
            Self::Analyse(args) => args.run(),
            Self::Book(args) => args.run(),
            Self::Verify(args) => args.run(),
            Self::Keep => {
                // A broken pipe means that the referee has ended, which is how a keeper ends too.
                output::unless_broken_pipe(keeper::serve(), ())?;
                Ok(Exit::Done)
            }
            Self::Games(args) => args.run(),
            Self::Perft(args) => args.run(),
            Self::Ratings(args) => args.run(),
            Self::Report(args) => args.run(),
            Self::Export(args) => args.run(),
            Self::Bot(args) => args.run(),
        }
    }
}

/// How a command ended, as its exit code.
#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    /// `verify` or `check` found a fault, or `sprt` rejected.
    Fault = 1,
    /// The arguments or the input were wrong, or the run could not go on.
    Failed = 2,
    Undecided = 3,
    Interrupted = 130,
}

/// Runs the `palestra` command on this process's arguments.
pub fn main() -> ExitCode {
    let is_half_quoted = |word: OsString| word.to_string_lossy().rfind('\'') == Some(0);
    if cfg!(windows) && env::args_os().any(is_half_quoted) {
        eprintln!("note: cmd has no single quotes; write \"python bot.py\" in double quotes");
    }
    let arguments = help::with_groups(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&arguments).unwrap_or_else(|error| error.exit());
    logging::start(cli.verbose);
    let exit = cli.command.run().unwrap_or_else(|error| {
        tracing::error!("{}", printable_lines(&format!("{error:#}")));
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}
