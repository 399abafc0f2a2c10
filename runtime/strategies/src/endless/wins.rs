//! Solves and plays games whose `win` rules are path formulas.
//!
//! Players who win on the same plays are one *side*. A side prefers to win alone, then to win with the other, and then
//! that nobody wins. Plays are judged from the position asked about.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Conduct, Formula, Program, ProgramKind, Strategy};
use ludex_game::{Actor, Information, Move, Player, PlayerSet, Result, Turn};
use ludex_logic::{Arena, Control, ModelChecker, PathGame};

use super::plan::{Plan, watchful_memories};
use super::smallest_plan;

pub struct PathSolution {
    checker: ModelChecker,
    pub winners: PlayerSet,
    /// Each side that must play well for that outcome, with the game that it must win.
    duties: Vec<(PlayerSet, PathGame)>,
}

/// A side, with the plays that it wins, and those that somebody else wins.
struct Side {
    players: PlayerSet,
    wins: Formula,
    others_win: Formula,
}

impl Side {
    fn new(checker: &ModelChecker, players: PlayerSet) -> Side {
        let rules = checker.vocabulary().path_wins.iter().cloned().enumerate();
        let (own, others): (Vec<_>, Vec<_>) = rules.partition(|(player, _)| players.contains(*player));
        Side { players, wins: own[0].1.clone(), others_win: Formula::or(others.into_iter().map(|(_, rule)| rule)) }
    }

    fn wins_alone(&self) -> Formula {
        Formula::and([self.wins.clone(), !self.others_win.clone()])
    }

    fn does_not_lose(&self) -> Formula {
        self.others_win.clone().implies(self.wins.clone())
    }

    /// The game of forcing a goal, if the side can.
    fn force(&self, checker: &ModelChecker, goal: &Formula, position: &[u64]) -> Result<Option<(PlayerSet, PathGame)>> {
        let game = PathGame::new(checker, Control::Coalition(self.players), goal, position)?;
        Ok(game.is_forced().then_some((self.players, game)))
    }
}

fn sides(checker: &ModelChecker, position: &[u64]) -> Result<Vec<Side>> {
    let all_plays = Arc::new(Arena::explore(checker, Control::Coalition(PlayerSet::default()), position)?);
    let mut sides: Vec<(Vec<Player>, &Formula)> = Vec::new();
    'players: for (player, rule) in checker.vocabulary().path_wins.iter().enumerate() {
        for (side, shared) in &mut sides {
            if PathGame::on(checker, &all_plays, &rule.clone().iff((*shared).clone()))?.is_forced() {
                side.push(player);
                continue 'players;
            }
        }
        sides.push((vec![player], rule));
    }
    Ok(sides.into_iter().map(|(players, _)| Side::new(checker, players.into_iter().collect())).collect())
}

fn require_perfect_information(checker: &ModelChecker) -> Result<()> {
    if checker.rules().info().information == Information::Perfect {
        return Ok(());
    }
    let error = Diagnostic::error("a game whose `win` rules are path formulas is solved only if nothing is hidden");
    Err(error.note("`synthesise(p, win(p))` looks for a winning strategy that uses only what `p` knows").into())
}

impl PathSolution {
    pub fn of(checker: &ModelChecker, position: &[u64]) -> Result<PathSolution> {
        require_perfect_information(checker)?;
        ludex_game::require_no_earnings(checker.rules(), "solving by path formulas")?;
        let solution = |winners, duties| Ok(PathSolution { checker: checker.clone(), winners, duties });
        // Most games have a sole winner, who is found without comparing the players' rules.
        for side in checker.players().map(|player| Side::new(checker, PlayerSet::only(player))) {
            if let Some(duty) = side.force(checker, &side.wins_alone(), position)? {
                return solution(side.players, vec![duty]);
            }
        }
        let sides = sides(checker, position)?;
        for side in sides.iter().filter(|side| side.players.len() > 1) {
            if let Some(duty) = side.force(checker, &side.wins_alone(), position)? {
                return solution(side.players, vec![duty]);
            }
        }
        if sides.len() > 2 {
            return Err(no_value("none of its three or more sides can force a win for itself alone"));
        }
        let (mut duties, mut all_win) = (Vec::new(), false);
        for side in &sides {
            let winning = side.force(checker, &side.wins, position)?;
            all_win |= winning.is_some();
            let duty =
                winning.map_or_else(|| side.force(checker, &side.does_not_lose(), position), |it| Ok(Some(it)))?;
            duties
                .push(duty.ok_or_else(|| no_value("who wins depends on chance, or on guessing a simultaneous move"))?);
        }
        let shared_win = Formula::and(sides.iter().map(|side| side.wins.clone()));
        if !all_win
            && !PathGame::new(checker, Control::Coalition(PlayerSet::default()), &!shared_win, position)?.is_forced()
        {
            return Err(no_value(match sides.len() {
                1 => "whether anybody wins depends on chance",
                _ => "both sides can win together, but neither can make sure of that",
            }));
        }
        solution(if all_win { checker.players().collect() } else { PlayerSet::default() }, duties)
    }

    /// The moves that keep the outcome, if one player is on turn at the position that was solved.
    pub fn best_moves(&self, position: &[u64]) -> Result<Vec<Move>> {
        let Turn::Player(mover) = self.checker.rules().turn(position)? else { return Ok(Vec::new()) };
        let mut moves = Vec::new();
        self.checker.rules().moves(position, Actor::Player(mover), &mut moves)?;
        if let Some((_, game)) = self.duties.iter().find(|(side, _)| side.contains(mover)) {
            // A root that has settled the goal has one successor, which stands for all.
            let mut successors = game.product.game.successors(game.product.roots[0]).iter();
            moves.retain(|_| successors.next().is_none_or(|next| game.is_won(*next)));
        }
        Ok(moves)
    }

    /// What each player does, in order. A player who loses anyway makes any move.
    pub fn conducts(&self) -> Result<Vec<Conduct>> {
        let mut conducts = vec![Conduct::Written(Program::any()); self.checker.players().len()];
        for (side, game) in &self.duties {
            let (plan, _) = smallest_plan(&self.checker, game)?;
            side.iter().for_each(|player| conducts[player] = plan.strategy("", player).conduct);
        }
        Ok(conducts)
    }
}

fn no_value(reason: &str) -> ludex_game::Error {
    Diagnostic::error("the game has no value that its players can force")
        .note(reason)
        .note("`can_force(who, path)` says what a player or a coalition can make sure of")
        .into()
}

/// A strategy that plays for the best outcome that the play so far lets the player's side force, and so profits from
/// every mistake. It offers no move where the side can force nothing.
pub fn opportunist(checker: &ModelChecker, player: Player, position: &[u64]) -> Result<Strategy> {
    require_perfect_information(checker)?;
    let sides = sides(checker, position)?;
    let side = sides.iter().find(|side| side.players.contains(player)).expect("every player is on a side");
    let arena = Arc::new(Arena::explore(checker, Control::Coalition(side.players), position)?);
    let mut program = Program::fail();
    for goal in [side.does_not_lose(), side.wins.clone(), side.wins_alone()] {
        let game = PathGame::on(checker, &arena, &goal)?;
        let follow =
            Program::from(ProgramKind::Follow(Plan::new(&game, watchful_memories(&game)).strategy("", player)));
        program = Program::if_then_else(Formula::diamond(follow.clone(), Formula::constant(true)), follow, program);
    }
    Ok(Strategy { name: "solver".to_owned(), player, conduct: Conduct::Written(program) })
}

/// Who wins a play that has ended, given its positions end to end.
pub fn winners_of_play(checker: &ModelChecker, positions: &[u64]) -> Result<PlayerSet> {
    let mut winners = Vec::new();
    for (player, rule) in checker.vocabulary().path_wins.iter().enumerate() {
        winners.extend(ludex_logic::holds_of_play(checker, rule, positions)?.then_some(player));
    }
    Ok(winners.into_iter().collect())
}
