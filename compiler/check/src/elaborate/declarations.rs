//! Works out what a name means, checking its declaration the first time that it is needed.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, DefinitionKind, ExprKind as K};
use ludex_grammar::visit::Visitor;
use ludex_ir::{Callee, Expr, ExprKind, with_stack};

use super::{Checked, Elaborator, Role, Setting, Stop};
use crate::built_ins::Kind;
use crate::code;
use crate::compiler::MAX_ERRORS;
use crate::names::{Binding, Constants, Declaration, Entry, Found, Lambda, Mentions, Namespace, Routine, Scope};

impl Elaborator<'_> {
    /// What an expression stands for, where that may be a function, a type or a game as well as a value.
    pub fn operand(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Binding> {
        let span = syntax.span;
        match &syntax.kind {
            K::Name(name) => self.resolve(scope.find(name), name, span, scope),
            K::Field(base, name) if self.word(base, scope) == Some("std") => {
                self.resolve(scope.find_standard(&name.text), &name.text, name.span, scope)
            }
            K::Field(base, name) => {
                let whole = self.value(base, scope)?;
                self.member(whole, name, None, span, scope).map(Binding::Value)
            }
            K::Function(pattern, body) => Ok(Binding::Lambda(lambda(pattern, body, syntax, scope))),
            K::Optional(_) | K::Of(..) => self.ty(syntax, scope).map(Binding::Type),
            _ => self.expr(syntax, scope).map(Binding::Value),
        }
    }

    /// The built-in word that this expression is, if any.
    pub fn word(&self, syntax: &ast::Expr, scope: &Scope) -> Option<&'static str> {
        match if let K::Name(name) = &syntax.kind { scope.find(name) } else { None } {
            Some(Found::BuiltIn(built_in)) => Some(built_in.name),
            _ => None,
        }
    }

    /// Every use of a name passes through here.
    fn resolve(&mut self, found: Option<Found>, name: &str, span: Span, scope: &Scope) -> Checked<Binding> {
        let binding = match found {
            Some(Found::Local(_, binding)) => binding.clone(),
            Some(Found::Declared(home, entry)) => self.meaning(home, entry)?,
            Some(Found::Move(name)) => Binding::Move(name),
            Some(Found::BuiltIn(built_in)) => match built_in.kind {
                Kind::Type(ty) => Binding::Type(ty(self, span)?),
                _ => Binding::BuiltIn(built_in),
            },
            Some(Found::Ambiguous(one, another)) => {
                let error = Diagnostic::error(format!("two imports declare `{name}`")).at(span);
                return self.fail(error.label(one, "here").label(another, "and here"));
            }
            // Looking for a near miss reads every name, which is wasted on an error that will not be shown.
            None if self.blamed.contains(&span) || self.errors.len() >= MAX_ERRORS => return Err(Stop::Reported),
            None => return self.fail(scope.unknown(name, span, &[])),
        };
        self.observe_binding(span, &binding);
        Ok(match binding {
            Binding::Broken => return Err(Stop::Reported),
            Binding::Value(value) => Binding::Value(Expr { span, ..value }),
            Binding::Mutable(value) => Binding::Mutable(Expr { span, ..value }),
            Binding::Delayed(value) => Binding::Delayed(Expr { span, ..value }),
            other => other,
        })
    }

    pub fn meaning(&mut self, home: &Arc<Namespace>, entry: &Arc<Entry>) -> Checked<Binding> {
        let routine = |definition: &Arc<ast::Definition>, is_coin| {
            Ok(Binding::Routine(Routine { definition: definition.clone(), home: Scope::of(home), is_coin }))
        };
        match (&entry.declaration, entry.meaning.get()) {
            (_, Some(known)) => return Ok(known.clone()),
            (Declaration::Game(game), _) => return Ok(Binding::Game(game.clone(), home.clone())),
            (Declaration::Coin(definition), _) => return routine(definition, true),
            (Declaration::Definition(definition), _) if !is_type(definition) => return routine(definition, false),
            _ => {}
        }
        let address = Arc::as_ptr(entry) as usize;
        if self.broken.contains_key(&address) {
            return Err(Stop::Reported);
        }
        if let Some(&start) = self.resolving.1.get(&address) {
            return self.fail(cycle(&self.resolving.0[start..]));
        }
        self.resolving.1.insert(address, self.resolving.0.len());
        self.resolving.0.push(entry.clone());
        let game = home.stage.as_ref().map(|_| home);
        let setting = Setting::new(game, if game.is_some() { Role::Rule } else { Role::Query });
        let meaning = self.in_setting(setting, |this| with_stack(|| this.work_out(home, entry)));
        self.resolving.0.pop();
        self.resolving.1.remove(&address);
        match meaning {
            Ok(meaning) => Ok(entry.meaning.get_or_init(|| meaning).clone()),
            Err(stop) => {
                self.broken.insert(address, entry.clone());
                if stop == Stop::Pending { self.fail(cycle(std::slice::from_ref(entry))) } else { Err(stop) }
            }
        }
    }

    fn work_out(&mut self, home: &Arc<Namespace>, entry: &Entry) -> Checked<Binding> {
        self.poll()?;
        let scope = &Scope::of(home);
        match &entry.declaration {
            Declaration::Definition(definition) => match (&definition.kind, &definition.parameters) {
                (DefinitionKind::Type(ty), None) => self.ty(ty, scope).map(Binding::Type),
                (DefinitionKind::Type(_), Some(_)) => {
                    self.advise(entry.span, "a type has no parameters", "write it as in `type Cell = (0..3, 0..3)`")
                }
                _ => self.record(definition, scope).map(Binding::Type),
            },
            Declaration::Constant(constants) => self.named_constant(constants, &entry.name, scope),
            Declaration::Variable(id, ty) => {
                let ty = self.state_type(ty, entry, scope)?;
                Ok(Binding::Value(code::expr(ExprKind::Variable(*id), ty, entry.span)))
            }
            Declaration::Players(groups) => self.declare_players(groups, scope).map(Binding::Type),
            Declaration::Player(group) => self.player_group(home, *group, entry.span).map(Binding::Value),
            Declaration::Known | Declaration::Coin(_) | Declaration::Game(_) => Err(Stop::Reported),
        }
    }

    /// A result, such as that of `bisimilar`, is worked out where it is used.
    fn named_constant(&mut self, constants: &Constants, name: &str, scope: &Scope) -> Checked<Binding> {
        let binding = match self.closed(&constants.value, name, scope)? {
            Binding::Value(value) if !self.effects.of(&value).asks() => Binding::Value(self.made_static(value, name)?),
            other => other,
        };
        let mut bound = scope.clone();
        self.bind(&constants.pattern, binding, &mut bound)?;
        bound.local(name).map(|(_, binding)| binding.clone()).ok_or(Stop::Reported)
    }

    /// What an expression outside any function stands for. A value can be used in any frame.
    pub fn closed(&mut self, syntax: &ast::Expr, name: &str, scope: &Scope) -> Checked<Binding> {
        let mut other = None;
        let function = self.function(name, syntax.span, &[], |this| match this.argument(syntax, scope)? {
            Binding::Value(value) => Ok(value),
            binding => {
                other = Some(binding);
                Ok(code::truth(false, syntax.span))
            }
        })?;
        Ok(other.unwrap_or_else(|| Binding::Value(code::invoke(&Callee::new(function), syntax.span))))
    }

    /// Checks a declaration on its own, as far as that can be done without arguments.
    pub fn survey(&mut self, home: &Arc<Namespace>, entry: &Arc<Entry>) -> Checked<()> {
        match self.meaning(home, entry).inspect(|meaning| self.observe_binding(entry.span, meaning))? {
            Binding::Routine(routine) => self.survey_routine(&routine),
            Binding::Game(game, home) => self.survey_game(&game, &home),
            _ => Ok(()),
        }
    }
}

fn is_type(definition: &ast::Definition) -> bool {
    matches!(definition.kind, DefinitionKind::Type(_) | DefinitionKind::Record)
}

fn lambda(pattern: &ast::Pattern, body: &ast::Expr, whole: &ast::Expr, scope: &Scope) -> Lambda {
    let mut captured: Vec<(ast::Name, Binding)> = Vec::new();
    for mention in Mentions::of(whole, Mentions::expr).free {
        if let Some((name, binding)) = scope.local(&mention.text)
            && captured.iter().all(|(known, _)| known.text != name.text)
        {
            captured.push((name.clone(), binding.clone()));
        }
    }
    Lambda { source: Arc::new((pattern.clone(), body.clone())), home: scope.without_locals(), captured }
}

fn cycle(entries: &[Arc<Entry>]) -> Diagnostic {
    circular(entries.iter().map(|entry| (&*entry.name, entry.span)).collect())
}

/// The error for declarations of which each needs the next, and the last the first.
pub(super) fn circular(steps: Vec<(&str, Span)>) -> Diagnostic {
    /// A longer cycle is cut short.
    const MAX_SHOWN: usize = 8;
    let error = Diagnostic::error(format!("`{}` is defined in terms of itself", steps[0].0));
    let needs = steps.iter().zip(steps.iter().cycle().skip(1)).take(MAX_SHOWN);
    needs.fold(error, |error, ((_, span), (next, _))| error.label(*span, format!("this needs `{next}`")))
}
