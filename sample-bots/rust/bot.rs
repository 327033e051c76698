//! A Palestra bot that plays every game at random. Make `choose` cleverer.
//!
//! It uses no crates, so that plain `rustc` builds it, even with no network.

use std::io;

/// Picks one of the turn's "legal" moves. The position is in its "state".
fn choose<'a>(turn: Json<'a>, random: &mut Random) -> &'a str {
    let legal = turn.field("legal").items();
    legal[random.below(legal.len())].text()
}

fn main() -> io::Result<()> {
    let mut random = Random(0);
    for line in io::stdin().lines() {
        let line = line?;
        let message = Json(line.trim());
        // Rust flushes stdout at the end of each line.
        match message.field("type").text() {
            "start" => {
                random = Random(message.field("seed").number());
                println!(r#"{{"ready":true}}"#);
            }
            "turn" => {
                let ply = message.field("ply").number();
                println!(r#"{{"ply":{ply},"move":"{}"}}"#, choose(message, &mut random));
            }
            _ => {}
        }
    }
    Ok(())
}

/// The text of one JSON value, which is split up only when a part is asked for.
#[derive(Clone, Copy)]
struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    /// Returns a list's items, or an object's keys with each followed by its value.
    fn items(self) -> Vec<Self> {
        let (mut depth, mut quoted, mut escaped) = (0, false, false);
        let is_separator = |c| {
            match c {
                _ if escaped => escaped = false,
                '\\' => escaped = true,
                '"' => quoted = !quoted,
                '[' | '{' if !quoted => depth += 1,
                ']' | '}' if !quoted => depth -= 1,
                _ => {}
            }
            matches!(c, ',' | ':') && depth == 0 && !quoted
        };
        let inside = self.0[1..self.0.len() - 1].split(is_separator);
        inside.map(str::trim).filter(|item| !item.is_empty()).map(Json).collect()
    }

    /// Returns the value of an object's field, or `null` if there is no such field.
    fn field(self, name: &str) -> Self {
        let items = self.items();
        items.chunks(2).find(|pair| pair[0].text() == name).map_or(Json("null"), |pair| pair[1])
    }

    /// Returns a string without its quotes, with any escapes left as they are.
    fn text(self) -> &'a str {
        self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(self.0)
    }

    fn number(self) -> u64 {
        self.0.parse().expect("a whole number from 0 up")
    }
}

/// A simple source of random numbers, of the linear congruential kind.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }
}
