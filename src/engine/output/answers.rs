//! The buffer that a chunk's answers are formatted into.

/// Collects answers, a line each.
#[derive(Debug, Default)]
pub struct Answers {
    /// Longer than the text, so that whole words can be stored past its end.
    bytes: Vec<u8>,
    len: usize,
}

impl Answers {
    /// Appends `value` in decimal, as a line.
    #[inline]
    pub fn number(&mut self, value: u64) {
        self.number_then(value, b'\n');
    }

    /// Appends `text` as a line.
    #[inline]
    pub fn word(&mut self, text: &str) {
        self.append(text.as_bytes(), b'\n');
    }

    /// Appends `value` in decimal, and then `separator`.
    #[inline]
    pub(crate) fn number_then(&mut self, value: u64, separator: u8) {
        self.append(itoa::Buffer::new().format(value).as_bytes(), separator);
    }

    /// Appends `N` values in decimal, with a space after each. For long numbers this is faster than one at a time.
    #[inline]
    pub(crate) fn spaced_numbers<const N: usize>(&mut self, values: [u64; N]) {
        // All are formatted before any is copied, because reading digits that were just written stalls.
        let mut buffers = [itoa::Buffer::new(); N];
        let mut texts = [""; N];
        for ((buffer, text), value) in buffers.iter_mut().zip(&mut texts).zip(values) {
            *text = buffer.format(value);
        }
        for text in texts {
            self.append(text.as_bytes(), b' ');
        }
    }

    #[inline]
    pub(crate) fn bytes(&mut self, text: &[u8]) {
        self.room(text.len()).copy_from_slice(text);
        self.advance(text.len());
    }

    /// The text so far.
    pub(crate) fn text(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// Empties the buffer, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    #[inline]
    fn append(&mut self, text: &[u8], separator: u8) {
        let len = put(text, separator, self.room(text.len() + 1));
        self.advance(len);
    }

    /// Room for `len` bytes after the text, to write many answers at once. Nothing counts until [`Answers::advance`].
    #[inline]
    pub fn room(&mut self, len: usize) -> &mut [u8] {
        if self.bytes.len() < self.len + len {
            self.bytes.resize((self.len + len).next_multiple_of(4096), 0);
        }
        &mut self.bytes[self.len..][..len]
    }

    /// Adds the first `len` bytes of the latest [`Answers::room`] to the text.
    #[inline]
    pub fn advance(&mut self, len: usize) {
        self.len += len;
    }

    /// The bytes of memory that the buffer takes.
    pub(crate) fn footprint(&self) -> usize {
        self.bytes.len() + size_of::<Self>()
    }
}

/// Writes `text` and then `separator` at the start of `room`. Returns their length.
#[inline]
pub fn put(text: &[u8], separator: u8, room: &mut [u8]) -> usize {
    if let len @ 8..=16 = text.len() {
        // Two overlapping 8-byte copies are faster than a call to `memcpy`.
        room[..8].copy_from_slice(&text[..8]);
        room[len - 8..len].copy_from_slice(&text[len - 8..]);
    } else {
        room[..text.len()].copy_from_slice(text);
    }
    room[text.len()] = separator;
    text.len() + 1
}
