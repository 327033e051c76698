//! One interface to the encodings of a match of any game.

use serde_json::{Map, Value};

use super::{Encoding, Layout};
use crate::{GameKind, Position, Setup, position::GamePosition, prelude::*, with_game};

/// The whole state of a match, as bytes. Two matches with the same setup and equal snapshots go on
/// alike, whichever moves led to them.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Snapshot {
    /// The view of [`Viewer::All`].
    pub view: Vec<u8>,
    /// The seat that moves next.
    pub to_move: Option<usize>,
    /// What no view shows, such as the order of the stock.
    pub hidden: Vec<u8>,
}

/// A position that also has moves as numbers and views as arrays.
pub trait EncodedPosition: Position + Sync {
    /// Returns the sizes of the encodings.
    fn layout(&self) -> Layout;

    /// Returns the number of seats.
    fn players(&self) -> usize;

    /// Overwrites `out`, which has the size of the layout's shape, with what `seat` sees.
    fn observe(&self, seat: usize, out: &mut [u8]);

    /// Replaces the contents of `out` with the actions of the legal moves, in their order.
    fn legal_actions(&self, out: &mut Vec<u32>);

    /// Replaces the contents of `out` with a small number for each legal move, in their order. A
    /// move has the same number in every position of a layout, which is not true of its action.
    fn legal_move_numbers(&self, out: &mut Vec<u32>);

    /// Returns the move of a legal action.
    fn move_of(&self, action: usize) -> Result<String, IllegalMove>;

    /// Plays an action that is known to be legal.
    fn apply_action(&mut self, action: usize);

    /// Does what [`Game::play_out`] does.
    fn play_out(&mut self, seed: Seed) -> usize;

    /// Returns the whole state.
    fn snapshot(&self) -> Snapshot;

    /// Does what [`Position::copy`] does, and keeps the encodings.
    fn copy_encoded(&self) -> Box<dyn EncodedPosition>;

    /// Does what [`Position::imagine`] does, and keeps the encodings.
    fn imagine_encoded(&self, seat: usize, seed: Seed) -> Box<dyn EncodedPosition>;

    /// Starts another match with the same setup.
    fn deal_again(&self, seed: Seed) -> Box<dyn EncodedPosition>;
}

impl dyn EncodedPosition {
    /// Starts the match that [`Setup::deal`] starts.
    pub fn deal(setup: &Setup, seed: Seed) -> Box<Self> {
        with_game!(setup.kind(), G => {
            let options = ReadOptions::read(setup.options()).expect("the options were checked");
            dealt::<G>(options, setup.players(), seed)
        })
    }

    /// Returns a match in which `seat` is to move and sees `view`. `seed` decides the hidden cards,
    /// as in [`Position::imagine`].
    pub fn from_view(
        kind: GameKind,
        options: &Map<String, Value>,
        view: &[u8],
        seat: usize,
        seed: Seed,
    ) -> Result<Box<Self>, SetupError> {
        with_game!(kind, G => guessed::<G>(options, view, seat, seed))
            .map_err(|error| SetupError(format!("{kind}: {error}")))
    }

    /// Returns the match that `snapshot` was taken of, or `None` if there can be no such match.
    pub fn restore(setup: &Setup, snapshot: &Snapshot) -> Option<Box<Self>> {
        let position = with_game!(setup.kind(), G => restored::<G>(setup, snapshot))?;
        // The views are not compared, since a later release may add fields to them.
        let Snapshot { to_move, hidden, .. } = position.snapshot();
        let fits = position.players() == setup.players()
            && (to_move, &hidden) == (snapshot.to_move, &snapshot.hidden);
        fits.then_some(position)
    }
}

fn boxed<G: Encoding>(game: G, options: G::Options) -> Box<dyn EncodedPosition> {
    Box::new(GamePosition { game, options })
}

fn dealt<G: Encoding>(options: G::Options, players: usize, seed: Seed) -> Box<dyn EncodedPosition> {
    boxed(G::new(&options, players, seed).expect("the players were checked"), options)
}

fn guessed<G: Encoding>(
    options: &Map<String, Value>,
    view: &[u8],
    seat: usize,
    seed: Seed,
) -> Result<Box<dyn EncodedPosition>, SetupError> {
    let options = ReadOptions::read(options)?;
    let view =
        G::read_view(view).map_err(|error| SetupError(format!("cannot read the view: {error}")))?;
    let json = |view: &G::View| serde_json::to_vec(view).expect("a view is plain data");
    let fits = |game: &G| {
        seat < game.players()
            && game.to_move().is_none_or(|mover| mover == seat)
            && json(&game.view(seat)) == json(&view)
    };
    let seats = Seats { viewer: seat, to_move: Some(seat) };
    let has_seat = seat < *G::FACTS.players.end();
    let game = has_seat.then(|| G::from_view(&options, &view, seats, &mut Rng::new(seed)));
    let game = game.flatten().filter(fits).ok_or_else(|| {
        SetupError(format!("with these options, seat {seat} never has this view on its turn"))
    })?;
    Ok(boxed(game, options))
}

fn restored<G: Encoding>(setup: &Setup, snapshot: &Snapshot) -> Option<Box<dyn EncodedPosition>> {
    let options = ReadOptions::read(setup.options()).ok()?;
    let view = G::read_view(&snapshot.view).ok()?;
    let seats = Seats { viewer: 0, to_move: snapshot.to_move.filter(|&it| it < setup.players()) };
    let guess = G::from_view(&options, &view, seats, &mut Rng::new(0.into()))?;
    Some(boxed(guess.with_hidden(&snapshot.hidden)?, options))
}

impl<G: Encoding> EncodedPosition for GamePosition<G> {
    fn layout(&self) -> Layout {
        self.game.layout()
    }

    fn players(&self) -> usize {
        self.game.players()
    }

    fn observe(&self, seat: usize, out: &mut [u8]) {
        out.fill(0);
        self.game.observe(seat, out);
    }

    fn legal_actions(&self, out: &mut Vec<u32>) {
        out.clear();
        self.game.each_move(|choice| out.push(self.game.action(choice) as u32));
    }

    fn legal_move_numbers(&self, out: &mut Vec<u32>) {
        out.clear();
        self.game.each_move(|choice| out.push(self.game.move_number(choice) as u32));
    }

    fn move_of(&self, action: usize) -> Result<String, IllegalMove> {
        require(action < self.layout().actions, "the game has no such action")?;
        let choice = self.game.move_of(action).ok_or(IllegalMove("it stands for no move here"))?;
        self.game.check(choice).map(|()| choice.to_string())
    }

    fn apply_action(&mut self, action: usize) {
        self.game.apply(self.game.move_of(action).expect("the action is legal"));
    }

    fn play_out(&mut self, seed: Seed) -> usize {
        self.game.play_out(seed)
    }

    fn snapshot(&self) -> Snapshot {
        let mut view = Vec::with_capacity(128);
        self.write_view(Viewer::All, &mut view);
        Snapshot { view, to_move: self.to_move(), hidden: self.game.hidden() }
    }

    fn copy_encoded(&self) -> Box<dyn EncodedPosition> {
        boxed(self.game.clone(), self.options.clone())
    }

    fn imagine_encoded(&self, seat: usize, seed: Seed) -> Box<dyn EncodedPosition> {
        boxed(self.imagined(seat, seed), self.options.clone())
    }

    fn deal_again(&self, seed: Seed) -> Box<dyn EncodedPosition> {
        dealt::<G>(self.options.clone(), self.players(), seed)
    }
}
