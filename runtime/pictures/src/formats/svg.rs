//! Writes a canvas as SVG.

use super::{TwoDecimals, escape_markup};
use crate::canvas::{BASELINE, Canvas, ClickTarget, Dash, Pen, Primitive};
use crate::geometry::{Point, Rect, Spline, is_straight};

/// Fonts whose letters all have the widths that the layout assumes.
const FONTS: &str = "Helvetica, Arial, 'Liberation Sans', Arimo, sans-serif";

/// The areas that can be clicked are written only if `has_targets`, as they are for a web page.
pub fn write(title: &str, canvas: &Canvas, has_targets: bool) -> String {
    let (width, height) = (canvas.size.x.ceil(), canvas.size.y.ceil());
    // The clickable areas come last, so that nothing hides the highlight of the one that is selected.
    let (clickable, visible): (Vec<_>, Vec<_>) =
        canvas.shapes.iter().partition(|shape| matches!(shape, Primitive::Clickable { .. }));
    let shapes = visible.into_iter().chain(clickable.into_iter().filter(|_| has_targets));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"{FONTS}\" text-anchor=\"middle\" fill=\"none\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n\
         <title>{}</title>\n{}</svg>\n",
        escape_markup(title),
        shapes.map(|it| shape(it) + "\n").collect::<String>()
    )
}

fn shape(shape: &Primitive) -> String {
    match shape {
        Primitive::Text { area, text, size, colour } => {
            let (x, y) = (TwoDecimals(area.centre().x), TwoDecimals(area.centre().y + size * BASELINE));
            format!(r##"<text x="{x}" y="{y}" font-size="{size}" fill="#{colour}">{}</text>"##, escape_markup(text))
        }
        Primitive::Frame { area, radius, fill, pen } => {
            let corners = if *radius > 0.0 { format!(r#" rx="{}""#, TwoDecimals(*radius)) } else { String::new() };
            let fill = fill.map(|colour| format!(r##" fill="#{colour}""##)).unwrap_or_default();
            format!("<rect {}{corners}{fill}{}/>", rectangle(*area), pen.map(stroke).unwrap_or_default())
        }
        Primitive::Line { path, pen } => format!(r#"<path d="{}"{}/>"#, path_data(path), stroke(*pen)),
        Primitive::Arrowhead { corners, colour } => {
            format!(r##"<polygon points="{}" fill="#{colour}"/>"##, corners.map(pair).join(" "))
        }
        Primitive::Clickable { area, panel, target } => {
            format!(r#"<rect {} rx="6" data-panel="{panel}"{}/>"#, rectangle(area.grown(3.0)), data_attributes(*target))
        }
    }
}

/// The attributes by which the page's script knows what was clicked.
fn data_attributes(target: ClickTarget) -> String {
    let numbers: &[_] = match target {
        ClickTarget::Position(position) => &[("position", Some(position))],
        ClickTarget::Step { position, step } => &[("from", Some(position)), ("step", Some(step))],
        ClickTarget::Table { table, row, column } => &[("table", Some(table)), ("row", row), ("column", column)],
    };
    numbers.iter().filter_map(|(name, number)| Some(format!(r#" data-{name}="{}""#, (*number)?))).collect()
}

fn pair(point: Point) -> String {
    format!("{},{}", TwoDecimals(point.x), TwoDecimals(point.y))
}

fn rectangle(area: Rect) -> String {
    let [x, y, width, height] = [area.low.x, area.low.y, area.size().x, area.size().y].map(TwoDecimals);
    format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
}

fn path_data(path: &Spline) -> String {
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
    format!(r##" stroke="#{}" stroke-width="{}"{dash}"##, pen.colour, TwoDecimals(pen.width))
}
