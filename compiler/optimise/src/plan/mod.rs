//! What the back end compiles: a game as masks of legal actions, tables of their effects, and tests for the end.
//!
//! Every word here is a function of the current state. A *witness* is a word that stands for true by not being zero.

mod effects;
mod groups;
mod lanes;
mod report;
mod shared_effects;

use ludex_game::{Move, Player, PlayerSet};
pub use report::RuleReport;

use groups::GroupMembers;
use shared_effects::{MAX_PREDICATES, SharedEffect};

use crate::circuit::Bit;
use crate::ground::{GroundEnding, GroundGame, GroundVariant, Threats};
use crate::vector::Vectoriser;
use crate::{Refusal, WordGraph, WordId, WordOperation};

/// The most operations that a game's code may have, which keeps compiling it within a few tenths of a second.
const MAX_OPERATIONS: usize = 30_000;

pub struct Plan {
    pub words: WordGraph,
    pub state_words: usize,
    /// An effect reads the chosen action's [`ActionGroup::predicates`], each 1 or 0, as words of the state from this
    /// index on.
    pub first_predicate: usize,
    /// The mover, which is also the index of the variant that applies.
    pub mover: WordId,
    /// A witness that finding the mover fails.
    pub turn_fault: WordId,
    pub variants: Vec<Variant>,
    /// Whether this is a placement game that is scored by winners, so that a random play is a shuffle of the legal
    /// actions, cut where the game first ends. Each variant then has one group and a `next`, and nothing fails.
    pub is_placement: bool,
    /// Whether the game has `payoff` rules that cannot fail and are part of the plan.
    pub has_payoffs: bool,
    /// The rows of all groups, end to end. A row that has an action holds its rank in the language's order, and its
    /// move.
    pub rows: Vec<Option<(usize, Move)>>,
}

/// The code for positions where one player is the mover.
pub struct Variant {
    /// A witness that a rule ends the game. The game also ends if no group has a legal action.
    pub over: WordId,
    pub over_fault: WordId,
    /// The legal actions are those of the first group that has any: chance's, the player's, and then last resorts such
    /// as a pass.
    pub groups: Vec<ActionGroup>,
    /// If the same player is always the mover after this one: that player, and the part of their `over` that a move by
    /// this one can make true.
    pub next: Option<(Player, WordId)>,
    /// The winners where the test in `next` holds, if they are always the same.
    pub next_winners: Option<PlayerSet>,
    pub ending: Ending,
    /// Whether every action after which a rule ends the game is among its group's `wins`.
    pub wins_are_complete: bool,
    /// Words with a bit for each empty cell on which the player would win, if the game has such cells.
    pub threats: Vec<WordId>,
}

/// Some actions of one actor. The action in lane `l` of mask `m` has the *row* `64 * m + l`, by which tables are
/// indexed.
pub struct ActionGroup {
    pub is_chance: bool,
    /// The legal actions.
    pub masks: Vec<WordId>,
    /// For each mask, the actions that win at once if they are legal. It is empty unless the plan looks ahead.
    pub wins: Vec<WordId>,
    /// A witness that computing the legal actions fails.
    pub fault: WordId,
    /// Where the group's rows start in [`Plan::rows`].
    pub first_row: usize,
    pub actions: usize,
    /// For each of the actor's actions in the language's order, its row, if it is in this group.
    pub row_of: Vec<u64>,
    /// If this is not empty, it divides the only mask into parts that each have one legal action at most, and seldom
    /// none. A playout then draws a part blindly, which need not wait for the mask.
    pub choices: Vec<u64>,
    /// Whether all actions have the same weight.
    pub has_equal_weights: bool,
    /// The changes that do not depend on the state.
    pub patches: Vec<Patch>,
    /// The other changes.
    pub effects: Effects,
    /// For each test of the board that the effects read, masks of the actions for which it holds.
    pub predicates: Vec<Vec<WordId>>,
    /// Masks of the actions after which a rule ends the game, where these cost less than [`Variant::next`].
    pub ends: Option<Vec<WordId>>,
    /// What runs after the patches and effects, as a function of the state that they leave.
    pub epilogues: Effects,
}

/// The effect of each row, with equal ones stored once.
pub struct Effects {
    /// There is at least one, perhaps empty.
    pub distinct: Vec<Effect>,
    /// For each row, its index in `distinct`.
    pub of_row: Vec<u32>,
}

/// Sets or clears bits in one word of the state.
pub struct Patch {
    pub word: usize,
    pub sets: bool,
    pub bits: PatchBits,
}

/// Which bits a [`Patch`] sets or clears.
pub enum PatchBits {
    Constant(u64),
    /// The action's own bit, rotated towards bit 0 and dropped unless it lands in `kept`. There is one distance for each
    /// of up to eight masks, or one for all.
    Rotated {
        distances: Vec<u8>,
        kept: u64,
    },
    ByRow(Vec<u64>),
}

/// The writes of an action whose values depend on the state.
pub struct Effect {
    /// A witness that the action fails.
    pub fault: WordId,
    /// A word of the state, the bits of it that change, and a word with their new values and 0 elsewhere.
    pub writes: Vec<(usize, u64, WordId)>,
}

/// The outcome of an end. These words may read [`crate::WordOperation::Stuck`].
pub struct Ending {
    /// The set of winners.
    pub winners: WordId,
    pub fault: WordId,
    /// Under [`Plan::has_payoffs`], each player's payoff times [`crate::PAYOFF_SCALE`].
    pub payoffs: Vec<WordId>,
    /// Whether the groups must be worked out, for `stuck` or for their faults.
    pub needs_moves: bool,
}

/// What is proved of one variant. Proofs add to the circuit, so they are all made before the vectoriser borrows it.
struct VariantAnalysis {
    next: Option<(Player, Bit)>,
    next_winners: Option<PlayerSet>,
    /// For each action of the player, whether a rule ends the game after it.
    ends: Option<Vec<Bit>>,
    partition: Vec<(GroupMembers, Option<SharedEffect>)>,
    threats: Option<Threats>,
}

impl Plan {
    /// `look_ahead` asks for the wins and threats that a search uses. It may be set only if no end has two winners.
    pub fn new(ground: &mut GroundGame, look_ahead: bool) -> Result<Plan, Refusal> {
        let guards = ground.short_guards().into_iter().enumerate();
        let analyses: Vec<VariantAnalysis> =
            guards.map(|(player, guards)| analyse(ground, player, guards, look_ahead)).collect();
        let is_regular = analyses.iter().all(|analysis| analysis.next.is_some() && analysis.partition.len() == 1);
        let is_placement = is_regular && !ground.has_payoffs && ground.is_placement();
        let is_safe = |ending: &GroundEnding| ending.payoffs.is_some() && ending.payoff_fault == Bit::FALSE;
        let has_payoffs = ground.has_payoffs && ground.variants.iter().all(|variant| is_safe(&variant.ending));
        let mover = ground.circuit.weighted_sum(0, ground.variants.iter().map(|variant| variant.when).zip(0..).skip(1));
        let used_bits = &ground.used_bits;
        let first_predicate = ground.regions.spare(0) / 64;
        let mut input_bits = used_bits.to_vec();
        input_bits.resize(first_predicate, 0);
        input_bits.extend([1; MAX_PREDICATES]);
        let mut builder = PlanBuilder {
            vectoriser: Vectoriser::new(&ground.circuit, &ground.regions, &input_bits),
            ground,
            rows: Vec::new(),
        };
        let variants = ground
            .variants
            .iter()
            .zip(analyses)
            .map(|(variant, analysis)| builder.variant(variant, analysis))
            .collect();
        let PlanBuilder { mut vectoriser, rows, .. } = builder;
        let mover = vectoriser.number(mover);
        let turn_fault = vectoriser.witness(ground.turn_fault);
        let is_exhausted = vectoriser.is_exhausted();
        let grows = ground.flood_growth();
        for (flood, index) in vectoriser.floods {
            vectoriser.words.floods[index].grows = grows(flood);
        }
        let plan = Plan {
            words: vectoriser.words,
            state_words: used_bits.len(),
            first_predicate,
            mover,
            turn_fault,
            variants,
            is_placement,
            has_payoffs,
            rows,
        };
        if is_exhausted || plan.words.cost(plan.variants.iter().flat_map(Variant::roots)) > MAX_OPERATIONS {
            return Err(Refusal::of_game("its unrolled rules take more code than the budget allows"));
        }
        if plan.groups().any(|group| plan.words.cost(group.masks.iter().copied()) > 1500 + group.actions / 2) {
            return Err(Refusal::of_game("its guards are too unlike each other for masks to beat loops"));
        }
        if plan.groups().any(|group| plan.has_heavy_effects(group)) {
            return Err(Refusal::of_game("its effects branch so much that loops run them faster"));
        }
        Ok(plan)
    }

    /// A quicker plan for a game that tests for a win only around the cell just played. Its states are not the game's,
    /// so it serves only to find the winners of plays.
    pub fn by_lines(ground: &mut GroundGame) -> Option<Plan> {
        let variants = ground.variants_by_lines()?;
        let own = std::mem::replace(&mut ground.variants, variants);
        let plan = Plan::new(ground, false).ok();
        ground.variants = own;
        plan
    }

    /// Whether loops would be quicker. Straight-line code runs every branch of an effect, which pays off only if masks
    /// save on the guards of many actions.
    fn has_heavy_effects(&self, group: &ActionGroup) -> bool {
        let total: usize = group.effects.distinct.iter().map(|effect| self.words.cost(effect.roots())).sum();
        total / group.effects.distinct.len() > 150 + 10 * group.actions
    }

    pub fn groups(&self) -> impl Iterator<Item = &ActionGroup> {
        self.variants.iter().flat_map(|variant| &variant.groups)
    }

    /// The words of the state that a play needs to find its winners. Where the turn always passes in the same way and
    /// nothing fails, the word that holds only the mover is not one of them.
    pub fn live_words(&self) -> Vec<usize> {
        let effects = self.groups().flat_map(|group| group.effects.distinct.iter().chain(&group.epilogues.distinct));
        let tests = self.variants.iter().flat_map(|variant| [variant.over_fault, variant.ending.fault]);
        let mut faults = effects.map(|effect| effect.fault).chain(self.groups().map(|group| group.fault)).chain(tests);
        let is_regular = faults.all(|fault| self.words.value(fault) == Some(0))
            && self.variants.iter().all(|variant| variant.next.is_some())
            && !self.groups().any(|group| group.is_chance);
        let ends = self.variants.iter().filter_map(|variant| Some(variant.next?.1));
        let read = self.words.needed(self.variants.iter().flat_map(Variant::roots).chain(ends));
        (0..self.state_words).filter(|word| !is_regular || read.contains(&WordOperation::State(*word))).collect()
    }

    /// A bound on the number of steps from any position.
    pub fn most_steps(&self) -> usize {
        self.groups().map(|group| group.actions).max().unwrap_or(0)
    }
}

impl Variant {
    fn roots(&self) -> impl Iterator<Item = WordId> {
        let tests = [self.over, self.over_fault, self.ending.winners, self.ending.fault];
        self.groups
            .iter()
            .flat_map(ActionGroup::roots)
            .chain(tests)
            .chain(self.threats.iter().chain(&self.ending.payoffs).copied())
    }
}

impl ActionGroup {
    fn roots(&self) -> impl Iterator<Item = WordId> {
        let effects = self.effects.distinct.iter().chain(&self.epilogues.distinct).flat_map(Effect::roots);
        let tests = self.predicates.iter().chain(&self.ends).flatten();
        effects.chain(self.masks.iter().chain(&self.wins).chain(tests).copied()).chain([self.fault])
    }
}

impl Effect {
    fn roots(&self) -> impl Iterator<Item = WordId> {
        self.writes.iter().map(|write| write.2).chain([self.fault])
    }
}

fn analyse(ground: &mut GroundGame, player: Player, guards: [Vec<Bit>; 2], look_ahead: bool) -> VariantAnalysis {
    let after = ground.next_mover(player).map(|next| (next, ground.end_after_move(player, next)));
    let next = after.map(|(next, (over, _))| (next, over));
    let next_winners = after.and_then(|(_, (_, winners))| winners);
    let threats = next
        .filter(|_| look_ahead && ground.variants[player].moves.actions.iter().all(|action| action.epilogue.is_none()))
        .map(|(next, over)| ground.threats(player, next, over));
    let ends = next.and_then(|(_, over)| ground.ends_by_action(player, over));
    let circuit = &mut ground.circuit;
    let variant = &ground.variants[player];
    let partition = groups::partition(circuit, variant, guards).into_iter().map(|members| {
        let all = if members.is_chance { &variant.chance.actions } else { &variant.moves.actions };
        let actions: Vec<_> = members.indices.iter().map(|index| &all[*index]).collect();
        (members, shared_effects::share(circuit, &ground.regions, &actions))
    });
    VariantAnalysis { next, next_winners, ends, partition: partition.collect(), threats }
}

struct PlanBuilder<'a> {
    ground: &'a GroundGame,
    vectoriser: Vectoriser<'a>,
    rows: Vec<Option<(usize, Move)>>,
}

impl PlanBuilder<'_> {
    fn variant(&mut self, variant: &GroundVariant, analysis: VariantAnalysis) -> Variant {
        let mut groups = Vec::new();
        let mut threats = Vec::new();
        for (members, shared) in &analysis.partition {
            let actions = if members.is_chance { &variant.chance.actions } else { &variant.moves.actions };
            groups.push(self.group(actions, members, shared.as_ref(), &analysis, &mut threats));
        }
        let vectoriser = &mut self.vectoriser;
        let winners = variant.ending.winners.iter().zip(0..).map(|(wins, player)| {
            let truth = vectoriser.truth(*wins);
            vectoriser.words.shift(truth, -player)
        });
        let winners: Vec<WordId> = winners.collect();
        let winners = vectoriser.words.any(&winners);
        let fault = vectoriser.witness(variant.ending.fault);
        let payoffs = variant.ending.payoffs.iter().flatten().map(|payoff| vectoriser.number(*payoff)).collect();
        Variant {
            over: vectoriser.witness(variant.over),
            over_fault: vectoriser.witness(variant.over_fault),
            groups,
            next: analysis.next.map(|(next, over)| (next, vectoriser.witness(over))),
            next_winners: analysis.next_winners,
            ending: Ending { winners, fault, payoffs, needs_moves: variant.ending.needs_moves },
            wins_are_complete: analysis.threats.is_some_and(|threats| threats.complete),
            threats,
        }
    }
}
