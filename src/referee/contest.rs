//! The course of a match: the start, the plies, the forfeits and the end.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{
    EXIT_TIME, MatchSpec, NoResult, PlayedMatch, PlayerKind, Referee, SeatedPlayer, draw_opening,
    exchange::{Choice, Connection},
    fault::{Failure, Fault},
    match_spec::{Restart, SeatReport},
    person,
    scoresheet::Scoresheet,
};
use crate::{
    games::Refusal,
    process::Program,
    protocol::Info,
    record::{self, Forfeit, ForfeitKind, Record},
    seed::Rng,
};

/// How often a match is begun before a machine that hinders it is given up on.
const TRIES: usize = 3;

/// Far more than an opening needs that passed the check of the settings.
const OPENING_TRIES: usize = 100_000;

impl Referee<'_> {
    pub async fn play(&mut self, spec: &MatchSpec<'_>) -> Result<PlayedMatch, NoResult> {
        let opening = draw_opening(spec.setup, spec.seed, spec.opening_plies, OPENING_TRIES)?;
        for (name, bot) in &mut self.idle {
            let is_seated =
                |seat: &SeatedPlayer| seat.player.name == *name && seat.benched.is_none();
            if !bot.child.outbox().is_empty() && !spec.seats.iter().any(is_seated) {
                bot.child.send_without_waiting();
            }
        }
        for attempt in 1..=TRIES {
            match Contest::new(self, spec, attempt > 1).play(&opening).await {
                Err(NoResult::MachineTooBusy) => {
                    tracing::debug!("match {}: {}", spec.id, NoResult::MachineTooBusy)
                }
                result => return result,
            }
        }
        Err(NoResult::MachineTooBusy)
    }
}

struct Contest<'a, 'r> {
    referee: &'a mut Referee<'r>,
    spec: &'a MatchSpec<'a>,
    /// On a second try, in case it was a waiting bot that kept the machine busy.
    always_wary: bool,
    sheet: Scoresheet<'a>,
    chairs: Vec<Chair>,
    forfeits: Vec<Forfeit>,
    info: BTreeMap<usize, Value>,
}

#[derive(Default)]
struct Chair {
    bot: Option<Connection>,
    seed: u32,
    /// What its process had used before this match.
    earlier_cpu: Duration,
    cpu: Duration,
    thought: Duration,
    report: SeatReport,
}

impl<'a, 'r> Contest<'a, 'r> {
    fn new(referee: &'a mut Referee<'r>, spec: &'a MatchSpec<'a>, always_wary: bool) -> Self {
        let chair = |seat: usize| {
            let seed = spec.seed.derive("bot", &[&[seat as u8]]).bits() as u32 >> 1;
            Chair { seed, ..Chair::default() }
        };
        Self {
            referee,
            spec,
            always_wary,
            sheet: Scoresheet::new(spec.setup, spec.seed, spec.clock),
            chairs: (0..spec.seats.len()).map(chair).collect(),
            forfeits: Vec::new(),
            info: BTreeMap::new(),
        }
    }

    async fn play(mut self, opening: &[String]) -> Result<PlayedMatch, NoResult> {
        for text in opening {
            self.sheet.play(text.clone(), None).expect("the opening was drawn from this deal");
        }
        // One at a time, so that each has the core to itself for its whole `start_time`.
        for (seat, place) in self.spec.seats.iter().enumerate() {
            match (&place.benched, &place.player.kind) {
                (Some(forfeit), _) => {
                    self.forfeits.push(Forfeit { seat, ply: None, ..forfeit.clone() })
                }
                (None, PlayerKind::Program(program)) => self.start(seat, program).await?,
                (None, PlayerKind::Person | PlayerKind::Sparring { .. }) => {}
            }
        }
        let mut stand_in = None;
        while let Some(seat) = self.sheet.position.to_move() {
            if self.chairs.len() - self.forfeits.len() <= 1 {
                break;
            }
            let patience = match self.spec.seats[seat].player.kind {
                PlayerKind::Sparring { patience } => Some(patience),
                _ => None,
            };
            let has_left = self.forfeits.iter().any(|forfeit| forfeit.seat == seat);
            let thought = || self.chairs.iter().map(|chair| chair.thought).sum();
            if !has_left && patience.is_some_and(|patience| patience < thought()) {
                self.resign(seat);
            } else if has_left || patience.is_some() {
                let seed = || Rng::new(self.spec.seed.derive("stand-in", &[]));
                self.sheet.play_random(seat, stand_in.get_or_insert_with(seed));
            } else if let Err(failure) = self.turn(seat).await {
                let (kind, detail) = self.dismiss(seat, failure, false).await?;
                self.forfeit(seat, Some(self.sheet.plies.len()), kind, detail);
            }
        }
        Ok(self.finish().await)
    }

    async fn start(&mut self, seat: usize, program: &Program) -> Result<(), NoResult> {
        let mut idle = self.referee.take_idle(&self.spec.seats[seat].player.name);
        loop {
            let is_reused = idle.is_some();
            let bot = match idle.take() {
                Some(bot) => bot,
                None => match self.referee.connect(program).await? {
                    Ok(bot) => bot,
                    Err(cause) => {
                        self.forfeit(seat, None, ForfeitKind::Crash, cause);
                        return Ok(());
                    }
                },
            };
            let chair = &mut self.chairs[seat];
            chair.earlier_cpu = bot.cpu;
            let bot = chair.bot.insert(bot);
            self.referee.be_wary_for(self.always_wary.into());
            let failure = match self
                .referee
                .greet(bot, &mut self.sheet, seat, chair.seed, self.spec.clock)
                .await
            {
                Ok(time) => {
                    chair.report.start_time = time;
                    return Ok(());
                }
                Err(failure) => failure,
            };
            let (kind, detail) = self.dismiss(seat, failure, true).await?;
            // What a process did after its last match says nothing of this one.
            if !is_reused || kind == ForfeitKind::Timeout {
                self.forfeit(seat, None, kind, detail);
                return Ok(());
            }
            let report = &mut self.chairs[seat].report;
            let cause = detail.lines().next().unwrap_or_default().to_owned();
            report.restart = Some(Restart { cause, debug: report.debug.clone() });
        }
    }

    async fn turn(&mut self, seat: usize) -> Result<(), Failure> {
        let chair = &mut self.chairs[seat];
        let ply = self.sheet.plies.len();
        let (choice, time) = if let Some(bot) = &mut chair.bot {
            self.referee.be_wary_for(self.always_wary.into());
            self.referee.ask(bot, &mut self.sheet, seat, self.spec.clock).await?
        } else {
            let asked = Instant::now();
            (
                person::choose(&mut self.sheet, seat).map_or(Choice::Resign, Choice::plain),
                asked.elapsed(),
            )
        };
        chair.thought += time;
        chair.report.longest_ply = chair.report.longest_ply.max(time);
        let Choice::Move { text, info, names_ply } = choice else {
            self.resign(seat);
            return Ok(());
        };
        if let Err((text, rule)) = self.sheet.play(text, Some(time)) {
            let may_be_stale =
                chair.report.moved && !names_ply && matches!(rule, Refusal::Illegal(_));
            return Err(Fault::Illegal { text, rule, may_be_stale }.into());
        }
        chair.report.moved = true;
        match info {
            Info::None => {}
            Info::Kept(info) => drop(self.info.insert(ply, info)),
            Info::Dropped => chair.report.dropped_info = true,
        }
        Ok(())
    }

    /// Ends the process of a seat that failed, and names the fault.
    async fn dismiss(
        &mut self,
        seat: usize,
        failure: Failure,
        at_start: bool,
    ) -> Result<(ForfeitKind, String), NoResult> {
        let fault = match failure {
            Failure::Fault(fault) => fault,
            Failure::NoResult(no_result) => return Err(no_result),
        };
        let chair = &mut self.chairs[seat];
        let bot = chair.bot.take().expect("only a process can fail");
        let ended = self.referee.host.close(bot.child, fault.grace(at_start)).await;
        let charge = fault.charge(&ended, at_start);
        chair.cpu = ended.cpu.saturating_sub(chair.earlier_cpu);
        chair.report.debug += &ended.debug;
        Ok(charge)
    }

    fn resign(&mut self, seat: usize) {
        self.forfeit(seat, Some(self.sheet.plies.len()), ForfeitKind::Resign, "resigned".into());
    }

    fn forfeit(&mut self, seat: usize, ply: Option<usize>, kind: ForfeitKind, detail: String) {
        self.forfeits.push(Forfeit { seat, ply, kind, detail, benched: false });
    }

    async fn finish(mut self) -> PlayedMatch {
        let spec = self.spec;
        let scores = self.sheet.position.scores();
        let ranks = record::ranks(self.chairs.len(), scores.as_deref(), &self.forfeits);
        for (seat, chair) in self.chairs.iter_mut().enumerate() {
            let Some(mut bot) = chair.bot.take() else { continue };
            self.referee.post(&mut bot, seat, |out| {
                self.sheet.write_end(seat, scores.as_deref(), &ranks, out)
            });
            let cpu = if self.referee.settings.restart {
                let ended = self.referee.host.close(bot.child, EXIT_TIME).await;
                chair.report.debug += &ended.debug;
                ended.cpu
            } else {
                // Its `end` waits for the next match to begin: sent with a `start`, it costs no switch.
                bot.cpu = bot.child.cpu();
                chair.report.debug += &bot.child.take_debug();
                let cpu = bot.cpu;
                self.referee.keep_idle(&spec.seats[seat].player.name, bot).await;
                cpu
            };
            chair.cpu = cpu.saturating_sub(chair.earlier_cpu);
        }

        let players = || spec.seats.iter().map(|seat| seat.player);
        let micros = |time: fn(&Chair) -> Duration| {
            self.chairs.iter().map(|c| time(c).as_micros() as u64).collect()
        };
        let record = Record {
            format: record::FORMAT,
            id: spec.id.clone(),
            game: spec.setup.kind().name().into(),
            options: spec.setup.options().clone(),
            deal: spec.seed.derive("name", &[]).label(),
            seed: spec.seed,
            bots: players().map(|player| player.name.clone()).collect(),
            moves: self.sheet.plies.into_iter().map(|ply| ply.text).collect(),
            scores,
            ranks,
            forfeits: self.forfeits,
            round: spec.round,
            leg: 0,
            opening_plies: spec.opening_plies,
            clock: spec.clock,
            bot_seeds: self.chairs.iter().map(|chair| chair.seed).collect(),
            fingerprints: players().map(|player| player.fingerprint.clone()).collect(),
            source_hashes: players().map(|player| player.source_hash.clone()).collect(),
            times_us: self.sheet.times_us,
            think_us: micros(|chair| chair.thought),
            cpu_us: micros(|chair| chair.cpu),
            info: self.info,
            version: env!("CARGO_PKG_VERSION").into(),
        };
        PlayedMatch { record, seats: self.chairs.into_iter().map(|chair| chair.report).collect() }
    }
}
