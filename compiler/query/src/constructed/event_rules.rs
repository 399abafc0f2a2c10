//! Runs a model's events as the moves of its knowledge game, and judges that game's rules in the model.

use std::sync::Arc;

use ludex_check::Model;
use ludex_game::formula::{EventRules, Happening, Oracle};
use ludex_game::{Actor, Game, Info, Move, PlayerSet, Rational, Result, Step};
use ludex_ir::{Context, Function, Interpreter, Rules, Turns, Value, VariableId};

use crate::Evaluator;
use crate::evaluator::{EvaluatorState, QueryHost};

impl Evaluator {
    /// This must be the model's evaluator. `named` are the rules that number the game's moves, of which the last picks a
    /// world.
    pub fn event_rules(&self, model: &Model, named: Arc<Rules>) -> Arc<dyn EventRules> {
        let shared = self.shared().clone();
        let mut plain = Rules::clone(&model.game);
        plain.moves.iter_mut().for_each(|rule| drop(rule.guard.take_if(|guard| shared.effects(&guard.body).asks())));
        let interpreter = Interpreter::new(plain.into(), shared.limits.clone());
        let (events, game) = (model.events.clone(), model.game.clone());
        Arc::new(PlayedEvents { evaluator: self.clone(), events, game, named, interpreter })
    }
}

struct PlayedEvents {
    evaluator: Evaluator,
    /// In these, anybody can be made the mover, and events have their weights.
    events: Arc<Rules>,
    game: Arc<Rules>,
    named: Arc<Rules>,
    /// It runs the game without those preconditions that are formulas.
    interpreter: Interpreter,
}

impl PlayedEvents {
    fn shared(&self) -> &Arc<EvaluatorState> {
        self.evaluator.shared()
    }

    fn variables<'w>(&self, world: &'w [u64]) -> &'w [u64] {
        &world[..self.game.layout.words()]
    }

    /// The value of one of the game's rules.
    fn judge(&self, rule: &Function, world: &[u64], oracle: &dyn Oracle) -> Result<Value> {
        let host = QueryHost { shared: self.shared(), point: Some((world, oracle)) };
        Context { host: Some(&host), ..Context::at(&self.game, self.variables(world), &self.shared().limits) }
            .call(rule, &[])
    }

    /// The value of an event's precondition or weight, when this player makes it.
    fn judge_event(
        &self,
        rule: &Function,
        (player, made): (usize, Move),
        world: &[u64],
        oracle: &dyn Oracle,
    ) -> Result<Value> {
        let mut state = self.variables(world).to_vec();
        Model::set_mover(&self.events, &mut state, player);
        let host = QueryHost { shared: self.shared(), point: Some((world, oracle)) };
        let context = Context { host: Some(&host), ..Context::at(&self.events, &state, &self.shared().limits) };
        context.call(rule, &self.events.rule_of(made).arguments(made))
    }

    fn legal_events(&self, player: usize, world: &[u64], oracle: &dyn Oracle) -> Result<Vec<Move>> {
        let mut candidates = Vec::new();
        self.interpreter.moves(self.variables(world), Actor::Player(player), &mut candidates)?;
        let mut legal = Vec::new();
        for made in candidates {
            let guard = self.events.rule_of(made).guard.as_ref();
            let truth = guard.map(|guard| self.judge_event(guard, (player, made), world, oracle)).transpose()?;
            legal.extend(truth.is_none_or(|truth| truth.is_true()).then_some(made));
        }
        Ok(legal)
    }
}

impl EventRules for PlayedEvents {
    fn info(&self) -> &Info {
        self.interpreter.info()
    }

    fn deal(&self, world: &[u64]) -> Move {
        // The first variable holds the mover.
        let values: Vec<_> = (1..self.named.variables.len()).map(|it| self.named.read(VariableId(it), world)).collect();
        self.named.moves.last().and_then(|deal| deal.encode(&values)).expect("every world has a move that picks it")
    }

    fn is_over(&self, world: &[u64], oracle: &dyn Oracle) -> Result<bool> {
        Ok(self.judge(&self.game.over, world, oracle)?.is_true())
    }

    fn outcome(&self, world: &[u64], oracle: &dyn Oracle) -> Result<(PlayerSet, Vec<Rational>)> {
        let judge_all = |rules: &Option<Vec<Function>>| {
            rules.iter().flatten().map(|rule| self.judge(rule, world, oracle)).collect::<Result<Vec<_>>>()
        };
        let wins = judge_all(&self.game.wins)?;
        let winners: PlayerSet = (0..wins.len()).filter(|player| wins[*player].is_true()).collect();
        let payoffs: Vec<_> = judge_all(&self.game.payoffs)?.iter().map(Value::rational).collect();
        Ok(match (&self.game.wins, &self.game.payoffs) {
            (_, None) => (winners, (0..self.info().players.len()).map(|it| winners.payoff(it).into()).collect()),
            (None, Some(_)) => (PlayerSet::sole_best(&payoffs), payoffs),
            (Some(_), Some(_)) => (winners, payoffs),
        })
    }

    fn on_turn(&self, world: &[u64]) -> Result<PlayerSet> {
        let state = self.variables(world);
        Ok(match &self.game.turns {
            Turns::Rotating(mover) => self.game.read(*mover, state).players(),
            Turns::Rule(rule) => Context::at(&self.game, state, &self.shared().limits).call(rule, &[])?.players(),
        })
    }

    fn steps(&self, world: &[u64], oracle: &dyn Oracle) -> Result<Vec<Step>> {
        let players = self.on_turn(world)?;
        let mut steps = if players.is_empty() { Vec::new() } else { vec![Step::new()] };
        for player in players.iter() {
            let legal = self.legal_events(player, world, oracle)?;
            self.shared()
                .limits
                .allow(steps.len().saturating_mul(legal.len()).saturating_mul(2 * size_of::<Step>()))?;
            steps =
                steps.iter().flat_map(|step| legal.iter().map(move |made| [&step[..], &[*made]].concat())).collect();
        }
        Ok(steps)
    }

    fn happen(&self, world: &[u64], step: &[Move], event: Move, oracle: &dyn Oracle) -> Result<Happening> {
        let before = self.variables(world);
        let mut state = before.to_vec();
        let mut percepts = vec![Vec::new(); self.info().players.len()];
        self.interpreter.apply(before, step, &mut state)?;
        self.interpreter.percepts(before, step, &mut percepts)?;
        let mut plausibility = Rational::ZERO;
        for (player, made) in self.on_turn(world)?.iter().zip(step.iter().copied()) {
            let weight = self.events.rule_of(made).weight.as_ref();
            let weight = weight.map(|weight| self.judge_event(weight, (player, made), world, oracle)).transpose()?;
            plausibility += weight.map_or(Rational::ONE, |weight| weight.rational());
        }
        Ok(Happening { event, actor: None, state, percepts, plausibility })
    }

    fn write_move(&self, written: Move) -> String {
        self.named.write_move(written)
    }
}
