//! Matches brackets before parsing, because one left open hides every line end after it.

use ludex_diagnostic::Diagnostic;

use crate::token::{Bracket, Kind, Token};

#[derive(Default)]
pub(crate) struct Balance {
    pub errors: Vec<Diagnostic>,
    /// The only fault is that the text ends with brackets open.
    pub is_cut_short: bool,
    /// A brace is unmatched, so it is unknown which block each line is in, and parsing would only give misleading
    /// errors.
    pub braces_differ: bool,
}

fn symbols(bracket: Bracket) -> (char, char) {
    match bracket {
        Bracket::Round => ('(', ')'),
        Bracket::Square => ('[', ']'),
        Bracket::Curly => ('{', '}'),
    }
}

/// Reports each bracket without a partner and makes it [`Kind::Invalid`].
pub(crate) fn balance(text: &str, tokens: &mut [Token]) -> Balance {
    let mut balance = Balance::default();
    let mut open: Vec<(Bracket, usize)> = Vec::new();
    for index in 0..tokens.len() {
        let kind = tokens[index].kind;
        if let Kind::Open(Bracket::Curly) | Kind::Close(Bracket::Curly) = kind {
            if starts_braced_value(tokens, index, &open) {
                open.push((Bracket::Curly, index));
                continue;
            }
            while let Some((bracket, opener)) = open.pop_if(|(bracket, _)| *bracket != Bracket::Curly) {
                balance.unclosed(tokens, bracket, opener);
            }
        }
        match (kind, open.last().copied()) {
            (Kind::Open(bracket), _) => open.push((bracket, index)),
            (Kind::Close(bracket), Some((expected, _))) if bracket == expected => drop(open.pop()),
            (Kind::Close(bracket), Some((expected @ (Bracket::Round | Bracket::Square), opener))) => {
                balance.mismatched(tokens, (expected, opener), (bracket, index));
                open.pop();
                open.pop_if(|(outer, _)| *outer == bracket).inspect(|(_, outer)| tokens[*outer].kind = Kind::Invalid);
            }
            (Kind::Close(bracket), _) => balance.stray(tokens, bracket, index),
            _ => {}
        }
    }
    balance.is_cut_short = balance.errors.is_empty() && !open.is_empty();
    if let Some(&(_, innermost)) = open.iter().rfind(|(bracket, _)| *bracket == Bracket::Curly) {
        let opener = outdented_brace(text, tokens).unwrap_or(innermost);
        balance.unclosed(tokens, Bracket::Curly, opener);
    }
    for (bracket, opener) in open.into_iter().filter(|(bracket, _)| *bracket != Bracket::Curly) {
        balance.unclosed(tokens, bracket, opener);
    }
    balance
}

/// In `f({1, 2})` the mistake is the brace, which the parser will explain, and not the parenthesis.
fn starts_braced_value(tokens: &[Token], index: usize, open: &[(Bracket, usize)]) -> bool {
    let is_inside_brackets = open.last().is_some_and(|(bracket, _)| *bracket != Bracket::Curly);
    is_inside_brackets && tokens[index].kind == Kind::Open(Bracket::Curly) && !tokens[index - 1].kind.ends_operand()
}

/// The first `{` whose `}` is indented less than its own line. That `}` was probably meant for an outer block.
fn outdented_brace(text: &str, tokens: &[Token]) -> Option<usize> {
    let mut open = Vec::new();
    let mut line_start = Some(0);
    let mut indentation = 0;
    for (index, token) in tokens.iter().enumerate() {
        let start = line_start.take();
        if let Some(start) = start {
            indentation = text[start..token.span.bytes().start].chars().count();
        }
        match token.kind {
            Kind::Newline => line_start = Some(token.span.bytes().end),
            Kind::Open(Bracket::Curly) => open.push((index, indentation)),
            Kind::Close(Bracket::Curly) => match open.pop() {
                Some((opener, depth)) if start.is_some() && indentation < depth => return Some(opener),
                _ => {}
            },
            _ => {}
        }
    }
    None
}

impl Balance {
    fn report(&mut self, error: Diagnostic) {
        if self.errors.len() < crate::parser::MAX_ERRORS {
            self.errors.push(error);
        }
    }

    fn unclosed(&mut self, tokens: &mut [Token], bracket: Bracket, opener: usize) {
        let (opening, closing) = symbols(bracket);
        let error = Diagnostic::error(format!("this `{opening}` is never closed"));
        self.report(error.label(tokens[opener].span, format!("needs a `{closing}`")));
        self.braces_differ |= bracket == Bracket::Curly;
        tokens[opener].kind = Kind::Invalid;
    }

    fn stray(&mut self, tokens: &mut [Token], bracket: Bracket, closer: usize) {
        let (opening, closing) = symbols(bracket);
        self.report(Diagnostic::error(format!("this `{closing}` has no `{opening}` to close")).at(tokens[closer].span));
        self.braces_differ |= bracket == Bracket::Curly;
        tokens[closer].kind = Kind::Invalid;
    }

    fn mismatched(&mut self, tokens: &mut [Token], opener: (Bracket, usize), closer: (Bracket, usize)) {
        let ((opening, expected), (_, found)) = (symbols(opener.0), symbols(closer.0));
        let error = Diagnostic::error(format!("this `{opening}` is never closed"))
            .label(tokens[opener.1].span, format!("needs a `{expected}`"))
            .label(tokens[closer.1].span, format!("but `{found}` comes first"));
        self.report(error);
        tokens[opener.1].kind = Kind::Invalid;
        tokens[closer.1].kind = Kind::Invalid;
    }
}
