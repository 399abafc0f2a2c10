//! The built-ins that speak of whole plays, and the `win` rules that do.

use ludex_check::built_ins::parameters::{F, Takes, takes};
use ludex_diagnostic::Span;
use ludex_game::Player;
use ludex_game::formula::{Formula, FormulaKind, Temporal};

use crate::built_ins::{Entry, formula};
use crate::lowering::{Lowered, Lowering, Operands};

#[rustfmt::skip]
pub(crate) static PATH_FORMULAS: &[Entry] = &[
    formula("always", &[F], |it| Ok(Formula::always(it.formula(0)?, it.span(0)).kind().clone()),
        "True of a play if `f` holds now and from then on.").temporal(),
    formula("eventually", &[F], |it| Ok(Formula::eventually(it.formula(0)?, it.span(0)).kind().clone()),
        "True of a play if `f` holds now or later.").temporal(),
    formula("until", &[F, takes("g", Takes::Formula)], until,
        "True of a play if `g` holds now or later, and `f` at each position before that.").temporal(),
    formula("afterwards", &[F], |it| Ok(FormulaKind::Temporal(Temporal::Afterwards(it.formula(0)?), it.span(0))),
        "True of a play if `f` holds at its next position.").temporal(),
    formula("can_force", &[takes("who", Takes::Group), takes("path", Takes::Formula)],
        |it| Ok(FormulaKind::CanForce(it.value(0)?.players(), it.formula(1)?)),
        "Whether `who`, a player or a list of players, can make the play from here satisfy a path formula."),
];

fn until(operands: &mut Operands) -> Lowered<FormulaKind> {
    Ok(FormulaKind::Temporal(Temporal::Until(operands.formula(0)?, operands.formula(1)?), operands.span(0)))
}

impl Lowering<'_> {
    /// The player's `win` rule, if it is a path formula.
    pub fn path_rule(&mut self, player: Player, span: Span) -> Lowered<Option<Formula>> {
        let instance = self.shared.instance.as_ref();
        let rule = instance.and_then(|instance| instance.facts.path_wins.get(player)?.as_ref());
        rule.map(|rule| self.enter(&rule.callee, Vec::new(), span)).transpose()
    }

    /// The plays that the player wins. Under an ordinary rule, those are the ones that end in a win.
    pub fn winning_plays(&mut self, player: Player, span: Span) -> Lowered<Formula> {
        let ends_in_a_win = || Formula::eventually(FormulaKind::Win(player).into(), span);
        Ok(self.path_rule(player, span)?.unwrap_or_else(ends_in_a_win))
    }
}
