//! A game or model that is ready to be used.

use std::sync::{Arc, OnceLock};

use ludex_diagnostic::Span;
use ludex_game::constructed::Spellings;
use ludex_game::formula::{SentenceId, Sentences};
use ludex_game::{Game, Information, Move, Player, Rational, Table};
use ludex_grammar::ast;
use ludex_ir::{Enumeration, Rules, Type, Value};
use rustc_hash::FxHashMap;

use super::{EvaluationFormula, Model};
use crate::names::{Binding, Entry, GameSummary, MoveName, Namespace};
use crate::{Query, code};

pub struct Instance {
    pub name: String,
    pub source: GameSource,
    pub(crate) players: Arc<Enumeration>,
    /// What queries can name.
    pub(crate) names: Arc<Namespace>,
    pub facts: GameFacts,
}

pub enum GameSource {
    Rules(Arc<Rules>),
    Table(Arc<Table>),
    /// A game that the session has made by itself.
    Given(Arc<dyn ludex_game::Game>),
    Model(Box<Model>),
    Derived(Construction, Vec<Arc<Instance>>),
}

/// How a game is made from others. A logic game is made from formulas too.
pub enum Construction {
    Unfold,
    Branching,
    Profiles,
    Histories(u64),
    Knowledge,
    Choice(Player),
    Dual,
    Sequence,
    Parallel,
    Par(Player),
    Repeated { rounds: u64, memory: Option<u64> },
    Discounted { discount: Rational, memory: u64 },
    Evaluation(Arc<EvaluationFormula>),
    Comparison { rounds: Option<u64>, pebbles: Option<u64> },
    Bisimulation { rounds: Option<u64> },
    Tableau { sentences: Sentences, yes: Vec<SentenceId>, no: Vec<SentenceId> },
    Obligatio { sentences: Sentences, formulas: Vec<SentenceId>, rounds: u64 },
    Dialogue { sentences: Sentences, premises: Vec<SentenceId>, thesis: SentenceId, classical: bool },
}

impl Construction {
    /// Whether it plays two games side by side.
    pub fn has_boards(&self) -> bool {
        matches!(self, Construction::Parallel | Construction::Par(_))
    }
}

/// What a game declares besides its rules.
#[derive(Clone, Default)]
pub struct GameFacts {
    pub propositions: Vec<(Arc<str>, Query)>,
    /// For each player, or empty.
    pub preferences: Vec<PreferenceOrder>,
    /// Each player's `win` rule, if it is a path formula. It is empty if none is.
    pub path_wins: Vec<Option<Query>>,
    pub unexpected_stuck: Option<Span>,
    /// For games that extend it.
    pub declaration: Option<Arc<ast::Game>>,
    /// The source of a model that Ludex has found. It prints as this, since no file declares its name.
    pub found_source: OnceLock<String>,
}

#[derive(Clone, Default)]
pub struct PreferenceOrder {
    pub classes: Vec<Query>,
    pub above: Vec<(usize, usize)>,
    /// For each class, text that is equal if two are written alike.
    pub(crate) spellings: Vec<String>,
    /// In a game that is made of two, where the classes of each lie among these.
    pub of_operands: [Vec<usize>; 2],
}

impl Instance {
    /// A game that was read from another tool's file.
    pub fn of_table(name: &str, table: Table) -> Arc<Instance> {
        let info = table.info().clone();
        let labels = table.labels().to_vec();
        let mut summary = bare_summary(&info.players, labels.iter().map(|label| label.as_str().into()));
        (summary.is_matrix, summary.hides_information) = (info.simultaneous, info.information != Information::Perfect);
        Arc::new(Instance::of_summary(name, GameSource::Table(Arc::new(table)), summary))
    }

    /// A game of perfect information, of which queries can name only the players.
    pub fn of_game(name: &str, game: Arc<dyn Game>) -> Arc<Instance> {
        let summary = bare_summary(&game.info().players, std::iter::empty());
        Arc::new(Instance::of_summary(name, GameSource::Given(game), summary))
    }

    /// A game whose only names are its players and moves.
    pub(super) fn of_summary(name: &str, source: GameSource, summary: GameSummary) -> Instance {
        let Some(Binding::Type(ty @ Type::Enum(players))) = summary.players.meaning.get() else {
            unreachable!("a bare summary knows its players")
        };
        let entries = players.members.iter().zip(0..).map(|(written, index)| {
            let name = ast::Name { text: written.trim_matches('`').into(), span: Span::NOWHERE };
            let player = Binding::Value(code::constant(Value::Int(index), ty, Span::NOWHERE));
            (name.text.clone(), Arc::new(Entry::known(&name, "player", player)))
        });
        let players = players.clone();
        let entries = entries.collect();
        let names = Arc::new(Namespace { entries, summary: Some(summary), ..Namespace::default() });
        Instance { name: name.to_string(), source, players, names, facts: GameFacts::default() }
    }

    /// The declaration, with the members that it inherits, unless the game was read from another format or built from others.
    pub fn declaration(&self) -> Option<&ast::Game> {
        self.facts.declaration.as_deref()
    }

    /// As they are written in source.
    pub fn players(&self) -> &[String] {
        &self.players.members
    }

    /// The rules whose state a position starts with.
    pub fn rules(&self) -> Option<&Arc<Rules>> {
        self.names.summary.as_ref()?.rules.get()
    }

    /// The table that numbers its moves, if it knows them by their spelling, and otherwise an empty one.
    pub fn spellings(&self) -> Arc<Spellings> {
        let spelling = self.names.summary.as_ref().and_then(|summary| summary.spelling.as_ref());
        spelling.map(|spelling| spelling.spellings.clone()).unwrap_or_default()
    }

    /// Whether it has `win` rules, is a logic game, or is made from a game of which that is so.
    pub fn has_win_rules(&self) -> bool {
        use Construction::{Bisimulation, Comparison, Dialogue, Evaluation, Obligatio, Par, Tableau};
        match &self.source {
            GameSource::Rules(rules) => rules.wins.is_some(),
            GameSource::Derived(Construction::Knowledge, parts) => {
                matches!(&parts[0].source, GameSource::Model(model) if model.game.wins.is_some())
            }
            GameSource::Derived(
                Evaluation(_)
                | Comparison { .. }
                | Bisimulation { .. }
                | Par(_)
                | Tableau { .. }
                | Obligatio { .. }
                | Dialogue { .. },
                _,
            ) => true,
            GameSource::Derived(_, parts) => parts.iter().any(|part| part.has_win_rules()),
            _ => false,
        }
    }

    /// A message that names the propositions which only one of two games has, if there are any. `win(p)` is one of
    /// them if `counts_wins`.
    pub fn unshared_propositions(&self, other: &Instance, counts_wins: bool) -> Option<String> {
        const MOST_NAMED: usize = 6;
        let only_in = |this: &Instance, that: &Instance| {
            let is_shared = |name: &str| that.facts.propositions.iter().any(|(shared, _)| **shared == *name);
            let own = this.facts.propositions.iter().map(|(name, _)| &**name).filter(|name| !is_shared(name));
            let wins = (counts_wins && this.has_win_rules() && !that.has_win_rules()).then_some("win(p)");
            let mut names: Vec<_> = own.chain(wins).map(|name| format!("`{name}`")).collect();
            if names.len() > MOST_NAMED {
                let more = names.split_off(MOST_NAMED).len();
                names.push(format!("and {more} more"));
            }
            let noun = if names.len() == 1 { "proposition" } else { "propositions" };
            (!names.is_empty()).then(|| format!("only `{}` has the {noun} {}", this.name, names.join(", ")))
        };
        let clauses: Vec<_> = [only_in(self, other), only_in(other, self)].into_iter().flatten().collect();
        (!clauses.is_empty()).then(|| clauses.join("; "))
    }

    /// The same game with only the last `memory` rounds of its repeated games in view, if that is fewer than it has and
    /// its players, who see everything, lose nothing by it.
    pub fn remembering(&self, memory: u64) -> Option<Arc<Instance>> {
        let GameSource::Derived(construction, parts) = &self.source else { return None };
        let construction = match *construction {
            _ if self.names.summary.as_ref()?.hides_information => return None,
            Construction::Repeated { rounds, memory: old } if old.unwrap_or(rounds) > memory => {
                let round = parts[0].remembering(0).unwrap_or_else(|| parts[0].clone());
                return Some(self.remade(Construction::Repeated { rounds, memory: Some(memory) }, vec![round]));
            }
            Construction::Dual => Construction::Dual,
            Construction::Choice(chooser) => Construction::Choice(chooser),
            Construction::Sequence => Construction::Sequence,
            _ => return None,
        };
        let changed: Vec<_> = parts.iter().map(|part| part.remembering(memory)).collect();
        let is_changed = changed.iter().any(Option::is_some);
        let parts = changed.into_iter().zip(parts).map(|(new, old)| new.unwrap_or_else(|| old.clone()));
        is_changed.then(|| self.remade(construction, parts.collect()))
    }

    fn remade(&self, construction: Construction, parts: Vec<Arc<Instance>>) -> Arc<Instance> {
        let (players, names, facts) = (self.players.clone(), self.names.clone(), self.facts.clone());
        Arc::new(Instance {
            name: self.name.clone(),
            source: GameSource::Derived(construction, parts),
            players,
            names,
            facts,
        })
    }

    /// Whether it has worlds instead of a start.
    pub fn is_model(&self) -> bool {
        use Construction::{Branching, Histories, Profiles};
        matches!(self.source, GameSource::Model(_) | GameSource::Derived(Branching | Profiles | Histories(_), _))
    }

    pub fn is_matrix(&self) -> bool {
        self.names.summary.as_ref().is_some_and(|summary| summary.is_matrix)
    }

    /// The `end when` of a game that never mentions `stuck`. Its author probably does not mean it to end for want of
    /// moves.
    pub fn unexpected_stuck(&self) -> Option<Span> {
        self.facts.unexpected_stuck
    }
}

/// Numbers the moves in the order in which they are first named, as a table does.
pub(super) fn numbered(labels: impl Iterator<Item = Arc<str>>) -> FxHashMap<Arc<str>, MoveName> {
    labels.fold(FxHashMap::default(), |mut moves, label| {
        let next = MoveName::Label(Move(moves.len() as u64));
        moves.entry(label).or_insert(next);
        moves
    })
}

pub(super) fn bare_summary(players: &[String], labels: impl Iterator<Item = Arc<str>>) -> GameSummary {
    let word = ast::Name { text: "player".into(), span: Span::NOWHERE };
    let ty = Type::Enum(Arc::new(Enumeration { name: word.text.clone(), members: players.to_vec() }));
    GameSummary {
        players: Arc::new(Entry::known(&word, "type", Binding::Type(ty))),
        moves: numbered(labels),
        has_state: false,
        is_matrix: false,
        is_model: false,
        hides_information: false,
        has_referee: false,
        judges_plays: OnceLock::new(),
        spelling: None,
        rules: OnceLock::new(),
        events: OnceLock::new(),
    }
}
