//! Makes a [`Game`] of the rules of a logic game, by numbering its positions as they are met.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use ludex_diagnostic::Diagnostic;
use ludex_game::constructed::{Annotations, Caption, Referee, Spellings};
use ludex_game::formula::{Parity, ParityGame, Vertex};
use ludex_game::{
    Actor, Game, Info, Information, Limits, Move, Player, PlayerSet, Rational, Result, Scoring, Steps, Turn, write_name,
};
use ludex_logic::get_or_try_init;
use ludex_parity::ParitySolution;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::reachability::{ReachabilitySolver, Traversal};

const MAX_POSITIONS: usize = 1 << 26;

/// Who is to move, and what they may do. A player who cannot move has lost.
pub struct Situation<Choice, Position> {
    pub mover: Player,
    pub options: Vec<(Choice, Position)>,
}

impl<Choice, Position> Situation<Choice, Position> {
    pub fn lost_by(mover: Player) -> Self {
        Situation { mover, options: Vec::new() }
    }
}

/// Who wins an endless play, which decides how the game is solved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Objective {
    /// This player, the *attacker*, loses any endless play, and so must force a winning end.
    Reachability(Player),
    /// The first player wins an endless play if the highest [`LogicGame::priority`] that recurs is even.
    Parity,
    /// The players do not see all, so perhaps neither can force a win.
    Undetermined,
}

/// A game for two that one wins and the other loses.
pub trait LogicGame: Sized + Send + Sync + 'static {
    type Position: Eq + Hash + Send + Sync;
    type Choice: Send + Sync;

    /// Whether the attacker's first option wins wherever any does.
    const FIRST_OPTION_SUFFICES: bool = false;

    fn objective(&self) -> Objective;

    fn start(&self) -> Result<Self::Position>;

    fn situation(&self, position: &Self::Position) -> Result<Situation<Self::Choice, Self::Position>>;

    /// A phrase of several words, which is the name of the move.
    fn write(&self, position: &Self::Position, choice: &Self::Choice) -> Result<String>;

    fn caption(&self, position: &Self::Position) -> Result<Caption>;

    /// Lets a game decide a position by a quicker method of its own. Gives the winner, and if it is their turn the
    /// option to take.
    fn decide(
        &self,
        _position: &Self::Position,
        _options: &[(Self::Choice, Vertex)],
    ) -> Result<Option<(Player, Option<usize>)>> {
        Ok(None)
    }

    /// Whether the attacker is known to lose from every position but an end.
    fn is_hopeless(&self) -> bool {
        false
    }

    fn priority(&self, _position: &Self::Position) -> u64 {
        0
    }

    /// The position without what its mover must not see, if there is any such thing.
    fn masked(&self, _position: &Self::Position) -> Option<Self::Position> {
        None
    }

    /// See [`Referee::witness`].
    fn witness(_arena: &LogicArena<Self>, _from: Vertex) -> Result<Option<String>> {
        Ok(None)
    }
}

/// A position whose options are known.
pub(crate) struct ExpandedPosition<R: LogicGame> {
    pub position: Arc<R::Position>,
    pub mover: Player,
    pub options: Vec<(R::Choice, Vertex)>,
    /// Finding a winner needs no names, so they wait until they are asked for.
    moves: OnceLock<Vec<Move>>,
}

struct PositionTable<R: LogicGame> {
    numbers: FxHashMap<Arc<R::Position>, Vertex>,
    positions: Vec<Arc<R::Position>>,
    nodes: Vec<Option<Arc<ExpandedPosition<R>>>>,
}

/// A state is the number of a position.
pub struct LogicArena<R: LogicGame> {
    pub(crate) rules: R,
    pub(crate) limits: Limits,
    info: Info,
    spellings: Arc<Spellings>,
    known: Mutex<PositionTable<R>>,
    solver: Mutex<Option<ReachabilitySolver>>,
    parity: OnceLock<ParitySolution>,
}

impl<R: LogicGame> LogicArena<R> {
    pub fn new(rules: R, players: &[String], spellings: Arc<Spellings>, limits: Limits) -> Result<LogicArena<R>> {
        let info = Info {
            players: players.to_vec(),
            used_bits: vec![MAX_POSITIONS as u64 - 1],
            scoring: Scoring::Winners,
            information: if rules.objective() == Objective::Undetermined {
                Information::Viewed
            } else {
                Information::Perfect
            },
            chance: false,
            simultaneous: false,
        };
        let known =
            Mutex::new(PositionTable { numbers: FxHashMap::default(), positions: Vec::new(), nodes: Vec::new() });
        let arena =
            LogicArena { rules, limits, info, spellings, known, solver: Mutex::default(), parity: OnceLock::new() };
        arena.number(arena.rules.start()?)?;
        Ok(arena)
    }

    fn number(&self, position: R::Position) -> Result<Vertex> {
        let mut known = self.known.lock();
        if let Some(number) = known.numbers.get(&position) {
            return Ok(*number);
        }
        if known.positions.len() == MAX_POSITIONS {
            return Err(
                Diagnostic::limit(format!("the game has more than the limit of {MAX_POSITIONS} positions")).into()
            );
        }
        let position = Arc::new(position);
        let number = known.positions.len() as Vertex;
        known.numbers.insert(position.clone(), number);
        known.positions.push(position);
        known.nodes.push(None);
        Ok(number)
    }

    pub(crate) fn node(&self, vertex: Vertex) -> Result<Arc<ExpandedPosition<R>>> {
        let position = {
            let known = self.known.lock();
            match &known.nodes[vertex as usize] {
                Some(node) => return Ok(node.clone()),
                None => known.positions[vertex as usize].clone(),
            }
        };
        self.limits.check()?;
        let Situation { mover, options } = self.rules.situation(&position)?;
        let options = options.into_iter().map(|(choice, next)| Ok((choice, self.number(next)?)));
        let node =
            ExpandedPosition { position, mover, options: options.collect::<Result<_>>()?, moves: OnceLock::new() };
        Ok(self.known.lock().nodes[vertex as usize].get_or_insert(Arc::new(node)).clone())
    }

    fn at(&self, state: &[u64]) -> Result<Arc<ExpandedPosition<R>>> {
        self.node(state[0] as Vertex)
    }

    /// Options that read alike are told apart by a count.
    fn moves_of<'n>(&self, node: &'n ExpandedPosition<R>) -> Result<&'n Vec<Move>> {
        let mut counts = FxHashMap::<String, usize>::default();
        let name = |(choice, _): &(R::Choice, Vertex)| {
            let phrase = self.rules.write(&node.position, choice)?.replace('`', "");
            let count = *counts.entry(phrase.clone()).and_modify(|count| *count += 1).or_insert(1);
            let phrase = if count == 1 { phrase } else { format!("{phrase} ({count})") };
            Ok(self.spellings.number(&write_name(&phrase)))
        };
        get_or_try_init(&node.moves, || node.options.iter().map(name).collect())
    }

    /// The winner, and if it is their turn, the option that they should take.
    pub(crate) fn decide(&self, vertex: Vertex) -> Result<(Player, Option<usize>)> {
        let node = self.node(vertex)?;
        if let Some(decision) = self.rules.decide(&node.position, &node.options)? {
            return Ok(decision);
        }
        let Objective::Reachability(attacker) = self.rules.objective() else {
            let solution = get_or_try_init(&self.parity, || self.solve_parity())?;
            let target = solution.winning_move(vertex);
            return Ok((
                solution.winner(vertex) as usize,
                node.options.iter().position(|(_, next)| Some(*next) == target),
            ));
        };
        if let Some(option) = self.forced_win(attacker, vertex)? {
            return Ok((attacker, (node.mover == attacker).then_some(option)));
        }
        for (option, (_, next)) in node.options.iter().enumerate().filter(|_| node.mover != attacker) {
            if self.forced_win(attacker, *next)?.is_none() {
                return Ok((node.mover, Some(option)));
            }
        }
        Ok((1 - attacker, None))
    }

    /// The attacker's winning option at a position, if they win there. After an error the solver is dropped, since its
    /// worklist has lost an edge.
    fn forced_win(&self, attacker: Player, vertex: Vertex) -> Result<Option<usize>> {
        let mut kept = self.solver.lock();
        let mut solver = kept.take().unwrap_or_else(|| ReachabilitySolver::new(attacker, Traversal::DepthFirst));
        let option = solver.settle(self, vertex)?;
        *kept = Some(solver);
        Ok(option)
    }

    fn solve_parity(&self) -> Result<ParitySolution> {
        let mut game = ParityGame::default();
        let task = self.limits.begin("exploring", "positions", None);
        while game.len() < self.known.lock().positions.len() {
            let node = self.node(game.len() as Vertex)?;
            let successors = node.options.iter().map(|(_, next)| *next);
            game.push(self.rules.priority(&node.position), Parity::of(node.mover as u64), successors);
            task.advance(1);
        }
        ParitySolution::of(&game, &self.limits)
    }
}

impl<R: LogicGame> Game for LogicArena<R> {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &[0]
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        self.at(state).map(|node| if node.options.is_empty() { Turn::End } else { Turn::Player(node.mover) })
    }

    fn moves(&self, state: &[u64], _actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        moves.extend(self.moves_of(&*self.at(state)?)?);
        Ok(())
    }

    fn weight(&self, _state: &[u64], _chance_move: Move) -> Result<Rational> {
        Ok(Rational::ONE)
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        let node = self.at(state)?;
        let option = self.moves_of(&node)?.iter().position(|made| *made == step[0]);
        next[0] = node.options[option.expect("callers pass only legal moves")].1.into();
        Ok(())
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        Ok(PlayerSet::only(1 - self.at(end)?.mover))
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        self.winners(end).map(|winners| winners.write_payoffs(payoffs))
    }

    fn write_move(&self, written: Move) -> String {
        self.spellings.text(written).to_string()
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        let node = self.at(state)?;
        let masked = self.rules.masked(&node.position).filter(|_| node.mover == player);
        view.push(masked.map_or(Ok(state[0]), |masked| self.number(masked).map(u64::from))?);
        Ok(())
    }

    fn steps(&self, state: &[u64], steps: &mut Steps) -> Result<()> {
        let node = self.at(state)?;
        steps.turn = self.turn(state)?;
        steps.moves.clone_from(self.moves_of(&node)?);
        steps.successors.clear();
        steps.successors.extend(node.options.iter().map(|(_, next)| u64::from(*next)));
        Ok(())
    }

    fn constant_sum(&self) -> Option<Rational> {
        Some(Rational::ZERO)
    }

    fn annotations(&self) -> Option<&dyn Annotations> {
        Some(self)
    }

    fn referee(&self) -> Option<&dyn Referee> {
        (self.rules.objective() != Objective::Undetermined).then_some(self)
    }
}

impl<R: LogicGame> Annotations for LogicArena<R> {
    fn caption(&self, state: &[u64]) -> Result<Caption> {
        self.rules.caption(&self.at(state)?.position)
    }
}

impl<R: LogicGame> Referee for LogicArena<R> {
    fn winner(&self, state: &[u64]) -> Result<Player> {
        let node = self.at(state)?;
        if let Some((winner, _)) = self.rules.decide(&node.position, &node.options)? {
            return Ok(winner);
        }
        match self.rules.objective() {
            Objective::Reachability(attacker) => {
                Ok(self.forced_win(attacker, state[0] as Vertex)?.map_or(1 - attacker, |_| attacker))
            }
            _ => Ok(self.decide(state[0] as Vertex)?.0),
        }
    }

    fn winning_move(&self, state: &[u64]) -> Result<Option<Move>> {
        let node = self.at(state)?;
        self.decide(state[0] as Vertex)?.1.map(|option| Ok(self.moves_of(&node)?[option])).transpose()
    }

    fn witness(&self, state: &[u64]) -> Result<Option<String>> {
        R::witness(self, state[0] as Vertex)
    }
}
