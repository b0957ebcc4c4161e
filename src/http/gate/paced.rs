//! A socket that gives up on a client who stalls or drips.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use super::roster::Seat;

/// How far a client may fall behind the slowest rate.
pub const SLACK: Duration = Duration::from_secs(10);
const SLOWEST_BYTES_PER_SECOND: f64 = 16_384.0;
/// Each time this much has moved, a transfer counts as new again.
const HEADWAY_BYTES: usize = 64 << 10;
/// A long write returns this often, so that its headway shows.
const WRITE_STEP: Duration = Duration::from_millis(500);

pub struct Paced<'a> {
    seat: &'a Seat,
    moved: usize,
    deadline: Instant,
    /// The socket's own timeout, which is set only when it must change.
    timeout: Duration,
}

impl<'a> Paced<'a> {
    pub fn new(seat: &'a Seat) -> Self {
        Self {
            seat,
            moved: 0,
            deadline: Instant::now(),
            timeout: Duration::ZERO,
        }
    }

    pub fn allow(&mut self, span: Duration) {
        self.deadline = Instant::now() + span;
    }

    fn transfer(
        &mut self,
        mut step: impl FnMut(&TcpStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        let socket = self.seat.socket();
        loop {
            let left = self
                .deadline
                .checked_duration_since(Instant::now())
                .ok_or(ErrorKind::TimedOut)?;
            let timeout = if left > SLACK.mul_f32(0.99) {
                SLACK
            } else {
                left + Duration::from_millis(1)
            };
            if std::mem::replace(&mut self.timeout, timeout) != timeout {
                socket.set_read_timeout(Some(timeout))?;
                socket.set_write_timeout(Some(WRITE_STEP))?;
            }
            match step(socket) {
                Ok(bytes) => {
                    self.moved += bytes;
                    if self.moved >= HEADWAY_BYTES {
                        self.moved = 0;
                        self.seat.note_headway();
                    }
                    let earned = Duration::from_secs_f64(bytes as f64 / SLOWEST_BYTES_PER_SECOND);
                    self.deadline = (self.deadline + earned).min(Instant::now() + SLACK);
                    return Ok(bytes);
                }
                Err(cause)
                    if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Err(cause) => return Err(cause),
            }
        }
    }

    pub fn send<const N: usize>(&mut self, pieces: [&str; N]) -> io::Result<()> {
        self.allow(SLACK);
        write_pieces(
            &mut pieces.map(|piece| IoSlice::new(piece.as_bytes())),
            |slices| self.transfer(|mut socket| socket.write_vectored(slices)),
        )
    }
}

impl Read for Paced<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.transfer(|mut socket| socket.read(buffer))
    }
}

/// Writes all pieces, in one system call if the socket takes them.
pub fn write_pieces(
    mut rest: &mut [IoSlice],
    mut write: impl FnMut(&[IoSlice]) -> io::Result<usize>,
) -> io::Result<()> {
    IoSlice::advance_slices(&mut rest, 0);
    while !rest.is_empty() {
        match write(rest) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(bytes) => IoSlice::advance_slices(&mut rest, bytes),
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause),
        }
    }
    Ok(())
}
