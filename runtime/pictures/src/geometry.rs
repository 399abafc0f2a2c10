//! Points, rectangles and curves, in pixels with y running down.

use std::ops::{Add, Mul, Sub};

/// How many straight pieces stand for a curve in tests for collisions.
const PIECES: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Add for Point {
    type Output = Point;

    fn add(self, other: Point) -> Point {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Point;

    fn sub(self, other: Point) -> Point {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Point;

    fn mul(self, factor: f64) -> Point {
        point(self.x * factor, self.y * factor)
    }
}

impl Point {
    pub fn towards(self, other: Point, share: f64) -> Point {
        self + (other - self) * share
    }

    pub fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    pub fn unit(self) -> Point {
        self * (1.0 / self.length().max(1e-9))
    }

    /// The vector turned by a right angle.
    pub fn perpendicular(self) -> Point {
        point(-self.y, self.x)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Rect {
    pub low: Point,
    pub high: Point,
}

impl Rect {
    pub fn at(corner: Point, size: Point) -> Rect {
        Rect { low: corner, high: corner + size }
    }

    pub fn around(centre: Point, size: Point) -> Rect {
        Rect::at(centre - size * 0.5, size)
    }

    pub fn enclosing(points: impl IntoIterator<Item = Point>) -> Rect {
        let join = |all: Rect, one: Rect| Rect {
            low: point(all.low.x.min(one.low.x), all.low.y.min(one.low.y)),
            high: point(all.high.x.max(one.high.x), all.high.y.max(one.high.y)),
        };
        points.into_iter().map(|only| Rect { low: only, high: only }).reduce(join).unwrap_or_default()
    }

    pub fn size(self) -> Point {
        self.high - self.low
    }

    pub fn centre(self) -> Point {
        self.low.towards(self.high, 0.5)
    }

    pub fn top(self) -> Point {
        point(self.centre().x, self.low.y)
    }

    pub fn bottom(self) -> Point {
        point(self.centre().x, self.high.y)
    }

    pub fn grown(self, margin: f64) -> Rect {
        Rect { low: self.low - point(margin, margin), high: self.high + point(margin, margin) }
    }

    pub fn moved(self, shift: Point) -> Rect {
        Rect { low: self.low + shift, high: self.high + shift }
    }

    pub fn meets(self, other: Rect) -> bool {
        self.low.x <= other.high.x
            && other.low.x <= self.high.x
            && self.low.y <= other.high.y
            && other.low.y <= self.high.y
    }

    fn is_crossed(self, from: Point, to: Point) -> bool {
        let normal = (to - from).perpendicular();
        let half = self.size() * 0.5;
        let offset = self.centre() - from;
        self.meets(Rect::enclosing([from, to]))
            && (normal.x * offset.x + normal.y * offset.y).abs() <= normal.x.abs() * half.x + normal.y.abs() * half.y
    }

    /// Where the segment from `inside` to `outside` crosses the border, with corners rounded to `radius`. Bisects.
    pub fn exit(self, radius: f64, mut inside: Point, mut outside: Point) -> Point {
        let core = self.size() * 0.5 - point(radius, radius);
        for _ in 0..24 {
            let middle = inside.towards(outside, 0.5);
            let offset = middle - self.centre();
            let beyond = point((offset.x.abs() - core.x).max(0.0), (offset.y.abs() - core.y).max(0.0));
            *(if beyond.length() <= radius { &mut inside } else { &mut outside }) = middle;
        }
        outside
    }
}

/// Cubic Bézier curves, end to end.
#[derive(Clone, Debug)]
pub struct Spline {
    pub start: Point,
    /// Each with its two control points and its end.
    pub curves: Vec<[Point; 3]>,
}

impl Spline {
    pub fn from(start: Point) -> Spline {
        Spline { start, curves: Vec::new() }
    }

    /// Straight lines through the points, with the corners rounded off.
    pub fn rounded(points: &[Point], radius: f64) -> Spline {
        let round = |path: Spline, corner: &[Point]| {
            let near =
                |other: Point| corner[1] + (other - corner[1]).unit() * radius.min((other - corner[1]).length() / 2.0);
            path.line(near(corner[0])).bend(corner[1], near(corner[2]))
        };
        points.windows(3).fold(Spline::from(points[0]), round).line(points[points.len() - 1])
    }

    pub fn end(&self) -> Point {
        self.curves.last().map_or(self.start, |curve| curve[2])
    }

    pub fn curve(mut self, first: Point, second: Point, end: Point) -> Spline {
        self.curves.push([first, second, end]);
        self
    }

    pub fn line(self, end: Point) -> Spline {
        let start = self.end();
        if (end - start).length() < 0.01 { self } else { self.curve(start, end, end) }
    }

    /// Adds a quadratic curve whose control point is `pull`.
    pub fn bend(self, pull: Point, end: Point) -> Spline {
        let start = self.end();
        self.curve(start.towards(pull, 2.0 / 3.0), end.towards(pull, 2.0 / 3.0), end)
    }

    /// Adds an S-curve that is vertical at both ends.
    pub fn swerve(self, end: Point) -> Spline {
        let start = self.end();
        let middle = (self.end().y + end.y) / 2.0;
        self.curve(point(start.x, middle), point(end.x, middle), end)
    }

    /// Each curve with its start.
    pub fn segments(&self) -> impl Iterator<Item = (Point, [Point; 3])> {
        [self.start].into_iter().chain(self.curves.iter().map(|curve| curve[2])).zip(self.curves.iter().copied())
    }

    pub fn points(&self) -> impl Iterator<Item = Point> {
        [self.start].into_iter().chain(self.curves.iter().flatten().copied())
    }

    pub fn reversed(&self) -> Spline {
        let mut curves: Vec<_> = self.segments().map(|(start, [first, second, _])| [second, first, start]).collect();
        curves.reverse();
        Spline { start: self.end(), curves }
    }

    pub fn shift(&mut self, by: Point) {
        self.start = self.start + by;
        self.curves.iter_mut().flatten().for_each(|it| *it = *it + by);
    }

    pub fn polyline(&self) -> Polyline {
        let mut points = vec![self.start];
        for (start, [first, second, end]) in self.segments() {
            let at = |piece: usize| {
                let share = piece as f64 / PIECES as f64;
                let middle = first.towards(second, share);
                let (early, late) = (start.towards(first, share), second.towards(end, share));
                early.towards(middle, share).towards(middle.towards(late, share), share)
            };
            points.extend((if is_straight(start, [first, second, end]) { PIECES } else { 1 }..=PIECES).map(at));
        }
        Polyline { bounds: Rect::enclosing(points.iter().copied()), points }
    }
}

pub fn is_straight(start: Point, [first, second, end]: [Point; 3]) -> bool {
    first == start && second == end
}

/// A path approximated by short straight pieces, to test for collisions.
pub struct Polyline {
    pub bounds: Rect,
    points: Vec<Point>,
}

impl Polyline {
    pub fn crosses(&self, area: Rect) -> bool {
        self.bounds.meets(area) && self.points.windows(2).any(|piece| area.is_crossed(piece[0], piece[1]))
    }
}
