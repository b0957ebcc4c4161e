//! The log: one line for each event, on standard error.

use std::io::Write;

use log::Level;

use crate::console::one_line;
use crate::entry::{Clock, SystemClock};

pub fn start(default_level: &str) {
    let to_journal = is_journal();
    let filter = std::env::var("RUST_LOG")
        .ok()
        .filter(|filter| !filter.trim().is_empty());
    env_logger::Builder::new()
        .parse_filters(filter.as_deref().unwrap_or(default_level))
        // Its info lines are only about the private socket.
        .filter_module("tiny_http", log::LevelFilter::Warn)
        .format(move |out, record| {
            let text = one_line(&record.args().to_string());
            if to_journal {
                writeln!(out, "{}{text}", priority(record.level()))
            } else {
                writeln!(out, "{} {:5} {text}", SystemClock.now(), record.level())
            }
        })
        .init();
    // A panic's text can quote what it was working on, after a backtick.
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.to_string();
        log::error!("{}", text.split(" of `").next().unwrap_or_default())
    }));
}

/// Makes the message of a failed start an error in the journal.
pub fn error_prefix() -> &'static str {
    if is_journal() {
        priority(Level::Error)
    } else {
        ""
    }
}

/// systemd names the stream that it connected. A child with another standard error may inherit the name.
fn is_journal() -> bool {
    let stream =
        rustix::fs::fstat(std::io::stderr()).map(|stat| format!("{}:{}", stat.st_dev, stat.st_ino));
    stream.is_ok_and(|stream| std::env::var("JOURNAL_STREAM").is_ok_and(|named| named == stream))
}

fn priority(level: Level) -> &'static str {
    match level {
        Level::Error => "<3>",
        Level::Warn => "<4>",
        Level::Info => "<6>",
        Level::Debug | Level::Trace => "<7>",
    }
}
