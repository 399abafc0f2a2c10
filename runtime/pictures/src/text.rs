//! Measures and wraps text, with no font at hand.

use unicode_width::UnicodeWidthChar;

/// The advances of Helvetica, Arial and Liberation Sans from the space to the tilde, in thousandths of the font size.
const ADVANCES: [u16; 95] = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556, 556, 556,
    556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833,
    722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556,
    556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334,
    260, 334, 584,
];

/// The most lines that one label takes.
const MOST_LINES: usize = 5;

/// Letters outside ASCII may come from any font, so they are given ample room.
pub fn width(text: &str, size: f64) -> f64 {
    let advance = |letter: char| match (letter, letter.width()) {
        (' '..='~', _) => ADVANCES[letter as usize - 32],
        (_, Some(0)) => 0,
        (_, Some(2)) => 1250,
        ('¬' | '·', _) => 600,
        _ if letter.is_lowercase() => 750,
        _ => 1000,
    };
    text.chars().map(|letter| f64::from(advance(letter))).sum::<f64>() * size / 1000.0
}

/// Without the characters that XML forbids, or that would start a new line.
pub fn clean(text: &str) -> String {
    let shown = |letter: char| match letter {
        _ if letter.is_whitespace() => ' ',
        '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if letter.is_control() => '\u{fffd}',
        _ => letter,
    };
    text.chars().map(shown).collect()
}

/// Lines of at most `most` characters, broken at spaces where there are any. A very long text ends in an ellipsis.
pub fn wrap(text: &str, most: usize) -> Vec<String> {
    let text = clean(text);
    let mut lines = Vec::new();
    let mut rest = text.trim();
    while let Some((end, _)) = rest.char_indices().nth(most) {
        if lines.len() + 1 == MOST_LINES {
            lines.push(format!("{}…", rest[..end].trim_end()));
            return lines;
        }
        let space = if rest[end..].starts_with(' ') { Some(end) } else { rest[..end].rfind(' ') };
        let (line, after) = rest.split_at(space.unwrap_or(end));
        lines.push(line.trim_end().to_owned());
        rest = after.trim_start();
    }
    lines.extend((!rest.is_empty()).then(|| rest.to_owned()));
    lines
}
