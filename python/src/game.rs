//! The class `palestra.Game`. Its comments become the docstrings that `help` shows.

use std::hash::{DefaultHasher, Hash, Hasher};

use numpy::{PyArray1, PyArrayDyn, PyArrayMethods};
use palestra_games::unstable::{
    EncodedPosition, GameKind, Setup, Snapshot, Viewer, draw_view, printable, shortened, write_json,
};
use pyo3::{
    intern,
    prelude::*,
    types::{PyList, PyMapping, PyTuple},
};

use crate::{
    IllegalMove,
    arguments::{self, from_json, to_json, value_error},
    move_names::MoveNames,
};

/// A match of one of Palestra's five games, with all its cards. Seats count from 0.
///
/// `seed` is a number, or the `seed` of a logged match. It deals the same cards as in
/// `palestra play --seed`. Without it, the deal is random.
#[pyclass(module = "palestra")]
pub struct Game {
    pub setup: Setup,
    pub position: Box<dyn EncodedPosition>,
    move_names: &'static MoveNames,
}

impl Game {
    fn of(setup: Setup, position: Box<dyn EncodedPosition>) -> Self {
        Self { move_names: MoveNames::of(setup.kind(), &*position), setup, position }
    }

    /// Returns a game with the same setup as this one.
    pub fn with_position(&self, position: Box<dyn EncodedPosition>) -> Self {
        Self { setup: self.setup.clone(), position, move_names: self.move_names }
    }

    fn seat(&self, seat: i64) -> PyResult<usize> {
        let last = self.setup.players() - 1;
        let known = usize::try_from(seat).ok().filter(|&seat| seat <= last);
        known.ok_or_else(|| value_error(format!("there is no seat {seat}, only 0 to {last}")))
    }

    fn options_json(&self) -> Vec<u8> {
        let mut json = Vec::new();
        write_json(self.setup.options(), &mut json);
        json
    }

    fn view_json(&self, viewer: Viewer) -> Vec<u8> {
        let mut json = Vec::new();
        self.position.write_view(viewer, &mut json);
        json
    }
}

#[pymethods]
impl Game {
    #[new]
    #[pyo3(signature = (name, players=2, seed=None, options=None))]
    fn new(
        py: Python<'_>,
        name: &str,
        #[pyo3(from_py_with = arguments::whole)] players: usize,
        seed: Option<Bound<'_, PyAny>>,
        options: Option<Bound<'_, PyMapping>>,
    ) -> PyResult<Self> {
        let kind = name.parse().map_err(value_error)?;
        let setup =
            Setup::new(kind, players, &arguments::options(options)?).map_err(value_error)?;
        let position = <dyn EncodedPosition>::deal(&setup, arguments::seed(py, seed)?);
        Ok(Self::of(setup, position))
    }

    /// Returns a game in which it is the turn of `seat`, which sees `view`.
    ///
    /// The hidden cards are a guess, which depends only on the view and on `sample`.
    #[staticmethod]
    #[pyo3(signature = (name, view, seat, options=None, sample=0))]
    fn from_view(
        name: &str,
        view: Bound<'_, PyMapping>,
        #[pyo3(from_py_with = arguments::whole)] seat: usize,
        options: Option<Bound<'_, PyMapping>>,
        #[pyo3(from_py_with = arguments::whole)] sample: u64,
    ) -> PyResult<Self> {
        let kind = name.parse().map_err(value_error)?;
        let (options, view) = (arguments::options(options)?, to_json(&view)?);
        let position = <dyn EncodedPosition>::from_view(
            kind,
            &options,
            view.as_bytes(),
            seat,
            u128::from(sample).into(),
        )
        .map_err(value_error)?;
        let setup = Setup::new(kind, position.players(), &options).map_err(value_error)?;
        Ok(Self::of(setup, position))
    }

    /// The game's name, such as "bloc".
    #[getter]
    fn name(&self) -> &'static str {
        self.setup.kind().name()
    }

    /// The number of seats.
    #[getter]
    fn players(&self) -> usize {
        self.setup.players()
    }

    /// All the game's options, with the defaults filled in.
    #[getter]
    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_json(py, &self.options_json())
    }

    /// The seat that moves next, or None once the game is over.
    #[getter]
    fn to_move(&self) -> Option<usize> {
        self.position.to_move()
    }

    /// Each seat's score once the game is over, and None until then. Higher is better.
    #[getter]
    fn scores(&self) -> Option<Vec<u32>> {
        self.position.scores()
    }

    /// Returns the legal moves in a new list. It is empty once the game is over.
    fn legal<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.move_names.legal(py, &*self.position)
    }

    /// Makes a move for the seat to move, or raises IllegalMove and changes nothing.
    fn play(&mut self, r#move: &Bound<'_, PyAny>) -> PyResult<()> {
        // PyO3's own error for a wrong type would show the argument's name with its `r#`.
        let text: &str = r#move.extract()?;
        self.position.play(text).map_err(|reason| {
            IllegalMove::new_err(format!("`{}`: {reason}", printable(&shortened(text, 40))))
        })
    }

    /// Returns an equal game that can be played on without changing this one.
    fn copy(&self) -> Self {
        self.with_position(self.position.copy_encoded())
    }

    /// Returns what `seat` may know, as the `state` of the protocol.
    fn view<'py>(&self, py: Python<'py>, seat: i64) -> PyResult<Bound<'py, PyAny>> {
        from_json(py, &self.view_json(Viewer::Seat(self.seat(seat)?)))
    }

    /// Returns a game that looks the same to `seat`, with a new guess of the hidden cards.
    ///
    /// The guess depends only on the seat's view and on `sample`, as in `what_if`.
    #[pyo3(signature = (seat, sample=0))]
    fn guess(
        &self,
        seat: i64,
        #[pyo3(from_py_with = arguments::whole)] sample: u64,
    ) -> PyResult<Self> {
        Ok(self.with_position(
            self.position.imagine_encoded(self.seat(seat)?, u128::from(sample).into()),
        ))
    }

    /// Guesses how well `seat` stands, from 0 to 1, as the built-in bots do.
    ///
    /// A finished game gives 0 (lost), 1 (won), or 0.5 for a shared first place.
    fn estimate(&self, seat: i64) -> PyResult<f32> {
        let seat = self.seat(seat)?;
        let Some(mut scores) = self.position.scores() else {
            return Ok(self.position.estimate(seat));
        };
        let own = scores.swap_remove(seat);
        let best_other = scores.into_iter().max().unwrap_or_default();
        Ok(0.5 + 0.5 * f32::from(own.cmp(&best_other) as i8))
    }

    /// Plays random moves to the end of the game, and returns how many it played.
    #[pyo3(signature = (seed=None))]
    fn play_out(&mut self, py: Python<'_>, seed: Option<Bound<'_, PyAny>>) -> PyResult<usize> {
        Ok(self.position.play_out(arguments::seed(py, seed)?))
    }

    /// Returns what `seat` may know, as an array for a neural network. This needs NumPy.
    fn observation<'py>(&self, py: Python<'py>, seat: i64) -> PyResult<Bound<'py, PyArrayDyn<u8>>> {
        // The crate `numpy` would panic if it found the module missing.
        py.import(intern!(py, "numpy"))?;
        let shape = self.position.layout().shape;
        let mut entries = vec![0; shape.iter().product()];
        self.position.observe(self.seat(seat)?, &mut entries);
        PyArray1::from_vec(py, entries).reshape(shape)
    }

    /// Returns the action, which is a number, of each move of `legal()`, in the same order.
    fn legal_actions(&self) -> Vec<u32> {
        let mut actions = Vec::new();
        self.position.legal_actions(&mut actions);
        actions
    }

    /// Returns the move that a legal action stands for, or raises IllegalMove.
    fn move_of(&self, action: i64) -> PyResult<String> {
        arguments::move_of(&*self.position, action).map_err(IllegalMove::new_err)
    }

    /// Returns the shape of an observation, its highest entry, and the number of actions.
    fn _layout(&self) -> (Vec<usize>, u8, usize) {
        let layout = self.position.layout();
        (layout.shape, layout.highest, layout.actions)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.setup.kind() == other.setup.kind()
            && self.setup.options() == other.setup.options()
            && self.position.snapshot() == other.position.snapshot()
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.position.snapshot().hash(&mut hasher);
        hasher.finish()
    }

    fn __copy__(&self) -> Self {
        self.copy()
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: Bound<'_, PyAny>) -> Self {
        self.copy()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Snapshot { view, to_move, hidden } = self.position.snapshot();
        let state = (self.name(), self.players(), self.options_json(), view, to_move, hidden);
        (py.import("palestra._native")?.getattr("restore")?, state).into_pyobject(py)
    }

    fn __str__(&self) -> PyResult<String> {
        let board = draw_view(&self.setup, &self.view_json(Viewer::All)).map_err(value_error)?;
        let next = || format!("Seat {} is to move.", self.to_move().unwrap_or_default());
        Ok(board + &self.position.ending().unwrap_or_else(next))
    }

    fn __repr__(&self) -> PyResult<String> {
        Ok(format!("<palestra.Game {}\n{}>", self.name(), self.__str__()?))
    }
}

/// Rebuilds a pickled game. Stored pickles name this function, so its arguments must never change.
#[pyfunction]
pub fn restore(
    name: &str,
    players: usize,
    options: &[u8],
    view: Vec<u8>,
    to_move: Option<usize>,
    hidden: Vec<u8>,
) -> PyResult<Game> {
    let damaged = || value_error("the pickled game is damaged");
    let kind: GameKind = name.parse().map_err(value_error)?;
    let options = serde_json::from_slice(options).map_err(|_| damaged())?;
    let setup = Setup::new(kind, players, &options).map_err(value_error)?;
    let position = <dyn EncodedPosition>::restore(&setup, &Snapshot { view, to_move, hidden });
    Ok(Game::of(setup, position.ok_or_else(damaged)?))
}
