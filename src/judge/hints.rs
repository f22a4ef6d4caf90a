//! What a wrong output has in common with the right one, whatever the problem.

use bigdecimal::num_bigint::BigInt;

use super::check::Tolerance;
use crate::engine::scan::token::quote;

/// A number with more digits is treated as a plain word.
const MOST_DIGITS: usize = 2000;
const IMPRECISE: &str = "only the later digits differ: print more of them, or allow for it with --tolerance";
const UNREDUCED: &str = "a reduction is missing, or leaves a negative remainder";
/// Each modulus with its name, the id of the hint, and the cause of the mistake.
const MODULI: [(u128, &str, &str, &str); 4] = [
    (1_000_000_007, "10^9 + 7", "right-modulo-prime", UNREDUCED),
    (998_244_353, "998244353", "right-modulo-prime", UNREDUCED),
    (1 << 64, "2^64", "overflow-64", "a 64-bit integer overflows"),
    (1 << 32, "2^32", "overflow-32", "a 32-bit integer overflows"),
];

#[derive(Debug, Clone)]
pub struct Hint {
    /// A stable name.
    pub id: &'static str,
    pub advice: String,
}

pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

fn integer(word: &[u8]) -> Option<BigInt> {
    BigInt::parse_bytes(Some(word).filter(|word| word.len() <= MOST_DIGITS && !word.contains(&b'_'))?, 10)
}

fn are_congruent([right, found]: [&[u8]; 2], modulus: u128) -> bool {
    let both = integer(right).zip(integer(found));
    both.is_some_and(|(right, found)| right != found && (right - found) % modulus == BigInt::ZERO)
}

fn are_close(pair: [&[u8]; 2]) -> bool {
    let has_decimals = pair.iter().any(|word| word.iter().any(|byte| b".eE".contains(byte)));
    has_decimals && Tolerance { absolute: 1e-5, relative: 1e-5 }.admits(pair)
}

/// The first word that is left over, if the right ones are all there in order. Extra numbers alone could be chance.
fn extra_word<'a>(expected: &[u8], output: &'a [u8]) -> Option<&'a [u8]> {
    let mut right = words(expected).peekable();
    let mut extra = None;
    for word in words(output) {
        // A prompt or a label may run into the answer.
        let before = right.peek().and_then(|right| word.strip_suffix(*right));
        let before = before.filter(|before| matches!(before, [] | [.., b':' | b'=' | b'>' | b'?']));
        before.and_then(|_| right.next());
        extra = extra.or(Some(before.unwrap_or(word)).filter(|rest| rest.iter().any(u8::is_ascii_alphabetic)));
    }
    extra.filter(|_| right.peek().is_none())
}

/// A hint that explains every difference.
pub fn compare_words(expected: &[u8], output: &[u8]) -> Option<Hint> {
    let [right, found] = [expected, output].map(|text| words(text).count());
    let differing = || words(expected).zip(words(output)).filter(|(right, found)| right != found).map(<[_; 2]>::from);
    let all =
        |holds: &dyn Fn([&[u8]; 2]) -> bool| right == found && differing().next().is_some() && differing().all(holds);
    let modulus = MODULI.iter().find(|(modulus, ..)| all(&|pair| are_congruent(pair, *modulus)));
    let (id, advice) = match modulus {
        _ if right == 0 => return None,
        _ if found == 0 => ("no-output", "it prints nothing: the answer must go to standard output".to_owned()),
        Some(&(_, name, id, cause)) => (id, format!("the answer is right modulo {name}: {cause}")),
        _ if all(&|[right, found]| right.eq_ignore_ascii_case(found)) => {
            ("letter-case", "only the letter case differs".to_owned())
        }
        _ if all(&are_close) => ("precision", IMPRECISE.to_owned()),
        _ => {
            let word = quote(extra_word(expected, output)?);
            let advice =
                format!("the right answers are there, among extra words such as {word}: print only the answers");
            ("extra-words", advice)
        }
    };
    Some(Hint { id, advice })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_hint_needs_every_difference_to_fit_it() {
        for (expected, output, id) in [
            ("5 7", "1000000012 7", Some("right-modulo-prime")),
            ("1000000006", "-1", Some("right-modulo-prime")),
            ("5 7", "1000000012 8", None),
            ("3000000000 1", "-1294967296 1", Some("overflow-32")),
            ("18446744073709551617", "1", Some("overflow-64")),
            ("5", "05", None),
            ("YES NO", "Yes NO", Some("letter-case")),
            ("YES NO", "Yes YES", None),
            ("5", " \n", Some("no-output")),
            ("5 7", "Case 1: 5 Case 2: 7", Some("extra-words")),
            ("5", "n=5", Some("extra-words")),
            ("5 7", "Case 1: 5 Case 2: 8", None),
            ("0", "1 0", None),
            ("5", "15", None),
            ("0.3333333", "0.333333", Some("precision")),
            ("1000000", "1000001", None),
            ("", "5", None),
        ] {
            let hint = super::compare_words(expected.as_bytes(), output.as_bytes());
            assert_eq!(hint.map(|hint| hint.id), id, "{expected:?} and {output:?}");
        }
    }
}
