//! A scalar model of the instructions, for tests.

use bytemuck::{Pod, cast};

use super::instructions::{Instructions, Vector};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Model;

/// Like `array::from_fn`, which with debug assertions makes a call for every lane.
fn from_fn<T: Pod, const LANES: usize>(mut value: impl FnMut(usize) -> T) -> [T; LANES] {
    let mut lanes = [T::zeroed(); LANES];
    lanes.iter_mut().enumerate().for_each(|(lane, own)| *own = value(lane));
    lanes
}

fn each_lane<T: Pod, const LANES: usize>(a: Vector, b: Vector, operation: impl Fn(T, T) -> T) -> Vector {
    let [a, b]: [[T; LANES]; 2] = cast([a, b]);
    cast::<[T; LANES], _>(from_fn(|lane| operation(a[lane], b[lane])))
}

fn mask(a: Vector, b: Vector, holds: impl Fn(u8, u8) -> bool) -> u64 {
    (0..64).map(|lane| u64::from(holds(a[lane], b[lane])) << lane).sum()
}

// The kernel's loops are inlined, and they would take long to compile with all of this in them.
impl Instructions for Model {
    #[inline(never)]
    fn add_epi8(self, a: Vector, b: Vector) -> Vector {
        each_lane::<_, 64>(a, b, u8::wrapping_add)
    }

    #[inline(never)]
    fn add_epi16(self, a: Vector, b: Vector) -> Vector {
        each_lane::<_, 32>(a, b, u16::wrapping_add)
    }

    #[inline(never)]
    fn add_epi32(self, a: Vector, b: Vector) -> Vector {
        each_lane::<_, 16>(a, b, u32::wrapping_add)
    }

    #[inline(never)]
    fn add_epi64(self, a: Vector, b: Vector) -> Vector {
        each_lane::<_, 8>(a, b, u64::wrapping_add)
    }

    #[inline(never)]
    fn and_si512(self, a: Vector, b: Vector) -> Vector {
        each_lane::<u64, 8>(a, b, |a, b| a & b)
    }

    #[inline(never)]
    fn or_si512(self, a: Vector, b: Vector) -> Vector {
        each_lane::<u64, 8>(a, b, |a, b| a | b)
    }

    #[inline(never)]
    fn xor_si512(self, a: Vector, b: Vector) -> Vector {
        each_lane::<u64, 8>(a, b, |a, b| a ^ b)
    }

    #[inline(never)]
    fn min_epu8(self, a: Vector, b: Vector) -> Vector {
        each_lane::<_, 64>(a, b, u8::min)
    }

    #[inline(never)]
    fn subs_epu8(self, a: Vector, b: Vector) -> Vector {
        each_lane::<_, 64>(a, b, u8::saturating_sub)
    }

    #[inline(never)]
    fn andnot_si512(self, a: Vector, b: Vector) -> Vector {
        each_lane::<u64, 8>(a, b, |a, b| !a & b)
    }

    #[inline(never)]
    fn srlv_epi64(self, a: Vector, counts: Vector) -> Vector {
        each_lane::<u64, 8>(a, counts, |a, count| if count < 64 { a >> count } else { 0 })
    }

    #[inline(never)]
    fn sllv_epi64(self, a: Vector, counts: Vector) -> Vector {
        each_lane::<u64, 8>(a, counts, |a, count| if count < 64 { a << count } else { 0 })
    }

    #[inline(never)]
    fn mul_epu32(self, a: Vector, b: Vector) -> Vector {
        each_lane::<u64, 8>(a, b, |a, b| (a & 0xffff_ffff) * (b & 0xffff_ffff))
    }

    #[inline(never)]
    fn maddubs_epi16(self, a: Vector, b: Vector) -> Vector {
        each_lane::<[u8; 2], 32>(a, b, |a, b| {
            let product = |at: usize| i16::from(a[at]) * i16::from(b[at] as i8);
            product(0).saturating_add(product(1)).to_le_bytes()
        })
    }

    #[inline(never)]
    fn madd_epi16(self, a: Vector, b: Vector) -> Vector {
        each_lane::<[i16; 2], 16>(a, b, |a, b| {
            let product = |at: usize| i32::from(a[at]) * i32::from(b[at]);
            cast(product(0).wrapping_add(product(1)))
        })
    }

    #[inline(never)]
    fn cmpeq_epi8_mask(self, a: Vector, b: Vector) -> u64 {
        mask(a, b, |a, b| a == b)
    }

    #[inline(never)]
    fn cmple_epu8_mask(self, a: Vector, b: Vector) -> u64 {
        mask(a, b, |a, b| a <= b)
    }

    #[inline(never)]
    fn test_epi8_mask(self, a: Vector, b: Vector) -> u64 {
        mask(a, b, |a, b| a & b != 0)
    }

    #[inline(never)]
    fn testn_epi64_mask(self, a: Vector, b: Vector) -> u8 {
        let [a, b]: [[u64; 8]; 2] = cast([a, b]);
        (0..8).map(|lane| u8::from(a[lane] & b[lane] == 0) << lane).sum()
    }

    #[inline(never)]
    fn maskz_mov_epi64(self, mask: u8, a: Vector) -> Vector {
        from_fn(|lane| if mask >> (lane / 8) & 1 == 1 { a[lane] } else { 0 })
    }

    #[inline(never)]
    fn mask_blend_epi8(self, mask: u64, a: Vector, b: Vector) -> Vector {
        from_fn(|lane| if mask >> lane & 1 == 1 { b[lane] } else { a[lane] })
    }

    #[inline(never)]
    fn maskz_compress_epi8(self, mask: u64, a: Vector) -> Vector {
        let mut kept = (0..64).filter(|lane| mask >> lane & 1 == 1);
        from_fn(|_| kept.next().map_or(0, |lane| a[lane]))
    }

    #[inline(never)]
    fn permutexvar_epi8(self, places: Vector, table: Vector) -> Vector {
        from_fn(|lane| table[usize::from(places[lane] % 64)])
    }

    #[inline(never)]
    fn permutex2var_epi8(self, low: Vector, places: Vector, high: Vector) -> Vector {
        from_fn(|lane| [&low, &high][usize::from(places[lane] / 64 % 2)][usize::from(places[lane] % 64)])
    }

    #[inline(never)]
    fn pext_u64(self, a: u64, mask: u64) -> u64 {
        (0..64).rev().filter(|bit| mask >> bit & 1 == 1).fold(0, |packed, bit| packed << 1 | a >> bit & 1)
    }
}
