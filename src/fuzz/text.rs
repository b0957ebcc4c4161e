//! Frontmatter, Markdown and the other parsers of stored text.
