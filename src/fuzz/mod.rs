//! What the fuzzers check. `cargo test` replays their seeds through the same code.

pub mod framing;
pub mod rpc;
pub mod text;

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn replay(target: &str, check: fn(&[u8])) {
        let folder = format!("{}/tests/fuzz/seeds/{target}", env!("CARGO_MANIFEST_DIR"));
        let seeds: Vec<_> = fs::read_dir(folder).unwrap().collect();
        assert!(!seeds.is_empty());
        for seed in seeds {
            let path = seed.unwrap().path();
            println!("{}", path.display());
            check(&fs::read(path).unwrap());
        }
    }

    #[test]
    fn the_framing_seeds_pass() {
        replay("framing", framing::check);
    }

    #[test]
    fn the_rpc_seeds_pass() {
        replay("rpc", rpc::check);
    }

    #[test]
    fn the_text_seeds_pass() {
        replay("text", text::check);
    }
}
