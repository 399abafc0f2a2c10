//! Unrolls move declarations into actions.

use std::sync::Arc;

use ludex_game::{Player, Rational};
use ludex_ir::{Comparison, MoveRule, Rules, Type, Value};

use super::epilogues::{Epilogue, epilogue, finish_step};
use super::{Action, ActionList, Regions, named};
use crate::Refusal;
use crate::circuit::{Bit, Circuit, Facts};
use crate::symbolic::{Evaluated, Evaluator, OVER_BUDGET, Splits, Symbol, WORK_BUDGET, refuse};

/// The most actions that one actor may have.
const MAX_ACTIONS: usize = 4096;

/// A move with known arguments, and the condition under which it is legal if its body meets no false `require`.
struct Candidate {
    arguments: Vec<Value>,
    guard: Bit,
    weight: Option<Rational>,
}

/// The actions of chance or of the player, where the player is the mover.
pub fn unroll_moves(
    circuit: &mut Circuit,
    rules: &Rules,
    player: Player,
    facts: &Facts,
    chance: bool,
) -> Result<ActionList, Refusal> {
    let mut unroller =
        Unroller { rules, regions: Regions::new(rules), player, facts, epilogue: None, list: ActionList::default() };
    for rule in rules.moves.iter().filter(|rule| rule.chance == chance) {
        named(&format!("move {}", rule.name), unroller.unroll(circuit, rule))?;
    }
    Ok(unroller.list)
}

struct Unroller<'a> {
    rules: &'a Rules,
    regions: Regions,
    player: Player,
    facts: &'a Facts,
    /// That of the rule being unrolled.
    epilogue: Option<Arc<Epilogue>>,
    list: ActionList,
}

impl Unroller<'_> {
    fn unroll(&mut self, circuit: &mut Circuit, rule: &MoveRule) -> Evaluated<()> {
        let mut evaluator = Evaluator::new(circuit, self.rules, Some(self.player), self.facts.clone());
        let mut candidates = Vec::new();
        let allowed = rule.by.as_ref().map_or(Ok(Bit::TRUE), |by| evaluator.call_condition(by, &[]))?;
        evaluator.assuming(allowed, |evaluator| find_candidates(evaluator, rule, allowed, &[], &mut candidates))?;
        let fault = evaluator.take_fault();
        self.add_fault(circuit, fault);
        self.epilogue =
            if candidates.is_empty() { None } else { epilogue(circuit, self.rules, rule, self.player, self.facts)? };
        let before = circuit.work;
        for (done, candidate) in (1..).zip(&candidates) {
            self.add_actions(circuit, rule, candidate)?;
            // Give up as soon as the actions so far predict that all of them will pass the budget.
            let spent = circuit.work - before;
            if spent > WORK_BUDGET / 50
                && spent / done * candidates.len() * self.rules.players.members.len() > WORK_BUDGET
            {
                return refuse(rule.span, OVER_BUDGET);
            }
            if self.list.actions.len() > MAX_ACTIONS {
                return refuse(rule.span, "there are more than 4096 actions");
            }
        }
        Ok(())
    }

    fn add_fault(&mut self, circuit: &mut Circuit, fault: Bit) {
        let faults = circuit.disjuncts(fault).into_iter().filter(|fault| !circuit.is_impossible(*fault));
        self.list.faults.extend(faults);
    }

    /// Adds a move's actions, by running its body once for each choice of the addresses that it writes.
    fn add_actions(&mut self, circuit: &mut Circuit, rule: &MoveRule, candidate: &Candidate) -> Evaluated<()> {
        let Some(made) = rule.encode(&candidate.arguments) else { return Ok(()) };
        let failing = |guard| Action {
            made,
            guard,
            writes: Vec::new(),
            fault: Bit::TRUE,
            epilogue: None,
            weight: candidate.weight.clone(),
        };
        let mut runs = vec![Vec::new()];
        while let Some(choices) = runs.pop() {
            let facts = self.facts.with(circuit, candidate.guard);
            let chosen = choices.len();
            let mut evaluator = Evaluator::new(circuit, self.rules, Some(self.player), facts);
            evaluator.splits = Splits { is_allowed: true, choices, ..Splits::default() };
            evaluator.assuming(Bit::TRUE, |evaluator| self.make(evaluator, rule, &candidate.arguments))?;
            let fault = evaluator.take_fault();
            let Evaluator { splits, facts, written, required, .. } = evaluator;
            for depth in chosen..splits.widths.len() {
                runs.extend((1..splits.widths[depth]).rev().map(|case| [&splits.choices[..depth], &[case]].concat()));
                let guard = circuit.and([candidate.guard, splits.failures[depth]]);
                self.add_action(circuit, rule, failing(guard), &[], &Facts::default());
            }
            let guard = circuit.and(splits.conditions.into_iter().chain([candidate.guard]));
            let action = Action {
                writes: written.into_iter().collect(),
                fault,
                epilogue: self.epilogue.clone(),
                ..failing(guard)
            };
            self.add_action(circuit, rule, action, &required, &facts);
        }
        Ok(())
    }

    fn make(&self, evaluator: &mut Evaluator, rule: &MoveRule, arguments: &[Value]) -> Evaluated<()> {
        let end = self.epilogue.as_ref().map_or(rule.body.body.len(), |epilogue| epilogue.start);
        evaluator.run_part(&rule.body, arguments.iter().cloned().map(Symbol::Known).collect(), 0..end)?;
        if rule.chance || self.epilogue.is_some() { Ok(()) } else { finish_step(evaluator, self.rules, self.player) }
    }

    /// Simplifies an action by what its guard says, and keeps it if it can be legal.
    fn add_action(
        &mut self,
        circuit: &mut Circuit,
        rule: &MoveRule,
        mut action: Action,
        required: &[Bit],
        facts: &Facts,
    ) {
        if circuit.is_impossible(action.guard) {
            return;
        }
        let mut simplifier = facts.simplifier();
        action.fault = simplifier.bit(circuit, action.fault);
        let failing = circuit.and([action.guard, action.fault]);
        if circuit.is_impossible(failing) {
            action.fault = Bit::FALSE;
        } else if rule.requires {
            // With `require`, the body runs while moves are listed, so its fault is one of listing them.
            self.list.faults.push(failing);
        }
        let is_cell = |address| self.regions.plane(address).is_some();
        action.writes.retain_mut(|(address, value)| {
            *value = simplifier.bit(circuit, *value);
            if !is_cell(*address) {
                *value = circuit.normalise_cell_tests(*value, &is_cell);
            }
            *value != facts.look_up(circuit.input(*address))
        });
        action.guard = circuit.and(required.iter().copied().chain([action.guard]));
        if action.guard != Bit::FALSE {
            self.list.actions.push(action);
        }
    }
}

/// Extends `arguments` in every way that the domains allow, and adds each move whose guard may hold.
fn find_candidates(
    evaluator: &mut Evaluator,
    rule: &MoveRule,
    so_far: Bit,
    arguments: &[Value],
    candidates: &mut Vec<Candidate>,
) -> Evaluated<()> {
    let Some(parameter) = rule.parameters.get(arguments.len()) else {
        let guard = rule.guard.as_ref().map_or(Ok(Bit::TRUE), |guard| evaluator.call_condition(guard, arguments))?;
        if let Some((weighs, weight)) = evaluator.assuming(guard, |evaluator| weigh(evaluator, rule, arguments))? {
            let guard = evaluator.circuit.and([so_far, guard, weighs]);
            candidates.extend((guard != Bit::FALSE).then(|| Candidate {
                arguments: arguments.to_vec(),
                guard,
                weight,
            }));
        }
        return if candidates.len() > MAX_ACTIONS {
            refuse(rule.span, "there are more than 4096 actions")
        } else {
            Ok(())
        };
    };
    let known = arguments.iter().cloned().map(Symbol::Known).collect();
    for (condition, value) in evaluator.enter(&parameter.domain, known, Evaluator::distinct_values)? {
        let so_far = evaluator.circuit.and([so_far, condition]);
        let arguments = [arguments, &[value]].concat();
        evaluator.assuming(condition, |evaluator| find_candidates(evaluator, rule, so_far, &arguments, candidates))?;
    }
    Ok(())
}

/// Whether a move's weight is above 0, and the weight if it is known.
fn weigh(evaluator: &mut Evaluator, rule: &MoveRule, arguments: &[Value]) -> Evaluated<(Bit, Option<Rational>)> {
    let Some(function) = &rule.weight else { return Ok((Bit::TRUE, Some(Rational::ONE))) };
    let weight = evaluator.call(function, arguments)?;
    let ty: &Type = &function.body.ty;
    let zero = Symbol::Known(if *ty == Type::Rational { Rational::ZERO.into() } else { Value::Int(0) });
    let negative = evaluator.compare(Comparison::Less, (&weight, ty), (&zero, ty), function.span)?;
    evaluator.fail_if(negative)?;
    let positive = evaluator.compare(Comparison::Greater, (&weight, ty), (&zero, ty), function.span)?;
    Ok((positive, weight.known().map(Value::rational)))
}
