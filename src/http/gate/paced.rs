//! A socket that times out when its client stalls, or falls below the slowest rate allowed.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use super::clients::ConnectionSlot;

/// A transfer counts as making progress each time this much has moved.
const PROGRESS_BYTES: usize = 64 << 10;
/// A long write returns this often, so that its progress is noted.
const WRITE_STEP: Duration = Duration::from_millis(500);

pub struct Paced<'a> {
    slot: &'a ConnectionSlot,
    moved: usize,
    deadline: Instant,
    /// The socket's own timeout, which is set only when it must change.
    timeout: Duration,
}

impl<'a> Paced<'a> {
    pub fn new(slot: &'a ConnectionSlot) -> Self {
        Self {
            slot,
            moved: 0,
            deadline: Instant::now(),
            timeout: Duration::ZERO,
        }
    }

    /// Sets the deadline to this long from now.
    pub fn allow(&mut self, span: Duration) {
        self.deadline = Instant::now() + span;
    }

    fn transfer(
        &mut self,
        mut step: impl FnMut(&TcpStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            self.set_timeout()?;
            match step(self.slot.socket()) {
                Ok(bytes) => {
                    self.credit(bytes);
                    return Ok(bytes);
                }
                Err(cause)
                    if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Err(cause) => return Err(cause),
            }
        }
    }

    fn set_timeout(&mut self) -> io::Result<()> {
        let slack = self.slot.limits().slack;
        let left = self.deadline.checked_duration_since(Instant::now());
        let timeout = match left.ok_or(ErrorKind::TimedOut)? {
            left if left > slack - slack / 100 => slack,
            left => left + Duration::from_millis(1),
        };
        if timeout != self.timeout {
            self.timeout = timeout;
            self.slot.socket().set_read_timeout(Some(timeout))?;
            self.slot.socket().set_write_timeout(Some(WRITE_STEP))?;
        }
        Ok(())
    }

    /// Each byte moves the deadline on, but never to more than the slack from now.
    fn credit(&mut self, bytes: usize) {
        self.moved += bytes;
        if self.moved >= PROGRESS_BYTES {
            self.moved = 0;
            self.slot.note_progress();
        }
        let limits = self.slot.limits();
        let earned = Duration::from_secs(bytes as u64) / limits.slowest_bytes_per_second;
        self.deadline = (self.deadline + earned).min(Instant::now() + limits.slack);
    }
}

impl Read for Paced<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.transfer(|mut socket| socket.read(buffer))
    }
}

impl Write for Paced<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.transfer(|mut socket| socket.write(bytes))
    }

    fn write_vectored(&mut self, slices: &[IoSlice]) -> io::Result<usize> {
        self.transfer(|mut socket| socket.write_vectored(slices))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes both, in one system call if the socket takes them.
pub fn write_both(out: &mut impl Write, first: &[u8], second: &[u8]) -> io::Result<()> {
    let mut slices = [IoSlice::new(first), IoSlice::new(second)];
    let mut rest = &mut slices[..];
    IoSlice::advance_slices(&mut rest, 0);
    while !rest.is_empty() {
        match out.write_vectored(rest) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(bytes) => IoSlice::advance_slices(&mut rest, bytes),
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause),
        }
    }
    Ok(())
}
