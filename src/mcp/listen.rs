//! `subscriptions/listen`: what a client follows, and what changed since it last heard.
//! It compares states rather than waiting for events, so any process's write and any hand edit shows.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::era::{end_of_subscription, meta};
use super::rpc::Request;
use super::uri::Uri;
use super::{Response, RpcError, Server, Verdict, skills};
use crate::entry::{Metadata, RelPath, SKILL_FILE, json};
use crate::library::{Caller, Door, Entries, Scope, skill};
use crate::store::disk::Stat;
use crate::store::locked;

pub const MAX_STREAMS: usize = 64;
/// How often a transport asks for news.
pub const TICK: Duration = Duration::from_millis(250);
pub const KEEP_ALIVE: Duration = Duration::from_secs(15);
const MAX_FOLLOWED: usize = 256;
/// Every notification repeats the id.
const MAX_ID_BYTES: usize = 256;
/// How long all streams share one look at the skills' folders.
const FILE_NAMES_FRESH: Duration = Duration::from_secs(1);

/// The list of tools never changes while the server runs, so it is not among these.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Wanted {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    prompts_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    resources_list_changed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resource_subscriptions: Vec<String>,
}

pub struct Subscription {
    id: Box<RawValue>,
    wanted: Wanted,
    /// In the order of `wanted.resource_subscriptions`.
    followed: Vec<Uri>,
    seen: State,
}

struct State {
    entries: Entries,
    files: Vec<Option<Stat>>,
    file_names: u64,
}

impl Subscription {
    pub(super) fn open(
        server: &Server,
        caller: &Caller,
        request: &Request,
    ) -> Result<Self, RpcError> {
        if request.id.get().len() > MAX_ID_BYTES {
            return Err(RpcError::invalid_request(format!(
                "The limit for a subscription's id is {MAX_ID_BYTES} bytes."
            )));
        }
        let filter = request
            .params
            .get("notifications")
            .filter(|filter| filter.get().starts_with('{'));
        let mut wanted: Wanted = filter
            .and_then(|filter| serde_json::from_str(filter.get()).ok())
            .ok_or_else(|| {
                RpcError::invalid_params(
                    "`notifications` must be an object of flags and `resourceSubscriptions`.",
                )
            })?;
        if wanted.resource_subscriptions.len() > MAX_FOLLOWED {
            return Err(RpcError::invalid_params(format!(
                "The limit is {MAX_FOLLOWED} resources on one stream."
            )));
        }
        let mut known = HashSet::new();
        wanted
            .resource_subscriptions
            .retain(|uri| Uri::parse(uri).is_some() && known.insert(uri.clone()));
        let followed: Vec<Uri> = wanted
            .resource_subscriptions
            .iter()
            .filter_map(|uri| Uri::parse(uri))
            .collect();
        Ok(Self {
            id: request.id.to_owned(),
            seen: State::now(server, caller, &wanted, &followed),
            wanted,
            followed,
        })
    }

    /// As JSON.
    pub fn id(&self) -> String {
        json::to_line(&self.id)
    }

    /// The answer when all streams are taken.
    pub fn refuse(self) -> Response {
        let error = RpcError::internal(format!(
            "The limit is {MAX_STREAMS} open subscriptions. Try again later."
        ));
        Response::error(Some(&self.id), error.with_verdict(Verdict::Busy))
    }

    pub fn first_message(&self) -> String {
        self.notification(
            "subscriptions/acknowledged",
            Some(("notifications", json!(self.wanted))),
        )
    }

    pub fn last_message(&self) -> String {
        end_of_subscription(&self.id())
    }

    /// The notifications that are due.
    pub fn news(&mut self, server: &Server, caller: &Caller) -> Vec<String> {
        let old = std::mem::replace(
            &mut self.seen,
            State::now(server, caller, &self.wanted, &self.followed),
        );
        let (new, mut news) = (&self.seen, Vec::new());
        for (at, (uri, text)) in self
            .followed
            .iter()
            .zip(&self.wanted.resource_subscriptions)
            .enumerate()
        {
            let changed = match uri {
                Uri::Skill(_, path) if !path.is_skill_file() => old.files[at] != new.files[at],
                _ => {
                    old.entries.get(uri.id()).map(Arc::as_ptr)
                        != new.entries.get(uri.id()).map(Arc::as_ptr)
                }
            };
            news.extend(
                changed.then(|| self.notification("resources/updated", Some(("uri", json!(text))))),
            );
        }
        let list_changed = |listed: fn(&Metadata) -> bool| {
            old.entries.version() != new.entries.version()
                && listing(&old.entries, listed).ne(listing(&new.entries, listed))
        };
        let skills_changed =
            || old.file_names != new.file_names || is_described_anew(&old.entries, &new.entries);
        if self.wanted.resources_list_changed && (list_changed(|_| true) || skills_changed()) {
            news.push(self.notification("resources/list_changed", None));
        }
        if self.wanted.prompts_list_changed && list_changed(Metadata::is_skill) {
            news.push(self.notification("prompts/list_changed", None));
        }
        news
    }

    fn notification(&self, name: &str, param: Option<(&str, Value)>) -> String {
        let param = param
            .map(|(name, value)| format!(r#","{name}":{}"#, json::to_line(&value)))
            .unwrap_or_default();
        let params = format!(
            r#"{{"_meta":{{"{}":{}}}{param}}}"#,
            meta::SUBSCRIPTION,
            self.id()
        );
        format!(r#"{{"jsonrpc":"2.0","method":"notifications/{name}","params":{params}}}"#)
    }
}

fn listing(entries: &Entries, listed: fn(&Metadata) -> bool) -> impl Iterator<Item = &Metadata> {
    entries
        .iter()
        .map(|entry| &entry.meta)
        .filter(move |meta| !meta.archived && listed(meta))
}

/// The list shows the description in a skill's frontmatter, which is content.
fn is_described_anew(old: &Entries, new: &Entries) -> bool {
    let listed = |entry| skills::file_resource(entry, &RelPath::trusted(SKILL_FILE));
    let mut pairs = old.iter().zip(new.iter());
    old.version() != new.version()
        && pairs.any(|(old, new)| {
            !Arc::ptr_eq(old, new) && skill::is_listed(&new.meta) && listed(old) != listed(new)
        })
}

impl State {
    fn now(server: &Server, caller: &Caller, wanted: &Wanted, followed: &[Uri]) -> Self {
        let door = server.library.door(caller);
        let entries = door.entries();
        let stat = |uri: &Uri| match uri {
            Uri::Skill(id, path) => door.file_stat(&entries.get(id)?.meta, path),
            Uri::Entry(_) => None,
        };
        let file_names = if wanted.resources_list_changed {
            server.skill_files.hash(door, &entries)
        } else {
            0
        };
        Self {
            files: followed.iter().map(stat).collect(),
            file_names,
            entries,
        }
    }
}

/// A hash of the names of the skills' further files, which the entries does not hold.
#[derive(Default)]
pub struct FileNames(Mutex<HashMap<Scope, (Instant, u64)>>);

impl FileNames {
    fn hash(&self, door: Door, entries: &Entries) -> u64 {
        let mut last = locked(&self.0);
        let scope = &door.caller().scope;
        let fresh = last
            .get(scope)
            .copied()
            .filter(|(taken, _)| taken.elapsed() < FILE_NAMES_FRESH)
            .unwrap_or_else(|| {
                let mut hasher = DefaultHasher::new();
                for meta in entries
                    .iter()
                    .map(|entry| &entry.meta)
                    .filter(|meta| skill::is_listed(meta))
                {
                    let paths = door.served_paths(meta).unwrap_or_default();
                    paths
                        .iter()
                        .filter(|path| !path.is_skill_file())
                        .for_each(|path| (&meta.id, path).hash(&mut hasher));
                }
                (Instant::now(), hasher.finish())
            });
        last.insert(scope.clone(), fresh);
        fresh.1
    }
}
