//! Arithmetic modulo the prime 1,000,000,007.

/// The prime that counts are reduced by.
pub const MODULUS: u32 = 1_000_000_007;

/// `a × b`, reduced.
#[inline(always)]
pub fn mul(a: u32, b: u32) -> u32 {
    (u64::from(a) * u64::from(b) % u64::from(MODULUS)) as u32
}

/// The inverse of `value`, by Fermat's little theorem.
pub fn inverse(value: u32) -> u32 {
    (0..u32::BITS).rev().fold(1, |power, bit| {
        let squared = mul(power, power);
        if (MODULUS - 2) >> bit & 1 == 1 { mul(squared, value) } else { squared }
    })
}

/// The product of `factor` over `items`, in four chains that the processor can overlap.
#[inline(always)]
pub fn product<T: Copy>(items: &[T], factor: impl Fn(T) -> u32) -> u32 {
    let (fours, rest) = items.as_chunks::<4>();
    let rest = rest.iter().fold(1, |product, &item| mul(product, factor(item)));
    if fours.is_empty() {
        return rest;
    }
    let mut chains = [rest, 1, 1, 1];
    for four in fours {
        for lane in 0..4 {
            chains[lane] = mul(chains[lane], factor(four[lane]));
        }
    }
    mul(mul(chains[0], chains[1]), mul(chains[2], chains[3]))
}
