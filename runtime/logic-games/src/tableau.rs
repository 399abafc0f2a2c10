//! The game of building a model: `builder` keeps a branch of a semantic tableau open, and `critic` tries to close it.

use std::hash::Hash;

use fixedbitset::FixedBitSet;
use ludex_game::constructed::{Caption, Referee};
use ludex_game::formula::{Sentence, SentenceId, Sentences, Vertex};
use ludex_game::{Player, Result};

use crate::arena::{LogicArena, LogicGame, Objective, Situation};
use crate::reachability::Traversal;
use crate::transcript::transcribe;

const BUILDER: Player = 0;
const CRITIC: Player = 1;

/// Twice a sentence's number, and 1 more if it stands under Yes.
type Signed = usize;

fn signed(sentence: SentenceId, yes: bool) -> Signed {
    2 * sentence + usize::from(yes)
}

pub struct Tableau {
    pub sentences: Sentences,
    pub yes: Vec<SentenceId>,
    pub no: Vec<SentenceId>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TableauBranch {
    present: FixedBitSet,
    treated: FixedBitSet,
    /// The formula of which builder must now pick a part.
    split: Option<Signed>,
}

impl TableauBranch {
    fn with(&self, parts: &[Signed]) -> TableauBranch {
        let mut branch = TableauBranch { split: None, ..self.clone() };
        branch.present.extend(parts.iter().copied());
        branch
    }

    fn clash(&self) -> Option<SentenceId> {
        self.present.ones().find(|formula| self.present.contains(formula ^ 1)).map(|formula| formula / 2)
    }
}

impl Tableau {
    /// The parts of a formula, and whether builder picks one of them. A letter has none.
    fn parts(&self, formula: Signed) -> Option<(Vec<Signed>, bool)> {
        let yes = formula % 2 == 1;
        let all = |parts: &[SentenceId]| parts.iter().map(|part| signed(*part, yes)).collect();
        Some(match &self.sentences.all()[formula / 2] {
            Sentence::Letter(_) => return None,
            Sentence::Not(part) => (vec![signed(*part, !yes)], false),
            Sentence::And(parts) => (all(parts), !yes),
            Sentence::Or(parts) => (all(parts), yes),
            Sentence::Implies(premise, conclusion) => (vec![signed(*premise, !yes), signed(*conclusion, yes)], yes),
        })
    }

    /// How many branches treating the formula leaves open. One that the branch already satisfies comes last.
    fn cost(&self, branch: &TableauBranch, formula: Signed) -> usize {
        match self.parts(formula) {
            Some((parts, true)) if parts.iter().any(|part| branch.present.contains(*part)) => usize::MAX,
            Some((parts, true)) => 1 + parts.iter().filter(|part| !self.is_refuted(branch, **part)).count(),
            _ => 0,
        }
    }

    fn is_refuted(&self, branch: &TableauBranch, formula: Signed) -> bool {
        branch.present.contains(formula ^ 1)
            || matches!(self.sentences.all()[formula / 2], Sentence::Not(part) if branch.present.contains(signed(part, formula % 2 == 1)))
    }

    fn write_signed(&self, formula: Signed) -> String {
        format!("{}: {}", ["no", "yes"][formula % 2], self.sentences.write(formula / 2))
    }

    fn closed_tableau(arena: &LogicArena<Tableau>, from: Vertex) -> Result<String> {
        let this = &arena.rules;
        let root = arena.node(from)?;
        let side = |yes| root.position.present.ones().filter(move |formula| formula % 2 == yes);
        let heading = ["a closed tableau:".to_string()].into_iter();
        let heading = heading.chain(side(1).chain(side(0)).map(|formula| this.write_signed(formula)));
        transcribe(arena, (CRITIC, Traversal::DepthFirst), from, heading.collect(), |node, choice| {
            let derived =
                |part: Signed, whole| format!("{}   (from {})", this.write_signed(part), this.write_signed(whole));
            match (choice, node.position.split, node.position.clash()) {
                (Some(part), Some(whole), _) => vec![derived(*part, whole)],
                (Some(whole), None, _) => match this.parts(*whole) {
                    Some((parts, false)) => parts.into_iter().map(|part| derived(part, *whole)).collect(),
                    _ => Vec::new(),
                },
                (None, Some(whole), _) => vec![format!("closed by {}", this.write_signed(whole))],
                (None, None, clash) => {
                    clash.map(|it| format!("closed by {}", this.sentences.write(it))).into_iter().collect()
                }
            }
        })
    }

    /// The letters under Yes at the end of a play that builder wins.
    fn model(arena: &LogicArena<Tableau>, mut vertex: Vertex) -> Result<String> {
        while let Some((_, next)) = arena.node(vertex)?.options.get(arena.decide(vertex)?.1.unwrap_or(0)) {
            vertex = *next;
        }
        let end = arena.node(vertex)?;
        Ok(write_model(&arena.rules.sentences, |letter| end.position.present.contains(signed(letter, true))))
    }
}

pub(crate) fn write_model(sentences: &Sentences, is_true: impl Fn(SentenceId) -> bool) -> String {
    let value = |(letter, sentence): (SentenceId, &Sentence)| match sentence {
        Sentence::Letter(name) => Some(format!("{name} = {}", is_true(letter))),
        _ => None,
    };
    let mut values: Vec<_> = sentences.all().iter().enumerate().filter_map(value).collect();
    values.sort();
    if values.is_empty() { "every valuation is a model".to_string() } else { format!("a model: {}", values.join(", ")) }
}

impl LogicGame for Tableau {
    type Position = TableauBranch;
    type Choice = Signed;

    /// Treating a formula never removes a way to close the branch.
    const FIRST_OPTION_SUFFICES: bool = true;

    fn objective(&self) -> Objective {
        Objective::Reachability(CRITIC)
    }

    fn start(&self) -> Result<TableauBranch> {
        let empty = FixedBitSet::with_capacity(2 * self.sentences.all().len());
        let given = self.yes.iter().map(|it| signed(*it, true)).chain(self.no.iter().map(|it| signed(*it, false)));
        Ok(TableauBranch { present: empty.clone(), treated: empty, split: None }.with(&given.collect::<Vec<_>>()))
    }

    fn situation(&self, branch: &TableauBranch) -> Result<Situation<Signed, TableauBranch>> {
        if branch.clash().is_some() {
            return Ok(Situation::lost_by(BUILDER));
        }
        if let Some((parts, _)) = branch.split.and_then(|formula| self.parts(formula)) {
            let options = parts.into_iter().map(|part| (part, branch.with(&[part])));
            return Ok(Situation { mover: BUILDER, options: options.collect() });
        }
        let treat = |formula: Signed| {
            let (parts, splits) = self.parts(formula)?;
            let mut next =
                if splits { TableauBranch { split: Some(formula), ..branch.clone() } } else { branch.with(&parts) };
            next.treated.insert(formula);
            Some((formula, next))
        };
        let mut options: Vec<_> = branch.present.difference(&branch.treated).filter_map(treat).collect();
        options.sort_by_cached_key(|(formula, _)| self.cost(branch, *formula));
        Ok(Situation { mover: CRITIC, options })
    }

    fn write(&self, branch: &TableauBranch, formula: &Signed) -> Result<String> {
        Ok(format!("{} {}", if branch.split.is_some() { "choose" } else { "treat" }, self.write_signed(*formula)))
    }

    fn caption(&self, branch: &TableauBranch) -> Result<Caption> {
        let side = |heading: &str, yes| {
            let formulas = branch.present.ones().filter(|formula| formula % 2 == yes);
            let formulas: Vec<_> = formulas.map(|formula| self.sentences.write(formula / 2)).collect();
            (heading.to_string(), format!("[{}]", formulas.join(", ")))
        };
        Ok(Caption { focus: None, lines: vec![side("yes", 1), side("no", 0)] })
    }

    fn witness(arena: &LogicArena<Tableau>, from: Vertex) -> Result<Option<String>> {
        let write = if arena.winner(&[from.into()])? == CRITIC { Tableau::closed_tableau } else { Tableau::model };
        write(arena, from).map(Some)
    }
}
