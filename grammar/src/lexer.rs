//! Cuts text into tokens, comments and line ends included.

use logos::{Filter, Lexer, Logos};
use ludex_diagnostic::{Diagnostic, FileId, Span};

use crate::ast::{Assignment, Comparison, Operator};
use crate::parser::MustStop;
use crate::slips;
use crate::token::{Bracket, Kind, Literal, RESERVED_WORDS, Token, look_up};

// Old editors end a file with a control-Z.
#[derive(Logos)]
#[logos(skip r"[ \t\x0B\x0C\x1A]+")]
enum Lexeme {
    #[regex(r"[A-Za-z_]|[^\x00-\x7F]", word)]
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*)?", number)]
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*""#, |_| Kind::Literal(Literal::String))]
    #[regex(r"`([^`\r\n]|``)+`", |_| Kind::Name)]
    #[token("//", comment)]
    #[regex(r"\r\n|\r|\n", |_| Kind::Newline)]
    #[token("(", |_| Kind::Open(Bracket::Round))]
    #[token(")", |_| Kind::Close(Bracket::Round))]
    #[token("[", |_| Kind::Open(Bracket::Square))]
    #[token("]", |_| Kind::Close(Bracket::Square))]
    #[token("{", |_| Kind::Open(Bracket::Curly))]
    #[token("}", |_| Kind::Close(Bracket::Curly))]
    #[token("==", |_| Kind::Compare(Comparison::Equal))]
    #[token("!=", |_| Kind::Compare(Comparison::NotEqual))]
    #[token("<", |_| Kind::Compare(Comparison::Less))]
    #[token("<=", |_| Kind::Compare(Comparison::AtMost))]
    #[token(">", |_| Kind::Compare(Comparison::Greater))]
    #[token(">=", |_| Kind::Compare(Comparison::AtLeast))]
    #[token("+", |_| Kind::Operator(Operator::Add))]
    #[token("-", |_| Kind::Operator(Operator::Subtract))]
    #[token("*", |_| Kind::Operator(Operator::Multiply))]
    #[token("/", |_| Kind::Operator(Operator::Divide))]
    #[token("%", |_| Kind::Operator(Operator::Remainder))]
    #[token("=", |_| Kind::Assign(Assignment::Set))]
    #[token("+=", |_| Kind::Assign(Assignment::Add))]
    #[token("-=", |_| Kind::Assign(Assignment::Subtract))]
    #[token("..", |_| Kind::Range { inclusive: false })]
    #[token("..=", |_| Kind::Range { inclusive: true })]
    #[token("<->", |_| Kind::Iff)]
    #[token("->", |_| Kind::Arrow)]
    #[token("=>", |_| Kind::FatArrow)]
    #[token(",", |_| Kind::Comma)]
    #[token(":", |_| Kind::Colon)]
    #[token(";", |_| Kind::Semicolon)]
    #[token(".", |_| Kind::Dot)]
    #[token("?", |_| Kind::Question)]
    #[token("!", |_| Kind::Bang)]
    #[token("~", |_| Kind::Tilde)]
    #[token("&", |_| Kind::Ampersand)]
    #[token("|", |_| Kind::Bar)]
    #[token("@", |_| Kind::At)]
    #[regex(r"&&|\|\||===|!==|<=>|==>|:=|\*=|/=|%=|\+\+|\.\.\.|/\*|::|<>|=<", |_| Kind::Invalid)]
    #[regex(r"/\\|\\/|\\[A-Za-z]+", |_| Kind::Invalid)]
    Token(Kind),
}

/// Logos would compile the Unicode classes of identifiers into a very large automaton, so names are read by hand.
fn word(lexer: &mut Lexer<Lexeme>) -> Filter<Kind> {
    if lexer.slice().starts_with(is_space) {
        return Filter::Skip;
    }
    if !lexer.slice().starts_with(starts_name) {
        return Filter::Emit(Kind::Invalid);
    }
    lexer.bump(length_while(lexer.remainder(), unicode_ident::is_xid_continue));
    Filter::Emit(match lexer.slice() {
        "_" => Kind::Wildcard,
        text => look_up(RESERVED_WORDS, text).unwrap_or(Kind::Name),
    })
}

fn number(lexer: &mut Lexer<Lexeme>) -> Kind {
    let rest = lexer.remainder();
    let signed = rest.strip_prefix(['e', 'E']).map(|exponent| exponent.strip_prefix(['+', '-']).unwrap_or(exponent));
    if let Some(digits) = signed.filter(|digits| digits.starts_with(|first: char| first.is_ascii_digit())) {
        lexer.bump(rest.len() - digits.len() + length_while(digits, |digit| digit.is_ascii_digit()));
    }
    let letters = length_while(lexer.remainder(), unicode_ident::is_xid_continue);
    lexer.bump(letters);
    if letters == 0 { Kind::Literal(Literal::Number) } else { Kind::Invalid }
}

fn comment(lexer: &mut Lexer<Lexeme>) -> Kind {
    let rest = lexer.remainder();
    lexer.bump(line_length(rest));
    if rest.starts_with('/') && !rest.starts_with("//") { Kind::DocComment } else { Kind::Comment }
}

/// Byte-order marks, zero-width spaces and marks of direction come along with pasted text, and are no spaces to Unicode.
fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{FEFF}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2060}')
}

fn starts_name(character: char) -> bool {
    character == '_' || unicode_ident::is_xid_start(character)
}

fn length_while(text: &str, wanted: fn(char) -> bool) -> usize {
    text.find(|character| !wanted(character)).unwrap_or(text.len())
}

pub(crate) fn line_length(text: &str) -> usize {
    text.find(['\r', '\n']).unwrap_or(text.len())
}

pub(crate) fn lex(file: FileId, text: &str, errors: &mut Vec<Diagnostic>) -> Vec<Token> {
    lex_until(file, text, errors, &|| None)
}

/// Text that is no token is reported. If its meaning is plain, as that of `&&` is, it is then read as what was meant,
/// so that it causes no more errors.
pub(crate) fn lex_until(file: FileId, text: &str, errors: &mut Vec<Diagnostic>, must_stop: MustStop) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut offset = 0;
    let mut lexer = Lexeme::lexer(text);
    while let Some(lexeme) = lexer.next().filter(|_| must_stop().is_none()) {
        let (start, end) = (offset + lexer.span().start, offset + lexer.span().end);
        match lexeme {
            Ok(Lexeme::Token(kind)) if kind != Kind::Invalid => {
                tokens.push(Token { kind, span: Span::new(file, start..end) });
            }
            _ => {
                let slip = slips::read(&text[start..], end - start);
                offset = start + slip.length;
                let span = Span::new(file, start..offset);
                tokens.push(Token { kind: slip.meant, span });
                if errors.len() < crate::parser::MAX_ERRORS {
                    errors.push(slip.error.at(span));
                }
                lexer = Lexeme::lexer(&text[offset..]);
            }
        }
    }
    tokens
}
