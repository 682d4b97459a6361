//! The one training loop: batches, schedule, early stopping and resumption.

mod loss;
pub(crate) mod optimizer;
mod state;

pub use loss::Loss;
pub(crate) use loss::Target;
pub use state::Epoch;

use crate::compute::Learning;
use crate::network::{Network, Noise, Weights, predict};
use crate::{Progress, fingerprint};
use anyhow::{Result, ensure};
use classpulse_quantize::checkpoint::Tensors;
use classpulse_quantize::examples::Truth;
use classpulse_quantize::metrics::{Metrics, Prediction};
use fastrand::Rng;
use loss::Objective;
use optimizer::Optimizer;
use serde::Serialize;
use state::{Position, State};
use std::path::Path;
use std::time::{Duration, Instant};

/// A killed run loses at most this much work.
const SAVE_EVERY: Duration = Duration::from_secs(60);

/// How to train.
#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    /// The most passes over the data; the learning rate falls to zero over them.
    pub epochs: usize,
    /// Training stops after this many passes without a better validation score.
    pub patience: usize,
    /// Messages in a step; `None` chooses by the size of the data.
    pub batch: Option<usize>,
    pub learning_rate: f32,
    pub weight_decay: f32,
    pub dropout: f32,
    pub token_dropout: f32,
    pub loss: Loss,
    pub seed: u64,
}

/// Token ids with what to learn from them, and held-out ones to stop on.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Lessons {
    pub training: Vec<(Vec<u32>, Target)>,
    pub validation: Vec<Vec<u32>>,
    pub truths: Vec<Truth>,
}

pub(crate) struct Fitted {
    /// The weights of the best epoch.
    pub tensors: Tensors,
    pub epochs: Vec<Epoch>,
}

/// Trains `network` from `initial`, or from the state in `state_path` if an earlier run left one.
pub(crate) fn fit<L: Learning>(
    network: &impl Network,
    initial: Tensors,
    lessons: &Lessons,
    plan: &Plan,
    state_path: Option<&Path>,
    progress: &dyn Progress,
) -> Result<Fitted> {
    let pieces: Vec<(&[u32], &Target)> = lessons
        .training
        .iter()
        .flat_map(|(ids, target)| network.pieces(ids).map(move |piece| (piece, target)))
        .collect();
    let objective = Objective::new(
        plan.loss,
        network.heads().labels.len(),
        pieces.iter().map(|&(_, target)| target),
    );
    let batch_size = plan.batch.unwrap_or((pieces.len() / 150).clamp(8, 256));
    let epoch_steps = pieces.len().div_ceil(batch_size);
    let total_steps = plan.epochs * epoch_steps;

    let shapes: Vec<_> = initial.iter().map(|(name, tensor)| (name, tensor.shape())).collect();
    let fingerprint = fingerprint(&(plan, lessons, shapes));
    let resumed = state_path.map(|path| State::load(path, &fingerprint)).transpose()?.flatten();
    let State { mut position, tensors: [weights, mut best, means, squares] } = resumed
        .unwrap_or_else(|| {
            let learning = initial.iter().filter(|(name, _)| !network.is_frozen(name));
            let zeros: Tensors =
                learning.map(|(name, tensor)| (name.clone(), tensor * 0.0)).collect();
            State {
                position: Position { fingerprint, ..Position::default() },
                tensors: [initial, Tensors::new(), zeros.clone(), zeros],
            }
        });
    let moments = [means, squares].map(|moments| Weights::upload(&moments));
    let mut optimizer =
        Optimizer { weights: Weights::upload(&weights), moments, steps_done: position.steps_done };
    drop(weights);

    progress.start("training", total_steps);
    if position.steps_done > 0 {
        progress.note(&format!("resuming at step {} of {total_steps}", position.steps_done));
        progress.advance(position.steps_done);
    }
    let mut saved_at = Instant::now();
    let mut save = |position: &Position,
                    optimizer: &Optimizer<L::InnerBackend>,
                    best: &Tensors,
                    epoch_ended: bool| {
        let Some(path) = state_path.filter(|_| epoch_ended || saved_at.elapsed() > SAVE_EVERY)
        else {
            return Ok(());
        };
        let [means, squares] = optimizer.moments.each_ref().map(Weights::download);
        saved_at = Instant::now();
        State {
            position: position.clone(),
            tensors: [optimizer.weights.download(), best.clone(), means, squares],
        }
        .save(path)
    };

    while position.epochs.len() < plan.epochs && epochs_since_best(&position.epochs) < plan.patience
    {
        let (started, epoch) = (Instant::now(), position.epochs.len());
        let batches =
            batches(&pieces, batch_size, network.piece_tokens().is_some(), rng(plan.seed, !epoch));
        let remaining = &batches[position.steps_done - epoch * epoch_steps..];
        for batch in remaining {
            let (messages, targets): (Vec<_>, Vec<_>) =
                batch.iter().map(|&piece| pieces[piece]).unzip();
            let mut noise = Noise {
                rng: rng(plan.seed, position.steps_done),
                dropout: plan.dropout,
                token_dropout: plan.token_dropout,
            };
            let learning_rate = plan.learning_rate * schedule(position.steps_done, total_steps);
            let loss = optimizer.step::<L>(learning_rate, plan.weight_decay, |weights| {
                objective.evaluate(network.logits(weights, &messages, &mut noise), &targets)
            });
            ensure!(loss.is_finite(), "training diverged; try a lower --learning-rate");
            (position.steps_done, position.epoch_loss) =
                (optimizer.steps_done, position.epoch_loss + loss);
            progress.advance(1);
            save(&position, &optimizer, &best, false)?;
        }
        let rate =
            remaining.iter().map(Vec::len).sum::<usize>() as f32 / started.elapsed().as_secs_f32();

        let predictions = Prediction::uncalibrated(
            network.heads(),
            &predict(network, &optimizer.weights, &lessons.validation),
        );
        let Metrics { accuracy, macro_f1, signals_macro_f1, .. } =
            Metrics::new(network.heads(), &lessons.truths, &predictions);
        let loss = std::mem::take(&mut position.epoch_loss) / epoch_steps as f32;
        position.epochs.push(Epoch { loss, accuracy, macro_f1, signals_macro_f1 });
        if epochs_since_best(&position.epochs) == 0 {
            best = optimizer.weights.download();
        }
        save(&position, &optimizer, &best, true)?;
        let signals = signals_macro_f1.map(|f1| format!(", signals {f1:.4}")).unwrap_or_default();
        progress.note(&format!(
            "epoch {}: loss {loss:.4}; validation accuracy {accuracy:.4}, macro-F1 {macro_f1:.4}{signals}; {rate:.0} samples a second",
            epoch + 1
        ));
    }
    Ok(Fitted { tensors: best, epochs: position.epochs })
}

/// Of equal epochs the later is better, since it has trained longer.
fn epochs_since_best(epochs: &[Epoch]) -> usize {
    let best = epochs.iter().enumerate().max_by(|a, b| a.1.merit().total_cmp(&b.1.merit()));
    best.map_or(0, |(index, _)| epochs.len() - 1 - index)
}

/// A short rise, then a straight fall to zero.
pub(crate) fn schedule(step: usize, total_steps: usize) -> f32 {
    let rise = (step + 1) as f32 / (total_steps / 25 + 1) as f32;
    rise.min(1.0 - step as f32 / total_steps as f32)
}

/// An independent generator for each `stream`, so that a resumed run draws what the first would.
pub(crate) fn rng(seed: u64, stream: usize) -> Rng {
    Rng::with_seed(Rng::with_seed(seed).u64(..) ^ Rng::with_seed(stream as u64).fork().u64(..))
}

fn batches(
    pieces: &[(&[u32], &Target)],
    size: usize,
    by_length: bool,
    mut rng: Rng,
) -> Vec<Vec<usize>> {
    /// Sorting within this many batches evens their lengths, and still leaves them random.
    const SORTED_TOGETHER: usize = 16;
    let mut order: Vec<usize> = (0..pieces.len()).collect();
    rng.shuffle(&mut order);
    if by_length {
        order
            .chunks_mut(size * SORTED_TOGETHER)
            .for_each(|group| group.sort_by_key(|&piece| pieces[piece].0.len()));
    }
    let mut batches: Vec<Vec<usize>> = order.chunks(size).map(<[usize]>::to_vec).collect();
    rng.shuffle(&mut batches);
    batches
}
