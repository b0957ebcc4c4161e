//! `stdio`: serves one local client.

use std::io::{self, BufReader};

use lexopt::Parser;

use super::storage::DataDir;
use super::{Outcome, no_more, serve, settings};
use crate::mcp::Server;

pub const HELP: &str = "
  stdio                      Serve one local client on standard input and output";

pub fn run(args: Parser) -> Outcome {
    no_more(args)?;
    let options = serve::options(&settings::public_url(settings::listen()?)?)?;
    let writes_enabled = settings::WRITES.flag(true)?;
    let library = DataDir::open()?.library()?.with_writes(writes_enabled);
    let server = Server::new(library.into(), options);
    Ok(crate::stdio::serve(
        &server,
        BufReader::new(io::stdin()),
        io::stdout().lock(),
    )?)
}
