//! Says how far a league has got.

use super::{League, details::LogDetails, many, words::grouped};
use crate::{
    standings::Standings,
    tournament::{Event, FormatKind},
};

pub(super) struct Progress {
    /// Whether the league is playing at this moment.
    pub is_live: bool,
    stage: Stage,
}

enum Stage {
    /// The league is over, or it has no schedule to measure it by.
    Finished,
    /// A ladder plays for as long as it is left to.
    Endless,
    Ties {
        decided: usize,
        all: usize,
    },
    /// With `until_error`, the league may need fewer than `all`.
    Matches {
        played: usize,
        all: usize,
        may_stop_early: bool,
    },
}

impl Progress {
    pub fn new(
        league: &League,
        standings: &Standings,
        events: &[Event],
        log: &LogDetails,
        is_live: bool,
    ) -> Self {
        let Some(manifest) = &league.manifest else {
            return Self { is_live, stage: Stage::Finished };
        };
        let plan = &manifest.settings.plan;
        let stage = match plan.format {
            format if format.is_open_ended() => Stage::Endless,
            // A test ends at its verdict, long before its schedule does.
            FormatKind::Sprt => Stage::Finished,
            _ if manifest.is_precise(standings) => Stage::Finished,
            FormatKind::Knockout if !events.is_empty() => {
                let rounds = events.iter().flat_map(|event| &event.rounds);
                let ties = rounds.flat_map(|round| &round.meetings).filter(|tie| !tie.is_bye());
                let decided = ties.clone().filter(|tie| tie.is_over).count();
                Stage::Ties { decided, all: ties.count() }
            }
            _ => Stage::Matches {
                played: log.scheduled,
                all: manifest.settings.match_count().try_into().unwrap_or(usize::MAX),
                may_stop_early: plan.until_error.is_some(),
            },
        };
        let progress = Self { is_live, stage };
        match progress.counts() {
            Some((done, all)) if done >= all && !is_live => {
                Self { is_live, stage: Stage::Finished }
            }
            _ => progress,
        }
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.stage, Stage::Finished)
    }

    /// Returns how much is done, and how much there is in all.
    pub fn counts(&self) -> Option<(usize, usize)> {
        match self.stage {
            Stage::Finished | Stage::Endless => None,
            Stage::Ties { decided: done, all } | Stage::Matches { played: done, all, .. } => {
                Some((done.min(all), all))
            }
        }
    }

    /// Returns what the top of a page says, unless there is nothing to wait for.
    pub fn text(&self) -> Option<String> {
        let Some((done, all)) = self.counts() else {
            return self.is_live.then(|| "This ladder is playing, and has no set end.".into());
        };
        let (all, verb) = match self.stage {
            Stage::Matches { may_stop_early, .. } => {
                let at_most = if may_stop_early { "at most " } else { "" };
                (format!("{at_most}{}", many(all, "match", "matches")), "played")
            }
            _ => (many(all, "tie", "ties"), "decided"),
        };
        Some(format!("This league is unfinished: {} of {all} {verb}.", grouped(done)))
    }
}
