//! What is left of a game when all players, or all but one, follow their strategies: a Markov decision process.

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Behaviour;
use ludex_game::graph::{Explorer, StateSet};
use ludex_game::{Actor, Error, Game, Ledger, Limits, Move, Player, PlayerSet, Rational, Result, Steps, probabilities};
use ludex_logic::BoundStrategy;
use ludex_markov::{Node, Objective, Process, Request, Solution};
use rustc_hash::FxHashMap;

/// One way in which a step may go: the chooser's move, the step's number, and its target, probability and earnings.
type Way = (Option<Move>, usize, (Node, Rational, Vec<Rational>));

/// What each player is paid at an end.
pub type Pay<'a> = &'a dyn Fn(&[u64]) -> Result<Vec<Rational>>;

pub struct DecisionProcess<'a> {
    game: &'a dyn Game,
    limits: &'a Limits,
    free: Option<Player>,
    pub process: Process,
    /// The node of each root.
    pub roots: Vec<Node>,
    /// Each is the node with its number.
    pub positions: StateSet,
    /// The positions of the nodes after those.
    copies: Vec<Node>,
    /// The actions of each position.
    actions: Vec<Vec<Action>>,
}

/// A move of the free player, or the only way on where they have none.
struct Action {
    made: Option<Move>,
    /// In a game with earnings, the indices of the steps that it may come to.
    steps: Vec<usize>,
}

impl<'a> DecisionProcess<'a> {
    /// Explores from the distinct states laid end to end in `roots`. `profile` has a strategy for each player, in order.
    /// `pay` takes the place of the game's payoffs, earnings and discount, if it is given.
    pub fn explore(
        game: &'a dyn Game,
        (profile, free): (&[BoundStrategy<'_>], Option<Player>),
        roots: &[u64],
        pay: Option<Pay>,
        limits: &'a Limits,
    ) -> Result<DecisionProcess<'a>> {
        let (words, ledger) = (game.info().words(), Ledger::of(game)?);
        let earns = ledger.earns() && pay.is_none();
        let mut explorer = Explorer::new(words, roots)?;
        let mut steps = Steps::default();
        let (mut process, mut actions) = (Process::new(game.info().players.len()), Vec::new());
        while let Some(position) = explorer.visit_next(limits)? {
            let state = &explorer.state(position).to_vec();
            game.steps(state, &mut steps)?;
            let odds = steps.turn.actors().map(|actor| match actor {
                Actor::Player(player) if Some(player) == free => Ok(None),
                _ => odds_of(game, profile, actor, state, &steps).map(Some),
            });
            let odds = odds.collect::<Result<Vec<_>>>()?;
            let place = odds.iter().position(Option::is_none);
            let mut ways = Vec::new();
            for (index, (step, successor)) in steps.iter().enumerate() {
                let mut parts = odds.iter().zip(step).filter_map(|(odds, made)| Some(odds.as_ref()?.get(made)));
                let chance = parts.try_fold(Rational::ONE, |chance, part| Some(chance * part?));
                if let Some(chance) = chance.filter(|chance| !chance.is_zero()) {
                    let earned = if earns { ledger.earned(state, step)? } else { Vec::new() };
                    ways.push((place.map(|place| step[place]), index, (explorer.reach(successor)?.0, chance, earned)));
                }
            }
            ways.sort_by_key(|(made, ..)| *made);
            let action = |ways: &[Way]| {
                process.add_action(ways.iter().map(|(.., (target, chance, earned))| (*target, chance, &earned[..])));
                Action { made: ways[0].0, steps: ways.iter().map(|way| way.1).filter(|_| earns).collect() }
            };
            actions.push(Vec::from_iter(ways.chunk_by(|left, right| left.0 == right.0).map(action)));
            match ways.is_empty() {
                true => process.add_end(pay.map_or_else(|| ledger.final_payoffs(state), |pay| pay(state))?)?,
                false => process.end_node(steps.turn.players())?,
            }
        }
        let mut roots: Vec<_> = (0..(roots.len() / words) as Node).collect();
        let copies = if pay.is_some() { Vec::new() } else { process.discount(&ledger.discount(), &mut roots)? };
        Ok(DecisionProcess { game, limits, free, process, roots, positions: explorer.into_states(), copies, actions })
    }

    fn position(&self, node: Node) -> Node {
        (node as usize).checked_sub(self.positions.len()).map_or(node, |copy| self.copies[copy])
    }

    pub fn state(&self, node: Node) -> &[u64] {
        self.positions.state(self.position(node))
    }

    /// The free player's move in each action of a node. An end has no actions.
    pub fn moves(&self, node: Node) -> impl ExactSizeIterator<Item = Option<Move>> {
        self.actions[self.position(node) as usize].iter().map(|action| action.made)
    }

    /// What the free player can get at best, with their best play everywhere. If nobody is free, what each player can
    /// expect at the roots. An endless play pays what it earns, and that must have a limit.
    pub fn solve(&self) -> Result<Solution> {
        let objective = match self.free {
            Some(player) => Objective::of_column(player, self.game.info().players.len(), PlayerSet::EVERYONE),
            None => Objective::of_players(&self.process, std::cmp::Ordering::Equal),
        };
        let request = Request { everywhere: self.free.is_some(), ..Request::new(&objective, &self.roots) };
        let solution = ludex_markov::solve(&self.process, request, self.limits)?.expect("at most one player chooses");
        let Some(root) = self.roots.iter().find(|root| !solution.settles(**root)) else { return Ok(solution) };
        let lasso = solution.lasso(&self.process, *root, self.limits)?.expect("it does not settle");
        let subject = match self.free {
            Some(player) => format!("the best response of {}", self.game.info().players[player]),
            None => "play by these strategies".to_owned(),
        };
        let may_take = |(node, choice, _): (Node, usize, Node), step| {
            self.actions[self.position(node) as usize][choice].steps.contains(&step)
        };
        Err(lasso.error(self.game, &subject, |node| self.state(node), may_take)?)
    }
}

/// An actor's chance of making each move that has one.
fn odds_of(
    game: &dyn Game,
    profile: &[BoundStrategy<'_>],
    actor: Actor,
    position: &[u64],
    steps: &Steps,
) -> Result<FxHashMap<Move, Rational>> {
    let mut offers = Vec::new();
    if let Actor::Player(player) = actor {
        profile[player].offers(position, &mut offers)?;
        if offers.is_empty() {
            let name = &profile[player].strategy.name;
            let player = &game.info().players[player];
            let message = format!("the strategy `{name}` offers {player} no move at a position that matters");
            return Err(Error::from(Diagnostic::error(message)).in_state(position, None));
        }
        return Ok(offers.into_iter().collect());
    }
    let odds = steps.moves.iter().copied().zip(probabilities(game, position, &steps.moves)?);
    Ok(odds.filter(|(_, chance)| !chance.is_zero()).collect())
}
