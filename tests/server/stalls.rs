//! No request stalls another.
