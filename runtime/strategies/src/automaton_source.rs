//! Writes a strategy that has a memory as an `automaton`, with one variable that numbers the memories. One whose
//! memory makes no difference on its own plays is written as a plain `strategy`.

use std::collections::BTreeMap;

use ludex_game::formula::Strategy;
use ludex_game::graph::StateSet;
use ludex_game::{Result, Turn};
use ludex_logic::{Memories, ModelChecker, TransitionLabel};
use rustc_hash::FxHashMap;

use crate::source::{
    Coverage, StrategyCase, Survey, conditions_by_action, heading, write_plain, write_rules, write_test,
};

/// A step that is made with some memory, and the memory after it.
struct Update<'a> {
    from: &'a [u64],
    step: &'a TransitionLabel,
    to: &'a [u64],
    memory: usize,
}

/// For each memory, the programs of the steps that lead to it.
type Triggers = BTreeMap<usize, Vec<String>>;

/// `lifted` is the strategy in the game that holds its memories.
pub fn write_automaton(
    checker: &ModelChecker,
    memories: &Memories,
    lifted: &Strategy,
    from: &[&[u64]],
) -> Result<String> {
    let roots: Vec<_> = from.iter().flat_map(|position| memories.fresh(position)).collect();
    let Survey { positions, cases, actions, steps } =
        Survey::of(&memories.checker, lifted, &roots, Coverage::OwnSteps)?;
    let mut numbers = StateSet::new(memories.fresh(&[]).len());
    let mut split = |position| -> Result<_> {
        let (own, memory) = memories.split(position);
        Ok((own, numbers.insert(memory)?.0 as usize))
    };
    split(positions.state(0))?;
    let mut tables: BTreeMap<usize, (Vec<StrategyCase>, Vec<Update>)> = BTreeMap::new();
    for (source, step, target) in &steps {
        // What is remembered at an end has no effect.
        if memories.checker.rules().turn(positions.state(*target))? != Turn::End {
            let ((from, before), (to, memory)) = (split(positions.state(*source))?, split(positions.state(*target))?);
            tables.entry(before).or_default().1.push(Update { from, step, to, memory });
        }
    }
    for StrategyCase { position, action } in &cases {
        let (own, memory) = split(position)?;
        tables.entry(memory).or_default().0.push(StrategyCase { position: own.to_vec(), action: *action });
    }
    let all = || tables.values().flat_map(|(cases, _)| cases);
    if let Some(plain) = decided_by(all().map(|case| (&case.position[..], case.action))) {
        return write_plain(checker, lifted, &as_cases(plain), &actions);
    }
    let variable = unused_name(checker);
    let mut lines = vec![format!("var {variable}: 0..{} = 0", numbers.len())];
    let mut choices = Vec::new();
    for (&memory, (cases, updates)) in &tables {
        let guard = format!("?({variable} == {memory}); ");
        for (next, programs) in triggers(checker, memory, updates)? {
            let joint = if programs.iter().map(String::len).sum::<usize>() > 60 { "\n    | " } else { " | " };
            let program = if let [only] = &programs[..] { only.clone() } else { format!("({})", programs.join(joint)) };
            lines.push(format!("after {guard}{program} {{ {variable} = {next} }}"));
        }
        choices.extend(write_rules(checker, cases, &actions)?.into_iter().map(|rule| {
            let is_bare_choice = !rule.starts_with('?') && rule.contains(" | ");
            if is_bare_choice { format!("{guard}({rule})") } else { format!("{guard}{rule}") }
        }));
    }
    let idle = if cases.is_empty() { "any" } else { "fail" };
    lines.push(format!("do {}", if choices.is_empty() { idle.to_owned() } else { choices.join("\n    | ") }));
    Ok(format!("{} {{\n  {}\n}}", heading(checker, "automaton", lifted), lines.join("\n  ")))
}

fn unused_name(checker: &ModelChecker) -> String {
    let game = checker.rules();
    let variables = checker.vocabulary().describe.iter().flat_map(|describe| describe.variables(game.start()));
    let taken: Vec<_> = variables.map(|(name, _)| name).chain(game.info().players.clone()).collect();
    let mut name = "memory".to_owned();
    while taken.contains(&name) {
        name.push('_');
    }
    name
}

/// The steps that change a memory, told by their moves if that is enough, or else by where they lead, or else by where
/// they start as well.
fn triggers(checker: &ModelChecker, memory: usize, updates: &[Update]) -> Result<Triggers> {
    let game = checker.rules();
    let mut triggers = Triggers::new();
    if updates.iter().all(|update| update.memory == memory) {
        return Ok(triggers);
    }
    let by_step = decided_by(updates.iter().map(|update| (update.step.write(game), update.memory)));
    if let Some(by_step) = by_step.filter(|_| are_unambiguous(updates)) {
        by_step.into_iter().for_each(|(step, next)| triggers.entry(next).or_default().push(step));
    } else if let Some(by_target) = decided_by(updates.iter().map(|update| (update.to, update.memory))) {
        let cases = as_cases(by_target);
        for (next, tests) in conditions_by_action(checker, &cases)? {
            triggers
                .entry(next)
                .or_default()
                .push(format!("any{}", write_test(&tests).map_or(String::new(), |it| format!("; {it}"))));
        }
    } else {
        let mut effects = Vec::new();
        let mut numbers = FxHashMap::default();
        let mut cases = Vec::new();
        for updates in updates.chunk_by(|left, right| left.from == right.from) {
            let changes = updates.iter().filter(|update| update.memory != memory);
            let effect: Vec<_> = changes.map(|update| (update.step.write(game), update.memory)).collect();
            let action = *numbers.entry(effect.clone()).or_insert(effects.len());
            effects.extend((action == effects.len()).then_some(effect));
            cases.push(StrategyCase { position: updates[0].from.to_vec(), action });
        }
        for (action, tests) in conditions_by_action(checker, &cases)? {
            let test = write_test(&tests).map_or(String::new(), |test| test + "; ");
            effects[action]
                .iter()
                .for_each(|(step, next)| triggers.entry(*next).or_default().push(format!("{test}{step}")));
        }
    }
    triggers.remove(&memory);
    Ok(triggers)
}

/// The distinct pairs, in the order in which they come, unless some key has two numbers.
fn decided_by<K: Clone + Eq + std::hash::Hash>(pairs: impl Iterator<Item = (K, usize)>) -> Option<Vec<(K, usize)>> {
    let (mut known, mut listed) = (FxHashMap::default(), Vec::new());
    for (key, number) in pairs {
        match known.insert(key.clone(), number) {
            None => listed.push((key, number)),
            Some(earlier) if earlier != number => return None,
            Some(_) => {}
        }
    }
    Some(listed)
}

fn as_cases(pairs: Vec<(&[u64], usize)>) -> Vec<StrategyCase> {
    pairs.into_iter().map(|(position, action)| StrategyCase { position: position.to_vec(), action }).collect()
}

/// Whether the program of each step matches no other. A move's name also matches the simultaneous steps that have it.
fn are_unambiguous(updates: &[Update]) -> bool {
    let mut widths = FxHashMap::default();
    updates.iter().all(|update| match update.step {
        TransitionLabel::Step(_, step) => {
            step.iter().all(|made| *widths.entry(*made).or_insert(step.len()) == step.len())
        }
        _ => true,
    })
}
