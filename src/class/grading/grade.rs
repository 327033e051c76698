//! Applies the teacher's rules to one entry, and says how sure each result is.

use std::collections::BTreeMap;

use super::{
    history::{GradedMatch, History},
    places::{Place, Places},
};
use crate::{
    text::count,
    tournament::{Goal, GradeRule, Grading, Settings},
};

/// A 95% interval reaches this many standard errors to each side.
const Z: f64 = 1.96;

/// What one rule gives one entry.
pub(crate) struct Mark {
    /// This says what the rule asks for.
    pub goal: String,
    /// This says what the entry did.
    pub result: String,
    pub full_points: f64,
    /// There are none yet if matches are missing.
    pub points: Option<f64>,
    pub(super) doubts: Vec<Doubt>,
}

/// A reason for the teacher to look at a mark.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doubt {
    CloseScore,
    ClosePlace,
    YardstickForfeited,
}

/// All that marks depend on, besides the entry.
pub(super) struct Marker<'a> {
    pub settings: &'a Settings,
    pub grading: &'a Grading,
    pub places: &'a Places,
    /// This is false while the log lacks some of the league's matches.
    pub is_finished: bool,
}

/// An entry's result under one rule, before it is turned into points.
struct Verdict {
    result: String,
    is_reached: Option<bool>,
    doubts: Vec<Doubt>,
}

impl Verdict {
    fn sure(result: &str, is_reached: Option<bool>) -> Self {
        Self { result: result.into(), is_reached, doubts: Vec::new() }
    }

    fn unknown() -> Self {
        Self::sure("not all of its matches have been played", None)
    }
}

impl Marker<'_> {
    /// `name` is the entry's name in the log.
    pub fn marks(&self, name: &str, history: &History) -> Vec<Mark> {
        let has_only_failed = !history.has_moved && !history.faults.is_empty();
        self.each_rule(&|rule| match &rule.goal {
            _ if has_only_failed => Verdict::sure("it never made a move", Some(false)),
            Goal::MaxForfeits(most) => self.forfeits(rule, *most, history),
            Goal::Score { against, score } => self.score(rule, against, *score, history),
            Goal::Top(top) => self.place(self.places.of(name, rule.game.as_deref()), *top),
        })
    }

    /// Returns no points under each rule, for this reason.
    pub fn zero(&self, reason: &str) -> Vec<Mark> {
        self.each_rule(&|_| Verdict::sure(reason, Some(false)))
    }

    fn each_rule(&self, judge: &dyn Fn(&GradeRule) -> Verdict) -> Vec<Mark> {
        let mark = |rule: &GradeRule| {
            let Verdict { result, is_reached, doubts } = judge(rule);
            let points = is_reached.map(|is_reached| if is_reached { rule.points } else { 0.0 });
            Mark { goal: goal(rule), result, full_points: rule.points, points, doubts }
        };
        self.grading.rules.iter().map(mark).collect()
    }

    fn forfeits(&self, rule: &GradeRule, most: u64, history: &History) -> Verdict {
        let counted = history.counted.iter().filter(|(game, _)| rule.counts(game));
        let (matches, forfeits) = counted.fold((0, 0), |sum, (_, it)| (sum.0 + it.0, sum.1 + it.1));
        if matches == 0 || !self.is_finished {
            return Verdict::unknown();
        }
        let (lost, all) =
            (count(forfeits, "forfeit", "forfeits"), count(matches, "match", "matches"));
        Verdict::sure(&format!("{lost} in {all}"), Some(forfeits <= most))
    }

    fn score(&self, rule: &GradeRule, against: &str, goal: f64, history: &History) -> Verdict {
        let counts = |graded: &&GradedMatch| {
            rule.counts(&self.settings.plan.games[graded.table.game].game)
                && self.settings.bots[graded.table.yardstick].family() == against
        };
        let (mut deals, mut has_gifts) = (BTreeMap::<_, Vec<f64>>::new(), false);
        for GradedMatch { table, result, .. } in history.graded.iter().filter(counts) {
            let Some(result) = result else { return Verdict::unknown() };
            deals.entry((table.game, table.number)).or_default().push(result.score);
            has_gifts |= result.has_yardstick_forfeited;
        }
        if deals.is_empty() {
            return Verdict::unknown();
        }
        let deals = Vec::from_iter(deals.into_values());
        let (score, [low, high]) = score_with_interval(&deals);
        let matches = count(deals.iter().map(Vec::len).sum::<usize>(), "match", "matches");
        // A score is rounded down, so that one below the goal never reads as the goal.
        let percent = |share: f64| (1000.0 * share + 1e-6).floor() / 10.0;
        Verdict {
            result: format!(
                "{}% in {matches} (95% interval: {:.0} to {:.0}%)",
                percent(score),
                100.0 * low,
                100.0 * high
            ),
            is_reached: Some(score >= goal - 1e-9),
            doubts: Vec::from_iter(
                (low < goal && goal <= high + 1e-9)
                    .then_some(Doubt::CloseScore)
                    .into_iter()
                    .chain(has_gifts.then_some(Doubt::YardstickForfeited)),
            ),
        }
    }

    fn place(&self, place: Option<Place>, top: usize) -> Verdict {
        match place {
            _ if !self.is_finished => Verdict::unknown(),
            None => Verdict::sure("it cannot be compared with all the other entries", None),
            Some(Place { place, of, likely: [best, worst] }) => Verdict {
                result: format!("place {place} of {of}"),
                is_reached: Some(place <= top),
                doubts: Vec::from_iter((best <= top && top < worst).then_some(Doubt::ClosePlace)),
            },
        }
    }
}

impl Mark {
    /// Returns what the teacher should know of this mark.
    pub(super) fn flags(&self) -> impl Iterator<Item = String> {
        self.doubts.iter().map(|doubt| match doubt {
            Doubt::CloseScore | Doubt::ClosePlace => {
                format!("within chance of the goal: {}", self.goal)
            }
            Doubt::YardstickForfeited => format!("the yardstick forfeited matches: {}", self.goal),
        })
    }
}

/// Returns the grade, if there are marks and all are known.
pub(super) fn total(marks: &[Mark]) -> Option<f64> {
    let sum = marks.iter().map(|mark| mark.points).sum::<Option<f64>>();
    sum.filter(|_| !marks.is_empty()).map(rounded)
}

/// Points such as 0.1 and 0.2 do not add up exactly.
pub(super) fn rounded(points: f64) -> f64 {
    (points * 1e6).round() / 1e6 + 0.0
}

fn goal(rule: &GradeRule) -> String {
    let goal = match &rule.goal {
        Goal::MaxForfeits(0) => "no forfeits".into(),
        Goal::MaxForfeits(most) => format!("at most {}", count(*most, "forfeit", "forfeits")),
        Goal::Score { against, score } => format!("{}% against {against}", rounded(100.0 * score)),
        Goal::Top(top) => format!("a place in the top {top}"),
    };
    rule.game.as_ref().map_or(goal.clone(), |game| format!("{goal} in {game}"))
}

/// Returns the mean score with Wilson's 95% interval. Each deal has the scores of its matches.
///
/// The matches of a deal share their cards, so they may tell less than separate ones. The spread
/// between the deals says what they are worth: at least one match a deal, and at most their number.
fn score_with_interval(deals: &[Vec<f64>]) -> (f64, [f64; 2]) {
    let (count, matches) = (deals.len() as f64, deals.iter().map(Vec::len).sum::<usize>() as f64);
    let score = deals.iter().flatten().sum::<f64>() / matches;
    let surplus = |deal: &Vec<f64>| deal.iter().map(|own| own - score).sum::<f64>() / matches;
    let variance =
        deals.iter().map(|deal| surplus(deal).powi(2)).sum::<f64>() * count / (count - 1.0);
    let worth = score * (1.0 - score) / variance;
    let worth = if worth.is_nan() { count } else { worth.clamp(count, matches) };
    let pull = Z * Z / worth;
    let middle = (score + pull / 2.0) / (1.0 + pull);
    let reach = (pull * score * (1.0 - score) + pull * pull / 4.0).sqrt() / (1.0 + pull);
    (score, [(middle - reach).max(0.0), (middle + reach).min(1.0)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::{Rng, Seed};

    #[test]
    fn separate_matches_get_wilsons_interval() {
        // Newcombe (1998) gives 0.2553 to 0.3662 for 81 of 263.
        let deals = Vec::from_iter((0..263).map(|deal| vec![f64::from(deal < 81)]));
        let (_, [low, high]) = score_with_interval(&deals);
        assert_eq!([low, high].map(|limit| (limit * 1e4).round()), [2553.0, 3662.0]);
    }

    #[test]
    fn the_interval_covers_the_true_score_whether_or_not_a_deal_decides_both_matches() {
        let mut rng = Rng::new(Seed::from(1));
        for (percent, is_decided) in [(20, false), (50, false), (90, false), (20, true), (50, true)]
        {
            let mut covers = || {
                let mut play = || f64::from(rng.below(100) < percent);
                let mut deal = || if is_decided { vec![play(); 2] } else { vec![play(), play()] };
                let (_, [low, high]) =
                    score_with_interval(&Vec::from_iter((0..20).map(|_| deal())));
                (low..=high).contains(&(percent as f64 / 100.0))
            };
            let covered = (0..2000).filter(|_| covers()).count();
            assert!((1860..1990).contains(&covered), "{percent}, {is_decided}: {covered}");
        }
    }
}
