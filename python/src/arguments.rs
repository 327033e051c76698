//! Turns Python's values into those of the engines, and the engines' refusals into exceptions.

use std::fmt::Display;

use palestra_games::{Seed, unstable::EncodedPosition};
use pyo3::{
    exceptions::{PyTypeError, PyValueError},
    intern,
    prelude::*,
    types::{PyDict, PyMapping, PyString},
};
use serde_json::{Map, Value};

pub fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Returns the move of an action, or why the action is not legal.
pub fn move_of(position: &dyn EncodedPosition, action: i64) -> Result<String, String> {
    let known = usize::try_from(action).unwrap_or(usize::MAX);
    position.move_of(known).map_err(|reason| format!("action {action}: {reason}"))
}

/// Reads a number, or the hex digits of a log. Without a seed, it draws one from Python's `random`,
/// so that `random.seed` makes a whole program repeat itself.
pub fn seed(py: Python<'_>, given: Option<Bound<'_, PyAny>>) -> PyResult<Seed> {
    let Some(given) = given else {
        let random = py.import(intern!(py, "random"))?;
        let bits: u128 = random.call_method1(intern!(py, "getrandbits"), (128,))?.extract()?;
        return Ok(bits.into());
    };
    if let Ok(text) = given.cast::<PyString>() {
        return text.to_str()?.parse().map_err(value_error);
    }
    given.extract::<u128>().map(Seed::from).map_err(|error| {
        let message = "a seed is a whole number from 0 to 2**128 - 1, or a log's hex digits";
        let is_other_type = error.is_instance_of::<PyTypeError>(py);
        if is_other_type { PyTypeError::new_err(message) } else { value_error(message) }
    })
}

/// Reads a number that cannot be negative. PyO3 adds the argument's name to the error.
pub fn whole<T: TryFrom<u64>>(given: &Bound<'_, PyAny>) -> PyResult<T> {
    let out_of_range = || value_error(format!("{given} is negative or too large"));
    match given.extract::<u64>() {
        Ok(number) => number.try_into().map_err(|_| out_of_range()),
        Err(error) if error.is_instance_of::<PyTypeError>(given.py()) => Err(error),
        Err(_) => Err(out_of_range()),
    }
}

pub fn options(given: Option<Bound<'_, PyMapping>>) -> PyResult<Map<String, Value>> {
    let Some(given) = given else { return Ok(Map::new()) };
    serde_json::from_str(&to_json(&given)?)
        .map_err(|error| value_error(format!("the options are not plain JSON: {error}")))
}

pub fn to_json(mapping: &Bound<'_, PyMapping>) -> PyResult<String> {
    let py = mapping.py();
    // The module `json` takes no other kind of mapping.
    let dict = PyDict::new(py);
    dict.update(mapping)?;
    py.import(intern!(py, "json"))?.call_method1(intern!(py, "dumps"), (dict,))?.extract()
}

pub fn from_json<'py>(py: Python<'py>, json: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    let text = String::from_utf8_lossy(json);
    py.import(intern!(py, "json"))?.call_method1(intern!(py, "loads"), (text,))
}
