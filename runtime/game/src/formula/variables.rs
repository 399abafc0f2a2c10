//! Fixed-point variables, and how they occur in a term.

use std::sync::Arc;

/// A variable of `mu`, `nu` or `ifp`. It equals only its own clones, and one fixed point binds it.
#[derive(Clone, Debug)]
pub struct Variable(Arc<String>);

impl Variable {
    pub fn new(name: &str) -> Variable {
        Variable(Arc::new(name.to_string()))
    }

    pub fn name(&self) -> &str {
        &self.0
    }
}

impl PartialEq for Variable {
    fn eq(&self, other: &Variable) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Variable {}

/// The kinds of place where a variable stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Occurrence {
    /// Under an even number of negations.
    pub positive: bool,
    /// Under an odd number of negations.
    pub negative: bool,
    /// Inside something that must be evaluated whole, such as an intersection, so that its fixed point is iterated.
    pub opaque: bool,
    /// Inside or after an update.
    pub updated: bool,
}

/// The variables that a term leaves unbound.
#[derive(Clone, Debug, Default)]
pub struct FreeVariables(Vec<(Variable, Occurrence)>);

impl FreeVariables {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn occurrence(&self, variable: &Variable) -> Occurrence {
        self.0.iter().find(|(free, _)| free == variable).map_or_else(Occurrence::default, |(_, found)| *found)
    }

    pub(super) fn only(variable: &Variable) -> FreeVariables {
        FreeVariables(vec![(variable.clone(), Occurrence { positive: true, ..Occurrence::default() })])
    }

    pub(super) fn union<'a>(parts: impl IntoIterator<Item = &'a FreeVariables>) -> FreeVariables {
        let mut all: Vec<(Variable, Occurrence)> = Vec::new();
        for (variable, more) in parts.into_iter().flat_map(|part| &part.0) {
            match all.iter_mut().find(|(known, _)| known == variable) {
                None => all.push((variable.clone(), *more)),
                Some((_, known)) => {
                    known.positive |= more.positive;
                    known.negative |= more.negative;
                    known.opaque |= more.opaque;
                    known.updated |= more.updated;
                }
            }
        }
        FreeVariables(all)
    }

    pub(super) fn without(&self, bound: &Variable) -> FreeVariables {
        FreeVariables(self.0.iter().filter(|(variable, _)| variable != bound).cloned().collect())
    }

    pub(super) fn negated(&self) -> FreeVariables {
        self.map(|old| Occurrence { positive: old.negative, negative: old.positive, ..old })
    }

    pub(super) fn opaque(&self) -> FreeVariables {
        self.map(|old| Occurrence { opaque: true, ..old })
    }

    /// Marks the variables as standing where making one true may make the whole either true or false.
    pub(super) fn non_monotone(&self) -> FreeVariables {
        self.map(|old| Occurrence { positive: true, negative: true, opaque: true, ..old })
    }

    pub(super) fn updated(&self) -> FreeVariables {
        self.non_monotone().map(|old| Occurrence { updated: true, ..old })
    }

    fn map(&self, change: impl Fn(Occurrence) -> Occurrence) -> FreeVariables {
        FreeVariables(self.0.iter().map(|(variable, occurrence)| (variable.clone(), change(*occurrence))).collect())
    }
}
