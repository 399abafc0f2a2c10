//! Reads the protocol's messages.
//!
//! Editors keep text in UTF-16, and may send half of a surrogate pair, which `lsp_server`'s own reader refuses.

use std::io::{self, BufRead, ErrorKind, Read};

use lsp_server::Message;

/// The next message, or none at the end of the input. One that is malformed gives [`ErrorKind::InvalidData`].
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    let mut length = None;
    loop {
        let mut header = String::new();
        if input.read_line(&mut header)? == 0 {
            return Ok(None);
        }
        match header.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            Some(_) => {}
            None => break,
        }
    }
    let mut body = Vec::new();
    input.take(length.ok_or(ErrorKind::InvalidData)?).read_to_end(&mut body)?;
    replace_lone_surrogates(&mut body);
    serde_json::from_slice(&body).map(Some).map_err(|_| ErrorKind::InvalidData.into())
}

/// The replacement character is one UTF-16 unit too, so every position in the text stays right.
fn replace_lone_surrogates(json: &mut [u8]) {
    const ESCAPE: usize = r"\uFFFD".len();
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + ESCAPE)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < json.len() {
        at += match unit(json, at) {
            Some(0xD800..0xDC00) if matches!(unit(json, at + ESCAPE), Some(0xDC00..0xE000)) => 2 * ESCAPE,
            Some(0xD800..0xE000) => {
                json[at..at + ESCAPE].copy_from_slice(br"\uFFFD");
                ESCAPE
            }
            _ if json[at] == b'\\' => 2,
            _ => 1,
        };
    }
}
