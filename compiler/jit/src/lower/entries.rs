//! The routines that the host calls. Each takes the registers, a state, the acting player and three more words.

use ludex_ir::{Comparison, Function, Interval, Rules, Turns};

use super::legality::listed_domain;
use super::{Emitter, Lowered, Operand, Requirement, State, Word};
use crate::plan::Family;
use crate::run::{MAX_MOVES_AT_ONCE, Register};

#[derive(Clone, Copy)]
pub enum Routine<'r> {
    /// Returns a truth value.
    Truth(&'r Function),
    /// Returns a bit for each player on turn.
    OnTurn,
    /// Returns a bit for each of these rules that holds.
    Winners(&'r [Function]),
    /// Writes the numerator and denominator of each of these rules to an address.
    Payoffs(&'r [Function]),
    /// Writes the numbers of legal moves from one address until another is reached, and returns where it stopped.
    List(&'r Family),
    /// Writes the numerator and denominator of a move's weight to an address.
    Weight(&'r Family),
    /// Takes the address and the count of some moves, and writes the state after each as a whole step to an address.
    Play(&'r Family),
    /// Runs the body of a move on the state at an address.
    Body(&'r Family),
    /// Ends a simultaneous step on the state at an address.
    Resolve,
}

impl Routine<'_> {
    pub fn name(self, rules: &Rules) -> String {
        let (what, family) = match self {
            Routine::Truth(function) => return function.name.to_string(),
            Routine::OnTurn => return "turns".to_string(),
            Routine::Winners(_) => return "win".to_string(),
            Routine::Payoffs(_) => return "payoff".to_string(),
            Routine::Resolve => return "resolve".to_string(),
            Routine::List(family) => ("legal moves", family),
            Routine::Weight(family) => ("weight", family),
            Routine::Play(family) => ("successors", family),
            Routine::Body(family) => ("body", family),
        };
        let others = if family.is_shared() { " and the moves like it" } else { "" };
        format!("{what} of {}{others}", family.rule(rules).name)
    }
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn routine(&mut self, routine: Routine, parameters: &[Word]) -> Lowered<Word> {
        let [actor, first, second, third] = *parameters else { unreachable!("every routine takes the same words") };
        let rules = self.rules;
        if let Routine::List(family) | Routine::Weight(family) | Routine::Play(family) | Routine::Body(family) = routine
        {
            self.acting = (!family.rule(rules).chance).then(|| actor.below(rules.players.members.len() as u64));
        }
        match routine {
            Routine::Truth(function) => return self.truth(function),
            Routine::OnTurn => return self.on_turn(),
            Routine::Winners(wins) => return self.winners(wins),
            Routine::List(family) => {
                let number = self.first_move(family);
                return self.list_moves(family.rule(rules), number, first, second);
            }
            Routine::Payoffs(payoffs) => self.payoffs(payoffs, first)?,
            Routine::Weight(family) => {
                let weight =
                    self.arguments(family, first).and_then(|arguments| self.weight(family.rule(rules), arguments))?;
                self.store_all(second, &weight);
            }
            Routine::Play(family) => self.play(family, first, second, third)?,
            Routine::Body(family) => {
                self.state = State { address: second, frozen: false };
                self.make(family, first)?;
            }
            Routine::Resolve => {
                self.state = State { address: first, frozen: false };
                self.resolve()?;
            }
        }
        Ok(Word::ZERO)
    }

    fn truth(&mut self, function: &Function) -> Lowered<Word> {
        self.inline(function, Vec::new()).map(|truth| truth.word())
    }

    fn winners(&mut self, wins: &[Function]) -> Lowered<Word> {
        wins.iter().enumerate().try_fold(Word::ZERO, |winners, (player, rule)| {
            let has_won = self.truth(rule)?;
            let bit = self.shift_left(has_won, player);
            Ok(self.or(winners, bit))
        })
    }

    fn payoffs(&mut self, payoffs: &[Function], address: Word) -> Lowered {
        payoffs.iter().enumerate().try_for_each(|(player, rule)| {
            let (payoff, address) = (self.inline(rule, Vec::new())?.fraction(), self.advance(address, 2 * player));
            self.store_all(address, &payoff);
            Ok(())
        })
    }

    fn first_move(&mut self, family: &Family) -> Word {
        if !family.is_shared() {
            return family.rule(self.rules).first.into();
        }
        let row = self.register(Register::Row);
        self.load(row, Word::ZERO)
    }

    fn arguments(&mut self, family: &Family, made: Word) -> Lowered<Vec<Operand<'a>>> {
        let (rule, first) = (family.rule(self.rules), self.first_move(family));
        let moves = rule.parameters.iter().filter_map(|parameter| parameter.codes()).product();
        let (mut rest, mut arguments) = (self.subtract(made, first).below(moves), Vec::new());
        for parameter in rule.parameters.iter().rev() {
            let (quotient, code) = self.divide(rest, parameter.codes().unwrap_or(0).max(1));
            let argument = match listed_domain(parameter) {
                Some(values) => self.value(&values).and_then(|values| self.element(&values, code))?,
                None => self.value_at(code, &parameter.ty)?,
            };
            arguments.insert(0, argument);
            rest = quotient;
        }
        Ok(arguments)
    }

    fn make(&mut self, family: &Family, made: Word) -> Lowered {
        let arguments = self.arguments(family, made)?;
        self.inline_procedure(&family.rule(self.rules).body, arguments)
    }

    fn play(&mut self, family: &Family, moves: Word, count: Word, successors: Word) -> Lowered {
        let (words, acting) = (self.words(), self.acting);
        self.repeat(count.within(Interval::new(1, MAX_MOVES_AT_ONCE as i64)), |emitter, index| {
            let next = emitter.multiply_add(index, 8 * words, successors);
            emitter.copy(next, emitter.before.address, words.into());
            emitter.state = State { address: next, frozen: false };
            if family.may_go_again {
                emitter.set_register(Register::Again, Word::FALSE);
            }
            let made = emitter.load(moves, index);
            emitter.transient(|emitter| emitter.make(family, made))?;
            let Some(mover) = acting else { return Ok(()) };
            emitter.transient(Self::resolve)?;
            emitter.rotate(mover, family.may_go_again)
        })
    }

    fn resolve(&mut self) -> Lowered {
        let Some(resolve) = self.callees.resolve.clone() else { return Ok(()) };
        self.skippable(|emitter, end| {
            emitter.requirement = Requirement::Otherwise(end);
            emitter.run(&resolve, Vec::new())
        })
    }

    fn rotate(&mut self, mover: Word, may_go_again: bool) -> Lowered {
        let Turns::Rotating(variable) = self.rules.turns else { return Ok(()) };
        let players = self.rules.players.members.len();
        let following = self.add(mover, Word::ONE);
        let wraps = self.compare(Comparison::Equal, following, players);
        let mut next = self.select(wraps, Word::ZERO, following).below(players as u64);
        if may_go_again {
            let again = self.register(Register::Again);
            next = self.select(again, mover, next);
        }
        self.write(self.variable(variable), Operand::Scalar(next))
    }
}
