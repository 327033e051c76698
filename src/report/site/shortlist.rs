//! Chooses the matches that get a replay. Only the lines that could still fit the budget are kept
//! in memory.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap, HashMap},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use anyhow::{Error, Result, anyhow};

use super::{
    League,
    folder::{Folder, Key},
    list::{Row, replay_id},
    replay::Replay,
};
use crate::{
    games::Viewer,
    record::{Line, Record, ValueHash},
    rules::RulesError,
    standings::{Finish, Standings, Table},
    text::{count, printable},
    threads::{allowed_cores, fold_in_parallel},
    tournament::{Event, FormatKind, MatchId},
};

/// A win is an upset if the winner is rated at least this much lower.
pub(super) const UPSET_ELO: f64 = 100.0;

/// The choice ends once this many replays were too large. One long match should not keep out the
/// short ones after it, but every try takes time.
const MAX_TOO_LARGE: usize = 4;

/// The files are written in turn, so more threads would gain little.
const MAX_THREADS: usize = 4;

/// Ordinary matches get a replay only if the budget has this much for every match. A few out of
/// thousands would tell little, and would slow down the end of a fast league.
const BYTES_PER_MATCH: u64 = 4 << 10;

/// The embedded replays, by the numbers of their lines in the log.
pub(super) type Replays = BTreeMap<u64, Embedded>;

/// A replay in the report's folder.
pub(super) struct Embedded {
    pub key: Key,
    pub id: Option<MatchId>,
    pub bytes: u64,
    /// The match's row, if the list had no room for it.
    pub unlisted: Option<String>,
}

/// The reason why a match should get a replay. The smallest value is served first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    /// The match opens a tie in this round of a knockout, so the show plays it.
    Tie(Reverse<u64>),
    /// Two of the match's bots meet for the first time. The number is the sum of the bots' places,
    /// so the best-placed bots come first, in all tables alike.
    Pairing(usize),
    /// A bot forfeits. The number counts its earlier forfeits, so every bot's first one comes before
    /// any bot's second.
    Forfeit(usize),
    /// A bot beats one that is rated higher by this many Elo.
    Upset(Reverse<u32>),
    Other,
}

/// A match that may get a replay.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub line: u64,
    text: String,
    /// The match's row, if the list had no room for it.
    unlisted: Option<String>,
}

pub(super) struct Shortlist<'a> {
    budget: u64,
    takes_ordinary: bool,
    /// Each table has the place and the rating of each of its bots.
    ratings: HashMap<ValueHash, HashMap<&'a str, (usize, f64)>>,
    /// The first match of each tie of a knockout has its round here.
    ties: HashMap<MatchId, u64>,
    candidates: BinaryHeap<(Priority, Candidate)>,
    /// The total length of the candidates' lines.
    bytes: u64,
}

/// The replays that have been written so far, and those that could not be.
#[derive(Default)]
struct Choice {
    replays: Replays,
    bytes_left: u64,
    too_large: usize,
    /// Each match that does not replay is here with the number of its line.
    errors: Vec<(u64, Error)>,
}

impl Choice {
    fn is_over(&self) -> bool {
        self.too_large == MAX_TOO_LARGE
    }

    /// Takes what [`Candidate::replay`] made of the match on `line`, and writes it if it fits.
    fn add(
        &mut self,
        line: u64,
        made: Result<Option<(Embedded, String)>>,
        out: &mut Folder,
    ) -> Result<()> {
        match made {
            _ if self.is_over() => {}
            Ok(None) => {}
            Ok(Some((replay, _))) if replay.bytes > self.bytes_left => self.too_large += 1,
            Ok(Some((replay, script))) => {
                self.bytes_left -= replay.bytes;
                out.write(&replay.file(), &script)?;
                self.replays.insert(line, replay);
            }
            Err(error) => self.errors.push((line, error)),
        }
        Ok(())
    }
}

impl Embedded {
    pub fn file(&self) -> String {
        format!("replays/{}.js", self.key)
    }
}

impl Candidate {
    /// Says whether the line could be one of Palestra's.
    pub fn could_replay(row: &Row) -> bool {
        row.entry.id.is_some() && row.entry.deal.is_some()
    }

    pub fn new(line: &Line, row: &Row, is_listed: bool) -> Self {
        let unlisted = (!is_listed).then(|| row.to_json());
        Self { line: line.number, text: line.text.to_owned(), unlisted }
    }

    /// Returns the replay with its script. A line from another harness has nothing to show, which is
    /// not an error.
    pub fn replay(self, league: &League) -> Result<Option<(Embedded, String)>> {
        let line = Line::detached(&self.text);
        let Ok(record) = line.parse::<Record>() else { return Ok(None) };
        let script = format!("receiveReplay({});\n", replay_of(&record, &line, league)?.to_json()?);
        let (key, id, bytes) = (Key::of(&self.text), record.id.parse().ok(), script.len() as u64);
        Ok(Some((Embedded { key, id, bytes, unlisted: self.unlisted }, script)))
    }
}

impl<'a> Shortlist<'a> {
    pub fn new(league: &League, standings: &'a Standings, events: &[Event]) -> Self {
        let budget = league.options.replay_budget.as_u64();
        let takes_ordinary = standings.matches() as u64 * BYTES_PER_MATCH <= budget;
        let ratings = |table: &'a Table| {
            let bots = table.bots.iter().enumerate();
            (table.key, bots.map(|(place, bot)| (&*bot.name, (place, bot.elo))).collect())
        };
        let ratings = standings.tables.iter().map(ratings).collect();
        let mut ties = HashMap::new();
        if league.manifest.iter().any(|it| it.settings.plan.format == FormatKind::Knockout) {
            for round in events.iter().flat_map(|event| &event.rounds) {
                let firsts = round.meetings.iter().filter_map(|tie| tie.matches.first());
                ties.extend(firsts.map(|first| (first.id, round.number)));
            }
        }
        Self { budget, takes_ordinary, ratings, ties, candidates: BinaryHeap::new(), bytes: 0 }
    }

    /// A league that is still running can have gained a table or a bot since the standings. Those
    /// matches have no priority.
    fn priority(&self, row: &Row) -> Option<Priority> {
        let entry = row.entry;
        let id = replay_id(entry).and_then(|id| id.parse().ok());
        if let Some(&round) = id.and_then(|id| self.ties.get(&id)) {
            return Some(Priority::Tie(Reverse(round)));
        }
        let table = self.ratings.get(&entry.table())?;
        let seated = entry.bots.iter().map(|name| table.get(name.as_str()).copied());
        let (places, elos): (Vec<_>, Vec<_>) = seated.collect::<Option<_>>()?;
        let winner = (0..elos.len()).find(|&seat| entry.finish(seat) == Finish::Win);
        let gap = winner.map(|seat| elos.iter().copied().fold(f64::MIN, f64::max) - elos[seat]);
        match (row.is_new_pairing, row.earlier_forfeits, gap) {
            (true, ..) => Some(Priority::Pairing(places.iter().sum())),
            (_, Some(earlier), _) => Some(Priority::Forfeit(earlier)),
            (.., Some(gap @ UPSET_ELO..)) => Some(Priority::Upset(Reverse(gap as u32))),
            _ => None,
        }
    }

    pub fn offer(&mut self, line: &Line, row: &Row, is_listed: bool) {
        if !Candidate::could_replay(row) {
            return;
        }
        let priority = self.priority(row).unwrap_or(Priority::Other);
        if priority == Priority::Other && !self.takes_ordinary {
            return;
        }
        // A replay holds most of its log line and the states too, so it is hardly ever less than
        // half as long as the line.
        let room = self.budget.saturating_mul(2);
        let bytes = self.bytes + line.text.len() as u64;
        if bytes > room && self.candidates.peek().is_none_or(|worst| worst.0 <= priority) {
            return;
        }
        self.candidates.push((priority, Candidate::new(line, row, is_listed)));
        self.bytes = bytes;
        while self.bytes > room
            && let Some((_, worst)) = self.candidates.pop()
        {
            self.bytes -= worst.text.len() as u64;
        }
    }

    /// Writes replays until the budget is spent. Several are made at once, but they take their share
    /// of the budget in order, so the choice is the same on every machine.
    pub fn embed(self, league: &League, out: &mut Folder) -> Result<Replays> {
        // A rules program's first failure changes all later replays, so none can be made ahead.
        let threads = if league.rules.has_programs() { 1 } else { MAX_THREADS };
        let threads = threads.min(allowed_cores()).min(self.candidates.len());
        let is_over = AtomicBool::new(false);
        let candidates = self.candidates.into_sorted_vec().into_iter();
        let candidates = candidates.take_while(|_| !is_over.load(Relaxed));
        let start = Choice { bytes_left: self.budget, ..Choice::default() };
        let (Choice { replays, errors, .. }, _) =
            fold_in_parallel(candidates, threads, (start, out), |(_, candidate), turn| {
                let (line, made) = (candidate.line, candidate.replay(league));
                let (mut choice, out) = turn.recv()??;
                choice.add(line, made, out)?;
                is_over.store(choice.is_over(), Relaxed);
                Ok((choice, out))
            })?;
        if let Some((line, error)) = errors.iter().min_by_key(|(line, _)| line) {
            tracing::warn!(
                "the report has no replay for {}, as on line {line} of the log: {}; `palestra \
                 verify` checks every match",
                count(errors.len(), "match that does not replay", "matches that do not replay"),
                printable(&format!("{error:#}"))
            );
        }
        Ok(replays)
    }
}

/// Once a rules program has failed, this gives only the moves of its matches.
fn replay_of<'a>(record: &'a Record, line: &Line, league: &League) -> Result<Replay<'a>> {
    let replay =
        |setup| Replay::new(record, line, setup, Viewer::All, &league.analyses, Some(league));
    let setup = league.rules.setup_of(record)?;
    let Some(setup) =
        setup.as_ref().filter(|_| record.rules.is_none() || !league.rules.has_failed())
    else {
        return replay(None);
    };
    let is_unchanged = setup
        .rules
        .identity()
        .zip(record.rules.as_ref())
        .is_some_and(|(now, then)| now.has_same_code(then));
    match replay(Some(setup)) {
        Err(error) if error.is::<RulesError>() => league.rules.note_failure(error),
        Err(error) if is_unchanged => league.rules.note_failure(anyhow!(
            "match {} does not replay ({error:#}), so unless the log was edited, {}",
            record.id,
            setup.unrepeatable()
        )),
        other => return other,
    }
    replay(None)
}
