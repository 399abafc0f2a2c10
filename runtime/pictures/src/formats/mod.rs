//! The kinds of file that a drawing can become. Each escapes its own text, so that no name is ever read as markup.

mod dot;
mod page;
mod pinned;
mod svg;
mod tikz;

use std::fmt;

use crate::canvas::Canvas;
use crate::{Drawing, Plot, Portrait, TooTangled, layout};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureFormat {
    Svg,
    /// A web page that needs no other file.
    Page,
    Dot,
    Tikz,
}

impl PictureFormat {
    pub fn of_suffix(suffix: &str) -> Option<PictureFormat> {
        Some(match suffix.to_ascii_lowercase().as_str() {
            "svg" => PictureFormat::Svg,
            "html" | "htm" => PictureFormat::Page,
            "dot" | "gv" => PictureFormat::Dot,
            "tex" => PictureFormat::Tikz,
            _ => return None,
        })
    }

    pub fn write(self, drawing: &Drawing) -> Result<String, TooTangled> {
        Ok(match self {
            PictureFormat::Svg => svg::write(&drawing.title, &layout::compose(drawing)?, false),
            PictureFormat::Page => page::write(drawing, &layout::compose(drawing)?),
            PictureFormat::Dot => dot::write(drawing),
            PictureFormat::Tikz => tikz::write(&layout::compose(drawing)?),
        })
    }

    pub fn write_portrait(self, portrait: &Portrait) -> String {
        self.write_canvas(&portrait.title, &portrait.arrange())
    }

    pub fn write_plot(self, plot: &Plot) -> String {
        self.write_canvas(&plot.title, &plot.arrange())
    }

    /// A picture that is laid out already, and has nothing to click.
    pub(crate) fn write_canvas(self, title: &str, canvas: &Canvas) -> String {
        match self {
            PictureFormat::Svg => svg::write(title, canvas, false),
            PictureFormat::Page => page::write_still(title, canvas),
            PictureFormat::Dot => pinned::write(title, canvas),
            PictureFormat::Tikz => tikz::write(canvas),
        }
    }
}

/// A length, written with at most two decimals.
struct TwoDecimals(f64);

impl fmt::Display for TwoDecimals {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // Adding 0 turns a negative zero into a plain one.
        write!(formatter, "{}", (self.0 * 100.0).round() / 100.0 + 0.0)
    }
}

/// Text for XML, HTML and Graphviz's tables.
fn escape_markup(text: &str) -> String {
    crate::text::clean(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
