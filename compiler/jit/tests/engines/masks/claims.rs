//! Checks constant sums, symmetries and tactics against the interpreter's steps.

use ludex_game::{Game, Player, Rational, Steps, Survey, Symmetry, Tactics, Turn};
use ludex_ir::Interpreter;
use pretty_assertions::assert_eq;

use super::Used;

pub fn check(game: &dyn Game, interpreter: &Interpreter, states: &[Vec<u64>], used: &mut Used) {
    for (place, state) in states.iter().enumerate() {
        let Some(steps) = steps(interpreter, state) else { continue };
        if let Some((sum, payoffs)) = game.constant_sum().zip(payoffs(interpreter, state)) {
            assert_eq!(payoffs.into_iter().fold(Rational::ZERO, |sum, payoff| sum + payoff), sum);
            used.insert("constant sum");
        }
        if let Some(symmetry) = game.symmetries().iter().cycle().nth(place) {
            check_symmetry(interpreter, symmetry, state, &steps);
            used.insert("symmetry");
        }
        // Looking two plies ahead by interpretation is slow.
        if let Some(tactics) = game.tactics().filter(|_| (1..12).contains(&steps.len())) {
            check_survey(interpreter, tactics, state, &steps, used);
        }
    }
}

fn steps(game: &dyn Game, state: &[u64]) -> Option<Steps> {
    let mut steps = Steps::default();
    game.steps(state, &mut steps).ok().map(|()| steps)
}

fn payoffs(game: &dyn Game, state: &[u64]) -> Option<Vec<Rational>> {
    let mut payoffs = vec![Rational::ZERO; game.info().players.len()];
    (game.turn(state).ok()? == Turn::End && game.payoffs(state, &mut payoffs).is_ok()).then_some(payoffs)
}

fn check_symmetry(game: &dyn Game, symmetry: &Symmetry, state: &[u64], original: &Steps) {
    let image = |state: &[u64]| {
        let mut image = vec![0; state.len()];
        for (bit, target) in symmetry.targets.iter().enumerate() {
            image[*target as usize / 64] |= (state[bit / 64] >> (bit % 64) & 1) << (target % 64);
        }
        image
    };
    let mirrored = steps(game, &image(state)).expect("the image of a sound position is sound");
    let mut expected: Vec<_> = original.iter().map(|(_, successor)| image(successor)).collect();
    let mut found: Vec<_> = mirrored.iter().map(|(_, successor)| successor.to_vec()).collect();
    expected.sort();
    found.sort();
    assert_eq!((mirrored.turn, found, payoffs(game, &image(state))), (original.turn, expected, payoffs(game, state)));
}

/// The player's payoff if the position is an end, or if its mover can win at once.
fn plain_result(game: &dyn Game, state: &[u64], player: Player) -> Option<i8> {
    let winners =
        |state: &[u64]| game.winners(state).ok().filter(|_| game.turn(state).is_ok_and(|turn| turn == Turn::End));
    let steps = steps(game, state)?;
    let wins = steps.iter().filter_map(|(_, successor)| winners(successor));
    let win = wins.into_iter().find(|winners| *winners == steps.turn.players());
    winners(state).or(win).map(|winners| winners.payoff(player))
}

fn check_survey(game: &dyn Game, tactics: &dyn Tactics, state: &[u64], steps: &Steps, used: &mut Used) {
    let mut records = vec![0; tactics.most_children() * (1 + state.len())];
    let (Some(survey), Turn::Player(player)) = (tactics.survey(state, &mut records), steps.turn) else { return };
    used.insert("tactics");
    let mut left_out: Vec<&[u64]> = steps.iter().map(|(_, successor)| successor).collect();
    for record in records.chunks(1 + state.len()).take(survey.children) {
        let (mover, action, _) = Survey::header(record[0]);
        assert!(action < tactics.actions());
        assert_eq!(game.turn(&record[1..]).unwrap(), Turn::Player(mover));
        left_out.swap_remove(
            left_out.iter().position(|successor| **successor == record[1..]).expect("a child is a successor"),
        );
    }
    let results: Vec<Option<i8>> = left_out.iter().map(|child| plain_result(game, child, player)).collect();
    let is_sound = |child: &&[u64]| self::steps(game, child).is_some();
    if left_out.iter().all(is_sound) {
        assert!(survey.settled == 1 || results.iter().all(Option::is_some), "a child was left out without a reason");
        assert_eq!(results.iter().flatten().copied().max().unwrap_or(-1), survey.settled);
    }
    if survey.settled < 1 && left_out.iter().any(|child| game.turn(child).is_ok_and(|turn| turn != Turn::End)) {
        used.insert("foreseen loss");
    }
}
