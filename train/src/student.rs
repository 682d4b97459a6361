//! Trains a device model on labels, and on what teachers say of unlabelled text.

use crate::data::Data;
use crate::design::Design;
use crate::device::{Inference, on_device};
use crate::fit::{Epoch, Lessons, Plan, Target, fit};
use crate::network::{Weights, initial_tensors, predict};
use crate::output::Output;
use crate::teacher::Faculty;
use crate::{Device, Progress};
use anyhow::{Result, ensure};
use classpulse_quantize::checkpoint::Checkpoint;
use ndarray::Array2;
use std::path::Path;

/// A token of a labelled message counts this many times in the choice of the vocabulary.
const LABELLED_WEIGHT: u64 = 2;

/// Everything about a device model's training but its data.
#[derive(Clone, Copy)]
pub struct Student<'a> {
    pub design: &'a Design,
    pub plan: &'a Plan,
    pub device: Device,
    pub progress: &'a dyn Progress,
}

impl Student<'_> {
    /// The whole of `classpulse-host train`.
    pub fn train(self, data: &Data, faculty: &Faculty, output: Output) -> Result<()> {
        ensure!(
            faculty.teachers.is_empty() || !data.unlabelled.is_empty(),
            "a teacher needs text to label; give some with --unlabelled"
        );
        let targets = faculty.targets(data, self.device, self.progress)?;
        let taught: Vec<(&str, Target)> = data
            .unlabelled
            .iter()
            .zip(targets)
            .filter_map(|(text, target)| Some((&**text, target?)))
            .collect();
        if taught.len() < data.unlabelled.len() {
            self.progress.note(&format!(
                "{} unlabelled texts have no --teacher, and are not used",
                data.unlabelled.len() - taught.len()
            ));
        }
        let (checkpoint, epochs) =
            self.fit(data, &taught, &output.unfinished("student.safetensors"))?;
        output.write("history.json", &serde_json::to_vec_pretty(&epochs)?)?;
        output.finish(
            &checkpoint,
            data,
            data.training.texts().into_iter().chain(taught.iter().map(|&(text, _)| text)),
        )
    }

    /// Trains on `data`'s labels and on the `taught` texts.
    pub(crate) fn fit(
        self,
        data: &Data,
        taught: &[(&str, Target)],
        state: &Path,
    ) -> Result<(Checkpoint, Vec<Epoch>)> {
        let Data { heads, training, validation, .. } = data;
        let labelled = training.texts().into_iter().map(|text| (text, LABELLED_WEIGHT));
        let texts: Vec<(&str, u64)> =
            labelled.chain(taught.iter().map(|&(text, _)| (text, 1))).collect();
        let Checkpoint { config, vocabulary, .. } = self.design.build(heads, &texts)?;
        self.progress.note(&format!(
            "{} labelled, {} taught and {} held-out messages; {} tokens",
            training.len(),
            taught.len(),
            validation.len(),
            vocabulary.size()
        ));

        let truths = training.truths.iter().map(|&truth| Target::of_truth(truth, heads));
        let targets = truths.chain(taught.iter().map(|(_, target)| target.clone()));
        let lessons = Lessons {
            training: texts.iter().map(|(text, _)| vocabulary.encode(text)).zip(targets).collect(),
            validation: validation.texts().iter().map(|text| vocabulary.encode(text)).collect(),
            truths: validation.truths.clone(),
        };
        let initial =
            initial_tensors(config.tensor_shapes(vocabulary.size()), heads, self.plan.seed);
        let fitted = on_device!(self.device, L => fit::<L>(&config, initial, &lessons, self.plan, Some(state), self.progress))?;
        Ok((Checkpoint { config, vocabulary, tensors: fitted.tensors }, fitted.epochs))
    }
}

/// A checkpoint's float logits, [texts, outputs].
pub fn logits(checkpoint: &Checkpoint, texts: &[&str], device: Device) -> Array2<f32> {
    let messages: Vec<_> = texts.iter().map(|text| checkpoint.vocabulary.encode(text)).collect();
    on_device!(device, L => predict(&checkpoint.config, &Weights::<Inference<L>>::upload(&checkpoint.tensors), &messages))
}
