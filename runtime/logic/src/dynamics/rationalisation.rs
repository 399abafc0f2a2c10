//! Finds the preferences, or the beliefs, under which a player's given strategy is rational.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Behaviour, Conduct, Strategy};
use ludex_game::graph::Position;
use ludex_game::{Information, Move, Player, Rational, Result, Turn};
use rustc_hash::FxHashMap;

use crate::ModelChecker;
use crate::preference::Tastes;

const WORK: &str = "rationalising";

/// One move at each of some positions.
struct Steering(FxHashMap<Vec<u64>, Move>);

impl Behaviour for Steering {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        offers.extend(self.0.get(position).map(|made| (*made, Rational::ONE)));
        Ok(())
    }
}

impl ModelChecker {
    /// `paid` are the players whose payoffs are given.
    fn require_plain_tree(&self, mut paid: impl Iterator<Item = Player>) -> Result<()> {
        let (info, tastes) = (self.rules().info(), Tastes::of(self)?);
        if self.is_model() || info.information != Information::Perfect || info.simultaneous {
            return Err(Diagnostic::error(format!(
                "{WORK} needs a game of perfect information, with one mover at a time"
            ))
            .into());
        }
        if let Some(player) = paid.find(|player| tastes.ranks(*player)) {
            let message = format!("{WORK} needs payoffs for {}, who has `prefers`", info.players[player]);
            return Err(Diagnostic::error(message).into());
        }
        self.require_no_gaps()?;
        self.require_tree(WORK)
    }

    fn payoffs_at(&self, end: Position) -> Result<Vec<Rational>> {
        let mut payoffs = vec![Rational::ZERO; self.players().len()];
        self.rules().payoffs(self.graph()?.state(end), &mut payoffs).map(|()| payoffs)
    }

    /// The successor that the mover's strategy picks.
    fn choice(&self, position: Position, strategies: &[Strategy]) -> Result<Position> {
        let certain = self.odds(position, strategies)?.iter().find(|(_, chance)| chance.is_one()).map(|step| step.0);
        let several = |place| format!("{WORK} needs pure strategies, but there are several moves at {place}");
        certain.ok_or_else(|| self.trouble_at(position, several))
    }

    fn move_to(&self, position: Position, successor: Position) -> Result<Move> {
        let (steps, targets) = self.branches(position)?;
        Ok(steps.moves[targets.iter().position(|target| *target == successor).unwrap_or_default()])
    }

    /// Both moves as source.
    fn rivals(&self, position: Position, own: Position, rival: Position) -> Result<(String, String)> {
        let write = |successor| self.move_to(position, successor).map(|made| self.rules().write_move(made));
        Ok((write(own)?, write(rival)?))
    }

    /// The game with payoffs for the player under which the profile is subgame perfect.
    pub(super) fn rationalised(&self, player: Player, profile: &[Strategy]) -> Result<ModelChecker> {
        self.require_plain_tree(self.players().filter(|other| *other != player))?;
        self.profile(profile)?;
        let (graph, order) = (self.graph()?, self.bottom_up(WORK)?);
        // A bonus goes to all the ends below a position, and its value already counts it.
        let (mut values, mut bonuses) = (vec![Vec::new(); graph.len()], vec![Rational::ZERO; graph.len()]);
        for &position in order {
            let mut value = vec![Rational::ZERO; self.players().len()];
            match graph.turn(position) {
                Turn::End => {
                    value = self.payoffs_at(position)?;
                    value[player] = Rational::ZERO;
                }
                Turn::Player(mover) => {
                    let own = self.choice(position, profile)?;
                    let worth =
                        |successor: Position| -> &Rational { &Vec::as_slice(&values[successor as usize])[mover] };
                    let rivals = graph.successors().of(position).iter().copied().filter(|rival| *rival != own);
                    value.clone_from(&values[own as usize]);
                    match rivals.max_by_key(|rival| worth(*rival)) {
                        Some(rival) if mover == player && worth(rival) >= worth(own) => {
                            bonuses[own as usize] = worth(rival) - worth(own) + Rational::ONE;
                            value[player] += &bonuses[own as usize];
                        }
                        Some(rival) if worth(rival) > worth(own) => {
                            let (name, (own, rival)) =
                                (&self.rules().info().players[mover], self.rivals(position, own, rival)?);
                            return Err(self.trouble_at(position, |place| {
                                format!(
                                    "{name}'s strategy is no best reply at {place}: `{rival}` pays more than `{own}`"
                                )
                            }));
                        }
                        _ => {}
                    }
                }
                _ => {
                    for (successor, chance) in self.odds(position, &[])?.iter() {
                        value
                            .iter_mut()
                            .zip(&values[*successor as usize])
                            .for_each(|(sum, part)| *sum += chance * part);
                    }
                }
            }
            values[position as usize] = value;
        }
        for &position in order.iter().rev() {
            let above = bonuses[position as usize].clone();
            graph.successors().of(position).iter().for_each(|successor| bonuses[*successor as usize] += &above);
        }
        self.repaid(player, |end| Ok(bonuses[end as usize].clone()))
    }

    /// A strategy of the opponent against which the strategy's move here is best, given its own later moves.
    pub fn rationalising_belief(&self, strategy: &Strategy, position: &[u64]) -> Result<Strategy> {
        self.require_plain_tree([strategy.player].into_iter())?;
        let (graph, here, players) = (self.graph()?, self.number(position)?, &self.rules().info().players);
        if players.len() != 2 || graph.turn(here) != Turn::Player(strategy.player) {
            let name = &players[strategy.player];
            return Err(
                Diagnostic::error(format!("a belief belongs to a turn of {name}, in a game of two players")).into()
            );
        }
        let (bounds, opponent) = (self.bounds_below(strategy, here)?, 1 - strategy.player);
        let own = self.choice(here, std::slice::from_ref(strategy))?;
        let mut pending: Vec<_> = graph.successors().of(here).iter().map(|first| (*first, *first == own)).collect();
        let mut steering = FxHashMap::default();
        while let Some((node, is_kind)) = pending.pop() {
            let successors = graph.successors().of(node).iter().copied();
            let aim = match is_kind {
                true => successors.clone().max_by_key(|successor| &bounds[successor].1),
                false => successors.clone().min_by_key(|successor| &bounds[successor].0),
            };
            if let Some(aim) = aim.filter(|_| graph.turn(node) == Turn::Player(opponent)) {
                steering.insert(graph.state(node).to_vec(), self.move_to(node, aim)?);
            }
            pending.extend(successors.map(|successor| (successor, is_kind)));
        }
        Ok(Strategy {
            name: "belief".to_string(),
            player: opponent,
            conduct: Conduct::Found(Arc::new(Steering(steering))),
        })
    }

    /// The least and the most that following the strategy can pay, from each position at or below this one.
    fn bounds_below(&self, strategy: &Strategy, top: Position) -> Result<FxHashMap<Position, (Rational, Rational)>> {
        let (graph, mut order, mut done) = (self.graph()?, vec![top], 0);
        self.bottom_up(WORK)?;
        while let Some(&position) = order.get(done) {
            order.extend(graph.successors().of(position));
            done += 1;
        }
        let mut bounds: FxHashMap<Position, (Rational, Rational)> = FxHashMap::default();
        for &position in order.iter().rev() {
            let successors = graph.successors().of(position);
            let found = match graph.turn(position) {
                Turn::End => self
                    .payoffs_at(position)
                    .map(|paid| (paid[strategy.player].clone(), paid[strategy.player].clone()))?,
                Turn::Player(mover) if mover == strategy.player => {
                    let own = self.choice(position, std::slice::from_ref(strategy))?;
                    if let Some(rival) = successors.iter().find(|rival| bounds[rival].0 > bounds[&own].1) {
                        let (own, rival) = self.rivals(position, own, *rival)?;
                        return Err(self.trouble_at(position, |place| {
                            format!("no belief justifies `{own}` at {place}: every outcome of `{rival}` is better")
                        }));
                    }
                    bounds[&own].clone()
                }
                Turn::Player(_) => {
                    let each = successors.iter().map(|successor| bounds[successor].clone());
                    each.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1))).unwrap_or_default()
                }
                _ => self.odds(position, &[])?.iter().fold(
                    Default::default(),
                    |sum: (Rational, Rational), (to, chance)| {
                        (sum.0 + chance * &bounds[to].0, sum.1 + chance * &bounds[to].1)
                    },
                ),
            };
            bounds.insert(position, found);
        }
        Ok(bounds)
    }
}
