//! Reads what a tournament file says of a class: where its entries are, and how they are graded.

use std::path::{Path, PathBuf};

use anyhow::Result;
use toml::Spanned;

use super::{TournamentFile, shape::GradeTable, value};
use crate::{
    file_system::is_same_file,
    input,
    record::Limits,
    roster::{Bot, LoadedGame},
    text::suggestion,
    tournament::{
        ClassKeys, Entries, FindEntries, GameEntry, Goal, GradeRule, Grading, MAX_GRADED_DEALS,
    },
};

const DEFAULT_GRADED_DEALS: u64 = 20;
const MAX_POINTS: f64 = 1e6;

/// The terms on which a contest's entries play. A student can try them without the class.
pub(crate) struct ContestTerms {
    pub games: Vec<(GameEntry, LoadedGame)>,
    pub limits: Limits,
    pub environment: Option<PathBuf>,
    pub sandbox: bool,
    pub restart: bool,
}

impl TournamentFile<'_> {
    /// Reads no other file than the games need, since a student has none of the teacher's.
    pub fn contest_terms(&self) -> Result<ContestTerms> {
        self.check_game_count()?;
        let games = self.keys.games.iter().map(|table| self.game(table, usize::MAX));
        Ok(ContestTerms {
            games: games.collect::<Result<_>>()?,
            limits: self.limits(),
            environment: self.path(&self.keys.environment),
            sandbox: self.is_sandboxed(),
            restart: self.keys.restart,
        })
    }

    pub(super) fn is_sandboxed(&self) -> bool {
        self.keys.sandbox.unwrap_or(self.keys.submissions.is_some())
    }

    pub(super) fn path(&self, key: &Option<Spanned<PathBuf>>) -> Option<PathBuf> {
        value(key).map(|path| self.folder.join(path))
    }

    /// Finds the class's entries, if there is a class. `out` is the results folder, if the user
    /// chose one.
    pub(super) fn entries(
        &self,
        out: Option<&Path>,
        listed: &[Bot],
        private: &[PathBuf],
        find_entries: FindEntries,
    ) -> Result<Option<Entries>> {
        let keys = &self.keys;
        let (has_class, needs) = (keys.submissions.is_some(), "this needs `submissions`");
        self.require(&keys.roster, has_class, needs)?;
        self.require(&keys.environment, has_class, needs)?;
        self.require(&keys.aliases, has_class, needs)?;
        let Some(given) = &keys.submissions else { return Ok(None) };
        let submissions = self.folder.join(given.get_ref());
        let is_out = out.is_some_and(|out| is_same_file(out, &submissions));
        let mixed = "--out names this folder, so the results would be mixed with the entries";
        self.require(&keys.submissions, !is_out, mixed)?;
        for key in [&keys.roster, &keys.environment].into_iter().flatten() {
            let found =
                self.source.at(key.span(), input::find(&self.folder.join(key.get_ref())))?;
            let is_above = input::find(&self.folder)?.starts_with(found);
            self.require(
                &Some(key.clone()),
                !is_above,
                "this folder holds the tournament file; name one of its own",
            )?;
        }
        let (roster, environment) = (self.path(&keys.roster), self.path(&keys.environment));
        let private = Vec::from_iter(private.iter().chain(&environment).cloned());
        let (aliases, limits) = (value(&keys.aliases), self.limits());
        let class = ClassKeys {
            submissions,
            roster,
            environment,
            aliases,
            limits,
            listed,
            private: &private,
        };
        find_entries(&class).map(Some)
    }

    /// `listed` names the bots that can be yardsticks.
    pub(super) fn grading(&self, games: &[GameEntry], listed: &[&str]) -> Result<Option<Grading>> {
        let keys = &self.keys;
        let (has_rules, needs) = (!keys.grades.is_empty(), "this needs [[grades]]");
        self.require(&keys.graded_deals, has_rules, needs)?;
        self.require(&keys.assignment, has_rules, needs)?;
        let deals = value(&keys.graded_deals).unwrap_or(DEFAULT_GRADED_DEALS);
        let range = format!("`graded_deals` is a number from 1 to {MAX_GRADED_DEALS}");
        self.require(&keys.graded_deals, (1..=MAX_GRADED_DEALS).contains(&deals), range)?;
        let rule = |table: &Spanned<GradeTable>| {
            self.require(
                &Some(table.clone()),
                keys.submissions.is_some(),
                "[[grades]] needs `submissions`",
            )?;
            self.grade_rule(table, games, listed)
        };
        let rules = keys.grades.iter().map(rule).collect::<Result<_>>()?;
        let assignment = value(&keys.assignment).unwrap_or_else(|| self.name());
        Ok(has_rules.then_some(Grading { assignment, deals, rules }))
    }

    fn grade_rule(
        &self,
        spanned: &Spanned<GradeTable>,
        games: &[GameEntry],
        listed: &[&str],
    ) -> Result<GradeRule> {
        let table = spanned.get_ref();
        let points = *table.points.get_ref();
        let is_sensible = points > 0.0 && points <= MAX_POINTS;
        self.require(
            &Some(table.points.clone()),
            is_sensible,
            "`points` is a number above 0, and at most a million",
        )?;
        let known = |key: &Option<Spanned<String>>, names: Vec<&str>, what: &str| {
            let name = value(key).unwrap_or_default();
            let rule = format!(
                "no {what} of this file is named `{name}`{}",
                suggestion(&name, names.clone())
            );
            self.require(key, names.contains(&&*name), rule)
        };
        known(&table.game, games.iter().map(|entry| &*entry.game).collect(), "game")?;
        known(&table.against, listed.to_vec(), "[[bots]] table")?;
        let is_share = value(&table.score).is_some_and(|score| score > 0.0 && score <= 1.0);
        self.require(
            &table.score,
            is_share,
            "`score` is a share above 0 and up to 1, such as 0.6",
        )?;
        let goal = match (table.max_forfeits, value(&table.against), value(&table.score), table.top)
        {
            (Some(most), None, None, None) => Goal::MaxForfeits(most),
            (None, Some(against), Some(score), None) => Goal::Score { against, score },
            (None, None, None, Some(top)) => Goal::Top(top.get()),
            _ => {
                let rule = "each [[grades]] needs one goal: `max_forfeits`, `against` with `score`, or `top`";
                return self.source.at(spanned.span(), Err(rule));
            }
        };
        Ok(GradeRule { points, game: value(&table.game), goal })
    }
}
