//! Evaluates atoms as diagrams. An operator that is not listed here is declined.

use ludex_diagrams::{Diagram, Judged, Leaf, Observed, SetOracle, declined};
use ludex_game::formula::{FixedPoint, Formula, FormulaKind, Observable, Variable};
use ludex_game::{Information, Player, Result};

use super::sets::SymbolicSets;

impl SymbolicSets<'_> {
    pub(super) fn judge_atom(&self, atom: &Formula) -> Result<Judged> {
        use FormulaKind as Kind;
        let (frame, translation) = (&self.frame, self.frame.translation());
        let is_perfect = self.checker.rules().info().information == Information::Perfect;
        match atom.kind() {
            _ if atom.has_memory() => Err(declined("an `automaton`")),
            Kind::Proposition(proposition) => translation.judge(Leaf::Proposition(&**proposition), self),
            Kind::Question(question) => translation.judge(Leaf::Question(&**question), self),
            Kind::End => Ok((!&frame.live).into()),
            Kind::Turn(player) => {
                Ok(translation.dynamics().on_turn(|mover| mover == *player)?.and(&frame.live)?.into())
            }
            Kind::Win(player) => self.won(*player).map(Judged::from),
            Kind::Diamond(program, _) | Kind::Box(program, _) if program.updates() => {
                self.judge_within(atom, &|| Ok(frame.domain.clone()))
            }
            Kind::Variable(variable) => self.value_of(variable),
            Kind::FixedPoint(kind, variable, body) => self.iterate(*kind, variable, body),
            Kind::KnowsValue(player, value) => self.knows_value(*player, &**value),
            Kind::KnowsHow(coalition, goal) if is_perfect => self.judge(&Formula::can_end_together(*coalition, goal)),
            Kind::KnowsHow(..) => Err(declined("`knows_how` under hidden information")),
            Kind::Uniform(_) if is_perfect => Ok(Diagram::FULL.into()),
            Kind::Uniform(_) => Err(declined("`uniform` under hidden information")),
            Kind::CanForce(..) => Err(declined("`can_force` with this path formula")),
            Kind::Ensures(..) => Err(declined("`ensures` with a path formula")),
            Kind::Temporal(_, span) => Err(crate::endless::misplaced_path(*span)),
            _ => Err(declined("an operator in this formula")),
        }
    }

    fn won(&self, player: Player) -> Result<Diagram> {
        let translation = self.frame.translation();
        if self.frame.is_model() {
            return Ok(Diagram::EMPTY);
        }
        if !self.checker.vocabulary().path_wins.is_empty() {
            return Err(declined("a `win` rule with a path formula"));
        }
        if !translation.dynamics().wins.is_empty() {
            return translation.won_by_rule(player, &self.frame.ends()?);
        }
        if translation.payoff(player)?.is_none() {
            return Ok(Diagram::EMPTY);
        }
        // Without a `win` rule, the winner is paid more than everybody else.
        let (own, mut won) = (self.payoffs(player)?, self.frame.ends()?);
        for rival in self.checker.players().filter(|rival| *rival != player) {
            let mut theirs = self.payoffs(rival)?.into_iter().peekable();
            let (mut lower, mut beaten) = (Diagram::EMPTY, Diagram::EMPTY);
            for (payoff, place) in &own {
                while let Some((_, level)) = theirs.next_if(|(theirs, _)| theirs < payoff) {
                    lower.add(&level)?;
                }
                beaten.add(&lower.and(place)?)?;
            }
            won = won.and(&beaten)?;
        }
        Ok(won)
    }

    fn value_of(&self, variable: &Variable) -> Result<Judged> {
        let value = self.variables.iter().rfind(|(assigned, _)| assigned == variable);
        Ok(value.ok_or_else(|| declined(format!("`{}` outside its fixed point", variable.name())))?.1.clone())
    }

    /// Finds a fixed point whose variable occurs negatively or inside an atom.
    fn iterate(&self, kind: FixedPoint, variable: &Variable, body: &Formula) -> Result<Judged> {
        let is_greatest = kind == FixedPoint::Greatest;
        let domain = Judged::from(self.frame.domain.clone());
        let mut value = if is_greatest { domain.clone() } else { Diagram::EMPTY.into() };
        loop {
            let found = self.assign(variable, value.clone()).judge(body)?.and(&domain)?;
            let next = if is_greatest { value.and(&found)? } else { value.or(&found)? };
            if next == value {
                return Ok(value);
            }
            value = next;
        }
    }

    fn knows_value(&self, player: Player, value: &dyn Observable) -> Result<Judged> {
        let Observed { features, fails } = self.frame.translation().observe(Leaf::Observable(value), self)?;
        let classes = self.frame.classes(player)?;
        let possibly = |set: Diagram| classes.closure(&self.frame, &set);
        let varies = |feature: &Diagram| possibly(feature.without(&fails)?)?.and(&possibly(!feature.or(&fails)?)?);
        let differs = Diagram::any(features.iter().map(varies).collect::<Result<Vec<_>>>()?)?;
        Judged::unless(!&differs, &possibly(fails.clone())?.without(&differs)?.or(&fails)?)
    }
}
