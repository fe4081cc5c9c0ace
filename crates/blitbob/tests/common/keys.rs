//! Holding the JSON that is written now against what a release stored.

use serde_json::Value;

/// Whether every key is still there, with a value of the same type. A list goes by its first entry.
pub fn has_keys_of(now: &Value, then: &Value) -> bool {
    match then {
        Value::Object(keys) => {
            keys.iter().all(|(key, value)| now.get(key).is_some_and(|now| has_keys_of(now, value)))
        }
        Value::Array(items) => items.first().is_none_or(|item| has_keys_of(&now[0], item)),
        _ => std::mem::discriminant(now) == std::mem::discriminant(then),
    }
}
