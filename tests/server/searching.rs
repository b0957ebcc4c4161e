//! Plain questions.
