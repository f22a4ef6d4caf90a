//! The few operations that differ between processors. All else is written once, over this trait.

/// 64 bytes of text. Bit `i` of a mask belongs to byte `i`.
pub type Block = [u8; 64];

/// Which spellings of numbers a kernel accepts. This is always a compile-time constant, so each variant gets its own
/// code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// Digits, spaces and line feeds. No number starts with 0.
    Exact,
    /// Any ASCII whitespace too.
    Plain,
    /// A number may also start with `+` or 0.
    Loose,
}

/// 16 bytes of well-spelled text, and what picks one number's digits out of them.
#[derive(Clone, Copy)]
pub struct Tail<'a> {
    pub text: &'a [u8; 16],
    /// 255 up to the previous number's end, and then `'0'`. A saturating subtraction from `text`
    /// leaves the digits' values, and zeros before them.
    pub floor: &'a [u8; 16],
}

/// A kernel. Holding a value of the type proves that the processor can run it.
///
/// Only `inspect` must cope with any byte. The rest may give anything for text that fails it.
pub trait Lanes: Copy {
    /// What `inspect` has seen so far.
    type Findings: Copy;

    fn no_findings(self) -> Self::Findings;

    /// Notes the bytes that `spelling` does not allow, and returns the digits. `before` is `block` one byte earlier.
    fn inspect(self, spelling: Spelling, findings: &mut Self::Findings, block: &Block, before: &Block) -> u64;

    fn is_well_spelled(self, findings: Self::Findings) -> bool;

    /// The bytes that have bit `BIT` set.
    fn with_bit<const BIT: i32>(self, block: &Block) -> u64;

    /// The bytes that are `byte`, in any text.
    fn equal(self, block: &Block, byte: u8) -> u64;

    /// For four blocks, the bits of `marks` at `ends`, packed at the low end. No two ends are adjacent.
    #[inline(always)]
    fn extract(self, marks: [u64; 4], ends: [u64; 4]) -> [u64; 4] {
        std::array::from_fn(|block| {
            let mut packed = 0;
            let mut rest = ends[block];
            for index in 0..rest.count_ones() {
                packed |= (marks[block] >> rest.trailing_zeros() & 1) << index;
                rest &= rest - 1;
            }
            packed
        })
    }

    /// The bytes of `bytes` that `mask` selects, packed at the start. The rest hold anything.
    #[inline(always)]
    fn pack(self, bytes: [u8; 8], mask: u8) -> [u8; 8] {
        BYTE_PLACES[usize::from(mask)].map(|place| bytes[usize::from(place) % 8])
    }

    /// The bytes of `text` that are from 0 to `span` above those of `low`. The subtraction wraps.
    #[inline(always)]
    fn within(self, text: &[u8; 32], low: &[u8; 32], span: u8) -> u32 {
        let mut block = [0; 64];
        for ((is_within, byte), low) in block.iter_mut().zip(text).zip(low) {
            *is_within = if byte.wrapping_sub(*low) <= span { 0xff } else { 0 };
        }
        self.with_bit::<7>(&block) as u32
    }

    /// The numbers of up to 4 significant digits that end just before the last 8 bytes of `window`. Bit `i`
    /// of `ends` says that one ends before byte `4 + i`. The remaining lanes hold anything.
    fn short_numbers(self, window: &[u8; 16], ends: usize) -> [u64; 4];

    /// The number that each tail's digits make.
    fn long_numbers(self, tails: [Tail; 4]) -> [u64; 4];
}

/// Asks for the memory at `address`, which need not be valid, to be brought into the cache.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction. It is a hint, and never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// In well-spelled text, only digits have this bit.
pub const DIGIT_BIT: i32 = 4;

/// For each byte of a mask of ends, the places of its bits, 16 bits for each. Ends are never
/// adjacent, so there are four at most.
pub static END_PLACES: [u64; 256] = {
    let mut table = [0; 256];
    let mut ends = 0;
    while ends < 256 {
        let mut rest = ends;
        let mut lane = 0;
        while rest != 0 && lane < 4 {
            table[ends] |= (usize::trailing_zeros(rest) as u64) << (16 * lane);
            rest &= rest - 1;
            lane += 1;
        }
        ends += 1;
    }
    table
};

/// For each mask of 8 bits, the places of its bits.
pub static BYTE_PLACES: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let mask = entry / 8;
        let place = entry % 8;
        // A clear bit's place is overwritten by that of the next set one.
        table[mask][usize::count_ones(mask & ((1 << place) - 1)) as usize] = place as u8;
        entry += 1;
    }
    table
};

/// How many masks [`Lanes::short_numbers`] may get.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
const SHORT_ENDS: usize = 1 << 12;

/// Byte shuffles for [`Lanes::short_numbers`]: each 64-bit lane gets the bytes between its end and the
/// one before, 4 at most and the last first, and then zeros. Ends are never adjacent, so few rows are used.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[repr(align(32))]
pub struct ShortShuffles(pub [[u8; 32]; SHORT_ENDS]);

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub static SHORT_SHUFFLES: ShortShuffles = {
    let mut table = [[0x80; 32]; SHORT_ENDS];
    let mut entry = 0;
    while entry < SHORT_ENDS * 16 {
        let ends = entry / 16;
        let lane = entry / 4 % 4;
        let digit = entry % 4;
        let bit = 3 + (END_PLACES[ends >> 4] >> (16 * lane)) as u8 as usize - digit;
        if ends >> bit & ((2 << digit) - 1) == 0 {
            table[ends][8 * lane + digit] = 4 + bit as u8;
        }
        entry += 1;
    }
    ShortShuffles(table)
};

/// Keeps the compiler from vectorising the loop that calls this, so that it vectorises the lanes within instead.
#[inline(always)]
pub fn keep_loop_scalar() {
    std::hint::black_box(());
}
