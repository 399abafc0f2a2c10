//! Finds one uniform strategy that brings a goal about from several positions.
//!
//! A move that wins from every position of a class is always safe to choose, and with perfect recall no other can be
//! needed, so working backwards settles the question in linear time. Without it the question is NP-complete, and a
//! search tries the moves that would still win if the player could see everything.

use std::ops::Range;

use super::explored::{Explored, Position};
use super::properties::{checked_turns, find_lapse};
use crate::{Game, Limits, Move, Player, Result, Turn};

/// A state of each class that a uniform strategy reaches at its player's turn, with the move that it makes there.
pub type Choices = Vec<(Vec<u64>, Move)>;

/// A uniform strategy under which every play from each of `starts` ends where `goal` holds, if there is one.
pub fn knows_how(
    game: &dyn Game,
    player: Player,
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
    let turns = checked_turns(game, &explored, player)?;
    let graph = OptionGraph::new(&explored, player, &turns, starts, goals);
    let (won, mut choices) = graph.win_blindly();
    if !won[..starts as usize].iter().all(|&won| won) {
        let settled =
            graph.members.len() == turns.len() || find_lapse(&explored, starts, player, &turns, limits)?.is_none();
        if settled || !graph.search(&mut choices, limits)? {
            return Ok(None);
        }
    }
    let mut listed = vec![false; choices.len()];
    let reached = graph.reach(&choices).into_iter().filter_map(|position| {
        let class = graph.classes[position as usize]?;
        let choice = choices[class].filter(|_| !std::mem::replace(&mut listed[class], true))?;
        Some((explored.state(position).to_vec(), explored.moves_of(player, position)[choice]))
    });
    Ok(Some(reached.collect()))
}

/// The positions with their options. An option is a move of the player with all that may follow from it; where the
/// player has no say, there is one option, which holds every step.
struct OptionGraph {
    starts: Position,
    goals: Vec<Position>,
    classes: Vec<Option<usize>>,
    members: Vec<Vec<Position>>,
    options: Vec<Range<usize>>,
    owners: Vec<Position>,
    results: Vec<Vec<Position>>,
    /// For each position, the options that may lead to it.
    causes: Vec<Vec<usize>>,
}

impl OptionGraph {
    fn new(
        explored: &Explored,
        player: Player,
        turns: &[(Position, u32)],
        starts: u32,
        goals: Vec<Position>,
    ) -> OptionGraph {
        let mut classes = vec![None; explored.len()];
        let mut members = Vec::new();
        for &(position, class) in turns {
            classes[position as usize] = Some(class as usize);
            members.resize_with(members.len().max(class as usize + 1), Vec::new);
            members[class as usize].push(position);
        }
        let (mut options, mut owners, mut results) = (Vec::new(), Vec::new(), Vec::new());
        let mut causes = vec![Vec::new(); explored.len()];
        for position in explored.positions() {
            let moves = explored.moves_of(player, position);
            let own = owners.len()..owners.len() + moves.len().max(1);
            owners.resize(own.end, position);
            results.resize_with(own.end, Vec::new);
            for step in explored.steps(position) {
                let made = explored.move_by(player, position, step);
                let option = own.start + made.and_then(|made| moves.binary_search(&made).ok()).unwrap_or(0);
                results[option].push(explored.successor(step));
                causes[explored.successor(step) as usize].push(option);
            }
            options.push(own);
        }
        OptionGraph { starts, goals, classes, members, options, owners, results, causes }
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
