//! The statistics of a search, for each choice that a player can tell from the others.

use ludex_game::{Move, Player, Random};
use rustc_hash::FxHashMap;

/// How much a rarely tried move is favoured, as a share of the range of the payoffs.
const EXPLORATION: f64 = 0.7;

/// A place in [`SearchTree::outcomes`]: the payoffs that are proved to follow under best play.
pub type Proof = u32;

pub struct MoveStatistics {
    pub made: Move,
    pub visits: u64,
    /// The sum of the mover's payoffs.
    pub total: f64,
    pub proof: Option<Proof>,
}

pub struct Decision {
    pub mover: Player,
    pub edges: Vec<MoveStatistics>,
    pub proof: Option<Proof>,
    visits: u64,
}

pub struct SearchTree {
    pub nodes: Vec<Decision>,
    places: FxHashMap<u64, usize>,
    /// Lists of payoffs, end to end.
    outcomes: Vec<f64>,
    /// The least and the greatest payoff that each player has met.
    ranges: Vec<(f64, f64)>,
    /// A payoff that nothing can beat.
    ceiling: f64,
}

impl SearchTree {
    pub fn new(players: usize, ceiling: f64) -> SearchTree {
        SearchTree {
            nodes: Vec::new(),
            places: FxHashMap::default(),
            outcomes: Vec::new(),
            ranges: vec![(f64::INFINITY, f64::NEG_INFINITY); players],
            ceiling,
        }
    }

    pub fn find(&self, key: u64) -> Option<usize> {
        self.places.get(&key).copied()
    }

    pub fn add(&mut self, key: u64, mover: Player, moves: &[Move], random: &mut Random) -> usize {
        let mut edges: Vec<_> =
            moves.iter().map(|&made| MoveStatistics { made, visits: 0, total: 0.0, proof: None }).collect();
        (1..edges.len()).for_each(|place| edges.swap(place, random.below(place + 1)));
        self.places.insert(key, self.nodes.len());
        self.nodes.push(Decision { mover, edges, proof: None, visits: 0 });
        self.nodes.len() - 1
    }

    pub fn outcome(&self, proof: Proof) -> &[f64] {
        &self.outcomes[proof as usize..][..self.ranges.len()]
    }

    pub fn add_outcome(&mut self, payoffs: &[f64]) -> Proof {
        self.outcomes.extend_from_slice(payoffs);
        (self.outcomes.len() - payoffs.len()) as Proof
    }

    /// What the mover can expect of an edge, by proof or else on average.
    pub fn worth(&self, node: &Decision, edge: &MoveStatistics) -> f64 {
        edge.proof.map_or_else(|| edge.total / edge.visits.max(1) as f64, |proof| self.outcome(proof)[node.mover])
    }

    /// The edge with the highest upper confidence bound. Its visit counts at once, so that a cycle is soon left.
    ///
    /// The choices of players who move at once would become correlated, so with `noise` some choices are random.
    pub fn select(&mut self, place: usize, noise: Option<&mut Random>) -> usize {
        let node = &self.nodes[place];
        let (low, high) = self.ranges[node.mover];
        let reach = if high > low { high - low } else { 1.0 } * EXPLORATION * (node.visits.max(1) as f64).ln().sqrt();
        let bound = |edge: &MoveStatistics| {
            self.worth(node, edge) + if edge.proof.is_some() { 0.0 } else { reach / (edge.visits as f64).sqrt() }
        };
        let untried = Some(node.visits as usize).filter(|next| *next < node.edges.len());
        let stray = || noise.and_then(|random| (random.below(16) == 0).then(|| random.below(node.edges.len())));
        let chosen = untried.or_else(stray).unwrap_or_else(|| {
            let bounds = node.edges.iter().map(bound).enumerate();
            bounds.max_by(|left, right| left.1.total_cmp(&right.1)).map_or(0, |(edge, _)| edge)
        });
        let node = &mut self.nodes[place];
        node.visits += 1;
        node.edges[chosen].visits += 1;
        chosen
    }

    /// Adds what a play has paid the player who chose an edge.
    pub fn credit(&mut self, node: usize, edge: usize, payoff: f64) {
        let node = &mut self.nodes[node];
        let (low, high) = &mut self.ranges[node.mover];
        (*low, *high) = (low.min(payoff), high.max(payoff));
        node.edges[edge].total += payoff;
    }

    /// Carries a proof back along choices that were made with full knowledge and with no chance between them.
    pub fn prove(&mut self, path: &[(usize, usize)], mut proof: Proof) {
        for &(place, edge) in path.iter().rev() {
            self.nodes[place].edges[edge].proof = Some(proof);
            let node = &self.nodes[place];
            let payoff = |proof: &Proof| self.outcome(*proof)[node.mover];
            if payoff(&proof) < self.ceiling {
                if node.edges.iter().any(|edge| edge.proof.is_none()) {
                    return;
                }
                let proofs = node.edges.iter().filter_map(|edge| edge.proof);
                proof = proofs.max_by(|left, right| payoff(left).total_cmp(&payoff(right))).unwrap_or(proof);
            }
            self.nodes[place].proof = Some(proof);
        }
    }
}
