//! Finds the minimal cubes of a test of a few cells, by way of a decision diagram with integers at its leaves.
//!
//! A diagram numbers its variables in the order in which the test first reads them. So the translations of one test
//! have the same diagram, and all but the first are found in the cache.

use ludex_ir::with_stack;
use rustc_hash::FxHashMap;

use super::{Bit, Circuit, Gate, Number, Operation, Term};
use crate::FxIndexSet;

/// How much work the diagram of one test may take.
const WORK: usize = 30_000;

/// An index into [`Diagrams::nodes`].
type Diagram = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Leaf(i64),
    /// A variable, and the diagrams for where it is false and true. Those have only later variables.
    Split(usize, [Diagram; 2]),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Combiner {
    Add,
    Less,
    Equal,
    Digit,
    Other(Operation),
}

const MULTIPLY: Combiner = Combiner::Other(Operation::Multiply);

/// Variables with their values, all of which hold.
type Cube = Vec<(usize, bool)>;

/// Whether `cube` implies one of `cubes`.
fn implies(cube: &Cube, cubes: &[Cube]) -> bool {
    cubes.iter().any(|wider| wider.iter().all(|literal| cube.contains(literal)))
}

#[derive(Default)]
pub(super) struct Diagrams {
    nodes: FxIndexSet<Node>,
    combined: FxHashMap<(Combiner, Diagram, Diagram), Diagram>,
    cubes: FxHashMap<(Diagram, usize), Option<Vec<Cube>>>,
    work_left: usize,
}

impl Diagrams {
    fn node(&mut self, node: Node) -> Diagram {
        match node {
            Node::Split(_, [low, high]) if low == high => low,
            _ => self.nodes.insert_full(node).0,
        }
    }

    /// `None` once the work is spent.
    fn combine(&mut self, combiner: Combiner, a: Diagram, b: Diagram) -> Option<Diagram> {
        self.work_left = self.work_left.checked_sub(1)?;
        if let Some(known) = self.combined.get(&(combiner, a, b)) {
            return Some(*known);
        }
        let node = match (self.nodes[a], self.nodes[b]) {
            (Node::Leaf(0), _) | (_, Node::Leaf(0)) if combiner == MULTIPLY => Node::Leaf(0),
            (Node::Leaf(a), Node::Leaf(b)) => Node::Leaf(match combiner {
                Combiner::Add => a.checked_add(b)?,
                Combiner::Less => (a < b).into(),
                Combiner::Equal => (a == b).into(),
                Combiner::Digit => a >> b & 1,
                Combiner::Other(operation) => operation.apply(a, b)?,
            }),
            (x, y) => {
                let top = |node| if let Node::Split(variable, _) = node { variable } else { usize::MAX };
                let first = top(x).min(top(y));
                let [a, b] = [(a, x), (b, y)].map(|(diagram, node)| match node {
                    Node::Split(variable, cases) if variable == first => cases,
                    _ => [diagram; 2],
                });
                let mut case = |case: usize| with_stack(|| self.combine(combiner, a[case], b[case]));
                Node::Split(first, [case(0)?, case(1)?])
            }
        };
        let result = self.node(node);
        self.combined.insert((combiner, a, b), result);
        Some(result)
    }

    fn with_constant(&mut self, combiner: Combiner, a: Diagram, constant: i64) -> Option<Diagram> {
        let constant = self.node(Node::Leaf(constant));
        self.combine(combiner, a, constant)
    }

    /// The minimal cubes that make a diagram 1. `None` if they are more than `most`, or if it is not monotone in each
    /// variable.
    fn cubes(&mut self, diagram: Diagram, most: usize) -> Option<Vec<Cube>> {
        let (variable, [low, high]) = match self.nodes[diagram] {
            Node::Leaf(truth) => return Some(vec![Cube::new(); truth as usize]),
            Node::Split(variable, cases) => (variable, cases),
        };
        if let Some(known) = self.cubes.get(&(diagram, most)) {
            return known.clone();
        }
        let found = with_stack(|| {
            let cases = [self.cubes(low, most)?, self.cubes(high, most)?];
            let helps = (0..2).find(|case| cases[1 - case].iter().all(|cube| implies(cube, &cases[*case])))?;
            let (helped, anyway) = (&cases[helps], &cases[1 - helps]);
            let needing = helped.iter().filter(|cube| !implies(cube, anyway));
            let needing = needing.map(|cube| [&cube[..], &[(variable, helps == 1)]].concat());
            Some(needing.chain(anyway.iter().cloned()).collect::<Vec<_>>()).filter(|cubes| cubes.len() <= most)
        });
        self.cubes.entry((diagram, most)).or_insert(found).clone()
    }
}

/// Makes the diagram of one test.
struct Translation<'a> {
    circuit: &'a Circuit,
    diagrams: &'a mut Diagrams,
    variables: FxIndexSet<Bit>,
    bits: FxHashMap<Bit, Diagram>,
    numbers: FxHashMap<Number, Diagram>,
}

impl Translation<'_> {
    fn bit(&mut self, bit: Bit) -> Option<Diagram> {
        if let Some(known) = self.bits.get(&bit) {
            return Some(*known);
        }
        let diagram = with_stack(|| self.gate(bit))?;
        self.bits.insert(bit, diagram);
        Some(diagram)
    }

    fn gate(&mut self, bit: Bit) -> Option<Diagram> {
        let (combiner, operand, constant) = match *self.circuit.gate(bit) {
            _ if bit.is_negated() => (Combiner::Equal, self.bit(!bit)?, 0),
            Gate::Below(number, bound) => (Combiner::Less, self.number(number)?, bound),
            Gate::Equal(number, value) => (Combiner::Equal, self.number(number)?, value),
            Gate::Digit(number, place) => (Combiner::Digit, self.number(number)?, place as i64),
            Gate::True | Gate::And(_) => {
                let one = self.diagrams.node(Node::Leaf(1));
                return self.circuit.conjuncts(bit).into_iter().try_fold(one, |all, conjunct| {
                    let conjunct = self.bit(conjunct)?;
                    self.diagrams.combine(MULTIPLY, all, conjunct)
                });
            }
            Gate::Input(_) | Gate::Stuck | Gate::Reached(..) => {
                let cases = [0, 1].map(|value| self.diagrams.node(Node::Leaf(value)));
                return Some(self.diagrams.node(Node::Split(self.variables.insert_full(bit).0, cases)));
            }
        };
        self.diagrams.with_constant(combiner, operand, constant)
    }

    fn number(&mut self, number: Number) -> Option<Diagram> {
        if let Some(known) = self.numbers.get(&number) {
            return Some(*known);
        }
        let sum = self.circuit.sum(number);
        let mut total = self.diagrams.node(Node::Leaf(sum.constant));
        for &(term, weight) in sum.terms.iter() {
            let term = with_stack(|| self.term(term))?;
            let product = self.diagrams.with_constant(MULTIPLY, term, weight)?;
            total = self.diagrams.combine(Combiner::Add, total, product)?;
        }
        self.numbers.insert(number, total);
        Some(total)
    }

    fn term(&mut self, term: Term) -> Option<Diagram> {
        let (combiner, a, b) = match term {
            Term::Bit(bit) => return self.bit(bit),
            Term::Operation(operation, a, b) => (Combiner::Other(operation), self.number(a)?, self.number(b)?),
            Term::Choice(condition, then, otherwise) => {
                let mut branch = |taken, number| {
                    let (taken, number) = (self.bit(taken)?, self.number(number)?);
                    self.diagrams.combine(MULTIPLY, taken, number)
                };
                (Combiner::Add, branch(condition, then)?, branch(!condition, otherwise)?)
            }
        };
        self.diagrams.combine(combiner, a, b)
    }
}

impl Circuit {
    /// The minimal *cubes* that make a bit true: conjunctions of inputs and negated inputs, where what a flood reaches
    /// counts as an input. `None` if they are more than `most`, or if the bit is not monotone in each input.
    pub fn cubes(&mut self, bit: Bit, most: usize) -> Option<Vec<Vec<Bit>>> {
        let mut diagrams = Diagrams { work_left: WORK, ..std::mem::take(&mut self.diagrams) };
        let (variables, bits, numbers) = Default::default();
        let mut translation = Translation { circuit: self, diagrams: &mut diagrams, variables, bits, numbers };
        let diagram = translation.bit(bit);
        let variables = translation.variables;
        let cubes = diagram.and_then(|diagram| diagrams.cubes(diagram, most));
        self.work += WORK - diagrams.work_left;
        self.diagrams = diagrams;
        let literal = |(variable, value): (usize, bool)| variables[variable].negated_if(!value);
        Some(cubes?.into_iter().map(|cube| cube.into_iter().map(literal).collect()).collect())
    }
}
