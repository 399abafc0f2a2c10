//! Reads expressions as types.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, ExprKind as K};
use ludex_ir::{Expr, ExprKind, MAX_STATE_BITS, Record, Type, Value, with_stack};

use super::{Checked, Elaborator, Unchecked};
use crate::code::is_static;
use crate::names::{Binding, Scope};
use crate::types::{is_larger, shown};

/// The most parts that a type may have. With names, a few lines can double a type again and again, and every pass walks
/// it in full.
const MAX_TYPE_PARTS: usize = 10_000;

/// The type whose values this expression lists, if it is a constant range or a type.
pub(super) fn type_listed(domain: &Expr) -> Option<Type> {
    let is_type = matches!(domain.kind, ExprKind::Every | ExprKind::Range(..)) && is_static(domain);
    domain.ty.element().filter(|_| is_type).cloned()
}

impl Elaborator<'_> {
    pub fn ty(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Type> {
        let ty = self.type_or_size(syntax, false, scope)?;
        self.require_small_type(&ty, syntax.span).map(|()| ty)
    }

    /// Fails if the type is too large to work with.
    pub fn require_small_type(&mut self, ty: &Type, span: Span) -> Checked<()> {
        let mut parts_left = MAX_TYPE_PARTS;
        let depth = ast::MAX_NESTING as usize;
        match is_larger(ty, &mut parts_left, depth) {
            true if parts_left == 0 => {
                self.too_large(span, format!("the type of this has more than the limit of {MAX_TYPE_PARTS} parts"))
            }
            true => self.too_large(span, format!("the type of this is nested deeper than the limit of {depth}")),
            false => Ok(()),
        }
    }

    pub fn too_large<T>(&mut self, span: Span, message: String) -> Checked<T> {
        if self.ir.unreached { Err(Unchecked::Pending) } else { self.fail(Diagnostic::limit(message).at(span)) }
    }

    /// A type. As an array's index, a number `n` may stand for `0..n`.
    fn type_or_size(&mut self, syntax: &ast::Expr, is_index: bool, scope: &Scope) -> Checked<Type> {
        with_stack(|| match &syntax.kind {
            K::Optional(inner) => Ok(self.ty(inner, scope)?.optional()),
            K::Range { end, .. } if matches!(end.kind, K::Optional(_)) => {
                self.advise(syntax.span, "this `?` applies only to the bound before it", "write it as in `(0..9)?`")
            }
            K::Tuple(parts) => {
                Ok(Type::Tuple(self.each(parts, |this, it| this.type_or_size(it, is_index, scope))?.into()))
            }
            K::Of(container, element) => self.container(container, element, scope),
            K::Index(word, _) if [Some("array"), Some("list")].contains(&self.word(word, scope)) => {
                self.advise(syntax.span, "this type lacks its elements", "write it as in `array[3] of bool`")
            }
            K::Index(element, _) if matches!(self.word(element, scope), Some("bool" | "int" | "player")) => {
                self.advise(syntax.span, "a type has no index", "an array's type is written `array[3] of bool`")
            }
            _ => match self.operand(syntax, scope)? {
                Binding::Type(ty) => Ok(ty),
                binding => {
                    let value = self.use_binding(binding, syntax, scope)?;
                    self.type_of_value(value, is_index)
                }
            },
        })
    }

    fn type_of_value(&mut self, value: Expr, is_index: bool) -> Checked<Type> {
        let span = value.span;
        match (type_listed(&value), &value.kind, &value.ty) {
            (Some(ty), ..) => Ok(ty),
            (_, ExprKind::Range(first, last), _) => {
                let what = "a bound of a type";
                Ok(Type::int(self.known(first, what)?.int(), self.known(last, what)?.int()))
            }
            (_, _, Type::Int(_)) if is_index => Ok(Type::int(0, self.size(&value, "the size of an array")? as i64 - 1)),
            (_, _, Type::Int(_)) => self.advise(span, "expected a type, found a number", "a range is a type: `0..=9`"),
            (_, _, ty) => {
                let examples = "types are written like `bool`, `0..9`, `player?` and `array[3] of bool`";
                self.advise(span, format!("expected a type, found a value of type {}", shown(ty)), examples)
            }
        }
    }

    fn size(&mut self, size: &Expr, what: &str) -> Checked<usize> {
        match self.known(size, what)? {
            Value::Int(count @ 0..) => usize::try_from(count)
                .or_else(|_| self.too_large(size.span, format!("{what} is more than the limit of {}", usize::MAX))),
            _ if self.ir.unreached => Err(Unchecked::Pending),
            other => self.error(size.span, format!("{what} cannot be negative, but this is {}", other.int())),
        }
    }

    /// Checks `set of T`, `list[n] of T` or `array[I] of T`. The word before `of` is a keyword there, whatever else it
    /// names.
    fn container(&mut self, container: &ast::Expr, element: &ast::Expr, scope: &Scope) -> Checked<Type> {
        let (word, sizes) = match &container.kind {
            K::Index(word, sizes) => (&**word, &sizes[..]),
            _ => (container, &[][..]),
        };
        let word = match &word.kind {
            K::Name(word) | K::Field(_, ast::Name { text: word, .. }) => &**word,
            _ => "",
        };
        let span = container.span.to(element.span);
        let element_type = self.ty(element, scope);
        match (word, sizes) {
            ("set", []) => Ok(Type::Set(self.counted(element_type?, "the elements of a set", span)?)),
            ("list", []) => Ok(Type::list(element_type?, None)),
            ("list", [size]) => {
                let size = self.expr_of(size, &Type::INT, scope)?;
                Ok(Type::list(element_type?, Some(self.size(&size, "the length of a list")?)))
            }
            ("array", [_, ..]) => {
                let mut axes = self.each(sizes, |this, axis| this.type_or_size(axis, true, scope))?;
                let index = if axes.len() == 1 { axes.remove(0) } else { Type::Tuple(axes.into()) };
                Ok(Type::Array(self.counted(index, "the index of an array", span)?, Arc::new(element_type?)))
            }
            _ => self.fail(
                Diagnostic::error("expected `array[...]`, `list[...]` or `set` before `of`")
                    .at(container.span)
                    .suggest(word, ["array", "list", "set"])
                    .note("write `array[3, 3] of bool`, `list[5] of Card` or `set of Card`"),
            ),
        }
    }

    /// Checks that a type is small enough to be the index of an array or the elements of a set.
    fn counted(&mut self, ty: Type, what: &str, span: Span) -> Checked<Arc<Type>> {
        match ty.count() {
            Some(count) if count <= MAX_STATE_BITS as u64 => Ok(Arc::new(ty)),
            _ if ty.is_finite() => {
                self.too_large(span, format!("{what} can take more than the size limit of {MAX_STATE_BITS} values"))
            }
            _ => {
                self.advise(span, format!("{what} must be of a finite type, not `{ty}`"), "use a range, such as `0..9`")
            }
        }
    }

    pub fn record(&mut self, definition: &ast::Definition, scope: &Scope) -> Checked<Type> {
        let fields = self.each(definition.parameters.iter().flatten(), |this, field| match field {
            ast::Parameter { pattern: ast::Pattern::Name(name), domain: Some(ty), default: None, .. } => {
                Ok((name.text.clone(), this.ty(ty, scope)?))
            }
            _ => {
                let example = "write it as in `record Piece(owner: player, size: 1..=3)`";
                this.advise(field.span, "a record's field has a name and a type, and nothing else", example)
            }
        })?;
        let (names, types) = fields.into_iter().unzip();
        Ok(Type::Record(Arc::new(Record { name: definition.name.text.clone(), names, types })))
    }
}
