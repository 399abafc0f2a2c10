//! Writes a scene as SVG.

use super::{Length, escape_markup};
use crate::geometry::{Path, Point, Rect, is_straight};
use crate::scene::{BASELINE, Dash, Pen, Scene, Shape};

/// These share the widths that the layout assumes.
const FONTS: &str = "Helvetica, Arial, 'Liberation Sans', Arimo, sans-serif";

/// Only a page has a use for the targets.
pub fn write(title: &str, scene: &Scene, has_targets: bool) -> String {
    let (width, height) = (scene.size.x.ceil(), scene.size.y.ceil());
    let shapes = scene.shapes.iter().filter(|shape| has_targets || !matches!(shape, Shape::Target { .. }));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"{FONTS}\" text-anchor=\"middle\" fill=\"none\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n\
         <title>{}</title>\n{}</svg>\n",
        escape_markup(title),
        shapes.map(|it| shape(it) + "\n").collect::<String>()
    )
}

fn shape(shape: &Shape) -> String {
    match shape {
        Shape::Text { area, text, size, colour } => {
            let (x, y) = (Length(area.centre().x), Length(area.centre().y + size * BASELINE));
            format!(r##"<text x="{x}" y="{y}" font-size="{size}" fill="#{colour}">{}</text>"##, escape_markup(text))
        }
        Shape::Frame { area, radius, fill, pen } => {
            let corners = if *radius > 0.0 { format!(r#" rx="{}""#, Length(*radius)) } else { String::new() };
            let fill = fill.map(|colour| format!(r##" fill="#{colour}""##)).unwrap_or_default();
            format!("<rect {}{corners}{fill}{}/>", rectangle(*area), pen.map(stroke).unwrap_or_default())
        }
        Shape::Line { path, pen } => format!(r#"<path d="{}"{}/>"#, outline(path), stroke(*pen)),
        Shape::Arrowhead { corners, colour } => {
            format!(r##"<polygon points="{}" fill="#{colour}"/>"##, corners.map(pair).join(" "))
        }
        Shape::Target { area, panel, place } => {
            format!(r#"<rect {} rx="6" data-panel="{panel}" data-place="{place}"/>"#, rectangle(area.grown(3.0)))
        }
    }
}

fn pair(point: Point) -> String {
    format!("{},{}", Length(point.x), Length(point.y))
}

fn rectangle(area: Rect) -> String {
    let [x, y, width, height] = [area.low.x, area.low.y, area.size().x, area.size().y].map(Length);
    format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
}

fn outline(path: &Path) -> String {
    let piece = |(start, curve): (Point, [Point; 3])| match is_straight(start, curve) {
        true => format!(" L{}", pair(curve[2])),
        false => format!(" C{}", curve.map(pair).join(" ")),
    };
    format!("M{}{}", pair(path.start), path.segments().map(piece).collect::<String>())
}

fn stroke(pen: Pen) -> String {
    let dash = match pen.dash {
        Dash::Solid => "",
        Dash::Dotted => r#" stroke-dasharray="0.1 4.5""#,
        Dash::Dashed => r#" stroke-dasharray="4 4""#,
    };
    format!(r##" stroke="#{}" stroke-width="{}"{dash}"##, pen.colour, Length(pen.width))
}
