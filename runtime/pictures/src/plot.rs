//! Plots of numbers against a parameter, in panels that share their horizontal axis.

use crate::canvas::{Canvas, Pen};
use crate::geometry::{Point, Rect, Spline, point};
use crate::palette::{self, GREY, INK, SHADE, WHITE};

const WIDTH: f64 = 520.0;
const HEIGHT: f64 = 260.0;
const LABEL_SIZE: f64 = 13.0;
const TICK_SIZE: f64 = 12.0;
/// The room for the numbers of the vertical axis, so that panels line up.
const MARGIN: f64 = 70.0;
/// A curve of more points than this has no marks on them.
const MOST_MARKS: usize = 60;
/// A panel draws no more curves than have a pen of their own.
const MOST_CURVES: usize = 16;
/// The most values that are named along an axis whose values are no numbers.
const MOST_NAMED: usize = 8;

pub struct Plot {
    pub title: String,
    /// What the horizontal axis measures.
    pub across: String,
    /// If the values across are no numbers, they stand at 0, 1, 2, ... under these names.
    pub categories: Vec<String>,
    pub panels: Vec<PlotPanel>,
}

pub struct PlotPanel {
    /// What the vertical axis measures.
    pub up: String,
    pub curves: Vec<Curve>,
}

pub struct Curve {
    pub name: String,
    /// Lines join the points of a stretch. All coordinates are finite.
    pub stretches: Vec<Vec<[f64; 2]>>,
}

/// An interval, with round numbers in it to mark.
struct Axis {
    low: f64,
    high: f64,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    fn around(values: impl Iterator<Item = f64> + Clone) -> Axis {
        let (least, most) = (values.clone().fold(f64::MAX, f64::min), values.clone().fold(f64::MIN, f64::max));
        let size = least.abs().max(most.abs());
        let spread = if most - least > size * 1e-9 { most - least } else { size.max(1.0) };
        let (low, high) = ((least + most) / 2.0 - spread * 0.55, (least + most) / 2.0 + spread * 0.55);
        let are_whole = values.into_iter().all(|value| value.fract() == 0.0);
        let wanted = if are_whole { (spread / 7.0).max(1.0) } else { spread / 7.0 };
        let power = wanted.log10().floor();
        let steps = [1.0, 2.0, 5.0, 10.0].map(|multiple| multiple * 10f64.powf(power));
        let step = steps.into_iter().find(|step| *step >= wanted).unwrap_or(wanted);
        let name = |value: f64| match step.log10().floor() {
            _ if value == 0.0 => "0".to_owned(),
            power @ -6.0..6.0 => format!("{value:.*}", (-power).max(0.0) as usize),
            power => format!("{value:.*e}", (value.abs().log10().floor() - power).max(0.0) as usize),
        };
        let ticks = ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|count| count as f64 * step);
        Axis { low, high, ticks: ticks.map(|value| (value, name(value))).collect() }
    }

    fn of_categories(names: &[String]) -> Axis {
        let named = names.iter().enumerate().step_by(names.len().div_ceil(MOST_NAMED));
        let ticks = named.map(|(place, name)| (place as f64, name.clone())).collect();
        Axis { low: -0.5, high: names.len() as f64 - 0.5, ticks }
    }

    /// How far along a value lies, from 0 to 1.
    fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }
}

impl Plot {
    /// There must be a point in each panel.
    pub(crate) fn arrange(&self) -> Canvas {
        let across = match &self.categories[..] {
            [] => Axis::around(self.panels.iter().flat_map(PlotPanel::points).map(|[x, _]| x)),
            names => Axis::of_categories(names),
        };
        let title = Canvas::paragraph(&self.title, 70, LABEL_SIZE + 2.0, INK);
        let panels = self.panels.iter().map(|panel| panel.arrange(&across, &self.across));
        let whole = Canvas::column(std::iter::once(title).chain(panels), 18.0);
        whole.fitted().padded(point(16.0, 16.0)).framed(0.0, Some(WHITE), None)
    }
}

impl PlotPanel {
    fn points(&self) -> impl Iterator<Item = [f64; 2]> + Clone {
        self.curves.iter().take(MOST_CURVES).flat_map(|curve| curve.stretches.iter().flatten().copied())
    }

    fn arrange(&self, across: &Axis, name_across: &str) -> Canvas {
        let up = Axis::around(self.points().map(|[_, y]| y));
        let area = Rect::at(point(MARGIN, 2.0 * LABEL_SIZE), point(WIDTH, HEIGHT));
        let x = |value| area.low.x + across.share(value) * WIDTH;
        let y = |value| area.high.y - up.share(value) * HEIGHT;
        let mut canvas = Canvas::default();
        let rule = Pen::solid(SHADE, 1.0);
        for (value, name) in &up.ticks {
            canvas.line(Spline::from(point(area.low.x, y(*value))).line(point(area.high.x, y(*value))), rule);
            let label = Canvas::text(name, TICK_SIZE, GREY);
            let centre = point(area.low.x - 8.0 - label.size.x / 2.0, y(*value));
            canvas.put_around(label, centre);
        }
        let mut depth = 0.0f64;
        for (value, name) in &across.ticks {
            canvas.line(Spline::from(point(x(*value), area.low.y)).line(point(x(*value), area.high.y)), rule);
            let label = Canvas::paragraph(name, 10, TICK_SIZE, GREY);
            let corner = point(x(*value) - label.size.x / 2.0, area.high.y + 6.0);
            depth = depth.max(label.size.y);
            canvas.put(label, corner);
        }
        canvas.frame(area, 0.0, None, Some(Pen::solid(GREY, 1.0)));
        canvas.put(Canvas::text(&self.up, LABEL_SIZE, INK), point(MARGIN, 0.0));
        canvas.put_around(Canvas::text(name_across, LABEL_SIZE, INK), area.bottom() + point(0.0, depth + 18.0));
        canvas.size = area.high + point(MARGIN / 2.0, depth + 28.0);
        let mut key = Vec::new();
        for (number, curve) in self.curves.iter().enumerate().take(MOST_CURVES) {
            let pen = palette::series_pen(number);
            for stretch in &curve.stretches {
                let corners: Vec<_> = stretch.iter().map(|[across, up]| point(x(*across), y(*up))).collect();
                draw_stretch(&mut canvas, &corners, pen, number);
            }
            let mut sample = Canvas::blank(point(24.0, 4.0));
            sample.line(Spline::from(point(0.0, 2.0)).line(point(24.0, 2.0)), pen);
            draw_stretch(&mut sample, &[point(12.0, 2.0)], pen, number);
            key.push(Canvas::row([sample, Canvas::paragraph(&curve.name, 70, TICK_SIZE, GREY)], 7.0, 0.5));
        }
        let left_out = self.curves.len().saturating_sub(MOST_CURVES);
        key.extend((left_out > 0).then(|| Canvas::text(&format!("{left_out} more are not drawn"), TICK_SIZE, GREY)));
        Canvas::column([canvas, Canvas::flow(key, WIDTH + MARGIN, point(22.0, 6.0), 0.5)], 6.0)
    }
}

/// Curves have discs and larger rings by turns, so that two which coincide can both be seen.
fn draw_stretch(canvas: &mut Canvas, corners: &[Point], pen: Pen, number: usize) {
    if let [first, rest @ ..] = corners
        && !rest.is_empty()
    {
        let path = rest.iter().fold(Spline::from(*first), |path, corner| path.line(*corner));
        canvas.line(path, Pen { width: 1.6, ..pen });
    }
    let (radius, fill) = if number.is_multiple_of(2) { (2.5, Some(pen.colour)) } else { (5.0, None) };
    for corner in corners.iter().filter(|_| corners.len() <= MOST_MARKS) {
        let area = Rect::around(*corner, point(2.0 * radius, 2.0 * radius));
        canvas.frame(area, radius, fill, Some(Pen::solid(pen.colour, 1.3)));
    }
}
