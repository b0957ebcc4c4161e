//! Entries and skill files as resources.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::error::{RESOURCE_NOT_FOUND, RpcError};
use super::message::Object;
use super::paging::{self, ListPage};
use super::skills;
use super::uri::{ENTRY_TEMPLATE, Uri, UriParams};
use crate::entry::{Entry, Error, ErrorClass, Metadata, RelPath, quoted};
use crate::library::{Door, skill};

pub fn is_listed(meta: &Metadata) -> bool {
    !meta.archived
}

pub fn list(door: Door, params: Object, with_skill_files: bool) -> Result<Value, RpcError> {
    let page = ListPage::of(door, params, is_listed)?;
    let mut resources = Vec::new();
    for entry in &page.entries {
        let meta = &entry.meta;
        let description = match meta.note_caveat() {
            Some(caveat) => format!("{caveat} {}", meta.description),
            None => meta.description.clone(),
        };
        resources.push(json!({
            "uri": Uri::Entry(meta.id.clone()).to_string(),
            "name": meta.id,
            "title": meta.title,
            "description": description,
            "mimeType": meta.mime_type,
        }));
        if with_skill_files && skill::is_listed(meta) {
            // One skill's folder must not cost the list. `skills/get` says what is wrong with it.
            let paths = door.served_paths(meta).unwrap_or_default();
            resources.extend(paths.iter().map(|path| skills::file_resource(entry, path)));
        }
    }
    Ok(page.result("resources", resources))
}

pub fn templates(params: Object) -> Result<Value, RpcError> {
    paging::refuse_cursor(params)?;
    Ok(json!({ "resourceTemplates": [{
        "uriTemplate": ENTRY_TEMPLATE,
        "name": "entry",
        "title": "Design entry",
        "description": "The current content of a document or skill, by its id.",
    }] }))
}

pub fn read(door: Door, params: Object) -> Result<Value, RpcError> {
    let UriParams { uri } = params.decode()?;
    contents(door, &uri).map_err(|error| match error.class() {
        ErrorClass::NotFound => {
            let message = format!("Resource not found. {error}");
            RpcError::new(RESOURCE_NOT_FOUND, message).with_data(json!({ "uri": uri }))
        }
        _ => error.into(),
    })
}

fn contents(door: Door, uri: &str) -> Result<Value, Error> {
    let Some(parsed) = Uri::parse(uri) else {
        return Err(Error::NotFound(format!(
            "{} is neither {ENTRY_TEMPLATE} nor skill://{{id}}/{{file}}.",
            quoted(uri)
        )));
    };
    let entry = door.entry(parsed.id())?;
    let mut contents = vec![match parsed {
        Uri::Entry(_) => entry_contents(uri, &entry)?,
        Uri::Skill(_, path) => file_contents(uri, &path, door.served_file(&entry, &path)?),
    }];
    // Clients show a model no `_meta`, and the note's own text must stay as stored.
    if let Some(caveat) = entry.meta.note_caveat() {
        contents.push(json!({ "uri": uri, "mimeType": "text/plain", "text": caveat }));
    }
    let mut result = json!({});
    result["contents"] = contents.into();
    Ok(result)
}

fn entry_contents(uri: &str, entry: &Entry) -> Result<Value, Error> {
    let body = entry.body()?;
    let mut meta = json!({ "revision": body.revision });
    if entry.meta.is_note() {
        meta["noteBy"] = json!(entry.meta.note_by);
    }
    let mime_type = &entry.meta.mime_type;
    Ok(json!({ "uri": uri, "mimeType": mime_type, "_meta": meta, "text": *body.text }))
}

fn file_contents(uri: &str, path: &RelPath, bytes: Vec<u8>) -> Value {
    let (unknown_type, field, data) = match String::from_utf8(bytes) {
        Ok(text) => ("text/plain", "text", text),
        Err(binary) => {
            let blob = BASE64_STANDARD.encode(binary.as_bytes());
            ("application/octet-stream", "blob", blob)
        }
    };
    let mut contents = json!({ "uri": uri, "mimeType": path.mime_type().unwrap_or(unknown_type) });
    contents[field] = data.into();
    contents
}
