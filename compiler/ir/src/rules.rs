//! A game specialised to its parameters: what both engines run.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::{Actor, Info, Information, Move, Rational, Scoring, write_name};
use rustc_hash::FxHashMap;

use crate::{Enumeration, Function, Layout, Procedure, Repetitions, StateRef, Type, Value, VariableId};

#[derive(Clone, Debug)]
pub struct Rules {
    pub name: String,
    pub players: Arc<Enumeration>,
    pub variables: Vec<Variable>,
    /// From [`Layout::new`] on the variables.
    pub layout: Layout,
    pub start: Vec<u64>,
    /// In order of declaration, after [`MoveRule::number`].
    pub moves: Vec<MoveRule>,
    pub turns: Turns,
    /// Runs after each step by players, before the turn rotates.
    pub resolve: Option<Procedure>,
    /// Whether `end when` or `win` ends the game. It is judged before any guard. A game also ends when stuck.
    pub over: Function,
    /// For each player, whether they have won, read only at an end. `None` without a `win` rule.
    pub wins: Option<Vec<Function>>,
    /// For each player, an integer or a fraction, read only at an end. `None` leaves the payoffs to `wins`.
    pub payoffs: Option<Vec<Function>>,
    /// Present if the game has `earn` or a `discount` below 1, and so pays more than the payoffs at its end.
    pub discount: Option<Rational>,
    /// For each player, if there is a `view` rule. A player without one sees all.
    pub views: Option<Vec<Option<Function>>>,
    /// From [`Rules::keep_repetitions`]. If it is there, a position is more than its variables: its last word names a
    /// record of the play, which every step changes and which means nothing to another process.
    pub repetitions: Option<Arc<Repetitions>>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Arc<str>,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Turns {
    /// Players take turns in order, and this hidden variable holds the mover. It advances after each player's step that
    /// does not call `again()`.
    Rotating(VariableId),
    /// A player, or a list or set of players. It does not use `mover`.
    Rule(Function),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    Public,
    Secret,
    Silent,
}

/// One `move` declaration. Its guard, weight and body take the move's arguments as their parameters.
///
/// A move is legal if `by` holds, its arguments lie in their domains, its guard holds, its weight is above 0 and its
/// body meets no false `require`, all judged in that order. A weight below 0 is a fault.
#[derive(Clone, Debug)]
pub struct MoveRule {
    pub name: Arc<str>,
    pub span: Span,
    pub chance: bool,
    pub secrecy: Secrecy,
    /// A truth value without parameters. A `by` clause that needs the arguments belongs to the guard.
    pub by: Option<Function>,
    pub parameters: Vec<Parameter>,
    pub guard: Option<Function>,
    /// An integer or a fraction.
    pub weight: Option<Function>,
    pub body: Procedure,
    /// Whether the body can reach a `require`.
    pub requires: bool,
    /// The number of this rule's first move. Its other moves follow in the order of their arguments' codes, with the
    /// last argument varying fastest.
    pub first: u64,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Arc<str>,
    pub ty: Type,
    /// Takes the earlier arguments. A value that it repeats counts only the first time.
    pub domain: Function,
    pub coding: Coding,
}

/// How the values of a parameter are numbered.
#[derive(Clone, Debug)]
pub enum Coding {
    /// By [`Type::ordinal`] in the parameter's type.
    Ordinal,
    /// By their index in a constant domain, which keeps its order and may hold values of any type.
    Listed(Arc<Listing>),
}

/// A constant domain, with a map from each value to its index.
#[derive(Debug)]
pub struct Listing {
    values: Vec<Value>,
    indices: FxHashMap<Value, u64>,
}

impl Listing {
    pub fn new(domain: &[Value]) -> Listing {
        let mut listing = Listing { values: Vec::new(), indices: FxHashMap::default() };
        for value in domain {
            listing.indices.entry(value.clone()).or_insert_with(|| {
                listing.values.push(value.clone());
                listing.values.len() as u64 - 1
            });
        }
        listing
    }

    /// The domain without repeats.
    pub fn values(&self) -> &[Value] {
        &self.values
    }
}

impl Parameter {
    /// How many codes there are, if that fits.
    pub fn codes(&self) -> Option<u64> {
        match &self.coding {
            Coding::Ordinal => self.ty.count(),
            Coding::Listed(listing) => Some(listing.values.len() as u64),
        }
    }

    pub fn code(&self, argument: &Value) -> Option<u64> {
        match &self.coding {
            Coding::Ordinal => self.ty.ordinal(argument),
            Coding::Listed(listing) => listing.indices.get(argument).copied(),
        }
    }

    pub fn argument(&self, code: u64) -> Value {
        match &self.coding {
            Coding::Ordinal => self.ty.value_at(code),
            Coding::Listed(listing) => listing.values[code as usize].clone(),
        }
    }
}

impl MoveRule {
    /// Gives each rule its `first`, or fails if the moves are too many to number.
    pub fn number(rules: &mut [MoveRule]) -> Result<(), Diagnostic> {
        let mut next = 0u64;
        for rule in rules {
            rule.first = next;
            let count = rule.parameters.iter().try_fold(1u64, |count, parameter| count.checked_mul(parameter.codes()?));
            next = count.and_then(|count| next.checked_add(count.max(1))).ok_or_else(|| {
                Diagnostic::limit(format!(
                    "the arguments of `{}` can take more than the limit of 2^64 values",
                    rule.name
                ))
                .at(rule.span)
            })?;
        }
        Ok(())
    }

    /// The move with these arguments, unless one lies outside its parameter's coding.
    pub fn encode(&self, arguments: &[Value]) -> Option<Move> {
        let mut pairs = self.parameters.iter().zip(arguments);
        let code =
            pairs.try_fold(0, |code, (parameter, value)| Some(code * parameter.codes()? + parameter.code(value)?))?;
        Some(Move(self.first + code))
    }

    /// Appends what each player perceives of one of this rule's moves itself, apart from what its body reveals.
    pub fn record_percepts(&self, actor: Actor, made: Move, percepts: &mut [Vec<u64>]) {
        let who = 2 * if let Actor::Player(player) = actor { player as u64 + 1 } else { 0 };
        for (player, percept) in percepts.iter_mut().enumerate() {
            match self.secrecy {
                _ if self.secrecy == Secrecy::Public || actor == Actor::Player(player) => {
                    percept.extend([who + 1, made.0])
                }
                Secrecy::Secret => percept.push(who),
                _ => {}
            }
        }
    }

    /// The arguments of one of this rule's moves.
    pub fn arguments(&self, made: Move) -> Vec<Value> {
        let mut code = made.0 - self.first;
        let mut arguments = vec![Value::None; self.parameters.len()];
        for (argument, parameter) in arguments.iter_mut().zip(&self.parameters).rev() {
            let codes = parameter.codes().unwrap_or(u64::MAX);
            *argument = parameter.argument(code % codes);
            code /= codes;
        }
        arguments
    }
}

impl Rules {
    /// The index in `moves` of a move's declaration.
    pub fn rule_index(&self, made: Move) -> usize {
        self.moves.partition_point(|rule| rule.first <= made.0) - 1
    }

    pub fn rule_of(&self, made: Move) -> &MoveRule {
        &self.moves[self.rule_index(made)]
    }

    pub fn write_move(&self, made: Move) -> String {
        let rule = self.rule_of(made);
        let name = write_name(&rule.name);
        if rule.parameters.is_empty() {
            return name.into_owned();
        }
        let arguments = rule.arguments(made);
        let written = arguments.iter().zip(&rule.parameters).map(|(argument, parameter)| argument.write(&parameter.ty));
        format!("{name}({})", written.collect::<Vec<_>>().join(", "))
    }

    pub fn locate(&self, variable: VariableId) -> StateRef<'_> {
        StateRef { slot: self.layout.slot(variable), ty: &self.variables[variable.0].ty, lane: 0 }
    }

    pub fn read(&self, variable: VariableId, state: &[u64]) -> Value {
        self.layout.slot(variable).read(&self.variables[variable.0].ty, state, 0)
    }

    #[inline]
    pub fn scoring(&self) -> Scoring {
        match (&self.discount, &self.payoffs) {
            (Some(_), _) => Scoring::Earnings,
            (None, Some(_)) => Scoring::Payoffs,
            (None, None) => Scoring::Winners,
        }
    }

    pub fn info(&self) -> Info {
        let information = match self.views {
            Some(_) => Information::Viewed,
            None if self.moves.iter().any(|rule| rule.secrecy != Secrecy::Public) => Information::Perceived,
            None => Information::Perfect,
        };
        Info {
            players: self.players.members.clone(),
            used_bits: self.layout.used_bits().to_vec(),
            scoring: self.scoring(),
            information,
            chance: self.moves.iter().any(|rule| rule.chance),
            simultaneous: matches!(&self.turns, Turns::Rule(rule) if rule.body.ty.element().is_some()),
        }
    }
}
