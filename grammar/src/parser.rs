//! Runs the generated parser, and after an error runs it again without the line at fault, to find the next.

use lalrpop_util::ParseError;
use ludex_diagnostic::{Diagnostic, FileId, Span};

use crate::ast::{Expr, File};
use crate::builder::{ParseOutput, SyntaxBuilder};
use crate::layout::{ParserInput, lay_out};
use crate::mistakes::{LogicalLine, Mistake};
use crate::syntax::StartParser;
use crate::token::{Bracket, Goal, Kind, Token};
use crate::{brackets, lexer};

pub(crate) const MAX_ERRORS: usize = 20;

/// How many tokens may be read again in the search for further errors.
const RECOVERY_BUDGET: usize = 5_000_000;

/// Says why reading must stop, once it must. It is asked for each token.
pub(crate) type MustStop<'a> = &'a dyn Fn() -> Option<Diagnostic>;

/// Parses a file or an input of the REPL, unless `must_stop` gives a reason, which is then the only error.
pub fn parse_until(file: FileId, text: &str, goal: Goal, must_stop: MustStop) -> Result<File, Vec<Diagnostic>> {
    let parsed = parse_stoppable(file, text, goal, must_stop);
    must_stop().map_or_else(|| parsed.map(into_file), |reason| Err(vec![reason]))
}

/// Parses a whole file.
pub fn parse_file(file: FileId, text: &str) -> Result<File, Vec<Diagnostic>> {
    parse(file, text, Goal::File).map(into_file)
}

/// Parses what was typed into the REPL, where a bare expression stands for a `print`.
pub fn parse_input(file: FileId, text: &str) -> Result<File, Vec<Diagnostic>> {
    parse(file, text, Goal::Input).map(into_file)
}

/// Parses one expression.
pub fn parse_expression(file: FileId, text: &str) -> Result<Expr, Vec<Diagnostic>> {
    parse(file, text, Goal::Expression).map(into_expr)
}

/// Parses one program, as it would stand after `play`.
pub fn parse_program(file: FileId, text: &str) -> Result<Expr, Vec<Diagnostic>> {
    parse(file, text, Goal::Program).map(into_expr)
}

fn into_file(parsed: ParseOutput) -> File {
    let ParseOutput::File(file) = parsed else { unreachable!("the goal was a file") };
    file
}

fn into_expr(parsed: ParseOutput) -> Expr {
    let ParseOutput::Expr(expr) = parsed else { unreachable!("the goal was an expression") };
    expr
}

/// Every token of a file or of REPL input, with comments and line ends, and with keywords told from names.
pub fn tokens(file: FileId, text: &str) -> Vec<Token> {
    let mut tokens = lexer::lex(file, text, &mut Vec::new());
    lay_out(text, &mut tokens, Goal::Input);
    tokens
}

/// Whether more lines could finish what was typed into the REPL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    /// It is whole, or wrong in a way that more lines cannot mend.
    Finished,
    /// It stops in the middle, as after `and`, or after the `///` of a declaration yet to come.
    Unfinished,
    /// It stops with a bracket open.
    InBrackets,
}

pub fn completeness(text: &str) -> Completeness {
    let file = FileId(0);
    let mut tokens = lexer::lex(file, text, &mut Vec::new());
    let balance = brackets::balance(text, &mut tokens);
    if balance.is_cut_short {
        return Completeness::InBrackets;
    }
    if tokens.iter().rfind(|token| token.kind != Kind::Newline).is_some_and(|last| last.kind == Kind::DocComment) {
        return Completeness::Unfinished;
    }
    let layout = lay_out(text, &mut tokens, Goal::Input);
    let is_lone_keyword = matches!(layout.tokens[..], [Token { kind: Kind::Keyword(_), .. }]);
    match (TokenParser { file, text, goal: Goal::Input, layout: &layout, must_stop: &|| None }).read(&layout.tokens).0 {
        Err(failure) if failure.index == layout.tokens.len() && !is_lone_keyword => Completeness::Unfinished,
        _ => Completeness::Finished,
    }
}

/// Whether this line starts in a way that makes it part of the one before.
pub fn continues_line(line: &str) -> bool {
    lexer::lex(FileId(0), line, &mut Vec::new()).first().is_some_and(|token| token.kind.joins_previous_line())
}

/// Whether this line ends in a way that makes the next one part of it.
pub fn awaits_line(line: &str) -> bool {
    let tokens = lexer::lex(FileId(0), line, &mut Vec::new());
    let last = tokens.iter().rfind(|token| token.kind != Kind::Newline && !token.kind.is_comment());
    last.is_some_and(|token| token.kind.joins_next_line())
}

/// How many more brackets this text opens than it closes.
pub fn bracket_balance(text: &str) -> isize {
    let change = |token: &Token| match token.kind {
        Kind::Open(_) => 1,
        Kind::Close(_) => -1,
        _ => 0,
    };
    lexer::lex(FileId(0), text, &mut Vec::new()).iter().map(change).sum()
}

fn parse(file: FileId, text: &str, goal: Goal) -> Result<ParseOutput, Vec<Diagnostic>> {
    parse_stoppable(file, text, goal, &|| None)
}

/// After a stop the result means nothing.
fn parse_stoppable(file: FileId, text: &str, goal: Goal, must_stop: MustStop) -> Result<ParseOutput, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let mut tokens = lexer::lex_until(file, text, &mut errors, must_stop);
    if must_stop().is_some() {
        return Err(errors);
    }
    let mut balance = brackets::balance(text, &mut tokens);
    errors.append(&mut balance.errors);
    if !balance.braces_differ {
        let layout = lay_out(text, &mut tokens, goal);
        drop(tokens);
        let parser = TokenParser { file, text, goal, layout: &layout, must_stop };
        match parser.read(&layout.tokens) {
            (Ok(parsed), found) if found.is_empty() && errors.is_empty() => return Ok(parsed),
            (Ok(_), found) => errors.extend(found),
            (Err(failure), found) => {
                errors.extend(found);
                parser.recover(failure, &mut errors);
            }
        }
    }
    errors.sort_by_key(Diagnostic::span);
    errors.dedup_by_key(|error| error.span());
    errors.truncate(MAX_ERRORS);
    Err(errors)
}

/// Where the parser gave up.
pub(crate) struct ParseFailure {
    /// The index of the token that does not fit, or the number of tokens if they ran out.
    pub index: usize,
    /// The grammar's names for the terminals that would have fitted.
    pub expected: Vec<String>,
}

pub(crate) struct TokenParser<'a> {
    pub file: FileId,
    pub text: &'a str,
    pub goal: Goal,
    layout: &'a ParserInput,
    must_stop: MustStop<'a>,
}

impl TokenParser<'_> {
    /// Also gives the errors that did not stop the parser.
    pub fn read(&self, tokens: &[Token]) -> (Result<ParseOutput, ParseFailure>, Vec<Diagnostic>) {
        let goal = if self.goal == Goal::Input { Goal::File } else { self.goal };
        let start = Token { kind: Kind::Start(goal), span: Span::new(self.file, 0..0) };
        let mut taken = 0;
        let stream = std::iter::once(&start).chain(tokens.iter().inspect(|_| taken += 1));
        let stream = stream.take_while(|_| (self.must_stop)().is_none());
        let mut builder = SyntaxBuilder::new(self.file, self.text, self.goal, &self.layout.docs);
        let outcome =
            StartParser::new().parse(&mut builder, stream.map(|token| (token.span.start, *token, token.span.end)));
        let outcome = outcome.map_err(|error| match error {
            ParseError::UnrecognizedEof { expected, .. } => ParseFailure { index: tokens.len(), expected },
            ParseError::UnrecognizedToken { expected, .. } => ParseFailure { index: taken - 1, expected },
            _ => ParseFailure { index: taken - 1, expected: Vec::new() },
        });
        (outcome, builder.errors)
    }

    fn recover(&self, mut failure: ParseFailure, errors: &mut Vec<Diagnostic>) {
        let mut tokens = self.layout.tokens.clone();
        let mut budget = RECOVERY_BUDGET;
        for _ in (0..2 * MAX_ERRORS).take_while(|_| (self.must_stop)().is_none()) {
            let line = LogicalLine::around(&tokens, failure.index);
            let rest_of_line = tokens[failure.index.min(line.tokens.end)..line.tokens.end].iter();
            let mut header = rest_of_line.take_while(|token| token.kind != Kind::Open(Bracket::Curly));
            if !header.any(|token| token.kind == Kind::Invalid) {
                errors.push(Mistake { parser: self, tokens: &tokens, failure: &failure, line: &line }.explain());
            }
            if matches!(self.goal, Goal::Expression | Goal::Program) || failure.index > budget {
                return;
            }
            budget -= failure.index;
            let has_separator = tokens.get(line.tokens.end).is_some_and(|token| token.kind == Kind::Newline);
            tokens.drain(line.tokens.start..line.tokens.end + usize::from(has_separator));
            tokens.drain(..line.item_start);
            let (outcome, found) = self.read(&tokens);
            errors.extend(found);
            let Err(next) = outcome else { return };
            failure = next;
        }
    }
}
