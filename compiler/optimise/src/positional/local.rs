//! Turns tests around the cell just played into one test of the whole board.
//!
//! Suppose that a goal is not reached before a step, and that the step's test holds exactly when it completes one of the
//! goal's lines or connections. Then the test holds exactly when the goal is reached.

use std::collections::BTreeSet;

use ludex_game::Player;
use rustc_hash::FxHashSet;

use super::goals::MAX_CUBES;
use super::recode::JOINED;
use super::stacks::Model;
use crate::FxIndexSet;
use crate::circuit::{Bit, Circuit, FloodGraph};

/// The condition under which taking a cell ends the game.
pub struct LocalTest {
    pub stack: usize,
    pub test: Bit,
    /// The flood from that cell, if the test has one.
    pub group: Option<FloodGraph>,
}

/// The goal that agrees with the player's test for each cell.
pub fn goal(circuit: &mut Circuit, model: &Model, player: Player, tests: &[LocalTest]) -> Option<Bit> {
    match tests.iter().any(|test| test.group.is_some()) {
        true => connection(circuit, model, player, tests),
        false => any_line(circuit, model, player, tests),
    }
}

/// That the player owns all the cells of some line.
fn any_line(circuit: &mut Circuit, model: &Model, player: Player, tests: &[LocalTest]) -> Option<Bit> {
    let mut through = Vec::new();
    for (cell, LocalTest { test, .. }) in tests.iter().enumerate() {
        // Each direction by itself has a small diagram.
        let mut cubes = Vec::new();
        for ways in circuit.independent_groups(circuit.disjuncts(*test)) {
            let direction = circuit.or(ways);
            cubes.extend(circuit.cubes(direction, MAX_CUBES)?);
        }
        let cell_of = |literal: &Bit| {
            let (owner, cell) = model.ownership(circuit.address(*literal)?)?;
            (owner == player && !literal.is_negated()).then_some(cell)
        };
        let line = |cube: &Vec<Bit>| cube.iter().map(cell_of).chain([Some(cell)]).collect();
        through.push(cubes.iter().map(line).collect::<Option<Vec<BTreeSet<usize>>>>()?);
    }
    let lines: FxIndexSet<&BTreeSet<usize>> = through.iter().flatten().collect();
    let mut ways = Vec::new();
    for line in lines {
        // A cell cannot complete a line that goes on above it in its own stack.
        let can_complete = |cell: &&usize| !line.iter().any(|up| up > *cell && tests[*up].stack == tests[**cell].stack);
        let notices = |cell: &usize| through[*cell].iter().any(|own| own == line || own.is_subset(line));
        line.iter().filter(can_complete).all(notices).then_some(())?;
        let cells: Vec<Bit> = line.iter().map(|cell| model.owns(circuit, player, *cell)).collect();
        ways.push(circuit.and(cells));
    }
    Some(circuit.or(ways))
}

/// That some group of the player's cells touches every side. A *side* is a set of the flood's members.
fn connection(circuit: &mut Circuit, model: &Model, player: Player, tests: &[LocalTest]) -> Option<Bit> {
    let groups = tests.iter().map(|test| test.group.as_ref()).collect::<Option<Vec<_>>>()?;
    let seeds = groups.iter().map(|group| group.seeds.iter().position(|seed| *seed == Bit::TRUE));
    let seeds = seeds.collect::<Option<Vec<usize>>>()?;
    let members = groups[0].seeds.len();
    let is_flat = model.stacks.iter().all(|stack| stack.steps.len() <= 1);
    let are_distinct = seeds.iter().collect::<FxHashSet<_>>().len() == seeds.len();
    (is_flat && are_distinct && groups.iter().all(|group| group.seeds.len() == members)).then_some(())?;

    // A member that is no cell was filled at the start. It is the player's if an edge enters it.
    let mut is_owned = vec![Bit::FALSE; members];
    groups[0].edges.iter().filter(|edge| edge.2 != Bit::FALSE).for_each(|edge| is_owned[edge.1] = Bit::TRUE);
    seeds.iter().enumerate().for_each(|(cell, member)| is_owned[*member] = model.owns(circuit, player, cell));
    let links = links(circuit, &groups, &seeds, &is_owned)?;
    let sides = sides(circuit, tests, &seeds)?;

    let (last, others) = sides.split_last()?;
    let edges: Vec<_> = links.into_iter().map(|(from, to)| (from, to, is_owned[to])).collect();
    let flood = |side: &BTreeSet<usize>| {
        let seeds = (0..members).map(|member| if side.contains(&member) { is_owned[member] } else { Bit::FALSE });
        circuit.reached(FloodGraph { seeds: seeds.collect(), edges: edges.clone() })
    };
    let mut floods: Vec<Vec<Bit>> = others.iter().map(flood).collect();
    floods.extend(others.is_empty().then_some(is_owned));
    let ways: Vec<Bit> = last.iter().map(|member| circuit.and(floods.iter().map(|flood| flood[*member]))).collect();
    Some(circuit.or(ways))
}

/// The pairs of neighbours, if every flood has the same, they run both ways, and each is open just to owned members.
fn links(
    circuit: &mut Circuit,
    groups: &[&FloodGraph],
    seeds: &[usize],
    is_owned: &[Bit],
) -> Option<Vec<(usize, usize)>> {
    let usable = |group: &'_ FloodGraph| {
        let edges = group.edges.iter().copied();
        edges.filter(|(from, _, open)| *open != Bit::FALSE && is_owned[*from] != Bit::FALSE).collect::<Vec<_>>()
    };
    let links: Vec<(usize, usize)> = usable(groups[0]).into_iter().map(|(from, to, _)| (from, to)).collect();
    for (group, seed) in groups.iter().zip(seeds) {
        let owned = |member: usize| if member == *seed { Bit::TRUE } else { is_owned[member] };
        let edges = usable(group);
        let agrees = |(&(from, to, open), link): (&(usize, usize, Bit), &(usize, usize))| {
            (from, to) == *link && (open == owned(to) || open == circuit.and([owned(from), owned(to)]))
        };
        (edges.len() == links.len() && edges.iter().zip(&links).all(agrees)).then_some(())?;
    }
    let all: FxHashSet<(usize, usize)> = links.iter().copied().collect();
    links.iter().all(|(from, to)| all.contains(&(*to, *from))).then_some(links)
}

/// The sides, if each cell's test asks just that its group touches those that the cell does not lie on.
fn sides(circuit: &mut Circuit, tests: &[LocalTest], seeds: &[usize]) -> Option<Vec<BTreeSet<usize>>> {
    let mut asked = Vec::new();
    for LocalTest { test, .. } in tests {
        // The test fails just where the group misses all the members of some side.
        let cubes = circuit.cubes(!*test, MAX_CUBES)?;
        let member = |literal: &Bit| circuit.address(*literal)?.checked_sub(JOINED).filter(|_| literal.is_negated());
        let sides = cubes.iter().map(|cube| cube.iter().map(member).collect::<Option<BTreeSet<usize>>>());
        asked.push(sides.collect::<Option<BTreeSet<_>>>()?);
    }
    let sides: BTreeSet<&BTreeSet<usize>> = asked.iter().flatten().collect();
    let agrees =
        |(own, seed): (&BTreeSet<_>, &usize)| sides.iter().all(|side| own.contains(*side) != side.contains(seed));
    asked.iter().zip(seeds).all(agrees).then(|| sides.into_iter().cloned().collect())
}
