//! Unrolls move declarations into actions.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_game::{Player, Rational};
use ludex_ir::{Comparison, Expr, ExprKind, Fragment, Function, MoveRule, Rules, Type, Value};

use super::epilogues::{Epilogue, epilogue, finish_step};
use super::omissions::Omitter;
use super::{Action, ActionList, PART_WORK, Regions, named};
use crate::Refusal;
use crate::circuit::{Bit, Circuit, Facts};
use crate::symbolic::{Evaluated, Evaluator, Forecast, Splits, Symbol, refuse, span_of};

/// The most actions that one actor may have.
const MAX_ACTIONS: usize = 4096;
const TOO_MANY: &str = "there are more than 4096 actions";

/// A move with known arguments, and the condition under which it is legal if its body meets no false `require`.
struct Candidate {
    arguments: Vec<Value>,
    guard: Bit,
    weight: Option<Rational>,
}

/// The actions of chance and those of the player, given when the player is the mover.
pub fn unroll_moves(
    circuit: &mut Circuit,
    rules: &Rules,
    omitter: &mut Omitter,
    (player, when): (Player, Bit),
) -> Result<[ActionList; 2], Refusal> {
    let facts = Facts::default().with(circuit, when);
    // Small rules come first, since a game that one of them rules out has then cost little.
    let mut by_size: Vec<&MoveRule> = rules.moves.iter().collect();
    by_size.sort_by_key(|rule| numbered_moves(rule));
    let mut unrolled = Vec::new();
    let mut counts = [0; 2];
    for rule in by_size {
        let name = format!("move {}", rule.name);
        let others = &mut counts[usize::from(rule.chance)];
        let attempt = |circuit: &mut Circuit| Unroller::new(rules, player, &facts).whole(circuit, rule, *others);
        // A body with `require` runs whenever moves are listed, so leaving a part of it out would not pay.
        let list = match rule.requires {
            true => named(&name, attempt(circuit))?,
            false => omitter.unroll(circuit, (&name, leading_tests(rule).map(|_| rule.span)), attempt)?,
        };
        omitter.check(circuit, when, &list)?;
        *others += list.actions.len();
        unrolled.push((rule, list));
    }
    unrolled.sort_by_key(|(rule, _)| rule.first);
    let mut lists = [ActionList::default(), ActionList::default()];
    for (rule, ActionList { actions, faults }) in unrolled {
        let list = &mut lists[usize::from(!rule.chance)];
        list.actions.extend(actions);
        list.faults.extend(faults);
    }
    Ok(lists)
}

/// How many tuples of arguments a rule has numbers for.
pub fn numbered_moves(rule: &MoveRule) -> u64 {
    rule.parameters.iter().fold(1, |count, parameter| count.saturating_mul(parameter.codes().unwrap_or(u64::MAX)))
}

/// Unrolls one move rule, where one player is the mover.
pub struct Unroller<'a> {
    rules: &'a Rules,
    regions: Regions,
    player: Player,
    facts: &'a Facts,
    epilogue: Option<Arc<Epilogue>>,
    /// Where to stop in the body, if the actions are not to finish their step.
    end: Option<usize>,
    list: ActionList,
}

impl<'a> Unroller<'a> {
    pub fn new(rules: &'a Rules, player: Player, facts: &'a Facts) -> Unroller<'a> {
        let (regions, list) = (Regions::new(rules), ActionList::default());
        Unroller { rules, regions, player, facts, epilogue: None, end: None, list }
    }

    /// The rule's actions, if they fit beside so many others.
    fn whole(mut self, circuit: &mut Circuit, rule: &MoveRule, others: usize) -> Evaluated<ActionList> {
        if let Some(tests) = leading_tests(rule).filter(|_| circuit.unrolling.left_out.contains(&rule.span)) {
            return self.leave_out(circuit, rule, tests);
        }
        let candidates = self.candidates(circuit, rule)?;
        if !candidates.is_empty() {
            let unroll = |circuit: &mut Circuit| epilogue(circuit, self.rules, rule, self.player, self.facts);
            self.epilogue = circuit.with_allowance(PART_WORK, unroll)?;
        }
        self.end = self.epilogue.as_ref().map(|epilogue| epilogue.start);
        self.unroll(circuit, rule, &candidates, MAX_ACTIONS.saturating_sub(others))
    }

    /// Actions that run just the statements before `end`.
    pub fn until(mut self, circuit: &mut Circuit, rule: &MoveRule, end: usize) -> Evaluated<ActionList> {
        self.end = Some(end);
        let candidates = self.candidates(circuit, rule)?;
        self.unroll(circuit, rule, &candidates, MAX_ACTIONS)
    }

    /// No actions, and a fault wherever the rule may have a legal move.
    fn leave_out(mut self, circuit: &mut Circuit, rule: &MoveRule, tests: Function) -> Evaluated<ActionList> {
        let mut evaluator = Evaluator::new(circuit, self.rules, Some(self.player), self.facts.clone());
        let allowed = rule.by.as_ref().map_or(Ok(Bit::TRUE), |by| evaluator.call_condition(by, &[]))?;
        evaluator.assuming(allowed, |evaluator| {
            let may_be_legal = evaluator.call_condition(&tests, &[])?;
            evaluator.fail_if(may_be_legal)
        })?;
        self.list.faults.push(evaluator.take_fault());
        Ok(self.list)
    }

    fn candidates(&mut self, circuit: &mut Circuit, rule: &MoveRule) -> Evaluated<Vec<Candidate>> {
        let mut evaluator = Evaluator::new(circuit, self.rules, Some(self.player), self.facts.clone());
        let mut candidates = Vec::new();
        let allowed = rule.by.as_ref().map_or(Ok(Bit::TRUE), |by| evaluator.call_condition(by, &[]))?;
        evaluator.assuming(allowed, |evaluator| find_candidates(evaluator, rule, allowed, &[], &mut candidates))?;
        let fault = evaluator.take_fault();
        self.add_fault(circuit, fault, rule.span)?;
        Ok(candidates)
    }

    fn unroll(
        mut self,
        circuit: &mut Circuit,
        rule: &MoveRule,
        candidates: &[Candidate],
        room: usize,
    ) -> Evaluated<ActionList> {
        let mut forecast = Forecast::new(circuit, candidates.len());
        for candidate in candidates {
            circuit.with_allowance(PART_WORK, |circuit| self.add_actions(circuit, rule, candidate))?;
            forecast.advance(circuit, rule.span)?;
            if self.list.actions.len() > room {
                return refuse(rule.span, TOO_MANY);
            }
        }
        Ok(self.list)
    }

    fn add_fault(&mut self, circuit: &mut Circuit, fault: Bit, span: Span) -> Evaluated<()> {
        let faults = circuit.disjuncts(fault);
        let mut forecast = Forecast::new(circuit, faults.len());
        for fault in faults {
            self.list.faults.extend((!circuit.is_impossible(fault)).then_some(fault));
            forecast.advance(circuit, span)?;
        }
        Ok(())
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
        let body = &rule.body.body[..self.end.unwrap_or(rule.body.body.len())];
        let arguments = arguments.iter().cloned().map(Symbol::Known).collect();
        evaluator
            .unless_left_out(span_of(body), |evaluator| evaluator.run_part(&rule.body, arguments, 0..body.len()))?;
        if rule.chance || self.end.is_some() { Ok(()) } else { finish_step(evaluator, self.rules, self.player) }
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
        let is_whole = self.end.is_none() || self.epilogue.is_some();
        action.writes.retain_mut(|(address, value)| {
            *value = simplifier.bit(circuit, *value);
            if is_whole && !is_cell(*address) {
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

/// The first conjuncts of the rule's guard that need no arguments, if it has some and its domains cannot fail. Where
/// they are false, the rule does nothing.
fn leading_tests(rule: &MoveRule) -> Option<Function> {
    let is_constant = |expr: &Expr| matches!(expr.kind, ExprKind::Constant(_) | ExprKind::Every);
    let is_plain = |domain: &Expr| match &domain.kind {
        ExprKind::Range(low, high) => is_constant(low) && is_constant(high),
        _ => is_constant(domain),
    };
    let guard = rule.guard.as_ref().filter(|_| rule.parameters.iter().all(|it| is_plain(&it.domain.body)))?;
    let is_argument =
        |node| matches!(node, Fragment::Expr(Expr { kind: ExprKind::Local(local), .. }) if local.0 < guard.parameters);
    let conjuncts = if let ExprKind::And(all) = &guard.body.kind { all } else { std::slice::from_ref(&guard.body) };
    let leading = conjuncts.iter().take_while(|test| !Fragment::descendants([Fragment::Expr(test)]).any(is_argument));
    let leading = Some(leading.cloned().collect::<Vec<_>>()).filter(|leading| !leading.is_empty())?;
    let body = Expr { kind: ExprKind::And(leading), ty: Type::Bool, span: guard.body.span };
    Some(Function { body, ..guard.clone() })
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
        return if candidates.len() > MAX_ACTIONS { refuse(rule.span, TOO_MANY) } else { Ok(()) };
    };
    let known = arguments.iter().cloned().map(Symbol::Known).collect();
    let values = evaluator.enter(&parameter.domain, known, Evaluator::distinct_values)?;
    let mut forecast = Forecast::new(evaluator.circuit, values.len());
    for (condition, value) in values {
        let so_far = evaluator.circuit.and([so_far, condition]);
        let arguments = [arguments, &[value]].concat();
        evaluator.assuming(condition, |evaluator| find_candidates(evaluator, rule, so_far, &arguments, candidates))?;
        forecast.advance(evaluator.circuit, rule.span)?;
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
