//! Outlines, sections and edits of text as people write it.
