//! The automata against the definitions of the operators, on plays that end in a loop.

use fixedbitset::FixedBitSet;
use ludex_game::{Limits, Random};
use ludex_paths::{ParityAutomaton, Path, Paths};

const PROPOSITIONS: usize = 3;

#[derive(Debug)]
enum Tree {
    True,
    Proposition(usize),
    Not(Box<Tree>),
    And(Box<Tree>, Box<Tree>),
    Next(Box<Tree>),
    Until(Box<Tree>, Box<Tree>),
}

/// After the last position comes the one at `again`.
#[derive(Debug)]
struct Lasso {
    letters: Vec<usize>,
    again: usize,
}

impl Tree {
    fn random(random: &mut Random, depth: usize) -> Tree {
        if depth == 0 {
            return Tree::Proposition(random.below(PROPOSITIONS));
        }
        let kind = random.below(8);
        let mut operand = || {
            let shallower = random.below(depth.min(2));
            let operand = Box::new(Tree::random(random, depth - 1 - shallower));
            if random.below(2) == 0 { Box::new(Tree::Not(operand)) } else { operand }
        };
        match kind {
            0..3 => Tree::And(operand(), operand()),
            3 => Tree::Next(operand()),
            4..6 => Tree::Until(operand(), operand()),
            _ => Tree::Until(Box::new(Tree::True), operand()),
        }
    }

    fn path(&self, paths: &mut Paths) -> Path {
        match self {
            Tree::True => Ok(Paths::TRUE),
            Tree::Proposition(number) => paths.proposition(*number as u32),
            Tree::Not(only) | Tree::Next(only) => {
                let only = only.path(paths);
                if let Tree::Not(_) = self { paths.not(only) } else { paths.next(only) }
            }
            Tree::And(left, right) | Tree::Until(left, right) => {
                let (left, right) = (left.path(paths), right.path(paths));
                if let Tree::And(..) = self { paths.junction(false, [left, right]) } else { paths.until(left, right) }
            }
        }
        .unwrap()
    }

    fn holds(&self, lasso: &Lasso) -> Vec<bool> {
        let length = lasso.letters.len();
        let each = |truth: &dyn Fn(usize) -> bool| (0..length).map(truth).collect();
        match self {
            Tree::True => vec![true; length],
            Tree::Proposition(number) => each(&|at| lasso.letters[at] >> number & 1 == 1),
            Tree::Not(only) => only.holds(lasso).into_iter().map(|truth| !truth).collect(),
            Tree::And(left, right) => left.holds(lasso).iter().zip(right.holds(lasso)).map(|(a, b)| a & b).collect(),
            Tree::Next(only) => {
                let then = only.holds(lasso);
                each(&|at| then[lasso.after(at)])
            }
            Tree::Until(left, right) => {
                let (left, right) = (left.holds(lasso), right.holds(lasso));
                let onwards = |at| std::iter::successors(Some(at), |at| Some(lasso.after(*at))).take(length);
                each(&|at| onwards(at).find(|at| right[*at] || !left[*at]).is_some_and(|at| right[at]))
            }
        }
    }
}

impl Lasso {
    fn after(&self, at: usize) -> usize {
        if at + 1 == self.letters.len() { self.again } else { at + 1 }
    }

    fn is_accepted(&self, automaton: &mut ParityAutomaton) -> bool {
        let letter = |set: &usize| automaton.letter(&FixedBitSet::with_capacity_and_blocks(PROPOSITIONS, [*set]));
        let letters: Vec<_> = self.letters.iter().map(letter).collect();
        automaton.accepts(&letters, self.again).unwrap()
    }
}

#[test]
fn an_automaton_accepts_just_the_lassos_that_satisfy_its_formula() {
    let seeds = 1000;
    let mut verdicts = [0, 0];
    for seed in 0..seeds {
        let mut random = Random(seed);
        let tree = Tree::random(&mut random, 1 + seed as usize % 6);
        let mut paths = Paths::default();
        let path = tree.path(&mut paths);
        let mut automaton = ParityAutomaton::new(paths, path, &Limits::default()).unwrap();
        for _ in 0..20 {
            let letters: Vec<_> = (0..=random.below(6)).map(|_| random.below(1 << PROPOSITIONS)).collect();
            let lasso = Lasso { again: random.below(letters.len()), letters };
            let truth = tree.holds(&lasso)[0];
            assert_eq!(lasso.is_accepted(&mut automaton), truth, "seed {seed}: {tree:?} on {lasso:?}");
            verdicts[usize::from(truth)] += 1;
        }
    }
    assert!(verdicts.iter().all(|count| *count > 4 * seeds), "{verdicts:?}");
}
