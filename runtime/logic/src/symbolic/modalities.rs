//! Runs programs that have updates, on sets of positions.
//!
//! A diamond is worked out only for the positions that it is wanted at. Those are carried forward through the program,
//! so that no frame is made that they do not lead to, and the truth of what follows is carried back.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use ludex_diagrams::{Diagram, Judged, Leaf, Observed, declined};
use ludex_game::Result;
use ludex_game::formula::{Formula, FormulaKind, Observable, Pattern, Program, ProgramKind, Update};
use rustc_hash::FxHashSet;

use super::Effort;
use super::frame::Frame;
use super::sets::{SymbolicSets, unwritten};
use super::updates::Change;
use crate::ModelChecker;
use crate::updates::public::cached_update;

/// How many rounds of a repeated update may make a new frame without removing a position.
const MOST_ROUNDS: usize = 1000;

/// The truth of what follows a program, at these positions of a frame. Elsewhere it may be anything.
type After<'f> = &'f dyn Fn(&Arc<Frame>, &Diagram) -> Result<Judged>;

/// Some positions of a frame.
pub(super) type Arrivals = (Arc<Frame>, Diagram);

fn nowhere() -> Judged {
    Diagram::EMPTY.into()
}

/// Whether connectives lead from the formula to a modality with an update.
fn shows_update(formula: &Formula) -> bool {
    let (mut pending, mut seen) = (vec![formula], FxHashSet::default());
    while let Some(part) = pending.pop() {
        match part.kind() {
            _ if !seen.insert(part.address()) => {}
            FormulaKind::Written(_, inner) | FormulaKind::Not(inner) => pending.push(inner),
            FormulaKind::And(parts) | FormulaKind::Or(parts) => pending.extend(parts),
            FormulaKind::Diamond(program, _) | FormulaKind::Box(program, _) if program.updates() => return true,
            _ => {}
        }
    }
    false
}

impl SymbolicSets<'_> {
    /// [`SymbolicSets::judge`], which need be right only at the positions that are `wanted`.
    pub(super) fn judge_within(&self, formula: &Formula, wanted: &dyn Fn() -> Result<Diagram>) -> Result<Judged> {
        let formula = unwritten(formula);
        match formula.kind() {
            _ if !shows_update(formula) || formula.has_memory() => self.judge(formula),
            FormulaKind::Not(inner) => self.judge_within(inner, wanted)?.negated_if(true),
            FormulaKind::And(parts) | FormulaKind::Or(parts) => {
                let is_and = matches!(formula.kind(), FormulaKind::And(_));
                let (wanted, mut decided) = (wanted()?, nowhere());
                for part in parts {
                    let open = wanted.without(&decided.holds)?;
                    if !open.is_empty() {
                        decided = decided.or(&self.judge_within(part, &|| Ok(open.clone()))?.negated_if(is_and)?)?;
                    }
                }
                decided.negated_if(is_and)
            }
            FormulaKind::Diamond(program, after) | FormulaKind::Box(program, after) => {
                let is_box = matches!(formula.kind(), FormulaKind::Box(..));
                let after = |frame: &Arc<Frame>, reached: &Diagram| {
                    self.in_frame(frame).judge_within(after, &|| Ok(reached.clone()))?.negated_if(is_box)
                };
                let runner = Runner { sets: self, is_playing: false, has_met_fault: Cell::new(false) };
                runner.diamond(program, &self.frame, &wanted()?, &after)?.negated_if(is_box)
            }
            _ => self.judge(formula),
        }
    }

    /// Where a program leads from a set, unless something on the way fails.
    pub(super) fn play(&self, program: &Program, from: &Diagram) -> Result<Option<Vec<Arrivals>>> {
        let groups = RefCell::new(Vec::<Arrivals>::new());
        let arrive = |frame: &Arc<Frame>, reached: &Diagram| {
            let mut groups = groups.borrow_mut();
            match groups.iter_mut().find(|(known, _)| known.is_same(frame)) {
                Some((_, known)) => known.add(reached)?,
                None => groups.push((frame.clone(), reached.clone())),
            }
            Ok(nowhere())
        };
        let runner = Runner { sets: self, is_playing: true, has_met_fault: Cell::new(false) };
        runner.diamond(program, &self.frame, from, &arrive)?;
        Ok((!runner.has_met_fault.get()).then(|| groups.into_inner()))
    }
}

/// Some positions, with the checker of their model.
type Destination = (ModelChecker, Vec<Vec<u64>>);

/// The models that one update leads to from these positions, if diagrams make them.
pub(crate) fn updated_by_diagrams<'a>(
    checker: &ModelChecker,
    update: &Program,
    from: impl Iterator<Item = &'a [u64]>,
) -> Result<Option<Vec<Destination>>> {
    let groups = checker.by_diagrams(Effort::WholeGame, |sets| sets.play(update, &sets.frame.set_of(from)?))?;
    let listed = |(frame, reached): Arrivals| {
        let new = || checker.in_frame(&frame);
        let is_same = checker.frame().is_some_and(|own| Arc::ptr_eq(own, &frame));
        let new =
            if is_same { new()? } else { cached_update(checker, update, &[Arc::as_ptr(&frame).addr() as u64], new)? };
        Ok((new, frame.list(&reached)?))
    };
    groups.flatten().map(|groups| groups.into_iter().map(listed).collect()).transpose()
}

struct Runner<'s, 'a> {
    sets: &'s SymbolicSets<'a>,
    /// Whether only the positions that are reached matter, and no truth is carried back.
    is_playing: bool,
    has_met_fault: Cell<bool>,
}

impl Runner<'_, '_> {
    /// `<program> after` at the positions that are `wanted`, which lie in the frame's domain.
    fn diamond(&self, program: &Program, frame: &Arc<Frame>, wanted: &Diagram, after: After) -> Result<Judged> {
        if wanted.is_empty() {
            return Ok(nowhere());
        }
        let sets = self.sets.in_frame(frame);
        match program.kind() {
            ProgramKind::Test(test) => {
                let test = sets.judge_within(test, &|| Ok(wanted.clone()))?;
                self.note_faults(&test.fails, wanted)?;
                test.and(&go_on(after, frame, &test.possible()?.and(wanted)?)?)
            }
            _ if !program.updates() => {
                let reached =
                    if program.has_dual() { frame.domain.clone().into() } else { sets.image(program, wanted)? };
                self.note_faults(&reached.fails, &frame.domain)?;
                let later = go_on(after, frame, &reached.possible()?)?;
                if self.is_playing { Ok(later) } else { sets.before(program, later) }
            }
            ProgramKind::Sequence(parts) => self.in_sequence(parts, frame, wanted, after),
            ProgramKind::Choice(parts) => {
                parts.iter().try_fold(nowhere(), |any, part| any.or(&self.diamond(part, frame, wanted, after)?))
            }
            ProgramKind::Weighted(inner, _) => self.diamond(inner, frame, wanted, after),
            ProgramKind::Dual(inner) => {
                self.diamond(inner, frame, wanted, &|frame, it| after(frame, it)?.negated_if(true))?.negated_if(true)
            }
            ProgramKind::Star(body) => self.repeat(body, false, frame, wanted, after),
            ProgramKind::Update(update) => self.update(update, &sets, wanted, after),
            _ => Err(declined("this kind of program around an update")),
        }
    }

    fn note_faults(&self, fails: &Diagram, wanted: &Diagram) -> Result<()> {
        fails.meets(wanted).map(|meets| self.has_met_fault.set(self.has_met_fault.get() || meets))
    }

    fn in_sequence(&self, parts: &[Program], frame: &Arc<Frame>, wanted: &Diagram, after: After) -> Result<Judged> {
        let Some((first, rest)) = parts.split_first() else { return after(frame, wanted) };
        self.diamond(first, frame, wanted, &|frame, reached| self.in_sequence(rest, frame, reached, after))
    }

    fn update(&self, update: &Update, sets: &SymbolicSets, wanted: &Diagram, after: After) -> Result<Judged> {
        let everywhere = &sets.frame.domain;
        let rerank = |formula, change: &dyn Fn(Diagram) -> Change| {
            let Judged { holds, fails } = sets.judge(formula)?;
            self.change(sets, change(holds), everywhere, &fails, wanted, after)
        };
        match update {
            Update::Limit(body) => self.repeat(body, true, &sets.frame, wanted, after),
            Update::Announce(formula) => {
                let Judged { holds, fails } = sets.judge(formula)?;
                let kept = holds.and(everywhere)?;
                self.note_faults(&fails, wanted)?;
                let made = self.change(sets, Change::Restrict(kept.clone()), &kept, &fails, wanted, after)?;
                made.or(&Judged { holds: Diagram::EMPTY, fails })
            }
            Update::Tell(expression) => self.tell(&**expression, sets, wanted, after),
            Update::Upgrade(formula, who) => rerank(formula, &|favoured| Change::Upgrade(favoured, *who)),
            Update::Suggest(formula, who) => rerank(formula, &|favoured| Change::Suggest(favoured, *who)),
            Update::Event(pattern) => self.event(&**pattern, sets, wanted, after),
            Update::Observe(_) => Err(declined("`observe`")),
            Update::Reward(..) => Err(declined("`reward`")),
            Update::Rationalise(..) => Err(declined("`rationalise`")),
            Update::Cut(_) => Err(declined("`cut`")),
        }
    }

    /// Goes on in a changed frame from the positions that `stay`. The change's own formula `fails` at some, which
    /// counts wherever moves and `alike` lead to one of them.
    fn change(
        &self,
        sets: &SymbolicSets,
        change: Change,
        stay: &Diagram,
        fails: &Diagram,
        wanted: &Diagram,
        after: After,
    ) -> Result<Judged> {
        let (frame, wanted) = (&sets.frame, wanted.and(stay)?);
        if wanted.is_empty() {
            return Ok(nowhere());
        }
        let (mut tainted, mut before) = (fails.clone(), Diagram::EMPTY);
        while tainted != before {
            before = tainted.clone();
            tainted.add(&frame.step(&frame.translation().dynamics().transitions, false, &tainted)?.and(stay)?)?;
            for player in sets.checker.players() {
                tainted.add(&frame.classes(player)?.closure(frame, &tainted)?.and(stay)?)?;
            }
        }
        self.note_faults(&tainted, &wanted)?;
        let later = go_on(after, &sets.changed(change)?, &wanted.without(&tainted)?)?;
        Judged::unless(later.holds.and(&wanted)?, &later.fails.or(&tainted)?.and(&wanted)?)
    }

    fn tell(&self, expression: &dyn Observable, sets: &SymbolicSets, wanted: &Diagram, after: After) -> Result<Judged> {
        let frame = &sets.frame;
        let observed = frame.translation().observe(Leaf::Observable(expression), sets)?;
        let fails = observed.fails.and(&frame.domain)?;
        self.note_faults(&fails, wanted)?;
        let (mut open, mut told) = (wanted.without(&fails)?, Judged { holds: Diagram::EMPTY, fails: fails.clone() });
        while let Some(member) = frame.first(&open)? {
            let kept = same_value(&observed, &member)?.and(&frame.domain)?;
            told = told.or(&self.change(sets, Change::Restrict(kept.clone()), &kept, &fails, wanted, after)?)?;
            open = open.without(&kept)?;
        }
        Ok(told)
    }

    fn event(&self, pattern: &dyn Pattern, sets: &SymbolicSets, wanted: &Diagram, after: After) -> Result<Judged> {
        let (old, product) = (&sets.frame, sets.changed(Change::Product)?);
        let happened = product.history.rounds.last().map_or(&[][..], |round| round);
        let events: Vec<_> = happened.iter().map(|(event, _)| *event).collect();
        let record: Vec<_> = (old.history.variables..product.history.variables).collect();
        let record = old.space().cube(&record, false)?;
        let (mut reached, mut fails) = (Diagram::EMPTY, Diagram::EMPTY);
        for (fits, (_, worlds)) in old.translation().select(pattern, &events, sets)?.iter().zip(happened) {
            reached.add(&fits.holds.and(wanted)?.and(worlds)?)?;
            fails.add(&fits.fails.and_exists(worlds, &record)?)?;
        }
        self.note_faults(&fails, wanted)?;
        let later = go_on(after, &product, &reached)?.map(|set| set.and_exists(&reached, &record))?;
        Judged::unless(later.holds, &later.fails.or(&fails)?)
    }

    /// `<body*> after`, or if `is_limit`, `<limit(body)> after`. It is a least fixed point with a part in each frame.
    fn repeat(
        &self,
        body: &Program,
        is_limit: bool,
        frame: &Arc<Frame>,
        wanted: &Diagram,
        after: After,
    ) -> Result<Judged> {
        let rounds = RefCell::new(Rounds::default());
        rounds.borrow_mut().visit(None, frame, wanted)?;
        let task = self.sets.checker.limits().begin("updating", "rounds", None);
        loop {
            let Some(number) = rounds.borrow_mut().next(wanted)? else { break };
            let Stage { frame, wanted, .. } = rounds.borrow().stages[number].clone();
            let again = |next: &Arc<Frame>, reached: &Diagram| {
                let is_smaller = next.domain != frame.domain && Arc::ptr_eq(&next.history, &frame.history);
                match rounds.borrow().stages.iter().position(|known| known.frame.is_same(next)) {
                    Some(known) if is_limit && known == number => return after(&frame, reached),
                    Some(known) if is_limit && known < number && !is_smaller => {
                        return Err(declined("a `limit` whose stages come round again"));
                    }
                    _ => {}
                }
                rounds.borrow_mut().visit(Some((number, is_smaller)), next, reached)
            };
            let here = if is_limit { nowhere() } else { after(&frame, &wanted)? };
            let later = self.diamond(body, &frame, &wanted.without(&here.holds)?, &again)?;
            rounds.borrow_mut().raise(number, &here.or(&later)?.and(&wanted.into())?)?;
            task.advance(1);
        }
        Ok(rounds.into_inner().stages.swap_remove(0).value)
    }
}

fn go_on(after: After, frame: &Arc<Frame>, reached: &Diagram) -> Result<Judged> {
    if reached.is_empty() { Ok(nowhere()) } else { after(frame, reached) }
}

/// Where an expression has the value that it has at one assignment.
pub(super) fn same_value(observed: &Observed, at: &Vec<bool>) -> Result<Diagram> {
    let agreeing = observed.features.iter().map(|feature| feature.negated_if(!feature.contains(at)));
    Diagram::all(agreeing)?.without(&observed.fails)
}

/// A frame that a repeated update has led to.
#[derive(Clone)]
struct Stage {
    frame: Arc<Frame>,
    wanted: Diagram,
    /// Where the diamond is known to hold or fail so far.
    value: Judged,
    /// The stages whose values were worked out from this one's.
    users: BTreeSet<usize>,
}

#[derive(Default)]
struct Rounds {
    stages: Vec<Stage>,
    /// The stages to work out again. New ones wait at the back, since events may go on making them for ever.
    pending: VecDeque<usize>,
    not_smaller: usize,
}

impl Rounds {
    /// The value so far at some positions of a frame. `from` is the stage that asks, and whether the frame is smaller.
    fn visit(&mut self, from: Option<(usize, bool)>, frame: &Arc<Frame>, wanted: &Diagram) -> Result<Judged> {
        let number = self.stages.iter().rposition(|known| known.frame.is_same(frame)).unwrap_or(self.stages.len());
        if number == self.stages.len() {
            self.not_smaller += usize::from(from.is_some_and(|(_, is_smaller)| !is_smaller));
            if self.not_smaller > MOST_ROUNDS {
                return Err(declined(format!("a model that is still changing after {MOST_ROUNDS} rounds")));
            }
            let (wanted, users) = (Diagram::EMPTY, BTreeSet::new());
            self.stages.push(Stage { frame: frame.clone(), wanted, value: nowhere(), users });
        }
        let stage = &mut self.stages[number];
        stage.users.extend(from.map(|(user, _)| user));
        let more = stage.wanted.or(wanted)?;
        if std::mem::replace(&mut stage.wanted, more) != stage.wanted {
            self.pending.push_back(number);
        }
        Ok(stage.value.clone())
    }

    /// The next stage to work out, unless there is none or the diamond already holds wherever it is wanted.
    fn next(&mut self, wanted: &Diagram) -> Result<Option<usize>> {
        let is_open = wanted.meets(&!&self.stages[0].value.holds)?;
        Ok(self.pending.pop_front().filter(|_| is_open))
    }

    fn raise(&mut self, number: usize, value: &Judged) -> Result<()> {
        let stage = &mut self.stages[number];
        let raised = stage.value.or(value)?;
        if std::mem::replace(&mut stage.value, raised) != stage.value {
            stage.users.iter().for_each(|user| self.pending.push_front(*user));
        }
        Ok(())
    }
}
