//! Games in which many players move at once, and that ends the game.
//!
//! Profiles are made and judged as they are needed, so neither a tree nor a table of them is kept.

use std::ops::Range;
use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Behaviour;
use ludex_game::{Actor, Game, Limits, Move, Player, Random, Rational, Result, Scoring, Turn};
use rustc_hash::FxHashMap;

use super::accuracy::{Judge, round_to_right_digits};
use super::isolated::{ending, is_pure, list_candidate};
use super::{Concept, Ending, Equilibria, Equilibrium, NashMethod, NashOptions, most_listed, search_limits};
use crate::pure_strategies::next_combination;
use crate::scalar::{Scalar, argmax, indicator};
use crate::supports::{Monomial, Polynomial, PolynomialGame, for_each_equilibrium};
use crate::symmetry::Asymmetry;

/// A game with fewer profiles is left to its tree, and so is one with fewer players unless its pure or symmetric
/// equilibria are all that is wanted.
const MIN_PROFILES: f64 = 4096.0;
const MIN_PLAYERS: usize = 16;

/// The most profiles that are all tried.
const MAX_PROFILES: f64 = (1u64 << 28) as f64;

/// How many profiles are judged against each other before any is judged against the rest.
const BLOCK: usize = 1 << 10;

/// Where not all profiles are tried, best replies are followed from so many, for so many rounds.
const STARTS: u64 = 64;
const ROUNDS: usize = 200;

pub struct OneShotGame {
    start: Vec<u64>,
    /// Each player's moves. A profile has a probability for each, player by player.
    pub moves: Vec<Vec<Move>>,
}

/// Plays profiles out. It remembers if one did not end the game.
struct ProfilePlayer<'a> {
    game: &'a dyn Game,
    shot: &'a OneShotGame,
    step: Vec<Move>,
    end: Vec<u64>,
    goes_on: bool,
    limits: &'a Limits,
}

/// A symmetric game, as what each move pays in terms of the strategy that all the others play.
struct SymmetricPayoffs {
    players: usize,
    payoffs: Vec<Polynomial>,
    range: Rational,
}

impl OneShotGame {
    /// The game and its equilibria. There are none if it has another shape, or if its tree is the better way.
    pub fn in_place_of_tree(
        game: &dyn Game,
        from: &[u64],
        options: NashOptions,
        limits: &Limits,
    ) -> Result<Option<(OneShotGame, Equilibria)>> {
        let players = game.info().players.len();
        options.check(players)?;
        let is_narrow = options.pure || options.symmetric;
        let pays_at_end = matches!(game.info().scoring, Scoring::Winners | Scoring::Payoffs);
        let suits = options.concept == Concept::Nash && players >= if is_narrow { 3 } else { MIN_PLAYERS };
        if !suits || !pays_at_end || game.turn(from)?.players().len() < players {
            return Ok(None);
        }
        let mut shot = OneShotGame { start: from.to_vec(), moves: vec![Vec::new(); players] };
        for (player, moves) in shot.moves.iter_mut().enumerate() {
            game.moves(from, Actor::Player(player), moves)?;
        }
        if shot.profiles() < MIN_PROFILES {
            return Ok(None);
        }
        let searching = &search_limits(options, limits);
        let step = shot.moves.iter().map(|own| own[0]).collect();
        let mut player =
            ProfilePlayer { game, shot: &shot, step, end: from.to_vec(), goes_on: false, limits: searching };
        let mut found = Equilibria::default();
        if let Err(error) = player.search(options, &mut found) {
            if player.goes_on {
                return Ok(None);
            }
            found.record.add(NashMethod::PureEnumeration, Ending::if_out_of_time(error, searching, limits)?);
        }
        // A game without a pure equilibrium has a mixed one, which the tree may yield.
        if found.list.is_empty() && !is_narrow && !found.record.is_out_of_time() {
            return Ok(None);
        }
        found.finish(options);
        Ok(Some((shot, found)))
    }

    fn profiles(&self) -> f64 {
        self.moves.iter().map(|own| own.len() as f64).product()
    }

    /// The player's part of a profile, as a strategy.
    pub fn behaviour(&self, profile: &[Rational], player: Player) -> Arc<dyn Behaviour + Send + Sync> {
        let own = profile[self.moves[..player].iter().map(Vec::len).sum()..].iter().cloned();
        let offers = self.moves[player].iter().copied().zip(own).filter(|(_, probability)| !probability.is_zero());
        Arc::new(FixedMixture(offers.collect()))
    }

    fn pure_equilibrium(&self, chosen: &[usize], payoffs: &[Rational]) -> Equilibrium {
        let certain =
            |(own, &chosen): (&Vec<Move>, &usize)| (0..own.len()).map(move |place| indicator(place == chosen));
        Equilibrium::exact(self.moves.iter().zip(chosen).flat_map(certain).collect(), payoffs.to_vec())
    }
}

struct FixedMixture(Vec<(Move, Rational)>);

impl Behaviour for FixedMixture {
    fn offers(&self, _position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        offers.extend_from_slice(&self.0);
        Ok(())
    }
}

impl ProfilePlayer<'_> {
    fn search(&mut self, options: NashOptions, found: &mut Equilibria) -> Result<()> {
        let is_small = self.shot.profiles() <= MAX_PROFILES;
        if options.symmetric {
            if !is_small {
                let message = format!("symmetry cannot be checked in more than the limit of {MAX_PROFILES} profiles");
                return Err(Diagnostic::limit(message).into());
            }
            let payoffs = self.symmetric_payoffs()?.map_err(|reason| reason.explain("`symmetric`"))?;
            let ending = payoffs.list_equilibria(options, found, self.limits)?;
            found.record.add(NashMethod::SupportEnumeration, ending);
            return Ok(());
        }
        if options.one || !is_small {
            self.follow_best_replies(options, &mut found.list)?;
        }
        let ending = match found.list.is_empty() {
            false if options.one => Ending::OneWanted,
            _ if is_small => self.try_all_profiles(options, &mut found.list)?,
            true if options.pure => {
                let message = format!("the game has more than the limit of {MAX_PROFILES} profiles");
                return Err(Diagnostic::limit(message)
                    .note("following best replies led to no pure equilibrium")
                    .into());
            }
            _ => Ending::TooLarge,
        };
        found.record.add(NashMethod::PureEnumeration, ending);
        if !options.pure && !options.one {
            if is_small && let Ok(payoffs) = self.symmetric_payoffs()? {
                payoffs.list_equilibria(options, found, self.limits)?;
            }
            found.record.add(NashMethod::SupportEnumeration, Ending::OnlySymmetric);
        }
        Ok(())
    }

    fn play(&mut self, chosen: &[usize], payoffs: &mut [Rational]) -> Result<()> {
        self.limits.check()?;
        self.step.iter_mut().zip(&self.shot.moves).zip(chosen).for_each(|((made, own), &place)| *made = own[place]);
        self.game.apply(&self.shot.start, &self.step, &mut self.end)?;
        self.goes_on = self.game.turn(&self.end)? != Turn::End;
        match self.goes_on {
            true => Err(Diagnostic::error("the game goes on after its first step").into()),
            false => self.game.payoffs(&self.end, payoffs),
        }
    }

    /// A move that pays the player more than they get, if there is one. It is the best.
    fn better_move(&mut self, chosen: &mut [usize], player: Player, paid: &Rational) -> Result<Option<usize>> {
        let own = chosen[player];
        let mut payoffs = vec![Rational::ZERO; chosen.len()];
        let mut alternatives = vec![paid.clone(); self.shot.moves[player].len()];
        for (other, alternative) in alternatives.iter_mut().enumerate().filter(|(other, _)| *other != own) {
            chosen[player] = other;
            self.play(chosen, &mut payoffs)?;
            *alternative = std::mem::take(&mut payoffs[player]);
        }
        chosen[player] = own;
        Ok(Some(argmax(&alternatives)).filter(|&best| alternatives[best] > *paid))
    }

    fn follow_best_replies(&mut self, options: NashOptions, list: &mut Vec<Equilibrium>) -> Result<()> {
        let shot = self.shot;
        let mut payoffs = vec![Rational::ZERO; shot.moves.len()];
        for start in 0..STARTS {
            let mut random = Random::stream(start, 0);
            let mut chosen: Vec<_> = shot.moves.iter().map(|own| random.below(own.len())).collect();
            self.play(&chosen, &mut payoffs)?;
            let mut content = 0;
            let first = random.below(chosen.len());
            for player in (0..chosen.len()).cycle().skip(first).take(ROUNDS * chosen.len()) {
                content += 1;
                if let Some(better) = self.better_move(&mut chosen, player, &payoffs[player])? {
                    (chosen[player], content) = (better, 1);
                    self.play(&chosen, &mut payoffs)?;
                }
                if content == chosen.len() {
                    list.push(shot.pure_equilibrium(&chosen, &payoffs));
                    break;
                }
            }
            if options.one && !list.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Takes the profiles in blocks, within which only the last players' moves vary. Few profiles survive those
    /// players' deviations, so the others' are seldom played out.
    fn try_all_profiles(&mut self, options: NashOptions, list: &mut Vec<Equilibrium>) -> Result<Ending> {
        let shot = self.shot;
        let sizes: Vec<_> = shot.moves.iter().map(Vec::len).collect();
        let players = sizes.len();
        let cells_from = |player: usize| sizes[player..].iter().product::<usize>();
        let inner = (0..players - 1).find(|&player| cells_from(player) <= BLOCK).unwrap_or(players - 1);
        let strides: Vec<_> = (0..players).map(|player| cells_from(player + 1)).collect();
        let task = self.limits.begin("listing pure equilibria", "profiles", Some(shot.profiles() as u64));
        let mut block = vec![Rational::ZERO; cells_from(inner) * players];
        let mut chosen = vec![0; players];
        loop {
            for payoffs in block.chunks_exact_mut(players) {
                self.play(&chosen, payoffs)?;
                next_combination(&mut chosen[inner..], |place| sizes[inner + place]);
            }
            'cells: for (cell, payoffs) in block.chunks_exact(players).enumerate() {
                for player in (inner..players).rev() {
                    chosen[player] = cell / strides[player] % sizes[player];
                    let first = cell - chosen[player] * strides[player];
                    let paid_for = |own: usize| &block[(first + own * strides[player]) * players + player];
                    if (0..sizes[player]).any(|own| own != chosen[player] && *paid_for(own) > payoffs[player]) {
                        continue 'cells;
                    }
                }
                for (player, payoff) in payoffs[..inner].iter().enumerate() {
                    if self.better_move(&mut chosen, player, payoff)?.is_some() {
                        continue 'cells;
                    }
                }
                if list.len() >= most_listed(sizes.iter().sum()) {
                    return Ok(Ending::TooMany);
                }
                list.push(shot.pure_equilibrium(&chosen, payoffs));
                if options.one {
                    return Ok(Ending::OneWanted);
                }
            }
            task.advance(cells_from(inner) as u64);
            chosen[inner..].fill(0);
            if !next_combination(&mut chosen[..inner], |player| sizes[player]) {
                return Ok(Ending::Exhausted);
            }
        }
    }

    /// Checks that each payoff depends only on the player's own move and on how many make each move.
    fn symmetric_payoffs(&mut self) -> Result<Result<SymmetricPayoffs, Asymmetry>> {
        let (names, moves) = (&self.game.info().players, &self.shot.moves);
        if let Some(other) = moves.iter().position(|own| own.len() != moves[0].len()) {
            return Ok(Err(Asymmetry::of_moves(&names[0], &names[other])));
        }
        let size = moves[0].len();
        let task = self.limits.begin("checking symmetry", "profiles", Some(self.shot.profiles() as u64));
        let mut tallies = Tallies::default();
        let (mut chosen, mut tally) = (vec![0; names.len()], vec![0; size]);
        let mut payoffs = vec![Rational::ZERO; names.len()];
        loop {
            self.play(&chosen, &mut payoffs)?;
            tally.fill(0);
            chosen.iter().for_each(|&own| tally[own] += 1);
            let (count, paid) = match tallies.get_mut(&tally) {
                Some(known) => known,
                None => tallies.entry(tally.clone()).or_insert((0, vec![None; size])),
            };
            *count += 1;
            for (player, (&own, payoff)) in chosen.iter().zip(&payoffs).enumerate() {
                let (first, known) = paid[own].get_or_insert_with(|| (player, payoff.clone()));
                if known != payoff {
                    return Ok(Err(Asymmetry::of_payoffs([&names[*first], &names[player]], [known, payoff])));
                }
            }
            if !next_combination(&mut chosen, |_| size) {
                return Ok(Ok(SymmetricPayoffs::of(names.len(), size, tallies)));
            }
            if chosen.iter().rev().take(4).all(|&own| own == 0) {
                task.advance(size.pow(names.len().min(4) as u32) as u64);
            }
        }
    }
}

/// For each tally of moves, how many profiles have it, and who was first seen to be paid what for each move.
type Tallies = FxHashMap<Vec<usize>, (usize, Vec<Option<(Player, Rational)>>)>;

impl SymmetricPayoffs {
    fn of(players: usize, moves: usize, tallies: Tallies) -> SymmetricPayoffs {
        let all = || tallies.values().flat_map(|(_, paid)| paid.iter().flatten().map(|(_, payoff)| payoff));
        let range = all().max().zip(all().min()).map_or(Rational::ZERO, |(most, least)| most - least);
        let mut payoffs = vec![Polynomial::new(); moves];
        for (tally, (count, paid)) in &tallies {
            for (own, (_, payoff)) in paid.iter().enumerate().filter_map(|(own, paid)| Some((own, paid.as_ref()?))) {
                let others =
                    tally.iter().enumerate().flat_map(|(made, &times)| vec![made; times - usize::from(made == own)]);
                // In so many of the profiles with this tally, it is a given player who makes this move.
                payoffs[own].insert(others.collect(), payoff * Rational::from(count * tally[own] / players));
            }
        }
        SymmetricPayoffs { players, payoffs, range }
    }

    fn list_equilibria(&self, options: NashOptions, found: &mut Equilibria, limits: &Limits) -> Result<Ending> {
        let mut alike = Equilibria::default();
        let moves = self.payoffs.len();
        let mut is_missed = false;
        for own in 0..moves {
            let certain = self.measure((0..moves).map(|place| indicator(place == own)).collect())?;
            alike.list.extend(Some(certain).filter(|certain| certain.error.is_zero()));
        }
        let ending = match PolynomialGame::new(vec![(None, self.payoffs.clone())]) {
            _ if options.pure => Ending::Exhausted,
            None => Ending::TooLarge,
            Some(game) => {
                let proof = for_each_equilibrium(&game, limits, &mut |candidate| {
                    is_missed |= !is_pure(&candidate.profile) && !list_candidate(self, candidate, options, &mut alike)?;
                    Ok(())
                })?;
                ending(proof, is_missed)
            }
        };
        for mut equilibrium in alike.list {
            round_to_right_digits(self, &mut equilibrium, options)?;
            equilibrium.profile = vec![equilibrium.profile; self.players].concat();
            found.list.push(equilibrium);
        }
        Ok(ending)
    }
}

/// A profile is here one player's strategy, which all share.
impl Judge for SymmetricPayoffs {
    fn choices(&self) -> Vec<Range<usize>> {
        std::iter::once(0..self.payoffs.len()).collect()
    }

    fn payoff_range(&self) -> Rational {
        self.range.clone()
    }

    fn measure(&self, profile: Vec<Rational>) -> Result<Equilibrium> {
        let term = |(others, payoff): (&Monomial, &Rational)| {
            others.iter().fold(payoff.clone(), |product, &made| product.times(&profile[made]))
        };
        let value = |payoff: &Polynomial| payoff.iter().map(term).fold(Rational::ZERO, |total, own| total + own);
        let values: Vec<_> = self.payoffs.iter().map(value).collect();
        let payoff = values.iter().zip(&profile).fold(Rational::ZERO, |total, (value, share)| total + value * share);
        let error = &values[argmax(&values)] - &payoff;
        Ok(Equilibrium { error, ..Equilibrium::exact(profile, vec![payoff; self.players]) })
    }
}
