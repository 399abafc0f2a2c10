//! Gets a syntax tree from text that is being typed, by blanking the lines that do not parse.

use std::ops::Range;

use ludex_diagnostic::FileId;
use ludex_grammar::ast;
use ludex_grammar::token::{Bracket, Kind, Token};

/// How many bytes may be parsed again, and in how many rounds.
const BUDGET: usize = 4 << 20;
const MAX_ROUNDS: usize = 40;

const CLOSING: &str = "}\n";
const OPEN: Kind = Kind::Open(Bracket::Curly);
const CLOSE: Kind = Kind::Close(Bracket::Curly);

pub(crate) struct Repaired {
    pub tree: ast::File,
    /// What was parsed, unless that is the text as it was given.
    pub text: Option<String>,
    pub broken: Vec<Range<usize>>,
}

pub(crate) fn parse(original: &str) -> Repaired {
    let (mut text, mut broken) = (original.to_owned(), Vec::new());
    for round in 0..(BUDGET / original.len().max(1)).clamp(2, MAX_ROUNDS) {
        let errors = match ludex_grammar::parse_file(FileId(0), &text) {
            Ok(tree) => return Repaired { tree, broken: joined(broken, &text), text: (round > 0).then_some(text) },
            Err(errors) => errors,
        };
        let Some(place) = errors[0].span() else { break };
        let mut tokens = ludex_grammar::tokens(FileId(0), &text);
        tokens.retain(|token| !token.kind.is_comment());
        match fault(&text, &tokens, place.bytes().start) {
            Some(Fault::OpenGame) => text += "\n}",
            Some(Fault::OpenBlock(at)) => text.replace_range(at..at + CLOSING.len(), CLOSING),
            Some(Fault::Tokens(stretch)) => {
                let bytes = tokens[stretch.start].span.to(tokens[stretch.end - 1].span).bytes();
                let blank = |byte| if byte == b'\n' || byte == b'\r' { char::from(byte) } else { ' ' };
                text.replace_range(bytes.clone(), &text[bytes.clone()].bytes().map(blank).collect::<String>());
                broken
                    .push(bytes.start..text[bytes.end..].find(['\r', '\n']).map_or(text.len(), |end| bytes.end + end));
            }
            None => break,
        }
    }
    let whole = 0..original.len();
    Repaired { tree: ast::File::default(), text: Some(String::new()), broken: vec![whole] }
}

/// Makes one of the stretches that have no code between them.
fn joined(mut stretches: Vec<Range<usize>>, text: &str) -> Vec<Range<usize>> {
    stretches.sort_by_key(|stretch| stretch.start);
    stretches.dedup_by(|later, earlier| {
        let are_neighbours = text.get(earlier.end..later.start).is_none_or(|between| between.trim().is_empty());
        earlier.end = if are_neighbours { earlier.end.max(later.end) } else { earlier.end };
        are_neighbours
    });
    stretches
}

enum Fault {
    /// A game lacks its closing brace.
    OpenGame,
    /// A block lacks its closing brace, for which there is room in the indentation at this offset.
    OpenBlock(usize),
    Tokens(Range<usize>),
}

fn is_code(token: &Token) -> bool {
    token.kind != Kind::Newline
}

fn line_start(tokens: &[Token], place: usize) -> usize {
    tokens[..place].iter().rposition(|token| !is_code(token)).map_or(0, |end| end + 1)
}

/// The spaces before a token.
fn indentation(text: &str, token: &Token) -> usize {
    text[..token.span.bytes().start].bytes().rev().take_while(|byte| b" \t".contains(byte)).count()
}

/// Guesses from the indentation where the brace that starts this line's block is missing.
fn unclosed(text: &str, tokens: &[Token], start: usize) -> Option<Fault> {
    if matches!(&text[tokens[start].span.bytes()], "game" | "model") {
        return Some(Fault::OpenGame);
    }
    let own = indentation(text, &tokens[start]);
    let mut firsts = tokens[start..].windows(2).filter(|pair| !is_code(&pair[0]) && is_code(&pair[1]));
    let next = &firsts.find(|pair| indentation(text, &pair[1]) <= own)?[1];
    (indentation(text, next) >= CLOSING.len()).then(|| Fault::OpenBlock(next.span.bytes().start - CLOSING.len()))
}

/// The first brace that is indented and yet ends a declaration of the file: its own head must be missing.
fn unopened(text: &str, tokens: &[Token]) -> Option<Fault> {
    let mut depth = 0;
    let place = (1..tokens.len()).find(|place| {
        depth += i32::from(tokens[*place].kind == OPEN) - i32::from(tokens[*place].kind == CLOSE);
        let is_indented = || !is_code(&tokens[place - 1]) && indentation(text, &tokens[*place]) > 0;
        tokens[*place].kind == CLOSE && depth <= 0 && is_indented()
    })?;
    Some(Fault::Tokens(place..place + 1))
}

/// What to mend for an error at this offset. Unless a brace is missing, it is the line, with any block that starts there.
fn fault(text: &str, tokens: &[Token], offset: usize) -> Option<Fault> {
    let code_before = |end: usize| tokens[..end].iter().rposition(is_code);
    let mut at = code_before(tokens.partition_point(|token| token.span.bytes().start <= offset))?;
    let mut start = line_start(tokens, at);
    let count = |kind| tokens.iter().filter(|token| token.kind == kind).count();
    let (opened, closed) = (count(OPEN), count(CLOSE));
    let brace = match tokens[at].kind {
        OPEN if opened > closed => unclosed(text, tokens, start),
        _ if opened < closed => unopened(text, tokens),
        _ => None,
    };
    if brace.is_some() {
        return brace;
    }
    // A line that stops short takes in the next one, where the error then shows.
    if let Some(before) = code_before(start).filter(|before| stops_short(tokens[*before].kind))
        && (at == start || indentation(text, &tokens[start]) <= indentation(text, &tokens[line_start(tokens, before)]))
    {
        (at, start) = (before, line_start(tokens, before));
    }
    let (mut depth, mut end) = (0, tokens.len());
    for (place, token) in tokens.iter().enumerate().skip(start) {
        match token.kind {
            OPEN if opened == closed => depth += 1,
            CLOSE if depth > 0 => depth -= 1,
            // This brace closes a block that starts further up, so it must stay.
            CLOSE if opened == closed && place < at => start = place + 1,
            CLOSE if opened == closed && place > start => {
                end = place;
                break;
            }
            Kind::Newline if depth == 0 => {
                end = place;
                break;
            }
            _ => {}
        }
    }
    Some(Fault::Tokens(start..end))
}

fn stops_short(last: Kind) -> bool {
    use ludex_grammar::ast::Operator::Multiply;
    !matches!(
        last,
        Kind::Name
            | Kind::Wildcard
            | Kind::Literal(_)
            | Kind::Close(_)
            | Kind::Question
            | Kind::Operator(Multiply)
            | OPEN
    )
}
