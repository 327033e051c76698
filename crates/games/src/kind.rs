//! The list of the games, and how a game is found by its name.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{
    Engine, Facts, SetupError,
    text::{printable, shortened, suggestion},
};

/// Defines `GameKind` and `with_game!` from the games' state types. The first argument must be
/// `$`, because the inner macro has no other way to spell one.
macro_rules! list_games {
    ($d:tt $($game:ident),+) => {
        /// One of the games.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum GameKind {
            $(#[doc = concat!("The game of [`crate::", stringify!($game), "`].")] $game),+
        }

        impl GameKind {
            /// All the games, in the order in which they are listed to users.
            pub const ALL: [Self; [$(stringify!($game)),+].len()] = [$(Self::$game),+];
        }

        $(impl crate::sealed::Sealed for crate::$game {})+

        /// `with_game!(kind, G => expression)` evaluates the expression with `G` as the state type
        /// of that game.
        macro_rules! with_game {
            ($d kind:expr, $d alias:ident => $d body:expr) => {
                match $d kind {
                    $($crate::GameKind::$game => {
                        type $d alias = $crate::$game;
                        $d body
                    })+
                }
            };
        }
        pub(crate) use with_game;
    };
}

list_games!($ Musketeers, Bloc, Abyss, Cartagena, Evasion);

impl GameKind {
    pub(crate) fn facts(self) -> &'static Facts {
        with_game!(self, G => G::FACTS)
    }

    /// Returns the name that the protocol, logs and commands use.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// Returns the name that is shown to people.
    pub fn title(self) -> &'static str {
        self.facts().title
    }

    /// Returns how many players a match may have.
    pub fn players(self) -> RangeInclusive<usize> {
        self.facts().players.clone()
    }

    /// Returns the number of players as text, such as "2" or "2 to 5".
    pub fn players_text(self) -> String {
        self.facts().players_text()
    }

    /// Returns what each seat plays. The list is empty if all seats are alike.
    pub fn roles(self) -> &'static [&'static str] {
        self.facts().roles
    }

    /// Returns how many random plies a league must open with for the game to be a fair test.
    pub fn suggested_opening_plies(self) -> usize {
        self.facts().suggested_opening_plies
    }

    /// Returns the settings of the tree search for this game.
    pub fn tuning(self) -> crate::search::Tuning {
        self.facts().tuning()
    }
}

impl fmt::Display for GameKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for GameKind {
    type Err = SetupError;

    fn from_str(typed: &str) -> Result<Self, SetupError> {
        let exact = Self::ALL.into_iter().find(|kind| kind.name() == typed);
        let loose = || {
            let typed = simplified(typed);
            Self::ALL
                .into_iter()
                .find(|kind| kind.name() == typed || simplified(kind.title()) == typed)
        };
        exact.or_else(loose).ok_or_else(|| {
            let names = Self::ALL.map(Self::name);
            SetupError(format!(
                "there is no game `{}` (the games are {}){}",
                printable(&shortened(typed, 40)),
                names.join(", "),
                suggestion(typed, names)
            ))
        })
    }
}

/// Returns a title in lower case, without spaces, punctuation or a leading "the".
fn simplified(title: &str) -> String {
    let letters: String = title.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    letters.strip_prefix("the").unwrap_or(&letters).to_owned()
}

impl Serialize for GameKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for GameKind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
