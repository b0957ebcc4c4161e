//! Links to an entry or a section that is not there.

use std::sync::Arc;

use percent_encoding::percent_decode_str;

use crate::check::finding::{Finding, FindingKind};
use crate::check::guide::{Guide, NamedGuide, anchor_key};

const ENTRY_SCHEME: &str = "ls-design://entries/";

/// Takes the name of a document and a path in it, and gives the entry that the path leads to.
pub type FindLinked<'a> = &'a dyn Fn(&str, &str) -> Option<Arc<Guide>>;

pub fn broken(named: &NamedGuide, find_linked: FindLinked) -> Vec<Finding> {
    let links = named.guide.facts.links.iter();
    let broken = links.filter_map(|(url, at)| {
        let decoded = percent_decode_str(url).decode_utf8_lossy();
        let problem = problem(named, &decoded, find_linked)?;
        Finding::new(&named.name, *at, url, problem)
    });
    broken.collect()
}

fn problem(named: &NamedGuide, url: &str, find_linked: FindLinked) -> Option<FindingKind> {
    let (path, fragment) = url.split_once('#').unwrap_or((url, ""));
    let path = path.strip_prefix(ENTRY_SCHEME).unwrap_or(path);
    if path.contains([':', '?', '@']) || path.starts_with('/') {
        return None;
    }
    let target = match path {
        "" => Some(named.guide.clone()),
        path => find_linked(&named.name, path),
    };
    let Some(target) = target else {
        // Any other path may lead to a file of the repository that the guide came from.
        let is_entry = path.ends_with(".md") || !path.contains(['.', '/']);
        return is_entry.then_some(FindingKind::MissingEntry);
    };
    let anchors = &target.facts.anchors;
    let is_line = fragment
        .strip_prefix('L')
        .is_some_and(|it| it.parse::<u32>().is_ok());
    let is_there = matches!(fragment, "" | "top")
        || is_line
        || anchors.contains(&anchor_key(fragment))
        // A file of tokens has keys, but no headings.
        || anchors.is_empty() && !path.is_empty();
    (!is_there).then_some(FindingKind::MissingSection)
}
