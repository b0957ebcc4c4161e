//! What `sync`, `pull` and `push` ask of a design-mcp server. Its answers are checked like any other input.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::calls::{BatchLimit, ToolRequest, batches};
use super::secret::{self, TOKEN_VARIABLE};
use super::session::{Client, Endpoint};
use super::transport::{Attempt, ConnectOptions, Reply};
use crate::access::Url;
use crate::entry::{self, EntryId, Extension, Kind, Project, Revision, Target, quoted};

/// The last protocol version with batches. Without them, each file would cost a connection.
const VERSION: &str = "2025-03-26";
const ONE_REQUEST: BatchLimit = BatchLimit {
    items: 32,
    bytes: 2 << 20,
};
/// For each request: a skill's largest file on a slow line.
const TIMEOUT: Duration = Duration::from_secs(120);

/// A proxy that limits the rate is given half a minute.
const RETRIES: u32 = 8;

/// Why a file was not read, if a second attempt may succeed.
pub const CHANGED: &str = "it changed while it was read. Try again";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    pub entries: Vec<Row>,
    /// Set if the token is limited to one project.
    pub default_project: Option<Project>,
}

/// An entry in `design_list_entries`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub id: EntryId,
    pub kind: Kind,
    pub title: String,
    pub description: String,
    pub mime_type: String,
    /// `None` if it is the usual one for the type.
    extension: Option<Extension>,
    pub core: bool,
    pub project: Option<Project>,
    #[serde(default)]
    pub archived: bool,
    /// The patterns of a rule for some files only.
    #[serde(default)]
    pub paths: Vec<String>,
    /// A built-in template that nobody has changed.
    #[serde(default)]
    pub template: bool,
    /// Missing if the server cannot read the entry's file.
    revision: Option<Revision>,
    #[serde(default)]
    bytes: usize,
}

impl Row {
    pub fn resource(&self) -> Option<Resource> {
        let mut resource = Resource::of(&Target::from(&self.id), self.revision?);
        resource.size = self.bytes;
        Some(resource)
    }

    pub fn extension(&self) -> Extension {
        let own = self.extension.clone();
        own.unwrap_or_else(|| Extension::usual(&self.mime_type))
    }
}

/// An entry's content, or a skill's file, as the server has it.
#[derive(Clone)]
pub struct Resource {
    /// Empty for a text that `sync` makes itself.
    pub uri: String,
    pub digest: Revision,
    /// 0 if it is not known. It only sizes batches.
    pub size: usize,
    pub is_executable: bool,
}

impl Resource {
    pub fn of(target: &Target, digest: Revision) -> Self {
        let id = &target.id;
        let uri = match &target.file {
            None => format!("ls-design://entries/{id}"),
            Some(file) => format!(
                "skill://{id}/{}",
                utf8_percent_encode(file.as_str(), NON_ALPHANUMERIC)
            ),
        };
        Self {
            uri,
            digest,
            size: 0,
            is_executable: false,
        }
    }
}

/// A skill's files by their paths. Those are unchecked, so that one bad name does not spoil the list.
pub type SkillFiles = Vec<(String, Resource)>;

/// One of a skill's `resources` in `skills/list`.
#[derive(Deserialize)]
struct ListedFile {
    uri: String,
    digest: String,
    size: usize,
    #[serde(default, rename = "_meta")]
    meta: Value,
}

impl ListedFile {
    /// Its skill, its path there, and the file.
    fn parse(&self) -> Option<(EntryId, String, Resource)> {
        let (skill, path) = self.uri.strip_prefix("skill://")?.split_once('/')?;
        let path = percent_decode_str(path).decode_utf8_lossy();
        let resource = Resource {
            uri: self.uri.clone(),
            digest: self.digest.strip_prefix("sha256:")?.parse().ok()?,
            size: self.size,
            is_executable: self.meta["design-mcp/executable"] == true,
        };
        Some((skill.parse().ok()?, path.into(), resource))
    }
}

pub struct RemoteServer {
    pub url: String,
    client: Client,
}

impl RemoteServer {
    /// With the token in `DESIGN_MCP_TOKEN`. `name` is the client's, for the server's log.
    pub fn connect(name: &'static str, url: &str) -> Attempt<Self> {
        let token = secret::from_variable(TOKEN_VARIABLE)?;
        // People know the server by its address, and leave out the endpoint.
        let url = match Url::parse(url) {
            Some(parsed) if parsed.path.is_empty() => format!("{parsed}/mcp"),
            _ => url.into(),
        };
        let options = ConnectOptions {
            name,
            version: VERSION.into(),
            token: Some(token),
            secret_variables: vec![TOKEN_VARIABLE.into()],
            timeout: TIMEOUT,
            retries: RETRIES,
        };
        let client = Client::connect(&Endpoint::Http(url.clone()), options)?;
        Ok(Self { url, client })
    }

    /// All that the token may see, in the context's order.
    pub fn entries(&mut self) -> Attempt<Listing> {
        self.call("design_list_entries", json!({ "includeArchived": true }))
    }

    /// Each skill's files as agents need them, with frontmatter that names the skill.
    pub fn skills(&mut self) -> Attempt<HashMap<EntryId, SkillFiles>> {
        let listed = self.client.list("skills/list", "skills");
        let mut skills: HashMap<EntryId, SkillFiles> = HashMap::new();
        for skill in listed.map_err(|why| self.failed(&why))? {
            for file in self.decode::<Vec<ListedFile>>(&skill["resources"])? {
                let Some((id, path, resource)) = file.parse() else {
                    let uri = quoted(&file.uri);
                    return Err(self.failed(&format!("{uri} is not a file within a skill")));
                };
                skills.entry(id).or_default().push((path, resource));
            }
        }
        Ok(skills)
    }

    /// The bytes of each of `resources`, or why that one could not be read.
    pub fn read(&mut self, resources: &[Resource]) -> Attempt<Vec<Attempt<Vec<u8>>>> {
        self.read_verified(resources, |resource, _| resource.digest)
    }

    /// The same for entries, in whatever version they have by now.
    pub fn read_newest(&mut self, resources: &[Resource]) -> Attempt<Vec<Attempt<Vec<u8>>>> {
        self.read_verified(resources, |resource, content| {
            Revision::deserialize(&content["_meta"]["revision"]).unwrap_or(resource.digest)
        })
    }

    fn read_verified(
        &mut self,
        resources: &[Resource],
        digest: fn(&Resource, &Value) -> Revision,
    ) -> Attempt<Vec<Attempt<Vec<u8>>>> {
        let mut contents = Vec::new();
        for batch in batches(ONE_REQUEST, resources, |resource| resource.size) {
            let params = batch.iter().map(|resource| json!({ "uri": resource.uri }));
            let replies = self.client.batch("resources/read", params.collect());
            let replies = replies.map_err(|why| self.failed(&why))?;
            for (resource, reply) in batch.into_iter().zip(replies) {
                let result = reply.into_result();
                contents.push(result.and_then(|result| {
                    let content = &result["contents"][0];
                    verified(content, digest(resource, content))
                }));
            }
        }
        Ok(contents)
    }

    /// Each call's structured result, or the server's words for why it has none.
    pub fn call_all(&mut self, calls: Vec<ToolRequest>) -> Attempt<Vec<Attempt<Value>>> {
        let mut results = Vec::new();
        for batch in batches(ONE_REQUEST, calls, |call| call.0.to_string().len()) {
            let params = batch.iter().map(|call| call.0.clone()).collect();
            let replies = self.client.batch("tools/call", params);
            let replies = replies.map_err(|why| self.failed(&why))?;
            for (call, mut reply) in batch.into_iter().zip(replies) {
                // Once a batch's answers are too large, the server leaves the rest undone.
                let error = reply.message["error"]["message"].as_str();
                if error.is_some_and(|why| why.starts_with("Not run")) {
                    let alone = self.client.request("tools/call", call.0);
                    reply = alone.map_err(|why| self.failed(&why))?;
                }
                results.push(tool_result(reply));
            }
        }
        Ok(results)
    }

    pub fn is_token_in(&self, bytes: &[u8]) -> bool {
        secret::is_in(bytes, self.client.token().unwrap_or_default())
    }

    /// A tool's structured result.
    pub fn call<T: DeserializeOwned>(&mut self, tool: &str, arguments: Value) -> Attempt<T> {
        let call = ToolRequest::new(tool, arguments);
        let reply = self.client.request("tools/call", call.0);
        let reply = reply.map_err(|why| format!("Cannot reach {}: {why}", self.url))?;
        if reply.status == Some(401) {
            return Err(format!(
                "{} refused the token in {TOKEN_VARIABLE}. It is wrong, expired or revoked.",
                self.url
            ));
        }
        let result = reply.into_result().map_err(|why| self.failed(&why))?;
        self.decode(&result["structuredContent"])
    }

    pub fn decode<T: DeserializeOwned>(&self, value: &Value) -> Attempt<T> {
        T::deserialize(value).map_err(|cause| self.failed(&cause.to_string()))
    }

    pub fn failed(&self, why: &str) -> String {
        format!("Cannot sync with {}: {why}", self.url)
    }
}

/// Fails for a project that none of `rows` has. One whose entries are all archived is still known.
pub fn check_project<'a>(
    rows: impl Iterator<Item = &'a Row>,
    project: Option<&Project>,
) -> Attempt<()> {
    let known: BTreeSet<&Project> = rows.filter_map(|row| row.project.as_ref()).collect();
    let Some(project) = project.filter(|project| !known.contains(project)) else {
        return Ok(());
    };
    let others = match known.len() {
        0 => "It has none".into(),
        1..=20 => format!("It has: {}", entry::listed(&Vec::from_iter(known))),
        count => format!("It has {count} others"),
    };
    Err(format!(
        "The server has no project \"{project}\" for this token. {others}."
    ))
}

fn tool_result(reply: Reply) -> Attempt<Value> {
    let result = &reply.message["result"];
    match result["content"][0]["text"].as_str() {
        Some(why) if result["isError"] == true => Err(why.into()),
        _ => Ok(reply.into_result()?["structuredContent"].take()),
    }
}

/// The bytes in one content of `resources/read`, if they have this digest.
fn verified(content: &Value, digest: Revision) -> Attempt<Vec<u8>> {
    let text = content["text"].as_str().unwrap_or_default();
    let bytes = match content["blob"].as_str() {
        Some(blob) => BASE64_STANDARD
            .decode(blob)
            .map_err(|cause| cause.to_string())?,
        None => text.into(),
    };
    if Revision::of(&bytes) == digest {
        Ok(bytes)
    } else if text.contains(secret::MARK) {
        Err("it holds your token, which is never written down. Replace that token".into())
    } else {
        Err(CHANGED.into())
    }
}
