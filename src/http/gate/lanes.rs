//! tiny_http's loop, and the few lasting connections that lead to it.
//!
//! A lane carries one bounded body at a time. The parsed head goes beside it through memory, so no header is parsed
//! twice. The answer comes back that way too, with one byte on the lane as the signal, so a large one is never copied.

use std::io::{self, IoSlice, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::paced::write_pieces;
use super::{Routes, guarded};
use crate::http::head::Head;
use crate::http::response::Answer;
use crate::store::{in_temporary_dir, locked};

/// Also the number of threads in the loop. Nothing waits for a lock or a client on them.
const LANES: usize = 4;

/// By lane. A request's target is its lane's number.
type Slots = [Mutex<Slot>; LANES];

#[derive(Default)]
struct Slot {
    head: Option<Arc<Head>>,
    answer: Option<Answer>,
}

/// Called when something that the server needs has died.
pub type Alarm = Arc<dyn Fn(&str) + Send + Sync>;

pub struct Lanes {
    /// Used last in, first out, which keeps few threads warm.
    free: Mutex<Free>,
    freed: Condvar,
    slots: Arc<Slots>,
    alarm: Alarm,
}

#[derive(Default)]
struct Free {
    lanes: Vec<(usize, UnixStream)>,
    waiting: usize,
}

/// A lane in use, given back when it is dropped.
pub struct Lane<'a> {
    lanes: &'a Lanes,
    line: Option<(usize, UnixStream)>,
}

impl Lanes {
    /// The socket is private while the lanes are opened, and has no name afterwards.
    pub fn open(routes: &Arc<dyn Routes>, alarm: Alarm) -> io::Result<Self> {
        in_temporary_dir(|dir| Self::open_at(&dir.join("s"), routes, alarm))
    }

    fn open_at(socket: &Path, routes: &Arc<dyn Routes>, alarm: Alarm) -> io::Result<Self> {
        let server = Arc::new(tiny_http::Server::http_unix(socket).map_err(io::Error::other)?);
        let lanes = Self { free: Mutex::default(), freed: Condvar::new(), slots: Arc::default(), alarm };
        for number in 0..LANES {
            let (server, routes, slots) = (server.clone(), routes.clone(), lanes.slots.clone());
            let _watched = Watched(lanes.alarm.clone());
            std::thread::Builder::new().name("request".into()).spawn(move || {
                let _watched = _watched;
                while server.recv().and_then(|request| answer(request, &routes, &slots)).is_ok() {}
            })?;
            // Each is answered once before the next is opened: tiny_http's pool loses connections that come together.
            let mut lane = Lane { lanes: &lanes, line: Some((number, UnixStream::connect(socket)?)) };
            lane.ask(Head::bare("OPTIONS", "*"), &[])?;
        }
        Ok(lanes)
    }

    pub fn take(&self) -> Lane<'_> {
        let mut free = locked(&self.free);
        free.waiting += 1;
        free = self.freed.wait_while(free, |free| free.lanes.is_empty()).unwrap_or_else(PoisonError::into_inner);
        free.waiting -= 1;
        Lane { lanes: self, line: free.lanes.pop() }
    }
}

impl Lane<'_> {
    pub fn ask(&mut self, head: Arc<Head>, body: &[u8]) -> io::Result<Answer> {
        let (number, socket) = self.line.as_mut().ok_or(io::ErrorKind::NotConnected)?;
        let slot = &self.lanes.slots[*number];
        locked(slot).head = Some(head);
        let mut start = Vec::with_capacity(64);
        write!(start, "POST /{number} HTTP/1.1\r\ncontent-length:{}\r\n\r\n", body.len())?;
        write_pieces(&mut [&start, body].map(IoSlice::new), |slices| socket.write_vectored(slices))
            .and_then(|()| socket.read_exact(&mut [0]))
            .and_then(|()| locked(slot).answer.take().ok_or(io::ErrorKind::InvalidData.into()))
            .inspect_err(|cause| (self.lanes.alarm)(&format!("a connection to the request loop broke: {cause}")))
    }
}

impl Drop for Lane<'_> {
    fn drop(&mut self) {
        let mut free = locked(&self.lanes.free);
        free.lanes.extend(self.line.take());
        let is_awaited = free.waiting > 0;
        drop(free);
        if is_awaited {
            self.lanes.freed.notify_one();
        }
    }
}

/// One turn of tiny_http's loop.
fn answer(mut request: tiny_http::Request, routes: &Arc<dyn Routes>, slots: &Slots) -> io::Result<()> {
    let mut body = vec![0; request.body_length().unwrap_or_default()];
    request.as_reader().read_exact(&mut body)?;
    let slot = request.url()[1..].parse().ok().and_then(|number: usize| slots.get(number));
    let (slot, head) =
        slot.and_then(|slot| Some((slot, locked(slot).head.take()?))).ok_or(io::ErrorKind::InvalidData)?;

    let answer = guarded(|| routes.clone().answer(head, body));
    locked(slot).answer = Some(answer);
    let mut lane = request.into_writer();
    lane.write_all(&[1]).and_then(|()| lane.flush())
}

/// Raises the alarm when its thread ends, for whatever reason.
struct Watched(Alarm);

impl Drop for Watched {
    fn drop(&mut self) {
        (self.0)("a thread of the request loop has ended");
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;
    use crate::http::response::Response;

    struct Panicking;

    impl Routes for Panicking {
        fn admit(&self, _: &Head) -> Result<usize, Response> {
            Ok(0)
        }

        fn answer(self: Arc<Self>, head: Arc<Head>, _: Vec<u8>) -> Answer {
            assert_ne!(head.path(), "/panic");
            Response::empty(202).into()
        }
    }

    fn open() -> (Lanes, mpsc::Receiver<String>) {
        let (sender, alarms) = mpsc::channel();
        let routes: Arc<dyn Routes> = Arc::new(Panicking);
        (Lanes::open(&routes, Arc::new(move |why| drop(sender.send(why.to_owned())))).unwrap(), alarms)
    }

    fn status(lane: &mut Lane, path: &str) -> Option<u16> {
        let Ok(Answer::Now(response)) = lane.ask(Head::bare("GET", path), &[]) else { return None };
        Some(response.status)
    }

    #[test]
    fn a_panic_in_a_route_costs_one_request() {
        let (lanes, alarms) = open();
        for _ in 0..=LANES {
            assert_eq!(status(&mut lanes.take(), "/panic"), Some(500));
        }
        assert_eq!(status(&mut lanes.take(), "/"), Some(202));
        assert!(alarms.try_recv().is_err());
    }

    #[test]
    fn a_dead_connection_thread_raises_the_alarm() {
        let (lanes, alarms) = open();
        let mut lane = lanes.take();
        // tiny_http ends a connection's thread on a header that is not ASCII.
        lane.line.as_mut().unwrap().1.write_all(b"GET / HTTP/1.1\r\na:\xff\r\n\r\n").unwrap();
        assert_eq!(status(&mut lane, "/"), None);
        assert!(alarms.recv().unwrap().contains("connection to the request loop broke"));
    }

    #[test]
    fn a_dead_loop_thread_raises_the_alarm() {
        let (lanes, alarms) = open();
        lanes.take().line.as_mut().unwrap().1.write_all(b"GET /99 HTTP/1.1\r\n\r\n").unwrap();
        assert!(alarms.recv().unwrap().contains("thread of the request loop has ended"));
    }
}
