//! Keeps one Python string for each move, so that listing the legal moves makes no new strings.

use std::{
    collections::HashMap,
    sync::{LazyLock, Mutex, PoisonError},
};

use palestra_games::unstable::{EncodedPosition, GameKind, Layout};
use pyo3::{
    prelude::*,
    sync::MutexExt,
    types::{PyList, PyString},
};

/// The strings of the moves that have been listed so far, in one layout of one game.
#[derive(Default)]
pub struct MoveNames(Mutex<Table>);

#[derive(Default)]
struct Table {
    by_number: Vec<Option<Py<PyString>>>,
    /// The numbers of the moves that are being listed. It is kept to save an allocation.
    listed: Vec<u32>,
}

impl MoveNames {
    /// Returns the strings that all positions like this one share.
    pub fn of(kind: GameKind, position: &dyn EncodedPosition) -> &'static Self {
        type All = HashMap<(GameKind, Layout), &'static MoveNames>;
        static ALL: LazyLock<Mutex<All>> = LazyLock::new(Mutex::default);
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        all.entry((kind, position.layout())).or_insert_with(|| Box::leak(Box::default()))
    }

    pub fn legal<'py>(
        &self,
        py: Python<'py>,
        position: &dyn EncodedPosition,
    ) -> PyResult<Bound<'py, PyList>> {
        let mut table = self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        position.legal_move_numbers(&mut table.listed);
        if let Some(list) = table.list(py)? {
            return Ok(list);
        }
        table.add_listed(py, &position.legal_moves());
        Ok(table.list(py)?.expect("the strings were added"))
    }
}

impl Table {
    /// Returns `None` if one of the listed moves has no string yet.
    fn list<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyList>>> {
        let mut is_whole = true;
        let name = |&number: &u32| {
            let name = self.by_number.get(number as usize).and_then(Option::as_ref);
            is_whole &= name.is_some();
            name
        };
        let list = PyList::new(py, self.listed.iter().map(name))?;
        Ok(is_whole.then_some(list))
    }

    fn add_listed(&mut self, py: Python<'_>, texts: &[String]) {
        for (&number, text) in self.listed.iter().zip(texts) {
            let number = number as usize;
            self.by_number.resize_with(self.by_number.len().max(number + 1), || None);
            self.by_number[number].get_or_insert_with(|| PyString::intern(py, text).unbind());
        }
    }
}
