//! Import and export of real trees.
