//! Evasión's cards, which come from the standard deck or from a user's own.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Roads;
use crate::{
    options::shown,
    prelude::*,
    text::{printable, shortened, suggestion},
};

pub(super) const CARDS: usize = 55;
/// Each color has this many alert cards, and so this many cars.
pub(super) const CARS: usize = 6;
/// Logs hold this name in place of the standard deck, so the deck's file must never change.
pub(super) const STANDARD_NAME: &str = "standard-1";

static STANDARD: LazyLock<Options> = LazyLock::new(|| {
    let cards: Vec<Value> = serde_json::from_slice(include_bytes!("standard-1.json"))
        .expect("the standard deck is JSON");
    Options { deck: Arc::new(Deck::read(&cards).expect("the standard deck is sound")) }
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Alert {
    Red,
    Blue,
}

impl Alert {
    /// Returns the seat that owns the cars of this color.
    pub(super) fn seat(self) -> usize {
        self as usize
    }

    pub(crate) fn name(self) -> &'static str {
        ["red", "blue"][self as usize]
    }
}

/// A card as it is when upright.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Card {
    /// The card's place in the deck. Card 0 is the prison.
    pub card: u8,
    pub roads: Roads,
    pub alert: Option<Alert>,
}

impl Card {
    fn read(number: u8, entry: &Value) -> Result<Self, String> {
        const KEYS: [&str; 3] = ["card", "roads", "alert"];
        let Some(fields) = entry.as_object() else {
            return Err(format!("a card is an object with `roads`, not {}", shown(entry)));
        };
        if let Some(key) = fields.keys().find(|key| !KEYS.contains(&key.as_str())) {
            let typed = printable(&shortened(key, 40));
            return Err(format!("a card has no `{typed}`{}", suggestion(key, KEYS)));
        }
        if let Some(other) = fields.get("card").filter(|&given| given != number) {
            return Err(format!(
                "`card` is {}, but cards are listed in order from 0",
                shown(other)
            ));
        }
        let roads = fields.get("roads").ok_or("`roads` is missing")?;
        let roads = Vec::<Vec<u8>>::deserialize(roads)
            .map_err(|_| format!("`roads` must be lists of ports 0 to 7, not {}", shown(roads)))?;
        let alert = match &entry["alert"] {
            Value::Null => None,
            Value::String(color) if color.eq_ignore_ascii_case("red") => Some(Alert::Red),
            Value::String(color) if color.eq_ignore_ascii_case("blue") => Some(Alert::Blue),
            other => {
                return Err(format!(r#"`alert` is "red", "blue" or null, not {}"#, shown(other)));
            }
        };
        if number == 0 && alert.is_some() {
            return Err("the first card is the prison, which has no alert".to_owned());
        }
        Ok(Self { card: number, roads: roads.try_into()?, alert })
    }
}

/// The parts of a view that depend only on one card. They are most of every view, so they are
/// written once for each deck.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct CardJson {
    /// The card's whole entry in a hand.
    pub in_hand: String,
    /// The card's fields from `turned` up to the key `car`, first upright and then turned.
    pub laid: [String; 2],
}

impl CardJson {
    fn of(&Card { card, roads, alert }: &Card) -> Self {
        let face = |roads: Roads| {
            let mut json = Vec::new();
            write_field(&mut json, r#""roads":"#, &roads);
            write_field(&mut json, r#","alert":"#, &alert);
            String::from_utf8(json).expect("JSON is UTF-8")
        };
        let laid = |turned, roads| format!(r#","turned":{turned},{},"car":"#, face(roads));
        Self {
            in_hand: format!(r#"{{"card":{card},{}}}"#, face(roads)),
            laid: [laid(false, roads), laid(true, roads.turned())],
        }
    }
}

#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub(super) struct Deck {
    cards: Vec<Card>,
    #[serde(skip)]
    json: Vec<CardJson>,
}

impl Deck {
    fn read(entries: &[Value]) -> Result<Self, String> {
        if entries.len() != CARDS {
            return Err(format!("`deck` must have {CARDS} cards, not {}", entries.len()));
        }
        let read = |(entry, number)| {
            Card::read(number, entry).map_err(|fault| format!("`deck`, card {number}: {fault}"))
        };
        let cards = entries.iter().zip(0..).map(read).collect::<Result<Vec<_>, _>>()?;
        for color in [Alert::Red, Alert::Blue] {
            let alerts = cards.iter().filter(|card| card.alert == Some(color)).count();
            if alerts != CARS {
                return Err(format!(
                    "`deck` must have {CARS} {} alerts, not {alerts}",
                    color.name()
                ));
            }
        }
        Ok(Self { json: cards.iter().map(CardJson::of).collect(), cards })
    }

    pub(super) fn card(&self, number: u8) -> Card {
        self.cards[usize::from(number)]
    }

    pub(super) fn json(&self, number: u8) -> &CardJson {
        &self.json[usize::from(number)]
    }
}

/// The cards to play with.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Options {
    /// All 55 cards, in order.
    #[cfg_attr(test, schemars(with = "Vec<Card>", length(equal = 55)))]
    pub(super) deck: Arc<Deck>,
}

impl ReadOptions for Options {
    const NAMES: &[&str] = &["deck"];

    fn read_values(given: &Given) -> Result<Self, SetupError> {
        match given.0.get("deck") {
            None => Ok(STANDARD.clone()),
            Some(Value::String(name)) if name.eq_ignore_ascii_case(STANDARD_NAME) => {
                Ok(STANDARD.clone())
            }
            Some(Value::Array(cards)) => {
                Ok(Self { deck: Arc::new(Deck::read(cards).map_err(SetupError)?) })
            }
            Some(other) => Err(SetupError(format!(
                "`deck` must be \"{STANDARD_NAME}\" or a list of {CARDS} cards, not {}; a file is \
                 given as `--set deck=@FILE`, or `{{ file = \"FILE\" }}` in a tournament",
                shown(other)
            ))),
        }
    }
}

impl_default_and_deserialize!(Options);
