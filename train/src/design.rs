//! The sizes of a device model, and fitting them to a budget.

use anyhow::{Result, ensure};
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

    /// An untrained model for `texts`.
    pub(crate) fn build(&self, heads: &Heads, texts: &[&str]) -> Result<Checkpoint> {
        self.sizes.check()?;
        let mut config =
            Config { sizes: self.sizes.clone(), heads: heads.clone(), max_size: self.max_size };
        let learn = |size| Vocabulary::learn(texts, size);
        let full = learn(self.vocabulary);
        let Some(max_size) = self.max_size else { return Ok(Checkpoint::blank(config, full)) };

        let (lexicon, thresholds) = (Entries::builtin(), vec![0.0; heads.signals.len()]);
        // Export names the bundle after its file, so leave room for a long name.
        let extras = Extras { name: &" ".repeat(255), thresholds: &thresholds, lexicon: &lexicon };
        let spare_bytes = |config: &Config, vocabulary: &Vocabulary| {
            let size =
                bundle::build(&Checkpoint::blank(config.clone(), vocabulary.clone()), &extras)?
                    .len();
            anyhow::Ok(max_size as isize - size as isize)
        };

        let useful = learn(USEFUL_VOCABULARY.min(self.vocabulary));
        while spare_bytes(&config, &useful)? < 0 {
            let Sizes { filters, hidden, units, .. } = &mut config.sizes;
            if (*filters).max(*units) <= FEWEST_UNITS {
                break;
            }
            [filters, hidden, units].into_iter().for_each(|count| *count = shrink(*count));
        }
        // Rows are most of a token's cost but not all, so the first guess may still be too large.
        let row = bundle::bytes_per_token(&config.sizes) as isize;
        let (mut spare, mut vocabulary) = (spare_bytes(&config, &useful)?, useful);
        loop {
            let tokens =
                vocabulary.size().saturating_add_signed(spare.div_euclid(row)).min(full.size());
            ensure!(
                tokens >= SMALLEST_VOCABULARY.min(full.size()),
                "no useful model fits in {max_size} bytes; raise --max-size"
            );
            vocabulary = learn(tokens);
            spare = spare_bytes(&config, &vocabulary)?;
            if spare >= 0 {
                return Ok(Checkpoint::blank(config, vocabulary));
            }
        }
    }
}

/// About three quarters of `count`, in whole vectors.
fn shrink(count: usize) -> usize {
    (count * 3 / 4 / FEWEST_UNITS * FEWEST_UNITS).max(FEWEST_UNITS).min(count)
}
