//! `stdio`: serves one local client.

use lexopt::Parser;

use super::storage::DataDir;
use super::{Outcome, no_more, serve, settings};
use crate::mcp::Server;

pub const HELP: &str = "
  stdio                      Serve one local client on standard input and output";

pub fn run(args: Parser) -> Outcome {
    no_more(args)?;
    let research_url = serve::research_url(&settings::public_url(settings::listen()?)?)?;
    let writes_enabled = settings::WRITES.flag(true)?;
    let library = DataDir::open()?.library()?.with_writes(writes_enabled);
    let server = Server::new(library.into(), research_url);
    Ok(crate::stdio::serve(&server)?)
}
