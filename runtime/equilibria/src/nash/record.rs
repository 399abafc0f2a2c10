//! What a search for equilibria really did, and so whether its list is complete.

use std::collections::BTreeSet;

use ludex_diagnostic::Kind;
use ludex_game::{Error, Limits, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NashMethod {
    /// Solves each subgame, from the smallest up.
    Subgames,
    /// Solves each position of a game whose tree is too large to build.
    BackwardInduction,
    /// Seeks moves that depend only on the position, in a discounted game whose plays need not end.
    StationaryIteration,
    /// Solves the reduced normal form of a game without perfect recall.
    ReducedNormalForm,
    PureEnumeration,
    VertexEnumeration,
    LinearProgram,
    Lemke,
    /// Follows Lemke's path in a game whose players tremble.
    Trembling,
    /// Keeps some of the equilibria that other methods list.
    Filter,
    /// Solves the polynomial equations of each support.
    SupportEnumeration,
    /// Follows the logit path or minimises regret, and then polishes.
    Numerical,
}

/// How a method ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// It found all equilibria of the kind that it seeks.
    Exhausted,
    /// It stopped at one equilibrium, as was asked.
    OneWanted,
    /// It found one equilibrium, which is all that it can.
    FoundOne,
    /// It did not start, or gave up, because of the game's size.
    TooLarge,
    /// It stopped at the most equilibria that are listed.
    TooMany,
    /// It came no closer to an equilibrium than the accepted error.
    Missed,
    /// It tried only the extreme equilibria of a subgame, though their mixtures may change what is best before it.
    MixturesUntried,
    /// It met equilibria that are not isolated, or could not prove that it had not.
    Degenerate,
    /// Of the mixed equilibria, it sought only the symmetric ones.
    OnlySymmetric,
    /// It stopped when the time for the search was up.
    OutOfTime,
}

/// Every method that ran, on the game or on a subgame, with how it ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SearchRecord(BTreeSet<(NashMethod, Ending)>);

impl Ending {
    /// The ending of a method that finds only one equilibrium.
    pub(crate) fn at_one(one_wanted: bool) -> Ending {
        if one_wanted { Ending::OneWanted } else { Ending::FoundOne }
    }

    /// The ending of a method that failed because the search has no time left, though the whole has. Any other error
    /// is passed on.
    pub(crate) fn if_out_of_time(error: Error, searching: &Limits, whole: &Limits) -> Result<Ending> {
        whole.check()?;
        let is_late =
            error.diagnostic().kind == Kind::Limit && searching.time_left().is_some_and(|left| left.is_zero());
        if is_late { Ok(Ending::OutOfTime) } else { Err(error) }
    }
}

impl SearchRecord {
    pub(crate) fn add(&mut self, method: NashMethod, ending: Ending) {
        self.0.insert((method, ending));
    }

    pub fn runs(&self) -> impl Iterator<Item = (NashMethod, Ending)> {
        self.0.iter().copied()
    }

    pub fn is_complete(&self) -> bool {
        self.runs().all(|(_, ending)| ending == Ending::Exhausted)
    }

    pub fn is_out_of_time(&self) -> bool {
        self.runs().any(|(_, ending)| ending == Ending::OutOfTime)
    }

    /// What a reader must know about the list.
    pub fn notes(&self) -> Vec<&'static str> {
        let mut notes = self.warnings();
        if self.runs().any(|(_, ending)| ending == Ending::OneWanted) {
            notes.insert(0, "the list is not complete: only one equilibrium was asked for");
        }
        notes
    }

    /// The notes that do not follow from what was asked.
    pub fn warnings(&self) -> Vec<&'static str> {
        let mut warnings: Vec<_> = self.runs().filter_map(|(method, ending)| self.warning(method, ending)).collect();
        warnings.sort_unstable();
        warnings.dedup();
        warnings
    }

    fn warning(&self, method: NashMethod, ending: Ending) -> Option<&'static str> {
        use Ending::*;
        use NashMethod::*;
        let by_subgames = self.runs().any(|(method, _)| method == Subgames);
        Some(match (method, ending) {
            (StationaryIteration, OneWanted) => {
                "plays need not end, so each position is listed once, under one play that leads to it"
            }
            (StationaryIteration, _) => {
                "the list is not complete: plays need not end, so only one equilibrium was sought, whose moves depend \
                 only on the position, and each position is listed under one play that leads to it"
            }
            (BackwardInduction, OneWanted) => {
                "the tree of plays is very large, so each position is listed once, under one play that leads to it"
            }
            (BackwardInduction, _) => {
                "the list may not be complete: the tree of plays is very large, so only one equilibrium was sought, \
                 and each position is listed once, under one play that leads to it"
            }
            (_, Exhausted | OneWanted) | (LinearProgram | Lemke | Trembling, FoundOne) => return None,
            (_, OutOfTime) => "the list is not complete: the search ran out of time",
            (Numerical, FoundOne) if self.0.contains(&(SupportEnumeration, TooLarge)) => return None,
            (SupportEnumeration, TooLarge) => {
                "the list may not be complete: there are too many supports to try them all, so mixed equilibria may be missing"
            }
            (_, Degenerate) => {
                "the list may not be complete: the game has ties, and where equilibria are not isolated only a few are listed"
            }
            (_, OnlySymmetric) => {
                "the list may not be complete: with so many players, the only mixed equilibria sought are symmetric ones"
            }
            (PureEnumeration, TooLarge) => {
                "the list may lack pure equilibria: there are too many pure profiles to try, so that search was given up"
            }
            (_, TooLarge) if by_subgames => {
                "the list may not be complete: a subgame is too large to enumerate, so only one of its equilibria was sought"
            }
            (_, TooLarge) => {
                "the list may not be complete: the game is too large to enumerate, so only one equilibrium was sought"
            }
            (_, FoundOne) => "the list may not be complete: only one mixed equilibrium was sought",
            (_, TooMany) => "the list is not complete: there are too many equilibria to list them all",
            (_, Missed) => {
                "the list may not be complete: the search for a mixed equilibrium did not come close enough to one"
            }
            (_, MixturesUntried) => {
                "the list may not be complete: a player who is indifferent in a subgame may mix there, which can \
                 change what is best earlier, and only the extremes of such mixing were tried"
            }
        })
    }
}
