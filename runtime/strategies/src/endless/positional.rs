//! Looks for a winning strategy that makes one choice in each class of positions, whatever came before.
//!
//! That is NP-hard. The search solves the game, and where the solution makes two choices in one class, it fixes each
//! choice there in turn and solves again.

use ludex_game::formula::{Parity, ParityGame, Vertex};
use ludex_game::information::Classes;
use ludex_game::{Limits, Move, Player, Result};
use ludex_logic::PathGame;
use ludex_parity::ParitySolution;
use ludex_paths::{Node, Product};

type MovesByState = Vec<(Vec<u64>, Move)>;

/// Under perfect information, the search stops once it has solved games of this many vertices in all, and at least a
/// few games.
const EFFORT: usize = 1 << 23;
const FEW_ROUNDS: usize = 6;

/// What an edge stands for: its target, or if the player confuses positions, its move.
type Choice = u64;

pub enum Found {
    /// Which of its edges to take at each position that matters.
    Edges(Vec<(Node, u32)>),
    Nothing,
    GaveUp,
}

pub struct PositionalSearch<'a> {
    game: &'a PathGame,
    limits: &'a Limits,
    /// For each position.
    classes: Vec<u32>,
    /// For each edge of the arena.
    choices: Vec<Choice>,
    /// For each class.
    fixed: Vec<Option<Choice>>,
    rounds_left: usize,
}

/// What a winning strategy does on its own plays.
struct Attempt {
    /// In each class, the first choice that it makes.
    first: Vec<Option<Choice>>,
    /// A position where it needs another.
    conflict: Option<Node>,
}

impl<'a> PositionalSearch<'a> {
    /// Each position is a class. The game is won from its roots.
    pub fn new(game: &'a PathGame, limits: &'a Limits) -> PositionalSearch<'a> {
        let positions = game.arena.positions().len();
        PositionalSearch {
            game,
            limits,
            classes: (0..positions as u32).collect(),
            choices: game.arena.edges().pairs().map(|(_, target)| target.into()).collect(),
            fixed: vec![None; positions],
            rounds_left: FEW_ROUNDS.max(EFFORT / game.product.game.len()),
        }
    }

    /// The classes are those that the player confuses, and the search never gives up.
    pub fn uniform(game: &'a PathGame, player: Player, limits: &'a Limits) -> Result<PositionalSearch<'a>> {
        let mut search = PositionalSearch { rounds_left: usize::MAX, ..PositionalSearch::new(game, limits) };
        let (arena, mut classes) = (&game.arena, Classes::default());
        for position in 0..arena.positions().len() as Node {
            limits.check()?;
            search.classes[position as usize] = classes.of(arena.game(), arena.positions().state(position), player)?;
            for (edge, made) in arena.edges().range(position).zip(arena.moves_by_edge(player, position)?) {
                search.choices[edge] = made.0;
            }
        }
        Ok(search)
    }

    /// After [`PositionalSearch::uniform`], a move for each of the player's turns. Where any will do, it is the least.
    pub fn uniform_moves(mut self, player: Player) -> Result<Option<MovesByState>> {
        let Found::Edges(edges) = self.run()? else { return Ok(None) };
        let arena = &self.game.arena;
        let mut chosen = edges.into_iter().peekable();
        let mut moves = Vec::new();
        for position in 0..arena.positions().len() as Node {
            let legal = arena.moves_by_edge(player, position)?;
            let made = chosen.next_if(|(node, _)| *node == position).map(|(_, edge)| legal[edge as usize]);
            moves.extend(
                made.or(legal.into_iter().min()).map(|made| (arena.positions().state(position).to_vec(), made)),
            );
        }
        Ok(Some(moves))
    }

    pub fn run(&mut self) -> Result<Found> {
        let first = self.follow(&self.game.solution);
        // It is often enough to repeat every first choice, which takes one round and not one for each conflict.
        let mut greedy = Some(self.follow(&self.game.solution));
        while let Some(Attempt { first, conflict }) = greedy {
            if conflict.is_none() {
                return Ok(self.edges(&first));
            }
            self.fixed = first;
            greedy = if self.rounds_left > FEW_ROUNDS / 2 { self.attempt()? } else { None };
        }
        self.fixed.fill(None);
        self.backtrack(first)
    }

    fn backtrack(&mut self, first: Attempt) -> Result<Found> {
        // The classes that have been fixed, each with the choices that are still to be tried there.
        let mut trail: Vec<(usize, Vec<Choice>)> = Vec::new();
        let mut attempt = Some(first);
        loop {
            if let Some(Attempt { first, conflict }) = attempt {
                let Some(position) = conflict else { return Ok(self.edges(&first)) };
                let class = self.classes[position as usize] as usize;
                let mut untried = self.choices_at(position).to_vec();
                untried.sort_unstable_by_key(|choice| (Some(*choice) == first[class], std::cmp::Reverse(*choice)));
                untried.dedup();
                trail.push((class, untried));
            }
            while let Some((class, _)) = trail.pop_if(|(_, untried)| untried.is_empty()) {
                self.fixed[class] = None;
            }
            let Some((class, untried)) = trail.last_mut() else { return Ok(Found::Nothing) };
            if self.rounds_left == 0 {
                return Ok(Found::GaveUp);
            }
            self.fixed[*class] = untried.pop();
            attempt = self.attempt()?;
        }
    }

    fn choices_at(&self, node: Node) -> &[Choice] {
        &self.choices[self.game.arena.edges().range(node)]
    }

    /// The class of a vertex at which the coalition chooses, and its position.
    fn class_of(&self, vertex: Vertex) -> Option<(usize, Node)> {
        let Product { game, pairs, .. } = &self.game.product;
        let node =
            (!Product::is_settled(vertex) && game.owner(vertex) == Parity::Even).then(|| pairs[vertex as usize].0);
        node.map(|node| (self.classes[node as usize] as usize, node))
    }

    /// Solves the game with the fixed choices, unless they lose it.
    fn attempt(&mut self) -> Result<Option<Attempt>> {
        self.rounds_left -= 1;
        let Product { game, roots, .. } = &self.game.product;
        let mut narrowed = ParityGame::default();
        for vertex in game.vertices() {
            let fixed =
                self.class_of(vertex).and_then(|(class, node)| Some((self.fixed[class]?, self.choices_at(node))));
            let is_open = |edge: usize| fixed.is_none_or(|(choice, choices)| choices[edge] == choice);
            let open = game.successors(vertex).iter().enumerate().filter(|(edge, _)| is_open(*edge));
            narrowed.push(game.priority(vertex), game.owner(vertex), open.map(|(_, target)| *target));
        }
        let solution = ParitySolution::unverified(&narrowed, self.limits)?;
        Ok(roots.iter().all(|root| solution.winner(*root) == Parity::Even).then(|| self.follow(&solution)))
    }

    fn follow(&self, solution: &ParitySolution) -> Attempt {
        let Product { game, roots, .. } = &self.game.product;
        let mut attempt = Attempt { first: self.fixed.clone(), conflict: None };
        let mut seen = vec![false; game.len()];
        let mut reached = std::collections::VecDeque::from(roots.clone());
        while let Some(vertex) = reached.pop_front() {
            if std::mem::replace(&mut seen[vertex as usize], true) {
                continue;
            }
            let Some(((class, node), target)) = self.class_of(vertex).zip(solution.winning_move(vertex)) else {
                reached.extend(game.successors(vertex));
                continue;
            };
            let ways = game.successors(vertex).iter().zip(self.choices_at(node)).filter(|(next, _)| **next == target);
            let mut ways = ways.map(|(_, choice)| *choice);
            match attempt.first[class] {
                None => attempt.first[class] = ways.next(),
                Some(first) if ways.any(|choice| choice == first) => {}
                Some(_) => attempt.conflict = attempt.conflict.or(Some(node)),
            }
            reached.push_back(target);
        }
        attempt
    }

    fn edges(&self, chosen: &[Option<Choice>]) -> Found {
        let edge = |(node, class): (Node, &u32)| {
            let choice = chosen[*class as usize]?;
            Some((node, self.choices_at(node).iter().position(|own| *own == choice)? as u32))
        };
        Found::Edges((0..).zip(&self.classes).filter_map(edge).collect())
    }
}
