//! Writes a finished canvas in Graphviz's language, with every shape pinned to its place.

use super::TwoDecimals;
use super::dot::quote;
use crate::canvas::{Canvas, Dash, Pen, Primitive};
use crate::geometry::Point;

/// Graphviz reads no string of more than 16,384 bytes, so a longer line is cut into edges of so many curves.
const MOST_CURVES: usize = 200;

pub fn write(title: &str, canvas: &Canvas) -> String {
    let at = |place: Point| format!("{},{}", TwoDecimals(place.x), TwoDecimals(canvas.size.y - place.y));
    let mut lines = vec![
        format!("digraph {} {{", quote(&[title.to_owned()])),
        "  graph [layout=nop2, outputorder=edgesfirst];".to_owned(),
        "  node [fontname=Helvetica, shape=none, label=\"\", width=0, height=0, margin=0];".to_owned(),
    ];
    for (number, shape) in canvas.shapes.iter().enumerate() {
        let node = |place: Point, attributes: &str| format!("  n{number} [pos=\"{}\"{attributes}];", at(place));
        // A line is an edge from a node to itself, whose course is given.
        let edge = |course: Vec<Point>, pen: Pen| {
            let style = if pen.dash == Dash::Solid { "solid" } else { "dashed" };
            let course = Vec::from_iter(course.into_iter().map(at)).join(" ");
            let Pen { colour, width, .. } = pen;
            format!(
                "  n{number} -> n{number} [dir=none, color=\"#{colour}\", penwidth={width}, style={style}, pos=\"{course}\"];"
            )
        };
        match shape {
            Primitive::Text { area, text, size, colour } => {
                let label = quote(std::slice::from_ref(text));
                lines.push(node(area.centre(), &format!(", label={label}, fontsize={size}, fontcolor=\"#{colour}\"")));
            }
            Primitive::Frame { area, radius, fill, pen } => {
                let shape = if *radius > 0.0 { "ellipse" } else { "box" };
                let [width, height] = [area.size().x, area.size().y].map(|pixels| TwoDecimals(pixels / 72.0));
                let paint = match (pen, fill) {
                    (Some(pen), Some(fill)) => {
                        format!("style=filled, fillcolor=\"#{fill}\", color=\"#{}\"", pen.colour)
                    }
                    (Some(pen), None) => format!("color=\"#{}\"", pen.colour),
                    (None, _) => "style=invis".to_owned(),
                };
                lines.push(node(area.centre(), &format!(", shape={shape}, width={width}, height={height}, {paint}")));
            }
            Primitive::Line { path, pen } => {
                // A curve has three points of its own, and starts at the last point of the one before.
                let points: Vec<_> = path.points().collect();
                let piece = |start: usize| points[start..points.len().min(start + 3 * MOST_CURVES + 1)].to_vec();
                lines.push(node(path.start, ""));
                lines.extend((0..points.len() - 1).step_by(3 * MOST_CURVES).map(|start| edge(piece(start), *pen)));
            }
            Primitive::Arrowhead { corners: [tip, left, right], colour } => {
                let course = vec![*left, *left, *tip, *tip, *tip, *right, *right];
                lines.extend([node(*tip, ""), edge(course, Pen::solid(*colour, 1.5))]);
            }
            Primitive::Clickable { .. } => {}
        }
    }
    lines.join("\n") + "\n}\n"
}
