//! `proposal`: lists, shows and decides what waits for a person.

use lexopt::Parser;

use super::{Failure, Outcome};

pub const HELP: &str = "";

pub fn run(_: Parser) -> Outcome {
    Err(Failure::Usage("there is no command \"proposal\"".into()))
}
