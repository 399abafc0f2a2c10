//! Solves a repeated game one round at a time.
//!
//! However a round ends, the same game is left to play. So the best play in it is that of the round alone, and values add.

use std::sync::Arc;

use ludex_game::constructed::RoundsLeft;
use ludex_game::formula::{Behaviour, Conduct, Strategy};
use ludex_game::{Error, Game, Move, Rational, Result};
use ludex_solve::Extent;

use super::{Finding, Method, Problem, SolveOptions};

/// Whether the game is repeated is left for [`solve`] to find.
pub(super) fn suits(problem: &Problem) -> bool {
    problem.options.extent != Extent::AllPositions && problem.preferences.is_none()
}

pub(super) fn solve(problem: &Problem) -> Result<Option<Finding>> {
    let Some(RoundsLeft { round, earned, later }) = problem.game.rounds_left(problem.position)? else {
        return Ok(None);
    };
    // The state of a fault is one of the round's, and must not be looked for in the whole game.
    let solve_from =
        |position| solve_round(problem, &round, position, later).map_err(|it| Error::from(it.into_diagnostic()));
    let here = &problem.position[..round.info().words()];
    let (present, mut strategies) = solve_from(here)?;
    let fresh = (later > 0 && here != round.start()).then(|| solve_from(round.start())).transpose()?;
    let (fresh, further) = fresh.as_ref().map_or((&present, &[][..]), |(finding, found)| (finding, found));
    for (player, strategy) in strategies.iter_mut().enumerate() {
        let parts =
            [Some(&*strategy), further.get(player)].into_iter().flatten().map(|it| it.conduct.clone()).collect();
        strategy.conduct = Conduct::Found(Arc::new(EachRound { words: here.len(), parts }));
    }
    let is_equilibrium = [&present, fresh].iter().any(|finding| finding.method == Method::Equilibrium);
    let totals = earned.into_iter().zip(&present.value).zip(&fresh.value);
    let value = totals.map(|((earned, now), each)| earned + now + each * Rational::from(later)).collect();
    Ok(Some(Finding {
        is_exact: present.is_exact && fresh.is_exact,
        best: present.best.clone(),
        exploitability: present.exploitability.zip(fresh.exploitability).map(|(now, each)| now + each * later as f64),
        strategies: Some(strategies),
        ..Finding::exact(if is_equilibrium { Method::Equilibrium } else { Method::Rounds }, value)
    }))
}

fn solve_round(
    whole: &Problem,
    round: &Arc<dyn Game>,
    position: &[u64],
    later: u64,
) -> Result<(Finding, Vec<Strategy>)> {
    let options = SolveOptions { gap: whole.options.gap.map(|gap| gap / (later as f64 + 1.0)), ..whole.options };
    let problem = Problem::new(&**round, position, whole.limits).with_options(options);
    let problem = Problem { accepts_equilibrium: whole.accepts_equilibrium, ..problem };
    let finding = problem.solve()?;
    let strategies = problem.strategies(&finding, round)?;
    Ok((finding, strategies))
}

/// Plays every round as if it were the only one.
struct EachRound {
    /// The length of a round's state.
    words: usize,
    /// A strategy for the rest of the present round, and then one for wherever that one does not reach.
    parts: Vec<Conduct>,
}

impl Behaviour for EachRound {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let before = offers.len();
        for part in &self.parts {
            if let (Conduct::Found(behaviour), true) = (part, offers.len() == before) {
                behaviour.offers(&position[..self.words], offers)?;
            }
        }
        Ok(())
    }
}
