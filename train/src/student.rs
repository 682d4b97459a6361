//! Trains a device model on labels, and on what teachers say of unlabelled text.

use crate::data::Data;
use crate::design::Design;
use crate::device::{Inference, on_device};
use crate::fit::{Epoch, Lessons, Plan, Target, fit};
use crate::network::{Weights, initial_tensors, predict};
use crate::output::Output;
use crate::teacher::Faculty;
use crate::{Device, Progress};
use anyhow::Result;
use classpulse_quantize::checkpoint::Checkpoint;
use ndarray::Array2;
use std::path::Path;

/// Everything about a device model's training but its data.
#[derive(Clone, Copy)]
pub struct Student<'a> {
    pub design: &'a Design,
    pub plan: &'a Plan,
    pub faculty: &'a Faculty,
    pub device: Device,
    pub progress: &'a dyn Progress,
}

impl Student<'_> {
    /// The whole of `classpulse-host train`.
    pub fn train(self, data: &Data, output: Output) -> Result<()> {
        let targets = self.targets(data)?;
        let taught = targets.len() - data.training.len();
        if taught < data.unlabelled.len() {
            let unused = data.unlabelled.len() - taught;
            self.progress
                .note(&format!("{unused} unlabelled texts have no --teacher, and are not used"));
        }
        let (labelled, held_out) = (data.training.len(), data.validation.len());
        self.progress.note(&format!(
            "{labelled} labelled, {taught} taught and {held_out} held-out messages"
        ));
        let (checkpoint, epochs) =
            self.fit(data, &targets, &output.unfinished("student.safetensors"))?;
        output.write("history.json", &serde_json::to_vec_pretty(&epochs)?)?;
        output.finish(&checkpoint, data, targets.iter().map(|&(text, _)| text))
    }

    /// What to learn of each labelled text, then of each unlabelled one that has a teacher.
    fn targets(self, data: &Data) -> Result<Vec<(&str, Target)>> {
        let labelled = data.training.texts();
        let truths = data.training.truths.iter().map(|&truth| Target::of_truth(truth, &data.heads));
        let mut targets: Vec<_> = labelled.iter().copied().zip(truths).collect();

        let softened = if self.faculty.share > 0.0 { labelled } else { Vec::new() };
        let unlabelled = data.unlabelled.iter().map(String::as_str);
        let asked: Vec<&str> = softened.iter().copied().chain(unlabelled.clone()).collect();
        let mut opinions = self.faculty.targets(&asked, data, self.device, self.progress)?;
        let of_unlabelled = opinions.split_off(softened.len());
        for (opinion, (_, target)) in opinions.iter().zip(&mut targets) {
            opinion.iter().for_each(|opinion| target.blend(opinion, self.faculty.share));
        }
        targets.extend(
            unlabelled.zip(of_unlabelled).filter_map(|(text, opinion)| Some((text, opinion?))),
        );
        Ok(targets)
    }

    fn fit(
        self,
        data: &Data,
        targets: &[(&str, Target)],
        state: &Path,
    ) -> Result<(Checkpoint, Vec<Epoch>)> {
        let Data { heads, validation, .. } = data;
        let blank =
            self.design.build(heads, &targets.iter().map(|&(text, _)| text).collect::<Vec<_>>())?;
        let Checkpoint { config, vocabulary, .. } = &blank;
        let lessons = Lessons {
            training: targets
                .iter()
                .map(|(text, target)| (vocabulary.encode(text), target.clone()))
                .collect(),
            validation: validation.texts().iter().map(|text| vocabulary.encode(text)).collect(),
            truths: validation.truths.clone(),
        };
        let mut initial =
            initial_tensors(config.tensor_shapes(vocabulary.size()), heads, self.plan.seed);
        if let Some(embedding) = initial.get_mut("embedding.weight") {
            self.faculty.add_embeddings(&blank, embedding, self.progress)?;
        }
        let fitted = on_device!(self.device, L => fit::<L>(config, initial, &lessons, self.plan, Some(state), self.progress))?;
        Ok((Checkpoint { tensors: fitted.tensors, ..blank }, fitted.epochs))
    }
}

/// A checkpoint's float logits, [texts, outputs].
pub fn logits(checkpoint: &Checkpoint, texts: &[&str], device: Device) -> Array2<f32> {
    let messages: Vec<_> = texts.iter().map(|text| checkpoint.vocabulary.encode(text)).collect();
    on_device!(device, L => predict(&checkpoint.config, &Weights::<Inference<L>>::upload(&checkpoint.tensors), &messages))
}
