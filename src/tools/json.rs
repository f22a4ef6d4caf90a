//! Putting JSON reports together.

use serde_json::Value;

/// `object` with the fields of `more`, which may be null.
pub fn merged(mut object: Value, more: &Value) -> Value {
    more.as_object().into_iter().flatten().for_each(|(key, value)| object[key] = value.clone());
    object
}
