//! Works out from its log how far a Swiss or a knockout has got, and who has won.
//!
//! The outcome in league.json is not used for that, since the log may have changed since.

use std::path::Path;

use anyhow::Result;

use super::{LoggedMatches, Manifest, audit::audit_deals};
use crate::{
    standings::{Placings, Standings},
    tournament::Event,
};

/// Returns an event for each game of a Swiss or a knockout, and none for other formats.
pub(crate) fn events(manifest: &Manifest, logged: &LoggedMatches) -> Result<Vec<Event>> {
    if !manifest.settings.plan.format.has_events() {
        return Ok(Vec::new());
    }
    Ok(audit_deals(manifest, logged, u64::MAX)?.events)
}

/// Returns the events of the results folder `dir`. The log is read only if the format has any.
pub(crate) fn read_events(dir: &Path, manifest: &Manifest) -> Result<Vec<Event>> {
    match manifest.settings.plan.format.has_events() {
        true => events(manifest, &LoggedMatches::read(dir)?),
        false => Ok(Vec::new()),
    }
}

/// Returns the placings of the finished events in the results folder `dir`.
pub(crate) fn placings(
    dir: &Path,
    manifest: &Manifest,
    standings: &Standings,
) -> Result<Vec<Placings>> {
    let plan = &manifest.settings.plan;
    let games = read_events(dir, manifest)?.into_iter().zip(&plan.games);
    let all = games.zip(plan.titles()).map(|((event, game), title)| {
        let table = standings
            .tables
            .iter()
            .position(|it| game.is_rated_as(&it.game, it.players, &it.options));
        Placings { title, format: plan.format.to_string(), table, bots: event.placings }
    });
    Ok(all.filter(|placings| !placings.bots.is_empty()).collect())
}
