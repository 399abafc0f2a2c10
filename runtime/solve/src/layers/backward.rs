//! Solves each layer from the one after, in a game that is scored by its winners.

use ludex_game::graph::hash_state;
use ludex_game::{Game, Limits, Result, Scoring, Steps, Turn};

use super::forward::{Memory, Sweep};
use super::table::{LOOKAHEAD, Table, Values};
use super::verdict::{Chooser, MOST_PLAYERS, distance, winners};
use super::{Context, Expansion, Layer, shard_of};
use crate::ties::payoffs_of;
use crate::width::{by_width, width};
use crate::{Answer, Method, Ties};

/// What a table says of a step back to the root, which is the one cycle that grades do not notice.
const UNKNOWN: u32 = 1 << 31;

/// Solves every position of a game without chance or simultaneous steps, or returns `None` if layers do not suit it.
pub(crate) fn solve(game: &dyn Game, root: &[u64], ties: Ties, limits: &Limits) -> Result<Option<Answer>> {
    let players = game.info().players.len();
    let order_matters = ties == Ties::First && players > 1 && (players > 2 || game.constant_sum().is_none());
    if game.info().scoring != Scoring::Winners || players > MOST_PLAYERS || order_matters {
        return Ok(None);
    }
    let context = Context::new(game, root, limits);
    let mut layers = Vec::new();
    let keep = |layer: &mut Layer| {
        layer.shards.iter_mut().for_each(Vec::shrink_to_fit);
        layers.push(Layer { shards: layer.shards.iter_mut().map(std::mem::take).collect(), batch: layer.batch });
    };
    if !Sweep::new(&context, Memory::OneLayer).run(keep)? {
        return Ok(None);
    }
    let positions = (layers.iter().map(Layer::words).sum::<usize>() / root.len()) as u64;
    let task = limits.begin("solving", "positions", Some(positions));
    let mut pass = Pass::new(&context, ties)?;
    let mut verdict = UNKNOWN;
    while let Some(layer) = layers.pop() {
        let verdicts = pass.judge(&layer, &|positions| task.advance(positions))?;
        verdict = verdicts.iter().flatten().fold(0, |all, verdict| all | verdict);
        if verdict & UNKNOWN != 0 {
            return Ok(None);
        }
        if !layers.is_empty() {
            pass.remember(&layer, &verdicts)?;
        }
    }
    pass.answer(verdict, positions).map(Some)
}

struct Pass<'a> {
    context: &'a Context<'a>,
    chooser: Chooser,
    /// The verdicts on the layer after the one in hand, by shard.
    tables: Vec<Table>,
    blank: Vec<u64>,
    scratch: Vec<(Expansion, Vec<u32>)>,
}

impl<'a> Pass<'a> {
    fn new(context: &'a Context<'a>, ties: Ties) -> Result<Pass<'a>> {
        let players = context.game.info().players.len();
        let blank = [context.root, &[u64::from(UNKNOWN)]].concat();
        let mut tables: Vec<_> = (0..context.shards).map(|_| Table::default()).collect();
        tables.iter_mut().try_for_each(|table| table.reset(0, 1.0, &blank, context.limits))?;
        let chooser = Chooser::new(players, ties);
        Ok(Pass { context, chooser, tables, blank, scratch: vec![Default::default(); context.workers.threads()] })
    }

    /// The verdict on each position of each shard.
    fn judge(&mut self, layer: &Layer, advance: &(dyn Fn(u64) + Sync)) -> Result<Vec<Vec<u32>>> {
        let (context, words) = (self.context, self.context.root.len());
        let mut verdicts: Vec<_> = layer.shards.iter().map(|states| vec![0; states.len() / words]).collect();
        let shards = layer.shards.iter().zip(&mut verdicts);
        let batches = shards
            .flat_map(|(states, verdicts)| states.chunks(layer.batch * words).zip(verdicts.chunks_mut(layer.batch)));
        let tables: Vec<_> = self.tables.iter().map(Table::values).collect();
        context.share_out(
            layer.is_large(words),
            batches,
            &mut self.scratch,
            |(states, verdicts), (expansion, later)| {
                context.expand(states, expansion)?;
                by_width!(words, look_up(&tables, &expansion.successors, context.root, later));
                self.chooser.choose(&expansion.outlines, later, verdicts);
                advance(verdicts.len() as u64);
                Ok(())
            },
        )?;
        Ok(verdicts)
    }

    fn remember(&mut self, layer: &Layer, verdicts: &[Vec<u32>]) -> Result<()> {
        let Context { root, limits, ref workers, .. } = *self.context;
        let mut shards: Vec<_> = self.tables.iter_mut().zip(&layer.shards).zip(verdicts).collect();
        workers.each(layer.is_large(root.len()), &mut shards, |((table, states), verdicts)| {
            table.reset(verdicts.len(), 1.75, &self.blank, limits)?;
            by_width!(root.len(), Table::fill(table, states, verdicts, root));
            Ok(())
        })
    }

    /// The tables must hold the layer after the root.
    fn answer(&self, verdict: u32, positions: u64) -> Result<Answer> {
        let Context { game, root, .. } = *self.context;
        let (mut steps, mut later) = (Steps::default(), Vec::new());
        game.steps(root, &mut steps)?;
        look_up::<0>(&self.tables.iter().map(Table::values).collect::<Vec<_>>(), &steps.successors, root, &mut later);
        let is_best = |later: u32| matches!(steps.turn, Turn::Player(mover) if winners(later).payoff(mover) == winners(verdict).payoff(mover));
        Ok(Answer {
            value: payoffs_of(winners(verdict), game.info().players.len()),
            best: steps.moves.iter().zip(later).filter(|(_, later)| is_best(*later)).map(|(made, _)| *made).collect(),
            method: Method::BackwardInduction,
            positions: Some(positions),
            distance: Some(u64::from(distance(verdict))),
        })
    }
}

/// Replaces `verdicts` with those on `states`.
fn look_up<const WORDS: usize>(tables: &[Values], states: &[u64], root: &[u64], verdicts: &mut Vec<u32>) {
    let words = width::<WORDS>(root.len());
    verdicts.resize(states.len() / words, 0);
    for (index, verdict) in verdicts.iter_mut().enumerate() {
        if let Some(later) = states.get((index + LOOKAHEAD) * words..(index + LOOKAHEAD + 1) * words) {
            tables[shard_of(hash_state(later), tables.len())].prefetch(later);
        }
        let state = &states[index * words..][..words];
        *verdict = tables[shard_of(hash_state(state), tables.len())].get(state, &root[..words]);
    }
}
