//! Lines for the person at a terminal. A reader that leaves does not stop a run halfway.

use std::io::{self, Write};

/// One line of a command's output.
pub fn say(text: &str) {
    let _ = writeln!(io::stdout(), "{}", one_line(text));
}

/// One line beside the output, on standard error.
pub fn remark(text: &str) {
    let _ = writeln!(io::stderr(), "{}", one_line(text));
}

/// A file's name or a server's answer cannot forge a line, or steer a terminal.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() {
            line.extend(c.escape_default());
        } else {
            line.push(c);
        }
    }
    line
}
