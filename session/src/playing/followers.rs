//! Follows automata along a play, and judges a play by `win` rules that are path formulas.

use ludex_game::formula::{Oracle, Strategy};
use ludex_game::{Player, PlayerSet, Result, Step};
use ludex_logic::{Memories, ModelChecker, get_or_try_init};

use super::adviser::{Mixture, floats};
use super::seated::SeatedGame;
use super::seats::Controller;
use crate::solving::has_path_wins;

/// A strategy, in the game that holds its memories.
pub(super) struct Follower {
    memories: Memories,
    lifted: Strategy,
}

/// How far a [`Follower`] has come along a play. The default is its start.
#[derive(Default)]
pub(super) struct Recollection(Option<(usize, Vec<u64>)>);

impl Follower {
    fn new(checker: &ModelChecker, strategy: &Strategy) -> Follower {
        let (memories, mut lifted) = Memories::of_strategies(checker, std::slice::from_ref(strategy));
        Follower { memories, lifted: lifted.remove(0) }
    }

    fn mixture(&self, start: &[u64], play: &[Step], recollection: &mut Recollection) -> Result<Mixture> {
        let (seen, position) = recollection.0.get_or_insert_with(|| (0, self.memories.fresh(start)));
        for step in &play[*seen..] {
            self.memories.checker.rules().apply(&position.clone(), step, position)?;
            *seen += 1;
        }
        let mut offers = Vec::new();
        self.memories.checker.offers(&self.lifted, position, &mut offers)?;
        Ok(floats(offers))
    }
}

impl SeatedGame<'_> {
    pub fn has_path_wins(&self) -> bool {
        has_path_wins(&self.in_use.checker)
    }

    /// What the player's strategy offers after a play from the origin, with a memory of the steps since the opening.
    /// Whoever has no strategy plays for their `win` rule.
    pub fn follow(&self, player: Player, play: &[Step], recollection: &mut Recollection) -> Result<Mixture> {
        let (follower, opening) = (self.follower(player)?, self.opening.len().min(play.len()));
        let start =
            if recollection.0.is_none() { self.retrace(&play[..opening])?.swap_remove(opening) } else { Vec::new() };
        follower.mixture(&start, &play[opening..], recollection).map_err(|error| follower.memories.forget(error))
    }

    pub fn follower(&self, player: Player) -> Result<&Follower> {
        let checker = &self.in_use.checker;
        get_or_try_init(&self.followers[player], || match &self.seats[player].controller {
            Controller::Follows(strategy) => Ok(Follower::new(checker, strategy)),
            _ => Ok(Follower::new(checker, &ludex_strategies::opportunist(checker, player, self.start())?)),
        })
    }

    /// Who has won a play from the origin that has ended. It is judged from the end of the opening.
    pub fn winners_of_play(&self, play: &[Step]) -> Result<PlayerSet> {
        let positions = self.retrace(play)?;
        ludex_strategies::winners_of_play(&self.in_use.checker, &positions[self.opening.len()..].concat())
    }
}
