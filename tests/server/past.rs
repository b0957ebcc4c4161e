//! History, changes and undo.
