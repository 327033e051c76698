//! Lays out the bracket of a knockout, or the rounds of a Swiss.

use super::{Site, details::BotDetails};
use crate::tournament::{Event, FormatKind, Meeting, Plan, Round, Side};

/// One event of a league, as the templates draw it.
pub(super) struct EventView<'a> {
    site: &'a Site<'a>,
    pub plan: &'a Plan,
    pub number: usize,
    pub title: String,
    pub event: &'a Event,
}

impl<'a> EventView<'a> {
    pub fn all(site: &'a Site) -> Vec<Self> {
        let Some(manifest) = &site.league.manifest else { return Vec::new() };
        let plan = &manifest.settings.plan;
        let events = site.events.iter().zip(plan.titles()).enumerate();
        events.map(|(number, (event, title))| Self { site, plan, number, title, event }).collect()
    }

    pub fn is_knockout(&self) -> bool {
        self.plan.format == FormatKind::Knockout
    }

    pub fn has_show(&self) -> bool {
        self.is_knockout() && !self.event.placings.is_empty() && !self.site.progress.is_live
    }

    /// Returns a side's seed and its bot, once that is known.
    pub fn entrant(&self, side: &Side) -> Option<(usize, &'a BotDetails)> {
        side.bot.map(|bot| (bot + 1, &self.site.log.bots[bot]))
    }

    /// Returns the address of a meeting's matches in the list, if it has any yet.
    pub fn matches_of(&self, round: &Round, meeting: &Meeting) -> Option<String> {
        let [first, second, ..] = &meeting.sides[..] else { return None };
        let (bot, opponent) = (self.entrant(first)?.1.key, self.entrant(second)?.1.key);
        let mut address = format!("#matches?bot={bot}&opponent={opponent}&round={}", round.number);
        if self.site.events.len() > 1 {
            address += &format!("&event={}", self.number);
        }
        (!meeting.matches.is_empty()).then_some(address)
    }

    /// Says whether a tie stayed level, so that the better seed went through.
    pub fn is_won_by_seed(&self, tie: &Meeting) -> bool {
        matches!(&tie.sides[..], [upper, lower] if tie.is_over && upper.points == lower.points)
    }
}
