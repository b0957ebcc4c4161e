//! Decoding a call's arguments. It takes the unambiguous forms that real clients send.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::entry::{Error, Result, json, quoted};

/// Gemini CLI adds this to any call.
const IGNORED: &str = "wait_for_previous";

/// Checks a JSON object against its schema, and gives each value in the form that the schema names.
pub fn normalise(schema: &Value, object: &str) -> Result<Map<String, Value>> {
    let given: BTreeMap<String, &RawValue> = serde_json::from_str(object)
        .map_err(|_| Error::refused("The arguments must be an object whose names are Unicode."))?;
    let properties = schema["properties"].as_object().into_iter().flatten();
    let is_known = |name: &String| name == IGNORED || schema["properties"].get(name).is_some();
    if let Some(name) = given.keys().find(|name| !is_known(name)) {
        let known: Vec<&str> = properties.map(|(name, _)| name.as_str()).collect();
        return Err(Error::refused(format!(
            "Unknown argument {}. Use only: {}.",
            quoted(name),
            known.join(", ")
        )));
    }
    let mut arguments = Map::new();
    for (name, property) in properties {
        let is_required = schema["required"]
            .as_array()
            .is_some_and(|required| required.iter().any(|other| other == name));
        let sent = given.get(name).map(|value| value.get());
        // Clients send "" for an argument that they mean to leave out.
        let may_be_empty = is_required || property["minLength"] == 0;
        match sent.filter(|value| *value != "null" && (may_be_empty || *value != "\"\"")) {
            Some(value) => drop(arguments.insert(name.clone(), coerce(name, property, value)?)),
            None if is_required => {
                let form = expected_form(property);
                return Err(Error::refused(format!(
                    "The argument `{name}` is required: {form}. Add it and call again."
                )));
            }
            None => {}
        }
    }
    Ok(arguments)
}

/// Types such as ids and paths validate themselves as they are decoded.
pub fn decode<T: DeserializeOwned>(arguments: Map<String, Value>) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(arguments))
        .map_err(|error| Error::refused(format!("Invalid `{}`: {}", error.path(), error.inner())))
}

/// What a property takes, in words.
pub fn expected_form(property: &Value) -> String {
    if let Some(words) = property["enum"].as_array() {
        let words: Vec<String> = words.iter().map(Value::to_string).collect();
        return words.join(" or ");
    }
    match (property["type"].as_str(), property.get("maxLength")) {
        (Some("boolean"), _) => "true or false".into(),
        (Some("integer"), _) => format!(
            "a whole number from {} to {}",
            property["minimum"], property["maximum"]
        ),
        (Some("array"), _) if is_list_of_strings(property) => {
            format!("a list of at most {} strings", property["maxItems"])
        }
        (Some("array"), _) => {
            let fields = property["items"]["properties"]
                .as_object()
                .into_iter()
                .flatten();
            let names: Vec<&str> = fields.map(|(name, _)| name.as_str()).collect();
            format!("a list of {{{}}}", names.join(", "))
        }
        (_, Some(limit)) => format!("a string of at most {limit} characters"),
        (_, None) => "a string".into(),
    }
}

fn coerce(name: &str, property: &Value, value: &str) -> Result<Value> {
    let text = serde_json::from_str::<String>(value).ok();
    let is_broken_string = value.starts_with('"') && text.is_none();
    // Numbers, booleans and lists also arrive inside strings.
    let unwrapped = text.as_deref().map_or(value, str::trim);
    let coerced = match property["type"].as_str() {
        Some("boolean") => unwrapped.to_ascii_lowercase().parse().ok().map(Value::Bool),
        Some("integer") => whole_number(property, unwrapped),
        Some("array") if is_list_of_strings(property) => strings(property, value, text.as_deref()),
        Some("array") => edits(&property["items"], unwrapped)?,
        _ => text.map(Value::String).filter(|text| {
            property["enum"]
                .as_array()
                .is_none_or(|words| words.contains(text))
        }),
    };
    coerced.ok_or_else(|| {
        let found = if is_broken_string {
            " It has half of a surrogate pair, which is not Unicode."
        } else {
            ""
        };
        Error::refused(format!(
            "Invalid `{name}`: it must be {}.{found} Correct it and call again.",
            expected_form(property)
        ))
    })
}

fn whole_number(property: &Value, text: &str) -> Option<Value> {
    let number: f64 = text.parse().ok()?;
    let range = property["minimum"].as_f64()?..=property["maximum"].as_f64()?;
    (number.fract() == 0.0 && range.contains(&number)).then(|| Value::from(number as u64))
}

fn is_list_of_strings(property: &Value) -> bool {
    property["items"]["type"] == "string"
}

/// A lone string, which is `text`, is a list of one. Blank strings are left out.
fn strings(property: &Value, value: &str, text: Option<&str>) -> Option<Value> {
    let mut strings: Vec<String> = match text {
        Some(text) => serde_json::from_str(text).unwrap_or_else(|_| vec![text.into()]),
        None => serde_json::from_str(value).ok()?,
    };
    strings.retain(|string| !string.trim().is_empty());
    (strings.len() as u64 <= property["maxItems"].as_u64()?).then(|| strings.into())
}

fn edits(item_schema: &Value, text: &str) -> Result<Option<Value>> {
    // A list that came inside a string has not been checked against the limits for a message.
    json::check_message(text)?;
    let items = serde_json::from_str::<Vec<&RawValue>>(text).ok();
    let Some(items) = items.filter(|items| items.iter().all(|item| item.get().starts_with('{')))
    else {
        return Ok(None);
    };
    let numbered = items.iter().zip(1..).map(|(item, number)| {
        normalise(item_schema, item.get())
            .map_err(|cause| Error::refused(format!("Edit {number}: {cause}")))
    });
    Ok(Some(numbered.collect::<Result<Vec<_>>>()?.into()))
}
