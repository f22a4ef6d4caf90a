//! Reading the small text files that describe a problem.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::{Deserialize, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::failure::{Outcome, reading};

/// The file with no byte-order mark, and with line feeds for line ends. `title` is what messages call it.
pub fn read_text(path: &Path, title: &str, most: usize) -> Outcome<Vec<u8>> {
    let file = File::open(path).map_err(reading(title))?;
    let mut bytes = Vec::new();
    let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(file);
    decoded.take(most as u64 + 1).read_to_end(&mut bytes).map_err(reading(title))?;
    if bytes.len() > most {
        return Err(unable!("{title}: it is longer than the limit of {} KiB", most >> 10));
    }
    let kept = (0..bytes.len()).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
    Ok(kept.map(|at| if bytes[at] == b'\r' { b'\n' } else { bytes[at] }).collect())
}

/// Parses YAML within bounds that no real file comes near, so that deep nesting or many aliases are refused quickly.
pub fn parse_yaml<T: DeserializeOwned>(text: &[u8]) -> Result<T, serde_saphyr::Error> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: 32,
            max_nodes: 50_000,
            max_recorded_anchor_events: 50_000,
            max_recorded_anchor_bytes: 4 << 20,
            max_total_scalar_bytes: 4 << 20,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: 50_000 },
        // Don't read `no` and `y` as booleans: the first is a language code, and the second may be a constant's name.
        strict_booleans: true,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        with_snippet: false,
    };
    // Old packages have authors' names in Latin-1, and nothing here uses those.
    serde_saphyr::from_str_with_options(&String::from_utf8_lossy(text), options)
}

/// Any YAML, as JSON holds it. A key that is null becomes the empty text.
#[derive(Debug, Default)]
pub struct Yaml(pub Value);

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default()).map(Self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident: $kind:ty),*) => {
        $(fn $method<E>(self, value: $kind) -> Result<Value, E> {
            Ok(value.into())
        })*
    };
}

impl<'de> Visitor<'de> for Yaml {
    type Value = Value;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a value")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).map(|item| item.map(|Self(item)| item)).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let entry = |(key, Self(value)): (Option<String>, Self)| (key.unwrap_or_default(), value);
        std::iter::from_fn(|| map.next_entry().transpose()).map(|pair| pair.map(entry)).collect()
    }
}
