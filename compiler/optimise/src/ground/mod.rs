//! Grounds a game: for each player as the mover, lists every action with its guard and effect as a circuit. The other
//! modules here prove things about the result.

mod actions;
mod change;
mod constant_sum;
mod cursors;
mod epilogues;
mod invariants;
mod lines;
mod regions;
mod symmetry;
mod threats;

use std::sync::Arc;

pub use constant_sum::constant_sum_of_payoffs;
pub use epilogues::Epilogue;
use ludex_diagnostic::Span;
use ludex_game::{Move, Player, Rational};
use ludex_ir::{Function, Rules, Slot, Turns, Type, Value, VariableId};
pub use regions::Regions;
pub use threats::Threats;

use crate::Refusal;
use crate::circuit::{Bit, Circuit, Facts, Number};
use crate::symbolic::{Abort, Evaluated, Evaluator, OVERFLOWS};

/// A state of more words than this cannot be kept in registers, which is what makes masks quick.
const MAX_WORDS: usize = 32;
const MAX_PLAYERS: usize = 8;
const MAX_MOVE_RULES: usize = 1024;

pub struct GroundGame {
    pub(crate) rules: Arc<Rules>,
    pub(crate) circuit: Circuit,
    pub(crate) regions: Regions,
    /// One for each player as the mover.
    pub(crate) variants: Vec<GroundVariant>,
    /// When the rule for turns fails.
    pub(crate) turn_fault: Bit,
}

/// The rules specialised to one player being the mover.
#[derive(Clone)]
pub struct GroundVariant {
    /// That this player is the mover.
    pub when: Bit,
    /// That a rule ends the game, with `stuck` taken to be false.
    pub over: Bit,
    pub over_fault: Bit,
    pub chance: ActionList,
    pub moves: ActionList,
    pub ending: GroundEnding,
}

/// The actions of chance, or those of the mover.
#[derive(Clone, Default)]
pub struct ActionList {
    /// In the language's order. At most one action of any move is legal.
    pub actions: Vec<Action>,
    /// The conditions under which working out the legal moves fails.
    pub faults: Vec<Bit>,
}

/// A move with known arguments, which writes to known addresses. A move whose addresses depend on the state, such as
/// dropping a disc in a column, has an action for each choice of them.
#[derive(Clone)]
pub struct Action {
    pub made: Move,
    pub guard: Bit,
    /// The new value of each bit that may change, by address.
    pub writes: Vec<(usize, Bit)>,
    /// When making the action fails.
    pub fault: Bit,
    pub epilogue: Option<Arc<Epilogue>>,
    /// `None` if it depends on the state.
    pub weight: Option<Rational>,
}

/// The rules that are read only at an end. They may use [`Gate::Stuck`](crate::circuit::Gate::Stuck).
#[derive(Clone)]
pub struct GroundEnding {
    /// For each player. All false in a game without `win`.
    pub winners: Vec<Bit>,
    pub fault: Bit,
    /// See [`payoffs`].
    pub payoffs: Option<Vec<Number>>,
    pub payoff_fault: Bit,
    /// Whether these rules read `stuck`, so that the legal moves must be computed at an end too.
    pub needs_moves: bool,
}

impl GroundGame {
    pub fn new(rules: Arc<Rules>) -> Result<GroundGame, Refusal> {
        check_size(&rules)?;
        let mut circuit = circuit_for(&rules);
        let (whens, turn_fault) = named("turns", turns(&mut circuit, &rules))?;
        let variants = whens.into_iter().enumerate().map(|(player, when)| variant(&mut circuit, &rules, player, when));
        let variants = variants.collect::<Result<_, _>>()?;
        if circuit.overflowed {
            return Err(Refusal::of_game(OVERFLOWS));
        }
        Ok(GroundGame { regions: Regions::new(&rules), rules, circuit, variants, turn_fault })
    }

    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }
}

impl GroundVariant {
    fn actions(&self) -> impl Iterator<Item = &Action> {
        self.chance.actions.iter().chain(&self.moves.actions)
    }
}

fn check_size(rules: &Rules) -> Result<(), Refusal> {
    let reason = match () {
        () if rules.info().simultaneous => "players may move at once",
        () if rules.discount.is_some() => "it has `earn` or `discount`",
        () if rules.repetitions.is_some() => "it counts `repetitions`",
        () if rules.layout.words() > MAX_WORDS => "its state is wider than 32 words",
        () if !(1..=MAX_PLAYERS).contains(&rules.players.members.len()) => "it has more than 8 players",
        () if rules.moves.len() > MAX_MOVE_RULES => "it declares more than 1024 moves",
        () => return Ok(()),
    };
    Err(Refusal::of_game(reason))
}

/// An empty circuit that knows which bits of the state exclude each other: those of a scalar with three values.
fn circuit_for(rules: &Rules) -> Circuit {
    fn declare(circuit: &mut Circuit, slot: &Slot, ty: &Type) {
        match slot {
            Slot::Scalar(bits) if ty.count() == Some(3) => {
                (0..bits.lanes)
                    .for_each(|lane| circuit.declare_exclusive(bits.address(lane, 0), bits.address(lane, 1)));
            }
            Slot::Optional(_, inner) => declare(circuit, inner, ty.required()),
            Slot::Array(_, element) | Slot::List(_, _, element) => {
                declare(circuit, element, ty.element().unwrap_or(ty))
            }
            Slot::Parts(slots) => {
                slots.iter().zip(ty.types_of_parts()).for_each(|(slot, ty)| declare(circuit, slot, ty))
            }
            _ => {}
        }
    }
    let mut circuit = Circuit::default();
    for (id, variable) in rules.variables.iter().enumerate() {
        declare(&mut circuit, rules.layout.slot(VariableId(id)), &variable.ty);
    }
    circuit
}

/// Puts a rule's name on a refusal.
fn named<T>(rule: &str, outcome: Evaluated<T>) -> Result<T, Refusal> {
    outcome.map_err(|stop| match stop {
        Abort::Refused(refusal) => Refusal { rule: Some(rule.into()), ..refusal },
        Abort::Fails => Refusal { span: Span::NOWHERE, rule: Some(rule.into()), reason: "it always fails" },
    })
}

/// When each player is the mover, and when finding that out fails.
fn turns(circuit: &mut Circuit, rules: &Rules) -> Evaluated<(Vec<Bit>, Bit)> {
    let mut evaluator = Evaluator::new(circuit, rules, None, Facts::default());
    let mover = match &rules.turns {
        Turns::Rotating(variable) => evaluator.variable(*variable)?,
        Turns::Rule(rule) => evaluator.call(rule, &[])?,
    };
    let mut whens = vec![Bit::FALSE; rules.players.members.len()];
    for (when, player) in evaluator.cases(&mover, &Type::Enum(rules.players.clone()), Span::NOWHERE)? {
        whens[player.int() as usize] = when;
    }
    Ok((whens, evaluator.take_fault()))
}

fn variant(circuit: &mut Circuit, rules: &Rules, player: Player, when: Bit) -> Result<GroundVariant, Refusal> {
    let facts = Facts::default().with(circuit, when);
    let mut evaluator = Evaluator::new(circuit, rules, Some(player), facts.clone());
    evaluator.stuck = Bit::FALSE;
    let over = named("end and win", evaluator.call_condition(&rules.over, &[]))?;
    let over_fault = evaluator.take_fault();
    let mut over_fault = circuit.unless_impossible(over_fault);
    let mut ending = named("end and win", ending(circuit, rules, player, &facts))?;
    if (over_fault, ending.fault) != (Bit::FALSE, Bit::FALSE) && cursors::never_fails(circuit, rules, player, &facts) {
        (over_fault, ending.fault) = (Bit::FALSE, Bit::FALSE);
    }
    let [chance, moves] = [true, false].map(|chance| actions::unroll_moves(circuit, rules, player, &facts, chance));
    Ok(GroundVariant { when, over, over_fault, chance: chance?, moves: moves?, ending })
}

fn ending(circuit: &mut Circuit, rules: &Rules, player: Player, facts: &Facts) -> Evaluated<GroundEnding> {
    let mut evaluator = Evaluator::new(circuit, rules, Some(player), facts.clone());
    evaluator.call_condition(&rules.over, &[])?;
    let mut winners = vec![Bit::FALSE; rules.players.members.len()];
    for (winner, rule) in winners.iter_mut().zip(rules.wins.iter().flatten()) {
        *winner = evaluator.call_condition(rule, &[])?;
    }
    let fault = evaluator.take_fault();
    let overflowed = evaluator.circuit.overflowed;
    let payoffs = payoffs(&mut evaluator, rules);
    let payoff_fault = evaluator.take_fault();
    let needs_moves = evaluator.reads_stuck;
    // Payoffs that overflow are left to general code, and are no reason to refuse the game.
    circuit.overflowed = overflowed;
    let [fault, payoff_fault] = [fault, payoff_fault].map(|fault| circuit.unless_impossible(fault));
    Ok(GroundEnding { winners, fault, payoffs, payoff_fault, needs_moves })
}

/// A payoff times [`PAYOFF_SCALE`], if that is always whole.
fn scaled_payoff(evaluator: &mut Evaluator, rule: &Function) -> Option<Number> {
    let payoff = evaluator.call(rule, &[]).ok()?;
    if let Some(number) = evaluator.number(&payoff) {
        return Some(evaluator.circuit.linear_combination([(number, PAYOFF_SCALE)]));
    }
    let scaled = |(condition, value): (Bit, Value)| {
        let scaled = value.rational() * Rational::from(PAYOFF_SCALE);
        Some((condition, i64::try_from(scaled.numerator()).ok().filter(|_| scaled.denominator().is_one())?))
    };
    let cases = evaluator.cases(&payoff, &rule.body.ty, rule.span).ok()?;
    Some(evaluator.circuit.weighted_sum(0, cases.into_iter().map(scaled).collect::<Option<Vec<_>>>()?))
}

/// Payoffs are counted in units of one part in this many, which covers the fractions that people write.
pub const PAYOFF_SCALE: i64 = 25_200;

/// Each player's payoff times [`PAYOFF_SCALE`], or `None` if the rules cannot be unrolled. The list is empty in a game
/// without `payoff`.
fn payoffs(evaluator: &mut Evaluator, rules: &Rules) -> Option<Vec<Number>> {
    let payoffs = rules.payoffs.iter().flatten().map(|rule| scaled_payoff(evaluator, rule));
    payoffs.collect::<Option<_>>().filter(|_| !evaluator.circuit.overflowed)
}
