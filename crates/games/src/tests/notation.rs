//! Checks that each move has exactly one spelling.

use super::*;
use crate::{Game, with_game};

/// Checks that a slightly changed move either is unreadable or is the only spelling of a move.
fn mangled_moves_have_one_spelling<G: Engine>() {
    let alphabet: Vec<char> = "0123456789aerwzA@:-+ \t\"é٣".chars().collect();
    let (mut rng, mut read, mut unread) = (rng(1), 0, 0);
    for seed in 0..20 {
        let mut game = start::<G>(json!({}), 2, seed);
        while game.to_move().is_some() {
            let choice = game.random_move(&mut rng);
            for _ in 0..10 {
                let mut text: Vec<_> = choice.to_string().chars().collect();
                for _ in 0..=rng.below(2) {
                    let at = rng.below(text.len() + 1);
                    let end = (at + rng.below(2)).min(text.len());
                    let letter = (rng.below(4) > 0).then(|| alphabet[rng.below(alphabet.len())]);
                    text.splice(at..end, letter);
                }
                let text = String::from_iter(text);
                let Ok(mangled) = text.parse::<G::Move>() else {
                    unread += 1;
                    continue;
                };
                read += 1;
                assert_eq!(mangled.to_string(), text);
                let mut listed = false;
                game.each_move(|legal| listed |= legal == mangled);
                assert_eq!(game.clone().play(mangled).is_ok(), listed, "{text}");
            }
            game.apply(choice);
        }
    }
    assert!(read > 100 && unread > 100, "{read} and {unread}");
}

#[test]
fn mangled_moves_have_one_spelling_in_every_game() {
    for kind in GameKind::ALL {
        with_game!(kind, G => mangled_moves_have_one_spelling::<G>());
    }
}

#[test]
fn other_spellings_are_unreadable() {
    let texts = "C3-C4 c03-c4 c0-c1 a1-a2: W@c3 hat@+1 hat@00 End 1@-0:1 01@1:0 1R@1:0 car@ é";
    for text in texts.split(' ').chain(["", " c3-c4", "end\n"]) {
        for kind in GameKind::ALL {
            let error = with_game!(kind, G => text.parse::<<G as Game>::Move>().unwrap_err());
            assert!(error.to_string().starts_with("a move is written like `"));
        }
    }
}
