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
    let mut text = original.to_owned();
    let mut broken = Vec::new();
    for round in 0..(BUDGET / original.len().max(1)).clamp(2, MAX_ROUNDS) {
        let errors = match ludex_grammar::parse_file(FileId(0), &text) {
            Ok(tree) => return Repaired { tree, broken: joined(broken, &text), text: (round > 0).then_some(text) },
            Err(errors) => errors,
        };
        let Some(span) = errors[0].span() else { break };
        let mut tokens = ludex_grammar::tokens(FileId(0), &text);
        tokens.retain(|token| !token.kind.is_comment());
        match find_repair(&text, &tokens, span.bytes().start) {
            Some(Repair::OpenGame) => text += "\n}",
            Some(Repair::OpenBlock(at)) => text.replace_range(at..at + CLOSING.len(), CLOSING),
            Some(Repair::Tokens(stretch)) => {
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

/// Merges the stretches that have no code between them.
fn joined(mut stretches: Vec<Range<usize>>, text: &str) -> Vec<Range<usize>> {
    stretches.sort_by_key(|stretch| stretch.start);
    stretches.dedup_by(|later, earlier| {
        let are_neighbours = text.get(earlier.end..later.start).is_none_or(|between| between.trim().is_empty());
        earlier.end = if are_neighbours { earlier.end.max(later.end) } else { earlier.end };
        are_neighbours
    });
    stretches
}

enum Repair {
    /// A game lacks its closing brace.
    OpenGame,
    /// A block lacks its closing brace, for which there is room in the indentation at this offset.
    OpenBlock(usize),
    Tokens(Range<usize>),
}

fn is_code(token: &Token) -> bool {
    token.kind != Kind::Newline
}

fn line_start(tokens: &[Token], index: usize) -> usize {
    tokens[..index].iter().rposition(|token| !is_code(token)).map_or(0, |end| end + 1)
}

/// The spaces before a token.
fn indentation(text: &str, token: &Token) -> usize {
    text[..token.span.bytes().start].bytes().rev().take_while(|byte| b" \t".contains(byte)).count()
}

/// Guesses from the indentation where the brace that starts this line's block is missing.
fn unclosed(text: &str, tokens: &[Token], start: usize) -> Option<Repair> {
    if matches!(&text[tokens[start].span.bytes()], "game" | "model") {
        return Some(Repair::OpenGame);
    }
    let own = indentation(text, &tokens[start]);
    let mut firsts = tokens[start..].windows(2).filter(|pair| !is_code(&pair[0]) && is_code(&pair[1]));
    let next = &firsts.find(|pair| indentation(text, &pair[1]) <= own)?[1];
    (indentation(text, next) >= CLOSING.len()).then(|| Repair::OpenBlock(next.span.bytes().start - CLOSING.len()))
}

/// The first indented `}` that closes nothing inside a declaration. The line that opened its block must be missing.
fn unopened(text: &str, tokens: &[Token]) -> Option<Repair> {
    let mut depth = 0;
    let index = (1..tokens.len()).find(|index| {
        depth += i32::from(tokens[*index].kind == OPEN) - i32::from(tokens[*index].kind == CLOSE);
        let is_indented = || !is_code(&tokens[index - 1]) && indentation(text, &tokens[*index]) > 0;
        tokens[*index].kind == CLOSE && depth <= 0 && is_indented()
    })?;
    Some(Repair::Tokens(index..index + 1))
}

/// The repair for an error at this offset: a missing brace, or else blanking the line with any block that starts there.
fn find_repair(text: &str, tokens: &[Token], offset: usize) -> Option<Repair> {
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
    // A line that ends in an operator goes on into the next, so the error shows one line after its cause.
    if let Some(before) = code_before(start).filter(|before| stops_short(tokens[*before].kind))
        && (at == start || indentation(text, &tokens[start]) <= indentation(text, &tokens[line_start(tokens, before)]))
    {
        (at, start) = (before, line_start(tokens, before));
    }
    let mut depth = 0;
    let mut end = tokens.len();
    for (index, token) in tokens.iter().enumerate().skip(start) {
        match token.kind {
            OPEN if opened == closed => depth += 1,
            CLOSE if depth > 0 => depth -= 1,
            // This brace closes a block that starts further up, so it must stay.
            CLOSE if opened == closed && index < at => start = index + 1,
            CLOSE if opened == closed && index > start => {
                end = index;
                break;
            }
            Kind::Newline if depth == 0 => {
                end = index;
                break;
            }
            _ => {}
        }
    }
    Some(Repair::Tokens(start..end))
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
