//! Applies a game's `win`, `end when` and `payoff` rules to the nodes of its tree.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::{NodeId, PlayerSet, Rational, Result};
use ludex_grammar::ast::{self, RuleKind};
use ludex_ir::{Context, Host, Type, Value};

use super::DeclaredGame;
use super::clauses::EndRules;
use crate::elaborate::{Checked, Elaborator, Role};
use crate::quote::{Operator, Quote};

/// Says which of the tree's propositions hold at a node. A rule can ask nothing else.
struct NodeHost(NodeId);

impl Host for NodeHost {
    fn ask(&self, _question: usize, arguments: &[Value], _state: &[u64], span: Span) -> Result<Value> {
        match arguments.first().and_then(Quote::inside).map(|quote| &quote.operator) {
            Some(Operator::Marked(nodes)) => Ok(Value::Bool(nodes.binary_search(&self.0).is_ok())),
            _ => Err(Diagnostic::error("a query cannot stand in a rule").at(span).into()),
        }
    }
}

impl DeclaredGame<'_> {
    /// The rules that judge the tree's nodes, if the game has any.
    pub fn tree_ending(&self, cx: &mut Elaborator, tree: &ast::Tree) -> Checked<Option<EndRules>> {
        if self.members.ends.is_empty()
            && self.members.clause(RuleKind::Win).or(self.members.clause(RuleKind::Payoff)).is_none()
        {
            return Ok(None);
        }
        let leaves = tree.nodes.iter().rev().zip(0..).filter(|(node, _)| node.branches.is_none());
        let leaves: Arc<[NodeId]> = leaves.map(|(_, id)| id).collect();
        let at_leaf = |cx: &mut Elaborator| cx.quote(Operator::Marked(leaves), Vec::new(), Type::Bool, Span::NOWHERE);
        let stuck = cx.in_role(Role::Query, at_leaf)?;
        self.ending(cx, &stuck).map(Some)
    }
}

/// The payoffs at a node, if the rules end the game there or say what a leaf pays.
pub(crate) fn verdict(
    cx: &mut Elaborator,
    ending: &EndRules,
    node: NodeId,
    is_leaf: bool,
    players: usize,
) -> Checked<Option<Vec<Rational>>> {
    let context = Context { position: None, host: Some(&NodeHost(node)), limits: &cx.ir.limits };
    judge(context, ending, is_leaf, players).or_else(|error| cx.fail(error.into_diagnostic()))
}

fn judge(context: Context, ending: &EndRules, is_leaf: bool, players: usize) -> Result<Option<Vec<Rational>>> {
    if !is_leaf && !context.call(&ending.over, &[])?.is_true() {
        return Ok(None);
    }
    let mut payoffs = vec![Rational::ZERO; players];
    match (&ending.payoffs, &ending.wins) {
        (Some(rules), _) => {
            payoffs = rules.iter().map(|rule| Ok(context.call(rule, &[])?.rational())).collect::<Result<_>>()?;
        }
        (None, Some(rules)) => {
            let wins = rules.iter().map(|rule| Ok(context.call(rule, &[])?.is_true())).collect::<Result<Vec<_>>>()?;
            (0..players).filter(|player| wins[*player]).collect::<PlayerSet>().write_payoffs(&mut payoffs);
        }
        (None, None) if is_leaf => return Ok(None),
        (None, None) => {}
    }
    Ok(Some(payoffs))
}
