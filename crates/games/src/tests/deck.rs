//! Checks Evasión's standard deck, and how a user's deck is read.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use super::*;
use crate::{Evasion, Game, evasion::Options};

fn standard() -> Value {
    json!(Options::default())["deck"].take()
}

fn read(deck: &Value) -> Result<Setup, SetupError> {
    setup("evasion", 2, json!({"deck": deck}))
}

fn roads(card: &Value) -> Vec<Vec<u8>> {
    serde_json::from_value(card["roads"].clone()).unwrap()
}

/// Logs name this deck instead of holding it.
#[test]
fn the_standard_deck_never_changes() {
    let mut deck = standard();
    deck.sort_all_objects();
    let digest = Sha256::digest(deck.to_string());
    assert_eq!(digest[..8], [110, 244, 166, 66, 227, 54, 99, 157]);
}

#[test]
fn the_standard_deck_has_no_two_cards_alike_and_no_fork_on_blue() {
    let mut seen = HashSet::new();
    for card in standard().as_array().unwrap() {
        let mut turned = roads(card);
        for road in &mut turned {
            road.iter_mut().for_each(|port| *port = (*port + 4) % 8);
            road.sort();
        }
        turned.sort();
        assert!(seen.insert(roads(card).min(turned)), "{card}");
        assert!(card["alert"] != "blue" || roads(card).iter().all(|road| road.len() <= 2));
    }
}

#[test]
fn each_side_wins_at_least_30_percent_of_random_games() {
    let mut wins = [0; 2];
    for seed in 0..10_000 {
        let game = start::<Evasion>(json!({}), 2, seed).played_out(&mut rng(!seed));
        for (wins, score) in wins.iter_mut().zip(game.scores().unwrap()) {
            *wins += usize::from(score > 3);
        }
    }
    println!("of 10,000, the fugitives win {} and the police {}", wins[0], wins[1]);
    assert!(wins.iter().all(|&wins| wins >= 3000), "{wins:?}");
}

#[test]
fn a_deck_reads_the_same_in_any_order_of_ports_and_without_defaults() {
    let mut rng = rng(1);
    for _ in 0..20 {
        let mut deck = standard();
        for card in deck.as_array_mut().unwrap() {
            let mut roads = roads(card);
            roads.iter_mut().for_each(|road| rng.shuffle(road));
            rng.shuffle(&mut roads);
            *card = match card["alert"].as_str() {
                Some(color) => json!({"roads": roads, "alert": color.to_uppercase()}),
                None => json!({"roads": roads}),
            };
        }
        assert_eq!(read(&deck).unwrap().options()["deck"], "standard-1");
    }
}

#[test]
fn a_deck_of_ones_own_is_logged_whole() {
    let mut deck = standard();
    deck[20]["roads"] = json!([[0, 1, 2, 3, 4, 5, 6, 7]]);
    let logged = read(&deck).unwrap().options()["deck"].clone();
    assert_eq!(logged, deck);
    // Match ids hash this text, so its keys must be sorted.
    assert_eq!(logged[20].to_string(), r#"{"alert":null,"card":20,"roads":[[0,1,2,3,4,5,6,7]]}"#);
}

#[test]
fn a_bad_deck_is_refused_with_the_card_at_fault() {
    for (card, key, value, cause) in [
        (20, "roads", json!([[0, 1, 2, 3], [4, 5, 6]]), "card 20: port 7 is on no road"),
        (20, "roads", json!([[0, 1, 2, 3], [3, 4, 5, 6, 7]]), "card 20: port 3 is listed twice"),
        (20, "roads", json!([[1, 2, 3, 4], [5, 6, 7, 8]]), "card 20: there is no port 8"),
        (20, "roads", json!([[0, 1, 2, 3, 4, 5, 6, 7], []]), "card 20: a road has no ports"),
        (20, "roads", json!([0, 1]), "card 20: `roads` must be lists of ports 0 to 7, not [0,1]"),
        (20, "road", json!([]), "card 20: a card has no `road`; did you mean `roads`?"),
        (20, "card", json!(21), "card 20: `card` is 21, but cards are listed in order from 0"),
        (20, "alert", json!("green"), r#"card 20: `alert` is "red", "blue" or null, not "green""#),
        (20, "alert", json!("red"), "must have 6 red alerts, not 7"),
        (0, "alert", json!("blue"), "card 0: the first card is the prison"),
    ] {
        let mut deck = standard();
        deck[card][key] = value;
        let error = read(&deck).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(read(&json!([])).unwrap_err().to_string().contains("must have 55 cards, not 0"));
    assert!(read(&json!("deck.json")).unwrap_err().to_string().contains("--set deck=@FILE"));
}

#[test]
fn a_damaged_deck_is_refused_by_name_or_plays_to_the_end() {
    let (mut rng, mut played) = (rng(2), 0);
    for _ in 0..500 {
        let mut deck = standard();
        let card = rng.below(55);
        damage(&mut deck[card], &mut rng);
        match read(&deck) {
            Ok(setup) => {
                let mut position = setup.deal(rng.seed());
                (0..66).for_each(|_| drop(position.play_random(&mut rng)));
                assert_eq!(position.scores().unwrap().iter().sum::<u32>(), 6);
                played += 1;
            }
            Err(error) => {
                let error = error.to_string();
                assert!(error.contains(&format!("card {card}:")) || error.contains("alerts"));
            }
        }
    }
    assert!((1..500).contains(&played));
}
