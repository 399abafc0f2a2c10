//! Tells the model checker a game's propositions and preferences, and how to write its states.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_game::formula::{Describe, Preference, Vocabulary};
use ludex_game::{Result, write_name};
use ludex_ir::{Rules, Turns, VariableId};

use crate::Evaluator;
use crate::lowering::Lowering;

impl Evaluator {
    pub fn vocabulary(&self) -> Result<Vocabulary> {
        let Some(instance) = &self.shared().instance else { return Ok(Vocabulary::default()) };
        let propositions = instance.facts.propositions.iter();
        let propositions = propositions.map(|(name, query)| Ok((write_name(name).into_owned(), self.formula(query)?)));
        let preferences = instance.facts.preferences.iter().map(|order| {
            let classes = order.classes.iter().map(|class| self.formula(class)).collect::<Result<_>>()?;
            Ok(Preference { classes, above: order.above.clone() })
        });
        let mut lowering = Lowering::new(self.shared(), None);
        let path_wins = (0..instance.facts.path_wins.len()).map(|it| Ok(lowering.winning_plays(it, Span::NOWHERE)?));
        Ok(Vocabulary {
            path_wins: path_wins.collect::<Result<_>>()?,
            propositions: propositions.collect::<Result<_>>()?,
            has_win_rules: instance.has_win_rules(),
            preferences: preferences.collect::<Result<_>>()?,
            describe: instance.rules().map(|rules| Arc::new(StateWriter(rules.clone())) as Arc<dyn Describe>),
        })
    }
}

struct StateWriter(Arc<Rules>);

impl Describe for StateWriter {
    fn variables(&self, state: &[u64]) -> Vec<(String, String)> {
        let is_declared = |index: usize| !matches!(self.0.turns, Turns::Rotating(turn) if turn.0 == index);
        let declared = self.0.variables.iter().enumerate().filter(|(index, _)| is_declared(*index));
        declared
            .map(|(index, it)| (write_name(&it.name).into_owned(), self.0.read(VariableId(index), state).write(&it.ty)))
            .collect()
    }
}
