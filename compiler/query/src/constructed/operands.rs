//! Reads the variables of the games that a game is made of.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_game::constructed::Operand;
use ludex_game::{Game, Result};
use ludex_ir::{Context, Expr, Rules, Value};

use crate::evaluator::{QueryHost, fault};

fn operand<'g>(game: &'g dyn Game, side: Option<usize>, state: &[u64], span: Span) -> Result<Operand<'g>> {
    let operand = game.annotations().map_or(Ok(None), |annotations| annotations.operand(side, state))?;
    operand.ok_or_else(|| fault(span, "this variable belongs to another game"))
}

/// The game that these sides lead to, and its part of the state with all that follows.
fn descend<'a>(game: &'a dyn Game, state: &'a [u64], path: &[usize], span: Span) -> Result<(&'a dyn Game, &'a [u64])> {
    path.iter().try_fold((game, state), |(game, state), side| {
        operand(game, Some(*side), state, span).map(|operand| (operand.game, &state[operand.offset..]))
    })
}

impl QueryHost<'_> {
    /// The value of a variable or a proposition of the operand at `path`, whose rules these are.
    pub fn read_operand(&self, path: &[usize], rules: Option<&Arc<Rules>>, read: &Expr, span: Span) -> Result<Value> {
        let (position, oracle) = self.point(span)?;
        let whole = oracle.game();
        let (_, state) = descend(&*whole, position, path, span)?;
        let host = QueryHost { shared: self.shared, point: Some((state, oracle)) };
        let position = rules.map(|rules| (&**rules, &state[..rules.layout.words()]));
        Context { position, host: Some(&host), limits: &self.shared.limits }.evaluate(read)
    }

    /// Whether play has come to the right one of the two games at `path`.
    pub fn plays_right(&self, path: &[usize], span: Span) -> Result<Value> {
        let (position, oracle) = self.point(span)?;
        let whole = oracle.game();
        let (game, state) = descend(&*whole, position, path, span)?;
        Ok(Value::Bool(operand(game, None, state, span)?.side == 1))
    }
}
