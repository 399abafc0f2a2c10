//! Writes one web page that holds the picture, the positions as JSON, and the script that walks through them.

use serde::Serialize;

use super::{escape_markup, svg};
use crate::canvas::Canvas;
use crate::{Drawing, palette};

/// The page loads nothing, and runs only what is written in it.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

#[derive(Serialize)]
struct PageData<'a> {
    #[serde(flatten)]
    drawing: &'a Drawing,
    player_colours: Vec<String>,
    disc_fills: Vec<String>,
    mark_colours: Vec<String>,
}

pub fn write(drawing: &Drawing, canvas: &Canvas) -> String {
    let css = |colour: palette::Colour| format!("#{colour}");
    let data = PageData {
        drawing,
        player_colours: (0..drawing.players.len()).map(|player| css(drawing.colour(player))).collect(),
        disc_fills: (0..drawing.players.len()).map(|player| css(drawing.disc_fill(player))).collect(),
        mark_colours: (0..drawing.marks.len()).map(|mark| css(palette::mark(mark))).collect(),
    };
    let data = serde_json::to_string(&data).expect("it has no maps");
    // Only a `<` can end a script element, and in JSON one stands only within a string.
    let data = data.replace('<', "\\u003c");
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header><h1>{title}</h1><nav id="tools" aria-label="Tools"></nav></header>
<main>
<div id="tree" hidden></div>
<div id="picture">{picture}</div>
</main>
<aside><div id="about"></div><div id="details" aria-live="polite"></div><div id="rules"></div></aside>
<script id="drawing" type="application/json">{data}</script>
<script type="module">
{script}</script>
</body>
</html>
"#,
        title = escape_markup(&drawing.title),
        style = include_str!("../../page/page.css"),
        picture = svg::write(&drawing.title, canvas, true),
        script = concat!(
            include_str!("../../page/data.js"),
            include_str!("../../page/tree.js"),
            include_str!("../../page/picture.js"),
            include_str!("../../page/board.js"),
            include_str!("../../page/details.js"),
            include_str!("../../page/main.js"),
        ),
    )
}

/// A page with a picture and no script.
pub fn write_still(title: &str, canvas: &Canvas) -> String {
    let (picture, title) = (svg::write(title, canvas, false), escape_markup(title));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head><meta charset=\"utf-8\"><title>{title}</title></head>\n\
         <body style=\"font-family: sans-serif\">\n<h1>{title}</h1>\n{picture}</body>\n</html>\n"
    )
}
