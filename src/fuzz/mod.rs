//! What the fuzzers check. `cargo test` replays their seeds through the same code.

pub mod text;
