//! Turns bytes into text, however they were saved.

use ludex_diagnostic::Diagnostic;

/// How many bytes at the start decide the encoding.
pub(crate) const SIGNATURE_LENGTH: usize = 4;

/// How other kinds of file start, and what to do about each.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"%PDF-", "a PDF document", "copy its text into a plain text file"),
    (b"{\\rtf", "a rich-text document", "save it as plain text"),
    (b"\xD0\xCF\x11\xE0", "an office document", "save it as plain text"),
    (b"PK\x03\x04", "a zip archive or an office document", "unpack it, or save it as plain text"),
    (b"\x1F\x8B", "compressed with gzip", "unpack it first"),
    (b"BZh9", "compressed with bzip2", "unpack it first"),
    (b"\xFD7zXZ", "compressed with xz", "unpack it first"),
    (b"\x28\xB5\x2F\xFD", "compressed with zstd", "unpack it first"),
    (b"<!DOCTYPE", "a web page", "download the raw file, and not the page that shows it"),
    (b"<?xml", "an XML document", "from Gambit, export an .efg or .nfg file"),
    (b"version https://git-lfs", "a pointer to a file in Git LFS", "fetch the file with `git lfs pull`"),
    (b"\0\0\0\0", "binary data", "a source is plain text"),
];

/// What Windows-1252 has where Latin-1 has its second set of control characters.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ";

/// The line ends of mainframes and word processors.
const RARE_LINE_ENDS: [char; 3] = ['\u{85}', '\u{2028}', '\u{2029}'];

pub struct Decoded {
    /// Without a byte-order mark, and with a replacement character for each thing that is wrong.
    pub text: String,
    /// An error or a warning, and the offset of the character that it is about.
    pub(crate) remark: Option<(Diagnostic, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Encoding {
    /// The bytes in one code unit: 1 stands for UTF-8, or failing that Windows-1252.
    pub width: usize,
    is_big_endian: bool,
}

/// Decodes a whole source.
pub fn decode(mut bytes: Vec<u8>) -> Decoded {
    let (encoding, mark) = Encoding::of(&bytes);
    bytes.drain(..mark);
    encoding.decode(bytes)
}

/// Fails if the bytes start as some other kind of file does.
pub(crate) fn expect_text(start: &[u8], name: &str) -> Result<(), Diagnostic> {
    let start = start.trim_ascii_start();
    SIGNATURES.iter().find(|(signature, ..)| start.starts_with(signature)).map_or(Ok(()), |(_, kind, advice)| {
        Err(Diagnostic::error(format!("cannot read `{name}`: it is {kind}")).note(*advice))
    })
}

impl Encoding {
    /// With the length of the byte-order mark. Without one, the zeros in a first letter that is ASCII tell.
    pub fn of(start: &[u8]) -> (Encoding, usize) {
        let (width, is_big_endian, mark) = match start {
            [0xEF, 0xBB, 0xBF, ..] => (1, false, 3),
            [0xFF, 0xFE, 0, 0, ..] => (4, false, 4),
            [0, 0, 0xFE, 0xFF, ..] => (4, true, 4),
            [0xFF, 0xFE, ..] => (2, false, 2),
            [0xFE, 0xFF, ..] => (2, true, 2),
            [1..0x80, 0, 0, 0, ..] => (4, false, 0),
            [0, 0, 0, 1..0x80, ..] => (4, true, 0),
            [1..0x80, 0, ..] => (2, false, 0),
            [0, 1..0x80, ..] => (2, true, 0),
            _ => (1, false, 0),
        };
        (Encoding { width, is_big_endian }, mark)
    }

    /// The code unit in [`Encoding::width`] bytes.
    pub fn unit(self, bytes: &[u8]) -> u32 {
        let append = |unit: u32, byte: &u8| unit << 8 | u32::from(*byte);
        if self.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
    }

    pub fn decode(self, bytes: Vec<u8>) -> Decoded {
        let mut decoded = match self.width {
            1 => match String::from_utf8(bytes) {
                Ok(text) => Decoded { text, remark: None },
                Err(error) => decode_damaged(error.as_bytes(), error.utf8_error().valid_up_to()),
            },
            _ => self.decode_wide(&bytes),
        };
        // Taken for spaces, these would let a comment swallow the lines after it.
        if !decoded.text.is_ascii() && decoded.text.contains(RARE_LINE_ENDS) {
            if let Some((_, at)) = &mut decoded.remark {
                *at = decoded.text[..*at].replace(RARE_LINE_ENDS, "\n").len();
            }
            decoded.text = decoded.text.replace(RARE_LINE_ENDS, "\n");
        }
        decoded
    }

    fn decode_wide(self, bytes: &[u8]) -> Decoded {
        let units = bytes.chunks_exact(self.width).map(|bytes| self.unit(bytes));
        let characters: Box<dyn Iterator<Item = Option<char>>> = match self.width {
            2 => Box::new(char::decode_utf16(units.map(|unit| unit as u16)).map(Result::ok)),
            _ => Box::new(units.map(char::from_u32)),
        };
        let cut_short = (!bytes.len().is_multiple_of(self.width)).then_some(None);
        let (mut text, mut first_fault) = (String::new(), None);
        for character in characters.chain(cut_short) {
            first_fault = first_fault.or(character.is_none().then_some(text.len()));
            text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        let message = format!("the text starts as UTF-{}, but is not valid here", 8 * self.width);
        Decoded { text, remark: first_fault.map(|at| (resave(Diagnostic::error(message)), at)) }
    }
}

/// Bytes that stop being UTF-8 at an offset. If they are UTF-8 elsewhere, no one encoding reads them.
fn decode_damaged(bytes: &[u8], at: usize) -> Decoded {
    if bytes.contains(&0) || bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) {
        let error = Diagnostic::error(format!("the byte 0x{:02X} is not valid UTF-8 here", bytes[at]));
        return Decoded { text: String::from_utf8_lossy(bytes).into_owned(), remark: Some((resave(error), at)) };
    }
    let special = |byte: u8| WINDOWS_1252.chars().nth(byte.checked_sub(0x80).filter(|place| *place < 32)?.into());
    let text = bytes.iter().map(|&byte| special(byte).unwrap_or(byte.into())).collect();
    Decoded {
        text,
        remark: Some((resave(Diagnostic::warning("this is not UTF-8, so it is read as Windows-1252")), at)),
    }
}

fn resave(diagnostic: Diagnostic) -> Diagnostic {
    diagnostic.note("save the file as UTF-8")
}
