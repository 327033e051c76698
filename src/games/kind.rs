//! Games by name.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Engine, GameKind, SetupError, engine::Facts, with_game};
use crate::text::{printable, shortened, suggestion};

/// Defines `GameKind` and `with_game!` from the state types. The leading `$` is for the inner
/// macro, which has no other way to spell one.
macro_rules! list_games {
    ($d:tt $($game:ident),+) => {
        /// One of the games.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum GameKind {
            $($game),+
        }

        impl GameKind {
            pub(crate) const ALL: [Self; [$(stringify!($game)),+].len()] = [$(Self::$game),+];
        }

        $(impl sealed::Sealed for $game {
            fn add_moves(&self, moves: &mut Vec<<Self as Game>::Move>) {
                self.each_move(|choice| moves.push(choice));
            }

            fn play_at_random(&mut self, seed: Seed) -> usize {
                engine::play_out(self, seed)
            }
        })+

        /// `with_game!(kind, G => expression)` evaluates it with `G` as that game's state type.
        macro_rules! with_game {
            ($d kind:expr, $d alias:ident => $d body:expr) => {
                match $d kind {
                    $($crate::games::GameKind::$game => {
                        type $d alias = $crate::games::$game;
                        $d body
                    })+
                }
            };
        }
        pub(crate) use with_game;
    };
}
pub(super) use list_games;

impl GameKind {
    pub(crate) fn facts(self) -> &'static Facts {
        with_game!(self, G => G::FACTS)
    }

    /// As in the protocol, logs and commands.
    pub(crate) fn name(self) -> &'static str {
        self.facts().name
    }

    pub(crate) fn title(self) -> &'static str {
        self.facts().title
    }

    pub(crate) fn players(self) -> RangeInclusive<usize> {
        self.facts().players.clone()
    }

    /// What each seat plays; empty where the seats are alike.
    pub(crate) fn roles(self) -> &'static [&'static str] {
        self.facts().roles
    }

    /// How many random plies a league needs to open with for the game to be a fair test.
    pub(crate) fn suggested_opening_plies(self) -> usize {
        self.facts().suggested_opening_plies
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
            let typed = bare(typed);
            Self::ALL.into_iter().find(|kind| kind.name() == typed || bare(kind.title()) == typed)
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

/// A title without its case, spaces, punctuation or article.
fn bare(title: &str) -> String {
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
