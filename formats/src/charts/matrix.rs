//! A grid of shaded cells, such as a confusion matrix.

use super::{Colour, fraction, largest};
use crate::page::{Html, escape};

const CELL_HEIGHT: usize = 30;

/// Draws `values[row][column]`, darker where it is higher, with `text(value)` in each cell.
pub fn matrix(
    description: &str,
    rows: &[impl AsRef<str>],
    columns: &[impl AsRef<str>],
    values: &[Vec<f64>],
    text: impl Fn(f64) -> String,
) -> Html {
    let left = widest(rows) + 12;
    let cell_width = widest(columns).max(44) + 12;
    let darkest = largest(values.iter().flatten().copied());
    let label = |x: usize, row: usize, anchor: &str, class: &str, text: &str| {
        let (y, text) = (row * CELL_HEIGHT + 19, escape(text));
        format!(
            "<text class=\"{class}\" x=\"{x}\" y=\"{y}\" text-anchor=\"{anchor}\">{text}</text>"
        )
    };
    let middle = |column: usize| left + column * cell_width + cell_width / 2;
    let mut svg = String::new();
    for (column, name) in columns.iter().enumerate() {
        svg += &label(middle(column), 0, "middle", "strong", name.as_ref());
    }
    for ((name, values), row) in rows.iter().zip(values).zip(1..) {
        svg += &label(left - 8, row, "end", "strong", name.as_ref());
        for (column, &value) in values.iter().enumerate().take(columns.len()) {
            let shade = fraction(value, darkest);
            svg += &format!(
                "<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" rx=\"3\" fill=\"{}\" opacity=\"{:.2}\"/>",
                left + column * cell_width + 1,
                row * CELL_HEIGHT + 1,
                cell_width - 2,
                CELL_HEIGHT - 2,
                Colour::BLUE,
                0.05 + 0.95 * shade,
            );
            let class = if shade > 0.7 { "inverse" } else { "strong" };
            svg += &label(middle(column), row, "middle", class, &text(value));
        }
    }
    Html(format!(
        "<figure class=\"chart matrix\"><svg role=\"img\" aria-label=\"{}\" width=\"{}\" height=\"{}\">{svg}</svg></figure>",
        escape(description),
        left + columns.len() * cell_width,
        (rows.len() + 1) * CELL_HEIGHT,
    ))
}

/// An estimate in pixels, since the reader's font is unknown.
fn widest(names: &[impl AsRef<str>]) -> usize {
    let width = |name: &str| name.chars().map(|c| if c.is_ascii() { 8 } else { 13 }).sum();
    names.iter().map(|name| width(name.as_ref())).max().unwrap_or(0)
}
