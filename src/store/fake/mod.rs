//! What tests and fuzzers use in place of the disk, the clock and chance.

// The fuzzers inject no faults.
#![cfg_attr(fuzzing, allow(dead_code, unused_imports))]

mod clock;
mod dice;
mod disk;
mod volume;

pub use clock::FakeClock;
pub use dice::Dice;
pub use disk::{FakeDisk, Fault, Survivors};
