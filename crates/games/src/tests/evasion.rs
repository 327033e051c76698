//! Worked examples of the rules of Evasión.

use super::*;
use crate::{Evasion, Game};

const DEAD_ENDS: [[u8; 1]; 8] = [[0], [1], [2], [3], [4], [5], [6], [7]];

/// Makes a deck in which cards 1 to 6 are red and 7 to 12 are blue. All roads are dead ends, except
/// for those in `roads`.
fn deck(roads: &[(usize, Value)]) -> Value {
    let alerts = [vec![None], vec![Some("red"); 6], vec![Some("blue"); 6], vec![None; 42]].concat();
    let card = |alert| json!({"roads": DEAD_ENDS, "alert": alert});
    let mut cards: Vec<_> = alerts.into_iter().map(card).collect();
    for (card, joined) in roads {
        let mut roads: Vec<Vec<u8>> = serde_json::from_value(joined.clone()).unwrap();
        let used = roads.concat();
        roads.extend((0..8).filter(|port| !used.contains(port)).map(|port| vec![port]));
        cards[*card]["roads"] = json!(roads);
    }
    json!({"deck": cards})
}

/// Returns a position in which seat 0 holds `hand`. Each card on the table is given as its number,
/// x, y and car.
fn table(deck: Value, laid: &[(u8, i8, i8, Option<u8>)], hand: &[u8]) -> Evasion {
    let entry = |&(card, x, y, car)| json!({"card": card, "x": x, "y": y, "turned": false, "roads": DEAD_ENDS, "car": car});
    let table: Vec<_> = [(0, 0, 0, None)].iter().chain(laid).map(entry).collect();
    let hand: Vec<_> = hand.iter().map(|card| json!({"card": card, "roads": DEAD_ENDS})).collect();
    position(deck, json!({"table": table, "hand": hand, "hand_sizes": [0, 0], "stock": 0}), 0)
}

/// Returns the route of the fugitive on `road` of card 1, which is at 6:1. The table is full from
/// 0:0 to 7:6, except for 7:2. Card `east` is at 7:1, card 2 at 6:0 and card 14 at 7:0. The other
/// cars are on port 0.
fn route(roads: &[(usize, Value)], road: u8, (east, east_car): (u8, Option<u8>)) -> Value {
    let fixed = [((6, 1), 1), ((7, 1), east), ((6, 0), 2), ((7, 0), 14)];
    let mut others = (3..55).rev().filter(|card| ![east, 14].contains(card));
    let spots = (0..7).flat_map(|y| (0..8).map(move |x| (x, y))).skip(1);
    let place = |(x, y)| {
        let card = fixed.iter().find(|(at, _)| *at == (x, y)).map(|&(_, card)| card);
        match card.or_else(|| others.next()).unwrap() {
            1 => (1, x, y, Some(road)),
            card if card == east => (card, x, y, east_car),
            card => (card, x, y, (card <= 12).then_some(0)),
        }
    };
    let laid: Vec<_> = spots.filter(|&spot| spot != (7, 2)).map(place).collect();
    let game = table(deck(roads), &laid, &[]);
    let routes = game.seen_by(0)["routes"].take();
    let escaped = routes.as_array().unwrap().iter().filter(|r| r["escaped"] == true).count() as u32;
    assert_eq!(game.scores(), Some(vec![escaped, 6 - escaped]));
    routes[1].clone()
}

#[test]
fn a_fugitive_escapes_by_roads_that_lead_out() {
    let route = route(&[(1, json!([[0, 2]])), (13, json!([[3, 7]]))], 0, (13, None));
    let path = json!([{"x": 6, "y": 1, "port": 0}, {"x": 7, "y": 1, "port": 3}]);
    assert_eq!(route, json!({"x": 6, "y": 1, "port": 0, "escaped": true, "path": path, "exit": 3}));
}

#[test]
fn roads_that_cross_do_not_meet_but_forks_do() {
    assert_eq!(route(&[(13, json!([[5, 7], [2, 6]]))], 2, (13, None))["escaped"], false);
    assert_eq!(route(&[(13, json!([[2, 5, 7]]))], 2, (13, None))["escaped"], true);
}

#[test]
fn a_blue_car_closes_only_its_own_road() {
    let roads = [(7, json!([[2, 7], [3, 6]]))];
    assert_eq!(route(&roads, 2, (7, Some(2)))["escaped"], false);
    assert_eq!(route(&roads, 2, (7, Some(3)))["escaped"], true);
}

#[test]
fn a_red_car_blocks_nothing() {
    assert_eq!(route(&[(3, json!([[2, 7]]))], 2, (3, Some(2)))["escaped"], true);
}

#[test]
fn the_empty_cell_is_a_dead_end_even_on_the_rim() {
    let caught = json!({"x": 6, "y": 1, "port": 2, "escaped": false, "path": [], "exit": null});
    assert_eq!(route(&[(13, json!([[0, 7]]))], 2, (13, None)), caught);
}

#[test]
fn ports_0_and_1_meet_5_and_4_above() {
    let down = |roads| route(&[(2, roads)], 5, (13, None))["escaped"].take();
    assert_eq!((down(json!([[0, 4]])), down(json!([[1, 4]]))), (json!(true), json!(false)));
}

#[test]
fn the_owner_places_the_car_and_the_turn_to_lay_is_unchanged() {
    let game = table(deck(&[(1, json!([[0, 1, 2], [3, 5]]))]), &[], &[1, 7, 13, 14]);
    assert_eq!(game.legal().len(), 4 * 4 * 2);
    let turned = game.after("1r@-1:0");
    assert_eq!(turned.seen_by(1)["table"][1]["roads"], json!([[0], [1, 7], [2], [3], [4, 5, 6]]));
    assert_eq!(turned.legal(), ["car@0", "car@1", "car@2", "car@3", "car@4"]);
    assert_eq!(turned.after("car@4").seen_by(1)["table"][1]["car"], 4);
    let seats = ["1@1:0", "1@1:0 car@0", "7@1:0", "7@1:0 car@0"].map(|m| game.after(m).to_move());
    assert_eq!(seats, [0, 1, 1, 1].map(Some));
}

#[test]
fn hands_refill_as_they_empty_and_the_last_six_are_split() {
    for seed in 0..20 {
        let (mut game, mut rng) = (start::<Evasion>(json!({}), 2, seed), rng(seed));
        let mut draws = Vec::new();
        while game.to_move().is_some() {
            let before = game.view(0);
            game.apply(game.random_move(&mut rng));
            let after = game.view(0);
            if after.stock != before.stock {
                draws.push((after.table.len(), after.hand_sizes));
            }
        }
        assert_eq!(draws[..3], [(8, [4, 1]), (9, [4, 4]), (16, [4, 1])]);
        assert_eq!(draws[10..], [(48, [3, 1]), (49, [3, 3])]);
    }
}

#[test]
fn refusals_name_the_rule() {
    let row = (1..8).map(|x| (20 + x as u8, x, 0, None));
    let column = (1..7).map(|y| (30 + y as u8, 0, -y, None));
    let laid: Vec<_> = row.chain(column).chain([(40, 1, -1, None)]).collect();
    let game = table(deck(&[(1, json!([[0, 5]]))]), &laid, &[1]);
    for text in ["1@8:0", "1@-1:0", "1@0:1", "1@0:-7", "1@99:-99"] {
        assert_eq!(game.refusal(text), "the table spans at most 8 columns and 7 rows");
    }
    assert_eq!(game.refusal("2@2:-1"), "a player lays a card from their hand");
    assert_eq!(game.refusal("1@0:0"), "a card is laid on an empty place");
    assert_eq!(game.refusal("1@2:-2"), "a card is laid side to side with another");
    assert_eq!(game.refusal("car@0"), "a car is placed only on an alert card just laid");
    let alert = game.after("1@2:-1");
    assert_eq!(alert.refusal("car@5"), "a car's road is named by its lowest port, as laid");
    assert_eq!(alert.refusal("2@3:-1"), "an alert card gets its car before the next card is laid");
}
