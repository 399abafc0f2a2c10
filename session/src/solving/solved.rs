//! What the command `solve` asks of a session, and the answer that it gets.

use dashu_int::UBig;
use ludex_check::GameSource;
use ludex_diagnostic::Diagnostic;
use ludex_game::{Game, Information, Rational, Result, Scoring, Turn};
use ludex_solve::Extent;

use super::{Finding, Method, Problem, SolveOptions, parity};
use crate::constructions::refereed;
use crate::{GameInUse, Outcome, Placement, Session, SolvedParity, logic};

/// A finding, with its moves and strategies written as source.
#[derive(Clone, Debug)]
pub struct Solved {
    /// Who wins, if the game is one that is won or drawn for certain.
    pub verdict: Option<String>,
    pub value: Vec<Rational>,
    pub is_exact: bool,
    /// For each player, if the value is not exact and they are proved: the least and the most that it can be.
    pub bounds: Option<Vec<[Rational; 2]>>,
    pub best: Vec<String>,
    pub method: Method,
    pub positions: Option<UBig>,
    pub distance: Option<u64>,
    pub exploitability: Option<f64>,
    /// What the win of a logic game amounts to, such as a model or a proof.
    pub witness: Option<String>,
    /// One for each player, if they were asked for.
    pub strategies: Option<Vec<String>>,
    /// In a parity game, who wins from each vertex.
    pub regions: Option<SolvedParity>,
}

impl Session {
    /// [`GameInUse::solve`] with all that the command adds. Under [`Extent::AllPositions`] the work is done at the
    /// placement, and otherwise the position is looked up in the placement's store.
    pub fn solve_at(
        &mut self,
        placement: &Placement,
        options: SolveOptions,
        wants_strategies: bool,
    ) -> Outcome<Solved> {
        if self.in_use()?.parity.is_some() {
            let refusal = "a parity game is solved in memory, so `--store` and `--hosts` do not apply";
            return if placement.is_given() {
                Err(Diagnostic::error(refusal).into())
            } else {
                self.in_use()?.solve_regions()
            };
        }
        if placement.is_given() {
            ludex_logic::require_judged_ends(&self.in_use()?.checker, "a store")?;
            ludex_game::require_no_earnings(&*self.in_use()?.bare, "a store or a cluster")?;
        }
        if placement.is_given() {
            self.in_use()?.checker.refuse("a store or a cluster")?;
        }
        let is_placed = options.extent == Extent::AllPositions && placement.is_given();
        let placed = is_placed.then(|| self.solve_all_at(placement, options.ties)).transpose()?;
        if let Some(folder) = placement.store.as_ref().filter(|_| !is_placed || wants_strategies) {
            self.use_store(folder)?;
            self.require_stored_ties(options.ties)?;
        }
        let solved = match placed {
            Some(placed) => {
                let value_only = SolveOptions { extent: Extent::Value, ..options };
                let strategies =
                    if wants_strategies { self.in_use()?.solve_here(value_only, true)?.strategies } else { None };
                Solved { strategies, exploitability: options.gap.map(|_| 0.0), ..placed }
            }
            None => self.in_use()?.solve_here(options, wants_strategies)?,
        };
        if !wants_strategies {
            self.in_use()?.warn_if_aimless();
        }
        Ok(solved)
    }
}

impl GameInUse {
    /// Solves the current position, as the call `solve()` does.
    pub fn solve(&self, options: SolveOptions) -> Outcome<Solved> {
        self.solve_here(options, false)
    }

    /// Warns if nothing in the game in use is better or worse for anyone, so that solving it says nothing.
    fn warn_if_aimless(&self) {
        let has_no_payoffs =
            self.instance.rules().is_some_and(|rules| rules.wins.is_none() && rules.scoring() == Scoring::Winners);
        let is_written = matches!(self.instance.source, GameSource::Rules(_));
        if is_written && has_no_payoffs && self.checker.vocabulary().preferences.is_empty() {
            let warning = Diagnostic::warning(format!("`{}` has no `win` or `payoff` rule", self.instance.name));
            self.context.listener.warn(&warning.note("so every play pays 0, and every move is best"));
        }
    }

    fn solve_here(&self, options: SolveOptions, wants_strategies: bool) -> Outcome<Solved> {
        self.at_position(|game, position, limits| {
            let problem = Problem::new(game, position, limits).with_options(options);
            let problem =
                problem.with_preferences(&self.checker).with_path_wins(&self.checker).with_store(self.store());
            let problem = problem.with_diagrams(self.checker.engine_for("solving")?);
            let finding = problem.solve()?;
            let write_strategies = || {
                let strategies = problem.strategies(&finding, &self.game())?;
                strategies.iter().map(|strategy| logic::write_strategy(strategy, self)).collect::<Result<_>>()
            };
            let strategies = wants_strategies.then(write_strategies).transpose()?;
            let wants_witness = options.extent != Extent::Value && !wants_strategies;
            let witness = if wants_witness { refereed::witness(game, position)? } else { None };
            Ok(Solved { strategies, witness, ..finding.in_words(game, position)? })
        })
    }

    fn solve_regions(&self) -> Outcome<Solved> {
        let file = self.whole_parity_game()?;
        self.at_position(|game, position, limits| {
            let finding = Problem::new(game, position, limits).with_parity(Some(file)).solve()?;
            let regions = finding.parity.as_ref().map(|solution| parity::regions(file, solution));
            Ok(Solved { regions, ..finding.in_words(game, position)? })
        })
    }
}

impl Finding {
    pub fn in_words(self, game: &dyn Game, position: &[u64]) -> Result<Solved> {
        Ok(Solved {
            verdict: self.verdict(game, game.turn(position)?),
            value: self.value,
            is_exact: self.is_exact,
            bounds: self.bounds,
            best: self.best.iter().map(|best| game.write_move(*best)).collect(),
            method: self.method,
            positions: self.positions,
            distance: self.distance,
            exploitability: self.exploitability,
            witness: None,
            strategies: None,
            regions: None,
        })
    }

    fn verdict(&self, game: &dyn Game, turn: Turn) -> Option<String> {
        let info = game.info();
        let is_certain = !info.chance && !info.simultaneous && info.information == Information::Perfect;
        if info.scoring != Scoring::Winners || !is_certain && turn != Turn::End {
            return None;
        }
        // Under `prefers` the value is an average over all best moves, so 0 may be a win and a loss as well as a draw.
        let is_decided = |value: &Rational| *value == Rational::ONE || *value == Rational::NEG_ONE;
        if self.method == Method::Preferences && turn != Turn::End && !self.value.iter().all(is_decided) {
            return None;
        }
        let winners = info.players.iter().zip(&self.value).filter(|(_, value)| **value == Rational::ONE);
        let winners: Vec<_> = winners.map(|(player, _)| player.as_str()).collect();
        let result = match winners[..] {
            [] => "nobody wins".to_owned(),
            [winner] => format!("{winner} wins"),
            _ => format!("{} win", winners.join(" and ")),
        };
        Some(if turn == Turn::End {
            format!("The game has ended: {result}.")
        } else {
            format!("With best play, {result}.")
        })
    }
}
