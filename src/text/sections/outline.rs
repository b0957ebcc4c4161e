//! Which sections an outline lists, and how it keeps to a size.

use super::tree::{Format, MAX_DEPTH, Section};

/// The last line of an outline that leaves something out.
const CUT_MARK: &str = "…\n";

/// All but the insides of a design token, and a frontmatter's plain fields such as `name`.
pub fn listed(all: &[Section], format: Format) -> Vec<&Section> {
    let mut listed = Vec::new();
    let mut is_listed = vec![false; all.len()];
    for (index, section) in all.iter().enumerate() {
        is_listed[index] = match section.parent {
            _ if section.is_heading() => true,
            Some(parent) if all[parent].is_token && section.label.starts_with('$') => false,
            Some(parent) => is_listed[parent],
            None => format != Format::Markdown || section.has_children,
        };
        if is_listed[index] {
            listed.push(section);
        }
    }
    listed
}

/// One line a section. It leaves out the deepest levels first, and then the end.
pub fn within(sections: Vec<&Section>, max_bytes: usize) -> String {
    let lines = |depth: usize| {
        let shown = sections
            .iter()
            .filter(move |section| section.depth <= depth);
        shown.map(|section| section.printed() + "\n")
    };
    let fits =
        |depth: usize, room: usize| lines(depth).map(|line| line.len()).sum::<usize>() <= room;
    if fits(MAX_DEPTH, max_bytes) {
        return lines(MAX_DEPTH).collect();
    }
    let Some(room) = max_bytes.checked_sub(CUT_MARK.len()) else {
        return String::new();
    };
    // A title alone, or one key around everything, says less than the start of the next level.
    let mut depth = 1;
    while depth < MAX_DEPTH && (fits(depth + 1, room) || lines(depth).nth(1).is_none()) {
        depth += 1;
    }
    let mut outline = String::new();
    for line in lines(depth) {
        if outline.len() + line.len() > room {
            break;
        }
        outline += &line;
    }
    outline + CUT_MARK
}
