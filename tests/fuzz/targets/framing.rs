//! The gate's framing: any bytes give the same bounded requests, however they arrive.
#![no_main]

#[path = "../../../src/http/gate/framing.rs"]
mod framing;
#[path = "../../../src/http"]
mod http {
    pub mod head;
}

use std::io::BufReader;

use http::head::{Head, Header};

const LIMIT: usize = 1024;

fn fields(head: &Head) -> Vec<String> {
    use Header::*;
    let values = [
        Authorization,
        Accept,
        Origin,
        Cookie,
        FetchSite,
        McpVersion,
        McpMethod,
        McpName,
    ]
    .map(|header| head.get(header).unwrap_or_default());
    [head.method(), head.path(), head.query()]
        .into_iter()
        .chain(values)
        .map(String::from)
        .collect()
}

/// What the gate would pass on, when it reads so many bytes at a time.
fn requests(bytes: &[u8], at_a_time: usize) -> Vec<(Vec<String>, Vec<u8>)> {
    let mut input = BufReader::with_capacity(at_a_time, bytes);
    let next = || {
        let (head, framing) = framing::read_head(&mut input).ok()?;
        let body = framing::read_body(&mut input, framing, LIMIT, |_| Ok(())).ok()?;
        assert!(
            framing
                .length
                .is_none_or(|length| length == body.len() as u64)
        );
        Some((fields(&head), body))
    };
    std::iter::from_fn(next).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let found = requests(bytes, 4096);
    assert_eq!(found, requests(bytes, 1));
    for (fields, body) in found {
        assert!(body.len() <= LIMIT);
        assert!(
            fields
                .iter()
                .all(|field| !field.contains(['\r', '\n', '\0']))
        );
    }
});
