//! Sorts a game's members by kind, refuses those that cannot stand together, and declares their names.

use std::sync::{Arc, OnceLock};

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::NodeId;
use ludex_grammar::ast::{self, DefinitionKind, MemberKind as M, RuleKind, Visibility};
use ludex_ir::{Type, VariableId};
use rustc_hash::FxHashMap;

use super::instance::numbered;
use super::table::labels;
use crate::elaborate::{Checked, Elaborator, Role};
use crate::names::{Binding, Declaration, Entry, GameSummary, Import, MoveName, Namespace, Scope, defined_twice};
use crate::quote::Operator;

/// A `win`, `payoff`, `view`, `plausibility` or `prior`.
pub(crate) struct PlayerClause<'g> {
    pub kind: RuleKind,
    pub player: &'g ast::Expr,
    pub body: &'g ast::Expr,
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct Members<'g> {
    pub players: Vec<ast::Players>,
    pub variables: Vec<&'g ast::Variable>,
    pub moves: Vec<&'g ast::Move>,
    pub events: Vec<&'g ast::Move>,
    pub turns: Option<&'g ast::Expr>,
    /// The `turns` of a model, which only its knowledge game has.
    pub event_turns: Option<&'g ast::Expr>,
    pub discount: Option<&'g ast::Expr>,
    pub resolve: Option<&'g ast::Block>,
    pub clauses: Vec<PlayerClause<'g>>,
    pub ends: Vec<&'g ast::Expr>,
    pub worlds: Vec<&'g ast::Expr>,
    pub actual: Vec<&'g ast::Expr>,
    pub preferences: Vec<(&'g ast::Expr, &'g [Vec<ast::Expr>])>,
    pub tree: Option<&'g ast::Tree>,
    pub matrix: Option<(&'g ast::Matrix, Span)>,
    /// The files whose names inherited members use.
    pub imports: Vec<(Import, Arc<Namespace>)>,
}

impl Members<'_> {
    pub fn clause(&self, kind: RuleKind) -> Option<&PlayerClause<'_>> {
        self.clauses.iter().find(|clause| clause.kind == kind)
    }

    fn hides_information(&self) -> bool {
        let shares_a_label = |tree: &ast::Tree| tree.nodes.iter().any(|node| node.label.is_some());
        self.clause(RuleKind::View).is_some()
            || self.moves.iter().any(|rule| rule.visibility != Visibility::Public)
            || self.tree.is_some_and(shares_a_label)
    }
}

pub(super) fn rule_word(kind: RuleKind) -> &'static str {
    match kind {
        RuleKind::Win => "win",
        RuleKind::Payoff => "payoff",
        RuleKind::View => "view",
        RuleKind::Plausibility => "plausibility",
        RuleKind::Prior => "prior",
    }
}

fn word(member: &ast::Member) -> &'static str {
    match &member.kind {
        M::Definition(_) => "def",
        M::Players(_) => "players",
        M::Var(_) => "var",
        M::Move(rule) if rule.is_event => "event",
        M::Move(_) => "move",
        M::Turns(_) => "turns",
        M::Discount(_) => "discount",
        M::Resolve(_) => "resolve",
        M::Rule { kind, .. } => rule_word(*kind),
        M::EndWhen(_) => "end when",
        M::WorldsWhen(_) => "worlds when",
        M::Actual(_) => "actual",
        M::Random { .. } => "random",
        M::Prefers { .. } => "prefers",
        M::Tree(_) => "tree",
        M::Matrix(_) => "matrix",
    }
}

/// The errors in which kinds of member a game has.
fn misplaced(game: &ast::Game) -> Vec<Diagnostic> {
    let mut first: FxHashMap<&str, Span> = FxHashMap::default();
    let mut errors = Vec::new();
    let head = |member: &ast::Member| Span { end: member.span.start + word(member).len() as u32, ..member.span };
    for member in &game.members {
        match first.insert(word(member), head(member)) {
            Some(earlier) if ["players", "turns", "discount", "resolve", "tree", "matrix"].contains(&word(member)) => {
                errors.push(defined_twice(word(member), head(member), earlier));
            }
            _ => {}
        }
    }
    let (kind, foreign): (_, &[&str]) = match game.is_model {
        true => ("game", &["discount", "resolve", "tree", "matrix"]),
        false => ("model", &["worlds when", "actual", "event", "plausibility", "prior"]),
    };
    for (word, span) in foreign.iter().filter_map(|word| Some((word, *first.get(word)?))) {
        errors.push(Diagnostic::error(format!("`{word}` belongs in a `{kind}`")).at(span));
    }
    let of_play = ["turns", "win", "payoff", "end when"].map(|word| Some((word, *first.get(word)?)));
    for (word, span) in of_play.into_iter().flatten().filter(|_| game.is_model && !first.contains_key("event")) {
        let error = Diagnostic::error(format!("`{word}` belongs in a `game`")).at(span);
        errors.push(error.note("a model with events may have it too, for `knowledge_game`"));
    }
    let in_table = ["var", "move", "turns", "discount", "resolve", "view"];
    let rivals = in_table.iter().flat_map(|word| [(*word, "tree"), (*word, "matrix")]);
    let rivals = rivals.chain(["end when", "win", "payoff"].map(|word| (word, "matrix")));
    for (word, rival) in rivals.chain([("matrix", "tree"), ("prefers", "payoff"), ("discount", "prefers")]) {
        if let (Some(span), Some(other)) = (first.get(word), first.get(rival)) {
            let error = Diagnostic::error(format!("a game with `{rival}` cannot have `{word}`")).at(*span);
            errors.push(error.label(*other, "this takes its place"));
        }
    }
    if !game.is_model && !first.contains_key("players") {
        let error = Diagnostic::error(format!("`{}` has no players", game.name.text)).at(game.name.span);
        errors.push(error.note("declare them as in `players alice, bob`"));
    }
    errors
}

pub(crate) fn sort_members<'g>(cx: &mut Elaborator, game: &'g ast::Game) -> Checked<Members<'g>> {
    let mut members = Members::default();
    for member in &game.members {
        match &member.kind {
            M::Definition(_) | M::Random { .. } => {}
            M::Players(groups) => members.players.clone_from(groups),
            M::Var(variable) => members.variables.push(variable),
            M::Move(rule) if rule.is_event => members.events.push(rule),
            M::Move(rule) => members.moves.push(rule),
            M::Turns(turns) if game.is_model => members.event_turns = Some(turns),
            M::Turns(turns) => members.turns = Some(turns),
            M::Discount(discount) => members.discount = Some(discount),
            M::Resolve(block) => members.resolve = Some(block),
            M::Rule { kind, player, body } => {
                members.clauses.push(PlayerClause { kind: *kind, player, body, span: member.span })
            }
            M::EndWhen(condition) => members.ends.push(condition),
            M::WorldsWhen(condition) => members.worlds.push(condition),
            M::Actual(condition) => members.actual.push(condition),
            M::Prefers { player, chains } => members.preferences.push((player, chains)),
            M::Tree(tree) => members.tree = Some(tree),
            M::Matrix(matrix) => members.matrix = Some((matrix, member.span)),
        }
    }
    cx.report_all(misplaced(game)).map(|()| members)
}

/// A name that is declared twice is reported and keeps its first meaning, so that the other members can be checked.
pub(crate) fn declare_members(
    cx: &mut Elaborator,
    game: &ast::Game,
    members: &Members,
    home: &Arc<Namespace>,
    arguments: Vec<Binding>,
) -> Checked<Arc<Namespace>> {
    let mut parameters = Scope::of(home);
    for (parameter, argument) in game.parameters.iter().zip(arguments) {
        match argument {
            Binding::Broken => parameter.pattern.names().iter().for_each(|it| parameters.bind(it, Binding::Broken)),
            argument => cx.bind(&parameter.pattern, argument, &mut parameters)?,
        }
    }
    let mut entries: Vec<Entry> =
        parameters.locals().map(|(name, it)| Entry::known(name, "parameter", it.clone())).collect();
    let mut next_variable = usize::from(members.turns.is_none());
    for member in &game.members {
        entries.extend(entries_of(cx, member, &mut next_variable)?);
    }
    let summary = summary(cx, game, members);
    let mut names = Namespace {
        parent: Some(home.clone()),
        imports: members.imports.clone(),
        summary: Some(summary),
        ..Namespace::default()
    };
    let repeats: Vec<_> = entries.into_iter().filter_map(|entry| names.declare(entry).err()).collect();
    cx.note_all(repeats);
    Ok(Arc::new(names))
}

fn entries_of(cx: &mut Elaborator, member: &ast::Member, next_variable: &mut usize) -> Checked<Vec<Entry>> {
    let entry = |name, kind, declaration| Entry::new(name, kind, declaration).documented(&member.doc);
    Ok(match &member.kind {
        M::Definition(definition) => Entry::of_definition(definition, &member.doc),
        M::Players(groups) => {
            groups.iter().enumerate().map(|(index, it)| entry(&it.name, "player", Declaration::Player(index))).collect()
        }
        M::Var(variable) => {
            *next_variable += 1;
            vec![entry(
                &variable.name,
                "variable",
                Declaration::Variable(VariableId(*next_variable - 1), variable.domain.clone()),
            )]
        }
        M::Random { name, parameters, bias } => {
            let parameters = Some(parameters.clone());
            let kind = DefinitionKind::Def(bias.clone());
            vec![entry(
                name,
                "random variable",
                Declaration::Coin(Arc::new(ast::Definition { name: name.clone(), parameters, kind })),
            )]
        }
        M::Tree(tree) => propositions(cx, tree)?,
        _ => Vec::new(),
    })
}

/// The names after `is`, each with the nodes where it holds.
fn propositions(cx: &mut Elaborator, tree: &ast::Tree) -> Checked<Vec<Entry>> {
    let mut marks: FxHashMap<&str, (&ast::Name, Vec<NodeId>)> = FxHashMap::default();
    for (node, id) in tree.nodes.iter().rev().zip(0..) {
        for name in &node.propositions {
            let (first, nodes) = marks.entry(&name.text).or_insert((name, Vec::new()));
            *first = if name.span < first.span { name } else { first };
            nodes.push(id);
        }
    }
    cx.in_role(Role::Query, |cx| {
        cx.each(marks.into_values(), |cx, (name, nodes)| {
            let marked = cx.quote(Operator::Marked(nodes.into()), Vec::new(), Type::Bool, name.span)?;
            Ok(Entry::known(name, "proposition", Binding::Value(marked)))
        })
    })
}

fn summary(cx: &mut Elaborator, game: &ast::Game, members: &Members) -> GameSummary {
    let mut moves = numbered(labels(members).map(|name| name.text.clone()));
    let declared = members.moves.iter().enumerate().map(|(index, rule)| (rule, MoveName::Rule(index)));
    for (rule, name) in
        declared.chain(members.events.iter().enumerate().map(|(index, it)| (it, MoveName::Event(index))))
    {
        let earlier = match moves.insert(rule.name.text.clone(), name) {
            Some(MoveName::Rule(index)) => members.moves[index],
            Some(MoveName::Event(index)) => members.events[index],
            _ => continue,
        };
        cx.report(defined_twice(&rule.name.text, rule.name.span, earlier.name.span));
    }
    let word =
        ast::Name { text: "player".into(), span: members.players.first().map_or(game.name.span, |it| it.name.span) };
    GameSummary {
        players: Arc::new(Entry::new(&word, "type", Declaration::Players(members.players.clone()))),
        moves,
        has_state: members.tree.is_none() && members.matrix.is_none(),
        is_matrix: members.matrix.is_some(),
        is_model: game.is_model,
        hides_information: !game.is_model && members.hides_information(),
        has_referee: false,
        judges_plays: OnceLock::new(),
        spelling: None,
        rules: OnceLock::new(),
        events: OnceLock::new(),
    }
}
