//! Entries and skill files as resources.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::fields::Fields;
use super::methods::{PAGE, page};
use super::rpc::RESOURCE_NOT_FOUND;
use super::uri::{ENTRY_TEMPLATE, Uri};
use super::{RpcError, skills};
use crate::entry::{Error, ErrorClass, Metadata, Result, quoted};
use crate::library::{Door, skill};

pub fn list(
    door: Door,
    params: &Fields,
    with_skill_files: bool,
) -> std::result::Result<Value, RpcError> {
    let found = door.list(
        |meta| !meta.archived,
        params.optional_text("cursor")?.as_deref(),
        PAGE,
    )?;
    let mut resources = Vec::new();
    for entry in &found.items {
        let Metadata {
            id,
            title,
            description,
            mime_type,
            ..
        } = &entry.meta;
        let uri = Uri::Entry(id.clone()).to_string();
        resources
            .push(json!({ "uri": uri, "name": id, "title": title, "description": description, "mimeType": mime_type }));
        if with_skill_files && skill::is_listed(&entry.meta) {
            // One skill's folder must not cost the list. `skills/get` says what is wrong with it.
            let paths = door.served_paths(&entry.meta).unwrap_or_default();
            resources.extend(paths.iter().map(|path| skills::file_resource(entry, path)));
        }
    }
    Ok(page("resources", resources, found.next))
}

pub fn templates() -> Value {
    json!({ "resourceTemplates": [{
        "uriTemplate": ENTRY_TEMPLATE,
        "name": "entry",
        "title": "Design entry",
        "description": "The current content of a document or skill, by its id.",
    }] })
}

pub fn read(door: Door, params: &Fields) -> std::result::Result<Value, RpcError> {
    let uri = params.text("uri")?;
    match contents(door, &uri) {
        Ok(contents) => Ok(json!({ "contents": [contents] })),
        Err(why) if why.class() == ErrorClass::NotFound => Err(RpcError::new(
            RESOURCE_NOT_FOUND,
            format!("Resource not found. {why}"),
        )
        .with_data(json!({ "uri": uri }))),
        Err(error) => Err(error.into()),
    }
}

fn contents(door: Door, uri: &str) -> Result<Value> {
    let parsed = Uri::parse(uri).ok_or_else(|| {
        Error::NotFound(format!(
            "{} is neither {ENTRY_TEMPLATE} nor skill://{{id}}/{{file}}.",
            quoted(uri)
        ))
    })?;
    let entry = door.entry(parsed.id())?;
    let Uri::Skill(_, path) = parsed else {
        let body = entry.body()?;
        let meta = json!({ "revision": body.revision });
        return Ok(
            json!({ "uri": uri, "mimeType": entry.meta.mime_type, "_meta": meta, "text": body.text }),
        );
    };
    let mime_type = |unknown| path.mime_type().unwrap_or(unknown);
    Ok(match String::from_utf8(door.served_file(&entry, &path)?) {
        Ok(text) => json!({ "uri": uri, "mimeType": mime_type("text/plain"), "text": text }),
        Err(binary) => {
            let blob = BASE64_STANDARD.encode(binary.as_bytes());
            json!({ "uri": uri, "mimeType": mime_type("application/octet-stream"), "blob": blob })
        }
    })
}
