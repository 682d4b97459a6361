use crate::compute::{AdamStep, Compute, Learning};
use crate::network::Weights;
use burn::tensor::{ElementConversion, Tensor};

/// Gradients longer than this are scaled down, which keeps recurrent networks stable.
const MAX_GRADIENT_NORM: f32 = 2.0;

/// The weights under training, and Adam's memory of their gradients.
pub(crate) struct Optimizer<B: Compute> {
    pub weights: Weights<B>,
    /// Weights that have no moments are frozen.
    pub moments: [Weights<B>; 2],
    pub steps_done: usize,
}

impl<B: Compute> Optimizer<B> {
    /// Lowers `loss` by one step, and gives its value before the step.
    pub fn step<L: Learning<InnerBackend = B>>(
        &mut self,
        learning_rate: f32,
        weight_decay: f32,
        loss: impl FnOnce(&Weights<L>) -> Tensor<L, 1>,
    ) -> f32 {
        let (value, gradients) = {
            let track = |(name, matrix): (&String, &Tensor<B, 2>)| {
                let learns = self.moments[0].0.contains_key(name);
                (name.clone(), Tensor::from_inner(matrix.clone()).set_require_grad(learns))
            };
            let tracked = Weights(self.weights.0.iter().map(track).collect());
            let loss = loss(&tracked);
            let mut found = loss.backward();
            let gradients = tracked
                .0
                .into_iter()
                .filter_map(|(name, matrix)| Some((name, matrix.grad_remove(&mut found)?)));
            (loss.into_scalar().elem(), gradients.collect::<Vec<_>>())
            // The tracked copies end here, so that the update below can work in place.
        };
        let norm = B::norm(gradients.iter().map(|(_, gradient)| gradient.clone()));
        let step = AdamStep::new(
            self.steps_done,
            learning_rate,
            weight_decay,
            (MAX_GRADIENT_NORM / norm).min(1.0),
        );
        for (name, gradient) in gradients {
            let take =
                |from: &mut Weights<B>| from.0.remove(&name).expect("only these are tracked");
            let (weights, moments) =
                B::adam(step, take(&mut self.weights), gradient, self.moments.each_mut().map(take));
            for (all, moment) in self.moments.iter_mut().zip(moments) {
                all.0.insert(name.clone(), moment);
            }
            self.weights.0.insert(name, weights);
        }
        self.steps_done += 1;
        value
    }
}
