//! Shows the progress of a long run on stderr, for people or as JSON.

use std::{
    io::Write,
    sync::Mutex,
    time::{Duration, Instant},
};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};

use super::{logging::BARS, output};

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

/// A line of JSON is written this often.
const JSON_PERIOD: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum ProgressFormat {
    /// A bar in a terminal, and elsewhere a line every 30 seconds
    Text,
    /// A JSON object on a line every second, and one at the end
    Json,
}

/// Where a run stands, in words and as the fields of a JSON object.
pub(super) struct Status {
    pub text: String,
    pub fields: Value,
}

pub(super) struct Progress {
    bar: ProgressBar,
    format: ProgressFormat,
    /// Earlier runs played this many matches.
    resumed: u64,
    shown: Mutex<Instant>,
}

impl Progress {
    /// If the length of the run is known, `matches` has how many were played before, which do not
    /// count toward the time left, and how many there are in all.
    pub fn new(format: ProgressFormat, matches: Option<(u64, u64)>) -> Self {
        let template = match matches {
            Some(_) => "{wide_bar} {human_pos}/{human_len} matches{msg}",
            None => "{spinner} {wide_msg}",
        };
        let style = ProgressStyle::with_template(template).expect("the template is constant");
        let bar = match format {
            ProgressFormat::Text => BARS.add(ProgressBar::no_length()),
            ProgressFormat::Json => ProgressBar::hidden(),
        };
        let (bar, (resumed, total)) = (
            bar.with_style(style).with_finish(ProgressFinish::AndClear),
            matches.unwrap_or_default(),
        );
        bar.set_length(total);
        bar.set_position(resumed);
        if !bar.is_hidden() {
            bar.enable_steady_tick(REDRAW_PERIOD);
        }
        Self { bar, format, resumed, shown: Mutex::new(Instant::now()) }
    }

    /// Counts a match of a run whose length is known.
    pub fn advance(&self) {
        self.bar.inc(1);
        self.show(|| self.matches_status());
    }

    pub fn matches_status(&self) -> Status {
        // This uses the mean of the whole run, since one game can be a hundred times slower than another.
        let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0));
        let share_left = total.saturating_sub(done) as f64 / (done - self.resumed).max(1) as f64;
        let seconds = self.bar.elapsed().as_secs_f64() * share_left;
        let count = self.bar.is_hidden().then(|| format!("{done}/{total} matches"));
        let text = format!("{}, {} left", count.unwrap_or_default(), rough_time(seconds));
        Status {
            text,
            fields: json!({"matches": done, "total_matches": total, "seconds_left": seconds.round()}),
        }
    }

    /// `status` is called only when there is something to show it on.
    pub fn show(&self, status: impl FnOnce() -> Status) {
        match self.is_due() {
            true if self.format == ProgressFormat::Json => self.write_json(status()),
            true if self.bar.is_hidden() => tracing::info!("{}", status().text),
            true => self.bar.set_message(status().text),
            false => {}
        }
    }

    /// Clears the bar, or writes the last line of JSON.
    pub fn finish(&self, status: impl FnOnce() -> Status) {
        if self.format == ProgressFormat::Json {
            self.write_json(status());
        }
        self.bar.finish_and_clear();
    }

    fn write_json(&self, Status { mut fields, .. }: Status) {
        fields["type"] = "progress".into();
        fields["seconds"] = (self.bar.elapsed().as_millis() as f64 / 1000.0).into();
        // A run goes on if nobody can be told of its progress.
        let _ = output::stderr().write_all(format!("{fields}\n").as_bytes());
    }

    fn is_due(&self) -> bool {
        let period = match self.format {
            ProgressFormat::Json => JSON_PERIOD,
            ProgressFormat::Text if self.bar.is_hidden() => LINE_PERIOD,
            ProgressFormat::Text => REDRAW_PERIOD,
        };
        let due = self.shown.lock().ok().filter(|shown| shown.elapsed() >= period);
        due.map(|mut shown| *shown = Instant::now()).is_some()
    }
}
