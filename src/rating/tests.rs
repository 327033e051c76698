//! Checks the fit and the test against reference values, and on inputs that strain the solvers.

use super::{
    Fit, Results, Strengths,
    sprt::{Hypotheses, Sprt, Verdict, share_beaten},
};
use crate::seed::Rng;

fn sprt(counts: [u64; 5], elo0: f64, elo1: f64) -> Sprt {
    let mut sprt = Sprt::new(Hypotheses::new(elo0, elo1, 0.05, 0.05).unwrap());
    for (quarters, count) in (0..).zip(counts) {
        (0..count).for_each(|_| sprt.add(f64::from(quarters) / 4.0));
    }
    sprt
}

/// The inputs are from fastchess's tests, and the values from fishtest's code.
#[test]
fn reference_llrs() {
    for (counts, elo0, elo1, llr, verdict) in [
        ([365, 16618, 36229, 16974, 390], 0.0, 2.0, 2.250368, None),
        ([127, 4883, 10712, 5150, 104], -1.75, 0.25, 3.010154, Some(Verdict::Accept)),
        ([0, 0, 0, 0, 5550], 0.0, 5.0, 111.797555, Some(Verdict::Accept)),
    ] {
        let sprt = sprt(counts, elo0, elo1);
        assert!((sprt.llr() - llr).abs() < 1e-6, "{} is not {llr}", sprt.llr());
        assert_eq!((sprt.verdict(), sprt.counts()), (verdict, counts));
        assert!((sprt.bounds().1 - 19_f64.ln()).abs() < 1e-12);
    }
}

#[test]
fn reference_head_to_head() {
    let e = sprt([34, 54, 63, 64, 75], 0.0, 5.0).estimate().unwrap();
    let shown = format!("{:.2} ± {:.2}, {:.2} ± {:.2}", e.elo, e.elo_error, e.nelo, e.nelo_error);
    assert_eq!(shown, "55.58 ± 27.65, 57.94 ± 28.28");
    assert_eq!(sprt([0, 0, 9, 0, 0], 0.0, 5.0).estimate(), None);
    assert!(sprt([0, 0, 0, 1, 9], 0.0, 5.0).estimate().unwrap().elo_error.is_finite());
}

#[test]
fn a_sweep_has_a_score_with_one_limit() {
    // The likeliest distribution with a mean of m loses a whole deal with the chance 1 − m.
    let swept = sprt([0, 0, 0, 0, 10], 0.0, 5.0).expected_score().unwrap();
    assert_eq!([swept.score, swept.high], [1.0, 1.0]);
    assert!((swept.low - f64::exp(-1.96 * 1.96 / 20.0)).abs() < 0.003, "{swept:?}");
    assert!(sprt([0; 5], 0.0, 5.0).expected_score().is_none());
}

#[test]
fn scores_with_no_spread_end_the_test_but_not_early() {
    for (score, verdict, deals) in [
        (0.0, Verdict::Reject, 144),
        (0.475, Verdict::Reject, 619),
        (0.5, Verdict::Reject, 7130),
        (0.525, Verdict::Accept, 678),
        (1.0, Verdict::Accept, 147),
    ] {
        let mut sprt = sprt([0; 5], 0.0, 5.0);
        while sprt.verdict().is_none() && sprt.deals() <= deals {
            sprt.add(score);
        }
        assert_eq!((sprt.verdict(), sprt.deals()), (Some(verdict), deals), "{score}");
    }
}

#[test]
fn swapping_the_bots_turns_the_llr_around() {
    let mut rng = Rng::new(2.into());
    for _ in 0..1000 {
        let reach = [2, 10, 50, 200][rng.below(4)];
        let elo0 = rng.below(2 * reach) as f64 - reach as f64;
        let elo1 = f64::min(elo0 + 1.0 + rng.below(reach) as f64, 200.0);
        let (mut ours, mut theirs) = (sprt([0; 5], elo0, elo1), sprt([0; 5], -elo1, -elo0));
        let parts = [4, 12, 40][rng.below(3)];
        for _ in 0..4 {
            let score = rng.below(parts + 1) as f64 / parts as f64;
            for _ in 0..[1, 5, 200][rng.below(3)] {
                ours.add(score);
                theirs.add(1.0 - score);
            }
            assert!(
                (ours.llr() + theirs.llr()).abs() < 1e-6,
                "{} {} {ours:?}",
                ours.llr(),
                theirs.llr()
            );
        }
    }
}

#[test]
fn hypotheses_are_checked() {
    for (elo0, elo1, alpha, cause) in [
        (5.0, 5.0, 0.05, "less than"),
        (0.0, 201.0, 0.05, "within"),
        (f64::NAN, 5.0, 0.05, "within"),
        (0.0, 5.0, 0.0, "alpha"),
        (0.0, 5.0, 0.5, "alpha"),
    ] {
        assert!(Hypotheses::new(elo0, elo1, alpha, 0.05).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_tie_counts_half() {
    assert_eq!([0, 1, 2].map(|seat| share_beaten(&[1, 3, 1], seat)), [0.75, 0.0, 0.75]);
}

#[test]
fn lopsided_and_scattered_leagues_settle() {
    let mut rng = Rng::new(3.into());
    for _ in 0..600 {
        let (seats, bots) = (2 + rng.below(3), 1 + rng.below(7));
        let mut results = Results::new(seats);
        for deal in 0..=rng.below(8) {
            let table = Vec::from_iter((0..seats).map(|_| rng.below(bots) as u16));
            let ranks = Vec::from_iter((0..seats).map(|_| rng.below(seats) as u8));
            for _ in 0..[1, 3, 20, 300][rng.below(4)] {
                results.push(&table, &ranks, Some(deal as u64), None);
            }
        }
        let fit = Fit::new(&results).unwrap();
        let pools = fit.pools().into_iter().map(|pool| Strengths::of_bots(&fit, pool));
        for list in pools.chain([Strengths::of_seats(&fit)]) {
            for rating in list.ratings(&list.main_group(), 0.0) {
                let limits = [rating.low, rating.high].map(|limit| limit.unwrap_or(rating.elo));
                assert!(limits.iter().all(|limit| limit.is_finite()), "{rating:?}");
                assert!(limits[0] <= rating.elo && rating.elo <= limits[1], "{rating:?}");
            }
            assert!(list.rank_ranges().iter().all(|[best, worst]| best <= worst));
        }
    }
}
