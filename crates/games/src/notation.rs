//! Reads and writes moves as text. Each move has one spelling, so a move is legal exactly if its
//! text is in `legal`.

use crate::writing::ShortText;

/// Reads and writes the text of a move.
pub(crate) trait Notation: Sized {
    /// Examples of moves, which the error for an unreadable move shows.
    const EXAMPLES: &str;

    fn read(text: &str) -> Option<Self>;

    /// Writes the move. It uses only `A-Za-z0-9@:-`, which need no escaping in JSON.
    /// Implementations are always inlined, so that the length of `out` stays in a register.
    fn write(self, out: &mut ShortText);
}

/// Implements `Display` and `FromStr` for a move by calling its [`Notation`].
macro_rules! impl_display_and_from_str {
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
pub(crate) use impl_display_and_from_str;

/// Reads a number below 100 that has no sign and no leading zero.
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
