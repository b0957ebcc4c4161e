//! `sync`: keeps a repository in step with a server.

use lexopt::Parser;

use super::{Failure, Outcome};

pub const HELP: &str = "";

pub fn run(_: Parser) -> Outcome {
    Err(Failure::Usage("there is no command \"sync\"".into()))
}
