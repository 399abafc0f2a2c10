//! Rewrites a formula as a closure, or says which of its operators stands in the way.
//!
//! An announcement becomes a *domain*: the formula that the remaining worlds satisfy. Under it, every step is followed
//! by a test of the domain.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::{FixedPoint, Formula, FormulaKind, Program, ProgramKind, Relation, Update};
use ludex_game::{Error, Limits, Player};
use rustc_hash::FxHashMap;

use crate::closure::{Closure, Literal, Step, truth};
use crate::{Alphabet, Letter};

const MAX_PARTS: usize = 1 << 23;

/// Why a formula was not translated.
pub enum Obstacle {
    Refused(Refusal),
    /// A limit was reached.
    Stopped(Error),
}

/// A part of a formula for which there is no decision procedure here.
pub struct Refusal {
    /// As a message names it, such as "`mu`". It is absent where only the source can say.
    pub operator: Option<&'static str>,
    /// Where it was written, and then where each formula around it was.
    pub places: Vec<Span>,
    /// The formula that is, or holds, that part.
    pub formula: Option<Formula>,
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Obstacle {
        Obstacle::Stopped(error)
    }
}

type Translated<T> = Result<T, Obstacle>;

fn refuse<T>(operator: Option<&'static str>) -> Translated<T> {
    Err(Obstacle::Refused(Refusal { operator, places: Vec::new(), formula: None }))
}

/// A program without converse or announcements. Its numbers are those of other such programs.
#[derive(PartialEq, Eq, Hash)]
enum Regular {
    Step(Step),
    Test(Literal),
    Sequence(Vec<usize>),
    Choice(Vec<usize>),
    Star(usize),
}

struct Translator<'a> {
    closure: Closure,
    limits: &'a Limits,
    /// By a formula's address and the domain.
    formulas: FxHashMap<(usize, Literal), Literal>,
    /// By a program's address, the domain, and whether it runs backwards.
    relations: FxHashMap<(usize, Literal, bool), usize>,
    /// Each with the condition under which it can run without taking a step.
    programs: Vec<(Rc<Regular>, Literal)>,
    numbers: FxHashMap<Rc<Regular>, usize>,
    /// By a program and what is to hold after it.
    diamonds: FxHashMap<(usize, Literal), Literal>,
    moving: FxHashMap<(usize, Literal), Literal>,
}

pub fn translate(formula: &Formula, alphabet: Alphabet, limits: &Limits) -> Translated<(Closure, Literal)> {
    let mut translator = Translator {
        closure: Closure::new(alphabet),
        limits,
        formulas: FxHashMap::default(),
        relations: FxHashMap::default(),
        programs: Vec::new(),
        numbers: FxHashMap::default(),
        diamonds: FxHashMap::default(),
        moving: FxHashMap::default(),
    };
    let root = translator.formula(formula, truth())?;
    Ok((translator.closure, root))
}

/// The place of a value in a list, to which it is added if need be.
fn place_in<T: PartialEq>(list: &mut Vec<T>, value: T) -> usize {
    list.iter().position(|known| *known == value).unwrap_or_else(|| {
        list.push(value);
        list.len() - 1
    })
}

fn letter_name(leaf: &dyn Any) -> Option<Arc<str>> {
    leaf.downcast_ref::<Letter>().map(|letter| letter.0.clone())
}

/// The agents whose relations a program intersects, if that is all it does.
fn pooled(program: &Program) -> Option<Vec<Player>> {
    let (mut group, mut pending) = (Vec::new(), vec![program]);
    while let Some(part) = pending.pop() {
        match part.kind() {
            ProgramKind::Relation(Relation::Anywhere) => {}
            ProgramKind::Relation(Relation::Alike(agent)) => group.push(*agent),
            ProgramKind::Intersection(parts) => pending.extend(parts),
            ProgramKind::Sequence(parts) | ProgramKind::Choice(parts) if parts.len() == 1 => pending.extend(parts),
            ProgramKind::Converse(inner) => pending.push(inner),
            _ => return None,
        }
    }
    group.sort_unstable();
    group.dedup();
    Some(group)
}

fn formula_operator(kind: &FormulaKind) -> Option<&'static str> {
    Some(match kind {
        FormulaKind::FixedPoint(FixedPoint::Least, ..) => "`mu`",
        FormulaKind::FixedPoint(FixedPoint::Greatest, ..) => "`nu`",
        FormulaKind::FixedPoint(FixedPoint::Inflationary, ..) => "`ifp`",
        _ => return None,
    })
}

fn program_operator(kind: &ProgramKind) -> Option<&'static str> {
    Some(match kind {
        ProgramKind::Move { actor: None, pattern: None } => "`any`",
        ProgramKind::Best => "`best`",
        ProgramKind::Follow(_) => "a strategy",
        ProgramKind::Relation(Relation::Likelier(_)) => "`likelier`",
        ProgramKind::Relation(Relation::Better(_)) => "`better`",
        ProgramKind::Relation(Relation::StrictlyBetter(_)) => "`strictly_better`",
        ProgramKind::Intersection(_) => "`&` of anything but `alike`",
        ProgramKind::Star(_) => "an update under `*` or `while`",
        ProgramKind::Dual(_) => "`dual`",
        ProgramKind::Weighted(..) => "`weighted`",
        ProgramKind::Update(Update::Tell(..)) => "`tell`",
        ProgramKind::Update(Update::Upgrade(..)) => "`upgrade`",
        ProgramKind::Update(Update::Suggest(..)) => "`suggest`",
        ProgramKind::Update(Update::Observe(..)) => "`observe`",
        ProgramKind::Update(Update::Reward(..)) => "`reward`",
        ProgramKind::Update(Update::Rationalise(..)) => "`rationalise`",
        ProgramKind::Update(Update::Cut(..)) => "`cut`",
        ProgramKind::Update(Update::Limit(..)) => "`limit`",
        _ => return None,
    })
}

impl Translator<'_> {
    /// Goes one level deeper into a term.
    fn nested<T>(&mut self, translate: impl FnOnce(&mut Self) -> Translated<T>) -> Translated<T> {
        self.limits.check()?;
        if self.closure.len() + self.programs.len() > MAX_PARTS {
            let error = Diagnostic::limit(format!("the formula has more than the limit of {MAX_PARTS} parts"));
            return Err(Obstacle::Stopped(error.into()));
        }
        stacker::maybe_grow(64 << 10, 1 << 20, || translate(self))
    }

    /// What the formula says at a world of the domain, once all other worlds are removed.
    fn formula(&mut self, formula: &Formula, domain: Literal) -> Translated<Literal> {
        if let Some(known) = self.formulas.get(&(formula.address(), domain)) {
            return Ok(*known);
        }
        let mut translated = self.nested(|this| this.formula_by_kind(formula.kind(), domain));
        if let Err(Obstacle::Refused(refusal)) = &mut translated {
            refusal.formula.get_or_insert_with(|| formula.clone());
            if let FormulaKind::Written(source, _) = formula.kind() {
                refusal.places.push(source.span);
            }
        }
        translated.inspect(|literal| _ = self.formulas.insert((formula.address(), domain), *literal))
    }

    fn formula_by_kind(&mut self, kind: &FormulaKind, domain: Literal) -> Translated<Literal> {
        Ok(match kind {
            FormulaKind::Constant(value) => truth().apply_sign(*value),
            FormulaKind::Question(leaf) if let Some(name) = letter_name(&**leaf) => {
                let atom = place_in(&mut self.closure.alphabet.atoms, name);
                self.closure.atom(atom)
            }
            FormulaKind::Written(_, inner) => self.formula(inner, domain)?,
            FormulaKind::Not(inner) => !self.formula(inner, domain)?,
            FormulaKind::And(parts) | FormulaKind::Or(parts) => {
                let parts = parts.iter().map(|part| self.formula(part, domain)).collect::<Translated<Vec<_>>>()?;
                if let FormulaKind::And(_) = kind { self.closure.and(parts) } else { self.closure.or(parts) }
            }
            FormulaKind::Diamond(program, after) | FormulaKind::Box(program, after) => {
                let is_diamond = matches!(kind, FormulaKind::Diamond(..));
                let mut ways = Vec::new();
                for (program, remaining) in self.outcomes(program, domain)? {
                    let after = self.formula(after, remaining)?.apply_sign(is_diamond);
                    ways.push(self.diamond(program, after)?);
                }
                self.closure.or(ways).apply_sign(is_diamond)
            }
            _ => return refuse(formula_operator(kind)),
        })
    }

    /// The ways in which a program with announcements can run: each is a relation, and the domain that it leaves.
    fn outcomes(&mut self, program: &Program, domain: Literal) -> Translated<Vec<(usize, Literal)>> {
        let mut outcomes = Vec::new();
        match program.kind() {
            _ if !program.updates() => outcomes.push((self.relation(program, domain, false)?, domain)),
            ProgramKind::Update(Update::Announce(news)) => {
                let news = self.formula(news, domain)?;
                outcomes.push((self.intern(Regular::Test(news)), self.closure.and([domain, news])));
            }
            ProgramKind::Choice(parts) => {
                for part in parts {
                    outcomes.extend(self.nested(|this| this.outcomes(part, domain))?);
                }
            }
            ProgramKind::Sequence(parts) => {
                outcomes.push((self.intern(Regular::Test(truth())), domain));
                for part in parts {
                    for (before, domain) in std::mem::take(&mut outcomes) {
                        for (after, domain) in self.nested(|this| this.outcomes(part, domain))? {
                            outcomes.push((self.intern(Regular::Sequence(vec![before, after])), domain));
                        }
                    }
                    outcomes = self.joined(outcomes);
                }
            }
            kind => return refuse(program_operator(kind)),
        }
        Ok(outcomes)
    }

    /// Makes one outcome of all that leave the same domain.
    fn joined(&mut self, mut outcomes: Vec<(usize, Literal)>) -> Vec<(usize, Literal)> {
        outcomes.sort_by_key(|(_, domain)| *domain);
        let alike = outcomes.chunk_by(|one, other| one.1 == other.1);
        alike.map(|all| (self.intern(Regular::Choice(all.iter().map(|it| it.0).collect())), all[0].1)).collect()
    }

    fn relation(&mut self, program: &Program, domain: Literal, backwards: bool) -> Translated<usize> {
        let key = (program.address(), domain, backwards);
        if let Some(known) = self.relations.get(&key) {
            return Ok(*known);
        }
        let number = self.nested(|this| this.relation_by_kind(program, domain, backwards))?;
        self.relations.insert(key, number);
        Ok(number)
    }

    fn relation_by_kind(&mut self, program: &Program, domain: Literal, backwards: bool) -> Translated<usize> {
        let mut all = |parts: &[Program]| {
            parts.iter().map(|part| self.relation(part, domain, backwards)).collect::<Translated<Vec<_>>>()
        };
        let regular = match program.kind() {
            ProgramKind::Converse(inner) => return self.relation(inner, domain, !backwards),
            ProgramKind::Sequence(parts) if backwards => Regular::Sequence(all(parts)?.into_iter().rev().collect()),
            ProgramKind::Sequence(parts) => Regular::Sequence(all(parts)?),
            ProgramKind::Choice(parts) => Regular::Choice(all(parts)?),
            ProgramKind::Star(inner) => Regular::Star(self.relation(inner, domain, backwards)?),
            ProgramKind::Test(test) => Regular::Test(self.formula(test, domain)?),
            ProgramKind::Move { actor: None, pattern: Some(leaf) } if let Some(name) = letter_name(&**leaf) => {
                let step = Step::Forward(place_in(&mut self.closure.alphabet.actions, name));
                self.step_within(if backwards { step.converse() } else { step }, domain)
            }
            kind => match pooled(program) {
                Some(group) if group.iter().all(|agent| *agent < self.closure.alphabet.agents.len()) => {
                    let group = place_in(&mut self.closure.groups, group);
                    self.step_within(Step::Alike(group), domain)
                }
                _ => return refuse(program_operator(kind)),
            },
        };
        Ok(self.intern(regular))
    }

    fn step_within(&mut self, step: Step, domain: Literal) -> Regular {
        Regular::Sequence(vec![self.intern(Regular::Step(step)), self.intern(Regular::Test(domain))])
    }

    fn intern(&mut self, regular: Regular) -> usize {
        if let Some(known) = self.numbers.get(&regular) {
            return *known;
        }
        let stays = match &regular {
            Regular::Step(_) => !truth(),
            Regular::Test(test) => *test,
            Regular::Sequence(parts) => self.closure.and(parts.iter().map(|part| self.programs[*part].1)),
            Regular::Choice(parts) => self.closure.or(parts.iter().map(|part| self.programs[*part].1)),
            Regular::Star(_) => truth(),
        };
        let regular = Rc::new(regular);
        self.numbers.insert(regular.clone(), self.programs.len());
        self.programs.push((regular, stays));
        self.programs.len() - 1
    }

    /// `<program> after`
    fn diamond(&mut self, program: usize, after: Literal) -> Translated<Literal> {
        if let Some(known) = self.diamonds.get(&(program, after)) {
            return Ok(*known);
        }
        let diamond = self.nested(|this| match &*this.programs[program].0.clone() {
            Regular::Step(step) => Ok(this.closure.diamond(*step, after)),
            Regular::Test(test) => Ok(this.closure.and([*test, after])),
            Regular::Sequence(parts) => parts.iter().try_rfold(after, |after, part| this.diamond(*part, after)),
            Regular::Choice(parts) => {
                let ways = parts.iter().map(|part| this.diamond(*part, after)).collect::<Translated<Vec<_>>>()?;
                Ok(this.closure.or(ways))
            }
            Regular::Star(_) if after.var() == truth().var() => Ok(after),
            // A round without a step changes nothing. Leaving such rounds out puts a diamond on every cycle.
            Regular::Star(round) => {
                let star = this.closure.open_star();
                let again = this.moving_diamond(*round, star)?;
                let definition = this.closure.or([after, again]);
                this.closure.close_star(star, definition);
                Ok(star)
            }
        })?;
        self.diamonds.insert((program, after), diamond);
        Ok(diamond)
    }

    /// `<program> after`, by a run that takes at least one step.
    fn moving_diamond(&mut self, program: usize, after: Literal) -> Translated<Literal> {
        if let Some(known) = self.moving.get(&(program, after)) {
            return Ok(*known);
        }
        let diamond = self.nested(|this| match &*this.programs[program].0.clone() {
            _ if this.programs[program].1 == !truth() => this.diamond(program, after),
            Regular::Step(_) | Regular::Test(_) => Ok(!truth()),
            Regular::Sequence(parts) => {
                let (mut rest, mut moving_rest) = (after, !truth());
                for part in parts.iter().rev() {
                    let moves_now = this.moving_diamond(*part, rest)?;
                    let moves_later = this.closure.and([this.programs[*part].1, moving_rest]);
                    (rest, moving_rest) = (this.diamond(*part, rest)?, this.closure.or([moves_now, moves_later]));
                }
                Ok(moving_rest)
            }
            Regular::Choice(parts) => {
                let ways = parts.iter().map(|it| this.moving_diamond(*it, after)).collect::<Translated<Vec<_>>>()?;
                Ok(this.closure.or(ways))
            }
            Regular::Star(round) => this.diamond(program, after).and_then(|star| this.moving_diamond(*round, star)),
        })?;
        self.moving.insert((program, after), diamond);
        Ok(diamond)
    }
}
