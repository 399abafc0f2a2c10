//! Turns what is found of a game's process back into the game's moves.

use ludex_diagnostic::Diagnostic;
use ludex_game::{Actor, Game, Limits, Move, Player, Rational, Result, Turn};

use crate::exploration::GameProcess;
use crate::skeleton::Node;
use crate::solution::Solution;

impl GameProcess {
    fn state(&self, node: Node) -> &[u64] {
        self.graph.state(self.position(node))
    }

    /// Fails, and shows a cycle that earns, unless best play from a node has a total.
    pub fn require_total(&self, game: &dyn Game, solution: &Solution, node: Node, limits: &Limits) -> Result<()> {
        let Some(lasso) = solution.lasso(&self.process, node, limits)? else { return Ok(()) };
        Err(lasso.error(game, "best play", |node| self.state(node), |(_, choice, _), step| step == choice)?)
    }

    /// The moves that give their mover her value, at a node that was asked for and where one player is on turn.
    pub fn best_moves(&self, game: &dyn Game, solution: &Solution, node: Node) -> Result<Vec<Move>> {
        let Turn::Player(mover) = self.graph.turn(self.position(node)) else { return Ok(Vec::new()) };
        let mut moves = Vec::new();
        game.moves(self.state(node), Actor::Player(mover), &mut moves)?;
        Ok(solution
            .best_choices(&self.process, node)
            .into_iter()
            .filter_map(|choice| moves.get(choice).copied())
            .collect())
    }

    /// One player's part in what is played at a state, which `choices` says of its node. Where the process has ended, or
    /// lacks the state, any move will do.
    pub fn offers(
        &self,
        game: &dyn Game,
        (state, player): (&[u64], Player),
        choices: impl FnOnce(Node) -> Vec<(usize, Rational)>,
        is_ally: impl Fn(Player) -> bool,
    ) -> Result<Vec<(Move, Rational)>> {
        let movers = game.turn(state)?.players();
        let Some(place) = movers.iter().position(|mover| mover == player) else { return Ok(Vec::new()) };
        let mut moves = Vec::new();
        game.moves(state, Actor::Player(player), &mut moves)?;
        let Some(node) = self.node(state).filter(|node| !self.process.movers[*node as usize].is_empty()) else {
            return Ok(moves.first().map(|first| (*first, Rational::ONE)).into_iter().collect());
        };
        let played: Vec<_> =
            choices(node).into_iter().map(|(choice, odds)| (self.process.moves_in(node, choice), odds)).collect();
        let mixes = |place: usize| played.iter().any(|(step, _)| step[place] != played[0].0[place]);
        if mixes(place)
            && movers.iter().enumerate().any(|(other, mover)| other != place && is_ally(mover) && mixes(other))
        {
            let message = format!("{} has no optimal strategy that can be played alone", game.info().players[player]);
            let note = "the value takes allies who move at once to share their random choices, which strategies cannot";
            return Err(Diagnostic::error(message).note(note).into());
        }
        let mut odds = vec![Rational::ZERO; moves.len()];
        played.iter().for_each(|(step, probability)| odds[step[place]] += probability);
        Ok(moves.into_iter().zip(odds).filter(|(_, odds)| !odds.is_zero()).collect())
    }
}
