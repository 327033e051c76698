//! Writes the page that plays a finished knockout to a room.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::Result;
use askama::Template;
use serde_json::{Value, json};

use super::{League, Site, VERSION, event::EventView, folder::Folder, many, shown};
use crate::tournament::{Meeting, Round};

const PAGE: &str = "show.html";

#[derive(Template)]
#[template(path = "show.html", config = "src/report/site/askama.toml")]
struct Page<'a> {
    league: &'a League<'a>,
    events: Vec<EventView<'a>>,
    /// `Knockout` in web/show.js describes each of the events in this list.
    json: String,
}

/// Returns the show of the report whose first page is `index`, if it has one.
pub(crate) fn show_page(index: &Path) -> Option<PathBuf> {
    Some(index.with_file_name(PAGE)).filter(|page| page.exists())
}

pub(super) fn write(site: &Site, folder: &mut Folder) -> Result<()> {
    let events = Vec::from_iter(EventView::all(site).into_iter().filter(EventView::has_show));
    if events.is_empty() {
        // Only a knockout's folder can have one of ours, from a log that has since been cut short.
        let has_bracket = EventView::all(site).iter().any(EventView::is_knockout);
        return if has_bracket { folder.remove(PAGE) } else { Ok(()) };
    }
    let replays = site.replays.values().filter_map(|replay| Some((replay.id?, replay.key)));
    let replays = HashMap::<_, _>::from_iter(replays);
    let tie = |round: &Round, tie: &Meeting| {
        let side_of = |bot| tie.sides.iter().position(|side| side.bot == Some(bot));
        let matches =
            tie.matches.iter().map(|it| (it.winner.and_then(side_of), replays.get(&it.id)));
        let names = tie.sides.iter().filter_map(|side| Some(shown(&site.log.bots[side.bot?].name)));
        json!({
            "stage": round.stage(),
            "names": Vec::from_iter(names),
            "winner": tie.sides.iter().position(|side| side.has_won),
            "matches": Vec::from_iter(matches),
        })
    };
    let round = |round: &Round| Value::from_iter(round.meetings.iter().map(|it| tie(round, it)));
    let knockout = |view: &EventView| {
        let rounds = Value::from_iter(view.event.rounds.iter().map(round));
        let regular_matches = 2 * view.plan.games[view.number].rounds;
        json!({ "number": view.number, "title": shown(&view.title), "regular_matches": regular_matches, "rounds": rounds })
    };
    let json = Value::from_iter(events.iter().map(knockout)).to_string().replace('<', "\\u003c");
    folder.write(PAGE, &Page { league: site.league, events, json }.render()?)
}
