//! What a player knows of the position: whatever is the same in all the states that they cannot tell apart.

use ludex_game::{Information, Play, Player, Result, write_name};
use ludex_ir::{Context, Rules, Turns, Type, Value, VariableId};
use ludex_solve::monte_carlo::{Guess, Guesses};

use super::seated::SeatedGame;
use crate::{Grid, ShownVariable, abbreviate};

const UNKNOWN: &str = "?";
/// How many plays that look alike are listed in full.
const MOST_LISTED: usize = 6;

pub struct PlayerView {
    pub notes: Vec<String>,
    pub variables: Vec<ShownVariable>,
}

impl SeatedGame<'_> {
    /// Only a `view` is read from the true position.
    pub(super) fn view_of(&self, player: Player, position: &[u64], guesses: &Guesses) -> Result<PlayerView> {
        let mut notes = Vec::new();
        let mut variables = Vec::new();
        let view = self.written.as_ref().and_then(|(rules, is_swapped)| {
            Some((rules, rules.views.as_ref()?[player ^ usize::from(*is_swapped)].as_ref()))
        });
        let sees_all = [Guess::certain(&*self.rules, self.state(position))];
        let mut list = &guesses.list[..];
        match view {
            Some((rules, Some(view))) => {
                let state = &position[..rules.start.len()];
                let value = Context::at(rules, state, &self.in_use.context.limits).call(view, &[])?;
                variables.push(shown("view", vec![value], &view.body.ty));
                list = if guesses.is_complete { list } else { &[] };
            }
            Some((_, None)) => list = &sees_all,
            None if list.is_empty() => notes.push("Too much is hidden to work out the position.".to_owned()),
            None if !guesses.is_complete => {
                notes.push(format!("Judging by a sample of {} positions that fit what you have seen:", list.len()));
            }
            None => {}
        }
        if list.is_empty() {
            return Ok(PlayerView { notes, variables });
        }
        if let Some(rules) = self.written.as_ref().map(|(rules, _)| &**rules).or(self.event_rules()) {
            variables.extend(known_variables(rules, list));
        } else if self.rules.info().information == Information::Viewed {
            notes.push(self.ways_here(list, guesses.is_complete));
        }
        let mut captions = list.iter().map(|guess| self.in_use.caption(&guess.state));
        let mut known = captions.next().transpose()?.unwrap_or_default();
        for other in captions {
            let other = other?;
            known.retain(|line| other.iter().any(|other| other.name == line.name));
            let differs =
                |line: &&mut ShownVariable| !other.iter().any(|it| (&it.name, &it.value) == (&line.name, &line.value));
            known.iter_mut().filter(differs).for_each(|line| line.value = UNKNOWN.to_owned());
        }
        variables.extend(known);
        Ok(PlayerView { notes, variables })
    }

    /// In a game without variables, the plays are all that there is to know.
    fn ways_here(&self, guesses: &[Guess], is_complete: bool) -> String {
        let written = |guess: &Guess| Play(guess.play()).write_steps(&*self.rules, self.state(&self.origin));
        let mut plays: Vec<_> = guesses.iter().map(written).collect();
        plays.sort();
        let place = |steps: &Vec<String>| match &steps[..] {
            [] => "at the start".to_owned(),
            steps => format!("after {}", abbreviate(steps, "; ")),
        };
        if is_complete && plays.len() <= MOST_LISTED {
            return format!("You are {}.", plays.iter().map(place).collect::<Vec<_>>().join(", or "));
        }
        let common = |at| {
            let first: Option<&String> = plays[0].get(at);
            first.filter(|_| plays.iter().all(|play| play.get(at) == first)).map_or(UNKNOWN.to_owned(), String::clone)
        };
        let longest = plays.iter().map(Vec::len).max().unwrap_or(0);
        format!("You are {}.", place(&(0..longest).map(common).collect()))
    }
}

fn known_variables(rules: &Rules, guesses: &[Guess]) -> Vec<ShownVariable> {
    let is_declared = |index: &usize| !matches!(rules.turns, Turns::Rotating(mover) if mover.0 == *index);
    let show = |index| {
        let values = guesses.iter().map(|guess| rules.read(VariableId(index), &guess.state));
        shown(&write_name(&rules.variables[index].name), values.collect(), &rules.variables[index].ty)
    };
    (0..rules.variables.len()).filter(is_declared).map(show).collect()
}

/// A variable that has one of these values.
fn shown(name: &str, mut values: Vec<Value>, ty: &Type) -> ShownVariable {
    values.sort_unstable();
    values.dedup();
    let mut grid = Grid::of(&values[0], ty);
    if let Some(grid) = &mut grid {
        for other in values[1..].iter().filter_map(|value| Grid::of(value, ty)) {
            let cells = grid.cells.iter_mut().zip(other.cells);
            cells.filter(|(cell, other)| *cell != other).for_each(|(cell, _)| UNKNOWN.clone_into(cell));
        }
    }
    ShownVariable { name: name.to_owned(), value: merge(&values.iter().collect::<Vec<_>>(), ty), grid }
}

/// The values as one, with a mark wherever they differ.
fn merge(values: &[&Value], ty: &Type) -> String {
    let first = values[0];
    let ty = ty.required();
    if values.iter().all(|value| *value == first) {
        return first.write(ty);
    }
    if !values.iter().all(|value| matches!(value, Value::Parts(_))) {
        return UNKNOWN.to_owned();
    }
    let (shortest, longest) = values.iter().fold((usize::MAX, 0), |(shortest, longest), value| {
        (shortest.min(value.parts().len()), longest.max(value.parts().len()))
    });
    let mut parts: Vec<_> = if let Type::Set(element) = ty {
        let is_certain = |member: &&Value| values.iter().all(|value| value.parts().binary_search(member).is_ok());
        first.parts().iter().filter(is_certain).map(|member| member.write(element)).collect()
    } else {
        let part = |(place, ty)| {
            merge(&values.iter().map(|value| -> &Value { &value.parts()[place] }).collect::<Vec<_>>(), ty)
        };
        (0..shortest).zip(ty.types_of_parts()).map(part).collect()
    };
    parts.resize(shortest, UNKNOWN.to_owned());
    parts.extend((longest > shortest).then(|| "...".to_owned()));
    bracket(ty, &parts)
}

/// A tuple, record, list, set or array with these parts.
fn bracket(ty: &Type, parts: &[String]) -> String {
    match (ty, parts.join(", ")) {
        (Type::Tuple(_), parts) => format!("({parts})"),
        (Type::Record(record), parts) => format!("{}({parts})", write_name(&record.name)),
        (_, parts) => format!("[{parts}]"),
    }
}
