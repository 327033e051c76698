//! What a running league asks of the standings; the commands' tests cover the rest.

use serde_json::json;

use super::*;
use crate::record::Record;

fn record(number: u32) -> Record {
    let (bots, ranks) = ([["a", "b"], ["b", "a"]], [[1, 2], [1, 2], [2, 1]]);
    let line = json!({"format": 1, "id": number.to_string(), "game": "bloc", "options": {},
        "deal": (number / 2).to_string(), "seed": 1, "bots": bots[number as usize % 2],
        "moves": [number.to_string()], "scores": null, "ranks": ranks[number as usize % 3],
        "forfeits": []});
    serde_json::from_value(line).unwrap()
}

#[test]
fn a_running_tally_narrows_and_agrees_with_the_log() {
    let (mut tally, mut log, mut errors) = (Tally::default(), String::new(), Vec::new());
    assert_eq!(tally.finish(None).unwrap().widest_error(), None);
    for round in 0..3 {
        for record in (round * 30..(round + 1) * 30).map(record) {
            tally.add_record(&record).unwrap();
            log += &(serde_json::to_string(&record).unwrap() + "\n");
        }
        errors.push(tally.finish(None).unwrap().widest_error().unwrap());
    }
    assert!(errors.is_sorted_by(|a, b| a > b), "{errors:?}");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(record::LOG_FILE), log).unwrap();
    assert_eq!(
        tally.finish(None).unwrap(),
        Standings::read(&[folder.path().into()], None).unwrap()
    );
}
