use super::{ClassScores, Metrics, Prediction, macro_f1_interval};
use crate::checkpoint::Heads;
use crate::examples::Truth;
use classpulse_formats::output::printable;
use serde::Serialize;
use std::fmt;
use unicode_width::UnicodeWidthStr;

/// All that `evaluate` reports. It prints as tables.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    #[serde(flatten)]
    pub metrics: Metrics,
    /// The 95% bootstrap interval of the labels' macro-F1.
    pub macro_f1_interval: [f64; 2],
}

impl Evaluation {
    pub fn new(heads: &Heads, truths: &[Truth], predictions: &[Prediction]) -> Self {
        Self {
            metrics: Metrics::new(heads, truths, predictions),
            macro_f1_interval: macro_f1_interval(heads, truths, predictions),
        }
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (metrics, [low, high]) = (&self.metrics, self.macro_f1_interval);
        writeln!(out, "messages           {}", metrics.messages)?;
        writeln!(out, "accuracy           {:.4}", metrics.accuracy)?;
        writeln!(
            out,
            "macro-F1           {:.4} (95% interval {low:.4} to {high:.4})",
            metrics.macro_f1
        )?;
        writeln!(out, "calibration error  {:.4}", metrics.calibration_error)?;
        if let Some(signals) = metrics.signals_macro_f1 {
            writeln!(out, "signals macro-F1   {signals:.4}")?;
        }
        write_classes(out, "label", &metrics.labels)?;
        let names = || metrics.labels.iter().map(|label| label.name.clone());
        let header = ["true \\ predicted".to_owned()].into_iter().chain(names()).collect();
        let rows = names().zip(&metrics.confusion).map(|(name, counts)| {
            [name].into_iter().chain(counts.iter().map(usize::to_string)).collect()
        });
        write_table(out, [header].into_iter().chain(rows).collect())?;
        if metrics.signals.is_empty() {
            Ok(())
        } else {
            write_classes(out, "signal", &metrics.signals)
        }
    }
}

fn write_classes(out: &mut fmt::Formatter, kind: &str, classes: &[ClassScores]) -> fmt::Result {
    let header = [kind, "precision", "recall", "F1", "messages"].map(str::to_owned).into();
    let rows = classes.iter().map(|class| {
        let [precision, recall, f1] =
            [class.precision, class.recall, class.f1].map(|figure| format!("{figure:.4}"));
        vec![class.name.clone(), precision, recall, f1, class.support.to_string()]
    });
    write_table(out, [header].into_iter().chain(rows).collect())
}

/// Aligns the first column to the left and the others to the right.
fn write_table(out: &mut fmt::Formatter, rows: Vec<Vec<String>>) -> fmt::Result {
    let width = |cell: &str| printable(cell).width();
    let widths: Vec<usize> = (0..rows[0].len())
        .map(|column| rows.iter().map(|row| width(&row[column])).max().unwrap_or(0))
        .collect();
    writeln!(out)?;
    for row in &rows {
        for (column, cell) in row.iter().enumerate() {
            let (padding, cell) = (" ".repeat(widths[column] - width(cell)), printable(cell));
            if column == 0 {
                write!(out, "{cell}{padding}")?
            } else {
                write!(out, "  {padding}{cell}")?
            }
        }
        writeln!(out)?;
    }
    Ok(())
}
