//! `token add`, `token list` and `token revoke`.

use std::time::Duration;

use lexopt::{Arg, Parser, ValueExt};

use super::storage;
use super::{Failure, Outcome, no_more, one_line, operand, print, remark};
use crate::access::oauth::{Grant, Grants};
use crate::access::{Limits, Name, Token, Tokens};
use crate::entry::{Clock, Project, SystemClock, Timestamp, actor};

pub const HELP: &str = "
  token add NAME             Print a new named token, once
      --project P            It sees shared entries and P, and writes only in P; repeatable
      --propose              Its changes wait for a person
      --read-only
      --expires 90d
  token list                 Show named tokens and OAuth grants
  token revoke NAME|GRANT    End a token with its grants, or one grant";

pub fn run(mut args: Parser) -> Outcome {
    match operand(&mut args)?.as_ref().and_then(|verb| verb.to_str()) {
        Some("add") => add(args),
        Some("list") => {
            no_more(args)?;
            list()
        }
        Some("revoke") => {
            let name = operand(&mut args)?;
            let name = name.ok_or_else(|| usage("name the token or the grant to revoke"))?;
            no_more(args)?;
            revoke(&name.string()?)
        }
        _ => Err(usage(
            "say `token add NAME`, `token list` or `token revoke NAME`",
        )),
    }
}

fn usage(message: &str) -> Failure {
    Failure::Usage(message.into())
}

fn add(mut args: Parser) -> Outcome {
    let now = SystemClock.now();
    let mut name: Option<Name> = None;
    let mut limits = Limits::default();
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Value(text) if name.is_none() => name = Some(text.string()?.parse()?),
            Arg::Long("project") => {
                let project: Project = args.value()?.parse()?;
                limits.projects.get_or_insert_default().insert(project);
            }
            Arg::Long("propose") => limits.proposes = true,
            Arg::Long("read-only") => limits.read_only = true,
            Arg::Long("expires") => {
                limits.expires_at = Some(now.plus(args.value()?.parse_with(lifetime)?));
            }
            _ => return Err(arg.unexpected().into()),
        }
    }
    let name = name.ok_or_else(|| usage("give the token a name"))?;
    if limits.read_only && limits.proposes {
        return Err(usage(
            "a read-only token cannot propose; choose --read-only or --propose",
        ));
    }

    let token = Tokens::new(&storage::access_dir()?).add(name.clone(), limits.clone())?;
    let time_left = limits.expires_at.map_or(String::new(), |end| {
        format!(" (in {})", in_words(end.since(now)))
    });
    remark(&format!(
        "This is the token for {name}: {}, {}, {}{time_left}. It cannot be shown again.",
        rights(!limits.read_only, limits.proposes),
        projects(&limits),
        expiry(&limits, now),
    ));
    print(&format!("{token}\n"))
}

fn lifetime(text: &str) -> Result<Duration, &'static str> {
    let span = humantime::parse_duration(text)
        .ok()
        .filter(|span| !span.is_zero());
    span.ok_or("--expires takes a span such as 90d or 12h")
}

/// Spelled out, since `6m` could have meant months.
fn in_words(span: Duration) -> String {
    let seconds = span.as_secs();
    match seconds {
        0..120 => format!("{seconds} seconds"),
        120..7200 => format!("{} minutes", seconds / 60),
        7200..172_800 => format!("{} hours", seconds / 3600),
        _ => format!("{} days", seconds / 86_400),
    }
}

fn rights(may_write: bool, proposes: bool) -> &'static str {
    match (may_write, proposes) {
        (false, _) => "read-only",
        (true, true) => "proposes",
        (true, false) => "read-write",
    }
}

fn projects(limits: &Limits) -> String {
    let Some(projects) = &limits.projects else {
        return "all projects".into();
    };
    let names: Vec<&str> = projects.iter().map(Project::as_str).collect();
    format!("limited to {}", names.join(" and "))
}

fn expiry(limits: &Limits, now: Timestamp) -> String {
    match limits.expires_at {
        None => "never expires".into(),
        Some(end) if end <= now => format!("expired {end}"),
        Some(end) => format!("expires {end}"),
    }
}

fn list() -> Outcome {
    let dir = storage::access_dir()?;
    let now = SystemClock.now();
    let tokens = Tokens::new(&dir).all()?;
    let mut lines: Vec<String> = tokens.iter().map(|token| token_line(token, now)).collect();
    for grant in Grants::new(&dir).all()?.iter() {
        let holder = tokens
            .iter()
            .find(|token| token.hash == grant.approval.token);
        let is_live = match holder {
            Some(token) => !token.has_expired(now),
            None => grant.approval.actor == actor::OWNER,
        };
        if is_live {
            lines.push(grant_line(grant));
        }
    }
    if lines.is_empty() {
        remark("There are no named tokens and no grants.");
    }
    let text: String = lines.iter().map(|line| one_line(line) + "\n").collect();
    print(&text)
}

fn token_line(token: &Token, now: Timestamp) -> String {
    let limits = &token.limits;
    format!(
        "{:20}  {:10}  created {}  {}  {}",
        token.name,
        rights(!limits.read_only, limits.proposes),
        token.created_at,
        expiry(limits, now),
        projects(limits),
    )
}

fn grant_line(grant: &Grant) -> String {
    let approval = &grant.approval;
    format!(
        "{:20}  {:10}  created {}  renewed {}  given by {} to {:?} at {}",
        approval.id,
        rights(approval.may_write, approval.proposes),
        grant.created_at,
        grant.refreshed_at,
        approval.actor,
        approval.client_name,
        approval
            .redirect_uri
            .as_deref()
            .unwrap_or("an unrecorded address"),
    )
}

fn revoke(name: &str) -> Outcome {
    let dir = storage::access_dir()?;
    let grants = Grants::new(&dir);
    let unknown = || {
        Failure::Failed(format!(
            "`token list` shows no named token or grant {name:?}"
        ))
    };
    let Ok(token_name) = name.parse() else {
        if grants.remove(|grant| grant.approval.id == name)? == 0 {
            return Err(unknown());
        }
        remark(&format!("Revoked {name}."));
        return Ok(());
    };

    let tokens = Tokens::new(&dir).revoke(&token_name)?;
    if tokens.is_empty() {
        return Err(unknown());
    }
    match grants.remove(|grant| {
        tokens
            .iter()
            .any(|token| token.hash == grant.approval.token)
    }) {
        Ok(count) => remark(&format!(
            "Revoked {name}. Grants that ended with it: {count}."
        )),
        // No grant outlives its token, whatever the file says.
        Err(error) => remark(&format!("Revoked {name} and its grants, though {error}.")),
    }
    Ok(())
}
