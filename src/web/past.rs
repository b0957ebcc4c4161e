//! The view's pages about changes: the feed, and one entry's history.

use super::html::Html;
use super::view::View;
use crate::entry::{Result, Target, Timestamp};
use crate::store::{AuditLine, Snapshot};

const CHANGES: usize = 100;
/// Each costs a diff.
const VERSIONS: usize = 10;
const MAX_SKIP: usize = 100_000;

impl View<'_> {
    pub(super) fn changes(&self) -> Result<Html> {
        let recent = self.door.changes(&Default::default(), None, CHANGES)?;
        let note = match (recent.items.is_empty(), recent.next.is_some()) {
            (true, _) => "Nothing has been changed yet.".into(),
            (_, true) => format!("The latest {CHANGES}, newest first."),
            _ => "Newest first.".into(),
        };
        let lines: Html = recent
            .items
            .iter()
            .map(|change| self.change(&change.line))
            .collect();
        Ok(html!(
            r#"<h1>Changes</h1><p class="quiet">{}</p><ol class="feed">{}</ol>"#,
            note,
            lines
        ))
    }

    fn change(&self, line: &AuditLine) -> Html {
        let file = line.file.as_ref().and_then(|file| file.parse().ok());
        let what = line.id.parse().map_or_else(
            |_| html!("{}", line.id),
            |id| {
                let target = Target::new(id, file);
                html!(
                    r#"<a href="{}">{}</a>"#,
                    self.target_href(&target, "/history", None),
                    target
                )
            },
        );
        html!(
            r#"<li class="card"><p>{} <span class="tag">{}</span></p>{}{}</li>"#,
            what,
            line.action,
            credit(
                line.change_summary.as_deref().unwrap_or_default(),
                line.actor.as_deref(),
                line.at
            ),
            line.metadata
                .iter()
                .map(|fields| html!("<p><code>{}</code></p>", fields))
                .collect::<Html>()
        )
    }

    pub(super) fn history(&self, target: &Target) -> Result<(String, Html)> {
        let entry = self.door.entry(&target.id)?;
        let skip = self
            .query
            .get("skip")
            .and_then(|skip| skip.parse().ok())
            .unwrap_or(0)
            .min(MAX_SKIP);
        let recent = self.door.history(target, None, skip + VERSIONS)?;
        let versions = recent.items.iter().enumerate().skip(skip).map(|(at, old)| {
            let Snapshot {
                revision,
                summary,
                actor,
                saved_at,
                ..
            } = old;
            let diff = match self.door.diff(
                target,
                *revision,
                at.checked_sub(1).map(|newer| recent.items[newer].revision),
            ) {
                Ok((diff, _)) => coloured(&diff.text),
                Err(error) => html!(r#"<p class="problem">{}</p>"#, error),
            };
            let (credit, before) = (
                credit(summary, actor.as_deref(), *saved_at),
                self.revision_link(target, *revision),
            );
            html!(
                r#"<li class="card">{}{}<p class="quiet">The version before: {}</p></li>"#,
                credit,
                diff,
                before
            )
        });
        let older = self.target_href(
            target,
            "/history",
            Some(("skip", (skip + VERSIONS).to_string())),
        );
        let main = html!(
            r#"{}{}<ol class="feed">{}</ol>{}"#,
            self.heading(&entry, target, true),
            html!("<p>{} has no earlier versions.</p>", target).only_if(recent.items.is_empty()),
            versions.collect::<Html>(),
            html!(r#"<p><a href="{}">Older changes</a></p>"#, older).only_if(recent.next.is_some())
        );
        Ok((format!("History of {target}"), main))
    }
}

fn credit(why: &str, who: Option<&str>, at: Timestamp) -> Html {
    html!(
        r#"<p><strong>{}</strong></p><p class="quiet">by {} on {}</p>"#,
        why,
        who.unwrap_or("an unnamed writer"),
        time(at)
    )
}

pub fn time(at: Timestamp) -> Html {
    let exact = at.to_string();
    html!(
        r#"<time datetime="{}">{} {} UTC</time>"#,
        exact,
        &exact[..10],
        &exact[11..16]
    )
}

fn coloured(diff: &str) -> Html {
    // The first two lines name the revisions.
    let lines = diff
        .lines()
        .skip(2)
        .map(|line| match line.as_bytes().first() {
            Some(b'+') => html!("<ins>{}</ins>", line),
            Some(b'-') => html!("<del>{}</del>", line),
            Some(b' ') => html!("<span>{}</span>", line),
            _ => html!(r#"<span class="quiet">{}</span>"#, line),
        });
    html!(
        r#"<pre class="diff wrap">{}</pre>"#,
        lines.collect::<Html>()
    )
}
