//! Runs that are killed, and two laptops that work at once.

use std::collections::BTreeSet;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use super::FILE;
use super::laptop::{Laptop, RULES, agency};
use crate::support::*;

/// The server takes the push's writes, and the push dies before it hears of it.
fn push_without_an_answer(laptop: &Laptop) {
    laptop.before_curl(
        "request=$(cat)\n\
         case $request in *confirmation*)\n\
           printf '%s\\n' \"$request\" | curl \"$@\" > /dev/null; kill -9 $PPID; exit\n\
         esac\n\
         printf '%s\\n' \"$request\" | curl \"$@\"",
    );
    assert_eq!(laptop.push().code, None);
    laptop.before_curl("exec curl \"$@\"");
}

#[test]
fn a_push_that_was_cut_off_is_not_made_twice() {
    let server = agency();
    let owner = server.owner();
    let laptop = Laptop::pulled(&server, "anna", &[]);
    laptop.write("projects/bakery/web/Notizen.md", "new\n");
    push_without_an_answer(&laptop);
    owner.put("notizen", "new\nand more\n");
    let audit = server.dir.audit();
    laptop.push().ok();
    assert_eq!(server.dir.audit(), audit);

    laptop.replace(FILE, "one\n", "one\nmine\n");
    owner.put("rules", &RULES.replace("five", "FIVE"));
    push_without_an_answer(&laptop);
    // The colleague takes the line out again, and the second push must not bring it back.
    owner.put("rules", "one\ntwo\nthree\nFOUR\nFIVE\n");
    let audit = server.dir.audit();
    laptop.push().ok();
    assert_eq!(server.dir.audit(), audit);
    assert_eq!(laptop.read(FILE), "one\ntwo\nthree\nFOUR\nFIVE\n");
}

#[test]
fn a_write_that_the_server_is_unsure_of_is_not_made_twice() {
    let server = agency();
    let owner = server.owner();
    let laptop = Laptop::pulled(&server, "anna", &[]);
    laptop.replace(FILE, "one\n", "one\nmine\n");
    let unsure = json!([{ "error": { "message": "It may or may not have been saved." } }]);
    laptop.before_curl(&format!(
        "request=$(cat)\n\
         case $request in *confirmation*)\n\
           printf '%s\\n' \"$request\" | curl \"$@\" > /dev/null\n\
           printf 'HTTP/1.1 200 OK\\r\\n\\r\\n{unsure}'; exit\n\
         esac\n\
         printf '%s\\n' \"$request\" | curl \"$@\""
    ));
    assert_has(laptop.push().failed(), &["may or may not"]);
    laptop.before_curl("exec curl \"$@\"");
    // A colleague takes the line out again.
    owner.put("rules", &RULES.replace("five", "FIVE"));
    let audit = server.dir.audit();
    laptop.push().ok();
    assert_eq!(server.dir.audit(), audit);
}

#[test]
fn a_pull_gets_the_listed_version_of_an_entry_that_changes_meanwhile() {
    let server = agency();
    let laptop = Laptop::new(&server.dir, "anna", TOKEN);
    laptop.before_curl("curl \"$@\" | sed '/\"contents\"/s/three/later/'");
    laptop.run(&["pull", "--url", &server.url()]).ok();
    assert_eq!(laptop.read(FILE), RULES);
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}

/// The text files that the laptop has, without the state and what is staged.
fn texts(laptop: &Laptop) -> Vec<String> {
    let names = laptop.tree().into_keys();
    names
        .filter(|name| name.ends_with(".md") && !name.starts_with('.'))
        .collect()
}

/// Keeps both sides of each conflict, and a line that both have once, as a person would.
fn resolve(laptop: &Laptop) {
    for name in texts(laptop) {
        let mut resolved = String::new();
        let mut conflict: Option<BTreeSet<&str>> = None;
        let text = laptop.read(&name);
        for line in text.split_inclusive('\n') {
            match line.trim_end() {
                "<<<<<<< yours" => conflict = Some(BTreeSet::new()),
                ">>>>>>> server" => conflict = None,
                "=======" => {}
                _ if conflict.as_mut().is_none_or(|seen| seen.insert(line)) => resolved += line,
                _ => {}
            }
        }
        laptop.write(&name, resolved);
    }
}

fn kill_after(laptop: &Laptop, arguments: &[&str], delay: Duration) {
    let mut command = laptop.command(arguments);
    command
        .process_group(0)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    std::thread::sleep(delay);
    kill_process_group(Pid::from_child(&child), Signal::KILL).unwrap();
    child.wait().unwrap();
}

/// `SEEDS=50` runs more of them.
#[test]
fn two_laptops_lose_and_double_no_line_whatever_is_killed() {
    let seeds = std::env::var("SEEDS").map_or(2, |count| count.parse().unwrap());
    (0..seeds).for_each(work_at_random);
}

fn work_at_random(seed: u64) {
    let server = agency();
    let owner = server.owner();
    let laptops = ["anna", "ben"].map(|name| Laptop::pulled(&server, name, &[]));
    let mut dice = Dice(seed);
    let mut written: Vec<String> = RULES
        .lines()
        .chain(["Look twice."])
        .map(String::from)
        .collect();
    let mut last_run = Duration::ZERO;
    for step in 0..100 {
        let laptop = &laptops[dice.below(2)];
        let line = format!("line {step}");
        let arguments: &[&str] = [&["pull"][..], &["push", "-m", "Why"]][dice.below(2)];
        match dice.below(20) {
            0..9 => {
                resolve(laptop);
                let names = texts(laptop);
                let name = &names[dice.below(names.len())];
                let text = laptop.read(name);
                let mut lines: Vec<&str> = text.lines().collect();
                lines.insert(dice.below(lines.len() + 1), &line);
                laptop.write(name, lines.join("\n") + "\n");
                written.push(line);
            }
            9 => {
                let folder = ["shared", "shared/review", "projects/bakery"][dice.below(3)];
                laptop.write(&format!("{folder}/new-{step}.md"), format!("{line}\n"));
                written.push(line);
            }
            10 => {
                owner.set_metadata("rules", json!({ "project": format!("client-{step}") }));
            }
            11..15 => {
                let started = Instant::now();
                let ran = laptop.run(arguments);
                assert!(matches!(ran.code, Some(0 | 1)), "seed {seed}: {ran:?}");
                last_run = started.elapsed();
            }
            _ => kill_after(
                laptop,
                arguments,
                last_run * (30 + dice.below(90) as u32) / 100,
            ),
        }
    }
    for laptop in &laptops {
        resolve(laptop);
        laptop.pull();
        resolve(laptop);
        laptop.push().ok();
    }
    written.sort();
    for laptop in &laptops {
        laptop.pull().ok();
        let all: String = texts(laptop).iter().map(|name| laptop.read(name)).collect();
        let mut lines: Vec<&str> = all.lines().collect();
        lines.sort();
        assert_eq!(lines, written, "seed {seed}");
    }
}
