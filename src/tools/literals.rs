//! The strings and numbers that a program's source spells out. A mistake often hides where one of them is in the input.

const LONGEST: usize = 80;

/// The text of each string, character and number in `source`, whatever its language. Comments are not told from code,
/// since a wrong find costs only a few tests.
pub fn literals(source: &[u8]) -> Vec<Vec<u8>> {
    let mut found = Vec::new();
    for mut rest in source
        .split(|&byte| byte == b'\n')
        .filter(|line| !line.starts_with(b"#include") && !line.starts_with(b"#pragma"))
    {
        while let Some((&first, after)) = rest.split_first() {
            let is_word =
                |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || *byte == b'.' && first.is_ascii_digit();
            let mut len = rest.iter().take_while(|byte| is_word(byte)).count().max(1);
            if first.is_ascii_digit() {
                found.push(number(&rest[..len]));
            } else if b"\"'".contains(&first)
                && let Some(end) = (0..after.len()).find(|&end| after[end] == first && !after[..end].ends_with(b"\\"))
            {
                found.push(after[..end].to_vec());
                len = end + 2;
            }
            rest = &rest[len..];
        }
    }
    found.retain(|text| (1..=LONGEST).contains(&text.len()));
    found
}

/// A number as a test would have it: `1e5` is `100000`, and `7LL` is `7`.
fn number(text: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(text).replace('_', "");
    let digits = text.trim_end_matches(['l', 'L', 'u', 'U']);
    let hexadecimal = digits.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
    let float = || digits.parse::<f64>().ok().filter(|&value| value < 1e19).map(|value| value.to_string());
    hexadecimal.or(digits.parse().ok()).map(|value| value.to_string()).or_else(float).unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn strings_characters_and_numbers_are_found() {
        let source = b"#include \"a.h\"\nif (s2 == \"pea soup\" && c != '#' && n < 1e5 + 7LL) x = 0x10 * 2.5; // it's";
        let found = super::literals(source).into_iter().map(|text| String::from_utf8(text).unwrap());
        assert_eq!(Vec::from_iter(found), ["pea soup", "#", "100000", "7", "16", "2.5"]);
    }
}
