//! What an environment needs to know of a game that the `Game` trait does not say.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Actor, BulkSteps, Game, Move, Record};

pub struct Description {
    pub name: String,
    pub game: Arc<dyn Game>,
    /// Where every play starts.
    pub start: Vec<u64>,
    /// The moves that are declared. Without them they are found by listing the positions, and this is the error if
    /// those are too many.
    pub moves: Result<Moves, Diagnostic>,
    /// The parts of the state that every player knows.
    pub public: Vec<Feature>,
    pub sight: Sight,
    /// Puts the variables of a state into words.
    pub write_state: StateWriter,
    /// No payoff at an end lies outside these, which may be infinite.
    pub payoffs: [f64; 2],
    /// If the rules count repetitions: `start` as a play holds it that keeps its own record, and that record.
    pub record: Option<(Vec<u64>, Box<dyn Record>)>,
    /// Compiles loops over many plays, given the move of each action, if the engine can.
    pub compile: Option<BulkCompiler>,
}

type StateWriter = Box<dyn Fn(&[u64]) -> String + Send + Sync>;
pub type BulkCompiler = Box<dyn Fn(&[Move]) -> Option<Box<dyn BulkSteps>> + Send + Sync>;

/// Moves in the order in which they are to be numbered. A repeat keeps its first number.
#[derive(Clone, Default)]
pub struct Moves {
    pub of_players: Vec<Move>,
    pub of_chance: Vec<Move>,
}

/// What a player knows besides [`Description::public`].
pub enum Sight {
    /// Nothing is hidden, and the public features are the whole state.
    State,
    /// Nothing is hidden, but the features leave something out, so players are shown the steps too.
    Steps,
    /// Each player remembers their [`Game::percepts`].
    Percepts(Box<dyn Perception>),
    /// Each player sees their [`Game::view`], which has this type.
    Views(Vec<Box<dyn ValueType>>),
    /// The game has no variables, so positions or information sets are known by their numbers. It needs a list of them.
    Numbers,
}

/// Reads percepts.
pub trait Perception: Send + Sync {
    fn sightings<'w>(&self, percept: &'w [u64]) -> Vec<Sighting<'w>>;

    /// The types of the values that are revealed.
    fn revealed(&self) -> &[Box<dyn ValueType>];

    /// How many values of one percept an observation has room for.
    fn most_revealed(&self) -> usize;

    fn has_public_chance(&self) -> bool;
}

/// One thing that a player perceives of a step.
pub enum Sighting<'w> {
    /// Somebody has moved, and unless it is secret, how.
    Move(Actor, Option<Move>),
    /// A value, with the place of its type in [`Perception::revealed`].
    Value(usize, &'w [u64]),
}

/// The type of the values that a view or a percept spells in words.
pub trait ValueType: Send + Sync {
    fn name(&self) -> String;

    /// These read what [`ValueType::pack`] gives.
    fn features(&self) -> &[Feature];

    /// The value in a fixed number of words.
    fn pack(&self, spelled: &[u64]) -> Vec<u64>;

    fn write(&self, spelled: &[u64]) -> String;
}

/// A scalar that occurs once for each index of the containers around it, such as the owner of the piece on each cell.
#[derive(Clone)]
pub struct Feature {
    pub name: String,
    /// The sizes of the indices, outermost first.
    pub axes: Vec<usize>,
    /// How many values it has. A cell has two such numbers. A truth value has none, and holds where its guards do.
    pub values: Vec<u64>,
    /// Whether the first of its values is `none`, which is shown by zeros.
    pub is_optional: bool,
    /// With the last index fastest.
    pub entries: Vec<Entry>,
}

/// One occurrence of a [`Feature`].
#[derive(Clone)]
pub struct Entry {
    /// One for each of [`Feature::values`].
    pub codes: Vec<Digits>,
    /// It is shown only where all of these hold.
    pub guards: Vec<Guard>,
}

/// That a number is above a bound: that a bit is set, or that a list is long enough.
#[derive(Clone, Copy)]
pub struct Guard {
    pub number: Digits,
    pub above: u64,
}

/// Where the binary digits of a number lie among the bits of some words, lowest first.
#[derive(Clone, Copy)]
pub struct Digits {
    pub first: usize,
    pub step: usize,
    pub count: usize,
}

impl Digits {
    /// A number below `values` that starts a word.
    pub fn of_word(word: usize, values: u64) -> Digits {
        Digits { first: 64 * word, step: 1, count: values.next_power_of_two().trailing_zeros() as usize }
    }

    pub(crate) fn address(self, digit: usize) -> usize {
        self.first + digit * self.step
    }

    #[inline]
    pub(crate) fn read(self, words: &[u64]) -> u64 {
        let bit = |address: usize| words[address / 64] >> (address % 64) & 1;
        (0..self.count).fold(0, |number, digit| number | bit(self.address(digit)) << digit)
    }
}

impl Guard {
    pub fn bit(address: usize) -> Guard {
        Guard { number: Digits { first: address, step: 1, count: 1 }, above: 0 }
    }
}

impl Feature {
    /// A number below `values` that is a whole word.
    pub fn of_word(name: String, word: usize, values: u64) -> Feature {
        let entries = vec![Entry { codes: vec![Digits::of_word(word, values)], guards: Vec::new() }];
        Feature { name, axes: Vec::new(), values: vec![values], is_optional: false, entries }
    }
}
