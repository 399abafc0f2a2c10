//! The `Game` trait and the small values that it speaks in.

use crate::constructed::{Annotations, Referee, RoundsLeft};
use crate::{
    Board, Earnings, Limits, Player, PlayerSet, Random, Rational, Result, StepSummary, Steps, Symmetry, Tactics, Tally,
    expand_by_steps, list_steps, play_out_by_steps,
};

/// A move with its arguments. The number means the same at every position of its game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Move(pub u64);

/// Who makes a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Actor {
    Chance,
    Player(Player),
}

/// What happens next at a position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Turn {
    #[default]
    End,
    Chance,
    Player(Player),
    /// Two or more players move at once.
    Players(PlayerSet),
}

impl Turn {
    #[inline]
    pub fn of(players: PlayerSet) -> Turn {
        match players.iter().next() {
            None => Turn::End,
            Some(only) if players == PlayerSet::only(only) => Turn::Player(only),
            Some(_) => Turn::Players(players),
        }
    }

    /// The players on turn: none at the end and at chance's turn.
    pub fn players(self) -> PlayerSet {
        match self {
            Turn::End | Turn::Chance => PlayerSet::default(),
            Turn::Player(player) => PlayerSet::only(player),
            Turn::Players(players) => players,
        }
    }

    /// Who makes the moves of a step here, in the step's order.
    pub fn actors(self) -> impl Iterator<Item = Actor> {
        (self == Turn::Chance).then_some(Actor::Chance).into_iter().chain(self.players().iter().map(Actor::Player))
    }
}

/// How plays are valued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scoring {
    /// Payoffs follow from [`Game::winners`] by [`PlayerSet::payoff`].
    Winners,
    Payoffs,
    /// The game has [`Game::earnings`] along the way, and [`Game::payoffs`] fails.
    Earnings,
}

/// Where information sets come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Information {
    /// Nothing is hidden, except the moves of one simultaneous step from each other.
    Perfect,
    /// Players remember their [`Game::percepts`].
    Perceived,
    /// Players know only their present [`Game::view`].
    Viewed,
}

/// What is known of a game without playing it.
#[derive(Clone, Debug)]
pub struct Info {
    pub players: Vec<String>,
    /// The bits that a state may set, word by word. There is at least one word.
    pub used_bits: Vec<u64>,
    pub scoring: Scoring,
    pub information: Information,
    /// False if chance never moves.
    pub chance: bool,
    /// False if several players are never on turn together.
    pub simultaneous: bool,
}

impl Info {
    /// The length of every state.
    pub fn words(&self) -> usize {
        self.used_bits.len()
    }
}

/// A game as a state machine. A state is a fixed number of words, and equal words are the same position.
///
/// The required methods take one step at a time. The provided ones work in bulk, and an engine overrides them with
/// compiled loops. A method fails when a rule does, with the state on the error, or when a limit is reached.
pub trait Game: Send + Sync {
    fn info(&self) -> &Info;

    fn start(&self) -> &[u64];

    fn turn(&self, state: &[u64]) -> Result<Turn>;

    /// Appends the legal moves of an actor who is on turn, in the language's order. There is at least one.
    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()>;

    /// The weight of a legal chance move. Probabilities are proportional to weights.
    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational>;

    /// Writes the state after a step, which is one legal move for each of [`Turn::actors`].
    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()>;

    /// The players for whom `win(p)` holds at an end.
    fn winners(&self, end: &[u64]) -> Result<PlayerSet>;

    /// Writes what a play that has come to this end is worth to each player. It fails under [`Scoring::Earnings`].
    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()>;

    /// The move as it is written in source, such as `take(2, 3)`.
    fn write_move(&self, written: Move) -> String;

    /// Under [`Information::Perceived`], appends to each player's list what they perceive of a step. Equal words are
    /// equal percepts, and no words are no percept. Whose turn follows, and whether the game ends, is not included.
    fn percepts(&self, _state: &[u64], step: &[Move], percepts: &mut [Vec<u64>]) -> Result<()> {
        for percept in percepts {
            percept.extend(step.iter().map(|made| made.0));
        }
        Ok(())
    }

    /// Under [`Information::Viewed`], appends words that are equal if and only if the player's views are.
    fn view(&self, state: &[u64], _player: Player, view: &mut Vec<u64>) -> Result<()> {
        view.extend_from_slice(state);
        Ok(())
    }

    /// Whether the player's memory at `state` begins with their memory at `earlier`, if positions hold memories.
    fn remembers(&self, _player: Player, _state: &[u64], _earlier: &[u64]) -> Option<bool> {
        None
    }

    /// Replaces `steps` with the turn at `state`, and every step from it with its successor, in the language's order.
    fn steps(&self, state: &[u64], steps: &mut Steps) -> Result<()> {
        list_steps(self, state, steps)
    }

    /// For each of the states laid end to end, appends its summary, and the successor of every step in any order.
    fn expand(&self, states: &[u64], summaries: &mut Vec<StepSummary>, successors: &mut Vec<u64>) -> Result<()> {
        expand_by_steps(self, states, summaries, successors)
    }

    /// Appends the summaries that [`Game::expand`] would. An engine need not make the steps, nor find their faults.
    fn summaries(&self, states: &[u64], summaries: &mut Vec<StepSummary>) -> Result<()> {
        self.expand(states, summaries, &mut Vec::new())
    }

    /// Adds `count` random plays from `from` to the tally. Players choose uniformly, and chance by its weights.
    fn play_out(
        &self,
        from: &[u64],
        count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        play_out_by_steps(self, from, count, random, tally, limits)
    }

    /// Present under [`Scoring::Earnings`]. Analyses read it through a [`crate::Ledger`].
    fn earnings(&self) -> Option<&dyn Earnings> {
        None
    }

    /// Appends words that are equal for two states with the same turn and as many steps only if those steps, in order,
    /// have the same weights and earnings. That spares asking step by step. Returns whether the engine could say.
    fn spell_stakes(&self, _state: &[u64], _words: &mut Vec<u64>) -> bool {
        false
    }

    /// What the payoffs add up to at every end that play can reach, if that is proved to be one number.
    fn constant_sum(&self) -> Option<Rational> {
        None
    }

    /// Proved symmetries of the rules. With the identity, which is left out, they form a group.
    fn symmetries(&self) -> &[Symmetry] {
        &[]
    }

    /// The board, if the state has one. It only guides the order of a search, so it need not be the whole state.
    fn board(&self) -> Option<Board> {
        None
    }

    /// A quicker way through a two-player game that is won, lost or drawn without chance.
    fn tactics(&self) -> Option<&dyn Tactics> {
        None
    }

    /// Present in a game that is made from formulas or from several games, and in whatever keeps its states.
    fn annotations(&self) -> Option<&dyn Annotations> {
        None
    }

    /// Present if the game from this state on is a round, and then so many more that nothing before them affects.
    fn rounds_left(&self, _state: &[u64]) -> Result<Option<RoundsLeft>> {
        Ok(None)
    }

    /// Present in a logic game, where an endless play has a winner and does not pay 0.
    fn referee(&self) -> Option<&dyn Referee> {
        None
    }
}
