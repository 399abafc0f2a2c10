//! What one text declares and imports, and where each name can be used.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use ludex_diagnostic::FileId;
use ludex_grammar::token::{Bracket, Keyword, Kind, Reserved, Token};

use crate::{gather, repair};

/// Where a text comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Home {
    File(PathBuf),
    Module(String),
}

pub struct Outline {
    pub home: Home,
    pub text: String,
    /// If the text has syntax errors, what is left when their lines are blank. Its offsets are the same.
    pub repaired: Option<String>,
    /// A game comes before its members.
    pub symbols: Vec<Symbol>,
    /// With the place of each module's name or file's path.
    pub imports: Vec<(Home, Range<usize>)>,
    /// The declarations and statements at the top, each with whether it is a `use`.
    pub(crate) items: Vec<(Range<usize>, bool)>,
    /// The offsets of the names that stand where a program is wanted. There a move hides a variable of the same name.
    pub(crate) steps: Vec<usize>,
    /// For each named argument: where its name starts, and where the name of what is called ends.
    pub(crate) labels: Vec<(usize, usize)>,
    /// The stretches of the text that do not parse.
    pub(crate) broken: Vec<Range<usize>>,
    /// The tokens of the whole text, comments included.
    pub(crate) tokens: Vec<Token>,
}

pub struct Symbol {
    pub name: Arc<str>,
    pub sort: Sort,
    /// The place of the name.
    pub place: Range<usize>,
    /// The whole declaration.
    pub extent: Range<usize>,
    pub doc: Option<Arc<str>>,
    /// The game of a member, or else the declaration that this is a part of.
    pub owner: Option<usize>,
    pub(crate) scope: SymbolScope,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum SymbolScope {
    File,
    /// The members of the game with this number, and the statements that use it.
    Game(usize),
    Local(Range<usize>),
    /// After a dot.
    Field,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Game,
    Model,
    Constant,
    Definition,
    Procedure,
    Program,
    Strategy,
    Type,
    Enumeration,
    Member,
    Record,
    Field,
    Player,
    Variable,
    Coin,
    Move,
    Event,
    Proposition,
    Parameter,
    Local,
}

impl Sort {
    pub fn word(self) -> &'static str {
        match self {
            Sort::Game => "game",
            Sort::Model => "model",
            Sort::Constant => "constant",
            Sort::Definition => "definition",
            Sort::Procedure => "procedure",
            Sort::Program => "program",
            Sort::Strategy => "strategy",
            Sort::Type => "type",
            Sort::Enumeration => "enumeration",
            Sort::Member => "member",
            Sort::Record => "record",
            Sort::Field => "field",
            Sort::Player => "player",
            Sort::Variable => "variable",
            Sort::Coin => "random variable",
            Sort::Move => "move",
            Sort::Event => "event",
            Sort::Proposition => "proposition",
            Sort::Parameter => "parameter",
            Sort::Local => "local name",
        }
    }

    pub(crate) fn is_game(self) -> bool {
        matches!(self, Sort::Game | Sort::Model)
    }

    pub(crate) fn is_step(self) -> bool {
        matches!(self, Sort::Move | Sort::Event)
    }
}

impl Symbol {
    /// Whether it is a declaration of a file or a game, which a comment can document.
    pub fn is_declaration(&self) -> bool {
        matches!(self.scope, SymbolScope::File | SymbolScope::Game(_))
            && self.extent.start < self.place.start
            && !matches!(self.sort, Sort::Player | Sort::Parameter)
    }
}

impl Outline {
    pub fn new(home: Home, text: String) -> Outline {
        let repair::Repaired { tree, text: repaired, broken } = repair::parse(&text);
        let mut tokens = ludex_grammar::tokens(FileId(0), &text);
        tokens.retain(|token| token.kind != Kind::Newline);

        let mut outline = Outline {
            home,
            text,
            repaired,
            symbols: Vec::new(),
            imports: Vec::new(),
            items: Vec::new(),
            steps: Vec::new(),
            labels: Vec::new(),
            broken,
            tokens,
        };
        gather::file(&mut outline, &tree);
        outline
    }

    /// The symbol whose name starts here.
    pub fn declared_at(&self, offset: usize) -> Option<&Symbol> {
        self.symbols.iter().find(|symbol| symbol.place.start == offset)
    }

    pub fn members<'a>(&'a self, game: &'a Symbol) -> impl Iterator<Item = &'a Symbol> {
        self.symbols
            .iter()
            .filter(|it| matches!(it.scope, SymbolScope::Game(own) if self.symbols[own].place == game.place))
    }

    pub fn top_level(&self) -> impl DoubleEndedIterator<Item = &Symbol> {
        self.symbols.iter().filter(|symbol| symbol.scope == SymbolScope::File)
    }

    pub(crate) fn tokens_in(&self, range: &Range<usize>) -> &[Token] {
        let before = |offset: usize| self.tokens.partition_point(|token| token.span.bytes().start < offset);
        &self.tokens[before(range.start)..before(range.end)]
    }

    /// The last token of code that starts before this offset.
    pub(crate) fn token_before(&self, offset: usize) -> Option<&Token> {
        self.tokens_in(&(0..offset)).iter().rfind(|token| !token.kind.is_comment())
    }

    pub(crate) fn written(&self, token: &Token) -> &str {
        &self.text[token.span.bytes()]
    }

    /// A name without its backquotes.
    pub(crate) fn name(&self, token: &Token) -> String {
        let written = self.written(token);
        let quoted = written.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
        quoted.map_or_else(|| written.to_owned(), |inner| inner.replace("``", "`"))
    }

    /// A declaration on one line, without its body.
    pub fn head(&self, symbol: &Symbol) -> String {
        const MAX_LENGTH: usize = 200;
        let is_whole = matches!(symbol.sort, Sort::Type | Sort::Enumeration | Sort::Parameter | Sort::Constant);
        let mut head = String::new();
        let mut depth = 0;
        let mut end = symbol.extent.start;
        for token in self.tokens_in(&symbol.extent).iter().filter(|token| !token.kind.is_comment()) {
            match token.kind {
                Kind::Assign(_)
                | Kind::Open(Bracket::Curly)
                | Kind::Keyword(Keyword::Weight)
                | Kind::Reserved(Reserved::When | Reserved::By)
                    if depth == 0 && !is_whole =>
                {
                    break;
                }
                _ if head.len() > MAX_LENGTH => return head + " …",
                Kind::Open(_) => depth += 1,
                Kind::Close(_) => depth -= 1,
                _ => {}
            }
            head.extend([if token.span.bytes().start > end { " " } else { "" }, self.written(token)]);
            end = token.span.bytes().end;
        }
        head
    }
}
