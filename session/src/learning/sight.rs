//! The types of what players are shown of a game's secrets: their views, and the values that `reveal` gives them.

use std::hash::BuildHasher;
use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_ir::{
    Block, Expr, ExprKind, Function, Layout, Rules, Secrecy, StatementKind, Type, Variable, VariableId, with_stack,
};
use ludex_learning::{Feature, Perception, Sighting, ValueType};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::features::{of_value, of_variables};
use super::written::write_state;
use crate::percepts::{PerceptReader, value_of};

/// An observation has room for no more values that one step reveals to one player.
const MAX_REVEALED: usize = 64;

/// The type of a view or of a revealed value.
struct Shown {
    ty: Type,
    /// `None` if the type has too many values to lay out, as fractions do. The features then show a hash of the value.
    layout: Option<Layout>,
    features: Vec<Feature>,
}

impl Shown {
    /// `named` is the type with the names that its parts should have.
    fn boxed(name: &str, ty: &Type, named: Type) -> Box<dyn ValueType> {
        let variable = Variable { name: name.into(), ty: named, span: Span::NOWHERE };
        let (layout, features) = match ty.is_finite().then(|| of_value(variable)) {
            Some(Ok((layout, features))) => (Some(layout), features),
            _ => (None, vec![Feature::of_word(format!("{name}.hash"), 0, 1 << 32)]),
        };
        Box::new(Shown { ty: ty.clone(), layout, features })
    }
}

impl ValueType for Shown {
    fn name(&self) -> String {
        self.ty.to_string()
    }

    fn features(&self) -> &[Feature] {
        &self.features
    }

    fn pack(&self, spelled: &[u64]) -> Vec<u64> {
        let Some(layout) = &self.layout else { return vec![FxBuildHasher.hash_one(spelled)] };
        let mut packed = vec![0; layout.words()];
        layout.slot(VariableId(0)).write(&self.ty, &mut packed, 0, &value_of(&self.ty, spelled));
        packed
    }

    fn write(&self, spelled: &[u64]) -> String {
        value_of(&self.ty, spelled).write(&self.ty)
    }
}

/// The view of a player who has no `view` rule.
struct WholeState {
    rules: Arc<Rules>,
    features: Vec<Feature>,
}

impl ValueType for WholeState {
    fn name(&self) -> String {
        self.rules.name.clone()
    }

    fn features(&self) -> &[Feature] {
        &self.features
    }

    fn pack(&self, state: &[u64]) -> Vec<u64> {
        state.to_vec()
    }

    fn write(&self, state: &[u64]) -> String {
        let record = self.rules.repetitions.as_ref().and(state.last());
        write_state(&self.rules, state) + &record.map_or_else(String::new, |record| format!(", with record {record}"))
    }
}

pub(super) fn views(rules: &Arc<Rules>, is_swapped: bool) -> Result<Vec<Box<dyn ValueType>>, Diagnostic> {
    let ty = |view: &Option<Function>| match view {
        Some(Function { body, .. }) => Ok(Shown::boxed("view", &body.ty, with_names(rules, body))),
        None => {
            let features = of_variables(rules, |_| true, (0, ""))?;
            Ok(Box::new(WholeState { rules: rules.clone(), features }) as Box<dyn ValueType>)
        }
    };
    let mut types = rules.views.iter().flatten().map(ty).collect::<Result<Vec<_>, Diagnostic>>()?;
    if is_swapped {
        types.reverse();
    }
    Ok(types)
}

/// The type of a view. If that is a tuple, its parts are named after the variables that they lie in.
fn with_names(rules: &Rules, view: &Expr) -> Type {
    let (Type::Tuple(types), ExprKind::Build(parts)) = (&view.ty, &view.kind) else { return view.ty.clone() };
    let name = |(index, part): (usize, &Expr)| match part.root().kind {
        ExprKind::Variable(variable) => rules.variables[variable.0].name.clone(),
        _ => index.to_string().into(),
    };
    let names = parts.iter().enumerate().map(name).collect();
    Type::Record(Arc::new(ludex_ir::Record { name: "view".into(), names, types: types.to_vec() }))
}

pub(super) struct Percepts {
    reader: PerceptReader,
    revealed: Vec<Box<dyn ValueType>>,
    most_revealed: usize,
    has_public_chance: bool,
}

impl Percepts {
    pub fn new(rules: &Rules, is_swapped: bool) -> Percepts {
        let reader = PerceptReader::new(rules, is_swapped);
        let most = |block: &Block| most_revealed(block, &mut FxHashMap::default());
        let by =
            |chance| rules.moves.iter().filter(|rule| rule.chance == chance).map(|rule| most(&rule.body.body)).max();
        let movers = if rules.info().simultaneous { rules.players.members.len() } else { 1 };
        let by_players =
            movers * by(false).unwrap_or(0) + rules.resolve.as_ref().map_or(0, |resolve| most(&resolve.body));
        Percepts {
            revealed: reader.types.iter().map(|ty| Shown::boxed("", ty, ty.clone())).collect(),
            reader,
            most_revealed: by_players.max(by(true).unwrap_or(0)).min(MAX_REVEALED),
            has_public_chance: rules.moves.iter().any(|rule| rule.chance && rule.secrecy == Secrecy::Public),
        }
    }
}

impl Perception for Percepts {
    fn sightings<'w>(&self, percept: &'w [u64]) -> Vec<Sighting<'w>> {
        self.reader.sightings(percept)
    }

    fn revealed(&self) -> &[Box<dyn ValueType>] {
        &self.revealed
    }

    fn most_revealed(&self) -> usize {
        self.most_revealed
    }

    fn has_public_chance(&self) -> bool {
        self.has_public_chance
    }
}

/// A bound on the `reveal`s that a block runs, up to [`MAX_REVEALED`]. `known` holds those of procedures.
fn most_revealed(block: &Block, known: &mut FxHashMap<usize, usize>) -> usize {
    let rounds = |domain: &Type| match domain {
        Type::List(_, Some(capacity)) => Some(*capacity as u64),
        Type::Array(index, _) | Type::Set(index) => index.count(),
        _ => None,
    };
    let most = block.iter().map(|statement| match &statement.kind {
        StatementKind::Reveal(..) => 1,
        StatementKind::If(_, then, otherwise) => most_revealed(then, known).max(most_revealed(otherwise, known)),
        StatementKind::For(_, domain, body) => {
            most_revealed(body, known) * rounds(&domain.ty).unwrap_or(u64::MAX).min(MAX_REVEALED as u64) as usize
        }
        StatementKind::While(_, body) => most_revealed(body, known) * MAX_REVEALED,
        StatementKind::Run(callee, _) => known.get(&callee.identity()).copied().unwrap_or_else(|| {
            // A procedure that calls itself meets this entry.
            known.insert(callee.identity(), MAX_REVEALED);
            let most = with_stack(|| most_revealed(&callee.function().body, known));
            known.insert(callee.identity(), most);
            most
        }),
        _ => 0,
    });
    most.sum::<usize>().min(MAX_REVEALED)
}
