//! The operations on numbers that the counting is written with. The compiler finds the simpler ones by itself.
//!
//! The code here is the portable kernel's, and says what each operation means.

use std::array::from_fn;

use bytemuck::cast;

use super::tables::{BYTE_PLACES, SPLITS};
use super::width::{Number, widened};

/// What [`NumberLanes::read_words`] finds.
#[derive(Debug, Clone, Copy, Default)]
pub struct FourWords {
    pub magnitudes: [u64; 4],
    /// All ones for a word that starts with a minus sign.
    pub signs: [u64; 4],
    /// Not 0 for a word that breaks the rules, or has over 19 digits. Its magnitude and its sign are then arbitrary.
    pub faults: [u64; 4],
}

/// In a mask, bit `i` belongs to lane `i`.
pub trait NumberLanes: Copy {
    /// Runs `work`, compiled for this kernel's instructions as far as it is inlined.
    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    /// The lanes whose value is above their limit. All must be below 2^31.
    #[inline(always)]
    fn above(self, values: [u32; 8], limits: [u32; 8]) -> u8 {
        (0..8).fold(0, |mask, lane| mask | u8::from(values[lane] > limits[lane]) << lane)
    }

    /// The lanes whose value is among the `len` from `first` on. The range may wrap round.
    #[inline(always)]
    fn inside(self, values: [u64; 4], first: u64, len: u64) -> u8 {
        (0..4).fold(0, |mask, lane| mask | u8::from(values[lane].wrapping_sub(first) < len) << lane)
    }

    /// The lanes that hold `value`.
    #[inline(always)]
    fn equal_to<N: Number>(self, values: &[N; 32], value: N) -> u32 {
        values
            .as_chunks()
            .0
            .iter()
            .rfold(0, |mask, four| mask << 4 | u32::from(self.inside(widened(four), value.wide(), 1)))
    }

    /// The values at `places`, which are below 8.
    #[inline(always)]
    fn permute(self, values: [u32; 8], places: [u32; 8]) -> [u32; 8] {
        places.map(|place| values[place as usize % 8])
    }

    /// The places of the bits of `mask`, packed at the start. The other lanes are below 8 too.
    #[inline(always)]
    fn places(self, mask: u8) -> [u32; 8] {
        BYTE_PLACES[usize::from(mask)].map(u32::from)
    }

    /// The values outside `mask`, and then those in it.
    #[inline(always)]
    fn split(self, values: [u64; 4], mask: u8) -> [u64; 4] {
        cast(self.permute(cast(values), SPLITS[usize::from(mask % 16)]))
    }

    /// The lowest byte of each of `values`, then the next byte of each, and so on. One that does not fit gives anything.
    /// There may be as many planes as `N` has bytes.
    #[inline(always)]
    fn byte_planes<const PLANES: usize, N: Number>(self, values: &[N; 32]) -> [[u8; 32]; PLANES] {
        from_fn(|plane| from_fn(|lane| (values[lane].wide() >> (8 * plane)) as u8))
    }

    /// The entry that the low four bits of each of `places` name. The first 16 places use the first of the `tables`, and
    /// the others the second. A place of 128 or more gives anything.
    #[inline(always)]
    fn look_up(self, tables: [[u8; 16]; 2], places: [u8; 32]) -> [u8; 32] {
        from_fn(|lane| tables[lane / 16][usize::from(places[lane] % 16)])
    }

    /// `bytes` wherever `a` and `b` agree, and 0 elsewhere.
    #[inline(always)]
    fn keep_if_equal(self, mut bytes: [u8; 32], a: [u8; 32], b: [u8; 32]) -> [u8; 32] {
        // An `if` here becomes a branch for each byte.
        for lane in 0..32 {
            bytes[lane] &= u8::from(a[lane] == b[lane]).wrapping_neg();
        }
        bytes
    }

    /// The sum of each eight bytes.
    #[inline(always)]
    fn sum_bytes(self, bytes: [u8; 32]) -> [u64; 4] {
        from_fn(|word| bytes[8 * word..][..8].iter().map(|&byte| u64::from(byte)).sum())
    }

    /// Reads the last `lens` bytes of four windows as numbers, in `PARTS` parts of 8 bytes. No length may be over that.
    ///
    /// A whole number may have a minus sign, and must have a digit and no leading 0. Any other is only digits.
    #[inline(always)]
    fn read_words<const PARTS: usize>(self, windows: [&[u8; 32]; 4], lens: [u64; 4], is_whole: bool) -> FourWords {
        let mut four = FourWords::default();
        for (lane, window) in windows.into_iter().enumerate() {
            let first = |len: u64| window[(32 - len as usize) % 32];
            let is_negative = is_whole & (lens[lane] > 0) & (first(lens[lane]) == b'-');
            let len = lens[lane] - u64::from(is_negative);
            let is_wrong = is_whole & ((len == 0) | (len > 1) & (first(len) == b'0')) | (len > 19);
            four.signs[lane] = u64::from(is_negative).wrapping_neg();
            four.faults[lane] = u64::from(is_wrong);
            for part in (0..PARTS).rev() {
                let earlier = u64::MAX.unbounded_shr(8 * len.saturating_sub(8 * part as u64) as u32);
                let digits = (u64::from_le_bytes(window.as_chunks().0[3 - part]) ^ 0x3030_3030_3030_3030) & !earlier;
                // This sets the top bit of each byte that is over 9.
                four.faults[lane] |= (digits.wrapping_add(0x7676_7676_7676_7676) | digits) & 0x8080_8080_8080_8080;
                let twos = digits.wrapping_mul(10).wrapping_add(digits >> 8) & 0x00ff_00ff_00ff_00ff;
                let fours = twos.wrapping_mul(100).wrapping_add(twos >> 16) & 0x0000_ffff_0000_ffff;
                let eight = u64::from(fours as u32) * 10_000 + (fours >> 32);
                four.magnitudes[lane] = four.magnitudes[lane].wrapping_mul(100_000_000).wrapping_add(eight);
            }
        }
        four
    }

    /// Montgomery's product: `a × b / 2^32` modulo `modulus`, as a number below twice the modulus.
    ///
    /// `inverse × modulus` must be −1 modulo 2^32. The modulus must be below 2^30, and `a` and `b` below twice it.
    #[inline(always)]
    fn montgomery(self, a: [u32; 8], b: [u32; 8], modulus: u32, inverse: u32) -> [u32; 8] {
        from_fn(|lane| {
            let product = u64::from(a[lane]) * u64::from(b[lane]);
            ((product + u64::from((product as u32).wrapping_mul(inverse)) * u64::from(modulus)) >> 32) as u32
        })
    }

    /// The columns of `rows`.
    #[inline(always)]
    fn transpose(self, rows: [[u32; 8]; 8]) -> [[u32; 8]; 8] {
        from_fn(|column| from_fn(|row| rows[row][column]))
    }
}
