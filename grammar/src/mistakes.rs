//! Puts a syntax error into the user's words.

use std::ops::Range;

use ludex_diagnostic::{Diagnostic, Span};

use crate::ast::{Assignment, Comparison, Operator};
use crate::layout::Enclosure;
use crate::notation;
use crate::parser::{ParseFailure, TokenParser};
use crate::token::{Bracket, Goal, Keyword, Kind, Literal, Reserved, Token};
use crate::token::{DEFINITION_WORDS, FILE_WORDS, GAME_WORDS, RESERVED_WORDS, look_up};

/// The right form of each declaration and statement, by its first word.
const EXAMPLES: &[(&str, &str)] = &[
    ("game", "game Nim(coins = 10) { ... }"),
    ("model", "model Muddy(n = 3) { ... }"),
    ("import", "import \"cards.game\""),
    ("use", "use Nim(start = [2, 3])"),
    ("play", "play take(1); take(2)"),
    ("assume", "assume careful, bluffer"),
    ("atoms", "atoms p, q"),
    ("agents", "agents a, b"),
    ("actions", "actions x, y"),
    ("let", "let size = 3"),
    ("def", "def double(n) = 2 * n"),
    ("type", "type Cell = (0..3, 0..3)"),
    ("enum", "enum Card { jack, queen, king }"),
    ("record", "record Piece(owner: player, size: 1..=3)"),
    ("proc", "proc pay(n) { coins -= n }"),
    ("program", "program twice = any; any"),
    ("strategy", "strategy timid for bob = take(1)"),
    ("automaton", "automaton grim for bob { ... }"),
    ("after", "after alice.defect { angry = true }"),
    ("do", "do if angry then defect else cooperate"),
    ("players", "players alice, bob"),
    ("var", "var coins: 0..=10 = 10"),
    ("move", "move take(n in 1..=3) when n <= coins { coins -= n }"),
    ("chance", "chance move roll(n in 1..=6) when die == none weight 1 { die = n }"),
    ("secret", "secret move hide(c: Card) { hand = c }"),
    ("silent", "silent move peek by bob { reveal coin to bob }"),
    ("event", "event peek(side: Side) by bob when coin == side"),
    ("turns", "turns if round == 0 then alice else bob"),
    ("discount", "discount 9/10"),
    ("resolve", "resolve { round += 1 }"),
    ("win", "win(p) when score[p] == 3"),
    ("payoff", "payoff(p) = score[p]"),
    ("view", "view(p) = hand[p]"),
    ("plausibility", "plausibility(p) = if sunny then 1 else 0"),
    ("prior", "prior(p) = if sunny then 3 else 1"),
    ("end", "end when coins == 0"),
    ("worlds", "worlds when a != b"),
    ("actual", "actual coin == heads"),
    ("random", "random toss = 1/2"),
    ("prefers", "prefers alice: peace > truce > war"),
    ("tree", "tree alice { stop -> (1, 0), go -> bob { left -> (0, 2), right -> (3, 1) } }"),
    ("matrix", "matrix left, right { up: (1, 0), (0, 1) }"),
    ("if", "if coins > 0 { coins -= 1 } else { done = true }"),
    ("for", "for c in Cell { board[c] = none }"),
    ("while", "while coins > 3 { coins -= 3 }"),
    ("reveal", "reveal card to alice"),
    ("require", "require coins >= 0"),
];

/// The terminals worth naming when one is missing, and what to call them. Operators are left out: one would always fit.
const NOTABLE: &[(&str, &str)] = &[
    ("NAME", "a name"),
    ("\"move\"", "`move`"),
    ("\"then\"", "`then`"),
    ("\"else\"", "`else`"),
    ("\"do\"", "`do`"),
    ("\"when\"", "`when`"),
    ("\":\"", "`:`"),
    ("\"=\"", "`=`"),
    ("\",\"", "`,`"),
    ("\")\"", "`)`"),
    ("\"]\"", "`]`"),
    ("\"{\"", "`{`"),
    ("NEWLINE", "the end of the line"),
];

/// The innermost declaration, statement or branch around a token.
pub(crate) struct LogicalLine {
    /// With any blocks that it opens, and without its line end.
    pub tokens: Range<usize>,
    /// Where the declaration at the top of the file that holds it starts.
    pub item_start: usize,
    enclosure: Enclosure,
}

impl LogicalLine {
    pub fn around(tokens: &[Token], index: usize) -> LogicalLine {
        let mut outer = Vec::new();
        let mut enclosure = Enclosure::File;
        let mut start = 0;
        for (at, token) in tokens[..index].iter().enumerate() {
            match token.kind {
                Kind::Newline => start = at + 1,
                Kind::Open(Bracket::Curly) => {
                    outer.push((enclosure, start));
                    (enclosure, start) = (enclosure.within_braces(Some(tokens[start].kind)), at + 1);
                }
                Kind::Close(Bracket::Curly) => (enclosure, start) = outer.pop().unwrap_or((enclosure, start)),
                _ => {}
            }
        }
        let mut depth = 0;
        let length = tokens[index..].iter().position(|token| {
            match token.kind {
                Kind::Open(Bracket::Curly) => depth += 1,
                Kind::Close(Bracket::Curly) => depth -= 1,
                _ => {}
            }
            depth < 0 || depth == 0 && token.kind == Kind::Newline
        });
        let end = length.map_or(tokens.len(), |length| index + length);
        LogicalLine { tokens: start..end, item_start: outer.first().map_or(start, |(_, start)| *start), enclosure }
    }
}

pub(crate) struct Mistake<'a> {
    pub parser: &'a TokenParser<'a>,
    pub tokens: &'a [Token],
    pub failure: &'a ParseFailure,
    pub line: &'a LogicalLine,
}

impl Mistake<'_> {
    pub fn explain(&self) -> Diagnostic {
        let special = self
            .textbook_operator()
            .or_else(|| self.reserved_name())
            .or_else(|| self.misplaced_line())
            .or_else(|| self.predictable());
        let special = special.or_else(|| self.decimal_comma()).or_else(|| self.foreign());
        special.unwrap_or_else(|| self.with_example(self.missing()))
    }

    fn kind(&self, index: usize) -> Option<Kind> {
        self.tokens.get(index).map(|token| token.kind)
    }

    fn text(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &self.parser.text[token.span.bytes()])
    }

    fn previous(&self) -> Option<Kind> {
        self.kind(self.failure.index.checked_sub(1)?)
    }

    fn expects(&self, terminal: &str) -> bool {
        self.failure.expected.iter().any(|expected| expected == terminal)
    }

    fn expects_value(&self) -> bool {
        self.expects("LITERAL") && self.expects("\"(\"")
    }

    fn is_at_line_start(&self) -> bool {
        self.failure.index == self.line.tokens.start && matches!(self.parser.goal, Goal::File | Goal::Input)
    }

    /// Whether the line is a bare expression in the REPL, whose `print` takes up no text.
    fn is_bare(&self) -> bool {
        let start = self.line.tokens.start;
        self.kind(start) == Some(Kind::Keyword(Keyword::Print)) && self.text(start).is_empty()
    }

    /// Whether the parser would have gone on had this token been another.
    fn would_accept(&self, kind: Kind) -> bool {
        let mut tokens = self.tokens[self.line.item_start..=self.failure.index].to_vec();
        let last = tokens.len() - 1;
        tokens[last].kind = kind;
        !self.parser.read(&tokens).0.is_err_and(|failure| failure.index <= last)
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        let span = match (self.tokens.get(self.failure.index), self.tokens.last()) {
            (Some(token), _) => token.span,
            (None, Some(last)) => Span { start: last.span.end, ..last.span },
            (None, None) => Span::new(self.parser.file, 0..0),
        };
        Diagnostic::error(message).at(span)
    }

    fn with_example(&self, error: Diagnostic) -> Diagnostic {
        let start = self.line.tokens.start;
        let example = match (self.line.enclosure, self.kind(start)) {
            _ if let Some(binder) = self.unfinished_binder() => Some(binder),
            _ if matches!(self.parser.goal, Goal::Expression | Goal::Program) => None,
            (Enclosure::File, Some(Kind::Reserved(Reserved::For))) => Some("for n in 1..=4 { print solve(Nim([n])) }"),
            (Enclosure::Tree, _) => Some("go -> bob { left -> (0, 2), right -> (3, 1) }"),
            (_, Some(Kind::Keyword(_) | Kind::Reserved(_))) => look_up(EXAMPLES, self.text(start)),
            _ => None,
        };
        example.into_iter().fold(error, |error, example| error.note(format!("for example: `{example}`")))
    }

    /// An example of the quantifier or fixed point whose `:` is still missing, if there is one.
    fn unfinished_binder(&self) -> Option<&'static str> {
        let before = self.tokens[self.line.tokens.start..self.failure.index].iter().rev();
        before.take_while(|token| token.kind != Kind::Colon).find_map(|token| match token.kind {
            Kind::Reserved(Reserved::Quantifier(_)) => Some("forall p in player: knows(p, f)"),
            Kind::Reserved(Reserved::FixedPoint(_)) => Some("mu X: f or <any> X"),
            _ => None,
        })
    }

    /// Explains `K_a p`, `K_{a} p` and `[] p`, where the parser stops just after the operator.
    fn textbook_operator(&self) -> Option<Diagnostic> {
        let index = self.failure.index;
        let last = index.checked_sub(1)?;
        let has_braced_subscript = self.text(last).ends_with('_') && self.text(index) == "{";
        if !has_braced_subscript && !starts_formula(self.kind(index)?) {
            return None;
        }
        if self.text(last) == "]" && self.text(last.checked_sub(1)?) == "[" {
            return Some(Diagnostic::error(notation::BOX).at(self.tokens[last - 1].span.to(self.tokens[last].span)));
        }
        Some(Diagnostic::error(notation::advice(self.text(last))?).at(self.tokens[last].span))
    }

    /// Explains a reserved word used as a name. The parser stops at the word if only a name fits there, and just after
    /// it if the word can start something.
    fn reserved_name(&self) -> Option<Diagnostic> {
        let index = self.failure.index;
        let follows_name = |index| matches!(self.kind(index), Some(Kind::Assign(_) | Kind::Colon));
        let is_named_here = self.expects("NAME") && !self.expects_value() && !self.is_at_line_start();
        let is_operator =
            matches!(self.kind(index), Some(Kind::Reserved(Reserved::When | Reserved::By | Reserved::In)))
                && self.kind(index + 1) == Some(Kind::Name);
        let at = match index.checked_sub(1) {
            _ if is_named_here && !is_operator || follows_name(index + 1) => index,
            Some(previous) if follows_name(index) && matches!(self.kind(previous), Some(Kind::Reserved(_))) => {
                (self.kind(previous) != Some(Kind::Reserved(Reserved::Else))).then_some(previous)?
            }
            _ => return None,
        };
        let word = self.text(at);
        look_up(RESERVED_WORDS, word)?;
        let error = Diagnostic::error(format!("`{word}` is a reserved word, so it cannot be a name"));
        Some(error.at(self.tokens[at].span).note("choose another name, or put this one in backquotes"))
    }

    fn misplaced_line(&self) -> Option<Diagnostic> {
        let word = self.text(self.failure.index);
        let kind = self.kind(self.failure.index)?;
        if !self.is_at_line_start() {
            return None;
        }
        let is_member = look_up(GAME_WORDS, word).is_some() || matches!(word, "var" | "move");
        Some(match self.line.enclosure {
            _ if kind.joins_next_line() && !matches!(kind, Kind::Reserved(_)) || word == "*" => self
                .error(format!("a line cannot start with `{word}`"))
                .note("to go on with the line before, end that line with the operator, or use parentheses"),
            Enclosure::File if is_member => self.error(format!("`{word}` belongs inside a `game` or `model`")),
            Enclosure::Game if matches!(word, "let" | "const") => {
                self.error(format!("`{word}` cannot declare a name in a game")).note("write `def size = 3`")
            }
            Enclosure::Game if matches!(word, "lose" | "draw") => self
                .error(format!("a game has no `{word}` rule"))
                .note("`win(p) when c` makes the others lose, and `end when c` with no winner is a draw"),
            Enclosure::Block if word == "(" && self.expects("\"require\"") => self
                .error("expected a statement, found `(`")
                .note("assign one place at a time; `let (x, y) = pair` takes a tuple apart"),
            Enclosure::Game if look_up(FILE_WORDS, word).is_some() => {
                self.error(format!("`{word}` belongs outside the game, after its closing `}}`"))
            }
            Enclosure::File => self.unknown_start(FILE_WORDS, "a declaration or statement"),
            Enclosure::Game => self.unknown_start(GAME_WORDS, "a declaration"),
            Enclosure::Automaton => self
                .error(format!("expected `var`, `after` or `do`, found {}", self.found()))
                .note("an automaton has its variables, blocks that change them after a step, and one `do`"),
            Enclosure::Block if matches!(word, "move" | "def") => self
                .error(format!("`{word}` cannot stand inside a block"))
                .note("use `let` for a local name, or close the block with `}` first"),
            Enclosure::Block if self.expects("\"require\"") => {
                self.error(format!("expected a statement, found {}", self.found()))
            }
            _ => return None,
        })
    }

    fn unknown_start(&self, words: &[(&str, Keyword)], wanted: &str) -> Diagnostic {
        let index = self.failure.index;
        let reserved: &[&str] =
            if self.line.enclosure == Enclosure::File { &["def", "let"] } else { &["def", "var", "move"] };
        let keywords = words.iter().chain(DEFINITION_WORDS).map(|(word, _)| word).chain(reserved).copied();
        let error = self.error(format!("expected {wanted}, found {}", self.found()));
        let error = error.suggest(self.text(index), keywords);
        match (self.line.enclosure, self.kind(index + 1)) {
            _ if !error.notes.is_empty() => error,
            (Enclosure::File, Some(Kind::Assign(_))) => error.note("to name a value, write `let size = 3`"),
            (Enclosure::File, Some(Kind::Name)) => {
                error.note("a line starts with a word such as `game`, `def` or `use`")
            }
            (Enclosure::File, _) => error.note("to show a value, put `print` before it"),
            _ => error.note("a line of a game starts with a word such as `players`, `var`, `move`, `win` or `def`"),
        }
    }

    fn predictable(&self) -> Option<Diagnostic> {
        let index = self.failure.index;
        let word = self.text(index);
        let after_value = self.previous().is_some_and(Kind::ends_operand);
        Some(match self.kind(index)? {
            Kind::Assign(_) if self.is_bare() && index == self.line.tokens.start + 2 => self
                .error("only a move can change a variable")
                .note("to compare, write `==`; to name a value, write `let size = 3`"),
            Kind::Assign(Assignment::Set) if self.would_accept(Kind::Compare(Comparison::Equal)) => {
                self.error("write `==` to compare; `=` assigns or defines")
            }
            Kind::Compare(Comparison::Equal) if self.would_accept(Kind::Assign(Assignment::Set)) => {
                self.error("write `=` to assign or define; `==` compares")
            }
            Kind::Compare(_) | Kind::Reserved(Reserved::In | Reserved::NotIn)
                if after_value && self.would_accept(Kind::Reserved(Reserved::And)) =>
            {
                self.error("comparisons do not chain").note("join them with `and`: `0 <= x and x < 9`, or `x in 0..9`")
            }
            Kind::Iff if after_value && self.would_accept(Kind::Arrow) => {
                self.error("`<->` does not chain").note("add parentheses: `(a <-> b) <-> c`")
            }
            Kind::Bang | Kind::Tilde if self.expects_value() => {
                self.error(format!("write `not` instead of `{word}` to negate"))
            }
            Kind::Semicolon | Kind::Bar | Kind::Ampersand if self.is_bare() => self
                .error(format!("`{word}` joins programs, and a program has no value"))
                .note("to make moves, put `play` before them; to join conditions, write `and` or `or`"),
            Kind::Ampersand if after_value => self.error("write `and` to join conditions; `&` joins programs"),
            Kind::Bar if after_value => self.error("write `or` to join conditions; `|` joins programs"),
            Kind::Semicolon if self.expects("NEWLINE") => {
                self.error("a declaration ends at the end of its line, without `;`")
            }
            Kind::Reserved(Reserved::If) if self.expects("\"when\"") => self.error("write `when` instead of `if` here"),
            Kind::FatArrow if self.would_accept(Kind::Arrow) => self.error("write `->` instead of `=>` here"),
            Kind::Open(Bracket::Curly) if self.expects_value() && !self.is_header_cut_short() => {
                self.error("expected a value, found `{`").note("a set is written as a list: `[1, 2]`")
            }
            Kind::Open(Bracket::Curly) if self.expects("\"then\"") => {
                self.error("expected `then`, found `{`").note("as a value, `if` is written `if c then a else b`")
            }
            Kind::Literal(Literal::Number) if self.previous() == Some(Kind::Dot) => self
                .error("expected a field's name after `.`")
                .note("write a half as `0.5`, and take a tuple apart with `let (x, y) = pair`"),
            Kind::Operator(Operator::Multiply) if self.previous() == self.kind(index) => {
                self.error("there is no `**`; multiply for a power")
            }
            Kind::Newline if self.previous() == Some(Kind::Operator(Operator::Multiply)) => self
                .error("expected a value after `*`, found the end of the line")
                .note("a line does not go on after `*`; put the product in parentheses"),
            _ => return None,
        })
    }

    /// The parser stops at the comma of `0,5`, or just after it where a comma may come.
    fn decimal_comma(&self) -> Option<Diagnostic> {
        let index = self.failure.index;
        let comma = (index.saturating_sub(1)..=index).rev().find(|at| self.kind(*at) == Some(Kind::Comma))?;
        let [whole, _, part] = self.tokens.get(comma.checked_sub(1)?..=comma + 1)? else { return None };
        let written = &self.parser.text[whole.span.to(part.span).bytes()];
        let (whole_digits, decimals) = written.split_once(',')?;
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        (is_digits(whole_digits) && is_digits(decimals)).then(|| {
            let error = Diagnostic::error("a number cannot hold a comma").at(whole.span.to(part.span));
            error.note(format!("write `{whole_digits}.{decimals}` for a decimal, or `1_000` for a thousand"))
        })
    }

    /// Forms that are right in other languages.
    fn foreign(&self) -> Option<Diagnostic> {
        let index = self.failure.index;
        let start = self.line.tokens.start;
        let in_block = self.line.enclosure == Enclosure::Block;
        let has = |word| (start..index).any(|earlier| self.text(earlier) == word);
        let advise = |message: &str, advice: &str| self.error(message).note(advice);
        Some(match self.text(index) {
            "mod" if !self.expects("NAME") => self.error("write `%` instead of `mod`"),
            "v" | "V"
                if self.would_accept(Kind::Reserved(Reserved::Or))
                    && self.kind(index + 1).is_some_and(starts_formula) =>
            {
                self.error("write `or` for a vee")
            }
            "implies" if self.would_accept(Kind::Arrow) => self.error("write `->` instead of `implies`"),
            "iff" if self.would_accept(Kind::Iff) => self.error("write `<->` instead of `iff`"),
            "elif" | "elsif" | "elseif" if in_block => self.error("write `else if`"),
            "is" if self.would_accept(Kind::Compare(Comparison::Equal)) => self.error("write `==` or `!=` to compare"),
            "," if has("for") && self.text(index + 2) == "in" => {
                advise("a `for` takes one domain", "give the next its own: `for x in D for y in E`, or a nested loop")
            }
            "," if self.text(start) == "turns" => advise(
                "`turns` takes one value",
                "`turns [a, b]` lets both move at once; without `turns`, players alternate",
            ),
            "when" if has("weight") && self.text(start) == "chance" => self.error("`when` comes before `weight`"),
            "if" if !has("if") && self.previous().is_some_and(Kind::ends_operand) => advise(
                "`if` comes before what it chooses",
                "write `if c then a else b`, or `if c { ... }` for statements",
            ),
            "=" if in_block && self.previous() == Some(Kind::Close(Bracket::Round)) && !self.expects("\"{\"") => {
                advise("a call cannot be assigned to", "an index takes square brackets: `board[x, y] = mover`")
            }
            _ if in_block && index == start + 1 && matches!(self.text(start), "print" | "assert" | "return") => advise(
                &format!("a rule has no `{}`", self.text(start)),
                "a block only changes variables; `require c` refuses the move, and scripts can `print` and `assert`",
            ),
            _ => return None,
        })
    }

    /// As in `move m when { ... }`, where the brace is right and the condition is missing.
    fn is_header_cut_short(&self) -> bool {
        use Reserved::{By, If, When, While};
        matches!(self.previous(), Some(Kind::Reserved(When | By | If | While) | Kind::Keyword(_)))
            && self.line.enclosure != Enclosure::File
    }

    fn missing(&self) -> Diagnostic {
        let is_program = self.expects("\"~\"") && !self.expects("\"not\"");
        let mut wanted: Vec<&str> = match self.expects_value() {
            true if is_program => vec!["a move or program"],
            true => vec!["a value"],
            false => NOTABLE.iter().filter(|(terminal, _)| self.expects(terminal)).map(|(_, words)| *words).collect(),
        };
        if self.expects("NEWLINE") && wanted.len() > 2 {
            wanted.drain(..wanted.len() - 2);
        }
        if wanted.is_empty() && self.failure.expected.len() <= 3 {
            let terminals = self.failure.expected.iter().filter(|terminal| terminal.starts_with('"'));
            let wanted: Vec<_> = terminals.map(|terminal| terminal.replace('"', "`")).collect();
            return self.expected(&wanted.iter().map(String::as_str).collect::<Vec<_>>());
        }
        self.expected(&wanted)
    }

    fn expected(&self, wanted: &[&str]) -> Diagnostic {
        let found = self.found();
        let error = match wanted {
            [] => self.error(format!("did not expect {found} here")),
            [only] => self.error(format!("expected {only}, found {found}")),
            [most @ .., last] => self.error(format!("expected {} or {last}, found {found}", most.join(", "))),
        };
        let index = self.failure.index;
        let Some([last, next]) = index.checked_sub(1).and_then(|previous| self.tokens.get(previous..=index)) else {
            return error;
        };
        if self.parser.text[last.span.end as usize..next.span.start as usize].contains(['\n', '\r']) {
            return error.label(last.span, "the line goes on after this");
        }
        error
    }

    fn found(&self) -> String {
        match self.kind(self.failure.index) {
            None => "the end of the text".to_owned(),
            Some(Kind::Newline) => "the end of the line".to_owned(),
            Some(Kind::Literal(Literal::String)) => "a string".to_owned(),
            Some(_) => format!("`{}`", self.text(self.failure.index).trim_matches('`')),
        }
    }
}

fn starts_formula(kind: Kind) -> bool {
    use Reserved::{FixedPoint, Not, Quantifier};
    matches!(
        kind,
        Kind::Name
            | Kind::Literal(Literal::Bool(_))
            | Kind::Bang
            | Kind::Tilde
            | Kind::Reserved(Not | Quantifier(_) | FixedPoint(_))
    )
}
