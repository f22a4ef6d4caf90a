//! The account that submits: from the environment, or from `.netrc`.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use netrc::Netrc;

use crate::host::{Outcome, printable, read_text, secrets};

const USER: &str = "STONEMILL_CLICS_USER";
const PASSWORD: &str = "STONEMILL_CLICS_PASSWORD";

pub struct Credentials {
    user: String,
    password: String,
}

/// The `.netrc` file that may hold the credentials.
pub fn netrc_file() -> Option<PathBuf> {
    Netrc::get_file()
}

/// How to give the credentials, for a message.
pub fn remedy() -> String {
    format!("set {USER} and {PASSWORD}, or add the host to ~/.netrc")
}

impl Credentials {
    fn new(user: String, password: String) -> Self {
        let credentials = Self { user, password };
        [&credentials.token(), &credentials.password].into_iter().for_each(|secret| secrets::hide(secret));
        credentials
    }

    /// The `default` entry of `.netrc` is not for this host, and so is never used.
    pub fn for_host(host: &str) -> Outcome<Option<Self>> {
        match (std::env::var(USER), std::env::var(PASSWORD)) {
            (Ok(user), Ok(password)) => return Ok(Some(Self::new(user, password))),
            (Err(_), Err(_)) => {}
            _ => return Err(unable!("set both {USER} and {PASSWORD}, or neither")),
        }
        let Some(path) = netrc_file() else { return Ok(None) };
        let text = read_text(&path, &printable(&path), 1 << 20)?;
        let netrc = String::from_utf8_lossy(&text).parse::<Netrc>().map_err(|error| {
            // All but the end of the parser's message could quote a password.
            let line =
                error.to_string().rsplit_once(" (").map(|(_, line)| format!(" (near {line}")).unwrap_or_default();
            unable!("{}: expected `machine HOST login USER password WORD`{line}", printable(&path))
        })?;
        let entry = netrc.hosts.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(host) && name != "default");
        Ok(entry.map(|(_, entry)| Self::new(entry.login, entry.password)))
    }

    fn token(&self) -> String {
        BASE64_STANDARD.encode(format!("{}:{}", self.user, self.password))
    }

    pub fn header(&self) -> String {
        format!("Basic {}", self.token())
    }

    /// Takes the credentials out of `text`, since a server may quote a request.
    pub fn redact(&self, text: &str) -> String {
        let text = secrets::redacted(text);
        // A user's name is often a common word such as `team`, so only whole words go.
        let is_within = |letter: char| letter.is_alphanumeric() || "-_.@".contains(letter);
        let hide = |word: &str| {
            let bare = word.trim_end_matches(|letter: char| !letter.is_alphanumeric());
            if bare == self.user && !bare.is_empty() { word.replacen(bare, "***", 1) } else { word.to_owned() }
        };
        text.split_inclusive(|letter| !is_within(letter)).map(hide).collect()
    }
}
