//! `token add`, `token list` and `token revoke`.

use lexopt::{Arg, Parser, ValueExt};

use super::storage::DataDir;
use super::{Failure, Outcome, no_more, one_line, operand, print, remark};
use crate::access::oauth::{Grant, Grants};
use crate::access::{Name, Tokens};
use crate::entry::{Clock, SystemClock};

pub const HELP: &str = "
  token add NAME             Print a new named token, once
      --read-only
      --expires 90d
  token list                 Show named tokens and OAuth grants
  token revoke NAME|GRANT    End a token with its grants, or one grant";

pub fn run(mut args: Parser) -> Outcome {
    match operand(&mut args)?.as_ref().and_then(|verb| verb.to_str()) {
        Some("add") => add(args),
        Some("list") => no_more(args).and_then(|()| list()),
        Some("revoke") => {
            let name = operand(&mut args)?.ok_or(Failure::Usage(
                "name the token or the grant to revoke".into(),
            ))?;
            no_more(args).and_then(|()| revoke(&name.string()?))
        }
        _ => Err(Failure::Usage(
            "say `token add NAME`, `token list` or `token revoke NAME`".into(),
        )),
    }
}

fn add(mut args: Parser) -> Outcome {
    let (mut name, mut read_only, mut lifetime) = (None::<Name>, false, None);
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Value(text) if name.is_none() => name = Some(text.string()?.parse()?),
            Arg::Long("read-only") => read_only = true,
            Arg::Long("expires") => {
                let span = |text: &str| {
                    humantime::parse_duration(text)
                        .ok()
                        .filter(|span| !span.is_zero())
                };
                lifetime = Some(args.value()?.parse_with(|text| {
                    span(text).ok_or("--expires takes a span such as 90d or 12h")
                })?);
            }
            _ => return Err(arg.unexpected().into()),
        }
    }
    let name = name.ok_or(Failure::Usage("give the token a name".into()))?;
    let token = Tokens::new(&DataDir::open()?.vault()).add(name.clone(), read_only, lifetime)?;
    remark(&format!(
        "This is the token for {name}. It cannot be shown again."
    ));
    print(&format!("{token}\n"))
}

fn rights(may_write: bool) -> &'static str {
    if may_write { "read-write" } else { "read-only" }
}

fn list() -> Outcome {
    let (vault, now) = (DataDir::open()?.vault(), SystemClock.now());
    let (tokens, grants) = (Tokens::new(&vault).all()?, Grants::new(&vault).all()?);
    let mut text = String::new();
    for token in tokens.iter() {
        let verb = if token.has_expired(now) {
            "expired"
        } else {
            "expires"
        };
        let end = token
            .expires_at
            .map_or("never expires".into(), |end| format!("{verb} {end}"));
        text += &format!(
            "{:20}  {:10}  created {}  {end}\n",
            token.name,
            rights(!token.read_only),
            token.created_at
        );
    }
    let is_live = |grant: &&Grant| {
        !tokens
            .iter()
            .any(|token| token.hash == grant.token && token.has_expired(now))
    };
    for Grant {
        id,
        may_write,
        refreshed_at,
        actor,
        client_name,
        ..
    } in grants.iter().filter(is_live)
    {
        let line = format!(
            "{id:20}  {:10}  renewed {refreshed_at}  given by {actor} to {client_name:?}",
            rights(*may_write)
        );
        text += &(one_line(&line) + "\n");
    }
    if text.is_empty() {
        remark("There are no named tokens and no grants.");
    }
    print(&text)
}

fn revoke(name: &str) -> Outcome {
    let vault = DataDir::open()?.vault();
    let token = name
        .parse()
        .ok()
        .map(|name| Tokens::new(&vault).revoke(&name))
        .transpose()?
        .flatten();
    let is_meant = |grant: &Grant| {
        token
            .as_ref()
            .map_or(grant.id == name, |token| token.hash == grant.token)
    };
    match (Grants::new(&vault).remove(is_meant)?, token.is_some()) {
        (0, false) => {
            return Err(Failure::Failed(format!(
                "`token list` shows no named token or grant {name:?}"
            )));
        }
        (grants, true) => remark(&format!(
            "Revoked {name}. Grants that ended with it: {grants}."
        )),
        (_, false) => remark(&format!("Revoked {name}.")),
    }
    Ok(())
}
