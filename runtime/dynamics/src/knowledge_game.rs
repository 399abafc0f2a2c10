//! The knowledge game of a model, in which the players' moves are events and the rules may speak of what they know.
//!
//! A position is a world of one of the models that the events lead to. Those are made as play reaches them.

use std::sync::Arc;

use ludex_game::formula::EventRules;
use ludex_game::graph::has_cycle_near;
use ludex_game::{Actor, Error, Game, Info, Information, Move, Player, PlayerSet, Rational, Result, Turn};
use ludex_logic::PointedModel;
use rustc_hash::FxHashMap;

use crate::stages::{Fate, Place, Stages};

/// How many positions near the start are searched for a cycle.
const NEAR_START: usize = 1 << 12;

/// A state is the variables of a world, and then its [`Place`] as one word, which is 0 until chance has picked one.
pub struct KnowledgeGame {
    rules: Arc<dyn EventRules>,
    stages: Stages,
    info: Info,
    start: Vec<u64>,
    /// The moves of chance, in order.
    deals: Vec<Move>,
    /// The world that each of them picks, and its weight.
    dealt: FxHashMap<Move, (Place, Rational)>,
}

impl KnowledgeGame {
    pub fn new(model: &PointedModel, rules: Arc<dyn EventRules>) -> Result<KnowledgeGame> {
        let checker = &model.checker;
        let (stages, places) = Stages::new(checker, rules.clone())?;
        let actual = model.current.iter().map(|world| checker.number(world)).collect::<Result<Vec<_>>>()?;
        let priors = &checker.attitudes().weights;
        let common_prior = priors.first().and_then(Option::as_ref).filter(|prior| {
            priors.iter().all(|other| *other == priors[0]) && actual.iter().any(|at| !prior[*at as usize].is_zero())
        });
        let mut dealt = FxHashMap::default();
        for (world, number) in model.current.iter().zip(actual) {
            let weight = common_prior.map_or(Rational::ONE, |prior| prior[number as usize].clone());
            dealt.extend((!weight.is_zero()).then(|| (rules.deal(world), (places[number as usize], weight))));
        }
        let mut deals: Vec<_> = dealt.keys().copied().collect();
        deals.sort_unstable();

        let mut info = Info { information: Information::Perceived, chance: true, ..rules.info().clone() };
        let start = [&model.current[0][..info.words()], &[0]].concat();
        info.used_bits.push(u64::MAX);
        let mut game = KnowledgeGame { rules, stages, info, start, deals, dealt };
        // Players who remember each step would make endless positions of a cycle. The model holds all that they know.
        match has_cycle_near(&game, &game.start, NEAR_START + game.deals.len(), checker.limits()) {
            Ok(true) => game.info.information = Information::Viewed,
            // A rule that fails is reported by the work that needs it.
            Err(error) if !error.is_fault() => return Err(error),
            _ => {}
        }
        Ok(game)
    }

    fn place(&self, state: &[u64]) -> Option<Place> {
        Place::unpacked(state[self.info.words() - 1])
    }

    /// Asks what becomes of a world. A fault, which may lie at any world of its model, is made to name this state.
    fn ask<T>(&self, state: &[u64], place: Place, question: impl FnOnce(&Fate) -> Result<T>) -> Result<T> {
        self.stages
            .with_fate(place, question)
            .map_err(|error| Error::from(error.into_diagnostic()).in_state(state, None))
    }

    fn write_state(&self, place: Place, state: &mut [u64]) -> Result<()> {
        let (variables, rest) = state.split_at_mut(self.info.words() - 1);
        rest[0] = place.packed();
        self.stages.copy_variables(place, variables)
    }

    fn outcome(&self, end: &[u64]) -> Result<(PlayerSet, Vec<Rational>)> {
        self.ask(end, self.place(end).expect("chance has moved before any end"), |fate| match fate {
            Fate::Ended { model, world } => self.rules.outcome(model.graph()?.state(*world), model),
            Fate::GoesOn { .. } => unreachable!("callers pass only ends"),
        })
    }
}

impl Game for KnowledgeGame {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &self.start
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        self.place(state).map_or(Ok(Turn::Chance), |place| self.ask(state, place, |fate| Ok(fate.turn())))
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        let Some(place) = self.place(state) else {
            moves.extend(&self.deals);
            return Ok(());
        };
        self.ask(state, place, |fate| {
            let seat = fate.turn().actors().position(|on_turn| on_turn == actor);
            let mut seen = rustc_hash::FxHashSet::default();
            let own = fate.links().iter().filter_map(|link| Some(link.step[seat?]));
            moves.extend(own.filter(|made| seen.insert(*made)));
            Ok(())
        })
    }

    fn weight(&self, _state: &[u64], chance_move: Move) -> Result<Rational> {
        Ok(self.dealt[&chance_move].1.clone())
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        let target = match self.place(state) {
            Some(place) => self.ask(state, place, |fate| Ok(fate.link(step).target))?,
            None => self.dealt[&step[0]].0,
        };
        self.write_state(target, next)
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        Ok(self.outcome(end)?.0)
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        self.outcome(end).map(|(_, paid)| payoffs.clone_from_slice(&paid))
    }

    fn write_move(&self, written: Move) -> String {
        self.rules.write_move(written)
    }

    /// As in product update, everyone notices that something has happened, even a silent event.
    fn percepts(&self, state: &[u64], step: &[Move], percepts: &mut [Vec<u64>]) -> Result<()> {
        let Some(place) = self.place(state) else {
            let dealt = self.dealt[&step[0]].0;
            percepts
                .iter_mut()
                .enumerate()
                .for_each(|(player, percept)| percept.push(self.stages.class(dealt, player)));
            return Ok(());
        };
        self.ask(state, place, |fate| {
            percepts.iter_mut().zip(&fate.link(step).classes).for_each(|(percept, class)| percept.push(*class));
            Ok(())
        })
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        view.extend(self.place(state).map(|place| self.stages.class(place, player)));
        Ok(())
    }
}
