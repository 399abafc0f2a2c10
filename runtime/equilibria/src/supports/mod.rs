//! Every isolated equilibrium of a small game of any number of players, by trying each support.
//!
//! A *support* is the set of moves that have a positive probability. In an equilibrium with that support, an agent's
//! played moves pay the same and the others no more, which is a system of polynomial equations and inequalities.
//! Dominance rules most supports out, and `subdivision` finds all roots of the rest or says that it could not.

mod conditions;
mod game;
mod relaxation;
mod subdivision;
mod taylor;

use ludex_game::{Limits, Rational, Result, Task};

use conditions::SupportConditions;
use game::Agent;
pub use game::{Monomial, Polynomial, PolynomialGame};
use subdivision::{RootSearch, Stop};

/// The work that a whole game may take, in multiplications.
const MAX_WORK: u64 = 1 << 33;

/// What trying one support for one agent costs, for each coefficient, in the same unit.
const WORK_PER_COEFFICIENT: u64 = 8;

/// After this many supports whose roots could not be told apart, no more such roots are listed, and less work is left.
const MAX_DEGENERATE: usize = 100;
const MAX_WORK_IF_DEGENERATE: u64 = 1 << 29;

/// How much is known of a list of equilibria.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    /// There is no other.
    Complete,
    /// Some roots are singular, as when they form a curve, or lie too near a tie to be judged.
    Degenerate,
    /// The work ran out.
    Unfinished,
}

/// A profile in which no agent gains by deviating, exactly or to about 15 decimals.
pub struct Candidate {
    pub profile: Vec<Rational>,
    pub is_exact: bool,
}

struct SupportSearch<'a> {
    game: &'a PolynomialGame,
    /// The moves of each agent whose support has been chosen.
    support: Vec<Vec<usize>>,
    proof: Proof,
    degenerate: usize,
    work_left: u64,
    visit: &'a mut dyn FnMut(Candidate) -> Result<()>,
    task: Box<dyn Task>,
    limits: &'a Limits,
}

/// Visits the pure equilibria, the isolated mixed ones, and a few of each connected set of mixed ones.
pub fn for_each_equilibrium(
    game: &PolynomialGame,
    limits: &Limits,
    visit: &mut dyn FnMut(Candidate) -> Result<()>,
) -> Result<Proof> {
    let mut search = SupportSearch {
        game,
        support: Vec::new(),
        proof: Proof::Complete,
        degenerate: 0,
        work_left: MAX_WORK,
        visit,
        task: limits.begin("listing equilibria", "supports", None),
        limits,
    };
    search.extend(&Vec::from_iter(game.agents.iter().map(|agent| Vec::from_iter(0..agent.situations.len()))))?;
    Ok(search.proof)
}

impl SupportSearch<'_> {
    /// Tries each support for the next agent. `possible` has each agent's situations that the support so far allows.
    fn extend(&mut self, possible: &[Vec<usize>]) -> Result<()> {
        let game = self.game;
        let Some(next) = game.agents.get(self.support.len()) else { return self.solve(possible) };
        // It makes no difference what a player would do where their own moves never lead.
        let supports = if self.is_reached(next) { (1usize << next.actions.len()) - 1 } else { 1 };
        let mut supports = Vec::from_iter(1..=supports);
        supports.sort_by_key(|bits| bits.count_ones());
        for bits in supports {
            self.limits.check()?;
            let size: usize = game.agents.iter().zip(possible).map(|(agent, own)| agent.values.len() * own.len()).sum();
            self.work_left = self.work_left.saturating_sub(WORK_PER_COEFFICIENT * size as u64);
            if self.work_left == 0 {
                self.proof = Proof::Unfinished;
                break;
            }
            let is_out =
                |action: &usize| next.actions.contains(action) && bits >> (action - next.actions.start) & 1 == 0;
            let narrowed = game.agents.iter().zip(possible).map(|(agent, own)| {
                own.iter().copied().filter(|&situation| !agent.situations[situation].iter().any(is_out)).collect()
            });
            let narrowed: Vec<Vec<_>> = narrowed.collect();
            self.support.push(next.actions.clone().filter(|action| !is_out(action)).collect());
            if !(0..self.support.len()).any(|agent| self.plays_dominated_move(agent, &narrowed[agent])) {
                self.extend(&narrowed)?;
            }
            self.support.pop();
        }
        Ok(())
    }

    fn is_reached(&self, agent: &Agent) -> bool {
        let mut leading = std::iter::successors(agent.parent, |&own| self.game.agents[self.game.owners[own]].parent);
        leading.all(|action| self.support[self.game.owners[action]].contains(&action))
    }

    /// Whether another move is sure to pay the agent more than one of its support, however the support is completed.
    fn plays_dominated_move(&self, number: usize, possible: &[usize]) -> bool {
        let agent = &self.game.agents[number];
        let is_sure = |situation: usize| {
            agent.situations[situation].last().is_none_or(|&action| self.game.owners[action] < self.support.len())
        };
        let mut played = self.support[number].iter().map(|action| &agent.values[action - agent.actions.start]);
        self.is_reached(agent)
            && played.any(|own| {
                agent.values.iter().any(|other| {
                    let is_better = |situation: &usize| other[*situation] > own[*situation];
                    possible.iter().all(|&situation| other[situation] >= own[situation])
                        && if is_sure(possible[0]) {
                            possible.iter().any(is_better)
                        } else {
                            possible.iter().all(is_better)
                        }
                })
            })
    }

    fn solve(&mut self, possible: &[Vec<usize>]) -> Result<()> {
        self.task.advance(1);
        let reached: Vec<_> = self.game.agents.iter().map(|agent| self.is_reached(agent)).collect();
        let conditions = SupportConditions::new(self.game, &self.support, possible, &reached);
        if conditions.variables() == 0 {
            return (self.visit)(Candidate { profile: conditions.profile(&[]), is_exact: true });
        }
        let system = conditions.in_floats();
        self.work_left = self.work_left.saturating_sub(conditions.work());
        let mut search = RootSearch::new(&system, self.limits);
        let mut stop = search.run(&mut self.work_left)?;
        let wants_samples = self.degenerate < MAX_DEGENERATE;
        if stop == Stop::Stuck {
            if wants_samples && relaxation::is_empty(&conditions, self.limits)? {
                return Ok(());
            }
            self.degenerate += 1;
            if !wants_samples {
                self.work_left = self.work_left.min(MAX_WORK_IF_DEGENERATE);
            }
            stop = search.run_roughly(&mut self.work_left)?;
        }
        self.proof = self.proof.max(match stop {
            Stop::Finished => Proof::Complete,
            Stop::Stuck => Proof::Degenerate,
            Stop::OutOfWork => Proof::Unfinished,
        });
        for root in &search.roots {
            let (candidate, is_certain) = conditions.judge(root, self.limits)?;
            if !is_certain {
                self.proof = self.proof.max(Proof::Degenerate);
            }
            candidate.map_or(Ok(()), &mut *self.visit)?;
        }
        let samples = search.samples().into_iter().filter(|_| wants_samples);
        samples.into_iter().try_for_each(|point| (self.visit)(conditions.simplified(point)))
    }
}
