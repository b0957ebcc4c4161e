//! The gate's framing: any bytes give whole requests that tiny_http can take, however they arrive.
#![no_main]

#[path = "../../../src/http/gate/framing.rs"]
mod framing;
#[path = "../../../src/http"]
mod http {
    pub mod head;
}

use std::io::BufReader;

const LIMIT: usize = 1024;

/// What the gate would pass on, when it reads so many bytes at a time.
fn requests(bytes: &[u8], at_a_time: usize) -> Vec<(Vec<u8>, Vec<u8>)> {
    let mut input = BufReader::with_capacity(at_a_time, bytes);
    let next = || {
        let (head, framing) = framing::read_head(&mut input).ok()?;
        let mut forwarded = Vec::new();
        head.write_to(&mut forwarded);
        Some((forwarded, framing::read_body(&mut input, framing, LIMIT, |_| Ok(())).ok()?))
    };
    std::iter::from_fn(next).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let found = requests(bytes, 4096);
    assert_eq!(found, requests(bytes, 1));
    for (head, body) in found {
        assert!(head.is_ascii() && body.len() <= LIMIT);
        let head = String::from_utf8(head).unwrap();
        let lines: Vec<&str> = head.split_terminator("\r\n").collect();
        assert!(lines.iter().all(|line| !line.is_empty() && !line.contains(['\r', '\n'])));
        assert_eq!(lines[0].split_whitespace().count(), 3);
    }
});
