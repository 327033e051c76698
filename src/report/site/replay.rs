//! Prepares a match for the viewer. A replay holds every state of the match, but none of the seeds.

use std::{collections::BTreeMap, mem, path::Path};

use anyhow::Result;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{Options, folder::bot_page, patch::Document, shown};
use crate::{
    games::{Position, Viewer},
    record::{Forfeit, Line, Record, read_debug},
    standings::{Heading, MatchResult},
    text::{printable, shortened},
};

/// The data of one replay. `Replay` in web/frames.js describes the same fields.
#[derive(Serialize)]
pub(super) struct Replay<'a> {
    game: &'static str,
    pub title: String,
    about: String,
    seats: Vec<SeatResult>,
    moves: &'a [String],
    times_us: &'a [u64],
    info: BTreeMap<u64, String>,
    opening_plies: usize,
    ending: Option<String>,
    only_seat: Option<usize>,
    /// The seat to move before each ply, and after the last.
    to_move: Vec<Option<usize>>,
    /// The states of the match, each as a patch to the one before.
    frames: Box<RawValue>,
    masks: Vec<Vec<Mask>>,
}

#[derive(Serialize)]
struct SeatResult {
    name: String,
    role: String,
    page: Option<String>,
    rank: u32,
    score: Option<u32>,
    forfeit: Option<Forfeit>,
    debug: Option<String>,
}

/// A ply, and the patch that turns a frame into one seat's view of it from that ply on.
type Mask = (usize, Box<RawValue>);

/// Collects the states of a match while it is replayed.
#[derive(Default)]
struct Recorder {
    to_move: Vec<Option<usize>>,
    /// The patches from each state to the next, with commas between them.
    frames: Vec<u8>,
    /// A list of masks for each seat. There are no lists if all seats see the same.
    masks: Vec<Vec<Mask>>,
    state: Document,
    /// This and `mask` are kept between plies only so that their memory is used again.
    spare: Document,
    mask: Vec<u8>,
}

/// Where a replay is shown.
#[derive(Clone, Copy)]
pub(super) enum Destination<'a> {
    /// The replay is part of the site of this results folder.
    Site(&'a Path, Options),
    /// The replay is a page of its own, which holds only what this viewer may know.
    Page(Viewer),
}

impl<'a> Replay<'a> {
    pub fn new(record: &'a Record, line: &Line, destination: Destination) -> Result<Self> {
        let entry = MatchResult::read(line)?;
        let Heading { title, seats: roles, .. } = Heading::of(&entry)?;
        let (viewer, options, dir) = match destination {
            Destination::Site(dir, options) => (Viewer::All, options, Some(dir)),
            Destination::Page(viewer) => (viewer, Options::default(), None),
        };
        let only_seat = if let Viewer::Seat(seat) = viewer { Some(seat) } else { None };

        let setup = record.setup()?;
        let mut recorder = Recorder::default();
        if setup.hides_cards() && only_seat.is_none() {
            recorder.masks.resize_with(setup.players(), Vec::new);
        }
        let last = record.replay(&setup, |ply, position| recorder.add(ply, position, viewer))?;

        let seat = |(seat, role): (usize, String)| SeatResult {
            name: shown(&record.bots[seat]),
            role,
            page: dir.map(|_| bot_page(&record.bots[seat])),
            rank: entry.ranks[seat],
            score: record.scores.as_ref().and_then(|scores| scores.get(seat).copied()),
            forfeit: entry.forfeit(seat).map(|forfeit| Forfeit {
                detail: options.cause(&forfeit.detail),
                ..forfeit.clone()
            }),
            debug: dir.filter(|_| options.debug).and_then(|dir| read_debug(dir, &record.id, seat)),
        };
        // What a bot says of its move can give its cards away.
        let is_told =
            |ply: usize| only_seat.is_none() || recorder.to_move.get(ply) == Some(&only_seat);
        let mut info = BTreeMap::new();
        for (&ply, value) in record.info.iter().filter(|&(&ply, _)| is_told(ply)) {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            info.insert(ply as u64, printable(&shortened(&text, 2000)));
        }
        let round = record.round.map(|round| format!(" · round {round}")).unwrap_or_default();
        Ok(Self {
            game: setup.kind().name(),
            title,
            about: format!("Match {}{round} · {}", shown(&record.id), record.clock),
            seats: roles.into_iter().enumerate().map(seat).collect(),
            moves: &record.moves,
            times_us: &record.times_us,
            info,
            opening_plies: record.opening_plies,
            ending: last.ending(),
            only_seat,
            frames: RawValue::from_string(format!("[{}]", str::from_utf8(&recorder.frames)?))?,
            masks: recorder.masks,
            to_move: recorder.to_move,
        })
    }

    /// Returns the replay as JSON. It has no `<`, so it cannot end the HTML element that holds it.
    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string(self)?.replace('<', "\\u003c"))
    }
}

impl Recorder {
    fn add(&mut self, ply: usize, position: &dyn Position, viewer: Viewer) -> Result<()> {
        let Self { to_move, frames, masks, state, spare, mask } = self;
        to_move.push(position.to_move());
        frames.extend((ply > 0).then_some(b','));
        spare.set(&|out| position.write_view(viewer, out), state, frames);
        mem::swap(state, spare);
        for (seat, masks) in masks.iter_mut().enumerate() {
            mask.clear();
            spare.set(&|out| position.write_view(Viewer::Seat(seat), out), state, mask);
            if masks.last().is_none_or(|(_, last)| last.get().as_bytes() != mask) {
                masks.push((ply, RawValue::from_string(str::from_utf8(mask)?.to_owned())?));
            }
        }
        Ok(())
    }
}
