//! Goes through a league's schedule without playing it, to find what its log lacks.

use std::{ops::ControlFlow, path::PathBuf};

use anyhow::Result;

use super::{logged::LoggedMatches, manifest::Manifest};
use crate::tournament::{DealPlayer, Deals, Event, OnDealEnd, Schedule, Settings};

/// This many missing matches are named.
const MAX_NAMED: usize = 20;

/// Counting stops here, since a schedule may have billions.
const MAX_COUNTED: u64 = 100_000;

/// An audit counts and names the matches that a log lacks.
#[derive(Default)]
pub(crate) struct Audit {
    /// These describe the first few of the missing matches.
    pub named: Vec<String>,
    pub missing: u64,
    /// There are more than `missing`, or what follows them is not yet known.
    pub is_partial: bool,
    /// This counts the deals before the first one that lacks a match.
    pub unbroken_deals: u64,
    /// A Swiss or a knockout has an event for each game.
    pub events: Vec<Event>,
}

pub(crate) fn audit(manifest: &Manifest, logged: &LoggedMatches) -> Result<Audit> {
    audit_deals(manifest, logged, manifest.outcome.cut_after_deals.unwrap_or(u64::MAX))
}

/// Audits the first `deals_left` deals of the schedule.
pub(super) fn audit_deals(
    manifest: &Manifest,
    logged: &LoggedMatches,
    deals_left: u64,
) -> Result<Audit> {
    let mut auditor = Auditor { manifest, logged, deals_left, audit: Audit::default() };
    let events = Schedule::new(&manifest.settings).play(&mut auditor)?;
    Ok(Audit { events, ..auditor.audit })
}

struct Auditor<'a> {
    manifest: &'a Manifest,
    logged: &'a LoggedMatches,
    /// The league was cut short on purpose after this many more deals.
    deals_left: u64,
    audit: Audit,
}

impl DealPlayer for Auditor<'_> {
    fn play(&mut self, deals: Deals, on_deal_end: OnDealEnd) -> Result<ControlFlow<()>> {
        let Self { manifest, logged, deals_left, audit } = self;
        for deal in deals {
            audit.is_partial = audit.missing >= MAX_COUNTED;
            if *deals_left == 0 || audit.is_partial {
                return Ok(ControlFlow::Break(()));
            }
            *deals_left -= 1;
            let mut results = Vec::new();
            for (id, seating) in &deal.matches {
                if let Some(ranks) = logged.ranks(*id, seating.len()) {
                    results.push(ranks);
                    continue;
                }
                audit.missing += 1;
                if audit.named.len() < MAX_NAMED {
                    let Settings { bots, plan, .. } = &manifest.settings;
                    let names = Vec::from_iter(seating.iter().map(|&bot| &*bots[bot].name));
                    let (game, round) =
                        (&plan.games[deal.entry].game, format!("round {}", deal.round));
                    let round = if deal.is_graded() { "graded" } else { &round };
                    audit.named.push(format!("{id} ({game}, {round}: {})", names.join(", ")));
                }
            }
            audit.unbroken_deals += u64::from(audit.missing == 0);
            if results.len() == deal.matches.len() {
                let _ = on_deal_end(&deal, &results);
            }
        }
        audit.is_partial = audit.missing > 0 && manifest.settings.plan.format.follows_results();
        Ok(if audit.is_partial { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn is_precise(&mut self, _: u64, _: f64) -> Result<bool> {
        Ok(false)
    }

    fn log(&mut self) -> Result<Option<PathBuf>> {
        Ok(None)
    }
}
