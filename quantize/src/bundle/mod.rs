//! Builds `.cpm` bundles.

mod layers;
mod network;
mod writer;

pub use network::bytes_per_token;

use crate::checkpoint::Checkpoint;
use crate::lexicon::Entries;
use anyhow::Result;
use classpulse_engine::bundle::{AlignedBytes, Architecture, Header, SelfTest};
use classpulse_engine::{Bundle, Kernel, Scorer};
use writer::Writer;

/// Ours, so that no user's text ends up in a bundle. They cover every path of the tokenizer.
const SELF_TEST_TEXTS: [&str; 4] = [
    "老師講得真清楚，謝謝！",
    "太快了，这一步为什么要转置啊？？？？前面的也还没有抄完，能不能回到上一页再讲一遍",
    "Sorry, I can't hear anything: the microphone's disconnected 😭",
    "6",
];

/// The emotion lexicon gets at most one part in this many of a size limit.
const LEXICON_SHARE: usize = 6;

/// What a bundle holds beside the checkpoint.
pub struct Extras<'a> {
    pub name: &'a str,
    /// The logit above which each signal fires.
    pub thresholds: &'a [f32],
    pub lexicon: &'a Entries,
}

/// Folds and quantizes `checkpoint`.
pub fn build(checkpoint: &Checkpoint, extras: &Extras) -> Result<AlignedBytes> {
    with_writer(checkpoint, extras, network::architecture(&checkpoint.config.sizes), |writer| {
        network::add(writer, checkpoint);
        let untested = writer.finish()?;
        let mut scorer =
            Scorer::on_heap(Bundle::parse_without_checksum(&untested)?, Kernel::PORTABLE)?;
        writer.header.self_tests.extend(SELF_TEST_TEXTS.map(|text| {
            let verdict = scorer.score(text);
            let (label, probability) = (verdict.label as u16, verdict.probabilities[verdict.label]);
            SelfTest { text, label, probability, signals: verdict.signals }
        }));
        writer.finish()
    })
}

/// A bundle with everything but the network, for an ONNX file to carry.
pub fn build_external(checkpoint: &Checkpoint, extras: &Extras) -> Result<AlignedBytes> {
    let sizes = &checkpoint.config.sizes;
    let piece_tokens = if sizes.arch.is_recurrent() { sizes.piece_tokens as u16 } else { 0 };
    with_writer(checkpoint, extras, Architecture::External { piece_tokens }, |writer| {
        writer.finish()
    })
}

/// A copy of `bundle` whose emotion lexicon has been through `change`.
pub fn change_lexicon(
    bundle: &Bundle,
    change: impl FnOnce(&mut Entries) -> Result<()>,
) -> Result<AlignedBytes> {
    let mut writer = Writer::copy_of(bundle)?;
    let mut lexicon = Entries::from_table(writer.get("lexicon", "table"))?;
    change(&mut lexicon)?;
    writer.set("lexicon", "table", &lexicon.compile(&bundle.tokenizer().folding, None));
    writer.finish()
}

fn with_writer(
    checkpoint: &Checkpoint,
    extras: &Extras,
    architecture: Architecture,
    finish: impl FnOnce(&mut Writer) -> Result<AlignedBytes>,
) -> Result<AlignedBytes> {
    let Checkpoint { config, vocabulary, .. } = checkpoint;
    let (labels, signals) = (config.heads.labels.join("\n"), config.heads.signals.join("\n"));
    let mut writer = Writer::new(Header {
        name: extras.name,
        labels: &labels,
        signals: &signals,
        vocabulary_size: vocabulary.size() as u16,
        architecture,
        self_tests: Default::default(),
        tables: Default::default(),
    });
    writer.set("signals", "thresholds", extras.thresholds);
    writer.set("folding", "table", &vocabulary.folding);
    writer.set("characters", "ids", &vocabulary.characters);
    writer.set("pieces", "keys", &vocabulary.piece_keys);
    writer.set("pieces", "ids", &vocabulary.piece_ids);
    let lexicon_limit = config.max_size.map(|size| size / LEXICON_SHARE);
    writer.set(
        "lexicon",
        "table",
        &extras.lexicon.compile(&vocabulary.tokenizer().folding, lexicon_limit),
    );
    finish(&mut writer)
}
