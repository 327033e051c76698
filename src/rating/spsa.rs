//! Tunes a bot's parameters by simultaneous perturbation (SPSA).
//!
//! In each deal, one copy of the bot has every parameter moved up or down at random, and another
//! has the opposite moves. The parameters then take a step toward the copy that did better. All
//! distances here are shares of each parameter's range.

use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    protocol::Params,
    seed::{Rng, Seed},
};

/// Every whole number up to this size is exact as a float.
const LARGEST: f64 = 1e15;

/// The last step is this many times shorter than the first.
const STEP_DECAY: f64 = 3.0;

/// A number to tune, as `NAME=START:MIN:MAX` gives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parameter {
    pub name: String,
    pub start: f64,
    pub min: f64,
    pub max: f64,
    pub is_integer: bool,
}

/// Everything that decides the course of a tuning, besides its seed and its results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tuning {
    pub parameters: Vec<Parameter>,
    pub deals: u64,
    /// A deal that one copy wins outright moves each parameter this far, at first.
    pub step: f64,
    /// Each copy's parameters lie this far from the current ones.
    pub spread: f64,
}

impl Tuning {
    /// Fills in the gains that are not given. A larger budget can afford smaller ones.
    pub fn new(
        parameters: Vec<Parameter>,
        deals: u64,
        step: Option<f64>,
        spread: Option<f64>,
    ) -> Result<Self> {
        for (index, Parameter { name, .. }) in parameters.iter().enumerate() {
            ensure!(
                parameters[..index].iter().all(|it| it.name != *name),
                "`{name}` is given twice"
            );
        }
        let step = step.unwrap_or((0.9 / (deals as f64).sqrt()).min(0.1));
        let spread =
            spread.unwrap_or((0.15 * (5000.0 / deals as f64).powf(1.0 / 6.0)).clamp(0.08, 0.3));
        for (name, share) in [("step", step), ("spread", spread)] {
            ensure!(
                share > 0.0 && share <= 0.5,
                "--{name} is a share of a range, above 0 and up to 0.5"
            );
        }
        // The rounding keeps the name of the results folder the same on every platform.
        let [step, spread] = [step, spread].map(|share| (share * 1e9).round() / 1e9);
        Ok(Self { parameters, deals, step, spread })
    }
}

pub(crate) struct Spsa {
    pub tuning: Tuning,
    seed: Seed,
    /// This has the point at the start, and the one after each deal.
    path: Vec<Vec<f64>>,
}

impl Spsa {
    pub fn new(tuning: Tuning, seed: Seed) -> Self {
        let start = tuning.parameters.iter().map(|it| (it.start - it.min) / (it.max - it.min));
        Self { path: vec![start.collect()], tuning, seed }
    }

    /// Counts the deals that have been added.
    pub fn deals(&self) -> u64 {
        self.path.len() as u64 - 1
    }

    /// Returns the parameters for the deal with this number, from 1: those of the two copies, and
    /// those between them for any other seats.
    pub fn trial(&self, deal: u64) -> [Params; 3] {
        let (point, draws) = (&self.path[self.path.len() - 1], self.draws(deal));
        [1.0, -1.0, 0.0].map(|side| {
            self.params(|index, parameter| {
                let (sign, rounding) = draws[index];
                let range = parameter.max - parameter.min;
                // Rounding at random lets an integer feel a slope between two of its values.
                let (least, shift) =
                    if parameter.is_integer { (0.5, rounding) } else { (0.0, 0.0) };
                point[index]
                    + (side * sign * (self.tuning.spread * range).max(least) + shift) / range
            })
        })
    }

    /// Takes the step for the next deal. `lead` is how much better the first copy did, from −1 to 1.
    pub fn add(&mut self, lead: f64) {
        let progress = self.deals() as f64 / self.tuning.deals as f64;
        let step = lead * self.tuning.step / (1.0 + (STEP_DECAY - 1.0) * progress);
        let moves = self.path[self.path.len() - 1].iter().zip(self.draws(self.deals() + 1));
        self.path.push(moves.map(|(at, (sign, _))| (at + step * sign).clamp(0.0, 1.0)).collect());
    }

    /// Returns the mean of the second half of the path, which is far steadier than its last point.
    pub fn best(&self) -> Params {
        let half = &self.path[self.path.len() / 2..];
        self.params(|index, _| {
            half.iter().map(|point| point[index]).sum::<f64>() / half.len() as f64
        })
    }

    pub fn has_moved(&self) -> bool {
        self.path.iter().any(|point| *point != self.path[0])
    }

    pub fn start(&self) -> Params {
        let exact = |it: &Parameter| (it.name.clone(), it.to_json(it.start));
        Params(self.tuning.parameters.iter().map(exact).collect())
    }

    /// Returns one parameter's values at up to `points` evenly spaced deals, the first and the last
    /// included.
    pub fn path_of(&self, index: usize, points: usize) -> Vec<f64> {
        let (last, points) = (self.path.len() - 1, points.min(self.path.len()));
        let at = |point: usize| self.path[point * last / (points - 1).max(1)][index];
        (0..points).map(|point| self.tuning.parameters[index].value_at(at(point))).collect()
    }

    /// Returns each parameter's direction in a deal, and its shift before rounding.
    fn draws(&self, deal: u64) -> Vec<(f64, f64)> {
        let mut rng = Rng::new(self.seed.derive("spsa", &[&deal.to_le_bytes()]));
        let draw =
            |_| (rng.below(2) as f64 * 2.0 - 1.0, (rng.below(1000) as f64 + 0.5) / 1000.0 - 0.5);
        self.tuning.parameters.iter().map(draw).collect()
    }

    fn params(&self, share_of: impl Fn(usize, &Parameter) -> f64) -> Params {
        let param = |(index, it): (usize, &Parameter)| {
            (it.name.clone(), it.to_json(it.value_at(share_of(index, it))))
        };
        Params(self.tuning.parameters.iter().enumerate().map(param).collect())
    }
}

impl Parameter {
    /// Returns the value at this share of the range, with no more digits than can matter.
    fn value_at(&self, share: f64) -> f64 {
        let range = self.max - self.min;
        let decimals = (4.0 - range.log10().floor()).max(0.0) as usize;
        let value = self.min + share * range;
        format!("{value:.decimals$}").parse().unwrap_or(value).clamp(self.min, self.max) + 0.0
    }

    fn to_json(&self, value: f64) -> Value {
        if self.is_integer { (value.round() as i64).into() } else { value.into() }
    }
}

impl FromStr for Parameter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let form = "a parameter is NAME=START:MIN:MAX, such as depth=3:1:8 or greed=0.5:0:1";
        let (name, numbers) = text.split_once('=').context(form)?;
        let (name, numbers) = (name.trim(), Vec::from_iter(numbers.split(':').map(str::trim)));
        ensure!(!name.is_empty() && !name.contains(['{', '}']), form);
        let number = |text: &&str| text.parse().ok().filter(|number: &f64| number.abs() <= LARGEST);
        let Some(&[start, min, max]) =
            numbers.iter().map(number).collect::<Option<Vec<_>>>().as_deref()
        else {
            anyhow::bail!(form)
        };
        ensure!(max - min >= 1.0 / LARGEST, "its MIN must be below its MAX, in NAME=START:MIN:MAX");
        ensure!(
            (min..=max).contains(&start),
            "its START must be from MIN to MAX, in NAME=START:MIN:MAX"
        );
        let is_integer = numbers.iter().all(|text| text.parse::<i64>().is_ok());
        Ok(Self { name: name.into(), start, min, max, is_integer })
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_wrong_parameter_is_refused() {
        for text in
            ["a", "=1:0:2", "a=1:2", "a=1:0:2:3", "a=1:1:1", "a=3:0:2", "a=nan:0:1", "a=0:0:inf"]
        {
            assert!(text.parse::<Parameter>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn every_value_keeps_its_type_and_its_range(
            min in -50..50, width in 1..200, suffix in prop::sample::select(vec!["", ".0", "e-7"]),
            leads in prop::collection::vec(-1.0..1.0, 20),
        ) {
            let max = min + width;
            let parameter: Parameter = format!("x={min}{suffix}:{min}{suffix}:{max}{suffix}").parse().unwrap();
            let range = parameter.min..=parameter.max;
            let mut spsa = Spsa::new(Tuning::new(vec![parameter], 20, Some(0.5), None).unwrap(), 1.into());
            for lead in leads {
                for params in spsa.trial(spsa.deals() + 1).into_iter().chain([spsa.best()]) {
                    prop_assert_eq!(params.0["x"].is_i64(), suffix.is_empty());
                    prop_assert!(range.contains(&params.0["x"].as_f64().unwrap()));
                }
                spsa.add(lead);
            }
        }
    }
}
