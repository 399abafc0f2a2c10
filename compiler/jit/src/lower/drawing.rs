//! Makes a random move by trying candidates, so that only the moves that are tried are judged in full.

use cranelift_codegen::ir::Opcode;
use ludex_game::Random;
use ludex_ir::{Comparison, Expr, MoveRule, conjuncts, free_locals};
use ludex_optimise::sweep::Tail;

use super::control::MutableWord;
use super::legality::Listing;
use super::rows::StoredRows;
use super::{Emitter, Label, Lowered, Requirement, Word};
use crate::analysis::RuleTemplate;
use crate::run::{DrawField, Drawn};

/// After so many illegal candidates, or as many as there are, the moves are listed.
const MAX_TRIES: usize = 4096;

/// The moves of one rule that may yet be legal.
struct Candidates<'s> {
    template: &'s RuleTemplate,
    count: MutableWord,
    source: Source<'s>,
    /// The part of the rule that they have not passed, besides `require`.
    tail: Option<&'s Tail>,
}

enum Source<'s> {
    Rows(StoredRows<'s>),
    /// The address of the moves whose guards hold.
    Listed(Word),
    /// Every code of the rule.
    Codes,
}

impl Emitter<'_, '_> {
    /// Makes a uniformly random legal move, and gives a [`Drawn`].
    ///
    /// Candidates are drawn until one is legal. Each draw is uniform over a set that has all the legal moves, so each of
    /// them is as likely as any other to come first.
    pub(super) fn draw(&mut self, templates: &[RuleTemplate], drawing: Word, next: Word) -> Lowered<Word> {
        self.word_or((Drawn::Nothing as i64).into(), |emitter, nothing| {
            let all = emitter.candidates(templates, drawing, nothing)?;
            let (_, total) = emitter.counts(&all);
            let most = emitter.min(total, MAX_TRIES.into());
            let tries = emitter.mutable_word(most);
            emitter.emit_loop(MAX_TRIES as u64, |emitter| {
                let (counts, total) = emitter.counts(&all);
                emitter.proceed_if(total, true, nothing)?;
                let mut rank = emitter.random_below(drawing, total);
                emitter.skippable(|emitter, illegal| {
                    for (candidates, count) in all.iter().zip(counts) {
                        let is_here = emitter.is_below(rank, count);
                        emitter
                            .when(is_here, |emitter| emitter.try_move(candidates, rank, [drawing, next], illegal))?;
                        rank = emitter.subtract(rank, count);
                    }
                    Err(emitter.bail_out())
                })?;
                Ok(emitter.update(tries, |emitter, tries| emitter.subtract(tries, Word::ONE)))
            })?;
            Err(emitter.jump(nothing))
        })
    }

    /// How many candidates each rule has left, and their total.
    fn counts(&mut self, all: &[Candidates]) -> (Vec<Word>, Word) {
        let counts: Vec<Word> = all.iter().map(|candidates| self.get(candidates.count)).collect();
        let total = counts.iter().fold(Word::ZERO, |total, count| self.add(total, *count));
        (counts, total)
    }

    fn candidates<'s>(
        &mut self,
        templates: &'s [RuleTemplate],
        drawing: Word,
        may_fail: Label,
    ) -> Lowered<Vec<Candidates<'s>>> {
        let rules = self.rules;
        let mut cursor = self.load(drawing, DrawField::Room as usize);
        let end = self.load(drawing, DrawField::End as usize);
        let mut all = Vec::new();
        for template in templates.iter().filter(|template| !template.rule(rules).chance) {
            let (rule, tail) = (template.rule(rules), template.tail(rules));
            let mut source = None;
            let count = self.word_or(Word::ZERO, |emitter, empty| {
                let count = if let Some(moves) = template.rows(rules) {
                    let (rows, count) = emitter.counted_rows(moves, [empty, may_fail])?;
                    source = Some(Source::Rows(rows));
                    count
                } else if tail.is_some() {
                    emitter.judge_by(rule, empty)?;
                    source = Some(Source::Codes);
                    Word::ONE
                } else {
                    let start = cursor;
                    cursor = emitter.list_moves(template, Listing::Guarded, rule.first.into(), [start, end])?;
                    let is_full = emitter.compare(Comparison::Equal, cursor, end);
                    emitter.when(is_full, |emitter| Err(emitter.return_word((Drawn::NoRoom as i64).into())))?;
                    source = Some(Source::Listed(start));
                    let bytes = emitter.subtract(cursor, start);
                    emitter.shift_right(bytes, 3i64)
                };
                let Some(tail) = tail else { return Ok(count) };
                emitter.proceed_if(count, true, empty)?;
                emitter.judge_conjuncts(rule, split_tail(rule, tail).0, Vec::new(), empty)?;
                Ok(emitter.multiply(count, tail.codes))
            })?;
            if let Some(source) = source.filter(|_| count.known() != Some(0)) {
                all.push(Candidates { template, count: self.mutable_word(count), source, tail });
            }
        }
        Ok(all)
    }

    /// [`Random::below`].
    fn random_below(&mut self, drawing: Word, bound: Word) -> Word {
        let high_half = |a: i64, b: i64| ((u128::from(a as u64) * u128::from(b as u64)) >> 64) as i64;
        let seed = self.load(drawing, DrawField::Random as usize);
        let seed = self.add(seed, Random::INCREMENT);
        self.store(drawing, DrawField::Random as usize, seed);
        let scrambled = self.xor(seed, Random::SCRAMBLE);
        let (high, low) =
            (self.binary(Opcode::Umulhi, (seed, scrambled), None, high_half), self.multiply(seed, scrambled));
        let word = self.xor(high, low);
        self.binary(Opcode::Umulhi, (word, bound), None, high_half)
    }

    /// Makes the candidate with this rank and returns from the function, or jumps if the move is illegal.
    fn try_move(&mut self, candidates: &Candidates, rank: Word, [drawing, next]: [Word; 2], illegal: Label) -> Lowered {
        let rule = candidates.template.rule(self.rules);
        let made = self.take(candidates, rank)?;
        self.store(drawing, DrawField::Made as usize, made);
        if let Some(tail) = candidates.tail {
            let code = self.subtract(made, rule.first);
            self.judge_tail(rule, tail, split_tail(rule, tail).1, code, illegal)?;
        }
        self.requirement = Requirement::Otherwise(illegal);
        let flow = self.step(candidates.template, made, next);
        (self.state, self.requirement) = (self.before, Requirement::Met);
        flow.and_then(|()| Err(self.return_word((Drawn::Made as i64).into())))
    }

    /// The candidate with this rank. It is taken out of the draw, unless it shares its place there with others.
    fn take(&mut self, candidates: &Candidates, rank: Word) -> Lowered<Word> {
        let open_codes = candidates.tail.map_or(1, |tail| tail.codes);
        let left = self.update(candidates.count, |emitter, count| emitter.subtract(count, open_codes == 1));
        let code = match &candidates.source {
            Source::Listed(address) => {
                let (made, last) = (self.load(*address, rank), self.load(*address, left));
                self.store(*address, rank, last);
                return Ok(made);
            }
            Source::Rows(rows) => {
                let (rank, open) = self.divide(rank, open_codes);
                let first = self.take_from_rows(rows, rank, open_codes == 1)?;
                self.multiply_add(first, open_codes, open)
            }
            Source::Codes => rank,
        };
        Ok(self.add(code, candidates.template.rule(self.rules).first))
    }
}

/// The first conjuncts of a tail that read no argument, and so are judged once, and the others.
fn split_tail<'r>(rule: &'r MoveRule, tail: &Tail) -> (Vec<&'r Expr>, Vec<&'r Expr>) {
    let mut open: Vec<&Expr> =
        rule.guard.iter().flat_map(|guard| conjuncts(&guard.body)).skip(tail.conjuncts).collect();
    let others = open.split_off(open.iter().take_while(|conjunct| free_locals([**conjunct]).is_empty()).count());
    (open, others)
}
