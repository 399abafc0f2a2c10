//! Which of a position's steps a single-step program allows, and with what odds.

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Conduct, Pattern, Program, ProgramKind, Quantity, Strategy};
use ludex_game::{Actor, Error, Move, Player, Rational, Result, Steps, Turn};

use super::best::best_steps;
use crate::ModelChecker;
use crate::checker::at_position;
use crate::memory::offers_by_position;

/// The steps from one position.
#[derive(Clone, Copy)]
pub struct OutgoingSteps<'a> {
    pub position: &'a [u64],
    pub turn: Turn,
    /// The steps end to end.
    pub moves: &'a [Move],
    pub successor: &'a dyn Fn(usize) -> &'a [u64],
}

impl OutgoingSteps<'_> {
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

/// The odds with which a program allows a step.
#[derive(Clone)]
pub enum StepWeight {
    Unweighted,
    Weighted(Rational),
    /// Something failed to evaluate, so it is unknown whether the step is allowed.
    Faulty(Error),
}

/// The allowed steps, by their indices in [`OutgoingSteps`], in ascending order.
pub type AllowedSteps = Vec<(usize, StepWeight)>;

impl StepWeight {
    fn odds(self) -> Result<Rational> {
        match self {
            StepWeight::Unweighted => Ok(Rational::ONE),
            StepWeight::Weighted(odds) => Ok(odds),
            StepWeight::Faulty(error) => Err(error),
        }
    }

    /// Choices without odds form a set, so allowing a step twice does not make it likelier.
    fn or(self, other: StepWeight) -> StepWeight {
        use StepWeight::{Faulty, Unweighted, Weighted};
        match (self, other) {
            (Faulty(_), sure) | (sure, Faulty(_)) => sure,
            (Unweighted, Unweighted) => Unweighted,
            (Unweighted, Weighted(odds)) | (Weighted(odds), Unweighted) => Weighted(odds + Rational::ONE),
            (Weighted(first), Weighted(second)) => Weighted(first + second),
        }
    }

    fn and(self, other: StepWeight) -> StepWeight {
        use StepWeight::{Faulty, Unweighted, Weighted};
        match (self, other) {
            (Faulty(error), _) | (_, Faulty(error)) => Faulty(error),
            (Unweighted, only) | (only, Unweighted) => only,
            (Weighted(first), Weighted(second)) => Weighted(first * second),
        }
    }
}

/// Finds which steps from one position a single-step program allows. Inside a strategy, a move that names no player is
/// the `owner`'s.
struct StepFilter<'a, 'b> {
    checker: &'a ModelChecker,
    outgoing: OutgoingSteps<'b>,
    owner: Option<Player>,
}

pub(crate) fn allowed_steps(
    checker: &ModelChecker,
    program: &Program,
    outgoing: OutgoingSteps<'_>,
) -> Result<AllowedSteps> {
    if outgoing.moves.is_empty() {
        Ok(Vec::new())
    } else {
        StepFilter { checker, outgoing, owner: None }.admit(program)
    }
}

pub(crate) fn strategy_offers(
    checker: &ModelChecker,
    strategy: &Strategy,
    position: &[u64],
    offers: &mut Vec<(Move, Rational)>,
) -> Result<()> {
    if !checker.rules().turn(position)?.players().contains(strategy.player) {
        return Ok(());
    }
    if let (Conduct::Found(behaviour), false) = (&strategy.conduct, checker.has_new_rules()) {
        return behaviour.offers(position, offers);
    }
    let mut steps = Steps::default();
    checker.rules().steps(position, &mut steps)?;
    let outgoing =
        OutgoingSteps { position, turn: steps.turn, moves: &steps.moves, successor: &|step| steps.successor(step) };
    let offered = StepFilter { checker, outgoing, owner: None }.offered(strategy)?;
    let offered = offered.into_iter().map(|(made, weight)| Ok((made, weight.odds()?)));
    let offered: Vec<_> = offered.collect::<Result<_>>()?;
    let total = offered.iter().fold(Rational::ZERO, |total, (_, odds)| total + odds);
    offers.extend(offered.into_iter().map(|(made, odds)| (made, odds / &total)));
    Ok(())
}

impl StepFilter<'_, '_> {
    fn admit(&self, program: &Program) -> Result<AllowedSteps> {
        use ProgramKind as Kind;
        match program.kind() {
            Kind::Move { actor, pattern } => self.or_all_faulty(self.fitting(actor.or(self.owner), pattern.as_deref())),
            Kind::Best => Ok(unweighted(best_steps(self.checker, self.outgoing)?)),
            Kind::Follow(strategy) => self.following(strategy),
            Kind::Sequence(parts) => self.in_sequence(parts),
            Kind::Choice(parts) => {
                let mut all = Vec::new();
                for part in parts {
                    all.append(&mut self.admit(part)?);
                }
                all.sort_by_key(|(step, _)| *step);
                let same = all.chunk_by(|left, right| left.0 == right.0);
                let join = |left: (usize, StepWeight), right: (usize, StepWeight)| (left.0, left.1.or(right.1));
                Ok(same.filter_map(|same| same.iter().cloned().reduce(join)).collect())
            }
            Kind::Intersection(parts) => parts.iter().try_fold(self.all(StepWeight::Unweighted), |mut common, part| {
                let more = if common.is_empty() { Vec::new() } else { self.admit(part)? };
                common.retain_mut(|(step, weight)| {
                    let found = more.binary_search_by_key(step, |(step, _)| *step);
                    found.map(|place| *weight = weight.clone().and(more[place].1.clone())).is_ok()
                });
                Ok(common)
            }),
            Kind::Weighted(inner, odds) => self.weighted(self.admit(inner)?, &**odds),
            _ => Ok(Vec::new()),
        }
    }

    fn all(&self, weight: StepWeight) -> AllowedSteps {
        (0..self.outgoing.len()).map(|step| (step, weight.clone())).collect()
    }

    fn or_all_faulty(&self, allowed: Result<AllowedSteps>) -> Result<AllowedSteps> {
        allowed.or_else(|error| self.faulty(error).map(|faulty| self.all(faulty)))
    }

    fn faulty(&self, error: Error) -> Result<StepWeight> {
        if error.is_fault() { Ok(StepWeight::Faulty(at_position(error, self.outgoing.position))) } else { Err(error) }
    }

    fn fitting(&self, actor: Option<Player>, pattern: Option<&dyn Pattern>) -> Result<AllowedSteps> {
        let own: Vec<Move>;
        let (moves, width) = match actor.map(|actor| self.outgoing.moves_of(actor)) {
            None => (self.outgoing.moves, self.outgoing.width()),
            Some(None) => return Ok(Vec::new()),
            Some(Some(moves)) => {
                own = moves.collect();
                (&own[..], 1)
            }
        };
        let Some(pattern) = pattern else { return Ok(self.all(StepWeight::Unweighted)) };
        let mut fits = vec![false; moves.len()];
        pattern.select(self.outgoing.position, moves, self.checker, &mut fits)?;
        Ok(unweighted(fits.chunks_exact(width).map(|step| step.contains(&true))))
    }

    fn in_sequence(&self, parts: &[Program]) -> Result<AllowedSteps> {
        let Some(middle) = parts.iter().position(|part| !part.is_test()) else { return Ok(Vec::new()) };
        let Some(before) = self.passing(&parts[..middle], self.outgoing.position)? else { return Ok(Vec::new()) };
        if !parts[middle].is_single_step() {
            return Ok(Vec::new());
        }
        let mut allowed = Vec::new();
        for (step, weight) in self.admit(&parts[middle])? {
            if let Some(after) = self.passing(&parts[middle + 1..], (self.outgoing.successor)(step))? {
                allowed.push((step, before.clone().and(weight).and(after)));
            }
        }
        Ok(allowed)
    }

    fn passing(&self, tests: &[Program], position: &[u64]) -> Result<Option<StepWeight>> {
        match passes_all(self.checker, tests, position) {
            Ok(passed) => Ok(passed.then_some(StepWeight::Unweighted)),
            Err(error) => self.faulty(error).map(Some),
        }
    }

    /// Shares the odds among the choice's steps, so that they are the odds of the choice as a whole.
    fn weighted(&self, allowed: AllowedSteps, odds: &dyn Quantity) -> Result<AllowedSteps> {
        if allowed.is_empty() {
            return Ok(allowed);
        }
        let share = || {
            let odds = odds.amount(self.outgoing.position, self.checker)?;
            if odds < Rational::ZERO {
                return Err(Diagnostic::error(format!("`weighted` needs odds of at least 0, not {odds}")).into());
            }
            let mut each = allowed.iter().map(|(_, weight)| weight.clone().odds());
            let total = each.try_fold(Rational::ZERO, |total, odds| odds.map(|odds| total + odds))?;
            Ok(odds * Rational::from(self.steps_per_move()) / total)
        };
        let share = match share() {
            Ok(share) if share.is_zero() => return Ok(Vec::new()),
            Ok(share) => StepWeight::Weighted(share),
            Err(error) => self.faulty(error)?,
        };
        Ok(allowed.into_iter().map(|(step, weight)| (step, weight.and(share.clone()))).collect())
    }

    /// How many steps each of the owner's moves is part of.
    fn steps_per_move(&self) -> usize {
        let Some(mut moves) = self.owner.and_then(|owner| self.outgoing.moves_of(owner)) else { return 1 };
        let first = moves.next();
        1 + moves.filter(|made| Some(*made) == first).count()
    }

    fn following(&self, strategy: &Strategy) -> Result<AllowedSteps> {
        let Some(moves) = self.outgoing.moves_of(strategy.player) else { return Ok(Vec::new()) };
        let offered: rustc_hash::FxHashMap<_, _> = self.offered(strategy)?.into_iter().collect();
        let allowed = moves.enumerate().filter_map(|(step, made)| Some((step, offered.get(&made)?.clone())));
        Ok(allowed.collect())
    }

    /// The strategy's moves, at its player's turn. A move counts only if it is allowed whatever the others do.
    fn offered(&self, strategy: &Strategy) -> Result<Vec<(Move, StepWeight)>> {
        let mut offers = Vec::new();
        match &strategy.conduct {
            Conduct::Written(program) => return self.offered_by(strategy, program),
            Conduct::Found(behaviour) => behaviour.offers(self.outgoing.position, &mut offers)?,
            Conduct::Automaton(automaton) => {
                offers = offers_by_position(self.checker, strategy, automaton, self.outgoing.position)?;
            }
        }
        // The strategy may have been found before an announcement ruled out some of its moves.
        if self.checker.has_new_rules() {
            let legal: Vec<_> = self.outgoing.moves_of(strategy.player).into_iter().flatten().collect();
            offers.retain(|(made, _)| legal.contains(made));
        }
        let odds = |odds: Rational| if odds.is_one() { StepWeight::Unweighted } else { StepWeight::Weighted(odds) };
        Ok(offers.into_iter().map(|(made, chance)| (made, odds(chance))).collect())
    }

    fn offered_by(&self, strategy: &Strategy, program: &Program) -> Result<Vec<(Move, StepWeight)>> {
        let filter = StepFilter { owner: Some(strategy.player), ..*self };
        let own: Vec<_> = self.outgoing.moves_of(strategy.player).into_iter().flatten().collect();
        let allowed = filter.admit(program)?.into_iter().map(|(step, weight)| (own[step], weight));
        if self.outgoing.width() == 1 {
            return Ok(allowed.collect());
        }
        let mut places = rustc_hash::FxHashMap::default();
        let mut tallies: Vec<(Move, StepWeight, usize)> = Vec::new();
        for (made, weight) in allowed {
            let place = *places.entry(made).or_insert(tallies.len());
            match tallies.get_mut(place) {
                None => tallies.push((made, weight, 1)),
                Some(tally) if matches!(weight, StepWeight::Faulty(_)) => *tally = (made, weight, tally.2 + 1),
                Some(tally) => tally.2 += 1,
            }
        }
        let needed = filter.steps_per_move();
        Ok(tallies.into_iter().filter(|tally| tally.2 == needed).map(|(made, weight, _)| (made, weight)).collect())
    }
}

fn unweighted(allowed: impl IntoIterator<Item = bool>) -> AllowedSteps {
    allowed
        .into_iter()
        .enumerate()
        .filter(|(_, allowed)| *allowed)
        .map(|(step, _)| (step, StepWeight::Unweighted))
        .collect()
}

/// Whether programs that are only tests can all be run at a position.
fn passes_all(checker: &ModelChecker, tests: &[Program], position: &[u64]) -> Result<bool> {
    decide_junction(false, tests.iter().map(|test| passes(checker, test, position)))
}

fn passes(checker: &ModelChecker, test: &Program, position: &[u64]) -> Result<bool> {
    match test.kind() {
        ProgramKind::Test(formula) => checker.truth_at(formula, position),
        ProgramKind::Sequence(parts) | ProgramKind::Intersection(parts) => passes_all(checker, parts, position),
        ProgramKind::Choice(parts) => decide_junction(true, parts.iter().map(|part| passes(checker, part, position))),
        ProgramKind::Weighted(inner, _) => passes(checker, inner, position),
        _ => Ok(false),
    }
}

/// A disjunction if `existential`, and otherwise a conjunction, in Kleene's logic: an operand that fails is an error
/// only if no other operand decides the result.
pub fn decide_junction(existential: bool, operands: impl IntoIterator<Item = Result<bool>>) -> Result<bool> {
    let mut fault = None;
    for operand in operands {
        match operand {
            Ok(truth) if truth == existential => return Ok(existential),
            Ok(_) => {}
            Err(error) if error.is_fault() => fault = fault.or(Some(error)),
            Err(error) => return Err(error),
        }
    }
    fault.map_or(Ok(!existential), Err)
}
