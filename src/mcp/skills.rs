//! The skills extension (SEP-2640).

use serde_json::{Value, json};

use super::error::RpcError;
use super::message::Object;
use super::paging::{self, ListPage};
use super::uri::{Uri, UriParams};
use crate::entry::{Entry, Error, RelPath, Revision, quoted};
use crate::library::Door;
use crate::library::skill::{self, Served};

/// In the `_meta` of a file that is to be run. The extension has no word for that.
const EXECUTABLE: &str = "design-mcp/executable";

pub fn list(door: Door, params: Object) -> Result<Value, RpcError> {
    let page = ListPage::of(door, params, skill::is_listed)?;
    let mut skills = Vec::new();
    for entry in &page.entries {
        match describe(door, entry) {
            Ok(skill) => skills.push(skill),
            Err(cause) => log::warn!("skills/list leaves out {}: {cause}", entry.meta.id),
        }
    }
    Ok(page.result("skills", skills))
}

pub fn get(door: Door, params: Object) -> Result<Value, RpcError> {
    let UriParams { uri } = params.decode()?;
    match Uri::parse(&uri) {
        Some(Uri::Skill(id, path)) if path.is_skill_file() => {
            let entry = door.entry(&id)?;
            Ok(json!({ "skill": describe(door, &entry)? }))
        }
        _ => Err(RpcError::invalid_params(format!(
            "{} is not of the form skill://<name>/SKILL.md.",
            quoted(&uri)
        ))),
    }
}

pub fn read_directory(door: Door, params: Object) -> Result<Value, RpcError> {
    paging::refuse_cursor(params)?;
    let UriParams { uri } = params.decode()?;
    let no_folder =
        || RpcError::invalid_params(format!("{} is not a folder of a skill.", quoted(&uri)));
    let Some(Uri::Skill(id, folder)) = Uri::parse(&uri) else {
        return Err(no_folder());
    };
    let entry = door.entry(&id)?;
    let mut children = Vec::new();
    for path in door.served_paths(&entry.meta)? {
        let below = if folder == RelPath::root() {
            Some(path.clone())
        } else {
            path.below(&folder)
        };
        let Some(below) = below else { continue };
        children.push(match below.as_str().split_once('/') {
            None => file_resource(&entry, &path),
            Some((name, _)) => {
                let uri = Uri::Skill(id.clone(), folder.join(&RelPath::trusted(name))).to_string();
                json!({ "uri": uri, "name": name, "mimeType": "inode/directory" })
            }
        });
    }
    children.dedup();
    if children.is_empty() {
        return Err(no_folder());
    }
    Ok(json!({ "resources": children }))
}

/// A skill's file as an item of a list of resources.
pub fn file_resource(entry: &Entry, path: &RelPath) -> Value {
    let uri = Uri::Skill(entry.meta.id.clone(), path.clone());
    let mut resource = json!({ "uri": uri.to_string(), "name": path.name() });
    if let Some(mime_type) = path.mime_type() {
        resource["mimeType"] = mime_type.into();
    }
    if path.is_skill_file()
        && let Ok(body) = &entry.body
    {
        let frontmatter = Served::new(&entry.meta, &body.text).frontmatter;
        resource["name"] = json!(frontmatter.get("name"));
        resource["description"] = json!(frontmatter.get("description"));
    }
    resource
}

/// Hosts check each size and digest, so they come from the very bytes that `resources/read` gives.
fn describe(door: Door, entry: &Entry) -> Result<Value, Error> {
    let meta = &entry.meta;
    let mut resources = Vec::new();
    for path in door.served_paths(meta)? {
        let bytes = door.served_file(entry, &path)?;
        let stat = door.file_stat(meta, &path);
        let mut resource = json!({
            "uri": Uri::Skill(meta.id.clone(), path).to_string(),
            "digest": format!("sha256:{}", Revision::of(&bytes)),
            "size": bytes.len(),
        });
        if stat.is_some_and(|stat| stat.is_executable()) {
            resource["_meta"] = json!({ EXECUTABLE: true });
        }
        resources.push(resource);
    }
    Ok(json!({
        "uri": Uri::skill(&meta.id).to_string(),
        "frontmatter": Served::new(meta, &entry.body()?.text).frontmatter,
        "resources": resources,
    }))
}
