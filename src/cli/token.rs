//! `token add`, `token list` and `token revoke`.

use std::collections::BTreeSet;
use std::time::Duration;

use lexopt::{Arg, Parser, ValueExt};

use super::{Outcome, failed, no_more, operand, operator, print, print_lines, remark};
use super::{storage, usage};
use crate::access::oauth::Grant;
use crate::access::{People, Revoked, Token, TokenLimits, TokenName, Tokens, rights_name};
use crate::entry::{Clock, Project, SystemClock, Timestamp, actor};
use crate::library::Entries;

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

fn add(mut args: Parser) -> Outcome {
    let now = SystemClock.now();
    let mut name: Option<TokenName> = None;
    let mut limits = TokenLimits::default();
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
        "This is the token for {name}: {}{time_left}. It cannot be shown again.",
        limits.describe(now),
    ));
    if let Some(projects) = &limits.projects {
        // The token exists now, so a store that cannot be read must not keep it from being printed.
        let _ = storage::with_library_or_seed(|library| {
            warn_of_unknown(projects, &library.door(&operator()).entries());
            Ok(())
        });
    }
    print(&format!("{token}\n"))
}

/// It may be a new project, so this is no failure.
fn warn_of_unknown(projects: &BTreeSet<Project>, entries: &Entries) {
    let known = entries.projects();
    let names: Vec<&str> = known.iter().map(|project| project.as_str()).collect();
    let others = match names.as_slice() {
        [] => "There are no projects yet.".into(),
        names => format!("The projects are: {}.", names.join(", ")),
    };
    for project in projects.iter().filter(|project| !known.contains(project)) {
        remark(&format!(
            "Warning: no entry has the project {project}, so the token finds nothing there. \
             {others} If that is a typing error, revoke the token and add it again."
        ));
    }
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

fn list() -> Outcome {
    let people = People::new(&storage::access_dir()?);
    let now = people.now();
    let tokens = people.tokens()?;
    let mut lines: Vec<String> = tokens.iter().map(|token| token_line(token, now)).collect();
    lines.extend(people.grants()?.iter().map(grant_line));
    if lines.is_empty() {
        remark("There are no named tokens and no grants.");
    }
    print_lines(&lines)
}

fn token_line(token: &Token, now: Timestamp) -> String {
    let limits = &token.limits;
    format!(
        "{:20}  {:10}  created {}  {}  {}",
        token.name,
        rights_name(!limits.read_only, limits.proposes),
        token.created_at,
        limits.describe_expiry(now),
        limits.describe_projects(),
    )
}

fn grant_line(grant: &Grant) -> String {
    let approval = &grant.approval;
    let address = approval.redirect_uri.as_deref();
    format!(
        "{:20}  {:10}  created {}  renewed {}  given by {} to {:?} at {}",
        approval.id,
        rights_name(approval.may_write, approval.proposes),
        grant.created_at,
        grant.refreshed_at,
        approval.actor,
        approval.client_name,
        address.unwrap_or("an unrecorded address"),
    )
}

fn revoke(name: &str) -> Outcome {
    let people = People::new(&storage::access_dir()?);
    let Some(revoked) = people.revoke(name, actor::CLI)? else {
        return Err(failed(format!(
            "`token list` shows no named token or grant {name:?}"
        )));
    };
    remark(&match revoked {
        Revoked::Grant => format!("Revoked {name}."),
        Revoked::Token(Ok(count)) => format!("Revoked {name}. Grants that ended with it: {count}."),
        Revoked::Token(Err(error)) => format!("Revoked {name} and its grants, though {error}."),
    });
    Ok(())
}
