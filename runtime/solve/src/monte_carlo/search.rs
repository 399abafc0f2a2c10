//! The search itself: upper confidence bounds, with each player's statistics kept by what that player knows.

use std::time::Duration;

use ludex_game::{
    Actor, Game, Information, Ledger, Limits, Move, Player, Random, Rational, Result, Scoring, Step, Tally, Turn,
    choose_step,
};

use super::tree::{MoveStatistics, Proof, SearchTree};
use super::{Guess, chain};

/// A random play is cut off after this many steps, and then pays 0 as an endless one does.
const LONGEST_PLAYOUT: u64 = 5_000;
const DEEPEST_DESCENT: usize = 1_000;
/// With a discount, it is cut off once a step counts less than this.
const LEAST_FACTOR: f64 = 1e-3;
/// The engine's own loop for random plays cannot be cut off, so it is used only if this many trial plays all end.
const TRIAL_PLAYS: usize = 200;

/// The search stops at whichever of these comes first.
#[derive(Clone, Copy, Debug)]
pub struct SearchBudget {
    pub playouts: u64,
    pub steps: u64,
    /// A time on the clock of [`Limits::now`].
    pub deadline: Option<Duration>,
}

/// What a search thinks of a move.
#[derive(Clone, Copy, Debug)]
pub struct RatedMove {
    pub made: Move,
    /// The chance with which to make it.
    pub odds: f64,
    /// What its player can expect.
    pub payoff: f64,
    pub is_proved: bool,
}

/// Searches a game whose states hold no memories.
#[derive(Clone, Copy)]
pub struct Searcher<'a> {
    pub game: &'a dyn Game,
    /// What [`Searcher::plays_end`] says of the game.
    pub plays_end: bool,
    pub limits: &'a Limits,
}

impl Searcher<'_> {
    /// Whether random plays seem always to end soon.
    pub fn plays_end(game: &dyn Game, limits: &Limits) -> Result<bool> {
        let mut random = Random(0);
        let mut trial = Simulator::new(Searcher { game, plays_end: false, limits }, &mut random)?;
        // What the engine's loop earns would not be discounted for the steps before it.
        let mut plays_end = !trial.ledger.earns();
        for _ in 0..TRIAL_PLAYS {
            trial.state.copy_from_slice(game.start());
            plays_end = plays_end && trial.walk()?;
        }
        Ok(plays_end)
    }

    /// The moves to make, for a player who is on turn and has the same moves at each of the guesses.
    pub fn rate(
        self,
        player: Player,
        guesses: &[Guess],
        budget: SearchBudget,
        random: &mut Random,
    ) -> Result<Vec<RatedMove>> {
        let mut search = Simulator::new(self, random)?;
        let mut total = 0.0;
        let running = guesses.iter().map(|guess| {
            total += guess.weight;
            total
        });
        let running: Vec<_> = running.collect();
        search.state.copy_from_slice(&guesses[0].state);
        search.memories.clone_from(&guesses[0].memories);
        let (root, _) = search.node(player)?;
        for played in 1..=budget.playouts {
            let drawn = search.random.fraction() * total;
            let guess = &guesses[running.partition_point(|sum| *sum <= drawn).min(guesses.len() - 1)];
            search.simulate(guess)?;
            let is_late = played % 16 == 0 && budget.deadline.is_some_and(|deadline| self.limits.now() > deadline);
            if is_late || search.tally.steps > budget.steps || search.tree.nodes[root].proof.is_some() {
                break;
            }
        }
        Ok(ratings(&search.tree, root, matches!(self.game.turn(&guesses[0].state)?, Turn::Players(_))))
    }
}

/// A player who moves at once with others must not be predictable, and so mixes the moves that were tried often.
fn ratings(tree: &SearchTree, root: usize, mixes: bool) -> Vec<RatedMove> {
    let node = &tree.nodes[root];
    let worths = node.edges.iter().filter(|edge| edge.visits > 0).map(|edge| tree.worth(node, edge));
    let highest = worths.fold(f64::NEG_INFINITY, f64::max);
    let may_be_best = |edge: &&MoveStatistics| match (node.proof, edge.proof) {
        (None, None) => true,
        (Some(_), None) => false,
        (None, Some(_)) => tree.worth(node, edge) >= highest,
        (Some(proof), Some(_)) => tree.worth(node, edge) >= tree.outcome(proof)[node.mover],
    };
    let mut edges: Vec<_> = node.edges.iter().filter(may_be_best).collect();
    edges.sort_by(|a, b| b.visits.cmp(&a.visits).then(tree.worth(node, b).total_cmp(&tree.worth(node, a))));
    edges.truncate(if mixes { edges.partition_point(|edge| 5 * edge.visits >= edges[0].visits) } else { 1 });
    let visits: u64 = edges.iter().map(|edge| edge.visits).sum();
    let rated = edges.iter().map(|edge| RatedMove {
        made: edge.made,
        odds: edge.visits as f64 / visits as f64,
        payoff: tree.worth(node, edge),
        is_proved: node.proof.is_some(),
    });
    rated.collect()
}

struct Simulator<'a> {
    searcher: Searcher<'a>,
    random: &'a mut Random,
    tree: SearchTree,
    /// The payoffs of the latest play, and the steps of them all.
    tally: Tally,
    state: Vec<u64>,
    memories: Vec<u64>,
    /// The nodes and edges of the latest descent.
    path: Vec<(usize, usize)>,
    next: Vec<u64>,
    step: Step,
    moves: Vec<Move>,
    view: Vec<u64>,
    percepts: Vec<Vec<u64>>,
    ledger: Ledger<'a>,
    discount: f64,
    /// What the players' latest step counts, if they have made one.
    factor: Option<f64>,
    /// For each choice of `path` in a game with earnings: what its player had earned before, and what its step counts.
    accounts: Vec<(f64, f64)>,
}

impl<'a> Simulator<'a> {
    fn new(searcher: Searcher<'a>, random: &'a mut Random) -> Result<Simulator<'a>> {
        let ledger = Ledger::of(searcher.game)?;
        let info = searcher.game.info();
        let start = searcher.game.start();
        let players = info.players.len();
        Ok(Simulator {
            searcher,
            random,
            tree: SearchTree::new(players, if info.scoring == Scoring::Winners { 1.0 } else { f64::INFINITY }),
            tally: Tally::new(players),
            state: start.to_vec(),
            memories: Vec::new(),
            path: Vec::new(),
            next: start.to_vec(),
            step: Vec::new(),
            moves: Vec::new(),
            view: Vec::new(),
            percepts: vec![Vec::new(); players],
            ledger,
            discount: ledger.discount().to_f64().value(),
            factor: None,
            accounts: Vec::new(),
        })
    }

    /// The node of a player who is on turn, and whether it is new.
    fn node(&mut self, player: Player) -> Result<(usize, bool)> {
        let game = self.searcher.game;
        let information = game.info().information;
        self.view.clear();
        match information {
            Information::Perfect => self.view.extend_from_slice(&self.state),
            Information::Perceived => self.view.push(self.memories[player]),
            Information::Viewed => game.view(&self.state, player, &mut self.view)?,
        }
        let mut key = chain(player as u64, self.view.iter().copied());
        if let Some(known) = self.tree.find(key).filter(|_| information == Information::Perfect) {
            return Ok((known, false));
        }
        self.moves.clear();
        game.moves(&self.state, Actor::Player(player), &mut self.moves)?;
        if information != Information::Perfect {
            // Positions that look alike should offer the same moves, but nothing has checked that they do.
            self.moves.sort_unstable();
            key = chain(key, self.moves.iter().map(|legal| legal.0));
        }
        Ok(match self.tree.find(key) {
            Some(known) => (known, false),
            None => (self.tree.add(key, player, &self.moves, self.random), true),
        })
    }

    fn simulate(&mut self, guess: &Guess) -> Result<()> {
        self.searcher.limits.check()?;
        self.state.copy_from_slice(&guess.state);
        self.memories.clone_from(&guess.memories);
        self.path.clear();
        self.accounts.clear();
        self.factor = None;
        self.tally.payoffs.fill(0.0);
        let (proof, certain_from) = self.descend()?;
        if let Some(proof) = proof {
            self.tally.payoffs.copy_from_slice(self.tree.outcome(proof));
            self.tree.prove(&self.path[certain_from..], proof);
        } else if self.searcher.plays_end {
            self.searcher.game.play_out(&self.state, 1, self.random, &mut self.tally, self.searcher.limits)?;
        } else {
            self.walk()?;
        }
        // A choice is credited with what came after it, counted from there.
        for (index, &(node, edge)) in self.path.iter().enumerate() {
            let (before, factor) = self.accounts.get(index).copied().unwrap_or((0.0, 1.0));
            self.tree.credit(node, edge, (self.tally.payoffs[self.tree.nodes[node].mover] - before) / factor);
        }
        Ok(())
    }

    /// Goes down until it has added a node or knows the outcome. Also gives the index in the path after the last step
    /// with chance or anything hidden, since a proof can be carried back only that far.
    fn descend(&mut self) -> Result<(Option<Proof>, usize)> {
        let game = self.searcher.game;
        let information = game.info().information;
        let mut certain_from = 0;
        let mut has_grown = false;
        for _ in 0..DEEPEST_DESCENT {
            let turn = game.turn(&self.state)?;
            if turn == Turn::End && certain_from < self.path.len() {
                self.pay()?;
                return Ok((Some(self.tree.add_outcome(&self.tally.payoffs)), certain_from));
            }
            if turn == Turn::End || has_grown || self.is_spent() {
                break;
            }
            self.step.clear();
            if turn == Turn::Chance {
                choose_step(game, &self.state, turn, self.random, &mut self.step)?;
            }
            for player in turn.players().iter() {
                let (node, is_new) = self.node(player)?;
                if let Some(proof) = self.tree.nodes[node].proof {
                    return Ok((Some(proof), certain_from));
                }
                let edge = self.tree.select(node, matches!(turn, Turn::Players(_)).then_some(&mut *self.random));
                self.path.push((node, edge));
                if self.ledger.earns() {
                    self.accounts.push((self.tally.payoffs[player], self.next_factor()));
                }
                let edge = &self.tree.nodes[node].edges[edge];
                if let Some(proof) = edge.proof {
                    return Ok((Some(proof), self.path.len()));
                }
                self.step.push(edge.made);
                has_grown |= is_new;
            }
            if information == Information::Perceived && !has_grown {
                self.percepts.iter_mut().for_each(Vec::clear);
                game.percepts(&self.state, &self.step, &mut self.percepts)?;
                let memories = self.memories.iter_mut().zip(&self.percepts);
                memories.for_each(|(past, words)| *past = chain(*past, words.iter().copied()));
            }
            self.make_step(turn)?;
            if self.ledger.earns() || information != Information::Perfect || !matches!(turn, Turn::Player(_)) {
                certain_from = self.path.len();
            }
        }
        Ok((None, certain_from))
    }

    /// Plays on at random, and says whether the play ended.
    fn walk(&mut self) -> Result<bool> {
        let game = self.searcher.game;
        for _ in 0..LONGEST_PLAYOUT {
            self.searcher.limits.check()?;
            let turn = game.turn(&self.state)?;
            match turn {
                Turn::End => return self.pay().map(|()| true),
                _ if self.is_spent() => break,
                _ => choose_step(game, &self.state, turn, self.random, &mut self.step)?,
            }
            self.make_step(turn)?;
        }
        Ok(false)
    }

    /// What the players' next step counts.
    fn next_factor(&self) -> f64 {
        self.factor.map_or(1.0, |factor| factor * self.discount)
    }

    /// Whether the discount has left next to nothing to play for.
    fn is_spent(&self) -> bool {
        self.factor.is_some_and(|factor| factor < LEAST_FACTOR)
    }

    fn make_step(&mut self, turn: Turn) -> Result<()> {
        if self.ledger.earns() {
            self.factor = if turn == Turn::Chance { self.factor } else { Some(self.next_factor()) };
            self.add(&self.ledger.earned(&self.state, &self.step)?);
        }
        self.searcher.game.apply(&self.state, &self.step, &mut self.next)?;
        std::mem::swap(&mut self.state, &mut self.next);
        self.tally.steps += 1;
        Ok(())
    }

    fn pay(&mut self) -> Result<()> {
        self.ledger.final_payoffs(&self.state).map(|payoffs| self.add(&payoffs))
    }

    fn add(&mut self, amounts: &[Rational]) {
        let factor = self.factor.unwrap_or(1.0);
        self.tally.payoffs.iter_mut().zip(amounts).for_each(|(sum, amount)| *sum += factor * amount.to_f64().value());
    }
}
