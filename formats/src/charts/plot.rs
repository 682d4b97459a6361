//! Values over a row of equal slots: stacked columns, lines, and strips of shaded cells.

use super::axis::{number, round_up};
use super::{Axis, Colour, fraction, largest};
use crate::page::{Html, escape};

const TOP: f64 = 20.0;
const STRIP_HEIGHT: f64 = 17.0;
const GAP: f64 = 8.0;
const AXIS_HEIGHT: f64 = 20.0;

/// One value a slot. In a line, NaN leaves a gap.
#[derive(Clone, Debug)]
pub struct Series {
    pub name: String,
    pub colour: Colour,
    pub values: Vec<f64>,
}

impl Series {
    pub fn new(name: &str, colour: Colour, values: Vec<f64>) -> Self {
        Self { name: name.into(), colour, values }
    }
}

/// A shaded stretch, in slots.
#[derive(Clone, Debug)]
pub struct Band {
    pub start: f64,
    pub end: f64,
    pub colour: Colour,
}

/// A timeline or a line chart, from 0 upwards. Fill in the parts that are wanted:
///
/// ```
/// use classpulse_formats::charts::{Axis, Colour, Plot, Series};
///
/// let weeks = Axis::Names(vec!["1".into(), "2".into()]);
/// let lines = vec![Series::new("posts", Colour::nth(0), vec![40.0, 25.0])];
/// let chart = Plot { lines, ..Plot::new("Posts by week", weeks) }.render();
/// assert!(chart.as_str().contains("posts"));
/// ```
#[derive(Clone, Debug)]
pub struct Plot {
    /// What a screen reader says.
    pub description: String,
    pub axis: Axis,
    /// Stacked from the bottom up.
    pub columns: Vec<Series>,
    pub lines: Vec<Series>,
    /// Named rows below the plot, darker where the value is higher, all on one scale.
    pub strips: Vec<Series>,
    pub bands: Vec<Band>,
    /// Named vertical rules, at positions in slots.
    pub marks: Vec<(f64, String)>,
    /// The height in pixels of the columns and lines.
    pub height: f64,
    pub legend: bool,
}

impl Plot {
    pub fn new(description: &str, axis: Axis) -> Self {
        Self {
            description: description.into(),
            axis,
            columns: Vec::new(),
            lines: Vec::new(),
            strips: Vec::new(),
            bands: Vec::new(),
            marks: Vec::new(),
            height: 160.0,
            legend: true,
        }
    }

    pub fn render(&self) -> Html {
        let series = self.columns.iter().chain(&self.lines).chain(&self.strips);
        let slots = series.map(|series| series.values.len()).max().unwrap_or(0).max(1);
        let stacks = (0..slots).map(|slot| self.columns.iter().map(|s| value(s, slot)).sum());
        let points = self.lines.iter().flat_map(|line| line.values.iter().copied());
        let highest = largest(stacks.chain(points));
        let step = round_up(highest / 4.0).max(if self.lines.is_empty() { 1.0 } else { 0.0 });
        let steps = (highest / step).ceil().max(1.0);
        let strips = self.strips.len() as f64 * STRIP_HEIGHT;
        let bottom = TOP + self.height + if strips > 0.0 { GAP + strips } else { 0.0 };
        let mut canvas =
            Canvas { plot: self, slots, top: step * steps, bottom, svg: String::new() };
        canvas.grid(step, steps as usize);
        canvas.bands();
        canvas.columns();
        canvas.lines();
        canvas.strips();
        canvas.marks_and_ticks();
        Html(format!(
            "<figure class=\"chart plot{}\"><svg role=\"img\" aria-label=\"{}\" width=\"100%\" \
             height=\"{}\">{}</svg>{}</figure>",
            if self.strips.is_empty() { "" } else { " with-strips" },
            escape(&self.description),
            bottom + AXIS_HEIGHT,
            canvas.svg,
            if self.legend { self.render_legend() } else { String::new() },
        ))
    }

    fn render_legend(&self) -> String {
        let entries = self.columns.iter().chain(&self.lines).map(|Series { name, colour, .. }| {
            format!(
                "<span><svg width=\"10\" height=\"10\"><rect width=\"10\" height=\"10\" rx=\"2\" \
                 fill=\"{colour}\"/></svg>{}</span>",
                escape(name)
            )
        });
        format!("<figcaption class=\"legend\">{}</figcaption>", entries.collect::<String>())
    }
}

fn value(series: &Series, slot: usize) -> f64 {
    largest(series.values.get(slot).copied())
}

struct Canvas<'a> {
    plot: &'a Plot,
    slots: usize,
    /// The value at the top of the vertical axis.
    top: f64,
    bottom: f64,
    svg: String,
}

impl Canvas<'_> {
    fn x(&self, slot: f64) -> String {
        format!("{:.2}%", 100.0 * fraction(slot, self.slots as f64))
    }

    fn y(&self, value: f64) -> f64 {
        TOP + self.plot.height * (1.0 - fraction(value, self.top))
    }

    fn rectangle(&mut self, (start, end): (f64, f64), y: f64, height: f64, paint: &str) {
        let (x, width) = (self.x(start), self.x(end.min(self.slots as f64) - start));
        self.svg += &format!(
            "<rect x=\"{x}\" y=\"{y:.1}\" width=\"{width}\" height=\"{height:.1}\" {paint}/>"
        );
    }

    fn margin_text(&mut self, y: f64, class: &str, text: &str) {
        self.svg += &format!(
            "<text class=\"{class}\" x=\"-8\" y=\"{:.1}\" text-anchor=\"end\">{}</text>",
            y + 4.0,
            escape(text)
        );
    }

    fn grid(&mut self, step: f64, steps: usize) {
        for value in (0..=steps).map(|line| line as f64 * step) {
            let y = self.y(value);
            self.svg +=
                &format!("<line x2=\"100%\" y1=\"{y:.1}\" y2=\"{y:.1}\" stroke=\"#e2e6ec\"/>");
            self.margin_text(y, "scale", &number(value));
        }
    }

    fn bands(&mut self) {
        for Band { start, end, colour } in &self.plot.bands {
            let paint = format!("fill=\"{colour}\"");
            self.rectangle(
                (*start, *end),
                TOP,
                self.bottom - TOP,
                &(paint.clone() + " opacity=\".12\""),
            );
            self.rectangle((*start, *end), TOP - 3.0, 3.0, &paint);
        }
    }

    fn columns(&mut self) {
        for slot in 0..self.slots {
            let mut below = 0.0;
            for series in self.plot.columns.iter().filter(|series| value(series, slot) > 0.0) {
                let above = below + value(series, slot);
                let (y, paint) = (self.y(above), format!("fill=\"{}\"", series.colour));
                self.rectangle(cell(slot), y, self.y(below) - y, &paint);
                below = above;
            }
        }
    }

    fn lines(&mut self) {
        for Series { colour, values, .. } in &self.plot.lines {
            self.svg +=
                &format!("<g stroke=\"{colour}\" stroke-linecap=\"round\" stroke-width=\"2\">");
            for (slot, &value) in values.iter().enumerate().filter(|(_, value)| value.is_finite()) {
                let (x, y) = (self.x(slot as f64 + 0.5), self.y(value));
                self.svg += &format!("<circle cx=\"{x}\" cy=\"{y:.1}\" r=\"1\"/>");
                if let Some(&next) = values.get(slot + 1).filter(|next| next.is_finite()) {
                    let (next_x, next_y) = (self.x(slot as f64 + 1.5), self.y(next));
                    self.svg += &format!(
                        "<line x1=\"{x}\" y1=\"{y:.1}\" x2=\"{next_x}\" y2=\"{next_y:.1}\"/>"
                    );
                }
            }
            self.svg += "</g>";
        }
    }

    fn strips(&mut self) {
        // With a floor under the scale, a single stray count does not look like a peak.
        let values = self.plot.strips.iter().flat_map(|strip| strip.values.iter().copied());
        let highest = largest(values);
        let darkest = if highest >= 1.0 { highest.max(4.0) } else { 1.0 };
        for (row, strip) in self.plot.strips.iter().enumerate() {
            let y = TOP + self.plot.height + GAP + row as f64 * STRIP_HEIGHT;
            let height = STRIP_HEIGHT - 3.0;
            self.margin_text(y + height / 2.0, "strip", &strip.name);
            self.rectangle((0.0, self.slots as f64), y, height, "fill=\"#55657e\" opacity=\".06\"");
            for slot in (0..self.slots).filter(|&slot| value(strip, slot) > 0.0) {
                let opacity = 0.12 + 0.88 * fraction(value(strip, slot), darkest);
                let paint = format!("fill=\"{}\" opacity=\"{opacity:.2}\"", strip.colour);
                self.rectangle(cell(slot), y, height, &paint);
            }
        }
    }

    fn marks_and_ticks(&mut self) {
        let (bottom, marks) = (self.bottom, &self.plot.marks);
        for (index, (slot, name)) in marks.iter().enumerate() {
            // The inner viewport cuts a long name off where the next one starts.
            let next = marks.get(index + 1).map_or(self.slots as f64, |mark| mark.0);
            let (x, width, name) = (self.x(*slot), self.x(next - slot), escape(name));
            self.svg += &format!(
                "<line x1=\"{x}\" x2=\"{x}\" y2=\"{bottom}\" stroke=\"#55657e\" stroke-dasharray=\"3 3\"/>\
                 <svg class=\"mark\" x=\"{x}\" width=\"{width}\" height=\"16\">\
                 <text x=\"4\" y=\"12\">{name}</text></svg>"
            );
        }
        for (index, (slot, text)) in self.plot.axis.ticks(self.slots).into_iter().enumerate() {
            self.svg += &format!(
                "<text class=\"{}\" x=\"{}\" y=\"{}\" text-anchor=\"middle\">{}</text>",
                if index % 2 == 1 { "minor" } else { "major" },
                self.x(slot),
                bottom + 15.0,
                escape(&text)
            );
        }
    }
}

fn cell(slot: usize) -> (f64, f64) {
    (slot as f64 + 0.07, slot as f64 + 0.93)
}
