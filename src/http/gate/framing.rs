//! Where a request begins and ends. Anything that two parsers could read differently is refused.

use std::io::{self, BufRead, Read};
use std::mem::MaybeUninit;

use crate::http::head::Head;

const HEAD_BYTES: usize = 32 << 10;
const MAX_HEADERS: usize = 256;
const CHUNK_LINE_BYTES: usize = 256;

#[derive(Debug)]
pub enum RequestError {
    /// The client left, or the connection broke: nobody is there to tell.
    Gone,
    Refused(u16, String),
}

impl From<io::Error> for RequestError {
    fn from(cause: io::Error) -> Self {
        if cause.kind() == io::ErrorKind::TimedOut {
            refused(408, "the request came too slowly")
        } else {
            Self::Gone
        }
    }
}

pub fn refused(status: u16, why: &str) -> RequestError {
    RequestError::Refused(status, why.into())
}

/// How a request's body is delimited, and what its client expects of the connection.
#[derive(Debug, Clone, Copy)]
pub struct Framing {
    /// `None` for chunks.
    pub length: Option<u64>,
    pub expects_continue: bool,
    pub keep_alive: bool,
    pub is_http_1_0: bool,
}

pub fn read_head(input: &mut impl BufRead) -> Result<(Head, Framing), RequestError> {
    let too_large = || {
        refused(
            431,
            "the request head is past the limit of 32 KiB or 256 headers",
        )
    };
    let mut bytes = Vec::with_capacity(512);
    // Line by line, so that a head that drips in is still parsed only once.
    let mut has_begun = false;
    loop {
        let is_blank = read_line(input, &mut bytes, HEAD_BYTES)?
            .ok_or_else(too_large)?
            .trim_ascii()
            .is_empty();
        if is_blank && has_begun {
            break;
        }
        has_begun |= !is_blank;
    }
    let mut headers = [MaybeUninit::uninit(); MAX_HEADERS];
    let mut request = httparse::Request::new(&mut []);
    match request.parse_with_uninit_headers(&bytes, &mut headers) {
        Ok(httparse::Status::Complete(end)) if end == bytes.len() => {}
        Err(httparse::Error::TooManyHeaders) => return Err(too_large()),
        Err(httparse::Error::Version) => {
            return Err(refused(505, "only HTTP/1.0 and HTTP/1.1 are served"));
        }
        _ => return Err(refused(400, "the request head is malformed")),
    }
    let head = Head::new(
        request.method.unwrap_or_default(),
        origin_form(request.path.unwrap_or_default()),
        request.headers,
    );
    let framing = framing(&head, &request)?;
    Ok((head, framing))
}

/// Adds one line to `bytes`. `None` if that would take them past `limit`.
fn read_line<'a>(
    input: &mut impl BufRead,
    bytes: &'a mut Vec<u8>,
    limit: usize,
) -> Result<Option<&'a [u8]>, RequestError> {
    let start = bytes.len();
    input
        .take(limit.saturating_sub(start) as u64)
        .read_until(b'\n', bytes)?;
    match &bytes[start..] {
        line if line.ends_with(b"\n") => Ok(Some(line)),
        _ if bytes.len() >= limit => Ok(None),
        _ => Err(RequestError::Gone),
    }
}

/// A proxy may send the whole URL.
fn origin_form(target: &str) -> &str {
    let rest = target
        .strip_prefix("http://")
        .or_else(|| target.strip_prefix("https://"));
    rest.map_or(target, |rest| {
        rest.find('/').map_or("/", |path| &rest[path..])
    })
}

fn framing(head: &Head, request: &httparse::Request) -> Result<Framing, RequestError> {
    let is_http_1_0 = request.version == Some(0);
    // `Head` joins a doubled header with a comma, so that it is neither a number nor `chunked`.
    let coding = head.header("transfer-encoding");
    let length = match (head.header("content-length"), coding) {
        (None, None) => Some(0),
        (Some(digits), None) if is_number(digits) => Some(digits.parse().unwrap_or(u64::MAX)),
        (None, Some(coding)) if coding.eq_ignore_ascii_case("chunked") && !is_http_1_0 => None,
        _ => {
            let why = "send one Content-Length, or Transfer-Encoding: chunked alone";
            return Err(refused(400, why));
        }
    };
    let is_unknown_expectation = |header: &httparse::Header| {
        let value = header.value.trim_ascii();
        header.name.eq_ignore_ascii_case("expect") && !value.eq_ignore_ascii_case(b"100-continue")
    };
    if request.headers.iter().any(is_unknown_expectation) {
        return Err(refused(417, "only Expect: 100-continue is understood"));
    }
    let mut options = head.header("connection").unwrap_or_default().split(',');
    let closes = options.any(|option| option.trim().eq_ignore_ascii_case("close"));
    Ok(Framing {
        length,
        expects_continue: head.header("expect").is_some() && !is_http_1_0,
        keep_alive: !closes && !is_http_1_0,
        is_http_1_0,
    })
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn check_length(length: u64, limit: usize) -> Result<usize, RequestError> {
    if length <= limit as u64 {
        return Ok(length as usize);
    }
    let limit = if limit >= 1 << 20 {
        format!("{} MiB", limit >> 20)
    } else {
        format!("{} KiB", limit >> 10)
    };
    let why = format!("the request body is past the limit of {limit}");
    Err(RequestError::Refused(413, why))
}

/// `make_room` is told each size that the body is about to reach.
pub fn read_body(
    input: &mut impl BufRead,
    framing: Framing,
    limit: usize,
    mut make_room: impl FnMut(usize) -> Result<(), RequestError>,
) -> Result<Vec<u8>, RequestError> {
    let mut body = Vec::new();
    let mut read = |input: &mut dyn BufRead, more: u64| {
        let start = body.len();
        let end = check_length(more.saturating_add(start as u64), limit)?;
        make_room(end)?;
        body.reserve(end - start);
        if input.take(more).read_to_end(&mut body)? as u64 == more {
            Ok(())
        } else {
            Err(RequestError::Gone)
        }
    };
    match framing.length {
        Some(length) => read(input, length)?,
        None => read_chunks(input, read)?,
    }
    Ok(body)
}

fn read_chunks(
    input: &mut impl BufRead,
    mut read: impl FnMut(&mut dyn BufRead, u64) -> Result<(), RequestError>,
) -> Result<(), RequestError> {
    let malformed = || refused(400, "the chunked body is malformed");
    let mut bytes = Vec::new();
    loop {
        bytes.clear();
        let line = read_line(input, &mut bytes, CHUNK_LINE_BYTES)?
            .filter(|line| line[0].is_ascii_hexdigit());
        let Some(Ok(httparse::Status::Complete((_, size)))) = line.map(httparse::parse_chunk_size)
        else {
            return Err(malformed());
        };
        bytes.clear();
        if size == 0 {
            break;
        }
        read(input, size)?;
        read_line(input, &mut bytes, 2)?
            .filter(|end| *end == b"\r\n")
            .ok_or_else(malformed)?;
    }
    // Trailers are dropped.
    loop {
        match read_line(input, &mut bytes, HEAD_BYTES)? {
            Some(b"\r\n") => return Ok(()),
            Some(line) if line.ends_with(b"\r\n") => {}
            _ => return Err(malformed()),
        }
    }
}
