//! Where a single-step program allows each of a game's actions.

use std::collections::BTreeMap;
use std::sync::Arc;

use ludex_diagrams::{Action, Diagram, Judged, Leaf, Solution, Transitions, declined};
use ludex_game::formula::{Conduct, Formula, Pattern, Program, ProgramKind, Quantity, Strategy};
use ludex_game::{Move, Player, Rational, Result};

use super::arrows::{SetArrows, Shape};
use super::sets::SymbolicSets;
use crate::global::FaultBounds;

/// For each action, where it is allowed if it is legal.
type Allowed = Vec<Judged>;

fn combine(left: Allowed, right: &Allowed, join: fn(&Judged, &Judged) -> Result<Judged>) -> Result<Allowed> {
    left.iter().zip(right).map(|(left, right)| join(left, right)).collect()
}

impl SymbolicSets<'_> {
    fn actions(&self) -> &[Action] {
        &self.frame.translation().dynamics().actions
    }

    fn for_all(&self, judged: impl Into<Judged>) -> Allowed {
        vec![judged.into(); self.actions().len()]
    }

    /// The player's move in an action. Nobody is on turn in a model.
    fn move_of(&self, action: &Action, player: Player) -> Option<Move> {
        let place = action.players.binary_search(&player).ok().filter(|_| !self.frame.is_model())?;
        Some(action.moves[place])
    }

    /// Where a set holds after an action.
    fn after_action(&self, action: &Action, set: &Diagram) -> Result<Diagram> {
        set.substitute(&self.frame.space().substitution(&action.effect))
    }

    /// Where an action is legal and leads to a position that is still there.
    fn offered(&self, action: &Action) -> Result<Diagram> {
        let may_leave = self.frame.is_model() || self.frame.is_restricted;
        action.guard.and(&if may_leave { self.after_action(action, &self.frame.domain)? } else { Diagram::FULL })
    }

    pub(super) fn step_arrows(&self, program: &Program) -> Result<FaultBounds<SetArrows>> {
        let allowed = self.allowed(program, None)?;
        let steps = |place: fn(&Judged) -> Result<Diagram>| -> Result<SetArrows> {
            let guarded =
                self.actions().iter().zip(&allowed).map(|(it, own)| Ok((it.guard.and(&place(own)?)?, &it.effect)));
            let steps = Transitions::of(self.frame.space(), guarded.collect::<Result<Vec<_>>>()?)?;
            Ok(SetArrows(Shape::Steps(Some(steps))))
        };
        let sure = steps(|allowed| Ok(allowed.holds.clone()))?;
        if allowed.iter().all(|allowed| allowed.fails.is_empty()) {
            return Ok(FaultBounds::exact(sure));
        }
        Ok(FaultBounds { sure: sure.into(), possible: steps(Judged::possible)?.into() })
    }

    /// Inside a strategy, a move that names no player is the `owner`'s.
    fn allowed(&self, program: &Program, owner: Option<Player>) -> Result<Allowed> {
        use ProgramKind as Kind;
        let fold = |parts: &[Program], first: Diagram, join| {
            parts.iter().try_fold(self.for_all(first), |all, part| combine(all, &self.allowed(part, owner)?, join))
        };
        match program.kind() {
            Kind::Move { actor, pattern } => self.fitting(actor.or(owner), pattern.as_deref()),
            Kind::Best => self.best(),
            Kind::Follow(strategy) => self.following(strategy),
            Kind::Sequence(parts) => self.in_sequence(parts, owner),
            Kind::Choice(parts) => fold(parts, Diagram::EMPTY, Judged::or),
            Kind::Intersection(parts) => fold(parts, Diagram::FULL, Judged::and),
            Kind::Weighted(inner, odds) => {
                combine(self.allowed(inner, owner)?, &self.for_all(self.has_odds(&**odds)?), Judged::and)
            }
            _ => Ok(self.for_all(Diagram::EMPTY)),
        }
    }

    fn fitting(&self, actor: Option<Player>, pattern: Option<&dyn Pattern>) -> Result<Allowed> {
        let own = |action: &Action| match actor {
            Some(player) => Vec::from_iter(self.move_of(action, player)),
            None => action.moves.clone(),
        };
        let own: Vec<_> = self.actions().iter().map(own).collect();
        let Some(pattern) = pattern else {
            return Ok(own.iter().map(|moves| Diagram::from(!moves.is_empty()).into()).collect());
        };
        let mut moves = own.concat();
        moves.sort_unstable();
        moves.dedup();
        let fits = self.frame.translation().select(pattern, &moves, self)?;
        let fits = |made: &Move| &fits[moves.partition_point(|earlier| earlier < made)];
        // A pattern that fails leaves every step in doubt, but its arguments are read only where they are needed.
        let mut fails = Diagram::EMPTY;
        for (action, own) in self.actions().iter().zip(&own) {
            for doubt in own.iter().map(|made| &fits(made).fails).filter(|doubt| !doubt.is_empty()) {
                fails.add(&doubt.and(&self.offered(action)?)?)?;
            }
        }
        own.iter()
            .map(|own| Judged::unless(Diagram::any(own.iter().map(|it| fits(it).holds.clone()))?, &fails))
            .collect()
    }

    fn in_sequence(&self, parts: &[Program], owner: Option<Player>) -> Result<Allowed> {
        let middle = parts.iter().position(|part| !part.is_test()).filter(|middle| parts[*middle].is_single_step());
        let Some(middle) = middle else { return Ok(self.for_all(Diagram::EMPTY)) };
        let passing = |tests: &[Program]| {
            self.judge(&Formula::diamond(Program::sequence(tests.to_vec()), Formula::constant(true)))
        };
        let (before, after) = (passing(&parts[..middle])?, passing(&parts[middle + 1..])?);
        let tested = |(allowed, action): (&Judged, &Action)| match allowed.possible()?.is_empty() {
            true => Ok(allowed.clone()),
            false => allowed.and(&before)?.and(&after.map(|set| self.after_action(action, set))?),
        };
        self.allowed(&parts[middle], owner)?.iter().zip(self.actions()).map(tested).collect()
    }

    /// Odds of 0 leave a choice out, and negative ones are a fault.
    fn has_odds(&self, odds: &dyn Quantity) -> Result<Judged> {
        let (levels, fails) = self.frame.translation().levels(Leaf::Quantity(odds), self)?;
        let with_sign =
            |sign| levels.iter().filter(move |(odds, _)| odds.cmp(&Rational::ZERO) == sign).map(|it| it.1.clone());
        let fails = Diagram::any(with_sign(std::cmp::Ordering::Less))?.or(&fails)?;
        Judged::unless(Diagram::any(with_sign(std::cmp::Ordering::Greater))?, &fails)
    }

    /// A strategy offers a move only if it is allowed whatever the others do at the same time.
    fn following(&self, strategy: &Strategy) -> Result<Allowed> {
        let Conduct::Written(program) = &strategy.conduct else {
            return Err(declined(format!("the strategy `{}`, which is not written as a program", strategy.name)));
        };
        let allowed = self.allowed(program, Some(strategy.player))?;
        let mut offered = BTreeMap::new();
        for (action, allowed) in self.actions().iter().zip(allowed) {
            let Some(made) = self.move_of(action, strategy.player) else { continue };
            let is_alone = action.players.len() == 1;
            let here = if is_alone { allowed } else { allowed.or(&(!self.offered(action)?).into())? };
            let all: &mut Judged = offered.entry((&action.players, made)).or_insert_with(|| Diagram::FULL.into());
            *all = all.and(&here)?;
        }
        let allowed = |action: &Action| match self.move_of(action, strategy.player) {
            Some(made) => offered[&(&action.players, made)].clone(),
            None => Diagram::EMPTY.into(),
        };
        Ok(self.actions().iter().map(allowed).collect())
    }

    pub(super) fn solution(&self) -> Result<Arc<Solution>> {
        let (engine, vocabulary) = (&self.frame.ground.engine, self.checker.vocabulary());
        if self.frame.is_model() || self.frame.is_restricted {
            return Err(declined("`best` in a model, or after an announcement"));
        }
        if vocabulary.preferences.iter().any(|order| !order.classes.is_empty()) || !vocabulary.path_wins.is_empty() {
            return Err(declined("`best` in a game with `prefers`, or with a path formula as its `win` rule"));
        }
        engine.solve_from(engine.game().start(), false)
    }

    /// The best steps are those after which the same player wins.
    fn best(&self) -> Result<Allowed> {
        let solution = self.solution()?;
        let regions = self.checker.players().map(|player| solution.region(player)).collect::<Result<Vec<_>>>()?;
        let keeps = |action: &Action| {
            let same = |all: Diagram, won: &Diagram| all.and(&won.iff(&self.after_action(action, won)?)?);
            regions.iter().try_fold(action.guard.and(&self.frame.live)?, same).map(Judged::from)
        };
        self.actions().iter().map(keeps).collect()
    }

    /// Whether each player has the same moves wherever they are on turn and cannot tell positions apart.
    pub(super) fn moves_are_uniform(&self) -> Result<bool> {
        for player in self.checker.players() {
            let mut legal = BTreeMap::new();
            for action in self.actions() {
                if let Some(made) = self.move_of(action, player) {
                    legal.entry(made).or_insert(Diagram::EMPTY).add(&action.guard.and(&self.frame.live)?)?;
                }
            }
            for legal in legal.values() {
                if self.frame.classes(player)?.closure(&self.frame, legal)?.without(legal)?.meets(&self.frame.domain)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
