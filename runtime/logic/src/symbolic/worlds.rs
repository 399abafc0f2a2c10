//! Shows a frame to the rest of the checker: as a game of single positions, and if that is asked for, as a graph.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_diagrams::{Assignment, Diagram};
use ludex_game::graph::{Adjacency, Graph, StateSet};
use ludex_game::{Actor, Game, Info, Information, Move, Player, PlayerSet, Rational, Result, Scoring, Steps, Turn};

use super::Symbolic;
use super::frame::{Frame, after, packed};
use crate::ModelChecker;
use crate::checker::ModelExtras;
use crate::models::attitudes::{Attitudes, ranks_of};
use crate::models::builder::{apply_by_steps, moves_in_steps};
use crate::updates::restriction::game_within;

impl ModelChecker {
    /// The checker of a frame that updates have made from this one's.
    pub(super) fn in_frame(&self, frame: &Arc<Frame>) -> Result<ModelChecker> {
        if self.frame().is_some_and(|own| Arc::ptr_eq(own, frame)) {
            return Ok(self.clone());
        }
        let whole = frame.ground.engine.game().clone();
        let mut extras = ModelExtras { attitudes: Attitudes::default(), ..self.extras().clone() };
        let game = if frame.is_model() {
            Arc::new(Worlds::new(frame)?)
        } else if frame.is_restricted {
            extras.original_rules = Some(whole.clone());
            // A copy is stored, since this checker may cache the new one.
            extras.unrestricted.get_or_insert_with(|| self.with_extras(self.extras().clone()));
            let start =
                frame.assignment(whole.start()).map_or_else(|| frame.first(&Diagram::FULL), |it| Ok(Some(it)))?;
            let (start, left) = (frame.position(&start.unwrap_or_default())?, frame.clone());
            game_within(whole, start, move |state| left.assignment(state).is_some())
        } else {
            whole
        };
        Ok(self.with_symbolic(game, None, extras, Some(Symbolic::of_frame(frame))))
    }
}

impl Frame {
    /// The events that made a world.
    pub(crate) fn lineage(&self, world: &[u64]) -> Vec<Move> {
        let Some(assignment) = self.assignment(world) else { return Vec::new() };
        let happened = |round: &Arc<[(Move, Diagram)]>| Some(round.iter().find(|it| it.1.contains(&assignment))?.0);
        self.history.rounds.iter().filter_map(happened).collect()
    }

    /// The positions of a checker whose origin this is, with the players' attitudes to them.
    pub(crate) fn listed(&self, checker: &ModelChecker) -> Result<(Graph, Attitudes)> {
        let game = checker.rules();
        let mut states = StateSet::new(self.words());
        if self.is_model() {
            self.for_each(&Diagram::FULL, |world| states.insert(&self.position(world)?).map(drop))?;
        } else {
            let whole = self.ground.engine.game();
            let all = Graph::explore(&**whole, whole.start(), checker.limits())?;
            let mut left = all.states().chunks_exact(self.words()).filter(|state| self.assignment(state).is_some());
            left.try_for_each(|state| states.insert(state).map(drop))?;
        }
        let (mut successors, mut situations, mut steps) = (Adjacency::default(), Vec::new(), Steps::default());
        for state in states.states().chunks_exact(self.words()) {
            checker.limits().check()?;
            game.steps(state, &mut steps)?;
            let has_winners = steps.turn == Turn::End && game.info().scoring == Scoring::Winners;
            situations.push((steps.turn, if has_winners { game.winners(state)? } else { PlayerSet::default() }));
            successors.push(steps.iter().filter_map(|(_, successor)| states.find(successor)))?;
        }
        let attitudes = self.attitudes(checker, &states)?;
        Ok((Graph::listed(states, situations.into_iter(), successors), attitudes))
    }

    fn attitudes(&self, checker: &ModelChecker, states: &StateSet) -> Result<Attitudes> {
        let (limits, variables) = (checker.limits(), self.space().variables());
        let words = variables.div_ceil(64).max(1);
        limits.allow(states.len().saturating_mul(8 * words + 4 * checker.players().len()))?;
        let mut all = Vec::new();
        for state in states.states().chunks_exact(self.words()) {
            all.append(&mut packed(&self.require(state)?));
        }
        let unpacked = |bits: &[u64]| (0..variables).map(|bit| bits[bit / 64] >> (bit % 64) & 1 == 1).collect();
        let worlds = || all.chunks_exact(words).map(|bits| limits.check().map(|()| bits));
        let mut attitudes = Attitudes::default();
        for (player, levels) in self.ranks.iter().enumerate() {
            let rank = |world: Assignment| levels.iter().position(|level| level.contains(&world));
            let ranks = worlds().take(levels.len().min(1) * states.len()).map(|bits| Ok(rank(unpacked(bits?))));
            attitudes.ranks.push(ranks_of(&ranks.collect::<Result<Vec<_>>>()?));
            if !self.is_model() {
                continue;
            }
            let partition = &self.classes(player)?.partition;
            let mut mask = vec![false; variables];
            partition.seen.iter().for_each(|variable| mask[*variable as usize] = true);
            let mask = packed(&mask);
            let (mut views, mut view) = (StateSet::new(words + partition.derived.len().div_ceil(64)), Vec::new());
            let class = |bits: Result<&[u64]>| {
                let bits = bits?;
                view.clear();
                view.extend(bits.iter().zip(&mask).map(|(word, mask)| word & mask));
                if !partition.derived.is_empty() {
                    let world = unpacked(bits);
                    view.extend(packed(&Vec::from_iter(partition.derived.iter().map(|it| it.contains(&world)))));
                }
                Ok(views.insert(&view)?.0)
            };
            attitudes.classes.push(worlds().map(class).collect::<Result<_>>()?);
            let translation = self.translation();
            let priors =
                worlds().map(|bits| translation.prior(player, &translation.encoding().state(&unpacked(bits?))));
            attitudes.weights.push(priors.collect::<Result<Option<_>>>()?);
        }
        Ok(attitudes)
    }
}

/// A model's worlds as the positions of a game, whose steps no player owns.
struct Worlds {
    frame: Arc<Frame>,
    info: Info,
    first: Vec<u64>,
}

impl Worlds {
    fn new(frame: &Arc<Frame>) -> Result<Worlds> {
        let info = Info {
            players: frame.ground.engine.game().info().players.clone(),
            used_bits: vec![u64::MAX; frame.words()],
            scoring: Scoring::Payoffs,
            information: Information::Viewed,
            chance: frame.live.meets(&frame.domain)?,
            simultaneous: false,
        };
        let first =
            frame.first_position(&Diagram::FULL)?.ok_or_else(|| Diagnostic::error("the model has no worlds"))?;
        Ok(Worlds { frame: frame.clone(), info, first })
    }
}

impl Game for Worlds {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &self.first
    }

    fn turn(&self, world: &[u64]) -> Result<Turn> {
        Ok(if self.frame.live.contains(&self.frame.require(world)?) { Turn::Chance } else { Turn::End })
    }

    fn moves(&self, world: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        moves_in_steps(self, world, actor, moves)
    }

    fn weight(&self, _world: &[u64], _chance_move: Move) -> Result<Rational> {
        Ok(Rational::ONE)
    }

    fn apply(&self, world: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        apply_by_steps(self, world, step, next)
    }

    fn winners(&self, _end: &[u64]) -> Result<PlayerSet> {
        Ok(PlayerSet::default())
    }

    fn payoffs(&self, _end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        payoffs.fill(Rational::ZERO);
        Ok(())
    }

    fn write_move(&self, written: Move) -> String {
        self.frame.ground.engine.game().write_move(written)
    }

    fn view(&self, world: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        let (classes, world) = (self.frame.classes(player)?, self.frame.require(world)?);
        let seen: Vec<_> = classes.partition.features(self.frame.space()).map(|it| it.contains(&world)).collect();
        view.extend(packed(&seen));
        Ok(())
    }

    fn steps(&self, world: &[u64], steps: &mut Steps) -> Result<()> {
        let (frame, translation) = (&self.frame, self.frame.translation());
        let here = frame.require(world)?;
        let legal = translation.dynamics().actions.iter().filter(|action| action.guard.contains(&here));
        let mut related: Vec<_> = legal.map(|action| (action.moves[0], after(&action.effect, &here))).collect();
        related.retain(|(_, target)| frame.domain.contains(target));
        let rank =
            |target: &Assignment| Vec::from_iter(translation.encoding().priority.iter().map(|it| target[*it as usize]));
        related.sort_by_cached_key(|(made, target)| (*made, rank(target)));
        related.dedup();
        *steps = Steps { turn: if frame.live.contains(&here) { Turn::Chance } else { Turn::End }, ..Steps::default() };
        for (made, target) in related {
            steps.moves.push(made);
            steps.successors.append(&mut frame.position(&target)?);
        }
        Ok(())
    }
}
