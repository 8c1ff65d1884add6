//! Reads back the names that are `'static` in the program that wrote them.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer};

/// For a field that [`name`] reads. Spelled out, serde would borrow it from the input.
pub type Name = &'static str;

/// Each distinct name is kept for good. A report has a few dozen.
pub fn intern(name: String) -> Name {
    static KNOWN: Mutex<BTreeSet<Name>> = Mutex::new(BTreeSet::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let name = known.get(&*name).copied().unwrap_or_else(|| name.leak());
    known.insert(name);
    name
}

/// Reads one.
pub fn name<'de, D: Deserializer<'de>>(input: D) -> Result<Name, D::Error> {
    String::deserialize(input).map(intern)
}

/// Reads one, or null.
pub fn optional_name<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Name>, D::Error> {
    Ok(Option::deserialize(input)?.map(intern))
}

/// Reads an array of them.
pub fn names<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Name>, D::Error> {
    Ok(Vec::deserialize(input)?.into_iter().map(intern).collect())
}
