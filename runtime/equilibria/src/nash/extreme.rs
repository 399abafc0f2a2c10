//! Every extreme equilibrium of two players with perfect recall, and the components that they span.
//!
//! Each player has a polyhedron of their realisations, together with how far each of the other's sequences falls short
//! of a best reply. Its variables are thus the sequences of both players, and two points form an equilibrium when no
//! variable is positive in both. For each vertex of one polyhedron, the enumeration lists the vertices of the other at
//! which all its positive variables are zero.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use dashu_int::IBig;
use disjoint::DisjointSet;
use ludex_game::{Limits, Player, Rational, Result};

use super::Ending;
use crate::constant_sum::optimal_realisations;
use crate::dominance::{Dominance, undominated};
use crate::linear::maximise_in_cone;
use crate::normal_form::NormalForm;
use crate::polyhedra::{BasicSolution, Dictionary, Integer, PivotError, WideInteger, for_each_vertex};
use crate::scalar::common_denominator;
use crate::sequence_form::SequenceForm;
use crate::symmetry::PlayerSymmetry;

/// Beyond this dimension, or this many entries, a polyhedron's vertices are taken to be too many to list.
const MAX_DIMENSION: usize = 40;
const MAX_ENTRIES: usize = 1 << 20;

type Realisation = Vec<Rational>;

/// A realisation for each player.
pub type RealisationPair = [Realisation; 2];

/// Adds the extreme equilibria to `pairs`, or with a symmetry the extremes of the symmetric ones. If it fails, those
/// that it has added are still equilibria.
pub fn extreme_pairs(
    form: &SequenceForm,
    symmetry: Option<&PlayerSymmetry>,
    pairs: &mut BTreeSet<RealisationPair>,
    limits: &Limits,
) -> Result<Ending> {
    let sequences = [0..form.players[0].count, form.players[0].count..form.players[0].count + form.players[1].count];
    let mut playable = vec![true; sequences[1].end];
    let is_matrix = form.tree.is_matrix();
    if is_matrix {
        let removals = undominated(&NormalForm::full(form.tree, limits)?, Dominance::default(), limits)?.removals;
        removals.iter().for_each(|removal| playable[sequences[removal.player].start + 1 + removal.strategy] = false);
    }
    let counts = sequences.clone().map(|own| playable[own].iter().filter(|&&kept| kept).count());
    let dimensions = [0, 1].map(|player| counts[player] - form.players[player].decisions.len() - 1);
    let outer = usize::from(dimensions[1] < dimensions[0]);
    // The optimal strategies of a matrix are a small face, however large the matrix is.
    let is_constant_sum = symmetry.is_none() && form.tree.constant_sum().is_some();
    if (dimensions[outer] > MAX_DIMENSION && !(is_matrix && is_constant_sum))
        || counts[0].saturating_mul(counts[1]) > MAX_ENTRIES
    {
        return Ok(Ending::TooLarge);
    }
    let optimal = is_constant_sum.then(|| optimal_realisations(form, limits)).transpose()?;
    let enumeration = Enumeration {
        polyhedra: [0, 1].map(|player| polyhedron(form, player, &sequences, &playable)),
        optimal_faces: optimal.map(|pair| [0, 1].map(|player| optimal_face(form, player, &pair[1 - player]))),
        sequences,
        outer,
        symmetry,
        limits,
    };
    // Narrow integers are much quicker, so each width is tried until one does not overflow.
    let attempts = [
        Enumeration::run::<WideInteger<1>>,
        Enumeration::run::<WideInteger<2>>,
        Enumeration::run::<WideInteger<3>>,
        Enumeration::run::<WideInteger<6>>,
    ];
    for attempt in attempts.into_iter().chain([Enumeration::run::<IBig> as fn(&_, &mut _) -> _]) {
        match attempt(&enumeration, pairs) {
            Ok(()) if is_matrix || symmetry.is_some() => return Ok(Ending::Exhausted),
            Ok(()) => return remove_mixtures(pairs, limits).map(|()| Ending::Exhausted),
            Err(PivotError::Failed(error)) => return Err(error),
            Err(PivotError::Overflow) => {}
        }
    }
    unreachable!("unbounded integers do not overflow")
}

/// The player's polyhedron, at the point where both players make the first playable move of every decision.
fn polyhedron(
    form: &SequenceForm,
    player: Player,
    sequences: &[Range<usize>; 2],
    playable: &[bool],
) -> Dictionary<IBig> {
    let (own, other) = (&form.players[player], &form.players[1 - player]);
    let options = |of: Player, moves: &Range<usize>| -> Vec<usize> {
        moves.clone().filter(|sequence| playable[sequences[of].start + sequence]).collect()
    };
    let mut nonbasic: Vec<_> =
        own.decisions.iter().flat_map(|decision| options(player, &decision.sequences).split_off(1)).collect();
    let zeros = vec![IBig::ZERO; nonbasic.len() + 1];
    let add = |sum: &mut [IBig], terms: &[IBig], factor: &IBig| {
        sum.iter_mut().zip(terms).filter(|(_, term)| !term.is_zero()).for_each(|(sum, term)| *sum += term * factor);
    };
    let mut basic = Vec::new();
    let mut entries = Vec::new();

    let mut probabilities = vec![zeros.clone(); own.count];
    nonbasic.iter().chain(&[0]).enumerate().for_each(|(column, &sequence)| probabilities[sequence][column] = IBig::ONE);
    let slacks: Vec<_> = other.decisions.iter().map(|decision| options(1 - player, &decision.sequences)).collect();
    for decision in &own.decisions {
        let moves = options(player, &decision.sequences);
        let mut rest = probabilities[decision.parent].clone();
        moves[1..].iter().for_each(|&sequence| add(&mut rest, &probabilities[sequence], &IBig::NEG_ONE));
        probabilities[moves[0]] = rest;
        basic.push(sequences[player].start + moves[0]);
    }

    // What each of the other's sequences is worth needs a column for the shortfall of each decision's first move.
    let first_slack = nonbasic.len();
    let widened = |row: &[IBig]| [&row[..first_slack], &vec![IBig::ZERO; slacks.len()], &row[first_slack..]].concat();
    basic.iter().for_each(|variable| entries.extend(widened(&probabilities[variable - sequences[player].start])));
    let payoffs = form.payoff_columns(1 - player);
    let scale = common_denominator(payoffs.iter().flatten().map(|(_, payoff)| payoff));
    let mut worth = vec![zeros; other.count];
    for (probability, column) in probabilities.iter().zip(&payoffs) {
        column
            .iter()
            .for_each(|(sequence, payoff)| add(&mut worth[*sequence], probability, (payoff * &scale).numerator()));
    }
    let mut worth: Vec<_> = worth.iter().map(|row| widened(row)).collect();
    for (place, (decision, moves)) in other.decisions.iter().zip(&slacks).enumerate().rev() {
        let mut bound = worth[moves[0]].clone();
        bound[first_slack + place] += IBig::ONE;
        for &sequence in &moves[1..] {
            basic.push(sequences[1 - player].start + sequence);
            entries.extend(bound.iter().zip(&worth[sequence]).map(|(bound, worth)| bound - worth));
        }
        add(&mut worth[decision.parent], &bound, &IBig::ONE);
    }
    nonbasic.iter_mut().for_each(|sequence| *sequence += sequences[player].start);
    nonbasic.extend(slacks.iter().map(|moves| sequences[1 - player].start + moves[0]));
    Dictionary::new(basic, nonbasic, entries)
}

/// The variables that vanish at the player's optimal strategies, given one of the other's: the other's sequences that
/// it plays, and the player's own that do worse against it than another at their decision.
fn optimal_face(form: &SequenceForm, player: Player, against: &[Rational]) -> Vec<bool> {
    let own = &form.players[player];
    let sequence_values = form.sequence_values(player, against);
    let mut inferior = vec![false; own.count];
    for decision in &own.decisions {
        let best = &sequence_values[own.best(decision, &sequence_values)];
        decision.sequences.clone().for_each(|sequence| inferior[sequence] = sequence_values[sequence] != *best);
    }
    let played = against.iter().map(|probability| !probability.is_zero()).collect();
    if player == 0 { [inferior, played].concat() } else { [played, inferior].concat() }
}

struct Enumeration<'a> {
    polyhedra: [Dictionary<IBig>; 2],
    /// With a constant sum, any optimal strategy of one player goes with any of the other.
    optimal_faces: Option<[Vec<bool>; 2]>,
    /// The variables that are each player's sequences.
    sequences: [Range<usize>; 2],
    /// The player whose vertices are all listed.
    outer: Player,
    /// Present if the players must play alike.
    symmetry: Option<&'a PlayerSymmetry>,
    limits: &'a Limits,
}

impl Enumeration<'_> {
    fn run<I: Integer>(&self, pairs: &mut BTreeSet<RealisationPair>) -> Result<(), PivotError> {
        let polyhedra = [self.polyhedra[0].narrow::<I>()?, self.polyhedra[1].narrow()?];
        let (outer, inner) = (self.outer, 1 - self.outer);
        if let Some(faces) = &self.optimal_faces {
            let [first, second] = [0, 1].map(|player| self.realisations(&polyhedra[player], player, &faces[player]));
            let second = second?;
            for own in first? {
                self.limits.check()?;
                pairs.extend(second.iter().map(|other| [own.clone(), other.clone()]));
            }
            return Ok(());
        }
        let task = self.limits.begin("listing equilibria", "vertices", None);
        let mut zero = vec![false; self.sequences[1].end];
        let Some(start) = polyhedra[outer].face(|_| false, self.limits)? else { return Ok(()) };
        for_each_vertex(start, self.limits, |vertex| {
            task.advance(1);
            zero.fill(false);
            vertex.support().for_each(|variable| zero[variable] = true);
            if let Some(symmetry) = self.symmetry {
                // The vertex is its own partner, unless it plays a sequence that falls short against it.
                let (own, theirs) = (&zero[self.sequences[0].clone()], &zero[self.sequences[1].clone()]);
                if !theirs.iter().enumerate().any(|(at, &is_short)| is_short && own[symmetry.original_sequence(1, at)])
                {
                    let shared = self.realisation(&vertex, 0);
                    pairs.insert([0, 1].map(|player| symmetry.mirrored(player, &shared)));
                }
                return Ok(());
            }
            for other in self.realisations(&polyhedra[inner], inner, &zero)? {
                let own = self.realisation(&vertex, outer);
                pairs.insert(if outer == 0 { [own, other] } else { [other, own] });
            }
            Ok(())
        })
    }

    /// The realisations at the vertices of a face of the player's polyhedron.
    fn realisations<I: Integer>(
        &self,
        polyhedron: &Dictionary<I>,
        player: Player,
        zero: &[bool],
    ) -> Result<BTreeSet<Realisation>, PivotError> {
        let mut found = BTreeSet::new();
        if let Some(face) = polyhedron.face(|variable| zero[variable], self.limits)? {
            for_each_vertex(face, self.limits, |vertex| {
                found.insert(self.realisation(&vertex, player));
                Ok(())
            })?;
        }
        Ok(found)
    }

    fn realisation<I: Integer>(&self, vertex: &BasicSolution<I>, player: Player) -> Realisation {
        let mut realisation = vertex.values(self.sequences[player].clone());
        realisation[0] = Rational::ONE;
        realisation
    }
}

/// In a tree, a vertex may owe its place to a tie at a decision that is never reached. Its realisation is then a
/// mixture of others that go with the same partner, and is not extreme.
fn remove_mixtures(pairs: &mut BTreeSet<RealisationPair>, limits: &Limits) -> Result<()> {
    let mut mixtures = Vec::new();
    for player in 0..2 {
        let mut partners = BTreeMap::<_, Vec<_>>::new();
        pairs.iter().for_each(|pair| partners.entry(&pair[1 - player]).or_default().push(pair));
        let mut verdicts = BTreeMap::new();
        for group in partners.into_values().filter(|group| group.len() > 2) {
            let points: Vec<_> = group.iter().map(|pair| &pair[player]).collect();
            if !verdicts.contains_key(&points) {
                let mixed =
                    points.iter().map(|point| is_mixture(point, &points, limits)).collect::<Result<Vec<_>>>()?;
                verdicts.insert(points.clone(), mixed);
            }
            mixtures.extend(
                group.into_iter().zip(&verdicts[&points]).filter(|(_, mixed)| **mixed).map(|(pair, _)| pair.clone()),
            );
        }
    }
    mixtures.iter().for_each(|pair| drop(pairs.take(pair)));
    Ok(())
}

/// Whether the point is a mixture of the other points. It is enough to find a mixture that exceeds it at no sequence,
/// since a realisation that is nowhere above another is equal to it.
fn is_mixture(point: &Realisation, points: &[&Realisation], limits: &Limits) -> Result<bool> {
    let within_support =
        |other: &Realisation| other.iter().zip(point).all(|(theirs, own)| theirs.is_zero() || !own.is_zero());
    let others = points.iter().filter(|other| **other != point && within_support(other));
    let excess = |other: &Realisation| other.iter().zip(point).map(|(theirs, own)| theirs - own).collect::<Vec<_>>();
    let columns: Vec<_> =
        others.map(|other| excess(other).into_iter().chain([Rational::ONE]).enumerate().collect()).collect();
    if columns.len() < 2 {
        return Ok(false);
    }
    let costs = vec![Rational::ONE; columns.len()];
    Ok(maximise_in_cone(columns, costs, point.len(), limits)?.values.iter().any(|share| !share.is_zero()))
}

/// A number for each pair's component. Pairs that share a realisation are joined by a segment of equilibria.
pub fn components(pairs: &[RealisationPair]) -> Vec<usize> {
    let mut components = DisjointSet::with_len(pairs.len());
    let mut first_holders = BTreeMap::new();
    for (place, pair) in pairs.iter().enumerate() {
        for realisation in pair.iter().enumerate() {
            components.join(*first_holders.entry(realisation).or_insert(place), place);
        }
    }
    (0..pairs.len()).map(|place| components.root_of(place)).collect()
}

/// The same for symmetric pairs, of which two are joined if each strategy is a best reply to the other.
pub fn symmetric_components(form: &SequenceForm, pairs: &[RealisationPair], limits: &Limits) -> Result<Vec<usize>> {
    let own = &form.players[0];
    let best_sequences = |[_, against]: &RealisationPair| {
        let values = form.sequence_values(0, against);
        let mut is_best = vec![true; own.count];
        for decision in &own.decisions {
            decision.sequences.clone().for_each(|at| is_best[at] = values[at] == values[own.best(decision, &values)]);
        }
        limits.check().map(|()| is_best)
    };
    let best = pairs.iter().map(best_sequences).collect::<Result<Vec<_>>>()?;
    let replies =
        |one: usize, other: usize| pairs[one][0].iter().zip(&best[other]).all(|(own, &best)| best || own.is_zero());
    let mut components = DisjointSet::with_len(pairs.len());
    for one in 0..pairs.len() {
        limits.check()?;
        (0..one)
            .filter(|&other| replies(one, other) && replies(other, one))
            .for_each(|other| _ = components.join(one, other));
    }
    Ok((0..pairs.len()).map(|place| components.root_of(place)).collect())
}
