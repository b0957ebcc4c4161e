//! tiny_http on its private socket, the threads that take its requests, and the links that lead there.
//!
//! Each request in progress has a link and a thread to itself, so none waits for another. Both are
//! reused, and there are never many more of them than clients.

use std::io::{self, ErrorKind};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::clients::{Clients, Presence};
use super::exchange::Exchange;
use super::link::{CLIENT_HEADER, Link};
use crate::concurrency::locked;
use crate::http::head::Head;
use crate::http::response::Response;

/// The links that stay open with no client. tiny_http keeps this many threads anyway.
const LASTING_LINKS: usize = 4;

pub trait Routes: Send + Sync {
    /// Asked before a body is read: how large it may be, or the refusal.
    fn admit(&self, head: &Head) -> Result<usize, Response>;
    /// Answers the request. It has a thread to itself, so it may block.
    fn serve(&self, head: &Head, exchange: Exchange) -> io::Result<()>;
}

pub struct Backend {
    pub routes: Arc<dyn Routes>,
    clients: Arc<Clients>,
    server: tiny_http::Server,
    path: PathBuf,
    /// A stack, so that the next request gets the link whose buffers are in the CPU's cache.
    idle: Mutex<Vec<Link>>,
    /// Held while a link is opened: tiny_http loses connections that arrive together.
    opening: Mutex<()>,
    /// A socket pair. `give_up` shuts `trigger` down, which wakes the loop that polls `alarm`.
    alarm: UnixStream,
    trigger: UnixStream,
}

impl Backend {
    pub fn start(
        path: PathBuf,
        routes: Arc<dyn Routes>,
        clients: Arc<Clients>,
    ) -> io::Result<Arc<Self>> {
        let (alarm, trigger) = UnixStream::pair()?;
        let backend = Arc::new(Self {
            routes,
            clients,
            server: tiny_http::Server::http_unix(&path).map_err(io::Error::other)?,
            path,
            idle: Mutex::default(),
            opening: Mutex::default(),
            alarm,
            trigger,
        });
        for _ in 0..LASTING_LINKS {
            let link = backend.open()?;
            locked(&backend.idle).push(link);
        }
        Ok(backend)
    }

    /// An idle link, or a new one. It must be given to `use_link`.
    pub fn take_link(self: &Arc<Self>) -> io::Result<Link> {
        if let Some(link) = locked(&self.idle).pop() {
            return Ok(link);
        }
        let _alone = locked(&self.opening);
        let returned_meanwhile = locked(&self.idle).pop();
        returned_meanwhile.map_or_else(|| self.open(), Ok)
    }

    /// Keeps the link for the next request once `work` has read the whole answer.
    pub fn use_link<T>(
        &self,
        mut link: Link,
        work: impl FnOnce(&mut Link) -> io::Result<T>,
    ) -> io::Result<T> {
        let outcome = work(&mut link).inspect_err(|cause| self.give_up(cause))?;
        locked(&self.idle).push(link);
        Ok(outcome)
    }

    pub fn ping(self: &Arc<Self>, method: &str, target: &str) -> io::Result<()> {
        self.use_link(self.take_link()?, |link| link.ping(method, target))
    }

    /// Closes idle links until there are no more than clients, and ends one thread for each.
    pub fn shrink(&self) {
        let wanted = self.clients.count().max(LASTING_LINKS);
        let mut idle = locked(&self.idle);
        let surplus = idle.len().saturating_sub(wanted);
        for _ in idle.drain(..surplus) {
            self.server.unblock();
        }
    }

    pub fn alarm(&self) -> BorrowedFd<'_> {
        self.alarm.as_fd()
    }

    fn open(self: &Arc<Self>) -> io::Result<Link> {
        // If descriptors have run out, we must be the ones to notice: tiny_http would not recover.
        let spare = [(); 3].map(|()| self.alarm.try_clone());
        drop(spare.into_iter().collect::<io::Result<Vec<_>>>()?);

        let backend = self.clone();
        std::thread::Builder::new()
            .name("request".into())
            .spawn(move || backend.take_requests())?;
        let connect = || {
            let mut link = Link::new(UnixStream::connect(&self.path)?);
            // Once it has answered, tiny_http has given this connection a thread.
            link.ping("OPTIONS", "*")?;
            Ok(link)
        };
        connect().inspect_err(|cause| self.give_up(cause))
    }

    /// tiny_http's loop.
    fn take_requests(&self) {
        let mut buffer = Vec::new();
        loop {
            let request = match self.server.recv() {
                Ok(request) => request,
                // `shrink` has called `unblock`, to end one thread.
                Err(cause) if cause.kind() == ErrorKind::Other => return,
                Err(cause) => return self.give_up(&cause),
            };
            let client = self.client_of(&request);
            // The gate's own requests have no client.
            let head = self.clients.take_head(client.number).unwrap_or_else(|| {
                Arc::new(Head::new(request.method().as_str(), request.url(), &[]))
            });
            let exchange = Exchange {
                client,
                request,
                buffer: &mut buffer,
            };
            // A panic costs one request, which tiny_http answers with 500. The hook has logged it.
            if let Ok(Err(cause)) =
                catch_unwind(AssertUnwindSafe(|| self.routes.serve(&head, exchange)))
            {
                return self.give_up(&cause);
            }
        }
    }

    fn client_of(&self, request: &tiny_http::Request) -> Presence {
        let mut headers = request.headers().iter();
        let header = headers.rfind(|header| header.field.equiv(CLIENT_HEADER));
        let number = header.and_then(|header| header.value.as_str().parse().ok());
        Presence {
            clients: self.clients.clone(),
            number: number.unwrap_or_default(),
        }
    }

    /// No client can break a link. So if one breaks, tiny_http has lost a thread.
    fn give_up(&self, cause: &io::Error) {
        log::error!("the connection to tiny_http failed: {cause}");
        let _ = self.trigger.shutdown(Shutdown::Both);
    }
}
