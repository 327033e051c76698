//! The module `palestra._native`, which gives Python the engines of `palestra-games`.
//!
//! The stubs in `palestra/_native.pyi` must match it, and a test holds them to that.

mod arguments;
mod batch;
mod game;
mod move_names;

use pyo3::{create_exception, exceptions::PyValueError, prelude::*};

create_exception!(
    palestra,
    IllegalMove,
    PyValueError,
    "A move that cannot be played. The message says which rule it breaks."
);

#[pymodule(name = "_native")]
mod native {
    use palestra_games::unstable::GameKind;
    use pyo3::{prelude::*, types::PyTuple};

    #[pymodule_export]
    use crate::{
        IllegalMove,
        batch::{Batch, rewards},
        game::{Game, restore},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("GAMES", PyTuple::new(module.py(), GameKind::ALL.map(GameKind::name))?)?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
