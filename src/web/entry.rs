//! The view's page of one entry, or of one file of a skill.

use percent_encoding::percent_decode_str;

use super::html::Html;
use super::markdown;
use super::page::nav_link;
use super::past::time;
use super::view::{View, facts, verbatim};
use crate::entry::{Entry, Error, Frontmatter, MARKDOWN, RelPath, Result, Revision, Target};
use crate::library::Version;

impl View<'_> {
    pub(super) fn entry(&self, target: &Target) -> Result<(String, Html)> {
        let entry = self.door.entry(&target.id)?;
        let files: Vec<RelPath> = self
            .door
            .files(&entry.meta)?
            .into_iter()
            .map(|(path, _)| path)
            .collect();
        let content = match self.door.read(target, self.parameter("revision")?) {
            Ok(version) => self.version(target, &version, &files),
            Err(Error::NotText(_)) => html!("<p>This file is not text, so it is not shown.</p>"),
            Err(error) => return Err(error),
        };
        let links = files.iter().map(|file| {
            let file_target = Target::new(target.id.clone(), Some(file.clone()));
            nav_link(
                &self.target_href(&file_target, "", None),
                file.as_str(),
                file_target == *target,
            )
        });
        let files = html!(
            r#"<nav class="tabs files" aria-label="Files">{}</nav>"#,
            links.collect::<Html>()
        )
        .only_if(!files.is_empty());
        Ok((
            entry.meta.title.clone(),
            html!(
                "{}{}{}",
                self.heading(&entry, target, false),
                files,
                content
            ),
        ))
    }

    pub(super) fn heading(&self, entry: &Entry, target: &Target, is_history: bool) -> Html {
        html!(
            r#"<h1>{}</h1><p>{}</p>{}<nav class="tabs" aria-label="Entry">{}{}</nav>"#,
            entry.meta.title,
            entry.meta.description,
            facts(entry),
            nav_link(&self.target_href(target, "", None), "Content", !is_history),
            nav_link(
                &self.target_href(target, "/history", None),
                "History",
                is_history
            )
        )
    }

    pub(super) fn target_href(
        &self,
        Target { id, file }: &Target,
        page: &str,
        more: Option<(&str, String)>,
    ) -> String {
        let (name, value) = more.unzip();
        self.href(
            &format!("entries/{id}{page}"),
            &[
                ("file", file.as_ref().map(RelPath::to_string)),
                (name.unwrap_or_default(), value),
            ],
        )
    }

    pub(super) fn revision_link(&self, target: &Target, revision: Revision) -> Html {
        let href = self.target_href(target, "", Some(("revision", revision.to_string())));
        html!(
            r#"<a href="{}"><code>{}</code></a>"#,
            href,
            revision.short()
        )
    }

    fn version(
        &self,
        target: &Target,
        Version {
            entry,
            body,
            is_current,
        }: &Version,
        files: &[RelPath],
    ) -> Html {
        let mime_type = target
            .file
            .as_ref()
            .map_or(Some(&*entry.meta.mime_type), |file| file.mime_type());
        let content = if mime_type.is_some_and(|mime| mime.starts_with(MARKDOWN)) {
            let markdown = Frontmatter::skip(&body.text);
            let front =
                body.text[..body.text.len() - markdown.len()].trim_start_matches('\u{feff}');
            let rendered = markdown::render(markdown, |link| self.file_href(target, link, files));
            html!("{}{}", verbatim(front).only_if(!front.is_empty()), rendered)
        } else {
            verbatim(&body.text)
        };
        html!(
            r#"<p class="{}">{} {} · {} bytes · revision {}</p><article class="card">{}</article>"#,
            if *is_current { "quiet" } else { "problem" },
            if *is_current {
                "Updated"
            } else {
                "An earlier version, replaced"
            },
            time(body.updated_at),
            body.text.len(),
            self.revision_link(target, body.revision),
            content
        )
    }

    /// A relative link in a skill leads to that file's page, if the skill has the file.
    fn file_href(&self, from: &Target, link: &str, files: &[RelPath]) -> Option<String> {
        let link = percent_decode_str(link.split('#').next()?)
            .decode_utf8()
            .ok()?;
        let folder = from
            .file
            .as_ref()
            .and_then(RelPath::parent)
            .unwrap_or_else(RelPath::root);
        let file = Some(folder.join(&link.trim_start_matches("./").parse().ok()?))
            .filter(|file| files.contains(file))?;
        Some(self.target_href(&Target::new(from.id.clone(), Some(file)), "", None))
    }
}
