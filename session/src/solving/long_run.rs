//! The solvers that take a game as a stochastic one: for earnings, for chance on cycles, and for simultaneous moves.

use std::cell::RefCell;
use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Behaviour, Conduct, Strategy};
use ludex_game::graph::{Components, Graph, Position};
use ludex_game::{Error, Game, Ledger, Limits, Move, Player, Rational, Result, Turn, require_no_earnings};
use ludex_markov::{DEFAULT_GAP, GameProcess, Node, NotOpposed, Objective, Request, SaddleSolver, Solution};
use ludex_solve::{Extent, Ties, needs_one_mover};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Finding, Method, Problem, name_strategies};

/// The share of a gap that is kept for rounding the bounds outwards to decimals.
const ROUNDING_SHARE: f64 = 0.02;

/// A game as a process, with best play from its first root at least.
pub(crate) struct SolvedProcess {
    made: GameProcess,
    objective: Objective,
    solution: Mutex<Arc<Solution>>,
}

/// Lends work an exact solver of matrices, which remembers those that it has solved.
pub(crate) fn with_saddle_solver<T>(limits: &Limits, work: impl FnOnce(SaddleSolver) -> T) -> T {
    let solved = RefCell::new(FxHashMap::default());
    work(&|cells, width| {
        if let Some(saddle) = ludex_equilibria::pure_saddle(cells, width) {
            return Ok(saddle);
        }
        let key = (cells.to_vec(), width);
        if !solved.borrow().contains_key(&key) {
            solved.borrow_mut().insert(key.clone(), ludex_equilibria::mixed_saddle(cells, width, limits)?);
        }
        Ok(solved.borrow()[&key].clone())
    })
}

impl SolvedProcess {
    fn new(
        game: &dyn Game,
        made: GameProcess,
        objective: Objective,
        (everywhere, gap): (bool, Option<f64>),
        limits: &Limits,
    ) -> Result<SolvedProcess> {
        let request = Request { everywhere, gap, ..Request::new(&objective, &made.roots[..1]) };
        let solve = |saddle: SaddleSolver| {
            ludex_markov::solve(&made.process, Request { saddle: Some(saddle), ..request }, limits)
        };
        let solution = match with_saddle_solver(limits, solve)? {
            Ok(solution) => solution,
            Err(NotOpposed(node)) => return Err(no_value(game, &made, node)?),
        };
        made.require_total(game, &solution, made.roots[0], limits)?;
        Ok(SolvedProcess { made, objective, solution: Mutex::new(Arc::new(solution)) })
    }

    /// Solves every position of a graph whose players take turns, and whose successors are in order. Chance's positions
    /// get values only if they are `wanted`.
    pub fn whole(game: &dyn Game, graph: Graph, wanted: &[Position], limits: &Limits) -> Result<SolvedProcess> {
        if graph.has_simultaneous_steps() {
            return Err(needs_one_mover());
        }
        let made = GameProcess::new(game, Arc::new(graph), wanted, limits)?;
        let objective = Objective::of_players(&made.process, Ties::default().preferred());
        SolvedProcess::new(game, made, objective, (true, None), limits)
    }

    /// The value and the best moves at the wanted position with this index, if best play from it has a total.
    pub fn at(&self, game: &dyn Game, index: usize) -> Result<Option<(Vec<Rational>, Vec<Move>)>> {
        let (solution, node) = (self.solution.lock(), self.made.roots[index]);
        let value = solution.exact_value(node).filter(|_| solution.settles(node));
        value.map(|value| Ok((value, self.made.best_moves(game, &solution, node)?))).transpose()
    }

    /// The one best move that makes progress, at the wanted position with this index.
    pub fn chosen_move(&self, game: &dyn Game, index: usize, limits: &Limits) -> Result<Vec<Move>> {
        let position = self.made.position(self.made.roots[index]);
        let Turn::Player(mover) = self.made.graph.turn(position) else { return Ok(Vec::new()) };
        Ok(self
            .offers(game, self.made.graph.state(position), mover, limits)?
            .into_iter()
            .map(|(made, _)| made)
            .collect())
    }

    /// A solution that says what to play wherever the others may lead, which is worked out when it is first wanted.
    fn playable(&self, limits: &Limits) -> Result<Arc<Solution>> {
        let mut solution = self.solution.lock();
        if !solution.plays_everywhere() {
            let request = Request { everywhere: true, ..Request::new(&self.objective, &self.made.roots[..1]) };
            let refusal = |_| Diagnostic::error("the game has no value at a position that best play avoids");
            *solution = Arc::new(ludex_markov::solve(&self.made.process, request, limits)?.map_err(refusal)?);
        }
        Ok(solution.clone())
    }

    fn offers(&self, game: &dyn Game, state: &[u64], player: Player, limits: &Limits) -> Result<Vec<(Move, Rational)>> {
        let solution = self.playable(limits)?;
        let choices = |node| solution.choices(&self.made.process, node);
        self.made.offers(game, (state, player), choices, |other| solution.are_allies(player, other))
    }
}

/// For a game whose players take turns, and that has earnings or else chance on a cycle.
pub(super) fn in_turns(problem: &Problem) -> Result<Option<Finding>> {
    let Problem { game, position, limits, .. } = *problem;
    let earns = Ledger::of(game)?.earns();
    if let Turn::Players(_) = game.turn(position)? {
        return Ok(None);
    }
    let graph = Arc::new(Graph::explore_in_order(game, position, limits)?);
    if !graph.has_simultaneous_steps() && (earns || has_chance_on_a_cycle(&graph, limits)?) {
        let made = GameProcess::new(game, graph.clone(), graph.roots(), limits)?;
        let objective = Objective::of_players(&made.process, problem.options.ties.preferred());
        // Without earnings, backward induction also gives values to some cycles whose players are not opposed.
        if earns || objective.is_opposed() {
            return solve(problem, made, objective).map(Some);
        }
    }
    problem.explored.set(Arc::into_inner(graph));
    Ok(None)
}

/// For a game in which nothing is hidden but the moves of one step from each other.
pub(super) fn at_once(problem: &Problem) -> Result<Option<Finding>> {
    let Problem { game, position, limits, options, .. } = *problem;
    // One large matrix is the only game of this kind that is quicker to approximate than to solve by positions.
    if options.gap.is_some() && game.info().players.len() == 2 && super::hidden::is_one_step(game, position)? {
        return Ok(None);
    }
    drop(problem.explored.take());
    let graph = Arc::new(Graph::explore_in_order(game, position, limits)?);
    let made = GameProcess::new(game, graph.clone(), graph.roots(), limits)?;
    let objective = Objective::of_players(&made.process, options.ties.preferred());
    solve(problem, made, objective).map(Some)
}

fn has_chance_on_a_cycle(graph: &Graph, limits: &Limits) -> Result<bool> {
    let has_chance = |members: &[Position]| members.iter().any(|member| graph.turn(*member) == Turn::Chance);
    Ok(Components::of(graph.successors(), limits)?.iter().any(|it| graph.successors().is_cycle(it) && has_chance(it)))
}

fn solve(problem: &Problem, made: GameProcess, objective: Objective) -> Result<Finding> {
    let Problem { game, limits, options, .. } = *problem;
    let everywhere = options.extent == Extent::AllPositions;
    let gap = options.gap.map(|gap| gap * (1.0 - ROUNDING_SHARE));
    let solved = SolvedProcess::new(game, made, objective, (everywhere, gap), limits)?;
    let (solution, SolvedProcess { made, .. }) = (solved.solution.lock().clone(), &solved);
    let root = made.roots[0];
    let mut finding = match solution.exact_value(root) {
        Some(value) => {
            let method = match () {
                () if made.graph.successors().has_cycle(limits)? => Method::StrategyIteration,
                () if made.graph.has_simultaneous_steps() => Method::StageGames,
                () if game.info().chance => Method::Expectation,
                () => Method::BackwardInduction,
            };
            problem.optimum(method, value)
        }
        None => approximate(&solution.bounds(root).expect("the root has bounds"), options.gap),
    };
    finding.best = made.best_moves(game, &solution, root)?;
    finding.positions = everywhere.then(|| made.graph.len().into());
    let keeps_strategies = Ledger::of(game)?.earns() || game.info().simultaneous || !finding.is_exact;
    Ok(Finding { process: keeps_strategies.then(|| Arc::new(solved)), ..finding })
}

/// A finding whose bounds are these, rounded outwards to as few decimal places as the gap allows, and two more.
fn approximate(bounds: &[[Rational; 2]], gap: Option<f64>) -> Finding {
    let allowed = Rational::try_from(gap.unwrap_or(DEFAULT_GAP)).unwrap_or_default();
    let (mut unit, ten) = (Rational::ONE, Rational::from(10));
    let down = |number: &Rational, unit: &Rational| Rational::from((number / unit).floor()) * unit;
    let rounded =
        |unit: &Rational| Vec::from_iter(bounds.iter().map(|[low, high]| [down(low, unit), -down(&-high, unit)]));
    let width = |bounds: &[[Rational; 2]]| bounds.iter().map(|[low, high]| high - low).max().unwrap_or_default();
    let is_coarse = |unit: &Rational| width(&rounded(unit)) > allowed || unit * Rational::from(1000) > allowed;
    for _ in 0..30 {
        unit = if is_coarse(&unit) { unit / &ten } else { break };
    }
    let bounds = rounded(&unit);
    let middle = |[low, high]: &[Rational; 2]| (low + high) / Rational::from(2);
    Finding {
        is_exact: false,
        // Nobody gains more by leaving these strategies than the bounds are apart.
        exploitability: gap.map(|_| width(&bounds).to_f64().value()),
        bounds: Some(bounds.clone()),
        ..Finding::exact(Method::Bounds, bounds.iter().map(middle).collect())
    }
}

/// The error for a game in which sides that are not opposed choose at a node at once, or on a cycle through it.
fn no_value(game: &dyn Game, made: &GameProcess, node: Node) -> Result<Error> {
    let (graph, ledger) = (&made.graph, Ledger::of(game)?);
    if graph.has_simultaneous_steps() && !ledger.earns() {
        let ends = graph.positions().filter(|position| graph.turn(*position) == Turn::End);
        let payoffs = ends.map(|end| ledger.final_payoffs(graph.state(end))).collect::<Result<Vec<_>>>()?;
        ludex_equilibria::require_opposed(game.info().players.len(), payoffs.iter().map(Vec::as_slice))?;
    }
    let play = graph.play_along(game, &graph.path_to(made.position(node)))?;
    let place =
        if play.0.is_empty() { "here".to_owned() } else { format!("after `{}`", play.write(game, graph.state(0))) };
    Ok(Diagnostic::error("this game has no single value, because its players' interests are not opposed")
        .note(format!("{place} they choose at once, or on one cycle, so what each should do depends on the others"))
        .note("a value needs two sides whose totals have a constant sum, an endless play's included")
        .note("`nash` finds equilibria, and `is_nash` and `is_subgame_perfect` judge given strategies")
        .into())
}

/// A strategy for each player that earns the value, or stays within its bounds.
pub(super) fn strategies(game: &Arc<dyn Game>, solved: &Arc<SolvedProcess>, limits: &Limits) -> Vec<Strategy> {
    let part = |player| PlayerPart { game: game.clone(), solved: solved.clone(), player, limits: limits.clone() };
    name_strategies(&**game, |player| Conduct::Found(Arc::new(part(player))))
}

struct PlayerPart {
    game: Arc<dyn Game>,
    solved: Arc<SolvedProcess>,
    player: Player,
    limits: Limits,
}

impl Behaviour for PlayerPart {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        offers.extend(self.solved.offers(&*self.game, position, self.player, &self.limits)?);
        Ok(())
    }
}

/// Whether each edge of a graph is best for the player on turn, in a game with earnings.
pub(super) fn best_edges(game: &dyn Game, graph: &Graph, limits: &Limits) -> Result<Vec<bool>> {
    // Two steps to one position may earn differently, so edges must be told apart by their order.
    let ordered = Graph::explore_in_order(game, graph.states(), limits)?;
    if ordered.successors() != graph.successors() {
        require_no_earnings(game, "`best`, after this update,")?;
    }
    let solved = SolvedProcess::whole(game, ordered, &[0], limits)?;
    let (made, solution) = (&solved.made, solved.solution.lock());
    let mut is_best = vec![false; graph.successors().edges()];
    for position in graph.positions().filter(|position| matches!(graph.turn(*position), Turn::Player(_))) {
        let node = made.node_at(position).expect("a player's position has a node");
        made.require_total(game, &solution, node, limits)?;
        solution.require_exact(node)?;
        let edges = graph.successors().range(position);
        for choice in solution.best_choices(&made.process, node).into_iter().filter(|choice| *choice < edges.len()) {
            is_best[edges.start + choice] = true;
        }
    }
    Ok(is_best)
}
