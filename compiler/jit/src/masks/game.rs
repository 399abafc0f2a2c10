//! A game that runs on masks where the optimiser takes its rules, and on general code everywhere else.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use ludex_game::{
    Actor, Board, Game, Info, Limits, Move, Player, PlayerSet, Random, Rational, Result, Scoring, StepSummary, Steps,
    Symmetry, Tactics, Tally, Turn, choose_step, play_out_choosing,
};
use ludex_ir::Rules;
use ludex_optimise::{GroundGame, PAYOFF_SCALE, Plan};
use parking_lot::Mutex;

use super::expand::{Expander, Outputs};
use super::lookahead::Lookahead;
use super::placement::ShuffledPlayouts;
use super::playout::Playouts;
use crate::CompiledGame;
use crate::module::Capture;
use crate::stack::with_room_to_compile;

/// How many plays one call of compiled code makes.
const PLAYS_AT_ONCE: u64 = 512;

/// Each plan, proof and piece of code is made when it is first needed. Where it is `None`, general code does the job.
pub struct MaskedGame {
    general: CompiledGame,
    ground: OnceLock<Option<Mutex<GroundGame>>>,
    plan: OnceLock<Option<Plan>>,
    plan_by_lines: OnceLock<Option<Plan>>,
    /// For rows alone, successors alone, and both.
    expanders: [OnceLock<Option<Expander>>; 3],
    playouts: OnceLock<Option<Playouts>>,
    shuffles: OnceLock<Option<ShuffledPlayouts>>,
    lookahead: OnceLock<Option<Lookahead>>,
    constant_sum: OnceLock<Option<Rational>>,
    symmetries: OnceLock<Vec<Symmetry>>,
}

/// The output of an [`Expander`] for one state.
#[derive(Default)]
struct Expansion {
    summaries: Vec<StepSummary>,
    successors: Vec<u64>,
    rows: Vec<u64>,
    /// For each step: its rank in the language's order, its move, and its index in `rows`.
    order: Vec<(usize, Move, usize)>,
}

thread_local! {
    static EXPANSION: RefCell<Expansion> = RefCell::default();
}

impl Expansion {
    fn sort(&mut self, plan: &Plan) {
        let steps = self.rows.iter().enumerate();
        self.order.clear();
        self.order
            .extend(steps.filter_map(|(step, row)| plan.rows[*row as usize].map(|(rank, made)| (rank, made, step))));
        self.order.sort_unstable();
    }
}

/// Whether a game may be of the kind that [`Tactics`] is for.
pub(super) fn is_duel(info: &Info) -> bool {
    info.players.len() == 2 && info.scoring == Scoring::Winners && !info.chance
}

/// Whether a plan other than the game's own may be used for playouts. Unless they are shuffles, [`MaskedGame::replay`]
/// must be able to repeat its choices with the game's own plan, so the two must have the same rows.
pub(super) fn can_stand_in<'a>(plan: &Plan, own: impl FnOnce() -> Option<&'a Plan>) -> bool {
    plan.is_placement || own().is_some_and(|own| own.rows == plan.rows)
}

impl MaskedGame {
    pub fn new(rules: Arc<Rules>, limits: Limits) -> Result<MaskedGame> {
        Ok(MaskedGame {
            general: CompiledGame::new(rules, limits)?,
            ground: OnceLock::new(),
            plan: OnceLock::new(),
            plan_by_lines: OnceLock::new(),
            expanders: Default::default(),
            playouts: OnceLock::new(),
            shuffles: OnceLock::new(),
            lookahead: OnceLock::new(),
            constant_sum: OnceLock::new(),
            symmetries: OnceLock::new(),
        })
    }

    fn with_ground<T>(&self, work: impl FnOnce(&mut GroundGame) -> T) -> Option<T> {
        with_room_to_compile(|| {
            let ground = self.ground.get_or_init(|| GroundGame::new(self.general.rules().clone()).ok().map(Mutex::new));
            Some(work(&mut ground.as_ref()?.lock()))
        })
    }

    /// The optimiser's plan, if it takes these rules.
    pub fn plan(&self) -> Option<&Plan> {
        self.plan.get_or_init(|| self.with_ground(|ground| Plan::new(ground, false).ok())?).as_ref()
    }

    fn expander(&self, outputs: Outputs) -> Option<&Expander> {
        let compile = || Expander::new(self.plan()?, outputs, self.info().scoring, Capture::default()).ok();
        self.expanders[usize::from(outputs.rows) + 2 * usize::from(outputs.successors) - 1]
            .get_or_init(compile)
            .as_ref()
    }

    /// Expands one state and passes the result to `read`, unless a rule may fail there.
    fn expand_one<T>(
        &self,
        state: &[u64],
        successors: bool,
        read: impl FnOnce(&mut Expansion, &Plan) -> T,
    ) -> Option<T> {
        let expander = self.expander(Outputs { rows: true, successors })?;
        let plan = self.plan()?;
        EXPANSION.with_borrow_mut(|expansion| {
            expansion.summaries.clear();
            expansion.successors.clear();
            expansion.rows.clear();
            let done = expander.run(state, &mut expansion.summaries, &mut expansion.successors, &mut expansion.rows);
            (done == 1).then(|| read(expansion, plan))
        })
    }

    fn summary(&self, state: &[u64]) -> Option<StepSummary> {
        self.expand_one(state, false, |expansion, _| expansion.summaries[0])
    }

    fn tally_results(&self, results: &[u64], tally: &mut Tally) -> Result<()> {
        if self.info().scoring == Scoring::Winners {
            for (player, sum) in tally.payoffs.iter_mut().enumerate() {
                *sum +=
                    f64::from(results.iter().map(|winners| i32::from(PlayerSet(*winners).payoff(player))).sum::<i32>());
            }
            return Ok(());
        }
        if self.plan().is_some_and(|plan| plan.has_payoffs) {
            for payoffs in results.chunks_exact(tally.payoffs.len()) {
                let sums = tally.payoffs.iter_mut().zip(payoffs);
                sums.for_each(|(sum, payoff)| *sum += *payoff as i64 as f64 / PAYOFF_SCALE as f64);
            }
            return Ok(());
        }
        let mut payoffs = vec![Rational::ZERO; tally.payoffs.len()];
        results.chunks_exact(self.info().words()).try_for_each(|end| {
            self.general.payoffs(end, &mut payoffs)?;
            tally.add(&payoffs);
            Ok(())
        })
    }

    /// The plan for random plays.
    pub fn playout_plan(&self) -> Option<&Plan> {
        let by_lines = self.plan_by_lines.get_or_init(|| self.with_ground(Plan::by_lines)?).as_ref();
        by_lines.filter(|plan| can_stand_in(plan, || self.plan())).or_else(|| self.plan())
    }

    /// The code for shuffled plays, if the game is of that kind.
    fn shuffles(&self) -> Option<&ShuffledPlayouts> {
        let compile =
            || ShuffledPlayouts::new(self.playout_plan().filter(|plan| plan.is_placement)?, Capture::default()).ok();
        self.shuffles.get_or_init(compile).as_ref()
    }

    /// The legal actions to shuffle, unless the game has ended.
    fn shuffled_actions(&self, shuffles: &ShuffledPlayouts, from: &[u64]) -> Option<Vec<u64>> {
        let mut moves = Vec::new();
        self.moves(from, self.turn(from).ok()?.actors().next()?, &mut moves).ok()?;
        moves.into_iter().map(|made| shuffles.action(made)).collect()
    }

    /// Makes plays one step at a time, with the choices that compiled code would make.
    pub fn replay(
        &self,
        from: &[u64],
        count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        let choose = |state: &[u64], turn, random: &mut Random, step: &mut Vec<Move>| {
            let chosen =
                self.expand_one(state, false, |expansion, plan| plan.rows[*random.pick(&expansion.rows) as usize]);
            let Some((_, made)) = chosen.flatten() else { return choose_step(self, state, turn, random, step) };
            *step = vec![made];
            Ok(())
        };
        play_out_choosing(self, from, count, random, tally, limits, &choose)
    }
}

impl Game for MaskedGame {
    fn info(&self) -> &Info {
        self.general.info()
    }

    fn start(&self) -> &[u64] {
        self.general.start()
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        self.summary(state).map_or_else(|| self.general.turn(state), |summary| Ok(summary.turn()))
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        let listed = self.expand_one(state, false, |expansion, plan| {
            expansion.sort(plan);
            moves.extend(expansion.order.iter().map(|(_, made, _)| made));
        });
        listed.map_or_else(|| self.general.moves(state, actor, moves), Ok)
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        self.general.weight(state, chance_move)
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        self.general.apply(state, step, next)
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        let summary = (self.info().scoring == Scoring::Winners).then(|| self.summary(end)).flatten();
        summary.map_or_else(|| self.general.winners(end), |summary| Ok(summary.winners()))
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        match self.info().scoring {
            Scoring::Winners => self.winners(end).map(|winners| winners.write_payoffs(payoffs)),
            Scoring::Payoffs | Scoring::Earnings => self.general.payoffs(end, payoffs),
        }
    }

    fn write_move(&self, written: Move) -> String {
        self.general.write_move(written)
    }

    fn percepts(&self, state: &[u64], step: &[Move], percepts: &mut [Vec<u64>]) -> Result<()> {
        self.general.percepts(state, step, percepts)
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        self.general.view(state, player, view)
    }

    fn steps(&self, state: &[u64], steps: &mut Steps) -> Result<()> {
        let listed = self.expand_one(state, true, |expansion, plan| {
            expansion.sort(plan);
            steps.turn = expansion.summaries[0].turn();
            steps.moves.clear();
            steps.successors.clear();
            for (_, made, step) in &expansion.order {
                steps.moves.push(*made);
                steps.successors.extend_from_slice(&expansion.successors[step * state.len()..][..state.len()]);
            }
        });
        listed.map_or_else(|| self.general.steps(state, steps), Ok)
    }

    fn expand(&self, mut states: &[u64], summaries: &mut Vec<StepSummary>, successors: &mut Vec<u64>) -> Result<()> {
        let Some(expander) = self.expander(Outputs { rows: false, successors: true }) else {
            return self.general.expand(states, summaries, successors);
        };
        let words = self.info().words();
        while !states.is_empty() {
            let done = expander.run(states, summaries, successors, &mut Vec::new());
            if done == 0 {
                self.general.expand(&states[..words], summaries, successors)?;
            }
            states = &states[done.max(1) * words..];
        }
        Ok(())
    }

    fn summaries(&self, states: &[u64], summaries: &mut Vec<StepSummary>) -> Result<()> {
        match self.plan() {
            Some(_) => self.expand(states, summaries, &mut Vec::new()),
            None => self.general.summaries(states, summaries),
        }
    }

    fn play_out(
        &self,
        from: &[u64],
        count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        let mut left = count;
        let mut results = Vec::new();
        if let Some(shuffles) = self.shuffles()
            && let Some(legal) = self.shuffled_actions(shuffles, from)
        {
            return (0..count).step_by(PLAYS_AT_ONCE as usize).try_for_each(|done| {
                tally.steps +=
                    shuffles.run(from, &legal, PLAYS_AT_ONCE.min(count - done) as usize, random, &mut results);
                limits.check().and(self.tally_results(&results, tally))
            });
        }
        let plan = || self.playout_plan().filter(|plan| plan.groups().all(|group| group.has_equal_weights));
        let compile = || Playouts::new(plan()?, self.info().scoring, Capture::default()).ok();
        let Some(playouts) = self.playouts.get_or_init(compile) else {
            return self.general.play_out_drawing(from, count, random, tally, limits);
        };
        while left > 0 {
            limits.check()?;
            let wanted = left.min(PLAYS_AT_ONCE);
            let mut before = random.clone();
            let (done, steps) = playouts.run(from, wanted as usize, random, &mut results);
            if let Err(error) = self.tally_results(&results, tally) {
                // Only by playing again can the error be given its play.
                return self.replay(from, done as u64, &mut before, tally, limits).and(Err(error));
            }
            let unfinished = u64::from((done as u64) < wanted);
            self.replay(from, unfinished, random, tally, limits)?;
            tally.steps += steps;
            left -= done as u64 + unfinished;
        }
        Ok(())
    }

    fn spell_stakes(&self, state: &[u64], words: &mut Vec<u64>) -> bool {
        self.general.spell_stakes(state, words)
    }

    fn constant_sum(&self) -> Option<Rational> {
        let prove = || {
            let proved = self.with_ground(GroundGame::constant_sum);
            proved.unwrap_or_else(|| ludex_optimise::constant_sum_of_payoffs(self.general.rules()))
        };
        self.constant_sum.get_or_init(|| with_room_to_compile(prove)).clone()
    }

    fn symmetries(&self) -> &[Symmetry] {
        self.symmetries.get_or_init(|| self.with_ground(GroundGame::symmetries).unwrap_or_default())
    }

    fn board(&self) -> Option<Board> {
        self.general.board()
    }

    fn tactics(&self) -> Option<&dyn Tactics> {
        let compile = || {
            self.constant_sum().filter(|_| is_duel(self.info()))?;
            Lookahead::new(&self.with_ground(|ground| Plan::new(ground, true).ok())??, Capture::default()).ok()
        };
        Some(self.lookahead.get_or_init(compile).as_ref()?)
    }
}
