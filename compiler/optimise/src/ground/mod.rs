//! Grounds a game: for each player as the mover, lists every action with its guard and effect as a circuit. The other
//! modules here prove things about the result.

mod actions;
mod change;
mod constant_sum;
mod cursors;
mod epilogues;
mod invariants;
mod lines;
mod omissions;
mod regions;
mod symmetry;
mod threats;

use std::sync::Arc;

pub use actions::{Unroller, numbered_moves};
pub use change::enabling_flips;
pub use constant_sum::constant_sum_of_payoffs;
pub use epilogues::{Epilogue, finish_step, independent_end};
use ludex_diagnostic::Span;
use ludex_game::{Game, Move, Player, Rational};
use ludex_ir::{Function, Rules, Slot, Turns, Type, Value, VariableId};
pub use omissions::Omission;
use omissions::Omitter;
pub use regions::Regions;
pub use threats::Threats;

use crate::Refusal;
use crate::circuit::{Bit, Circuit, Facts, Number};
use crate::symbolic::{Abort, Evaluated, Evaluator, OVERFLOWS, WORK_BUDGET};

/// A state of more words than this cannot be kept in registers, which is what makes masks quick.
const MAX_WORDS: usize = 32;
const MAX_PLAYERS: usize = 8;
const MAX_MOVE_RULES: usize = 1024;
/// How much work the test for the end may take, and so may the body of one move.
const PART_WORK: usize = 1_000_000;

pub struct GroundGame {
    pub(crate) rules: Arc<Rules>,
    pub(crate) circuit: Circuit,
    pub(crate) regions: Regions,
    /// One for each player as the mover.
    pub(crate) variants: Vec<GroundVariant>,
    /// When the rule for turns fails.
    pub(crate) turn_fault: Bit,
    pub(crate) start: Vec<u64>,
    /// For each word of the state, the bits that may be set.
    pub(crate) used_bits: Vec<u64>,
    /// Whether plays are scored by `payoff` rather than by their winners.
    pub(crate) has_payoffs: bool,
    pub omissions: Vec<Omission>,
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
    /// `general` is the same game. A few of its steps are tried if a term has to be left out.
    pub fn new(rules: Arc<Rules>, general: &dyn Game) -> Result<GroundGame, Refusal> {
        check_size(&rules)?;
        let mut circuit = circuit_for(&rules);
        let (whens, turn_fault) = named("turns", turns(&mut circuit, &rules))?;
        let mut omitter = Omitter::new(general);
        let mut variants = Vec::new();
        for (player, when) in whens.iter().enumerate() {
            // The variants are much alike, so one that passes its share of the budget shows that the game will.
            circuit.unrolling.deadline = WORK_BUDGET / whens.len() * (player + 1) + omitter.refunded();
            variants.push(variant(&mut circuit, &rules, &mut omitter, player, *when)?);
        }
        if circuit.overflowed {
            return Err(Refusal::of_game(OVERFLOWS));
        }
        Ok(GroundGame {
            regions: Regions::new(&rules),
            start: rules.start.clone(),
            used_bits: rules.layout.used_bits().to_vec(),
            has_payoffs: rules.payoffs.is_some(),
            omissions: omitter.omissions,
            rules,
            circuit,
            variants,
            turn_fault,
        })
    }

    /// Whether some term is left to general code. Nothing can then be proved of whole plays.
    pub fn is_partial(&self) -> bool {
        !self.omissions.is_empty()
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

pub fn check_size(rules: &Rules) -> Result<(), Refusal> {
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
pub fn circuit_for(rules: &Rules) -> Circuit {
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
pub fn turns(circuit: &mut Circuit, rules: &Rules) -> Evaluated<(Vec<Bit>, Bit)> {
    let mut evaluator = Evaluator::new(circuit, rules, None, Facts::default());
    Ok((whens(&mut evaluator, rules)?, evaluator.take_fault()))
}

/// When each player is the mover.
pub fn whens(evaluator: &mut Evaluator, rules: &Rules) -> Evaluated<Vec<Bit>> {
    let mover = match &rules.turns {
        Turns::Rotating(variable) => evaluator.variable(*variable)?,
        Turns::Rule(rule) => evaluator.call(rule, &[])?,
    };
    let mut whens = vec![Bit::FALSE; rules.players.members.len()];
    for (when, player) in evaluator.cases(&mover, &Type::Enum(rules.players.clone()), Span::NOWHERE)? {
        whens[player.int() as usize] = when;
    }
    Ok(whens)
}

/// When each player has won by these `win` rules, of which there may be none.
pub fn winners(evaluator: &mut Evaluator, rules: &Rules, wins: &[Function]) -> Evaluated<Vec<Bit>> {
    let mut winners = vec![Bit::FALSE; rules.players.members.len()];
    for (winner, rule) in winners.iter_mut().zip(wins) {
        *winner = evaluator.call_condition(rule, &[])?;
    }
    Ok(winners)
}

fn variant(
    circuit: &mut Circuit,
    rules: &Rules,
    omitter: &mut Omitter,
    player: Player,
    when: Bit,
) -> Result<GroundVariant, Refusal> {
    let facts = Facts::default().with(circuit, when);
    let (over, over_fault) = omitter.unroll(circuit, ("end and win", None), |circuit| {
        circuit.with_allowance(PART_WORK, |circuit| {
            let mut evaluator = Evaluator::new(circuit, rules, Some(player), facts.clone());
            evaluator.stuck = Bit::FALSE;
            Ok((evaluator.call_condition(&rules.over, &[])?, evaluator.take_fault()))
        })
    })?;
    let mut over_fault = circuit.unless_impossible(over_fault);
    omitter.check(circuit, when, &ActionList { actions: Vec::new(), faults: vec![over_fault] })?;
    let mut ending = omitter.unroll(circuit, ("end and win", None), |circuit| {
        circuit.with_allowance(2 * PART_WORK, |circuit| ending(circuit, rules, player, &facts))
    })?;
    if (over_fault, ending.fault) != (Bit::FALSE, Bit::FALSE) && cursors::never_fails(circuit, rules, player, &facts) {
        (over_fault, ending.fault) = (Bit::FALSE, Bit::FALSE);
    }
    let [chance, moves] = actions::unroll_moves(circuit, rules, omitter, (player, when))?;
    Ok(GroundVariant { when, over, over_fault, chance, moves, ending })
}

fn ending(circuit: &mut Circuit, rules: &Rules, player: Player, facts: &Facts) -> Evaluated<GroundEnding> {
    let mut evaluator = Evaluator::new(circuit, rules, Some(player), facts.clone());
    evaluator.call_condition(&rules.over, &[])?;
    let winners = winners(&mut evaluator, rules, rules.wins.as_deref().unwrap_or_default())?;
    let fault = evaluator.take_fault();
    let (overflowed, work) = (evaluator.circuit.overflowed, evaluator.circuit.work);
    let payoffs = payoffs(&mut evaluator, rules);
    let payoff_fault = evaluator.take_fault();
    let needs_moves = evaluator.reads_stuck;
    // Payoffs that overflow or pass the budget are left to general code, and are no reason to refuse the game.
    circuit.overflowed = overflowed;
    circuit.work = if payoffs.is_some() { circuit.work } else { work };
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
pub fn payoffs(evaluator: &mut Evaluator, rules: &Rules) -> Option<Vec<Number>> {
    let payoffs = rules.payoffs.iter().flatten().map(|rule| scaled_payoff(evaluator, rule));
    payoffs.collect::<Option<_>>().filter(|_| !evaluator.circuit.overflowed)
}
