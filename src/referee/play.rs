//! The course of a match: the start, the plies, the forfeits and the end.

use std::{collections::BTreeMap, time::Duration};

use serde_json::Value;

use super::{
    BotProcess, EXIT_TIME, MatchSpec, NoResult, PlayedMatch, PlayerKind, Referee, SeatedPlayer,
    draw_opening,
    fault::{Failure, Fault},
    match_spec::{Restart, SeatReport},
    match_state::MatchState,
    person,
};
use crate::{
    games::Refusal,
    process::Program,
    protocol::{Answer, Info},
    record::{self, Forfeit, ForfeitKind, Record},
    seed::Rng,
};

/// On a machine that is too busy, a match is begun this many times before it is left unplayed.
const TRIES: usize = 3;

/// An opening that passed the check of the settings needs far fewer tries than this.
const OPENING_TRIES: usize = 100_000;

impl Referee<'_> {
    pub async fn play(&mut self, spec: &MatchSpec<'_>) -> Result<PlayedMatch, NoResult> {
        let opening = draw_opening(spec.setup, spec.seed, spec.opening_plies, OPENING_TRIES)?;
        // An idle process gets its `end` now, unless its bot plays on and a `start` will follow.
        for bot in self.idle.iter_mut().filter(|bot| !bot.child.pipes.outbox.is_empty()) {
            let is_seated =
                |seat: &SeatedPlayer| seat.player.name == bot.player_name && seat.benched.is_none();
            if !spec.seats.iter().any(is_seated) {
                bot.child.send_without_waiting();
            }
        }
        for attempt in 1..=TRIES {
            match MatchInPlay::new(self, spec, attempt > 1).play(&opening).await {
                Err(NoResult::MachineTooBusy) => {
                    tracing::debug!("match {}: {}", spec.id, NoResult::MachineTooBusy)
                }
                result => return result,
            }
        }
        Err(NoResult::MachineTooBusy)
    }
}

struct MatchInPlay<'a, 'r> {
    referee: &'a mut Referee<'r>,
    spec: &'a MatchSpec<'a>,
    /// A second try pauses the waiting bots at every request, in case they kept the machine busy.
    always_pause: bool,
    state: MatchState<'a>,
    seats: Vec<SeatInPlay>,
    forfeits: Vec<Forfeit>,
    info: BTreeMap<usize, Value>,
}

#[derive(Default)]
struct SeatInPlay {
    bot: Option<BotProcess>,
    seed: u32,
    /// The processor time that its process had used before this match.
    earlier_cpu: Duration,
    cpu: Duration,
    think_time: Duration,
    report: SeatReport,
}

impl<'a, 'r> MatchInPlay<'a, 'r> {
    fn new(referee: &'a mut Referee<'r>, spec: &'a MatchSpec<'a>, always_pause: bool) -> Self {
        let new_seat = |seat: usize| {
            let seed = spec.seed.derive("bot", &[&[seat as u8]]).bits() as u32 >> 1;
            SeatInPlay { seed, ..SeatInPlay::default() }
        };
        Self {
            referee,
            spec,
            always_pause,
            state: MatchState::new(spec.setup, spec.seed, spec.clock),
            seats: (0..spec.seats.len()).map(new_seat).collect(),
            forfeits: Vec::new(),
            info: BTreeMap::new(),
        }
    }

    async fn play(mut self, opening: &[String]) -> Result<PlayedMatch, NoResult> {
        for text in opening {
            self.state.play(text.clone(), None).expect("the opening was drawn from this deal");
        }
        // The bots start one at a time, so that each has the core for its whole `start_time`.
        for (seat, place) in self.spec.seats.iter().enumerate() {
            match (&place.benched, &place.player.kind) {
                (Some(forfeit), _) => {
                    self.forfeits.push(Forfeit { seat, ply: None, ..forfeit.clone() })
                }
                (None, PlayerKind::Program(program)) => self.start(seat, program).await?,
                (None, PlayerKind::Person | PlayerKind::RandomOpponent { .. }) => {}
            }
        }
        let mut random_moves = None;
        while let Some(seat) = self.state.position.to_move() {
            if self.seats.len() - self.forfeits.len() <= 1 {
                break;
            }
            let patience = match self.spec.seats[seat].player.kind {
                PlayerKind::RandomOpponent { patience } => Some(patience),
                _ => None,
            };
            let has_left = self.forfeits.iter().any(|forfeit| forfeit.seat == seat);
            let think_time = || self.seats.iter().map(|seated| seated.think_time).sum();
            if !has_left && patience.is_some_and(|patience| patience < think_time()) {
                self.resign(seat);
            } else if has_left || patience.is_some() {
                let seed = || Rng::new(self.spec.seed.derive("stand-in", &[]));
                self.state.play_random(seat, random_moves.get_or_insert_with(seed));
            } else if let Err(failure) = self.turn(seat).await {
                let forfeit = self.remove_bot(seat, failure, Some(self.state.plies.len())).await?;
                self.forfeits.push(forfeit);
            }
        }
        Ok(self.finish().await)
    }

    /// Gets a bot ready, in a process from an earlier match if there is one.
    async fn start(&mut self, seat: usize, program: &Program) -> Result<(), NoResult> {
        let name = &self.spec.seats[seat].player.name;
        let hidden_deal = self.spec.setup.hides_cards().then_some(self.spec.seed);
        let mut idle = self.referee.take_idle(name, hidden_deal);
        loop {
            let is_reused = idle.is_some();
            let bot = match idle.take() {
                Some(bot) => bot,
                None => match self.referee.start_process(name, program).await? {
                    Ok(bot) => bot,
                    Err(cause) => {
                        self.forfeit(seat, None, ForfeitKind::Crash, cause);
                        return Ok(());
                    }
                },
            };
            let seated = &mut self.seats[seat];
            seated.earlier_cpu = bot.cpu;
            let bot = seated.bot.insert(bot);
            bot.hidden_deal = hidden_deal.or(bot.hidden_deal);
            self.referee.fairness.pause_for(self.always_pause.into());
            let failure = match self.referee.ask_ready(bot, &self.state, seat, seated.seed).await {
                Ok(time) => {
                    seated.report.start_time = time;
                    return Ok(());
                }
                Err(failure) => failure,
            };
            let forfeit = self.remove_bot(seat, failure, None).await?;
            // What a process did after its last match must not cost it this one.
            if !is_reused || forfeit.kind == ForfeitKind::Timeout {
                self.forfeits.push(forfeit);
                return Ok(());
            }
            let report = &mut self.seats[seat].report;
            let cause = forfeit.cause().to_owned();
            report.restart = Some(Restart { cause, debug: report.debug.clone() });
        }
    }

    async fn turn(&mut self, seat: usize) -> Result<(), Failure> {
        let seated = &mut self.seats[seat];
        let ply = self.state.plies.len();
        let (answer, time) = if let Some(bot) = &mut seated.bot {
            self.referee.fairness.pause_for(self.always_pause.into());
            self.referee.ask_move(bot, &mut self.state, seat).await?
        } else {
            person::ask_move(&mut self.state, seat)
        };
        seated.think_time += time;
        seated.report.longest_ply = seated.report.longest_ply.max(time);
        let Answer::Move { text, info, names_ply } = answer else {
            self.resign(seat);
            return Ok(());
        };
        if let Err((text, rule)) = self.state.play(text, Some(time)) {
            let may_be_stale =
                seated.report.moved && !names_ply && matches!(rule, Refusal::Illegal(_));
            return Err(Fault::Illegal { text, rule, may_be_stale }.into());
        }
        seated.report.moved = true;
        match info {
            Info::None => {}
            Info::Kept(info) => drop(self.info.insert(ply, info)),
            Info::Dropped => seated.report.dropped_info = true,
        }
        Ok(())
    }

    /// Ends the process of a seat that failed, and returns the forfeit for that.
    async fn remove_bot(
        &mut self,
        seat: usize,
        failure: Failure,
        ply: Option<usize>,
    ) -> Result<Forfeit, NoResult> {
        let fault = match failure {
            Failure::Fault(fault) => fault,
            Failure::NoResult(no_result) => return Err(no_result),
        };
        let seated = &mut self.seats[seat];
        let bot = seated.bot.take().expect("only a process can fail");
        let (forfeit, ended) = self.referee.end_faulty_process(bot, fault, seat, ply).await;
        seated.cpu = ended.cpu.saturating_sub(seated.earlier_cpu);
        seated.report.debug += &ended.debug;
        Ok(forfeit)
    }

    fn resign(&mut self, seat: usize) {
        self.forfeit(seat, Some(self.state.plies.len()), ForfeitKind::Resign, "resigned".into());
    }

    fn forfeit(&mut self, seat: usize, ply: Option<usize>, kind: ForfeitKind, detail: String) {
        self.forfeits.push(Forfeit { seat, ply, kind, detail, benched: false });
    }

    async fn finish(mut self) -> PlayedMatch {
        let spec = self.spec;
        let scores = self.state.position.scores();
        let ranks = record::ranks(self.seats.len(), scores.as_deref(), &self.forfeits);
        for (seat, seated) in self.seats.iter_mut().enumerate() {
            let Some(mut bot) = seated.bot.take() else { continue };
            self.referee.queue_line(&mut bot, seat, |out| {
                self.state.write_end(seat, scores.as_deref(), &ranks, out)
            });
            let cpu = if self.referee.settings.restart {
                let ended = self.referee.host.close(bot.child, EXIT_TIME).await;
                seated.report.debug += &ended.debug;
                ended.cpu
            } else {
                // The `end` stays in the outbox. Sent with the next `start`, it saves a system call
                // and two switches between processes.
                bot.cpu = bot.child.cpu();
                seated.report.debug += &bot.child.pipes.take_debug();
                let cpu = bot.cpu;
                self.referee.keep_idle(bot).await;
                cpu
            };
            seated.cpu = cpu.saturating_sub(seated.earlier_cpu);
        }

        let players = || spec.seats.iter().map(|seat| seat.player);
        let micros = |time: fn(&SeatInPlay) -> Duration| {
            self.seats.iter().map(|seated| time(seated).as_micros() as u64).collect()
        };
        let record = Record {
            format: record::FORMAT,
            id: spec.id.clone(),
            game: spec.setup.kind().name().into(),
            options: spec.setup.options().clone(),
            deal: spec.seed.derive("name", &[]).label(),
            seed: spec.seed,
            bots: players().map(|player| player.name.clone()).collect(),
            moves: self.state.plies.into_iter().map(|ply| ply.text).collect(),
            scores,
            ranks,
            forfeits: self.forfeits,
            round: spec.round,
            leg: 0,
            opening_plies: spec.opening_plies,
            clock: spec.clock,
            bot_seeds: self.seats.iter().map(|seated| seated.seed).collect(),
            fingerprints: players().map(|player| player.fingerprint.clone()).collect(),
            source_hashes: players().map(|player| player.source_hash.clone()).collect(),
            times_us: self.state.times_us,
            think_us: micros(|seated| seated.think_time),
            cpu_us: micros(|seated| seated.cpu),
            info: self.info,
            version: env!("CARGO_PKG_VERSION").into(),
        };
        PlayedMatch { record, seats: self.seats.into_iter().map(|seated| seated.report).collect() }
    }
}
