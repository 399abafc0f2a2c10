//! A checked `model`: its worlds, what its players make of them, and its moves and events.

use std::sync::Arc;

use ludex_game::Player;
use ludex_ir::{Enumeration, ExprKind, Fragment, Function, MoveRule, Rules, Type, Value, VariableId};

/// The variables, moves and views of a model are `rules`, whose start means nothing.
pub struct Model {
    pub rules: Arc<Rules>,
    pub worlds: Option<Function>,
    pub actual: Option<Function>,
    /// For each player.
    pub plausibility: Vec<Option<Function>>,
    pub prior: Vec<Option<Function>>,
    /// The same rules with the events as their moves, whose guards are queries.
    pub events: Arc<Rules>,
    /// The rules of its knowledge game: the events as the players' moves, with the model's `turns`, `end when`, `win`
    /// and `payoff`. The last three are queries too.
    pub game: Arc<Rules>,
}

/// Whether it matters who makes the move.
pub fn has_actor(rule: &MoveRule) -> bool {
    let domains = rule.parameters.iter().map(|parameter| &parameter.domain);
    let header = rule.guard.iter().chain(&rule.weight).chain(domains).map(|function| Fragment::Expr(&function.body));
    let is_mover = |node| matches!(node, Fragment::Expr(expr) if matches!(expr.kind, ExprKind::Mover));
    rule.by.is_some() || Fragment::reachable(header.chain(Fragment::block(&rule.body.body))).any(is_mover)
}

impl Model {
    /// The moves as rules that a game's engine can run, and for how many players they must be run.
    pub fn relations(&self) -> (Arc<Rules>, usize) {
        let mut rules = Rules::clone(&self.rules);
        rules.moves.iter_mut().for_each(|rule| (rule.chance, rule.weight) = (false, None));
        if rules.players.members.is_empty() {
            rules.players = Arc::new(Enumeration { name: "player".into(), members: vec![String::new()] });
            rules.variables[0].ty = Type::Enum(rules.players.clone());
        }
        let actors = if rules.moves.iter().any(has_actor) { rules.players.members.len() } else { 1 };
        (Arc::new(rules), actors)
    }

    /// Makes it a player's turn. In a world itself it is always the first player's.
    pub fn set_mover(rules: &Rules, state: &mut [u64], player: Player) {
        if !rules.players.members.is_empty() {
            rules.layout.slot(VariableId(0)).write(&rules.variables[0].ty, state, 0, &Value::Int(player as i64));
        }
    }
}
