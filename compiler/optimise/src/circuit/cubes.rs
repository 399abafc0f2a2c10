//! Rewrites tests of a few cells into disjunctive normal form: a disjunction of *cubes*, which are conjunctions of
//! inputs and negated inputs. Counting along a line, searching it and listing its runs then all give the same circuit.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Bit, Circuit, Facts, Gate};

/// The most conjunctions that a test may become.
const MAX_CUBES: usize = 8;
/// How much work normalising one test may take.
const WORK: usize = 30_000;

/// Inputs or their negations, all of which hold.
type Cube = Vec<Bit>;

/// Whether `cube` implies one of `cubes`.
fn implies(cube: &Cube, cubes: &[Cube]) -> bool {
    cubes.iter().any(|wider| wider.iter().all(|literal| cube.contains(literal)))
}

impl Circuit {
    /// The same function, with its conjuncts or disjuncts that read only cells in normal form. Those that have a cell
    /// in common are normalised together.
    pub fn normalise_cell_tests(&mut self, bit: Bit, is_cell: &impl Fn(usize) -> bool) -> Bit {
        let mut parts = Vec::new();
        let mut groups = Vec::<(FxHashSet<Bit>, Vec<Bit>)>::new();
        for conjunct in self.conjuncts(bit.positive()) {
            if !self.reads_only(conjunct, is_cell) {
                parts.push(conjunct);
                continue;
            }
            let mut inputs = FxHashSet::from_iter(self.inputs(conjunct).into_keys());
            let mut members = vec![conjunct];
            let overlapping: Vec<_> = groups.extract_if(.., |group| !group.0.is_disjoint(&inputs)).collect();
            for (more_inputs, more_members) in overlapping {
                inputs.extend(more_inputs);
                members.extend(more_members);
            }
            groups.push((inputs, members));
        }
        for (_, members) in groups {
            let is_cube =
                |member: &Bit| self.conjuncts(member.positive()).iter().all(|part| self.operands(*part).is_empty());
            let is_explicit = members.iter().all(is_cube);
            let group = self.and(members);
            let cubes = (!is_explicit).then(|| self.cubes(!group, self.work + WORK, &mut FxHashMap::default()));
            match cubes.flatten() {
                Some(cubes) => parts.extend(cubes.into_iter().map(|cube| !self.and(cube))),
                None => parts.push(group),
            }
        }
        self.and(parts).negated_if(bit.is_negated())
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

    /// The minimal cubes that make a bit true, found by splitting on one input at a time. `None` if they are too many,
    /// or if the bit is not monotone in each input.
    fn cubes(&mut self, bit: Bit, deadline: usize, known: &mut FxHashMap<Bit, Vec<Cube>>) -> Option<Vec<Cube>> {
        if let Some(truth) = bit.constant() {
            return Some(vec![Cube::new(); truth.into()]);
        }
        if let Some(cubes) = known.get(&bit) {
            return Some(cubes.clone());
        }
        (self.work < deadline).then_some(())?;
        let input = self.inputs(bit).into_iter().max_by_key(|(gate, count)| (*count, !*gate))?.0;
        let mut cases = Vec::new();
        for literal in [input, !input] {
            let rest = Facts::default().with(self, literal).simplifier().bit(self, bit);
            cases.push((literal, self.cubes(rest, deadline, known)?));
        }
        let helps = (0..2).find(|case| cases[1 - case].1.iter().all(|cube| implies(cube, &cases[*case].1)))?;
        let ((literal, helped), (_, mut cubes)) = (cases.remove(helps), cases.remove(0));
        let needing: Vec<Cube> = helped.into_iter().filter(|cube| !implies(cube, &cubes)).collect();
        cubes.extend(needing.into_iter().map(|cube| [cube, vec![literal]].concat()));
        (cubes.len() <= MAX_CUBES).then(|| known.entry(bit).or_insert(cubes).clone())
    }
}
