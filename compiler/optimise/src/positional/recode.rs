//! Rewrites a test of the game's own state as a test of who owns which cells.
//!
//! A test of one stack, such as `y < len(col[x]) and col[x][y] == red`, is evaluated for each of the stack's fillings,
//! and replaced by the shortest conjunction that agrees. A test of the clock or of a count of the pieces is evaluated
//! for each ply. Whatever is not understood keeps its old inputs, and so makes any proof that needs it fail.

use ludex_game::Player;
use ludex_ir::MAX_STATE_BITS;
use rustc_hash::FxHashMap;

use super::stacks::{Filling, Model, Scope};
use crate::FxIndexMap;
use crate::circuit::{Bit, BitList, Circuit, FloodGraph, Gate, Number, Rewriter, Substitution, Term};

/// The address of the input that says that this step fills the board.
pub const IS_LAST: usize = 2 * MAX_STATE_BITS;
/// The inputs that say which members a flood from the cell played reaches have addresses from here on.
pub const JOINED: usize = 3 * MAX_STATE_BITS;

/// The states that a test is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Any,
    /// Just before the player takes the cell of this stack at this depth.
    Before(usize, usize),
    /// Just after the player has taken a cell, but with the clock as it was before.
    After,
}

/// For a test, a player and perhaps the depth to which its stack is filled: what it becomes.
pub type Known = FxHashMap<(Bit, Player, Option<usize>), Option<Bit>>;

pub struct Recoder<'a, 'm> {
    pub model: &'a mut Model<'m>,
    pub known: &'a mut Known,
    pub player: Player,
    pub moment: Moment,
    /// The flood from one member that [`JOINED`] refers to, once one has been met.
    pub group: Option<FloodGraph>,
    /// Whether each flood that has been met is that one.
    pub is_group: FxHashMap<usize, bool>,
}

impl Substitution for Recoder<'_, '_> {
    fn replace(rewriter: &mut Rewriter<Self>, circuit: &mut Circuit, gate: Bit) -> Option<Bit> {
        if let Some(recoded) = rewriter.substitution.by_table(circuit, gate) {
            return Some(recoded);
        }
        match *circuit.gate(gate) {
            Gate::And(_) => Some(conjunction(rewriter, circuit, gate)),
            Gate::Below(number, bound) => count(rewriter, circuit, number, |value| value < bound),
            Gate::Equal(number, wanted) => count(rewriter, circuit, number, |value| value == wanted),
            Gate::Reached(flood, member) => is_group(rewriter, circuit, flood).then(|| circuit.input(JOINED + member)),
            _ => None,
        }
    }
}

/// Recodes together the conjuncts that read the same stack.
fn conjunction(rewriter: &mut Rewriter<Recoder>, circuit: &mut Circuit, gate: Bit) -> Bit {
    let mut by_scope = FxIndexMap::<Scope, BitList>::default();
    for conjunct in circuit.conjuncts(gate) {
        by_scope.entry(rewriter.substitution.model.scope(circuit, conjunct)).or_default().push(conjunct);
    }
    let mut parts = Vec::new();
    for (scope, conjuncts) in by_scope {
        let together = (scope != Scope::Mixed).then(|| circuit.and(conjuncts.iter().copied()));
        match together.and_then(|together| rewriter.substitution.by_table(circuit, together)) {
            Some(recoded) => parts.push(recoded),
            None => parts.extend(conjuncts.into_iter().map(|conjunct| rewriter.bit(circuit, conjunct))),
        }
    }
    let recoded = circuit.and(parts);
    rewriter.substitution.find_full_board(circuit, recoded)
}

/// A comparison of a number that depends only on how many cells each player owns.
fn count(
    rewriter: &mut Rewriter<Recoder>,
    circuit: &mut Circuit,
    number: Number,
    passes: impl Fn(i64) -> bool,
) -> Option<Bit> {
    let number = rewriter.number(circuit, number);
    let recoder = &rewriter.substitution;
    let values = recoder.values_by_ply(circuit, number)?;
    recoder.by_ply(circuit, &values.into_iter().map(passes).collect::<Vec<_>>())
}

fn is_group(rewriter: &mut Rewriter<Recoder>, circuit: &mut Circuit, flood: usize) -> bool {
    if let Some(known) = rewriter.substitution.is_group.get(&flood) {
        return *known;
    }
    let graph = rewriter.graph(circuit, &circuit.flood(flood).clone());
    let recoder = &mut rewriter.substitution;
    let has_one_seed = graph.seeds.iter().filter(|seed| **seed != Bit::FALSE).eq([&Bit::TRUE]);
    let is_group = has_one_seed
        && matches!(recoder.moment, Moment::Before(..))
        && *recoder.group.get_or_insert_with(|| graph.clone()) == graph;
    *recoder.is_group.entry(flood).or_insert(is_group)
}

impl Recoder<'_, '_> {
    /// What a bit of one scope becomes, if that is simple.
    fn by_table(&mut self, circuit: &mut Circuit, bit: Bit) -> Option<Bit> {
        let scope = self.model.scope(circuit, bit);
        let depth = match (scope, self.moment) {
            (Scope::Mixed, _) => return None,
            (Scope::Clock, Moment::Any) => return self.at_any_ply(circuit, bit),
            (Scope::Stack(stack), Moment::Before(own, depth)) if stack == own => Some(depth),
            _ => None,
        };
        let key = (bit.positive(), self.player, depth);
        if !self.known.contains_key(&key) {
            let recoded = match scope {
                Scope::Stack(stack) => self.by_owners(circuit, key.0, stack, depth),
                _ => {
                    let truths: Vec<bool> = self.plies().map(|ply| self.model.holds_at(circuit, key.0, ply)).collect();
                    self.by_ply(circuit, &truths)
                }
            };
            self.known.insert(key, recoded);
        }
        self.known[&key].map(|recoded| recoded.negated_if(bit.is_negated()))
    }

    /// A test of the clock that changes only once the board is full.
    fn at_any_ply(&self, circuit: &mut Circuit, test: Bit) -> Option<Bit> {
        let holds_at = |ply| self.model.holds_at(circuit, test, ply);
        let [first, last] = [0, self.model.cells].map(holds_at);
        (1..self.model.cells).all(|ply| holds_at(ply) == first).then_some(())?;
        let taken: Vec<Bit> = (0..self.model.cells).map(|cell| !self.is_free(circuit, cell)).collect();
        let is_full = circuit.and(taken);
        Some(circuit.choose(is_full, last.into(), first.into()))
    }

    fn plies(&self) -> impl Iterator<Item = usize> {
        (0..self.model.cells).filter(|ply| self.model.mover(*ply) == self.player)
    }

    /// A bit with these values at the player's plies, if they differ only at the last ply of a full board.
    fn by_ply(&self, circuit: &mut Circuit, truths: &[bool]) -> Option<Bit> {
        let (last, earlier) = truths.split_last()?;
        match earlier.iter().filter(|truth| *truth != last).count() {
            0 => Some(Bit::from(*last)),
            others if others == earlier.len() && self.model.mover(self.model.cells - 1) == self.player => {
                Some(circuit.input(IS_LAST).negated_if(!last))
            }
            _ => None,
        }
    }

    /// A test of one stack as a conjunction of who does or does not own its cells, or as the negation of one.
    fn by_owners(&self, circuit: &mut Circuit, test: Bit, stack: usize, depth: Option<usize>) -> Option<Bit> {
        let (model, stack) = (&*self.model, &self.model.stacks[stack]);
        let fillings = stack.fillings.iter().filter(|filling| depth.is_none_or(|depth| depth == filling.depth));
        let (passing, failing): (Vec<&Filling>, Vec<&Filling>) =
            fillings.partition(|filling| model.holds_in(circuit, test, **filling));
        circuit.work += passing.len() + failing.len();
        if passing.is_empty() || failing.is_empty() {
            return Some(Bit::from(failing.is_empty()));
        }
        [(&passing, &failing, false), (&failing, &passing, true)].into_iter().find_map(|(inside, outside, negate)| {
            let model_case = inside[0].owners;
            let varying = inside.iter().fold(0, |varying, filling| varying | filling.owners ^ model_case);
            let separates = |tested: u64| outside.iter().all(|filling| (filling.owners ^ model_case) & tested != 0);
            let common = Some(!varying).filter(|common| separates(*common))?;
            // Where a cell is known to be taken, it can be described by either player. The words that are kept are those
            // of the mover, or if a whole board is tested, those of whoever must own the highest cell.
            let highest = (model_case & common).checked_ilog2().filter(|_| depth.is_none());
            let subject = highest.map_or(self.player, |literal| literal as usize % model.players);
            let mut literals: Vec<usize> = (0..stack.steps.len() * model.players).rev().collect();
            literals.sort_by_key(|literal| literal % model.players == subject);
            let without = |tested: u64, literal: &usize| Some(tested & !(1 << literal)).filter(|less| separates(*less));
            let tested = literals.iter().fold(common, |tested, literal| without(tested, literal).unwrap_or(tested));
            let cube = literals.iter().filter(|literal| tested >> **literal & 1 == 1).map(|literal| {
                let owns = model.owns(circuit, literal % model.players, stack.first_cell + literal / model.players);
                owns.negated_if(model_case >> literal & 1 == 0)
            });
            let cube: Vec<Bit> = cube.collect();
            Some(circuit.and(cube).negated_if(negate))
        })
    }

    fn is_free(&self, circuit: &mut Circuit, cell: usize) -> Bit {
        let unowned: Vec<Bit> = (0..self.model.players).map(|player| !self.model.owns(circuit, player, cell)).collect();
        circuit.and(unowned)
    }

    /// Replaces the conjuncts that say that the board is full after this step.
    fn find_full_board(&self, circuit: &mut Circuit, conjunction: Bit) -> Bit {
        let stacks = &self.model.stacks;
        let own = match self.moment {
            Moment::Before(stack, depth) if depth + 1 == stacks[stack].steps.len() => Some(stack),
            Moment::After => None,
            _ => return conjunction,
        };
        let mut conjuncts = circuit.conjuncts(conjunction);
        for (_, stack) in stacks.iter().enumerate().filter(|(index, it)| Some(*index) != own && !it.steps.is_empty()) {
            let is_full = !self.is_free(circuit, stack.first_cell + stack.steps.len() - 1);
            let Some(place) = conjuncts.iter().position(|conjunct| *conjunct == is_full) else { return conjunction };
            conjuncts.swap_remove(place);
        }
        if conjuncts.len() == circuit.conjuncts(conjunction).len() {
            return conjunction;
        }
        conjuncts.push(circuit.input(IS_LAST));
        circuit.and(conjuncts)
    }

    /// A recoded number at each of the player's plies, if nothing else decides it.
    fn values_by_ply(&self, circuit: &mut Circuit, number: Number) -> Option<Vec<i64>> {
        let sum = circuit.sum(number).clone();
        let mut values = vec![sum.constant; self.plies().count()];
        let mut bits = Vec::new();
        for &(term, weight) in sum.terms.iter() {
            match term {
                Term::Bit(bit) => bits.push((bit, weight)),
                Term::Choice(..) => return None,
                Term::Operation(operation, a, b) => {
                    let operands = self.values_by_ply(circuit, a)?.into_iter().zip(self.values_by_ply(circuit, b)?);
                    for (value, (a, b)) in values.iter_mut().zip(operands) {
                        *value += weight * operation.apply(a, b)?;
                    }
                }
            }
        }
        if !bits.is_empty() {
            let (constant, worth) = self.worth_of_a_piece(circuit, &bits)?;
            for (value, ply) in values.iter_mut().zip(self.plies()) {
                let taken = ply + usize::from(self.moment == Moment::After);
                *value += constant + (0..taken).map(|earlier| worth[self.model.mover(earlier)]).sum::<i64>();
            }
        }
        Some(values)
    }

    /// A weighted sum of bits as a constant, and what each piece of each player adds wherever it lies.
    fn worth_of_a_piece(&self, circuit: &mut Circuit, bits: &[(Bit, i64)]) -> Option<(i64, Vec<i64>)> {
        let model = &*self.model;
        // The cells of the stack that is played are known to be taken up to its depth, and to be free from there on.
        let (taken, own) = match self.moment {
            Moment::Any => return None,
            Moment::After => (0..0, 0..0),
            Moment::Before(stack, depth) => {
                let first = model.stacks[stack].first_cell;
                (first..first + depth, first..first + model.stacks[stack].steps.len())
            }
        };
        (bits.len() + own.len() >= model.cells).then_some(())?;
        let mut constant = 0;
        let mut weights = vec![vec![0; model.players]; model.cells];
        for &(bit, weight) in bits {
            let (player, cell) = model.ownership(circuit.address(*circuit.conjuncts(bit).first()?)?)?;
            if circuit.address(bit).is_some() {
                weights[cell][player] += weight;
            } else {
                (bit == self.is_free(circuit, cell)).then_some(())?;
                constant += weight;
                weights[cell].iter_mut().for_each(|own| *own -= weight);
            }
        }
        let mut elsewhere = (0..model.cells).filter(|cell| !own.contains(cell)).map(|cell| &weights[cell]);
        let worth = elsewhere.next()?;
        elsewhere.all(|other| other == worth).then_some(())?;
        for own in &weights[taken] {
            let excess = own[0] - worth[0];
            own.iter().zip(worth).all(|(own, worth)| own - worth == excess).then_some(())?;
            constant += excess;
        }
        Some((constant, worth.clone()))
    }
}
