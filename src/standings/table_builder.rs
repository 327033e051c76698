//! Collects the matches of one game, player count and set of options, and makes their table.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
};

use anyhow::{Result, ensure};

use super::{
    Anchor, HeadToHead, Heading, MAX_CROSSTABLE_BOTS, MatchResult, SeatStanding, Standing, Table,
    Warning,
    conditions::Conditions,
    ranking::Ranking,
    rounded,
    totals::{BotTotals, Mean},
};
use crate::{
    rating::{Fit, MAX_BOTS, Rating, Results, Strengths},
    record::ValueHash,
};

pub(super) struct TableBuilder {
    key: ValueHash,
    pub heading: Heading,
    /// The lines spelled the name of the game in these ways.
    spellings: BTreeSet<String>,
    /// Each bot's number is its index in `bots` and in `results`.
    numbers: HashMap<String, u16>,
    bots: Vec<(String, BotTotals)>,
    pub results: Results,
    conditions: Conditions,
}

impl TableBuilder {
    pub fn new(key: ValueHash, heading: Heading) -> Self {
        Self {
            key,
            results: Results::new(heading.seats.len()),
            heading,
            spellings: BTreeSet::new(),
            numbers: HashMap::new(),
            bots: Vec::new(),
            conditions: Conditions::default(),
        }
    }

    pub fn add(&mut self, result: &MatchResult) -> Result<()> {
        if !self.spellings.contains(&*result.game) {
            self.spellings.insert(result.game.to_string());
            // The table takes the spelling that sorts last, so the order of the lines cannot matter.
            if result.game.trim() > self.heading.game.as_str() {
                self.heading = Heading::of(result)?;
            }
        }
        let bots = result.bots.iter().map(|name| self.number(name)).collect::<Result<Vec<_>>>()?;
        let (think_us, cpu_us) = (result.by_seat(result.think_us), result.by_seat(result.cpu_us));
        for (seat, &bot) in bots.iter().enumerate() {
            let (_, totals) = &mut self.bots[usize::from(bot)];
            totals.add(result, seat);
            for (mean, times) in [(&mut totals.think_us, &think_us), (&mut totals.cpu_us, &cpu_us)]
            {
                if let Some(&time) = times.get(seat) {
                    mean.add(time);
                }
            }
        }
        self.conditions.add(result, &bots);
        let ranks: Vec<u8> = result.ranks.iter().map(|&rank| rank as u8).collect();
        let deal = result.deal.map(|deal| ValueHash::of_json(deal.get()).0);
        self.results.push(&bots, &ranks, deal, result.repeat_key().map(|key| key.0));
        for seat in (0..bots.len()).filter(|&seat| result.forfeit(seat).is_some()) {
            self.results.add_forfeit(seat);
        }
        Ok(())
    }

    fn number(&mut self, name: &str) -> Result<u16> {
        if let Some(&number) = self.numbers.get(name) {
            return Ok(number);
        }
        ensure!(self.bots.len() < MAX_BOTS, "over the limit of {MAX_BOTS} bots in one table");
        let number = self.bots.len() as u16;
        self.numbers.insert(name.to_owned(), number);
        self.bots.push((name.to_owned(), BotTotals::new(self.heading.seats.len())));
        Ok(number)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.bots.iter().map(|(name, _)| name.as_str())
    }

    pub fn totals(&self, name: &str) -> Option<&BotTotals> {
        self.numbers.get(name).map(|&number| &self.bots[usize::from(number)].1)
    }

    /// Makes the table from the fit of `results`. It also returns the table's largest pool.
    pub fn table<'a>(&self, fit: &'a Fit<'a>, anchors: &[Anchor]) -> (Table, Ranking<'a>) {
        let mut pools = fit.pools();
        pools.sort_by_cached_key(|bots| {
            (Reverse(bots.len()), bots.iter().map(|&bot| &self.bots[bot].0).min())
        });
        let rank = |(pool, bots): (usize, Vec<usize>)| {
            let standing = |&bot: &usize| {
                let (name, totals) = &self.bots[bot];
                Standing { pool, clock: self.conditions.odds_of(bot), ..totals.standing(name) }
            };
            let standings = bots.iter().map(standing).collect();
            Ranking::new(standings, &Strengths::of_bots(fit, bots), anchors)
        };
        let mut pools: Vec<Ranking> = pools.into_iter().enumerate().map(rank).collect();
        let bots: Vec<Standing> = pools.iter().flat_map(|pool| pool.bots.clone()).collect();
        let (players, matches) = (self.heading.seats.len(), self.results.matches());
        let advantages = Strengths::of_seats(fit).ratings(&[players - 1], 0.0);
        let seats = self.seats(&advantages);
        let warnings = [
            Warning::pools(pools.len(), anchors, &bots),
            Warning::sweeps(&bots),
            Warning::one_sided(&seats, matches),
            Warning::repeats(fit.repeats(), matches, &bots),
            Warning::clocks(&self.conditions.clocks),
            Warning::changed_odds(&self.conditions.changed_odds),
            Warning::builds(&self.conditions.changed_bots),
            Warning::rules(self.conditions.has_mixed_rules),
            Warning::lookalikes(&bots),
            Warning::spellings(&self.spellings),
            Warning::no_anchor(anchors, &bots),
            Warning::anchors_disagree(anchors, &bots),
        ];
        let scope = if pools.len() > 1 { "In the first pool: " } else { "" };
        let table = Table {
            key: self.key,
            game: self.heading.game.clone(),
            players,
            options: self.heading.options.clone(),
            title: self.heading.title.clone(),
            matches,
            repeats: fit.repeats(),
            seat_elo: advantages.iter().map(|advantage| rounded(advantage.elo)).collect(),
            seats,
            crosstable: (bots.len() <= MAX_CROSSTABLE_BOTS).then(|| self.crosstable(&bots)),
            bots,
            summary: format!("{scope}{}", pools[0].summary(Some(players))),
            warnings: warnings.into_iter().flatten().collect(),
        };
        (table, pools.swap_remove(0))
    }

    fn seats(&self, advantages: &[Rating]) -> Vec<SeatStanding> {
        let standing = |(seat, name): (usize, &String)| {
            let scores = self.bots.iter().map(|(_, totals)| totals.seat_scores[seat]);
            SeatStanding {
                name: name.clone(),
                error: rounded(advantages[seat].error),
                score: scores.fold(Mean::default(), Mean::joined).value().map_or(0.0, rounded),
                interval: advantages[seat].into(),
            }
        };
        self.heading.seats.iter().enumerate().map(standing).collect()
    }

    fn crosstable(&self, bots: &[Standing]) -> Vec<Vec<HeadToHead>> {
        let mut places = vec![0; bots.len()];
        for (place, bot) in bots.iter().enumerate() {
            places[usize::from(self.numbers[&bot.name])] = place;
        }
        let mut cells = vec![vec![HeadToHead::default(); bots.len()]; bots.len()];
        self.results.for_each_score(|bots, score| {
            let [i, j] = bots.map(|bot| places[bot]);
            for (own, other, score) in [(i, j, score), (j, i, 1.0 - score)] {
                match score {
                    _ if own == other => {}
                    1.0 => cells[own][other].wins += 1,
                    0.0 => cells[own][other].losses += 1,
                    _ => cells[own][other].draws += 1,
                }
            }
        });
        cells
    }
}
