//! Run it with `-timeout=5 -rss_limit_mb=512`: time and memory are what it checks most.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| design_mcp::fuzz::text::check(bytes));
