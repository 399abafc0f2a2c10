//! A list of nodes as a [`Game`].

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::{
    Actor, Error, Game, Info, Information, Move, Player, PlayerSet, Rational, Result, Scoring, Turn, write_name,
};

/// What happens at one position. Successors are indices into the list of nodes, and `Move(i)` leads to the `i`th.
#[derive(Clone, Debug, PartialEq)]
pub enum TestNode {
    /// Each player's payoff. Under [`Scoring::Winners`], those who get 1 are the winners.
    End(Vec<i64>),
    Choice(Player, Vec<usize>),
    /// Each successor with its weight.
    Chance(Vec<(usize, u64)>),
    /// Every player picks one of two moves at once: player `p` has `Move(p)` and `Move(p + 1)`, so neighbours share
    /// one. The successors run through the last player's moves fastest.
    Simultaneous(Vec<usize>),
    /// The rules fail here.
    Fault,
}

impl TestNode {
    pub fn successors(&self) -> Vec<usize> {
        match self {
            TestNode::End(_) | TestNode::Fault => Vec::new(),
            TestNode::Choice(_, successors) | TestNode::Simultaneous(successors) => successors.clone(),
            TestNode::Chance(outcomes) => outcomes.iter().map(|(successor, _)| *successor).collect(),
        }
    }
}

/// An explicit game that starts at node 0. A state is `[node]`, unless [`TestGame::with_layout`] spreads its bits.
#[derive(Clone)]
pub struct TestGame {
    pub nodes: Vec<TestNode>,
    /// The information set of each node that has one. It is empty under perfect information.
    pub(crate) information_sets: Vec<Option<usize>>,
    pub(crate) info: Info,
    pub(crate) move_names: Vec<String>,
    /// Every payoff in `nodes`, and `sum`, is divided by this.
    pub(crate) denominator: u64,
    sum: Option<i64>,
    /// Where in the state each bit of the node's index lies.
    addresses: Option<Vec<usize>>,
    start: Vec<u64>,
    on_step: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl TestGame {
    /// The players are `p0`, `p1`... and the moves `m0`, `m1`... `sum` is what [`Game::constant_sum`] claims.
    pub fn new(players: usize, scoring: Scoring, sum: Option<i64>, nodes: Vec<TestNode>) -> TestGame {
        let info = Info {
            players: (0..players).map(|player| format!("p{player}")).collect(),
            used_bits: vec![u64::MAX],
            scoring,
            information: Information::Perfect,
            chance: nodes.iter().any(|node| matches!(node, TestNode::Chance(_))),
            simultaneous: nodes.iter().any(|node| matches!(node, TestNode::Simultaneous(_))),
        };
        TestGame {
            nodes,
            information_sets: Vec::new(),
            info,
            move_names: Vec::new(),
            denominator: 1,
            sum,
            addresses: None,
            start: vec![0],
            on_step: None,
        }
    }

    /// Renames the players and the first moves. Names are given without backquotes.
    pub fn with_names(mut self, players: &[impl AsRef<str>], moves: &[impl AsRef<str>]) -> TestGame {
        assert_eq!(players.len(), self.info.players.len(), "every player needs a name");
        self.info.players = players.iter().map(|name| write_name(name.as_ref()).into_owned()).collect();
        self.move_names = moves.iter().map(|name| write_name(name.as_ref()).into_owned()).collect();
        self
    }

    /// Makes a state `words` long, with bit `i` of the node's index at bit `addresses[i]` of the state.
    pub fn with_layout(mut self, words: usize, addresses: impl IntoIterator<Item = usize>) -> TestGame {
        let addresses: Vec<_> = addresses.into_iter().collect();
        assert!(self.nodes.len() <= 1 << addresses.len(), "every node needs a state of its own");
        self.addresses = Some(addresses);
        self.info.used_bits = vec![u64::MAX; words];
        self.start = vec![0; words];
        self
    }

    /// Calls `hook` at every [`Game::apply`], so that a test can count steps or interrupt the work in their midst.
    pub fn on_step(mut self, hook: impl Fn() + Send + Sync + 'static) -> TestGame {
        self.on_step = Some(Arc::new(hook));
        self
    }

    /// The index of the node that a state stands for.
    pub fn index(&self, state: &[u64]) -> usize {
        let Some(addresses) = &self.addresses else { return state[0] as usize };
        let bits = addresses.iter().map(|address| (state[address / 64] >> (address % 64) & 1) as usize);
        bits.enumerate().map(|(place, bit)| bit << place).sum()
    }

    pub(crate) fn information_set(&self, node: usize) -> Option<usize> {
        self.information_sets.get(node).copied().flatten()
    }

    pub(crate) fn scaled(&self, payoff: i64) -> Rational {
        Rational::from(payoff) / Rational::from(self.denominator)
    }

    fn at(&self, state: &[u64]) -> &TestNode {
        &self.nodes[self.index(state)]
    }

    fn paid(&self, end: &[u64]) -> &[i64] {
        let TestNode::End(payoffs) = self.at(end) else { panic!("only ends have payoffs") };
        payoffs
    }
}

impl Game for TestGame {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &self.start
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        match self.at(state) {
            TestNode::End(_) => Ok(Turn::End),
            TestNode::Choice(mover, _) => Ok(Turn::Player(*mover)),
            TestNode::Chance(_) => Ok(Turn::Chance),
            TestNode::Simultaneous(_) => Ok(Turn::of((0..self.info.players.len()).collect())),
            TestNode::Fault => Err(Error::from(Diagnostic::error("a rule failed")).in_state(state, None)),
        }
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        let numbers = match (self.at(state), actor) {
            (TestNode::Simultaneous(_), Actor::Player(player)) => player..player + 2,
            (node, _) => 0..node.successors().len(),
        };
        moves.extend(numbers.map(|number| Move(number as u64)));
        Ok(())
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        let TestNode::Chance(outcomes) = self.at(state) else { panic!("only chance has weights") };
        Ok(outcomes[chance_move.0 as usize].1.into())
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        if let Some(hook) = &self.on_step {
            hook();
        }
        let branch = step.iter().enumerate().fold(0, |cell, (player, made)| 2 * cell + made.0 as usize - player);
        let successor = self.at(state).successors()[branch] as u64;
        match &self.addresses {
            None => next[0] = successor,
            Some(addresses) => {
                next.fill(0);
                for (place, address) in addresses.iter().enumerate() {
                    next[address / 64] |= (successor >> place & 1) << (address % 64);
                }
            }
        }
        Ok(())
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        let paid = self.paid(end);
        Ok(match self.info.scoring {
            Scoring::Winners => (0..paid.len()).filter(|player| paid[*player] == 1).collect(),
            _ => PlayerSet::sole_best(&paid.iter().map(|paid| self.scaled(*paid)).collect::<Vec<_>>()),
        })
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        payoffs.iter_mut().zip(self.paid(end)).for_each(|(payoff, paid)| *payoff = self.scaled(*paid));
        Ok(())
    }

    fn write_move(&self, written: Move) -> String {
        self.move_names.get(written.0 as usize).cloned().unwrap_or_else(|| format!("m{}", written.0))
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        let node = self.index(state);
        let is_mover = matches!(self.nodes[node], TestNode::Choice(mover, _) if mover == player);
        let shared = self.information_set(node).filter(|_| is_mover);
        view.push(shared.map_or(node, |set| self.nodes.len() + set) as u64);
        Ok(())
    }

    fn constant_sum(&self) -> Option<Rational> {
        self.sum.map(|sum| self.scaled(sum))
    }
}
