//! Tells a user how their game is laid out and compiled.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_game::{Limits, PlayerSet, Result, Scoring};
use ludex_ir::{Bits, Grid, Rules, VariableId};
use ludex_optimise::{GroundGame, Omission, Plan, PositionalGame, Refusal};

use super::expand::{Expander, Outputs};
use super::game::is_duel;
use super::lookahead::Lookahead;
use super::placement::ShuffledPlayouts;
use super::playout::Playouts;
use super::plays::can_stand_in;
use crate::CompiledGame;
use crate::module::Capture;
use crate::stack::with_room_to_compile;

const SHUFFLED: &str = "  playouts: a shuffle of the moves, with the end found by halving";
const POSITIONAL: &str =
    "  playouts: a positional game, with a plane for each player and its goals tested on the whole board";

/// The state's layout, what became of each rule, what was proved, and the texts that `capture` asks for.
/// `place` writes a span as `file:line:column`.
pub fn explain(rules: &Arc<Rules>, capture: Capture, place: &dyn Fn(Span) -> Option<String>) -> Result<String> {
    let mut lines = layout(rules);
    if rules.players.members.len() >= PlayerSet::CAPACITY {
        lines.push(format!("\nRules: interpreted, because the game has {} players or more", PlayerSet::CAPACITY));
        return Ok(lines.join("\n"));
    }
    let limits = Limits::default();
    let positional = with_room_to_compile(|| PositionalGame::new(rules, &limits)).map(|game| game.plan);
    let general = CompiledGame::new(rules.clone(), limits)?;
    let mut by_lines = None;
    let mut omissions = Vec::new();
    let planned = with_room_to_compile(|| {
        let mut ground = GroundGame::new(rules.clone(), &general)?;
        by_lines = positional.is_none().then(|| Plan::by_lines(&mut ground)).flatten();
        omissions = ground.omissions.clone();
        let sum = ground.constant_sum();
        let look_ahead = sum.is_some() && is_duel(&rules.info()) && !ground.is_partial();
        Ok((Plan::new(&mut ground, look_ahead)?, sum, ground.symmetries().len(), look_ahead))
    });
    let (plan, sum, symmetries, look_ahead) = match planned {
        Ok(planned) => planned,
        Err(refusal) => {
            lines.extend([
                "".to_string(),
                "Rules: compiled to loops, not to masks".to_string(),
                cause(&refusal, place),
            ]);
            lines.extend(positional.iter().map(|_| POSITIONAL.to_string()));
            let playing = positional.or(by_lines.filter(|plan| can_stand_in(plan, || None)));
            lines.extend(playing.filter(|plan| plan.is_placement).map(|_| SHUFFLED.to_string()));
            lines.extend(crate::explain_loops(rules, capture, place)?);
            return Ok(lines.join("\n"));
        }
    };
    lines.extend([String::new(), "Rules: compiled to masks".to_string()]);
    for report in plan.report(rules) {
        let own = || omissions.iter().filter(|omission| omission.cause.rule.as_deref() == Some(&report.rule));
        let is_absent = own().any(|omission| rules.moves.iter().any(|rule| rule.span == omission.term));
        lines.push(format!("  {}: {}", report.rule, if is_absent { "loops" } else { &report.outcome }));
        lines.extend(own().map(|omission| left_out(omission, place)));
    }
    if rules.payoffs.is_some() && !plan.has_payoffs {
        lines.push("  payoff: loops, since it may fail or calculates with fractions".to_string());
    }
    let by_lines = by_lines.filter(|quicker| can_stand_in(quicker, || Some(&plan)));
    lines.extend(by_lines.iter().map(|_| "  playouts: the test for a win is made on the whole board".to_string()));
    lines.extend(positional.iter().map(|_| POSITIONAL.to_string()));
    let playing = positional.as_ref().or(by_lines.as_ref()).unwrap_or(&plan);
    lines.extend(playing.is_placement.then(|| SHUFFLED.to_string()));
    if !plan.groups().all(|group| group.has_equal_weights) {
        lines.push("  playouts: loops, since chance moves differ in weight".to_string());
    }
    let has_win_masks = plan.groups().flat_map(|group| &group.wins).any(|wins| plan.words.possible(*wins) != 0);
    lines.extend([
        String::new(),
        "Proved for the search:".to_string(),
        format!("  constant sum: {}", sum.map_or("not proved".to_string(), |sum| sum.to_string())),
        format!("  symmetries besides the identity: {symmetries}"),
        format!("  immediate wins as masks: {}", if has_win_masks { "yes" } else { "no" }),
    ]);
    if capture.ir || capture.assembly {
        let scoring = rules.info().scoring;
        let outputs = Outputs { rows: false, successors: true };
        let mut show = |listing: &str| lines.extend([String::new(), listing.trim_end().to_string()]);
        if playing.is_placement {
            show(ShuffledPlayouts::new(playing, capture)?.entry.listing());
        } else {
            show(
                Playouts::new(playing, if positional.is_some() { Scoring::Winners } else { scoring }, capture)?
                    .entry
                    .listing(),
            );
        }
        show(Expander::new(&plan, outputs, scoring, capture)?.entry.listing());
        if look_ahead {
            show(Lookahead::new(&plan, capture)?.entry.listing());
        }
    }
    Ok(lines.join("\n"))
}

fn at(span: Span, place: &dyn Fn(Span) -> Option<String>) -> String {
    place(span).map(|place| format!(" (at {place})")).unwrap_or_default()
}

fn cause(refusal: &Refusal, place: &dyn Fn(Span) -> Option<String>) -> String {
    let rule = refusal.rule.as_deref().unwrap_or("the game");
    format!("  {rule}: {}{}", refusal.reason, at(refusal.span, place))
}

fn left_out(Omission { term, cause }: &Omission, place: &dyn Fn(Span) -> Option<String>) -> String {
    // The place at which the budget ran out says nothing.
    let origin = if cause.is_over_budget() || cause.span == *term { Span::NOWHERE } else { cause.span };
    format!("    term{}: loops wherever play reaches it, since {}{}", at(*term, place), cause.reason, at(origin, place))
}

fn layout(rules: &Rules) -> Vec<String> {
    let used: u32 = rules.layout.used_bits().iter().map(|word| word.count_ones()).sum();
    let mut lines = vec![format!("State: {used} bits in {} bytes", 8 * rules.layout.words())];
    for (id, variable) in rules.variables.iter().enumerate() {
        lines.push(format!("  {}: {}", variable.name, variable.ty));
        let scalars = rules.layout.slot(VariableId(id)).scalars();
        lines.extend(scalars.iter().map(|(bits, grids)| format!("    {}", scalar(bits, grids))));
    }
    lines
}

fn scalar(bits: &Bits, grids: &[Grid]) -> String {
    let range = |start: usize, length: usize| {
        if length == 1 { format!("bit {start}") } else { format!("bits {start}..{}", start + length) }
    };
    if bits.width == 0 {
        return "no bits".to_string();
    }
    if bits.lanes == 1 {
        return range(bits.offset, bits.width);
    }
    if !bits.is_planar() {
        return format!(
            "{} fields of {} bits at {}",
            bits.lanes,
            bits.width,
            range(bits.offset, bits.lanes * bits.width)
        );
    }
    let planes: Vec<String> = (0..bits.width).map(|plane| range(bits.address(0, plane), bits.lanes)).collect();
    let padding =
        if grids.iter().any(|grid| grid.extent > grid.size()) { ", with a spare bit after each row" } else { "" };
    format!("{} at {}{padding}", if bits.width == 1 { "a plane" } else { "planes" }, planes.join(" and "))
}
