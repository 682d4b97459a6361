use super::cpu::{Values, vectorized};
use super::{Backward, Matrix, Operation, matrix};
use burn::backend::Flex;
use burn::prelude::*;
use burn::tensor::activation;
use classpulse_engine::kernels::float::{add_scaled, sigmoid, tanh};
use std::ops::Range;

/// One LSTM layer on packed rows, so that no work goes to padding.
///
/// From the input's part of the gates [rows, 4 × units] and the recurrent weights
/// [4 × units, units] to the states [rows, units].
pub(crate) struct Lstm {
    /// The rows of each step. A step continues the first rows of the step before it.
    pub steps: Vec<Range<usize>>,
}

impl Operation<2> for Lstm {
    fn plain<B: Backend>(self, [from_input, weights]: [Matrix<B>; 2]) -> Matrix<B> {
        let units = weights.dims()[1];
        let mut state = Matrix::zeros([self.steps[0].len(), units], &weights.device());
        let mut cells = state.clone();
        let mut states = Vec::new();
        for step in self.steps {
            let from_state = state.narrow(0, 0, step.len()).matmul(weights.clone().transpose());
            let gates = from_input.clone().narrow(0, step.start, step.len()) + from_state;
            let [input, forget, candidate, output] =
                [0, 1, 2, 3].map(|gate| gates.clone().narrow(1, gate * units, units));
            cells = activation::sigmoid(forget) * cells.narrow(0, 0, step.len())
                + activation::sigmoid(input) * candidate.tanh();
            state = activation::sigmoid(output) * cells.clone().tanh();
            states.push(state.clone());
        }
        Tensor::cat(states, 0)
    }

    fn fused(self, [from_input, weights]: [Matrix<Flex>; 2]) -> (Matrix<Flex>, Backward<2>) {
        let units = weights.dims()[1];
        let transposed = Values::of(weights.clone().transpose()).into_matrix();
        let mut gates = Values::of(from_input);
        let rows = gates.len() / (4 * units);
        // The `earlier` buffers hold, in each row, what that row's step started from.
        let [mut states, mut cells, mut earlier_states, mut earlier_cells] =
            [(); 4].map(|()| vec![0.0; rows * units]);
        let span = move |step: &Range<usize>, width: usize| step.start * width..step.end * width;
        for (index, step) in self.steps.iter().enumerate() {
            let (own, gates) = (span(step, units), &mut gates[span(step, 4 * units)]);
            if index > 0 {
                let before = self.steps[index - 1].start * units;
                earlier_states[own.clone()].copy_from_slice(&states[before..][..own.len()]);
                earlier_cells[own.clone()].copy_from_slice(&cells[before..][..own.len()]);
                let from_state = Values::of(
                    matrix(earlier_states[own.clone()].to_vec(), units).matmul(transposed.clone()),
                );
                vectorized!(add_scaled(gates, 1.0, &from_state));
            }
            for (gates, row) in gates.chunks_mut(4 * units).zip(step.clone()) {
                let own = span(&(row..row + 1), units);
                vectorized!(advance(
                    gates,
                    &earlier_cells[own.clone()],
                    &mut cells[own.clone()],
                    &mut states[own]
                ));
            }
        }

        let earlier_states = matrix::<Flex>(earlier_states, units);
        let backward = move |gradient| {
            let mut to_states = Values::of(gradient);
            let mut to_gates = vec![0.0; gates.len()];
            let mut to_cells = vec![0.0; self.steps[0].len() * units];
            for (index, step) in self.steps.iter().enumerate().rev() {
                for (to_cells, row) in to_cells.chunks_mut(units).zip(step.clone()) {
                    let (own, wide) =
                        (span(&(row..row + 1), units), span(&(row..row + 1), 4 * units));
                    let cells = [&earlier_cells[own.clone()], &cells[own.clone()]];
                    vectorized!(retreat(
                        &gates[wide.clone()],
                        cells,
                        &to_states[own],
                        to_cells,
                        &mut to_gates[wide]
                    ));
                }
                if index > 0 {
                    let passed = matrix(to_gates[span(step, 4 * units)].to_vec(), 4 * units)
                        .matmul(weights.clone());
                    let to_earlier = &mut to_states[self.steps[index - 1].start * units..];
                    vectorized!(add_scaled(to_earlier, 1.0, &Values::of(passed)));
                }
            }
            let to_gates = matrix(to_gates, 4 * units);
            [to_gates.clone(), to_gates.transpose().matmul(earlier_states.clone())]
        };
        (matrix(states, units), Box::new(backward))
    }
}

#[inline(always)]
fn quarters(gates: &mut [f32]) -> [&mut [f32]; 4] {
    let units = gates.len() / 4;
    let (first, second) = gates.split_at_mut(2 * units);
    let ((input, forget), (candidate, output)) =
        (first.split_at_mut(units), second.split_at_mut(units));
    [input, forget, candidate, &mut output[..units]]
}

/// One row's step. It leaves the activated gates in `gates`.
#[inline(always)]
fn advance(gates: &mut [f32], earlier_cells: &[f32], cells: &mut [f32], state: &mut [f32]) {
    let [input, forget, candidate, output] = quarters(gates);
    for gate in [&mut *input, forget, output] {
        gate.iter_mut().for_each(|value| *value = sigmoid(*value));
    }
    candidate.iter_mut().for_each(|value| *value = tanh(*value));
    for unit in 0..cells.len() {
        cells[unit] = forget[unit] * earlier_cells[unit] + input[unit] * candidate[unit];
        state[unit] = output[unit] * tanh(cells[unit]);
    }
}

/// The gradient of one row's step. `to_cells` goes in for this step's cells, and comes out for
/// the earlier ones.
#[inline(always)]
fn retreat(
    gates: &[f32],
    [earlier_cells, cells]: [&[f32]; 2],
    to_state: &[f32],
    to_cells: &mut [f32],
    to_gates: &mut [f32],
) {
    to_gates.copy_from_slice(gates);
    let [inputs, forgets, candidates, outputs] = quarters(to_gates);
    for unit in 0..cells.len() {
        let squashed = tanh(cells[unit]);
        let output = outputs[unit];
        to_cells[unit] += to_state[unit] * output * (1.0 - squashed * squashed);
        outputs[unit] = to_state[unit] * squashed * output * (1.0 - output);
    }
    for unit in 0..cells.len() {
        let (input, forget, candidate, to_cell) =
            (inputs[unit], forgets[unit], candidates[unit], to_cells[unit]);
        inputs[unit] = to_cell * candidate * input * (1.0 - input);
        forgets[unit] = to_cell * earlier_cells[unit] * forget * (1.0 - forget);
        candidates[unit] = to_cell * input * (1.0 - candidate * candidate);
        to_cells[unit] = to_cell * forget;
    }
}
