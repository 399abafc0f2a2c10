//! Takes a rule's moves from the rows of its sweep: lists them in order, or draws one at random.

use cranelift_codegen::ir::{Opcode, StackSlot};
use ludex_game::Random;
use ludex_ir::{Comparison, MoveRule, conjuncts, enumerated_type};
use ludex_optimise::sweep::{Literal, MoveSweep, Tail};

use super::control::MutableWord;
use super::planes::SweepInputs;
use super::{Emitter, Label, Lowered, Requirement, Word};
use crate::analysis::RuleTemplate;
use crate::masks::selector;
use crate::run::{DrawField, Drawn};

/// After so many illegal candidates, the moves are listed.
const MAX_TRIES: usize = 400;

/// The rows of a sweep in this function's frame, each with all its words together.
struct StoredRows<'s> {
    moves: &'s MoveSweep,
    slot: StackSlot,
    planes: Vec<Vec<Word>>,
}

/// The moves of one rule that have not been drawn yet.
struct Candidates<'s> {
    template: &'s RuleTemplate,
    count: MutableWord,
    source: Source<'s>,
}

enum Source<'s> {
    /// Moves whose guards hold, but whose bodies may meet a false `require`.
    Rows(StoredRows<'s>),
    /// The address of the legal moves.
    Listed(Word),
}

impl Emitter<'_, '_> {
    /// Computes the rows. Jumps first if the gate shows that they are empty, or if a guard may fail or the hazard is not
    /// empty.
    fn compute_rows<'s>(
        &mut self,
        moves: &'s MoveSweep,
        hazard: Option<Literal>,
        [empty, may_fail]: [Label; 2],
    ) -> Lowered<StoredRows<'s>> {
        let sweep = &moves.sweep;
        let inputs = SweepInputs { scalars: vec![self.mover()?], sets: Vec::new() };
        if let Some(gate) = moves.gate {
            let words = self.planes_of(sweep, &[gate], &inputs)?.concat();
            let is_open = self.union(&words);
            self.proceed_if(is_open, true, empty)?;
        }
        let roots: Vec<Literal> = sweep.planes.iter().copied().chain(sweep.fault).chain(hazard).collect();
        let mut planes = self.planes_of(sweep, &roots, &inputs)?;
        let fault = self.union(&planes.split_off(sweep.planes.len()).concat());
        self.proceed_if(fault, false, may_fail)?;
        Ok(StoredRows { moves, slot: self.stack_slot(planes.len() * sweep.board.words()), planes })
    }

    /// The code of the move in a lane of a row.
    fn code_at(&mut self, moves: &MoveSweep, row: Word, lane: Word) -> Word {
        let (rows, codes) = (self.pool.keep(moves.rows.concat()), self.pool.keep(moves.codes.clone()));
        let entry = self.multiply_add(row, 16i64, rows);
        let [table, base] = [0usize, 1].map(|part| self.load(entry, part));
        let index = self.add(table, lane);
        let code = self.load(codes.into(), index);
        self.add(code, base)
    }

    /// Visits the code of each move whose guard holds, in the language's order. Jumps as
    /// [`Emitter::compute_rows`] does.
    pub(super) fn each_swept_move(
        &mut self,
        moves: &MoveSweep,
        exits: [Label; 2],
        visit: &mut dyn FnMut(&mut Self, Word) -> Lowered,
    ) -> Lowered {
        let StoredRows { slot, planes, .. } = self.compute_rows(moves, None, exits)?;
        if planes.is_empty() {
            return Ok(());
        }
        let width = moves.sweep.board.words();
        let occupied = self.stack_space(width);
        let address = self.slot_address(slot);
        self.store_all(address, &planes.concat());
        for index in 0..width {
            let union = self.union(&planes.iter().map(|plane| plane[index]).collect::<Vec<_>>());
            self.store(occupied, index, union);
        }
        let chunks = planes.len().div_ceil(64);
        let columns = self.stack_space(chunks);
        self.repeat(width.into(), |emitter, index| {
            let lanes = emitter.load(occupied, index);
            let first_word = emitter.advance(address, index);
            emitter.each_bit(lanes, 64, |emitter, bit| {
                // Gathering a lane's rows without a branch is quicker than testing each.
                for chunk in 0..chunks {
                    let column = (64 * chunk..planes.len().min(64 * chunk + 64)).fold(Word::ZERO, |column, row| {
                        let word = emitter.load(first_word, row * width);
                        let shifted = emitter.shift_right(word, bit);
                        let member = emitter.and(shifted, Word::ONE);
                        let placed = emitter.shift_left(member, row % 64);
                        emitter.or(column, placed)
                    });
                    emitter.store(columns, chunk, column);
                }
                let lane = emitter.multiply_add(index, 64i64, bit);
                emitter.repeat(chunks.into(), |emitter, chunk| {
                    let column = emitter.load(columns, chunk);
                    emitter.each_bit(column, planes.len(), |emitter, row| {
                        let row = emitter.multiply_add(chunk, 64i64, row);
                        let code = emitter.code_at(moves, row, lane);
                        visit(emitter, code)
                    })
                })
            })
        })
    }

    /// Makes a uniformly random legal move, and gives a [`Drawn`].
    ///
    /// Candidates are drawn until one is legal. Each draw is uniform over a set that has all the legal moves, so each of
    /// them is as likely as any other to come first. What is left untried is proved unable to fail here.
    pub(super) fn draw(&mut self, templates: &[RuleTemplate], drawing: Word, next: Word) -> Lowered<Word> {
        self.word_or((Drawn::Nothing as i64).into(), |emitter, nothing| {
            let all = emitter.candidates(templates, drawing, nothing)?;
            let tries = emitter.mutable_word(MAX_TRIES.into());
            emitter.emit_loop(64, |emitter| {
                let counts: Vec<Word> = all.iter().map(|candidates| emitter.get(candidates.count)).collect();
                let total = counts.iter().fold(Word::ZERO, |total, count| emitter.add(total, *count));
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
            let (count, source) = if let Some((moves, hazard)) = template.drawable(rules) {
                let mut stored = None;
                let count = self.word_or(Word::ZERO, |emitter, empty| {
                    let rows = stored.insert(emitter.compute_rows(moves, hazard, [empty, may_fail])?);
                    Ok(rows.planes.concat().into_iter().enumerate().fold(Word::ZERO, |count, (index, word)| {
                        let address = emitter.slot_address(rows.slot);
                        emitter.store(address, index, word);
                        let more = emitter.count_lanes(&[word]);
                        emitter.add(count, more)
                    }))
                })?;
                let Some(rows) = stored else { continue };
                (self.multiply(count, moves.tail.map_or(1, |tail| tail.codes)), Source::Rows(rows))
            } else {
                let start = cursor;
                cursor = self.list_moves(template, template.rule(rules).first.into(), start, end)?;
                let is_full = self.compare(Comparison::Equal, cursor, end);
                self.when(is_full, |emitter| Err(emitter.return_word((Drawn::NoRoom as i64).into())))?;
                let bytes = self.subtract(cursor, start);
                (self.shift_right(bytes, 3i64), Source::Listed(start))
            };
            if count.known() != Some(0) {
                all.push(Candidates { template, count: self.mutable_word(count), source });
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

    /// Makes the candidate with this rank, and takes it out unless it shares a bit with others. Returns from the function, or jumps if the move is illegal.
    fn try_move(&mut self, candidates: &Candidates, rank: Word, [drawing, next]: [Word; 2], illegal: Label) -> Lowered {
        let rule: &MoveRule = candidates.template.rule(self.rules);
        let (made, requirement) = match &candidates.source {
            Source::Listed(address) => (self.load(*address, rank), Requirement::Met),
            Source::Rows(rows) if let Some(tail) = rows.moves.tail => {
                let (rank, last) = self.divide(rank, tail.codes);
                let first = self.take_from_rows(rows, rank, false)?;
                let code = self.multiply_add(first, tail.codes, last);
                self.judge_tail(rule, tail, code, illegal)?;
                (self.add(code, rule.first), Requirement::Met)
            }
            Source::Rows(rows) => {
                self.update(candidates.count, |emitter, count| emitter.subtract(count, Word::ONE));
                let code = self.take_from_rows(rows, rank, true)?;
                (self.add(code, rule.first), Requirement::Otherwise(illegal))
            }
        };
        self.store(drawing, DrawField::Made as usize, made);
        self.requirement = requirement;
        let flow = self.step(candidates.template, made, next);
        (self.state, self.requirement) = (self.before, Requirement::Met);
        flow.and_then(|()| Err(self.return_word((Drawn::Made as i64).into())))
    }

    /// Jumps unless a move lies in the domains and meets the conjuncts that its rows left open.
    fn judge_tail(&mut self, rule: &MoveRule, tail: Tail, code: Word, illegal: Label) -> Lowered {
        let Some(guard) = &rule.guard else { return Ok(()) };
        let arguments = self.decode_arguments(rule, code)?;
        for (parameter, argument) in rule.parameters.iter().zip(&arguments).skip(tail.parameters) {
            let domain = &parameter.domain.body;
            match enumerated_type(domain) {
                Some(ty) => self.ordinal(argument.clone(), &ty, illegal).map(drop)?,
                None => self.value(domain).and_then(|domain| self.has_element(domain, argument.clone(), illegal))?,
            }
        }
        self.enter(guard, arguments, |emitter| {
            conjuncts(&guard.body)[tail.conjuncts..]
                .iter()
                .try_for_each(|conjunct| emitter.guard(conjunct, true, illegal))
        })
    }

    /// The code at the bit with this rank among all those of the rows, which is cleared if that is asked.
    fn take_from_rows(&mut self, rows: &StoredRows, rank: Word, clears: bool) -> Lowered<Word> {
        let width = rows.moves.sweep.board.words();
        let words = (rows.planes.len() * width) as u64;
        let address = self.slot_address(rows.slot);
        let (index, rest) = (self.mutable_word(Word::ZERO), self.mutable_word(rank));
        self.skippable(|emitter, found| {
            emitter.emit_loop(words.min(8), |emitter| {
                let (at, left) = (emitter.get(index), emitter.get(rest));
                let word = emitter.load(address, at);
                let count = emitter.count_ones(word);
                let is_here = emitter.is_below(left, count);
                emitter.proceed_if(is_here, false, found)?;
                emitter.update(rest, |emitter, left| emitter.subtract(left, count));
                emitter.update(index, |emitter, at| emitter.add(at, Word::ONE));
                Ok(Word::TRUE)
            })
        })?;
        let (index, rest) = (self.get(index).below(words), self.get(rest));
        let word = self.load(address, index);
        let bit = self.call_host(selector() as *const (), &[word, rest]);
        if clears {
            let others = self.xor(word, bit);
            self.store(address, index, others);
        }
        let (row, word_in_row) = self.divide(index, width);
        let lane_in_word = self.lowest_bit(bit);
        let lane = self.multiply_add(word_in_row, 64i64, lane_in_word);
        Ok(self.code_at(rows.moves, row, lane))
    }
}
