//! Decides, from where a token stands, which line ends count and which words are keywords.

use std::sync::Arc;

use ludex_diagnostic::Span;
use rustc_hash::FxHashMap;

use crate::ast::{Comparison, Operator};
use crate::token::{Bracket, DEFINITION_WORDS, FILE_WORDS, GAME_WORDS, Goal, Keyword, Kind, Reserved, Token, look_up};

/// What the parser reads.
pub(crate) struct ParserInput {
    pub tokens: Vec<Token>,
    /// Documentation, by the offset of the token after it.
    pub docs: FxHashMap<u32, Arc<str>>,
}

/// What encloses a line, which decides what its first word may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Enclosure {
    /// The top of a file, or the body of a loop there.
    File,
    Game,
    Tree,
    Automaton,
    /// Statements, an enumeration's values or a matrix's rows.
    Block,
    Brackets,
}

impl Enclosure {
    /// What braces enclose if they open here, on a line that starts with `leader`.
    pub fn within_braces(self, leader: Option<Kind>) -> Enclosure {
        match (self, leader) {
            (Enclosure::Tree, _) | (_, Some(Kind::Keyword(Keyword::Tree))) => Enclosure::Tree,
            (_, Some(Kind::Keyword(Keyword::Game { .. }))) => Enclosure::Game,
            (_, Some(Kind::Keyword(Keyword::Automaton))) => Enclosure::Automaton,
            (Enclosure::File, Some(Kind::Reserved(Reserved::For))) => Enclosure::File,
            _ => Enclosure::Block,
        }
    }
}

#[derive(Clone, Copy)]
struct Level {
    enclosure: Enclosure,
    /// The first token of the line that is under way.
    leader: Option<Kind>,
}

struct LayoutPass<'a> {
    text: &'a str,
    goal: Goal,
    level: Level,
    outer: Vec<Level>,
    output: Vec<Token>,
}

/// Also marks the keywords in `tokens` itself, for highlighting.
pub(crate) fn lay_out(text: &str, tokens: &mut [Token], goal: Goal) -> ParserInput {
    let enclosure = if matches!(goal, Goal::File | Goal::Input) { Enclosure::File } else { Enclosure::Brackets };
    let level = Level { enclosure, leader: None };
    let mut pass = LayoutPass { text, goal, level, outer: Vec::new(), output: Vec::with_capacity(tokens.len()) };
    let mut docs = FxHashMap::default();
    let mut doc: Vec<&str> = Vec::new();
    let mut after_line_end = false;
    for index in 0..tokens.len() {
        let token = tokens[index];
        match token.kind {
            Kind::Comment => {}
            Kind::DocComment => doc.push(doc_line(&text[token.span.bytes()])),
            Kind::Newline => after_line_end = true,
            _ => {
                if !doc.is_empty() {
                    docs.insert(token.span.start, std::mem::take(&mut doc).join("\n").into());
                }
                if std::mem::take(&mut after_line_end) {
                    pass.end_line_before(token);
                }
                tokens[index].kind = pass.push(token, tokens.get(index + 1).map(|next| next.kind));
            }
        }
    }
    ParserInput { tokens: pass.output, docs }
}

fn doc_line(comment: &str) -> &str {
    let line = &comment["///".len()..];
    line.strip_prefix(' ').unwrap_or(line).trim_end()
}

impl LayoutPass<'_> {
    fn previous(&self) -> Option<Kind> {
        self.output.last().map(|token| token.kind)
    }

    fn end_line_before(&mut self, next: Token) {
        let Some(&last) = self.output.last() else { return };
        let gives_the_move = self.level.enclosure == Enclosure::Automaton && next.kind == Kind::Reserved(Reserved::Do);
        let goes_on = self.level.enclosure == Enclosure::Brackets
            || self.level.leader.is_none()
            || last.kind.joins_next_line()
            || next.kind.joins_previous_line() && !gives_the_move
            || self.level.enclosure == Enclosure::Game && &self.text[next.span.bytes()] == "weight";
        if !goes_on {
            self.output.push(Token { kind: Kind::Newline, span: Span { start: last.span.end, ..last.span } });
            self.level.leader = None;
        }
    }

    /// Returns what the token turned out to be.
    fn push(&mut self, mut token: Token, next: Option<Kind>) -> Kind {
        if self.follows_separator(token, next) {
            self.output.last_mut().into_iter().for_each(|semicolon| semicolon.kind = Kind::Newline);
            self.level.leader = None;
        }
        if token.kind == Kind::Name
            && let Some(keyword) = self.keyword(&self.text[token.span.bytes()], next)
        {
            token.kind = Kind::Keyword(keyword);
        }
        if self.level.leader.is_none() && self.starts_bare_expression(token.kind) {
            let span = Span { end: token.span.start, ..token.span };
            self.output.push(Token { kind: Kind::Keyword(Keyword::Print), span });
        }
        self.level.leader.get_or_insert(token.kind);
        match token.kind {
            Kind::Reserved(Reserved::In) if self.previous() == Some(Kind::Reserved(Reserved::Not)) => {
                let span = self.output.pop().map_or(token.span, |not| not.span.to(token.span));
                self.output.push(Token { kind: Kind::Reserved(Reserved::NotIn), span });
                return token.kind;
            }
            Kind::Open(bracket) => {
                let Level { enclosure, leader } = self.level;
                let enclosure =
                    if bracket == Bracket::Curly { enclosure.within_braces(leader) } else { Enclosure::Brackets };
                self.outer.push(std::mem::replace(&mut self.level, Level { enclosure, leader: None }));
            }
            Kind::Close(_) => self.level = self.outer.pop().unwrap_or(self.level),
            Kind::Semicolon if self.level.enclosure == Enclosure::Block => self.level.leader = None,
            _ => {}
        }
        self.output.push(token);
        token.kind
    }

    /// In the body of a script's loop, `;` separates statements. After a program it does so only if one plainly
    /// follows.
    fn follows_separator(&self, token: Token, next: Option<Kind>) -> bool {
        if self.previous() != Some(Kind::Semicolon) || self.level.enclosure != Enclosure::File || self.outer.is_empty()
        {
            return false;
        }
        let has_program =
            matches!(self.level.leader, Some(Kind::Keyword(Keyword::Play | Keyword::Program | Keyword::Strategy)));
        let has_operand = !matches!(
            next,
            None | Some(Kind::Newline | Kind::Semicolon | Kind::Close(_) | Kind::Bar | Kind::Ampersand)
        );
        let word = look_up(FILE_WORDS, &self.text[token.span.bytes()]);
        !has_program
            || matches!(token.kind, Kind::Reserved(Reserved::For | Reserved::Def | Reserved::Let) | Kind::Close(_))
            || has_operand && word.is_some_and(|word| can_follow(word, next))
    }

    fn starts_bare_expression(&self, kind: Kind) -> bool {
        use Reserved::{Def, For, Let, Move, Var};
        let is_declaration = matches!(kind, Kind::Keyword(_) | Kind::Reserved(Def | For | Let | Move | Var));
        let ends_loop = kind == Kind::Close(Bracket::Curly) && !self.outer.is_empty();
        self.goal == Goal::Input && self.level.enclosure == Enclosure::File && !is_declaration && !ends_loop
    }

    fn keyword(&self, word: &str, next: Option<Kind>) -> Option<Keyword> {
        let Level { enclosure, leader } = self.level;
        let after_modifier = matches!(self.previous(), Some(Kind::Keyword(Keyword::Modifier(_))));
        match (enclosure, leader) {
            (Enclosure::File, None) => look_up(FILE_WORDS, word)
                .or_else(|| look_up(DEFINITION_WORDS, word))
                .filter(|keyword| self.goal != Goal::Input || can_follow(*keyword, next)),
            (Enclosure::Game, None) => look_up(GAME_WORDS, word).or_else(|| look_up(DEFINITION_WORDS, word)),
            (Enclosure::Automaton, None) => (word == "after").then_some(Keyword::After),
            (Enclosure::Game, _) if after_modifier => look_up(GAME_WORDS, word),
            (_, Some(leader)) if self.previous().is_some_and(Kind::ends_operand) => {
                infix_keyword(word, enclosure, leader)
            }
            _ => None,
        }
    }
}

/// The keywords that follow a value.
fn infix_keyword(word: &str, enclosure: Enclosure, leader: Kind) -> Option<Keyword> {
    let is_in_tree = enclosure == Enclosure::Tree || leader == Kind::Keyword(Keyword::Tree);
    let is_in_move =
        matches!(leader, Kind::Reserved(Reserved::Move) | Kind::Keyword(Keyword::Modifier(_) | Keyword::Event));
    match word {
        "weight" if is_in_tree || is_in_move => Some(Keyword::Weight),
        "is" if is_in_tree => Some(Keyword::Is),
        "to" if leader == Kind::Reserved(Reserved::Reveal) => Some(Keyword::To),
        _ => None,
    }
}

/// In the REPL, `type == king` and `record[0]` ask about variables with those names.
fn can_follow(keyword: Keyword, next: Option<Kind>) -> bool {
    match keyword {
        Keyword::Use | Keyword::Play | Keyword::Assert | Keyword::Print | Keyword::Assume => match next {
            Some(Kind::Compare(comparison)) => comparison == Comparison::Less,
            Some(Kind::Operator(operator)) => operator == Operator::Subtract,
            Some(Kind::Reserved(Reserved::And | Reserved::Or | Reserved::In) | Kind::Dot | Kind::Arrow) => false,
            _ => true,
        },
        _ => matches!(next, Some(Kind::Name | Kind::Literal(_) | Kind::Invalid)),
    }
}
