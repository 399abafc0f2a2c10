//! Values that depend on the state.

use std::collections::BTreeMap;
use std::rc::Rc;

use ludex_diagrams::{Diagram, declined};
use ludex_game::Result;
use ludex_ir::{Type, Value};

use crate::numbers::{Word, count};

/// The most values that one expression may be split into.
pub(crate) const MOST_CASES: usize = 1 << 16;

/// Distinct values in order, each with where it is the one.
pub type Cases = Vec<(Value, Diagram)>;

/// A value that depends on the state. Where the code that made it fails or is not reached, it may be anything or
/// nothing.
#[derive(Clone)]
pub enum Symbol {
    Known(Value),
    Truth(Diagram),
    /// An integer or a member of an enumeration, by its binary digits.
    Word(Word),
    Cases(Rc<[(Value, Diagram)]>),
    /// `none` outside the set.
    Maybe(Diagram, Rc<Symbol>),
    /// A tuple, record, array or list.
    Parts(Rc<[Symbol]>),
    /// The list or set of those elements whose conditions hold. A set's are known, distinct and in order.
    Guarded(Rc<[(Diagram, Symbol)]>),
}

pub(crate) fn too_many_cases() -> ludex_game::Error {
    declined(format!("an expression that must be split into more than {MOST_CASES} values"))
}

/// Gathers the places of equal values.
pub(crate) fn grouped(cases: impl IntoIterator<Item = (Value, Diagram)>) -> Result<Cases> {
    let mut groups = BTreeMap::new();
    for (value, place) in cases.into_iter().filter(|(_, place)| !place.is_empty()) {
        groups.entry(value).or_insert(Diagram::EMPTY).add(&place)?;
    }
    if groups.len() > MOST_CASES { Err(too_many_cases()) } else { Ok(groups.into_iter().collect()) }
}

/// Every way to give each of the symbols a value.
pub fn combinations<'s>(symbols: impl IntoIterator<Item = &'s Symbol>) -> Result<Vec<(Vec<Value>, Diagram)>> {
    let mut ways = vec![(Vec::new(), Diagram::FULL)];
    for symbol in symbols {
        let cases = symbol.cases()?;
        for (values, place) in std::mem::take(&mut ways) {
            for (value, own) in &cases {
                let both = place.and(own)?;
                ways.extend((!both.is_empty()).then(|| ([&values[..], std::slice::from_ref(value)].concat(), both)));
            }
            if ways.len() > 16 * MOST_CASES {
                return Err(too_many_cases());
            }
        }
    }
    Ok(ways)
}

impl From<Diagram> for Symbol {
    fn from(truth: Diagram) -> Symbol {
        match truth {
            Diagram::Constant(truth) => Symbol::Known(Value::Bool(truth)),
            Diagram::Inner(_) => Symbol::Truth(truth),
        }
    }
}

impl Symbol {
    /// The value of code that always fails.
    pub(crate) fn nothing() -> Symbol {
        Symbol::Cases(Rc::new([]))
    }

    pub(crate) fn one_of(cases: impl IntoIterator<Item = (Value, Diagram)>) -> Result<Symbol> {
        let mut cases = grouped(cases)?;
        Ok(if cases.len() == 1 { Symbol::Known(cases.remove(0).0) } else { Symbol::Cases(cases.into()) })
    }

    pub(crate) fn of_parts(parts: Vec<Symbol>) -> Symbol {
        let known: Option<Value> = parts.iter().map(|part| part.known().cloned()).collect();
        known.map_or_else(|| Symbol::Parts(parts.into()), Symbol::Known)
    }

    pub(crate) fn list(mut elements: Vec<(Diagram, Symbol)>) -> Symbol {
        elements.retain(|(guard, _)| !guard.is_empty());
        if elements.iter().all(|(guard, _)| guard.is_full()) {
            return Symbol::of_parts(elements.into_iter().map(|(_, element)| element).collect());
        }
        Symbol::Guarded(elements.into())
    }

    /// The set of the values, each of which is a member in its place.
    pub(crate) fn set(members: impl IntoIterator<Item = (Value, Diagram)>) -> Result<Symbol> {
        Ok(Symbol::list(grouped(members)?.into_iter().map(|(value, place)| (place, Symbol::Known(value))).collect()))
    }

    pub(crate) fn maybe(present: Diagram, inner: Symbol) -> Symbol {
        match present {
            Diagram::Constant(true) => inner,
            Diagram::Constant(false) => Symbol::Known(Value::None),
            present => Symbol::Maybe(present, Rc::new(inner)),
        }
    }

    pub(crate) fn known(&self) -> Option<&Value> {
        if let Symbol::Known(value) = self { Some(value) } else { None }
    }

    pub fn truth(&self) -> Diagram {
        match self {
            Symbol::Known(value) => value.is_true().into(),
            Symbol::Truth(truth) => truth.clone(),
            Symbol::Cases(cases) => {
                cases.iter().find(|case| case.0.is_true()).map_or(Diagram::EMPTY, |it| it.1.clone())
            }
            _ => Diagram::EMPTY,
        }
    }

    /// Where it is not `none`, and what it is there.
    pub(crate) fn required(&self) -> (Diagram, Symbol) {
        match self {
            Symbol::Known(Value::None) => (Diagram::EMPTY, Symbol::nothing()),
            Symbol::Maybe(present, inner) => (present.clone(), Symbol::clone(inner)),
            Symbol::Cases(cases) if let [(Value::None, absent), rest @ ..] = &cases[..] => {
                (!absent, Symbol::Cases(rest.into()))
            }
            _ => (Diagram::FULL, self.clone()),
        }
    }

    pub fn cases(&self) -> Result<Cases> {
        Ok(match self {
            Symbol::Known(value) => vec![(value.clone(), Diagram::FULL)],
            Symbol::Truth(truth) => vec![(Value::Bool(false), !truth), (Value::Bool(true), truth.clone())],
            Symbol::Word(word) => word.cases()?,
            Symbol::Cases(cases) => cases.to_vec(),
            Symbol::Maybe(present, inner) => {
                grouped([(Value::None, !present)].into_iter().chain(inner.cases_in(present)?))?
            }
            Symbol::Parts(parts) => grouped(
                combinations(parts.iter())?.into_iter().map(|(parts, place)| (Value::Parts(parts.into()), place)),
            )?,
            Symbol::Guarded(elements) => {
                // An element that is left out is `none`, and one that is there is wrapped, since it may be `none` too.
                let wrapped = |(guard, element): &(Diagram, Symbol)| {
                    Symbol::maybe(guard.clone(), Symbol::Parts(Rc::new([element.clone()])))
                };
                let ways = combinations(&elements.iter().map(wrapped).collect::<Vec<_>>())?.into_iter();
                grouped(ways.map(|(slots, place)| (slots.iter().flat_map(Value::parts).cloned().collect(), place)))?
            }
        })
    }

    pub(crate) fn cases_in(&self, place: &Diagram) -> Result<Cases> {
        self.cases()?.into_iter().map(|(value, own)| Ok((value, own.and(place)?))).collect()
    }

    /// The parts of a tuple or record, or the elements of a domain, each with where it is there.
    pub(crate) fn elements(&self) -> Result<Vec<(Diagram, Symbol)>> {
        Ok(match self {
            Symbol::Known(whole) => {
                whole.parts().iter().map(|part| (Diagram::FULL, Symbol::Known(part.clone()))).collect()
            }
            Symbol::Parts(parts) => parts.iter().map(|part| (Diagram::FULL, part.clone())).collect(),
            Symbol::Guarded(elements) => elements.to_vec(),
            Symbol::Cases(cases) => {
                let longest = cases.iter().map(|(whole, _)| whole.parts().len()).max().unwrap_or(0);
                let element = |index: usize| {
                    let own = cases
                        .iter()
                        .filter_map(|(whole, place)| Some((whole.parts().get(index)?.clone(), place.clone())));
                    let is_everywhere = own.clone().count() == cases.len();
                    let guard = if is_everywhere { Diagram::FULL } else { Diagram::any(own.clone().map(|it| it.1))? };
                    Ok((guard, Symbol::one_of(own)?))
                };
                (0..longest).map(element).collect::<Result<_>>()?
            }
            _ => Vec::new(),
        })
    }

    /// The values that a domain may hold, each with where it does.
    pub(crate) fn members(&self) -> Result<Cases> {
        let cases = self.elements()?.into_iter().map(|(guard, element)| element.cases_in(&guard));
        grouped(cases.collect::<Result<Vec<_>>>()?.into_iter().flatten())
    }

    /// The parts of a tuple, record, array or list by their indices, each with where there is one.
    pub(crate) fn indexed(&self, ty: &Type) -> Result<Vec<(Diagram, Symbol)>> {
        let elements = self.elements()?;
        let Some(element_type) = ty.required().element().filter(|_| matches!(self, Symbol::Guarded(_))) else {
            return Ok(elements);
        };
        let mut items = vec![(Diagram::EMPTY, Symbol::nothing()); elements.len()];
        let mut lengths = vec![Diagram::FULL];
        for (guard, element) in &elements {
            for ((present, item), length) in items.iter_mut().zip(&lengths) {
                let here = length.and(guard)?;
                *item = Symbol::choose(&here, element, item, element_type)?;
                present.add(&here)?;
            }
            lengths = count(lengths, guard, usize::MAX)?;
        }
        items.retain(|(present, _)| !present.is_empty());
        Ok(items)
    }

    pub(crate) fn part(&self, index: usize) -> Result<Symbol> {
        let part = match self {
            Symbol::Known(whole) => whole.parts().get(index).cloned().map(Symbol::Known),
            Symbol::Parts(parts) => parts.get(index).cloned(),
            _ => self.elements()?.into_iter().nth(index).map(|(_, part)| part),
        };
        Ok(part.unwrap_or_else(Symbol::nothing))
    }

    pub(crate) fn is_nothing(&self) -> bool {
        matches!(self, Symbol::Cases(cases) if cases.is_empty())
    }

    /// `then` where the condition holds, and `otherwise` elsewhere.
    pub(crate) fn choose(condition: &Diagram, then: &Symbol, otherwise: &Symbol, ty: &Type) -> Result<Symbol> {
        if condition.is_empty() || then.is_nothing() {
            return Ok(otherwise.clone());
        }
        if condition.is_full() || otherwise.is_nothing() || then.known().is_some() && then.known() == otherwise.known()
        {
            return Ok(then.clone());
        }
        let either = |then: Cases, otherwise: Cases| {
            let sides = [(then, condition.clone()), (otherwise, !condition)].into_iter();
            let cases =
                sides.flat_map(|(cases, side)| cases.into_iter().map(move |(it, own)| Ok((it, own.and(&side)?))));
            cases.collect::<Result<Cases>>()
        };
        match ty {
            Type::Bool => Ok(condition.choose(&then.truth(), &otherwise.truth())?.into()),
            Type::Optional(inner) => {
                let (then, otherwise) = (then.required(), otherwise.required());
                let value = Symbol::choose(condition, &then.1, &otherwise.1, inner)?;
                Ok(Symbol::maybe(condition.choose(&then.0, &otherwise.0)?, value))
            }
            Type::Set(_) => Symbol::set(either(then.members()?, otherwise.members()?)?),
            Type::Tuple(_) | Type::Record(_) | Type::Array(..) | Type::List(..) => {
                let pairs = Symbol::paired(then, otherwise, ty)?.into_iter().zip(ty.types_of_parts());
                let chosen = pairs.map(|([then, otherwise], ty)| {
                    Ok((
                        condition.choose(&then.0, &otherwise.0)?,
                        Symbol::choose(condition, &then.1, &otherwise.1, ty)?,
                    ))
                });
                chosen.collect::<Result<_>>().map(Symbol::list)
            }
            _ => match Word::pair(then, otherwise)? {
                Some((then, otherwise)) => Word::choose(condition, &then, &otherwise).map(Symbol::Word),
                None => Symbol::one_of(either(then.cases()?, otherwise.cases()?)?),
            },
        }
    }

    /// The parts of two values, index by index.
    fn paired(left: &Symbol, right: &Symbol, ty: &Type) -> Result<Vec<[(Diagram, Symbol); 2]>> {
        let sides = [left.indexed(ty)?, right.indexed(ty)?];
        let at = |side: &Vec<_>, index: usize| side.get(index).cloned().unwrap_or((Diagram::EMPTY, Symbol::nothing()));
        Ok((0..sides[0].len().max(sides[1].len())).map(|index| sides.each_ref().map(|side| at(side, index))).collect())
    }

    /// Where two values of one shape are equal.
    pub(crate) fn equals(&self, other: &Symbol, ty: &Type) -> Result<Diagram> {
        if let (Some(left), Some(right)) = (self.known(), other.known()) {
            return Ok((left == right).into());
        }
        let agree = |left: (Diagram, Symbol), right: (Diagram, Symbol), ty| {
            if left.0.is_empty() || right.0.is_empty() {
                return left.0.iff(&right.0);
            }
            left.0.choose(&right.0.and(&left.1.equals(&right.1, ty)?)?, &!&right.0)
        };
        let (left, right) = (self.required(), other.required());
        match ty.required() {
            ty if !left.0.is_full() || !right.0.is_full() => agree(left, right, ty),
            Type::Bool => self.truth().iff(&other.truth()),
            Type::Set(_) => {
                let mut differences: BTreeMap<_, _> = self.members()?.into_iter().collect();
                for (member, place) in other.members()? {
                    let difference = differences.entry(member).or_insert(Diagram::EMPTY);
                    *difference = difference.xor(&place)?;
                }
                Diagram::any(differences.into_values()).map(|differs| !differs)
            }
            ty @ (Type::Tuple(_) | Type::Record(_) | Type::Array(..) | Type::List(..)) => {
                let pairs = Symbol::paired(self, other, ty)?.into_iter().zip(ty.types_of_parts());
                Diagram::all(pairs.map(|([left, right], ty)| agree(left, right, ty)).collect::<Result<Vec<_>>>()?)
            }
            _ => match (self, other, Word::pair(self, other)?) {
                (.., Some((left, right))) => left.equals(&right),
                (Symbol::Word(word), Symbol::Known(value), _) | (Symbol::Known(value), Symbol::Word(word), _) => {
                    word.equals(&Word::constant(value.int()))
                }
                _ => {
                    let right: BTreeMap<_, _> = other.cases()?.into_iter().collect();
                    let both =
                        self.cases()?.into_iter().filter_map(|(value, place)| Some(place.and(right.get(&value)?)));
                    Diagram::any(both.collect::<Result<Vec<_>>>()?)
                }
            },
        }
    }

    /// Appends conditions that all agree in two states just if the value does.
    pub fn features(&self, ty: &Type, features: &mut Vec<Diagram>) -> Result<()> {
        let under = |(present, inner): (Diagram, Symbol), ty, features: &mut Vec<Diagram>| -> Result<()> {
            let first = features.len();
            inner.features(ty, features)?;
            if !present.is_full() {
                features[first..].iter_mut().try_for_each(|feature| feature.and(&present).map(|it| *feature = it))?;
                features.push(present);
            }
            Ok(())
        };
        match (self, ty.required()) {
            (Symbol::Known(_), _) => {}
            (Symbol::Truth(truth), _) => features.push(truth.clone()),
            (Symbol::Word(word), _) => features.extend(word.digits.iter().cloned()),
            (Symbol::Cases(cases), _) => features.extend(Word::numbering(cases.iter().map(|case| &case.1))?),
            (Symbol::Maybe(..), ty) => under(self.required(), ty, features)?,
            (Symbol::Guarded(members), Type::Set(_)) => features.extend(members.iter().map(|member| member.0.clone())),
            (_, ty) => {
                let mut parts = self.indexed(ty)?.into_iter().zip(ty.types_of_parts());
                parts.try_for_each(|(part, ty)| under(part, ty, features))?;
            }
        }
        Ok(())
    }
}
