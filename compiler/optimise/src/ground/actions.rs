//! Unrolls move declarations into actions.

use std::sync::Arc;

use ludex_game::{Player, Rational};
use ludex_ir::{Comparison, MoveRule, Rules, Type, Value};

use super::sequels::{Sequel, finish_step, sequel};
use super::{Action, Menu, Regions, named};
use crate::Refusal;
use crate::circuit::{Bit, Circuit, Facts};
use crate::symbolic::{Evaluator, OVER_BUDGET, Outcome, Splits, Symbol, WORK_BUDGET, refuse};

/// The most actions that one actor may have.
const MAX_ACTIONS: usize = 4096;

/// A move that is legal under a condition, as far as can be told without running its body.
struct Offer {
    arguments: Vec<Value>,
    guard: Bit,
    weight: Option<Rational>,
}

/// The actions of chance or of the player, where the player is the mover.
pub fn menu(
    circuit: &mut Circuit,
    rules: &Rules,
    player: Player,
    facts: &Facts,
    chance: bool,
) -> Result<Menu, Refusal> {
    let mut unroller =
        Unroller { rules, regions: Regions::new(rules), player, facts, sequel: None, menu: Menu::default() };
    for rule in rules.moves.iter().filter(|rule| rule.chance == chance) {
        named(&format!("move {}", rule.name), unroller.unroll(circuit, rule))?;
    }
    Ok(unroller.menu)
}

struct Unroller<'a> {
    rules: &'a Rules,
    regions: Regions,
    player: Player,
    facts: &'a Facts,
    /// Of the rule in hand.
    sequel: Option<Arc<Sequel>>,
    menu: Menu,
}

impl Unroller<'_> {
    fn unroll(&mut self, circuit: &mut Circuit, rule: &MoveRule) -> Outcome<()> {
        let mut evaluator = Evaluator::new(circuit, self.rules, Some(self.player), self.facts.clone());
        let mut offers = Vec::new();
        let allowed = rule.by.as_ref().map_or(Ok(Bit::TRUE), |by| evaluator.judge(by, &[]))?;
        evaluator.under(allowed, |evaluator| find_offers(evaluator, rule, allowed, &[], &mut offers))?;
        let fault = evaluator.take_fault();
        self.add_fault(circuit, fault);
        self.sequel =
            if offers.is_empty() { None } else { sequel(circuit, self.rules, rule, self.player, self.facts)? };
        let before = circuit.work;
        for (done, offer) in (1..).zip(&offers) {
            self.add_actions(circuit, rule, offer)?;
            // Giving up early keeps a game that is left to loops from waiting for nothing.
            let spent = circuit.work - before;
            if spent > WORK_BUDGET / 50 && spent / done * offers.len() * self.rules.players.members.len() > WORK_BUDGET
            {
                return refuse(rule.span, OVER_BUDGET);
            }
            if self.menu.actions.len() > MAX_ACTIONS {
                return refuse(rule.span, "there are more than 4096 actions");
            }
        }
        Ok(())
    }

    fn add_fault(&mut self, circuit: &mut Circuit, fault: Bit) {
        let faults = circuit.disjuncts(fault).into_iter().filter(|fault| !circuit.is_impossible(*fault));
        self.menu.faults.extend(faults);
    }

    /// Runs the body once for each choice of the places that it writes.
    fn add_actions(&mut self, circuit: &mut Circuit, rule: &MoveRule, offer: &Offer) -> Outcome<()> {
        let Some(made) = rule.encode(&offer.arguments) else { return Ok(()) };
        let failing = |guard| Action {
            made,
            guard,
            writes: Vec::new(),
            fault: Bit::TRUE,
            sequel: None,
            weight: offer.weight.clone(),
        };
        let mut runs = vec![Vec::new()];
        while let Some(choices) = runs.pop() {
            let (facts, chosen) = (self.facts.with(circuit, offer.guard), choices.len());
            let mut evaluator = Evaluator::new(circuit, self.rules, Some(self.player), facts);
            evaluator.splits = Splits { is_allowed: true, choices, ..Splits::default() };
            evaluator.under(Bit::TRUE, |evaluator| self.make(evaluator, rule, &offer.arguments))?;
            let fault = evaluator.take_fault();
            let Evaluator { splits, facts, written, required, .. } = evaluator;
            for depth in chosen..splits.widths.len() {
                runs.extend((1..splits.widths[depth]).rev().map(|case| [&splits.choices[..depth], &[case]].concat()));
                let guard = circuit.and([offer.guard, splits.failures[depth]]);
                self.add_action(circuit, rule, failing(guard), &[], &Facts::default());
            }
            let guard = circuit.and(splits.conditions.into_iter().chain([offer.guard]));
            let action =
                Action { writes: written.into_iter().collect(), fault, sequel: self.sequel.clone(), ..failing(guard) };
            self.add_action(circuit, rule, action, &required, &facts);
        }
        Ok(())
    }

    fn make(&self, evaluator: &mut Evaluator, rule: &MoveRule, arguments: &[Value]) -> Outcome<()> {
        let end = self.sequel.as_ref().map_or(rule.body.body.len(), |sequel| sequel.start);
        evaluator.run_part(&rule.body, arguments.iter().cloned().map(Symbol::Known).collect(), 0..end)?;
        if rule.chance || self.sequel.is_some() { Ok(()) } else { finish_step(evaluator, self.rules, self.player) }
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
            // The body is then part of the test for legality.
            self.menu.faults.push(failing);
        }
        let is_cell = |address| self.regions.plane(address).is_some();
        action.writes.retain_mut(|(address, value)| {
            *value = simplifier.bit(circuit, *value);
            if !is_cell(*address) {
                *value = circuit.spell_out(*value, &is_cell);
            }
            *value != facts.look_up(circuit.input(*address))
        });
        action.guard = circuit.and(required.iter().copied().chain([action.guard]));
        if action.guard != Bit::FALSE {
            self.menu.actions.push(action);
        }
    }
}

fn find_offers(
    evaluator: &mut Evaluator,
    rule: &MoveRule,
    so_far: Bit,
    arguments: &[Value],
    offers: &mut Vec<Offer>,
) -> Outcome<()> {
    let Some(parameter) = rule.parameters.get(arguments.len()) else {
        let guard = rule.guard.as_ref().map_or(Ok(Bit::TRUE), |guard| evaluator.judge(guard, arguments))?;
        if let Some((weighs, weight)) = evaluator.under(guard, |evaluator| weigh(evaluator, rule, arguments))? {
            let guard = evaluator.circuit.and([so_far, guard, weighs]);
            offers.extend((guard != Bit::FALSE).then(|| Offer { arguments: arguments.to_vec(), guard, weight }));
        }
        return if offers.len() > MAX_ACTIONS { refuse(rule.span, "there are more than 4096 actions") } else { Ok(()) };
    };
    let known = arguments.iter().cloned().map(Symbol::Known).collect();
    for (condition, value) in evaluator.enter(&parameter.domain, known, Evaluator::distinct_values)? {
        let (so_far, arguments) = (evaluator.circuit.and([so_far, condition]), [arguments, &[value]].concat());
        evaluator.under(condition, |evaluator| find_offers(evaluator, rule, so_far, &arguments, offers))?;
    }
    Ok(())
}

/// Whether a move's weight is above 0, and the weight if it is known.
fn weigh(evaluator: &mut Evaluator, rule: &MoveRule, arguments: &[Value]) -> Outcome<(Bit, Option<Rational>)> {
    let Some(function) = &rule.weight else { return Ok((Bit::TRUE, Some(Rational::ONE))) };
    let (weight, ty): (_, &Type) = (evaluator.call(function, arguments)?, &function.body.ty);
    let zero = Symbol::Known(if *ty == Type::Rational { Rational::ZERO.into() } else { Value::Int(0) });
    let negative = evaluator.compare(Comparison::Less, (&weight, ty), (&zero, ty), function.span)?;
    evaluator.fail_if(negative)?;
    let positive = evaluator.compare(Comparison::Greater, (&weight, ty), (&zero, ty), function.span)?;
    Ok((positive, weight.known().map(Value::rational)))
}
