//! The progress of a long run, on stderr: a bar in a terminal, and elsewhere a line now and then.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::logging::BARS;

const REDRAW_PERIOD: Duration = Duration::from_millis(200);
const LINE_PERIOD: Duration = Duration::from_secs(30);

pub(super) struct Progress {
    bar: ProgressBar,
    shown: Mutex<Instant>,
}

impl Progress {
    /// `done` of `total` matches were played before; they do not count toward the time left.
    pub fn matches(done: u64, total: u64) -> Self {
        let bar = Self::bar("{wide_bar} {human_pos}/{human_len} matches, {eta} left");
        bar.bar.set_length(total);
        bar.bar.set_position(done);
        bar.bar.reset_eta();
        bar
    }

    /// For a run whose length is not known.
    pub fn status() -> Self {
        Self::bar("{spinner} {wide_msg}")
    }

    fn bar(template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the template is constant");
        let bar = BARS
            .add(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear));
        if !bar.is_hidden() {
            bar.enable_steady_tick(REDRAW_PERIOD);
        }
        Self { bar, shown: Mutex::new(Instant::now()) }
    }

    pub fn advance(&self) {
        self.bar.inc(1);
        if self.bar.is_hidden() && self.is_due() {
            let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0));
            tracing::info!("{done}/{total} matches, {} left", HumanDuration(self.bar.eta()));
        }
    }

    /// `status` is called only when there is something to show it on.
    pub fn show(&self, status: impl FnOnce() -> String) {
        match self.is_due() {
            true if self.bar.is_hidden() => tracing::info!("{}", status()),
            true => self.bar.set_message(status()),
            false => {}
        }
    }

    fn is_due(&self) -> bool {
        let period = if self.bar.is_hidden() { LINE_PERIOD } else { REDRAW_PERIOD };
        let due = self.shown.lock().ok().filter(|shown| shown.elapsed() >= period);
        due.map(|mut shown| *shown = Instant::now()).is_some()
    }
}
