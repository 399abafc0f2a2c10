//! Writes a strategy as source that can be pasted back.

use std::collections::BTreeMap;

use ludex_game::formula::{Oracle, Strategy};
use ludex_game::graph::{Bounds, Explorer, Position, StateSet};
use ludex_game::{Actor, Move, Rational, Result, Steps, Turn, write_name};
use ludex_logic::{Memories, ModelChecker, TransitionLabel, unless_faulty, write_labels};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::automaton_source::write_automaton;

/// The most positions of a game in which a strategy is written out off its own plays too.
const SMALL_GAME: usize = 256;

type OfferedMoves = Vec<(Move, Rational)>;

/// A position where the strategy's player is on turn.
pub(crate) struct StrategyCase {
    pub position: Vec<u64>,
    /// Its place among the distinct things that the strategy does.
    pub action: usize,
}

/// What a strategy does on some plays.
pub(crate) struct Survey {
    pub positions: StateSet,
    pub cases: Vec<StrategyCase>,
    /// The distinct things that it does.
    pub actions: Vec<OfferedMoves>,
    /// Under [`Coverage::OwnSteps`], each step with its source and its target.
    pub steps: Vec<(Position, TransitionLabel, Position)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coverage {
    /// All plays, but only as far as the first few hundred positions.
    AllPlays,
    /// The plays that keep to the strategy.
    OwnPlays,
    /// Likewise, with a list of their steps.
    OwnSteps,
}

/// A declaration that acts as the strategy does in every play from the positions that keeps to it. If the game is
/// small and the strategy total and without memory, it does so in all other plays too. Its tests tell apart only those
/// positions.
pub fn write_strategy(checker: &ModelChecker, strategy: &Strategy, from: &[&[u64]]) -> Result<String> {
    if strategy.has_memory() {
        let (memories, lifted) = Memories::of_strategies(checker, std::slice::from_ref(strategy));
        return write_automaton(checker, &memories, &lifted[0], from).map_err(|error| memories.forget(error));
    }
    let survey = |coverage| Survey::of(checker, strategy, &from.concat(), coverage);
    let is_whole = |it: &Survey| it.positions.len() <= SMALL_GAME && it.actions.iter().all(|offers| !offers.is_empty());
    let whole = unless_faulty(survey(Coverage::AllPlays))?.filter(is_whole);
    let Survey { cases, actions, .. } = whole.map_or_else(|| survey(Coverage::OwnPlays), Ok)?;
    write_plain(checker, strategy, &cases, &actions)
}

pub(crate) fn write_plain(
    checker: &ModelChecker,
    strategy: &Strategy,
    cases: &[StrategyCase],
    actions: &[OfferedMoves],
) -> Result<String> {
    let heading = heading(checker, "strategy", strategy);
    Ok(match &write_rules(checker, cases, actions)?[..] {
        [] => format!("{heading} = {}", if cases.is_empty() { "any" } else { "fail" }),
        [only] if !only.contains('\n') => format!("{heading} = {only}"),
        rules => format!("{heading} =\n    {}", rules.join("\n  | ")),
    })
}

/// Such as `strategy cautious for bob`.
pub(crate) fn heading(checker: &ModelChecker, keyword: &str, strategy: &Strategy) -> String {
    let plain = strategy.name.split('(').next().unwrap_or_default().trim_matches('`');
    format!("{keyword} {} for {}", write_name(plain), checker.rules().info().players[strategy.player])
}

/// A program for each thing that the strategy does in these cases, under a test for when it does.
pub(crate) fn write_rules(
    checker: &ModelChecker,
    cases: &[StrategyCase],
    actions: &[OfferedMoves],
) -> Result<Vec<String>> {
    let rules = conditions_by_action(checker, cases)?.into_iter().filter(|(action, _)| !actions[*action].is_empty());
    Ok(rules.map(|(action, tests)| write_rule(checker, &tests, &actions[action])).collect())
}

/// For each action, conditions of which one holds just in its cases. If there is only one action, it needs none.
pub(crate) fn conditions_by_action(
    checker: &ModelChecker,
    cases: &[StrategyCase],
) -> Result<BTreeMap<usize, Vec<String>>> {
    let mut tests: BTreeMap<_, _> = cases.iter().map(|case| (case.action, Vec::new())).collect();
    if tests.len() > 1 {
        let conditions = match conditions_on_variables(checker, cases)? {
            Some(conditions) => conditions,
            None => conditions_on_plays(checker, cases)?,
        };
        let mut seen = FxHashSet::default();
        for (case, condition) in cases.iter().zip(&conditions).filter(|(_, condition)| seen.insert(*condition)) {
            tests.entry(case.action).or_default().push(condition.clone());
        }
    }
    Ok(tests)
}

/// The test that one of the conditions holds, if there are any.
pub(crate) fn write_test(conditions: &[String]) -> Option<String> {
    let joint = if conditions.iter().map(String::len).sum::<usize>() > 60 { "\n      or " } else { " or " };
    (!conditions.is_empty()).then(|| format!("?({})", conditions.join(joint)))
}

fn write_rule(checker: &ModelChecker, conditions: &[String], offers: &OfferedMoves) -> String {
    let even = offers.iter().all(|(_, chance)| *chance == offers[0].1);
    let write = |(made, chance): &(Move, Rational)| match checker.rules().write_move(*made) {
        made if even => made,
        made => format!("weighted({made}, {chance})"),
    };
    let action = offers.iter().map(write).collect::<Vec<_>>().join(" | ");
    match (write_test(conditions), offers.len()) {
        (None, _) => action,
        (Some(test), 1) => format!("{test}; {action}"),
        (Some(test), _) => format!("{test}; ({action})"),
    }
}

impl Survey {
    /// Plays start from the states laid end to end in `roots`.
    pub fn of(checker: &ModelChecker, strategy: &Strategy, roots: &[u64], coverage: Coverage) -> Result<Survey> {
        let everywhere = coverage == Coverage::AllPlays;
        let bounds = Bounds { positions: everywhere.then_some(SMALL_GAME), ..Bounds::default() };
        let mut explorer = Explorer::new(checker.rules().info().words(), roots)?.within(bounds);
        let mut outgoing = Steps::default();
        let (mut cases, mut actions, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        let mut numbers = FxHashMap::default();
        while let Some(visited) = explorer.visit_next(checker.limits())? {
            let position = explorer.state(visited).to_vec();
            let mut offers = OfferedMoves::new();
            checker.rules().steps(&position, &mut outgoing)?;
            checker.offers(strategy, &position, &mut offers)?;
            let place = outgoing.turn.actors().position(|actor| actor == Actor::Player(strategy.player));
            let keeps = |step: &[Move]| place.is_none_or(|place| offers.iter().any(|(made, _)| *made == step[place]));
            for (step, successor) in outgoing.iter().filter(|(step, _)| everywhere || keeps(step)) {
                let target = explorer.reach(successor)?.0;
                if coverage == Coverage::OwnSteps {
                    steps.push((visited, TransitionLabel::Step(outgoing.turn, step.to_vec()), target));
                }
            }
            if place.is_some() {
                let action = *numbers.entry(offers.clone()).or_insert(actions.len());
                actions.extend((action == actions.len()).then_some(offers));
                cases.push(StrategyCase { position, action });
            }
        }
        Ok(Survey { positions: explorer.into_states(), cases, actions, steps })
    }
}

/// A condition for each case on as few variables as decide the action, if the variables and the turn do.
fn conditions_on_variables(checker: &ModelChecker, cases: &[StrategyCase]) -> Result<Option<Vec<String>>> {
    let Some(describe) = &checker.vocabulary().describe else { return Ok(None) };
    let game = checker.rules();
    let mut rows: Vec<_> = cases.iter().map(|case| describe.variables(&case.position)).collect();
    let movers = cases.iter().map(|case| Ok(game.turn(&case.position)?.players())).collect::<Result<Vec<_>>>()?;
    for (player, name) in game.info().players.iter().enumerate() {
        if movers.iter().any(|own| own.contains(player) != movers[0].contains(player)) {
            let turns = movers.iter().map(|own| (format!("turn({name})"), own.contains(player).to_string()));
            rows.iter_mut().zip(turns).for_each(|(row, turn)| row.push(turn));
        }
    }
    let decide = |columns: &[usize]| {
        let mut actions = FxHashMap::default();
        rows.iter().zip(cases).all(|(row, case)| {
            let values: Vec<_> = columns.iter().map(|column| &row[*column].1).collect();
            *actions.entry(values).or_insert(case.action) == case.action
        })
    };
    let mut columns: Vec<_> = (0..rows[0].len()).collect();
    if !decide(&columns) {
        return Ok(None);
    }
    for column in (0..rows[0].len()).rev() {
        let fewer: Vec<_> = columns.iter().copied().filter(|kept| *kept != column).collect();
        if decide(&fewer) {
            columns = fewer;
        }
    }
    let test = |(name, value): &(String, String)| match value.as_str() {
        "true" => name.clone(),
        "false" => format!("not {name}"),
        _ => format!("{name} == {value}"),
    };
    let condition = |row: &Vec<_>| columns.iter().map(|column| test(&row[*column])).collect::<Vec<_>>().join(" and ");
    Ok(Some(rows.iter().map(condition).collect()))
}

/// A condition for each case on how play came there. In a tree the last few steps are enough.
fn conditions_on_plays(checker: &ModelChecker, cases: &[StrategyCase]) -> Result<Vec<String>> {
    let graph = checker.graph()?;
    let game = checker.rules();
    let sources = graph.predecessors(checker.limits())?;
    let is_tree = graph.positions().all(|position| sources.of(position).len() == usize::from(position > 0));
    let mut pasts = Vec::new();
    for case in cases {
        checker.limits().check()?;
        // Positions are numbered breadth first, so the first predecessor is on a shortest play.
        let parent = |position: &Position| (*position > 0).then(|| sources.of(*position)[0]);
        let mut path: Vec<_> = std::iter::successors(Some(checker.number(&case.position)?), parent).collect();
        path.reverse();
        let steps = path.iter().zip(graph.play_along(game, &path)?.0);
        pasts.push(steps.map(|(source, step)| TransitionLabel::Step(graph.turn(*source), step)).collect::<Vec<_>>());
    }
    let lengths = if is_tree { distinguishing_lengths(cases, &pasts) } else { vec![usize::MAX; cases.len()] };
    let start = start_condition(checker);
    let condition = |(past, length): (&Vec<TransitionLabel>, usize)| match past.len().checked_sub(length) {
        Some(first) => format!("<{}> true", TransitionLabel::Converse(past[first..].to_vec()).write(game)),
        None if past.is_empty() => start.clone(),
        None => format!("<~({})> ({start})", write_labels(past, game)),
    };
    Ok(pasts.iter().zip(lengths).map(condition).collect())
}

/// A formula that is true at the start, and nowhere that differs from it in a variable or in whose turn it is.
fn start_condition(checker: &ModelChecker) -> String {
    let game = checker.rules();
    let describe = checker.vocabulary().describe.as_ref();
    let recurs =
        checker.known_graph().is_some_and(|graph| graph.positions().any(|at| graph.successors().of(at).contains(&0)));
    let Some(describe) = describe.filter(|_| recurs) else { return "not <~any> true".to_string() };
    let variables = describe.variables(game.start()).into_iter().map(|(name, value)| format!("{name} == {value}"));
    let movers = game.turn(game.start()).unwrap_or(Turn::End).players();
    let turns = movers.iter().map(|player| format!("turn({})", game.info().players[player]));
    variables.chain(turns).collect::<Vec<_>>().join(" and ")
}

/// For each case, how many of the last steps of its past tell it from every case with another action. If its whole past
/// is the ending of such a case's, the number exceeds the length of its past.
fn distinguishing_lengths(cases: &[StrategyCase], pasts: &[Vec<TransitionLabel>]) -> Vec<usize> {
    let mut lengths = vec![0; cases.len()];
    let mut groups = vec![(0..cases.len()).collect::<Vec<_>>()];
    while let Some(group) = groups.pop() {
        if group.iter().all(|case| cases[*case].action == cases[group[0]].action) {
            continue;
        }
        let mut parts: FxHashMap<Option<&[Move]>, Vec<usize>> = FxHashMap::default();
        for case in group {
            lengths[case] += 1;
            let label = pasts[case].len().checked_sub(lengths[case]).map(|place| &pasts[case][place]);
            let step =
                label.and_then(|label| if let TransitionLabel::Step(_, step) = label { Some(&step[..]) } else { None });
            parts.entry(step).or_default().push(case);
        }
        groups.extend(parts.into_iter().filter(|(step, _)| step.is_some()).map(|(_, part)| part));
    }
    lengths
}
