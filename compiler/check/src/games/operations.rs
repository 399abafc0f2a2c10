//! Gives the results of operations on games their names.
//!
//! `dual` and `repeated` keep their game's state and moves, and so all its names. The other operations have two games
//! whose moves may read alike, so they know moves by their spelling. They keep types, constants and propositions,
//! and `operands` gives them the rest.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::constructed::{ANOTHER_ROUND, BOARDS, MIRRORED, NO_MORE_ROUNDS};
use ludex_game::write_name;
use ludex_grammar::ast;
use ludex_ir::{Expr, Type};

use super::instance::bare_summary;
use super::operands::operand_names;
use super::{Construction, Derivation, GameFacts, GameSource, Instance, PreferenceOrder, game_value};
use crate::elaborate::{Checked, Elaborator, Role, Unchecked};
use crate::names::{Binding, Entry, Found, GameSummary, MoveName, MoveParameters, Namespace, Scope, SpelledMoves};
use crate::quote::Operator;
use crate::{Query, code};

fn summary_of(game: &Instance) -> Checked<&GameSummary> {
    game.names.summary.as_ref().ok_or(Unchecked::Reported)
}

/// The game inside any number of `dual`s.
fn original(mut game: &Arc<Instance>) -> &Arc<Instance> {
    while let GameSource::Derived(Construction::Dual, parts) = &game.source {
        game = &parts[0];
    }
    game
}

/// `caller` is the scope of the call, if it takes two games.
pub(crate) fn operation_on_games(cx: &mut Elaborator, derivation: Derivation, caller: Option<&Scope>) -> Checked<Expr> {
    let name = derivation.name();
    let Derivation { maker, construction, games, span } = derivation;
    if let Some(model) = games.iter().find(|game| game.is_model()) {
        return cx.error(span, format!("`{maker}` needs games, but `{}` is a model", model.name));
    }
    if let Some(odd) = games.iter().find(|game| game.players != games[0].players) {
        let players = |game: &Instance| format!("`{}` has {}", game.name, game.players().join(", "));
        let note = format!("{}, but {}", players(&games[0]), players(odd));
        return cx.advise(span, format!("`{maker}` needs games with the same players"), note);
    }
    let ordered = games.iter().find(|game| !game.facts.preferences.is_empty());
    if let Some(game) =
        ordered.filter(|_| matches!(construction, Construction::Par(_) | Construction::Discounted { .. }))
    {
        let warning = Diagnostic::warning(format!("`{maker}` does not keep the `prefers` of `{}`", game.name));
        cx.warn(warning.at(span).note("it goes by payoffs alone, so `best` may allow more moves than before"));
    }
    let (names, facts) = match &games[..] {
        [game] => renamed(&construction, game)?,
        _ => combined(cx, &construction, &games, span, caller)?,
    };
    let players = games[0].players.clone();
    let instance =
        Instance { name, source: GameSource::Derived(construction, games), players, names: Arc::new(names), facts };
    Ok(game_value(Arc::new(instance), span))
}

fn combined(
    cx: &mut Elaborator,
    construction: &Construction,
    games: &[Arc<Instance>],
    span: Span,
    caller: Option<&Scope>,
) -> Checked<(Namespace, GameFacts)> {
    let summary = combined_summary(construction, games)?;
    let mut names = Namespace { summary: Some(summary.clone()), ..Namespace::default() };
    let mut facts = GameFacts::default();
    for game in games {
        for (name, entry) in &game.names.entries {
            let is_lasting = match cx.meaning(&game.names, entry)? {
                Binding::Value(value) => code::is_static(&value),
                binding => matches!(binding, Binding::Type(_)),
            };
            if is_lasting {
                names.entries.entry(name.clone()).or_insert_with(|| entry.clone());
            }
        }
    }
    for (name, _) in games.iter().flat_map(|game| &game.facts.propositions) {
        if facts.propositions.iter().all(|(known, _)| known != name) {
            let read = code::lift_function(name, annotation(cx, name, &mut names, span)?, &[]).0;
            facts.propositions.push((name.clone(), Query::at_positions(read)));
        }
    }
    if construction.has_boards() && Arc::ptr_eq(original(&games[0]), original(&games[1])) {
        annotation(cx, &MIRRORED.into(), &mut names, span)?;
    }
    // A name that the user's file declares goes on meaning that. The operand's is then `left.name` or `right.name`.
    let file = caller.map(|scope| Scope::of(&scope.namespace));
    for (name, entry) in operand_names(cx, construction, games, &[], &summary)?.entries {
        let declared = file.as_ref().and_then(|file| file.find(&name));
        if !matches!(declared, Some(Found::Declared(home, _)) if !home.is_library) {
            names.entries.entry(name).or_insert(entry);
        }
    }
    if games.iter().any(|game| !game.facts.preferences.is_empty()) && !matches!(construction, Construction::Par(_)) {
        // The game says itself how an end stands, so the classes are only there to be counted.
        let unread =
            cx.in_role(Role::Query, |cx| cx.quote(Operator::Annotation("".into()), Vec::new(), Type::Bool, span))?;
        let unread = Query::at_positions(code::lift_function("prefers", unread, &[]).0);
        let order = |player: usize| {
            let orders = [0, 1].map(|side| games[side].facts.preferences.get(player).cloned().unwrap_or_default());
            let order = PreferenceOrder::of_both(orders, matches!(construction, Construction::Choice(_)));
            PreferenceOrder { classes: vec![unread.clone(); order.classes.len()], ..order }
        };
        facts.preferences = (0..games[0].players().len()).map(order).collect();
    }
    Ok((names, facts))
}

/// Declares a proposition that the game itself judges.
fn annotation(cx: &mut Elaborator, name: &Arc<str>, names: &mut Namespace, span: Span) -> Checked<Expr> {
    let holds = Operator::Annotation(write_name(name).into());
    let read = cx.in_role(Role::Query, |cx| cx.quote(holds, Vec::new(), Type::Bool, Span::NOWHERE))?;
    let entry = Entry::known(&ast::Name { text: name.clone(), span }, "proposition", Binding::Value(read.clone()));
    names.entries.insert(name.clone(), Arc::new(entry));
    Ok(read)
}

/// The names and facts of `dual` or `repeated`.
fn renamed(construction: &Construction, game: &Instance) -> Checked<(Namespace, GameFacts)> {
    let mut summary = summary_of(game)?.clone();
    let mut facts = game.facts.clone();
    if let Construction::Dual = construction {
        // The state holds the original game's mover, who is now the other player. So `mover` must ask the game, as it
        // does in a tree.
        summary.has_state = false;
        facts.preferences.reverse();
    } else {
        (summary.is_matrix, summary.has_referee) = (false, false);
        facts = GameFacts { propositions: facts.propositions, preferences: facts.preferences, ..GameFacts::default() };
    }
    if let Construction::Discounted { .. } = construction {
        facts.preferences.clear();
        summary.moves.extend([ANOTHER_ROUND, NO_MORE_ROUNDS].map(|(made, name)| (name.into(), MoveName::Label(made))));
    }
    Ok((Namespace { summary: Some(summary), ..Namespace::clone(&game.names) }, facts))
}

fn combined_summary(construction: &Construction, games: &[Arc<Instance>]) -> Checked<GameSummary> {
    let summaries = [summary_of(&games[0])?, summary_of(&games[1])?];
    let mut spelling = SpelledMoves::default();
    let is_choice = matches!(construction, Construction::Choice(_));
    let sides =
        ["left", "right"].into_iter().filter(|_| is_choice).map(|name| (Arc::from(name), vec![MoveParameters::new()]));
    let parts = summaries
        .iter()
        .flat_map(|summary| summary.moves.iter().map(|(name, found)| (name.clone(), forms(summary, name, *found))));
    for (name, forms) in sides.chain(parts) {
        spelling.forms.entry(name).or_default().extend(forms);
    }
    let inner = || summaries.iter().flat_map(|summary| &summary.spelling);
    spelling.has_phrases = inner().any(|inner| inner.has_phrases);
    spelling.has_boards = construction.has_boards() || inner().any(|inner| inner.has_boards);
    let names = spelling.forms.keys().cloned().chain(BOARDS.into_iter().filter(|_| spelling.has_boards).map(Arc::from));
    Ok(GameSummary {
        moves: names.map(|name| (name, MoveName::Spelled)).collect(),
        hides_information: summaries.iter().any(|summary| summary.hides_information),
        has_referee: is_choice && summaries.iter().all(|summary| summary.has_referee),
        spelling: Some(spelling),
        ..bare_summary(games[0].players(), std::iter::empty())
    })
}

/// The parameters of each declaration that a move's name may stand for.
fn forms(summary: &GameSummary, name: &str, found: MoveName) -> Vec<MoveParameters> {
    match (found, summary.rules.get(), &summary.spelling) {
        (MoveName::Rule(rule), Some(rules), _) => {
            vec![rules.moves[rule].parameters.iter().map(|it| (it.name.clone(), it.ty.clone())).collect()]
        }
        (MoveName::Spelled, _, Some(spelling)) => spelling.forms.get(name).cloned().unwrap_or_default(),
        _ => vec![MoveParameters::new()],
    }
}
