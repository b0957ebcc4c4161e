//! Decoding a call's arguments. It takes the unambiguous forms that real clients send.

use std::borrow::Cow;
use std::str::FromStr;

use serde_json::value::RawValue;

use super::param::{EDIT, Param, Type};
use crate::entry::{Error, Kind, Result, Target, json, quoted};
use crate::mcp::fields::{self, Fields};

/// Gemini CLI adds this to any call.
const IGNORED: &str = "wait_for_previous";

/// Checked against the tool's table, with defaults filled in.
pub struct Args<'a>(Vec<(&'static str, Arg<'a>)>);

enum Arg<'a> {
    Text(Cow<'a, str>),
    Flag(bool),
    Integer(usize),
    Edits(Vec<(String, String)>),
}

impl<'a> Args<'a> {
    pub fn decode(params: &[Param], given: &Fields<'a>) -> Result<Self> {
        if let Some(name) = given
            .names()
            .find(|name| *name != IGNORED && params.iter().all(|param| param.name != *name))
        {
            let known: Vec<&str> = params.iter().map(|param| param.name).collect();
            return Err(Error::refused(format!(
                "Unknown argument {}. Use only: {}.",
                quoted(name),
                known.join(", ")
            )));
        }
        let mut args = Vec::with_capacity(params.len());
        for Param {
            name,
            kind,
            is_required,
            default,
            ..
        } in params
        {
            let sent = given
                .get(name)
                .filter(|value| *is_required || value.get() != "\"\"");
            match sent.or_else(|| serde_json::from_str((*default)?).ok()) {
                Some(value) => args.push((*name, Arg::decode(name, *kind, value)?)),
                None if *is_required => return Err(missing(name, *kind)),
                None => {}
            }
        }
        Ok(Self(args))
    }

    fn find(&self, name: &str) -> Option<&Arg<'a>> {
        self.0
            .iter()
            .find(|(found, _)| *found == name)
            .map(|(_, arg)| arg)
    }

    pub fn optional_text(&self, name: &str) -> Option<&str> {
        if let Arg::Text(text) = self.find(name)? {
            Some(text)
        } else {
            None
        }
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        self.optional_text(name)
            .ok_or_else(|| missing(name, Type::Text))
    }

    /// A text as the type that carries its rule.
    pub fn get<T: FromStr<Err = Error>>(&self, name: &str) -> Result<T> {
        self.text(name)?
            .parse()
            .map_err(|cause| Error::refused(format!("Invalid `{name}`: {cause}")))
    }

    pub fn optional<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>> {
        self.find(name).map(|_| self.get(name)).transpose()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        if let Arg::Flag(flag) = self.find(name)? {
            Some(*flag)
        } else {
            None
        }
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    pub fn integer(&self, name: &str) -> Option<usize> {
        if let Arg::Integer(number) = self.find(name)? {
            Some(*number)
        } else {
            None
        }
    }

    /// No limit unless the table or the caller gives one.
    pub fn limit(&self) -> usize {
        self.integer("limit").unwrap_or(usize::MAX)
    }

    pub fn edits(&self) -> Vec<(&str, &str)> {
        let Some(Arg::Edits(edits)) = self.find("edits") else {
            return Vec::new();
        };
        edits.iter().map(|(old, new)| (&**old, &**new)).collect()
    }

    pub fn target(&self) -> Result<Target> {
        Ok(Target::new(self.get("id")?, self.optional("file")?))
    }

    pub fn kind(&self) -> Option<Kind> {
        self.optional_text("kind").map(|kind| {
            if kind == "skill" {
                Kind::Skill
            } else {
                Kind::Document
            }
        })
    }
}

impl<'a> Arg<'a> {
    fn decode(name: &str, kind: Type, value: &'a RawValue) -> Result<Self> {
        let text = fields::text(value);
        // Numbers, booleans and lists also arrive inside strings.
        let unwrapped = text.as_deref().map_or(value.get(), str::trim);
        let arg = match kind {
            Type::Text | Type::Line(_) => text.map(Self::Text),
            Type::OneOf(words) => text.filter(|text| words.contains(&&**text)).map(Self::Text),
            Type::Flag => unwrapped.to_ascii_lowercase().parse().ok().map(Self::Flag),
            Type::Integer(min, max) => {
                let in_range = |number: &f64| {
                    number.fract() == 0.0 && (min as f64..=max as f64).contains(number)
                };
                unwrapped
                    .parse()
                    .ok()
                    .filter(in_range)
                    .map(|number| Self::Integer(number as usize))
            }
            Type::Edits => edits(unwrapped)?.map(Self::Edits),
        };
        arg.ok_or_else(|| {
            let is_broken_string = value.get().starts_with('"') && fields::text(value).is_none();
            let found = if is_broken_string {
                " It has half of a surrogate pair, which is not Unicode."
            } else {
                ""
            };
            Error::refused(format!(
                "Invalid `{name}`: it must be {kind}.{found} Correct it and call again."
            ))
        })
    }
}

fn edits(list: &str) -> Result<Option<Vec<(String, String)>>> {
    // Inside a string, the message's limits have not seen it.
    json::check_message(list)?;
    let Ok(items) = serde_json::from_str::<Vec<Fields>>(list) else {
        return Ok(None);
    };
    let pair = |item: &Fields| {
        let args = Args::decode(&EDIT, item)?;
        Ok((args.text("oldText")?.into(), args.text("newText")?.into()))
    };
    let numbered = items.iter().zip(1..).map(|(item, number)| {
        pair(item).map_err(|cause: Error| Error::refused(format!("Edit {number}: {cause}")))
    });
    numbered.collect::<Result<_>>().map(Some)
}

fn missing(name: &str, kind: Type) -> Error {
    Error::refused(format!(
        "The argument `{name}` is required: {kind}. Add it and call again."
    ))
}
