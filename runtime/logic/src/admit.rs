//! Which of a position's steps a single-step program allows, and with what odds.

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Conduct, Pattern, Program, ProgramKind, Quantity, Strategy};
use ludex_game::{Actor, Error, Move, Player, Rational, Result, Steps, Turn};

use crate::ModelChecker;
use crate::atoms::placed;

/// The steps from one position.
#[derive(Clone, Copy)]
pub struct Fan<'a> {
    pub position: &'a [u64],
    pub turn: Turn,
    /// The steps end to end.
    pub moves: &'a [Move],
    pub successor: &'a dyn Fn(usize) -> &'a [u64],
}

impl Fan<'_> {
    fn width(&self) -> usize {
        self.turn.players().len().max(1)
    }

    pub fn len(&self) -> usize {
        self.moves.len() / self.width()
    }

    /// The player's move in each step, if they are on turn.
    fn moves_of(&self, player: Player) -> Option<impl Iterator<Item = Move>> {
        let place = self.turn.actors().position(|actor| actor == Actor::Player(player))?;
        Some(self.moves.iter().copied().skip(place).step_by(self.width()))
    }
}

/// How a program allows a step.
#[derive(Clone)]
pub enum Admission {
    Plain,
    Weighted(Rational),
    /// It might, had something not failed.
    Doubtful(Error),
}

/// Steps by their places in a [`Fan`], in order.
pub type Admitted = Vec<(usize, Admission)>;

impl Admission {
    fn odds(self) -> Result<Rational> {
        match self {
            Admission::Plain => Ok(Rational::ONE),
            Admission::Weighted(odds) => Ok(odds),
            Admission::Doubtful(error) => Err(error),
        }
    }

    /// Choices without odds form a set, so allowing a step twice does not make it likelier.
    fn or(self, other: Admission) -> Admission {
        use Admission::{Doubtful, Plain, Weighted};
        match (self, other) {
            (Doubtful(_), sure) | (sure, Doubtful(_)) => sure,
            (Plain, Plain) => Plain,
            (Plain, Weighted(odds)) | (Weighted(odds), Plain) => Weighted(odds + Rational::ONE),
            (Weighted(first), Weighted(second)) => Weighted(first + second),
        }
    }

    fn and(self, other: Admission) -> Admission {
        use Admission::{Doubtful, Plain, Weighted};
        match (self, other) {
            (Doubtful(error), _) | (_, Doubtful(error)) => Doubtful(error),
            (Plain, only) | (only, Plain) => only,
            (Weighted(first), Weighted(second)) => Weighted(first * second),
        }
    }
}

/// Runs single-step programs over one fan. Their moves are the owner's, if there is one.
struct Gate<'a, 'b> {
    checker: &'a ModelChecker,
    fan: Fan<'b>,
    owner: Option<Player>,
}

impl ModelChecker {
    pub(crate) fn admit(&self, program: &Program, fan: Fan<'_>) -> Result<Admitted> {
        if fan.moves.is_empty() { Ok(Vec::new()) } else { Gate { checker: self, fan, owner: None }.admit(program) }
    }

    pub(crate) fn list_offers(
        &self,
        strategy: &Strategy,
        position: &[u64],
        offers: &mut Vec<(Move, Rational)>,
    ) -> Result<()> {
        if !self.rules().turn(position)?.players().contains(strategy.player) {
            return Ok(());
        }
        if let (Conduct::Found(behaviour), false) = (&strategy.conduct, self.has_new_rules()) {
            return behaviour.offers(position, offers);
        }
        let mut steps = Steps::default();
        self.rules().steps(position, &mut steps)?;
        let fan = Fan { position, turn: steps.turn, moves: &steps.moves, successor: &|step| steps.successor(step) };
        let offered = Gate { checker: self, fan, owner: None }.offered(strategy)?;
        let offered = offered.into_iter().map(|(made, admission)| Ok((made, admission.odds()?)));
        let offered: Vec<_> = offered.collect::<Result<_>>()?;
        let total = offered.iter().fold(Rational::ZERO, |total, (_, odds)| total + odds);
        offers.extend(offered.into_iter().map(|(made, odds)| (made, odds / &total)));
        Ok(())
    }
}

impl Gate<'_, '_> {
    fn admit(&self, program: &Program) -> Result<Admitted> {
        use ProgramKind as Kind;
        match program.kind() {
            Kind::Move { actor, pattern } => self.or_doubt(self.fitting(actor.or(self.owner), pattern.as_deref())),
            Kind::Best => Ok(plainly(self.checker.best_steps(self.fan)?)),
            Kind::Follow(strategy) => self.following(strategy),
            Kind::Sequence(parts) => self.in_sequence(parts),
            Kind::Choice(parts) => {
                let mut all = Vec::new();
                for part in parts {
                    all.append(&mut self.admit(part)?);
                }
                all.sort_by_key(|(step, _)| *step);
                let same = all.chunk_by(|left, right| left.0 == right.0);
                let join = |left: (usize, Admission), right: (usize, Admission)| (left.0, left.1.or(right.1));
                Ok(same.filter_map(|same| same.iter().cloned().reduce(join)).collect())
            }
            Kind::Intersection(parts) => parts.iter().try_fold(self.all(Admission::Plain), |mut common, part| {
                let more = if common.is_empty() { Vec::new() } else { self.admit(part)? };
                common.retain_mut(|(step, admission)| {
                    let found = more.binary_search_by_key(step, |(step, _)| *step);
                    found.map(|place| *admission = admission.clone().and(more[place].1.clone())).is_ok()
                });
                Ok(common)
            }),
            Kind::Weighted(inner, odds) => self.weighted(self.admit(inner)?, &**odds),
            _ => Ok(Vec::new()),
        }
    }

    fn all(&self, admission: Admission) -> Admitted {
        (0..self.fan.len()).map(|step| (step, admission.clone())).collect()
    }

    fn or_doubt(&self, admitted: Result<Admitted>) -> Result<Admitted> {
        admitted.or_else(|error| self.doubt(error).map(|doubt| self.all(doubt)))
    }

    fn doubt(&self, error: Error) -> Result<Admission> {
        if error.is_fault() { Ok(Admission::Doubtful(placed(error, self.fan.position))) } else { Err(error) }
    }

    fn fitting(&self, actor: Option<Player>, pattern: Option<&dyn Pattern>) -> Result<Admitted> {
        let own: Vec<Move>;
        let (moves, width) = match actor.map(|actor| self.fan.moves_of(actor)) {
            None => (self.fan.moves, self.fan.width()),
            Some(None) => return Ok(Vec::new()),
            Some(Some(moves)) => {
                own = moves.collect();
                (&own[..], 1)
            }
        };
        let Some(pattern) = pattern else { return Ok(self.all(Admission::Plain)) };
        let mut fits = vec![false; moves.len()];
        pattern.select(self.fan.position, moves, self.checker, &mut fits)?;
        Ok(plainly(fits.chunks_exact(width).map(|step| step.contains(&true))))
    }

    fn in_sequence(&self, parts: &[Program]) -> Result<Admitted> {
        let Some(middle) = parts.iter().position(|part| !part.is_test()) else { return Ok(Vec::new()) };
        let Some(before) = self.passing(&parts[..middle], self.fan.position)? else { return Ok(Vec::new()) };
        if !parts[middle].is_single_step() {
            return Ok(Vec::new());
        }
        let mut admitted = Vec::new();
        for (step, admission) in self.admit(&parts[middle])? {
            if let Some(after) = self.passing(&parts[middle + 1..], (self.fan.successor)(step))? {
                admitted.push((step, before.clone().and(admission).and(after)));
            }
        }
        Ok(admitted)
    }

    fn passing(&self, tests: &[Program], position: &[u64]) -> Result<Option<Admission>> {
        match self.checker.passes_all(tests, position) {
            Ok(passed) => Ok(passed.then_some(Admission::Plain)),
            Err(error) => self.doubt(error).map(Some),
        }
    }

    /// Shares the odds among the choice's steps, so that they are the odds of the choice as a whole.
    fn weighted(&self, admitted: Admitted, odds: &dyn Quantity) -> Result<Admitted> {
        if admitted.is_empty() {
            return Ok(admitted);
        }
        let share = || {
            let odds = odds.amount(self.fan.position, self.checker)?;
            if odds < Rational::ZERO {
                return Err(Diagnostic::error(format!("`weighted` needs odds of at least 0, not {odds}")).into());
            }
            let mut each = admitted.iter().map(|(_, admission)| admission.clone().odds());
            let total = each.try_fold(Rational::ZERO, |total, odds| odds.map(|odds| total + odds))?;
            Ok(odds * Rational::from(self.steps_per_move()) / total)
        };
        let share = match share() {
            Ok(share) if share.is_zero() => return Ok(Vec::new()),
            Ok(share) => Admission::Weighted(share),
            Err(error) => self.doubt(error)?,
        };
        Ok(admitted.into_iter().map(|(step, admission)| (step, admission.and(share.clone()))).collect())
    }

    /// How many steps each of the owner's moves is part of.
    fn steps_per_move(&self) -> usize {
        let Some(mut moves) = self.owner.and_then(|owner| self.fan.moves_of(owner)) else { return 1 };
        let first = moves.next();
        1 + moves.filter(|made| Some(*made) == first).count()
    }

    fn following(&self, strategy: &Strategy) -> Result<Admitted> {
        let Some(moves) = self.fan.moves_of(strategy.player) else { return Ok(Vec::new()) };
        let offered: rustc_hash::FxHashMap<_, _> = self.offered(strategy)?.into_iter().collect();
        let admitted = moves.enumerate().filter_map(|(step, made)| Some((step, offered.get(&made)?.clone())));
        Ok(admitted.collect())
    }

    /// The strategy's moves, at its player's turn. A move counts only if it is allowed whatever the others do.
    fn offered(&self, strategy: &Strategy) -> Result<Vec<(Move, Admission)>> {
        let program = match &strategy.conduct {
            Conduct::Written(program) => program,
            Conduct::Found(behaviour) => {
                let mut offers = Vec::new();
                behaviour.offers(self.fan.position, &mut offers)?;
                // The strategy may have been found before an announcement ruled out some of its moves.
                if self.checker.has_new_rules() {
                    let legal: Vec<_> = self.fan.moves_of(strategy.player).into_iter().flatten().collect();
                    offers.retain(|(made, _)| legal.contains(made));
                }
                let odds = |odds: Rational| if odds.is_one() { Admission::Plain } else { Admission::Weighted(odds) };
                return Ok(offers.into_iter().map(|(made, chance)| (made, odds(chance))).collect());
            }
        };
        let gate = Gate { owner: Some(strategy.player), ..*self };
        let own: Vec<_> = self.fan.moves_of(strategy.player).into_iter().flatten().collect();
        let admitted = gate.admit(program)?.into_iter().map(|(step, admission)| (own[step], admission));
        if self.fan.width() == 1 {
            return Ok(admitted.collect());
        }
        let mut places = rustc_hash::FxHashMap::default();
        let mut tallies: Vec<(Move, Admission, usize)> = Vec::new();
        for (made, admission) in admitted {
            let place = *places.entry(made).or_insert(tallies.len());
            match tallies.get_mut(place) {
                None => tallies.push((made, admission, 1)),
                Some(tally) if matches!(admission, Admission::Doubtful(_)) => *tally = (made, admission, tally.2 + 1),
                Some(tally) => tally.2 += 1,
            }
        }
        let needed = gate.steps_per_move();
        Ok(tallies
            .into_iter()
            .filter(|tally| tally.2 == needed)
            .map(|(made, admission, _)| (made, admission))
            .collect())
    }
}

fn plainly(allowed: impl IntoIterator<Item = bool>) -> Admitted {
    allowed.into_iter().enumerate().filter(|(_, allowed)| *allowed).map(|(step, _)| (step, Admission::Plain)).collect()
}

impl ModelChecker {
    /// Whether programs that are only tests can all be run at a position.
    fn passes_all(&self, tests: &[Program], position: &[u64]) -> Result<bool> {
        decide(false, tests.iter().map(|test| self.passes(test, position)))
    }

    fn passes(&self, test: &Program, position: &[u64]) -> Result<bool> {
        match test.kind() {
            ProgramKind::Test(formula) => self.truth_at(formula, position),
            ProgramKind::Sequence(parts) | ProgramKind::Intersection(parts) => self.passes_all(parts, position),
            ProgramKind::Choice(parts) => decide(true, parts.iter().map(|part| self.passes(part, position))),
            ProgramKind::Weighted(inner, _) => self.passes(inner, position),
            _ => Ok(false),
        }
    }
}

/// A disjunction if `some`, and otherwise a conjunction, in which a deciding operand beats a failure.
pub fn decide(some: bool, operands: impl IntoIterator<Item = Result<bool>>) -> Result<bool> {
    let mut fault = None;
    for operand in operands {
        match operand {
            Ok(truth) if truth == some => return Ok(some),
            Ok(_) => {}
            Err(error) if error.is_fault() => fault = fault.or(Some(error)),
            Err(error) => return Err(error),
        }
    }
    fault.map_or(Ok(!some), Err)
}
