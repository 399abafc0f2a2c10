//! Which positions each player confuses, and for a page, what is the same in all of them.

use std::sync::Arc;

use ludex_game::formula::Oracle;
use ludex_game::graph::Graph;
use ludex_game::information::Classes;
use ludex_game::{Game, Information, Player, Result};
use ludex_ir::{Turns, Type, VariableId};
use ludex_pictures::{Chart, Format, Knowledge};
use rustc_hash::FxHashMap;

use super::atlas::Atlas;
use super::words::plain;
use super::{Artist, Moment};

/// What a player knows depends on the whole game, which is searched if it has no more positions than this.
const MOST_POSITIONS: usize = 100_000;
/// A player may know some elements of an array. A longer one than this is taken as a whole.
const MOST_ELEMENTS: usize = 64;
/// With more possible values than this, the page says only that a player does not know.
const MOST_VALUES: usize = 8;

/// Numbers the classes of all the players together, from 0 as they are met.
#[derive(Default)]
pub struct Numbering {
    of_games: Classes,
    of_models: FxHashMap<Vec<u64>, usize>,
}

impl Numbering {
    pub fn of(&mut self, moment: &Moment, game: &dyn Game, state: &[u64], player: Player) -> Result<usize> {
        if !moment.checker.is_model() {
            return Ok(self.of_games.of(game, state, player)? as usize);
        }
        // Nobody is on turn in a model, so the view is all that counts.
        let (mut key, fresh) = (vec![player as u64], self.of_models.len());
        game.view(state, player, &mut key)?;
        Ok(*self.of_models.entry(key).or_insert(fresh))
    }
}

impl Artist<'_> {
    pub(super) fn add_knowledge(&self, moment: &Moment, atlas: &Atlas, chart: &mut Chart) -> Result<()> {
        let (game, mut numbering) = (&*moment.checker.game(), Numbering::default());
        if game.info().information == Information::Perfect && !moment.checker.is_model() {
            return Ok(());
        }
        let mut classes = |state: &[u64]| -> Result<Vec<_>> {
            (0..game.info().players.len()).map(|player| numbering.of(moment, game, state, player)).collect()
        };
        for (spot, place) in atlas.spots.iter().zip(&mut chart.places) {
            place.classes = classes(&spot.state)?;
        }
        let count = chart.places.iter().flat_map(|place| &place.classes).max().map_or(0, |last| last + 1);
        chart.knowledge.resize_with(count, Knowledge::default);
        let whole = if self.options.format == Format::Page { self.whole(moment)? } else { None };
        for state in whole.iter().flat_map(|graph| graph.positions().map(|position| graph.state(position))) {
            self.session.limits.check()?;
            let shown: Vec<_> = classes(state)?.into_iter().filter(|class| *class < count).collect();
            let facts = if shown.is_empty() { Vec::new() } else { self.finest_facts(moment, state)? };
            shown.into_iter().for_each(|class| admit(&mut chart.knowledge[class], &facts));
        }
        Ok(())
    }

    /// All the positions, including those that lie before or beside the current ones.
    fn whole(&self, moment: &Moment) -> Result<Option<Arc<Graph>>> {
        let (checker, game) = (&moment.checker, moment.checker.game());
        if checker.is_model() || checker.has_new_rules() {
            return Ok(Some(checker.graph()?.clone()).filter(|graph| graph.len() <= MOST_POSITIONS));
        }
        match Graph::explore_within(&*game, game.start(), MOST_POSITIONS, &self.session.limits) {
            Ok(graph) => Ok(graph.map(Arc::new)),
            // The trouble lies outside the page, as where secret moves go round a cycle.
            Err(_) => self.session.limits.check().map(|()| None),
        }
    }

    /// The variables, with each element of an array by itself.
    fn finest_facts(&self, moment: &Moment, state: &[u64]) -> Result<Vec<(String, String)>> {
        let Some(rules) = self.rules() else { return self.facts_without_rules(moment, state) };
        let mut facts = Vec::new();
        for (number, variable) in rules.variables.iter().enumerate() {
            let (name, value) = (&variable.name, rules.read(VariableId(number), state));
            match &variable.ty {
                _ if matches!(rules.turns, Turns::Rotating(mover) if mover.0 == number) => {}
                Type::Array(index, element) if value.parts().len() <= MOST_ELEMENTS => {
                    let fact = |(part, ordinal): (&ludex_ir::Value, u64)| {
                        (format!("{name}[{}]", index.value_at(ordinal).write(index)), plain(&part.write(element)))
                    };
                    facts.extend(value.parts().iter().zip(0..).map(fact));
                }
                ty => facts.push((name.to_string(), plain(&value.write(ty)))),
            }
        }
        Ok(facts)
    }
}

/// Adds a position to a class. A fact is left with no values once it has too many, or if some position lacks it.
fn admit(knowledge: &mut Knowledge, facts: &[(String, String)]) {
    let size = knowledge.size.get_or_insert(0);
    *size += 1;
    if *size == 1 {
        knowledge.facts = facts.iter().map(|(name, value)| (name.clone(), vec![value.clone()])).collect();
    }
    for (place, (name, values)) in knowledge.facts.iter_mut().enumerate().filter(|(_, (_, values))| !values.is_empty())
    {
        match facts.get(place).filter(|(other, _)| other == name) {
            Some((_, value)) if values.contains(value) => {}
            Some((_, value)) if values.len() < MOST_VALUES => values.push(value.clone()),
            _ => values.clear(),
        }
    }
}
