//! Lists every subgame-perfect equilibrium in pure strategies, of which ties make several.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Behaviour, Conduct, Oracle, Strategy};
use ludex_game::graph::{Graph, Position};
use ludex_game::markov::add_scaled;
use ludex_game::{Actor, Game, Move, Rational, Result, Turn, payoffs_at};
use ludex_logic::{ModelChecker, Preferences, Utility};

/// The most choices, over all the equilibria, that are listed.
const MOST_CHOICES: usize = 1 << 26;
const MOST_EQUILIBRIA: usize = 1 << 20;

pub struct PerfectEquilibrium {
    pub payoffs: Vec<Rational>,
    pub strategies: Vec<Strategy>,
}

/// A pure strategy profile: the index of the chosen step at each position. The graph's successors are in the order of
/// the steps.
struct ChosenSteps {
    game: Arc<dyn Game>,
    graph: Arc<Graph>,
    steps: Vec<u32>,
}

impl Behaviour for ChosenSteps {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        if let Some(number) = self.graph.find(position)
            && let Turn::Player(mover) = self.graph.turn(number)
        {
            let mut moves = Vec::new();
            self.game.moves(position, Actor::Player(mover), &mut moves)?;
            offers.push((moves[self.steps[number as usize] as usize], Rational::ONE));
        }
        Ok(())
    }
}

#[derive(Clone, Default)]
struct SubgameOutcome {
    payoffs: Vec<Rational>,
    utilities: Vec<Utility>,
}

/// One way of breaking all ties. Trying each next choice at the position nearest the root that has one goes through
/// them all.
struct TieBreaking<'a> {
    game: &'a dyn Game,
    graph: &'a Graph,
    preferences: Preferences<'a>,
    steps: Vec<u32>,
    outcomes: Vec<Arc<SubgameOutcome>>,
}

/// The equilibria whose moves depend only on the position, in a game with one mover at a time and no cycle.
pub fn subgame_perfect_equilibria(checker: &ModelChecker, position: &[u64]) -> Result<Vec<PerfectEquilibrium>> {
    let game = checker.rules();
    let limits = checker.limits();
    let graph = Arc::new(Graph::explore_in_order(game, position, limits)?);
    let order = graph.successors().backward_order(limits, |_| refusal("can go round in a cycle"))?;
    let steps = vec![0; graph.len()];
    let outcomes = vec![Arc::default(); graph.len()];
    let mut ties = TieBreaking { game, graph: &graph, preferences: Preferences::of(checker)?, steps, outcomes };
    let mut equilibria = Vec::new();
    let mut settled = 0;
    loop {
        order[settled..].iter().try_for_each(|position| limits.check().and_then(|()| ties.reset(*position)))?;
        let choices = ChosenSteps { game: checker.game(), graph: graph.clone(), steps: ties.steps.clone() };
        let conduct = Conduct::Found(Arc::new(choices));
        let strategy = |player| Strategy { name: "equilibrium".to_string(), player, conduct: conduct.clone() };
        let strategies = (0..game.info().players.len()).map(strategy).collect();
        equilibria.push(PerfectEquilibrium { payoffs: ties.outcomes[0].payoffs.clone(), strategies });
        let Some(turned) = order.iter().rposition(|position| ties.choose_next(*position)) else { break };
        settled = turned + 1;
        if equilibria.len() >= MOST_EQUILIBRIA.min(MOST_CHOICES / graph.len()) {
            let message = format!("ties give more subgame-perfect equilibria than the limit of {}", equilibria.len());
            return Err(Diagnostic::limit(message).note("`solve().strategy` gives one of them").into());
        }
    }
    equilibria.sort_by(|left, right| left.payoffs.cmp(&right.payoffs));
    Ok(equilibria)
}

fn refusal(trouble: &str) -> ludex_game::Error {
    Diagnostic::error(format!("backward induction cannot list the equilibria of a game that {trouble}")).into()
}

impl TieBreaking<'_> {
    /// Makes the first choice at a position, whose successors have made theirs.
    fn reset(&mut self, position: Position) -> Result<()> {
        let state = self.graph.state(position);
        let (payoffs, utilities) = match self.graph.turn(position) {
            Turn::Player(_) => {
                self.choose(position, 0);
                return Ok(());
            }
            Turn::Players(_) => return Err(refusal("has simultaneous moves")),
            Turn::Chance if !self.preferences.are_numeric() => return Err(refusal("has both chance and `prefers`")),
            Turn::End => (payoffs_at(self.game, state)?, self.preferences.utilities(state)?),
            Turn::Chance => {
                let payoffs = self.average(position)?;
                let utilities = payoffs.iter().cloned().map(Utility::Payoff).collect();
                (payoffs, utilities)
            }
        };
        self.outcomes[position as usize] = Arc::new(SubgameOutcome { payoffs, utilities });
        Ok(())
    }

    fn average(&self, position: Position) -> Result<Vec<Rational>> {
        let mut payoffs = vec![Rational::ZERO; self.game.info().players.len()];
        for (successor, probability) in self.graph.lottery(self.game, position)? {
            add_scaled(&mut payoffs, &probability, &self.outcomes[successor as usize].payoffs);
        }
        Ok(payoffs)
    }

    /// Goes on to the next choice at a position, if there is one.
    fn choose_next(&mut self, position: Position) -> bool {
        self.choose(position, self.steps[position as usize] as usize + 1)
    }

    /// Chooses the first step, from index `first` on, that no other step beats. Returns whether there is one.
    fn choose(&mut self, position: Position, first: usize) -> bool {
        let Turn::Player(mover) = self.graph.turn(position) else { return false };
        let successors = self.graph.successors().of(position);
        let utility = |successor: &Position| &self.outcomes[*successor as usize].utilities[mover];
        let beaten = |step: usize| {
            successors.iter().any(|rival| self.preferences.prefers(mover, utility(rival), utility(&successors[step])))
        };
        let Some(step) = (first..successors.len()).find(|step| !beaten(*step)) else { return false };
        self.steps[position as usize] = step as u32;
        self.outcomes[position as usize] = self.outcomes[successors[step] as usize].clone();
        true
    }
}
