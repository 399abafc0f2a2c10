//! What each drawn position is worth to the players, and which moves are best there.

use ludex_game::formula::{Oracle, Strategy};
use ludex_game::graph::Graph;
use ludex_game::{Game, Information, Ledger, Limits, Move, Rational, Result, Scoring, Turn};
use ludex_pictures::{Emphasis, Panel, PictureFormat};
use ludex_solve::Extent;

use super::excerpt::{ExcerptPosition, GameExcerpt};
use super::strategies::SolverResult;
use super::{DrawingBuilder, UpdateStage, describe};
use crate::SolveOptions;
use crate::solving::{self, Problem, SolvedProcess};

/// What a player can guarantee, where the others' interests are opposed. Other games have no value.
pub const VALUE: &str = "value";
pub const EXPECTED: &str = "expected payoffs";
const INDUCED: &str = "payoffs under backward induction";

/// A game with no more positions than this is solved whole, and on a page even without being asked.
const CHEAP_POSITIONS: usize = 1 << 17;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Cheap,
    Any,
}

/// What is known of each position of an excerpt, in its order.
#[derive(Default)]
pub struct Valuation(Vec<Option<PositionValue>>);

struct PositionValue {
    payoffs: Vec<Rational>,
    /// What the payoffs are, such as [`VALUE`].
    meaning: &'static str,
    best_moves: Vec<Move>,
}

/// Whether players move one at a time, and see everything.
pub fn is_sequential_and_open(game: &dyn Game) -> bool {
    game.info().information == Information::Perfect && !game.info().simultaneous
}

pub fn suits_backward_induction(at: &UpdateStage) -> bool {
    is_sequential_and_open(&*at.checker.game()) && at.checker.vocabulary().preferences.is_empty()
}

/// The payoffs and all the best moves at each position, unless the game is too large for the effort.
pub fn backward_induction(
    game: &dyn Game,
    excerpt: &GameExcerpt,
    effort: Effort,
    limits: &Limits,
) -> Result<Option<SolverResult>> {
    let roots: Vec<_> = excerpt.positions[..excerpt.roots()].iter().flat_map(|root| &root.state).copied().collect();
    if game.info().scoring == Scoring::Earnings {
        return with_earnings(game, excerpt, &roots, effort, limits);
    }
    // Search is no help with chance or cycles, where each position would be solved whole again.
    let needs_whole = effort == Effort::Any && (game.info().chance || excerpt.has_cycle(None, limits)?);
    let most = if needs_whole { usize::MAX } else { CHEAP_POSITIONS };
    let mut meaning = "best moves";
    let valuation = if let Some(solved) = solving::solve_whole(game, &roots, most, limits)? {
        let has_cycle = solved.graph().successors().has_cycle(limits)?;
        let mut values = Vec::new();
        for explored in &excerpt.positions {
            let payoffs = solved.value(&explored.state).expect("the excerpt is a part of the game").to_vec();
            // Endless play pays 0, so whoever can get more must not go round a cycle, though that keeps the value.
            let must_advance =
                has_cycle && matches!(explored.turn, Turn::Player(mover) if payoffs[mover] > Rational::ZERO);
            let best_moves = match must_advance {
                true => solved.progress(game, &explored.state)?,
                false => solved.best_moves(game, &explored.state)?,
            };
            values.push(Some(PositionValue { payoffs, meaning: VALUE, best_moves }));
        }
        if has_cycle {
            meaning = "best moves, and for a player who is ahead the quickest";
        }
        Valuation(values).named_for(game, excerpt)
    } else if effort == Effort::Any
        || game.referee().is_some() && Graph::explore_within(game, &roots, most, limits)?.is_some()
    {
        Valuation::by_solving_each(game, excerpt, limits)?
    } else {
        return Ok(None);
    };
    Ok(Some(SolverResult { meaning, caveats: Vec::new(), strategies: Vec::new(), reachability: None, valuation }))
}

/// [`backward_induction`] for a game with earnings, which is always solved whole.
fn with_earnings(
    game: &dyn Game,
    excerpt: &GameExcerpt,
    roots: &[u64],
    effort: Effort,
    limits: &Limits,
) -> Result<Option<SolverResult>> {
    if effort == Effort::Cheap && Graph::explore_within(game, roots, CHEAP_POSITIONS, limits)?.is_none() {
        return Ok(None);
    }
    let graph = Graph::explore_in_order(game, roots, limits)?;
    let find = |explored: &ExcerptPosition| graph.find(&explored.state).expect("the excerpt is a part of the game");
    let wanted: Vec<_> = excerpt.positions.iter().map(find).collect();
    // With no discount, a move round a cycle may keep the value and never come to it.
    let must_advance = Ledger::of(game)?.discount().is_one() && graph.successors().has_cycle(limits)?;
    let solved = SolvedProcess::whole(game, graph, &wanted, limits)?;
    let value = |index| {
        let Some((payoffs, best_moves)) = solved.at(game, index)? else { return Ok(None) };
        let best_moves = if must_advance { solved.chosen_move(game, index, limits)? } else { best_moves };
        Ok(Some(PositionValue { payoffs, meaning: VALUE, best_moves }))
    };
    let valuation = Valuation((0..wanted.len()).map(value).collect::<Result<_>>()?).named_for(game, excerpt);
    let meaning = if must_advance { "one best move at each position" } else { "best moves" };
    Ok(Some(SolverResult { meaning, caveats: Vec::new(), strategies: Vec::new(), reachability: None, valuation }))
}

impl Valuation {
    /// Asks the solver about each position by itself, which suits a game that is too large to be solved whole.
    pub fn by_solving_each(game: &dyn Game, excerpt: &GameExcerpt, limits: &Limits) -> Result<Valuation> {
        let mut values = Vec::new();
        for explored in &excerpt.positions {
            let extent = if explored.steps.is_empty() { Extent::Value } else { Extent::BestMoves };
            let options = SolveOptions { extent, ..Default::default() };
            let finding = Problem::new(game, &explored.state, limits).with_options(options).solve()?;
            values.push(Some(PositionValue { payoffs: finding.value, meaning: VALUE, best_moves: finding.best }));
        }
        Ok(Valuation(values).named_for(game, excerpt))
    }

    /// What follows from the excerpt alone, in a game that two players win or lose without chance. A position is decided
    /// once its mover can step to a win, or all its successors are decided.
    pub fn within_excerpt(at: &UpdateStage, excerpt: &GameExcerpt) -> Result<Valuation> {
        let game = &*at.checker.game();
        let info = game.info();
        if !suits_backward_induction(at) || info.scoring != Scoring::Winners || info.players.len() > 2 || info.chance {
            return Ok(Valuation::default());
        }
        let mut values: Vec<Option<PositionValue>> = Vec::new();
        for explored in &excerpt.positions {
            let mut payoffs = vec![Rational::ZERO; info.players.len()];
            let is_end = explored.turn == Turn::End;
            if is_end {
                game.payoffs(&explored.state, &mut payoffs)?;
            }
            values.push(is_end.then_some(PositionValue { payoffs, meaning: VALUE, best_moves: Vec::new() }));
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (number, explored) in excerpt.positions.iter().enumerate().rev() {
                let (Turn::Player(mover), None) = (explored.turn, &values[number]) else { continue };
                let known =
                    || explored.steps.iter().filter_map(|(moves, to)| Some((moves[0], &values[*to].as_ref()?.payoffs)));
                let Some((_, best)) = known().max_by_key(|(_, payoffs)| &payoffs[mover]) else { continue };
                if best[mover] == Rational::ONE || known().count() == explored.steps.len() {
                    let best_moves =
                        known().filter(|(_, payoffs)| payoffs[mover] == best[mover]).map(|(made, _)| made).collect();
                    values[number] = Some(PositionValue { payoffs: best.clone(), meaning: VALUE, best_moves });
                    has_changed = true;
                }
            }
        }
        Ok(Valuation(values).named_for(game, excerpt))
    }

    pub fn without_best_moves(mut self) -> Valuation {
        self.0.iter_mut().flatten().for_each(|value| value.best_moves.clear());
        self
    }

    /// Calls the payoffs values only if there is one player, or two whose payoffs have a constant sum.
    pub fn named_for(mut self, game: &dyn Game, excerpt: &GameExcerpt) -> Valuation {
        let mut sums =
            self.0.iter().flatten().map(|value| value.payoffs.iter().fold(Rational::ZERO, |sum, own| sum + own));
        let first = sums.next();
        let is_constant =
            sums.all(|sum| Some(sum) == first) && (excerpt.is_whole() || game.info().scoring == Scoring::Winners);
        let players = game.info().players.len();
        if players > 2 || players == 2 && game.constant_sum().is_none() && !is_constant {
            self.0.iter_mut().flatten().for_each(|value| value.meaning = INDUCED);
        }
        self
    }

    /// Returns whether it found any best move.
    pub fn embolden_best_moves(&self, excerpt: &GameExcerpt, panel: &mut Panel) -> bool {
        let mut has_any = false;
        for ((value, explored), position) in self.0.iter().zip(&excerpt.positions).zip(&mut panel.positions) {
            for ((moves, _), step) in explored.steps.iter().zip(&mut position.steps) {
                if value.as_ref().is_some_and(|value| value.best_moves.contains(&moves[0])) {
                    step.moves[0].emphasis = Emphasis::Bold;
                    has_any = true;
                }
            }
        }
        has_any
    }

    pub fn write_into(&self, game: &dyn Game, panel: &mut Panel) {
        let is_certain = game.info().scoring == Scoring::Winners && is_sequential_and_open(game) && !game.info().chance;
        for (value, position) in self.0.iter().zip(&mut panel.positions) {
            let Some(PositionValue { payoffs, meaning, .. }) = value else { continue };
            position.value = payoffs.iter().map(write_number).collect();
            position.value_meaning = meaning;
            if is_certain && *meaning == VALUE {
                position.verdict = Some(describe::verdict(game, payoffs));
            }
        }
    }
}

impl DrawingBuilder<'_> {
    /// The payoffs of a profile from each position on, if it has a strategy for everyone that says what to do there.
    /// `meaning` says what they are at the position of that number, or that they are to be left out.
    pub(super) fn expectations(
        &self,
        at: &UpdateStage,
        strategies: &[Strategy],
        excerpt: &GameExcerpt,
        meaning: impl Fn(usize) -> Option<&'static str>,
    ) -> Result<Valuation> {
        let checker = &at.checker;
        // In a logic game an endless play has a winner, which expectations take no account of.
        let has_payoffs = checker.game().referee().is_none() && checker.vocabulary().preferences.is_empty();
        let Some(profile) = ludex_logic::bind_profile(checker, strategies).ok().filter(|_| has_payoffs) else {
            return Ok(Valuation::default());
        };
        let is_hidden = checker.game().info().information != Information::Perfect;
        let wanted = if is_hidden && self.options.format != PictureFormat::Page { 1 } else { excerpt.positions.len() };
        let value = |number: usize| {
            let Some(meaning) = meaning(number) else { return Ok(None) };
            match ludex_strategies::expected_payoffs(checker, &profile, &excerpt.positions[number].state) {
                Ok(payoffs) => Ok(Some(PositionValue { payoffs, meaning, best_moves: Vec::new() })),
                Err(error) if error.is_fault() => Ok(None),
                Err(error) => Err(error),
            }
        };
        Ok(Valuation((0..wanted).map(value).collect::<Result<_>>()?))
    }
}

/// A fraction with many digits would crowd the picture, so it is rounded, and says so.
pub fn write_number(number: &Rational) -> String {
    let exact = number.to_string();
    if exact.len() <= 11 || !exact.contains('/') { exact } else { format!("≈{:.4}", number.to_f64().value()) }
}
