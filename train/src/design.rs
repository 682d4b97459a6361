//! The sizes of a device model, and fitting them to a budget.

use anyhow::{Result, bail};
use classpulse_quantize::bundle::{self, Extras};
use classpulse_quantize::checkpoint::{Arch, Checkpoint, Config, Heads, Sizes};
use classpulse_quantize::lexicon::Entries;
use classpulse_quantize::vocabulary::Vocabulary;

/// With fewer tokens than this, fewer filters are the better way to save bytes.
const USEFUL_VOCABULARY: usize = 2500;
const SMALLEST_VOCABULARY: usize = 200;
const FEWEST_UNITS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    /// Small enough for a board, with no loss of accuracy on chat.
    Device,
    /// The sizes of the HAN paper.
    Paper,
}

/// What to build.
#[derive(Clone, Debug)]
pub struct Design {
    pub sizes: Sizes,
    /// The most tokens.
    pub vocabulary: usize,
    /// The most bytes of the bundle. The vocabulary and the layers shrink to fit.
    pub max_size: Option<usize>,
}

impl Design {
    pub fn new(arch: Arch, preset: Preset) -> Self {
        let (embedding, windows, filters, hidden, units, vocabulary) = match (preset, arch) {
            (Preset::Paper, _) => (300, vec![2, 3, 4], 256, 0, 300, 5000),
            (Preset::Device, Arch::Cnn) => (128, vec![1, 2, 3], 128, 64, 0, 9000),
            (Preset::Device, _) => (128, vec![2, 3, 4], 64, 0, 96, 7000),
        };
        let sizes = Sizes { arch, embedding, windows, filters, hidden, units, piece_tokens: 128 };
        Self { sizes, vocabulary, max_size: None }
    }

    /// An untrained model for `texts`, each given with its weight in the choice of tokens.
    pub(crate) fn build(&self, heads: &Heads, texts: &[(&str, u64)]) -> Result<Checkpoint> {
        self.sizes.check()?;
        let mut config =
            Config { sizes: self.sizes.clone(), heads: heads.clone(), max_size: self.max_size };
        let learn = |size| Vocabulary::learn(texts.iter().copied(), size);
        let mut vocabulary = learn(self.vocabulary);
        let Some(max_size) = self.max_size else {
            return Ok(Checkpoint::blank(config, vocabulary));
        };

        let (lexicon, thresholds) = (Entries::builtin(), vec![0.0; heads.signals.len()]);
        // Export names the bundle after its file, so leave room for a long name.
        let extras = Extras { name: &" ".repeat(255), thresholds: &thresholds, lexicon: &lexicon };
        loop {
            let blank = Checkpoint::blank(config.clone(), vocabulary.clone());
            let size = bundle::build(&blank, &extras)?.len();
            if size <= max_size {
                return Ok(blank);
            }
            let tokens = vocabulary
                .size()
                .saturating_sub((size - max_size).div_ceil(bundle::bytes_per_token(&config.sizes)));
            let Sizes { filters, units, .. } = &mut config.sizes;
            if tokens < USEFUL_VOCABULARY && (*filters).max(*units) > FEWEST_UNITS {
                [filters, units].into_iter().for_each(|count| *count = shrink(*count));
            } else if tokens >= SMALLEST_VOCABULARY {
                vocabulary = learn(tokens);
            } else {
                bail!("no useful model fits in {max_size} bytes; raise --max-size");
            }
        }
    }
}

/// About three quarters of `count`, in whole vectors.
fn shrink(count: usize) -> usize {
    (count * 3 / 4 / FEWEST_UNITS * FEWEST_UNITS).max(FEWEST_UNITS).min(count)
}
