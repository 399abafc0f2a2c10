//! Random plays, one step at a time.

use ludex_diagnostic::Diagnostic;

use crate::earnings::earnings_of;
use crate::{Actor, Game, Limits, Move, Play, Random, Rational, Result, Step, Takings, Turn};

/// A random play that goes on for longer than this is taken never to end.
pub const MAX_PLAYOUT_LENGTH: u64 = 100_000_000;

/// Sums over some plays.
#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    pub steps: u64,
    pub payoffs: Vec<f64>,
    /// How many plays were stopped because the discount had left nothing to play for.
    pub cut_short: u64,
}

impl Tally {
    pub fn new(players: usize) -> Tally {
        Tally { steps: 0, payoffs: vec![0.0; players], cut_short: 0 }
    }

    /// Adds the payoffs of one end.
    pub fn add(&mut self, payoffs: &[Rational]) {
        self.payoffs.iter_mut().zip(payoffs).for_each(|(sum, payoff)| *sum += payoff.to_f64().value());
    }

    /// Adds what one play of a game with earnings has paid.
    pub fn add_takings(&mut self, takings: &Takings, has_ended: bool) {
        self.payoffs.iter_mut().zip(&takings.total).for_each(|(sum, taken)| *sum += taken);
        self.cut_short += u64::from(!has_ended);
    }
}

/// [`Game::play_out`] by way of the game's single-step methods.
pub fn play_out_by_steps<G: Game + ?Sized>(
    game: &G,
    from: &[u64],
    count: u64,
    random: &mut Random,
    tally: &mut Tally,
    limits: &Limits,
) -> Result<()> {
    let choose =
        |state: &[u64], turn, random: &mut Random, step: &mut Step| choose_step(game, state, turn, random, step);
    play_out_choosing(game, from, count, random, tally, limits, &choose)
}

/// Does what [`choose_step`] does, perhaps with other uses of the random numbers.
pub type Chooser<'a> = &'a dyn Fn(&[u64], Turn, &mut Random, &mut Step) -> Result<()>;

/// [`play_out_by_steps`] for an engine that must repeat the choices of its compiled loop.
pub fn play_out_choosing<G: Game + ?Sized>(
    game: &G,
    from: &[u64],
    count: u64,
    random: &mut Random,
    tally: &mut Tally,
    limits: &Limits,
    choose: Chooser,
) -> Result<()> {
    let mut payoffs = vec![Rational::ZERO; tally.payoffs.len()];
    for _ in 0..count {
        let mut replay = random.clone();
        if let Err(error) = walk(game, from, random, limits, choose, (&mut payoffs, tally), |_| ()) {
            if error.state().is_none() {
                return Err(error);
            }
            // Plays are recorded only when one fails, by making the same choices again.
            let mut play = Play::default();
            let record = |step: &[Move]| play.0.push(step.to_vec());
            let again = walk(game, from, &mut replay, limits, choose, (&mut payoffs, &mut tally.clone()), record);
            return Err(again.err().unwrap_or(error).after(play));
        }
    }
    Ok(())
}

/// Adds one play to the tally. `payoffs` is working space.
fn walk<G: Game + ?Sized>(
    game: &G,
    from: &[u64],
    random: &mut Random,
    limits: &Limits,
    choose: Chooser,
    (payoffs, tally): (&mut [Rational], &mut Tally),
    mut made: impl FnMut(&[Move]),
) -> Result<()> {
    let (mut state, mut next) = (from.to_vec(), from.to_vec());
    let mut step = Vec::new();
    let mut earning = earnings_of(game)?.map(|earnings| (earnings, Takings::new(payoffs.len(), earnings.discount())));
    for _ in 0..MAX_PLAYOUT_LENGTH {
        limits.check()?;
        let turn = game.turn(&state)?;
        if let Some((earnings, takings)) = &mut earning {
            if turn == Turn::End {
                earnings.final_payoffs(&state, payoffs).map(|()| takings.add_each(payoffs))?;
            }
            if turn == Turn::End || !takings.reach(turn) {
                tally.add_takings(takings, turn == Turn::End);
                return Ok(());
            }
        } else if turn == Turn::End {
            return game.payoffs(&state, payoffs).map(|()| tally.add(payoffs));
        }
        choose(&state, turn, random, &mut step)?;
        game.apply(&state, &step, &mut next)?;
        if let Some((earnings, takings)) = &mut earning {
            earnings.earned(&state, &step, payoffs).map(|()| takings.add_each(payoffs))?;
        }
        tally.steps += 1;
        made(&step);
        std::mem::swap(&mut state, &mut next);
    }
    Err(Diagnostic::limit(format!("a random play did not end within the limit of {MAX_PLAYOUT_LENGTH} steps")).into())
}

/// Replaces `step` with a random one at a position whose turn is `turn`.
pub fn choose_step<G: Game + ?Sized>(
    game: &G,
    state: &[u64],
    turn: Turn,
    random: &mut Random,
    step: &mut Vec<Move>,
) -> Result<()> {
    step.clear();
    for (place, actor) in turn.actors().enumerate() {
        game.moves(state, actor, step)?;
        let moves = &step[place..];
        step[place] = match actor {
            Actor::Chance => choose_by_weight(game, state, moves, random)?,
            Actor::Player(_) => *random.pick(moves),
        };
        step.truncate(place + 1);
    }
    Ok(())
}

/// Keeps each move in turn with its share of the weight so far, which needs no list of weights.
fn choose_by_weight<G: Game + ?Sized>(game: &G, state: &[u64], moves: &[Move], random: &mut Random) -> Result<Move> {
    let mut chosen = moves[0];
    let mut total = 0.0;
    for candidate in moves {
        let weight = game.weight(state, *candidate)?.to_f64().value();
        total += weight;
        if random.fraction() * total < weight {
            chosen = *candidate;
        }
    }
    Ok(chosen)
}
