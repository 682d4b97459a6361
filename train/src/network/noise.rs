use crate::compute::{Compute, Matrix, matrix};
use fastrand::Rng;

/// The randomness of one training step. It is drawn on the host, so that every back end, and a
/// resumed run, sees the same.
pub(crate) struct Noise {
    pub rng: Rng,
    /// The share of a message's summary that is dropped; embeddings lose half as much.
    pub dropout: f32,
    /// The share of tokens that are hidden.
    pub token_dropout: f32,
}

impl Noise {
    /// For prediction.
    pub fn none() -> Self {
        Self { rng: Rng::with_seed(0), dropout: 0.0, token_dropout: 0.0 }
    }

    /// Zeros for a `rate` of the values, and for the rest the factor that keeps the mean.
    pub fn mask(&mut self, length: usize, rate: f32) -> Vec<f32> {
        let dropped = (rate * 256.0) as u8;
        let mut draws = vec![0; length];
        self.rng.fill(&mut draws);
        let factor = 256.0 / (256.0 - f32::from(dropped));
        draws.into_iter().map(|draw| f32::from(draw >= dropped) * factor).collect()
    }

    pub fn drop_from<B: Compute>(&mut self, values: Matrix<B>) -> Matrix<B> {
        if self.dropout == 0.0 {
            return values;
        }
        let [rows, columns] = values.dims();
        values * matrix(self.mask(rows * columns, self.dropout), columns)
    }
}
