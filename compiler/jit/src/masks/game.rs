//! A game that runs on masks where the optimiser takes its rules, and on general code everywhere else.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use ludex_game::{
    Actor, Board, Game, Info, Limits, Move, Player, PlayerSet, Random, Rational, Result, Scoring, StepSummary, Steps,
    Symmetry, Tactics, Tally, Turn,
};
use ludex_ir::Rules;
use ludex_optimise::{GroundGame, Plan};
use parking_lot::Mutex;

use super::expand::{Expander, Outputs};
use super::lookahead::Lookahead;
use super::plays::PlayCode;
use crate::CompiledGame;
use crate::module::Capture;
use crate::stack::with_room_to_compile;

/// How many questions about single positions take less time on general code than making a plan would.
const PATIENCE: usize = 8192;

/// Each plan, proof and piece of code is made when it is first needed. Where it is `None`, general code does the job.
pub struct MaskedGame {
    pub(super) general: CompiledGame,
    pub(super) limits: Limits,
    ground: OnceLock<Option<Mutex<GroundGame>>>,
    plan: OnceLock<Option<Plan>>,
    /// How many more questions about single positions general code answers, while there is no plan.
    patience: AtomicUsize,
    /// For rows alone, successors alone, and both.
    expanders: [OnceLock<Option<Expander>>; 3],
    pub(super) plays: PlayCode,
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

/// A plan with wins and threats, which can be known only if no term is left out.
fn plan_for_search(ground: &mut GroundGame) -> Option<Plan> {
    (!ground.is_partial()).then(|| Plan::new(ground, true).ok())?
}

impl MaskedGame {
    pub fn new(rules: Arc<Rules>, limits: Limits) -> Result<MaskedGame> {
        Ok(MaskedGame {
            general: CompiledGame::new(rules, limits.clone())?,
            limits,
            ground: OnceLock::new(),
            plan: OnceLock::new(),
            patience: AtomicUsize::new(0),
            expanders: Default::default(),
            plays: PlayCode::default(),
            lookahead: OnceLock::new(),
            constant_sum: OnceLock::new(),
            symmetries: OnceLock::new(),
        })
    }

    /// The same game, but a few questions about single positions do not yet make it unroll its rules.
    pub fn patient(self) -> MaskedGame {
        MaskedGame { patience: AtomicUsize::new(PATIENCE), ..self }
    }

    pub(super) fn with_ground<T>(&self, work: impl FnOnce(&mut GroundGame) -> T) -> Option<T> {
        with_room_to_compile(|| {
            let ground = self
                .ground
                .get_or_init(|| GroundGame::new(self.general.rules().clone(), &self.general).ok().map(Mutex::new));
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
        let wait = || self.patience.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1));
        if self.plan.get().is_none() && wait().is_ok() {
            return None;
        }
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

    /// The legal move that compiled playouts would draw, unless a rule may fail here.
    pub(super) fn draw(&self, state: &[u64], random: &mut Random) -> Option<Move> {
        self.plan()?;
        Some(self.expand_one(state, false, |expansion, plan| plan.rows[*random.pick(&expansion.rows) as usize])??.1)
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
        self.play_quickly(from, count, random, tally, limits)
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
            Lookahead::new(&self.with_ground(plan_for_search)??, Capture::default()).ok()
        };
        Some(self.lookahead.get_or_init(compile).as_ref()?)
    }
}
