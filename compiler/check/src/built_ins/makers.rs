//! The built-ins that make games from games and formulas.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::{Player, Rational};
use ludex_grammar::ast;
use ludex_ir::{Expr, Type};

use super::parameters::{F, G, H, P, Parameter, Takes, takes};
use super::{BuiltIn, Kind, entry};
use crate::elaborate::{Actual, Checked, Elaborator, Unchecked};
use crate::games::{self, Construction, Derivation, GameSource, Instance};
use crate::names::Scope;

/// How many rounds a game with a discount may remember.
const MAX_MEMORY: u64 = 64;

const M: Parameter = takes("M", Takes::Game);
const N: Parameter = takes("N", Takes::Game);
const ROUNDS: Parameter = number("rounds");

const fn number(name: &'static str) -> Parameter {
    takes(name, Takes::Value)
}

#[rustfmt::skip]
pub(super) static MAKERS: &[BuiltIn] = &[
    entry("unfold", &[G], Kind::Maker(|_, call| Ok(call.derive(Construction::Unfold).keeping_names())),
        "The tree of plays of a game."),
    entry("branching", &[G], Kind::Maker(|_, call| Ok(call.derive(Construction::Branching).keeping_names())),
        "The model whose worlds are a complete play and a stage of it."),
    entry("profiles", &[G], Kind::Maker(|_, call| Ok(call.derive(Construction::Profiles).keeping_names())),
        "The model whose worlds are strategy profiles."),
    entry("histories", &[M, ROUNDS], Kind::Maker(histories), "The tree that a model and its events generate."),
    entry("knowledge_game", &[M], Kind::Maker(|cx, call| games::knowledge_game(cx, call.derive(Construction::Knowledge))),
        "The game whose moves are a model's events, and whose rules may speak of knowledge."),
    entry("choice", &[P, G, H], Kind::Maker(choice), "The game in which `p` picks one of two games."),
    entry("sequence", &[G, H], Kind::Maker(|cx, call| call.operation(cx, Construction::Sequence)),
        "One game and then another."),
    entry("parallel", &[G, H], Kind::Maker(|cx, call| call.operation(cx, Construction::Parallel)),
        "Two games side by side."),
    entry("par", &[P, G, H], Kind::Maker(par), "Two games side by side, of which `p` picks the board and must win one."),
    entry("repeated", &[G, number("n").or(0), number("discount").or(0), number("memory").or(1)], Kind::Maker(repeated),
        "A game played `n` times, or for ever with a `discount`. Positions hold the last `memory` rounds.")
        .written("repeated(G, n, discount, memory)"),
    entry("evaluation", &[M, F], Kind::Maker(evaluation), "The game of `verifier` against `falsifier` over a formula."),
    entry("comparison", &[M, N, ROUNDS.or(0), number("pebbles").or(0)], Kind::Maker(comparison),
        "The game in which `spoiler` tells two models apart, within some `rounds`, with some `pebbles`, or both.")
        .written("comparison(M, N, rounds, pebbles)"),
    entry("bisimulation", &[M, N, ROUNDS.or(0)], Kind::Maker(bisimulation),
        "The game in which `duplicator` matches every move of `spoiler`, for ever unless `rounds` is given.")
        .written("bisimulation(M, N, rounds)"),
    entry("tableau", &[takes("yes", Takes::Value), takes("no", Takes::Value)], Kind::Maker(tableau),
        "The game in which `builder` looks for a model."),
    entry("obligatio", &[takes("formulas", Takes::Value), ROUNDS], Kind::Maker(obligatio),
        "The game in which `student` must stay consistent."),
    entry("dialogue",
        &[takes("premises", Takes::Value), takes("thesis", Takes::Formula), takes("classical", Takes::Truth).or(1)],
        Kind::Maker(dialogue), "The game in which `proponent` defends a thesis."),
];

/// A call of a maker. Its games have been checked, and its other arguments are still syntax.
pub(crate) struct MakerCall<'s> {
    pub(super) name: &'static str,
    games: Vec<Arc<Instance>>,
    /// For each parameter, its argument if one was given.
    arguments: Vec<Option<&'s ast::Expr>>,
    pub(super) span: Span,
    pub(super) scope: &'s Scope,
}

impl<'s> MakerCall<'s> {
    pub(super) fn new(
        cx: &mut Elaborator,
        built_in: &'static BuiltIn,
        arguments: &'s [ast::Argument],
        span: Span,
        scope: &'s Scope,
    ) -> Checked<MakerCall<'s>> {
        // A formula may be given without the game in which it is judged.
        let has_formula = matches!(built_in.parameters, [_, Parameter { takes: Takes::Formula, .. }]);
        let skipped = usize::from(has_formula && arguments.len() < 2);
        let given = cx.arrange(built_in.name, &built_in.formals()[skipped..], Actual::written(arguments), span)?;
        let arguments: Vec<_> =
            std::iter::repeat_n(None, skipped).chain(given.iter().map(|it| Some(it.as_ref()?.value))).collect();
        let games = built_in.parameters.iter().zip(&arguments).filter(|(parameter, _)| parameter.takes == Takes::Game);
        let games = cx.each(games.filter_map(|(_, game)| *game), |cx, game| {
            cx.expr(game, scope).and_then(|game| cx.instance(&game))
        })?;
        Ok(MakerCall { name: built_in.name, games, arguments, span, scope })
    }

    /// The argument of a parameter without a default.
    pub(super) fn argument(&self, index: usize) -> Checked<&'s ast::Expr> {
        self.arguments[index].ok_or(Unchecked::Reported)
    }

    fn rounds(&self, cx: &mut Elaborator, index: usize) -> Checked<u64> {
        self.count(cx, index, "the number of rounds")?.ok_or(Unchecked::Reported)
    }

    /// A constant that is not negative, if it was given.
    fn count(&self, cx: &mut Elaborator, index: usize, what: &str) -> Checked<Option<u64>> {
        let Some(syntax) = self.arguments[index] else { return Ok(None) };
        let count = cx.constant(syntax, &Type::INT, self.scope, what)?.int();
        u64::try_from(count).map(Some).or_else(|_| cx.error(syntax.span, format!("{what} cannot be {count}")))
    }

    /// The first argument, which is looked up among the players of the first game.
    fn player(&self, cx: &mut Elaborator) -> Checked<Player> {
        let players = Type::Enum(self.games[0].players.clone());
        let check = |cx: &mut Elaborator, scope: &Scope| cx.constant(self.argument(0)?, &players, scope, "a player");
        Ok(cx.within(self.games.first(), self.scope, check)?.int() as Player)
    }

    fn operation(&self, cx: &mut Elaborator, construction: Construction) -> Checked<Expr> {
        games::operation_on_games(cx, self.derive(construction), Some(self.scope))
    }

    fn derive(&self, construction: Construction) -> Derivation {
        Derivation { maker: self.name, construction, games: self.games.clone(), span: self.span }
    }
}

pub(super) fn dual(cx: &mut Elaborator, game: &Expr, span: Span) -> Checked<Expr> {
    let game = cx.instance(game)?;
    require_two_players(cx, "dual", &game, span)?;
    games::operation_on_games(
        cx,
        Derivation { maker: "dual", construction: Construction::Dual, games: vec![game], span },
        None,
    )
}

fn require_two_players(cx: &mut Elaborator, maker: &str, game: &Instance, span: Span) -> Checked<()> {
    match game.players().len() {
        2 => Ok(()),
        count => cx.error(span, format!("`{maker}` needs a game of 2 players, but `{}` has {count}", game.name)),
    }
}

fn histories(cx: &mut Elaborator, call: &MakerCall) -> Checked<Expr> {
    match &call.games[0].source {
        GameSource::Model(model) if model.rules.moves.is_empty() && !model.events.moves.is_empty() => {
            Ok(call.derive(Construction::Histories(call.rounds(cx, 1)?)).keeping_names())
        }
        _ => cx.error(call.span, "`histories` needs a model that has events and no moves"),
    }
}

fn choice(cx: &mut Elaborator, call: &MakerCall) -> Checked<Expr> {
    call.player(cx).and_then(|chooser| call.operation(cx, Construction::Choice(chooser)))
}

fn par(cx: &mut Elaborator, call: &MakerCall) -> Checked<Expr> {
    require_two_players(cx, "par", &call.games[0], call.span)?;
    call.player(cx).and_then(|player| call.operation(cx, Construction::Par(player)))
}

fn repeated(cx: &mut Elaborator, call: &MakerCall) -> Checked<Expr> {
    let construction = match call.arguments[1..] {
        [Some(_), None, _] => {
            Construction::Repeated { rounds: call.rounds(cx, 1)?, memory: call.count(cx, 3, "the memory")? }
        }
        [None, Some(syntax), _] => {
            let discount = cx.constant(syntax, &Type::Rational, call.scope, "the discount")?.rational();
            if discount < Rational::ZERO || discount >= Rational::ONE {
                return cx.error(syntax.span, format!("a discount must be at least 0 and below 1, not {discount}"));
            }
            let memory = call.count(cx, 3, "the memory")?.unwrap_or(1);
            if memory > MAX_MEMORY {
                return cx.too_large(call.span, format!("the memory is longer than the limit of {MAX_MEMORY} rounds"));
            }
            Construction::Discounted { discount, memory }
        }
        _ => {
            let advice = "write `repeated(G, 3)`, or `repeated(G, discount = 1/2, memory = 1)` for endless play";
            return cx.advise(call.span, "`repeated` needs either a number of rounds or a discount", advice);
        }
    };
    call.operation(cx, construction)
}

fn evaluation(cx: &mut Elaborator, call: &MakerCall) -> Checked<Expr> {
    let formula = games::evaluation(cx, call.argument(1)?, call.games.first(), call.scope)?;
    Ok(call.derive(formula).logic_game(["verifier", "falsifier"]))
}

fn comparison(cx: &mut Elaborator, call: &MakerCall) -> Checked<Expr> {
    let rounds = call.count(cx, 2, "the number of rounds")?;
    let pebbles = call.count(cx, 3, "the number of pebbles")?;
    if rounds.or(pebbles).is_none() {
        let advice = "write `comparison(M, N, rounds = 3)`, or `comparison(M, N, pebbles = 2)` for endless play";
        return cx.advise(call.span, "`comparison` needs a number of rounds or of pebbles", advice);
    }
    Ok(spoiler_game(cx, call, Construction::Comparison { rounds, pebbles }))
}

fn bisimulation(cx: &mut Elaborator, call: &MakerCall) -> Checked<Expr> {
    let rounds = call.count(cx, 2, "the number of rounds")?;
    Ok(spoiler_game(cx, call, Construction::Bisimulation { rounds }))
}

fn spoiler_game(cx: &mut Elaborator, call: &MakerCall, construction: Construction) -> Expr {
    if let Some(message) = call.games[0].unshared_propositions(&call.games[1], false) {
        let note = "a proposition that only one side has is not compared";
        cx.warn(Diagnostic::warning(message).at(call.span).note(note));
    }
    call.derive(construction).logic_game(["spoiler", "duplicator"])
}

fn tableau(cx: &mut Elaborator, call: &MakerCall) -> Checked<Expr> {
    let (sentences, lists) = games::sentences(cx, &[call.argument(0)?, call.argument(1)?], None, call.scope)?;
    let tableau = Construction::Tableau { sentences, yes: lists[0].clone(), no: lists[1].clone() };
    Ok(call.derive(tableau).logic_game(["builder", "critic"]))
}

fn obligatio(cx: &mut Elaborator, call: &MakerCall) -> Checked<Expr> {
    let (sentences, lists) = games::sentences(cx, &[call.argument(0)?], None, call.scope)?;
    let obligatio = Construction::Obligatio { sentences, formulas: lists[0].clone(), rounds: call.rounds(cx, 1)? };
    Ok(call.derive(obligatio).logic_game(["student", "teacher"]))
}

fn dialogue(cx: &mut Elaborator, call: &MakerCall) -> Checked<Expr> {
    let (sentences, lists) = games::sentences(cx, &[call.argument(0)?], call.arguments[1], call.scope)?;
    let classical = call.arguments[2].map(|it| cx.constant(it, &Type::Bool, call.scope, "`classical`")).transpose()?;
    let classical = classical.is_none_or(|classical| classical.is_true());
    let dialogue = Construction::Dialogue { sentences, premises: lists[0].clone(), thesis: lists[1][0], classical };
    Ok(call.derive(dialogue).logic_game(["proponent", "opponent"]))
}
