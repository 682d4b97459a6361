//! Fits probabilities and thresholds to held-out messages.
//!
//! Both fits lean toward leaving the model alone, so that a small validation set does no harm.

use crate::examples::Truth;
use classpulse_engine::kernels::float::{sigmoid, softmax};
use ndarray::{Array2, Axis, aview1, s};

/// A correction of the labels' logits: `factor` × logit + offset.
pub struct LabelFit {
    /// One over the temperature.
    pub factor: f32,
    /// They undo a training set whose labels are rarer or commoner than the real ones.
    pub offsets: Vec<f32>,
}

impl LabelFit {
    /// The correction that makes the true labels likeliest.
    pub fn new(logits: &Array2<f32>, labels: usize, truths: &[Truth]) -> Self {
        const ROUNDS: usize = 16;
        /// As if each label had this many more messages that fit as they are.
        const CAUTION: f32 = 10.0;
        let probabilities = |factor: f32, offsets: &[f32]| {
            let mut scaled = logits.slice(s![.., ..labels]).as_standard_layout().into_owned()
                * factor
                + aview1(offsets);
            scaled.outer_iter_mut().filter_map(|row| row.into_slice()).for_each(softmax);
            scaled
        };
        let fit_factor = |offsets: &[f32]| {
            let cost = |log_factor: f32| {
                let found = probabilities(log_factor.exp(), offsets);
                let surprise = found
                    .outer_iter()
                    .zip(truths)
                    .map(|(row, truth)| -row[truth.label].max(1e-9).ln());
                surprise.sum::<f32>() + 2.0 * log_factor * log_factor
            };
            cheapest(2.0, cost).exp()
        };
        let mut offsets = vec![0.0; labels];
        let mut factor = fit_factor(&offsets);
        for round in 1..=ROUNDS {
            let expected = probabilities(factor, &offsets).sum_axis(Axis(0));
            for (label, offset) in offsets.iter_mut().enumerate() {
                let found = truths.iter().filter(|truth| truth.label == label).count() as f32;
                *offset += ((found + CAUTION) / (expected[label] + CAUTION * offset.exp())).ln();
            }
            // The factor's search is the slow part.
            if round % 4 == 0 {
                factor = fit_factor(&offsets);
            }
        }
        Self { factor, offsets }
    }
}

/// For each signal, the logit above which it should fire for the best F1.
///
/// A message near the threshold counts in part on both sides, which smooths out chance gaps.
pub fn signal_thresholds(logits: &Array2<f32>, labels: usize, truths: &[Truth]) -> Vec<f32> {
    const SHARPNESS: f32 = 4.0;
    let threshold = |bit: usize| {
        let known = logits.column(labels + bit).into_iter().zip(truths);
        let known: Vec<(f32, f32)> = known
            .filter_map(|(&logit, truth)| Some((logit, (truth.signals? >> bit & 1) as f32)))
            .collect();
        let support: f32 = known.iter().map(|(_, present)| present).sum();
        let cost = |threshold: f32| {
            let fired = known
                .iter()
                .map(|(logit, present)| (sigmoid(SHARPNESS * (logit - threshold)), present));
            let (hits, predicted) = fired.fold((0.0, 0.0), |(hits, all), (fired, present)| {
                (hits + fired * present, all + fired)
            });
            threshold * threshold / (support + 1.0) - 2.0 * hits / (support + predicted + 1e-6)
        };
        cheapest(4.0, cost)
    };
    (0..logits.ncols() - labels).map(threshold).collect()
}

/// Searches from `-reach` to `reach`.
fn cheapest(reach: f32, cost: impl Fn(f32) -> f32) -> f32 {
    let costs =
        (-100..=100).map(|step| step as f32 * reach / 100.0).map(|value| (cost(value), value));
    costs.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, value)| value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overconfidence_and_shifts_are_undone() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut logits = Array2::zeros((2000, 4));
        let mut truths = Vec::new();
        for mut row in logits.outer_iter_mut() {
            let (odds, present) = (rng.f32() * 6.0 - 3.0, rng.bool());
            row[1] = 3.0 * (odds - 1.0);
            row[2] = if present { -1.0 } else { -3.0 } + rng.f32() - 0.5;
            row[3] = -6.0;
            truths.push(Truth {
                label: usize::from(rng.f32() < sigmoid(odds)),
                signals: Some(present.into()),
            });
        }
        let LabelFit { factor, offsets } = LabelFit::new(&logits, 2, &truths);
        assert!((factor - 1.0 / 3.0).abs() < 0.04, "{factor}");
        assert!((offsets[1] - offsets[0] - 1.0).abs() < 0.25, "{offsets:?}");
        let thresholds = signal_thresholds(&logits, 2, &truths);
        assert!((-2.5..-1.5).contains(&thresholds[0]), "{thresholds:?}");
        assert_eq!(thresholds[1], 0.0, "a signal that never occurs keeps the plain threshold");
    }
}
