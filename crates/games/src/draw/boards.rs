//! Draws the games that are played on a grid.

use super::{Draw, joined};
use crate::{Grid, abyss, bloc, musketeers};

impl Draw for Grid {
    fn lines(&self) -> Vec<String> {
        let numbers = (1..=self.rows().len()).rev();
        let row =
            |(cells, number): (&str, _)| format!("{number:>2}  {}", joined(cells.chars(), " "));
        let mut lines: Vec<_> = self.rows().zip(numbers).map(row).collect();
        let columns = self.rows().next().map_or(0, str::len);
        lines.push(format!("    {}", joined(('a'..='z').take(columns), " ")));
        lines
    }
}

impl Draw for musketeers::View {
    fn lines(&self) -> Vec<String> {
        self.board.lines()
    }
}

impl Draw for bloc::View {
    fn lines(&self) -> Vec<String> {
        self.board.lines()
    }
}

impl Draw for abyss::View {
    fn lines(&self) -> Vec<String> {
        let mut lines = self.board.lines();
        lines.push(match self.colors {
            Some([first, second]) => {
                format!("Seat 0 is {} and seat 1 is {}.", first.name(), second.name())
            }
            None => "The colors are not chosen yet.".to_owned(),
        });
        lines
    }
}
