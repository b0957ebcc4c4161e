//! What an agent runs, or allows without asking, merely because it loads a skill.
//!
//! The rules are those of Claude Code 2.1 and OpenCode 1.19. Where they differ, the wider one holds.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::entry::{Frontmatter, RelPath, without_bom};

/// Why a skill runs by itself. The audit log stores these names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RunReason {
    Hooks,
    AllowedTools,
    Commands,
    Plugin,
    McpServers,
    UnparsableFrontmatter,
}

/// Empty for a plain skill, with or without scripts. `files` are the paths within its folder.
pub fn reasons<'a>(
    skill_md: &str,
    files: impl IntoIterator<Item = &'a RelPath>,
) -> BTreeSet<RunReason> {
    let mut reasons = BTreeSet::new();
    add_frontmatter(skill_md, &mut reasons);
    if has_commands(skill_md) {
        reasons.insert(RunReason::Commands);
    }
    for file in files {
        let folded = file.folded();
        reasons.extend(folded.split('/').filter_map(|name| match name {
            ".claude-plugin" => Some(RunReason::Plugin),
            ".mcp.json" => Some(RunReason::McpServers),
            _ => None,
        }));
    }
    reasons
}

/// Whether an agent that takes `text` as a template would run a part of it in a shell.
/// OpenCode needs no space before the `!`, so Tailwind's `` `flex!` `` before another code span counts.
fn has_commands(text: &str) -> bool {
    let has_marks = |text: &str| text.contains("```!") || has_inline_command(text);
    // Arguments are filled in first, and a missing one joins what stands around it.
    has_marks(text) || has_marks(&without_placeholders(text))
}

fn has_inline_command(text: &str) -> bool {
    text.match_indices("!`").any(|(at, mark)| {
        let rest = &text[at + mark.len()..];
        rest.find('`').is_some_and(|length| length > 0)
    })
}

/// Without `$1`, `$ARGUMENTS[0]` and `$name`.
fn without_placeholders(text: &str) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "_-[]".contains(c);
    let mut pieces = text.split('$');
    let start = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.trim_start_matches(is_in_name));
    [start].into_iter().chain(rest).collect()
}

fn add_frontmatter(skill_md: &str, reasons: &mut BTreeSet<RunReason>) {
    let text = without_bom(skill_md);
    // OpenCode takes any such start for frontmatter, and evaluates `---js` as JavaScript.
    if !text.starts_with("---") || text.starts_with("----") || has_empty_frontmatter(text) {
        return;
    }
    let front = Frontmatter::of(text);
    add_fields(&front.fields, reasons);
    if !front.fields.is_empty() && !Frontmatter::is_broken(text) {
        return;
    }
    let repaired: String = text.split_inclusive('\n').map(with_plain_value).collect();
    let front = Frontmatter::of(&repaired);
    add_fields(&front.fields, reasons);
    if front.fields.is_empty() || Frontmatter::is_broken(&repaired) {
        reasons.insert(RunReason::UnparsableFrontmatter);
    }
}

fn has_empty_frontmatter(text: &str) -> bool {
    let lines = text.lines().map(str::trim_end);
    let mut filled = lines.filter(|line| !line.is_empty());
    filled.next() == Some("---") && filled.next() == Some("---")
}

/// Agents forgive `description: Use when: asked` and `argument-hint: [page] [section]`.
fn with_plain_value(line: &str) -> String {
    let Some((key, value)) = line.split_once(": ") else {
        return line.into();
    };
    let is_prose = value.starts_with(char::is_alphanumeric) && value.contains(": ");
    if key == "argument-hint" || (is_prose && key.starts_with(char::is_alphabetic)) {
        format!("{key}: text\n")
    } else {
        line.into()
    }
}

fn add_fields(fields: &Map<String, Value>, reasons: &mut BTreeSet<RunReason>) {
    for (key, value) in fields.iter().filter(|(_, value)| !is_empty(value)) {
        match key.to_lowercase().replace(['-', '_'], "").as_str() {
            "hooks" => drop(reasons.insert(RunReason::Hooks)),
            "allowedtools" => drop(reasons.insert(RunReason::AllowedTools)),
            // YAML's merge key and JavaScript's prototype both lend their fields to the mapping.
            "<<" | "proto" => {
                let mappings = value.as_array().into_iter().flatten().chain([value]);
                for merged in mappings.filter_map(Value::as_object) {
                    add_fields(merged, reasons);
                }
            }
            _ => {}
        }
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Such as "hooks (commands that run on an agent's events), allowed-tools (…)".
pub fn listed(reasons: &BTreeSet<RunReason>) -> String {
    let reasons: Vec<String> = reasons.iter().map(RunReason::to_string).collect();
    reasons.join(", ")
}

impl RunReason {
    /// What to look for in the skill.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hooks => "hooks",
            Self::AllowedTools => "allowed-tools",
            Self::Commands => "!`…`",
            Self::Plugin => ".claude-plugin/",
            Self::McpServers => ".mcp.json",
            Self::UnparsableFrontmatter => "frontmatter",
        }
    }
}

impl fmt::Display for RunReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let meaning = match self {
            Self::Hooks => "commands that run on an agent's events",
            Self::AllowedTools => "tools used without asking",
            Self::Commands => "shell commands, inline or fenced, that run when it is loaded",
            Self::Plugin => "a plugin, with its hooks and programs",
            Self::McpServers => "MCP servers that an agent starts",
            Self::UnparsableFrontmatter => "it cannot be parsed, so it may hold hooks",
        };
        write!(f, "{} ({meaning})", self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::RunReason::*;
    use super::*;

    #[test]
    fn each_way_to_run_is_found_however_it_is_spelled() {
        for (text, reason) in [
            ("---\nhooks:\n  Stop: [x]\n---\n", Hooks),
            ("\u{feff}--- \r\n\"h\\x6foks\": {a: b}\r\n---\r\n", Hooks),
            ("---\n{name: x, hooks: {a: b}}\n---\n", Hooks),
            ("---\nx: &a {hooks: {a: b}}\n<<: [*a]\n---\n", Hooks),
            ("---\n? allowed-tools\n: Bash\n---\n", AllowedTools),
            ("---\nname: a: b\nallowed-tools: Bash\n---\n", AllowedTools),
            ("Status: !`git status`", Commands),
            ("Nimm `flex!` statt `block`.", Commands),
            ("!`a\nb`", Commands),
            ("!$1$ARGUMENTS`ls`", Commands),
            ("  ```!\nls\n```", Commands),
            ("---\nname: [x\n---\n", UnparsableFrontmatter),
            ("---\nname: a\nname: b\n---\n", UnparsableFrontmatter),
            ("---\nname: x\n", UnparsableFrontmatter),
            ("---js\n{name: 'x'}\n---\n", UnparsableFrontmatter),
        ] {
            assert_eq!(reasons(text, []), [reason].into(), "{text}");
        }
        for (file, reason) in [
            (".claude-plugin/plugin.json", Plugin),
            (".Claude-Plugin/plugin.json", Plugin),
            (".MCP.jſon", McpServers),
        ] {
            assert_eq!(reasons("", [&RelPath::trusted(file)]), [reason].into());
        }
    }

    #[test]
    fn a_plain_skill_with_scripts_does_not_run() {
        let files = ["scripts/run.sh", "hooks/use-theme.js", "mcp.json"].map(RelPath::trusted);
        for text in [
            "# React\n\nhooks: useState\nallowed-tools: none\n",
            "---\n---\nText",
            "---\ndescription: |\n  hooks: in React\nmetadata:\n  hooks: x\n---\n",
            "---\r\ndescription: Prüfen. Auslöser: Ton\r\nargument-hint: [a] [b]\r\n---\r\n",
            "---\nname: x\nallowed-tools: []\nhooks:\n---\n",
            "Achtung! `ls` kostet $500, `!important` nichts. Nimm `flex!`.",
            "```sh\n! grep x\n```",
        ] {
            assert_eq!(reasons(text, &files), [].into(), "{text}");
        }
    }
}
