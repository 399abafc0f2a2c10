//! Describes a game to a store in the terms of its source: its rules as words, and its states as variables.
//!
//! Both descriptions are part of the store's format, so neither may change while its version stays.

use ludex_check::{Dependency, Instance};
use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::token::Kind;
use ludex_ir::{Bits, Grid, Rules, Slot, Turns, Type, VariableId};
use ludex_store::{GameDescription, KeyField, KeyLayout};

use crate::Outcome;
use crate::workspace::Workspace;

impl Workspace {
    pub(super) fn describe_rules(&self, instance: &Instance) -> Outcome<GameDescription> {
        let Some((grounds, rules)) = instance.dependencies().zip(instance.rules()) else {
            let message =
                format!("`{}` has no variables for a store or a cluster to know its positions by", instance.name);
            let advice = "`--store` and `--hosts` need a game with `var` and `move`: not a tree, a matrix, a model \
                          or a game that is made from others";
            return Err(Diagnostic::error(message).note(advice).into());
        };
        if rules.repetitions.is_some() {
            let message =
                format!("`{}` uses `repetitions`, so its positions are more than its variables", instance.name);
            let advice = "`--store` and `--hosts` know a position by its variables alone";
            return Err(Diagnostic::error(message).note(advice).into());
        }
        let line = |ground| match ground {
            Dependency::Text(heading, span) => format!("{heading}: {}", self.words(span)),
            Dependency::Item(within) => {
                format!(": {}", self.words(self.loader.item_around(within).map_or(within, |it| it.span)))
            }
            Dependency::Fact(fact) => fact,
        };
        let mut lines: Vec<_> = grounds.into_iter().map(line).collect();
        lines.sort_unstable();
        lines.dedup();
        Ok(GameDescription { name: instance.name_with_arguments(), rules: lines.join("\n"), layout: layout(rules) })
    }

    /// The tokens of some source, less all that is a matter of layout.
    fn words(&self, span: Span) -> String {
        let Some(source) = self.context.sources.get(span.file) else { return String::new() };
        let text = &source.text()[span.bytes()];
        let mut words = Vec::new();
        for token in ludex_grammar::tokens(span.file, text) {
            match token.kind {
                Kind::Newline | Kind::Semicolon | Kind::Comment | Kind::DocComment | Kind::Start(_) => continue,
                Kind::Close(_) => drop(words.pop_if(|last| *last == ",")),
                _ => {}
            }
            let word = &text[token.span.bytes()];
            match token.kind {
                Kind::Name => words.push(word),
                // `not in` is one token, however its words are spaced.
                _ => words.extend(word.split_whitespace()),
            }
        }
        words.join(" ")
    }
}

fn layout(rules: &Rules) -> KeyLayout {
    let mut fields = Vec::new();
    for (id, variable) in rules.variables.iter().enumerate() {
        let is_turn = matches!(rules.turns, Turns::Rotating(turn) if turn.0 == id);
        let name = if is_turn { "(turn)".into() } else { ludex_game::write_name(&variable.name) };
        add_fields(&name, rules.layout.slot(VariableId(id)), &variable.ty, &[], &mut fields);
    }
    fields.sort_by(|one, another| one.name.cmp(&another.name));
    KeyLayout { words: rules.layout.words(), fields }
}

/// `axes` has the size of each index around the slot, and its step in lanes.
fn add_fields(name: &str, slot: &Slot, ty: &Type, axes: &[(usize, usize)], fields: &mut Vec<KeyField>) {
    let field = |name: String, bits: &Bits, values: u64, axes: &[(usize, usize)]| {
        let axes = axes.iter().map(|(size, step)| (*size, step * bits.lane_step)).collect();
        KeyField { name, values, offset: bits.offset, bit_step: bits.bit_step, axes }
    };
    let within = |extent: usize, inner: &mut dyn Iterator<Item = (usize, usize)>| -> Vec<_> {
        axes.iter().map(|(size, step)| (*size, step * extent)).chain(inner).collect()
    };
    let on = |grid: &Grid| within(grid.extent, &mut grid.axes.iter().map(|axis| (axis.size, axis.stride)));
    let element = ty.element().unwrap_or(ty);
    match slot {
        Slot::Scalar(bits) => fields.push(field(name.to_owned(), bits, ty.count().unwrap_or(u64::MAX), axes)),
        Slot::Optional(present, inner) => {
            fields.push(field(format!("{name}?"), present, 2, axes));
            add_fields(name, inner, ty.required(), axes, fields);
        }
        Slot::Parts(parts) => {
            for (place, (part, part_type)) in parts.iter().zip(ty.types_of_parts()).enumerate() {
                let label =
                    if let Type::Record(record) = ty { record.names[place].to_string() } else { place.to_string() };
                add_fields(&format!("{name}.{label}"), part, part_type, axes, fields);
            }
        }
        Slot::Array(grid, inner) => add_fields(&format!("{name}[]"), inner, element, &on(grid), fields),
        Slot::Set(grid, members) => fields.push(field(format!("{name}{{}}"), members, 2, &on(grid))),
        Slot::List(length, capacity, inner) => {
            fields.push(field(format!("{name}#"), length, *capacity as u64 + 1, axes));
            add_fields(
                &format!("{name}[]"),
                inner,
                element,
                &within(*capacity, &mut [(*capacity, 1)].into_iter()),
                fields,
            );
        }
    }
}
