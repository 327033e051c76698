//! Gathers from the log what grades and feedback need to know of each entry. Of the league's
//! matches it keeps only counts and a few examples.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use anyhow::Result;

use crate::{
    record::{Forfeit, ForfeitKind, Record, debug_path, for_each_line},
    seed::Seed,
    tournament::{GradedTable, MatchId, Schedule, Settings},
};

/// An entry's page has the replays of this many of its losses.
const SHOWN_LOSSES: usize = 3;

#[derive(Default)]
pub(super) struct History {
    /// The forfeits are grouped by game and by kind.
    pub faults: BTreeMap<(String, ForfeitKind), Fault>,
    /// For each game, this holds a match in which the bot printed something and did not forfeit.
    pub printed: BTreeMap<String, Appearance>,
    /// This has, for each game, the matches and the forfeits that count for a grade. Those of extra
    /// deals do not, since the other entries have had no such chances to fail.
    pub counted: BTreeMap<String, (u64, u64)>,
    pub has_moved: bool,
    pub losses: Vec<Loss>,
    /// These are all its graded matches, in the order of the schedule, whether played or not.
    pub graded: Vec<GradedMatch>,
}

/// The forfeits of one kind in one game.
pub(super) struct Fault {
    pub count: u64,
    /// This is one of the forfeits, and `appearance` tells where it happened.
    pub forfeit: Forfeit,
    pub appearance: Appearance,
}

/// One seat of one match. The one that sorts first is shown, so the order of the log does not matter.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Appearance {
    round: Option<u64>,
    pub id: String,
    pub seat: usize,
}

/// A match that the bot in `seat` has lost.
pub(crate) struct Loss {
    pub record: Record,
    pub seat: usize,
}

pub(super) struct GradedMatch {
    pub table: GradedTable,
    pub is_extra: bool,
    pub result: Option<GradedResult>,
}

pub(super) struct GradedResult {
    /// The entry beat this share of its opponents. A tie counts half.
    pub score: f64,
    pub has_yardstick_forfeited: bool,
    /// This is a hash of the match's moves.
    pub moves: Seed,
}

impl History {
    /// Reads the log of a results folder, and returns each entry's history under its name.
    pub fn read<'a>(dir: &Path, settings: &'a Settings) -> Result<HashMap<&'a str, Self>> {
        let entries = settings.bots.iter().filter(|bot| bot.submitted);
        let mut histories =
            HashMap::<_, _>::from_iter(entries.map(|bot| (&*bot.name, Self::default())));
        let (schedule, mut places) = (Schedule::new(settings), HashMap::<MatchId, usize>::new());
        let usual_deals = settings.plan.grading.as_ref().map_or(0, |grading| grading.deals);
        for table in settings.graded_tables() {
            let graded = &mut histories.entry(&settings.bots[table.entry].name).or_default().graded;
            for (id, _) in schedule.graded_deal(table).matches {
                places.insert(id, graded.len());
                graded.push(GradedMatch {
                    table,
                    is_extra: table.number >= usual_deals,
                    result: None,
                });
            }
        }
        for_each_line(&[dir.to_owned()], |line| {
            let record: Record = line.parse()?;
            let place = record.id.parse().ok().and_then(|id| places.get(&id).copied());
            for (seat, name) in record.bots.iter().enumerate() {
                histories
                    .get_mut(&**name)
                    .into_iter()
                    .for_each(|it| it.add(&record, seat, place, dir));
            }
            Ok(())
        })?;
        Ok(histories)
    }

    /// Returns an example of the kind of forfeit that cost the most matches.
    pub fn main_fault(&self) -> Option<&Forfeit> {
        self.faults.values().max_by_key(|fault| fault.count).map(|fault| &fault.forfeit)
    }

    /// Hashes the moves of the graded matches that every entry plays. It returns `None` if there
    /// are none, or if some are missing.
    pub fn graded_moves(&self) -> Option<Seed> {
        let mut usual = self.graded.iter().filter(|graded| !graded.is_extra);
        let add = |hash: Seed, graded: &GradedMatch| {
            Some(hash.derive("match", &[&graded.result.as_ref()?.moves.bits().to_le_bytes()]))
        };
        usual.try_fold(Seed::from(0), add).filter(|_| self.has_moved && !self.graded.is_empty())
    }

    /// `place` is the match's index in `graded`, if it is there.
    fn add(&mut self, record: &Record, seat: usize, place: Option<usize>, dir: &Path) {
        let graded = place.and_then(|place| self.graded.get_mut(place));
        if record.round.is_some() || graded.as_ref().is_some_and(|graded| !graded.is_extra) {
            let (matches, forfeits) = self.counted.entry(record.game.clone()).or_default();
            *matches += 1;
            *forfeits += u64::from(record.forfeit(seat).is_some());
        }
        if let Some(graded) = graded {
            graded.result.get_or_insert_with(|| GradedResult::of(record, seat));
        }
        self.has_moved |= has_moved(record, seat);
        self.add_loss(record, seat);

        let appearance = Appearance { round: record.round, id: record.id.clone(), seat };
        if let Some(forfeit) = record.forfeit(seat) {
            let new =
                |count| Fault { count, forfeit: forfeit.clone(), appearance: appearance.clone() };
            let key = (record.game.clone(), forfeit.kind.clone());
            let fault = self.faults.entry(key).or_insert_with(|| new(0));
            fault.count += 1;
            // A benched bot was not started, so that match shows nothing of it.
            if (forfeit.benched, &appearance) < (fault.forfeit.benched, &fault.appearance) {
                *fault = new(fault.count);
            }
        } else if self.printed.get(&record.game).is_none_or(|shown| appearance < *shown)
            && debug_path(dir, &record.id, seat).exists()
        {
            self.printed.insert(record.game.clone(), appearance);
        }
    }

    /// A match that was played out teaches more than a forfeit, and a graded one matters most.
    fn add_loss(&mut self, record: &Record, seat: usize) {
        fn order(record: &Record, seat: usize) -> (bool, Option<u64>, u64, &str) {
            (record.forfeit(seat).is_some(), record.round, record.leg, &record.id)
        }
        let is_better = |loss: &Loss| order(record, seat) < order(&loss.record, loss.seat);
        let is_repeat = |loss: &Loss| (loss.seat, &loss.record.moves) == (seat, &record.moves);
        let has_room = self.losses.len() < SHOWN_LOSSES || self.losses.iter().any(is_better);
        let is_lost = record.ranks.get(seat) > Some(&1) && has_moved(record, seat);
        if is_lost && has_room && self.losses.iter().all(|loss| !is_repeat(loss) || is_better(loss))
        {
            self.losses.retain(|loss| !is_repeat(loss));
            self.losses.push(Loss { record: record.clone(), seat });
            self.losses.sort_by(|a, b| order(&a.record, a.seat).cmp(&order(&b.record, b.seat)));
            self.losses.truncate(SHOWN_LOSSES);
        }
    }
}

impl GradedResult {
    fn of(record: &Record, seat: usize) -> Self {
        let others = record.ranks.iter().enumerate().filter(|&(other, _)| other != seat);
        let half_points: i64 =
            others.map(|(_, rank)| Some(rank).cmp(&record.ranks.get(seat)) as i64 + 1).sum();
        let moves = Vec::from_iter(record.moves.iter().map(String::as_bytes));
        let is_yardsticks_fault = |it: &Forfeit| it.seat != seat && it.kind != ForfeitKind::Resign;
        Self {
            score: half_points as f64 / (2 * (record.bots.len() - 1)) as f64,
            has_yardstick_forfeited: record.forfeits.iter().any(is_yardsticks_fault),
            moves: Seed::from(0).derive("moves", &moves),
        }
    }
}

/// The log does not say whose each ply was, but it has each seat's thinking time. That is the time
/// of its plies, and of an illegal move or a resignation, which is no ply.
fn has_moved(record: &Record, seat: usize) -> bool {
    let Some(&thought) = record.think_us.get(seat) else { return record.forfeit(seat).is_none() };
    match record.forfeit(seat).map(|forfeit| &forfeit.kind) {
        Some(ForfeitKind::Illegal | ForfeitKind::Resign) => {
            let total = |times: &[u64]| times.iter().fold(0u64, |sum, &it| sum.saturating_add(it));
            // Each of the times has been rounded down.
            let rounding = record.bots.len() as u64;
            thought > total(&record.think_us).saturating_sub(total(&record.times_us)) + rounding
        }
        _ => thought > 0,
    }
}
