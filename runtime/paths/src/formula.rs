//! Path formulas with their negations pushed to the propositions, in a table that holds each of them once.

use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use rustc_hash::{FxHashMap, FxHashSet};

/// These bound the depth of every recursion in this crate.
const MAX_PARTS: usize = 1 << 16;
pub(crate) const MAX_DEPTH: u32 = 1 << 12;

/// A formula's place in its [`Paths`]. It comes after its operands.
pub type Path = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum PathKind {
    /// The proposition with this number has this truth value.
    Literal(u32, bool),
    /// A disjunction if the flag is set, and otherwise a conjunction.
    Junction(bool, Vec<Path>),
    Next(Path),
    Until(Path, Path),
    /// Like `Until`, but also true if the first operand holds for ever.
    WeakUntil(Path, Path),
}

/// How the two kinds of until nest in a formula, which says how simple an automaton can be for it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nesting {
    pub strong: bool,
    pub weak: bool,
    pub strong_in_weak: bool,
    pub weak_in_strong: bool,
    depth: u32,
}

#[derive(Clone)]
pub struct Paths {
    parts: Vec<(PathKind, Nesting)>,
    numbers: FxHashMap<PathKind, Path>,
    negations: FxHashMap<Path, Path>,
}

impl PathKind {
    fn operands(&self) -> Vec<Path> {
        match self {
            PathKind::Literal(..) => Vec::new(),
            PathKind::Junction(_, parts) => parts.clone(),
            PathKind::Next(only) => vec![*only],
            PathKind::Until(left, right) | PathKind::WeakUntil(left, right) => vec![*left, *right],
        }
    }
}

impl Default for Paths {
    fn default() -> Paths {
        let constants = [true, false].map(|any| PathKind::Junction(any, Vec::new()));
        Paths {
            numbers: constants.iter().cloned().zip(0..).collect(),
            parts: constants.into_iter().map(|kind| (kind, Nesting::default())).collect(),
            negations: FxHashMap::default(),
        }
    }
}

impl Paths {
    pub const FALSE: Path = 0;
    pub const TRUE: Path = 1;

    pub fn proposition(&mut self, number: u32) -> Result<Path> {
        self.add(PathKind::Literal(number, true))
    }

    /// A disjunction if `any`, and otherwise a conjunction.
    pub fn junction(&mut self, any: bool, operands: impl IntoIterator<Item = Path>) -> Result<Path> {
        let mut parts = Vec::new();
        for operand in operands {
            match self.kind(operand) {
                PathKind::Junction(same, inner) if *same == any => parts.extend(inner),
                _ if operand == Path::from(any) => return Ok(operand),
                _ => parts.push(operand),
            }
        }
        parts.sort_unstable();
        parts.dedup();
        if let [only] = parts[..] { Ok(only) } else { self.add(PathKind::Junction(any, parts)) }
    }

    pub fn next(&mut self, then: Path) -> Result<Path> {
        if self.ignores_prefixes(then) { Ok(then) } else { self.add(PathKind::Next(then)) }
    }

    pub fn until(&mut self, meanwhile: Path, goal: Path) -> Result<Path> {
        let is_repeated = matches!(self.kind(goal), PathKind::Until(same, _) if *same == meanwhile);
        if meanwhile == Paths::FALSE || is_repeated || self.ignores_prefixes(goal) {
            return Ok(goal);
        }
        self.add(PathKind::Until(meanwhile, goal))
    }

    pub fn weak_until(&mut self, meanwhile: Path, goal: Path) -> Result<Path> {
        let is_repeated = goal == Paths::FALSE && self.as_always(meanwhile).is_some();
        if goal == Paths::TRUE || is_repeated || self.ignores_prefixes(meanwhile) {
            return self.junction(true, [meanwhile, goal]);
        }
        self.add(PathKind::WeakUntil(meanwhile, goal))
    }

    /// `not until(not left, not right)`: `right` holds up to and including a position where `left` does, or for ever.
    pub fn release(&mut self, left: Path, right: Path) -> Result<Path> {
        let both = self.junction(false, [left, right])?;
        self.weak_until(right, both)
    }

    pub fn always(&mut self, invariant: Path) -> Result<Path> {
        self.weak_until(invariant, Paths::FALSE)
    }

    pub fn eventually(&mut self, goal: Path) -> Result<Path> {
        self.until(Paths::TRUE, goal)
    }

    pub fn not(&mut self, path: Path) -> Result<Path> {
        if let Some(known) = self.negations.get(&path) {
            return Ok(*known);
        }
        let kind = self.kind(path).clone();
        let operands = kind.operands().into_iter().map(|operand| self.not(operand)).collect::<Result<Vec<_>>>()?;
        let negation = match kind {
            PathKind::Literal(number, truth) => self.add(PathKind::Literal(number, !truth)),
            PathKind::Junction(any, _) => self.junction(!any, operands),
            PathKind::Next(_) => self.next(operands[0]),
            PathKind::Until(..) => self.release(operands[0], operands[1]),
            PathKind::WeakUntil(..) => {
                self.junction(false, operands.clone()).and_then(|neither| self.until(operands[1], neither))
            }
        }?;
        self.negations.insert(path, negation);
        Ok(negation)
    }

    pub(crate) fn kind(&self, path: Path) -> &PathKind {
        &self.parts[path as usize].0
    }

    pub(crate) fn nesting(&self, path: Path) -> Nesting {
        self.parts[path as usize].1
    }

    /// `f`, if the formula is `always(f)`.
    pub(crate) fn as_always(&self, path: Path) -> Option<Path> {
        if let PathKind::WeakUntil(invariant, Paths::FALSE) = self.kind(path) { Some(*invariant) } else { None }
    }

    /// `f`, if the formula is `eventually(f)`.
    pub(crate) fn as_eventually(&self, path: Path) -> Option<Path> {
        if let PathKind::Until(Paths::TRUE, goal) = self.kind(path) { Some(*goal) } else { None }
    }

    /// `f`, if the formula is `always(eventually(f))`.
    pub(crate) fn as_recurrence(&self, path: Path) -> Option<Path> {
        self.as_eventually(self.as_always(path)?)
    }

    /// `f`, if the formula is `eventually(always(f))`.
    pub(crate) fn as_persistence(&self, path: Path) -> Option<Path> {
        self.as_always(self.as_eventually(path)?)
    }

    /// Whether its form shows that it has one truth value all along a play.
    pub(crate) fn ignores_prefixes(&self, path: Path) -> bool {
        path <= Paths::TRUE || self.as_recurrence(path).is_some() || self.as_persistence(path).is_some()
    }

    /// A part of the formula, or the formula itself, that passes the test.
    pub(crate) fn find(&self, whole: Path, is_wanted: impl Fn(Path) -> bool) -> Option<Path> {
        let mut pending = vec![whole];
        let mut seen = FxHashSet::default();
        while let Some(path) = pending.pop() {
            if is_wanted(path) {
                return Some(path);
            }
            pending.extend(self.kind(path).operands().into_iter().filter(|operand| seen.insert(*operand)));
        }
        None
    }

    /// The formula with its outermost parts replaced for which `change` has a replacement.
    pub(crate) fn rewrite(
        &mut self,
        whole: Path,
        change: &mut dyn FnMut(&mut Paths, Path) -> Result<Option<Path>>,
        done: &mut FxHashMap<Path, Path>,
    ) -> Result<Path> {
        if let Some(known) = done.get(&whole) {
            return Ok(*known);
        }
        let new = match (change(self, whole)?, self.kind(whole).clone()) {
            (Some(new), _) => new,
            (None, kind) => {
                let operands = kind.operands().into_iter().map(|operand| self.rewrite(operand, change, done));
                let operands = operands.collect::<Result<Vec<_>>>()?;
                match kind {
                    PathKind::Literal(..) => whole,
                    PathKind::Junction(any, _) => self.junction(any, operands)?,
                    PathKind::Next(_) => self.next(operands[0])?,
                    PathKind::Until(..) => self.until(operands[0], operands[1])?,
                    PathKind::WeakUntil(..) => self.weak_until(operands[0], operands[1])?,
                }
            }
        };
        done.insert(whole, new);
        Ok(new)
    }

    pub(crate) fn replace(&mut self, whole: Path, old: Path, new: Path) -> Result<Path> {
        self.rewrite(whole, &mut |_, part| Ok((part == old).then_some(new)), &mut FxHashMap::default())
    }

    fn add(&mut self, kind: PathKind) -> Result<Path> {
        if let Some(known) = self.numbers.get(&kind) {
            return Ok(*known);
        }
        let inner: Vec<_> = kind.operands().into_iter().map(|operand| self.nesting(operand)).collect();
        let has = |property: fn(&Nesting) -> bool| inner.iter().any(property);
        let (is_strong, is_weak) = (matches!(kind, PathKind::Until(..)), matches!(kind, PathKind::WeakUntil(..)));
        let nesting = Nesting {
            strong: is_strong || has(|it| it.strong),
            weak: is_weak || has(|it| it.weak),
            strong_in_weak: is_weak && has(|it| it.strong) || has(|it| it.strong_in_weak),
            weak_in_strong: is_strong && has(|it| it.weak) || has(|it| it.weak_in_strong),
            depth: inner.iter().map(|it| it.depth + 1).max().unwrap_or(0),
        };
        if nesting.depth > MAX_DEPTH {
            return Err(too_deep());
        }
        if self.parts.len() == MAX_PARTS {
            let message = format!("the path formula expands to more than the limit of {MAX_PARTS} parts");
            return Err(Diagnostic::limit(message).into());
        }
        self.numbers.insert(kind.clone(), self.parts.len() as Path);
        self.parts.push((kind, nesting));
        Ok(self.parts.len() as Path - 1)
    }
}

pub(crate) fn too_deep() -> ludex_game::Error {
    Diagnostic::limit(format!("the path formula nests deeper than the limit of {MAX_DEPTH}")).into()
}
