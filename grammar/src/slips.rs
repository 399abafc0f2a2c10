//! Words for text that is no token: habits from other languages, and symbols pasted from books.

use ludex_diagnostic::Diagnostic;

use crate::ast::{Assignment, Comparison, FixedPoint, Operator, Quantifier};
use crate::lexer::line_length;
use crate::notation::{BOX, DIAMOND};
use crate::token::{Bracket, Kind, Literal, Reserved};

pub(crate) struct Slip {
    pub length: usize,
    pub meant: Kind,
    pub error: Diagnostic,
}

/// What people write, how Ludex spells it, and the token.
const SPELLINGS: &[(&[&str], &str, Kind)] = &[
    (&["&&", "∧", "⋀", r"/\", r"\land", r"\wedge"], "and", Kind::Reserved(Reserved::And)),
    (&["||", "∨", "⋁", r"\/", r"\lor", r"\vee"], "or", Kind::Reserved(Reserved::Or)),
    (&["¬", "￢", r"\neg", r"\lnot"], "not", Kind::Reserved(Reserved::Not)),
    (
        &["==>", "→", "⇒", "⟶", "⟹", "⊃", r"\to", r"\rightarrow", r"\Rightarrow", r"\implies", r"\supset"],
        "->",
        Kind::Arrow,
    ),
    (&["<=>", "↔", "⇔", "⟷", "⟺", r"\iff", r"\leftrightarrow", r"\Leftrightarrow"], "<->", Kind::Iff),
    (&["===", "≡", r"\equiv"], "==", Kind::Compare(Comparison::Equal)),
    (&["!==", "<>", "≠", r"\ne", r"\neq"], "!=", Kind::Compare(Comparison::NotEqual)),
    (&["=<", "≤", "⩽", r"\le", r"\leq"], "<=", Kind::Compare(Comparison::AtMost)),
    (&["≥", "⩾", r"\ge", r"\geq"], ">=", Kind::Compare(Comparison::AtLeast)),
    (&["⟨", "〈", r"\langle"], "<", Kind::Compare(Comparison::Less)),
    (&["⟩", "〉", r"\rangle"], ">", Kind::Compare(Comparison::Greater)),
    (&["∈", r"\in"], "in", Kind::Reserved(Reserved::In)),
    (&["∉", r"\notin"], "not in", Kind::Reserved(Reserved::NotIn)),
    (&["∀", r"\forall"], "forall", Kind::Reserved(Reserved::Quantifier(Quantifier::Forall))),
    (&["∃", r"\exists"], "exists", Kind::Reserved(Reserved::Quantifier(Quantifier::Exists))),
    (&["⊤", r"\top"], "true", Kind::Literal(Literal::Bool(true))),
    (&["⊥", r"\bot"], "false", Kind::Literal(Literal::Bool(false))),
    (&["−", "–", "—", "‐", "‑", "‒", "－"], "-", Kind::Operator(Operator::Subtract)),
    (&["×", "·", "⋅", "∗", "∩", r"\times", r"\cdot", r"\cap"], "*", Kind::Operator(Operator::Multiply)),
    (&["÷", "⁄", "∕"], "/", Kind::Operator(Operator::Divide)),
    (&["∪", r"\cup"], "+", Kind::Operator(Operator::Add)),
    (&[":=", "←"], "=", Kind::Assign(Assignment::Set)),
    (&["...", "…"], "..=", Kind::Range { inclusive: true }),
    (&[r"\mu"], "mu", Kind::Reserved(Reserved::FixedPoint(FixedPoint::Least))),
    (&[r"\nu"], "nu", Kind::Reserved(Reserved::FixedPoint(FixedPoint::Greatest))),
    (&["::"], ".", Kind::Dot),
    (&["（"], "(", Kind::Open(Bracket::Round)),
    (&["）"], ")", Kind::Close(Bracket::Round)),
    (&["∣"], "|", Kind::Bar),
    (&["∼", "˜"], "~", Kind::Tilde),
    (&["，"], ",", Kind::Comma),
    (&["："], ":", Kind::Colon),
    (&["；"], ";", Kind::Semicolon),
];

const BOXES: &[&str] = &["□", "◻", "☐", "▢", "⬜", r"\Box", r"\square"];
const DIAMONDS: &[&str] = &["◇", "◊", "⋄", "♢", "⬦", r"\Diamond", r"\diamond", r"\lozenge"];
const TURNSTILES: &[&str] = &["⊨", "⊧", "⊩", r"\models", r"\vDash", r"\Vdash"];

/// Explains the start of `text`, of which the lexer refused `refused` bytes.
pub(crate) fn read(text: &str, refused: usize) -> Slip {
    let first = text.chars().next().unwrap_or_default();
    let slip = |length, meant, message: &str| Slip { length, meant, error: Diagnostic::error(message) };
    let written = text.get(..refused).unwrap_or(&text[..first.len_utf8()]);
    if let Some((_, spelling, meant)) = SPELLINGS.iter().find(|(forms, ..)| forms.contains(&written)) {
        let mut slip = slip(written.len(), *meant, &format!("write `{spelling}` instead of {}", show(written)));
        slip.error.notes.extend((written == "<>").then(|| DIAMOND.to_owned()));
        return slip;
    }
    match first {
        '"' => slip(line_length(text), Kind::Invalid, "this string has no closing `\"` on its line"),
        '`' if text.starts_with("``") => slip(2, Kind::Name, "a name in backquotes cannot be empty"),
        '`' => slip(line_length(text), Kind::Invalid, "this name has no closing backquote on its line"),
        '“' | '”' | '„' | '«' | '‘' | '’' | '\'' => {
            let length = quotation_length(text, first.len_utf8());
            let meant = if length > first.len_utf8() { Kind::Literal(Literal::String) } else { Kind::Invalid };
            slip(length, meant, &format!("a string takes straight double quotes (`\"`), not `{first}`"))
        }
        '\x1B' if let Some(length) = colour_code_length(text) => {
            slip(length, Kind::Comment, "this is a terminal's colour code (U+001B); copy the text without colours")
        }
        _ if BOXES.contains(&written) => slip(written.len(), Kind::Invalid, BOX),
        _ if DIAMONDS.contains(&written) => slip(written.len(), Kind::Invalid, DIAMOND),
        _ if TURNSTILES.contains(&written) => {
            slip(written.len(), Kind::Invalid, "to claim `f` of a model `M`, write `use M` and then `assert f`")
        }
        '#' => slip(line_length(text), Kind::Comment, "a comment starts with `//`, not `#`"),
        '/' if written == "/*" => {
            let length = text[2..].find("*/").map_or(text.len(), |end| end + 4);
            slip(length, Kind::Comment, "there are no `/* */` comments; start each line with `//`")
        }
        '*' | '/' | '%' => {
            let message = format!("there is no `{written}`; write `x = x {first} y`");
            slip(written.len(), Kind::Assign(Assignment::Set), &message)
        }
        '+' => slip(written.len(), Kind::Invalid, "there is no `++`; write `x += 1` to count, or `a + b` to join"),
        '^' => slip(
            1,
            Kind::Invalid,
            "there is no `^`; write `and` for a wedge, `pow(x, n)` for a power, or write `xor([a, b])`",
        ),
        '0'..='9' => Slip {
            length: written.len(),
            meant: Kind::Invalid,
            error: Diagnostic::error(format!("`{written}` is neither a number nor a name")).note(
                "numbers look like `12`, `0.25` or `1e-3`, a product needs `*`, and such a name needs backquotes",
            ),
        },
        _ => slip(first.len_utf8(), Kind::Invalid, &format!("unexpected character {}", show(&first.to_string()))),
    }
}

fn colour_code_length(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("\x1B[")?.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';');
    Some(text.len() - rest.strip_prefix('m')?.len())
}

/// Up to the next quote of any shape, or just the opening one if its line has no other.
fn quotation_length(text: &str, opening: usize) -> usize {
    let mut line = text[opening..].char_indices().take_while(|(_, character)| !matches!(character, '\r' | '\n'));
    let closing = line.find(|(_, character)| "“”»‘’'\"".contains(*character));
    closing.map_or(opening, |(offset, quote)| opening + offset + quote.len_utf8())
}

/// Gives the code point of a character that may be invisible or look like another.
fn show(written: &str) -> String {
    match written.chars().next() {
        Some(character) if character.is_control() => format!("U+{:04X}", u32::from(character)),
        Some(character) if !character.is_ascii() => format!("`{character}` (U+{:04X})", u32::from(character)),
        _ => format!("`{written}`"),
    }
}
