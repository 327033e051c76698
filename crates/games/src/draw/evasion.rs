//! Draws Evasión's table as one map, with the hands below it.

use super::{
    Draw, joined,
    road_card::{HEIGHT, Picture, WIDTH},
};
use crate::{
    evasion::{Alert, Card, Laid, Route, View},
    text::count,
};

const KEY: &str = "R is a fugitive, B the police and card 0 the prison. Roads do not meet at ┼.";

impl Draw for View {
    fn lines(&self) -> Vec<String> {
        let mut lines = map(&self.table);
        lines.push(KEY.to_owned());
        if let Some(Laid { card, x, y, alert: Some(alert), car: None, .. }) = self.table.last() {
            lines.push(format!("Card {card} at {x}:{y} waits for a {} car.", alert.name()));
        }
        if let Some(routes) = &self.routes {
            lines.extend(routes.iter().map(outcome));
            return lines;
        }
        match &self.hands {
            Some([fugitives, police]) => {
                lines.extend(hand("The fugitives' hand:", fugitives));
                lines.extend(hand("The police's hand:", police));
            }
            None => lines.extend(hand("In hand:", &self.hand)),
        }
        let [fugitives, police] = self.hand_sizes;
        lines.push(format!(
            "The fugitives hold {}, the police {police} and the stock {}.",
            count(fugitives, "card", "cards"),
            self.stock
        ));
        lines
    }
}

fn map(table: &[Laid]) -> Vec<String> {
    let span = |along: fn(&Laid) -> i8| {
        table.iter().map(along).min().unwrap_or(0)..=table.iter().map(along).max().unwrap_or(0)
    };
    let columns = span(|laid| laid.x);
    let heads = columns.clone().map(|x| format!("{:^WIDTH$}", format!("x={x}")));
    let mut lines = vec![format!("     {}", joined(heads, ""))];
    for y in span(|laid| laid.y).rev() {
        let at = |x| table.iter().find(|laid| (laid.x, laid.y) == (x, y));
        let row: Vec<_> = columns.clone().map(|x| at(x).map_or(Picture::BLANK, picture)).collect();
        for line in 0..HEIGHT {
            let head = if line == HEIGHT / 2 { format!("y={y}") } else { String::new() };
            lines.push(format!("{head:<5}{}", joined(row.iter().map(|card| card.line(line)), "")));
        }
    }
    lines
}

fn picture(laid: &Laid) -> Picture {
    let mut picture = Picture::new(laid.card, laid.roads);
    if let Some((alert, port)) = laid.alert.zip(laid.car) {
        picture.mark(port, if alert == Alert::Red { 'R' } else { 'B' });
    }
    picture
}

fn hand(title: &str, cards: &[Card]) -> Vec<String> {
    if cards.is_empty() {
        return Vec::new();
    }
    let pictures: Vec<_> = cards.iter().map(|held| Picture::new(held.card, held.roads)).collect();
    let row = |cells: Vec<String>| format!("     {}", cells.join("    "));
    let mut lines = vec![String::new(), title.to_owned()];
    lines.extend((0..HEIGHT).map(|line| row(pictures.iter().map(|p| p.line(line)).collect())));
    let alert = |held: &Card| format!("{:^WIDTH$}", held.alert.map_or("", Alert::name));
    lines.push(row(cards.iter().map(alert).collect()));
    lines
}

fn outcome(Route { x, y, escaped, path, .. }: &Route) -> String {
    let way = joined(path.iter().map(|road| format!("{}:{}", road.x, road.y)), " ");
    let outcome = if *escaped { format!("escaped by {way}") } else { "was caught".to_owned() };
    format!("The fugitive at {x}:{y} {outcome}.")
}
