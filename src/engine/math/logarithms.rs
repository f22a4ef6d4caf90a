//! Discrete logarithms modulo the prime, which turn a product of small numbers into a sum.
//!
//! Every number but 0 is a power of 5 modulo the prime, and its logarithm is that exponent.

use super::modular::{self, MODULUS};

const BASE: u32 = 5;
/// Logarithms are taken modulo this, since the powers repeat with this period.
pub const PERIOD: u32 = MODULUS - 1;
/// The largest number that [`LOGARITHMS`] has.
pub const MOST: usize = 1024;

/// Those of 2, 3, 5, 7 and so on. Finding them takes the compiler too long, so it only checks them.
#[rustfmt::skip]
const OF_PRIMES: [u32; 172] = [
    381838282, 884237698, 1, 936544532, 649233168, 144547565, 895459693, 701153241, 82047235, 347375814, 198670980,
    289190395, 802264261, 24616936, 730741137, 616590335, 178404868, 234516540, 351358075, 557546595, 559624399,
    414776906, 809672376, 689565125, 993378125, 495914368, 991051336, 326036185, 525353314, 429750477, 155622902,
    26958408, 540374100, 293399235, 109607515, 468364065, 967234449, 238291131, 98758628, 328851128, 492996069,
    546888614, 366164793, 23539458, 829772542, 912024915, 437098732, 768794522, 342799273, 566661897, 924677391,
    732754158, 733768720, 241119035, 17661842, 872301485, 298959763, 462560014, 31035300, 345578910, 82704431,
    912101836, 235180417, 800796434, 489302579, 145590444, 602268191, 319223134, 312731484, 329982019, 533507235,
    366249874, 368582295, 624185975, 18654643, 970055489, 720569060, 648104085, 574882870, 324474452, 247548773,
    485092561, 22572234, 946054688, 340871020, 129669796, 977541982, 761838722, 475803029, 919505556, 410804030,
    146327964, 727424537, 687842587, 615613462, 192803239, 734145295, 486914916, 636072233, 794831137, 659991722,
    377246546, 427073348, 835310771, 678916854, 298408322, 195024716, 708296745, 696897442, 748641546, 986766785,
    307293942, 368755462, 314280758, 385696585, 81412879, 158329748, 614024899, 443555346, 342531174, 491028875,
    247787358, 936414888, 656202916, 957940143, 421457424, 696576885, 544104739, 978569639, 921332824, 114605847,
    695101199, 709275566, 539586166, 319462292, 518957057, 791579360, 270431985, 941189873, 378740433, 171504504,
    607079689, 891734457, 689646277, 613043530, 164451860, 516096998, 241952849, 239248300, 937618645, 403193844,
    903509641, 991122233, 310672493, 668881664, 700685266, 492514271, 798432364, 889171523, 630233002, 964453890,
    772408781, 815035131, 962094621, 545661558, 331110272, 728364560, 65098646, 990413208, 670997695, 562388206,
    434469469,
];

/// The logarithm of each number from 1 on, at that index.
pub const LOGARITHMS: [u32; MOST + 1] = {
    let mut logarithms = [0; _];
    let mut primes = 0;
    let mut number = 2;
    while number <= MOST {
        let mut factor = 2;
        while factor * factor <= number && number % factor != 0 {
            factor += 1;
        }
        if factor * factor <= number {
            logarithms[number] = (logarithms[factor] + logarithms[number / factor]) % PERIOD;
        } else {
            assert!(modular::power(BASE, OF_PRIMES[primes]) == number as u32);
            logarithms[number] = OF_PRIMES[primes];
            primes += 1;
        }
        number += 1;
    }
    logarithms
};

/// An exponent has three digits of this many bits.
const DIGIT_BITS: usize = 10;

/// For each of those digits, the power that each of its values stands for.
static POWERS: [[u32; 1 << DIGIT_BITS]; 3] = {
    let mut powers = [[1; _]; _];
    let mut digit = 0;
    while digit < powers.len() {
        let unit = modular::power(BASE, 1 << (DIGIT_BITS * digit));
        let mut value = 1;
        while value < 1 << DIGIT_BITS {
            powers[digit][value] = modular::mul(powers[digit][value - 1], unit);
            value += 1;
        }
        digit += 1;
    }
    powers
};

/// The number that has this `logarithm`.
#[inline(always)]
pub fn antilogarithm(logarithm: u64) -> u32 {
    let exponent = (logarithm % u64::from(PERIOD)) as usize;
    let power = |digit: usize| POWERS[digit][(exponent >> (DIGIT_BITS * digit)) % (1 << DIGIT_BITS)];
    modular::mul(modular::mul(power(0), power(1)), power(2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_of_logarithms_give_the_factorials() {
        let mut factorial = 1;
        let mut sum = 0;
        for (number, &logarithm) in (1..).zip(&LOGARITHMS[1..]) {
            factorial = factorial * number % 1_000_000_007;
            sum += u64::from(logarithm);
            assert_eq!(u64::from(antilogarithm(logarithm.into())), number);
            assert_eq!(u64::from(antilogarithm(sum)), factorial);
        }
    }
}
