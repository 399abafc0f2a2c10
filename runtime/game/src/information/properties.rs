//! Properties of a game's information, each with two plays that show it when it fails.

use std::collections::hash_map::Entry;

use ludex_diagnostic::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{Classes, Confusion, turns_of};
use super::explored::{Explored, Position};
use crate::{Game, Information, Limits, Move, Play, Player, Rational, Result};

/// Appends the moves that a strategy offers at a state, each with its weight.
pub type Offers<'a> = dyn FnMut(&[u64], &mut Vec<(Move, Rational)>) -> Result<()> + 'a;

fn is_perfect(game: &dyn Game) -> bool {
    game.info().information == Information::Perfect
}

/// Fails if two positions that their mover confuses offer different moves.
pub fn check_moves(game: &dyn Game, from: &[u64], limits: &Limits) -> Result<()> {
    if is_perfect(game) {
        return Ok(());
    }
    let explored = Explored::all(game, &[from], limits)?;
    (0..game.info().players.len()).try_for_each(|player| checked_turns(game, &explored, player).map(drop))
}

/// [`turns_of`], once each class is known to offer the same moves throughout.
pub(super) fn checked_turns(game: &dyn Game, explored: &Explored, player: Player) -> Result<Vec<(Position, u32)>> {
    let turns = turns_of(game, explored, player)?;
    let Some((first, second)) = first_difference(&turns, |position| Ok(explored.moves_of(player, position)))? else {
        return Ok(turns);
    };
    let offers = [&explored.moves_of(player, first)[..], &explored.moves_of(player, second)];
    Err(Confusion::between(explored, first, second).leak(game, explored.state(0), player, offers))
}

/// The first two positions of one class at which `feature` differs.
fn first_difference<T: PartialEq>(
    turns: &[(Position, u32)],
    mut feature: impl FnMut(Position) -> Result<T>,
) -> Result<Option<(Position, Position)>> {
    let mut firsts = Vec::new();
    for &(position, class) in turns {
        let found = feature(position)?;
        match firsts.get(class as usize) {
            None => firsts.push((position, found)),
            Some((first, expected)) if *expected != found => return Ok(Some((*first, position))),
            Some(_) => {}
        }
    }
    Ok(None)
}

/// Two plays that the player confuses and after which a strategy of theirs offers different moves or odds.
pub fn non_uniform(
    game: &dyn Game,
    from: &[u64],
    player: Player,
    offers: &mut Offers,
    limits: &Limits,
) -> Result<Option<Confusion>> {
    if is_perfect(game) {
        return Ok(None);
    }
    let explored = Explored::all(game, &[from], limits)?;
    let difference = first_difference(&checked_turns(game, &explored, player)?, |position| {
        limits.check()?;
        let mut offered = Vec::new();
        offers(explored.state(position), &mut offered).map_err(|error| explored.blame(error, position))?;
        offered.retain(|(_, weight)| !weight.is_zero());
        let total = offered.iter().fold(Rational::ZERO, |total, (_, weight)| total + weight);
        offered.iter_mut().for_each(|(_, weight)| *weight /= &total);
        offered.sort();
        Ok(offered)
    })?;
    Ok(difference.map(|(first, second)| Confusion::between(&explored, first, second)))
}

/// Two plays to one information set of the player, along which they went through different sets or made different
/// moves. There are none if their recall is perfect.
pub fn perfect_recall(game: &dyn Game, from: &[u64], player: Player, limits: &Limits) -> Result<Option<Confusion>> {
    if is_perfect(game) {
        return Ok(None);
    }
    let explored = Explored::all(game, &[from], limits)?;
    find_lapse(&explored, 1, player, &turns_of(game, &explored, player)?, limits)
}

/// A position reached with a player's latest class and move behind it.
struct Visit {
    position: Position,
    latest: Option<(u32, Move)>,
    origin: Option<(usize, u32)>,
}

/// By induction on plays, recall is perfect when each class is always reached with the same latest class and move. So
/// the search need not unfold the game, whose first `starts` positions are where plays begin.
pub(super) fn find_lapse(
    explored: &Explored,
    starts: Position,
    player: Player,
    turns: &[(Position, u32)],
    limits: &Limits,
) -> Result<Option<Confusion>> {
    let classes: FxHashMap<_, _> = turns.iter().copied().collect();
    let mut visits: Vec<_> = (0..starts).map(|position| Visit { position, latest: None, origin: None }).collect();
    let mut seen = FxHashSet::default();
    let mut first_visits = FxHashMap::default();
    let mut index = 0;
    while let Some(&Visit { position, latest, .. }) = visits.get(index) {
        limits.check()?;
        let class = classes.get(&position).copied();
        let first = class.map_or(index, |class| *first_visits.entry(class).or_insert(index));
        if visits[first].latest != latest {
            let play = |index| play_to_visit(explored, &visits, index);
            return Ok(Some(Confusion { first: play(first), second: play(index) }));
        }
        for step in explored.steps(position) {
            let latest = class.zip(explored.move_by(player, position, step)).or(latest);
            if seen.insert((explored.successor(step), latest)) {
                visits.push(Visit { position: explored.successor(step), latest, origin: Some((index, step)) });
            }
        }
        index += 1;
    }
    Ok(None)
}

fn play_to_visit(explored: &Explored, visits: &[Visit], last: usize) -> Play {
    let origins = std::iter::successors(visits[last].origin, |&(previous, _)| visits[previous].origin);
    let mut steps: Vec<_> = origins.map(|(index, step)| explored.step(visits[index].position, step).to_vec()).collect();
    steps.reverse();
    Play(steps)
}

/// Two plays that end with the same step, which the player confuses before that step and tells apart after it.
pub fn no_miracles(game: &dyn Game, from: &[u64], player: Player, limits: &Limits) -> Result<Option<Confusion>> {
    if is_perfect(game) {
        return Ok(None);
    }
    let explored = Explored::all(game, &[from], limits)?;
    let mut numbers = Classes::default();
    let classes = explored.positions().map(|position| numbers.at(game, &explored, position, player));
    let classes = classes.collect::<Result<Vec<_>>>()?;
    let result = |step| classes[explored.successor(step) as usize];
    let mut firsts = FxHashMap::default();
    for position in explored.positions() {
        limits.check()?;
        for step in explored.steps(position) {
            match firsts.entry((classes[position as usize], explored.turn(position), explored.step(position, step))) {
                Entry::Vacant(entry) => drop(entry.insert((position, step))),
                Entry::Occupied(entry) if result(entry.get().1) != result(step) => {
                    let first = explored.play_through(entry.get().0, entry.get().1);
                    return Ok(Some(Confusion { first, second: explored.play_through(position, step) }));
                }
                Entry::Occupied(_) => {}
            }
        }
    }
    Ok(None)
}

/// Fails if a player who moves at or after `state` may not know that play went through it.
pub fn require_subgame(game: &dyn Game, state: &[u64], limits: &Limits) -> Result<()> {
    if is_perfect(game) || state == game.start() {
        return Ok(());
    }
    let mut explored = Explored::all(game, &[game.start()], limits)?;
    let mut pending = vec![explored.add(state)];
    let mut inside = vec![false; explored.len()];
    while let Some(position) = pending.pop() {
        if !std::mem::replace(&mut inside[position as usize], true) {
            pending.extend(explored.successors(position));
        }
    }
    for (player, name) in game.info().players.iter().enumerate() {
        let turns = turns_of(game, &explored, player)?;
        if let Some((first, second)) = first_difference(&turns, |position| Ok(inside[position as usize]))? {
            let (within, outside) = if inside[first as usize] { (first, second) } else { (second, first) };
            let (within, outside) = Confusion::between(&explored, within, outside).write(game, game.start());
            let message = format!("this position starts no subgame: {name} may not know that play went through it");
            return Err(Diagnostic::error(message)
                .note(format!("{name} cannot tell `{within}` from `{outside}`"))
                .note("analyse the game from its start, or from a position that all the players know they are in")
                .into());
        }
    }
    Ok(())
}
