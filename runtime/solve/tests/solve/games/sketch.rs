//! Games given as plain graphs, which tests can draw at random and solve by hand.

use ludex_diagnostic::Diagnostic;
use ludex_game::{
    Actor, Error, Game, Info, Information, Move, Player, PlayerSet, Random, Rational, Result, Scoring, Turn,
};

#[derive(Clone, Debug)]
pub enum Node {
    /// The payoffs. In a game scored by winners, those who get 1 are the winners.
    End(Vec<i64>),
    Choice(Player, Vec<usize>),
    /// Each successor with its weight.
    Chance(Vec<(usize, u64)>),
    /// The rules fail here.
    Fault,
}

impl Node {
    pub fn successors(&self) -> Vec<usize> {
        match self {
            Node::End(_) | Node::Fault => Vec::new(),
            Node::Choice(_, successors) => successors.clone(),
            Node::Chance(outcomes) => outcomes.iter().map(|(successor, _)| *successor).collect(),
        }
    }
}

/// What a random sketch may have.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub nodes: usize,
    pub players: usize,
    pub scoring: Scoring,
    pub sum: Option<i64>,
    pub chance: bool,
    pub cycles: bool,
}

impl Shape {
    fn payoffs(&self, random: &mut Random) -> Vec<i64> {
        if self.scoring == Scoring::Winners {
            let winners = PlayerSet(random.below((1 << self.players) - usize::from(self.sum.is_some())) as u64);
            return (0..self.players).map(|player| winners.payoff(player).into()).collect();
        }
        let mut payoffs: Vec<_> = (0..self.players).map(|_| random.below(7) as i64 - 3).collect();
        payoffs[0] += self.sum.map_or(0, |sum| sum - payoffs.iter().sum::<i64>());
        payoffs
    }
}

/// A state is the number of a node, and play starts at 0.
#[derive(Clone, Debug)]
pub struct Sketch {
    info: Info,
    sum: Option<i64>,
    pub nodes: Vec<Node>,
}

impl Sketch {
    pub fn new(players: usize, scoring: Scoring, sum: Option<i64>, nodes: Vec<Node>) -> Sketch {
        let players = (0..players).map(|player| format!("p{player}")).collect();
        let chance = nodes.iter().any(|node| matches!(node, Node::Chance(_)));
        let info = Info {
            players,
            used_bits: vec![u64::MAX],
            scoring,
            information: Information::Perfect,
            chance,
            simultaneous: false,
        };
        Sketch { info, sum, nodes }
    }

    pub fn random(shape: Shape, seed: u64) -> Sketch {
        let random = &mut Random::stream(seed, 0);
        let node = |node: usize| {
            if node + 1 == shape.nodes || random.below(2 * shape.nodes) < node {
                return Node::End(shape.payoffs(random));
            }
            let least = if shape.cycles { 0 } else { node + 1 };
            let successors: Vec<_> = (0..=random.below(3)).map(|_| least + random.below(shape.nodes - least)).collect();
            match shape.chance && random.below(3) == 0 {
                true => Node::Chance(
                    successors.into_iter().map(|successor| (successor, 1 + random.below(3) as u64)).collect(),
                ),
                false => Node::Choice(random.below(shape.players), successors),
            }
        };
        Sketch::new(shape.players, shape.scoring, shape.sum, (0..shape.nodes).map(node).collect())
    }

    fn at(&self, state: &[u64]) -> &Node {
        &self.nodes[state[0] as usize]
    }

    fn paid(&self, end: &[u64]) -> &[i64] {
        let Node::End(payoffs) = self.at(end) else { panic!("only ends have payoffs") };
        payoffs
    }
}

impl Game for Sketch {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &[0]
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        match self.at(state) {
            Node::End(_) => Ok(Turn::End),
            Node::Choice(mover, _) => Ok(Turn::Player(*mover)),
            Node::Chance(_) => Ok(Turn::Chance),
            Node::Fault => Err(Error::from(Diagnostic::error("a rule failed")).in_state(state, None)),
        }
    }

    fn moves(&self, state: &[u64], _actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        moves.extend((0..self.at(state).successors().len() as u64).map(Move));
        Ok(())
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        let Node::Chance(outcomes) = self.at(state) else { panic!("only chance has weights") };
        Ok(outcomes[chance_move.0 as usize].1.into())
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        next[0] = self.at(state).successors()[step[0].0 as usize] as u64;
        Ok(())
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        Ok((0..self.info.players.len()).filter(|player| self.paid(end)[*player] == 1).collect())
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        payoffs.iter_mut().zip(self.paid(end)).for_each(|(payoff, paid)| *payoff = (*paid).into());
        Ok(())
    }

    fn write_move(&self, written: Move) -> String {
        format!("m{}", written.0)
    }

    fn constant_sum(&self) -> Option<Rational> {
        self.sum.map(Rational::from)
    }
}
