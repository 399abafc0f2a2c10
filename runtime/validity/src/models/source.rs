//! Writes a model as a `model` declaration.

use std::fmt::Display;

use ludex_game::write_name;

use super::KripkeModel;
use crate::Alphabet;

/// How many elements of a long list share a line.
const ROW: usize = 12;

fn list<T: Display>(elements: impl IntoIterator<Item = T>) -> String {
    let elements: Vec<_> = elements.into_iter().map(|element| element.to_string()).collect();
    let rows: Vec<_> = elements.chunks(ROW).map(|row| row.join(", ")).collect();
    if rows.len() > 1 { format!("[\n    {}\n  ]", rows.join(",\n    ")) } else { format!("[{}]", rows.concat()) }
}

impl KripkeModel {
    /// The atoms become variables, the agents players and the actions moves, all under their own names.
    pub fn source(&self, name: &str, Alphabet { atoms, agents, actions }: &Alphabet) -> String {
        let is_letter = |name: &str| [atoms, agents, actions].into_iter().flatten().any(|letter| **letter == *name);
        let unused = |word: &str| {
            let mut name = word.to_owned();
            while is_letter(&name) {
                name.push('_');
            }
            name
        };
        let [world, next, go] = ["world", "w", "go"].map(unused);
        let truth_type = if is_letter("bool") { "std.bool" } else { "bool" };
        let worlds = format!("0..{}", self.worlds);
        let extensions = atoms.iter().zip(&self.atoms).map(|(atom, worlds)| (write_name(atom), worlds));
        let mut lines = Vec::new();
        if !agents.is_empty() {
            lines.push(format!("players {}", agents.iter().map(|it| write_name(it)).collect::<Vec<_>>().join(", ")));
        }
        lines.push(format!("var {world}: {worlds}"));
        lines.extend(atoms.iter().map(|atom| format!("var {}: {truth_type}", write_name(atom))));
        lines.extend(extensions.clone().map(|(atom, worlds)| match worlds.count_ones(..) {
            0 => format!("worlds when not {atom}"),
            all if all == self.worlds => format!("worlds when {atom}"),
            _ => format!("worlds when {atom} <-> {world} in {}", list(worlds.ones())),
        }));
        lines.push(format!("actual {world} == 0"));
        // One world needs no view, and `[0][world]` would be read as a box.
        let views = agents.iter().zip(&self.classes).filter(|_| self.worlds > 1);
        lines.extend(views.map(|(agent, classes)| format!("view({}) = {}[{world}]", write_name(agent), list(classes))));
        for (action, pairs) in actions.iter().map(|action| write_name(action)).zip(&self.actions) {
            let links = list(pairs.iter().map(|(from, to)| format!("({from}, {to})")));
            lines.push(match pairs.len() {
                0 => format!("move {action}({next} in {worlds}) when false"),
                _ => format!("move {action}({next} in {worlds}) when ({world}, {next}) in {links} {{ {go}({next}) }}"),
            });
        }
        if self.actions.iter().any(|pairs| !pairs.is_empty()) {
            let varying = extensions.filter(|(_, worlds)| !worlds.is_clear() && !worlds.is_full());
            let changes = varying.map(|(atom, worlds)| format!("; {atom} = {next} in {}", list(worlds.ones())));
            lines.push(format!("proc {go}({next}) {{ {world} = {next}{} }}", changes.collect::<String>()));
        }
        format!("model {name} {{\n  {}\n}}", lines.join("\n  "))
    }
}
