//! Checks the drawings of views for the terminal.

use serde_json::{Value, json};

use super::*;
use crate::{GameKind, Viewer, seed::Rng};

fn setup(kind: GameKind) -> Setup {
    Setup::new(kind, 2, &Default::default()).unwrap()
}

fn drawn(kind: GameKind, view: Value) -> String {
    text(&setup(kind), view.to_string().as_bytes()).unwrap()
}

#[test]
fn a_board_has_its_coordinates() {
    let text = drawn(GameKind::Bloc, json!({"board": [".bw", "wWb"]}));
    assert_eq!(text, " 2  . b w\n 1  w W b\n    a b c\n");
}

#[test]
fn cartagena_shows_pirates_by_seat_and_only_the_hands_in_view() {
    let cards =
        |hat| json!({"bottle": 0, "dagger": 0, "hat": hat, "key": 0, "pistol": 0, "skull": 0});
    let view = json!({
        "track": ["hat", "key"], "pirates": [[0, 2], [2, 3]], "hands": [cards(2), null],
        "hand_sizes": [2, 1], "row": [], "stock": 99, "discard": cards(0),
        "actions_left": 1, "turns": 4,
    });
    let expected = "\
start  0
 1 hat      2 key
   .          0 1
 3 boat  1

seat 0   hat ×2
seat 1   1 hidden card
stock    99 cards
discard  no cards
turn     5, 1 action left
";
    assert_eq!(drawn(GameKind::Cartagena, view), expected);
}

#[test]
fn road_cards_join_into_one_map() {
    let roads = json!([[0, 5], [1], [2, 7], [3, 6], [4]]);
    let laid = |card, x, alert: Value, car: Value| json!({"card": card, "x": x, "y": 0, "turned": false, "roads": roads, "alert": alert, "car": car});
    let table = [laid(0, 0, json!(null), json!(null)), laid(12, -1, json!("red"), json!(3))];
    let view = json!({"table": table, "hand": [], "hand_sizes": [3, 4], "stock": 46});
    let map = "       x=-1      x=0
     12│   ╵  0 │   ╵
     ──┼────────┼──────
y=0    │        │
     ──┼─────R──┼──────
       │   ╷    │   ╷
";
    let text = drawn(GameKind::Evasion, view);
    assert!(text.starts_with(map), "{text}");
}

#[test]
fn whole_matches_fit_a_terminal() {
    for kind in GameKind::ALL {
        let (mut position, mut rng) = (setup(kind).deal(1.into()), Rng::new(1.into()));
        loop {
            for viewer in [Viewer::Seat(1), Viewer::All] {
                let mut view = Vec::new();
                position.write_view(viewer, &mut view);
                let text = text(&setup(kind), &view).unwrap();
                assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
            }
            if position.to_move().is_none() {
                break;
            }
            position.play_random(&mut rng);
        }
    }
}
