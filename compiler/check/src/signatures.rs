//! The table of everything that is built in: names, parameters, defaults and result types.

use std::sync::LazyLock;

use ludex_ir::Fold;
use rustc_hash::FxHashMap;

use crate::query::{Analysis, Operator};

pub(crate) struct Signature {
    pub name: &'static str,
    pub builtin: Builtin,
    pub parameters: &'static [Parameter],
    pub doc: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub name: &'static str,
    pub takes: Takes,
    /// The default as a number: 0 or 1 for a truth value.
    pub default: Option<i64>,
}

/// What a parameter takes, and when that is evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Takes {
    Value,
    Player,
    /// A player, or a list or set of players.
    Group,
    Truth,
    Ties,
    Game,
    Strategy,
    /// Any number of strategies and lists of strategies.
    Strategies,
    Formula,
    Program,
    /// An expression that is evaluated wherever it is needed.
    Observable,
    /// Likewise, but a number.
    Quantity,
    /// Likewise, but a truth value that may toss coins.
    Sample,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gives {
    Truth,
    Count,
    Fraction,
    /// A fraction for each player.
    Payoffs,
    /// A list of the first argument's values.
    Values,
    Program,
    Strategy,
    MaybeStrategy,
    MaybeMove,
    Solution,
    Equilibria,
    /// For each player, a list of moves in a matrix, and of strategies otherwise.
    Survivors,
    Powers,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Primitive {
    Bool,
    Int,
    Rational,
    Player,
    Program,
    Strategy,
}

/// A call that makes a game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Maker {
    Unfold,
    Branching,
    Profiles,
    Histories,
    Choice,
    Sequence,
    Parallel,
    Repeated,
    Evaluation,
    Comparison,
    Bisimulation,
    Tableau,
    Obligatio,
    Dialogue,
}

pub(crate) enum Builtin {
    Type(Primitive),
    /// A word that has a meaning only inside a longer form, of which this is an example.
    Word(&'static str),
    /// A rule for ties, by its number.
    Ties(i64),
    Fold(Fold),
    Abs,
    Index,
    Next,
    Other,
    Reach,
    Again,
    Mover,
    Stuck,
    Query(Operator, Gives),
    Make(Maker),
}

const fn takes(name: &'static str, takes: Takes) -> Parameter {
    Parameter { name, takes, default: None }
}

const fn or(name: &'static str, takes: Takes, default: i64) -> Parameter {
    Parameter { name, takes, default: Some(default) }
}

const fn entry(name: &'static str, parameters: &'static [Parameter], builtin: Builtin, doc: &'static str) -> Signature {
    Signature { name, builtin, parameters, doc }
}

const fn ask(analysis: Analysis, gives: Gives) -> Builtin {
    Builtin::Query(Operator::Analysis(analysis), gives)
}

const fn formula(operator: Operator) -> Builtin {
    Builtin::Query(operator, Gives::Truth)
}

const fn program(operator: Operator) -> Builtin {
    Builtin::Query(operator, Gives::Program)
}

const X: Parameter = takes("x", Takes::Value);
const D: Parameter = takes("domain", Takes::Value);
const P: Parameter = takes("p", Takes::Player);
const F: Parameter = takes("f", Takes::Formula);
const E: Parameter = takes("e", Takes::Observable);
const S: Parameter = takes("s", Takes::Strategy);
const PROFILE: Parameter = takes("strategies", Takes::Strategies);
const G: Parameter = takes("G", Takes::Game);
const H: Parameter = takes("H", Takes::Game);
const M: Parameter = takes("M", Takes::Game);
const N: Parameter = takes("N", Takes::Game);
const ROUNDS: Parameter = takes("rounds", Takes::Value);
const ACTION: Parameter = takes("program", Takes::Program);
const SAMPLE: Parameter = takes("a", Takes::Sample);

#[rustfmt::skip]
static SIGNATURES: &[Signature] = &[
    entry("bool", &[], Builtin::Type(Primitive::Bool), "The type of `false` and `true`."),
    entry("int", &[], Builtin::Type(Primitive::Int), "The type of 64-bit integers."),
    entry("rational", &[], Builtin::Type(Primitive::Rational), "The type of exact fractions."),
    entry("player", &[], Builtin::Type(Primitive::Player), "The type of the game's players."),
    entry("program", &[], Builtin::Type(Primitive::Program), "The type of programs."),
    entry("strategy", &[], Builtin::Type(Primitive::Strategy), "The type of strategies."),
    entry("array", &[], Builtin::Word("array[3, 3] of bool"), "`array[I] of T` holds a `T` for each value of `I`."),
    entry("set", &[], Builtin::Word("set of 0..9"), "`set of T` holds each value of `T` at most once."),
    entry("list", &[], Builtin::Word("list[5] of 0..9"), "`list[n] of T` holds up to `n` values in order."),
    entry("std", &[], Builtin::Word("std.len"), "`std.name` is the library's or built-in `name`, even where it is hidden."),
    entry("pessimistic", &[], Builtin::Ties(0), "Breaks a tie against the other players."),
    entry("optimistic", &[], Builtin::Ties(1), "Breaks a tie in favour of the other players."),

    entry("len", &[D], Builtin::Fold(Fold::Length), "The number of elements."),
    entry("sum", &[D], Builtin::Fold(Fold::Sum), "The sum of the elements."),
    entry("min", &[D], Builtin::Fold(Fold::Min), "The least element, or the lesser of two numbers."),
    entry("max", &[D], Builtin::Fold(Fold::Max), "The greatest element, or the greater of two numbers."),
    entry("first", &[D], Builtin::Fold(Fold::First), "The first element. As a rule for ties, the first move listed."),
    entry("xor", &[D], Builtin::Fold(Fold::Xor), "The exclusive or of integers, bit by bit, or of truth values."),
    entry("distinct", &[D], Builtin::Fold(Fold::Distinct), "Whether no element is repeated."),
    entry("abs", &[X], Builtin::Abs, "The number without its sign."),
    entry("index", &[X], Builtin::Index, "The place of a player or of an enumeration's member, from 0."),
    entry("next", &[X], Builtin::Next, "The following player or member; after the last comes the first."),
    entry("other", &[P], Builtin::Other, "The opponent, in a game of two players."),
    entry("reach", &[takes("start", Takes::Value), takes("successors", Takes::Value)], Builtin::Reach, "The least set that holds `start` and the successors of each of its members."),
    entry("again", &[], Builtin::Again, "The statement that keeps the turn with the mover."),
    entry("mover", &[], Builtin::Mover, "The player whose turn it is."),
    entry("stuck", &[], Builtin::Stuck, "Whether chance has no move and some player on turn has none."),

    entry("end", &[], formula(Operator::End), "Whether the game has ended."),
    entry("win", &[P], formula(Operator::Win), "Whether the game has ended and `p` has won."),
    entry("turn", &[P], formula(Operator::Turn), "Whether `p` is on turn."),
    entry("payoff", &[P], Builtin::Query(Operator::Payoff, Gives::Fraction), "What `p` is paid at this end."),
    entry("can_step", &[takes("who", Takes::Group), F], formula(Operator::CanStep), "Whether `who` can make the next position satisfy `f`."),
    entry("ensures", &[S, F], formula(Operator::Ensures), "Whether every play that follows `s` ends, and in `f`."),
    entry("keeps", &[S, F], formula(Operator::Keeps), "Whether `f` always holds along the plays that follow `s`."),
    entry("uniform", &[S], formula(Operator::Uniform), "Whether `s` uses only what its player knows."),
    entry("knows_value", &[P, E], formula(Operator::KnowsValue), "Whether `e` is the same wherever `p` may be."),
    entry("knows_how", &[P, F], formula(Operator::KnowsHow), "Whether one uniform strategy ends in `f` wherever `p` may be."),
    entry("positions", &[F], Builtin::Query(Operator::Positions, Gives::Count), "How many positions of the whole game satisfy `f`."),

    entry("any", &[], program(Operator::Any), "Any one step."),
    entry("skip", &[], program(Operator::Sequence), "The program that stays where it is."),
    entry("fail", &[], program(Operator::Choice), "The program that leads nowhere."),
    entry("best", &[], program(Operator::Best), "The moves of backward induction."),
    entry("anywhere", &[], program(Operator::Anywhere), "Leads to every remaining position."),
    entry("alike", &[P], program(Operator::Alike), "Leads to the positions that `p` confuses with this one."),
    entry("likelier", &[P], program(Operator::Likelier), "Like `alike`, but only to positions at least as plausible."),
    entry("better", &[P], program(Operator::Better), "Leads from an end to the ends that `p` likes at least as much."),
    entry("strictly_better", &[P], program(Operator::StrictlyBetter), "Leads from an end to the ends that `p` likes more."),
    entry("dual", &[ACTION], program(Operator::Dual), "The program, or game, with the players' roles swapped."),
    entry("weighted", &[ACTION, takes("odds", Takes::Quantity)], program(Operator::Weighted), "Gives a strategy's choice its odds."),
    entry("tell", &[E], program(Operator::Tell), "Announces the value that `e` has here."),
    entry("upgrade", &[F], program(Operator::Upgrade), "Makes all `f`-worlds the most plausible."),
    entry("suggest", &[F], program(Operator::Suggest), "Makes the most plausible `f`-worlds the most plausible of all."),
    entry("observe", &[SAMPLE], program(Operator::Observe), "Conditions on a true sample of `a`."),
    entry("reward", &[P, takes("e", Takes::Quantity)], program(Operator::Reward), "Changes the payoff of `p` at each end to the value that `e` has there."),
    entry("rationalise", &[P, PROFILE], program(Operator::Rationalise), "Changes the payoffs of `p` so that the profile is subgame perfect."),
    entry("limit", &[takes("update", Takes::Program)], program(Operator::Limit), "Repeats an update until nothing changes."),

    entry("values", &[E], ask(Analysis::Values, Gives::Values), "The values of `e` over the current positions, sorted."),
    entry("solve", &[or("ties", Takes::Ties, 0)], ask(Analysis::Solve, Gives::Solution), "The solution from here, with `value`, `exact`, `strategy`, `best` and `witness`."),
    entry("nash", &[or("pure", Takes::Truth, 0), or("one", Takes::Truth, 0), or("subgame_perfect", Takes::Truth, 0)], ask(Analysis::Nash, Gives::Equilibria), "The Nash equilibria, each with `payoff` and `strategy`."),
    entry("undominated", &[or("mixed", Takes::Truth, 0), or("weak", Takes::Truth, 0)], ask(Analysis::Undominated, Gives::Survivors), "Each player's strategies that survive iterated dominance."),
    entry("best_response", &[P, PROFILE], ask(Analysis::BestResponse, Gives::Strategy), "The best reply of `p` to the others' strategies."),
    entry("exploitability", &[PROFILE], ask(Analysis::Exploitability, Gives::Fraction), "What a player gains on average by a best response."),
    entry("expected", &[PROFILE], ask(Analysis::Expected, Gives::Payoffs), "The expected payoffs of a profile."),
    entry("is_nash", &[PROFILE], ask(Analysis::IsNash, Gives::Truth), "Whether the profile is a Nash equilibrium."),
    entry("is_subgame_perfect", &[PROFILE], ask(Analysis::IsSubgamePerfect, Gives::Truth), "Whether the profile is an equilibrium of every subgame."),
    entry("is_perfect_bayesian", &[PROFILE, or("belief", Takes::Quantity, 0)], ask(Analysis::IsPerfectBayesian, Gives::Truth), "Whether the profile and beliefs are a perfect Bayesian equilibrium."),
    entry("synthesise", &[P, F], ask(Analysis::Synthesise, Gives::MaybeStrategy), "A strategy for `p` that ensures `f`, or `none`."),
    entry("powers", &[P], ask(Analysis::Powers, Gives::Powers), "The minimal sets of outcomes that `p` can force."),
    entry("information_sets", &[P], ask(Analysis::InformationSets, Gives::Count), "At how many information sets `p` moves."),
    entry("perfect_recall", &[P], ask(Analysis::PerfectRecall, Gives::Truth), "Whether `p` never forgets."),
    entry("no_miracles", &[P], ask(Analysis::NoMiracles, Gives::Truth), "Whether one move never separates positions that `p` confuses."),
    entry("previous", &[P, or("back", Takes::Value, 1)], ask(Analysis::Previous, Gives::MaybeMove), "The last move of `p` in an earlier round of a repeated game, or `none`."),
    entry("rounds_played", &[], ask(Analysis::RoundsPlayed, Gives::Count), "How many rounds of a repeated game have ended."),
    entry("bisimilar", &[G, H], ask(Analysis::Bisimilar, Gives::Truth), "Whether two games match step by step."),
    entry("trace_equivalent", &[G, H], ask(Analysis::TraceEquivalent, Gives::Truth), "Whether two games have the same complete plays."),
    entry("power_equivalent", &[G, H], ask(Analysis::PowerEquivalent, Gives::Truth), "Whether the players have the same powers in two games."),
    entry("dominated", &[or("believed", Takes::Truth, 0)], ask(Analysis::Dominated, Gives::Truth), "Whether all outcomes of another move were better than all of the one that led here."),
    entry("most_plausible", &[], ask(Analysis::MostPlausible, Gives::Truth), "Whether no move was more plausible than the one that led here."),
    entry("defensible", &[P, or("strongly", Takes::Truth, 0)], ask(Analysis::Defensible, Gives::Truth), "Whether the strategy of `p` in this profile holds up against the others of `p`."),
    entry("plays", &[P, ACTION], ask(Analysis::Plays, Gives::Truth), "Whether the program allows every move of the strategy of `p` in this profile."),
    entry("rationalising_belief", &[S], ask(Analysis::RationalisingBelief, Gives::Strategy), "A strategy of the opponent against which the move of `s` here is best."),
    entry("from_updates", &[], ask(Analysis::FromUpdates, Gives::Truth), "Whether this tree could have come from repeated product update."),
    entry("expectation", &[P, takes("e", Takes::Quantity), or("given", Takes::Sample, 1)], ask(Analysis::Expectation, Gives::Fraction), "The mean of the number `e`, as `p` expects it."),
    entry("prob", &[SAMPLE], ask(Analysis::Prob, Gives::Fraction), "The chance that a sample of `a` is true."),
    entry("expect", &[P, takes("b", Takes::Sample), or("given", Takes::Sample, 1)], ask(Analysis::Expect, Gives::Truth), "A coin whose bias is `p`'s expectation of `b`."),

    entry("unfold", &[G], Builtin::Make(Maker::Unfold), "The tree of plays of a game."),
    entry("branching", &[G], Builtin::Make(Maker::Branching), "The model whose worlds are a complete play and a stage of it."),
    entry("profiles", &[G], Builtin::Make(Maker::Profiles), "The model whose worlds are strategy profiles."),
    entry("histories", &[M, ROUNDS], Builtin::Make(Maker::Histories), "The tree that a model and its events generate."),
    entry("choice", &[P, G, H], Builtin::Make(Maker::Choice), "The game in which `p` picks one of two games."),
    entry("sequence", &[G, H], Builtin::Make(Maker::Sequence), "One game and then another."),
    entry("parallel", &[G, H], Builtin::Make(Maker::Parallel), "Two games side by side."),
    entry("repeated", &[G, or("n", Takes::Value, 0), or("discount", Takes::Value, 0), or("memory", Takes::Value, 1)], Builtin::Make(Maker::Repeated), "A game played `n` times, or for ever with a discount."),
    entry("evaluation", &[M, F], Builtin::Make(Maker::Evaluation), "The game of `verifier` against `falsifier` over a formula."),
    entry("comparison", &[M, N, ROUNDS], Builtin::Make(Maker::Comparison), "The game in which `spoiler` tells two models apart."),
    entry("bisimulation", &[M, N], Builtin::Make(Maker::Bisimulation), "The game in which `duplicator` matches every move of `spoiler`."),
    entry("tableau", &[takes("yes", Takes::Value), takes("no", Takes::Value)], Builtin::Make(Maker::Tableau), "The game in which `builder` looks for a model."),
    entry("obligatio", &[takes("formulas", Takes::Value), ROUNDS], Builtin::Make(Maker::Obligatio), "The game in which `student` must stay consistent."),
    entry("dialogue", &[takes("premises", Takes::Value), takes("thesis", Takes::Formula), or("classical", Takes::Truth, 1)], Builtin::Make(Maker::Dialogue), "The game in which `proponent` defends a thesis."),
];

pub(crate) fn all() -> impl Iterator<Item = &'static Signature> {
    SIGNATURES.iter()
}

pub(crate) fn find(name: &str) -> Option<&'static Signature> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Signature>> =
        LazyLock::new(|| all().map(|signature| (signature.name, signature)).collect());
    BY_NAME.get(name).copied()
}

/// The entry of an analysis that is called by name.
pub(crate) fn of_analysis(wanted: Analysis) -> Option<&'static Signature> {
    all().find(|signature| matches!(signature.builtin, Builtin::Query(Operator::Analysis(it), _) if it == wanted))
}
