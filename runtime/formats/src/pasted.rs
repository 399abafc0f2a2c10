//! The curly quotes and odd spaces that editors and word processors put into files. Every reader accepts them.

/// The curly quotes that may open a label. Any of them, or a straight one, closes it.
pub const CURLY_QUOTES: [char; 3] = ['“', '”', '„'];

/// Editors put a byte-order mark at the start of a file, and old ones a control-Z at its end.
pub fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

/// If the text starts with a label in curly quotes that closes on its line: the label, and its length with the quotes.
pub fn curly_label(text: &str) -> Option<(&str, usize)> {
    let rest = text.strip_prefix(CURLY_QUOTES)?;
    let (length, close) = rest.match_indices(|it| CURLY_QUOTES.contains(&it) || "\"\r\n".contains(it)).next()?;
    (!matches!(close, "\r" | "\n")).then(|| (&rest[..length], text.len() - rest.len() + length + close.len()))
}
