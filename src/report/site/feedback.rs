//! Makes a student's private page, which is one file with the feedback and some replays.

use std::{collections::HashSet, path::Path};

use anyhow::Result;
use askama::Template;

use super::{
    VERSION,
    assets::{SCRIPT, STYLE},
    loss_analyses::LossAnalyses,
    prose,
    replay::Replay,
    shown,
    viewer::policy_hash,
};
use crate::{
    analysis::Store,
    class::{Feedback, Grades, Loss},
    games::Viewer,
    league::Manifest,
    record::{Line, Record},
    rules::KnownRules,
    text::{count, printable},
};

/// Every other entry has this name on the page.
const CLASSMATE: &str = "another entry";

pub(crate) struct FeedbackPages<'a> {
    rules: &'a KnownRules,
    analyses: LossAnalyses,
    /// Only the teacher's bots may be named.
    listed: HashSet<&'a str>,
}

#[derive(Template)]
#[template(path = "feedback.html", config = "src/report/site/askama.toml")]
struct Page<'a> {
    feedback: &'a Feedback<'a>,
    losses: Vec<ShownLoss>,
}

struct ShownLoss {
    label: String,
    json: String,
}

impl<'a> FeedbackPages<'a> {
    /// Analyses the losses that the pages show, which may take a while.
    pub fn new(
        grades: &Grades,
        manifest: &'a Manifest,
        dir: &Path,
        rules: &'a KnownRules,
    ) -> Result<Self> {
        let mut analyses = LossAnalyses::read(dir, &grades.feedback_folder())?;
        let is_download = manifest.state.class.as_ref().is_some_and(|class| class.system.is_some());
        if is_download || manifest.settings.plan.grading.is_some() {
            analyses.add_missing(grades.losses(), rules)?;
        }
        let listed =
            manifest.all_bots().filter(|bot| !bot.submitted).map(|bot| &*bot.name).collect();
        Ok(Self { rules, analyses, listed })
    }

    pub fn render(&self, feedback: &Feedback) -> Result<String> {
        // The report has already warned of a match that cannot be replayed.
        let losses = feedback.losses.iter().filter_map(|loss| self.shown(loss).ok()).collect();
        Ok(Page { feedback, losses }.render()?)
    }

    fn shown(&self, loss: &Loss) -> Result<ShownLoss> {
        let (record, setup) = (&self.without_classmates(loss), self.rules.setup_of(&loss.record)?);
        let setup = setup.filter(|_| !self.rules.has_failed());
        let (line, viewer) = (serde_json::to_string(record)?, Viewer::Seat(loss.seat));
        let mut replay = Replay::new(
            record,
            &Line::detached(&line),
            setup.as_ref(),
            viewer,
            &Store::default(),
            None,
        )?;
        replay.analysis = setup.and_then(|setup| self.analyses.as_its_seat_saw(loss, &setup));
        let mut opponents = record.bots.clone();
        opponents.remove(loss.seat);
        opponents.dedup();
        let marked = replay
            .analysis
            .as_ref()
            .map(|it| format!(", {} marked", count(it.mistakes.len(), "mistake", "mistakes")));
        let (title, opponents) = (shown(&replay.title), shown(opponents.join(" and ")));
        let label = format!(
            "{title}, in seat {} against {opponents}{}",
            loss.seat,
            marked.unwrap_or_default()
        );
        Ok(ShownLoss { label, json: replay.to_json()? })
    }

    fn without_classmates(&self, Loss { record, seat }: &Loss) -> Record {
        let mut record = record.clone();
        for (other, name) in record.bots.iter_mut().enumerate() {
            if other != *seat && !self.listed.contains(name.as_str()) {
                *name = CLASSMATE.into();
            }
        }
        record.forfeits.iter_mut().filter(|it| it.seat != *seat).for_each(|it| it.detail.clear());
        record
    }
}
