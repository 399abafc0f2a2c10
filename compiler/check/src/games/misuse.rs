//! Finds what is well typed but out of place in a game's rules, and what probably means something else.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_ir::{
    Comparison, Expr, ExprKind, Fragment, Function, MoveRule, Rules, Secrecy, Statement, StatementKind as S, Turns,
    Value, VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{same, value_of};

fn bodies<'r>(moves: impl Iterator<Item = &'r MoveRule>) -> impl Iterator<Item = Fragment<'r>> {
    moves.flat_map(|rule| Fragment::block(&rule.body.body))
}

fn statements<'r>(roots: impl Iterator<Item = Fragment<'r>>) -> impl Iterator<Item = &'r Statement> {
    Fragment::reachable(roots)
        .filter_map(|node| if let Fragment::Statement(statement) = node { Some(statement) } else { None })
}

fn exprs<'r>(roots: impl Iterator<Item = Fragment<'r>>) -> impl Iterator<Item = &'r Expr> {
    Fragment::reachable(roots).filter_map(|node| if let Fragment::Expr(expr) = node { Some(expr) } else { None })
}

fn root(function: &Function) -> Fragment<'_> {
    Fragment::Expr(&function.body)
}

pub(super) fn errors(rules: &Rules, is_model: bool) -> Vec<Diagnostic> {
    let turns = if let Turns::Rule(rule) = &rules.turns { Some(rule) } else { None };
    let resolve = || rules.resolve.iter().flat_map(|resolve| Fragment::block(&resolve.body));
    let steps = || bodies(rules.moves.iter()).chain(resolve());
    let headers = rules.moves.iter().flat_map(|rule| {
        [&rule.by, &rule.guard, &rule.weight].into_iter().flatten().chain(rule.parameters.iter().map(|it| &it.domain))
    });
    let mut errors = Vec::new();
    let mut refuse =
        |span: Span, message: &str, note: &str| errors.push(Diagnostic::error(message).at(span).note(note));
    for stuck in exprs(headers.chain(turns).map(root).chain(steps())).filter(|it| matches!(it.kind, ExprKind::Stuck)) {
        refuse(
            stuck.span,
            "`stuck` depends on the moves, so the moves cannot use it",
            "it is for `end when`, `win` and `payoff`",
        );
    }
    for mover in exprs(turns.into_iter().map(root)).filter(|expr| matches!(expr.kind, ExprKind::Mover)) {
        refuse(
            mover.span,
            "`turns` says who `mover` is, so it cannot use it",
            "keep the turn in a variable: `var actor: player = ...`",
        );
    }
    let arguments = exprs(rules.code()).filter_map(|expr| match &expr.kind {
        ExprKind::Repetitions(argument) => argument.defined().map(root),
        _ => None,
    });
    for inner in exprs(arguments).filter(|it| matches!(it.kind, ExprKind::Stuck | ExprKind::Repetitions(_))) {
        refuse(
            inner.span,
            "this cannot stand in the argument of `repetitions`",
            "that may use only the state, `mover` and constants",
        );
    }
    let has_views = rules.views.is_some() && !is_model;
    for statement in statements(steps()) {
        match statement.kind {
            S::Again if turns.is_some() => {
                refuse(statement.span, "`again()` is for games without `turns`", "let `turns` say who moves next")
            }
            S::Reveal(..) if has_views => {
                refuse(statement.span, "a game with `view` cannot use `reveal`", "`view` alone says what a player sees")
            }
            _ => {}
        }
    }
    for rule in rules.moves.iter().filter(|rule| has_views && rule.secrecy != Secrecy::Public) {
        refuse(
            rule.span,
            "a game with `view` has no `secret` or `silent` moves",
            "`view` alone says what a player sees",
        );
    }
    for require in statements(resolve()).filter(|statement| matches!(statement.kind, S::Require(_))) {
        refuse(
            require.span,
            "`resolve` cannot use `require`",
            "it runs after the moves are made, when none can be refused",
        );
    }
    if turns.and_then(|turns| value_of(&turns.body)).is_some_and(|who| who.players().len() > 1) {
        for require in statements(bodies(rules.moves.iter().filter(|rule| !rule.chance)))
            .filter(|it| matches!(it.kind, S::Require(_)))
        {
            refuse(require.span, "a simultaneous move cannot use `require`", "put the condition after `when`");
        }
    }
    errors
}

/// The place of the first `earn` that a step can reach.
pub(super) fn first_earning(rules: &Rules) -> Option<Span> {
    statements(rules.code()).filter(|statement| matches!(statement.kind, S::Earn(..))).map(|earn| earn.span).min()
}

pub(super) fn warnings(rules: &Rules) -> Vec<Diagnostic> {
    let public = statements(bodies(rules.moves.iter().filter(|rule| rule.secrecy == Secrecy::Public)));
    let reveals = public.filter(|statement| matches!(statement.kind, S::Reveal(_, Some(_)))).map(|reveal| {
        let warning = Diagnostic::warning("`reveal ... to` stands in a public move, whose arguments everyone sees");
        warning.at(reveal.span).note("write `secret move` to hide them")
    });
    reveals.chain(if rules.info().simultaneous { races(rules) } else { Vec::new() }).collect()
}

/// A player confuses a silent event only with other silent ones, since those alone make them perceive nothing.
pub(super) fn lone_silent_event(events: &[MoveRule]) -> Option<Diagnostic> {
    let silent: Vec<_> = events.iter().filter(|event| event.secrecy == Secrecy::Silent).collect();
    let [only] = silent[..] else { return None };
    let message = format!("`{}` is the only silent event, so every player knows when it has happened", only.name);
    Some(
        Diagnostic::warning(message)
            .at(only.span)
            .note("to let them doubt it, add one that does nothing: `silent event nothing`"),
    )
}

/// Which part of a variable a body touches.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Element {
    OfMover,
    At(Value),
    Any,
}

/// The part of a variable that a move touches, and the only player who makes that move, if there is just one.
type Access = (Element, Option<i64>);

fn access(expr: &Expr) -> Option<(&Expr, VariableId, Element)> {
    match &expr.kind {
        ExprKind::Variable(variable) => Some((expr, *variable, Element::Any)),
        ExprKind::Index(whole, index) if matches!(whole.kind, ExprKind::Variable(_)) => {
            let is_mover = |index: &Expr| matches!(index.kind, ExprKind::Mover);
            let by_mover =
                is_mover(index) || matches!(&index.kind, ExprKind::Build(parts) if parts.iter().any(is_mover));
            let element =
                if by_mover { Element::OfMover } else { value_of(index).cloned().map_or(Element::Any, Element::At) };
            access(whole).map(|(named, variable, _)| (named, variable, element))
        }
        ExprKind::Index(whole, _) | ExprKind::Part(whole, _) => access(whole),
        _ => None,
    }
}

fn may_collide((read, reader): &Access, (written, writer): &Access) -> bool {
    let same_player = reader.is_some() && reader == writer;
    match (read, written) {
        (Element::OfMover, Element::OfMover) => false,
        (Element::At(read), Element::At(written)) => !same_player && read == written,
        _ => !same_player,
    }
}

/// The variables that one player's body reads while another's writes them in the same step.
fn races(rules: &Rules) -> Vec<Diagnostic> {
    let mut accesses: FxHashMap<VariableId, [FxHashMap<Access, Span>; 2]> = FxHashMap::default();
    for rule in rules.moves.iter().filter(|rule| !rule.chance) {
        let maker = rule.by.as_ref().and_then(|by| match &by.body.kind {
            ExprKind::Compare(Comparison::Equal, _, player) => value_of(player).map(Value::int),
            _ => None,
        });
        let mut seen: FxHashSet<*const Expr> = FxHashSet::default();
        for node in Fragment::reachable(Fragment::block(&rule.body.body)) {
            let (expr, writes) = match node {
                Fragment::Statement(Statement { kind: S::Assign(place, value), .. }) => {
                    seen.extend(tally(place, value).and_then(access).map(|(named, ..)| std::ptr::from_ref(named)));
                    (place, true)
                }
                Fragment::Statement(Statement { kind: S::Insert(place, _) | S::Remove(place, _), .. }) => (place, true),
                Fragment::Statement(_) => continue,
                Fragment::Expr(expr) => (expr, false),
            };
            if let Some((_, variable, element)) = access(expr).filter(|(named, ..)| seen.insert(*named)) {
                accesses.entry(variable).or_default()[usize::from(writes)].entry((element, maker)).or_insert(expr.span);
            }
        }
    }
    let mut warnings: Vec<Diagnostic> = (accesses.iter())
        .filter_map(|(variable, [reads, writes])| {
            let (read, write) = reads
                .iter()
                .find_map(|(read, at)| Some((at, writes.iter().find(|(it, _)| may_collide(read, it))?.1)))?;
            let message = format!(
                "in a simultaneous step, one move reads `{}` and another writes it",
                rules.variables[variable.0].name
            );
            let warning = Diagnostic::warning(message).label(*read, "read here").label(*write, "written here");
            Some(warning.note("the bodies run in player order; combine the players' choices in `resolve`"))
        })
        .collect();
    warnings.sort_by_key(Diagnostic::span);
    warnings
}

/// The read of the old value in `place += n`. It is no race, since sums come out the same in any order.
fn tally<'e>(place: &Expr, value: &'e Expr) -> Option<&'e Expr> {
    use ludex_ir::Arithmetic::{Add, Subtract};
    match &value.kind {
        ExprKind::Convert(inner) => tally(place, inner),
        ExprKind::Arithmetic(Add | Subtract, old, _) if same(old, place) => Some(old),
        _ => None,
    }
}
