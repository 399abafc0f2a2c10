//! Fixed points without alternation, on diagrams.

use ludex_diagrams::{Diagram, Layer};
use ludex_game::Result;

use super::arrows::Shape;
use super::sets::SymbolicSets;
use crate::global::{Rule, Sets};

/// With more layers than this, a step for each would be slower than rounds on the whole game usually are.
const MOST_LAYERS: usize = 1 << 10;

type Rules<'r, 'a> = [Rule<'r, SymbolicSets<'a>>];

fn junction(existential: bool, given: Option<&Diagram>, parts: &[usize], values: &[Diagram]) -> Result<Diagram> {
    let parts = given.into_iter().chain(parts.iter().map(|part| &values[*part])).cloned();
    if existential { Diagram::any(parts) } else { Diagram::all(parts) }
}

/// Marks the rules whose value a least fixed point must include, or a greatest one lie within.
fn bounding_rules(least: bool, rules: &Rules) -> Vec<bool> {
    let (mut bounds, mut pending) = (vec![false; rules.len()], vec![0]);
    while let Some(place) = pending.pop() {
        if !std::mem::replace(&mut bounds[place], true)
            && let Rule::Junction { existential, given, parts } = &rules[place]
            && (*existential == least || given.is_none() && parts.len() == 1)
        {
            pending.extend(parts);
        }
    }
    bounds
}

impl<'a> SymbolicSets<'a> {
    /// Applies the rules in turn until nothing changes. The first is the fixed point itself.
    ///
    /// What a modality adds to that is used at once by the next modality. So common knowledge among a hundred players
    /// takes a few rounds, and not one for each link in the longest chain.
    pub(super) fn by_rounds(&self, least: bool, rules: &Rules<'_, 'a>) -> Result<Vec<Diagram>> {
        let domain = &self.frame.domain;
        let bounds = bounding_rules(least, rules);
        let mut values = vec![if least { Diagram::EMPTY } else { domain.clone() }; rules.len()];
        let mut operands = vec![None; rules.len()];
        let task = self.checker.limits().begin("finding a fixed point", "rounds", None);
        loop {
            let before = values.clone();
            for place in (1..rules.len()).chain([0]) {
                let value = match &rules[place] {
                    Rule::Junction { existential, given, parts } => {
                        junction(*existential, given.as_ref(), parts, &values)?
                    }
                    Rule::Modal { after, .. } if operands[place].as_ref() == Some(&values[*after]) => continue,
                    Rule::Modal { modal, arrows, after } => {
                        self.preimage(modal, arrows, operands[place].insert(values[*after].clone()))?
                    }
                };
                if place == 0 || bounds[place] && matches!(rules[place], Rule::Modal { .. }) {
                    values[0] = if least { values[0].or(&value.and(domain)?)? } else { values[0].and(&value)? };
                }
                if place > 0 {
                    values[place] = value;
                }
            }
            if values == before {
                return Ok(values);
            }
            task.advance(1);
        }
    }

    /// One pass from the last layer to the first, if play only moves forward and so do all the modalities.
    pub(super) fn by_layers(&self, least: bool, rules: &Rules<'_, 'a>) -> Result<Option<Vec<Diagram>>> {
        let goes_forward = |rule: &Rule<'_, Self>| match rule {
            Rule::Junction { .. } => true,
            Rule::Modal { modal, arrows, .. } => !modal.backward && !matches!(arrows.0, Shape::Ordered { .. }),
        };
        let layers = self.frame.layers.as_ref().filter(|layers| layers.len() <= MOST_LAYERS);
        let Some(layers) = layers.filter(|_| rules.iter().all(goes_forward)) else { return Ok(None) };
        let task = self.checker.limits().begin("finding a fixed point", "layers", Some(layers.len() as u64));
        let mut whole = vec![Diagram::EMPTY; rules.len()];
        let (mut later, mut targets) = (whole.clone(), &Diagram::EMPTY);
        for layer in layers.iter().rev() {
            later = self.in_layer(least, rules, layer, targets, &later)?;
            whole.iter_mut().zip(&later).try_for_each(|(whole, part)| whole.add(part))?;
            targets = &layer.all;
            task.advance(1);
        }
        Ok(Some(whole))
    }

    /// The values of the rules in a layer, from their `later` values in the next one, which is `targets`.
    fn in_layer(
        &self,
        least: bool,
        rules: &Rules<'_, 'a>,
        Layer { all, live }: &Layer,
        targets: &Diagram,
        later: &[Diagram],
    ) -> Result<Vec<Diagram>> {
        // For a modality its value, and for a junction what it is given.
        let known = rules.iter().map(|rule| match rule {
            Rule::Junction { given, .. } => given.as_ref().map(|given| given.and(all)).transpose(),
            Rule::Modal { modal, arrows, after } => {
                let goal = if modal.existential { later[*after].clone() } else { targets.without(&later[*after])? };
                let diamond = match &arrows.0 {
                    Shape::Force(forcing) => forcing.can_step(live, targets, &goal)?,
                    Shape::Steps(Some(steps)) => steps.preimage(&goal)?.and(live)?,
                    _ => self.frame.translation().dynamics().transitions.preimage(&goal)?.and(live)?,
                };
                Ok(Some(if modal.existential { diamond } else { all.without(&diamond)? }))
            }
        });
        let known = known.collect::<Result<Vec<_>>>()?;
        let mut values = vec![if least { Diagram::EMPTY } else { all.clone() }; rules.len()];
        loop {
            let before = values.clone();
            for place in (1..rules.len()).chain([0]) {
                values[place] = match &rules[place] {
                    Rule::Junction { existential, parts, .. } => {
                        junction(*existential, known[place].as_ref(), parts, &values)?
                    }
                    Rule::Modal { .. } => Diagram::any(known[place].clone())?,
                };
            }
            if values == before {
                return Ok(values);
            }
        }
    }
}
