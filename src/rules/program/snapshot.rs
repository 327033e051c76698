//! Reads and checks a rules program's answers about a position. Each error completes the sentence
//! "the program …", and says how to mend it.

use std::sync::Once;

use anyhow::{Context, Result, bail, ensure};
use serde_json::value::RawValue;

use super::compact::compact;
use crate::{
    protocol::{RulesAnswer, Score, read_field},
    record::ValueHash,
    text::{count, shortened},
};

const MAX_MOVE_BYTES: usize = 255;

/// One position, as the program gave it.
pub(super) struct Snapshot {
    pub state: Box<RawValue>,
    /// An open game has no views.
    pub views: Vec<Box<RawValue>>,
    pub to_move: Option<usize>,
    pub legal: Vec<String>,
    pub scores: Option<Vec<Score>>,
    pub follows_secret_move: bool,
}

impl Snapshot {
    pub fn read(answer: &RulesAnswer, players: usize, is_hidden: bool) -> Result<Self> {
        let state =
            answer.state.context("gave no `state`; every position needs one, even the last")?;
        let scores: Option<Vec<Score>> =
            read_field(answer.scores, "scores", "a list of finite numbers")?;
        let (to_move, legal) = match &scores {
            Some(scores) => check_count(scores, "scores", players).map(|()| (None, Vec::new()))?,
            None => read_turn(answer, players).map(|(seat, legal)| (Some(seat), legal))?,
        };
        if scores.is_some() && answer.legal.is_some_and(|legal| legal.get().contains('"')) {
            static WARNING: Once = Once::new();
            WARNING.call_once(|| {
                tracing::warn!(
                    "the rules gave `scores` together with `legal` moves, and `scores` end a match; \
                     leave out whichever is not meant"
                );
            });
        }
        let secret = read_field(answer.secret, "secret", "true or false")?;
        Ok(Self {
            state: compact(state)?,
            views: read_views(answer, players, is_hidden)?,
            to_move,
            legal,
            scores,
            follows_secret_move: secret.unwrap_or(false),
        })
    }

    pub fn view(&self, seat: usize) -> &RawValue {
        self.views.get(seat).unwrap_or(&self.state)
    }

    /// Checks that this guess looks to `seat` like `view`, in which it is to move.
    pub fn check_fits(&self, seat: usize, view: &RawValue) -> Result<()> {
        let own = self.view(seat).get();
        ensure!(
            own == view.get() || ValueHash::of_json(own) == ValueHash::of_json(view.get()),
            "made a guess that does not fit the view: seat {seat} would see {}, but it sees {}; \
             keep all that the seat knows, and make up only the rest",
            shortened(own, 300),
            shortened(view.get(), 300)
        );
        ensure!(
            self.to_move == Some(seat),
            "made a guess that does not fit the view: seat {seat} is not to move in it; `guess` is \
             only ever asked for the seat to move"
        );
        Ok(())
    }

    /// Checks that this guess offers the same moves as the `real` position, in any order.
    pub fn check_same_moves(&self, real: &Self) -> Result<()> {
        let sorted = |snapshot: &Self| {
            let mut moves = snapshot.legal.clone();
            moves.sort_unstable();
            moves
        };
        ensure!(
            self.legal == real.legal || sorted(self) == sorted(real),
            "made a guess that does not fit the view: its `legal` is {}, but the seat has {}; put \
             all that decides a seat's moves into its view",
            shortened(&format!("{:?}", self.legal), 300),
            shortened(&format!("{:?}", real.legal), 300)
        );
        Ok(())
    }
}

/// Reads the answer to `estimate`.
pub(super) fn read_values(answer: &RulesAnswer, players: usize) -> Result<Vec<f64>> {
    let values: Vec<f64> = read_field(answer.values, "values", "a list of finite numbers")?
        .context(r#"gave no `values`; answer like {"values":[0.7,0.3]}"#)?;
    check_count(&values, "values", players).map(|()| values)
}

fn read_turn(answer: &RulesAnswer, players: usize) -> Result<(usize, Vec<String>)> {
    let seat: usize = read_field(answer.to_move, "to_move", "the number of a seat, from 0 up")?
        .context("gave neither `to_move` nor `scores`; name the seat to move, or end the game")?;
    ensure!(seat < players, "gave `to_move` {seat}, but the seats are 0 to {}", players - 1);
    let legal: Vec<String> =
        read_field(answer.legal, "legal", r#"a list of strings, such as ["1","2"]"#)?
            .unwrap_or_default();
    ensure!(
        !legal.is_empty(),
        "gave seat {seat} no legal move; end the game with `scores`, skip the seat, or list a move \
         such as \"pass\" in `legal`"
    );
    if let Some(long) = legal.iter().find(|text| text.len() > MAX_MOVE_BYTES) {
        bail!(
            "gave the move `{}`, which is over the limit of {MAX_MOVE_BYTES} bytes",
            shortened(long, 40)
        );
    }
    Ok((seat, legal))
}

fn read_views(answer: &RulesAnswer, players: usize, is_hidden: bool) -> Result<Vec<Box<RawValue>>> {
    match read_field::<Vec<&RawValue>>(answer.views, "views", "a list")? {
        Some(views) if is_hidden => {
            check_count(&views, "views", players)?;
            views.into_iter().map(compact).collect()
        }
        Some(_) => bail!(
            "gave `views`, but its game is not hidden, so every bot would get the whole `state`; \
             say \"hidden\":true in `describe`"
        ),
        None if is_hidden => bail!(
            "gave no `views`; in a hidden game every position needs one for each seat, even the last"
        ),
        None => Ok(Vec::new()),
    }
}

fn check_count<T>(list: &[T], field: &str, players: usize) -> Result<()> {
    let items = || count(list.len(), "item", "items");
    ensure!(
        list.len() == players,
        "gave `{field}` with {} for {players} seats; give one for each seat",
        items()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    fn read(line: &str, is_hidden: bool) -> Result<Snapshot> {
        Snapshot::read(&serde_json::from_str(line)?, 2, is_hidden)
    }

    #[test]
    fn a_wrong_position_is_refused_with_its_cause() {
        let long = json!({"state": 0, "to_move": 0, "legal": ["é".repeat(128)]}).to_string();
        let cases = [
            (r#"{"scores":[0,1]}"#, false, "no `state`"),
            (r#"{"state":0}"#, false, "neither `to_move` nor `scores`"),
            (r#"{"state":0,"to_move":2,"legal":["a"]}"#, false, "the seats are 0 to 1"),
            (r#"{"state":0,"to_move":0,"legal":[]}"#, false, "no legal move"),
            (r#"{"state":0,"to_move":0,"legal":[1]}"#, false, "a list of strings"),
            (&long, false, "255 bytes"),
            (r#"{"state":0,"scores":[1]}"#, false, "`scores` with 1 item for 2 seats"),
            (r#"{"state":0,"scores":[1e999,0]}"#, false, "finite numbers"),
            (r#"{"state":0,"scores":[true,false]}"#, false, "finite numbers"),
            (r#"{"state":0,"scores":[0,1],"views":[0,0]}"#, false, "not hidden"),
            (r#"{"state":0,"scores":[0,1]}"#, true, "no `views`"),
            (r#"{"state":0,"scores":[0,1],"views":[0,0,0]}"#, true, "`views` with 3 items"),
        ];
        for (line, is_hidden, cause) in cases {
            let error = read(line, is_hidden).err().unwrap().to_string();
            assert!(error.contains(cause), "{line}: {error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn a_position_that_is_accepted_is_over_or_can_be_played(
            to_move in option::of(-1..3), legal in option::of(vec(".{0,3}", 0..3)),
            scores in option::of(vec(-9.0..9.0, 1..4)),
        ) {
            let line = json!({"state": null, "to_move": to_move, "legal": legal, "scores": scores});
            let is_turn = matches!(to_move, Some(0 | 1)) && legal.as_ref().is_some_and(|it| !it.is_empty());
            let position = read(&line.to_string(), false);
            prop_assert_eq!(position.is_ok(), scores.as_ref().map_or(is_turn, |it| it.len() == 2));
            if let Ok(position) = position {
                prop_assert_eq!(position.to_move.is_none(), scores.is_some());
                prop_assert_eq!(position.legal, legal.filter(|_| scores.is_none()).unwrap_or_default());
            }
        }
    }
}
