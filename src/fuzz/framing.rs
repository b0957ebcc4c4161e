//! The gate's framing: any bytes give the same bounded requests, however they arrive, and tiny_http
//! can read each head in only one way.

use std::io::BufReader;

use crate::http::gate::framing::{read_body, read_head};

const LIMIT: usize = 1024;

pub fn check(bytes: &[u8]) {
    let found = requests(bytes, 4096);
    assert_eq!(found, requests(bytes, 1));
    for (head, body) in found {
        assert!(body.len() <= LIMIT && head.is_ascii() && head.ends_with("\r\n"));
        let mut lines = head.split_terminator("\r\n");
        assert!(!lines.clone().any(|line| line.contains(['\r', '\n', '\0'])));
        assert_eq!(lines.next().unwrap().split(' ').count(), 3);
        for line in lines {
            let header: tiny_http::Header = line.parse().unwrap();
            assert!(!header.field.equiv("Transfer-Encoding") && !header.field.equiv("Expect"));
            if header.field.equiv("Content-Length") {
                assert_eq!(header.value.as_str().parse(), Ok(body.len()));
            }
        }
    }
}

/// What the gate would pass on, when it reads so many bytes at a time.
fn requests(bytes: &[u8], at_a_time: usize) -> Vec<(String, Vec<u8>)> {
    let mut input = BufReader::with_capacity(at_a_time, bytes);
    let next = || {
        let (head, framing) = read_head(&mut input).ok()?;
        let body = read_body(&mut input, framing, LIMIT, |_| Ok(())).ok()?;
        Some((head.as_str().to_owned(), body))
    };
    std::iter::from_fn(next).collect()
}
