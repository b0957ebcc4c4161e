//! The only places that `sync` writes or removes, whatever a server or a lock file says.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::client::Row;
use crate::entry::{EntryId, RelPath, quoted};
use crate::files::safe_path;

pub const LOCK_FILE: &str = "design-mcp.lock";
pub const AGENTS: &str = "AGENTS.md";
pub const CLAUDE: &str = "CLAUDE.md";
pub const GEMINI: &str = "GEMINI.md";
pub const SKILL_ROOTS: [&str; 2] = [".agents/skills", ".claude/skills"];
const RULES_FOLDER: &str = ".agents/design-rules";
const CLAUDE_RULES_FOLDER: &str = ".claude/rules";

/// In the order of writing, so that a block names only files that are there.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Destination {
    Skill(SkillFolder, RelPath),
    /// A rule that is not in the block, byte for byte.
    Rule(RelPath),
    /// A file that Claude Code loads by itself.
    ClaudeRule(RelPath),
    /// The marked part of a file that is otherwise the team's own.
    Block(&'static str),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct SkillFolder {
    pub root: &'static str,
    pub id: EntryId,
}

impl Destination {
    pub fn of_rule(row: &Row) -> Self {
        Self::Rule(RelPath::trusted(format!("{}.{}", row.id, row.extension())))
    }

    /// Whether a link may lead from here to `other`, as when `CLAUDE.md` is `AGENTS.md`, or the
    /// two folders of skills are one.
    pub fn may_link_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Block(_), Self::Block(_)) => true,
            (Self::Skill(folder, file), Self::Skill(other_folder, other_file)) => {
                folder.id == other_folder.id && file == other_file
            }
            _ => false,
        }
    }

    /// The folder, or the file, under which a report groups it.
    pub fn group(&self) -> String {
        match self {
            Self::Skill(folder, _) => folder.to_string(),
            Self::Rule(_) => RULES_FOLDER.into(),
            Self::ClaudeRule(_) => CLAUDE_RULES_FOLDER.into(),
            Self::Block(name) => name.to_string(),
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let below = |folder: &str| text.strip_prefix(folder)?.strip_prefix('/');
        if let Some(name) = below(RULES_FOLDER) {
            return safe_path(name).map(Self::Rule);
        }
        if let Some(name) = below(CLAUDE_RULES_FOLDER) {
            return safe_path(name).map(Self::ClaudeRule);
        }
        for root in SKILL_ROOTS {
            if let Some((id, file)) = below(root).and_then(|rest| rest.split_once('/')) {
                let id = id.parse().ok()?;
                return Some(Self::Skill(SkillFolder { root, id }, safe_path(file)?));
            }
        }
        let mut names = [AGENTS, CLAUDE, GEMINI].into_iter();
        names.find(|name| *name == text).map(Self::Block)
    }
}

impl<'de> Deserialize<'de> for Destination {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let refusal = || format!("{} is not a file that sync writes", quoted(&text));
        Self::parse(&text).ok_or_else(|| de::Error::custom(refusal()))
    }
}

impl Serialize for Destination {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Skill(folder, file) => write!(f, "{folder}/{file}"),
            Self::Rule(name) => write!(f, "{RULES_FOLDER}/{name}"),
            Self::ClaudeRule(name) => write!(f, "{CLAUDE_RULES_FOLDER}/{name}"),
            Self::Block(name) => f.write_str(name),
        }
    }
}

impl fmt::Display for SkillFolder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.root, self.id)
    }
}
