//! The names that a game gives its moves and values in pictures, by definitions called `label_MOVE` and `show_VARIABLE`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use ludex_check::{Compiler, Environment, Query};
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::Oracle;
use ludex_game::{Move, Result};
use ludex_ir::{Type, Value};
use ludex_pictures::ShownMove;
use ludex_query::EvaluationPoint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::describe::plain;
use super::{DrawingBuilder, UpdateStage};
use crate::{GameInUse, Outcome, Session};

/// A record with more values than this gets no symbols in a terminal.
const MAX_SYMBOLS: u64 = 256;

/// Compiles each call of such a definition once.
pub struct Labels {
    environment: Environment,
    compiler: RefCell<Compiler>,
    /// By their source text.
    calls: RefCell<FxHashMap<String, CompiledLabel>>,
    /// The definitions that have failed, each of which is warned of once.
    failed: RefCell<FxHashSet<String>>,
}

enum CompiledLabel {
    /// The same at every position. It is `None` where the plain name stands.
    Constant(Option<String>),
    DependsOnPosition(Query),
}

impl Labels {
    pub fn new(environment: Environment, compiler: Compiler) -> Labels {
        Labels { environment, compiler: RefCell::new(compiler), calls: RefCell::default(), failed: RefCell::default() }
    }

    /// What `label_MOVE` calls a move, which is given as source text.
    pub fn of_move(&self, in_use: &GameInUse, written: &str, at: Option<EvaluationPoint>) -> Result<Option<String>> {
        let (name, arguments) = written.split_at(written.find('(').unwrap_or(written.len()));
        self.call(in_use, &format!("label_{name}"), arguments, at)
    }

    /// What `show_VARIABLE` calls one value, which is given as source text.
    pub fn of_value(
        &self,
        in_use: &GameInUse,
        variable: &str,
        written: &str,
        at: Option<EvaluationPoint>,
    ) -> Result<Option<String>> {
        self.call(in_use, &format!("show_{variable}"), &format!("({written})"), at)
    }

    /// The text that a definition gives. There is none if it is missing, if it fails, or if it gives something else
    /// than text, as it may where a game uses the name for another purpose. Without a position, only constants count.
    fn call(
        &self,
        in_use: &GameInUse,
        definition: &str,
        arguments: &str,
        at: Option<EvaluationPoint>,
    ) -> Result<Option<String>> {
        let Labels { environment, compiler, calls, failed } = self;
        // A name without a span is a move or a built-in, and no definition.
        let Some(declared) = environment.describe(definition).filter(|it| it.span != Span::NOWHERE) else {
            return Ok(None);
        };
        let source = format!("{definition}{arguments}");
        let warn = |cause: &str| {
            if failed.borrow_mut().insert(definition.to_owned()) {
                let warning =
                    Diagnostic::warning(format!("the picture keeps the plain name, because `{source}` fails"));
                in_use.context.listener.warn(&warning.at(declared.span).note(cause));
            }
        };
        let evaluate = |query: &Query| match in_use.evaluator().value(query, at) {
            Ok(Value::None) => Ok(None),
            Ok(value) => Ok(Some(as_words(&value, query.ty()))),
            Err(error) if error.is_fault() => {
                warn(&error.into_diagnostic().message);
                Ok(None)
            }
            Err(error) => Err(error),
        };
        let mut calls = calls.borrow_mut();
        if !calls.contains_key(&source) {
            let compiled = compile(&mut compiler.borrow_mut(), environment, &source);
            let call = match compiled {
                Ok(query) if !has_text(query.ty()) => CompiledLabel::Constant(None),
                Ok(query) if query.needs_position() => CompiledLabel::DependsOnPosition(query),
                Ok(query) => CompiledLabel::Constant(evaluate(&query)?),
                Err(errors) => {
                    errors.iter().for_each(|error| warn(&error.message));
                    CompiledLabel::Constant(None)
                }
            };
            calls.insert(source.clone(), call);
        }
        match &calls[&source] {
            CompiledLabel::Constant(text) => Ok(text.clone()),
            CompiledLabel::DependsOnPosition(_) if at.is_none() => Ok(None),
            CompiledLabel::DependsOnPosition(query) => evaluate(query),
        }
    }
}

impl Session {
    /// What `show_VARIABLE` calls each record that an array may hold, by the variable's name and the record's source
    /// text. A terminal draws boards with these, since records written in full make them too wide.
    pub fn piece_symbols(&self) -> Outcome<BTreeMap<(String, String), String>> {
        let (in_use, environment) = (self.in_use()?, &self.state.environment);
        let mut compiler = Compiler::new(self.context.limits.clone());
        let mut symbols = BTreeMap::new();
        for variable in in_use.instance.rules().iter().flat_map(|rules| &rules.variables) {
            let definition = format!("show_{}", variable.name);
            let (Type::Array(_, element), Some(_)) = (&variable.ty, environment.describe(&definition)) else {
                continue;
            };
            let (ty @ Type::Record(_), Some(count @ ..=MAX_SYMBOLS)) = (element.required(), element.required().count())
            else {
                continue;
            };
            for written in (0..count).map(|ordinal| ty.value_at(ordinal).write(ty)) {
                // Where the definition gives no constant text, the plain name stands.
                if let Ok(query) = compile(&mut compiler, environment, &format!("{definition}({written})"))
                    && has_text(query.ty())
                    && let Ok(value @ (Value::Text(_) | Value::Parts(_))) = in_use.evaluator().value(&query, None)
                {
                    symbols.insert((variable.name.to_string(), written), as_words(&value, query.ty()));
                }
            }
        }
        Ok(symbols)
    }
}

fn compile(compiler: &mut Compiler, environment: &Environment, call: &str) -> Result<Query, Vec<Diagnostic>> {
    compiler.query(environment, &ludex_grammar::parse_expression(Span::NOWHERE.file, call)?)
}

impl DrawingBuilder<'_> {
    /// A move by the name that it has at this position.
    pub(super) fn show_move(&self, at: &UpdateStage, state: &[u64], made: Move) -> Result<ShownMove> {
        let written = at.checker.game().write_move(made);
        let source = plain(&written);
        let label = self.labels.of_move(self.in_use, &written, Some((state, &at.checker)))?;
        Ok(match label.filter(|label| *label != source) {
            Some(name) => ShownMove { name, source: Some(source), ..ShownMove::default() },
            None => ShownMove { name: source, ..ShownMove::default() },
        })
    }

    /// What `show_VARIABLE` calls one value, which is given as source text.
    pub(super) fn symbol(
        &self,
        variable: &str,
        written: &str,
        at: &UpdateStage,
        state: &[u64],
    ) -> Result<Option<String>> {
        self.labels.of_value(self.in_use, variable, written, Some((state, &at.checker)))
    }

    /// The value of a variable or of a part of it. An array or a set is shown element by element.
    pub(super) fn show_value(
        &self,
        variable: &str,
        value: &Value,
        ty: &Type,
        at: &UpdateStage,
        state: &[u64],
    ) -> Result<String> {
        if *value == Value::None || self.labels.environment.describe(&format!("show_{variable}")).is_none() {
            return Ok(plain(&value.write(ty)));
        }
        if let Some(element) = ty.required().element() {
            let parts = value.parts().iter().map(|part| self.show_value(variable, part, element, at, state));
            return Ok(format!("[{}]", parts.collect::<Result<Vec<_>>>()?.join(", ")));
        }
        let written = value.write(ty);
        Ok(self.symbol(variable, &written, at, state)?.unwrap_or_else(|| plain(&written)))
    }
}

fn has_text(ty: &Type) -> bool {
    match ty.required() {
        Type::Tuple(parts) => parts.iter().any(has_text),
        ty => *ty == Type::Text,
    }
}

/// Text without its quotes, and the parts of a tuple with spaces between them.
fn as_words(value: &Value, ty: &Type) -> String {
    match (value, ty.required()) {
        (Value::Text(text), _) => text.to_string(),
        (Value::Parts(parts), Type::Tuple(types)) if has_text(ty) => {
            parts.iter().zip(types.iter()).map(|(part, ty)| as_words(part, ty)).collect::<Vec<_>>().join(" ")
        }
        _ => plain(&value.write(ty)),
    }
}
