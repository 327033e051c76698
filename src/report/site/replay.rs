//! Prepares a match for the viewer. A replay holds every state of the match, but none of the seeds.

use std::{collections::BTreeMap, mem};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::{
    League, Options,
    folder::bot_page,
    patch::{Document, quote_long_integers},
    shown,
};
use crate::{
    analysis::{Analysis, Store},
    games::{GameKind, Viewer},
    protocol::Score,
    record::{Forfeit, Line, Record, read_debug},
    rules::Setup,
    standings::{Heading, MatchResult},
    text::{printable, shortened},
};

const WITHOUT_RULES: &str = "This replay has only the moves and the result. To see the positions, \
    write it again with `--rules` and the game's rules program.";

/// The data of one replay. `Replay` in web/frames.js describes the same fields.
#[derive(Serialize)]
pub(super) struct Replay<'a> {
    game: &'static str,
    pub title: String,
    about: String,
    seats: Vec<SeatResult>,
    /// A move is `None` if it is a secret from `only_seat`.
    moves: Vec<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'static str>,
    times_us: &'a [u64],
    info: BTreeMap<u64, String>,
    opening_plies: usize,
    only_seat: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub analysis: Option<Analysis>,
    #[serde(flatten)]
    states: States,
}

#[derive(Serialize)]
struct SeatResult {
    name: String,
    role: String,
    page: Option<String>,
    rank: u32,
    score: Option<Score>,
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
    /// Only the mover saw the moves of these plies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    secret: Vec<usize>,
    ending: Option<String>,
}

impl<'a> Replay<'a> {
    /// The replay holds only what `viewer` may know. It is part of the site of `league`, or else a
    /// page of its own. Without the `setup`, it has no positions.
    pub fn new(
        record: &'a Record,
        line: &Line,
        setup: Option<&Setup>,
        viewer: Viewer,
        analyses: &Store,
        league: Option<&League>,
    ) -> Result<Self> {
        let entry = MatchResult::read(line)?;
        let Heading { title, seats: roles, .. } = Heading::of(&entry)?;
        let options = league.map_or_else(Options::default, |league| league.options);
        let debug_dir = league.filter(|_| options.debug).map(|league| league.dir);
        let only_seat = if let Viewer::Seat(seat) = viewer { Some(seat) } else { None };
        let states =
            setup.map_or_else(|| States::unknown(record), |it| States::of(record, it, viewer))?;

        let seat = |(seat, role): (usize, String)| SeatResult {
            name: shown(&record.bots[seat]),
            role,
            page: league.map(|_| bot_page(&record.bots[seat])),
            rank: entry.ranks[seat],
            score: record.scores.as_ref().and_then(|scores| scores.get(seat).cloned()),
            forfeit: entry.forfeit(seat).map(|forfeit| Forfeit {
                detail: league
                    .map_or_else(|| options.cause(&forfeit.detail), |it| it.cause(&forfeit.detail)),
                ..forfeit.clone()
            }),
            debug: debug_dir.and_then(|dir| read_debug(dir, &record.id, seat)),
        };
        let is_told =
            |ply: usize| only_seat.is_none() || states.to_move.get(ply) == Some(&only_seat);
        let is_seen = |ply| is_told(ply) || states.secret.binary_search(&ply).is_err();
        let moves = record.moves.iter().enumerate();
        let moves = moves.map(|(ply, text)| is_seen(ply).then(|| printable(text))).collect();
        // What a bot says of its move can give its cards away.
        let mut info = BTreeMap::new();
        let shows_info = !league.is_some_and(League::has_aliases);
        for (&ply, value) in record.info.iter().filter(|&(&ply, _)| shows_info && is_told(ply)) {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            info.insert(ply as u64, printable(&shortened(&text, 2000)));
        }
        let mut clock =
            Vec::from_iter(record.clocks.iter().map(ToString::to_string)).join(" against ");
        if clock.is_empty() {
            clock = record.clock.to_string();
        }
        let round = record.round.map(|round| format!(" · round {round}")).unwrap_or_default();
        Ok(Self {
            game: if record.rules.is_some() {
                "rules"
            } else {
                record.game.parse::<GameKind>()?.name()
            },
            title,
            about: format!("Match {}{round} · {clock}", shown(&record.id)),
            seats: roles.into_iter().enumerate().map(seat).collect(),
            moves,
            notice: setup.is_none().then_some(WITHOUT_RULES),
            times_us: &record.times_us,
            info,
            opening_plies: record.opening_plies,
            only_seat,
            // The other seats' values and better moves can give their cards away.
            analysis: analyses
                .get(record)
                .filter(|_| only_seat.is_none())
                .map(|it| it.analysis.clone()),
            states,
        })
    }

    /// Returns the replay as JSON. It has no `<`, so it cannot end the HTML element that holds it.
    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string(self)?.replace('<', "\\u003c"))
    }
}

impl States {
    /// Returns a state of null for each position of a match whose rules are not at hand.
    fn unknown(record: &Record) -> Result<Self> {
        let to_move = vec![None; record.moves.len() + 1];
        let (frames, (masks, secret, ending)) = (to_raw_value(&to_move)?, Default::default());
        Ok(Self { to_move, frames, masks, secret, ending })
    }

    fn of(record: &Record, setup: &Setup, viewer: Viewer) -> Result<Self> {
        // The frame of a rules program holds each seat's view already.
        let has_masks = setup.has_secret_seed() && record.rules.is_none() && viewer == Viewer::All;
        let seats = if has_masks { setup.players() } else { 0 };
        let (mut secret, mut frame) = (Vec::new(), Vec::new());
        let mut masks = vec![Vec::<(_, Box<RawValue>)>::new(); seats];
        let (mut state, mut spare) = (Document::default(), Document::default());
        let (mut to_move, mut frames, mut mask) = (Vec::new(), Vec::new(), Vec::new());
        let last = record.replay(setup, &mut |ply, position| {
            to_move.push(position.to_move());
            frames.push(if ply == 0 { b'[' } else { b',' });
            if position.follows_secret_move() {
                secret.push(ply - 1);
            }
            frame.clear();
            position.write_frame(viewer, &mut frame)?;
            if record.rules.is_some() {
                frame = quote_long_integers(&frame);
            }
            spare.set(&|out| out.extend_from_slice(&frame), &state, &mut frames);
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
        let has_its_result = record.rules.is_none() || last.scores() == record.scores;
        ensure!(has_its_result, "its moves give other scores than the logged ones");
        let frames = RawValue::from_string(String::from_utf8(frames)? + "]")?;
        Ok(Self { to_move, frames, masks, secret, ending: last.ending() })
    }
}
