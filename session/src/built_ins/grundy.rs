//! `grundy`, which must find the variable that says whose turn it is.

use ludex_check::built_ins::COUNT;
use ludex_game::{Game, Result, Turn};
use ludex_ir::{Rules, Turns, Type, Value, VariableId};
use ludex_solve::{GrundyNumbers, ImpartialGame};

use super::{Analysis, Call, Family};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family {
    topic: "Impartial games",
    analyses: &[
        Analysis::new("grundy", &[], COUNT, grundy, "The Sprague-Grundy number of this position of an impartial game.")
            .of_any_game(),
    ],
    results: &[],
};

fn grundy(call: &Call) -> Result<Value> {
    let here = call.playable()?;
    let game = &*here.game;
    let refuse = |reason: &str| call.error(format!("`grundy` needs an impartial game, but {reason}"));
    if game.info().players.len() != 2 {
        return Err(refuse("this one does not have two players").into());
    }
    if !here.has_perfect_information() {
        return Err(refuse("this one has hidden information").into());
    }
    let rules = call.analyses.rules.get().filter(|_| !here.checker.has_new_rules());
    let rules = rules.ok_or_else(|| refuse("only a game's own rules can show what the other player could do"))?;
    let variable = turn_variable(rules, game)?.ok_or_else(|| {
        refuse("its turn cannot be handed to the other player")
            .note("leave out `turns`, or let it read one variable that is a `player` or a `bool`")
    })?;
    let pass_turn = &|state: &mut [u64]| flip(rules, variable, state);
    let mut known = call.analyses.grundy_numbers.lock();
    let known = known.get_or_insert_with(|| GrundyNumbers::new(here.position.len()));
    match known.at(&ImpartialGame { game, pass_turn, limits: call.limits }, here.position) {
        Ok(number) => Ok(Value::Int(number.into())),
        Err(error) if error.is_fault() && error.state().is_none() => {
            Err(error.into_diagnostic().at(call.request.span).into())
        }
        Err(error) => Err(error),
    }
}

/// A variable with two values, of which the other gives the first move to the other player.
fn turn_variable(rules: &Rules, game: &dyn Game) -> Result<Option<VariableId>> {
    if let Turns::Rotating(variable) = rules.turns {
        return Ok(Some(variable));
    }
    let Turn::Player(first) = game.turn(game.start())? else { return Ok(None) };
    let passes_turn = |variable: &VariableId| {
        let ty = &rules.variables[variable.0].ty;
        let mut state = game.start().to_vec();
        (*ty == Type::Bool || matches!(ty, Type::Enum(own) if own.members.len() == 2)) && {
            flip(rules, *variable, &mut state);
            game.turn(&state).is_ok_and(|turn| turn == Turn::Player(1 - first))
        }
    };
    Ok((0..rules.variables.len()).map(VariableId).find(passes_turn))
}

fn flip(rules: &Rules, variable: VariableId, state: &mut [u64]) {
    let (slot, ty) = (rules.layout.slot(variable), &rules.variables[variable.0].ty);
    let other = match slot.read(ty, state, 0) {
        Value::Bool(truth) => Value::Bool(!truth),
        member => Value::Int(1 - member.int()),
    };
    slot.write(ty, state, 0, &other);
}
