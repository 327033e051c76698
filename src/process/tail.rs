//! Keeps the end of a bot's debug output, because that is where a stack trace is.

const KEPT_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Tail {
    pub bytes: Vec<u8>,
    dropped: usize,
}

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        // A cut moves all the kept bytes, so it must not happen at every short line.
        if self.bytes.len() > 4 * KEPT_BYTES {
            self.cut();
        }
    }

    /// Returns the kept text, and starts again with none.
    pub fn take(&mut self) -> String {
        self.cut();
        let dropped = std::mem::take(&mut self.dropped);
        let text = String::from_utf8_lossy(self.bytes.drain(..).as_slice()).into_owned();
        if dropped == 0 { text } else { format!("[{dropped} bytes left out]\n{text}") }
    }

    fn cut(&mut self) {
        let excess = self.bytes.len().saturating_sub(KEPT_BYTES);
        self.bytes.drain(..excess);
        self.dropped += excess;
    }
}
