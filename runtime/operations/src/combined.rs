//! The games that are made of two others: `choice`, `sequence`, `parallel` and `par`.

use std::ops::Range;
use std::sync::Arc;

use ludex_game::constructed::{Annotations, BOARDS, Caption, Grade, MIRRORED, Operand, Referee, Spellings, Standing};
use ludex_game::formula::Oracle;
use ludex_game::{
    Actor, Game, Info, Information, Move, Player, PlayerSet, Rational, Result, Scoring, Turn, payoffs_at,
};
use ludex_logic::{ModelChecker, standing};

use crate::translation::MoveTranslation;
use crate::unfolded::Unfolded;
use crate::{append_view, within};

/// The names of the two operands, which are also the moves of `choice`.
pub const SIDES: [&str; 2] = ["left", "right"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combination {
    Choice(Player),
    Sequence,
    Parallel,
    /// With the player who picks the board, and who needs to win only one.
    Par(Player),
}

impl Combination {
    fn has_boards(self) -> bool {
        matches!(self, Combination::Parallel | Combination::Par(_))
    }
}

/// One of the two games.
pub struct GameOperand {
    /// The checker of the operand, whose game includes what players remember.
    pub checker: ModelChecker,
    /// The length of a state without those memories.
    pub bare_words: usize,
    /// For each player, where the classes of the operand's `prefers` lie among those of the whole.
    pub classes: Vec<Vec<usize>>,
}

impl GameOperand {
    fn forgets(&self) -> bool {
        let game = self.checker.rules();
        game.info().information != Information::Perfect && game.remembers(0, game.start(), game.start()).is_none()
    }
}

struct CombinedSide {
    part: GameOperand,
    game: Arc<dyn Game>,
    words: Range<usize>,
    translation: MoveTranslation,
}

/// A state is one word and then the state of each side. In a choice that word is 0, or 1 more than the side that was
/// chosen. In parallel play it is the player who is offered the next turn.
pub struct CombinedGame {
    combination: Combination,
    sides: [CombinedSide; 2],
    info: Info,
    start: Vec<u64>,
    spellings: Arc<Spellings>,
    /// `left` and `right`.
    picks: [Move; 2],
}

impl CombinedGame {
    pub fn new(combination: Combination, parts: [GameOperand; 2], spellings: Arc<Spellings>) -> CombinedGame {
        let any = |test: fn(&Info) -> bool| parts.iter().any(|part| test(part.checker.rules().info()));
        let hides = any(|info| info.information != Information::Perfect);
        let adds = match combination {
            Combination::Choice(_) => any(|info| info.scoring == Scoring::Payoffs),
            Combination::Sequence | Combination::Parallel => true,
            Combination::Par(_) => false,
        };
        let mut info = Info {
            players: parts[0].checker.rules().info().players.clone(),
            used_bits: vec![parts[0].checker.players().len().next_power_of_two().max(PlayerSet::CAPACITY) as u64 - 1],
            scoring: if adds { Scoring::Payoffs } else { Scoring::Winners },
            information: match hides {
                _ if parts.iter().any(GameOperand::forgets) => Information::Viewed,
                true => Information::Perceived,
                false => Information::Perfect,
            },
            chance: any(|info| info.chance),
            simultaneous: any(|info| info.simultaneous),
        };
        let mut start = vec![0];
        let mut boards = BOARDS.into_iter().filter(|_| combination.has_boards());
        let sides = parts.map(|part| {
            let mut game = part.checker.game();
            // Where players go by views, plays that merged would make them forget what they saw in the open game.
            if hides && game.info().information == Information::Perfect {
                game = Arc::new(Unfolded::new(game));
            }
            let words = start.len()..start.len() + game.info().words();
            start.extend(game.start());
            info.used_bits.extend(&game.info().used_bits);
            CombinedSide { part, game, words, translation: MoveTranslation::new(spellings.clone(), boards.next()) }
        });
        CombinedGame { combination, sides, info, start, picks: SIDES.map(|side| spellings.number(side)), spellings }
    }

    fn ask<T>(&self, side: usize, state: &[u64], rule: impl FnOnce(&dyn Game, &[u64]) -> Result<T>) -> Result<T> {
        let side = &self.sides[side];
        within(state, rule(&*side.game, &state[side.words.clone()]))
    }

    fn turn_in(&self, side: usize, state: &[u64]) -> Result<Turn> {
        self.ask(side, state, |game, own| game.turn(own))
    }

    /// The sides that have begun.
    fn begun(&self, state: &[u64]) -> Result<Range<usize>> {
        Ok(match self.combination {
            Combination::Choice(_) => (state[0] as usize).saturating_sub(1)..state[0] as usize,
            Combination::Sequence if self.turn_in(0, state)? != Turn::End => 0..1,
            _ => 0..2,
        })
    }

    /// The turn, and the sides in which the next step may be made.
    fn turn_and_sides(&self, state: &[u64]) -> Result<(Turn, Range<usize>)> {
        match (self.combination, self.begun(state)?.last()) {
            (Combination::Choice(chooser), None) => Ok((Turn::Player(chooser), 0..0)),
            (Combination::Par(player), _) => self.par_turn_and_sides(state, player),
            (Combination::Parallel, _) | (_, None) => self.parallel_turn_and_sides(state),
            (_, Some(side)) => Ok((self.turn_in(side, state)?, side..side + 1)),
        }
    }

    /// Chance and simultaneous steps come first. Otherwise the turn goes round, passing whoever has no move.
    fn parallel_turn_and_sides(&self, state: &[u64]) -> Result<(Turn, Range<usize>)> {
        let turns = [self.turn_in(0, state)?, self.turn_in(1, state)?];
        let players = self.info.players.len();
        if let Some(side) = turns.iter().position(|turn| matches!(turn, Turn::Chance | Turn::Players(_))) {
            return Ok((turns[side], side..side + 1));
        }
        let mut candidates = (0..players).map(|later| Turn::Player((state[0] as usize + later) % players));
        Ok(wherever_due(candidates.find(|turn| turns.contains(turn)), turns))
    }

    /// Chance comes first, and then the opponent, each on the left if possible. Only `player` has a choice of side.
    fn par_turn_and_sides(&self, state: &[u64], player: Player) -> Result<(Turn, Range<usize>)> {
        let turns = [self.turn_in(0, state)?, self.turn_in(1, state)?];
        let chance = turns.iter().position(|turn| *turn == Turn::Chance);
        Ok(match chance.or_else(|| turns.iter().position(|turn| turn.players().contains(1 - player))) {
            Some(side) => (turns[side], side..side + 1),
            None => wherever_due(Some(Turn::Player(player)).filter(|turn| turns.contains(turn)), turns),
        })
    }

    /// The side that a legal step is made in, and the step in that side's own moves.
    fn inner_step(&self, state: &[u64], step: &[Move]) -> Result<(usize, Vec<Move>)> {
        let (turn, sides) = self.turn_and_sides(state)?;
        let translate = |side: usize| {
            let inner = step.iter().map(|made| self.sides[side].translation.inner(*made));
            Some((side, inner.collect::<Option<_>>()?))
        };
        if let Some(known) = sides.clone().find_map(translate) {
            return Ok(known);
        }
        turn.actors().try_for_each(|actor| self.moves(state, actor, &mut Vec::new()))?;
        Ok(sides.clone().find_map(translate).expect("callers pass only legal moves"))
    }

    fn is_choosing(&self, state: &[u64]) -> bool {
        matches!(self.combination, Combination::Choice(_)) && state[0] == 0
    }

    fn referee_in<T>(
        &self,
        side: usize,
        state: &[u64],
        ask: impl FnOnce(&dyn Referee, &[u64]) -> Result<T>,
    ) -> Result<T> {
        self.ask(side, state, |game, own| {
            ask(game.referee().expect("a choice has a referee only if its sides do"), own)
        })
    }

    /// The side that the chooser wins, if there is one.
    fn winning_side(&self, state: &[u64], chooser: Player) -> Result<Option<usize>> {
        for side in 0..2 {
            if self.referee_in(side, state, |referee, own| referee.winner(own))? == chooser {
                return Ok(Some(side));
            }
        }
        Ok(None)
    }
}

/// A turn, with each side at which it is due. Without one, both sides have ended.
fn wherever_due(turn: Option<Turn>, turns: [Turn; 2]) -> (Turn, Range<usize>) {
    turn.map_or((Turn::End, 0..0), |turn| (turn, usize::from(turns[0] != turn)..1 + usize::from(turns[1] == turn)))
}

impl Game for CombinedGame {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &self.start
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        Ok(self.turn_and_sides(state)?.0)
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        moves.extend(self.picks.iter().filter(|_| self.is_choosing(state)));
        for side in self.turn_and_sides(state)?.1 {
            let first = moves.len();
            let CombinedSide { game, translation, .. } = &self.sides[side];
            self.ask(side, state, |game, own| game.moves(own, actor, moves))?;
            moves[first..].iter_mut().for_each(|made| *made = translation.outer(&**game, *made));
        }
        Ok(())
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        let (side, step) = self.inner_step(state, &[chance_move])?;
        self.ask(side, state, |game, own| game.weight(own, step[0]))
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        next.copy_from_slice(state);
        if self.is_choosing(state) {
            next[0] = if step[0] == self.picks[0] { 1 } else { 2 };
            return Ok(());
        }
        let (side, inner) = self.inner_step(state, step)?;
        let applied =
            self.ask(side, state, |game, own| game.apply(own, &inner, &mut next[self.sides[side].words.clone()]));
        applied.map_err(|error| if error.state().is_some() { error.in_state(state, Some(step)) } else { error })?;
        if self.combination == Combination::Parallel
            && let Turn::Player(mover) = self.turn(state)?
        {
            next[0] = ((mover + 1) % self.info.players.len()) as u64;
        }
        Ok(())
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        let winners = |side| self.ask(side, end, |game, own| game.winners(own));
        match self.combination {
            Combination::Choice(_) => winners(self.begun(end)?.start),
            Combination::Par(player) => {
                let has_won = winners(0)?.contains(player) || winners(1)?.contains(player);
                Ok(PlayerSet::only(if has_won { player } else { 1 - player }))
            }
            Combination::Sequence | Combination::Parallel => Ok(PlayerSet::sole_best(&payoffs_at(self, end)?)),
        }
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        if let Combination::Par(_) = self.combination {
            return self.winners(end).map(|winners| winners.write_payoffs(payoffs));
        }
        payoffs.fill(Rational::ZERO);
        let mut shares = payoffs.to_vec();
        for side in self.begun(end)? {
            self.ask(side, end, |game, own| game.payoffs(own, &mut shares))?;
            payoffs.iter_mut().zip(&shares).for_each(|(total, share)| *total += share);
        }
        Ok(())
    }

    fn write_move(&self, written: Move) -> String {
        self.spellings.text(written).to_string()
    }

    /// Each side keeps its own memories. A player also perceives each change in their view, and so remembers how the
    /// sides interleaved.
    fn percepts(&self, state: &[u64], step: &[Move], percepts: &mut [Vec<u64>]) -> Result<()> {
        let mut next = state.to_vec();
        self.apply(state, step, &mut next)?;
        for (player, percept) in percepts.iter_mut().enumerate() {
            let mut before = Vec::new();
            let mut after = Vec::new();
            self.view(state, player, &mut before)?;
            self.view(&next, player, &mut after)?;
            percept.extend(after.iter().filter(|_| before != after));
        }
        Ok(())
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        let begun = self.begun(state)?;
        view.extend([begun.start as u64, begun.end as u64]);
        for side in begun {
            let turn = self.turn_in(side, state)?;
            view.push(u64::from(turn == Turn::End) << 1 | u64::from(turn.players().contains(player)));
            self.ask(side, state, |game, own| append_view(game, own, player, view))?;
        }
        Ok(())
    }

    fn constant_sum(&self) -> Option<Rational> {
        if let Combination::Par(_) = self.combination {
            return Some(Rational::ZERO);
        }
        let (left, right) = (self.sides[0].game.constant_sum()?, self.sides[1].game.constant_sum()?);
        if let Combination::Choice(_) = self.combination { (left == right).then_some(left) } else { Some(left + right) }
    }

    fn annotations(&self) -> Option<&dyn Annotations> {
        Some(self)
    }

    fn referee(&self) -> Option<&dyn Referee> {
        let is_refereed = self.sides.iter().all(|side| side.game.referee().is_some());
        (is_refereed && matches!(self.combination, Combination::Choice(_))).then_some(self)
    }
}

impl Annotations for CombinedGame {
    fn holds(&self, proposition: &str, state: &[u64]) -> Result<bool> {
        if proposition == MIRRORED && self.combination.has_boards() {
            let [left, right] = self.sides.each_ref().map(|side| &state[side.words.clone()][..side.part.bare_words]);
            return Ok(left == right);
        }
        for side in self.begun(state)? {
            let checker = &self.sides[side].part.checker;
            if let Some((_, formula)) = checker.vocabulary().propositions.iter().find(|(name, _)| name == proposition)
                && self.ask(side, state, |_, own| checker.holds(formula, &own[..checker.rules().info().words()]))?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn held_in_a_round(&self, proposition: &str, state: &[u64]) -> Result<bool> {
        let held = |game: &dyn Game, own: &[u64]| {
            game.annotations().map_or(Ok(false), |inner| inner.held_in_a_round(proposition, own))
        };
        self.begun(state)?.try_fold(false, |found, side| Ok(found || self.ask(side, state, held)?))
    }

    fn operand(&self, side: Option<usize>, state: &[u64]) -> Result<Option<Operand<'_>>> {
        let side = side.map_or_else(|| self.begun(state).map(|begun| begun.last().unwrap_or(0)), Ok)?;
        Ok(Some(Operand { side, game: &*self.sides[side].game, offset: self.sides[side].words.start }))
    }

    fn standing(&self, player: Player, end: &[u64]) -> Result<Option<Standing>> {
        let mut whole = Standing::default();
        for side in self.begun(end)? {
            let GameOperand { checker, classes, .. } = &self.sides[side].part;
            let words = checker.rules().info().words();
            let Standing { grades, payoff } = self.ask(side, end, |_, own| standing(checker, player, &own[..words]))?;
            whole.payoff += payoff;
            whole.grades.extend(grades.into_iter().map(|grade| match grade {
                Grade::Class(class) => Grade::Class(classes[player][class]),
                Grade::Unranked(own) => Grade::Unranked([&[side as u64], &own[..]].concat()),
            }));
        }
        Ok(Some(whole))
    }

    fn caption(&self, state: &[u64]) -> Result<Caption> {
        let mut caption = Caption::default();
        for side in self.begun(state)? {
            let CombinedSide { part, game, words, .. } = &self.sides[side];
            let heading = SIDES[side];
            let own = &state[words.clone()];
            let inner = game.annotations().map_or(Ok(Caption::default()), |inner| within(state, inner.caption(own)))?;
            let variables = part.checker.vocabulary().describe.iter().flat_map(|describe| describe.variables(own));
            caption
                .lines
                .extend(variables.chain(inner.lines).map(|(name, value)| (format!("{heading} {name}"), value)));
            caption.focus = inner.focus.or(caption.focus);
        }
        Ok(caption)
    }
}

impl Referee for CombinedGame {
    fn winner(&self, state: &[u64]) -> Result<Player> {
        match self.combination {
            Combination::Choice(chooser) if self.is_choosing(state) => {
                Ok(self.winning_side(state, chooser)?.map_or(1 - chooser, |_| chooser))
            }
            _ => self.referee_in(self.begun(state)?.start, state, |referee, own| referee.winner(own)),
        }
    }

    fn winning_move(&self, state: &[u64]) -> Result<Option<Move>> {
        if let (Combination::Choice(chooser), true) = (self.combination, self.is_choosing(state)) {
            return Ok(self.winning_side(state, chooser)?.map(|side| self.picks[side]));
        }
        let side = self.begun(state)?.start;
        let made = self.referee_in(side, state, |referee, own| referee.winning_move(own))?;
        Ok(made.map(|made| self.sides[side].translation.outer(&*self.sides[side].game, made)))
    }
}
