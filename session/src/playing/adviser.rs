//! Best play, move by move, by whichever method the game allows.

use std::sync::Arc;
use std::time::Duration;

use ludex_game::formula::{Oracle, Strategy};
use ludex_game::graph::Graph;
use ludex_game::{Game, Information, Limits, Move, Player, Random, Rational, Result, Scoring, Steps, Turn};
use ludex_solve::SolvedGraph;
use parking_lot::RwLock;

use crate::SolveOptions;
use crate::in_use::GameInUse;
use crate::solving::{Finding, Method, Problem, has_preferences, solve_whole};

/// A game with no more positions than this is solved whole, which also tells how far each is from the end.
const SMALL_GAME: usize = 1 << 18;
/// With hidden information, a larger game than this is solved to within `GAP` and not exactly.
const EXACT_GAME: usize = 20_000;
const GAP: f64 = 0.001;
/// The number of plays, as a power of 10, up to which a search for the value is likely to be quick.
const SEARCHABLE: f64 = 13.0;
/// How long `auto` waits for a solver that was expected to be quick.
const PATIENCE: Duration = Duration::from_secs(4);
/// With hidden information it waits longer, but only once, before the play begins. Search is a poor stand-in there.
const PATIENCE_FOR_SECRETS: Duration = Duration::from_secs(30);

/// Moves, with the chance of making each.
pub(super) type Mixture = Vec<(Move, f64)>;

pub(super) struct Advice {
    pub moves: Mixture,
    /// What the player can expect, if they know the position.
    pub value: Option<Rational>,
    /// All moves lose, and the solver cannot say which resists longest.
    pub is_hopeless: bool,
}

/// Where advice comes from.
enum Plan {
    /// The solver is asked at each position.
    Asking,
    /// Every position has been solved.
    Whole(Box<SolvedGraph>),
    /// A strategy for each player.
    Profile(Vec<Strategy>, Promise),
}

/// What is known of the strategies of a plan.
#[derive(Clone, Copy, Default)]
pub(super) struct Promise {
    /// They are just one equilibrium of a game that has no value.
    pub is_one_of_many: bool,
    /// A bound on what deviating gains, unless that is nothing.
    pub error: Option<f64>,
}

impl Promise {
    fn of(finding: &Finding) -> Promise {
        let width = |[low, high]: &[Rational; 2]| (high - low).to_f64().value();
        let is_one_of_many = finding.method == Method::Equilibrium;
        // An exploitability is the mean of what two players gain.
        let gain = finding.exploitability.map(|error| if is_one_of_many { error } else { 2.0 * error });
        let gain = gain.or_else(|| finding.bounds.iter().flatten().map(width).reduce(f64::max));
        Promise { is_one_of_many, error: (!finding.is_exact).then(|| gain.unwrap_or(f64::INFINITY)) }
    }
}

pub(super) struct Adviser<'a> {
    in_use: &'a GameInUse,
    game: Arc<dyn Game>,
    plan: RwLock<Option<Arc<Plan>>>,
    /// If the last attempt at a quick plan failed, the number of plays from its position, as a power of 10.
    failed_at: RwLock<Option<f64>>,
}

impl<'a> Adviser<'a> {
    pub fn new(in_use: &'a GameInUse) -> Adviser<'a> {
        Adviser { in_use, game: in_use.game(), plan: RwLock::default(), failed_at: RwLock::default() }
    }

    fn has_plan(&self) -> bool {
        self.plan.read().is_some()
    }

    /// What can be said of the plan, if there is one.
    pub fn promise(&self) -> Option<Promise> {
        let plan = self.plan.read().clone()?;
        Some(if let Plan::Profile(_, promise) = *plan { promise } else { Promise::default() })
    }

    fn is_perfect(&self) -> bool {
        self.game.info().information == Information::Perfect
    }

    /// Makes the plan for all play from a position, however long that takes.
    pub fn prepare(&self, position: &[u64]) -> Result<()> {
        if self.has_plan() {
            return Ok(());
        }
        let plan = match self.stored(position)? {
            Some(_) => Plan::Asking,
            None => self.make_plan(position, &self.in_use.context.limits)?,
        };
        *self.plan.write() = Some(Arc::new(plan));
        Ok(())
    }

    /// What the plan says, if there is one and it covers the position.
    pub fn advice(&self, player: Player, position: &[u64]) -> Result<Option<Advice>> {
        match self.stored_advice(player, position)? {
            None => self.advice_within(player, position, &self.in_use.context.limits),
            stored => Ok(stored),
        }
    }

    /// The payoffs and the moves that come nearer to them, if a store has the position.
    fn stored(&self, position: &[u64]) -> Result<Option<(Vec<Rational>, Vec<Move>)>> {
        let store = self.in_use.store().filter(|store| store.serves(&*self.game, store.ties()));
        let has_payoffs = !has_preferences(&self.in_use.checker);
        store.filter(|_| has_payoffs).map_or(Ok(None), |store| store.progress(position))
    }

    fn stored_advice(&self, player: Player, position: &[u64]) -> Result<Option<Advice>> {
        let advice = |(mut value, moves): (Vec<_>, _)| Advice {
            moves: evenly(moves),
            value: Some(value.swap_remove(player)),
            is_hopeless: false,
        };
        Ok(self.stored(position)?.map(advice))
    }

    /// Advice that can be had in a moment. With hidden information, whether it can does not depend on the position.
    pub fn quick_advice(&self, player: Player, position: &[u64]) -> Result<Option<Advice>> {
        if let Some(stored) = self.stored_advice(player, position)? {
            return Ok(Some(stored));
        }
        let brief = self.brief_limits();
        let known = self.advice_within(player, position, &brief).ok().flatten();
        if known.is_some() || !self.is_perfect() && self.has_plan() {
            return Ok(known);
        }
        let is_ready = self.prepare_if_quick(position, &brief);
        self.in_use.context.limits.check()?;
        Ok(if is_ready { self.advice_within(player, position, &self.brief_limits()).ok().flatten() } else { None })
    }

    fn brief_limits(&self) -> Limits {
        let brief = self.in_use.context.limits.for_part();
        brief.set_timeout(if self.is_perfect() { PATIENCE } else { PATIENCE_FOR_SECRETS });
        brief
    }

    /// Makes a plan if the game looks small enough, and says whether it did. Estimates of size decide, and not the clock,
    /// so that a seed gives the same play each time. The time limit only guards against a bad estimate.
    fn prepare_if_quick(&self, position: &[u64], brief: &Limits) -> bool {
        let mut failed_at = self.failed_at.write();
        if failed_at.is_some() && !self.is_perfect() {
            return false;
        }
        let root = if self.is_perfect() { position } else { self.game.start() };
        let size = if self.is_perfect() { estimate_plays(&*self.game, root).unwrap_or(f64::INFINITY) } else { 0.0 };
        if failed_at.is_some_and(|failed| size > SEARCHABLE.min(failed - 2.0)) {
            return false;
        }
        let info = self.game.info();
        let is_certain = self.is_perfect() && !info.chance && !info.simultaneous;
        let is_searchable = is_certain && info.scoring != Scoring::Earnings && size <= SEARCHABLE;
        let is_small = || matches!(Graph::explore_within(&*self.game, root, 2 * SMALL_GAME, brief), Ok(Some(_)));
        let is_promising = is_searchable || self.game.referee().is_some() || self.in_use.parity.is_some() || is_small();
        let plan = is_promising.then(|| self.make_plan(root, brief).ok()).flatten().map(Arc::new);
        *failed_at = plan.is_none().then_some(if is_promising { size } else { f64::INFINITY });
        *self.plan.write() = plan;
        failed_at.is_none()
    }

    fn problem<'p>(&'p self, position: &'p [u64], limits: &'p Limits) -> Problem<'p> {
        Problem::new(&*self.game, position, limits)
            .with_parity(self.in_use.parity.as_deref())
            .with_preferences(&self.in_use.checker)
            .with_store(self.in_use.store())
    }

    fn make_plan(&self, position: &[u64], limits: &Limits) -> Result<Plan> {
        let game = &*self.game;
        // Solving from a later position would use what the players cannot know.
        let root = if self.is_perfect() { position } else { game.start() };
        let is_exact = self.is_perfect() || Graph::explore_within(game, root, EXACT_GAME, limits)?.is_some();
        let options = SolveOptions { gap: (!is_exact).then_some(GAP), ..SolveOptions::default() };
        let problem = self.problem(root, limits).with_options(options).or_equilibrium();
        let finding = problem.solve()?;
        let profile = || Ok(Plan::Profile(problem.strategies(&finding, &self.game)?, Promise::of(&finding)));
        let most = match finding.method {
            _ if finding.has_strategies() => return profile(),
            Method::AlphaBeta | Method::BackwardInduction | Method::Stored => SMALL_GAME,
            // These methods go through a graph of every position, which is better done once than for each move.
            Method::Retrograde | Method::Expectation | Method::StrategyIteration => usize::MAX,
            _ => return profile(),
        };
        Ok(solve_whole(game, root, most, limits)?.map_or(Plan::Asking, |solved| Plan::Whole(Box::new(solved))))
    }

    fn advice_within(&self, player: Player, position: &[u64], limits: &Limits) -> Result<Option<Advice>> {
        let plan = self.plan.read().clone();
        match plan.as_deref() {
            None => Ok(None),
            Some(Plan::Asking) => self.ask_at(player, position, limits).map(Some),
            Some(Plan::Whole(solved)) => {
                let moves = evenly(solved.progress(&*self.game, position)?);
                let value = solved.value(position).map(|value| value[player].clone());
                Ok((!moves.is_empty()).then_some(Advice { moves, value, is_hopeless: false }))
            }
            Some(Plan::Profile(strategies, _)) => {
                let moves = mixture(self.in_use, &strategies[player], position)?;
                let winner = self.game.referee().map(|referee| referee.winner(position)).transpose()?;
                let value = winner.map(|winner| if winner == player { Rational::ONE } else { Rational::NEG_ONE });
                Ok((!moves.is_empty()).then_some(Advice { moves, value, is_hopeless: false }))
            }
        }
    }

    fn ask_at(&self, player: Player, position: &[u64], limits: &Limits) -> Result<Advice> {
        let Finding { mut best, mut value, .. } = self.problem(position, limits).solve()?;
        let value = value.swap_remove(player);
        let mut next = position.to_vec();
        let mut finishing = Vec::new();
        for made in best.iter().filter(|_| value > Rational::ZERO) {
            self.game.apply(position, &[*made], &mut next)?;
            finishing.extend((self.game.turn(&next)? == Turn::End).then_some(*made));
        }
        if !finishing.is_empty() {
            best = finishing;
        }
        let is_hopeless = self.game.info().scoring == Scoring::Winners && value == Rational::NEG_ONE;
        Ok(Advice { moves: evenly(best), value: Some(value), is_hopeless })
    }
}

pub(super) fn evenly(moves: Vec<Move>) -> Mixture {
    moves.iter().map(|made| (*made, 1.0 / moves.len() as f64)).collect()
}

pub(super) fn mixture(in_use: &GameInUse, strategy: &Strategy, position: &[u64]) -> Result<Mixture> {
    let mut offers = Vec::new();
    in_use.checker.offers(strategy, position, &mut offers)?;
    Ok(floats(offers))
}

pub(super) fn floats(offers: Vec<(Move, Rational)>) -> Mixture {
    offers.into_iter().map(|(made, odds)| (made, odds.to_f64().value())).filter(|(_, odds)| *odds > 0.0).collect()
}

/// About how many plays there are, as a power of 10: the greatest product of the choices along some random plays.
fn estimate_plays(game: &dyn Game, from: &[u64]) -> Result<f64> {
    let mut random = Random(0);
    let mut steps = Steps::default();
    let mut size = 0f64;
    for _ in 0..32 {
        let mut state = from.to_vec();
        let mut power = 0.0;
        for _ in 0..1000 {
            game.steps(&state, &mut steps)?;
            if steps.is_empty() {
                break;
            }
            power += (steps.len() as f64).log10();
            if power > SEARCHABLE {
                return Ok(power);
            }
            state.copy_from_slice(steps.successor(random.below(steps.len())));
        }
        size = size.max(power);
    }
    Ok(size)
}
