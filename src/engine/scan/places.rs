//! Where the numbers of a strip end, as a list, made with no branch on each number.
//!
//! The ends of `12 3 45 ` are the mask `0b1001_0100`, which a table turns into the places 2, 4 and 7.
//! Four places are always stored, and the list grows only by the mask's count of bits.

use super::lanes::{END_PLACES, Tail};
use super::strips::{BEHIND, BLOCKS, STRIP, Strip};

/// Every entry, used or not, is at most `STRIP`. Reading text there needs no check.
pub struct Places {
    places: [u16; STRIP + 128],
    len: usize,
    /// The most in any block.
    densest: usize,
}

impl Places {
    pub const EMPTY: Self = Self { places: [0; STRIP + 128], len: 0, densest: 0 };

    pub fn count(&self) -> usize {
        self.len
    }

    /// Lists the bits of `ends`, a little-endian mask for each block, in which no two are adjacent.
    #[inline(always)]
    pub fn list(&mut self, strip: &Strip, ends: &[[u8; 8]]) {
        // Choose the method by the density of the previous strip.
        match self.densest {
            ..=4 => self.list_sparse::<4>(strip, ends),
            5..=6 => self.list_sparse::<6>(strip, ends),
            _ if self.len <= 7 * BLOCKS => self.list_sparse::<8>(strip, ends),
            _ => self.list_sparse::<0>(strip, ends),
        }
    }

    /// A block of up to `FEW` ends gets that many places, whether it has them or not.
    #[inline(always)]
    fn list_sparse<const FEW: usize>(&mut self, strip: &Strip, ends: &[[u8; 8]]) {
        let mut len = 0;
        let mut densest = 0;
        for (block, bytes) in ends[..ends.len().min(BLOCKS)].iter().enumerate() {
            strip.prefetch(block);
            let room = self.places[len % STRIP..].first_chunk_mut().expect("there is room for a block");
            let start = 64 * block as u16;
            let ends = u64::from_le_bytes(*bytes);
            debug_assert_eq!(ends & ends >> 1, 0, "a digit lies between any two ends");
            let count = if FEW > 0 && ends.count_ones() as usize <= FEW {
                list_bit_by_bit::<FEW>(ends, start, room)
            } else {
                list_byte_by_byte(bytes, start, room)
            };
            (len, densest) = (len + count, if FEW > 0 { densest.max(count) } else { 8 });
        }
        (self.len, self.densest) = (len, densest);
    }

    /// The most bytes from one end to the next, or from the strip's start to the first.
    #[inline(always)]
    pub fn widest_gap(&self) -> u16 {
        let places = &self.places[..self.len];
        let mut widest = places.first().map_or(0, |first| first + 1);
        for (place, next) in places.iter().zip(&self.places[1..self.len.max(1)]) {
            widest = widest.max(next - place);
        }
        widest
    }

    /// What ends `BACK` bytes before each place, four places at a time. The last four may hold extra ones.
    #[inline(always)]
    pub fn tails<'a, const BACK: usize>(&'a self, strip: &'a Strip) -> impl Iterator<Item = [Tail<'a>; 4]> {
        const { assert!(BACK + 16 <= BEHIND) };
        let text = strip.bytes.as_ptr();
        let tail = move |previous: u16, place: u16| {
            let previous = usize::from(previous);
            let place = usize::from(place);
            debug_assert!(previous <= STRIP && place <= STRIP);
            debug_assert!(BEHIND - BACK + place <= strip.bytes.len());
            debug_assert!(NO_DIGITS + place - previous - BACK + 16 <= FLOORS.len());
            // SAFETY: both places are at most `STRIP`. So the text ends within the strip, and starts
            // within the `BEHIND` bytes before it at the earliest. `FLOORS` has a row for every distance.
            unsafe {
                let floor = &*FLOORS.as_ptr().add(NO_DIGITS + place - previous - BACK).cast();
                Tail { text: &*text.add(BEHIND - BACK - 16 + place).cast(), floor }
            }
        };
        let fours = self.places[..self.len.next_multiple_of(4)].as_chunks::<4>().0;
        let mut last = 0;
        fours
            .iter()
            .map(move |&[a, b, c, d]| [tail(std::mem::replace(&mut last, d), a), tail(a, b), tail(b, c), tail(c, d)])
    }
}

const NO_DIGITS: usize = STRIP + BEHIND;

/// The 16 bytes from `NO_DIGITS + n` on let the last `n` bytes of a tail through. A distance can
/// index this with no clamping, even the negative one to an unused place.
static FLOORS: [u8; NO_DIGITS + 16 + STRIP] = {
    let mut floors = [b'0'; NO_DIGITS + 16 + STRIP];
    let mut at = 0;
    while at < NO_DIGITS + 16 {
        floors[at] = u8::MAX;
        at += 1;
    }
    floors
};

#[inline(always)]
fn list_bit_by_bit<const FEW: usize>(mut ends: u64, start: u16, room: &mut [u16; 128]) -> usize {
    let count = ends.count_ones() as usize;
    for place in &mut room[..FEW] {
        // SAFETY: it is a plain store through a reference. Being volatile keeps the compiler from
        // packing them into a vector, which takes longer than storing them.
        unsafe { std::ptr::write_volatile(place, start + ends.trailing_zeros() as u16) };
        ends &= ends.wrapping_sub(1);
    }
    count
}

const EACH_LANE: u64 = 0x0001_0001_0001_0001;

/// [`END_PLACES`] for each of a block's eight bytes of mask.
static PLACES_IN_BLOCK: [[u64; 256]; 8] = {
    let mut table = [END_PLACES; 8];
    let mut entry = 0;
    while entry < 8 * 256 {
        table[entry / 256][entry % 256] += (entry / 256 * 8) as u64 * EACH_LANE;
        entry += 1;
    }
    table
};

#[inline(always)]
fn list_byte_by_byte(ends: &[u8; 8], start: u16, room: &mut [u16; 128]) -> usize {
    let mut len = 0;
    let start = u64::from(start) * EACH_LANE;
    for (places, &ends) in PLACES_IN_BLOCK.iter().zip(ends) {
        let mut four: [u16; 4] = bytemuck::cast(places[usize::from(ends)] + start);
        if cfg!(target_endian = "big") {
            four.reverse();
        }
        room[len..][..4].copy_from_slice(&four);
        len += ends.count_ones() as usize;
    }
    len
}
