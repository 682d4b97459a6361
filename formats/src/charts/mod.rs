//! SVG charts that need no script and no inline style.
//!
//! Horizontal positions are percentages, so a chart fills a phone or a sheet of paper while its
//! text keeps its size. A page that shows them includes [`STYLE`]; [`crate::page::Page`] does.

mod axis;
mod bars;
mod matrix;
mod plot;

pub use axis::{Axis, clock};
pub use bars::{Bar, bars};
pub use matrix::matrix;
pub use plot::{Band, Plot, Series};

/// The style sheet that the charts rely on.
pub const STYLE: &str = include_str!("charts.css");

/// A colour as `0xRRGGBB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub u32);

impl Colour {
    pub const BLUE: Self = Self(0x2f6fde);
    pub const ORANGE: Self = Self(0xe08a00);
    pub const TEAL: Self = Self(0x1f9e8e);
    pub const RED: Self = Self(0xd6455d);
    pub const PURPLE: Self = Self(0x8557d3);
    pub const BROWN: Self = Self(0x96694a);
    pub const PINK: Self = Self(0xdd6fb0);
    pub const SLATE: Self = Self(0x55657e);
    pub const GREY: Self = Self(0xc9d0da);

    /// A colour for the series at `index`. They repeat after eight.
    pub fn nth(index: usize) -> Self {
        use Colour as C;
        [C::BLUE, C::ORANGE, C::TEAL, C::RED, C::PURPLE, C::BROWN, C::PINK, C::SLATE][index % 8]
    }
}

impl std::fmt::Display for Colour {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "#{:06x}", self.0)
    }
}

/// The largest finite value, or 0.
fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().filter(|value| value.is_finite()).fold(0.0, f64::max)
}

/// `value` as a part of `whole`, from 0 to 1 whatever the input.
fn fraction(value: f64, whole: f64) -> f64 {
    let fraction = value / whole;
    if fraction.is_finite() { fraction.clamp(0.0, 1.0) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MARKUP: &str = "</svg><b>";

    fn every_chart(values: &[f64]) -> [String; 3] {
        let series = || vec![Series::new(MARKUP, Colour::BLUE, values.to_vec())];
        let plot = Plot {
            columns: series(),
            lines: series(),
            strips: series(),
            marks: vec![(0.0, MARKUP.into())],
            ..Plot::new(MARKUP, Axis::Names(vec![MARKUP.into(); values.len()]))
        };
        let rows: Vec<_> = values.iter().map(|&value| Bar::new(MARKUP, value, MARKUP)).collect();
        let names = vec![MARKUP; values.len()];
        let grid = matrix(MARKUP, &[MARKUP], &names, &[values.to_vec()], |_| MARKUP.into());
        [plot.render(), bars(MARKUP, &rows), grid].map(|chart| chart.to_string())
    }

    #[test]
    fn names_stay_text() {
        for chart in every_chart(&[1.0, 2.0]) {
            assert!(!chart.contains("<b>") && chart.contains("&lt;b&gt;"), "{chart}");
        }
    }

    #[test]
    fn odd_values_give_finite_coordinates() {
        for values in [&[][..], &[0.0], &[f64::NAN, -1.0, f64::INFINITY]] {
            for chart in every_chart(values) {
                assert!(!chart.contains("NaN") && !chart.contains("inf"), "{chart}");
            }
        }
    }

    #[test]
    fn bars_are_in_proportion() {
        let chart = bars("", &[Bar::new("a", 8.0, ""), Bar::new("b", 2.0, "")]).to_string();
        assert!(chart.contains("width=\"72.00%\"") && chart.contains("width=\"18.00%\""));
    }
}
