//! Reads the arguments that the user gives to `sbatch`, for the few that concern Palestra too.

use anyhow::{Result, ensure};

/// These short options of `sbatch` take no value, so another one can follow in the same word.
const SHORT_FLAGS: [char; 6] = ['H', 'O', 'Q', 's', 'v', 'W'];

/// The user's arguments for `sbatch`.
#[derive(Debug, Default, PartialEq)]
pub(super) struct SbatchArgs {
    /// These go to every job. They leave out `--wait`, which is for the merge job alone, and
    /// `--quiet`, which would keep `sbatch` from telling Palestra the job's id.
    pub passed_on: Vec<String>,
    pub waits: bool,
    /// `sbatch` refuses two kinds of memory request, so Palestra then makes none of its own.
    pub sets_memory: bool,
}

impl SbatchArgs {
    pub fn parse(words: &[String]) -> Result<Self> {
        let mut args = Self::default();
        for word in words {
            let mut kept = word.clone();
            let mut sets_array = false;
            if let Some(long) = word.strip_prefix("--") {
                let name = long.split_once('=').map_or(long, |(name, _)| name);
                // `sbatch` accepts any start of a name that fits only one option.
                let stands_for = |option: &str| name.len() > 1 && option.starts_with(name);
                sets_array = stands_for("array");
                args.sets_memory |= name == "mem" || name.starts_with("mem-per");
                args.waits |= name == "wait";
                if name == "wait" || stands_for("quiet") {
                    continue;
                }
            } else if let Some(short) = word.strip_prefix('-').filter(|short| !short.is_empty()) {
                let rest = short.trim_start_matches(SHORT_FLAGS);
                let flags = &short[..short.len() - rest.len()];
                sets_array = rest.starts_with('a');
                args.waits |= flags.contains('W');
                kept = format!("-{}{rest}", flags.replace(['Q', 'W'], ""));
                ensure!(!kept.starts_with("--"), "`{word}` is not an option of sbatch");
                if kept == "-" {
                    continue;
                }
            }
            ensure!(
                !sets_array,
                "--slurm sets sbatch's --array itself, so leave that out; to limit how many \
                 shards run at a time, put `--throttle N` before the `--`"
            );
            args.passed_on.push(kept);
        }
        Ok(args)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn parse(line: &str) -> Result<SbatchArgs> {
        SbatchArgs::parse(&Vec::from_iter(line.split(' ').map(String::from)))
    }

    #[test]
    fn finds_quiet_and_wait_however_they_are_spelled() {
        let args = parse("--quiet --qui -Q -HQW -Qc4 -JQW --qos=Q --wait-all-nodes=1 -").unwrap();
        assert_eq!(args.passed_on.join(" "), "-H -c4 -JQW --qos=Q --wait-all-nodes=1 -");
        assert!(args.waits && parse("--wait").unwrap().waits && !parse("-JW").unwrap().waits);
    }

    #[test]
    fn finds_an_array_and_a_memory_request() {
        for line in ["--array=1-3", "--arr 1", "-a1", "-Ha 1"] {
            assert!(parse(line).is_err(), "{line}");
        }
        for line in ["--mem=1G", "--mem 1G", "--mem-per-cpu=1G"] {
            assert!(parse(line).unwrap().sets_memory, "{line}");
        }
        assert!(!parse("--mem-bind=local --account=a").unwrap().sets_memory);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn parsing_twice_changes_nothing(line in "(-|--|Q|W|H|a|é|=| |wait|qui|mem){0,9}") {
            if let Ok(args) = parse(&line) {
                let again = SbatchArgs::parse(&args.passed_on).unwrap();
                prop_assert_eq!(again, SbatchArgs { waits: false, ..args });
            }
        }
    }
}
