//! Writes a drawing in Graphviz's language, and leaves the layout to Graphviz.

use super::escape_markup;
use crate::diagram::{Arrow, Diagram, DiagramNode, DottedLine};
use crate::palette::{self, GREY, SHADE};
use crate::{
    BoardCell, Drawing, Emphasis, Figure, Panel, PayoffCell, PayoffTable, ShownBoard, ShownMove, ToMove, layout, text,
};

pub fn write(drawing: &Drawing) -> String {
    let diagrams: Vec<_> = drawing.panels.iter().map(|panel| layout::diagram(drawing, panel)).collect();
    let mut lines = vec![
        format!("digraph {} {{", quote(std::slice::from_ref(&drawing.title))),
        format!("  graph [fontname=Helvetica, label={}];", quote(&key(drawing, &diagrams))),
        "  node [fontname=Helvetica, shape=box, height=0.3, width=0.3];".to_owned(),
        format!("  edge [fontname=Helvetica, fontsize=12, color=\"#{GREY}\"];"),
    ];
    for (number, panel) in drawing.panels.iter().enumerate() {
        let statements = statements(drawing, panel, &diagrams[number], &format!("p{number}n"));
        if let Some(heading) = &panel.heading {
            lines.push(format!("  subgraph cluster{number} {{"));
            lines.push(format!("    label={};", quote(std::slice::from_ref(heading))));
            lines.extend(statements.iter().map(|statement| format!("    {statement};")));
            lines.push("  }".to_owned());
        } else {
            lines.extend(statements.iter().map(|statement| format!("  {statement};")));
        }
    }
    lines.join("\n") + "\n}\n"
}

fn key(drawing: &Drawing, diagrams: &[Diagram]) -> Vec<String> {
    let mut lines = Vec::from_iter(drawing.bold.iter().map(|meaning| format!("bold: {meaning}")));
    if diagrams.iter().flat_map(|diagram| &diagram.arrows).any(|arrow| arrow.emphasis == Emphasis::OffPath) {
        lines.push(format!("dashed: {}", layout::OFF_PATH));
    }
    let valued =
        diagrams.iter().flat_map(|diagram| &diagram.nodes).find(|node| !node.position.public_value().is_empty());
    lines.extend(valued.map(|node| format!("at inner nodes: {}", node.position.value_meaning)));
    lines.extend(
        drawing.marks.iter().enumerate().map(|(mark, formula)| format!("{}: {formula}", palette::mark_name(mark))),
    );
    lines.extend(drawing.notes.iter().chain(&drawing.caveats).cloned());
    lines
}

/// Graphviz reads entities even in a plain string.
pub(super) fn quote(lines: &[String]) -> String {
    let escape = |line: String| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let lines: Vec<_> = lines.iter().flat_map(|line| text::wrap(line, 60)).map(escape).collect();
    format!("\"{}\"", lines.join("\\n"))
}

fn statements(drawing: &Drawing, panel: &Panel, diagram: &Diagram, prefix: &str) -> Vec<String> {
    if let Figure::Matrix { tables } = &panel.figure {
        let node = |(number, it)| format!("{prefix}{number} [shape=plain, label=<{}>]", table(drawing, panel, it));
        return tables.iter().enumerate().map(node).collect();
    }

    let is_tree = matches!(panel.figure, Figure::Tree { .. });
    let nodes =
        diagram.nodes.iter().enumerate().map(|(number, it)| format!("{prefix}{number} [{}]", node(drawing, it)));
    let arrow = |Arrow { from, to, names, odds, emphasis, colour, .. }: &Arrow| {
        let label: Vec<_> = names.iter().chain(odds).cloned().collect();
        let style = match emphasis {
            Emphasis::Plain => String::new(),
            Emphasis::OffPath => format!(", style=dashed, penwidth=2, color=\"#{colour}\""),
            Emphasis::Bold => format!(", penwidth=3, color=\"#{colour}\""),
        };
        format!(
            "{prefix}{from} -> {prefix}{to} [label={}{style}{}]",
            quote(&label),
            if is_tree { ", dir=none" } else { "" }
        )
    };
    let dotted = |dotted: &DottedLine| {
        let [from, to] = dotted.ends;
        let colour = dotted.colour;
        let label = dotted.label.as_ref().map(|label| format!("label={}", quote(std::slice::from_ref(label))));
        let label = label.unwrap_or_else(|| "constraint=false".to_owned());
        format!("{prefix}{from} -> {prefix}{to} [dir=none, style=dotted, penwidth=2, color=\"#{colour}\", {label}]")
    };
    nodes.chain(diagram.arrows.iter().map(arrow)).chain(diagram.dotted_lines.iter().map(dotted)).collect()
}

fn node(drawing: &Drawing, node: &DiagramNode) -> String {
    let position = node.position;
    let mut lines = Vec::from_iter(node.title.clone());
    let marks = if node.is_position { &position.marks[..] } else { &[] };
    if node.is_position {
        lines.extend(position.boards.iter().flat_map(|it| board(drawing, it)).chain(position.summary.iter().cloned()));
        lines.extend([position.payoffs.join(", "), position.public_value().join(", ")]);
    }
    lines.extend(node.is_cut.then(|| "…".to_owned()));
    let is_round = match &position.turn {
        ToMove::Players(players) => position.title.is_none() || players[..] == [0],
        turn => *turn == ToMove::World,
    };
    let styles = [
        (is_round, "rounded"),
        (marks.len() == 1, "filled"),
        (marks.len() > 1, "striped"),
        (position.leaving, "dashed"),
    ];
    let styles: Vec<_> = styles.into_iter().filter_map(|(is_so, style)| is_so.then_some(style)).collect();
    let fills: Vec<_> = marks.iter().map(|mark| format!("#{}", palette::mark(*mark))).collect();
    let mut attributes = vec![format!("label={}", quote(&lines)), format!("color=\"#{}\"", node.colour)];
    attributes.extend((!styles.is_empty()).then(|| format!("style=\"{}\"", styles.join(","))));
    attributes.extend((!fills.is_empty()).then(|| format!("fillcolor=\"{}\"", fills.join(":"))));
    attributes.extend(node.is_singled_out.then(|| "peripheries=2".to_owned()));
    attributes.join(", ")
}

/// A piece without a symbol is its owner's initial, or their number where two players share an initial.
fn board(drawing: &Drawing, board: &ShownBoard) -> Vec<String> {
    let initials: Vec<_> = drawing.players.iter().map(|name| name.chars().take(1).collect::<String>()).collect();
    let are_distinct = initials.iter().enumerate().all(|(player, initial)| !initials[..player].contains(initial));
    let symbol = |cell: &BoardCell| match cell {
        BoardCell::Filled(is_filled) => if *is_filled { "#" } else { "·" }.to_owned(),
        BoardCell::Piece { player, symbol: None } if are_distinct => initials[*player].clone(),
        BoardCell::Piece { player, symbol: None } => player.to_string(),
        BoardCell::Text(text) | BoardCell::Piece { symbol: Some(text), .. } => text.clone(),
    };
    board
        .cells
        .chunks(board.columns.len().max(1))
        .map(|row| row.iter().map(symbol).collect::<Vec<_>>().join(" "))
        .collect()
}

/// Graphviz reads a backslash as an escape even in a table, and refuses an element with nothing in it.
fn markup(text: &str) -> String {
    if text.trim().is_empty() { "&nbsp;".to_owned() } else { escape_markup(text).replace('\\', "\\\\") }
}

fn table(drawing: &Drawing, panel: &Panel, table: &PayoffTable) -> String {
    let coloured = |player: usize, text: String| format!("<font color=\"#{}\">{text}</font>", drawing.colour(player));
    let heading = |player: usize, choice: &ShownMove| {
        let text = markup(format!("{} {}", choice.name, choice.odds.as_deref().unwrap_or("")).trim_end());
        format!(
            "<td border=\"0\">{}</td>",
            coloured(player, if choice.emphasis == Emphasis::Bold { format!("<b>{text}</b>") } else { text })
        )
    };
    let cell = |entry: &PayoffCell| {
        let payoff = |(player, payoff): (usize, &String)| {
            coloured(player, if entry.best[player] { format!("<u>{payoff}</u>") } else { payoff.clone() })
        };
        let mark = panel.marks_of(entry).first().map(|mark| palette::mark(*mark));
        let fill = mark.or(entry.is_equilibrium.then_some(SHADE)).unwrap_or(palette::WHITE);
        let payoffs: Vec<_> = entry.payoffs.iter().enumerate().map(payoff).collect();
        format!("<td bgcolor=\"#{fill}\">{}</td>", payoffs.join(", "))
    };
    let players = [table.row_player].into_iter().chain(table.column_player);
    let corner: Vec<_> = players.map(|player| coloured(player, markup(&drawing.players[player]))).collect();
    let title = table.heading.as_deref().map(|heading| markup(heading) + "<br/>").unwrap_or_default();
    let columns: String =
        table.columns.iter().filter_map(|column| Some(heading(table.column_player?, column))).collect();
    let row = |(row, cells): (&ShownMove, &[PayoffCell])| {
        format!("\n    <tr>{}{}</tr>", heading(table.row_player, row), cells.iter().map(cell).collect::<String>())
    };
    format!(
        "<table border=\"0\" cellborder=\"1\" cellspacing=\"0\" cellpadding=\"8\">\n    \
         <tr><td border=\"0\">{title}{}</td>{columns}</tr>{}</table>",
        corner.join(" / "),
        table.rows.iter().zip(table.cells.chunks(table.columns.len().max(1))).map(row).collect::<String>()
    )
}
