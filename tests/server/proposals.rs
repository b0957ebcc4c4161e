//! Proposals and their review.
