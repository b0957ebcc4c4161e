//! A JSON object whose values stay unparsed until they are asked for, so nothing is copied in vain.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::RpcError;

#[derive(Default)]
pub struct Fields<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Fields<'a> {
    /// `None` if the value is not an object.
    pub fn of(value: &'a RawValue) -> Option<Self> {
        serde_json::from_str(value.get()).ok()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| &**name)
    }

    /// Of two fields with one name, the last counts, as in JavaScript.
    pub fn raw(&self, name: &str) -> Option<&'a RawValue> {
        self.0
            .iter()
            .rfind(|(found, _)| found == name)
            .map(|(_, value)| *value)
    }

    /// A field that is there and not null.
    pub fn get(&self, name: &str) -> Option<&'a RawValue> {
        self.raw(name).filter(|value| value.get() != "null")
    }

    pub fn optional_text(&self, name: &str) -> Result<Option<Cow<'a, str>>, RpcError> {
        self.get(name)
            .map(|value| text(value).ok_or_else(|| must_be(name, "a string")))
            .transpose()
    }

    pub fn text(&self, name: &str) -> Result<Cow<'a, str>, RpcError> {
        self.optional_text(name)?
            .ok_or_else(|| must_be(name, "given"))
    }

    /// A missing object is an empty one.
    pub fn object(&self, name: &str) -> Result<Self, RpcError> {
        self.get(name).map_or(Ok(Self::default()), |value| {
            Self::of(value).ok_or_else(|| must_be(name, "an object"))
        })
    }
}

fn must_be(name: &str, what: &str) -> RpcError {
    RpcError::invalid_params(format!("The parameter `{name}` must be {what}."))
}

/// `None` if the value is not a string of valid Unicode.
pub fn text(value: &RawValue) -> Option<Cow<'_, str>> {
    serde_json::from_str::<Text>(value.get())
        .ok()
        .map(|text| text.0)
}

/// Borrows unless the string has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Text(name), value)) = map.next_entry()? {
            self.0.push((name, value));
        }
        Ok(self)
    }
}
