//! Graphs of random tables, against a plain breadth-first search.

use pretty_assertions::assert_eq;

use super::*;
use crate::{Branch, Random, Rational, Table, TableBuilder};

fn table(edges: &[Vec<u32>]) -> Table {
    let mut builder = TableBuilder::new(vec!["a".to_string(), "b".to_string()]);
    for targets in edges {
        let node = builder.node();
        let branch = |(place, &child): (usize, &u32)| Branch { label: builder.label(&format!("m{place}")), child };
        let branches: Vec<_> = targets.iter().enumerate().map(branch).collect();
        match branches.len() {
            0 => builder.end(node, [Rational::ONE, Rational::ZERO]),
            _ => builder.choice(node, node as usize % 2, None, &branches),
        }
    }
    builder.finish()
}

fn random_edges(random: &mut Random, nodes: usize, degrees: usize) -> Vec<Vec<u32>> {
    (0..nodes).map(|_| (0..random.below(degrees)).map(|_| random.below(nodes) as u32).collect()).collect()
}

/// The nodes in the order met, each with its depth.
fn breadth_first(edges: &[Vec<u32>], root: u32) -> Vec<(u32, usize)> {
    let (mut met, mut seen, mut done) = (vec![(root, 0)], vec![false; edges.len()], 0);
    seen[root as usize] = true;
    while let Some(&(node, depth)) = met.get(done) {
        let new = edges[node as usize].iter().filter(|target| !std::mem::replace(&mut seen[**target as usize], true));
        met.extend(new.map(|target| (*target, depth + 1)));
        done += 1;
    }
    met
}

#[test]
fn numbering_is_breadth_first_on_any_number_of_threads() {
    for (seed, nodes) in [1, 2, 5, 30, 30, 500, 40_000].into_iter().enumerate() {
        let edges = random_edges(&mut Random(seed as u64), nodes, 9);
        let (game, met) = (table(&edges), breadth_first(&edges, 0));
        for threads in [1, 3] {
            let limits = Limits::default();
            limits.set_threads(threads);
            let graph = Graph::explore(&game, &[0], &limits).unwrap();
            assert!(graph.states().iter().copied().eq(met.iter().map(|(node, _)| u64::from(*node))), "seed {seed}");
            for position in graph.positions() {
                let state = graph.state(position);
                let targets = graph.successors().of(position).iter().map(|target| graph.state(*target)[0] as u32);
                assert!(targets.eq(edges[state[0] as usize].iter().copied()), "seed {seed}");
                assert_eq!((graph.find(state), graph.turn(position)), (Some(position), game.turn(state).unwrap()));
            }
            assert_eq!(graph.find(&[nodes as u64]), None);
        }
    }
}

#[test]
fn repeated_roots_share_a_position() {
    let graph = Graph::explore(&table(&[vec![1], vec![2], vec![]]), &[1, 0, 1], &Limits::default()).unwrap();
    assert_eq!((graph.roots(), graph.states()), (&[0, 1, 0][..], &[1, 0, 2][..]));
    assert_eq!(graph.path_to(2), [0, 2]);
}

#[test]
fn exploration_gives_up_past_its_bound() {
    let game = table(&[vec![1], vec![2], vec![]]);
    let size = |most| Graph::explore_within(&game, &[0], most, &Limits::default()).unwrap().map(|graph| graph.len());
    assert_eq!((size(2), size(3)), (None, Some(3)));
}

#[test]
fn plays_are_shortest_and_predecessors_mirror_successors() {
    let limits = Limits::default();
    for seed in 0..50 {
        let edges = random_edges(&mut Random(seed), 25, 4);
        let game = table(&edges);
        let graph = Graph::explore_in_order(&game, &[0], &limits).unwrap();
        for (position, (node, depth)) in graph.positions().zip(breadth_first(&edges, 0)) {
            let play = shortest_play(&game, &[0], &[node.into()], &limits).unwrap().unwrap();
            assert_eq!(play.0.len(), depth, "seed {seed}");
            assert_eq!(graph.play_along(&game, &graph.path_to(position)).unwrap(), play, "seed {seed}");
            let into = |source| {
                graph.successors().of(source).iter().filter(move |target| **target == position).map(move |_| source)
            };
            let sources: Vec<_> = graph.positions().flat_map(into).collect();
            assert_eq!(graph.predecessors(&limits).unwrap().of(position), sources, "seed {seed}");
        }
        assert_eq!(shortest_play(&game, &[0], &[25], &limits).unwrap(), None);
    }
}

#[test]
fn components_are_the_mutually_reachable_nodes_with_successors_first() {
    for seed in 0..200 {
        let edges = random_edges(&mut Random(seed), 12, 4);
        let mut adjacency = Adjacency::default();
        edges.iter().for_each(|targets| adjacency.push(targets.iter().copied()).unwrap());
        let components = Components::of(&adjacency, &Limits::default()).unwrap();
        let place = |node| components.iter().position(|component| component.contains(&node)).unwrap();
        let reaches = |from, to| breadth_first(&edges, from).iter().any(|(node, _)| *node == to);
        for (from, to) in (0..12).flat_map(|from| (0..12).map(move |to| (from, to))) {
            assert_eq!(place(from) == place(to), reaches(from, to) && reaches(to, from), "seed {seed}");
            assert!(!reaches(from, to) || place(to) <= place(from), "seed {seed}");
        }
    }
}

#[test]
fn an_explorer_visits_by_depth_until_a_bound() {
    for seed in 0..100 {
        let edges = random_edges(&mut Random(seed), 25, 4);
        let explore = |bounds| {
            let mut explorer = Explorer::new(1, &[0, 0]).unwrap().within(bounds);
            while let Some(position) = explorer.visit_next(&Limits::default()).unwrap() {
                for target in &edges[explorer.state(position)[0] as usize] {
                    explorer.reach(&[u64::from(*target)]).unwrap();
                }
            }
            explorer
        };
        let all = breadth_first(&edges, 0);
        for depth in 0..6 {
            let explorer = explore(Bounds { depth: Some(depth), positions: None });
            let reached = 0..explorer.states().len() as Position;
            let found: Vec<_> = reached.map(|at| (explorer.state(at)[0] as u32, explorer.depth(at))).collect();
            assert_eq!(found, all[..all.partition_point(|(_, own)| *own <= depth)], "seed {seed}");
            assert_eq!(explorer.is_whole(), all.iter().all(|(_, own)| *own < depth), "seed {seed}");
        }
        assert_eq!(explore(Bounds { depth: None, positions: Some(10) }).is_whole(), all.len() <= 10, "seed {seed}");
    }
}

#[test]
fn a_backward_pass_counts_paths_or_refuses_a_cycle() {
    let limits = Limits::default();
    let count_paths = |edges: &[&[u32]]| {
        let mut adjacency = Adjacency::default();
        edges.iter().for_each(|targets| adjacency.push(targets.iter().copied()).unwrap());
        let paths = |_, later: &[&u32]| Ok(later.iter().copied().sum::<u32>().max(1));
        let refuse = |cycle: &[Position]| ludex_diagnostic::Diagnostic::error(format!("{cycle:?}")).into();
        adjacency.backward_values(&limits, paths, refuse).map_err(|error| error.into_diagnostic().message)
    };
    assert_eq!(count_paths(&[&[3, 1, 2], &[], &[1, 1], &[2, 1]]), Ok(vec![6, 1, 2, 3]));
    assert_eq!(count_paths(&[&[1], &[1, 2], &[]]), Err("[1]".to_owned()));
}
