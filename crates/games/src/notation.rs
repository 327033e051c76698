//! Moves as text. Each has one spelling, so a move is legal exactly if its text is in `legal`.

use crate::writing::ShortText;

/// Reads and writes the text of a move.
pub(crate) trait Notation: Sized {
    /// For the error about text that is no move.
    const EXAMPLES: &str;

    fn read(text: &str) -> Option<Self>;

    /// Appends only `A-Za-z0-9@:-`, which need no escaping in JSON.
    fn write(self, out: &mut ShortText);
}

/// Implements `Display` and `FromStr` by way of [`Notation`].
macro_rules! spell_by_notation {
    ($move:ty) => {
        impl std::fmt::Display for $move {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                let mut text = Vec::new();
                $crate::writing::write_short(&mut text, |text| self.write(text));
                f.pad(&String::from_utf8_lossy(&text))
            }
        }

        impl std::str::FromStr for $move {
            type Err = $crate::UnreadableMove;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::read(text).ok_or($crate::UnreadableMove { examples: Self::EXAMPLES })
            }
        }
    };
}
pub(super) use spell_by_notation;

/// A number below 100, with no sign and no leading zero.
pub(super) fn read_number(text: &str) -> Option<u8> {
    match *text.as_bytes() {
        [ones @ b'0'..=b'9'] => Some(ones - b'0'),
        [tens @ b'1'..=b'9', ones @ b'0'..=b'9'] => Some((tens - b'0') * 10 + (ones - b'0')),
        _ => None,
    }
}

pub(super) fn read_signed(text: &str) -> Option<i8> {
    match text.strip_prefix('-') {
        Some(digits) => read_number(digits).filter(|&size| size > 0).map(|size| -(size as i8)),
        None => read_number(text).map(|size| size as i8),
    }
}
