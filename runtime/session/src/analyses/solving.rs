//! `solve`, as a call and as a command.

use std::sync::{Arc, Mutex, PoisonError};

use ludex_check::{Analysis, Place, Request};
use ludex_game::formula::{Oracle, Strategy};
use ludex_game::information::require_subgame;
use ludex_game::{Game, Limits, Move, Rational, Result, Scoring, Turn};
use ludex_ir::{Opaque, Value};
use ludex_logic::Checker;
use ludex_solve::{Answer, Extent, Options, Ties, Unsolved};
use ludex_store::Database;

use crate::constructions::refereed;
use crate::logic;

#[derive(Clone, Copy, Debug, Default)]
pub struct SolveOptions {
    pub ties: Ties,
    pub extent: Extent,
    /// The exploitability at which an approximate method may stop.
    pub gap: Option<f64>,
}

/// What a solver found, by whichever method.
pub(crate) struct Finding {
    pub value: Vec<Rational>,
    pub is_exact: bool,
    pub best: Vec<Move>,
    pub method: String,
    pub positions: Option<u64>,
    pub distance: Option<u64>,
    pub exploitability: Option<f64>,
    /// A strategy for each player, if the method finds them on its way.
    pub strategies: Option<Vec<Strategy>>,
}

/// A finding in words.
#[derive(Clone, Debug)]
pub struct Solved {
    /// Who wins, if the game is one that is won or drawn for certain.
    pub verdict: Option<String>,
    pub value: Vec<String>,
    pub is_exact: bool,
    pub best: Vec<String>,
    pub method: String,
    pub positions: Option<u64>,
    pub distance: Option<u64>,
    pub exploitability: Option<f64>,
    /// What the win of a logic game amounts to, such as a model or a proof.
    pub witness: Option<String>,
}

/// [`solve`], unless the players go by `prefers`.
pub(crate) fn solve_in(
    checker: &Checker,
    position: &[u64],
    options: SolveOptions,
    store: Option<&Arc<Database>>,
    limits: &Limits,
) -> Result<Finding> {
    match logic::preferred::has_preferences(checker) {
        true => logic::preferred::solve(checker, position, options.extent, limits),
        false => solve(&*checker.game(), position, options, store, limits),
    }
}

/// Every kind of game with payoffs meets its solver here, unless a store has the answer.
pub(crate) fn solve(
    game: &dyn Game,
    position: &[u64],
    options: SolveOptions,
    store: Option<&Arc<Database>>,
    limits: &Limits,
) -> Result<Finding> {
    require_subgame(game, position, limits)?;
    if let Some(referee) = game.referee() {
        return refereed::solve(game, referee, position, options.extent, limits);
    }
    let SolveOptions { ties, extent, gap } = options;
    let exact = |answer| Finding { exploitability: gap.map(|_| 0.0), ..Finding::from(answer) };
    let store = store.filter(|store| store.serves(game, ties) && extent != Extent::AllPositions);
    if let Some(mut answer) = store.map(|store| store.answer(position)).transpose()?.flatten() {
        answer.best.retain(|_| extent != Extent::Value);
        return Ok(Finding { method: "look-up in the store".to_owned(), ..exact(answer) });
    }
    let answer = match extent {
        Extent::AllPositions => ludex_store::solve_all(game, position, ties, limits),
        _ => ludex_solve::solve(game, position, Options { ties, extent }, limits),
    };
    match answer {
        Ok(answer) => Ok(exact(answer)),
        Err(Unsolved::HiddenInformation) => {
            let finding = crate::equilibria::solving::solve(game, position, options.gap, limits)?;
            let count = || ludex_solve::count_positions(game, position, limits);
            Ok(Finding { positions: (options.extent == Extent::AllPositions).then(count).transpose()?, ..finding })
        }
        Err(Unsolved::Failed(error)) => Err(error),
    }
}

impl From<Answer> for Finding {
    fn from(Answer { value, best, method, positions, distance }: Answer) -> Finding {
        let method = method.to_string();
        Finding { value, is_exact: true, best, method, positions, distance, exploitability: None, strategies: None }
    }
}

impl Finding {
    pub fn in_words(self, game: &dyn Game, position: &[u64]) -> Result<Solved> {
        let write =
            |value: &Rational| if self.is_exact { value.to_string() } else { value.to_f64().value().to_string() };
        Ok(Solved {
            verdict: self.verdict(game, game.turn(position)?),
            value: self.value.iter().map(write).collect(),
            is_exact: self.is_exact,
            best: self.best.iter().map(|best| game.write_move(*best)).collect(),
            method: self.method,
            positions: self.positions,
            distance: self.distance,
            exploitability: self.exploitability,
            witness: None,
        })
    }

    fn verdict(&self, game: &dyn Game, turn: Turn) -> Option<String> {
        let info = game.info();
        let is_certain = !info.chance && !info.simultaneous && info.information == ludex_game::Information::Perfect;
        if info.scoring != Scoring::Winners || !is_certain && turn != Turn::End {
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

/// The value of `solve()`. The work waits until a field is read, since `.value` alone allows more pruning.
pub(crate) struct Solution {
    game: Arc<dyn Game>,
    /// Present in a game with `prefers`.
    checker: Option<Checker>,
    position: Vec<u64>,
    ties: Ties,
    store: Option<Arc<Database>>,
    limits: Limits,
    found: Mutex<Option<(Extent, Arc<Finding>)>>,
}

impl Solution {
    fn finding(&self, extent: Extent) -> Result<Arc<Finding>> {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, finding)) = found.as_ref().filter(|(known, _)| *known == extent || extent == Extent::Value) {
            return Ok(finding.clone());
        }
        let options = SolveOptions { ties: self.ties, extent, gap: None };
        let finding = Arc::new(match &self.checker {
            Some(checker) => logic::preferred::solve(checker, &self.position, extent, &self.limits),
            None => solve(&*self.game, &self.position, options, self.store.as_ref(), &self.limits),
        }?);
        *found = Some((extent, finding.clone()));
        Ok(finding)
    }

    fn strategies(&self) -> Result<Vec<Strategy>> {
        if self.game.referee().is_some() {
            return Ok(refereed::strategies(&self.game));
        }
        // Those of backward induction work lazily, so a game that cannot be solved must be refused here.
        let found = self.finding(Extent::Value)?.strategies.clone();
        let Solution { game, position, ties, store, limits, .. } = self;
        Ok(found.unwrap_or_else(|| logic::optimal::strategies(game.clone(), position, *ties, store.as_ref(), limits)))
    }

    pub fn write(&self) -> Result<String> {
        let finding = self.finding(Extent::BestMoves)?;
        let value: Vec<_> = finding.value.iter().map(Rational::to_string).collect();
        let best: Vec<_> = finding.best.iter().map(|best| self.game.write_move(*best)).collect();
        let witness = refereed::witness(&*self.game, &self.position)?.map_or_else(String::new, |it| format!("\n{it}"));
        Ok(format!("solution(value = [{}], best = [{}]){witness}", value.join(", "), best.join(", ")))
    }
}

/// The latest solution is kept, since scripts ask for its fields one call at a time.
#[derive(Default)]
pub(crate) struct Solutions(Mutex<Option<Arc<Solution>>>);

impl Solutions {
    pub fn begin(
        &self,
        request: &Request,
        (position, oracle): Place,
        store: Option<&Arc<Database>>,
        limits: &Limits,
    ) -> Result<Value> {
        let ties = [Ties::Pessimistic, Ties::Optimistic, Ties::First][super::first_value(request).int() as usize];
        let game = oracle.game();
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        latest
            .take_if(|latest| !Arc::ptr_eq(&latest.game, &game) || latest.position != position || latest.ties != ties);
        let solution = latest.get_or_insert_with(|| {
            Arc::new(Solution {
                game,
                checker: Some(Checker::behind(oracle)).filter(|it| logic::preferred::has_preferences(it)).cloned(),
                position: position.to_vec(),
                ties,
                store: store.cloned(),
                limits: limits.clone(),
                found: Mutex::default(),
            })
        });
        Ok(Value::Opaque(Opaque(solution.clone())))
    }
}

/// A field of a solution.
pub(crate) fn field(request: &Request) -> Result<Value> {
    let Value::Opaque(opaque) = super::first_value(request) else { unreachable!("its signature says so") };
    let solution = opaque.0.downcast_ref::<Solution>().expect("only `solve` makes solutions");
    Ok(match request.analysis {
        Analysis::SolutionBest => solution.finding(Extent::BestMoves)?.best.iter().copied().map(Value::Move).collect(),
        Analysis::SolutionStrategy => solution.strategies()?.into_iter().map(logic::strategy_value).collect(),
        Analysis::SolutionWitness => {
            refereed::witness(&*solution.game, &solution.position)?.map_or(Value::None, |text| Value::Text(text.into()))
        }
        Analysis::SolutionExact => Value::Bool(solution.finding(Extent::Value)?.is_exact),
        _ => solution.finding(Extent::Value)?.value.iter().cloned().map(Value::from).collect(),
    })
}
