//! What tiny_http alone does not survive, sent to the real port. After each, a good request is answered.

use std::sync::Barrier;
use std::time::Duration;

use crate::support::*;

const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
const HEALTH: &str = "GET /health HTTP/1.1\r\nHost: test\r\n\r\n";
/// With this, no client is ever too slow, so a test on a busy machine races no deadline.
pub const PATIENT: (&str, &str) = ("DESIGN_MCP_TEST_SLACK", "1h");

fn patient_server() -> TestServer {
    TestServer::with(&[PATIENT])
}

fn post(headers: &str) -> String {
    format!(
        "POST /mcp HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {TOKEN}\r\n{headers}\r\n\r\n"
    )
}

/// The one answer to these bytes, after which the server hangs up.
fn only_answer(server: &TestServer, bytes: impl AsRef<[u8]>) -> Reply {
    let mut wire = server.wire();
    // The server may stop reading.
    let _ = wire.send(bytes);
    let reply = wire.reply().unwrap();
    assert!(wire.is_closed(), "{reply:?}");
    assert_still_serves(server);
    reply
}

fn assert_still_serves(server: &TestServer) {
    assert_eq!(server.owner().read(DOC)["id"], DOC);
    assert!(!server.log().contains("panicked"));
}

/// From Linux's `/proc`.
fn status(server: &TestServer, field: &str) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
    let value = status.lines().find_map(|line| line.strip_prefix(field));
    let number = value.unwrap().split_whitespace().next();
    number.unwrap().parse().unwrap()
}

#[track_caller]
pub fn assert_peak_below_mib(server: &TestServer, limit: usize) {
    let peak = status(server, "VmHWM:");
    println!("peak: {} MiB of {limit}", peak >> 10);
    assert!(peak < limit << 10, "{peak} KiB");
}

fn at_once(count: usize, client: impl Fn(&Barrier) + Sync) {
    let barrier = Barrier::new(count);
    std::thread::scope(|scope| {
        for _ in 0..count {
            scope.spawn(|| client(&barrier));
        }
    });
}

#[test]
fn bursts_of_64_kept_alive_connections_are_all_answered() {
    let server = patient_server();
    for _ in 0..20 {
        let mut wires: Vec<Wire> = (0..64).map(|_| server.wire()).collect();
        for _ in 0..2 {
            for wire in &mut wires {
                wire.send(post("Content-Length: 40") + PING).unwrap();
            }
            for wire in &mut wires {
                assert_eq!(wire.reply().unwrap().status, 200);
            }
        }
    }
}

#[test]
fn a_huge_length_is_refused_unread() {
    let server = patient_server();
    for length in ["1099511627776", "8388609", "99999999999999999999999"] {
        assert_has(
            only_answer(&server, post(&format!("Content-Length: {length}"))).body,
            &["8 MiB"],
        );
        for (path, status) in [("/mcp", 401), ("/health", 413)] {
            assert_eq!(
                only_answer(
                    &server,
                    format!("POST {path} HTTP/1.1\r\nContent-Length: {length}\r\n\r\n")
                )
                .status,
                status
            );
        }
    }
    assert_eq!(
        only_answer(&server, post("Transfer-Encoding: chunked") + "800001\r\n").status,
        413
    );
    assert_eq!(
        server
            .owner()
            .post(&[], &(" ".repeat((8 << 20) - PING.len()) + PING))
            .status,
        200
    );
}

#[test]
fn an_endless_head_is_cut_off() {
    let server = patient_server();
    for head in [
        "a".repeat(8 << 20),
        "a: b\r\n".repeat(1_000_000),
        "a: b\r\n".repeat(300) + "\r\n",
    ] {
        assert_eq!(
            only_answer(&server, format!("GET /health HTTP/1.1\r\n{head}")).status,
            431
        );
    }
    assert_eq!(
        server
            .http("GET /health", &[("Cookie", &"a".repeat(32_000))], "")
            .status,
        200
    );
    assert_peak_below_mib(&server, 32);
}

#[test]
fn a_client_that_stalls_is_dropped() {
    let server = TestServer::start();
    let (mut silent, mut in_head, mut in_body) = (server.wire(), server.wire(), server.wire());
    in_head.send("GET /hea").unwrap();
    in_body.send(post("Content-Length: 40") + "{").unwrap();
    assert_still_serves(&server);
    assert_eq!(
        [
            in_head.reply().unwrap().status,
            in_body.reply().unwrap().status
        ],
        [408, 408]
    );
    assert!(silent.is_closed() && in_head.is_closed() && in_body.is_closed());
}

#[test]
fn idle_and_dripping_connections_make_room_for_a_good_one() {
    let server = patient_server();
    let mut wires: Vec<Wire> = (0..560).map(|_| server.wire()).collect();
    for wire in wires.iter_mut().skip(1).step_by(2) {
        let _ = wire.send("GET /health HTTP/1.1\r\nX: ");
    }
    assert_still_serves(&server);
    let mut newest = wires.pop().unwrap();
    for wire in &wires {
        wire.0.get_ref().set_nonblocking(true).unwrap();
    }
    eventually(|| {
        wires
            .iter_mut()
            .map(Wire::is_closed)
            .filter(|is_closed| *is_closed)
            .count()
            > 560 - 512
    });
    // Older ones made room. The newest has not run into a timeout, so nobody waited for one.
    newest.send("y\r\n\r\n").unwrap();
    assert_eq!(newest.reply().unwrap().status, 200);
}

#[test]
fn running_out_of_descriptors_passes() {
    for limit in ["-n 100", "-n 40"] {
        let server = TestServer::limited(limit);
        let wires: Vec<Wire> = (0..120).map(|_| server.wire()).collect();
        assert_eq!(server.owner().read(DOC)["id"], DOC);
        drop(wires);
        eventually(|| {
            server.get("/health").status == 200
                && server
                    .owner()
                    .try_call("read_entry", json!({ "id": DOC }))
                    .is_ok()
        });
        assert_eq!(server.owner().put(DOC, "after"), sha256("after"));
    }
}

/// Unlike above, the gate has not planned for this, so `accept` itself fails.
#[cfg(target_os = "linux")]
#[test]
fn losing_the_descriptors_while_running_passes() {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
    let server = patient_server();
    let pid = Some(Pid::from_child(&server.process));
    let few = Rlimit {
        current: Some(48),
        ..getrlimit(Resource::Nofile)
    };
    let before = prlimit(pid, Resource::Nofile, few).unwrap();
    let mut wires: Vec<Wire> = (0..60).map(|_| server.wire()).collect();
    eventually(|| server.get("/health").status == 200);
    // Streams keep their links, so more would have to be opened.
    let listen = stateless("subscriptions/listen", json!({ "notifications": {} })).to_string();
    let headers = format!(
        "MCP-Protocol-Version: {STATELESS}\r\nMcp-Method: subscriptions/listen\r\nContent-Length: {}",
        listen.len()
    );
    let statuses: Vec<u16> = wires[52..]
        .iter_mut()
        .map(|wire| {
            wire.send(post(&headers) + &listen).unwrap();
            wire.head().unwrap().status
        })
        .collect();
    assert!(statuses.contains(&503), "{statuses:?}");
    drop(wires);
    prlimit(pid, Resource::Nofile, before).unwrap();
    assert_still_serves(&server);
}

#[test]
fn a_body_never_runs_as_a_second_request() {
    let server = patient_server();
    for framing in [
        "Transfer-Encoding: chunked\r\nContent-Length: 0",
        "Transfer-Encoding: gzip",
        "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked",
        "Transfer-Encoding: chunked",
        "Content-Length: 0\r\nContent-Length: 38",
        "Content-Length: +0",
        "Content-Length: 0, 0",
        "Content-Length:",
        "Content-Length : 38",
        "X: y\r\n Content-Length: 38",
    ] {
        assert_eq!(
            only_answer(&server, post(framing) + HEALTH).status,
            400,
            "{framing}"
        );
    }
    let without_token = format!(
        "POST /mcp HTTP/1.1\r\nContent-Length: {}\r\n\r\n{HEALTH}",
        HEALTH.len()
    );
    assert_eq!(only_answer(&server, without_token).status, 401);
}

#[test]
fn chunks_and_expect_work_and_a_stranger_gets_no_continue() {
    let server = patient_server();
    let mut wire = server.wire();
    wire.send(post("Transfer-Encoding: Chunked\r\nExpect: 100-continue"))
        .unwrap();
    assert_eq!(wire.head().unwrap().status, 100);
    wire.send(format!(
        "5;a=b\r\n{}\r\n23\r\n{}\r\n8000\r\n{}\r\n0\r\nTrailer: x\r\n\r\n{HEALTH}",
        &PING[..5],
        &PING[5..],
        " ".repeat(0x8000)
    ))
    .unwrap();
    assert_eq!(
        (
            wire.reply().unwrap().json()["id"].take(),
            wire.reply().unwrap().status
        ),
        (json!(1), 200)
    );
    assert_eq!(
        only_answer(
            &server,
            "POST /mcp HTTP/1.1\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n"
        )
        .status,
        401
    );
}

#[test]
fn pipelined_requests_are_not_queued_in_memory() {
    let server = patient_server();
    let mut wire = server.wire();
    let mut sender = Wire(std::io::BufReader::new(
        wire.0.get_ref().try_clone().unwrap(),
    ));
    std::thread::scope(|scope| {
        scope.spawn(|| sender.send(HEALTH.repeat(100_000)).unwrap());
        for _ in 0..100_000 {
            assert_eq!(wire.reply().unwrap().status, 200);
        }
    });
    assert_peak_below_mib(&server, 32);
    assert_still_serves(&server);
}

#[test]
fn resets_and_http_2_leave_nothing_behind() {
    let server = patient_server();
    // tiny_http starts its threads in the background. They are all there once it has answered.
    let mut first = server.wire();
    assert_eq!(first.request("GET /health", &[], "").unwrap().status, 200);
    let threads = status(&server, "Threads:");
    for _ in 0..200 {
        let mut wire = server.wire();
        rustix::net::sockopt::set_socket_linger(wire.0.get_ref(), Some(Duration::ZERO)).unwrap();
        wire.send(HEALTH).unwrap();
    }
    for request in [
        "GET /health HTTP/2.0\r\n\r\n",
        "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
    ] {
        assert_eq!(only_answer(&server, request).status, 505);
    }
    eventually(|| status(&server, "Threads:") <= threads);
}

#[test]
fn the_threads_of_a_burst_end_with_it() {
    let server = patient_server();
    let mut first = server.wire();
    assert_eq!(first.request("GET /health", &[], "").unwrap().status, 200);
    let threads = status(&server, "Threads:");
    let streams: Vec<Wire> = (0..40)
        .map(|_| crate::stateless::listen(&server.owner(), json!({})))
        .collect();
    assert!(status(&server, "Threads:") <= threads + 3 * streams.len());
    drop(streams);
    eventually(|| status(&server, "Threads:") <= threads);
}

#[test]
fn bytes_that_are_not_ascii_get_an_answer() {
    let server = patient_server();
    let mut wire = server.wire();
    wire.send(
        b"GET /health?\xc3\xbc HTTP/1.1\r\nUser-Agent: \xdcber\r\nAccept: \xff\r\nCookie: \xc3\xbc\r\nGate-Client: 99\r\n\r\n",
    )
    .unwrap();
    assert_eq!(wire.reply().unwrap().status, 200);
    assert_eq!(server.client("ü").status(), 401);
    assert_still_serves(&server);
}

#[test]
fn connection_close_is_kept() {
    let server = patient_server();
    for request in [
        "GET /health HTTP/1.1\r\nConnection: TE, close\r\n\r\n",
        "GET /health HTTP/1.0\r\n\r\n",
    ] {
        assert_eq!(
            only_answer(&server, request).header("Connection"),
            Some("close")
        );
    }
}

#[test]
fn uploads_without_a_token_take_no_memory() {
    let server = patient_server();
    let upload = format!(
        "POST /mcp HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}",
        8 << 20,
        "x".repeat(8 << 20)
    );
    at_once(200, |barrier| {
        let mut wire = server.wire();
        barrier.wait();
        let _ = wire.send(&upload);
        assert_eq!(wire.reply().unwrap().status, 401);
    });
    assert_peak_below_mib(&server, 64);
    assert_still_serves(&server);
}

#[test]
fn stalled_uploads_give_their_bytes_to_a_new_one() {
    let server = patient_server();
    let mut stalled = [(); 4].map(|()| {
        let mut wire = server.wire();
        wire.send(post("Content-Length: 8388608") + &" ".repeat((8 << 20) - PING.len()))
            .unwrap();
        wire
    });
    assert_eq!(
        server
            .owner()
            .post(&[], &(" ".repeat(1 << 20) + PING))
            .status,
        200
    );
    // The server's threads need not read in the order of sending, so any one of them may have stalled longest.
    let answers = stalled
        .iter_mut()
        .filter_map(|wire| wire.send(PING).and_then(|()| wire.reply()).ok());
    assert_eq!(
        answers.map(|reply| reply.status).collect::<Vec<_>>(),
        [200; 3]
    );
}

#[test]
fn uploads_that_make_headway_keep_their_bytes() {
    let server = patient_server();
    let (piece, length) = (" ".repeat(200_000), 40 * 200_000 + PING.len());
    at_once(5, |barrier| {
        let mut wire = server.wire();
        barrier.wait();
        wire.send(post(&format!("Content-Length: {length}")) + PING)
            .unwrap();
        for _ in 0..40 {
            wire.send(&piece).unwrap();
            std::thread::sleep(Duration::from_millis(75));
        }
        assert_eq!(wire.reply().unwrap().status, 200);
    });
}

#[test]
fn more_large_answers_than_fit_at_once_all_arrive() {
    let server = patient_server();
    server.owner().put(DOC, &"x".repeat(1 << 20));
    let batch = json!(vec![call("read_entry", json!({ "id": DOC })); 4]).to_string();
    at_once(16, |barrier| {
        barrier.wait();
        assert!(server.owner().post(&[], &batch).body.len() > 8 << 20);
    });
}

#[test]
fn clients_that_do_not_read_hold_up_no_one() {
    let server = patient_server();
    server.owner().put(DOC, &"x".repeat(1 << 20));
    let read = call("read_entry", json!({ "id": DOC })).to_string();
    let mut wires: Vec<Wire> = (0..24).map(|_| server.wire()).collect();
    let request = post(&format!("Content-Length: {}", read.len())) + &read;
    for wire in &mut wires {
        wire.send(request.repeat(20)).unwrap();
    }
    assert_still_serves(&server);
    assert_peak_below_mib(&server, 96);
}
