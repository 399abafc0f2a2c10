//! The words, strings and numbers of Gambit's files.

use dashu_int::{IBig, UBig};
use ludex_diagnostic::{Diagnostic, FileId, MAX_DIGITS, Span};
use ludex_game::{Limits, Rational};

use super::Result;
use crate::pasted::{CURLY_QUOTES, curly_label, is_blank};

/// Larger exponents would let a few bytes fill the memory.
const MAX_EXPONENT: u32 = 1000;

/// What a typeset minus becomes when it is pasted.
const MINUS_SIGNS: [char; 4] = ['−', '–', '‐', '‑'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GambitToken<'a> {
    Word(&'a str),
    /// What stands between the quotes, with its escapes.
    Text(&'a str),
    Open,
    Close,
    Comma,
    End,
}

/// A text with one token of lookahead.
pub struct GambitLexer<'a> {
    text: &'a str,
    token: GambitToken<'a>,
    span: Span,
    previous: Span,
    limits: &'a Limits,
    /// The last two whole numbers with nothing but a comma between them, which may have been meant as one.
    tight_pair: Option<Span>,
}

impl<'a> GambitLexer<'a> {
    pub fn new(text: &'a str, file: FileId, limits: &'a Limits) -> Result<GambitLexer<'a>> {
        let span = Span::new(file, 0..0);
        let mut tokens = GambitLexer { text, token: GambitToken::End, span, previous: span, limits, tight_pair: None };
        tokens.advance()?;
        Ok(tokens)
    }

    pub fn peek(&self) -> GambitToken<'a> {
        self.token
    }

    /// The place of the next token, or at the end of the text that of the last one.
    pub fn span(&self) -> Span {
        if self.token == GambitToken::End { self.previous } else { self.span }
    }

    fn advance(&mut self) -> Result<()> {
        self.limits.check().map_err(ludex_game::Error::into_diagnostic)?;
        let rest = self.text[self.span.end as usize..].trim_start_matches(is_blank);
        let start = self.text.len() - rest.len();
        let file = self.span.file;
        let (token, length) = match rest.as_bytes().first() {
            None => (GambitToken::End, 0),
            Some(b'{') => (GambitToken::Open, 1),
            Some(b'}') => (GambitToken::Close, 1),
            Some(b',') => (GambitToken::Comma, 1),
            Some(b'"') => {
                let unclosed =
                    || Diagnostic::error("this string is never closed").at(Span::new(file, start..start + 1));
                let length = string_length(&rest[1..]).ok_or_else(unclosed)?;
                (GambitToken::Text(&rest[1..=length]), length + 2)
            }
            Some(_) if let Some((label, length)) = curly_label(rest) => (GambitToken::Text(label), length),
            Some(_) if rest.starts_with(CURLY_QUOTES) => {
                let quote = Span::new(file, start..start + rest.ceil_char_boundary(1));
                return Err(Diagnostic::error("this curly quote is not closed on its line").at(quote));
            }
            Some(_) => {
                let length =
                    rest.find(|it| matches!(it, '{' | '}' | ',' | '"') || CURLY_QUOTES.contains(&it) || is_blank(it));
                let word = &rest[..length.unwrap_or(rest.len())];
                (GambitToken::Word(word), word.len())
            }
        };
        self.token = token;
        self.previous = std::mem::replace(&mut self.span, Span::new(file, start..start + length));
        Ok(())
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.token {
            GambitToken::End => "the end of the file".to_string(),
            GambitToken::Text(_) => "a string".to_string(),
            _ => format!("`{}`", self.text[self.span.bytes()].chars().take(40).collect::<String>()),
        };
        let error = Diagnostic::error(format!("expected {what}, but found {found}")).at(self.span());
        self.blame_comma(error, self.span())
    }

    /// Adds a note to an error that a decimal comma within this stretch of text would explain.
    pub fn blame_comma(&self, error: Diagnostic, within: Span) -> Diagnostic {
        let Some(pair) = self.tight_pair.filter(|pair| pair.end > within.start) else { return error };
        let written = &self.text[pair.bytes()];
        error.note(format!("a comma separates numbers, so `{written:.40}` is two; a decimal takes a point"))
    }

    /// Fails unless there is one payoff for each player.
    pub fn check_payoffs(&self, payoffs: &[Rational], players: usize, span: Span) -> Result<()> {
        if payoffs.len() == players {
            return Ok(());
        }
        let message = format!("expected one payoff for each player, {players} in all, but found {}", payoffs.len());
        let error = Diagnostic::error(message).at(span);
        Err(if payoffs.len() > players { self.blame_comma(error, span) } else { error })
    }

    /// Takes the next token if `read` makes something of it.
    fn take<T>(&mut self, what: &str, read: impl FnOnce(GambitToken<'a>) -> Option<T>) -> Result<T> {
        let value = read(self.token).ok_or_else(|| self.expected(what))?;
        self.advance()?;
        Ok(value)
    }

    fn take_word<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        self.take(what, |token| if let GambitToken::Word(word) = token { read(word) } else { None })
    }

    pub fn word(&mut self, choices: &[&str], what: &str) -> Result<&'a str> {
        self.take_word(what, |word| choices.contains(&word).then_some(word))
    }

    pub fn string(&mut self, what: &str) -> Result<String> {
        self.take(what, |token| if let GambitToken::Text(text) = token { Some(unescaped(text)) } else { None })
    }

    pub fn optional_string(&mut self) -> Result<String> {
        if let GambitToken::Text(_) = self.token { self.string("a string") } else { Ok(String::new()) }
    }

    /// A whole number that is not negative, with its place.
    pub fn index(&mut self, what: &str) -> Result<(u64, Span)> {
        Ok((self.take_word(what, |word| word.parse().ok())?, self.previous))
    }

    /// An exact number, and a comma after it if there is one.
    pub fn number(&mut self, what: &str) -> Result<Rational> {
        let number = match self.token {
            GambitToken::Word(word) if word.len() > MAX_DIGITS => Err(Some(Diagnostic::too_many_digits())),
            GambitToken::Word(word) if !word.is_ascii() => parse_number(&word.replace(MINUS_SIGNS, "-")),
            GambitToken::Word(word) => parse_number(word),
            _ => Err(None),
        };
        let span = self.span;
        let number = number.map_err(|why| why.map_or_else(|| self.expected(what), |why| why.at(span)))?;
        self.advance()?;
        if self.token == GambitToken::Comma {
            self.advance()?;
            let is_digits =
                matches!(self.token, GambitToken::Word(word) if word.bytes().all(|byte| byte.is_ascii_digit()));
            if is_digits && self.span.start == span.end + 1 && number.denominator().is_one() {
                self.tight_pair = Some(span.to(self.span));
            }
        }
        Ok(number)
    }

    /// Items between braces, with the place of the whole list.
    pub fn braced<T>(&mut self, what: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<(Vec<T>, Span)> {
        if self.token != GambitToken::Open {
            return Err(self.expected(&format!("`{{` to open {what}")));
        }
        let open = self.span;
        let mut items = Vec::new();
        self.advance()?;
        while self.token != GambitToken::Close {
            if self.token == GambitToken::End {
                return Err(self.expected(&format!("`}}` to close {what}")).label(open, "it opens here"));
            }
            items.push(item(self)?);
        }
        self.advance()?;
        Ok((items, open.to(self.previous)))
    }
}

/// The length of the text before the first quote that is not escaped.
fn string_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    text.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    })
}

/// Gambit writes a backslash before a quote and before a backslash. Any other backslash stands for itself.
fn unescaped(text: &str) -> String {
    text.split(r"\\").map(|part| part.replace(r#"\""#, "\"")).collect::<Vec<_>>().join(r"\")
}

/// The error holds the reason, if the word has the form of a number.
fn parse_number(word: &str) -> std::result::Result<Rational, Option<Diagnostic>> {
    if let Ok(small) = word.parse::<i64>() {
        return Ok(small.into());
    }
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    let size = if let Some((above, below)) = unsigned.split_once('/') {
        let (above, below) = digits(above).zip(digits(below)).ok_or(None)?;
        if below.is_zero() {
            return Err(Some(Diagnostic::error("a fraction's denominator cannot be 0")));
        }
        Rational::from_parts(above.into(), below)
    } else {
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let mantissa = IBig::from(digits(&format!("{whole}{decimals}")).ok_or(None)?);
        let exponent: i32 = exponent.parse().map_err(|_| None)?;
        if exponent.unsigned_abs() > MAX_EXPONENT {
            return Err(Some(Diagnostic::limit(format!("this exponent is larger than the limit of {MAX_EXPONENT}"))));
        }
        let power = |exponent: usize| UBig::from(10u8).pow(exponent);
        let (up, down) = (exponent.max(0) as usize, (-exponent).max(0) as usize);
        Rational::from_parts(mantissa * power(up), power(down + decimals.len()))
    };
    Ok(if word.starts_with('-') { -size } else { size })
}

fn digits(text: &str) -> Option<UBig> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}
