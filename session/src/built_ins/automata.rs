//! Lets every analysis of strategies take automata, by running it in the game whose positions hold their memories.

use ludex_game::Result;
use ludex_game::formula::Strategy;
use ludex_ir::Value;
use ludex_logic::Memories;
use ludex_query::{Argument, Request, opened};

use super::{Call, Evaluate, opaque};

pub(super) fn with_memories(call: &Call, evaluate: Evaluate) -> Result<Value> {
    let has_memory = |it: &Argument| matches!(it, Argument::Strategies(all) if all.iter().any(Strategy::has_memory));
    let Some(index) = call.request.arguments.iter().position(has_memory) else { return evaluate(call) };
    let here = call.playable()?;
    let (memories, lifted) = Memories::of_strategies(here.checker, call.strategies(index));
    let mut request = Request::clone(call.request);
    request.arguments[index] = Argument::Strategies(lifted);
    let position = memories.fresh(here.position);
    let value = evaluate(&Call { request: &request, point: Some((&position, &memories.checker)), ..*call });
    let value = value.map_err(|error| memories.forget(error))?;
    opened::<Strategy>(&value).map_or(Ok(value), |found| memories.lower(Strategy::clone(&found)).map(opaque))
}
