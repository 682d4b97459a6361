//! The groups of flags that several commands share.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use classpulse_formats::ReadOptions;
use classpulse_quantize::checkpoint::{Arch, Sizes};
use classpulse_train::{Design, Device, DeviceChoice, Files, Loss, Output, Plan, Preset};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

/// A parser for a flag whose values are the given names.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).map(|given| {
        choices.iter().find(|(name, _)| *name == given).expect("clap checked the name").1
    })
}

/// Parses a number from 0 up to, but not including, 1.
pub fn share(given: &str) -> Result<f32, &'static str> {
    given
        .parse()
        .ok()
        .filter(|share| (0.0..1.0).contains(share))
        .ok_or("it must be at least 0, and less than 1")
}

/// Parses a finite number that is not negative.
pub fn amount(given: &str) -> Result<f32, &'static str> {
    given
        .parse()
        .ok()
        .filter(|amount| (0.0..f32::INFINITY).contains(amount))
        .ok_or("it must be a number, and not negative")
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading labelled files")]
pub struct Columns {
    /// The column of the messages, by name or number
    #[arg(long, value_name = "NAME")]
    text_column: Option<String>,
    /// The column of the labels, by name or number
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// The files' encoding, such as gb18030 [default: detected]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl Columns {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            text_column: self.text_column.clone(),
            label_column: self.label_column.clone(),
            encoding: self.encoding.clone(),
            ..ReadOptions::default()
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Hardware")]
pub struct Hardware {
    /// Where to compute; auto takes a GPU if this build has one that works
    #[arg(long, default_value = "auto", value_parser = one_of(&[("auto", DeviceChoice::Auto), ("cpu", DeviceChoice::Cpu), ("gpu", DeviceChoice::Gpu)]))]
    device: DeviceChoice,
    /// CPU threads [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl Hardware {
    pub fn start(&self) -> Result<Device> {
        let threads = self.threads.map_or(0, NonZeroUsize::get);
        rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
        Device::choose(self.device)
    }
}

#[derive(clap::Args)]
pub struct Sources {
    /// Labelled messages, with the columns text, label and optionally signals; may be repeated
    #[arg(long, value_name = "FILE", required = true)]
    train: Vec<PathBuf>,
    /// Messages without labels, in any format that `classpulse score` reads; may be repeated
    #[arg(long, value_name = "FILE")]
    unlabelled: Vec<PathBuf>,
    /// Labelled messages to stop and calibrate on [default: a share of the training files]
    #[arg(long, value_name = "FILE")]
    validation: Option<PathBuf>,
    /// That share, of at most 5,000 messages
    #[arg(long, value_name = "SHARE", default_value_t = 0.1, value_parser = share, conflicts_with = "validation")]
    validation_share: f32,
    /// The checkpoint's folder. Repeating a command that was killed resumes it
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Overwrite the checkpoint in the folder, or start an unfinished run anew
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    columns: Columns,
}

impl Sources {
    pub fn files(&self) -> Files {
        Files {
            training: self.train.clone(),
            validation: self.validation.clone(),
            validation_share: self.validation_share,
            unlabelled: self.unlabelled.clone(),
            options: self.columns.options(),
        }
    }

    pub fn claim_output(&self) -> Result<Output> {
        let inputs = self.train.iter().chain(&self.unlabelled).chain(&self.validation);
        Output::claim(
            &self.output,
            self.force,
            &inputs.map(PathBuf::as_path).collect::<Vec<&Path>>(),
        )
    }

    pub fn print_next_step(&self) {
        eprintln!(
            "done; make a bundle with: classpulse-host export {} -o model.cpm",
            self.output.display()
        );
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "The network (sizes default to the preset's)")]
pub struct Network {
    #[arg(long, default_value = "cnn", value_parser = one_of(&[("cnn", Arch::Cnn), ("han", Arch::Han), ("lstm", Arch::Lstm), ("lstm-attention", Arch::LstmAttention)]))]
    arch: Arch,
    /// Sizes for a device, or the published ones
    #[arg(long, default_value = "device", value_parser = one_of(&[("device", Preset::Device), ("paper", Preset::Paper)]))]
    preset: Preset,
    /// Shrink the model until its bundle fits, such as 8MB or 450KB
    #[arg(long, value_name = "SIZE", value_parser = |given: &str| parse_size::parse_size(given))]
    max_size: Option<u64>,
    /// The most tokens
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(100..))]
    vocabulary: Option<u16>,
    /// The embedding's width, which costs nothing on the device
    #[arg(long, value_name = "N")]
    embedding: Option<usize>,
    /// The convolutions' widths, such as 1,2,3
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    windows: Option<Vec<usize>>,
    /// Filters of each width
    #[arg(long, value_name = "N")]
    filters: Option<usize>,
    /// Units of the CNN's hidden layer; 0 for none
    #[arg(long, value_name = "N")]
    hidden: Option<usize>,
    /// Units of each LSTM layer
    #[arg(long, value_name = "N")]
    units: Option<usize>,
    /// A recurrent network scores longer texts in pieces of this many tokens
    #[arg(long, value_name = "N")]
    piece_tokens: Option<usize>,
}

impl Network {
    pub fn design(&self) -> Result<Design> {
        let Design { sizes, vocabulary, .. } = Design::new(self.arch, self.preset);
        let sizes = Sizes {
            arch: self.arch,
            embedding: self.embedding.unwrap_or(sizes.embedding),
            windows: self.windows.clone().unwrap_or(sizes.windows),
            filters: self.filters.unwrap_or(sizes.filters),
            hidden: self.hidden.unwrap_or(sizes.hidden),
            units: self.units.unwrap_or(sizes.units),
            piece_tokens: self.piece_tokens.unwrap_or(sizes.piece_tokens),
        };
        sizes.check()?;
        let max_size = self.max_size.map(|size| size.try_into().unwrap_or(usize::MAX));
        Ok(Design { sizes, vocabulary: self.vocabulary.map_or(vocabulary, usize::from), max_size })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Learning")]
pub struct Learning {
    /// The most passes over the data
    #[arg(long, value_name = "N", default_value = "10")]
    epochs: NonZeroUsize,
    /// Stop after this many passes without a better validation score
    #[arg(long, value_name = "N", default_value = "5")]
    patience: NonZeroUsize,
    /// Messages in a step [default: from 8 to 256, by the size of the data]
    #[arg(long, value_name = "N")]
    batch: Option<NonZeroUsize>,
    #[arg(long, value_name = "RATE", default_value_t = 0.003, value_parser = amount)]
    learning_rate: f32,
    #[arg(long, value_name = "RATE", default_value_t = 0.1, value_parser = amount)]
    weight_decay: f32,
    /// The share of features dropped at each step; embeddings lose half as much
    #[arg(long, value_name = "SHARE", default_value_t = 0.4, value_parser = share)]
    dropout: f32,
    /// The share of tokens hidden at each step
    #[arg(long, value_name = "SHARE", default_value_t = 0.05, value_parser = share)]
    token_dropout: f32,
    #[arg(long, default_value = "cross-entropy", value_parser = ["cross-entropy", "focal"])]
    loss: String,
    /// γ of the focal loss
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = amount)]
    focal_gamma: f32,
    /// Fixes the validation split, the starting weights and the order of the data
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Learning {
    pub fn plan(&self) -> Plan {
        Plan {
            epochs: self.epochs.get(),
            patience: self.patience.get(),
            batch: self.batch.map(NonZeroUsize::get),
            learning_rate: self.learning_rate,
            weight_decay: self.weight_decay,
            dropout: self.dropout,
            token_dropout: self.token_dropout,
            loss: if self.loss == "focal" {
                Loss::Focal { gamma: self.focal_gamma }
            } else {
                Loss::CrossEntropy
            },
            seed: self.seed,
        }
    }
}
