//! Tokens that are limited to projects, or only propose.
