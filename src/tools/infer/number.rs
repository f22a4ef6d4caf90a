//! Numbers of a test in fixed point, and the round numbers that setters choose as bounds.

/// Stands for 1. Integers, floats and the lengths of words are all held in this scale, so that rules can compare them.
pub const UNIT: i128 = 1_000_000_000;
const PLACES: usize = 9;
/// A longer integer is taken for a word of digits.
pub const MOST_DIGITS: usize = 27;

/// A word that a script can read with `INT` or `FLOAT`.
#[derive(Debug, Clone, Copy)]
pub struct Number {
    /// It is cut off after nine decimals.
    pub value: i128,
    pub decimals: usize,
    pub is_integer: bool,
    pub has_exponent: bool,
}

fn is_natural(digits: &[u8]) -> bool {
    digits.iter().all(u8::is_ascii_digit) && matches!(digits, [_] | [b'1'..=b'9', ..])
}

impl Number {
    pub fn parse(word: &[u8]) -> Option<Self> {
        let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let sum = |digits: &[u8]| digits.iter().fold(0, |sum, digit| 10 * sum + i128::from(digit - b'0'));
        let unsigned = word.strip_prefix(b"-").unwrap_or(word);
        let (whole, rest) = unsigned.split_at(digits(unsigned));
        let (decimals, rest) = match rest {
            [b'.', after @ ..] if digits(after) > 0 => after.split_at(digits(after)),
            _ => (&[][..], rest),
        };
        (is_natural(whole) && whole.len() <= MOST_DIGITS).then_some(())?;
        let size = match rest {
            [] => {
                let kept = &decimals[..decimals.len().min(PLACES)];
                sum(whole) * UNIT + sum(kept) * i128::from(10u32.pow((PLACES - kept.len()) as u32))
            }
            [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] if is_natural(exponent) => {
                let size: f64 = fast_float2::parse(unsigned).ok().filter(|&size| size < 1e27)?;
                (size * UNIT as f64) as i128
            }
            _ => return None,
        };
        Some(Self {
            value: if unsigned.len() < word.len() { -size } else { size },
            decimals: decimals.len(),
            is_integer: whole.len() == unsigned.len() && word != b"-0",
            has_exponent: !rest.is_empty(),
        })
    }

    /// The least and the greatest value that it can have.
    pub fn range(self) -> [i128; 2] {
        let error = match self.has_exponent {
            true => 1 + self.value.abs() / (1 << 50),
            false => i128::from(self.decimals > PLACES),
        };
        [self.value - error, self.value + error]
    }
}

/// `value` in full, with at least so many `decimals`.
pub fn in_full(value: i128, decimals: usize) -> String {
    let sign = if value < 0 { "-" } else { "" };
    let fraction = format!("{:09}", value.abs() % UNIT);
    let fraction = format!("{:0<decimals$}", fraction.trim_end_matches('0'));
    let point = if fraction.is_empty() { "" } else { "." };
    format!("{sign}{}{point}{fraction}", value.abs() / UNIT)
}

/// `value` as a setter writes it, such as `2*10^5` or `2^31 - 1`.
pub fn spelt(value: i128) -> String {
    let text = in_full(value, 0);
    let size = (value / UNIT).unsigned_abs();
    let sign = if value < 0 { "-" } else { "" };
    let zeros = text.len() - text.trim_end_matches('0').len();
    match size / 10u128.pow(zeros as u32) {
        _ if value % UNIT != 0 || size < 100_000 => text,
        1 => format!("{sign}10^{zeros}"),
        2..=9 => format!("{}*10^{zeros}", &text[..text.len() - zeros]),
        _ if size.is_power_of_two() => format!("{sign}2^{}", size.ilog2()),
        _ if (size + 1).is_power_of_two() && value > 0 => format!("2^{} - 1", size.ilog2() + 1),
        _ => text,
    }
}

fn multiples(factors: impl Iterator<Item = i128> + Clone) -> Vec<i128> {
    let powers = (0..MOST_DIGITS as u32 - 1).map(|zeros| UNIT * 10i128.pow(zeros));
    powers.flat_map(|power| factors.clone().map(move |factor| factor * power)).collect()
}

/// Lists of positive numbers, each in rising order. Each list is less round than the one before.
pub fn ladders() -> [Vec<i128>; 4] {
    let of_two = (15..=64).flat_map(|bits| [(1 << bits) - 1, 1 << bits]).map(|value: i128| value * UNIT);
    let mut ladders = [multiples(1..2), multiples([1, 2, 5].into_iter()), multiples(1..10), multiples(10..100)];
    ladders[2].extend(of_two);
    ladders.iter_mut().for_each(|ladder| ladder.sort_unstable());
    ladders
}

/// The roundest number from `value` on that is above it by no more than `slack` times its size.
pub fn round_up(value: i128, slack: f64) -> i128 {
    let size = value.abs();
    let ladders = ladders();
    let is_power = |size: i128| size >= 16 * UNIT && ((size / UNIT) as u128).is_power_of_two();
    let is_round =
        size >= 10 * UNIT && ladders[2].contains(&size) || is_power(size) || is_power(size + UNIT) && size > 100 * UNIT;
    if size % UNIT == 0 && is_round || size == 0 {
        return value;
    }
    let nearest = |ladder: &Vec<i128>| match value > 0 {
        true => ladder.iter().copied().find(|&rung| rung >= size),
        false => ladder.iter().copied().rfind(|&rung| rung <= size).map(|rung| -rung),
    };
    // Only a very round number is worth all of the slack.
    let is_near = |&(level, rung): &(usize, i128)| {
        (rung - value) as f64 <= size as f64 * if level < 2 { slack } else { (slack / 5.0).max(slack.min(0.03)) }
    };
    let near = ladders
        .iter()
        .enumerate()
        .filter_map(|(level, ladder)| Some((level, nearest(ladder)?)))
        .find(is_near)
        .map(|(_, rung)| rung);
    // A float just above 0 must not become 0, which is often forbidden.
    near.unwrap_or(if (-UNIT..0).contains(&value) { value } else { (value + UNIT - 1).div_euclid(UNIT) * UNIT })
}

#[cfg(test)]
mod tests {
    use super::{Number, UNIT, round_up, spelt};

    #[test]
    fn bounds_are_rounded_as_setters_round_them() {
        let rounded = |text: &str, slack| spelt(round_up(Number::parse(text.as_bytes()).unwrap().value, slack));
        let all = [
            ("199871", 0.3, "2*10^5"),
            ("999999937", 0.03, "10^9"),
            ("2147480000", 0.03, "2^31 - 1"),
            ("2496", 0.03, "2500"),
            ("47", 0.0, "47"),
            ("300", 3.0, "300"),
            ("-2019", 0.03, "-2000"),
            ("99.73", 0.03, "100"),
        ];
        for (text, slack, expected) in all {
            assert_eq!(rounded(text, slack), expected);
        }
    }

    #[test]
    fn only_what_a_script_can_read_is_a_number() {
        assert_eq!(Number::parse(b"-2.5e1").unwrap().value, -25 * UNIT);
        for word in ["007", "1.", ".5", "+1", "1e05", "-", "1e99", "1-2", ""] {
            assert!(Number::parse(word.as_bytes()).is_none(), "{word}");
        }
    }
}
