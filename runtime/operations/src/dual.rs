//! A game of two players who have swapped their roles.

use std::sync::Arc;

use ludex_game::constructed::{Annotations, Caption, Operand, Past, Referee, RoundsLeft, Standing};
use ludex_game::{
    Actor, Board, Earnings, Error, Game, Info, Limits, Move, Play, Player, PlayerSet, Random, Rational, Result,
    StepSummary, Steps, Survey, Symmetry, Tactics, Tally, Turn, list_steps,
};

/// Its states and moves are those of the original.
pub struct Dual(pub Arc<dyn Game>);

fn swapped(players: PlayerSet) -> PlayerSet {
    PlayerSet((players.0 & 1) << 1 | players.0 >> 1)
}

fn swapped_turn(turn: Turn) -> Turn {
    if let Turn::Player(player) = turn { Turn::Player(1 - player) } else { turn }
}

/// Runs a rule of the original on a step, whose moves it takes in the other order.
fn reversed<T>(step: &[Move], rule: impl FnOnce(&[Move]) -> Result<T>) -> Result<T> {
    let &[first, second] = step else { return rule(step) };
    rule(&[second, first]).map_err(swapped_fault)
}

/// A fault of the original, with the moves of each simultaneous step in the dual's order.
fn swapped_fault(mut error: Error) -> Error {
    let swapped_step = |step: &[Move]| step.iter().rev().copied().collect::<Vec<_>>();
    if let Some((state, step)) = error.state().map(<[u64]>::to_vec).zip(error.step().map(swapped_step)) {
        error = error.in_state(&state, Some(&step));
    }
    match error.play().map(|play| Play(play.0.iter().map(|step| swapped_step(step)).collect())) {
        Some(play) => error.after(play),
        None => error,
    }
}

impl Dual {
    fn original_referee(&self) -> &dyn Referee {
        self.0.referee().expect("the dual has a referee only if the original has")
    }

    fn original_earnings(&self) -> &dyn Earnings {
        self.0.earnings().expect("the dual has earnings only if the original has")
    }

    fn original_tactics(&self) -> &dyn Tactics {
        self.0.tactics().expect("the dual has tactics only if the original has")
    }

    fn original_past(&self) -> &dyn Past {
        self.0.annotations().and_then(Annotations::past).expect("the dual has a past only if the original has")
    }
}

// A provided method left out here would quietly lose the original's compiled version of it.
#[deny(clippy::missing_trait_methods)]
impl Game for Dual {
    fn info(&self) -> &Info {
        self.0.info()
    }

    fn start(&self) -> &[u64] {
        self.0.start()
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        self.0.turn(state).map(swapped_turn)
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        self.0.moves(state, if let Actor::Player(player) = actor { Actor::Player(1 - player) } else { actor }, moves)
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        self.0.weight(state, chance_move)
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        reversed(step, |step| self.0.apply(state, step, next))
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        self.0.winners(end).map(swapped)
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        self.0.payoffs(end, payoffs).map(|()| payoffs.reverse())
    }

    fn write_move(&self, written: Move) -> String {
        self.0.write_move(written)
    }

    fn percepts(&self, state: &[u64], step: &[Move], percepts: &mut [Vec<u64>]) -> Result<()> {
        percepts.reverse();
        let outcome = reversed(step, |step| self.0.percepts(state, step, percepts));
        percepts.reverse();
        outcome
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        self.0.view(state, 1 - player, view)
    }

    fn remembers(&self, player: Player, state: &[u64], earlier: &[u64]) -> Option<bool> {
        self.0.remembers(1 - player, state, earlier)
    }

    fn steps(&self, state: &[u64], steps: &mut Steps) -> Result<()> {
        if self.info().simultaneous {
            return list_steps(self, state, steps);
        }
        self.0.steps(state, steps).map(|()| steps.turn = swapped_turn(steps.turn))
    }

    fn expand(&self, states: &[u64], summaries: &mut Vec<StepSummary>, successors: &mut Vec<u64>) -> Result<()> {
        with_swapped_summaries(summaries, |summaries| self.0.expand(states, summaries, successors))
    }

    fn summaries(&self, states: &[u64], summaries: &mut Vec<StepSummary>) -> Result<()> {
        with_swapped_summaries(summaries, |summaries| self.0.summaries(states, summaries))
    }

    fn play_out(
        &self,
        from: &[u64],
        count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        tally.payoffs.reverse();
        let outcome = self.0.play_out(from, count, random, tally, limits);
        tally.payoffs.reverse();
        outcome.map_err(swapped_fault)
    }

    fn spell_stakes(&self, state: &[u64], words: &mut Vec<u64>) -> bool {
        !self.info().simultaneous && self.0.spell_stakes(state, words)
    }

    fn earnings(&self) -> Option<&dyn Earnings> {
        self.0.earnings().and(Some(self))
    }

    fn constant_sum(&self) -> Option<Rational> {
        self.0.constant_sum()
    }

    fn symmetries(&self) -> &[Symmetry] {
        self.0.symmetries()
    }

    fn board(&self) -> Option<Board> {
        self.0.board()
    }

    fn tactics(&self) -> Option<&dyn Tactics> {
        self.0.tactics().and(Some(self))
    }

    fn annotations(&self) -> Option<&dyn Annotations> {
        self.0.annotations().and(Some(self))
    }

    fn rounds_left(&self, state: &[u64]) -> Result<Option<RoundsLeft>> {
        Ok(self.0.rounds_left(state)?.map(|mut left| {
            left.earned.reverse();
            RoundsLeft { round: Arc::new(Dual(left.round)), ..left }
        }))
    }

    fn referee(&self) -> Option<&dyn Referee> {
        self.0.referee().and(Some(self))
    }
}

impl Earnings for Dual {
    fn discount(&self) -> &Rational {
        self.original_earnings().discount()
    }

    fn earned(&self, state: &[u64], step: &[Move], earned: &mut [Rational]) -> Result<()> {
        reversed(step, |step| self.original_earnings().earned(state, step, earned)).map(|()| earned.reverse())
    }

    fn final_payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        self.original_earnings().final_payoffs(end, payoffs).map(|()| payoffs.reverse())
    }
}

impl Tactics for Dual {
    fn most_children(&self) -> usize {
        self.original_tactics().most_children()
    }

    fn actions(&self) -> usize {
        self.original_tactics().actions()
    }

    fn survey(&self, state: &[u64], children: &mut [u64]) -> Option<Survey> {
        let survey = self.original_tactics().survey(state, children)?;
        // The lowest bit of a child's header is its mover.
        children.chunks_exact_mut(1 + state.len()).take(survey.children).for_each(|child| child[0] ^= 1);
        Some(survey)
    }
}

impl Annotations for Dual {
    fn holds(&self, proposition: &str, state: &[u64]) -> Result<bool> {
        self.0.annotations().map_or(Ok(false), |original| original.holds(proposition, state))
    }

    fn held_in_a_round(&self, proposition: &str, state: &[u64]) -> Result<bool> {
        self.0.annotations().map_or(Ok(false), |original| original.held_in_a_round(proposition, state))
    }

    fn operand(&self, side: Option<usize>, state: &[u64]) -> Result<Option<Operand<'_>>> {
        self.0.annotations().map_or(Ok(None), |original| original.operand(side, state))
    }

    fn standing(&self, player: Player, end: &[u64]) -> Result<Option<Standing>> {
        self.0.annotations().map_or(Ok(None), |original| original.standing(1 - player, end))
    }

    fn past(&self) -> Option<&dyn Past> {
        self.0.annotations()?.past().and(Some(self))
    }

    fn caption(&self, state: &[u64]) -> Result<Caption> {
        self.0.annotations().map_or(Ok(Caption::default()), |original| original.caption(state))
    }
}

impl Past for Dual {
    fn rounds_played(&self, state: &[u64]) -> Result<u64> {
        self.original_past().rounds_played(state)
    }

    fn previous(&self, state: &[u64], player: Player, back: u64) -> Result<Option<Move>> {
        self.original_past().previous(state, 1 - player, back)
    }
}

impl Referee for Dual {
    fn winner(&self, state: &[u64]) -> Result<Player> {
        Ok(1 - self.original_referee().winner(state)?)
    }

    fn winning_move(&self, state: &[u64]) -> Result<Option<Move>> {
        self.original_referee().winning_move(state)
    }
}

/// Swaps the players in the summaries that some work on the original game appends.
fn with_swapped_summaries(
    summaries: &mut Vec<StepSummary>,
    work: impl FnOnce(&mut Vec<StepSummary>) -> Result<()>,
) -> Result<()> {
    let first = summaries.len();
    let outcome = work(summaries);
    summaries[first..].iter_mut().for_each(|summary| summary.players = swapped(PlayerSet(summary.players)).0);
    outcome.map_err(swapped_fault)
}
