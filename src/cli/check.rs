//! `check`: finds what breaks the rules in a repository's code. It needs no server.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lexopt::{Arg, Parser};
use serde_json::json;

use super::{Failure, Outcome, failed, print, print_lines, remark, usage};
use crate::check::{CodeFile, Finding, Guide, NamedGuide, Palette, Syntax, check_code};
use crate::entry::{RelPath, counted, json};
use crate::files::Node;
use crate::sort::StableSort;
use crate::sync::{self, RuleRecord};
use crate::text::sections::Format;

pub const HELP: &str = "
  check [PATH...]            Find colours, variables and fonts in code that break the rules
      --rules FILE             use this file, not what sync wrote; may be repeated
      --json                   print the findings as JSON";

/// Folders of built or third-party code. Hidden ones, such as `.next`, are left out too.
const BUILT_FOLDERS: [&str; 7] = [
    "dist",
    "build",
    "out",
    "vendor",
    "coverage",
    "storybook-static",
    "_site",
];
const BUILT_NAMES: [&str; 3] = [".min.", ".bundle.", ".generated."];
const BUILT_MARKS: [&str; 4] = [
    "\n//# sourceMappingURL=",
    "/*# sourceMappingURL=",
    " @generated",
    "/*! tailwindcss v",
];

#[derive(Default)]
struct Gathered {
    files: Vec<CodeFile>,
    skipped_files: usize,
    skipped_folders: usize,
}

pub fn run(mut args: Parser) -> Outcome {
    let mut paths: Vec<PathBuf> = Vec::new();
    let mut rules: Vec<PathBuf> = Vec::new();
    let mut is_json = false;
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Long("rules") => rules.push(args.value()?.into()),
            Arg::Long("json") => is_json = true,
            Arg::Value(path) => paths.push(path.into()),
            _ => return Err(arg.unexpected().into()),
        }
    }
    if paths.is_empty() {
        paths.push(".".into());
    }
    let palette = palette(&rules, &paths[0])?;
    let gathered = gather(&paths)?;
    if gathered.files.is_empty() {
        return Err(usage(format!(
            "there is no file to check of the types {}",
            Syntax::EXTENSIONS
        )));
    }
    let findings = check_code(&palette, &gathered.files);
    let summary = format!(
        "{} in {} read; skipped {} and {}.",
        counted(findings.len(), "finding"),
        counted(gathered.files.len(), "file"),
        counted(gathered.skipped_files, "file"),
        counted(gathered.skipped_folders, "folder"),
    );
    let printed = if is_json {
        remark(&summary);
        let findings: Vec<_> = findings.iter().map(Finding::to_json).collect();
        print(&(json::to_line(&json!({ "findings": findings })) + "\n"))
    } else {
        let mut lines = grouped(&findings);
        lines.push(summary);
        print_lines(&lines)
    };
    // A reader that leaves early must not turn a failure into a success.
    match findings.is_empty() {
        true => printed,
        false => Err(failed("The code does not follow the rules.")),
    }
}

/// From the files in `rules`, or else from what `sync` wrote.
fn palette(rules: &[PathBuf], first_path: &Path) -> Outcome<Palette> {
    let mut guides = Vec::new();
    for path in rules {
        let name = shown(path);
        let mime_type = RelPath::trusted(&name).mime_type().unwrap_or_default();
        guides.push(guide(name, mime_type, &read(path)?));
    }
    if guides.is_empty() {
        for rule in synced_rules(first_path)? {
            let text = rule.text.unwrap_or_default();
            guides.push(guide(rule.id.to_string(), &rule.mime_type, &text));
        }
    }
    let palette = Palette::new(guides);
    if palette.is_empty() {
        return Err(usage(
            "there is no palette: the rules name no colour, variable or font",
        ));
    }
    if palette.colors.is_empty() {
        remark("note: the rules give no colour's value, so values of colours are not checked.");
    }
    Ok(palette)
}

/// The rules of the repository that `path` is in, or else of the working directory's.
fn synced_rules(path: &Path) -> Outcome<Vec<RuleRecord>> {
    for dir in [path, Path::new(".")] {
        if let Some(rules) = sync::core_rules(dir).map_err(usage)? {
            return Ok(rules);
        }
    }
    Err(usage(
        "there are no rules here: run `design-mcp sync`, or name them with --rules",
    ))
}

fn guide(name: String, mime_type: &str, text: &str) -> NamedGuide {
    let guide = Arc::new(Guide::read(text, Format::of(mime_type)));
    NamedGuide { name, guide }
}

/// A path that the user names is read even if it is built or ignored.
fn gather(paths: &[PathBuf]) -> Outcome<Gathered> {
    let mut gathered = Gathered::default();
    let mut seen = HashSet::new();
    for path in paths {
        let root = Node::named(path, &[]).map_err(|cause| unreadable(path, &cause))?;
        let tree = root.walk(|folder| {
            let name = folder.name();
            let is_built = name.starts_with('.') || BUILT_FOLDERS.contains(&name.as_str());
            gathered.skipped_folders += usize::from(is_built);
            !is_built
        });
        if let Some((path, cause)) = tree.unreadable.first() {
            return Err(unreadable(path, cause));
        }
        for (node, _) in &tree.ignored {
            match node.stat.is_dir() {
                true => gathered.skipped_folders += 1,
                false => gathered.skipped_files += 1,
            }
        }
        for node in &tree.files {
            if !seen.insert(node.absolute.clone()) {
                continue;
            }
            match code_file(node)? {
                Some(file) => gathered.files.push(file),
                None => gathered.skipped_files += 1,
            }
        }
    }
    Ok(gathered)
}

fn code_file(node: &Node) -> Outcome<Option<CodeFile>> {
    let name = node.name();
    let has_built_name = node.depth > 0 && BUILT_NAMES.iter().any(|part| name.contains(part));
    let Some(syntax) = Syntax::of(&name).filter(|_| node.stat.is_file() && !has_built_name) else {
        return Ok(None);
    };
    let text = read(&node.path)?;
    let is_built = node.depth > 0 && BUILT_MARKS.iter().any(|mark| text.contains(mark));
    let name = shown(&node.path);
    Ok((!is_built).then_some(CodeFile { name, syntax, text }))
}

/// Colours are ASCII, so a file in Latin-1 reads well enough.
fn read(path: &Path) -> Outcome<String> {
    let bytes = fs::read(path).map_err(|cause| unreadable(path, &cause))?;
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = bytes[..] {
        return Err(unreadable(path, &"it is UTF-16; save it as UTF-8"));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn unreadable(path: &Path, cause: &dyn Display) -> Failure {
    usage(format!("cannot read {}: {cause}", shown(path)))
}

fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}

/// One message for each value, the most frequent first, and under it the places.
fn grouped(findings: &[Finding]) -> Vec<String> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    let mut by_subject = HashMap::new();
    for finding in findings {
        let index = *by_subject.entry(finding.subject()).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Vec::new());
        }
        groups[index].push(finding);
    }
    groups.stable_sort_by_key(|group| Reverse(group.len()));
    let mut lines = Vec::new();
    for group in groups {
        let places = counted(group.len(), "place");
        lines.push(format!("{} ({places})", group[0].message()));
        for at in group {
            lines.push(format!("  {}:{}:{}", at.file, at.line, at.column));
        }
        lines.push(String::new());
    }
    lines
}
