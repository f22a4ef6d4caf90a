//! Keeping keys and passwords out of other programs' environments, and out of messages and reports.

use std::ffi::{OsStr, OsString};
use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine as _};
use regex_automata::hybrid::regex::Regex;
use regex_automata::nfa::thompson;
use regex_automata::util::syntax;

use super::lock;

/// A name that has one of these as a word, or as the end of one, is taken to be that of a secret.
const SECRET_WORDS: [&str; 10] =
    ["key", "keys", "password", "passwd", "pass", "passphrase", "secret", "token", "credentials", "authorization"];
/// A shorter value that is only suspected of being a secret, such as `1`, would blot out ordinary text.
const SHORTEST_SUSPECT: usize = 4;
/// Of a longer secret, such as a whole private key, each piece of this many characters is looked for.
const LONGEST_PIECE: usize = 256;

/// A pattern for each secret that this process knows.
static KNOWN: Mutex<Vec<Regex>> = Mutex::new(Vec::new());

/// Whether a variable holds the account that stonemill itself uses with a judge.
#[cfg(target_os = "linux")]
pub fn is_ours(name: &OsStr) -> bool {
    ["STONEMILL_CLICS_", "STONEMILL_DMOJ_"].iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
}

fn names_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut words = name.split(|letter: char| !letter.is_ascii_alphabetic());
    words.any(|word| SECRET_WORDS.iter().any(|secret| word.ends_with(secret)))
}

/// The password of a URL such as `https://user:password@host`.
fn password_in_url(text: &str) -> Option<&str> {
    let authority = text.split_once("://")?.1.split('/').next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

#[cfg(any(target_os = "linux", test))]
pub fn is_secret_variable(name: &OsStr, value: &OsStr) -> bool {
    names_secret(&name.to_string_lossy()) || password_in_url(&value.to_string_lossy()).is_some()
}

/// Hides what seem to be the secrets of a command: in its environment, and in arguments such as `--token X`,
/// `password=X` and `-u user:X`.
pub fn hide_those_of(command: &[OsString]) {
    let text = |word: &OsStr| word.to_string_lossy().into_owned();
    let words = Vec::from_iter(command.iter().map(|word| text(word)));
    let mut named = Vec::from_iter(std::env::vars_os().map(|(name, value)| (text(&name), text(&value))));
    for (before, word) in words.iter().zip(&words[1..]) {
        named.push((if before.starts_with('-') { before.clone() } else { String::new() }, word.clone()));
        let (name, value) = word.split_once(['=', ':']).unwrap_or_default();
        let is_account = ["-u", "--user"].contains(&before.as_str());
        named.push((if is_account { "password" } else { name }.to_owned(), value.trim().to_owned()));
    }
    for (name, value) in &named {
        // A header's value may start with its scheme, as in `Bearer X`.
        let whole = names_secret(name).then(|| [value.as_str(), value.rsplit(' ').next().unwrap_or_default()]);
        let suspects = whole.into_iter().flatten().chain(password_in_url(value));
        suspects.filter(|suspect| suspect.len() >= SHORTEST_SUSPECT).for_each(hide);
    }
}

/// From now on, [`redacted`] takes `secret` out of any text.
pub fn hide(secret: &str) {
    let letters = Vec::from_iter(secret.chars());
    for start in (0..letters.len()).step_by(LONGEST_PIECE) {
        // The last piece overlaps the one before, so that it is not short enough to match by chance.
        let start = start.min(letters.len().saturating_sub(LONGEST_PIECE));
        let piece = String::from_iter(letters[start..].iter().take(LONGEST_PIECE));
        let mut builder = Regex::builder();
        builder.syntax(syntax::Config::new().unicode(false).utf8(false).case_insensitive(true));
        builder.thompson(thompson::Config::new().utf8(false));
        builder.dfa(regex_automata::hybrid::dfa::Config::new().skip_cache_capacity_check(true));
        lock(&KNOWN).push(builder.build(&spellings(&piece)).expect("the pattern is well formed and small"));
    }
}

fn literal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!(r"\x{byte:02x}")).collect()
}

/// A pattern for `secret` as servers and tracebacks quote it: escaped for JSON, Python, a URL or HTML, or in
/// hexadecimal or base64.
fn spellings(secret: &str) -> String {
    let escaped = secret.chars().map(|letter| {
        let code = u32::from(letter);
        let bytes = letter.to_string().into_bytes();
        let each_byte = String::from_iter(bytes.iter().map(|byte| format!(r"(?:%(?:25)?|\\+x){byte:02x}")));
        let each_unit =
            String::from_iter(letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\+u{unit:04x}")));
        let own = match letter {
            ' ' => r"|\+",
            '\t' | '\n' | '\r' => r"|\\+[tnr]",
            '&' | '<' | '>' | '"' | '\'' => "|&(?:amp|lt|gt|quot|apos);",
            _ => "",
        };
        format!(r"(?:\\*{}|{each_byte}|{each_unit}|\\+x{code:02x}|&#0*{code};|&#x0*{code:x};{own})", literal(&bytes))
    });
    let mut forms = vec![escaped.collect(), String::from_iter(secret.bytes().map(|byte| format!("{byte:02x}")))];
    // In base64, the letters depend on how many bytes come before. Those at both ends also depend on the neighbours.
    for before in 0..3 {
        let encoded = BASE64_STANDARD_NO_PAD.encode([&vec![0; before], secret.as_bytes()].concat());
        let own = &encoded[(8 * before).div_ceil(6)..(8 * (before + secret.len()) / 6).max((8 * before).div_ceil(6))];
        let own = (own.len() >= SHORTEST_SUSPECT).then(|| own.replace('+', "[-+]").replace('/', r"\\*[/_]"));
        forms.extend(own.map(|own| format!("(?-i:{own})")));
    }
    forms.join("|")
}

/// `text` with `***` in place of each secret. Call this before the text is cut short or escaped.
pub fn redacted(text: &str) -> String {
    let mut is_hidden = vec![false; text.len()];
    for pattern in lock(&KNOWN).iter() {
        pattern.find_iter(&mut pattern.create_cache(), text).for_each(|found| is_hidden[found.range()].fill(true));
    }
    let mut shown = String::new();
    for (at, letter) in text.char_indices() {
        match is_hidden[at] {
            false => shown.push(letter),
            true if at == 0 || !is_hidden[at - 1] => shown.push_str("***"),
            true => {}
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_in_every_spelling() {
        hide("p\u{e4}ss \"w/rd&7");
        for spelling in [
            "p\u{e4}ss \"w/rd&7",
            "P\u{e4}SS \"W/RD&7",
            r#"p\u00e4ss \"w\/rd&7"#,
            r#"p\\u00e4ss \\\"w/rd&7"#,
            r#"p\xc3\xa4ss "w/rd&7"#,
            r#"p\xe4ss "w/rd&7"#,
            "p%C3%A4ss+%22w%2Frd%267",
            "p&#228;ss &quot;w&#x2F;rd&amp;7",
            "70c3a473732022772f72642637",
        ] {
            assert_eq!(redacted(&format!("<{spelling}>")), "<***>", "{spelling}");
        }
        for user in ["a", "ab", "abc"] {
            let shown = redacted(&BASE64_STANDARD_NO_PAD.encode(format!("{user}:p\u{e4}ss \"w/rd&7")));
            assert!(shown.contains("***") && shown.len() <= 11, "{shown}");
        }
        assert_eq!(redacted("p\u{e4}ss word"), "p\u{e4}ss word");
    }

    #[test]
    fn a_commands_secrets_are_told_by_their_names() {
        let command = "submit --token t0k3n-A --api-key=k3y-B -u me:pw-Cc https://me:pw-Dd@judge --problem ankgame";
        hide_those_of(&Vec::from_iter(command.split(' ').map(OsString::from)));
        assert_eq!(
            redacted(command),
            "submit --token *** --api-key=*** -u me:*** https://me:***@judge --problem ankgame"
        );
        let is_secret = |name: &str, value: &str| is_secret_variable(name.as_ref(), value.as_ref());
        assert!(
            ["GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "apiKey"].iter().all(|name| is_secret(name, ""))
        );
        assert!(is_secret("https_proxy", "http://me:pw@proxy") && !is_secret("https_proxy", "http://proxy:80/a@b"));
        assert!(!["PATH", "PWD", "PYTHONPATH", "JAVA_HOME", "KEYBOARD"].iter().any(|name| is_secret(name, "")));
    }
}
