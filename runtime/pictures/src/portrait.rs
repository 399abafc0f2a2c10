//! Phase portraits: where a population goes from each state, in a line, a triangle or a square.

use crate::canvas::{Canvas, Pen, Primitive};
use crate::geometry::{Point, Rect, Spline, point};
use crate::palette::{self, Colour, FAINT, GREY, INK, WHITE};

const SIDE: f64 = 420.0;
const LABEL_SIZE: f64 = 14.0;
const KEY_SIZE: f64 = 12.0;
/// The room between the frame and a label.
const GAP: f64 = 12.0;
/// A curve gets a new corner once it has gone this far.
const LEAST_STEP: f64 = 2.0;

/// A place in a portrait. Both coordinates run from 0 to 1, the second upwards.
pub type Place = [f64; 2];

pub struct Portrait {
    pub title: String,
    pub frame: PortraitFrame,
    /// Where populations go from various starts.
    pub orbits: Vec<Vec<Place>>,
    /// The run that was asked for, with a name for each of its curves.
    pub run: Vec<(String, Vec<Place>)>,
    /// The equilibria, each with whether all orbits near it lead there.
    pub equilibria: Vec<(Place, bool)>,
}

/// What the coordinates of a place mean.
pub enum PortraitFrame {
    /// Across is the share of the second of these. Up is the rate at which that share grows, as `rates` plots it, and
    /// orbits run along the line halfway up, where the rate is 0.
    Line { ends: [String; 2], rates: Vec<Place> },
    /// The shares of the second and the third of these.
    Triangle { corners: [String; 3] },
    /// For each of two populations, its name and its moves. A coordinate is the share of the second move.
    Square { axes: [(String, [String; 2]); 2] },
    /// Across is the time, up to this one, and up is a share. So many shares that stay small are not drawn.
    Time { end: String, left_out: usize },
}

impl Portrait {
    pub(crate) fn arrange(&self) -> Canvas {
        let mut canvas = Canvas::default();
        self.draw_frame(&mut canvas);
        for orbit in &self.orbits {
            self.draw_curve(&mut canvas, orbit, Pen::solid(FAINT, 1.0), Some(GREY));
        }
        let has_arrows = !matches!(self.frame, PortraitFrame::Time { .. });
        let mut key = Vec::new();
        for (number, (name, curve)) in self.run.iter().enumerate() {
            let pen = palette::series_pen(number);
            self.draw_curve(&mut canvas, curve, pen, has_arrows.then_some(pen.colour));
            let mut sample = Canvas::blank(point(24.0, 4.0));
            sample.line(Spline::from(point(0.0, 2.0)).line(point(24.0, 2.0)), pen);
            key.push((sample, name.as_str()));
        }
        for (attracts, meaning) in [(true, "equilibrium that attracts"), (false, "other equilibrium")] {
            let mut places = self.equilibria.iter().filter(|(_, own)| *own == attracts).peekable();
            key.extend(places.peek().map(|_| (disc(attracts), meaning)));
            places.for_each(|(place, _)| canvas.put_around(disc(attracts), self.at(*place)));
        }
        let entry = |(sample, meaning)| Canvas::row([sample, Canvas::paragraph(meaning, 70, KEY_SIZE, GREY)], 7.0, 0.5);
        let key = Canvas::flow(key.into_iter().map(entry), 1.3 * SIDE, point(22.0, 6.0), 0.5);
        Canvas::column([canvas.fitted(), key], 22.0).padded(point(16.0, 16.0)).framed(0.0, Some(WHITE), None)
    }

    fn at(&self, [across, up]: Place) -> Point {
        match self.frame {
            PortraitFrame::Triangle { .. } => point(across + up / 2.0, -up * 0.75f64.sqrt()) * SIDE,
            PortraitFrame::Square { .. } => point(across, -up) * SIDE,
            PortraitFrame::Line { .. } | PortraitFrame::Time { .. } => point(across, -up / 2.0) * (1.2 * SIDE),
        }
    }

    fn draw_frame(&self, canvas: &mut Canvas) {
        let (left, right, above, below) = (point(-1.0, 0.0), point(1.0, 0.0), point(0.0, -1.0), point(0.0, 1.0));
        let square = vec![[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]];
        let (outline, labels): (Vec<Place>, Vec<(String, Place, Point)>) = match &self.frame {
            PortraitFrame::Line { ends: [first, second], rates } => {
                self.draw_curve(canvas, rates, Pen::dashed(GREY, 1.2), None);
                let rate = (format!("dashed: how fast the share of {second} grows"), [0.5, 1.0], above);
                let ends = [(format!("all {first}"), [0.0, 0.5], left), (format!("all {second}"), [1.0, 0.5], right)];
                (vec![[0.0, 0.5], [1.0, 0.5]], ends.into_iter().chain([rate]).collect())
            }
            PortraitFrame::Triangle { corners } => {
                let places = [([0.0, 0.0], below), ([1.0, 0.0], below), ([0.0, 1.0], above)];
                let labels = corners.iter().zip(places).map(|(name, (place, side))| (name.clone(), place, side));
                (vec![[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]], labels.collect())
            }
            PortraitFrame::Square { axes: [(first, across), (second, up)] } => {
                let labels = [0, 1].into_iter().flat_map(|end| {
                    let across = (format!("{first}: {}", across[end]), [end as f64, 0.0], below);
                    [across, (format!("{second}: {}", up[end]), [0.0, 0.06 + 0.94 * end as f64], left)]
                });
                (square, labels.collect())
            }
            PortraitFrame::Time { end, left_out } => {
                let omission = format!("{left_out} smaller shares are not drawn");
                let omission = (*left_out > 0).then_some((omission.as_str(), [0.5, 1.0], above));
                let times = [("0", [0.0, 0.0], below), ("time", [0.5, 0.0], below), (end, [1.0, 0.0], below)];
                let shares = [("0", [0.0, 0.0], left), ("share 0.5", [0.0, 0.5], left), ("1", [0.0, 1.0], left)];
                (
                    square,
                    times
                        .into_iter()
                        .chain(shares)
                        .chain(omission)
                        .map(|(text, place, side)| (text.to_owned(), place, side))
                        .collect(),
                )
            }
        };
        self.draw_curve(canvas, &outline, Pen::solid(INK, 1.2), None);
        for (text, place, side) in labels {
            let label = Canvas::paragraph(&text, if side == above { 60 } else { 24 }, LABEL_SIZE, INK);
            let offset = point(side.x * (GAP + label.size.x / 2.0), side.y * (GAP + label.size.y / 2.0));
            canvas.put_around(label, self.at(place) + offset);
        }
    }

    /// An arrowhead of the given colour shows the direction, a little way along.
    fn draw_curve(&self, canvas: &mut Canvas, places: &[Place], pen: Pen, arrow: Option<Colour>) {
        let mut corners = Vec::<Point>::new();
        for corner in places.iter().map(|&place| self.at(place)) {
            corners.extend(corners.last().is_none_or(|last| (corner - *last).length() >= LEAST_STEP).then_some(corner));
        }
        let [first, rest @ ..] = &corners[..] else { return };
        if !rest.is_empty() {
            canvas.line(rest.iter().fold(Spline::from(*first), |path, &corner| path.line(corner)), pen);
        }
        let lengths = || corners.windows(2).map(|pair| (pair[1] - pair[0]).length());
        let mut left = (lengths().sum::<f64>() / 2.0).min(SIDE / 3.0);
        let middle = corners.windows(2).zip(lengths()).find(|(_, length)| {
            left -= length;
            left <= 0.0
        });
        if let (Some(colour), Some((pair, _))) = (arrow.filter(|_| lengths().sum::<f64>() > 16.0), middle) {
            let back = (pair[0] - pair[1]).unit() * (6.0 + 2.0 * pen.width);
            let tip = pair[1] - back * 0.5;
            let corners = [tip, tip + back + back.perpendicular() * 0.42, tip + back - back.perpendicular() * 0.42];
            canvas.shapes.push(Primitive::Arrowhead { corners, colour });
        }
    }
}

fn disc(is_filled: bool) -> Canvas {
    let mut disc = Canvas::blank(point(11.0, 11.0));
    let fill = if is_filled { INK } else { WHITE };
    disc.frame(Rect::at(Point::default(), disc.size), 5.5, Some(fill), Some(Pen::solid(INK, 1.5)));
    disc
}
