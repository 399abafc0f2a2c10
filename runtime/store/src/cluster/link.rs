//! A connection as timely sees it, which never fails.
//!
//! Timely panics at a broken socket, and waits for ever on a silent one. So its bytes travel in frames, among signs of
//! life. Only whole messages are handed on, and a failure raises the alarm and then looks like an orderly end.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use ludex_solve::layers::Alarm;
use parking_lot::Mutex;
use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::networking::MessageHeader;

/// A frame is its kind, its length in four bytes, and its contents. One without data is a sign of life.
const DATA: u8 = 0;
/// The sender stops, for the reason that follows.
const FAREWELL: u8 = 1;
const LONGEST_FRAME: usize = 1 << 20;

/// What the threads that use one connection share.
pub(super) struct Connection {
    socket: TcpStream,
    /// Held while a frame is written.
    writing: Mutex<()>,
    /// The process at the other end.
    name: String,
    alarm: Arc<Alarm>,
}

impl Connection {
    pub fn new(socket: TcpStream, name: String, silence: Duration, alarm: &Arc<Alarm>) -> io::Result<Arc<Connection>> {
        socket.set_nonblocking(false)?;
        socket.set_read_timeout(Some(silence))?;
        Ok(Arc::new(Connection { socket, writing: Mutex::default(), name, alarm: alarm.clone() }))
    }

    /// A failure is left for the reader to notice, since the reason may still be on its way.
    fn write_frame(&self, kind: u8, contents: &[u8]) {
        let [a, b, c, d] = (contents.len() as u32).to_le_bytes();
        let heading = [kind, a, b, c, d];
        let mut parts = &mut [IoSlice::new(&heading), IoSlice::new(contents)][..];
        while !parts.is_empty() {
            match (&self.socket).write_vectored(parts) {
                Ok(written @ 1..) => IoSlice::advance_slices(&mut parts, written),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    }

    fn send(&self, kind: u8, contents: &[u8]) {
        let _writing = self.writing.lock();
        self.write_frame(kind, contents);
    }

    pub fn show_life(&self) {
        if let Some(_writing) = self.writing.try_lock() {
            self.write_frame(DATA, &[]);
        }
    }

    pub fn say_farewell(&self, reason: &str) {
        self.send(FAREWELL, &reason.as_bytes()[..reason.len().min(LONGEST_FRAME)]);
        let _ = self.socket.shutdown(Shutdown::Write);
    }

    /// Also wakes any thread that waits on the socket.
    pub fn cut(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }

    /// Appends the data of a frame, or says why no more will come.
    fn read_frame(&self, data: &mut Vec<u8>) -> Result<(), String> {
        let lost = |error: io::Error| match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => format!("{} was lost: it has gone silent", self.name),
            ErrorKind::UnexpectedEof => format!("{} was lost: its connection closed", self.name),
            _ => format!("{} was lost: {error}", self.name),
        };
        let mut heading = [0; 5];
        (&self.socket).read_exact(&mut heading).map_err(lost)?;
        let [kind, length @ ..] = heading;
        let (start, length) = (data.len(), u32::from_le_bytes(length) as usize);
        if kind > FAREWELL || length > LONGEST_FRAME {
            return Err(lost(ErrorKind::InvalidData.into()));
        }
        data.resize(start + length, 0);
        (&self.socket).read_exact(&mut data[start..]).map_err(lost)?;
        if kind == DATA { Ok(()) } else { Err(String::from_utf8_lossy(&data[start..]).into_owned()) }
    }
}

pub(super) struct TimelyStream {
    line: Arc<Connection>,
    received: Vec<u8>,
    /// The part of the first message that has not been handed on, once that message is whole.
    unread: std::ops::Range<usize>,
    has_ended: bool,
}

impl TimelyStream {
    pub fn new(line: Arc<Connection>) -> TimelyStream {
        TimelyStream { line, received: Vec::new(), unread: 0..0, has_ended: false }
    }

    fn await_message(&mut self) -> io::Result<()> {
        self.received.drain(..self.unread.end);
        let header = loop {
            if let Some(header) = MessageHeader::try_read(&self.received) {
                break header;
            }
            if let Err(cause) = self.line.read_frame(&mut self.received) {
                self.line.alarm.raise(cause);
                self.line.cut();
                self.received.clear();
                MessageHeader { channel: 0, source: 0, target_lower: 0, target_upper: 0, length: 0, seqno: 0 }
                    .write_to(&mut self.received)?;
            }
        };
        // An empty message is the last.
        (self.unread, self.has_ended) = (0..header.required_bytes(), header.length == 0);
        Ok(())
    }
}

impl Read for TimelyStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            if self.has_ended {
                // To close with signs of life unread would reset the connection, and lose what is still to be sent.
                while self.line.read_frame(&mut Vec::new()).is_ok() {}
                return Ok(0);
            }
            self.await_message()?;
        }
        let count = (&self.received[self.unread.clone()]).read(buffer)?;
        self.unread.start += count;
        Ok(count)
    }
}

impl Write for TimelyStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = bytes.len().min(LONGEST_FRAME);
        self.line.send(DATA, &bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for TimelyStream {
    fn try_clone(&self) -> io::Result<TimelyStream> {
        Ok(TimelyStream::new(self.line.clone()))
    }

    fn set_nonblocking(&self, _nonblocking: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        let _writing = self.line.writing.lock();
        let _ = self.line.socket.shutdown(how);
        Ok(())
    }
}
