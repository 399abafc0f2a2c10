//! The words, strings and numbers of Gambit's files.

use ludex_diagnostic::{Diagnostic, FileId, Span};
use ludex_game::{Limits, Rational};

use super::Result;
use crate::numbers::parse_number;
use crate::pasted::{CURLY_QUOTES, curly_label, is_blank};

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
