//! What tests and fuzzers use in place of the disk, the clock and chance.

mod clock;
mod dice;
mod disk;

pub use clock::FakeClock;
pub use dice::Dice;
pub use disk::{FakeDisk, Fault, Survivors};
