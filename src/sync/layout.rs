//! How rules are written for agents: the block in `AGENTS.md`, and Claude Code's files of rules.

use super::block::{CODEX_BYTES, checkout_size, framed, holds_mark};
use super::escape::{self, label};
use super::rules::Rule;
use crate::client::Row;
use crate::entry::{Frontmatter, MARKDOWN, json, without_bom};
use crate::sort::StableSort;
use crate::text::embed;
use crate::text::lines::with_lf;

const INTRODUCTION: &str = "# The team's design rules

`design-mcp sync` copies these rules from the team's design server, so change them there, not here. \
They are binding, and a project's rule wins over a shared one. The server's design_search finds further documents. \
After you change styles or markup, run `design-mcp check` and mend what it finds.
";
pub const HOW_TO_BEGIN: &str = "There are no rules yet for this repository: a built-in template that nobody has changed is none. \
To begin, fill one in, or add your own files with `design-mcp push --core`. \
A project's own rules come with `design-mcp sync --project NAME`.";
const IN_FILES: &str = "Read these files before you start. They are just as binding:";
const SCOPED: &str = "Read each of these files before you touch a file that matches its patterns:";
const ON_SERVER: &str = "Load these skills from the server with design_read_entry when they apply:";
/// A later run finds this in the block, and so knows that the named file is older than `AGENTS.md`.
pub const ALSO_READ: &str =
    "This repository's own instructions hold too. Unless you have them, read";

/// All that goes into the block.
pub struct BlockContents<'a> {
    pub rules: &'a [Rule<'a>],
    pub skills_on_server: &'a [&'a Row],
    /// The team's file that OpenCode read in place of `AGENTS.md`.
    pub also_read: Option<&'a str>,
    /// What stands before the block in its file.
    pub earlier_text: &'a str,
}

pub struct Layout {
    pub block: String,
    /// For each rule, whether it needs a file of its own.
    pub has_file: Vec<bool>,
}

impl BlockContents<'_> {
    /// A rule is in the block whole or not at all. Markdown gets the room before JSON and CSS do.
    pub fn lay_out(&self, room: usize) -> Layout {
        let mut sections: Vec<Option<String>> = vec![None; self.rules.len()];
        let mut block = self.block(&sections);
        let mut order: Vec<usize> = (0..self.rules.len()).collect();
        order.stable_sort_by_key(|index| self.rules[*index].row.mime_type != MARKDOWN);
        for index in order {
            let rule = &self.rules[index];
            let spare = (room + pointer(rule).len()).saturating_sub(block.len());
            sections[index] = section(rule, spare);
            if sections[index].is_none() {
                continue;
            }
            let longer = self.block(&sections);
            if checkout_size(longer.as_bytes()) <= room {
                block = longer;
            } else {
                sections[index] = None;
            }
        }
        // A text that fits only without its inline images is too large to keep in the lock file.
        let has_file = std::iter::zip(self.rules, &sections)
            .map(|(rule, section)| section.is_none() || rule.text.len() > CODEX_BYTES)
            .collect();
        Layout { block, has_file }
    }

    fn block(&self, sections: &[Option<String>]) -> String {
        let named = std::iter::zip(self.rules, sections)
            .filter(|(_, section)| section.is_none())
            .map(|(rule, _)| rule);
        let (general, scoped): (Vec<&Rule>, Vec<&Rule>) =
            named.partition(|rule| rule.paths.is_empty());
        let skills = self.skills_on_server.iter();

        let mut text = String::from(INTRODUCTION);
        if self.rules.is_empty() {
            text += &format!("\n{HOW_TO_BEGIN}\n");
        }
        if let Some(name) = self.also_read {
            text += &format!("\n{ALSO_READ} `{name}`.\n");
        }
        text += &list(IN_FILES, general.into_iter().map(pointer));
        text += &list(SCOPED, scoped.into_iter().map(pointer));
        text += &list(
            ON_SERVER,
            skills.map(|skill| format!("- `{}`: {}\n", skill.id, label(&skill.description))),
        );
        text.extend(sections.iter().flatten().map(String::as_str));
        framed(&escape::imports(self.earlier_text, &text))
    }
}

/// A file for `.claude/rules`, which Claude Code loads once it reads a file that matches.
pub fn claude_rule(rule: &Rule) -> String {
    let paths = rule.paths.iter();
    let paths: String = paths
        .map(|path| format!("  - {}\n", json::to_line(path)))
        .collect();
    let body = as_lf_lines(&embed::without_inline_data(Frontmatter::skip(&rule.text)));
    let body = escape::imports("", &escape::unclosed_comments(&body));
    format!(
        "---\npaths:\n{paths}---\n\n{}",
        body.trim_start_matches('\n')
    )
}

fn list(lead: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: String = lines.collect();
    if lines.is_empty() {
        return lines;
    }
    format!("\n{lead}\n\n{lines}")
}

/// The line that sends an agent to a rule's own file.
fn pointer(rule: &Rule) -> String {
    let mut line = format!("- `{}`: {}", rule.place(), label(&rule.row.title));
    if rule.row.project.is_some() {
        line += " (the project's)";
    }
    if !rule.paths.is_empty() {
        line += &format!(
            ", for `{}`",
            rule.paths.join("`, `").replace("<!--", "<?--")
        );
    }
    line + "\n"
}

/// `None` if the rule is for some files only, is longer than `max_bytes`, or would hide what follows.
fn section(Rule { row, paths, text }: &Rule, max_bytes: usize) -> Option<String> {
    let text = as_lf_lines(&embed::without_inline_data(without_bom(text)));
    if !paths.is_empty() || text.len() > max_bytes || holds_mark(&text) {
        return None;
    }
    let whose = if row.project.is_some() {
        ", the project's"
    } else {
        ""
    };
    let source = format!("`{}`{whose}", row.id);
    let heading = format!("# {} ({source})", label(&row.title));
    if row.mime_type != MARKDOWN {
        let fence = "`".repeat(escape::longest_backtick_run(&text).max(2) + 1);
        return Some(format!(
            "\n{heading}\n\n{fence}{}\n{text}{fence}\n",
            row.extension()
        ));
    }
    let mut text = escape::unclosed_comments(&text);
    text.extend(embed::closing_fence(&text));
    if embed::unclosed_block(&text).is_some() {
        None
    } else if embed::opens_with_title(&text, &row.title) {
        Some(format!("\n---\n\nFrom {source}:\n\n{text}"))
    } else {
        Some(format!("\n{heading}\n\n{text}"))
    }
}

/// With LF after every line, the last one too.
fn as_lf_lines(text: &str) -> String {
    let mut text = with_lf(text);
    if !text.ends_with('\n') {
        text.push('\n');
    }
    text
}
