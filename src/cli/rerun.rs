//! Feeds a logged match to a bot, for the `--bot` of `replay` and of `analyse`.

use std::{path::PathBuf, slice, sync::atomic::AtomicBool};

use anyhow::{Result, bail};

use super::{match_args::check_builtins, outcome::write_debug, rules_args::RulesArgs};
use crate::{
    process::Program,
    record::{Limits, Record},
    referee::{Differences, PlayerKind, Referee, RefereeSettings, SeatReplay},
    roster::{Bot, LoadedGame, Roster},
    rules::Setup,
};

pub(super) struct Rerun {
    pub name: String,
    program: Program,
}

impl Rerun {
    /// In the sandbox, the bot cannot read the `log`.
    pub fn prepare(
        bot: &String,
        setup: &Setup,
        rules: &RulesArgs,
        sandbox: bool,
        log: &PathBuf,
    ) -> Result<Self> {
        let bots = Bot::from_arguments([bot], Limits::default())?;
        // Palestra's own games have no files, but a bot may have to be prepared for them.
        let files = rules.files()?.into_iter().chain([Default::default()]);
        let games = Vec::from_iter(files.map(|files| LoadedGame { setup: setup.clone(), files }));
        check_builtins(&bots, &games)?;
        let player = Roster::of_arguments(&bots, &games, sandbox, slice::from_ref(log))?.remove(0);
        let PlayerKind::Program(program) = player.kind else { bail!("--bot takes a program") };
        Ok(Self { name: player.name, program })
    }

    /// Does what [`Referee::replay_seat`] does, and prints the bot's debug output.
    pub fn feed(
        &self,
        record: &Record,
        setup: &Setup,
        seat: usize,
        sent: &mut Option<Vec<u8>>,
        differences: Option<&mut Differences>,
    ) -> Result<SeatReplay> {
        let settings = RefereeSettings {
            cores: 1,
            restart: true,
            trace: false,
            stop_now: &AtomicBool::new(false),
        };
        let (replay, debug) = Referee::run_on_this_thread(settings, async |referee| {
            referee.replay_seat(record, setup, seat, &self.program, sent, differences).await
        })??;
        let failure = if let SeatReplay::Fails(forfeit) = &replay { Some(forfeit) } else { None };
        write_debug(&self.name, &debug, failure);
        Ok(replay)
    }
}
