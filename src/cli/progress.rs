//! Shows the progress of a long run on stderr: as a bar in a terminal, and elsewhere as a line now
//! and then.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::logging::BARS;

const REDRAW_PERIOD: Duration = Duration::from_millis(200);
const LINE_PERIOD: Duration = Duration::from_secs(30);

/// Puts a time in words such as "3 minutes", even one that is too long for a `Duration`.
pub(super) fn rough_time(seconds: f64) -> String {
    let years = seconds / (365.0 * 24.0 * 3600.0);
    if years < 100.0 {
        HumanDuration(Duration::from_secs_f64(seconds)).to_string()
    } else {
        format!("{years:.0} years")
    }
}

pub(super) struct Progress {
    bar: ProgressBar,
    /// Earlier runs played this many matches.
    resumed: u64,
    shown: Mutex<Instant>,
}

impl Progress {
    /// `done` of `total` matches were played before; they do not count toward the time left.
    pub fn matches(done: u64, total: u64) -> Self {
        let progress = Self::new("{wide_bar} {human_pos}/{human_len} matches{msg}", done);
        progress.bar.set_length(total);
        progress.bar.set_position(done);
        progress
    }

    /// Makes a status line, for a run whose length is not known.
    pub fn status() -> Self {
        Self::new("{spinner} {wide_msg}", 0)
    }

    fn new(template: &str, resumed: u64) -> Self {
        let style = ProgressStyle::with_template(template).expect("the template is constant");
        let bar = BARS
            .add(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear));
        if !bar.is_hidden() {
            bar.enable_steady_tick(REDRAW_PERIOD);
        }
        Self { bar, resumed, shown: Mutex::new(Instant::now()) }
    }

    pub fn advance(&self) {
        self.bar.inc(1);
        self.show(|| {
            // This uses the mean of the whole run, since one game can be a hundred times slower than another.
            let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0));
            let share_left = total.saturating_sub(done) as f64 / (done - self.resumed) as f64;
            let seconds = self.bar.elapsed().as_secs_f64() * share_left;
            let count = self.bar.is_hidden().then(|| format!("{done}/{total} matches"));
            format!("{}, {} left", count.unwrap_or_default(), rough_time(seconds))
        });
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
