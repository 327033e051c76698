//! Fast ways to write moves and JSON. The referee writes a view and every legal move at every ply,
//! and `fmt` or serde would take several times as long.

use serde::Serialize;

/// A [`ShortText`] holds at most this many bytes.
const ROOM: usize = 32;

/// Room at the end of a vector for a few bytes. Writing here is faster than pushing to the vector,
/// which checks its capacity and stores its length for every byte.
pub(crate) struct ShortText<'a> {
    room: &'a mut [u8; ROOM],
    len: usize,
}

impl ShortText<'_> {
    #[inline]
    pub(crate) fn push(&mut self, byte: u8) {
        self.room[self.len] = byte;
        self.len += 1;
    }

    #[inline]
    pub(crate) fn push_str(&mut self, text: &str) {
        self.room[self.len..][..text.len()].copy_from_slice(text.as_bytes());
        self.len += text.len();
    }

    /// Writes a number that is below 100.
    #[inline]
    pub(crate) fn push_number(&mut self, number: u8) {
        if number < 10 {
            self.push(b'0' + number);
        } else {
            self.push(b'0' + number / 10);
            self.push(b'0' + number % 10);
        }
    }

    /// Writes a number from -99 to 99.
    #[inline]
    pub(crate) fn push_signed(&mut self, number: i8) {
        if number < 0 {
            self.push(b'-');
        }
        self.push_number(number.unsigned_abs());
    }
}

/// Appends what `write` puts into a [`ShortText`].
#[inline(always)]
pub(crate) fn write_short(out: &mut Vec<u8>, write: impl FnOnce(&mut ShortText)) {
    let start = out.len();
    out.extend_from_slice(&[0; ROOM]);
    let mut text = ShortText { room: out.last_chunk_mut().expect("it was just added"), len: 0 };
    write(&mut text);
    let end = start + text.len;
    out.truncate(end);
}

/// Appends `prefix`, and then a JSON list in which `write` writes each item.
#[inline]
pub(crate) fn write_list<T>(
    out: &mut Vec<u8>,
    prefix: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(T, &mut Vec<u8>),
) {
    out.extend_from_slice(prefix.as_bytes());
    out.push(b'[');
    for item in items {
        write(item, out);
        out.push(b',');
    }
    out.pop_if(|last| *last == b',');
    out.push(b']');
}

/// Appends `prefix`, and then `value` as compact JSON.
#[inline]
pub(crate) fn write_field(out: &mut Vec<u8>, prefix: &str, value: &impl Serialize) {
    out.extend_from_slice(prefix.as_bytes());
    write_json(value, out);
}

/// Appends `value` as compact JSON.
pub fn write_json(value: &impl Serialize, out: &mut Vec<u8>) {
    serde_json::to_writer(out, value).expect("it is plain data");
}
