//! Prints warnings, errors and traces on stderr, above the progress bar.

use std::{
    fmt,
    io::{self, Write},
    sync::LazyLock,
};

use indicatif::MultiProgress;
use tracing::{Event, Level, Subscriber, field::Field};
use tracing_subscriber::{
    Layer,
    filter::Targets,
    layer::{Context, SubscriberExt},
    util::SubscriberInitExt,
};

use crate::text::printable_lines;

/// Progress bars are added here, so that messages can be printed above them.
pub(super) static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub(super) fn start(verbosity: u8) {
    let level = [Level::INFO, Level::DEBUG, Level::TRACE][usize::from(verbosity.min(2))];
    let asked = std::env::var("RUST_LOG").ok().filter(|filter| !filter.is_empty());
    let asked = asked.and_then(|filter| filter.parse::<Targets>().ok());
    let mut targets = asked.unwrap_or_default();
    if targets.default_level().is_none() {
        targets = targets.with_default(level);
    }
    tracing_subscriber::registry().with(Stderr.with_filter(targets)).init();
}

struct Stderr;

impl<S: Subscriber> Layer<S> for Stderr {
    fn on_event(&self, event: &Event, _: Context<S>) {
        let mut line = String::from(match *event.metadata().level() {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            Level::INFO => "",
            _ => "debug: ",
        });
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| match field.name() {
            "message" => line += &format!("{value:?}"),
            name => line += &format!(" {name}={value:?}"),
        });
        // With stderr gone there is nowhere left to complain.
        let _ = BARS.suspend(|| writeln!(io::stderr(), "{}", printable_lines(&line)));
    }
}
