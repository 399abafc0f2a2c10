//! Reads a stream line by line, in any encoding and with any line ending, without waiting for more than a line.

use std::io::{ErrorKind, Read};

use ludex_diagnostic::{Diagnostic, Kind};
use ludex_game::Limits;

use crate::sources::encoding::{Decoded, Encoding, decode};
use crate::sources::origin::{check_size, expect_text, unreadable};

const NAME: &str = "<stdin>";
const CHUNK: usize = 1 << 16;
/// How many bytes at the start decide the encoding.
const SIGNATURE_LENGTH: usize = 4;

pub struct Lines<R> {
    reader: R,
    limits: Limits,
    encoding: Option<Encoding>,
    /// What has arrived, of which the part before `taken` has been handed out.
    bytes: Vec<u8>,
    taken: usize,
    /// The last line ended in a carriage return, so a line feed that comes next belongs to it.
    is_after_return: bool,
    /// Of the last line that was decoded by a guess.
    warning: Option<Diagnostic>,
    has_warned: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R, limits: Limits) -> Lines<R> {
        Lines {
            reader,
            limits,
            encoding: None,
            bytes: Vec::new(),
            taken: 0,
            is_after_return: false,
            warning: None,
            has_warned: false,
        }
    }

    /// The next line, ending in `\n`. Bytes that cannot be decoded become replacement characters, with a warning.
    pub fn read(&mut self) -> Result<Option<String>, Diagnostic> {
        let encoding = self.encoding()?;
        let mut searched = 0;
        loop {
            let waiting = &self.bytes[self.taken..];
            let found = line_end(&waiting[searched..], encoding).map(|(length, end)| (searched + length, end));
            let Some((length, end)) = found else {
                searched = waiting.len() - waiting.len() % width(encoding);
                if self.fill()? {
                    continue;
                }
                let rest = std::mem::take(&mut self.bytes);
                return Ok((!rest.is_empty()).then(|| self.decode(&rest, encoding)));
            };
            let line = waiting[..length].to_vec();
            self.taken += length + width(encoding);
            let was_after_return = std::mem::replace(&mut self.is_after_return, end == '\r');
            if !(was_after_return && length == 0 && end == '\n') {
                return Ok(Some(self.decode(&line, encoding)));
            }
            searched = 0;
        }
    }

    /// The lines that have arrived but have not been read. The last may be unfinished.
    pub fn waiting(&self) -> impl Iterator<Item = String> {
        let mut rest = &self.bytes[self.taken..];
        std::iter::from_fn(move || {
            let encoding = self.encoding.filter(|_| !rest.is_empty())?;
            let length = line_end(rest, encoding).map_or(rest.len(), |(length, _)| length);
            let line = &rest[..length];
            rest = rest.get(length + width(encoding)..).unwrap_or_default();
            Some(decode_line(line, encoding).text)
        })
    }

    /// Why the text may not be what was meant. It is given only once.
    pub fn take_warning(&mut self) -> Option<Diagnostic> {
        self.warning.take()
    }

    fn encoding(&mut self) -> Result<Encoding, Diagnostic> {
        if let Some(known) = self.encoding {
            return Ok(known);
        }
        while self.bytes.len() < SIGNATURE_LENGTH && !self.bytes.ends_with(b"\n") && self.fill()? {}
        expect_text(&self.bytes, NAME)?;
        Ok(*self.encoding.insert(Encoding::of(&self.bytes)))
    }

    fn decode(&mut self, line: &[u8], encoding: Encoding) -> String {
        let Decoded { text, remark } = decode_line(line, encoding);
        if let Some((remark, _)) = remark.filter(|_| !self.has_warned) {
            let warning = Diagnostic { kind: Kind::Warning, ..remark };
            self.warning = Some(warning.note(format!("in the line `{:.80}`", text.trim())));
            self.has_warned = true;
        }
        text + "\n"
    }

    /// Waits for more bytes, and says whether any came.
    fn fill(&mut self) -> Result<bool, Diagnostic> {
        self.bytes.drain(..std::mem::take(&mut self.taken));
        let length = self.bytes.len();
        check_size(length as u64, NAME)?;
        // Waiting for a short line is no work, so only a long one counts against the limits.
        if length > CHUNK {
            self.limits.check().map_err(ludex_game::Error::into_diagnostic)?;
        }
        self.bytes.resize(length + CHUNK, 0);
        let arrived = loop {
            match self.reader.read(&mut self.bytes[length..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                outcome => break outcome,
            }
        };
        self.bytes.truncate(length + arrived.as_ref().map_or(0, |count| *count));
        if length <= CHUNK && self.bytes.len() > CHUNK {
            self.limits.restart();
        }
        arrived.map(|count| count > 0).map_err(|error| unreadable(NAME, &error))
    }
}

/// The bytes in one code unit.
fn width(encoding: Encoding) -> usize {
    encoding.encode("\n").len()
}

/// A stream of single bytes may turn out not to be UTF-8 at any line, so each of its lines is judged afresh.
fn decode_line(line: &[u8], encoding: Encoding) -> Decoded {
    if width(encoding) == 1 { decode(line) } else { encoding.decode(line) }
}

/// The length of the first whole line, and the character that ends it.
fn line_end(bytes: &[u8], encoding: Encoding) -> Option<(usize, char)> {
    let [feed, carriage_return] = ["\n", "\r"].map(|end| encoding.encode(end));
    let place = bytes.chunks_exact(feed.len()).position(|unit| unit == feed || unit == carriage_return)? * feed.len();
    Some((place, if bytes[place..].starts_with(&feed) { '\n' } else { '\r' }))
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use ludex_game::{Limits, Random};
    use pretty_assertions::assert_eq;

    use super::Lines;

    /// Hands out a few bytes at a time, as a pipe may.
    struct Trickle<'a>(&'a [u8], Random);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(&mut buffer[..1 + self.1.below(5)])
        }
    }

    #[test]
    fn lines_do_not_depend_on_how_the_bytes_arrive() {
        let text = "\u{feff}one\r\n\r\nĊ𝒳\rzoë\n\nlast";
        let wide = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        for bytes in [text.as_bytes().to_vec(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
            for seed in 0..50 {
                let mut lines = Lines::new(Trickle(&bytes, Random(seed)), Limits::default());
                let read: Vec<_> = std::iter::from_fn(|| lines.read().unwrap()).collect();
                assert_eq!(read, ["one\n", "\n", "Ċ𝒳\n", "zoë\n", "\n", "last\n"], "seed {seed}");
            }
        }
    }
}
