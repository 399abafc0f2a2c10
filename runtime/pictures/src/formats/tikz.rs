//! Writes a canvas as a LaTeX document with one TikZ picture, which can also be pasted into another.

use std::collections::BTreeSet;

use super::TwoDecimals;
use crate::canvas::{BASELINE, Canvas, Dash, Pen, Primitive};
use crate::geometry::{Point, is_straight};
use crate::palette::Colour;

const POINTS_PER_PIXEL: f64 = 0.75;
/// TeX cannot work with lengths above 16384 points, so a larger picture is scaled down to this.
const MOST_POINTS: f64 = 14000.0;

/// The first macro shrinks a label that the document's font makes wider than its room. The second shows a character
/// if the engine and the font have it, and otherwise its code.
const MACROS: &str = r##"\def\ludextext#1#2{\sbox0{#2}\ifdim\wd0>#1pt\resizebox{#1pt}{!}{\usebox0}\else\usebox0\fi}
\def\ludexchar#1#2{\ifdefined\Umathchar\iffontchar\font"#1 #2\else[U+#1]\fi\else[U+#1]\fi}
"##;

/// The characters that plain LaTeX has in mathematics.
const SYMBOLS: &str = r"α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda μ\mu
    ν\nu ξ\xi π\pi ρ\rho σ\sigma ς\varsigma τ\tau υ\upsilon φ\varphi χ\chi ψ\psi ω\omega Γ\Gamma Δ\Delta Θ\Theta
    Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Υ\Upsilon Φ\Phi Ψ\Psi Ω\Omega ¬\lnot ∧\land ∨\lor →\to ←\gets ↔\leftrightarrow
    ↑\uparrow ↓\downarrow ∀\forall ∃\exists ⊤\top ⊥\bot ⊢\vdash ∈\in ≤\le ≥\ge ≠\ne ×\times ÷\div ±\pm ·\cdot
    •\bullet ∞\infty ∅\emptyset …\ldots ♠\spadesuit ♥\heartsuit ♦\diamondsuit ♣\clubsuit ο{o} <{<} >{>} |{|}
    ≈\approx ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT ΧX";

/// The accented letters that LaTeX's default font encoding lacks.
const UNAVAILABLE: &str = "ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";

pub fn write(canvas: &Canvas) -> String {
    let writer = TikzWriter { scale: POINTS_PER_PIXEL.min(MOST_POINTS / canvas.size.x.max(canvas.size.y)) };
    let colours: BTreeSet<_> = canvas.shapes.iter().flat_map(colours).flatten().collect();
    let define = |colour: Colour| format!("\\definecolor{{ludex{colour}}}{{HTML}}{{{:06X}}}\n", colour.0);
    format!(
        "% Compile this file as it is, or copy the tikzpicture into a document that has \\usepackage{{tikz}}.
\\documentclass{{article}}
\\usepackage[paperwidth={}pt, paperheight={}pt, margin=0pt]{{geometry}}
\\usepackage{{tikz}}
\\pagestyle{{empty}}
\\begin{{document}}
\\noindent
\\begin{{tikzpicture}}[x=1pt, y=-1pt, line cap=round, line join=round,
  every node/.style={{anchor=base, inner sep=0pt, font=\\sffamily\\fontsize{{10}}{{12}}\\selectfont}}]
{MACROS}{}\\useasboundingbox (0,0) rectangle {};
{}\\end{{tikzpicture}}
\\end{{document}}
",
        TwoDecimals(canvas.size.x * writer.scale + 1.0),
        TwoDecimals(canvas.size.y * writer.scale + 1.0),
        colours.into_iter().map(define).collect::<String>(),
        writer.at(canvas.size),
        canvas.shapes.iter().filter_map(|shape| Some(writer.shape(shape)? + ";\n")).collect::<String>(),
    )
}

fn colours(shape: &Primitive) -> [Option<Colour>; 2] {
    match shape {
        Primitive::Text { colour, .. } | Primitive::Arrowhead { colour, .. } => [Some(*colour), None],
        Primitive::Frame { fill, pen, .. } => [*fill, pen.map(|pen| pen.colour)],
        Primitive::Line { pen, .. } => [Some(pen.colour), None],
        Primitive::Clickable { .. } => [None, None],
    }
}

struct TikzWriter {
    /// TeX points per pixel.
    scale: f64,
}

impl TikzWriter {
    fn length(&self, pixels: f64) -> TwoDecimals {
        TwoDecimals(pixels * self.scale)
    }

    fn at(&self, point: Point) -> String {
        format!("({},{})", self.length(point.x), self.length(point.y))
    }

    fn pen(&self, pen: Pen) -> String {
        let pattern = |on: f64, off: f64| {
            format!(", dash pattern=on {}pt off {}pt", self.length(on), TwoDecimals((off * self.scale).max(0.5)))
        };
        let dash = match pen.dash {
            Dash::Solid => String::new(),
            Dash::Dotted => pattern(0.1, 4.5),
            Dash::Dashed => pattern(4.0, 4.0),
        };
        format!("draw=ludex{}, line width={}pt{dash}", pen.colour, self.length(pen.width))
    }

    fn shape(&self, shape: &Primitive) -> Option<String> {
        Some(match shape {
            Primitive::Text { area, text, size, colour } => {
                let base = self.at(area.centre() + Point { x: 0.0, y: size * BASELINE });
                let scale = size * self.scale / 10.0;
                let room = TwoDecimals((area.size().x + 3.5) * 10.0 / size);
                format!(
                    "\\node[text=ludex{colour}, scale={scale:.3}] at {base} {{\\ludextext{{{room}}}{{{}}}}}",
                    escape(text)
                )
            }
            Primitive::Frame { area, radius, fill, pen } => {
                let corners = (*radius > 0.0).then(|| format!("rounded corners={}pt", self.length(*radius)));
                let options = [fill.map(|fill| format!("fill=ludex{fill}")), pen.map(|pen| self.pen(pen)), corners];
                let options: Vec<_> = options.into_iter().flatten().collect();
                format!("\\path[{}] {} rectangle {}", options.join(", "), self.at(area.low), self.at(area.high))
            }
            Primitive::Line { path, pen } => {
                let piece = |(start, curve): (Point, [Point; 3])| {
                    let [first, second, end] = curve.map(|point| self.at(point));
                    if is_straight(start, curve) {
                        format!(" -- {end}")
                    } else {
                        format!("\n  .. controls {first} and {second} .. {end}")
                    }
                };
                format!(
                    "\\path[{}] {}{}",
                    self.pen(*pen),
                    self.at(path.start),
                    path.segments().map(piece).collect::<String>()
                )
            }
            Primitive::Arrowhead { corners, colour } => {
                format!("\\fill[ludex{colour}] {} -- cycle", corners.map(|corner| self.at(corner)).join(" -- "))
            }
            Primitive::Clickable { .. } => return None,
        })
    }
}

fn escape(text: &str) -> String {
    let escaped = |(offset, letter): (usize, char)| match letter {
        '#' | '%' | '&' | '_' => format!("\\{letter}"),
        // Only the typewriter font has these in every encoding.
        '~' | '^' | '"' | '$' | '\\' | '{' | '}' => format!("\\texttt{{\\char{}}}", letter as u32),
        '`' => "\\`{}".to_owned(),
        '-' if text[offset + 1..].starts_with(|next: char| next.is_ascii_digit()) => "--".to_owned(),
        // These would join with their like into dashes and quotation marks.
        '-' | '\'' => format!("{letter}\\kern0pt "),
        _ => match SYMBOLS.split_whitespace().find_map(|entry| entry.strip_prefix(letter)) {
            Some(symbol) => format!("${symbol}$"),
            None if letter.is_ascii() || ('À'..='ſ').contains(&letter) && !UNAVAILABLE.contains(letter) => {
                letter.to_string()
            }
            None => format!("\\ludexchar{{{:04X}}}{{{letter}}}", letter as u32),
        },
    };
    text.char_indices().map(escaped).collect()
}
