//! The routines that the host calls. Each takes the registers, a state, the acting player and three more words.

use ludex_ir::{Comparison, Function, Interval, MoveRule, Rules, Turns};
use ludex_optimise::sweep::Support;

use super::legality::{Listing, listed_domain};
use super::{Emitter, Lowered, Operand, Requirement, StatePointer, Word};
use crate::analysis::RuleTemplate;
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
    /// Writes the numbers of legal moves from one address until another is reached, and returns where it stopped. The
    /// third address is that of what [`Routine::Support`] writes, or of as many zeros.
    List(&'r RuleTemplate),
    /// Adds the number of legal moves to a word, and bails out if making one would fail. The third word is as for
    /// [`Routine::List`].
    Count(&'r RuleTemplate),
    /// Writes the planes of the support to an address.
    Support(&'r Support),
    /// Writes the numerator and denominator of a move's weight to an address.
    Weight(&'r RuleTemplate),
    /// Takes the address and the count of some moves, and writes the state after each as a whole step to an address.
    Play(&'r RuleTemplate),
    /// Runs the body of a move on the state at an address.
    Body(&'r RuleTemplate),
    /// Takes the address of a [`crate::run::Drawing`], writes the state after a random legal move of the acting player to
    /// an address, and returns a [`crate::run::Drawn`]. None of the templates is shared.
    Draw(&'r [RuleTemplate]),
    /// Ends a simultaneous step on the state at an address.
    Resolve,
    /// Takes the address of the state before the step, and spells the values of these functions.
    Spell(&'r [Function]),
}

impl Routine<'_> {
    pub fn name(self, rules: &Rules) -> String {
        let (what, template) = match self {
            Routine::Truth(function) => return function.name.to_string(),
            Routine::OnTurn => return "turns".to_string(),
            Routine::Winners(_) => return "win".to_string(),
            Routine::Payoffs(_) => return "payoff".to_string(),
            Routine::Draw(_) => return "a random move".to_string(),
            Routine::Spell(functions) => return functions[0].name.to_string(),
            Routine::Resolve => return "resolve".to_string(),
            Routine::Support(_) => return "what `require` rests on".to_string(),
            Routine::List(template) => ("legal moves", template),
            Routine::Count(template) => ("number of moves", template),
            Routine::Weight(template) => ("weight", template),
            Routine::Play(template) => ("successors", template),
            Routine::Body(template) => ("body", template),
        };
        let others = if template.is_shared() { " and the moves like it" } else { "" };
        format!("{what} of {}{others}", template.rule(rules).name)
    }
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn routine(&mut self, routine: Routine, parameters: &[Word]) -> Lowered<Word> {
        let [actor, first, second, third] = *parameters else { unreachable!("every routine takes the same words") };
        let rules = self.rules;
        if let Routine::List(template)
        | Routine::Count(template)
        | Routine::Weight(template)
        | Routine::Play(template)
        | Routine::Body(template) = routine
        {
            self.acting = (!template.rule(rules).chance).then(|| actor.below(rules.players.members.len() as u64));
        }
        match routine {
            Routine::Truth(function) => return self.truth(function),
            Routine::OnTurn => return self.on_turn(),
            Routine::Winners(wins) => return self.winners(wins),
            Routine::List(template) => {
                let number = self.first_move(template);
                return self.list_moves(template, Listing::Legal(third), number, [first, second]);
            }
            Routine::Count(template) => {
                return self.list_moves(template, Listing::Counted(third), Word::ZERO, [first, Word::ZERO]);
            }
            Routine::Support(support) => {
                self.acting = Some(actor.below(rules.players.members.len() as u64));
                self.store_support(support, first)?;
            }
            Routine::Draw(templates) => {
                self.acting = Some(actor.below(rules.players.members.len() as u64));
                return self.draw(templates, first, second);
            }
            Routine::Payoffs(payoffs) => self.payoffs(payoffs, first)?,
            Routine::Weight(template) => {
                let weight = self
                    .arguments(template, first)
                    .and_then(|arguments| self.weight(template.rule(rules), arguments))?;
                self.store_all(second, &weight);
            }
            Routine::Play(template) => self.play(template, first, second, third)?,
            Routine::Body(template) => {
                self.state = StatePointer { address: second, frozen: false };
                self.make(template, first)?;
            }
            Routine::Resolve => {
                self.state = StatePointer { address: first, frozen: false };
                self.resolve()?;
            }
            Routine::Spell(functions) => {
                self.before.address = first;
                self.spell_results(functions)?;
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
            let payoff = self.inline(rule, Vec::new())?.fraction();
            let address = self.advance(address, 2 * player);
            self.store_all(address, &payoff);
            Ok(())
        })
    }

    fn first_move(&mut self, template: &RuleTemplate) -> Word {
        if !template.is_shared() {
            return template.rule(self.rules).first.into();
        }
        let row = self.register(Register::Constants);
        self.load(row, Word::ZERO)
    }

    fn arguments(&mut self, template: &RuleTemplate, made: Word) -> Lowered<Vec<Operand<'a>>> {
        let first = self.first_move(template);
        let code = self.subtract(made, first);
        self.decode_arguments(template.rule(self.rules), code)
    }

    /// The arguments of the move that has this code among those of its rule.
    pub(super) fn decode_arguments(&mut self, rule: &MoveRule, code: Word) -> Lowered<Vec<Operand<'a>>> {
        let mut rest = code.below(rule.parameters.iter().filter_map(|parameter| parameter.codes()).product());
        let mut arguments = Vec::new();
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

    fn make(&mut self, template: &RuleTemplate, made: Word) -> Lowered {
        let arguments = self.arguments(template, made)?;
        self.inline_procedure(&template.rule(self.rules).body, arguments)
    }

    fn play(&mut self, template: &RuleTemplate, moves: Word, count: Word, successors: Word) -> Lowered {
        let words = self.words();
        self.repeat(count.within(Interval::new(1, MAX_MOVES_AT_ONCE as i64)), |emitter, index| {
            let next = emitter.multiply_add(index, 8 * words, successors);
            let made = emitter.load(moves, index);
            emitter.step(template, made, next)
        })
    }

    /// Writes the state after a move as a whole step to an address.
    pub(super) fn step(&mut self, template: &RuleTemplate, made: Word, next: Word) -> Lowered {
        self.copy(next, self.before.address, self.words().into());
        self.state = StatePointer { address: next, frozen: false };
        if template.may_go_again {
            self.set_register(Register::Again, Word::FALSE);
        }
        self.with_arena_scope(|emitter| emitter.make(template, made))?;
        let Some(mover) = self.acting else { return Ok(()) };
        self.with_arena_scope(Self::resolve)?;
        self.rotate(mover, template.may_go_again)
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
