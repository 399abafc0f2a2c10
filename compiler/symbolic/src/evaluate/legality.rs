//! Works out whose turn it is, which moves are legal, and what a step does.

use ludex_diagrams::{Diagram, Effect};
use ludex_game::{Move, Player, Rational, Result};
use ludex_ir::{Function, MoveRule, Turns, Value};

use super::{Evaluator, TurnCases, known};
use crate::symbol::Symbol;

/// Moves, each with where it is legal.
pub(crate) type Offers = Vec<(Move, Diagram)>;

/// Who can do what, if no rule has ended the game.
pub(crate) struct Choices {
    pub chance: Offers,
    /// Each group is on turn only where chance has no move.
    pub turns: Vec<(Vec<Player>, Diagram)>,
    pub players: Vec<Offers>,
    pub stuck: Diagram,
}

fn has_any(offers: &Offers) -> Result<Diagram> {
    Diagram::any(offers.iter().map(|(_, legal)| legal.clone()))
}

impl Evaluator<'_> {
    /// The players whose turn it is before the step, chance and the end aside.
    fn on_turn(&mut self) -> Result<TurnCases> {
        let (turns, fails) = match self.turns.clone() {
            Some(known) => known,
            None => {
                let written = std::mem::take(&mut self.written);
                let (groups, fails) = self.apart(|this| match &this.rules.turns {
                    Turns::Rotating(variable) => this.read(this.rules.locate(*variable))?.cases(),
                    Turns::Rule(rule) if rule.body.ty.element().is_some() => {
                        Symbol::set(this.call(rule, &[])?.members()?)?.cases()
                    }
                    Turns::Rule(rule) => this.call(rule, &[])?.cases(),
                })?;
                self.written = written;
                let players = |group: &Value| match group {
                    Value::Int(only) => vec![*only as Player],
                    _ => group.parts().iter().map(|player| player.int() as Player).collect(),
                };
                let turns = groups.into_iter().map(|(group, place)| (players(&group), place)).collect();
                self.turns.insert((turns, fails)).clone()
            }
        };
        self.fail(&fails).map(|()| turns)
    }

    pub(super) fn mover(&mut self) -> Result<Symbol> {
        if let Some(player) = self.acting {
            return Ok(Symbol::Known(Value::Int(player as i64)));
        }
        let mut movers = Vec::new();
        for (players, place) in self.on_turn()?.iter() {
            match players[..] {
                [only] => movers.push((Value::Int(only as i64), place.clone())),
                _ => self.fail(place)?,
            }
        }
        Symbol::one_of(movers)
    }

    /// It counts as failing wherever some move cannot be judged, though the interpreter may not need that move.
    pub(super) fn is_stuck(&mut self) -> Result<Diagram> {
        if self.stuck.is_none() {
            self.choices()?;
        }
        let (stuck, fails) = self.stuck.clone().expect("working out the choices has set it");
        self.fail(&fails).map(|()| stuck)
    }

    /// The choices, and where working them out fails.
    pub(crate) fn choices(&mut self) -> Result<(Choices, Diagram)> {
        let (choices, fails) = self.apart(|this| {
            let chance = this.offers(None)?;
            let no_chance = !has_any(&chance)?;
            let turns = this.assuming(&no_chance, Self::on_turn)?;
            let turns = turns.iter().map(|(players, place)| Ok((players.clone(), place.and(&no_chance)?)));
            let turns: Vec<_> = turns.collect::<Result<_>>()?;
            let mut on_turn = vec![Diagram::EMPTY; this.rules.players.members.len()];
            let mut stuck = Diagram::EMPTY;
            for (players, place) in &turns {
                players.iter().try_for_each(|player| on_turn[*player].add(place))?;
                stuck.add(&place.and(&players.is_empty().into())?)?;
            }
            let mut players = Vec::new();
            for (player, place) in on_turn.iter().enumerate() {
                players.push(if place.is_empty() {
                    Vec::new()
                } else {
                    this.assuming(place, |it| it.offers(Some(player)))?
                });
                stuck.add(&place.without(&has_any(&players[player])?)?)?;
            }
            Ok(Choices { chance, turns, players, stuck })
        })?;
        self.stuck = Some((choices.stuck.clone(), fails.clone()));
        Ok((choices, fails))
    }

    /// The moves of a player, or else of chance.
    pub(crate) fn offers(&mut self, actor: Option<Player>) -> Result<Offers> {
        let outer = std::mem::replace(&mut self.acting, actor);
        let mut offers = Vec::new();
        for rule in self.rules.moves.iter().filter(|rule| rule.chance == actor.is_none()) {
            let allowed = self.allows(rule.by.as_ref(), &[])?;
            self.choose_arguments(rule, &mut Vec::new(), &allowed, &mut offers)?;
        }
        self.acting = outer;
        offers.sort_by_key(|(made, _)| *made);
        Ok(offers)
    }

    fn allows(&mut self, condition: Option<&Function>, arguments: &[Value]) -> Result<Diagram> {
        condition.map_or(Ok(Diagram::FULL), |condition| Ok(self.call(condition, arguments)?.truth()))
    }

    fn choose_arguments(
        &mut self,
        rule: &MoveRule,
        arguments: &mut Vec<Value>,
        place: &Diagram,
        offers: &mut Offers,
    ) -> Result<()> {
        if place.is_empty() {
            return Ok(());
        }
        let Some(parameter) = rule.parameters.get(arguments.len()) else {
            let legal = self.assuming(place, |this| this.is_legal(rule, arguments))?.and(place)?;
            offers.extend(rule.encode(arguments).filter(|_| !legal.is_empty()).map(|made| (made, legal)));
            return Ok(());
        };
        let domain =
            self.assuming(place, |this| this.enter(known(arguments), |it| it.elements(&parameter.domain.body)))?;
        for (argument, own) in Symbol::Guarded(domain.into()).members()? {
            arguments.push(argument);
            self.choose_arguments(rule, arguments, &place.and(&own)?, offers)?;
            arguments.pop();
        }
        Ok(())
    }

    fn is_legal(&mut self, rule: &MoveRule, arguments: &[Value]) -> Result<Diagram> {
        let mut legal = self.allows(rule.guard.as_ref(), arguments)?;
        if let Some(weight) = rule.weight.as_ref().filter(|_| !legal.is_empty()) {
            for (weight, place) in self.assuming(&legal, |this| this.call(weight, arguments))?.cases_in(&legal)? {
                match weight.rational().cmp(&Rational::ZERO) {
                    std::cmp::Ordering::Less => self.fail(&place)?,
                    std::cmp::Ordering::Equal => legal = legal.without(&place)?,
                    std::cmp::Ordering::Greater => {}
                }
            }
        }
        if !rule.requires || legal.is_empty() {
            return Ok(legal);
        }
        let refused = self.assuming(&legal, |this| {
            if !rule.chance {
                let turns = this.on_turn()?;
                turns.iter().filter(|(players, _)| players.len() != 1).try_for_each(|(_, place)| this.fail(place))?;
            }
            let revealed = this.revealed.take();
            let refused = this.run_body(&rule.body, known(arguments));
            (this.revealed, this.again) = (revealed, Diagram::EMPTY);
            this.written.clear();
            refused
        })?;
        legal.without(&refused)
    }

    /// The effect of a step that is made under a condition, by these players or else by chance.
    pub(crate) fn step(&mut self, players: &[Player], moves: &[Move], condition: &Diagram) -> Result<Effect> {
        let rules = self.rules;
        self.assuming(condition, |this| {
            for (place, made) in moves.iter().enumerate() {
                let rule = rules.rule_of(*made);
                this.acting = players.get(place).copied();
                this.run_body(&rule.body, known(&rule.arguments(*made)))?;
            }
            this.acting = players.first().copied().filter(|_| players.len() == 1);
            if let Some(resolve) = rules.resolve.as_ref().filter(|_| !players.is_empty()) {
                this.run_body(resolve, Vec::new())?;
            }
            let again = std::mem::replace(&mut this.again, Diagram::EMPTY);
            if let (Turns::Rotating(variable), Some(mover)) = (&rules.turns, this.acting.take()) {
                let next = Symbol::Known(Value::Int(((mover + 1) % rules.players.members.len()) as i64));
                this.write(rules.locate(*variable), &next, &Diagram::FULL, &!again)?;
            }
            Ok(this.take_effect())
        })
    }
}
