//! The gate and tiny_http together, with routes of the tests' own.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::{Barrier, mpsc};

use super::*;
use crate::http::head::Head;
use crate::http::response::Response;

const AT_ONCE: usize = 40;

/// Answers with what the route was given. `/meet` waits until `AT_ONCE` requests are in it.
struct Echo(Barrier);

impl Routes for Echo {
    fn admit(&self, _: &Head) -> Result<usize, Response> {
        Ok(1 << 20)
    }

    fn serve(&self, head: &Head, mut exchange: Exchange) -> io::Result<()> {
        let body = String::from_utf8(exchange.read_body()?).unwrap();
        let response = Response::new(200, "text/plain", "");
        match head.path() {
            "/panic" => panic!("as asked"),
            "/meet" => drop(self.0.wait()),
            "/endless" => {
                let mut stream = exchange.stream(&response)?;
                stream.send("begun")?;
                loop {
                    thread::park();
                }
            }
            "/stream" => {
                let mut stream = exchange.stream(&response)?;
                stream.send("one,")?;
                stream.send("two")?;
                panic!("as asked");
            }
            _ => {}
        }
        let color = head.header("color").unwrap_or("none");
        let request = &exchange.request;
        let echo = format!("{} {} {color} {body}", request.method(), request.url());
        exchange.respond_with(&response, echo)
    }
}

fn open() -> Gate {
    let limits = Limits {
        slack: Duration::from_secs(3600),
        stop_timeout: Duration::ZERO,
        ..Limits::default()
    };
    Gate::open(Arc::new(Echo(Barrier::new(AT_ONCE))), limits).unwrap()
}

fn with_gate(test: impl FnOnce(SocketAddr)) {
    let gate = open();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let (stop, trigger) = UnixStream::pair().unwrap();
    thread::scope(|scope| {
        let _stops_when_dropped = trigger;
        scope.spawn(|| gate.run(listener, &stop).unwrap());
        test(address);
    });
}

/// The status and the body. `head` lacks its length and its end.
fn ask(address: SocketAddr, head: &str, body: &str) -> (u16, String) {
    let mut socket = TcpStream::connect(address).unwrap();
    let length = body.len();
    let request = format!("{head}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}");
    socket.write_all(request.as_bytes()).unwrap();
    let mut answer = String::new();
    socket.read_to_string(&mut answer).unwrap();
    let (head, body) = answer.split_once("\r\n\r\n").unwrap();
    (head[9..12].parse().unwrap(), body.into())
}

#[test]
fn tiny_http_gets_the_real_request_and_its_asker_the_answer() {
    let client = |address, number: usize| {
        let sizes = [0, 1, 1024, 1025, 300_000].into_iter().cycle();
        for size in sizes.skip(number).take(10) {
            let body = number.to_string().repeat(size);
            let head = format!("PUT /{size}?n={number} HTTP/1.1\r\nColor: red");
            let echo = format!("PUT /{size}?n={number} red {body}");
            assert!(ask(address, &head, &body) == (200, echo));
        }
    };
    with_gate(|address| {
        thread::scope(|scope| {
            for number in 0..10 {
                scope.spawn(move || client(address, number));
            }
        })
    });
}

#[test]
fn every_request_has_a_thread_to_itself() {
    with_gate(|address| {
        thread::scope(|scope| {
            for _ in 0..AT_ONCE {
                scope.spawn(move || assert_eq!(ask(address, "GET /meet HTTP/1.1", "").0, 200));
            }
        })
    });
}

#[test]
fn a_panic_in_a_route_costs_one_request() {
    with_gate(|address| {
        for _ in 0..10 {
            assert_eq!(ask(address, "GET /panic HTTP/1.1", "").0, 500);
        }
        assert_eq!(
            ask(address, "POST / HTTP/1.1", "fine").1,
            "POST / none fine"
        );
    });
}

#[test]
fn a_stream_comes_in_chunks_if_the_client_knows_them_and_always_ends() {
    with_gate(|address| {
        let chunks = "4\r\none,\r\n3\r\ntwo\r\n0\r\n\r\n";
        assert_eq!(ask(address, "GET /stream HTTP/1.1", "").1, chunks);
        assert_eq!(ask(address, "GET /stream HTTP/1.0", "").1, "one,two");
        assert_eq!(ask(address, "HEAD / HTTP/1.1", ""), (200, String::new()));
    });
}

#[test]
fn the_gate_gives_up_when_a_thread_behind_it_dies() {
    let gate = open();
    // No client could send this method, which ends tiny_http's thread for the connection.
    let asked = gate.backend.ping("Ü", "/");
    assert!(asked.is_err());
    let (stop, _trigger) = UnixStream::pair().unwrap();
    let outcome = gate.run(TcpListener::bind("127.0.0.1:0").unwrap(), &stop);
    assert_eq!(
        outcome.unwrap_err().to_string(),
        "the request loop has died"
    );
}

#[test]
fn the_private_socket_is_closed_to_others_and_goes_with_the_gate() {
    let gate = open();
    let folder = gate._folder.path().to_owned();
    let mode = folder.metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o700);
    gate.drain();
    assert!(!folder.exists());
}

/// Asks the socket that the gate serves, rather than a clock.
#[test]
fn responses_are_not_held_back_by_nagle() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let _client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (socket, _) = listener.accept().unwrap();
    let same_socket = socket.try_clone().unwrap();
    assert!(!same_socket.nodelay().unwrap());
    open().serve(socket).unwrap();
    assert!(same_socket.nodelay().unwrap());
}

#[test]
fn a_stop_does_not_wait_for_ever_for_a_request() {
    let gate = open();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    client.write_all(b"GET /endless HTTP/1.1\r\n\r\n").unwrap();
    gate.serve(listener.accept().unwrap().0).unwrap();
    // The request is running once its answer begins.
    client.read_exact(&mut [0]).unwrap();
    let clients = gate.clients.clone();
    let (done, has_stopped) = mpsc::channel();
    thread::spawn(move || (gate.drain(), done.send(())));
    has_stopped.recv_timeout(Duration::from_secs(60)).unwrap();
    assert_eq!(clients.count(), 1);
}
