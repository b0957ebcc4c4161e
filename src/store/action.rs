//! The `action` of an audit line.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::entry::RelPath;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Update,
    Edit,
    Restore,
    CreateSkill,
    CreateDocument,
    UpdateMetadata,
    WriteSkillFile,
    Erase,
}

impl Action {
    /// For the whole content of an entry, or of a skill's `file`.
    pub fn replacing(file: Option<&RelPath>) -> Self {
        file.map_or(Self::Update, |_| Self::WriteSkillFile)
    }
}

/// An action as the log has it. One that another release wrote keeps its name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum LoggedAction {
    Known(Action),
    Unknown(String),
}

impl LoggedAction {
    pub fn known(&self) -> Option<Action> {
        match self {
            Self::Known(action) => Some(*action),
            Self::Unknown(_) => None,
        }
    }

    pub fn is_creation(&self) -> bool {
        matches!(
            self,
            Self::Known(Action::CreateSkill | Action::CreateDocument)
        )
    }
}

impl fmt::Display for LoggedAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_and_unknown_actions_keep_their_names() {
        let known = LoggedAction::Known(Action::WriteSkillFile);
        let unknown = LoggedAction::Unknown("rename".into());
        for (name, action) in [("write-skill-file", known), ("rename", unknown)] {
            let json = format!("{name:?}");
            assert_eq!(serde_json::from_str::<LoggedAction>(&json).unwrap(), action);
            assert_eq!(serde_json::to_string(&action).unwrap(), json);
            assert_eq!(action.to_string(), name);
        }
    }
}
