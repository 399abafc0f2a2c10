//! A formula as the board of a logic game: its connectives and quantifiers as they were written, with nothing folded.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::{Sentence, SentenceId, Sentences};
use ludex_game::write_name;
use ludex_ir::{Callee, Local, Type};

use crate::code::value_of;
use crate::quote::{Operator, Quote};

/// An index into [`Claims::parts`].
pub type ClaimId = usize;

/// Some formulas with all their parts. A part comes after its own parts, unless it is a [`Form::FixedPoint`].
#[derive(Default)]
pub struct Claims {
    pub parts: Vec<Claim>,
}

pub struct Claim {
    pub form: ClaimKind,
    pub span: Span,
}

/// A part of a formula that the game evaluates whole, such as an atom or a quantifier's domain.
pub struct ClaimLeaf {
    pub callee: Callee,
    /// The bound variables that are its arguments.
    pub variables: Vec<Local>,
}

/// What the player chooses among at a junction, which decides how the moves are named.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChoiceOf {
    Operands,
    Programs,
    /// Stopping, and running a starred program once more.
    Repetitions,
}

/// Where a part is `universal` the falsifier chooses, and otherwise the verifier.
pub enum ClaimKind {
    Atom(ClaimLeaf),
    Not(ClaimId),
    Junction {
        universal: bool,
        among: ChoiceOf,
        parts: Vec<ClaimId>,
    },
    Implies(ClaimId, ClaimId),
    Quantified {
        universal: bool,
        name: String,
        variable: Local,
        domain: ClaimLeaf,
        hidden: Vec<Local>,
        body: ClaimId,
    },
    /// A value that depends on the position where it is bound.
    Let {
        variable: Local,
        value: ClaimLeaf,
        body: ClaimId,
    },
    /// Leaves the scope of a program's variables, so that only the first so many stay bound.
    Unbind {
        variables: usize,
        body: ClaimId,
    },
    Modal {
        universal: bool,
        program: ClaimLeaf,
        after: ClaimId,
    },
    CanStep {
        who: ClaimLeaf,
        after: ClaimId,
    },
    FixedPoint(ClaimId),
    Variable(Recurrence),
}

/// What a fixed-point variable needs in order to go back to its binder.
#[derive(Clone)]
pub struct Recurrence {
    pub binder: ClaimId,
    /// Such as `mu X`.
    pub name: String,
    pub is_greatest: bool,
    /// How many fixed points, and how many variables, are bound outside the binder.
    pub depth: usize,
    pub variables: usize,
}

impl ClaimLeaf {
    pub fn ty(&self) -> &Type {
        &self.callee.function().body.ty
    }

    fn sentence(&self) -> Option<Sentence> {
        let body = &self.callee.function().body;
        match (value_of(body), Quote::of(body)) {
            (Some(truth), _) => Some(if truth.is_true() { Sentence::And } else { Sentence::Or }(Vec::new())),
            (_, Some(Quote { operator: Operator::Letter(name), .. })) => {
                Some(Sentence::Letter(write_name(name).into()))
            }
            _ => None,
        }
    }
}

impl Claims {
    pub fn has_fixed_points(&self) -> bool {
        self.parts.iter().any(|part| matches!(part.form, ClaimKind::Variable(_)))
    }

    /// The first quantifier with `without`.
    pub fn independence(&self) -> Option<Span> {
        let hides = |part: &&Claim| matches!(&part.form, ClaimKind::Quantified { hidden, .. } if !hidden.is_empty());
        self.parts.iter().find(hides).map(|part| part.span)
    }

    /// The claims as propositional sentences, with the sentence of each.
    pub(crate) fn sentences(&self) -> Result<(Sentences, Vec<SentenceId>), Diagnostic> {
        let mut sentences = Sentences::default();
        let mut ids = Vec::new();
        for Claim { form, span } in &self.parts {
            let sentence = match form {
                ClaimKind::Atom(leaf) => leaf.sentence(),
                ClaimKind::Not(part) => Some(Sentence::Not(ids[*part])),
                ClaimKind::Implies(premise, conclusion) => Some(Sentence::Implies(ids[*premise], ids[*conclusion])),
                ClaimKind::Junction { universal, parts, .. } => {
                    let parts = parts.iter().map(|part| ids[*part]).collect();
                    Some(if *universal { Sentence::And(parts) } else { Sentence::Or(parts) })
                }
                _ => None,
            };
            ids.push(sentences.add(sentence.ok_or_else(|| {
                let error = Diagnostic::error("this game needs formulas of propositional logic").at(*span);
                error.note("declare letters with `atoms p, q`, and join them by `not`, `and`, `or`, `->` and `<->`")
            })?));
        }
        Ok((sentences, ids))
    }
}
