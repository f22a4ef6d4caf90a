//! Arithmetic modulo the prime 1,000,000,007.

/// The prime that counts are reduced by.
pub const MODULUS: u32 = 1_000_000_007;

/// `a × b`, reduced.
#[inline(always)]
pub const fn mul(a: u32, b: u32) -> u32 {
    (a as u64 * b as u64 % MODULUS as u64) as u32
}

/// `base` to the power of `exponent`, reduced.
pub const fn power(mut base: u32, mut exponent: u32) -> u32 {
    let mut power = 1;
    while exponent > 0 {
        if exponent % 2 == 1 {
            power = mul(power, base);
        }
        (base, exponent) = (mul(base, base), exponent / 2);
    }
    power
}

/// The inverse of `value`, by Fermat's little theorem.
pub const fn inverse(value: u32) -> u32 {
    power(value, MODULUS - 2)
}

/// `first` times the product of `factor` over `items`, in four chains that the processor can overlap.
#[inline(always)]
pub fn product<T: Copy>(first: u32, items: &[T], factor: impl Fn(T) -> u32) -> u32 {
    let (fours, rest) = items.as_chunks::<4>();
    let rest = rest.iter().fold(first, |product, &item| mul(product, factor(item)));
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
