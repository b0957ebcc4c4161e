//! `subscriptions/listen`: what a client follows, and what changed since it last heard.
//! It compares states rather than waiting for events, so any process's write and any hand edit shows.
//! Each state holds only what the caller may see.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::era::end_of_subscription;
use super::error::{RpcError, Verdict};
use super::message::{Object, Request};
use super::response::{RpcResponse, notification};
use super::uri::Uri;
use super::{prompts, resources, skills};
use crate::concurrency::locked;
use crate::entry::{Entry, Metadata, RelPath, SKILL_FILE, json};
use crate::library::{Door, Entries, Scope, Stat, skill};

const MAX_STREAMS: usize = 64;
/// How often a transport asks for news.
pub const TICK: Duration = Duration::from_millis(250);
const MAX_FOLLOWED: usize = 256;
/// Every notification repeats the id.
const MAX_ID_BYTES: usize = 256;
/// How long a hash of the skills' file names is reused.
const FILE_NAMES_FRESH: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
struct ListenParams<'a> {
    #[serde(borrow)]
    notifications: &'a RawValue,
}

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

#[derive(Serialize)]
struct NotificationParams<'a> {
    #[serde(rename = "_meta")]
    meta: NotificationMeta<'a>,
    /// An object with further members.
    #[serde(flatten)]
    detail: Value,
}

#[derive(Serialize)]
struct NotificationMeta<'a> {
    #[serde(rename = "io.modelcontextprotocol/subscriptionId")]
    subscription: &'a RawValue,
}

/// What the subscriptions of one server share.
#[derive(Default)]
pub struct Subscriptions {
    /// Each open subscription holds a clone, so the reference count says how many there are.
    open: Mutex<Arc<()>>,
    file_names: FileNames,
}

pub struct Subscription {
    id: Box<RawValue>,
    wanted: Wanted,
    /// In the order of `wanted.resource_subscriptions`.
    followed: Vec<Uri>,
    seen: ObservedState,
    _counted: Arc<()>,
}

impl Subscriptions {
    pub fn open(&self, request: &Request, door: Door) -> Result<Subscription, RpcError> {
        if request.id.get().len() > MAX_ID_BYTES {
            return Err(RpcError::invalid_request(format!(
                "The limit for a subscription's id is {MAX_ID_BYTES} bytes."
            )));
        }
        let ListenParams { notifications } = request.params.decode()?;
        let mut wanted: Wanted = Object::named("notifications", Some(notifications))?.decode()?;
        let uris = &mut wanted.resource_subscriptions;
        if uris.len() > MAX_FOLLOWED {
            return Err(RpcError::invalid_params(format!(
                "The limit is {MAX_FOLLOWED} resources on one stream."
            )));
        }
        let mut known = HashSet::new();
        uris.retain(|uri| Uri::parse(uri).is_some() && known.insert(uri.clone()));
        let followed: Vec<Uri> = uris.iter().filter_map(|uri| Uri::parse(uri)).collect();
        Ok(Subscription {
            _counted: self.count_one_more()?,
            id: request.id.to_owned(),
            seen: ObservedState::now(door, &self.file_names, &wanted, &followed),
            wanted,
            followed,
        })
    }

    fn count_one_more(&self) -> Result<Arc<()>, RpcError> {
        let open = locked(&self.open);
        if Arc::strong_count(&open) > MAX_STREAMS {
            let why = format!("The limit is {MAX_STREAMS} open subscriptions. Try again later.");
            return Err(RpcError::internal(why).with_verdict(Verdict::Busy));
        }
        Ok(open.clone())
    }
}

impl Subscription {
    /// As JSON.
    pub fn id(&self) -> String {
        json::to_line(&self.id)
    }

    pub fn first_message(&self) -> String {
        let wanted = json!({ "notifications": self.wanted });
        self.notification("notifications/subscriptions/acknowledged", wanted)
    }

    pub fn last_message(&self) -> RpcResponse {
        end_of_subscription(&self.id)
    }

    pub(super) fn news(&mut self, door: Door, shared: &Subscriptions) -> Vec<String> {
        let old = &self.seen;
        let new = ObservedState::now(door, &shared.file_names, &self.wanted, &self.followed);
        let mut news = Vec::new();
        for (at, uri) in self.followed.iter().enumerate() {
            let has_changed = match uri {
                Uri::Skill(_, path) if !path.is_skill_file() => old.files[at] != new.files[at],
                _ => old.entry(uri) != new.entry(uri),
            };
            if has_changed {
                let uri = json!({ "uri": self.wanted.resource_subscriptions[at] });
                news.push(self.notification("notifications/resources/updated", uri));
            }
        }
        if self.wanted.resources_list_changed && new.has_other_resources_than(old) {
            news.push(self.notification("notifications/resources/list_changed", json!({})));
        }
        if self.wanted.prompts_list_changed && new.lists_other_than(old, prompts::is_prompt) {
            news.push(self.notification("notifications/prompts/list_changed", json!({})));
        }
        self.seen = new;
        news
    }

    fn notification(&self, method: &str, detail: Value) -> String {
        let meta = NotificationMeta {
            subscription: &self.id,
        };
        notification(method, NotificationParams { meta, detail })
    }
}

struct ObservedState {
    entries: Entries,
    /// One for each followed resource.
    files: Vec<Option<Stat>>,
    file_names: Option<u64>,
}

impl ObservedState {
    fn now(door: Door, names: &FileNames, wanted: &Wanted, followed: &[Uri]) -> Self {
        let entries = door.entries();
        let stat = |uri: &Uri| match uri {
            Uri::Skill(id, path) => door.file_stat(&entries.get(id)?.meta, path),
            Uri::Entry(_) => None,
        };
        Self {
            files: followed.iter().map(stat).collect(),
            file_names: wanted.resources_list_changed.then(|| names.hash(door)),
            entries,
        }
    }

    /// An entry that changes gets a new `Arc`, so comparing addresses is enough.
    fn entry(&self, uri: &Uri) -> Option<*const Entry> {
        self.entries.get(uri.id()).map(Arc::as_ptr)
    }

    fn has_other_resources_than(&self, old: &Self) -> bool {
        self.file_names != old.file_names
            || self.lists_other_than(old, resources::is_listed)
            || self.describes_a_skill_anew(old)
    }

    fn lists_other_than(&self, old: &Self, is_listed: fn(&Metadata) -> bool) -> bool {
        self.entries.version() != old.entries.version()
            && self.listing(is_listed).ne(old.listing(is_listed))
    }

    fn listing(&self, is_listed: fn(&Metadata) -> bool) -> impl Iterator<Item = &Metadata> {
        let all = self.entries.iter().map(|entry| &entry.meta);
        all.filter(move |meta| is_listed(meta))
    }

    /// The list shows the description in a skill's frontmatter, which is content.
    fn describes_a_skill_anew(&self, old: &Self) -> bool {
        let item = |entry: &Entry| skills::file_resource(entry, &RelPath::trusted(SKILL_FILE));
        let differs = |new: &Arc<Entry>| {
            let old = old.entries.get(&new.meta.id);
            old.is_some_and(|old| !Arc::ptr_eq(old, new) && item(old) != item(new))
        };
        let mut skills = self
            .entries
            .iter()
            .filter(|entry| skill::is_listed(&entry.meta));
        self.entries.version() != old.entries.version() && skills.any(differs)
    }
}

/// A hash of the names of the skills' further files, which the entries do not hold.
/// Streams that see the same projects share it.
#[derive(Default)]
struct FileNames(Mutex<HashMap<Scope, (Instant, u64)>>);

impl FileNames {
    fn hash(&self, door: Door) -> u64 {
        let mut hashes = locked(&self.0);
        hashes.retain(|_, (taken, _)| taken.elapsed() < FILE_NAMES_FRESH);
        let (_, hash) = hashes
            .entry(door.caller().scope.clone())
            .or_insert_with(|| {
                let hash = hash_file_names(door);
                (Instant::now(), hash)
            });
        *hash
    }
}

fn hash_file_names(door: Door) -> u64 {
    let mut hasher = DefaultHasher::new();
    for entry in door
        .entries()
        .iter()
        .filter(|entry| skill::is_listed(&entry.meta))
    {
        for path in door.served_paths(&entry.meta).unwrap_or_default() {
            if !path.is_skill_file() {
                (&entry.meta.id, path).hash(&mut hasher);
            }
        }
    }
    hasher.finish()
}
