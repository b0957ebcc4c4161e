//! The settings. A bad value stops the start and is named; its text is shown unless it is a secret.

use std::env::{self, VarError};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use super::{Failure, Outcome, failed};
use crate::access::Url;
use crate::entry::quoted;
use crate::web::TimeZone;

#[derive(Clone, Copy)]
pub struct Setting {
    pub name: &'static str,
    about: &'static str,
}

macro_rules! settings {
    ($($constant:ident = $name:literal: $about:literal,)*) => {
        $(pub const $constant: Setting = Setting { name: $name, about: $about };)*
        const ALL: &[Setting] = &[$($constant),*];
    };
}

settings! {
    TOKEN = "MCP_BEARER_TOKEN": "The main token, 16 characters or more [on loopback: made at the first start]",
    LISTEN = "LS_DESIGN_LISTEN": "Address to bind [127.0.0.1:8788]",
    DATA_DIR = "LS_DESIGN_DATA_DIR": "The store [$STATE_DIRECTORY, else design-mcp in the XDG data home]",
    SEED_DIR = "LS_DESIGN_SEED_DIR": "Entries to copy in where they are missing [the built-in seed]",
    PUBLIC_URL = "LS_DESIGN_PUBLIC_URL": "Base of every URL that is printed or served [http:// and the address]",
    ALLOWED_ORIGINS = "LS_DESIGN_ALLOWED_ORIGINS": "More origins that may call /mcp, comma-separated",
    WRITES = "LS_DESIGN_WRITES_ENABLED": "Whether tools and pages may write [true]",
    OAUTH = "LS_DESIGN_OAUTH_ENABLED": "OAuth for cloud chats [false]",
    REDIRECT_URIS = "LS_DESIGN_OAUTH_REDIRECT_URIS": "More redirect URIs, comma-separated",
    UI = "LS_DESIGN_UI_ENABLED": "The pages at /ui/, where people read, edit and review [false]",
    TIME_ZONE = "LS_DESIGN_TIME_ZONE": "The zone of times on the pages, such as Europe/Berlin [the host's]",
    RESEARCH = "LS_DESIGN_RESEARCH_TOOLS": "The tools `search` and `fetch`, for ChatGPT [false]",
    MEMORY = "LS_DESIGN_MEMORY_MIB": "Memory, which limits the store's size [the cgroup's limit, else the host's]",
    LOG = "RUST_LOG": "Log level [info]",
}

const MIN_TOKEN_CHARS: usize = 16;

pub fn help() -> String {
    ALL.iter()
        .map(|Setting { name, about }| format!("  {name:31}{about}\n"))
        .collect()
}

pub fn warn_of_unknown() {
    for name in env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned()) {
        if name.starts_with("LS_DESIGN_") && ALL.iter().all(|setting| setting.name != name) {
            log::warn!("{name} is not a setting, and is ignored; `design-mcp --help` lists them");
        }
    }
}

impl Setting {
    pub fn wrong(self, why: impl std::fmt::Display) -> Failure {
        failed(format!("{}: {why}", self.name))
    }

    fn raw(self) -> Outcome<Option<String>> {
        match env::var(self.name) {
            Ok(value) => Ok(Some(value.trim().into())),
            Err(VarError::NotPresent) => Ok(None),
            Err(VarError::NotUnicode(_)) => Err(self.wrong("it is not UTF-8")),
        }
    }

    fn text(self) -> Outcome<Option<String>> {
        Ok(self.raw()?.filter(|value| !value.is_empty()))
    }

    pub fn path(self) -> Outcome<Option<PathBuf>> {
        Ok(self.text()?.map(PathBuf::from))
    }

    pub fn flag(self, default: bool) -> Outcome<bool> {
        let Some(value) = self.raw()? else {
            return Ok(default);
        };
        match &*value.to_ascii_lowercase() {
            "true" | "1" | "yes" | "on" => Ok(true),
            "false" | "0" | "no" | "off" => Ok(false),
            _ => Err(self.wrong(format!(
                "{} is none of true/false, 1/0, yes/no, on/off",
                quoted(&value)
            ))),
        }
    }

    fn list(self, what: &str, canonical: impl Fn(&str) -> Option<String>) -> Outcome<Vec<String>> {
        let text = self.text()?.unwrap_or_default();
        let items = text
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty());
        items
            .map(|item| {
                canonical(item).ok_or_else(|| self.wrong(format!("{} is not {what}", quoted(item))))
            })
            .collect()
    }
}

pub fn token() -> Outcome<Option<String>> {
    TOKEN
        .raw()?
        .map(|token| check_token(token).map_err(|why| TOKEN.wrong(why)))
        .transpose()
}

pub fn check_token(token: String) -> Result<String, String> {
    if token.len() >= MIN_TOKEN_CHARS && token.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return Ok(token);
    }
    Err(format!(
        "a token needs at least {MIN_TOKEN_CHARS} characters, all ASCII; `openssl rand -hex 32` makes one"
    ))
}

/// In bytes.
pub fn memory() -> Outcome<Option<u64>> {
    match MEMORY.text()?.map(|text| text.parse::<u32>()) {
        None => Ok(None),
        Some(Ok(mebibytes @ 16..)) => Ok(Some(u64::from(mebibytes) << 20)),
        Some(_) => Err(MEMORY.wrong("it must be a number of MiB, 16 or more, such as 512")),
    }
}

pub fn listen() -> Outcome<SocketAddr> {
    let text = LISTEN.text()?.unwrap_or_else(|| "127.0.0.1:8788".into());
    let address = text
        .to_socket_addrs()
        .ok()
        .and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    address.ok_or_else(|| {
        LISTEN.wrong(format!(
            "{} is not an address with a port, such as 127.0.0.1:8788",
            quoted(&text)
        ))
    })
}

pub fn public_url(address: SocketAddr) -> Outcome<Url> {
    let text = PUBLIC_URL
        .text()?
        .unwrap_or_else(|| format!("http://{address}"));
    // It stands in shell snippets and cookies, so it keeps to a few characters.
    let is_plain = |url: &Url| {
        url.path
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "/-._~".contains(c))
            && !url.path.starts_with("//")
    };
    Url::parse(&text).filter(is_plain).ok_or_else(|| {
        PUBLIC_URL.wrong("it must be a plain URL such as https://design-mcp.example.com")
    })
}

pub fn time_zone() -> Outcome<TimeZone> {
    let Some(name) = TIME_ZONE.text()? else {
        return Ok(TimeZone::of_host());
    };
    TimeZone::named(&name).ok_or_else(|| {
        TIME_ZONE.wrong(format!(
            "{} is not in /usr/share/zoneinfo; use a name such as Europe/Berlin, and install tzdata if it is missing",
            quoted(&name)
        ))
    })
}

/// An app's own scheme passes as it is.
fn is_app_uri(text: &str) -> bool {
    let scheme = text
        .split_once(":/")
        .map(|(scheme, _)| scheme.to_ascii_lowercase());
    Url::is_plain(text)
        && scheme.is_some_and(|scheme| {
            !["", "http", "https", "javascript", "data", "file"].contains(&&*scheme)
        })
}

pub fn origins() -> Outcome<Vec<String>> {
    ALLOWED_ORIGINS.list(
        "an origin such as https://app.example.com",
        |item| match Url::parse(item) {
            Some(url) => url.path.is_empty().then(|| url.to_string()),
            None => is_app_uri(item).then(|| item.trim_end_matches('/').into()),
        },
    )
}

pub fn redirect_uris() -> Outcome<Vec<String>> {
    REDIRECT_URIS.list(
        "an https URL, or an app's own URI, without a fragment",
        |item| {
            (Url::parse(item).is_some_and(|url| url.is_private()) || is_app_uri(item))
                .then(|| item.into())
        },
    )
}

pub fn data_dir() -> Outcome<PathBuf> {
    let var = |name: &str| {
        env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let state = || env::split_paths(&var("STATE_DIRECTORY")?).next();
    let home = || var("XDG_DATA_HOME").or_else(|| Some(env::home_dir()?.join(".local/share")));
    let dir = DATA_DIR
        .path()?
        .or_else(state)
        .or_else(|| Some(home()?.join("design-mcp")));
    dir.ok_or_else(|| DATA_DIR.wrong("set it, since there is no home directory"))
}
