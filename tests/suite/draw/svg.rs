//! Reads a picture back from its SVG, and finds what would be hard to read in it.

use ludex_pictures::text_width;

type Point = [f64; 2];

pub struct SvgLabel {
    pub text: String,
    low: Point,
    high: Point,
}

pub struct Svg {
    pub source: String,
    pub labels: Vec<SvgLabel>,
    pub size: Point,
    /// Each line as many points along it.
    lines: Vec<Vec<Point>>,
}

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split_once(&format!(" {name}=\"")).unwrap().1.split('"').next().unwrap()
}

fn number(element: &str, name: &str) -> f64 {
    attribute(element, name).parse().unwrap()
}

impl SvgLabel {
    fn read(element: &str) -> SvgLabel {
        let escaped = element.split_once('>').unwrap().1.strip_suffix("</text>").unwrap();
        assert!(!escaped.contains(['<', '>']), "{element}");
        let text = escaped.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&");
        let [x, y, size] = ["x", "y", "font-size"].map(|name| number(element, name));
        let half = text_width(&text, size) / 2.0;
        SvgLabel { text, low: [x - half, y - 0.8 * size], high: [x + half, y + 0.22 * size] }
    }

    fn holds(&self, point: &Point) -> bool {
        (0..2).all(|axis| self.low[axis] < point[axis] && point[axis] < self.high[axis])
    }
}

/// Points about two pixels apart.
fn follow(path_data: &str) -> Vec<Point> {
    let mut points: Vec<Point> = Vec::new();
    for command in path_data.split(['M', 'L', 'C']).skip(1) {
        let numbers: Vec<f64> = command.split([' ', ',']).filter_map(|word| word.parse().ok()).collect();
        assert!(numbers.iter().all(|number| number.is_finite()), "{path_data}");
        let controls: Vec<_> =
            points.last().copied().into_iter().chain(numbers.as_chunks().0.iter().copied()).collect();
        let length: f64 =
            controls.windows(2).map(|pair| (pair[0][0] - pair[1][0]).hypot(pair[0][1] - pair[1][1])).sum();
        let steps = (length / 2.0) as usize + 1;
        for share in (1..=steps).map(|step| step as f64 / steps as f64) {
            let mut level = controls.clone();
            for last in (1..level.len()).rev() {
                for index in 0..last {
                    level[index] =
                        [0, 1].map(|axis| level[index][axis] * (1.0 - share) + level[index + 1][axis] * share);
                }
            }
            points.push(level[0]);
        }
    }
    points
}

impl Svg {
    pub fn read(source: &str) -> Svg {
        let elements = |tag: &'static str| source.lines().filter(move |line| line.starts_with(tag));
        Svg {
            source: source.to_owned(),
            labels: elements("<text").map(SvgLabel::read).collect(),
            size: ["width", "height"].map(|name| number(source, name)),
            lines: elements("<path").map(|element| follow(attribute(element, "d"))).collect(),
        }
    }

    /// How many labels say just this.
    pub fn count(&self, text: &str) -> usize {
        self.labels.iter().filter(|label| label.text == text).count()
    }

    /// How many elements have this in them.
    pub fn elements(&self, part: &str) -> usize {
        self.source.lines().filter(|line| line.contains(part)).count()
    }

    /// Labels that overlap, stick out, or have a line through them besides the one that they stand on.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        let mut crossings = vec![0; self.labels.len()];
        for line in &self.lines {
            let (top, bottom) =
                line.iter().fold((f64::MAX, f64::MIN), |(top, bottom), [_, y]| (y.min(top), y.max(bottom)));
            for (label, count) in self.labels.iter().zip(&mut crossings) {
                *count +=
                    usize::from(label.low[1] < bottom && top < label.high[1] && line.iter().any(|it| label.holds(it)));
            }
        }
        for (number, label) in self.labels.iter().enumerate() {
            let overlaps = |other: &&SvgLabel| {
                (0..2).all(|axis| label.low[axis] < other.high[axis] && other.low[axis] < label.high[axis])
            };
            faults.extend(
                self.labels[..number]
                    .iter()
                    .filter(overlaps)
                    .map(|other| format!("{} overlaps {}", label.text, other.text)),
            );
            if (0..2).any(|axis| label.low[axis] < 0.0 || label.high[axis] > self.size[axis]) {
                faults.push(format!("{} sticks out", label.text));
            }
            faults.extend((crossings[number] > 1).then(|| format!("{} at {:?} is crossed", label.text, label.low)));
        }
        faults
    }
}
