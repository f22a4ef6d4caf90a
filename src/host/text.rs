//! Numbers and users' text, as they are shown.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::secrets;

/// `text` with control characters escaped, so that it cannot steer a terminal or break a line.
pub fn printable(text: impl AsRef<OsStr>) -> String {
    let text = text.as_ref().to_string_lossy();
    let hidden = |character: char| {
        character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars()
        .map(|character| if hidden(character) { character.escape_default().to_string() } else { character.into() })
        .collect()
}

/// A command as a shell would need it typed.
pub fn shell_words<S: AsRef<OsStr>>(words: &[S]) -> String {
    let quoted = |word: &S| {
        let plain = word.as_ref().to_str().filter(|text| printable(text) == *text);
        // Any byte can be typed in this form, even one that is no part of a character.
        let escaped = || format!("$'{}'", word.as_ref().as_encoded_bytes().escape_ascii());
        plain.and_then(|text| shlex::try_quote(text).ok()).map_or_else(escaped, Into::into)
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// `path` as an argument that cannot be taken for an option.
pub fn as_argument(path: &Path) -> PathBuf {
    Path::new(if path.as_os_str().as_encoded_bytes().starts_with(b"-") { "." } else { "" }).join(path)
}

/// Splits `command` into words as a shell would. Nothing is expanded.
pub fn split_words(command: &str) -> Result<Vec<OsString>, &'static str> {
    let words = shlex::split(command).filter(|words| !words.is_empty());
    Ok(words.ok_or("expected a command, with its quotes closed")?.into_iter().map(Into::into).collect())
}

/// `1.5 GB`, in powers of ten.
pub fn size(bytes: u64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    let unit = units.into_iter().find(|&(unit, _)| bytes as f64 >= unit);
    unit.map_or(format!("{bytes} B"), |(unit, name)| format!("{:.1} {name}", bytes as f64 / unit))
}

/// Returns `: ` and the last line that a program `printed`, to end a message with. Known secrets are taken out.
pub fn last_line(printed: &str) -> String {
    let printed = secrets::redacted(printed);
    let line = printed.lines().map(str::trim).rfind(|line| !line.is_empty());
    line.map(|line| format!(": {}", shortened(&printable(line), 200))).unwrap_or_default()
}

/// `text`, cut to `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        text.to_owned()
    } else {
        text.chars().take(most - 3).chain("...".chars()).collect()
    }
}

/// `1.500 s`.
pub fn seconds(seconds: f64) -> String {
    format!("{seconds:.3} s")
}
