//! Finds the preferences, or the beliefs, under which a player's given strategy is rational.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Behaviour, Conduct, Strategy};
use ludex_game::graph::Position;
use ludex_game::markov::add_scaled;
use ludex_game::{Information, Move, Player, Rational, Result, Turn, payoffs_at};
use rustc_hash::FxHashMap;

use super::restriction::with_payoffs;
use crate::ModelChecker;
use crate::models::preferences::Preferences;
use crate::models::probability::successor_odds;
use crate::models::structure::{bottom_up, error_at, numbered_steps, require_no_gaps, require_tree};
use crate::programs::strategies::bind_profile;

const WORK: &str = "rationalising";

/// One move at each of some positions.
struct FixedMoves(FxHashMap<Vec<u64>, Move>);

impl Behaviour for FixedMoves {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        offers.extend(self.0.get(position).map(|made| (*made, Rational::ONE)));
        Ok(())
    }
}

/// Fails unless this is a tree of perfect information with one mover at a time, in which the players in `paid` have
/// payoffs.
fn require_plain_tree(checker: &ModelChecker, mut paid: impl Iterator<Item = Player>) -> Result<()> {
    let info = checker.rules().info();
    let preferences = Preferences::of(checker)?;
    if checker.is_model() || info.information != Information::Perfect || info.simultaneous {
        return Err(
            Diagnostic::error(format!("{WORK} needs a game of perfect information, with one mover at a time")).into()
        );
    }
    if let Some(player) = paid.find(|player| preferences.ranks(*player)) {
        let message = format!("{WORK} needs payoffs for {}, who has `prefers`", info.players[player]);
        return Err(Diagnostic::error(message).into());
    }
    require_no_gaps(checker)?;
    require_tree(checker, WORK)
}

/// The successor that the mover's strategy picks.
fn chosen_successor(checker: &ModelChecker, position: Position, strategies: &[Strategy]) -> Result<Position> {
    let certain =
        successor_odds(checker, position, strategies)?.iter().find(|(_, chance)| chance.is_one()).map(|step| step.0);
    let several = |place| format!("{WORK} needs pure strategies, but there are several moves at {place}");
    certain.ok_or_else(|| error_at(checker, position, several))
}

fn move_to(checker: &ModelChecker, position: Position, successor: Position) -> Result<Move> {
    let (steps, targets) = numbered_steps(checker, position)?;
    Ok(steps.moves[targets.iter().position(|target| *target == successor).unwrap_or_default()])
}

/// The moves from a position to two of its successors, as they are written.
fn write_rival_moves(
    checker: &ModelChecker,
    position: Position,
    own: Position,
    rival: Position,
) -> Result<(String, String)> {
    let write = |successor| move_to(checker, position, successor).map(|made| checker.rules().write_move(made));
    Ok((write(own)?, write(rival)?))
}

/// The game with payoffs for the player under which the profile is subgame perfect.
pub(crate) fn rationalised(checker: &ModelChecker, player: Player, profile: &[Strategy]) -> Result<ModelChecker> {
    require_plain_tree(checker, checker.players().filter(|other| *other != player))?;
    bind_profile(checker, profile)?;
    let graph = checker.graph()?;
    let order = bottom_up(checker, WORK)?;
    // From the ends up, the player's chosen successor gets a bonus that makes it beat its rivals, and `values` includes
    // the bonuses so far. A second pass hands each bonus down to the ends below it.
    let mut values = vec![Vec::new(); graph.len()];
    let mut bonuses = vec![Rational::ZERO; graph.len()];
    for &position in order {
        let mut value = vec![Rational::ZERO; checker.players().len()];
        match graph.turn(position) {
            Turn::End => {
                value = payoffs_at(checker.rules(), graph.state(position))?;
                value[player] = Rational::ZERO;
            }
            Turn::Player(mover) => {
                let own = chosen_successor(checker, position, profile)?;
                let utility = |successor: Position| -> &Rational { &Vec::as_slice(&values[successor as usize])[mover] };
                let rivals = graph.successors().of(position).iter().copied().filter(|rival| *rival != own);
                value.clone_from(&values[own as usize]);
                match rivals.max_by_key(|rival| utility(*rival)) {
                    Some(rival) if mover == player && utility(rival) >= utility(own) => {
                        bonuses[own as usize] = utility(rival) - utility(own) + Rational::ONE;
                        value[player] += &bonuses[own as usize];
                    }
                    Some(rival) if utility(rival) > utility(own) => {
                        let name = &checker.rules().info().players[mover];
                        let (own, rival) = write_rival_moves(checker, position, own, rival)?;
                        return Err(error_at(checker, position, |place| {
                            format!("{name}'s strategy is no best reply at {place}: `{rival}` pays more than `{own}`")
                        }));
                    }
                    _ => {}
                }
            }
            _ => {
                for (successor, chance) in successor_odds(checker, position, &[])?.iter() {
                    add_scaled(&mut value, chance, &values[*successor as usize]);
                }
            }
        }
        values[position as usize] = value;
    }
    for &position in order.iter().rev() {
        let above = bonuses[position as usize].clone();
        graph.successors().of(position).iter().for_each(|successor| bonuses[*successor as usize] += &above);
    }
    with_payoffs(checker, player, |end| Ok(bonuses[end as usize].clone()))
}

/// A strategy of the opponent against which the strategy's move here is best, given its own later moves.
pub fn rationalising_belief(checker: &ModelChecker, strategy: &Strategy, position: &[u64]) -> Result<Strategy> {
    require_plain_tree(checker, [strategy.player].into_iter())?;
    let graph = checker.graph()?;
    let here = checker.number(position)?;
    let players = &checker.rules().info().players;
    if players.len() != 2 || graph.turn(here) != Turn::Player(strategy.player) {
        let name = &players[strategy.player];
        return Err(Diagnostic::error(format!("a belief belongs to a turn of {name}, in a game of two players")).into());
    }
    let bounds = bounds_below(checker, strategy, here)?;
    let opponent = 1 - strategy.player;
    let own = chosen_successor(checker, here, std::slice::from_ref(strategy))?;
    let mut pending: Vec<_> = graph.successors().of(here).iter().map(|first| (*first, *first == own)).collect();
    let mut moves = FxHashMap::default();
    while let Some((node, is_favourable)) = pending.pop() {
        let successors = graph.successors().of(node).iter().copied();
        let aim = match is_favourable {
            true => successors.clone().max_by_key(|successor| &bounds[successor].1),
            false => successors.clone().min_by_key(|successor| &bounds[successor].0),
        };
        if let Some(aim) = aim.filter(|_| graph.turn(node) == Turn::Player(opponent)) {
            moves.insert(graph.state(node).to_vec(), move_to(checker, node, aim)?);
        }
        pending.extend(successors.map(|successor| (successor, is_favourable)));
    }
    Ok(Strategy { name: "belief".to_string(), player: opponent, conduct: Conduct::Found(Arc::new(FixedMoves(moves))) })
}

/// The least and the most that following the strategy can pay, from each position at or below this one.
fn bounds_below(
    checker: &ModelChecker,
    strategy: &Strategy,
    top: Position,
) -> Result<FxHashMap<Position, (Rational, Rational)>> {
    let graph = checker.graph()?;
    let mut order = vec![top];
    let mut done = 0;
    bottom_up(checker, WORK)?;
    while let Some(&position) = order.get(done) {
        order.extend(graph.successors().of(position));
        done += 1;
    }
    let mut bounds: FxHashMap<Position, (Rational, Rational)> = FxHashMap::default();
    for &position in order.iter().rev() {
        let successors = graph.successors().of(position);
        let found = match graph.turn(position) {
            Turn::End => payoffs_at(checker.rules(), graph.state(position))
                .map(|paid| (paid[strategy.player].clone(), paid[strategy.player].clone()))?,
            Turn::Player(mover) if mover == strategy.player => {
                let own = chosen_successor(checker, position, std::slice::from_ref(strategy))?;
                if let Some(rival) = successors.iter().find(|rival| bounds[rival].0 > bounds[&own].1) {
                    let (own, rival) = write_rival_moves(checker, position, own, *rival)?;
                    return Err(error_at(checker, position, |place| {
                        format!("no belief justifies `{own}` at {place}: every outcome of `{rival}` is better")
                    }));
                }
                bounds[&own].clone()
            }
            Turn::Player(_) => {
                let each = successors.iter().map(|successor| bounds[successor].clone());
                each.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1))).unwrap_or_default()
            }
            _ => successor_odds(checker, position, &[])?.iter().fold(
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
