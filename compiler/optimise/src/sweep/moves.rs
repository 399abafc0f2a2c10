//! Sweeps a move's domains and guard.

use ludex_ir::{
    Coding, Expr, ExprKind, Fragment, Grid, Interval, MoveRule, Parameter, Rules, Type, Value, VariableId,
    enumerated_type, free_locals, with_stack,
};
use rustc_hash::FxHashMap;

use super::domains::Spread;
use super::graph::Literal;
use super::planes::Plane;
use super::support::Support;
use super::tails::{Tail, conjuncts_of, schedule};
use super::terms::{Column, Term};
use super::{Board, Lanes, Supplied, Sweep, Sweeper, Swept, TOO_COSTLY};
use crate::Refusal;

/// The most instructions for the guards of one rule.
const MAX_COST: usize = 8000;
const MAX_ROWS: usize = 512;
/// A rule without a cell among its arguments is left to loops if it has fewer moves than this.
const MIN_ANCHORED_MOVES: u64 = 24;
/// A rule with fewer rows computes them without first looking for a piece that may move.
const MIN_GATED_ROWS: usize = 4;
const MAX_TAILS_TRIED: usize = 3;
const TOO_MANY_ROWS: &str = "it has too many moves from each cell";

/// The moves of a rule whose guards hold, as one plane for each *row*: a choice of all arguments but one cell.
pub struct MoveSweep {
    /// Its planes are the rows.
    pub sweep: Sweep,
    /// For each row, where its lanes start in `codes`, and what is added to those entries to give a move's code.
    pub rows: Vec<[i64; 2]>,
    pub codes: Vec<i64>,
    /// Whether the language's order is by lanes and then by rows, as it is when the cell is the first argument.
    pub is_ordered: bool,
    /// A plane that is empty only if all the rows are, and that is quick to compute, as a test of the game's phase is.
    pub gate: Option<Literal>,
    /// The lanes whose moves must be run to be judged. Every other move is legal, and its body cannot fail.
    pub doubts: Option<Literal>,
    /// What the rows leave open, if the whole rule was refused.
    pub tail: Option<Tail>,
}

/// The rows of a rule so far.
struct Rows<'a, 'r> {
    rule: &'r MoveRule,
    conjuncts: Vec<&'r Expr>,
    /// At index `n`, how many conjuncts are judged once `n` arguments are chosen.
    judged: Vec<usize>,
    /// How many arguments a row has.
    parameters: usize,
    found: Vec<Row<'a>>,
    tail: Option<Tail>,
    is_ordered: bool,
    /// Each time that a cell was chosen, the lanes that passed the conjuncts which were ready then.
    origins: Vec<Plane>,
    refused_conjunct: Option<usize>,
}

/// Moves that differ only by the lane.
pub(super) struct Row<'a> {
    pub guard: Plane,
    pub arguments: Vec<Term<'a>>,
    code: Column,
}

/// Some first arguments of a move, and where they lie in their domains.
#[derive(Clone)]
struct Prefix<'a> {
    when: Plane,
    arguments: Vec<Term<'a>>,
    code: Column,
    spread: Spread,
    /// How many conjuncts of the guard `when` includes.
    judged: usize,
}

impl MoveSweep {
    /// The sweep of a player's moves or why there is none, if the rule has to do with a board. Its only input is the
    /// mover.
    pub fn new(rules: &Rules, rule: &MoveRule) -> Option<Result<MoveSweep, Refusal>> {
        let (board, anchor) = board_of(rules, rule)?;
        let mut sweepable = usize::MAX;
        let sweep = |tail, sweepable: &mut usize| {
            let mut sweeper = Sweeper::new(rules, &board, &any_mover(rules), &[]);
            let mut rows = Rows::new(rule, tail);
            let outcome = sweeper.find_rows(anchor, &mut rows);
            *sweepable = rows.refused_conjunct.unwrap_or(*sweepable);
            outcome.map(|gate| sweeper.finish_moves(rows, gate, None))
        };
        let cause = match sweep(None, &mut sweepable) {
            Err(cause) if board.has_geometry() || [TOO_MANY_ROWS, TOO_COSTLY].contains(&cause.reason) => cause,
            outcome => return Some(outcome),
        };
        let mut tails = Tail::all(rule, &board, anchor.is_some(), &cause).into_iter();
        let partial = (0..MAX_TAILS_TRIED)
            .find_map(|_| sweep(Some(tails.find(|tail| tail.conjuncts <= sweepable)?), &mut sweepable).ok());
        Some(partial.ok_or(cause))
    }

    /// The sweep of a whole rule with its [`MoveSweep::doubts`]. The planes of the support are its further inputs.
    pub fn with_doubts(
        rules: &Rules,
        rule: &MoveRule,
        support: Option<&Support>,
    ) -> Option<Result<MoveSweep, Refusal>> {
        let (board, anchor) = board_of(rules, rule)?;
        let mut sweeper = Sweeper::new(rules, &board, &any_mover(rules), &[]);
        sweeper.harms.support = support;
        let mut rows = Rows::new(rule, None);
        Some(sweeper.find_rows(anchor, &mut rows).and_then(|gate| {
            let fault = std::mem::replace(&mut sweeper.fault, Plane::FALSE);
            let doubts = sweeper.doubts(rule, &rows.found)?;
            sweeper.fault = fault;
            Ok(sweeper.finish_moves(rows, gate, Some(doubts)))
        }))
    }
}

impl<'r> Rows<'_, 'r> {
    fn new(rule: &'r MoveRule, tail: Option<Tail>) -> Self {
        let mut conjuncts = conjuncts_of(rule);
        conjuncts.truncate(tail.as_ref().map_or(usize::MAX, |tail| tail.conjuncts));
        Rows {
            rule,
            judged: schedule(rule, &conjuncts),
            conjuncts,
            parameters: tail.as_ref().map_or(rule.parameters.len(), |tail| tail.parameters),
            tail,
            found: Vec::new(),
            is_ordered: true,
            origins: Vec::new(),
            refused_conjunct: None,
        }
    }
}

pub(super) fn any_mover(rules: &Rules) -> Supplied {
    Supplied::Number(0, Interval::new(0, rules.players.members.len() as i64 - 1))
}

/// The board of a rule's moves, with the variable that holds their cell if no argument does.
pub(super) fn board_of(rules: &Rules, rule: &MoveRule) -> Option<(Board, Option<VariableId>)> {
    let boards = Board::all(rules);
    let domains: Vec<&Expr> = rule.parameters.iter().map(|parameter| &parameter.domain.body).collect();
    match Board::under(&boards, &domains) {
        Some(board) => Some((board.clone(), None)),
        None => anchor(rule, &boards).map(|(board, variable)| (board.clone(), Some(variable))),
    }
}

/// A variable that holds the cell from which a rule's many moves start, as the piece that has just moved does.
fn anchor<'b>(rule: &MoveRule, boards: &'b [Board]) -> Option<(&'b Board, VariableId)> {
    let moves: u64 = rule.parameters.iter().filter_map(Parameter::codes).product();
    let functions = rule.parameters.iter().map(|parameter| &parameter.domain).chain(&rule.guard);
    let mut nodes = Fragment::reachable(functions.map(|function| Fragment::Expr(&function.body)));
    let found = nodes.find_map(|node| match node {
        Fragment::Expr(Expr { kind: ExprKind::Variable(variable), ty, .. }) => boards
            .iter()
            .find(|board| board.cell == *ty.required() && board.has_geometry())
            .map(|board| (board, *variable)),
        _ => None,
    });
    found.filter(|_| moves >= MIN_ANCHORED_MOVES)
}

impl<'a> Sweeper<'a> {
    /// Finds all the rows, and gives their gate.
    fn find_rows(&mut self, anchor: Option<VariableId>, rows: &mut Rows<'a, '_>) -> Swept<Option<Literal>> {
        let rule = rows.rule;
        self.span = rule.span;
        self.allow_work(8);
        let allowed =
            rule.by.as_ref().map_or(Ok(self.graph.truth(true)), |by| self.enter(by, Vec::new(), Sweeper::truth))?;
        let start =
            Prefix { when: allowed, arguments: Vec::new(), code: Column::Same(0), spread: Spread::Allowed, judged: 0 };
        match anchor {
            None => self.add_rows(start, rows).map(drop)?,
            Some(variable) => self.add_anchored_rows(variable, start, rows)?,
        }
        let planes = self.planes(rows);
        self.span = rule.span;
        self.check_cost(&planes, MAX_COST)?;
        Ok(if self.fault.is_false() { self.gate(rows, allowed) } else { None })
    }

    fn planes(&mut self, rows: &Rows) -> Vec<Literal> {
        rows.found.iter().map(|row| self.graph.exact(row.guard)).collect()
    }

    fn finish_moves(mut self, found: Rows, gate: Option<Literal>, doubts: Option<Literal>) -> MoveSweep {
        let planes = self.planes(&found);
        let (rows, codes) = self.share_codes(&found.found);
        let Rows { is_ordered, tail, .. } = found;
        MoveSweep { sweep: self.finish(planes), rows, codes, is_ordered, gate, doubts, tail }
    }

    /// Adds the rows of a rule whose lanes stand for the value of a variable, so that only one lane has moves.
    fn add_anchored_rows(&mut self, variable: VariableId, start: Prefix<'a>, rows: &mut Rows<'a, '_>) -> Swept<()> {
        let anchor = self.variable(variable)?;
        let there = self.equal(&self.cell.clone(), &anchor)?;
        let nowhere = self.graph.not(self.unwrap(&anchor).0).within(self.live.iter().take(1).collect());
        for (when, value) in [(there, self.cell.clone()), (nowhere, Term::None)] {
            self.pinned = Some((variable, value));
            let when = self.graph.and(start.when, when);
            self.add_rows(Prefix { when, spread: Spread::Done, ..start.clone() }, rows)?;
        }
        self.pinned = None;
        Ok(())
    }

    /// Where `by` holds, and each conjunct that reads no argument and cannot fail, and some cell may have a move.
    fn gate(&mut self, rows: &Rows, allowed: Plane) -> Option<Literal> {
        let mut gate = allowed;
        if let Some(guard) = &rows.rule.guard {
            for conjunct in rows.conjuncts.iter().filter(|conjunct| free_locals([**conjunct]).is_empty()) {
                if let Ok((truth, Plane::FALSE)) =
                    self.isolated(|sweeper| sweeper.enter(guard, Vec::new(), |sweeper, _| sweeper.truth(conjunct)))
                {
                    gate = self.graph.and(gate, truth);
                }
            }
        }
        if let ([origin], MIN_GATED_ROWS..) = (&rows.origins[..], rows.found.len()) {
            let some = self.graph.any(*origin);
            gate = self.graph.and(gate, some);
        }
        (!gate.is_constant()).then(|| self.graph.exact(gate))
    }

    /// Judges the conjuncts that a prefix is ready for, and adds the rows that begin with it. Gives the lanes that passed.
    fn add_rows(&mut self, mut prefix: Prefix<'a>, rows: &mut Rows<'a, '_>) -> Swept<Plane> {
        let rule = rows.rule;
        let ready = rows.judged[prefix.arguments.len()].max(prefix.judged);
        let passed = self.assuming(prefix.when, |sweeper| {
            for (index, guard) in (prefix.judged..ready).zip(rule.guard.iter().cycle()) {
                let conjunct = rows.conjuncts[index];
                let truth = sweeper.enter(guard, prefix.arguments.clone(), |sweeper, _| sweeper.condition(conjunct));
                let truth = truth.inspect_err(|_| rows.refused_conjunct = Some(index))?;
                prefix.when = sweeper.graph.and(prefix.when, truth);
                if !sweeper.assume(truth) {
                    return Ok(Plane::FALSE);
                }
            }
            prefix.judged = ready;
            let passed = prefix.when.within(sweeper.live);
            if prefix.arguments.len() < rows.parameters {
                return with_stack(|| sweeper.add_longer_rows(prefix, rows)).map(|()| passed);
            }
            sweeper.span = rule.span;
            if prefix.spread != Spread::Done {
                return sweeper.refuse("none of its arguments is a cell of a board");
            }
            let row = Row { guard: passed, arguments: prefix.arguments, code: prefix.code };
            rows.found.extend((!passed.is_false()).then_some(row));
            if rows.found.len() > MAX_ROWS { sweeper.refuse(TOO_MANY_ROWS) } else { Ok(passed) }
        });
        Ok(passed?.unwrap_or(Plane::FALSE))
    }

    fn add_longer_rows(&mut self, prefix: Prefix<'a>, rows: &mut Rows<'a, '_>) -> Swept<()> {
        let later = &rows.rule.parameters[prefix.arguments.len()..rows.parameters];
        let domains = later.iter().map(|parameter| Some(&parameter.domain.body));
        let coordinates = self.axes(domains).filter(|_| prefix.spread == Spread::Allowed);
        let mut longer = Vec::new();
        if let Some(coordinates) = coordinates {
            let mut extended = Prefix { spread: Spread::Done, ..prefix.clone() };
            for (parameter, coordinate) in later.iter().zip(coordinates.iter()) {
                extended.code = self.extend_code(&extended.code, parameter, std::slice::from_ref(coordinate))?.0;
                extended.arguments.push(coordinate.clone());
            }
            longer.push(extended);
        } else {
            longer = self.extensions(&prefix, &later[0])?;
        }
        let spreads_here = prefix.spread == Spread::Allowed && longer.iter().any(|next| next.spread == Spread::Done);
        rows.is_ordered &=
            !spreads_here || (prefix.arguments.is_empty() && longer.len() == 1 && self.keeps_order(&longer[0]));
        for next in longer {
            let passed = self.add_rows(next, rows)?;
            rows.origins.extend(spreads_here.then_some(passed));
        }
        Ok(())
    }

    /// Whether the arguments are the lane's own cell, so that their order is that of the lanes.
    fn keeps_order(&self, prefix: &Prefix<'a>) -> bool {
        prefix.arguments == [self.cell.clone()]
            || matches!(&self.cell, Term::Parts(parts) if parts[..] == prefix.arguments)
    }

    /// The prefix with each distinct value of the next parameter, none of which depends on the state.
    fn extensions(&mut self, prefix: &Prefix<'a>, parameter: &Parameter) -> Swept<Vec<Prefix<'a>>> {
        let mut longer: Vec<Prefix> = Vec::new();
        self.enter(&parameter.domain, prefix.arguments.clone(), |sweeper, domain| {
            sweeper.each(domain, prefix.spread, &mut |sweeper, element| {
                let when = sweeper.graph.and(prefix.when, element.when);
                for (when, value) in sweeper.split(when, &element.value)? {
                    let parts = if let Term::Parts(parts) = &value { parts.to_vec() } else { vec![value.clone()] };
                    let code =
                        sweeper.assuming(when, |sweeper| sweeper.extend_code(&prefix.code, parameter, &parts))?;
                    let arguments = [&prefix.arguments[..], &[value]].concat();
                    longer.extend(code.map(|(code, coded)| Prefix {
                        when: if coded == when.possible() & sweeper.live { when } else { when.within(coded) },
                        arguments,
                        code,
                        spread: element.spread,
                        judged: prefix.judged,
                    }));
                }
                Ok(())
            })
        })?;
        let is_spread = |next: &Prefix| next.spread != prefix.spread;
        if longer.iter().any(is_spread) && (longer.len() > 1 || longer[0].arguments.last() != Some(&self.cell)) {
            return self.refuse("its arguments are computed from cells, so that one may come twice");
        }
        if enumerated_type(&parameter.domain.body).is_none() {
            self.drop_repeats(&mut longer);
        }
        Ok(longer)
    }

    /// Makes each value count only where it comes first.
    fn drop_repeats(&mut self, prefixes: &mut [Prefix]) {
        let mut earlier = FxHashMap::<(usize, i64), Vec<usize>>::default();
        for index in 0..prefixes.len() {
            let Prefix { mut when, code, .. } = prefixes[index].clone();
            let mut rivals = Vec::new();
            for lane in (self.live & when.possible()).iter() {
                let same = earlier.entry((lane, code.at(lane))).or_default();
                rivals.extend(same.iter().copied());
                same.push(index);
            }
            rivals.sort_unstable();
            rivals.dedup();
            self.graph.work += (4 + rivals.len()) * self.lane_cost;
            for rival in rivals.into_iter().map(|rival| &prefixes[rival]) {
                let taken = rival.when.within(self.live.filter(|lane| rival.code.at(lane) == code.at(lane)));
                when = self.graph.and(when, self.graph.not(taken));
            }
            prefixes[index].when = when;
        }
    }

    /// The cases of a scalar or of a tuple of scalars, in each of which it depends only on the lane.
    fn split(&mut self, when: Plane, value: &Term<'a>) -> Swept<Vec<(Plane, Term<'a>)>> {
        let parts = if let Term::Parts(parts) = value { &parts[..] } else { std::slice::from_ref(value) };
        let mut wholes = vec![(when, Vec::new())];
        for part in parts {
            let cases = self.plain_cases(part)?;
            let mut longer = Vec::new();
            for ((outer, earlier), (inner, column)) in wholes.iter().flat_map(|a| cases.iter().map(move |b| (a, b))) {
                self.charge(1)?;
                let case = if let Term::Truth(_) = part {
                    self.graph.truth(column.at(0) == 1).into()
                } else {
                    self.of_column(column.clone())
                };
                longer.push((self.graph.and(*outer, *inner), [&earlier[..], &[case]].concat()));
            }
            wholes = longer;
            wholes.retain(|(when, _)| self.is_live(when));
        }
        let whole = |parts: Vec<Term<'a>>| {
            if let Term::Parts(_) = value { Term::Parts(parts.into()) } else { parts[0].clone() }
        };
        Ok(wholes.into_iter().map(|(when, parts)| (when, whole(parts))).collect())
    }

    /// The code of some arguments and one more, whose parts each have one case, and the live lanes that have a code. In
    /// the others the argument lies outside its type, so the domain never yields it there.
    fn extend_code(&mut self, code: &Column, parameter: &Parameter, parts: &[Term<'a>]) -> Swept<(Column, Lanes)> {
        let types = parameter.ty.parts().unwrap_or(std::slice::from_ref(&parameter.ty));
        let mut columns = Vec::new();
        for (part, ty) in parts.iter().zip(types) {
            match (&self.plain_cases(part)?[..], ty.interval()) {
                ([(_, column)], Some(interval)) => columns.push((column.clone(), ty, interval)),
                _ => return self.unsupported(),
            }
        }
        let grid = matches!(parameter.coding, Coding::Ordinal).then(|| Grid::dense(&parameter.ty));
        let digit = |lane: usize| match &grid {
            Some(grid) => columns.iter().zip(&grid.axes).try_fold(0, |digit, ((column, _, interval), axis)| {
                interval
                    .contains(column.at(lane))
                    .then(|| digit + column.at(lane).abs_diff(interval.low) * axis.stride as u64)
            }),
            None => {
                let mut values = columns.iter().map(|(column, ty, _)| match ty {
                    Type::Bool => Value::Bool(column.at(lane) == 1),
                    _ => Value::Int(column.at(lane)),
                });
                parameter.code(&if parameter.ty.parts().is_some() { values.collect() } else { values.next()? })
            }
        };
        let codes = parameter.codes().unwrap_or(0);
        let mut coded = Lanes::NONE;
        let extended = self.column(self.live, |lane| {
            let digit = digit(lane);
            if digit.is_some() {
                coded.insert(lane);
            }
            (code.at(lane) as u64).wrapping_mul(codes).wrapping_add(digit.unwrap_or(0)) as i64
        });
        Ok((extended, coded))
    }

    /// Finds few tables of codes, such that each row's codes are those of a table plus a constant.
    fn share_codes(&self, rows: &[Row]) -> (Vec<[i64; 2]>, Vec<i64>) {
        let extent = self.board.grid.extent;
        let mut tables: Vec<Vec<Option<i64>>> = Vec::new();
        let entry = |row: &Row| {
            let lanes = row.guard.possible();
            let shared = tables.iter().enumerate().find_map(|(index, table)| {
                let mut differences =
                    lanes.iter().filter_map(|lane| Some(row.code.at(lane).wrapping_sub(table[lane]?)));
                let base = differences.next().unwrap_or(0);
                differences.all(|difference| difference == base).then_some((index, base))
            });
            let (index, base) = shared.unwrap_or((tables.len(), 0));
            tables.resize(tables.len().max(index + 1), vec![None; extent]);
            lanes.iter().for_each(|lane| tables[index][lane] = Some(row.code.at(lane).wrapping_sub(base)));
            [(index * extent) as i64, base]
        };
        let entries = rows.iter().map(entry).collect();
        (entries, tables.into_iter().flatten().map(|code| code.unwrap_or(0)).collect())
    }
}
