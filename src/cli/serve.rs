//! `serve`: from the settings to a running HTTP server, and to its orderly end.

use std::io::IsTerminal;
use std::net::{SocketAddr, TcpListener};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use signal_hook::consts::{SIGINT, SIGTERM};

use super::settings::{self, OAUTH, PUBLIC_URL, RESEARCH, TOKEN, UI, WRITES};
use super::storage::DataDir;
use super::{Outcome, failed, remark, systemd};
use crate::access::{Access, AccessDir, MainToken, Sessions, Url, oauth};
use crate::entry::SystemClock;
use crate::http::{App, Gate, HEALTH, Limits, Site};
use crate::mcp::SERVER_VERSION;

pub const HELP: &str = "
  serve                      Serve HTTP (the default)";

pub fn run(args: lexopt::Parser) -> Outcome {
    super::no_more(args)?;
    let token = settings::token()?;
    let listener = listen(token.is_some())?;
    let address = listener.local_addr()?;
    let site = site(address)?;
    let oauth = oauth_settings(&site.public_url)?;
    let limits = limits();
    let writes_enabled = WRITES.flag(true)?;
    let stop = stop_signals()?;

    let data = DataDir::open_to_serve()?;
    let library = Arc::new(data.library()?.with_writes(writes_enabled));
    let access_dir = data.access();
    let main_token = match token {
        Some(token) => MainToken::configured(&token),
        None => MainToken::local(&local_token(&data, &access_dir, &site.public_url)?),
    };
    let access = Access::open(&access_dir, main_token, oauth);
    let on = |is_on: bool| if is_on { "on" } else { "off" };
    let summary = format!(
        "{} entries in {}; writes {}, OAuth {}, pages {}; the manual is at {}/docs/",
        library.entry_count(),
        data.path.display(),
        on(library.writes_enabled()),
        on(access.oauth.is_some()),
        on(site.sessions.is_some()),
        site.public_url
    );
    let app = Arc::new(App::new(site, library, access));
    let gate = Gate::open(app, limits).map_err(|cause| {
        let folder = std::env::temp_dir();
        failed(format!(
            "cannot make a private socket in {} (TMPDIR): {cause}",
            folder.display()
        ))
    })?;

    let systemd = Arc::new(systemd::Notifier::from_env());
    if let Some(interval) = systemd::watchdog_interval() {
        let systemd = systemd.clone();
        gate.watch(HEALTH, interval, move || systemd.say("WATCHDOG=1"))?;
    }
    log::info!("design-mcp {SERVER_VERSION} is listening on http://{address}");
    log::info!("{summary}");
    systemd.say("READY=1");
    gate.run(listener, &stop)?;

    log::info!("stopping once running requests have finished");
    systemd.say("STOPPING=1");
    gate.drain();
    Ok(())
}

fn listen(has_token: bool) -> Outcome<TcpListener> {
    let passed = systemd::socket();
    let address = settings::listen()?;
    if !has_token && (passed.is_some() || !address.ip().is_loopback()) {
        return Err(TOKEN.wrong(
            "it is needed under systemd or off loopback; `openssl rand -hex 32` makes one",
        ));
    }
    let listener = passed.map_or_else(|| TcpListener::bind(address), Ok);
    listener.map_err(|cause| failed(format!("cannot listen on {address}: {cause}")))
}

/// A debug build takes the slack from the tests, so that they race no deadline on a busy machine.
fn limits() -> Limits {
    let mut limits = Limits::default();
    if cfg!(debug_assertions)
        && let Ok(text) = std::env::var("DESIGN_MCP_TEST_SLACK")
        && let Ok(slack) = humantime::parse_duration(&text)
    {
        limits.slack = slack;
    }
    limits.within_descriptors()
}

fn stop_signals() -> Outcome<UnixStream> {
    let (stop, trigger) = UnixStream::pair()?;
    signal_hook::low_level::pipe::register(SIGINT, trigger.try_clone()?)?;
    signal_hook::low_level::pipe::register(SIGTERM, trigger)?;
    Ok(stop)
}

pub fn research_url(public_url: &Url) -> Outcome<Option<String>> {
    let is_on = RESEARCH.flag(false)?;
    Ok(is_on.then(|| format!("{public_url}/ui/entries/")))
}

fn site(address: SocketAddr) -> Outcome<Site> {
    let public_url = settings::public_url(address)?;
    if let Some(path) = public_url.path.strip_suffix("/mcp") {
        log::warn!(
            "{} ends in /mcp, so clients are sent to {public_url}/mcp; you probably mean {}{path}",
            PUBLIC_URL.name,
            public_url.origin()
        );
    }
    let research_url = research_url(&public_url)?;
    let sessions = UI
        .flag(false)?
        .then(|| Sessions::new(Arc::new(SystemClock)));
    if research_url.is_some() && sessions.is_none() {
        log::warn!(
            "the research tools cite the pages, which need {}=true",
            UI.name
        );
    }
    Ok(Site {
        research_url,
        sessions,
        time_zone: settings::time_zone()?,
        more_origins: settings::origins()?,
        public_url,
    })
}

/// `None` with OAuth off.
fn oauth_settings(public_url: &Url) -> Outcome<Option<oauth::Settings>> {
    let is_on = OAUTH.flag(false)?;
    if is_on && !(public_url.is_private() && public_url.path.is_empty()) {
        return Err(OAUTH.wrong(format!(
            "it needs {} to be https or loopback, with no path",
            PUBLIC_URL.name
        )));
    }
    let settings = oauth::Settings {
        issuer: public_url.clone(),
        more_redirects: settings::redirect_uris()?,
    };
    Ok(is_on.then_some(settings))
}

fn local_token(data: &DataDir, dir: &AccessDir, url: &Url) -> Outcome<String> {
    let file = std::path::absolute(data.path.join(AccessDir::TOKEN_FILE))?;
    let file = file.display();
    let token = settings::check_token(dir.local_token()?)
        .map_err(|why| failed(format!("{file}: {why}")))?;
    log::info!(
        "{} is not set, so the token is the one in {file}",
        TOKEN.name
    );
    if std::io::stderr().is_terminal() {
        remark("To connect Claude Code:");
        remark(&format!(
            "  claude mcp add --transport http design {url}/mcp --header \"Authorization: Bearer {token}\""
        ));
    }
    Ok(token)
}
