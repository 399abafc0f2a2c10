//! Rewrites tests of a few cells into disjunctive normal form: a disjunction of *cubes*, which are conjunctions of
//! inputs and negated inputs. Counting along a line, searching it and listing its runs then all give the same circuit.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Bit, Circuit, Gate};

/// The most conjunctions that a test may become.
const MAX_CUBES: usize = 8;

impl Circuit {
    /// The same function, with its conjuncts or disjuncts that read only cells in normal form. Those that have a cell
    /// in common are normalised together.
    pub fn normalise_cell_tests(&mut self, bit: Bit, is_cell: &impl Fn(usize) -> bool) -> Bit {
        let (tests, mut parts): (Vec<Bit>, Vec<Bit>) =
            self.conjuncts(bit.positive()).into_iter().partition(|conjunct| self.reads_only(*conjunct, is_cell));
        for members in self.independent_groups(tests) {
            let is_cube =
                |member: &Bit| self.conjuncts(member.positive()).iter().all(|part| self.operands(*part).is_empty());
            let is_explicit = members.iter().all(is_cube);
            let group = self.and(members);
            let cubes = (!is_explicit).then(|| self.cubes(!group, MAX_CUBES));
            match cubes.flatten() {
                Some(cubes) => parts.extend(cubes.into_iter().map(|cube| !self.and(cube))),
                None => parts.push(group),
            }
        }
        self.and(parts).negated_if(bit.is_negated())
    }

    /// Divides bits into as many groups as possible, of which no two read the same input.
    pub fn independent_groups(&mut self, bits: impl IntoIterator<Item = Bit>) -> Vec<Vec<Bit>> {
        let mut groups = Vec::<(FxHashSet<Bit>, Vec<Bit>)>::new();
        for bit in bits {
            let mut inputs = FxHashSet::from_iter(self.inputs(bit).into_keys());
            let mut members = vec![bit];
            let overlapping: Vec<_> = groups.extract_if(.., |group| !group.0.is_disjoint(&inputs)).collect();
            for (more_inputs, more_members) in overlapping {
                inputs.extend(more_inputs);
                members.extend(more_members);
            }
            groups.push((inputs, members));
        }
        groups.into_iter().map(|(_, members)| members).collect()
    }

    /// How often a bit uses each input.
    pub fn inputs(&mut self, bit: Bit) -> FxHashMap<Bit, usize> {
        let mut uses = self.uses(bit);
        uses.insert(bit.positive(), 0);
        uses.retain(|gate, _| matches!(self.gate(*gate), Gate::Input(_)));
        uses
    }

    /// Whether a bit is a function of those addresses, without a flood.
    pub fn reads_only(&mut self, bit: Bit, is_cell: &impl Fn(usize) -> bool) -> bool {
        self.uses(bit).into_keys().chain([bit]).all(|gate| match self.gate(gate) {
            Gate::Input(address) => is_cell(*address),
            gate => !matches!(gate, Gate::Stuck | Gate::Reached(..)),
        })
    }
}
