//! Turns a `tree` or a `matrix` into a table, in one pass over its nodes.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::{Branch, Move, NodeId, Rational, Table, TableBuilder};
use ludex_grammar::ast::{self, ExprKind as K};
use ludex_ir::Type;
use rustc_hash::FxHashMap;

use super::DeclaredGame;
use super::members::Members;
use super::verdicts::verdict;
use crate::elaborate::{Checked, Elaborator};
use crate::names::defined_twice;
use crate::types::{is_number, shown};

/// Every mention of a move, in the order that numbers them: a tree's from the root down.
pub(super) fn labels<'g>(members: &Members<'g>) -> impl Iterator<Item = &'g ast::Name> {
    let nodes = members.tree.into_iter().flat_map(|tree| tree.nodes.iter().rev());
    let branches = nodes.flat_map(|node| node.branches.iter().flatten()).map(|branch| &branch.name);
    branches
        .chain(members.matrix.into_iter().flat_map(|(it, _)| it.rows.iter().map(|row| &row.name).chain(&it.columns)))
}

fn is_word(head: &ast::Expr, word: &str) -> bool {
    matches!(&head.kind, K::Name(name) if **name == *word)
}

/// Generated trees have millions of leaves like `(3, -3)`, which need no checking.
fn plain_integers(leaf: &ast::Expr) -> Option<Vec<Rational>> {
    let K::Tuple(parts) = &leaf.kind else { return None };
    let integer = |part: &ast::Expr| match &part.kind {
        K::Integer(number) => Some(*number),
        K::Negate(operand) if let K::Integer(number) = operand.kind => number.checked_neg(),
        _ => None,
    };
    parts.iter().map(|part| integer(part).map(Rational::from)).collect()
}

/// As in `(1,5, 2)`, where the comma may be a decimal one.
fn has_tight_comma(leaf: &ast::Expr) -> bool {
    let is_tight = |[a, b]: &[ast::Expr; 2]| a.span.end + 1 == b.span.start && matches!(b.kind, K::Integer(_));
    matches!(&leaf.kind, K::Tuple(parts) if parts.array_windows().any(is_tight))
}

/// A table that is being filled from a tree.
struct PartialTable<'g> {
    builder: TableBuilder,
    size: usize,
    players: Type,
    /// The information set of each player and label.
    sets: FxHashMap<(usize, &'g str), u32>,
}

impl DeclaredGame<'_> {
    /// The table of a game that has a `tree` or a `matrix`.
    pub fn table(&self, cx: &mut Elaborator) -> Option<Checked<Table>> {
        (self.members.tree.map(|tree| self.tree(cx, tree)))
            .or_else(|| self.members.matrix.map(|(it, span)| self.matrix(cx, it, span)))
    }

    fn tree(&self, cx: &mut Elaborator, tree: &ast::Tree) -> Checked<Table> {
        let players = cx.players(Span::NOWHERE)?;
        let builder = TableBuilder::new(players.members.clone());
        let ending = self.tree_ending(cx, tree)?;
        let mut table =
            PartialTable { builder, size: tree.nodes.len(), players: Type::Enum(players), sets: FxHashMap::default() };
        cx.each(tree.nodes.iter().rev(), |cx, node| {
            let id = table.builder.node();
            cx.poll()?;
            let judge = |ending| verdict(cx, ending, id, node.branches.is_none(), table.players.size());
            match ending.as_ref().map(judge).transpose()?.flatten() {
                Some(_) if node.branches.is_none() && !is_word(&node.head, "end") => {
                    cx.advise(node.head.span, "the game's rules say what this leaf pays", "write `end` for the leaf")
                }
                Some(payoffs) => {
                    // The table numbers its moves as they are first named, so even those that are cut off count.
                    for branch in node.branches.iter().flatten() {
                        table.builder.label(&branch.name.text);
                    }
                    table.builder.end(id, payoffs);
                    Ok(())
                }
                None => self.tree_node(cx, node, id, &mut table),
            }
        })?;
        Ok(table.builder.finish())
    }

    fn tree_node<'g>(
        &self,
        cx: &mut Elaborator,
        node: &'g ast::TreeNode,
        id: NodeId,
        tree: &mut PartialTable<'g>,
    ) -> Checked<()> {
        let head = &node.head;
        let is_chance = is_word(&node.head, "chance");
        if let Some(label) = node.label.as_ref().filter(|_| is_chance || node.branches.is_none()) {
            return cx.error(label.span, "only a node where a player moves can lie in an information set");
        }
        let Some(written) = node.branches.as_ref().filter(|branches| !branches.is_empty()) else {
            if is_chance || node.branches.is_some() {
                return cx.advise(
                    head.span,
                    "this node has no branches",
                    "write them as in `A { left -> end, right -> (1, 0) }`",
                );
            }
            return self.leaf(cx, head, tree.players.size()).map(|payoffs| tree.builder.end(id, payoffs));
        };
        let branch = |it: &ast::Branch| Branch {
            label: tree.builder.label(&it.name.text),
            child: (tree.size - 1 - it.node) as NodeId,
        };
        let branches: Vec<Branch> = written.iter().map(branch).collect();
        distinct_moves(cx, branches.iter().map(|it| it.label).zip(written.iter().map(|it| &it.name)))?;
        if is_chance {
            // A branch of weight 0 stays, as in Gambit's files, so that converting one keeps its tree.
            let weights = self.weights(cx, written, head.span)?;
            tree.builder.chance(id, &branches, weights);
            return Ok(());
        }
        if let Some(weight) = written.iter().find_map(|branch| branch.weight.as_ref()) {
            return cx.error(weight.span, "only the branches of a `chance` node have weights");
        }
        let player = cx.constant(head, &tree.players, self.scope, "the player at a node")?.int() as usize;
        let set = node.label.as_ref().map(|label| {
            *tree.sets.entry((player, &label.text)).or_insert_with(|| tree.builder.information_set(&label.text))
        });
        tree.builder.choice(id, player, set, &branches);
        Ok(())
    }

    fn weights(&self, cx: &mut Elaborator, branches: &[ast::Branch], node: Span) -> Checked<Vec<Rational>> {
        let weights = cx.each(branches, |cx, branch| {
            let Some(written) = &branch.weight else { return Ok(Rational::ONE) };
            match cx.constant(written, &Type::Rational, self.scope, "a weight")?.rational() {
                weight if weight < Rational::ZERO => {
                    cx.error(written.span, format!("a weight cannot be negative, but this is {weight}"))
                }
                weight => Ok(weight),
            }
        })?;
        if weights.iter().all(Rational::is_zero) {
            cx.error(node, "every branch of this node has weight 0")
        } else {
            Ok(weights)
        }
    }

    /// The payoffs of a leaf or a cell.
    fn leaf(&self, cx: &mut Elaborator, written: &ast::Expr, players: usize) -> Checked<Vec<Rational>> {
        if is_word(written, "end") {
            return Ok(vec![Rational::ZERO; players]);
        }
        if let Some(payoffs) = plain_integers(written).filter(|payoffs| payoffs.len() == players) {
            return Ok(payoffs);
        }
        let payoffs = cx.value(written, self.scope)?;
        let numbers = payoffs.ty.parts().unwrap_or(std::slice::from_ref(payoffs.ty.element().unwrap_or(&payoffs.ty)));
        if !numbers.iter().all(is_number) {
            let error = Diagnostic::error(format!("expected a payoff for each player, found {}", shown(&payoffs.ty)))
                .at(written.span);
            return cx.fail(
                error.note(
                    "a leaf is written `(1, -1)` or `end`, and a player's node `A { left -> ..., right -> ... }`",
                ),
            );
        }
        let value = cx.known(&payoffs, "a payoff")?;
        match if is_number(&payoffs.ty) { std::slice::from_ref(&value) } else { value.parts() } {
            numbers if numbers.len() == players => Ok(numbers.iter().map(ludex_ir::Value::rational).collect()),
            numbers => {
                let message = format!("expected {players} payoffs, one for each player, found {}", numbers.len());
                match numbers.len() > players && has_tight_comma(written) {
                    true => cx.advise(written.span, message, "a comma separates numbers; a decimal takes a point"),
                    false => cx.error(written.span, message),
                }
            }
        }
    }

    fn matrix(&self, cx: &mut Elaborator, matrix: &ast::Matrix, span: Span) -> Checked<Table> {
        let players = cx.players(span)?.members.clone();
        if players.len() != 2 || matrix.rows.is_empty() {
            let example = "write it as in `matrix left, right { up: (1, 0), (0, 1) }`";
            return cx.advise(span, "a matrix needs exactly 2 players, and at least one row", example);
        }
        let mut builder = TableBuilder::new(players);
        let root = builder.node();
        let mut moves = Vec::new();
        for names in [matrix.rows.iter().map(|row| &row.name).collect::<Vec<_>>(), matrix.columns.iter().collect()] {
            let own: Vec<Move> = names.iter().map(|name| builder.label(&name.text)).collect();
            distinct_moves(cx, own.iter().copied().zip(names))?;
            moves.push(own);
        }
        let cells = cx.each(&matrix.rows, |cx, row| {
            let (wanted, found) = (matrix.columns.len(), row.cells.len());
            if wanted != found {
                return cx.error(
                    row.span,
                    format!("this row needs {wanted} cells, one for each column, but it has {found}"),
                );
            }
            cx.poll()?;
            cx.each(&row.cells, |cx, cell| {
                let node = builder.node();
                builder.end(node, self.leaf(cx, cell, 2)?);
                Ok(node)
            })
        })?;
        builder.matrix(root, moves, cells.into_iter().flatten());
        Ok(builder.finish())
    }
}

fn distinct_moves<'n>(cx: &mut Elaborator, moves: impl Iterator<Item = (Move, &'n ast::Name)>) -> Checked<()> {
    let mut sorted: Vec<_> = moves.collect();
    sorted.sort_by_key(|(made, _)| *made);
    match sorted.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => cx.fail(defined_twice(&pair[0].1.text, pair[1].1.span, pair[0].1.span)),
        None => Ok(()),
    }
}
