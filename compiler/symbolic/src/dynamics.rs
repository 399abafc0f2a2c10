//! Makes a game's moves into actions, and its ends into conditions.

use ludex_diagrams::{Action, Diagram, Dynamics, Levels, Transitions, declined};
use ludex_game::{Move, Player, Result};
use ludex_ir::{Expr, Function, Rules, Value};

use crate::evaluate::Evaluator;
use crate::order::EncodedRules;

/// Alternatives are merged for as long as each merger takes no more steps than this.
const MERGER_STEPS: u64 = 1 << 12;
/// The most ways in which the players who move at once may combine their moves.
const MOST_JOINT_STEPS: usize = 1 << 16;

pub(crate) fn of_game(encoded: &EncodedRules, rules: &Rules) -> Result<Dynamics> {
    let mut evaluator = Evaluator::new(encoded, rules, &[]);
    let (choices, mut move_faults) = evaluator.choices()?;
    let mut steps: Vec<_> =
        choices.chance.iter().map(|(made, legal)| (Vec::new(), vec![*made], legal.clone())).collect();
    for (players, place) in choices.turns.iter().filter(|(players, _)| !players.is_empty()) {
        let mut joint = vec![(Vec::new(), place.clone())];
        for player in players {
            joint = extended(&joint, &choices.players[*player], players.len() > 1)?;
        }
        steps.extend(joint.into_iter().map(|(moves, guard)| (players.clone(), moves, guard)));
    }
    let (actions, fails) = evaluator.apart(|evaluator| actions(evaluator, steps))?;
    move_faults.add(&fails)?;

    let (mut ends, mut end_faults) = evaluator.condition(&rules.over)?;
    let mut wins = Vec::new();
    for rule in rules.wins.iter().flatten() {
        let (won, fails) = evaluator.condition(rule)?;
        if !fails.is_empty() {
            let at_ends = ends.iter().chain([&choices.stuck]).map(|end| end.and(&fails));
            end_faults.add(&Diagram::any(at_ends.collect::<Result<Vec<_>>>()?)?)?;
        }
        wins.push(won);
    }
    // Where a player is stuck, the moves of the others have still been judged.
    end_faults.add(&ends.iter().try_fold(choices.stuck.and(&move_faults)?, |rest, end| rest.without(end))?)?;
    ends.push(choices.stuck);
    let transitions = Transitions::of(&encoded.space, actions.iter().map(|it| (it.guard.clone(), &it.effect)))?;
    Ok(Dynamics { actions, transitions, ends, turns: choices.turns, wins, end_faults, move_faults })
}

/// Each of the partial steps with one more player's move.
fn extended(
    steps: &[(Vec<Move>, Diagram)],
    offers: &[(Move, Diagram)],
    is_joint: bool,
) -> Result<Vec<(Vec<Move>, Diagram)>> {
    let mut longer = Vec::new();
    for (moves, guard) in steps {
        for (made, legal) in offers {
            let guard = guard.and(legal)?;
            longer.extend((!guard.is_empty()).then(|| ([&moves[..], &[*made]].concat(), guard)));
        }
        if is_joint && longer.len() > MOST_JOINT_STEPS {
            return Err(declined(format!("simultaneous moves that combine in more than {MOST_JOINT_STEPS} ways")));
        }
    }
    Ok(longer)
}

pub(crate) fn actions(evaluator: &mut Evaluator, steps: Vec<(Vec<Player>, Vec<Move>, Diagram)>) -> Result<Vec<Action>> {
    let action = |(players, moves, guard): (Vec<_>, Vec<_>, _)| {
        Ok(Action { effect: evaluator.step(&players, &moves, &guard)?, players, moves, guard })
    };
    steps.into_iter().map(action).collect()
}

impl Evaluator<'_> {
    /// A few diagrams whose union is where a rule holds, and where it fails.
    fn condition(&mut self, rule: &Function) -> Result<(Vec<Diagram>, Diagram)> {
        let mut parts = Vec::new();
        let split =
            |this: &mut Self| this.enter(Vec::new(), |it| it.alternatives(&rule.body, &Diagram::FULL, &mut parts));
        if !self.apart(split)?.1.is_empty() {
            return self.judge(&rule.body, &[]).map(|whole| (vec![whole.holds], whole.fails));
        }
        Ok((self.encoded.space.meter().merged(parts, MERGER_STEPS)?, Diagram::EMPTY))
    }

    /// The values of a number, and where it fails.
    pub fn levels(&mut self, number: &Expr, locals: &[Value]) -> Result<(Levels, Diagram)> {
        let (number, fails) = self.evaluate(number, locals)?;
        Ok((number.cases()?.into_iter().map(|(value, place)| (value.rational(), place)).collect(), fails))
    }
}
