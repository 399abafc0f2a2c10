//! Takes a rule's moves from the rows of its sweep: visits them in order, counts them, or finds one by its rank.

use cranelift_codegen::ir::StackSlot;
use ludex_optimise::sweep::{MoveSweep, Support};

use super::control::MutableWord;
use super::planes::SweepInputs;
use super::{Emitter, Label, Lowered, Word};
use crate::masks::selector;

/// The rows of a sweep in this function's frame, each with all its words together.
pub(super) struct StoredRows<'s> {
    moves: &'s MoveSweep,
    slot: StackSlot,
    planes: Vec<Vec<Word>>,
}

/// Emits what is done with the code of a move, given a word that is 0 if the move is beyond doubt.
type VisitMove<'v, E> = &'v mut dyn FnMut(&mut E, Word, Word) -> Lowered;

impl Emitter<'_, '_> {
    /// Writes the planes of the game's support to an address.
    pub(super) fn store_support(&mut self, support: &Support, address: Word) -> Lowered {
        let inputs = SweepInputs { scalars: vec![self.mover()?], sets: Vec::new() };
        let words = self.planes_of(&support.sweep, &support.sweep.planes, &inputs)?.concat();
        self.store_all(address, &words);
        Ok(())
    }

    /// The inputs of a rule's sweep, given the address of the support.
    pub(super) fn inputs_with(&mut self, support: Option<&Support>, address: Word) -> Lowered<SweepInputs> {
        let mut inputs = SweepInputs { scalars: vec![self.mover()?], sets: Vec::new() };
        if let Some(Support { sweep, .. }) = support {
            let width = sweep.board.words();
            for plane in 0..sweep.planes.len() {
                let flat = if width == 1 { self.load(address, plane) } else { self.advance(address, plane * width) };
                inputs.sets.push(self.flat_set(flat, &sweep.board.cell, &sweep.board.grid));
            }
        }
        Ok(inputs)
    }

    /// Computes and stores the rows. Jumps first if the gate shows that they are empty, or if a guard may fail.
    fn store_rows<'s>(
        &mut self,
        moves: &'s MoveSweep,
        inputs: &SweepInputs,
        [empty, may_fail]: [Label; 2],
    ) -> Lowered<StoredRows<'s>> {
        let sweep = &moves.sweep;
        if let Some(gate) = moves.gate {
            let words = self.planes_of(sweep, &[gate], inputs)?.concat();
            let is_open = self.union(&words);
            self.proceed_if(is_open, true, empty)?;
        }
        let planes = self.sweep(sweep, inputs, may_fail)?;
        let slot = self.stack_slot(planes.len() * sweep.board.words());
        let address = self.slot_address(slot);
        self.store_all(address, &planes.concat());
        Ok(StoredRows { moves, slot, planes })
    }

    /// The rows, and how many moves they have. Jumps as [`Emitter::store_rows`] does.
    pub(super) fn counted_rows<'s>(
        &mut self,
        moves: &'s MoveSweep,
        exits: [Label; 2],
    ) -> Lowered<(StoredRows<'s>, Word)> {
        let inputs = self.inputs_with(None, Word::ZERO)?;
        let rows = self.store_rows(moves, &inputs, exits)?;
        let words = self.reload(&rows);
        Ok((rows, self.count_lanes(&words)))
    }

    /// The words of the rows. Were the computed ones used again, they would be spilled and so stored twice.
    fn reload(&mut self, rows: &StoredRows) -> Vec<Word> {
        let address = self.slot_address(rows.slot);
        let words = rows.planes.concat().into_iter().enumerate();
        words.map(|(index, word)| if word.known().is_some() { word } else { self.load(address, index) }).collect()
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

    /// Visits each move of the rows, lane by lane. With a counter, the moves that are beyond doubt are added to it
    /// instead. Jumps as [`Emitter::store_rows`] does.
    pub(super) fn each_swept_move(
        &mut self,
        (moves, inputs): (&MoveSweep, &SweepInputs),
        counter: Option<MutableWord>,
        exits: [Label; 2],
        visit: VisitMove<Self>,
    ) -> Lowered {
        let rows = self.store_rows(moves, inputs, exits)?;
        let (words, width) = (self.reload(&rows), moves.sweep.board.words());
        let column = |index: usize| words.iter().skip(index).step_by(width).copied().collect::<Vec<_>>();
        let mut visited: Vec<Word> = (0..width).map(|index| self.union(&column(index))).collect();
        let some = self.union(&visited);
        self.proceed_if(some, true, exits[0])?;
        let doubts = match moves.doubts {
            Some(doubts) => self.planes_of(&moves.sweep, &[doubts], inputs)?.concat(),
            None => vec![u64::MAX.into(); width],
        };
        if let Some(counter) = counter {
            let count = self.count_lanes(&words);
            self.update(counter, |emitter, total| emitter.add(total, count));
            visited = visited.iter().zip(&doubts).map(|(lanes, doubts)| self.and(*lanes, *doubts)).collect();
            let some = self.union(&visited);
            self.proceed_if(some, true, exits[0])?;
        }
        let (planes, address) = (&rows.planes, self.slot_address(rows.slot));
        let occupied = self.stack_space(2 * width);
        self.store_all(occupied, &[visited, doubts].concat());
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
                let is_doubtful = if moves.doubts.is_some() && counter.is_none() {
                    let place = emitter.add(index, width);
                    let doubts = emitter.load(occupied, place);
                    let shifted = emitter.shift_right(doubts, bit);
                    emitter.and(shifted, Word::ONE)
                } else {
                    Word::TRUE
                };
                emitter.repeat(chunks.into(), |emitter, chunk| {
                    let column = emitter.load(columns, chunk);
                    emitter.each_bit(column, planes.len(), |emitter, row| {
                        let row = emitter.multiply_add(chunk, 64i64, row);
                        let code = emitter.code_at(moves, row, lane);
                        if let Some(counter) = counter {
                            emitter.update(counter, |emitter, total| emitter.subtract(total, Word::ONE));
                        }
                        visit(emitter, code, is_doubtful)
                    })
                })
            })
        })
    }

    /// The code at the bit with this rank among all those of the rows, which is cleared if that is asked.
    pub(super) fn take_from_rows(&mut self, rows: &StoredRows, rank: Word, clears: bool) -> Lowered<Word> {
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
