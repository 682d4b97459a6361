//! Horizontal bars, each with its name and its value.

use super::{Colour, fraction, largest};
use crate::page::{Html, escape};

const ROW_HEIGHT: usize = 26;
/// The part of the width, in percent, that the names take.
const NAME_WIDTH: f64 = 28.0;

/// One row of [`bars`].
#[derive(Clone, Debug)]
pub struct Bar {
    pub name: String,
    pub value: f64,
    /// The value as the reader should see it, such as `12 (4%)`.
    pub text: String,
    pub colour: Colour,
}

impl Bar {
    pub fn new(name: &str, value: f64, text: &str) -> Self {
        Self { name: name.into(), value, text: text.into(), colour: Colour::BLUE }
    }
}

/// Draws the bars from 0, with the longest filling the width. A screen reader says `description`.
pub fn bars(description: &str, bars: &[Bar]) -> Html {
    let longest = largest(bars.iter().map(|bar| bar.value));
    let rows = bars.iter().enumerate().map(|(row, Bar { name, value, text, colour })| {
        let width = (100.0 - NAME_WIDTH) * fraction(*value, longest);
        let (y, baseline) = (row * ROW_HEIGHT + 4, row * ROW_HEIGHT + 17);
        format!(
            "<text class=\"strong\" x=\"{NAME_WIDTH}%\" dx=\"-8\" y=\"{baseline}\" text-anchor=\"end\">{}</text>\
             <rect x=\"{NAME_WIDTH}%\" y=\"{y}\" width=\"{width:.2}%\" height=\"17\" rx=\"3\" fill=\"{colour}\"/>\
             <text x=\"{:.2}%\" dx=\"6\" y=\"{baseline}\">{}</text>",
            escape(name),
            NAME_WIDTH + width,
            escape(text),
        )
    });
    Html(format!(
        "<figure class=\"chart bars\"><svg role=\"img\" aria-label=\"{}\" width=\"100%\" height=\"{}\">{}</svg></figure>",
        escape(description),
        bars.len() * ROW_HEIGHT,
        rows.collect::<String>(),
    ))
}
