//! The nodes of an `.efg` file.

use std::rc::Rc;

use dashu_base::Abs;
use dashu_int::UBig;
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::{Actor, Branch, Move, NodeId, Rational, Table, TableBuilder};
use rustc_hash::FxHashMap;

use super::Result;
use super::tokens::{GambitLexer, GambitToken};
use crate::names::{UniqueNames, distinct_names};

/// A probability that was printed from a float is off by less than one part in this many.
const PRECISION: u64 = 1_000_000_000_000_000;

/// An action's label, and at a chance node its probability.
type StatedAction = (String, Option<Rational>);

struct StatedSet {
    stated: Vec<StatedAction>,
    span: Span,
    moves: Vec<Move>,
    /// At a chance node, the probabilities to play by.
    probabilities: Vec<Rational>,
    /// At a player's node, the set's number in the table.
    number: Option<u32>,
}

struct TreeReader<'a, 'b> {
    tokens: &'a mut GambitLexer<'b>,
    builder: TableBuilder,
    /// The names of each player's information sets.
    set_names: Vec<UniqueNames>,
    sets: FxHashMap<(Actor, u64), StatedSet>,
    outcomes: FxHashMap<u64, (Vec<Rational>, Span)>,
    /// The nodes yet to be read, last first, each with what has been paid on the way to it.
    pending: Vec<(NodeId, Rc<[Rational]>)>,
    /// The first warning of each kind.
    rounded: Option<Diagnostic>,
    relabelled: Option<Diagnostic>,
}

pub fn read(tokens: &mut GambitLexer, players: Vec<String>, warnings: &mut Vec<Diagnostic>) -> Result<Table> {
    tokens.optional_string()?;
    let set_names = players.iter().map(|_| UniqueNames::default()).collect();
    let nothing = vec![Rational::ZERO; players.len()].into();
    let mut builder = TableBuilder::new(players);
    let pending = vec![(builder.node(), nothing)];
    let mut reader = TreeReader {
        tokens,
        builder,
        set_names,
        sets: FxHashMap::default(),
        outcomes: FxHashMap::default(),
        pending,
        rounded: None,
        relabelled: None,
    };
    while let Some((node, paid)) = reader.pending.pop() {
        reader.read_node(node, paid)?;
    }
    if reader.tokens.peek() != GambitToken::End {
        return Err(reader.tokens.expected("the end of the file").note("every action already leads to a node"));
    }
    warnings.extend(reader.rounded.into_iter().chain(reader.relabelled));
    Ok(reader.builder.finish())
}

impl TreeReader<'_, '_> {
    fn read_node(&mut self, node: NodeId, paid: Rc<[Rational]>) -> Result<()> {
        if self.tokens.peek() == GambitToken::End {
            let missing = self.pending.len() + 1;
            return Err(self.tokens.expected("a node").note(format!("the tree lacks at least {missing} of its nodes")));
        }
        let kind = self.tokens.word(&["c", "p", "t"], "a node, which starts with `c`, `p` or `t`")?;
        self.tokens.string("the node's name in quotes")?;
        let actor = match kind {
            "c" => Actor::Chance,
            "p" => self.read_player()?,
            _ => {
                let paid = self.read_outcome(paid)?;
                self.builder.end(node, paid.iter().cloned());
                return Ok(());
            }
        };
        let number = self.read_set(actor)?;
        let paid = self.read_outcome(paid)?;
        let set = &self.sets[&(actor, number)];
        let branches: Vec<_> = set.moves.iter().map(|&label| Branch { label, child: self.builder.node() }).collect();
        match actor {
            Actor::Chance => self.builder.chance(node, &branches, set.probabilities.iter().cloned()),
            Actor::Player(player) => self.builder.choice(node, player, set.number, &branches),
        }
        self.pending.extend(branches.iter().rev().map(|branch| (branch.child, paid.clone())));
        Ok(())
    }

    fn read_player(&mut self) -> Result<Actor> {
        let (number, span) = self.tokens.index("a player's number")?;
        let players = self.set_names.len();
        if !(1..=players as u64).contains(&number) {
            let message = format!("there is no player {number}: the players are numbered from 1 to {players}");
            return Err(Diagnostic::error(message).at(span));
        }
        Ok(Actor::Player(number as usize - 1))
    }

    /// Reads the mention of an information set, and returns its number in the file.
    fn read_set(&mut self, actor: Actor) -> Result<u64> {
        let (number, mention) = self.tokens.index("an information set's number")?;
        let label = self.tokens.optional_string()?;
        let known = self.sets.get(&(actor, number));
        if self.tokens.peek() != GambitToken::Open {
            let message = || format!("information set {number} is new here, so it needs its actions in braces");
            return known.map(|_| number).ok_or_else(|| Diagnostic::error(message()).at(mention));
        }
        let (stated, span) = self.tokens.braced("the actions", |tokens| {
            let label = tokens.string("an action's name in quotes")?;
            Ok((label, (actor == Actor::Chance).then(|| tokens.number("a probability")).transpose()?))
        })?;
        match known {
            None => self.add_set(actor, number, &label, stated, span)?,
            Some(known) => self.relabelled = self.relabelled.take().or(compare(known, number, &stated, span)?),
        }
        Ok(number)
    }

    fn add_set(&mut self, actor: Actor, number: u64, label: &str, stated: Vec<StatedAction>, span: Span) -> Result<()> {
        if stated.is_empty() {
            return Err(Diagnostic::error("a node that is not terminal needs at least one action").at(span));
        }
        let labels: Vec<_> = stated.iter().map(|(label, _)| label.clone()).collect();
        let moves = distinct_names(&labels, "").iter().map(|name| self.builder.label(name)).collect();
        let mut set = StatedSet { stated, span, moves, probabilities: Vec::new(), number: None };
        match actor {
            Actor::Chance => {
                set.probabilities = set.stated.iter().filter_map(|(_, probability)| probability.clone()).collect();
                self.check_probabilities(&mut set.probabilities, span)?;
            }
            Actor::Player(player) => {
                let name =
                    if label.is_empty() { String::new() } else { self.set_names[player].claim(label, String::new) };
                set.number = Some(self.builder.information_set(&name));
            }
        }
        self.sets.insert((actor, number), set);
        Ok(())
    }

    /// Fails unless they add up to 1, or miss it only by rounding, which is then undone.
    fn check_probabilities(&mut self, probabilities: &mut [Rational], span: Span) -> Result<()> {
        if let Some(negative) = probabilities.iter().find(|probability| **probability < Rational::ZERO) {
            return Err(Diagnostic::error(format!("a probability cannot be negative, but one is {negative}")).at(span));
        }
        let sum = probabilities.iter().fold(Rational::ZERO, |sum, probability| sum + probability);
        if sum == Rational::ONE {
            return Ok(());
        }
        let slack = Rational::ONE / UBig::from(PRECISION);
        if (&sum - Rational::ONE).abs() > &slack * UBig::from(probabilities.len()) {
            let error = Diagnostic::error(format!("these probabilities add up to {sum}, not 1")).at(span);
            return Err(error.note("numbers are read exactly, so write a third as 1/3"));
        }
        for probability in probabilities.iter_mut().filter(|probability| **probability > slack) {
            *probability = Rational::simplest_in(&*probability - &slack, &*probability + &slack);
        }
        self.rounded.get_or_insert_with(|| {
            Diagnostic::warning("probabilities that miss 1 by rounding are read as the nearby simple fractions")
                .label(span, format!("the first of these is read as {}", probabilities[0]))
        });
        Ok(())
    }

    /// Reads a node's outcome, and adds it to what was paid before.
    fn read_outcome(&mut self, paid: Rc<[Rational]>) -> Result<Rc<[Rational]>> {
        let (number, mention) = self.tokens.index("an outcome's number")?;
        self.tokens.optional_string()?;
        if self.tokens.peek() == GambitToken::Open {
            let (stated, span) = self.tokens.braced("the payoffs", |tokens| tokens.number("a payoff"))?;
            self.tokens.check_payoffs(&stated, paid.len(), span)?;
            if number == 0 && !stated.iter().all(Rational::is_zero) {
                return Err(Diagnostic::error("outcome 0 pays nothing, so these payoffs need another number").at(span));
            }
            let (known, first) = self.outcomes.entry(number).or_insert_with(|| (stated.clone(), span));
            if *known != stated {
                let error = Diagnostic::error(format!("outcome {number} is stated again with other payoffs"));
                return Err(error.at(span).label(*first, "it was first stated here"));
            }
        }
        match self.outcomes.get(&number) {
            Some((payoffs, _)) => Ok(paid.iter().zip(payoffs).map(|(before, here)| before + here).collect()),
            None if number == 0 => Ok(paid),
            None => {
                Err(Diagnostic::error(format!("outcome {number} is new here, so it needs its payoffs")).at(mention))
            }
        }
    }
}

/// Fails if a restated set differs in value, and warns if it differs only in its labels.
fn compare(known: &StatedSet, number: u64, stated: &[StatedAction], span: Span) -> Result<Option<Diagnostic>> {
    let restated = |how: &str| format!("information set {number} is stated again with {how}");
    let place = |diagnostic: Diagnostic| diagnostic.at(span).label(known.span, "it was first stated here");
    if stated.len() != known.stated.len() {
        let how = format!("another number of actions: {}, not {}", stated.len(), known.stated.len());
        return Err(place(Diagnostic::error(restated(&how))));
    }
    if stated.iter().zip(&known.stated).any(|(here, before)| here.1 != before.1) {
        return Err(place(Diagnostic::error(restated("other probabilities"))));
    }
    Ok((stated != known.stated).then(|| {
        place(Diagnostic::warning(restated("other labels")))
            .note("actions match by their order, and keep the first labels")
    }))
}
