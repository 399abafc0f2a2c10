//! Plain shapes at fixed coordinates, and ways to put groups of them together.

use crate::geometry::{Point, Rect, Spline, point};
use crate::palette::{Colour, WHITE};
use crate::text;

/// The height of a line of text, as a multiple of its size.
const LEADING: f64 = 1.22;
/// How far the baseline lies below the middle of a line, as a multiple of its size.
pub const BASELINE: f64 = 0.34;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dash {
    Solid,
    Dotted,
    Dashed,
}

#[derive(Clone, Copy, Debug)]
pub struct Pen {
    pub colour: Colour,
    pub width: f64,
    pub dash: Dash,
}

impl Pen {
    pub fn solid(colour: Colour, width: f64) -> Pen {
        Pen { colour, width, dash: Dash::Solid }
    }

    pub fn dashed(colour: Colour, width: f64) -> Pen {
        Pen { colour, width, dash: Dash::Dashed }
    }

    pub fn dotted(colour: Colour) -> Pen {
        Pen { colour, width: 2.0, dash: Dash::Dotted }
    }
}

#[derive(Clone, Debug)]
pub enum Primitive {
    /// One line, centred in its area.
    Text {
        area: Rect,
        text: String,
        size: f64,
        colour: Colour,
    },
    Frame {
        area: Rect,
        radius: f64,
        fill: Option<Colour>,
        pen: Option<Pen>,
    },
    Line {
        path: Spline,
        pen: Pen,
    },
    Arrowhead {
        corners: [Point; 3],
        colour: Colour,
    },
    /// An invisible area that a reader of a web page can click.
    Clickable {
        area: Rect,
        panel: usize,
        target: ClickTarget,
    },
}

/// What a click selects within a panel.
#[derive(Clone, Copy, Debug)]
pub enum ClickTarget {
    Position(usize),
    Step {
        position: usize,
        step: usize,
    },
    /// A cell of a payoff table, or with only one coordinate the heading of a row or a column.
    Table {
        table: usize,
        row: Option<usize>,
        column: Option<usize>,
    },
}

/// Shapes from the back to the front, between the origin and `size`.
#[derive(Clone, Debug, Default)]
pub struct Canvas {
    pub shapes: Vec<Primitive>,
    pub size: Point,
}

impl Canvas {
    pub fn blank(size: Point) -> Canvas {
        Canvas { shapes: Vec::new(), size }
    }

    pub fn text(text: &str, size: f64, colour: Colour) -> Canvas {
        let text = text::clean(text);
        let area = Rect::at(Point::default(), point(text::width(&text, size), size * LEADING));
        Canvas { shapes: vec![Primitive::Text { area, text, size, colour }], size: area.high }
    }

    /// Centred lines of at most `most` characters.
    pub fn paragraph(text: &str, most: usize, size: f64, colour: Colour) -> Canvas {
        Canvas::column(text::wrap(text, most).iter().map(|line| Canvas::text(line, size, colour)), 0.0)
    }

    /// The parts one below another, centred.
    pub fn column(parts: impl IntoIterator<Item = Canvas>, gap: f64) -> Canvas {
        let parts: Vec<_> = parts.into_iter().filter(|part| part.size.y > 0.0).collect();
        let width = parts.iter().map(|part| part.size.x).fold(0.0, f64::max);
        let mut whole = Canvas::default();
        let mut y = 0.0;
        for part in parts {
            whole.size = point(width, y + part.size.y);
            let corner = point((width - part.size.x) / 2.0, y);
            whole.put(part, corner);
            y = whole.size.y + gap;
        }
        whole
    }

    /// The parts side by side. Their tops line up if `level` is 0, and their middles if it is 0.5.
    pub fn row(parts: impl IntoIterator<Item = Canvas>, gap: f64, level: f64) -> Canvas {
        let parts: Vec<_> = parts.into_iter().filter(|part| part.size.x > 0.0).collect();
        let height = parts.iter().map(|part| part.size.y).fold(0.0, f64::max);
        let mut whole = Canvas::default();
        let mut x = 0.0;
        for part in parts {
            whole.size = point(x + part.size.x, height);
            let corner = point(x, (height - part.size.y) * level);
            whole.put(part, corner);
            x = whole.size.x + gap;
        }
        whole
    }

    /// The parts in rows that are no wider than `width`, unless one part is.
    pub fn flow(parts: impl IntoIterator<Item = Canvas>, width: f64, gap: Point, level: f64) -> Canvas {
        let mut rows = Vec::<Vec<Canvas>>::new();
        let mut used = 0.0;
        for part in parts {
            used += part.size.x + gap.x;
            match rows.last_mut() {
                Some(row) if used <= width + gap.x => row.push(part),
                _ => {
                    used = part.size.x + gap.x;
                    rows.push(vec![part]);
                }
            }
        }
        Canvas::column(rows.into_iter().map(|row| Canvas::row(row, gap.x, level)), gap.y)
    }

    pub fn area(&self) -> Rect {
        Rect::at(Point::default(), self.size)
    }

    pub fn put(&mut self, part: Canvas, corner: Point) {
        self.shapes.extend(part.shapes.into_iter().map(|shape| shape.moved(corner)));
    }

    pub fn put_around(&mut self, part: Canvas, centre: Point) {
        let corner = centre - part.size * 0.5;
        self.put(part, corner);
    }

    pub fn line(&mut self, path: Spline, pen: Pen) {
        self.shapes.push(Primitive::Line { path, pen });
    }

    pub fn frame(&mut self, area: Rect, radius: f64, fill: Option<Colour>, pen: Option<Pen>) {
        self.shapes.push(Primitive::Frame { area, radius, fill, pen });
    }

    pub fn padded(self, margin: Point) -> Canvas {
        let mut whole = Canvas::blank(self.size + margin * 2.0);
        whole.put(self, margin);
        whole
    }

    pub fn framed(mut self, radius: f64, fill: Option<Colour>, pen: Option<Pen>) -> Canvas {
        self.shapes.insert(0, Primitive::Frame { area: self.area(), radius, fill, pen });
        self
    }

    /// Makes the whole of it clickable, unless it is empty. The panel is filled in when panels are put together.
    pub fn clickable(mut self, target: ClickTarget) -> Canvas {
        if !self.shapes.is_empty() {
            self.shapes.push(Primitive::Clickable { area: self.area(), panel: 0, target });
        }
        self
    }

    /// With a white background, so that a line does not show through its own label.
    pub fn backed(self) -> Canvas {
        if self.shapes.is_empty() { self } else { self.padded(point(2.0, 0.5)).framed(3.0, Some(WHITE), None) }
    }

    /// Moved and sized so that it just holds its shapes.
    pub fn fitted(self) -> Canvas {
        let corners = |shape: &Primitive| match shape {
            Primitive::Text { area, .. } | Primitive::Frame { area, .. } | Primitive::Clickable { area, .. } => {
                [area.low, area.high]
            }
            Primitive::Line { path, .. } => {
                let bounds = path.polyline().bounds;
                [bounds.low, bounds.high]
            }
            Primitive::Arrowhead { corners, .. } => [corners[1], corners[2]],
        };
        let bounds = Rect::enclosing(self.shapes.iter().flat_map(corners));
        let mut whole = Canvas::blank(bounds.size());
        whole.put(self, bounds.low * -1.0);
        whole
    }
}

impl Primitive {
    fn moved(mut self, shift: Point) -> Primitive {
        match &mut self {
            Primitive::Text { area, .. } | Primitive::Frame { area, .. } | Primitive::Clickable { area, .. } => {
                *area = area.moved(shift)
            }
            Primitive::Line { path, .. } => path.shift(shift),
            Primitive::Arrowhead { corners, .. } => *corners = corners.map(|corner| corner + shift),
        }
        self
    }
}
