//! Which judges may connect.

use std::path::PathBuf;

use serde::Deserialize;
use subtle::ConstantTimeEq;

use crate::host::{Outcome, parse_yaml, printable, read_text, secrets};

const VARIABLE: &str = "STONEMILL_DMOJ_KEY";

/// The part of a `judge.yml` that matters here.
#[derive(Deserialize)]
struct JudgeIdentity {
    /// With `None`, any judge may use the key.
    id: Option<String>,
    key: String,
}

pub struct JudgeKeys(Vec<JudgeIdentity>);

impl JudgeKeys {
    /// From the judges' own configurations, and from the environment.
    pub fn read(configurations: &[PathBuf]) -> Outcome<Self> {
        let read = |path: &PathBuf| {
            let text = read_text(path, &printable(path), 1 << 20)?;
            // The parser's own message could quote the key.
            parse_yaml(&text).map_err(|error| {
                let line = error.location().map(|place| format!(":{}", place.line())).unwrap_or_default();
                unable!("{}{line}: expected a judge's YAML, with its `id` and `key`", printable(path))
            })
        };
        let mut known = configurations.iter().map(read).collect::<Outcome<Vec<JudgeIdentity>>>()?;
        known.extend(std::env::var(VARIABLE).map(|key| JudgeIdentity { id: None, key }));
        known.retain(|identity| !identity.key.is_empty());
        known.iter().for_each(|identity| secrets::hide(&identity.key));
        if known.is_empty() {
            let remedy = format!("give each judge's judge.yml with --judge-config, or set {VARIABLE} for them all");
            return Err(unable!("--dmoj needs the judges' keys: {remedy}"));
        }
        Ok(Self(known))
    }

    /// A judge whose settings are mixed up may give a key as its id, so only a known id is ever shown.
    pub(super) fn knows(&self, id: &str) -> bool {
        self.0.iter().any(|known| known.id.as_deref() == Some(id))
    }

    pub(super) fn admits(&self, id: &str, key: &str) -> bool {
        let has_key = |known: &JudgeIdentity| known.key.as_bytes().ct_eq(key.as_bytes()).into();
        self.0.iter().filter(|known| known.id.as_ref().is_none_or(|own| own == id)).any(has_key)
    }
}
