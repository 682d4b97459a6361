use super::batch::{Batch, MAX_PIECES, Steps};
use crate::bundle::{BundleError, Tables, Windows, units};
use crate::kernels::{Kernel, float};
use crate::layers::{Dense, Folded};
use crate::scratch::Scratch;

/// Two LSTM layers. Gates are in PyTorch's order: input, forget, candidate, output.
#[derive(Clone, Debug)]
pub(super) struct Lstm<'a> {
    pub units: usize,
    /// The first layer's input projection, folded like a convolution of width 1.
    first_input: Folded<'a>,
    first_recurrent: Dense<'a>,
    second_input: Dense<'a>,
    second_recurrent: Dense<'a>,
}

impl<'a> Lstm<'a> {
    pub fn read(
        tables: Tables<'a, '_>,
        vocabulary_size: usize,
        count: u16,
    ) -> Result<Self, BundleError> {
        let gates = Windows { widths: [1].into(), filters: count.saturating_mul(4) };
        let units = units(count)?;
        let dense = |layer| Dense::read(tables, layer, units, 4 * units);
        Ok(Self {
            units,
            first_input: Folded::read(tables, "lstm.0.input", vocabulary_size, &gates)?,
            first_recurrent: dense("lstm.0.recurrent")?,
            second_input: dense("lstm.1.input")?,
            second_recurrent: dense("lstm.1.recurrent")?,
        })
    }

    pub fn scratch_lines(&self) -> usize {
        Scratch::lines::<f32>(MAX_PIECES * self.units) * (4 + 4 + 1)
            + self.second_input.scratch_lines(MAX_PIECES)
    }

    /// Fills `states` [rows of `steps`, units]. One layer ends before the next starts, so that
    /// only its weights need the cache.
    pub fn run(
        &self,
        kernel: Kernel,
        batch: &Batch,
        steps: &Steps,
        states: &mut [f32],
        mut scratch: Scratch,
    ) {
        let Folded { scales, bias, .. } = self.first_input;
        let mut ids = steps.tokens().map(|(piece, step)| batch.ids(&batch.pieces[piece])[step]);
        let look_up = |_: &[f32], gates: &mut [f32], _: Scratch| {
            for (gates, id) in gates.chunks_exact_mut(scales.len()).zip(&mut ids) {
                let entries =
                    self.first_input.taps().map(|taps| taps.row(id, 0)).next().unwrap_or_default();
                kernel.vectorized(
                    #[inline(always)]
                    || {
                        for ((gate, &entry), (scale, bias)) in
                            gates.iter_mut().zip(entries).zip(scales.iter().zip(bias))
                        {
                            *gate = f32::from(entry) * scale + bias;
                        }
                    },
                );
            }
        };
        run_layer(kernel, &self.first_recurrent, steps, states, scratch.lend(), look_up);
        run_layer(
            kernel,
            &self.second_recurrent,
            steps,
            states,
            scratch,
            |below, gates, scratch| {
                self.second_input.apply(kernel, below, gates, scratch);
            },
        );
    }
}

/// Replaces `states` with this layer's. `project` gives the input's part of the gates for some
/// rows; it is asked for several steps at once where they are small.
fn run_layer(
    kernel: Kernel,
    recurrent: &Dense,
    steps: &Steps,
    states: &mut [f32],
    mut scratch: Scratch,
    mut project: impl FnMut(&[f32], &mut [f32], Scratch),
) {
    let (units, gates) = (recurrent.inputs, recurrent.outputs);
    let from_input = scratch.take::<f32>(MAX_PIECES * gates);
    let from_state = scratch.take::<f32>(MAX_PIECES * gates);
    let cells = scratch.take::<f32>(MAX_PIECES * units);
    let (mut row, mut previous_row, mut projected) = (0, 0, 0..0);
    for (step, rows) in steps.sizes().enumerate() {
        if row == projected.end {
            let ends = steps.sizes().skip(step).scan(0, |total, rows| {
                *total += rows;
                Some(*total)
            });
            let count = ends.take_while(|&total| total <= MAX_PIECES).last().unwrap_or(rows);
            projected = row..row + count;
            project(
                &states[row * units..][..count * units],
                &mut from_input[..count * gates],
                scratch.lend(),
            );
        }
        let from_state = &mut from_state[..rows * gates];
        if step == 0 {
            from_state.fill(0.0);
            cells[..rows * units].fill(0.0);
        } else {
            recurrent.apply(
                kernel,
                &states[previous_row * units..][..rows * units],
                from_state,
                scratch.lend(),
            );
        }
        let from_input = from_input[(row - projected.start) * gates..].chunks_exact(gates);
        let outputs =
            cells.chunks_exact_mut(units).zip(states[row * units..].chunks_exact_mut(units));
        for ((from_input, from_state), (cells, state)) in
            from_input.zip(from_state.chunks_exact_mut(gates)).zip(outputs)
        {
            kernel.vectorized(
                #[inline(always)]
                || advance(from_input, from_state, cells, state),
            );
        }
        (previous_row, row) = (row, row + rows);
    }
}

/// Each activation has a loop of its own, whose rounds are short enough for the CPU to overlap.
#[inline(always)]
fn advance(from_input: &[f32], gates: &mut [f32], cells: &mut [f32], state: &mut [f32]) {
    let units = cells.len();
    let parts = gates.chunks_exact_mut(units).zip(from_input.chunks_exact(units));
    for (gate, (values, from_input)) in parts.enumerate() {
        let sums = values.iter_mut().zip(from_input);
        match gate {
            2 => sums.for_each(|(value, more)| *value = float::tanh(*value + more)),
            _ => sums.for_each(|(value, more)| *value = float::sigmoid(*value + more)),
        }
    }
    let part = |gate: usize| &gates[gate * units..][..units];
    let (input, forget, candidate, output) = (part(0), part(1), part(2), part(3));
    let state = &mut state[..units];
    for unit in 0..units {
        cells[unit] = forget[unit] * cells[unit] + input[unit] * candidate[unit];
        state[unit] = output[unit] * float::tanh(cells[unit]);
    }
}
