//! Paths that cannot leave the folder they are relative to.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Error, Result};

const MAX_NAME: usize = 255;
const MAX_DEPTH: usize = 16;
/// Leaves room for the folders in front, within what the system takes.
const MAX_BYTES: usize = 1024;

/// Plain names joined by `/`: never absolute, and with no `.`, `..` or control character.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RelPath(String);

impl RelPath {
    /// For paths put together from constants, ids, revisions and names listed by the disk.
    pub fn trusted(path: impl Into<String>) -> Self {
        Self(path.into())
    }

    /// The folder that all other paths are relative to.
    pub fn root() -> Self {
        Self(String::new())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn join(&self, rest: &Self) -> Self {
        if self.0.is_empty() {
            rest.clone()
        } else {
            Self(format!("{self}/{rest}"))
        }
    }

    /// `None` for a path directly in the root.
    pub fn parent(&self) -> Option<Self> {
        self.0
            .rsplit_once('/')
            .map(|(parent, _)| Self(parent.into()))
    }

    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator('/')
    }

    /// The rest of this path, if it lies below `folder`.
    pub fn below(&self, folder: &Self) -> Option<Self> {
        Some(Self(
            self.0.strip_prefix(&folder.0)?.strip_prefix('/')?.into(),
        ))
    }

    /// Whether this, within a skill's folder, is the entry's own file.
    pub fn is_skill_file(&self) -> bool {
        self.0 == super::SKILL_FILE
    }

    /// What version control, file managers and editors leave in people's folders.
    pub fn is_clutter(&self) -> bool {
        const NAMES: [&str; 9] = [
            ".git",
            ".hg",
            ".svn",
            ".DS_Store",
            "__MACOSX",
            "__pycache__",
            "node_modules",
            "Thumbs.db",
            "desktop.ini",
        ];
        self.names().any(|name| {
            NAMES.contains(&name)
                || name.starts_with("._")
                || name.ends_with('~')
                || name.ends_with(".swp")
        })
    }

    /// Judged by its name.
    pub fn is_image(&self) -> bool {
        self.mime_type()
            .is_some_and(|name| name.starts_with("image/"))
    }

    /// Any image but an SVG, which is text.
    pub fn is_bitmap(&self) -> bool {
        self.is_image() && self.mime_type() != Some("image/svg+xml")
    }

    /// The media type that the extension stands for.
    pub fn mime_type(&self) -> Option<&'static str> {
        let (_, extension) = self.name().rsplit_once('.')?;
        Some(match extension.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdx" | "mdc" => super::MARKDOWN,
            "json" => super::JSON,
            "jsonc" => super::JSONC,
            "adoc" | "asciidoc" => super::ASCIIDOC,
            "yaml" | "yml" => "application/yaml",
            "css" => "text/css",
            "scss" => "text/x-scss",
            "txt" | "text" => "text/plain",
            "html" | "htm" => "text/html",
            "js" | "mjs" => "text/javascript",
            "svg" => "image/svg+xml",
            "png" => "image/png",
            "jpg" | "jpeg" => "image/jpeg",
            "gif" => "image/gif",
            "webp" => "image/webp",
            "pdf" => "application/pdf",
            _ => return None,
        })
    }
}

impl TryFrom<String> for RelPath {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let cause = if text.starts_with('/') || text.split('/').any(|name| name == "..") {
            "it leaves its folder".into()
        } else if text.contains(|c: char| c.is_control() || c == '\\') {
            "it has a backslash or a control character".into()
        } else if text.split('/').any(|name| name.is_empty() || name == ".") {
            "it has an empty or \".\" part".into()
        } else if text.split('/').any(|name| name.len() > MAX_NAME)
            || text.split('/').count() > MAX_DEPTH
        {
            format!("the limit is {MAX_DEPTH} names of {MAX_NAME} bytes each")
        } else if text.len() > MAX_BYTES {
            format!("the limit is {MAX_BYTES} bytes")
        } else {
            return Ok(Self(text));
        };
        Err(Error::BadPath { text, cause })
    }
}

impl FromStr for RelPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.to_owned().try_into()
    }
}

impl AsRef<std::path::Path> for RelPath {
    fn as_ref(&self) -> &std::path::Path {
        self.0.as_ref()
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
