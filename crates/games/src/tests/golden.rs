//! Pins one match of each game, ply by ply. Stored logs replay only as long as these stay the same.

use std::fmt::Write;

use super::*;
use crate::{Viewer, golden};

fn playthrough(setup: &Setup) -> String {
    let (mut position, mut rng) = (setup.deal(2005.into()), rng(1969));
    let mut text = String::new();
    for ply in 0.. {
        let mut json = Vec::new();
        if ply % 100 == 0 || position.to_move().is_none() {
            position.write_view(Viewer::All, &mut json);
            writeln!(text, "{}", str::from_utf8(&json).unwrap()).unwrap();
            json.clear();
        }
        let Some(seat) = position.to_move() else { break };
        position.write_legal(&mut json);
        // The moves are sorted, because a release may list them in another order.
        let mut legal: Vec<&str> = serde_json::from_slice(&json).unwrap();
        legal.sort();
        let choice = legal[rng.below(legal.len())];
        writeln!(text, "{seat} {choice} of {}", legal.len()).unwrap();
        position.play(choice).unwrap();
    }
    format!("{text}{:?} {}\n", position.scores().unwrap(), position.ending().unwrap())
}

#[test]
fn golden_playthroughs() {
    let usual = GameKind::ALL.map(|kind| (kind.name(), setup(kind.name(), 2, json!({}))));
    let options = json!({"mode": "tortuga", "segments": 4, "pirates": 4});
    for (name, setup) in usual.into_iter().chain([("tortuga", setup("cartagena", 3, options))]) {
        golden::check(&format!("src/tests/golden/{name}.txt"), &playthrough(&setup.unwrap()));
    }
}
