//! Lets rules that differ only in constants share their code, so that 10,000 generated moves compile as one.
//!
//! Such rules are merged into a *template*. Each rule has a *row* of words: the number of its first move, and then its
//! constants. Wherever the rules' constants differ, the template has an [`ExprKind::Ask`], which no rule can otherwise
//! contain. It stands for the value that starts at that word of the row.

use std::sync::{Arc, OnceLock};

use ludex_ir::{
    Block, Callee, Expr, ExprKind, Fragment, Function, MoveRule, Rules, Statement, StatementKind, Type, Value,
    with_stack,
};
use ludex_optimise::Refusal;
use ludex_optimise::sweep::{Board, MoveSweep, Support, Tail};
use rustc_hash::FxHashMap;

use super::structural_key::structural_key;
use super::{SizeEstimator, fits};
use crate::lower::ConstantPool;

/// Fewer rules than this are each compiled with their constants.
const MIN_SHARING: usize = 8;
/// The moves of a game with more rules than this are not swept, since each rule has a budget of its own.
const MAX_SWEPT_RULES: usize = 64;

/// The code of one or more rules.
pub struct RuleTemplate {
    /// `None` if it serves only one rule.
    merged: Option<MoveRule>,
    first_member: usize,
    /// Whether a step by one of these rules can reach `again()`.
    pub may_go_again: bool,
    sweep: OnceLock<Option<Result<MoveSweep, Refusal>>>,
    with_doubts: OnceLock<Option<Result<MoveSweep, Refusal>>>,
    whole: OnceLock<Option<Tail>>,
    support: Arc<OnceLock<Option<Support>>>,
}

impl RuleTemplate {
    pub fn rule<'r>(&'r self, rules: &'r Rules) -> &'r MoveRule {
        self.merged.as_ref().unwrap_or(&rules.moves[self.first_member])
    }

    pub fn is_shared(&self) -> bool {
        self.merged.is_some()
    }

    /// See [`MoveSweep::new`].
    pub fn sweep(&self, rules: &Rules) -> Option<&Result<MoveSweep, Refusal>> {
        self.sweep.get_or_init(|| self.is_offered(rules).then(|| MoveSweep::new(rules, self.rule(rules)))?).as_ref()
    }

    pub fn rows(&self, rules: &Rules) -> Option<&MoveSweep> {
        self.sweep(rules)?.as_ref().ok()
    }

    /// What a playout judges only for the moves that it tries, besides `require`.
    pub fn tail(&self, rules: &Rules) -> Option<&Tail> {
        match self.sweep(rules) {
            Some(sweep) => sweep.as_ref().ok()?.tail.as_ref(),
            None => self
                .whole
                .get_or_init(|| self.is_offered(rules).then(|| Tail::whole(rules, self.rule(rules)))?)
                .as_ref(),
        }
    }

    /// See [`MoveSweep::with_doubts`].
    pub fn with_doubts(&self, rules: &Rules) -> Option<&Result<MoveSweep, Refusal>> {
        self.rows(rules).filter(|moves| moves.tail.is_none())?;
        let rule = self.rule(rules);
        let sweep = || MoveSweep::with_doubts(rules, rule, rule.requires.then(|| self.support(rules)).flatten());
        self.with_doubts.get_or_init(sweep).as_ref()
    }

    /// That of the whole game.
    pub fn support(&self, rules: &Rules) -> Option<&Support> {
        self.support.get_or_init(|| Support::new(rules)).as_ref()
    }

    fn is_offered(&self, rules: &Rules) -> bool {
        let rule = self.rule(rules);
        !self.is_shared() && !rule.chance && rule.weight.is_none() && rules.moves.len() <= MAX_SWEPT_RULES
    }
}

pub struct RuleTemplates {
    pub templates: Vec<RuleTemplate>,
    /// For each rule, the index of its template and the address of its row.
    pub membership: Vec<(usize, i64)>,
}

impl RuleTemplates {
    pub fn new(rules: &Rules, pool: &mut ConstantPool) -> RuleTemplates {
        let (may_go_again, support) = (can_reach_again(rules), Arc::default());
        let new_template = |merged, first_member| RuleTemplate {
            merged,
            first_member,
            may_go_again,
            sweep: OnceLock::new(),
            with_doubts: OnceLock::new(),
            whole: OnceLock::new(),
            support: Arc::clone(&support),
        };
        let mut all = RuleTemplates { templates: Vec::new(), membership: vec![(0, 0); rules.moves.len()] };
        // A sweep needs a rule's constants, so a board game with a like rule for each kind of piece shares none.
        let is_swept = rules.moves.len() <= MAX_SWEPT_RULES && Board::all(rules).iter().any(Board::has_geometry);
        for members in group(rules) {
            let shared =
                (members.len() >= MIN_SHARING && !is_swept).then(|| generalise(rules, &members, pool)).flatten();
            if let Some((template, rows)) = shared {
                let row_bytes = 8 * rows[0].len();
                let table = pool.keep(rows.concat());
                for (index, member) in members.iter().enumerate() {
                    all.membership[*member] = (all.templates.len(), table + (index * row_bytes) as i64);
                }
                all.templates.push(new_template(Some(template), members[0]));
                continue;
            }
            for member in members {
                all.membership[member].0 = all.templates.len();
                all.templates.push(new_template(None, member));
            }
        }
        all
    }
}

fn can_reach_again(rules: &Rules) -> bool {
    let bodies = rules.moves.iter().map(|rule| &rule.body).chain(&rules.resolve);
    Fragment::reachable(bodies.flat_map(|procedure| Fragment::block(&procedure.body)))
        .any(|node| matches!(node, Fragment::Statement(Statement { kind: StatementKind::Again, .. })))
}

/// The indices of the rules, grouped by their structural keys.
fn group(rules: &Rules) -> Vec<Vec<usize>> {
    if rules.moves.len() < MIN_SHARING {
        return vec![(0..rules.moves.len()).collect()];
    }
    let mut sizes = SizeEstimator::default();
    let mut group_of_key = FxHashMap::default();
    let mut groups = Vec::<Vec<usize>>::new();
    for (member, rule) in rules.moves.iter().enumerate() {
        let index = *group_of_key.entry(structural_key(rule, &mut sizes)).or_insert(groups.len());
        groups.resize(groups.len().max(index + 1), Vec::new());
        groups[index].push(member);
    }
    groups
}

/// Merges rules with one structural key, and gives the result and their rows. `None` if a constant has no flat form.
fn generalise(rules: &Rules, members: &[usize], pool: &mut ConstantPool) -> Option<(MoveRule, Vec<Vec<i64>>)> {
    let members: Vec<&MoveRule> = members.iter().map(|member| &rules.moves[*member]).collect();
    let mut template = members[0].clone();
    let mut merger = Merger { rows: members.iter().map(|rule| vec![rule.first as i64]).collect(), pool };
    let clauses: [fn(&MoveRule) -> &Option<Function>; 3] = [|rule| &rule.by, |rule| &rule.guard, |rule| &rule.weight];
    for (function, clause) in [&mut template.by, &mut template.guard, &mut template.weight].into_iter().zip(clauses) {
        if let Some(function) = function {
            merger.function(function, &members.iter().flat_map(|rule| clause(rule)).collect::<Vec<_>>())?;
        }
    }
    for (index, parameter) in template.parameters.iter_mut().enumerate() {
        merger.function(
            &mut parameter.domain,
            &members.iter().map(|rule| &rule.parameters[index].domain).collect::<Vec<_>>(),
        )?;
    }
    merger.function(&mut template.body, &members.iter().map(|rule| &rule.body).collect::<Vec<_>>())?;
    Some((template, merger.rows))
}

/// Widens a copy of the first member's code until it stands for that of all members.
struct Merger<'t> {
    rows: Vec<Vec<i64>>,
    pool: &'t mut ConstantPool,
}

/// Code that can be merged with its counterparts in other rules.
trait Merge: Clone {
    fn merge(&mut self, members: &[&Self], merger: &mut Merger) -> Option<()>;
}

impl Merger<'_> {
    fn function<B: Merge>(&mut self, template: &mut Function<B>, members: &[&Function<B>]) -> Option<()> {
        for member in members {
            template.locals.iter_mut().zip(&member.locals).for_each(|(ty, other)| widen(ty, other));
        }
        template.body.merge(&members.iter().map(|member| &member.body).collect::<Vec<_>>(), self)
    }

    fn callee<B: Merge>(&mut self, template: &mut Callee<B>, members: &[&Callee<B>]) -> Option<()> {
        if members.iter().any(|member| member.identity() != template.identity()) {
            let mut function = template.function().clone();
            self.function(&mut function, &members.iter().map(|member| member.function()).collect::<Vec<_>>())?;
            *template = Callee::new(function);
        }
        Some(())
    }

    fn constant(&mut self, template: &mut Expr, members: &[&Expr]) -> Option<()> {
        let values = members
            .iter()
            .filter_map(|expr| if let ExprKind::Constant(value) = &expr.kind { Some(value) } else { None });
        let values: Vec<&Value> = values.collect();
        let is_shared = |value: &Value| !value.parts().is_empty() && std::ptr::eq(value.parts(), values[0].parts());
        if values.iter().all(|value| is_shared(value) || *value == values[0]) {
            return Some(());
        }
        template.kind = ExprKind::Ask(self.rows[0].len(), Vec::new());
        self.rows.iter_mut().zip(values).try_for_each(|(row, value)| self.pool.encode(value, &template.ty, row))
    }
}

impl Merge for Expr {
    fn merge(&mut self, members: &[&Expr], merger: &mut Merger) -> Option<()> {
        members.iter().for_each(|member| widen(&mut self.ty, &member.ty));
        match &mut self.kind {
            ExprKind::Constant(_) => return merger.constant(self, members),
            ExprKind::Call(callee, _) => {
                let callees = members.iter().filter_map(|member| match &member.kind {
                    ExprKind::Call(callee, _) => Some(callee),
                    _ => None,
                });
                merger.callee(callee, &callees.collect::<Vec<_>>())?;
            }
            _ => {}
        }
        let mut operands = Vec::new();
        let mut index = 0;
        let mut merged = Some(());
        members.iter().for_each(|member| member.for_each_operand(&mut |operand| operands.push(operand)));
        self.for_each_operand_mut(&mut |operand| {
            let counterparts = column(&operands, members.len(), index);
            merged = merged.and_then(|()| with_stack(|| operand.merge(&counterparts, merger)));
            index += 1;
        });
        merged
    }
}

/// The child at one index of each member, given the children of all members end to end.
fn column<T: Copy>(children: &[T], members: usize, index: usize) -> Vec<T> {
    children.chunks(children.len() / members).map(|own| own[index]).collect()
}

impl Merge for Statement {
    fn merge(&mut self, members: &[&Statement], merger: &mut Merger) -> Option<()> {
        use StatementKind as S;
        let (exprs, blocks): (Vec<&mut Expr>, Vec<&mut Block>) = match &mut self.kind {
            S::Assign(a, b) | S::Insert(a, b) | S::Remove(a, b) | S::Earn(a, b) => (vec![a, b], Vec::new()),
            S::If(condition, then, otherwise) => (vec![condition], vec![then, otherwise]),
            S::For(_, head, body) | S::While(head, body) => (vec![head], vec![body]),
            S::Reveal(value, to) => ([value].into_iter().chain(to).collect(), Vec::new()),
            S::Require(condition) => (vec![condition], Vec::new()),
            S::Again => (Vec::new(), Vec::new()),
            S::Run(callee, arguments) => {
                let callees = members.iter().filter_map(|member| match &member.kind {
                    S::Run(callee, _) => Some(callee),
                    _ => None,
                });
                merger.callee(callee, &callees.collect::<Vec<_>>())?;
                (arguments.iter_mut().collect(), Vec::new())
            }
        };
        let mut children = Vec::new();
        let mut all_exprs = Vec::new();
        let mut all_statements = Vec::new();
        members.iter().for_each(|member| Fragment::Statement(member).children(&mut children));
        for child in children {
            match child {
                Fragment::Expr(expr) => all_exprs.push(expr),
                Fragment::Statement(statement) => all_statements.push(statement),
            }
        }
        for (index, expr) in exprs.into_iter().enumerate() {
            expr.merge(&column(&all_exprs, members.len(), index), merger)?;
        }
        blocks.into_iter().flatten().enumerate().try_for_each(|(index, statement)| {
            with_stack(|| statement.merge(&column(&all_statements, members.len(), index), merger))
        })
    }
}

impl Merge for Block {
    fn merge(&mut self, members: &[&Block], merger: &mut Merger) -> Option<()> {
        self.iter_mut().enumerate().try_for_each(|(index, statement)| {
            statement.merge(&members.iter().map(|block| &block[index]).collect::<Vec<_>>(), merger)
        })
    }
}

/// Makes a type cover another that differs from it only in bounds.
fn widen(ty: &mut Type, other: &Type) {
    if fits(other, ty) {
        return;
    }
    match (ty, other) {
        (Type::Int(interval), Type::Int(other)) => *interval = interval.hull(*other),
        (Type::List(element, capacity), Type::List(other, room)) => {
            *capacity = capacity.zip(*room).map(|(capacity, room)| capacity.max(room));
            widen(Arc::make_mut(element), other);
        }
        (Type::Optional(inner), Type::Optional(other))
        | (Type::Set(inner), Type::Set(other))
        | (Type::Array(_, inner), Type::Array(_, other)) => widen(Arc::make_mut(inner), other),
        (ty, _) => {
            let mut parts = ty.parts().unwrap_or_default().to_vec();
            parts.iter_mut().zip(other.parts().unwrap_or_default()).for_each(|(part, other)| widen(part, other));
            *ty = Type::Tuple(parts.into());
        }
    }
}
