//! Plain shapes at fixed places, and ways to put groups of them together.

use crate::geometry::{Path, Point, Rect, point};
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

    pub fn dotted(colour: Colour) -> Pen {
        Pen { colour, width: 2.0, dash: Dash::Dotted }
    }
}

#[derive(Clone, Debug)]
pub enum Shape {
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
        path: Path,
        pen: Pen,
    },
    Arrowhead {
        corners: [Point; 3],
        colour: Colour,
    },
    /// Where a reader of the page clicks to go to a place of a panel.
    Target {
        area: Rect,
        panel: usize,
        place: usize,
    },
}

/// Shapes from the back to the front, between the origin and `size`.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub shapes: Vec<Shape>,
    pub size: Point,
}

impl Scene {
    pub fn blank(size: Point) -> Scene {
        Scene { shapes: Vec::new(), size }
    }

    pub fn text(text: &str, size: f64, colour: Colour) -> Scene {
        let text = text::clean(text);
        let area = Rect::at(Point::default(), point(text::width(&text, size), size * LEADING));
        Scene { shapes: vec![Shape::Text { area, text, size, colour }], size: area.high }
    }

    /// Centred lines of at most `most` characters.
    pub fn paragraph(text: &str, most: usize, size: f64, colour: Colour) -> Scene {
        Scene::column(text::wrap(text, most).iter().map(|line| Scene::text(line, size, colour)), 0.0)
    }

    /// The parts one below another, centred.
    pub fn column(parts: impl IntoIterator<Item = Scene>, gap: f64) -> Scene {
        let parts: Vec<_> = parts.into_iter().filter(|part| part.size.y > 0.0).collect();
        let width = parts.iter().map(|part| part.size.x).fold(0.0, f64::max);
        let (mut whole, mut y) = (Scene::default(), 0.0);
        for part in parts {
            whole.size = point(width, y + part.size.y);
            let corner = point((width - part.size.x) / 2.0, y);
            whole.put(part, corner);
            y = whole.size.y + gap;
        }
        whole
    }

    /// The parts side by side. They line up at the top if `level` is 0, and in the middle if it is a half.
    pub fn row(parts: impl IntoIterator<Item = Scene>, gap: f64, level: f64) -> Scene {
        let parts: Vec<_> = parts.into_iter().filter(|part| part.size.x > 0.0).collect();
        let height = parts.iter().map(|part| part.size.y).fold(0.0, f64::max);
        let (mut whole, mut x) = (Scene::default(), 0.0);
        for part in parts {
            whole.size = point(x + part.size.x, height);
            let corner = point(x, (height - part.size.y) * level);
            whole.put(part, corner);
            x = whole.size.x + gap;
        }
        whole
    }

    /// The parts in rows that are no wider than `width`, unless one part is.
    pub fn flow(parts: impl IntoIterator<Item = Scene>, width: f64, gap: Point, level: f64) -> Scene {
        let (mut rows, mut used) = (Vec::<Vec<Scene>>::new(), 0.0);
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
        Scene::column(rows.into_iter().map(|row| Scene::row(row, gap.x, level)), gap.y)
    }

    pub fn area(&self) -> Rect {
        Rect::at(Point::default(), self.size)
    }

    pub fn put(&mut self, part: Scene, corner: Point) {
        self.shapes.extend(part.shapes.into_iter().map(|shape| shape.moved(corner)));
    }

    pub fn put_around(&mut self, part: Scene, centre: Point) {
        let corner = centre - part.size * 0.5;
        self.put(part, corner);
    }

    pub fn line(&mut self, path: Path, pen: Pen) {
        self.shapes.push(Shape::Line { path, pen });
    }

    pub fn frame(&mut self, area: Rect, radius: f64, fill: Option<Colour>, pen: Option<Pen>) {
        self.shapes.push(Shape::Frame { area, radius, fill, pen });
    }

    pub fn padded(self, margin: Point) -> Scene {
        let mut whole = Scene::blank(self.size + margin * 2.0);
        whole.put(self, margin);
        whole
    }

    pub fn framed(mut self, radius: f64, fill: Option<Colour>, pen: Option<Pen>) -> Scene {
        self.shapes.insert(0, Shape::Frame { area: self.area(), radius, fill, pen });
        self
    }

    /// On white, which hides the line that it stands on.
    pub fn backed(self) -> Scene {
        if self.shapes.is_empty() { self } else { self.padded(point(2.0, 0.5)).framed(3.0, Some(WHITE), None) }
    }

    /// Moved and sized so that it just holds its shapes.
    pub fn fitted(self) -> Scene {
        let corners = |shape: &Shape| match shape {
            Shape::Text { area, .. } | Shape::Frame { area, .. } | Shape::Target { area, .. } => [area.low, area.high],
            Shape::Line { path, .. } => {
                let bounds = path.trace().bounds;
                [bounds.low, bounds.high]
            }
            Shape::Arrowhead { corners, .. } => [corners[1], corners[2]],
        };
        let bounds = Rect::enclosing(self.shapes.iter().flat_map(corners));
        let mut whole = Scene::blank(bounds.size());
        whole.put(self, bounds.low * -1.0);
        whole
    }
}

impl Shape {
    fn moved(mut self, shift: Point) -> Shape {
        match &mut self {
            Shape::Text { area, .. } | Shape::Frame { area, .. } | Shape::Target { area, .. } => {
                *area = area.moved(shift)
            }
            Shape::Line { path, .. } => path.shift(shift),
            Shape::Arrowhead { corners, .. } => *corners = corners.map(|corner| corner + shift),
        }
        self
    }
}
