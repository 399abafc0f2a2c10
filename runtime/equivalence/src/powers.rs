//! The sets of outcomes that a player or a coalition can force.

use std::collections::VecDeque;

use ludex_game::formula::{Formula, FormulaKind, Oracle};
use ludex_game::graph::{Component, Graph, Position};
use ludex_game::{Player, PlayerSet, Result, Steps, Turn};
use ludex_logic::{ModelChecker, coalition_choices};
use rustc_hash::FxHashMap;

/// A set of outcomes, by their names in order.
pub type Power = Vec<String>;

/// The minimal sets of a family that is closed under supersets. Each is in order, and they are in order too.
type PowerFamily = Vec<Vec<u32>>;

/// Interns families, since many positions share one. Number 0 is the empty family.
struct Families<'a> {
    checker: &'a ModelChecker,
    all: Vec<PowerFamily>,
    numbers: FxHashMap<PowerFamily, u32>,
    combined: FxHashMap<(bool, u32, u32), u32>,
}

/// Names the ends of a game by the propositions that hold there.
pub struct Outcomes<'a> {
    pub checker: &'a ModelChecker,
    /// Sorted by name.
    propositions: Vec<(String, Formula)>,
}

impl<'a> Outcomes<'a> {
    /// `win(p)` counts as a proposition if the game has `win` rules.
    pub fn of(checker: &'a ModelChecker) -> Outcomes<'a> {
        Outcomes::with_players(checker, checker.rules().info().players.iter().zip(0..))
    }

    /// Like [`Outcomes::of`], but `win(p)` has these names for these players, as those of another game.
    pub fn with_players<'n>(
        checker: &'a ModelChecker,
        players: impl Iterator<Item = (&'n String, Player)>,
    ) -> Outcomes<'a> {
        let vocabulary = checker.vocabulary();
        let players = players.filter(|_| vocabulary.has_win_rules);
        let wins = players.map(|(name, player)| (format!("win({name})"), FormulaKind::Win(player).into()));
        let mut propositions: Vec<_> = vocabulary.propositions.iter().cloned().chain(wins).collect();
        propositions.sort_by(|left, right| left.0.cmp(&right.0));
        Outcomes { checker, propositions }
    }

    /// The propositions that hold at an end, or at that of one of its rounds, joined by `&`, or `end` if none does.
    pub fn name(&self, end: &[u64]) -> Result<String> {
        let annotations = self.checker.rules().annotations();
        let mut names = Vec::new();
        for (name, proposition) in &self.propositions {
            let earlier = || annotations.map_or(Ok(false), |annotations| annotations.held_in_a_round(name, end));
            names.extend((self.checker.holds(proposition, end)? || earlier()?).then_some(name.as_str()));
        }
        Ok(if names.is_empty() { "end".to_string() } else { names.join(" & ") })
    }
}

/// The name of an end in a game with `prefers`, where it does not matter who wins.
pub fn outcome_name(checker: &ModelChecker, end: &[u64]) -> Result<String> {
    Outcomes::with_players(checker, std::iter::empty()).name(end)
}

/// The minimal sets of outcomes in which the coalition, seeing the position, can force the game to end. Sorted.
pub fn powers(naming: &Outcomes, coalition: PlayerSet, position: &[u64]) -> Result<Vec<Power>> {
    let checker = naming.checker;
    let graph = Graph::explore_in_order(checker.rules(), position, checker.limits())?;
    let all = vec![PowerFamily::new()];
    let numbers = FxHashMap::from_iter([(PowerFamily::new(), 0)]);
    let mut families = Families { checker, all, numbers, combined: FxHashMap::default() };
    let mut outcomes = FxHashMap::default();
    let mut values = vec![0; graph.len()];
    for end in graph.positions().filter(|position| graph.turn(*position) == Turn::End) {
        let next = outcomes.len() as u32;
        let outcome = *outcomes.entry(naming.name(graph.state(end))?).or_insert(next);
        values[end as usize] = families.number(vec![vec![outcome]]);
    }
    let mut is_inside = vec![false; graph.len()];
    graph.successors().backward_pass(checker.limits(), |component| match component {
        Component::Single(position) => {
            values[position as usize] = families.back_up(&graph, coalition, position, &values)?;
            Ok(())
        }
        Component::Cycle(members) => families.settle(&graph, coalition, members, &mut values, &mut is_inside),
    })?;
    let names: FxHashMap<_, _> = outcomes.iter().map(|(name, number)| (*number, name)).collect();
    let name = |set: &Vec<u32>| sorted(set.iter().map(|outcome| names[outcome].clone()).collect());
    Ok(sorted(families.all[values[0] as usize].iter().map(name).collect()))
}

/// A power that the player has in only one of two games, each given with its name.
pub fn power_difference(player: &str, first: (&[Power], &str), second: (&[Power], &str)) -> Option<String> {
    let lacking = |(own, here): (&[Power], &str), (others, there): (&[Power], &str)| {
        let power = own.iter().find(|power| !others.iter().any(|other| is_subset(other, power)))?;
        Some(format!("{player} can force an outcome in [{}] in {here} and not in {there}", power.join(", ")))
    };
    lacking(first, second).or_else(|| lacking(second, first))
}

impl Families<'_> {
    /// The least fixed point on a cycle: families grow until nothing changes, so a play that never ends forces nothing.
    fn settle(
        &mut self,
        graph: &Graph,
        coalition: PlayerSet,
        component: &[Position],
        values: &mut [u32],
        is_inside: &mut [bool],
    ) -> Result<()> {
        component.iter().for_each(|position| is_inside[*position as usize] = true);
        let mut pending: VecDeque<_> = component.iter().copied().collect();
        while let Some(position) = pending.pop_front() {
            self.checker.limits().check()?;
            let value = self.back_up(graph, coalition, position, values)?;
            if std::mem::replace(&mut values[position as usize], value) != value {
                let sources = graph.predecessors(self.checker.limits())?.of(position);
                pending.extend(sources.iter().filter(|source| is_inside[**source as usize]));
            }
        }
        component.iter().for_each(|position| is_inside[*position as usize] = false);
        Ok(())
    }

    fn back_up(&mut self, graph: &Graph, coalition: PlayerSet, position: Position, values: &[u32]) -> Result<u32> {
        let turn = graph.turn(position);
        let mut steps = Steps::default();
        let mut after: Vec<_> = graph.successors().of(position).iter().map(|next| values[*next as usize]).collect();
        if let Turn::Players(_) = turn {
            self.checker.rules().steps(graph.state(position), &mut steps)?;
        }
        if let Some(choices) = coalition_choices(coalition, turn, &steps.moves) {
            let forced =
                |steps: &Vec<usize>| self.fold(false, &steps.iter().map(|step| after[*step]).collect::<Vec<_>>());
            after = choices.iter().map(forced).collect::<Result<_>>()?;
        }
        if turn == Turn::End {
            Ok(values[position as usize])
        } else {
            self.fold(turn.players().iter().any(|mover| coalition.contains(mover)), &after)
        }
    }

    /// The powers before a choice among positions with these families. If the choice is the coalition's `own`, those are
    /// the powers of any of them, and otherwise the unions of one power from each.
    fn fold(&mut self, own: bool, families: &[u32]) -> Result<u32> {
        families[1..].iter().try_fold(families[0], |left, right| self.combine(own, left, *right))
    }

    fn combine(&mut self, own: bool, left: u32, right: u32) -> Result<u32> {
        if let Some(known) = self.combined.get(&(own, left, right)) {
            return Ok(*known);
        }
        let first = &self.all[left as usize];
        let second = &self.all[right as usize];
        let limits = self.checker.limits();
        let union = |left: &Vec<u32>, right: &Vec<u32>| {
            let mut union = sorted([&left[..], right].concat());
            union.dedup();
            union
        };
        limits.allow(if own { 0 } else { first.len().saturating_mul(second.len()).saturating_mul(64) })?;
        let mut sets: PowerFamily = match own {
            true => [&first[..], second].concat(),
            false => first.iter().flat_map(|left| second.iter().map(|right| union(left, right))).collect(),
        };
        sets.sort_by_key(Vec::len);
        let mut minimal = PowerFamily::new();
        for set in sets {
            limits.check()?;
            if !minimal.iter().any(|smaller| is_subset(smaller, &set)) {
                minimal.push(set);
            }
        }
        let number = self.number(sorted(minimal));
        self.combined.insert((own, left, right), number);
        Ok(number)
    }

    fn number(&mut self, family: PowerFamily) -> u32 {
        *self.numbers.entry(family).or_insert_with_key(|family| {
            self.all.push(family.clone());
            self.all.len() as u32 - 1
        })
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items
}

/// Both lists are in order.
fn is_subset<T: Ord>(part: &[T], whole: &[T]) -> bool {
    part.iter().all(|item| whole.binary_search(item).is_ok())
}
