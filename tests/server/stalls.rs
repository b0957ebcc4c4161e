//! No request stalls another, and large answers share their memory. No test here measures time.
//! A slow request waits for a lock or for its reader, or has minutes of work before it.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixDatagram;
use std::process::Stdio;
use std::time::Duration;

use crate::front_door::{PATIENT, assert_peak_below_mib};
use crate::support::*;

const MIB: usize = 1 << 20;

/// A request whose answer is still to be read.
fn begin(server: &TestServer, message: &Value) -> Wire {
    let mut wire = server.wire();
    let headers = [("Authorization", &*server.owner().bearer)];
    wire.send_request("POST /mcp", &headers, &message.to_string())
        .unwrap();
    wire
}

fn has_no_answer_yet(wire: &Wire) -> bool {
    let socket = wire.0.get_ref();
    socket.set_nonblocking(true).unwrap();
    socket
        .peek(&mut [0])
        .is_err_and(|cause| cause.kind() == ErrorKind::WouldBlock)
}

fn update(owner: &Client, id: &str, content: &str) -> Value {
    let revision = owner.read(id)["revision"].take();
    let arguments = json!({ "id": id, "content": content, "expectedRevision": revision });
    call("update_entry", confirmed("update_entry", arguments))
}

fn hold_lock(dir: &Scratch) -> File {
    let lock = File::open(dir.path("data/.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

/// With skills `s0`, `s1` and so on, of nearly 1 MiB each.
fn server_with_skills(count: usize) -> TestServer {
    let dir = Scratch::new();
    let mut manifest = vec![json!({ "id": DOC, "kind": "document" })];
    dir.write(&format!("seed/documents/{DOC}.md"), "x".repeat(20_000));
    for number in 0..count {
        let line = format!("{number:02} {}\n", "x".repeat(1020));
        dir.write(
            &format!("seed/skills/s{number}/SKILL.md"),
            line.repeat(1023),
        );
        manifest.push(json!({ "id": format!("s{number}"), "kind": "skill" }));
    }
    dir.write("seed/manifest.json", json!(manifest).to_string());
    TestServer::on(&dir, &[PATIENT, ("LS_DESIGN_SEED_DIR", "seed")])
}

#[test]
fn health_reads_the_watchdog_and_a_stop_pass_32_slow_requests() {
    // The scratch folder's path may be too long for a socket.
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notify");
    let systemd = UnixDatagram::bind(&path).unwrap();
    systemd
        .set_read_timeout(Some(Duration::from_secs(40)))
        .unwrap();
    let await_notice = |wanted: &str| {
        let mut notice = [0; 64];
        while !notice.starts_with(wanted.as_bytes()) {
            systemd.recv(&mut notice).unwrap();
        }
    };
    let server = TestServer::with(&[
        ("NOTIFY_SOCKET", path.to_str().unwrap()),
        ("WATCHDOG_USEC", "600000"),
    ]);
    let lines = |step: usize| -> String {
        let numbers = (0..60_000).map(|at: usize| at * at / step % 7);
        numbers.map(|number| format!("{number}\n")).collect()
    };
    let old = server.owner().put(DOC, &lines(11));
    server.owner().put(DOC, &lines(13));

    let diff = call("diff_entry", json!({ "id": DOC, "fromRevision": old }));
    let batch = json!(vec![diff; 32]);
    let slow: Vec<Wire> = (0..32).map(|_| begin(&server, &batch)).collect();
    assert_eq!(server.get("/health").status, 200);
    assert_eq!(server.owner().read(SKILL)["id"], SKILL);
    systemd.set_nonblocking(true).unwrap();
    while systemd.recv(&mut [0]).is_ok() {}
    systemd.set_nonblocking(false).unwrap();
    await_notice("WATCHDOG=1");
    server.signal("TERM");
    await_notice("STOPPING=1");
    assert!(slow.iter().all(has_no_answer_yet));
}

#[test]
fn slow_readers_of_batches_share_memory_and_learn_that_their_writes_are_stored() {
    let server = server_with_skills(4);
    let owner = server.owner();
    let mut wires = Vec::new();
    for number in 0..12 {
        let mut batch = vec![update(&owner, DOC, &number.to_string())];
        batch.extend((0..4).map(|at| call("read_entry", json!({ "id": format!("s{at}") }))));
        let mut wire = begin(&server, &json!(batch));
        assert_eq!(wire.head().unwrap().status, 200);
        wires.push(wire);
    }
    assert_peak_below_mib(&server, 64 + 5 * 4);
    for (number, wire) in wires.iter_mut().enumerate() {
        // The update's answer comes first, in however many pieces.
        let mut start = [0; 4096];
        wire.0.read_exact(&mut start).unwrap();
        assert_has(
            String::from_utf8_lossy(&start),
            &[&sha256(number.to_string())],
        );
    }
}

#[test]
fn a_batch_stops_once_its_answers_pass_16_mib() {
    let server = server_with_skills(1);
    // Each answer has the text twice.
    let batch = json!(vec![call("read_entry", json!({ "id": "s0" })); 10]);
    let answers = server.owner().post(&[], &batch.to_string()).json();
    assert!(answers[0]["result"].is_object());
    assert_has(text(&answers[9]["error"]["message"]), &["16 MiB"]);
}

#[test]
fn a_long_batch_stops_once_its_client_has_closed_the_connection() {
    let server = TestServer::start();
    let write = update(&server.owner(), DOC, "new");
    let ping = request("ping", json!({}));
    let _lock = hold_lock(&server.dir);
    let mut wire = begin(&server, &json!([write, ping]));
    // The write waits for the lock until the client closes, which makes the batch a long one.
    std::thread::sleep(Duration::from_secs(4));
    wire.0.get_ref().shutdown(Shutdown::Write).unwrap();
    assert_has(wire.reply().unwrap().body, &["Not run"]);
}

#[test]
fn four_large_contexts_share_one_copy_and_hold_up_no_read() {
    let server = server_with_skills(40);
    let context = call("get_agent_context", json!({}));
    let mut wires = [(); 4].map(|()| begin(&server, &context));
    for wire in &mut wires {
        let head = wire.head().unwrap();
        let length: usize = head.header("Content-Length").unwrap().parse().unwrap();
        assert!(head.status == 200 && length > 2 * 39 * MIB, "{head:?}");
    }
    assert_eq!(text(&server.owner().read(DOC)["content"]).len(), 20_000);
    assert_peak_below_mib(&server, 64 + 5 * 40);
}

#[test]
fn a_waiting_write_is_dropped_when_its_client_leaves() {
    let server = TestServer::start();
    let owner = server.owner();
    let before = owner.read(DOC);
    let write = update(&owner, DOC, "too late");
    let lock = hold_lock(&server.dir);
    let mut wire = begin(&server, &write);
    // To the server this is a closed connection, but the test still sees the request end.
    wire.0.get_ref().shutdown(Shutdown::Write).unwrap();
    let result = wire.reply().unwrap().json()["result"].take();
    assert_eq!(result["isError"], true);
    assert_has(text(&result["content"][0]["text"]), &["client"]);
    drop(lock);
    assert_eq!(owner.read(DOC), before);
}

#[test]
fn a_waiting_write_that_is_cancelled_on_stdio_is_dropped_and_not_answered() {
    let server = TestServer::start();
    let owner = server.owner();
    let before = owner.read(DOC);
    let mut command = server.dir.command(BINARY.as_str());
    command.arg("stdio").stdin(Stdio::piped());
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next_id = || {
        let line = answers.next()?.unwrap();
        Some(serde_json::from_str::<Value>(&line).unwrap()["id"].take())
    };
    let ping = |id: u32| merged(request("ping", json!({})), json!({ "id": id }));
    writeln!(input, "{}", ping(7)).unwrap();
    assert_eq!(next_id(), Some(json!(7)));

    let write = update(&owner, DOC, "too late");
    let lock = hold_lock(&server.dir);
    writeln!(input, "{}\n{write}", ping(8)).unwrap();
    assert_eq!(next_id(), Some(json!(8)));
    let cancel = json!({
        "jsonrpc": "2.0",
        "method": "notifications/cancelled",
        "params": { "requestId": write["id"] },
    });
    writeln!(input, "{}\n{cancel}", ping(9)).unwrap();
    assert_eq!(next_id(), Some(json!(9)));
    drop((lock, input));
    assert_eq!(next_id(), None);
    assert!(child.wait().unwrap().success());
    assert_eq!(owner.read(DOC), before);
}
