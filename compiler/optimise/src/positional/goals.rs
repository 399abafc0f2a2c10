//! Proves that no step fails, that a play ends just when its mover reaches a goal or the board is full, and that the
//! payoffs depend only on which of those happened.

use std::rc::Rc;

use ludex_game::Player;
use ludex_ir::read_bit;
use rustc_hash::FxHashSet;

use super::local::{self, LocalTest};
use super::recode::{IS_LAST, Known, Moment, Recoder};
use super::stacks::Model;
use super::steps::{Steps, Verdict};
use crate::circuit::{Bit, Circuit, Facts, Gate, Number, Rewriter, Substitution};
use crate::ground::enabling_flips;

/// The most cubes that one part of a goal may become.
pub const MAX_CUBES: usize = 64;

pub struct Goals {
    /// For each player, the test of their own cells that ends the game.
    pub tests: Vec<Bit>,
    /// The [`Verdict::results`] where each player has reached their goal, and last those where nobody has. `None` if
    /// that never happens.
    pub results: Vec<Option<Vec<i64>>>,
}

pub enum Failure {
    /// These addresses were taken for latches, and are none.
    Loose(Vec<usize>),
    NotProved,
}

fn require(holds: bool) -> Result<(), Failure> {
    if holds { Ok(()) } else { Err(Failure::NotProved) }
}

struct Prover<'a, 'm> {
    circuit: &'a mut Circuit,
    model: &'a mut Model<'m>,
    known: Known,
    /// Whether a full board is the only reason to have no move, even at an end.
    knows_stuck: bool,
    results: Vec<Option<Vec<i64>>>,
}

/// A verdict in terms of who owns the cells.
struct Recoded {
    /// That a rule ends the game, where the board is not full.
    over: Bit,
    results: Vec<Number>,
    /// Whether the step may fill the board.
    may_be_last: bool,
}

pub fn prove(circuit: &mut Circuit, model: &mut Model, steps: &Steps) -> Result<Goals, Failure> {
    let knows_stuck = steps.all.iter().all(|step| circuit.reads_only(step.guard, &|address| !model.is_latch(address)));
    let results = vec![None; model.players + 1];
    let mut prover = Prover { circuit, model, known: Known::default(), knows_stuck, results };
    let mut anywhere = recoder(prover.model, &mut prover.known, 0, Moment::Any);
    for fault in &steps.faults {
        let fault = anywhere.bit(prover.circuit, *fault);
        require(prover.circuit.is_impossible(fault))?;
    }
    let mut tests = Vec::new();
    let mut reasons = Vec::new();
    for player in 0..prover.model.players {
        let (test, others) = prover.goal(steps, player)?;
        tests.push(test);
        reasons.extend(others);
    }
    // What a player's step tests of the others' cells was false after their own steps, and is false at the start.
    let Prover { circuit, results, .. } = prover;
    let goals: FxHashSet<Bit> = tests.iter().flat_map(|test| circuit.disjuncts(*test)).collect();
    require(reasons.iter().all(|reason| goals.contains(reason)))?;
    let mut at_start = Rewriter::new(|circuit: &mut Circuit, gate| circuit.address(gate).map(|_| Bit::FALSE));
    require(tests.iter().all(|test| at_start.bit(circuit, *test) == Bit::FALSE))?;
    let tests = tests.into_iter().map(|test| circuit.disjuncts(test)).collect::<Vec<_>>();
    let tests = tests.into_iter().map(|reasons| {
        let normal: Vec<Bit> = reasons.into_iter().map(|reason| normalise(circuit, reason)).collect();
        circuit.or(normal)
    });
    Ok(Goals { tests: tests.collect(), results })
}

/// The test as a disjunction of cubes, if it has few.
fn normalise(circuit: &mut Circuit, test: Bit) -> Bit {
    let is_cube = circuit
        .conjuncts(test)
        .iter()
        .all(|part| !matches!(circuit.gate(*part), Gate::And(_) | Gate::Below(..) | Gate::Equal(..)));
    let Some(cubes) = (!is_cube).then(|| circuit.cubes(test, MAX_CUBES)).flatten() else { return test };
    let cubes: Vec<Bit> = cubes.into_iter().map(|cube| circuit.and(cube)).collect();
    circuit.or(cubes)
}

fn recoder<'a, 'm>(
    model: &'a mut Model<'m>,
    known: &'a mut Known,
    player: Player,
    moment: Moment,
) -> Rewriter<Recoder<'a, 'm>> {
    Rewriter::of(Recoder { model, known, player, moment, group: None, is_group: Default::default() })
}

/// Decides whether the step fills the board, and perhaps what `stuck` is.
fn settle(is_last: bool, stuck: Option<bool>) -> Rewriter<impl Substitution> {
    Rewriter::new(move |circuit: &mut Circuit, gate| match *circuit.gate(gate) {
        Gate::Input(IS_LAST) => Some(Bit::from(is_last)),
        Gate::Stuck => stuck.map(Bit::from),
        _ => None,
    })
}

impl Prover<'_, '_> {
    /// The player's goal, and the tests of other players' cells that are also made after this player's steps.
    fn goal(&mut self, steps: &Steps, player: Player) -> Result<(Bit, Vec<Bit>), Failure> {
        let mut local_tests = Vec::new();
        let mut shared: Vec<&Rc<Verdict>> = Vec::new();
        for stack in 0..self.model.stacks.len() {
            for depth in 0..self.model.stacks[stack].steps.len() {
                let step = &steps.all[self.model.stacks[stack].steps[depth][player]];
                let verdict = step.verdict.as_ref().ok_or(Failure::NotProved)?;
                let mut before = recoder(self.model, &mut self.known, player, Moment::Before(stack, depth));
                let [guard, fault] = [step.guard, step.fault].map(|bit| before.bit(self.circuit, bit));
                require(guard == Bit::TRUE && self.circuit.is_impossible(fault))?;
                if steps.is_local {
                    let recoded = recode(self.circuit, &mut before, verdict)?;
                    let group = before.substitution.group;
                    self.note_results(player, &recoded, recoded.over, &[])?;
                    local_tests.push(LocalTest { stack, test: recoded.over, group });
                } else if !shared.iter().any(|known| Rc::ptr_eq(known, verdict)) {
                    shared.push(verdict);
                }
            }
        }
        if steps.is_local {
            let goal = local::goal(self.circuit, self.model, player, &local_tests);
            return Ok((goal.ok_or(Failure::NotProved)?, Vec::new()));
        }
        let goals = shared.into_iter().map(|verdict| self.global_goal(player, verdict));
        let mut goals = goals.collect::<Result<Vec<_>, _>>()?;
        require(goals.iter().all(|goal| *goal == goals[0]))?;
        Ok(goals.swap_remove(0))
    }

    fn global_goal(&mut self, player: Player, verdict: &Verdict) -> Result<(Bit, Vec<Bit>), Failure> {
        let recoded = recode(self.circuit, &mut recoder(self.model, &mut self.known, player, Moment::After), verdict)?;
        let (mut own, mut others) = (Vec::new(), Vec::new());
        for reason in self.circuit.disjuncts(recoded.over) {
            let flips = enabling_flips(self.circuit, [reason]).ok_or(Failure::NotProved)?;
            let owners = flips.iter().map(|(address, _)| Some(self.model.ownership(*address)?.0 == player));
            let are_own = owners.collect::<Option<Vec<bool>>>().ok_or(Failure::NotProved)?;
            require(!are_own.contains(&true) || !are_own.contains(&false))?;
            if are_own.contains(&false) { &mut others } else { &mut own }.push(reason);
        }
        let goal = self.circuit.or(own);
        self.note_results(player, &recoded, goal, &others)?;
        Ok((goal, others))
    }

    /// Checks that the results are the same as those of other steps, where the goal is reached, and where the board is
    /// full without that. The bits in `denied` are false.
    fn note_results(&mut self, player: Player, recoded: &Recoded, goal: Bit, denied: &[Bit]) -> Result<(), Failure> {
        for (is_last, is_reached) in [(false, true), (true, true), (true, false)] {
            if (is_last && !recoded.may_be_last) || goal == Bit::from(!is_reached) {
                continue;
            }
            let mut facts = Facts::default().with(self.circuit, goal.negated_if(!is_reached));
            denied.iter().for_each(|reason| facts.assume(self.circuit, !*reason));
            let mut settled = settle(is_last, self.knows_stuck.then_some(is_last));
            let mut simplifier = facts.simplifier();
            let results = recoded.results.iter().map(|result| {
                // The goal may appear as a gate of its own only once the denied bits are gone.
                let result = settled.number(self.circuit, *result);
                let result = simplifier.number(self.circuit, result);
                let result = simplifier.number(self.circuit, result);
                self.circuit.value(result)
            });
            let results = results.collect::<Option<Vec<i64>>>().ok_or(Failure::NotProved)?;
            let noted = &mut self.results[if is_reached { player } else { self.model.players }];
            require(*noted.get_or_insert_with(|| results.clone()) == results)?;
        }
        Ok(())
    }
}

/// Recodes a verdict, and proves that nothing in it fails, that the turn passes, and that the latches hold.
fn recode(circuit: &mut Circuit, recoder: &mut Rewriter<Recoder>, verdict: &Verdict) -> Result<Recoded, Failure> {
    let over = recoder.bit(circuit, verdict.over);
    let over = settle(false, Some(false)).bit(circuit, over);
    let mut loose = Vec::new();
    for (&address, value) in &verdict.writes {
        if recoder.substitution.model.is_latch(address) {
            let changes = recoder.bit(circuit, value.negated_if(read_bit(recoder.substitution.model.start, address)));
            let too_early = [settle(false, None).bit(circuit, changes), !over];
            let too_early = circuit.and(too_early);
            loose.extend((!circuit.is_impossible(too_early)).then_some(address));
        }
    }
    if !loose.is_empty() {
        return Err(Failure::Loose(loose));
    }
    let [fault, result_fault, rotates] =
        [verdict.fault, verdict.result_fault, verdict.rotates].map(|bit| recoder.bit(circuit, bit));
    let ends = [over, circuit.input(IS_LAST)];
    let result_fault = [result_fault, circuit.or(ends)];
    let faults = [fault, circuit.and(result_fault), !rotates];
    require(faults.into_iter().all(|fault| circuit.is_impossible(fault)))?;
    let results = verdict.results.iter().map(|result| recoder.number(circuit, *result)).collect();
    let Recoder { model, player, moment, .. } = &recoder.substitution;
    let is_on_top = !matches!(*moment, Moment::Before(stack, depth) if depth + 1 < model.stacks[stack].steps.len());
    require(circuit.work < circuit.unrolling.deadline && !circuit.overflowed)?;
    Ok(Recoded { over, results, may_be_last: is_on_top && model.mover(model.cells - 1) == *player })
}
