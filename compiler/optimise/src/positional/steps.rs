//! Unrolls each action together with all that follows it: the rest of the step, and the rules of the end.
//!
//! A test around the cell just played is unrolled for each action, where that cell is known. A test of the whole board
//! is unrolled just once for each move rule.

use std::collections::BTreeMap;
use std::rc::Rc;

use ludex_game::{Move, Player};
use ludex_ir::{Callee, Expr, ExprKind, Fragment, Function, Rules, Turns};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tails::Tail;
use crate::circuit::{Bit, Circuit, Facts, Number};
use crate::ground::{self, Action, Unroller};
use crate::symbolic::{Evaluator, Forecast};

/// The new value of each bit that may change.
pub type Writes = BTreeMap<usize, Bit>;

pub struct Step {
    pub player: Player,
    pub made: Move,
    pub guard: Bit,
    pub writes: Writes,
    pub fault: Bit,
    /// `None` if the action always fails.
    pub verdict: Option<Rc<Verdict>>,
}

/// What the last statements of a step do, and what the rules say of the position after it.
pub struct Verdict {
    pub writes: Writes,
    pub fault: Bit,
    /// That the turn has passed to the next player.
    pub rotates: Bit,
    pub over: Bit,
    /// For each player, their payoff times [`crate::PAYOFF_SCALE`]. In a game without `payoff`, 1 if they have won.
    pub results: Vec<Number>,
    pub result_fault: Bit,
}

pub struct Steps {
    pub all: Vec<Step>,
    /// The conditions under which listing the moves fails.
    pub faults: Vec<Bit>,
    /// Whether each step has a verdict of its own, which reads the state before the step. Otherwise the steps of a rule
    /// share one. That reads the board as the step leaves it, and everything else as it was before.
    pub is_local: bool,
    /// For each move rule, the statements that belong to the verdict.
    tails: Vec<Tail>,
}

/// How the steps write an address that is no part of the board, because several moves of one player write it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// All the steps of a player write the same, as they do to a count of the moves.
    Alike,
    Varying,
}

impl Steps {
    /// `whens` says when each player is the mover.
    pub fn unroll(circuit: &mut Circuit, rules: &Rules, whens: &[Bit]) -> Option<Steps> {
        let mut steps = Steps {
            all: Vec::new(),
            faults: Vec::new(),
            is_local: false,
            tails: rules.moves.iter().map(Tail::of).collect(),
        };
        let deadline = circuit.unrolling.deadline;
        for (player, when) in whens.iter().enumerate() {
            circuit.unrolling.deadline = deadline / whens.len() * (player + 1);
            let facts = Facts::default().with(circuit, *when);
            for (rule, tail) in rules.moves.iter().zip(&steps.tails) {
                let list = Unroller::new(rules, player, &facts).until(circuit, rule, tail.start).ok()?;
                steps.faults.extend(list.faults.into_iter().map(|fault| circuit.and([*when, fault])));
                steps.all.extend(list.actions.into_iter().map(|Action { made, guard, writes, fault, .. }| Step {
                    player,
                    made,
                    guard,
                    writes: writes.into_iter().collect(),
                    fault,
                    verdict: None,
                }));
            }
        }
        circuit.unrolling.deadline = deadline;
        let shared = steps.shared();
        steps.is_local = steps.need_own_verdicts(circuit, rules, &shared);
        steps.judge(circuit, rules, whens, &shared)?;
        (!circuit.overflowed).then_some(steps)
    }

    /// The steps that do not always fail.
    pub fn sound(&self) -> impl Iterator<Item = &Step> {
        self.all.iter().filter(|step| step.fault != Bit::TRUE)
    }

    pub fn shared(&self) -> FxHashMap<usize, Sharing> {
        let mut writers = FxHashMap::default();
        let mut shared = FxHashMap::default();
        for (step, address) in self.sound().flat_map(|step| step.writes.keys().map(move |address| (step, *address))) {
            if *writers.entry((step.player, address)).or_insert(step.made) != step.made {
                shared.insert(address, Sharing::Alike);
            }
        }
        for (address, sharing) in &mut shared {
            let mut values = FxHashMap::default();
            let is_alike = self.sound().all(|step| {
                let value = step.writes.get(address);
                *values.entry(step.player).or_insert(value) == value
            });
            *sharing = if is_alike { Sharing::Alike } else { Sharing::Varying };
        }
        shared
    }

    /// Whether what follows the actions reads anything but the board in which they differ.
    fn need_own_verdicts(&self, circuit: &mut Circuit, rules: &Rules, shared: &FxHashMap<usize, Sharing>) -> bool {
        let tails = self.tails.iter().map(|tail| &tail.procedure.body[..]);
        let statements = tails.chain(rules.resolve.iter().map(|resolve| &resolve.body[..])).flatten();
        let turns = if let Turns::Rule(rule) = &rules.turns { Some(rule) } else { None };
        let tests = rules.wins.iter().chain(&rules.payoffs).flatten().chain([&rules.over]).chain(turns);
        let code = statements.map(Fragment::Statement).chain(tests.map(|test| Fragment::Expr(&test.body)));
        let variables: FxHashSet<_> = Fragment::reachable(code)
            .filter_map(|node| match node {
                Fragment::Expr(Expr { kind: ExprKind::Variable(id), .. }) => Some(*id),
                _ => None,
            })
            .collect();
        let reads_varying = variables.into_iter().flat_map(|id| rules.layout.slot(id).scalars()).any(|(bits, _)| {
            let mut addresses =
                (0..bits.lanes).flat_map(|lane| (0..bits.width).map(move |bit| bits.address(lane, bit)));
            addresses.any(|address| shared.get(&address) == Some(&Sharing::Varying))
        });
        let alike: FxHashSet<Bit> = self.sound().flat_map(|step| alike(&step.writes, shared).into_values()).collect();
        reads_varying || !alike.into_iter().all(|value| circuit.reads_only(value, &|at| shared.contains_key(&at)))
    }

    fn judge(
        &mut self,
        circuit: &mut Circuit,
        rules: &Rules,
        whens: &[Bit],
        shared: &FxHashMap<usize, Sharing>,
    ) -> Option<()> {
        let mut forecast = Forecast::new(circuit, self.all.len());
        let wins = if self.is_local { wins_by_calls(rules) } else { rules.wins.clone().unwrap_or_default() };
        let mut by_rule = FxHashMap::<_, Rc<Verdict>>::default();
        for step in self.all.iter_mut().filter(|step| step.fault != Bit::TRUE) {
            let index = rules.rule_index(step.made);
            let tail = &self.tails[index];
            let verdict = if self.is_local {
                let facts = Facts::default().with(circuit, whens[step.player]).with(circuit, step.guard);
                let verdict = verdict(circuit, (rules, &wins), (tail, step.player), facts, step.writes.clone())?;
                forecast.advance(circuit, tail.procedure.span).ok()?;
                Rc::new(verdict)
            } else if let Some(known) = by_rule.get(&(index, step.player)) {
                known.clone()
            } else {
                // A rule for turns may read the board, which has changed since it was asked.
                let when = if let Turns::Rotating(_) = rules.turns { whens[step.player] } else { Bit::TRUE };
                let facts = Facts::default().with(circuit, when);
                let verdict =
                    verdict(circuit, (rules, &wins), (tail, step.player), facts, alike(&step.writes, shared))?;
                by_rule.entry((index, step.player)).or_insert(Rc::new(verdict)).clone()
            };
            for (address, value) in &verdict.writes {
                let is_known_to_verdict = self.is_local || shared.get(address) == Some(&Sharing::Alike);
                (step.writes.insert(*address, *value).is_none() || is_known_to_verdict).then_some(())?;
            }
            step.verdict = Some(verdict);
        }
        let shared = self.shared();
        let is_off_the_board = |verdict: &Rc<Verdict>| verdict.writes.keys().all(|at| shared.contains_key(at));
        by_rule.values().all(is_off_the_board).then_some(())
    }
}

fn alike(writes: &Writes, shared: &FxHashMap<usize, Sharing>) -> Writes {
    writes
        .iter()
        .filter(|write| shared.get(write.0) == Some(&Sharing::Alike))
        .map(|(at, value)| (*at, *value))
        .collect()
}

/// The `win` rules. One that is the same code as a function that the test for the end calls is replaced by that call,
/// so that it is unrolled only once.
fn wins_by_calls(rules: &Rules) -> Vec<Function> {
    fn calls(expr: &Expr) -> impl Iterator<Item = (&Expr, &Callee)> {
        Fragment::descendants([Fragment::Expr(expr)]).filter_map(|node| match node {
            Fragment::Expr(call @ Expr { kind: ExprKind::Call(callee, _), .. }) => Some((call, callee)),
            _ => None,
        })
    }
    // The text of a function gives only the names of those that it calls.
    let code = |function: &Function| {
        (format!("{function:?}"), calls(&function.body).map(|(_, callee)| callee.identity()).collect::<Vec<_>>())
    };
    let shared = |win: &Function| {
        let call = calls(&rules.over.body).find(|(_, callee)| code(callee.function()) == code(win));
        call.map_or_else(|| win.clone(), |(call, _)| Function { body: call.clone(), ..win.clone() })
    };
    rules.wins.iter().flatten().map(shared).collect()
}

fn verdict(
    circuit: &mut Circuit,
    (rules, wins): (&Rules, &[Function]),
    (tail, player): (&Tail, Player),
    facts: Facts,
    written: Writes,
) -> Option<Verdict> {
    let mut evaluator = Evaluator::new(circuit, rules, Some(player), facts);
    evaluator.written = written;
    evaluator.run(&tail.procedure, Vec::new()).ok()?;
    ground::finish_step(&mut evaluator, rules, player).ok()?;
    let step_fault = evaluator.take_fault();
    let Evaluator { facts, written, .. } = evaluator;

    let next = (player + 1) % rules.players.members.len();
    let mut evaluator = Evaluator::new(circuit, rules, Some(next), facts);
    evaluator.written = written;
    let rotates = ground::whens(&mut evaluator, rules).ok()?[next];
    let over = evaluator.call_condition(&rules.over, &[]).ok()?;
    let faults = [step_fault, evaluator.take_fault()];
    let results = match &rules.payoffs {
        Some(_) => ground::payoffs(&mut evaluator, rules)?,
        None => {
            let winners = ground::winners(&mut evaluator, rules, wins).ok()?;
            winners.into_iter().map(|wins| evaluator.circuit.weighted_sum(0, [(wins, 1)])).collect()
        }
    };
    let result_fault = evaluator.take_fault();
    Some(Verdict { writes: evaluator.written, fault: circuit.or(faults), rotates, over, results, result_fault })
}
