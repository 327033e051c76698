//! Finds the deals of a test in a log that was played elsewhere.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use anyhow::{Result, bail, ensure};

use crate::{
    cli::experiment::Forfeits,
    league::Manifest,
    record::{Forfeit, ValueHash},
    standings::{Heading, MatchReader, MatchResult},
    text::{count, listed},
    tournament::FormatKind,
};

/// The deals in which NEW and OLD both played every seat.
pub(super) struct LoggedTest {
    pub names: [String; 2],
    pub players: usize,
    /// Each deal has NEW's score and its number of matches. They are in the order of the schedule.
    pub deals: Vec<(f64, u64)>,
}

/// One match, with all that a test needs of it.
struct Match {
    table: ValueHash,
    round: Option<u64>,
    deal: Option<ValueHash>,
    bots: Vec<String>,
    shares: Vec<f64>,
    forfeits: Vec<Forfeit>,
    opening_plies: usize,
}

/// Reads a test between the two bots that `names` gives. The folder of a test knows its own. Fails
/// if forfeits make the test void.
pub(super) fn read(
    log: &Path,
    game: Option<&str>,
    names: Option<[String; 2]>,
    max_forfeits: Option<u64>,
) -> Result<LoggedTest> {
    let (mut matches, mut titles, mut reader) =
        (Vec::new(), HashMap::new(), MatchReader::default());
    reader.read(&[log.to_owned()], |_, result: &MatchResult| {
        let heading = Heading::of(result)?;
        if game.is_none_or(|game| heading.is_of(game)) {
            titles.insert(result.table(), heading.title);
            let (table, round, bots) = (result.table(), result.round(), result.bots.clone());
            let deal = result.deal.map(|deal| ValueHash::of_json(deal.get()));
            let shares = (0..bots.len()).map(|seat| result.share_beaten(seat)).collect();
            let opening_plies = result.opening_plies();
            let forfeits = result.forfeits.clone().unwrap_or_default();
            matches.push(Match { table, round, deal, bots, shares, forfeits, opening_plies });
        }
        Ok(())
    })?;
    reader.close();
    let all = BTreeSet::from_iter(matches.iter().flat_map(|it| it.bots.iter().cloned()));
    let own_test =
        Manifest::read(log)?.map(|it| it.settings).filter(|it| it.plan.format == FormatKind::Sprt);
    let own_names =
        own_test.and_then(|test| test.names().first_chunk().map(|it| it.map(String::from)));
    let names = match (names.or(own_names), matches.first()) {
        (_, None) => bail!(
            "{} has no match{}",
            log.display(),
            if game.is_some() { " of this game" } else { "" }
        ),
        (Some(names), _) => names,
        _ => bail!("name NEW and OLD after --from LOG; its bots are {}", listed(all)),
    };
    ensure!(names[0] != names[1], "NEW and OLD must be two bots");
    for name in &names {
        ensure!(
            all.contains(name),
            "`{name}` is not in the log; its bots are {}",
            listed(all.clone())
        );
    }
    // With two seats NEW and OLD must meet. With more, each may play the deal against others.
    matches.retain(|it| {
        let seated = names.iter().filter(|name| it.bots.contains(name)).count();
        seated == 2 || seated == 1 && it.bots.len() > 2
    });
    let played = BTreeSet::from_iter(matches.iter().map(|it| format!("`{}`", titles[&it.table])));
    let is_one_table = matches.iter().all(|it| it.table == matches[0].table);
    ensure!(
        is_one_table,
        "they played {}; name one GAME before NEW and OLD, or split the log",
        listed(played)
    );
    let mut forfeits = Forfeits::new(max_forfeits, "mend the bot, and play its matches again");
    matches.iter().try_for_each(|it| forfeits.add(&it.bots, &it.forfeits, it.opening_plies))?;
    forfeits.check_at_the_end()?;
    let players = matches.first().map_or(2, |first| first.bots.len());
    let deals = Vec::from_iter(
        group(&matches).iter().filter_map(|deal| Some((score(deal, &names)?, deal.len() as u64))),
    );
    ensure!(
        !deals.is_empty(),
        "there is no deal in which {} and {} each played every seat",
        names[0],
        names[1]
    );
    let left_out = matches.len() as u64 - deals.iter().map(|(_, matches)| matches).sum::<u64>();
    if left_out > 0 {
        tracing::warn!(
            "left out {} whose deal lacks a seating",
            count(left_out, "match", "matches")
        );
    }
    Ok(LoggedTest { names, players, deals })
}

/// Groups the matches by their deals. Of those with no `deal`, the first with each seating belong
/// together, then the second, and so on.
fn group(matches: &[Match]) -> Vec<Vec<&Match>> {
    let (mut deals, mut places, mut seen) = (Vec::<Vec<_>>::new(), HashMap::new(), HashMap::new());
    for it in matches {
        let mut repetition = 0_u64;
        if it.deal.is_none() {
            repetition = *seen.entry(&it.bots).and_modify(|count| *count += 1).or_default();
        }
        let key = (it.deal, repetition);
        let place = *places.entry(key).or_insert(deals.len());
        deals.resize_with(deals.len().max(place + 1), Vec::new);
        deals[place].push(it);
    }
    deals.sort_by_key(|deal| deal[0].round);
    deals
}

/// Scores a deal for NEW as a test of its own would, if both bots had every seat equally often.
fn score(deal: &[&Match], names: &[String; 2]) -> Option<f64> {
    let share = |name: &String| {
        let (mut sum, mut times) = (0.0, vec![0_u32; deal[0].bots.len()]);
        for it in deal {
            for seat in (0..times.len()).filter(|&seat| it.bots[seat] == *name) {
                sum += it.shares[seat];
                times[seat] += 1;
            }
        }
        let is_balanced = times[0] > 0 && times.iter().all(|&count| count == times[0]);
        is_balanced.then(|| sum / f64::from(times.iter().sum::<u32>()))
    };
    Some((1.0 + share(&names[0])? - share(&names[1])?) / 2.0)
}
