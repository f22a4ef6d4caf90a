//! A list of bits, one for each number of a chunk.

/// Bits packed into bytes, low bit first, in a buffer that is reused.
#[derive(Debug, Default)]
pub struct Bits {
    bytes: Vec<u8>,
    len: usize,
}

/// Appends to [`Bits`], with the state in registers. The new bits count only after [`Appender::keep`].
pub(super) struct Appender<'a> {
    bytes: &'a mut [u8],
    kept: &'a mut usize,
    len: usize,
    /// The bits of the byte that is not yet full.
    partial: u64,
}

impl Bits {
    /// How many bits [`Bits::window`] gives at least.
    pub const WINDOW: usize = 56;

    /// How many bits there are.
    pub fn count(&self) -> usize {
        self.len
    }

    /// The bits from `index` on. Those past the end are arbitrary.
    #[inline(always)]
    pub fn window(&self, index: usize) -> u64 {
        u64::from_le(bytemuck::pod_read_unaligned(&self.bytes[index / 8..][..8])) >> (index % 8)
    }

    /// The bit at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> bool {
        self.bytes[index / 8] >> (index % 8) & 1 == 1
    }

    /// How many of the bits in `range` are set.
    #[inline(always)]
    pub fn ones(&self, range: std::ops::Range<usize>) -> usize {
        // An iterator's `sum` is left out of line here, and then has no instruction for counting bits.
        let mut ones = 0;
        let mut at = range.start;
        while at < range.end {
            ones += (self.window(at) & ((1 << Self::WINDOW.min(range.end - at)) - 1)).count_ones() as usize;
            at += Self::WINDOW;
        }
        ones
    }

    pub(super) fn reset(&mut self, capacity: usize) {
        self.bytes.resize(self.bytes.len().max(capacity / 8 + 16), 0);
        self.len = 0;
    }

    #[inline(always)]
    pub(super) fn appender(&mut self) -> Appender<'_> {
        let partial = u64::from(self.bytes[self.len / 8]) & ((1 << (self.len % 8)) - 1);
        Appender { len: self.len, partial, bytes: &mut self.bytes, kept: &mut self.len }
    }
}

impl Appender<'_> {
    /// Appends the `count` low bits of `bits`, 32 at most. Its other bits must be clear.
    #[inline(always)]
    pub fn push(&mut self, bits: u64, count: u32) {
        let byte = self.len / 8;
        let used = self.len % 8;
        let joined = self.partial | bits << used;
        self.bytes[byte..byte + 8].copy_from_slice(&joined.to_le_bytes());
        self.partial = joined >> ((used + count as usize) & !7);
        self.len += count as usize;
    }

    /// How many bits were pushed.
    pub fn pushed(&self) -> usize {
        self.len - *self.kept
    }

    #[inline(always)]
    pub fn keep(self) {
        *self.kept = self.len;
    }
}
