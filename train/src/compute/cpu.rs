//! Joins the fused operations to burn's CPU back end and its differentiation.

use super::{AdamStep, Backward, Compute, Matrix, Moments, Operation};
use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::NoCheckpointing};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{self, Ops, OpsKind};
use burn::backend::{Autodiff, Flex};
use burn::tensor::{Tensor, TensorPrimitive};
use burn_flex::FlexTensor;
use classpulse_engine::{bundle::LANES, kernels::float};
use std::fmt;

/// A matrix's values in row order, shared with the tensor where they already are.
pub(super) struct Values(FlexTensor);

impl Values {
    pub fn of(matrix: Matrix<Flex>) -> Self {
        Self(matrix.into_primitive().tensor().to_contiguous())
    }

    pub fn into_matrix(self) -> Matrix<Flex> {
        wrap(self.0)
    }
}

impl std::ops::Deref for Values {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        self.0.storage()
    }
}

impl std::ops::DerefMut for Values {
    fn deref_mut(&mut self) -> &mut [f32] {
        self.0.storage_mut()
    }
}

/// Compiles a block for the widest vectors that this CPU has.
macro_rules! vectorized {
    ($($body:tt)*) => {
        classpulse_engine::Kernel::best().vectorized(#[inline(always)] || { $($body)* })
    };
}
pub(super) use vectorized;

/// The dot product of two vectors of any one length.
#[inline(always)]
pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let rest = a.as_chunks::<LANES>().1.iter().zip(b.as_chunks::<LANES>().1);
    float::dot(a, b) + rest.map(|(a, b)| a * b).sum::<f32>()
}

fn wrap(tensor: FlexTensor) -> Matrix<Flex> {
    Tensor::from_primitive(TensorPrimitive::Float(tensor))
}

impl Compute for Flex {
    fn run<const N: usize>(
        operation: impl Operation<N>,
        inputs: [Matrix<Self>; N],
    ) -> Matrix<Self> {
        operation.fused(inputs).0
    }

    fn adam(
        step: AdamStep,
        weights: Matrix<Self>,
        gradient: Matrix<Self>,
        moments: Moments<Self>,
    ) -> (Matrix<Self>, Moments<Self>) {
        step.fused(weights, gradient, moments)
    }

    fn norm(matrices: impl Iterator<Item = Matrix<Self>>) -> f32 {
        matrices
            .map(Values::of)
            .map(|values| vectorized!(dot(&values, &values)))
            .sum::<f32>()
            .sqrt()
    }
}

impl Compute for Autodiff<Flex> {
    fn run<const N: usize>(
        operation: impl Operation<N>,
        inputs: [Matrix<Self>; N],
    ) -> Matrix<Self> {
        let inputs = inputs.map(|input| input.into_primitive().tensor());
        let nodes = inputs.each_ref().map(|input| input.node.clone());
        let (output, backward) = operation.fused(inputs.map(|input| wrap(input.primitive)));
        let output = output.into_primitive().tensor();
        let node = ops::Backward::<Flex, N>::prepare::<NoCheckpointing>(Fused(backward), nodes);
        Tensor::from_primitive(TensorPrimitive::Float(match node.compute_bound().stateful() {
            OpsKind::Tracked(node) => node.finish((), output),
            OpsKind::UnTracked(node) => node.finish(output),
        }))
    }
}

struct Fused<const N: usize>(Backward<N>);

impl<const N: usize> fmt::Debug for Fused<N> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Fused")
    }
}

impl<const N: usize> ops::Backward<Flex, N> for Fused<N> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let found = self.0(wrap(gradients.consume::<Flex>(&ops.node)));
        for (parent, gradient) in ops.parents.into_iter().zip(found) {
            if let Some(parent) = parent {
                gradients.register::<Flex>(parent.id, gradient.into_primitive().tensor());
            }
        }
    }
}
