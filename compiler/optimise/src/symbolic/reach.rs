//! Unrolls `reach` into a flood.
//!
//! A move that searches from the cell just played has a flood for each cell, and all of them run on the same graph. So
//! a graph is unrolled once, on an unknown board, and what each move has written is then put into its edges.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::mem::take;
use std::sync::Arc;

use ludex_game::Player;
use ludex_ir::{Clause, Expr, ExprKind, Fragment, Local, Value};

use super::values::MAX_CASES;
use super::{Evaluated, Evaluator, Symbol, refuse};
use crate::circuit::{Bit, Circuit, FloodGraph, Rewriter};

/// All the values that a `reach` could yield in some state, and the ways between them.
#[derive(Clone)]
pub struct Closure {
    /// Sorted.
    members: Arc<[Value]>,
    /// As in a [`FloodGraph`].
    edges: Vec<(usize, usize, Bit)>,
    /// When finding the successors of each member fails.
    faults: Vec<Bit>,
}

/// The address of a successor function, the mover, and the value of each of its constant terms that is known.
pub type ClosureKey = (usize, Option<Player>, Vec<Option<Value>>);

impl Evaluator<'_> {
    pub(super) fn reach(&mut self, start: &Expr, local: Local, successors: &Expr) -> Evaluated<Symbol> {
        let seeds = self.members_of(start)?;
        let Closure { members, edges, faults } = match self.shared_closure(&seeds, local, successors)? {
            Some(closure) => self.in_present_state(&closure),
            None => self.close(&seeds, local, successors)?,
        };
        let seeds = members.iter().map(|member| seeds.get(member).copied().unwrap_or(Bit::FALSE)).collect();
        let reached = self.circuit.reached(FloodGraph { seeds, edges });
        for (is_reached, fault) in reached.iter().zip(faults) {
            let fails = self.circuit.and([*is_reached, fault]);
            self.fail_if(fails)?;
        }
        Ok(Symbol::of_members(members.iter().cloned().zip(reached)))
    }

    fn members_of(&mut self, domain: &Expr) -> Evaluated<BTreeMap<Value, Bit>> {
        let symbol = self.symbol(domain)?;
        self.members(&symbol, &domain.ty, domain.span)
    }

    fn close(&mut self, seeds: &BTreeMap<Value, Bit>, local: Local, successors: &Expr) -> Evaluated<Closure> {
        let mut pending: Vec<Value> = seeds.keys().cloned().collect();
        let mut ways = BTreeMap::new();
        while let Some(member) = pending.pop() {
            if ways.len() > MAX_CASES {
                return refuse(successors.span, "`reach` may reach too many values to unroll");
            }
            if let Entry::Vacant(entry) = ways.entry(member.clone()) {
                self.bind(local, Symbol::Known(member));
                let (next, fault) = self.isolated(|evaluator| evaluator.members_of(successors))?;
                let next = next.unwrap_or_default();
                pending.extend(next.keys().cloned());
                entry.insert((next, fault));
            }
        }
        let members: Arc<[Value]> = ways.keys().cloned().collect();
        let edges = ways.values().enumerate().flat_map(|(from, (next, _))| {
            let members = &members;
            next.iter().map(move |(to, open)| (from, members.partition_point(|member| member < to), *open))
        });
        Ok(Closure { edges: edges.collect(), faults: ways.values().map(|way| way.1).collect(), members })
    }

    /// The closure on an unknown board, if the successors depend on nothing else that may differ between moves.
    fn shared_closure(
        &mut self,
        seeds: &BTreeMap<Value, Bit>,
        local: Local,
        successors: &Expr,
    ) -> Evaluated<Option<Arc<Closure>>> {
        // A term within a copy has no lasting address by which to find it again.
        if seeds.is_empty() || self.is_in_copy {
            return Ok(None);
        }
        let mut bound = bound_locals(successors);
        bound.push(local);
        let mut specialised = successors.clone();
        let mut key = (std::ptr::from_ref(successors).addr(), self.mover, Vec::new());
        if !self.in_copy(|evaluator| evaluator.fill_in_constants(&mut specialised, &bound, &mut key.2))?
            || !reads_only_boards(&specialised)
        {
            return Ok(None);
        }
        let has_seeds = |closure: &Arc<Closure>| seeds.keys().all(|seed| closure.members.binary_search(seed).is_ok());
        if let Some(known) = self.circuit.unrolling.closures.get(&key).filter(|known| known.iter().all(has_seeds)) {
            return Ok(known.clone());
        }
        let present = (take(&mut self.written), take(&mut self.facts), take(&mut self.calls));
        let closure = self.in_copy(|evaluator| evaluator.close(seeds, local, &specialised)).ok().map(Arc::new);
        (self.written, self.facts, self.calls) = present;
        self.circuit.unrolling.closures.insert(key, closure.clone());
        Ok(closure)
    }

    fn in_copy<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.is_in_copy = true;
        let result = work(self);
        self.is_in_copy = false;
        result
    }

    /// Replaces each term that reads no `bound` local with its value, where that is known, and notes those values.
    /// Says whether no other local is left.
    fn fill_in_constants(
        &mut self,
        expr: &mut Expr,
        bound: &[Local],
        noted: &mut Vec<Option<Value>>,
    ) -> Evaluated<bool> {
        let is_local = matches!(expr.kind, ExprKind::Local(_));
        let is_bound =
            |node| matches!(node, Fragment::Expr(Expr { kind: ExprKind::Local(it), .. }) if bound.contains(it));
        let is_constant = !Fragment::descendants([Fragment::Expr(expr)]).any(is_bound);
        if is_constant && (is_local || expr.ty.required().element().is_none()) {
            if let (Some(Symbol::Known(value)), Bit::FALSE) = self.isolated(|evaluator| evaluator.symbol(expr))? {
                noted.push(Some(value.clone()));
                expr.kind = ExprKind::Constant(value);
                return Ok(true);
            }
            noted.push(None);
        }
        let mut outcome = Ok(!(is_constant && is_local));
        expr.for_each_operand_mut(&mut |operand| {
            if let Ok(true) = outcome {
                outcome = ludex_ir::with_stack(|| self.fill_in_constants(operand, bound, noted));
            }
        });
        outcome
    }

    fn in_present_state(&mut self, closure: &Closure) -> Closure {
        let (written, facts) = (&self.written, &self.facts);
        let mut present = Rewriter::new(|circuit: &mut Circuit, gate| {
            circuit.address(gate).map(|address| written.get(&address).copied().unwrap_or_else(|| facts.look_up(gate)))
        });
        let edges = closure.edges.iter().map(|(from, to, open)| (*from, *to, present.bit(self.circuit, *open)));
        let edges = edges.filter(|edge| edge.2 != Bit::FALSE).collect();
        let faults = closure.faults.iter().map(|fault| present.bit(self.circuit, *fault)).collect();
        Closure { members: closure.members.clone(), edges, faults }
    }
}

fn bound_locals(expr: &Expr) -> Vec<Local> {
    let mut bound = Vec::new();
    for node in Fragment::descendants([Fragment::Expr(expr)]) {
        let Fragment::Expr(expr) = node else { continue };
        match &expr.kind {
            ExprKind::Let(local, ..) | ExprKind::Reach(_, local, _) => bound.push(*local),
            ExprKind::Comprehension(clauses, _) => bound.extend(clauses.iter().filter_map(|clause| match clause {
                Clause::For(local, _) | Clause::Let(local, _) => Some(*local),
                Clause::If(_) => None,
            })),
            _ => {}
        }
    }
    bound
}

/// Whether a term reads no part of the state but arrays, sets and lists.
fn reads_only_boards(expr: &Expr) -> bool {
    Fragment::reachable([Fragment::Expr(expr)]).all(|node| match node {
        Fragment::Expr(Expr { kind: ExprKind::Variable(_), ty, .. }) => ty.element().is_some(),
        node => !matches!(node, Fragment::Expr(Expr { kind: ExprKind::Stuck, .. })),
    })
}
