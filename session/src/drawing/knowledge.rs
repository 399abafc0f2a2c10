//! Which positions each player confuses, and for a page, what is the same in all of them.

use std::sync::Arc;

use ludex_game::formula::Oracle;
use ludex_game::graph::Graph;
use ludex_game::information::Classes;
use ludex_game::{Game, Information, Player, Result};
use ludex_ir::Type;
use ludex_pictures::{KnownFacts, Panel, PictureFormat};
use rustc_hash::FxHashMap;

use super::excerpt::GameExcerpt;
use super::{DrawingBuilder, UpdateStage};

/// What a player knows depends on the whole game, which is searched if it has no more positions than this.
const MOST_POSITIONS: usize = 100_000;
/// A player may know some elements of an array. A longer one than this is taken as a whole.
const MOST_ELEMENTS: usize = 64;
/// With more possible values than this, the page says only that a player does not know.
const MOST_VALUES: usize = 8;

/// Numbers the classes of all the players together, from 0 as they are met.
#[derive(Default)]
pub struct ClassNumbers {
    of_games: Classes,
    of_models: FxHashMap<Vec<u64>, usize>,
}

impl ClassNumbers {
    pub fn of(&mut self, at: &UpdateStage, game: &dyn Game, state: &[u64], player: Player) -> Result<usize> {
        if !at.checker.is_model() {
            return Ok(self.of_games.of(game, state, player)? as usize);
        }
        // Nobody is on turn in a model, so the view is all that counts.
        let mut key = vec![player as u64];
        let fresh = self.of_models.len();
        game.view(state, player, &mut key)?;
        Ok(*self.of_models.entry(key).or_insert(fresh))
    }
}

impl DrawingBuilder<'_> {
    pub(super) fn add_knowledge(&self, at: &UpdateStage, excerpt: &GameExcerpt, panel: &mut Panel) -> Result<()> {
        let game = &*at.checker.game();
        let mut numbering = ClassNumbers::default();
        if game.info().information == Information::Perfect && !at.checker.is_model() {
            return Ok(());
        }
        let mut classes = |state: &[u64]| -> Result<Vec<_>> {
            (0..game.info().players.len()).map(|player| numbering.of(at, game, state, player)).collect()
        };
        for (explored, position) in excerpt.positions.iter().zip(&mut panel.positions) {
            position.classes = classes(&explored.state)?;
        }
        let count = panel.positions.iter().flat_map(|position| &position.classes).max().map_or(0, |last| last + 1);
        panel.knowledge.resize_with(count, KnownFacts::default);
        let whole = if self.options.format == PictureFormat::Page { self.whole(at)? } else { None };
        for state in whole.iter().flat_map(|graph| graph.positions().map(|position| graph.state(position))) {
            self.in_use.context.limits.check()?;
            let shown: Vec<_> = classes(state)?.into_iter().filter(|class| *class < count).collect();
            let facts = if shown.is_empty() { Vec::new() } else { self.finest_facts(at, state)? };
            shown.into_iter().for_each(|class| add_to_class(&mut panel.knowledge[class], &facts));
        }
        Ok(())
    }

    /// Every position of the game, even those that cannot be reached from the current ones, unless there are too many.
    fn whole(&self, at: &UpdateStage) -> Result<Option<Arc<Graph>>> {
        let checker = &at.checker;
        let game = at.checker.game();
        if checker.is_model() || checker.has_new_rules() {
            return Ok(Some(checker.graph()?.clone()).filter(|graph| graph.len() <= MOST_POSITIONS));
        }
        match Graph::explore_within(&*game, game.start(), MOST_POSITIONS, &self.in_use.context.limits) {
            Ok(graph) => Ok(graph.map(Arc::new)),
            // The error is in a part of the game that is not drawn, such as a cycle of secret moves.
            Err(_) => self.in_use.context.limits.check().map(|()| None),
        }
    }

    /// The variables, with each element of an array by itself.
    fn finest_facts(&self, at: &UpdateStage, state: &[u64]) -> Result<Vec<(String, String)>> {
        if self.rules().is_none() {
            return self.facts_without_rules(at, state);
        }
        let mut facts = Vec::new();
        for (name, value, ty) in self.variables(state) {
            match ty {
                Type::Array(index, element) if value.parts().len() <= MOST_ELEMENTS => {
                    for (part, ordinal) in value.parts().iter().zip(0..) {
                        let part_name = format!("{name}[{}]", index.value_at(ordinal).write(index));
                        facts.push((part_name, self.show_value(name, part, element, at, state)?));
                    }
                }
                _ => facts.push((name.to_owned(), self.show_value(name, &value, ty, at, state)?)),
            }
        }
        Ok(facts)
    }
}

/// Adds a position to a class. A fact is left with no values once it has too many, or if some position lacks it.
fn add_to_class(knowledge: &mut KnownFacts, facts: &[(String, String)]) {
    let size = knowledge.size.get_or_insert(0);
    *size += 1;
    if *size == 1 {
        knowledge.facts = facts.iter().map(|(name, value)| (name.clone(), vec![value.clone()])).collect();
    }
    for (index, (name, values)) in knowledge.facts.iter_mut().enumerate().filter(|(_, (_, values))| !values.is_empty())
    {
        match facts.get(index).filter(|(other, _)| other == name) {
            Some((_, value)) if values.contains(value) => {}
            Some((_, value)) if values.len() < MOST_VALUES => values.push(value.clone()),
            _ => values.clear(),
        }
    }
}
