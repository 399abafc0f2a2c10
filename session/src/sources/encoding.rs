//! Turns bytes into text and back. `encoding_rs` does the work, and follows a byte-order mark.
//!
//! Released programs may also be in UTF-32, in UTF-16 without a mark, or in Windows-1252. No decoder recognises those by
//! itself, so [`Encoding::of`] names them.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use ludex_diagnostic::Diagnostic;

const MARK: char = '\u{FEFF}';

/// The line ends of mainframes and word processors.
const RARE_LINE_ENDS: [char; 3] = ['\u{85}', '\u{2028}', '\u{2029}'];

pub struct Decoded {
    /// Without a byte-order mark, and with a replacement character for each thing that is wrong.
    pub text: String,
    /// An error or a warning, and the offset of the character that it is about.
    pub(crate) remark: Option<(Diagnostic, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Standard(&'static encoding_rs::Encoding),
    Utf32 { is_big_endian: bool },
}

pub fn decode(bytes: &[u8]) -> Decoded {
    Encoding::of(bytes).decode(bytes)
}

/// New text in the encoding that some old bytes have, with their byte-order mark if they have one.
pub fn encode_like(old: &[u8], text: &str) -> Vec<u8> {
    let encoding = Encoding::of(old);
    let mark = Some(encoding.encode(&MARK.to_string())).filter(|mark| old.starts_with(mark));
    [mark.unwrap_or_default(), encoding.encode(text)].concat()
}

impl Encoding {
    pub fn of(bytes: &[u8]) -> Encoding {
        let is_legacy =
            || !bytes.is_ascii() && !bytes.contains(&0) && bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii());
        match bytes {
            [0xFF, 0xFE, 0, 0, ..] | [1..0x80, 0, 0, 0, ..] => Encoding::Utf32 { is_big_endian: false },
            [0, 0, 0xFE, 0xFF, ..] | [0, 0, 0, 1..0x80, ..] => Encoding::Utf32 { is_big_endian: true },
            _ if let Some((marked, _)) = encoding_rs::Encoding::for_bom(bytes) => Encoding::Standard(marked),
            [1..0x80, 0, ..] => Encoding::Standard(UTF_16LE),
            [0, 1..0x80, ..] => Encoding::Standard(UTF_16BE),
            _ => Encoding::Standard(if is_legacy() { WINDOWS_1252 } else { UTF_8 }),
        }
    }

    /// The text may only have characters that came from this encoding.
    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Encoding::Utf32 { is_big_endian: true } => text.chars().map(u32::from).flat_map(u32::to_be_bytes).collect(),
            Encoding::Utf32 { .. } => text.chars().map(u32::from).flat_map(u32::to_le_bytes).collect(),
            Encoding::Standard(wide) if wide == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Encoding::Standard(wide) if wide == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Standard(narrow) => narrow.encode(text).0.into_owned(),
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Decoded {
        let (text, is_damaged) = match self {
            Encoding::Standard(standard) => standard.decode_with_bom_removal(bytes),
            Encoding::Utf32 { is_big_endian } => {
                let unit = if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
                let letters = bytes.chunks(4).map(|bytes| char::from_u32(unit(bytes.try_into().ok()?)));
                let text = letters.clone().map(|letter| letter.unwrap_or(char::REPLACEMENT_CHARACTER));
                (text.skip_while(|letter| *letter == MARK).collect(), letters.clone().any(|letter| letter.is_none()))
            }
        };
        // Taken for spaces, these would let a comment swallow the lines after it.
        let text = if text.is_ascii() { text.into_owned() } else { text.replace(RARE_LINE_ENDS, "\n") };
        let remark = if is_damaged {
            text.find(char::REPLACEMENT_CHARACTER).map(|at| (Diagnostic::error(self.damage(bytes)), at))
        } else if self == Encoding::Standard(WINDOWS_1252) {
            let warning = Diagnostic::warning("this is not UTF-8, so it is read as Windows-1252");
            text.find(|letter: char| !letter.is_ascii()).map(|at| (warning, at))
        } else {
            None
        };
        Decoded { text, remark: remark.map(|(remark, at)| (remark.note("save the file as UTF-8"), at)) }
    }

    fn damage(self, bytes: &[u8]) -> String {
        match self {
            Encoding::Standard(standard) if standard == UTF_8 => {
                format!(
                    "the byte 0x{:02X} is not valid UTF-8 here",
                    bytes[encoding_rs::Encoding::utf8_valid_up_to(bytes)]
                )
            }
            Encoding::Standard(_) => "the text starts as UTF-16, but is not valid here".to_owned(),
            Encoding::Utf32 { .. } => "the text starts as UTF-32, but is not valid here".to_owned(),
        }
    }
}
