//! Gathers what logic needs to know of a game: its propositions and its players' preferences.

use std::sync::Arc;

use ludex_grammar::ast::{self, ExprKind as K};
use ludex_grammar::visit::Visitor;
use ludex_ir::{ExprKind, Type};
use rustc_hash::FxHashMap;

use super::DeclaredGame;
use super::{GameFacts, PreferenceOrder};
use crate::elaborate::{Checked, Elaborator};
use crate::names::{Binding, Entry, Mentions};
use crate::{Query, code};

impl DeclaredGame<'_> {
    pub fn facts(&self, cx: &mut Elaborator, entries: &[&Arc<Entry>]) -> Checked<GameFacts> {
        let propositions = entries.iter().filter_map(|entry| match entry.meaning.get()? {
            Binding::Value(read)
                if read.ty == Type::Bool && matches!(read.kind, ExprKind::Variable(_) | ExprKind::Ask(..)) =>
            {
                Some((entry.name.clone(), Query::at_positions(code::lift_function(&entry.name, read.clone(), &[]).0)))
            }
            _ => None,
        });
        let mentions_stuck =
            |member| Mentions::of(member, Mentions::member).free.iter().any(|name| *name.text == *"stuck");
        let unexpected_stuck =
            self.members.ends.first().filter(|_| !self.game.members.iter().any(mentions_stuck)).map(|end| end.span);
        Ok(GameFacts {
            propositions: propositions.collect(),
            preferences: self.preferences(cx)?,
            path_wins: self.path_wins(cx)?,
            unexpected_stuck,
            declaration: Some(self.game.clone()),
            found_source: std::sync::OnceLock::new(),
        })
    }

    fn preferences(&self, cx: &mut Elaborator) -> Checked<Vec<PreferenceOrder>> {
        let Some((first, _)) = self.members.preferences.first() else { return Ok(Vec::new()) };
        let players = cx.players(first.span)?;
        let mut orders = vec![PreferenceOrder::default(); players.members.len()];
        cx.each(&self.members.preferences, |cx, (player, chains)| {
            let index = cx.constant(player, &Type::Enum(players.clone()), self.scope, "the player of `prefers`")?.int()
                as usize;
            if !orders[index].classes.is_empty() {
                return cx.advise(
                    player.span,
                    "`prefers` is declared twice for this player",
                    "join the chains with commas",
                );
            }
            orders[index] = self.order(cx, chains)?;
            match has_cycle(&orders[index]) {
                true => cx.error(player.span, "these preferences go round in a circle, so they are no order"),
                false => Ok(()),
            }
        })?;
        Ok(orders)
    }

    /// Two expressions stand for one class of outcomes if they are the same name, or the same call with the same
    /// constants.
    fn order(&self, cx: &mut Elaborator, chains: &[Vec<ast::Expr>]) -> Checked<PreferenceOrder> {
        let mut order = PreferenceOrder::default();
        let mut indices = FxHashMap::default();
        for chain in chains {
            let classes = cx.each(chain, |cx, class| {
                let query = cx.query_of(class, |cx| cx.condition(class, self.scope))?;
                let index = *indices.entry(spelling(class)).or_insert(order.classes.len());
                if index == order.classes.len() {
                    order.classes.push(query);
                    order.spellings.push(spelling(class));
                }
                Ok(index)
            })?;
            order.above.extend(classes.windows(2).map(|pair| (pair[0], pair[1])));
        }
        Ok(order)
    }
}

impl PreferenceOrder {
    /// One order that holds those of two games. If `merges`, classes that are written alike are one, unless the two
    /// orders then contradict each other.
    pub(super) fn of_both(orders: [PreferenceOrder; 2], merges: bool) -> PreferenceOrder {
        let [left, right] = &orders;
        let mut both = left.clone();
        let places = right.classes.iter().zip(&right.spellings).map(|(class, spelling)| {
            left.spellings.iter().position(|known| merges && known == spelling).unwrap_or_else(|| {
                both.classes.push(class.clone());
                both.spellings.push(spelling.clone());
                both.classes.len() - 1
            })
        });
        let places: Vec<_> = places.collect();
        both.above.extend(right.above.iter().map(|(better, worse)| (places[*better], places[*worse])));
        both.of_operands = [(0..left.classes.len()).collect(), places];
        if merges && has_cycle(&both) { PreferenceOrder::of_both(orders, false) } else { both }
    }
}

/// Text that is equal for expressions that are written alike.
pub(super) fn spelling(expr: &ast::Expr) -> String {
    let mut text = match &expr.kind {
        K::Name(name) | K::Field(_, ast::Name { text: name, .. }) => format!("`{name}`"),
        K::Integer(_) | K::Bool(_) | K::Decimal(_) => format!("{:?}", expr.kind),
        K::Compare(_, comparison, _) => format!("{comparison:?}"),
        K::Call(..) | K::Index(..) | K::Tuple(_) | K::Not(_) | K::And(_) | K::Or(_) => {
            format!("{:?}", std::mem::discriminant(&expr.kind))
        }
        _ => format!("{:?}", expr.span),
    };
    expr.for_each_child(&mut |child| text += &format!("({})", spelling(child)));
    text
}

fn has_cycle(order: &PreferenceOrder) -> bool {
    let mut below = vec![Vec::new(); order.classes.len()];
    let mut betters = vec![0; order.classes.len()];
    for &(better, worse) in &order.above {
        below[better].push(worse);
        betters[worse] += 1;
    }
    let mut best: Vec<usize> = (0..betters.len()).filter(|class| betters[*class] == 0).collect();
    while let Some(class) = best.pop() {
        for &worse in &below[class] {
            betters[worse] -= 1;
            best.extend((betters[worse] == 0).then_some(worse));
        }
    }
    betters.iter().any(|count| *count > 0)
}
