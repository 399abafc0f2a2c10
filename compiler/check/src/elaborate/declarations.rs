//! Works out what a name means, checking its declaration the first time that it is needed.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, DefinitionKind, ExprKind as K};
use ludex_grammar::visit::Visitor;
use ludex_ir::{Callee, Expr, ExprKind, with_stack};

use super::{Checked, Elaborator, Role, Setting, Unchecked};
use crate::built_ins::Kind;
use crate::code;
use crate::games;
use crate::names::{
    Binding, Constants, Declaration, Entry, Found, Lambda, Mentions, Namespace, Routine, Scope, circular,
};

impl Elaborator<'_> {
    /// What an expression stands for, where that may be a function, a type or a game as well as a value.
    pub fn operand(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Binding> {
        let span = syntax.span;
        match &syntax.kind {
            K::Name(name) => self.resolve(scope.find(name), name, span, scope),
            K::Field(base, name) if self.word(base, scope) == Some("std") => {
                self.resolve(scope.find_standard(&name.text), &name.text, name.span, scope)
            }
            K::Field(base, name) if let Some(names) = games::operand_named(base, scope) => {
                self.name_in_operand(&names, name)
            }
            K::Field(base, name) => {
                let whole = self.value(base, scope)?;
                self.member(whole, name, None, span, scope).map(Binding::Value)
            }
            K::Function(pattern, body) => {
                self.warn_if_state_is_hidden(&pattern.names(), scope);
                Ok(Binding::Lambda(lambda(pattern, body, syntax, scope)))
            }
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
            None if self.errors.has_one_at(span) || self.errors.is_full() => return Err(Unchecked::Reported),
            None => return self.fail(scope.unknown(name, span, &[])),
        };
        let binding = if let Binding::Letter(kind) = binding { self.letter(kind, name, span)? } else { binding };
        self.observed.record_binding(span, &binding);
        Ok(match binding {
            Binding::Broken => return Err(Unchecked::Reported),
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
        if self.resolution.has_failed(entry) {
            return Err(Unchecked::Reported);
        }
        self.resolution.begin(entry).or_else(|cycle| self.fail(cycle))?;
        let game = home.summary.as_ref().map(|_| home);
        let setting = Setting::new(game, if game.is_some() { Role::Rule } else { Role::Query });
        let meaning = self.in_setting(setting, |this| with_stack(|| this.check_declaration(home, entry)));
        self.resolution.end(meaning.is_err());
        match meaning {
            Ok(meaning) => Ok(entry.meaning.get_or_init(|| meaning).clone()),
            Err(Unchecked::Pending) => self.fail(circular(vec![(&entry.name, entry.span)])),
            Err(stop) => Err(stop),
        }
    }

    fn check_declaration(&mut self, home: &Arc<Namespace>, entry: &Entry) -> Checked<Binding> {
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
                let ty = games::state_type(self, ty, entry, scope)?;
                Ok(Binding::Value(code::expr(ExprKind::Variable(*id), ty, entry.span)))
            }
            Declaration::Players(groups) => games::declare_players(self, groups, scope).map(Binding::Type),
            Declaration::Player(group) => games::player_group(self, home, *group, entry.span).map(Binding::Value),
            Declaration::Known | Declaration::Coin(_) | Declaration::Game(_) => Err(Unchecked::Reported),
        }
    }

    /// The value of a name from a file's `let`. One that needs an analysis, such as `bisimilar`, is computed where it
    /// is used.
    fn named_constant(&mut self, constants: &Constants, name: &str, scope: &Scope) -> Checked<Binding> {
        let models = games::all_models_if_lettered(scope);
        let setting = Setting::new(models.as_ref(), Role::Query);
        let binding = match self.in_setting(setting, |this| this.closed(&constants.value, name, scope))? {
            Binding::Value(value)
                if models.is_some()
                    && let Some(definition) =
                        games::as_definition(&constants.pattern, &constants.value, &value, scope) =>
            {
                return Ok(definition);
            }
            Binding::Value(value) if !self.ir.effects.of(&value).asks() => {
                Binding::Value(self.require_constant(value, name)?)
            }
            other => other,
        };
        let mut bound = scope.clone();
        self.bind(&constants.pattern, binding, &mut bound)?;
        bound.local(name).map(|(_, binding)| binding.clone()).ok_or(Unchecked::Reported)
    }

    /// Checks an expression that reads no locals. If it is a value, the result can be used inside any function.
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
    pub fn check_alone(&mut self, home: &Arc<Namespace>, entry: &Arc<Entry>) -> Checked<()> {
        match self.meaning(home, entry).inspect(|meaning| self.observed.record_binding(entry.span, meaning))? {
            Binding::Routine(routine) => self.check_routine_alone(&routine),
            Binding::Game(game, home) => games::check_game_alone(self, &game, &home),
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
