//! Prepares a match for the viewer. A replay holds every state of the match, but none of the seeds.

use std::{collections::BTreeMap, mem};

use anyhow::Result;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{League, Options, folder::bot_page, patch::Document, shown};
use crate::{
    games::{GameKind, Viewer},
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
    only_seat: Option<usize>,
    #[serde(flatten)]
    states: States,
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

/// All the states of a match.
#[derive(Serialize)]
struct States {
    /// The seat to move before each ply, and after the last.
    to_move: Vec<Option<usize>>,
    /// The states themselves, each as a patch to the one before.
    frames: Box<RawValue>,
    /// For each seat, the patches that turn a frame into its view, each with the ply from which it
    /// applies. There are no lists if all seats see the same.
    masks: Vec<Vec<(usize, Box<RawValue>)>>,
    ending: Option<String>,
}

impl<'a> Replay<'a> {
    /// The replay holds only what `viewer` may know. It is part of the site of `league`, or else a
    /// page of its own.
    pub fn new(
        record: &'a Record,
        line: &Line,
        viewer: Viewer,
        league: Option<&League>,
    ) -> Result<Self> {
        let entry = MatchResult::read(line)?;
        let Heading { title, seats: roles, .. } = Heading::of(&entry)?;
        let options = league.map_or_else(Options::default, |league| league.options);
        let debug_dir = league.filter(|_| options.debug).map(|league| league.dir);
        let only_seat = if let Viewer::Seat(seat) = viewer { Some(seat) } else { None };
        let states = States::of(record, viewer)?;

        let seat = |(seat, role): (usize, String)| SeatResult {
            name: shown(&record.bots[seat]),
            role,
            page: league.map(|_| bot_page(&record.bots[seat])),
            rank: entry.ranks[seat],
            score: record.scores.as_ref().and_then(|scores| scores.get(seat).copied()),
            forfeit: entry.forfeit(seat).map(|forfeit| Forfeit {
                detail: options.cause(&forfeit.detail),
                ..forfeit.clone()
            }),
            debug: debug_dir.and_then(|dir| read_debug(dir, &record.id, seat)),
        };
        // What a bot says of its move can give its cards away.
        let is_told =
            |ply: usize| only_seat.is_none() || states.to_move.get(ply) == Some(&only_seat);
        let mut info = BTreeMap::new();
        for (&ply, value) in record.info.iter().filter(|&(&ply, _)| is_told(ply)) {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            info.insert(ply as u64, printable(&shortened(&text, 2000)));
        }
        let round = record.round.map(|round| format!(" · round {round}")).unwrap_or_default();
        Ok(Self {
            game: record.game.parse::<GameKind>()?.name(),
            title,
            about: format!("Match {}{round} · {}", shown(&record.id), record.clock),
            seats: roles.into_iter().enumerate().map(seat).collect(),
            moves: &record.moves,
            times_us: &record.times_us,
            info,
            opening_plies: record.opening_plies,
            only_seat,
            states,
        })
    }

    /// Returns the replay as JSON. It has no `<`, so it cannot end the HTML element that holds it.
    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string(self)?.replace('<', "\\u003c"))
    }
}

impl States {
    fn of(record: &Record, viewer: Viewer) -> Result<Self> {
        let setup = record.setup()?;
        let seats = if setup.hides_cards() && viewer == Viewer::All { setup.players() } else { 0 };
        let mut masks = vec![Vec::<(_, Box<RawValue>)>::new(); seats];
        let (mut state, mut spare) = (Document::default(), Document::default());
        let (mut to_move, mut frames, mut mask) = (Vec::new(), Vec::new(), Vec::new());
        let last = record.replay(&setup, |ply, position| {
            to_move.push(position.to_move());
            frames.push(if ply == 0 { b'[' } else { b',' });
            spare.set(&|out| position.write_view(viewer, out), &state, &mut frames);
            mem::swap(&mut state, &mut spare);
            for (seat, masks) in masks.iter_mut().enumerate() {
                mask.clear();
                spare.set(&|out| position.write_view(Viewer::Seat(seat), out), &state, &mut mask);
                if masks.last().is_none_or(|(_, last)| last.get().as_bytes() != mask) {
                    masks.push((ply, RawValue::from_string(String::from_utf8(mask.clone())?)?));
                }
            }
            Ok(())
        })?;
        let frames = RawValue::from_string(String::from_utf8(frames)? + "]")?;
        Ok(Self { to_move, frames, masks, ending: last.ending() })
    }
}
