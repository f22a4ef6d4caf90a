//! The real instructions.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::instructions::{Instructions, Vector};
use super::text::Avx512;
use crate::engine::lanes::avx2::Avx2;

/// Proof that the processor has AVX-512 F, BW, VL, VBMI and VBMI2, and all that [`Avx2`] proves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Native(());

impl Avx512<Native, Avx2> {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2");
        Avx2::detect().filter(|_| present).map(|narrow| Self { instructions: Native(()), narrow })
    }
}

impl Native {
    /// Runs `work`, compiled for these instructions as far as it is inlined.
    #[inline(always)]
    pub fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        debug_assert!(Avx512::detect().is_some(), "only `detect` may make the proof");
        // SAFETY: `self` proves that the instructions exist.
        unsafe { enabled(work) }
    }
}

macro_rules! intrinsics {
    ($($intrinsic:ident as $name:ident($($argument:ident: $kind:ty),*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $kind),*) -> $result {
            // SAFETY: `self` proves that the instruction exists.
            cast(unsafe { $intrinsic($(cast($argument)),*) })
        }
    )*};
}

impl Instructions for Native {
    intrinsics! {
        _mm512_add_epi8 as add_epi8(a: Vector, b: Vector) -> Vector;
        _mm512_add_epi16 as add_epi16(a: Vector, b: Vector) -> Vector;
        _mm512_add_epi32 as add_epi32(a: Vector, b: Vector) -> Vector;
        _mm512_add_epi64 as add_epi64(a: Vector, b: Vector) -> Vector;
        _mm512_and_si512 as and_si512(a: Vector, b: Vector) -> Vector;
        _mm512_or_si512 as or_si512(a: Vector, b: Vector) -> Vector;
        _mm512_xor_si512 as xor_si512(a: Vector, b: Vector) -> Vector;
        _mm512_min_epu8 as min_epu8(a: Vector, b: Vector) -> Vector;
        _mm512_subs_epu8 as subs_epu8(a: Vector, b: Vector) -> Vector;
        _mm512_andnot_si512 as andnot_si512(a: Vector, b: Vector) -> Vector;
        _mm512_srlv_epi64 as srlv_epi64(a: Vector, counts: Vector) -> Vector;
        _mm512_sllv_epi64 as sllv_epi64(a: Vector, counts: Vector) -> Vector;
        _mm512_mul_epu32 as mul_epu32(a: Vector, b: Vector) -> Vector;
        _mm512_maddubs_epi16 as maddubs_epi16(a: Vector, b: Vector) -> Vector;
        _mm512_madd_epi16 as madd_epi16(a: Vector, b: Vector) -> Vector;
        _mm512_cmpeq_epi8_mask as cmpeq_epi8_mask(a: Vector, b: Vector) -> u64;
        _mm512_cmple_epu8_mask as cmple_epu8_mask(a: Vector, b: Vector) -> u64;
        _mm512_test_epi8_mask as test_epi8_mask(a: Vector, b: Vector) -> u64;
        _mm512_testn_epi64_mask as testn_epi64_mask(a: Vector, b: Vector) -> u8;
        _mm512_maskz_mov_epi64 as maskz_mov_epi64(mask: u8, a: Vector) -> Vector;
        _mm512_mask_blend_epi8 as mask_blend_epi8(mask: u64, a: Vector, b: Vector) -> Vector;
        _mm512_maskz_compress_epi8 as maskz_compress_epi8(mask: u64, a: Vector) -> Vector;
        _mm512_permutexvar_epi8 as permutexvar_epi8(places: Vector, table: Vector) -> Vector;
        _mm512_permutex2var_epi8 as permutex2var_epi8(low: Vector, places: Vector, high: Vector) -> Vector;
        _pext_u64 as pext_u64(a: u64, mask: u64) -> u64;
    }
}
