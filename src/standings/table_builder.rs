//! The matches of one game, player count and options, and the table that they make.

use std::{cmp::Reverse, collections::HashMap};

use anyhow::{Result, ensure};

use super::{
    Anchor, HeadToHead, Heading, MAX_CROSSTABLE_BOTS, MatchResult, Seat, Standing, Table, Warning,
    conditions::Conditions,
    ranking::Ranking,
    rounded,
    totals::{BotTotals, Mean},
};
use crate::{
    rating::{self, MAX_BOTS, Pool, Results, Strengths},
    record::ValueHash,
};

pub(super) struct TableBuilder {
    pub heading: Heading,
    numbers: HashMap<String, u16>,
    /// By number.
    bots: Vec<(String, BotTotals)>,
    results: Results,
    conditions: Conditions,
}

impl TableBuilder {
    pub fn new(heading: Heading) -> Self {
        let (results, conditions) = (Results::new(heading.seats.len()), Conditions::default());
        Self { heading, numbers: HashMap::new(), bots: Vec::new(), results, conditions }
    }

    pub fn add(&mut self, result: &MatchResult) -> Result<()> {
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
        self.results.push(&bots, &ranks, deal, result.play().map(|play| play.0));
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

    /// The table, and its largest pool for the overall one.
    pub fn table(&self, anchor: Option<&Anchor>) -> Result<(Table, Ranking)> {
        let fit = rating::fit(&self.results)?;
        let mut pools = rating::pools(&self.results);
        pools.sort_by_cached_key(|Pool { bots, .. }| {
            (Reverse(bots.len()), bots.iter().map(|&bot| &self.bots[bot].0).min())
        });
        let rank = |(index, pool): (usize, &Pool)| {
            let standing = |(&bot, &unbounded): (&usize, &bool)| {
                let (name, totals) = &self.bots[bot];
                Standing { pool: index, unbounded, ..totals.standing(name) }
            };
            let bots = pool.bots.iter().zip(&pool.unbounded).map(standing).collect();
            Ranking::new(bots, fit.bots.select(&pool.bots), anchor)
        };
        let mut pools: Vec<Ranking> = pools.iter().enumerate().map(rank).collect();
        let bots: Vec<Standing> = pools.iter().flat_map(|pool| pool.bots.clone()).collect();
        let (seats, matches) = (self.seats(&fit.seats), self.results.matches());

        let mut warnings = Vec::from_iter((pools.len() > 1).then(|| Warning::pools(pools.len())));
        warnings.extend(Warning::sweeps(&bots));
        warnings.extend(Warning::one_sided(&seats, matches));
        warnings.extend((fit.repeats > 0).then(|| Warning::repeats(fit.repeats, matches)));
        warnings.extend(self.conditions.warnings());
        warnings.extend(Warning::lookalikes(&bots));
        warnings.extend(Warning::no_anchor(anchor, &bots));

        let table = Table {
            game: self.heading.game.clone(),
            players: seats.len(),
            options: self.heading.options.clone(),
            title: self.heading.title.clone(),
            matches,
            repeats: fit.repeats,
            seat_elo: (0..seats.len()).map(|seat| rounded(fit.seats.elo(seat))).collect(),
            seats,
            crosstable: (bots.len() <= MAX_CROSSTABLE_BOTS).then(|| self.crosstable(&bots)),
            bots,
            summary: match &pools[..] {
                [only] => only.summary(),
                _ => format!("In the first pool: {}", pools[0].summary()),
            },
            warnings,
        };
        Ok((table, pools.swap_remove(0)))
    }

    fn seats(&self, advantages: &Strengths) -> Vec<Seat> {
        let seat = |(seat, name): (usize, &String)| {
            let scores = self.bots.iter().map(|(_, totals)| totals.seat_scores[seat]);
            let score = scores.fold(Mean::default(), Mean::joined).value().map_or(0.0, rounded);
            Seat { name: name.clone(), error: rounded(advantages.error(seat)), score }
        };
        self.heading.seats.iter().enumerate().map(seat).collect()
    }

    fn crosstable(&self, bots: &[Standing]) -> Vec<Vec<HeadToHead>> {
        let mut places = vec![0; bots.len()];
        for (place, bot) in bots.iter().enumerate() {
            places[usize::from(self.numbers[&bot.name])] = place;
        }
        let mut cells = vec![vec![HeadToHead::default(); bots.len()]; bots.len()];
        self.results.for_each_meeting(|bots, score| {
            let [i, j] = bots.map(|bot| places[bot]);
            if i == j {
                return;
            }
            if score == 0.5 {
                cells[i][j].draws += 1;
                cells[j][i].draws += 1;
            } else {
                let (winner, loser) = if score > 0.5 { (i, j) } else { (j, i) };
                cells[winner][loser].wins += 1;
                cells[loser][winner].losses += 1;
            }
        });
        cells
    }
}
