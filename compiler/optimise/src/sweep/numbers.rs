//! Arithmetic and tests on numbers, case by case.

use super::board::Lanes;
use super::graph::Scalar;
use super::planes::Plane;
use super::terms::{Cases, Column, MAX_CASES, Term};
use super::{Sweeper, Swept};
use crate::FxIndexMap;

const TOO_MANY_CASES: &str = "a number that depends on the state has too many cases";

impl<'a> Sweeper<'a> {
    /// The constant plane that is true in those of these lanes that pass a test, and in all if they all do.
    fn passing(&mut self, lanes: Lanes, test: impl Fn(usize) -> bool) -> Plane {
        self.graph.work += self.lane_cost;
        let passed = lanes.filter(test);
        if passed == lanes { self.graph.truth(true) } else { Plane::constant(passed) }
    }

    pub(super) fn cases(&self, term: &Term) -> Swept<Cases> {
        match term {
            Term::Number(cases) => Ok(cases.to_vec()),
            Term::Truth(plane) => Ok(vec![(self.graph.not(**plane), Column::Same(0)), (**plane, Column::Same(1))]),
            _ => self.unsupported(),
        }
    }

    /// The cases of a number, none of which depends on a scalar.
    pub(super) fn plain_cases(&mut self, term: &Term) -> Swept<Cases> {
        let mut plain = Cases::new();
        for (when, column) in self.cases(term)? {
            let Column::ByScalar(scalar, numbers) = &column else {
                plain.push((when, column));
                continue;
            };
            let mut distinct = numbers.to_vec();
            distinct.sort_unstable();
            distinct.dedup();
            if distinct.len() > MAX_CASES {
                return self.refuse(TOO_MANY_CASES);
            }
            for number in distinct {
                let is_it = self.test_scalar(scalar, numbers.len(), |code| numbers[code] == number);
                plain.push((self.graph.and(when, is_it), Column::Same(number)));
            }
        }
        plain.retain(|(when, _)| self.is_live(when));
        Ok(plain)
    }

    fn test_scalar(&mut self, scalar: &Scalar, count: usize, test: impl Fn(usize) -> bool) -> Plane {
        let table = (0..count).map(|code| self.graph.truth(test(code)).possible()).collect();
        self.graph.look_up(scalar, table)
    }

    /// The number with these cases, of which those with one value are joined.
    pub(super) fn of_cases(&mut self, cases: Cases) -> Swept<Term<'a>> {
        let mut joined = Cases::new();
        for (when, column) in cases {
            match joined.iter_mut().find(|(_, other)| *other == column) {
                _ if !self.is_live(&when) => {}
                Some((earlier, _)) => *earlier = self.graph.or(*earlier, when),
                None => joined.push((when, column)),
            }
            if joined.len() > MAX_CASES {
                return self.refuse(TOO_MANY_CASES);
            }
        }
        Ok(match &joined[..] {
            [(_, only)] => self.of_column(only.clone()),
            _ => Term::Number(joined.into()),
        })
    }

    /// Each case of one number with each of another, where both may hold. Scalars are taken apart into cases, unless
    /// the caller can take them together with the other column.
    fn pairs(&mut self, a: &Term, b: &Term, mixes_with_lanes: bool) -> Swept<Vec<(Plane, Column, Column)>> {
        let mixes = |x: &Column, y: &Column| match (x, y) {
            (Column::ByScalar(one, _), Column::ByScalar(other, _)) => one == other,
            (Column::ByScalar(..), Column::ByLane(_)) | (Column::ByLane(_), Column::ByScalar(..)) => mixes_with_lanes,
            _ => true,
        };
        let (mut xs, mut ys) = (self.cases(a)?, self.cases(b)?);
        if xs.iter().any(|(_, x)| ys.iter().any(|(_, y)| !mixes(x, y))) {
            (xs, ys) = (self.plain_cases(a)?, self.plain_cases(b)?);
        }
        self.graph.work += xs.len() * ys.len();
        let mut pairs = Vec::new();
        for (p, x) in &xs {
            // Numbers that come from one, as `n * dx` and `n * dy` do, share their conditions.
            let partners = ys.iter().find(|(q, _)| q == p).map_or(&ys[..], std::slice::from_ref);
            for (q, y) in partners {
                let when = self.graph.and(*p, *q);
                if self.is_live(&when) {
                    pairs.push((when, x.clone(), y.clone()));
                }
            }
        }
        Ok(pairs)
    }

    /// Where two columns pass a test, among the live lanes of a condition.
    pub(super) fn test_columns(
        &mut self,
        when: Plane,
        x: &Column,
        y: &Column,
        test: &impl Fn(i64, i64) -> bool,
    ) -> Plane {
        let lanes = self.live & when.possible();
        match (x, y) {
            (Column::Same(x), Column::Same(y)) => self.graph.truth(test(*x, *y)),
            (Column::ByScalar(scalar, codes), Column::ByLane(_))
            | (Column::ByLane(_), Column::ByScalar(scalar, codes)) => {
                self.graph.work += self.lane_cost * codes.len();
                let at =
                    |column: &Column, code, lane| column.at(if let Column::ByLane(_) = column { lane } else { code });
                let entry = |code| lanes.filter(|lane| test(at(x, code, lane), at(y, code, lane)));
                self.graph.look_up(scalar, (0..codes.len()).map(entry).collect())
            }
            (Column::ByScalar(scalar, codes), _) | (_, Column::ByScalar(scalar, codes)) => {
                self.test_scalar(scalar, codes.len(), |code| test(x.at(code), y.at(code)))
            }
            _ => self.passing(lanes, |lane| test(x.at(lane), y.at(lane))),
        }
    }

    pub(super) fn test(&mut self, a: &Term, b: &Term, test: impl Fn(i64, i64) -> bool) -> Swept<Plane> {
        let mut verdicts = Vec::new();
        for (when, x, y) in self.pairs(a, b, true)? {
            verdicts.push((when, self.test_columns(when, &x, &y, &test)));
        }
        // One case always holds, so the answer may be built from the cases that fail, if they are fewer.
        let always = self.graph.truth(true);
        let failing = verdicts.iter().filter(|(_, verdict)| *verdict != always).count();
        let by_failure = failing < verdicts.iter().filter(|(_, verdict)| !verdict.is_false()).count();
        let mut found = Plane::FALSE;
        for (when, verdict) in verdicts {
            let way = self.graph.and(when, if by_failure { self.graph.not(verdict) } else { verdict });
            found = self.graph.or(found, way);
        }
        Ok(if by_failure { self.graph.not(found) } else { found })
    }

    /// Applies an operation to two numbers, and records a fault where it has no result.
    pub(super) fn calculate(
        &mut self,
        a: &Term,
        b: &Term,
        operation: impl Fn(i64, i64) -> Option<i64>,
    ) -> Swept<Term<'a>> {
        let mut cases = Cases::new();
        for (when, x, y) in self.pairs(a, b, false)? {
            let mut may_fail = false;
            let mut at = |index| {
                let result = operation(x.at(index), y.at(index));
                may_fail |= result.is_none();
                result.unwrap_or(0)
            };
            let column = match (&x, &y) {
                (Column::Same(_), Column::Same(_)) => Column::Same(at(0)),
                (Column::ByScalar(scalar, codes), _) | (_, Column::ByScalar(scalar, codes)) => {
                    self.graph.work += codes.len() / 16;
                    Column::ByScalar(scalar.clone(), (0..codes.len()).map(at).collect())
                }
                _ => self.column(self.live & when.possible(), at),
            };
            if may_fail {
                let fails = self.test_columns(when, &x, &y, &|x, y| operation(x, y).is_none());
                self.fail_where(when, fails);
            }
            cases.push((when, column));
        }
        self.of_cases(cases)
    }

    /// How many of these conditions hold, added up in binary digits.
    pub(super) fn count(&mut self, conditions: &[Plane]) -> Swept<Term<'a>> {
        let mut digits: Vec<Plane> = Vec::new();
        let mut most = vec![0usize; self.board.grid.extent];
        for condition in conditions {
            let mut carry = condition.within(self.live);
            carry.possible().iter().for_each(|lane| most[lane] += 1);
            for (place, digit) in digits.iter_mut().enumerate() {
                let overflows = self.live.filter(|lane| most[lane] >> place > 1);
                (*digit, carry) = (self.graph.xor(*digit, carry), self.graph.and(*digit, carry).within(overflows));
            }
            digits.extend((!carry.is_false()).then_some(carry));
            self.charge(self.lane_cost * digits.len())?;
        }
        self.of_digits(&digits, 1 + most.into_iter().max().unwrap_or(0) as u64, 0)
    }

    /// The number that is `low` more than the code with these binary digits, of which there are so many.
    pub(super) fn of_digits(&mut self, digits: &[Plane], codes: u64, low: i64) -> Swept<Term<'a>> {
        if codes > MAX_CASES as u64 {
            return self.refuse(TOO_MANY_CASES);
        }
        let case = |code: u64| {
            // A zero digit needs no test if setting it would make a code that does not exist.
            let tested = digits.iter().enumerate().filter(|(place, _)| (code | 1 << place) < codes);
            let when = tested.rev().fold(self.graph.truth(code >> digits.len() == 0), |when, (place, digit)| {
                self.graph.and(when, if code >> place & 1 == 1 { *digit } else { self.graph.not(*digit) })
            });
            (when, Column::Same(low.wrapping_add(code as i64)))
        };
        let cases = (0..codes).map(case).collect();
        self.of_cases(cases)
    }

    /// Groups the live lanes of a condition by a key.
    pub(super) fn group<K: std::hash::Hash + Eq>(
        &mut self,
        when: Plane,
        key: impl Fn(usize) -> K,
    ) -> FxIndexMap<K, Lanes> {
        self.graph.work += 2 * self.lane_cost;
        let mut groups = FxIndexMap::<K, Lanes>::default();
        (self.live & when.possible()).iter().for_each(|lane| groups.entry(key(lane)).or_default().insert(lane));
        groups
    }
}
