//! The parts of a term that look at one position, which the compiler supplies.
//!
//! A *position* here is a state of the game being checked. A game made from another, by unfolding it or by recording
//! what its players perceive, keeps the original state in its first words, so leaves read those and ignore the rest.
//! A leaf is [`Any`] so that the compiler can know its own again, and translate it to a decision diagram.

use std::any::Any;
use std::sync::Arc;

use dashu_int::UBig;

use super::{Formula, Program, Strategy};
use crate::{Error, Game, Move, Player, Rational, Result};

/// What a proposition says of one state. Compiled code writes these, so the layout is fixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Verdict {
    #[default]
    False = 0,
    True = 1,
    /// The expression fails here, which matters only if an answer depends on it.
    Fault = 2,
}

impl From<bool> for Verdict {
    fn from(truth: bool) -> Verdict {
        if truth { Verdict::True } else { Verdict::False }
    }
}

/// A `bool` expression that reads only the state.
pub trait Proposition: Any + Send + Sync {
    /// The length of the states that it reads.
    fn words(&self) -> usize;

    /// Writes a verdict for each of the states laid end to end. It fails only when a limit is reached.
    ///
    /// Batches have from one state to thousands, so compiling is worth while only once many states have been seen.
    fn judge(&self, states: &[u64], verdicts: &mut [Verdict]) -> Result<()>;

    /// Why the verdict on this state is [`Verdict::Fault`].
    fn fault(&self, state: &[u64]) -> Error;
}

/// Takes a position, with the oracle of the model that it lies in.
pub type Destination<'a> = dyn FnMut(&[u64], &dyn Oracle) -> Result<()> + 'a;

/// The model checker, as a leaf sees it. It answers in the model where the leaf is being judged, and keeps its answers.
pub trait Oracle {
    /// The game whose positions are being judged.
    fn game(&self) -> Arc<dyn Game>;

    fn holds(&self, formula: &Formula, position: &[u64]) -> Result<bool>;

    /// How many positions of the whole game satisfy the formula.
    fn count(&self, formula: &Formula) -> Result<UBig>;

    /// Appends what the strategy offers, as [`super::Behaviour::offers`] does. Off its player's turn that is nothing.
    fn offers(&self, strategy: &Strategy, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()>;

    /// Visits the positions that a program leads to, which its updates may put in other models.
    fn for_each_destination(&self, program: &Program, from: &[u64], visit: &mut Destination) -> Result<()>;

    /// The player's expectation of a quantity, unless nothing that they confuse with this position has any weight.
    fn mean(&self, player: Player, quantity: &Arc<dyn Quantity>, position: &[u64]) -> Result<Option<Rational>>;

    /// The checker itself, for the analyses that know its type.
    fn as_any(&self) -> &dyn Any;
}

/// A `bool` expression that needs more than the state, such as `len([i for i in 0..3 if <drop(i)> end]) > 1`,
/// `let n = total: [any] total < n` or `solve().value[0] > 0`. It is judged one position at a time.
pub trait Question: Any + Send + Sync {
    fn answer(&self, position: &[u64], oracle: &dyn Oracle) -> Result<bool>;
}

/// A move's name with some of its arguments, which may depend on the position.
pub trait Pattern: Any + Send + Sync {
    /// Says of each move whether it fits. The moves are legal at the position, and there is at least one.
    fn select(&self, position: &[u64], moves: &[Move], oracle: &dyn Oracle, fits: &mut [bool]) -> Result<()>;
}

/// A number that depends on the position, such as the odds in `weighted`.
pub trait Quantity: Any + Send + Sync {
    fn amount(&self, position: &[u64], oracle: &dyn Oracle) -> Result<Rational>;
}

impl Quantity for Rational {
    fn amount(&self, _position: &[u64], _oracle: &dyn Oracle) -> Result<Rational> {
        Ok(self.clone())
    }
}

/// An expression of any type, of which only equality matters, as in `knows_value` and `tell`.
pub trait Observable: Any + Send + Sync {
    /// Appends words that are equal just where the values are.
    fn observe(&self, position: &[u64], oracle: &dyn Oracle, value: &mut Vec<u64>) -> Result<()>;
}

/// The pattern with every argument given.
impl Pattern for Move {
    fn select(&self, _position: &[u64], moves: &[Move], _oracle: &dyn Oracle, fits: &mut [bool]) -> Result<()> {
        moves.iter().zip(fits).for_each(|(legal, fits)| *fits = legal == self);
        Ok(())
    }
}
