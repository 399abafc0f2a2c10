//! What the back end compiles: a game as masks of legal actions, tables of their effects, and tests for the end.
//!
//! Every word here is a function of the state at hand. A *witness* is a word that says yes by not being zero.

mod effects;
mod lanes;
mod menus;
mod readings;
mod report;

use ludex_game::{Move, Player};
pub use report::RuleReport;

use menus::Listing;
use readings::{MAX_READINGS, SharedEffect};

use crate::circuit::Bit;
use crate::ground::{self, Ground, Threats};
use crate::vector::Vectoriser;
use crate::{Refusal, Word, Words};

/// The most operations that a game's code may have, which keeps compiling it within a few tenths of a second.
const MAX_OPERATIONS: usize = 30_000;

pub struct Plan {
    pub words: Words,
    pub state_words: usize,
    /// Effects find the chosen action's [`Menu::readings`], each 1 or 0, in the words of the state from this one on.
    pub first_reading: usize,
    /// The number of the mover, and so of the phase.
    pub mover: Word,
    /// A witness that finding the mover fails.
    pub turn_fault: Word,
    pub phases: Vec<Phase>,
    /// Whether the game is scored by winners, each phase has one menu and a `next`, nothing fails, and a random play
    /// is a shuffle of the legal actions up to a point from which the game stays ended.
    pub is_placing: bool,
    /// Whether the game has `payoff` rules that cannot fail and are part of the plan.
    pub has_payoffs: bool,
    /// For each row, its place in the language's order and its move, if it has an action.
    pub rows: Vec<Option<(usize, Move)>>,
}

/// The code for positions where one player is the mover.
pub struct Phase {
    /// A witness that a rule ends the game. The game also ends if no menu offers anything.
    pub over: Word,
    pub over_fault: Word,
    /// The first of these to offer anything is the one on offer.
    pub menus: Vec<Menu>,
    /// If the player's moves always lead to one phase: that phase, and as much of its `over` as can have become true.
    pub next: Option<(Player, Word)>,
    pub ending: Ending,
    /// Whether every action that meets a rule to end the game is among its menu's `wins`.
    pub foresees_all: bool,
    /// Words with a bit for each empty cell on which the player would win. None if the game has no such cells.
    pub threats: Vec<Word>,
}

/// The actions of one actor. The action in lane `l` of mask `m` has the *row* `64 * m + l` of the menu.
pub struct Menu {
    pub is_chance: bool,
    /// The legal actions.
    pub masks: Vec<Word>,
    /// For each mask, actions that win at once if they are legal. None without foresight.
    pub wins: Vec<Word>,
    /// A witness that working them out fails.
    pub fault: Word,
    /// Where the menu's rows start in [`Plan::rows`].
    pub first_row: usize,
    pub actions: usize,
    /// For each of the actor's actions in the language's order, its row, if it is in this menu.
    pub row_of: Vec<u64>,
    /// Whether all actions have the same weight.
    pub is_even: bool,
    /// The changes that do not depend on the state.
    pub patches: Vec<Patch>,
    /// The other changes.
    pub effects: Effects,
    /// For each test of the board that the effects read, masks of the actions for which it holds.
    pub readings: Vec<Vec<Word>>,
    /// Masks of the actions after which a rule ends the game, where these cost less than [`Phase::next`].
    pub ends: Option<Vec<Word>>,
    /// What follows the changes, as a function of the state that they leave.
    pub sequels: Effects,
}

pub struct Effects {
    /// There is at least one, perhaps empty.
    pub distinct: Vec<Effect>,
    /// For each row, its place in `distinct`.
    pub of_row: Vec<u32>,
}

/// Sets or clears bits in one word of the state.
pub struct Patch {
    pub word: usize,
    pub sets: bool,
    pub bits: Operand,
}

pub enum Operand {
    Constant(u64),
    /// The action's own bit in the menu's only mask, moved this far towards bit 0.
    Shifted(i32),
    ByRow(Vec<u64>),
}

pub struct Effect {
    /// A witness that the action fails.
    pub fault: Word,
    /// A word of the state, the bits of it that change, and a word with their new values and 0 elsewhere.
    pub writes: Vec<(usize, u64, Word)>,
}

/// These words may read [`crate::WordOperation::Stuck`].
pub struct Ending {
    /// The set of winners.
    pub winners: Word,
    pub fault: Word,
    /// Under [`Plan::has_payoffs`], each player's payoff times [`crate::PAYOFF_SCALE`].
    pub payoffs: Vec<Word>,
    /// Whether the menus must be worked out, for `stuck` or for their faults.
    pub needs_moves: bool,
}

/// What is worked out on the circuit before it is closed for reading.
struct Outlook {
    next: Option<(Player, Bit)>,
    /// For each action of the player, whether a rule ends the game after it.
    ends: Option<Vec<Bit>>,
    listings: Vec<(Listing, Option<SharedEffect>)>,
    threats: Option<Threats>,
}

impl Plan {
    /// `foresee` asks for the wins and threats that a search uses, and promises that no end has two winners.
    pub fn new(ground: &mut Ground, foresee: bool) -> Result<Plan, Refusal> {
        let guards = ground.short_guards().into_iter().enumerate();
        let outlooks: Vec<Outlook> = guards.map(|(player, guards)| outlook(ground, player, guards, foresee)).collect();
        let is_regular = outlooks.iter().all(|outlook| outlook.next.is_some() && outlook.listings.len() == 1);
        let is_placing = is_regular && ground.rules.payoffs.is_none() && ground.is_placing();
        let is_safe = |ending: &ground::Ending| ending.payoffs.is_some() && ending.payoff_fault == Bit::FALSE;
        let has_payoffs = ground.rules.payoffs.is_some() && ground.phases.iter().all(|phase| is_safe(&phase.ending));
        let mover = ground.circuit.weigh(0, ground.phases.iter().map(|phase| phase.when).zip(0..).skip(1));
        let used_bits = ground.rules.layout.used_bits();
        let (first_reading, mut input_bits) = (ground.regions.spare(0) / 64, used_bits.to_vec());
        input_bits.resize(first_reading, 0);
        input_bits.extend([1; MAX_READINGS]);
        let mut builder = Builder {
            vectoriser: Vectoriser::new(&ground.circuit, &ground.regions, &input_bits),
            ground,
            rows: Vec::new(),
        };
        let phases = ground.phases.iter().zip(outlooks).map(|(phase, outlook)| builder.phase(phase, outlook)).collect();
        let Builder { mut vectoriser, rows, .. } = builder;
        let (mover, turn_fault) = (vectoriser.number(mover), vectoriser.witness(ground.turn_fault));
        let (is_exhausted, grows) = (vectoriser.is_exhausted(), ground.flood_growth());
        for (flood, place) in vectoriser.floods {
            vectoriser.words.floods[place].grows = grows(flood);
        }
        let plan = Plan {
            words: vectoriser.words,
            state_words: used_bits.len(),
            first_reading,
            mover,
            turn_fault,
            phases,
            is_placing,
            has_payoffs,
            rows,
        };
        if is_exhausted || plan.words.cost(plan.phases.iter().flat_map(Phase::roots)) > MAX_OPERATIONS {
            return Err(Refusal::of_game("its unrolled rules take more code than the budget allows"));
        }
        if plan.menus().any(|menu| plan.words.cost(menu.masks.iter().copied()) > 1500 + menu.actions / 2) {
            return Err(Refusal::of_game("its guards are too unlike each other for masks to beat loops"));
        }
        if plan.menus().any(|menu| plan.has_heavy_effects(menu)) {
            return Err(Refusal::of_game("its effects branch so much that loops run them faster"));
        }
        Ok(plan)
    }

    /// A quicker plan for a game that tests for a win only around the cell just played. Its states are not the game's,
    /// so it serves only to find the winners of plays.
    pub fn by_lines(ground: &mut Ground) -> Option<Plan> {
        let phases = ground.phases_by_lines()?;
        let own = std::mem::replace(&mut ground.phases, phases);
        let plan = Plan::new(ground, false).ok();
        ground.phases = own;
        plan
    }

    /// Straight-line code pays for every branch of an effect, which only quick guards for many actions make up for.
    fn has_heavy_effects(&self, menu: &Menu) -> bool {
        let total: usize = menu.effects.distinct.iter().map(|effect| self.words.cost(effect.roots())).sum();
        total / menu.effects.distinct.len() > 150 + 10 * menu.actions
    }

    pub fn menus(&self) -> impl Iterator<Item = &Menu> {
        self.phases.iter().flat_map(|phase| &phase.menus)
    }

    /// A bound on the number of steps from any position.
    pub fn most_steps(&self) -> usize {
        self.menus().map(|menu| menu.actions).max().unwrap_or(0)
    }
}

impl Phase {
    fn roots(&self) -> impl Iterator<Item = Word> {
        let tests = [self.over, self.over_fault, self.ending.winners, self.ending.fault];
        self.menus
            .iter()
            .flat_map(Menu::roots)
            .chain(tests)
            .chain(self.threats.iter().chain(&self.ending.payoffs).copied())
    }
}

impl Menu {
    fn roots(&self) -> impl Iterator<Item = Word> {
        let effects = self.effects.distinct.iter().chain(&self.sequels.distinct).flat_map(Effect::roots);
        let tests = self.readings.iter().chain(&self.ends).flatten();
        effects.chain(self.masks.iter().chain(&self.wins).chain(tests).copied()).chain([self.fault])
    }
}

impl Effect {
    fn roots(&self) -> impl Iterator<Item = Word> {
        self.writes.iter().map(|write| write.2).chain([self.fault])
    }
}

fn outlook(ground: &mut Ground, player: Player, guards: [Vec<Bit>; 2], foresee: bool) -> Outlook {
    let next = ground.next_mover(player).map(|next| {
        let (facts, over) = (ground.still_false(player, false), ground.phases[next].over);
        (next, facts.simplifier().bit(&mut ground.circuit, over))
    });
    let threats = next
        .filter(|_| foresee && ground.phases[player].moves.actions.iter().all(|action| action.sequel.is_none()))
        .map(|(next, over)| ground.threats(player, next, over));
    let ends = next.and_then(|(_, over)| ground.ends_by_action(player, over));
    let (circuit, phase) = (&mut ground.circuit, &ground.phases[player]);
    let listings = menus::listings(circuit, phase, guards).into_iter().map(|listing| {
        let all = if listing.is_chance { &phase.chance.actions } else { &phase.moves.actions };
        let actions: Vec<_> = listing.places.iter().map(|place| &all[*place]).collect();
        (listing, readings::share(circuit, &ground.regions, &actions))
    });
    Outlook { next, ends, listings: listings.collect(), threats }
}

struct Builder<'a> {
    ground: &'a Ground,
    vectoriser: Vectoriser<'a>,
    rows: Vec<Option<(usize, Move)>>,
}

impl Builder<'_> {
    fn phase(&mut self, phase: &ground::Phase, outlook: Outlook) -> Phase {
        let (mut menus, mut threats) = (Vec::new(), Vec::new());
        for (listing, shared) in &outlook.listings {
            let actions = if listing.is_chance { &phase.chance.actions } else { &phase.moves.actions };
            menus.push(self.menu(actions, listing, shared.as_ref(), &outlook, &mut threats));
        }
        let vectoriser = &mut self.vectoriser;
        let winners = phase.ending.winners.iter().zip(0..).map(|(wins, player)| {
            let truth = vectoriser.truth(*wins);
            vectoriser.words.shift(truth, -player)
        });
        let winners: Vec<Word> = winners.collect();
        let (winners, fault) = (vectoriser.words.any(&winners), vectoriser.witness(phase.ending.fault));
        let payoffs = phase.ending.payoffs.iter().flatten().map(|payoff| vectoriser.number(*payoff)).collect();
        Phase {
            over: vectoriser.witness(phase.over),
            over_fault: vectoriser.witness(phase.over_fault),
            menus,
            next: outlook.next.map(|(next, over)| (next, vectoriser.witness(over))),
            ending: Ending { winners, fault, payoffs, needs_moves: phase.ending.needs_moves },
            foresees_all: outlook.threats.is_some_and(|threats| threats.complete),
            threats,
        }
    }
}
