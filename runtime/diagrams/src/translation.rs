//! A game or model as diagrams: what the compiler supplies, and the model checker uses.

use std::ops::Range;
use std::sync::Arc;

use dashu_int::UBig;
use ludex_game::formula::{Formula, Observable, Oracle, Pattern, Proposition, Quantity, Question};
use ludex_game::{Move, Player, Rational, Result};

use crate::{Assignment, Diagram, Effect, Judged, Meter, Space, Transitions, Variable, declined};

/// The values that a number takes, in ascending order, each with where it does.
pub type Levels = Vec<(Rational, Diagram)>;

/// Which bit of a state each variable stands for.
#[derive(Clone)]
pub struct Encoding {
    pub words: usize,
    /// The first variables stand for no bit. They are kept to record which events have happened.
    pub spare: Range<Variable>,
    /// The address of each of the other variables.
    pub addresses: Vec<usize>,
    /// Those variables, in the order by which worlds are sorted.
    pub priority: Vec<Variable>,
    /// The variables that only say whose turn it is.
    pub turn: Vec<Variable>,
}

impl Encoding {
    pub fn assignment(&self, state: &[u64]) -> Assignment {
        let bits = self.addresses.iter().map(|address| state[address / 64] >> (address % 64) & 1 == 1);
        self.spare.clone().map(|_| false).chain(bits).collect()
    }

    pub fn state(&self, assignment: &Assignment) -> Vec<u64> {
        let mut state = vec![0; self.words];
        for (address, value) in self.addresses.iter().zip(&assignment[self.spare.len()..]) {
            state[address / 64] |= u64::from(*value) << (address % 64);
        }
        state
    }
}

/// One step with all its arguments.
pub struct Action {
    /// Who makes it, in order. Nobody does if it is chance's.
    pub players: Vec<Player>,
    /// A move for each of them, or chance's one.
    pub moves: Vec<Move>,
    /// Where it can be made, if no rule has ended the game.
    pub guard: Diagram,
    pub effect: Effect,
}

/// How play goes on.
pub struct Dynamics {
    pub actions: Vec<Action>,
    /// All the actions together.
    pub transitions: Transitions,
    /// The game has ended in the union of these, which may be too large to build except among the positions.
    pub ends: Vec<Diagram>,
    /// The players who are on turn together, each group with where it is, if the game has not ended.
    pub turns: Vec<(Vec<Player>, Diagram)>,
    /// For each player, conditions of which one holds at an end if they have won. It is empty without a `win` rule.
    pub wins: Vec<Vec<Diagram>>,
    /// Where a rule may fail in deciding whether the game has ended, and who has won.
    pub end_faults: Diagram,
    /// Where a move may fail, if the game has not ended.
    pub move_faults: Diagram,
}

impl Dynamics {
    /// The members of a set where the game has not ended.
    pub fn live(&self, set: &Diagram) -> Result<Diagram> {
        self.ends.iter().try_fold(set.clone(), |rest, end| rest.without(end))
    }

    /// Where some player who passes the test is on turn, if the game has not ended.
    pub fn on_turn(&self, test: impl Fn(Player) -> bool) -> Result<Diagram> {
        let turns = self.turns.iter().filter(|(players, _)| players.iter().copied().any(&test));
        Diagram::any(turns.map(|(_, place)| place.clone()))
    }
}

/// What a model has in place of a start.
pub struct WorldRules {
    pub worlds: Diagram,
    /// Where a rule of the model fails: `worlds when`, or at a world a move, a view, a plausibility or a prior.
    pub faults: Diagram,
    /// It is empty for a player who finds all worlds equally plausible.
    pub plausibility: Vec<Levels>,
}

/// A value, as conditions that all agree at two positions just if the value does.
pub struct Observed {
    pub features: Vec<Diagram>,
    pub fails: Diagram,
}

/// An event with all its arguments.
pub struct Occurrence {
    pub event: Move,
    pub precondition: Diagram,
    pub effect: Effect,
    /// For each player, what they may perceive of it, and where.
    pub percepts: Vec<Vec<(Vec<u64>, Diagram)>>,
    pub plausibility: Levels,
}

/// A part of a formula that the compiler has made.
#[derive(Clone, Copy)]
pub enum Leaf<'a> {
    Proposition(&'a dyn Proposition),
    Question(&'a dyn Question),
    Observable(&'a dyn Observable),
    Quantity(&'a dyn Quantity),
}

/// The symbolic checker, as a leaf sees it.
pub trait SetOracle {
    /// How events have changed the state. The variables keep the values from before the first event.
    fn changes(&self) -> &Effect;

    fn extension(&self, formula: &Formula) -> Result<Judged>;

    /// The player's payoffs at the ends.
    fn payoffs(&self, player: Player) -> Result<Levels>;

    /// How many positions satisfy the formula, unless it fails at some.
    fn count(&self, formula: &Formula) -> Result<Option<UBig>>;

    /// Some position with its checker, at which to ask what is the same everywhere.
    fn sample(&self) -> Result<(Vec<u64>, Box<dyn Oracle>)>;
}

pub trait Translation: Send + Sync {
    fn space(&self) -> &Space;

    fn encoding(&self) -> &Encoding;

    fn dynamics(&self) -> &Dynamics;

    /// Present in a model.
    fn worlds(&self) -> Option<&WorldRules>;

    /// What the player sees, unless that is everything.
    fn view(&self, player: Player) -> Result<Option<Observed>>;

    /// The player's payoff and where it fails, if the game has a `payoff` rule.
    fn payoff(&self, player: Player) -> Result<Option<(Levels, Diagram)>>;

    /// The player's `prior` at a world, if the model has that rule.
    fn prior(&self, player: Player, world: &[u64]) -> Result<Option<Rational>>;

    fn judge(&self, leaf: Leaf, oracle: &dyn SetOracle) -> Result<Judged>;

    fn observe(&self, leaf: Leaf, oracle: &dyn SetOracle) -> Result<Observed>;

    /// The values of a number, and where it fails.
    fn levels(&self, leaf: Leaf, oracle: &dyn SetOracle) -> Result<(Levels, Diagram)>;

    /// Where each of these moves or events fits the pattern.
    fn select(&self, pattern: &dyn Pattern, moves: &[Move], oracle: &dyn SetOracle) -> Result<Vec<Judged>>;

    /// A model's events, in the order of their numbers, and where one of them fails.
    fn events(&self, oracle: &dyn SetOracle) -> Result<(Vec<Occurrence>, Diagram)>;
}

impl dyn Translation {
    /// The first member of a set, in the order by which worlds are sorted.
    pub fn first(&self, set: &Diagram) -> Result<Option<Assignment>> {
        let Encoding { priority, spare, .. } = self.encoding();
        let priority: Vec<_> = priority.iter().copied().chain(spare.clone()).collect();
        Ok(set.table()?.first(self.space().variables(), &priority))
    }

    /// What a player is paid at these ends.
    pub fn payoffs(&self, player: Player, ends: &Diagram) -> Result<Levels> {
        let levels = match self.payoff(player)? {
            Some((_, fails)) if fails.meets(ends)? => return Err(declined("a `payoff` that fails at some end")),
            Some((levels, _)) => levels,
            None if self.dynamics().wins.is_empty() => vec![(Rational::ZERO, Diagram::FULL)],
            None => {
                let winners = (0..self.dynamics().wins.len()).map(|winner| self.won_by_rule(winner, ends));
                let winners = winners.collect::<Result<Vec<_>>>()?;
                let (won, decided) = (winners[player].clone(), Diagram::any(winners)?);
                vec![(Rational::NEG_ONE, decided.without(&won)?), (Rational::ZERO, !decided), (Rational::ONE, won)]
            }
        };
        let levels = levels.into_iter().map(|(payoff, place)| Ok((payoff, place.and(ends)?)));
        Ok(levels.collect::<Result<Levels>>()?.into_iter().filter(|(_, place)| !place.is_empty()).collect())
    }

    /// Those of the ends where a player's `win` rule holds.
    pub fn won_by_rule(&self, player: Player, ends: &Diagram) -> Result<Diagram> {
        self.dynamics().wins[player].iter().try_fold(Diagram::EMPTY, |won, part| won.or(&part.and(ends)?))
    }
}

/// Translates a game when it is first needed.
pub trait Translator: Send + Sync {
    fn translate(&self, meter: &Arc<Meter>) -> Result<Arc<dyn Translation>>;
}
