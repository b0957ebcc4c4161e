//! The skills extension (SEP-2640).

use serde_json::{Value, json};

use super::RpcError;
use super::fields::Fields;
use super::methods::{PAGE, page};
use super::uri::Uri;
use crate::entry::{Entry, RelPath, Result, Revision, quoted};
use crate::library::Door;
use crate::library::skill::{self, Served};

pub fn list(door: Door, params: &Fields) -> std::result::Result<Value, RpcError> {
    let found = door.list(
        skill::is_listed,
        params.optional_text("cursor")?.as_deref(),
        PAGE,
    )?;
    let usable = found.items.iter().filter_map(|entry| {
        describe(door, entry)
            .inspect_err(|cause| log::warn!("skills/list leaves out {}: {cause}", entry.meta.id))
            .ok()
    });
    Ok(page("skills", usable.collect(), found.next))
}

pub fn get(door: Door, params: &Fields) -> std::result::Result<Value, RpcError> {
    let uri = params.text("uri")?;
    match Uri::parse(&uri) {
        Some(Uri::Skill(id, path)) if path.is_skill_file() => {
            Ok(json!({ "skill": describe(door, &*door.entry(&id)?)? }))
        }
        _ => Err(RpcError::invalid_params(format!(
            "{} is not of the form skill://<name>/SKILL.md.",
            quoted(&uri)
        ))),
    }
}

pub fn read_directory(door: Door, params: &Fields) -> std::result::Result<Value, RpcError> {
    let uri = params.text("uri")?;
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
        children.extend(below.map(|below| match below.as_str().split_once('/') {
            None => file_resource(&entry, &path),
            Some((name, _)) => {
                let uri = Uri::Skill(id.clone(), folder.join(&RelPath::trusted(name))).to_string();
                json!({ "uri": uri, "name": name, "mimeType": "inode/directory" })
            }
        }));
    }
    children.dedup();
    if children.is_empty() {
        Err(no_folder())
    } else {
        Ok(json!({ "resources": children }))
    }
}

/// A skill's file as an item of a list of resources.
pub fn file_resource(entry: &Entry, path: &RelPath) -> Value {
    let mut resource = json!({ "uri": Uri::Skill(entry.meta.id.clone(), path.clone()).to_string(), "name": path.name() });
    path.mime_type()
        .into_iter()
        .for_each(|mime_type| resource["mimeType"] = mime_type.into());
    if let (true, Ok(body)) = (path.is_skill_file(), &entry.body) {
        let frontmatter = Served::new(&entry.meta, &body.text).frontmatter;
        ["name", "description"]
            .into_iter()
            .for_each(|name| resource[name] = json!(frontmatter.get(name)));
    }
    resource
}

/// Hosts check each size and digest, so they come from the very bytes that `resources/read` gives.
fn describe(door: Door, entry: &Entry) -> Result<Value> {
    let id = &entry.meta.id;
    let files = door.served_paths(&entry.meta)?.into_iter().map(|path| {
        let bytes = door.served_file(entry, &path)?;
        let (uri, digest) = (
            Uri::Skill(id.clone(), path).to_string(),
            format!("sha256:{}", Revision::of(&bytes)),
        );
        Ok(json!({ "uri": uri, "digest": digest, "size": bytes.len() }))
    });
    let resources = files.collect::<Result<Vec<Value>>>()?;
    let frontmatter = Served::new(&entry.meta, &entry.body()?.text).frontmatter;
    Ok(
        json!({ "uri": Uri::skill(id).to_string(), "frontmatter": frontmatter, "resources": resources }),
    )
}
