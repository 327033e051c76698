//! Draws Cartagena's tunnel with one segment in each row. A pirate is shown as its seat's number.

use super::{Draw, joined};
use crate::{
    cartagena::{Cards, Symbol, View},
    text::count,
};

impl Draw for View {
    fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!("start  {}", pirates_at(self, 0))];
        for (segment, first) in self.track.chunks(6).zip((1..).step_by(6)) {
            let spaces = || segment.iter().zip(first..);
            let label = |(symbol, space): (&Symbol, _)| format!("{space:>2} {:<8}", symbol.name());
            let crowd = |(_, space)| format!("   {:<8}", pirates_at(self, space));
            lines.push(spaces().map(label).collect());
            lines.push(spaces().map(crowd).collect());
        }
        let boat = self.track.len() + 1;
        lines.push(format!("{boat:>2} boat  {}", pirates_at(self, boat)));
        lines.push(String::new());
        for (seat, (hand, &size)) in self.hands.iter().zip(&self.hand_sizes).enumerate() {
            let cards = hand.map_or_else(|| count(size, "hidden card", "hidden cards"), listed);
            lines.push(format!("seat {seat}   {cards}"));
        }
        if !self.row.is_empty() {
            lines.push(format!("row      {}", joined(self.row.iter().map(|c| c.name()), " ")));
        }
        lines.push(format!("stock    {}", count(self.stock, "card", "cards")));
        lines.push(format!("discard  {}", listed(self.discard)));
        let actions = count(self.actions_left, "action", "actions");
        lines.push(format!("turn     {}, {actions} left", u64::from(self.turns) + 1));
        lines
    }
}

fn pirates_at(view: &View, position: usize) -> String {
    let crews = view.pirates.iter().enumerate();
    let here = crews.flat_map(|(seat, crew)| {
        crew.iter().filter(move |&&at| usize::from(at) == position).map(move |_| seat)
    });
    Some(joined(here, " ")).filter(|seats| !seats.is_empty()).unwrap_or_else(|| ".".to_owned())
}

fn listed(cards: Cards) -> String {
    if cards == Cards::default() {
        return "no cards".to_owned();
    }
    let held = Symbol::ALL.into_iter().filter(|&symbol| cards[symbol] > 0);
    joined(held.map(|symbol| format!("{} ×{}", symbol.name(), cards[symbol])), ", ")
}
