//! Decides which parts of a rule are judged for all moves at once, and which only for the move that is tried.

use ludex_ir::{Expr, ExprKind, MoveRule, Parameter, Rules, conjuncts, enumerated_type, free_locals};

use super::Board;
use crate::Refusal;

/// The most choices of the arguments that a tail leaves open.
const MAX_CODES: u64 = 1 << 14;
/// A rule without a cell is listed if it has fewer moves than this, or more codes than that.
const MIN_WHOLE_MOVES: u64 = 24;
const MAX_WHOLE_CODES: u64 = 1024;

/// The last arguments and conjuncts of a rule. The codes of its rows leave these arguments out, and their moves are only
/// candidates.
#[derive(Clone)]
pub struct Tail {
    /// How many parameters, and how many conjuncts of the guard, come before it.
    pub parameters: usize,
    pub conjuncts: usize,
    /// How many codes its arguments have. Their domains are constants, which may leave some codes out.
    pub codes: u64,
    /// Why no sweep takes the whole rule, if one was tried.
    pub cause: Option<Refusal>,
}

impl Tail {
    /// The whole of a rule without a cell, if trying its moves at random is likely to be quicker than listing them. That
    /// is so on a board, where a piece has a few dozen moves and a good part of them is legal.
    pub fn whole(rules: &Rules, rule: &MoveRule) -> Option<Tail> {
        let codes = open_codes(rule, 0).filter(|codes| *codes <= MAX_WHOLE_CODES)?;
        let size = |parameter: &Parameter| match &parameter.domain.body.kind {
            ExprKind::Constant(values) => values.parts().len() as u64,
            _ => parameter.codes().unwrap_or(0),
        };
        let moves = rule.parameters.iter().map(size).fold(1, u64::saturating_mul);
        let is_on_board = Board::all(rules).iter().any(Board::has_geometry);
        (is_on_board && moves >= MIN_WHOLE_MOVES).then_some(Tail { parameters: 0, conjuncts: 0, codes, cause: None })
    }

    /// The ways to leave a part of a rule out of its rows, the least first. The rows take the argument that is a cell,
    /// and those that their conjuncts read.
    pub(super) fn all(rule: &MoveRule, board: &Board, is_anchored: bool, cause: &Refusal) -> Vec<Tail> {
        let whole = conjuncts_of(rule);
        let judged = schedule(rule, &whole);
        let domains: Vec<&Expr> = rule.parameters.iter().map(|parameter| &parameter.domain.body).collect();
        let has_cell = |chosen| is_anchored || Board::under(std::slice::from_ref(board), &domains[..chosen]).is_some();
        let tail = |conjuncts: usize| {
            let mut enough = (0..=domains.len()).filter(|chosen| judged[*chosen] >= conjuncts && has_cell(*chosen));
            let (parameters, codes) = enough.find_map(|chosen| Some((chosen, open_codes(rule, chosen)?)))?;
            let is_whole = (parameters, conjuncts) == (domains.len(), whole.len());
            (!is_whole).then(|| Tail { parameters, conjuncts, codes, cause: Some(cause.clone()) })
        };
        (0..=whole.len()).rev().filter_map(tail).collect()
    }
}

/// The number of codes of the arguments after so many, if they can be chosen blindly.
fn open_codes(rule: &MoveRule, chosen: usize) -> Option<u64> {
    let mut open = rule.parameters[chosen..].iter();
    let codes = open.try_fold(1u64, |codes, it| codes.checked_mul(it.codes().filter(|_| is_fixed(it))?));
    codes.filter(|codes| (1..=MAX_CODES).contains(codes))
}

/// Whether a parameter's domain is the same whatever the state and the other arguments, and so cannot fail.
fn is_fixed(parameter: &Parameter) -> bool {
    matches!(parameter.domain.body.kind, ExprKind::Constant(_)) || enumerated_type(&parameter.domain.body).is_some()
}

pub(super) fn conjuncts_of(rule: &MoveRule) -> Vec<&Expr> {
    rule.guard.iter().flat_map(|guard| conjuncts(&guard.body)).collect()
}

/// For each number of arguments, how many of the guard's first conjuncts can be judged once they are chosen. A conjunct
/// is never judged before a domain that may fail.
pub(super) fn schedule(rule: &MoveRule, conjuncts: &[&Expr]) -> Vec<usize> {
    let judged = |chosen: usize| {
        let is_ready = |conjunct: &&&Expr| free_locals([**conjunct]).iter().all(|local| local.0 < chosen);
        if rule.parameters[chosen..].iter().all(is_fixed) { conjuncts.iter().take_while(is_ready).count() } else { 0 }
    };
    (0..=rule.parameters.len()).map(judged).collect()
}
