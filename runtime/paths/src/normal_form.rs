//! Rewrites a path formula to a combination of *simple* ones, in which only one kind of until nests inside the other.
//!
//! The equivalences are those of the rewrite system of Esparza, Rubio and Sickert. Most goals that people write are
//! such combinations already.

use ludex_game::{Limits, Result};
use rustc_hash::FxHashMap;

use crate::formula::{MAX_DEPTH, PathKind, too_deep};
use crate::monotone::{Combination, Combinations};
use crate::{Path, Paths};

pub fn normal_form(
    paths: &mut Paths,
    combinations: &mut Combinations,
    path: Path,
    limits: &Limits,
) -> Result<Combination> {
    Normaliser { paths, combinations, limits, done: FxHashMap::default() }.normalise(path, 0)
}

struct Normaliser<'a> {
    paths: &'a mut Paths,
    combinations: &'a mut Combinations,
    limits: &'a Limits,
    done: FxHashMap<Path, Combination>,
}

impl Normaliser<'_> {
    fn normalise(&mut self, path: Path, depth: u32) -> Result<Combination> {
        if let Some(known) = self.done.get(&path) {
            return Ok(*known);
        }
        self.limits.check()?;
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let normal = if let PathKind::Junction(any, parts) = self.paths.kind(path).clone() {
            parts.into_iter().try_fold(Combination::from(!any), |joined, part| {
                let part = self.normalise(part, depth + 1)?;
                self.combinations.join(any, joined, part)
            })?
        } else if let Some(simpler) = simplify(self.paths, path)? {
            self.normalise(simpler, depth + 1)?
        } else {
            self.combinations.only(path)
        };
        self.done.insert(path, normal);
        Ok(normal)
    }
}

/// An equivalent formula that is nearer to the normal form, unless this one is simple.
fn simplify(paths: &mut Paths, path: Path) -> Result<Option<Path>> {
    let nesting = paths.nesting(path);
    if nesting.strong
        && let Some(invariant) = paths.as_always(path)
        && let PathKind::Junction(false, parts) = paths.kind(invariant).clone()
    {
        // Monitors of the conjuncts have fewer states between them than one of the whole.
        let parts = parts.into_iter().map(|part| paths.always(part)).collect::<Result<Vec<_>>>()?;
        return paths.junction(false, parts).map(Some);
    }
    if !nesting.strong_in_weak || !nesting.weak_in_strong {
        return Ok(None);
    }
    if let Some(limit) = paths.find(path, |part| part > Paths::TRUE && part != path && paths.ignores_prefixes(part)) {
        let (holding, failing) = (paths.replace(path, limit, Paths::TRUE)?, paths.replace(path, limit, Paths::FALSE)?);
        return by_cases(paths, limit, holding, failing).map(Some);
    }
    if let Some(body) = paths.as_recurrence(path) {
        // A weak until is true in the long run if its first operand persists, and otherwise it is a strong one.
        let (weak, meanwhile, goal) = find_until(paths, body, false);
        let strong = paths.until(meanwhile, goal)?;
        let (holding, failing) = (paths.replace(body, weak, Paths::TRUE)?, paths.replace(body, weak, strong)?);
        let (case, holding, failing) = (persists(paths, meanwhile)?, recurs(paths, holding)?, recurs(paths, failing)?);
        return by_cases(paths, case, holding, failing).map(Some);
    }
    if let Some(body) = paths.as_persistence(path) {
        let (case, holding, failing) = weaken(paths, body)?;
        let (holding, failing) = (persists(paths, holding)?, persists(paths, failing)?);
        return by_cases(paths, case, holding, failing).map(Some);
    }
    paths.rewrite(path, &mut move_strong_outwards, &mut FxHashMap::default()).map(Some)
}

/// Rewrites a weak until so that fewer strong ones stand inside a weak one.
fn move_strong_outwards(paths: &mut Paths, path: Path) -> Result<Option<Path>> {
    if !paths.nesting(path).strong_in_weak {
        return Ok(Some(path));
    }
    let PathKind::WeakUntil(meanwhile, goal) = *paths.kind(path) else { return Ok(None) };
    if paths.nesting(goal).strong {
        let cases = [paths.until(meanwhile, goal)?, paths.always(meanwhile)?];
        return paths.junction(true, cases).map(Some);
    }
    let (case, holding, failing) = weaken(paths, meanwhile)?;
    let (holding, for_ever) = (paths.weak_until(holding, goal)?, paths.always(failing)?);
    let goal = paths.junction(true, [goal, for_ever])?;
    let failing = paths.until(meanwhile, goal)?;
    by_cases(paths, case, holding, failing).map(Some)
}

/// A strong until is a weak one if its goal recurs, and otherwise false in the long run. This takes one out of a
/// formula, and gives that condition and the formula for each case.
fn weaken(paths: &mut Paths, whole: Path) -> Result<(Path, Path, Path)> {
    let (strong, meanwhile, goal) = find_until(paths, whole, true);
    let weak = paths.weak_until(meanwhile, goal)?;
    Ok((recurs(paths, goal)?, paths.replace(whole, strong, weak)?, paths.replace(whole, strong, Paths::FALSE)?))
}

/// A strong or a weak until in a formula that has one, and its operands.
fn find_until(paths: &Paths, whole: Path, strong: bool) -> (Path, Path, Path) {
    let with_operands = |part: Path| match *paths.kind(part) {
        PathKind::Until(meanwhile, goal) if strong => Some((part, meanwhile, goal)),
        PathKind::WeakUntil(meanwhile, goal) if !strong => Some((part, meanwhile, goal)),
        _ => None,
    };
    paths.find(whole, |part| with_operands(part).is_some()).and_then(with_operands).expect("its nesting says so")
}

/// `(case and holding) or failing`. The last needs no condition, since it implies what is being rewritten.
fn by_cases(paths: &mut Paths, case: Path, holding: Path, failing: Path) -> Result<Path> {
    let both = paths.junction(false, [case, holding])?;
    paths.junction(true, [both, failing])
}

fn recurs(paths: &mut Paths, path: Path) -> Result<Path> {
    paths.eventually(path).and_then(|once| paths.always(once))
}

fn persists(paths: &mut Paths, path: Path) -> Result<Path> {
    paths.always(path).and_then(|for_ever| paths.eventually(for_ever))
}
