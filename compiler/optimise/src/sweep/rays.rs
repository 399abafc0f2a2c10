//! Joins the terms of a ray by doubling.
//!
//! "Some piece lies `n` steps away, with free cells between" is a union of terms, each of which is the one before it
//! moved one step and joined with the same conditions. Seven such terms take three rounds of doubling, as in the
//! Kogge-Stone fills that chess programs use.

use super::board::Lanes;
use super::graph::{Literal, PlaneGraph};
use super::planes::Plane;

/// A shorter ray is cheaper term by term, and a union of more terms than this is not searched for rays.
const MIN_LENGTH: usize = 4;
const MAX_TERMS: usize = 400;

/// Literals, each with its shift, in order. A term is true where all of them are, within its lanes.
pub(super) type Factors = Vec<(Literal, isize)>;

struct Product {
    factors: Factors,
    lanes: Lanes,
}

/// How each term of a ray comes from the one before.
struct Step {
    distance: isize,
    factors: Factors,
}

impl Step {
    fn after(&self, before: &Factors) -> Factors {
        let moved = before.iter().map(|(literal, shift)| (*literal, shift + self.distance));
        let mut factors: Factors = moved.chain(self.factors.iter().copied()).collect();
        factors.sort_unstable();
        factors.dedup();
        factors
    }

    /// The ways in which one term may come from another.
    fn between<'p>(first: &'p Factors, second: &'p Factors) -> impl Iterator<Item = Step> + 'p {
        let partners = second.iter().filter(|(literal, _)| second.len() > first.len() && *literal == first[0].0);
        partners.filter_map(|(_, shift)| {
            let distance = shift - first[0].1;
            let is_moved = |(literal, shift): &(Literal, isize)| first.contains(&(*literal, shift - distance));
            let step = Step { distance, factors: second.iter().filter(|factor| !is_moved(factor)).copied().collect() };
            (distance != 0 && step.after(first) == *second).then_some(step)
        })
    }
}

impl PlaneGraph {
    /// Where some of these planes is true.
    pub(super) fn union(&mut self, terms: &[Plane]) -> Plane {
        let product = |term: &Plane| self.factors(term).map(|factors| Product { factors, lanes: term.possible() });
        let is_searched = (MIN_LENGTH..=MAX_TERMS).contains(&terms.len());
        let products: Vec<Option<Product>> = terms.iter().filter(|_| is_searched).map(product).collect();
        let mut is_joined = vec![false; terms.len()];
        let mut order: Vec<usize> = (0..products.len()).collect();
        order.sort_by_key(|index| products[*index].as_ref().map(|product| product.factors.len()));
        let mut parts = Vec::new();
        for start in order {
            if !is_joined[start]
                && let Some((plane, members)) = self.ray_from(start, &products, &is_joined)
            {
                members.into_iter().for_each(|member| is_joined[member] = true);
                parts.push(plane);
            }
        }
        parts.extend(terms.iter().zip(is_joined).filter(|(_, is_joined)| !is_joined).map(|(term, _)| *term));
        parts.into_iter().fold(Plane::FALSE, |union, part| self.or(union, part))
    }

    /// The union of the ray that starts with a term, and the terms that it covers.
    fn ray_from(
        &mut self,
        start: usize,
        products: &[Option<Product>],
        is_joined: &[bool],
    ) -> Option<(Plane, Vec<usize>)> {
        let first = products[start].as_ref()?;
        let free = || {
            products
                .iter()
                .enumerate()
                .filter_map(|(index, product)| Some((index, product.as_ref().filter(|_| !is_joined[index])?)))
        };
        self.work += products.len() / 4;
        free().flat_map(|(_, second)| Step::between(&first.factors, &second.factors)).find_map(|step| {
            let mut ray = vec![(start, first)];
            while let wanted = step.after(&ray[ray.len() - 1].1.factors)
                && let Some(next) = free().find(|(_, product)| product.factors == wanted)
            {
                ray.push(next);
            }
            let (members, terms): (Vec<usize>, Vec<&Product>) = ray.into_iter().unzip();
            Some((self.by_doubling(&terms, &step)?, members))
        })
    }

    /// The union of a ray's terms, if their lanes too follow from each other, up to a power of two of them.
    fn by_doubling(&mut self, terms: &[&Product], step: &Step) -> Option<Plane> {
        let open = terms.iter().skip(1).fold(Lanes::NONE, |open, term| open | term.lanes);
        let mut lanes = terms[0].lanes;
        for index in 1..terms.len().next_power_of_two() {
            lanes = open.filter(|lane| lanes.contains(lane.wrapping_add_signed(step.distance)));
            if terms.len() < MIN_LENGTH || lanes != terms.get(index).map_or(Lanes::NONE, |term| term.lanes) {
                return None;
            }
        }
        let mut union = self.product(&terms[0].factors, terms[0].lanes);
        let mut passable = self.product(&step.factors, open);
        for round in 0..terms.len().next_power_of_two().ilog2() {
            let [beyond, further] = [union, passable].map(|plane| {
                let moved = self.pulled(plane, step.distance << round);
                self.and(passable, moved)
            });
            union = self.or(union, beyond);
            passable = further;
        }
        Some(union)
    }
}
