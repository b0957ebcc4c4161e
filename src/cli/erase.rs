//! `erase`: removes text, entries or history for good.

use lexopt::Parser;

use super::{Failure, Outcome};

pub const HELP: &str = "";

pub fn run(_: Parser) -> Outcome {
    Err(Failure::Usage("there is no command \"erase\"".into()))
}
