//! Only some entries play the deals of `--more-deals`, so those count for no place and no seed.

use std::{collections::HashSet, path::Path};

use anyhow::Result;

use crate::{
    standings::Standings,
    tournament::{MatchId, Schedule, Settings},
};

/// Rates the league again without the extra deals, if it has any and its ratings decide places.
pub(crate) fn without_extra_deals(settings: &Settings, dir: &Path) -> Result<Option<Standings>> {
    let usual = settings.plan.grading.as_ref().map_or(0, |grading| grading.deals);
    let (schedule, tables) =
        (Schedule::new(settings), settings.graded_tables().filter(|it| it.number >= usual));
    let extra = HashSet::<MatchId>::from_iter(
        tables.flat_map(|it| schedule.graded_deal(it).matches).map(|(id, _)| id),
    );
    if extra.is_empty() || settings.plan.format.has_events() {
        return Ok(None);
    }
    Standings::of_folder_without(dir, &|id| id.parse().is_ok_and(|id| extra.contains(&id)))
        .map(Some)
}
