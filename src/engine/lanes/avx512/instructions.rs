//! The instructions that the AVX-512 kernel uses.

pub type Vector = [u8; 64];

/// Each has the name and the arguments of Intel's intrinsic, without `_mm512_`.
pub trait Instructions: Copy {
    fn add_epi8(self, a: Vector, b: Vector) -> Vector;
    fn add_epi16(self, a: Vector, b: Vector) -> Vector;
    fn add_epi32(self, a: Vector, b: Vector) -> Vector;
    fn add_epi64(self, a: Vector, b: Vector) -> Vector;
    fn and_si512(self, a: Vector, b: Vector) -> Vector;
    fn or_si512(self, a: Vector, b: Vector) -> Vector;
    fn xor_si512(self, a: Vector, b: Vector) -> Vector;
    fn min_epu8(self, a: Vector, b: Vector) -> Vector;
    /// Differences that stop at 0.
    fn subs_epu8(self, a: Vector, b: Vector) -> Vector;
    /// `b` without the bits of `a`.
    fn andnot_si512(self, a: Vector, b: Vector) -> Vector;
    fn srlv_epi64(self, a: Vector, counts: Vector) -> Vector;
    fn sllv_epi64(self, a: Vector, counts: Vector) -> Vector;
    /// The products of the lower halves of the 64-bit lanes.
    fn mul_epu32(self, a: Vector, b: Vector) -> Vector;
    /// Multiplies unsigned bytes of `a` by signed ones of `b`, and adds neighbours.
    fn maddubs_epi16(self, a: Vector, b: Vector) -> Vector;
    /// Multiplies signed 16-bit lanes, and adds neighbours.
    fn madd_epi16(self, a: Vector, b: Vector) -> Vector;
    fn cmpeq_epi8_mask(self, a: Vector, b: Vector) -> u64;
    fn cmple_epu8_mask(self, a: Vector, b: Vector) -> u64;
    /// The bytes of `a` and `b` that have a bit in common.
    fn test_epi8_mask(self, a: Vector, b: Vector) -> u64;
    /// The 64-bit lanes of `a` and `b` that have no bit in common.
    fn testn_epi64_mask(self, a: Vector, b: Vector) -> u8;
    /// The 64-bit lanes in `mask`, and zeros elsewhere.
    fn maskz_mov_epi64(self, mask: u8, a: Vector) -> Vector;
    /// The bytes of `b` in `mask`, and those of `a` elsewhere.
    fn mask_blend_epi8(self, mask: u64, a: Vector, b: Vector) -> Vector;
    /// The bytes in `mask`, packed at the start, and then zeros.
    fn maskz_compress_epi8(self, mask: u64, a: Vector) -> Vector;
    /// The bytes of `table` at `places`, modulo 64.
    fn permutexvar_epi8(self, places: Vector, table: Vector) -> Vector;
    /// The bytes of `low` and then `high` at `places`, modulo 128.
    fn permutex2var_epi8(self, low: Vector, places: Vector, high: Vector) -> Vector;
    /// The bits of `a` in `mask`, packed at the low end. This is from BMI2, and is quick on every processor with AVX-512.
    fn pext_u64(self, a: u64, mask: u64) -> u64;
}
