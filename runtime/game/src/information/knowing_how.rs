//! Finds a uniform strategy for each member of a coalition, which together bring a goal about from several positions.
//!
//! A move that wins from every position of a class is always safe to choose, and for one player with perfect recall no
//! other can be needed, so working backwards settles the question in linear time. Otherwise the question is
//! NP-complete, and a search tries the moves that would still win if the players could see everything.

use std::collections::VecDeque;
use std::ops::Range;

use super::explored::{Explored, Position};
use super::properties::{checked_turns, find_lapse};
use crate::{Game, Limits, Move, Player, PlayerSet, Result, Turn};

/// A state of each class that the strategies reach at the turn of its player, with the move that is made there.
pub type Choices = Vec<(Vec<u64>, Move)>;

/// The positions where a player is on turn, in order, each with its class.
type Turns = (Player, Vec<(Position, u32)>);

/// Uniform strategies under which every play from each of `starts` ends where `goal` holds, if there are any.
pub fn knows_how(
    game: &dyn Game,
    coalition: PlayerSet,
    starts: &[&[u64]],
    goal: &mut dyn FnMut(&[u64]) -> Result<bool>,
    limits: &Limits,
) -> Result<Option<Choices>> {
    let mut explored = Explored::all(game, starts, limits)?;
    let starts = starts.iter().map(|start| explored.add(start) + 1).max().unwrap_or(0);
    let mut goals = Vec::new();
    for end in explored.positions().filter(|&position| explored.turn(position) == Turn::End) {
        limits.check()?;
        if goal(explored.state(end)).map_err(|error| explored.blame(error, end))? {
            goals.push(end);
        }
    }
    let turns = coalition.iter().map(|player| Ok((player, checked_turns(game, &explored, player)?)));
    let turns = turns.collect::<Result<Vec<_>>>()?;
    let graph = OptionGraph::new(&explored, &turns, starts, goals);
    let (won, mut choices) = graph.win_blindly();
    if !won[..starts as usize].iter().all(|&won| won) {
        let settled = graph.members.iter().all(|members| members.len() == 1)
            || matches!(&turns[..], [(player, own)] if find_lapse(&explored, starts, *player, own, limits)?.is_none());
        if settled || !graph.search(&mut choices, limits)? {
            return Ok(None);
        }
    }
    let mut listed = vec![false; choices.len()];
    let reached = graph.reach(&choices).into_iter().filter_map(|node| {
        let class = graph.classes[node as usize]?;
        let choice = choices[class].filter(|_| !std::mem::replace(&mut listed[class], true))?;
        let position = graph.positions[node as usize];
        Some((explored.state(position).to_vec(), explored.moves_of(graph.players[class], position)[choice]))
    });
    Ok(Some(reached.collect()))
}

/// The positions with their options. An option is a move of a member with all that may follow from it; where the
/// coalition has no say, there is one option, which holds every step. Members who move at once choose one after
/// another, at further positions that come after the game's own.
#[derive(Default)]
struct OptionGraph {
    starts: Position,
    goals: Vec<Position>,
    /// The game's position that each stands for.
    positions: Vec<Position>,
    classes: Vec<Option<usize>>,
    members: Vec<Vec<Position>>,
    /// Who moves in each class.
    players: Vec<Player>,
    options: Vec<Range<usize>>,
    owners: Vec<Position>,
    results: Vec<Vec<Position>>,
    /// For each position, the options that may lead to it.
    causes: Vec<Vec<usize>>,
}

impl OptionGraph {
    fn new(explored: &Explored, turns: &[Turns], starts: u32, goals: Vec<Position>) -> OptionGraph {
        let mut graph = OptionGraph { starts, goals, positions: explored.positions().collect(), ..Default::default() };
        let mut choosers = vec![Vec::new(); explored.len()];
        for (player, own) in turns {
            let first = graph.players.len();
            for &(position, class) in own {
                choosers[position as usize].push(first + class as usize);
                graph.players.resize(graph.players.len().max(first + class as usize + 1), *player);
            }
        }
        graph.members.resize_with(graph.players.len(), Vec::new);
        // For each further position, the steps that are still open, and the classes that have yet to choose.
        let mut halfway: VecDeque<(Vec<u32>, &[usize])> = VecDeque::new();
        while let Some(&position) = graph.positions.get(graph.options.len()) {
            let whole = choosers.get(graph.options.len()).map(|all| (explored.steps(position).collect(), &all[..]));
            let (steps, classes) = whole.or_else(|| halfway.pop_front()).expect("each further position was queued");
            let mut results = steps_by_move(explored, position, steps, classes.first().map(|it| graph.players[*it]));
            for steps in &mut results {
                if let [_, _, ..] = classes {
                    halfway.push_back((std::mem::replace(steps, vec![graph.positions.len() as u32]), &classes[1..]));
                    graph.positions.push(position);
                } else {
                    steps.iter_mut().for_each(|step| *step = explored.successor(*step));
                }
            }
            graph.push(classes.first().copied(), results);
        }
        graph.causes = vec![Vec::new(); graph.positions.len()];
        for (option, results) in graph.results.iter().enumerate() {
            results.iter().for_each(|result| graph.causes[*result as usize].push(option));
        }
        graph
    }

    /// Gives the next position its class, and the results of each of its options.
    fn push(&mut self, class: Option<usize>, results: Vec<Vec<Position>>) {
        let position = self.options.len() as Position;
        class.into_iter().for_each(|class| self.members[class].push(position));
        self.classes.push(class);
        self.options.push(self.results.len()..self.results.len() + results.len());
        self.results.extend(results);
        self.owners.resize(self.results.len(), position);
    }

    /// Works backwards from the goals. `ready` hears of each option whose results are all won, by its position and its
    /// place there, and adds the positions that this wins.
    fn attract(&self, mut ready: impl FnMut(Position, usize, &mut Vec<Position>)) -> Vec<bool> {
        let mut open: Vec<_> = self.results.iter().map(Vec::len).collect();
        let mut won = vec![false; self.options.len()];
        let mut pending = self.goals.clone();
        let mut next = 0;
        while let Some(&position) = pending.get(next) {
            next += 1;
            if std::mem::replace(&mut won[position as usize], true) {
                continue;
            }
            for &option in &self.causes[position as usize] {
                open[option] -= 1;
                if open[option] == 0 {
                    let owner = self.owners[option];
                    ready(owner, option - self.options[owner as usize].start, &mut pending);
                }
            }
        }
        won
    }

    /// The positions won by moves that work throughout their class, and those moves.
    fn win_blindly(&self) -> (Vec<bool>, Vec<Option<usize>>) {
        let mut choices = vec![None; self.members.len()];
        // For each move of each class, at how many of its positions the move is known to win.
        let mut votes = vec![0; self.owners.len()];
        let won = self.attract(|position, choice, won| {
            let Some(class) = self.classes[position as usize] else { return won.push(position) };
            let members = &self.members[class];
            let votes = &mut votes[self.options[members[0] as usize].start + choice];
            *votes += 1;
            if *votes == members.len() && choices[class].is_none() {
                choices[class] = Some(choice);
                won.extend(members);
            }
        });
        (won, choices)
    }

    /// The positions that the choices lead to, stopping at classes without one.
    fn reach(&self, choices: &[Option<usize>]) -> Vec<Position> {
        let mut reached: Vec<_> = (0..self.starts).collect();
        let mut seen: Vec<_> = (0..self.options.len()).map(|position| position < self.starts as usize).collect();
        let mut next = 0;
        while let Some(&position) = reached.get(next) {
            next += 1;
            let Some(choice) = self.classes[position as usize].map_or(Some(0), |class| choices[class]) else {
                continue;
            };
            let results = &self.results[self.options[position as usize].start + choice];
            reached.extend(results.iter().filter(|&&result| !std::mem::replace(&mut seen[result as usize], true)));
        }
        reached
    }

    /// Completes the choices to a winning strategy by backtracking, if that can be done.
    fn search(&self, choices: &mut [Option<usize>], limits: &Limits) -> Result<bool> {
        let mut decided = Vec::new();
        loop {
            limits.check()?;
            let hopeful = self.attract(|position, choice, won| {
                if self.classes[position as usize].and_then(|class| choices[class]).is_none_or(|made| made == choice) {
                    won.push(position);
                }
            });
            if hopeful[..self.starts as usize].iter().all(|&won| won) {
                let mut classes = self.reach(choices).into_iter().filter_map(|at| self.classes[at as usize]);
                let Some(class) = classes.find(|&class| choices[class].is_none()) else { return Ok(true) };
                choices[class] = Some(0);
                decided.push(class);
                continue;
            }
            loop {
                let Some(&class) = decided.last() else { return Ok(false) };
                let count = self.options[self.members[class][0] as usize].len();
                choices[class] = choices[class].map(|choice| choice + 1).filter(|&choice| choice < count);
                if choices[class].is_some() {
                    break;
                }
                decided.pop();
            }
        }
    }
}

/// The steps in which the player makes each of their moves, or without a player all of them together.
fn steps_by_move(explored: &Explored, position: Position, steps: Vec<u32>, player: Option<Player>) -> Vec<Vec<u32>> {
    let Some(player) = player else { return vec![steps] };
    let moves = explored.moves_of(player, position);
    let mut groups = vec![Vec::new(); moves.len().max(1)];
    for step in steps {
        let made = explored.move_by(player, position, step);
        groups[made.and_then(|made| moves.binary_search(&made).ok()).unwrap_or(0)].push(step);
    }
    groups
}
