//! Gives the results of operations on games their names.
//!
//! `dual` and `repeated` keep their game's state and moves, and so all its names. The other operations have two games
//! whose moves may read alike, so they know moves by their spelling, and keep only types, constants and propositions.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::constructed::{ANOTHER_ROUND, BOARDS, MIRRORED, NO_MORE_ROUNDS};
use ludex_game::write_name;
use ludex_grammar::ast;
use ludex_ir::{Expr, Type};

use super::instance::bare_summary;
use super::{Construction, Derivation, GameFacts, GameSource, Instance, game_value};
use crate::elaborate::{Checked, Elaborator, Role, Unchecked};
use crate::names::{Binding, Entry, GameSummary, MoveName, MoveParameters, Namespace, SpelledMoves};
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

pub(crate) fn operation_on_games(cx: &mut Elaborator, derivation: Derivation) -> Checked<Expr> {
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
    if let Some(game) = ordered.filter(|_| !matches!(construction, Construction::Dual)) {
        let warning = Diagnostic::warning(format!("`{maker}` does not keep the `prefers` of `{}`", game.name));
        cx.warn(warning.at(span).note("it goes by payoffs alone, so `best` may allow more moves than before"));
    }
    let (names, facts) = match &games[..] {
        [game] => renamed(&construction, game)?,
        _ => combined(cx, &construction, &games, span)?,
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
) -> Checked<(Namespace, GameFacts)> {
    let summary = combined_summary(construction, games)?;
    let mut names = Namespace { summary: Some(summary), ..Namespace::default() };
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
    if matches!(construction, Construction::Parallel) && Arc::ptr_eq(original(&games[0]), original(&games[1])) {
        annotation(cx, &MIRRORED.into(), &mut names, span)?;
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
        facts = GameFacts { propositions: facts.propositions, ..GameFacts::default() };
    }
    if let Construction::Discounted { .. } = construction {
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
    spelling.has_boards = matches!(construction, Construction::Parallel) || inner().any(|inner| inner.has_boards);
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
