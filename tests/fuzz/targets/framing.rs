#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| design_mcp::fuzz::framing::check(bytes));
