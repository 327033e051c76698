//! Rectangular boards, the names of their cells, and their form as text.

use serde::{Deserialize, Serialize, Serializer};

use crate::{ShortText, read_number, write_list};

/// A cell of a board. Columns count from the left and rows from the bottom, both from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    pub column: u8,
    pub row: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Up,
    Right,
    Down,
    Left,
}

impl Direction {
    pub(super) const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    pub(super) fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }
}

impl Cell {
    pub(super) fn read(text: &str) -> Option<Self> {
        let letter = text.bytes().next().filter(u8::is_ascii_lowercase)?;
        Some(Self { column: letter - b'a', row: read_number(&text[1..])?.checked_sub(1)? })
    }

    #[inline(always)]
    pub(super) fn write(self, out: &mut ShortText) {
        out.push(b'a' + self.column);
        out.push_number(self.row + 1);
    }

    /// Returns the next cell. Past the left or bottom edge, it wraps to a cell that is on no board.
    #[inline]
    pub(super) fn toward(self, direction: Direction) -> Self {
        let (right, up) = [(0, 1), (1, 0), (0, -1), (-1, 0)][direction as usize];
        Self {
            column: self.column.wrapping_add_signed(right),
            row: self.row.wrapping_add_signed(up),
        }
    }

    pub(super) fn distance(self, other: Self) -> u8 {
        self.column.abs_diff(other.column) + self.row.abs_diff(other.row)
    }
}

/// A move of a piece from one cell to another, which is written like `c3-c4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub from: Cell,
    pub to: Cell,
}

impl Step {
    pub(super) fn read(text: &str) -> Option<Self> {
        let (from, to) = text.split_once('-')?;
        Some(Self { from: Cell::read(from)?, to: Cell::read(to)? })
    }

    #[inline(always)]
    pub(super) fn write(self, out: &mut ShortText) {
        self.from.write(out);
        out.push(b'-');
        self.to.write(out);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Size {
    pub columns: u8,
    pub rows: u8,
}

impl Size {
    /// Columns are named by letters, so there can be no more than this.
    pub(super) const MAX_SIDE: u8 = 26;

    pub(super) fn holds(self, cell: Cell) -> bool {
        cell.column < self.columns && cell.row < self.rows
    }

    /// Lists the cells row by row, from the top.
    pub(super) fn cells(self) -> impl Iterator<Item = Cell> {
        let row = move |row| (0..self.columns).map(move |column| Cell { column, row });
        (0..self.rows).rev().flat_map(row)
    }

    pub(super) fn area(self) -> usize {
        usize::from(self.columns) * usize::from(self.rows)
    }
}

/// Appends `prefix`, and then what serde would write for `Grid::new(size, piece)`.
#[inline]
pub(super) fn write_grid(out: &mut Vec<u8>, prefix: &str, size: Size, piece: impl Fn(Cell) -> u8) {
    write_list(out, prefix, (0..size.rows).rev(), |row, out| {
        out.push(b'"');
        out.extend((0..size.columns).map(|column| piece(Cell { column, row })));
        out.push(b'"');
    });
}

/// The rows of a board from the top, with one character for each cell. An empty cell is `.`.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "Vec<String>", inline))]
#[serde(try_from = "Vec<String>")]
pub(crate) struct Grid {
    size: Size,
    text: String,
}

impl Grid {
    /// Makes a board on which `piece` gives each cell's ASCII character.
    pub(super) fn new(size: Size, piece: impl Fn(Cell) -> u8) -> Self {
        let mut text = Vec::with_capacity(size.area());
        for row in (0..size.rows).rev() {
            text.extend((0..size.columns).map(|column| piece(Cell { column, row })));
        }
        Self { size, text: String::from_utf8(text).expect("pieces are ASCII") }
    }

    pub(crate) fn rows(&self) -> impl ExactSizeIterator<Item = &str> {
        let width = usize::from(self.size.columns);
        (0..usize::from(self.size.rows)).map(move |row| &self.text[row * width..][..width])
    }

    /// Returns whether this is a board of that size with nothing on it but `pieces`.
    pub(super) fn is_board(&self, size: Size, pieces: &str) -> bool {
        self.size == size && self.text.chars().all(|c| c == '.' || pieces.contains(c))
    }

    /// Lists the cells that hold one of `pieces`.
    pub(super) fn find(&self, pieces: &str) -> impl Iterator<Item = Cell> {
        let cells = self.size.cells().zip(self.text.chars());
        cells.filter_map(|(cell, piece)| pieces.contains(piece).then_some(cell))
    }
}

impl Serialize for Grid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

impl TryFrom<Vec<String>> for Grid {
    type Error = &'static str;

    fn try_from(rows: Vec<String>) -> Result<Self, Self::Error> {
        let side = |n| u8::try_from(n).ok().filter(|n| (1..=Size::MAX_SIDE).contains(n));
        let width = rows.first().map_or(0, String::len);
        let plain = |row: &String| row.len() == width && row.bytes().all(|c| c.is_ascii_graphic());
        match (side(width), side(rows.len())) {
            (Some(columns), Some(height)) if rows.iter().all(plain) => {
                Ok(Self { size: Size { columns, rows: height }, text: rows.concat() })
            }
            _ => Err("a board is a rectangle of at most 26 by 26 plain characters"),
        }
    }
}
