//! From a piece's LSTM states to one vector. The names in comments are those of docs/methods.md.

use crate::bundle::{BundleError, Summary, Tables};
use crate::kernels::{Kernel, float};
use crate::layers::{Dense, Folded};
use crate::scratch::Scratch;

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is no allocator to box with")]
pub(super) enum Attention<'a> {
    Uniform,
    Learned { query: &'a [f32] },
    Hierarchical(Hierarchy<'a>),
}

#[derive(Clone, Debug)]
pub(super) struct Hierarchy<'a> {
    convolutions: Folded<'a>,
    local_gate: Gate<'a>,
    state_gate: Gate<'a>,
    /// w_α, then w_C.
    local_attention: &'a [f32],
    query: Dense<'a>,
}

impl<'a> Attention<'a> {
    pub fn read(
        tables: Tables<'a, '_>,
        vocabulary_size: usize,
        units: usize,
        summary: &Summary,
    ) -> Result<Self, BundleError> {
        let windows = match summary {
            Summary::Mean => return Ok(Self::Uniform),
            Summary::Attention => {
                return Ok(Self::Learned {
                    query: tables.sized("attention", "weights", [1, units])?,
                });
            }
            Summary::Hierarchical(windows) => windows,
        };
        let convolutions = Folded::read(tables, "convolutions", vocabulary_size, windows)?;
        let filters = convolutions.filters;
        Ok(Self::Hierarchical(Hierarchy {
            convolutions,
            local_gate: Gate::read(
                tables,
                ["local_gate.own", "local_gate.context"],
                filters,
                units,
            )?,
            state_gate: Gate::read(
                tables,
                ["state_gate.own", "state_gate.context"],
                units,
                filters,
            )?,
            local_attention: tables.sized("attention", "weights", [2, filters])?,
            query: Dense::read(tables, "query", filters, units)?,
        }))
    }

    /// The length of the part of the summary that comes before the states'.
    pub fn local_length(&self) -> usize {
        match self {
            Self::Hierarchical(hierarchy) => hierarchy.convolutions.filters,
            _ => 0,
        }
    }

    pub fn scratch_lines(&self, length: usize) -> usize {
        let Self::Hierarchical(Hierarchy { convolutions, local_gate, state_gate, query, .. }) =
            self
        else {
            return 0;
        };
        let (rows, filters) = (convolutions.width_count() * length, convolutions.filters);
        Scratch::lines::<f32>(rows * filters) * 2
            + Scratch::lines::<f32>(rows)
            + Scratch::lines::<i16>(filters)
            + Scratch::lines::<f32>(length * query.outputs)
            + Scratch::lines::<f32>(query.outputs)
            + local_gate.scratch_lines(rows).max(state_gate.scratch_lines(length))
    }

    /// Fills `summary` and each token's `weights` (β) from `states` [tokens, units].
    #[inline(always)]
    pub fn summarize(
        &self,
        kernel: Kernel,
        ids: &[u16],
        states: &[f32],
        weights: &mut [f32],
        summary: &mut [f32],
        scratch: Scratch,
    ) {
        match self {
            Self::Uniform => mean(states, summary),
            Self::Learned { query } => attend(states, query, weights, summary),
            Self::Hierarchical(hierarchy) => {
                hierarchy.summarize(kernel, ids, states, weights, summary, scratch)
            }
        }
    }
}

impl Hierarchy<'_> {
    #[inline(always)]
    fn summarize(
        &self,
        kernel: Kernel,
        ids: &[u16],
        states: &[f32],
        weights: &mut [f32],
        summary: &mut [f32],
        mut scratch: Scratch,
    ) {
        let (length, filters) = (weights.len(), self.convolutions.filters);
        let rows = self.convolutions.width_count() * length;
        let (local_summary, state_summary) = summary.split_at_mut(filters);

        // H_C [widths × tokens, filters]
        let (local, sums) = (scratch.take(rows * filters), scratch.take(filters));
        for (index, taps) in self.convolutions.taps().enumerate() {
            let rows = local[index * length * filters..].chunks_exact_mut(filters).take(length);
            for (window, row) in ids.windows(taps.width).zip(rows) {
                taps.sum(window, sums);
                self.convolutions.activate(kernel, index * filters, sums, row);
            }
        }

        // G_C and G_L, each gated by the other side's mean
        let (gated_local, gated_states) = (scratch.take(local.len()), scratch.take(states.len()));
        self.local_gate.apply(kernel, local, states, gated_local, scratch.lend());
        self.state_gate.apply(kernel, states, local, gated_states, scratch.lend());

        // α = softmax(G_C·w_α + H_C·w_C); h_c = Σ α·G_C
        let alpha = scratch.take::<f32>(rows);
        let (for_gated, for_local) = self.local_attention.split_at(filters);
        for (row, alpha) in alpha.iter_mut().enumerate() {
            *alpha = float::dot(&gated_local[row * filters..], for_gated)
                + float::dot(&local[row * filters..], for_local);
        }
        float::softmax(alpha);
        weighted_sum(gated_local, alpha.iter().copied(), local_summary);

        // β = softmax(tanh(G_L·W_L·h_c)); h_L = Σ β·G_L
        let query = scratch.take(state_summary.len());
        self.query.apply(kernel, local_summary, query, scratch.lend());
        attend(gated_states, query, weights, state_summary);
    }
}

/// tanh(H·W_E) ⊙ relu(H·W_C + mean(other)·W_g), with W_E and W_C side by side in `own`.
#[derive(Clone, Debug)]
struct Gate<'a> {
    own: Dense<'a>,
    context: Dense<'a>,
}

impl<'a> Gate<'a> {
    fn read(
        tables: Tables<'a, '_>,
        [own, context]: [&'static str; 2],
        width: usize,
        other_width: usize,
    ) -> Result<Self, BundleError> {
        let own = Dense::read(tables, own, width, 2 * width)?;
        Ok(Self { own, context: Dense::read(tables, context, other_width, width)? })
    }

    fn scratch_lines(&self, rows: usize) -> usize {
        Scratch::lines::<f32>(self.context.inputs + self.context.outputs + rows * self.own.outputs)
            + self.own.scratch_lines(rows).max(self.context.scratch_lines(1))
    }

    #[inline(always)]
    fn apply(
        &self,
        kernel: Kernel,
        rows: &[f32],
        other: &[f32],
        gated: &mut [f32],
        mut scratch: Scratch,
    ) {
        let width = self.own.inputs;
        let (other_mean, context) = (scratch.take(self.context.inputs), scratch.take(width));
        mean(other, other_mean);
        self.context.apply(kernel, other_mean, context, scratch.lend());
        let projected = scratch.take(2 * rows.len());
        self.own.apply(kernel, rows, projected, scratch);
        for (gated, projected) in
            gated.chunks_exact_mut(width).zip(projected.chunks_exact(2 * width))
        {
            let (values, gates) = projected.split_at(width);
            for ((gated, &value), (gate, context)) in
                gated.iter_mut().zip(values).zip(gates.iter().zip(&*context))
            {
                *gated = float::tanh(value) * float::larger(gate + context, 0.0);
            }
        }
    }
}

#[inline(always)]
fn attend(rows: &[f32], query: &[f32], weights: &mut [f32], summary: &mut [f32]) {
    for (weight, row) in weights.iter_mut().zip(rows.chunks_exact(query.len())) {
        *weight = float::tanh(float::dot(row, query));
    }
    float::softmax(weights);
    weighted_sum(rows, weights.iter().copied(), summary);
}

#[inline(always)]
fn mean(rows: &[f32], mean: &mut [f32]) {
    weighted_sum(rows, core::iter::repeat(mean.len() as f32 / rows.len() as f32), mean);
}

#[inline(always)]
fn weighted_sum(rows: &[f32], weights: impl Iterator<Item = f32>, total: &mut [f32]) {
    total.fill(0.0);
    for (row, weight) in rows.chunks_exact(total.len()).zip(weights) {
        float::add_scaled(total, weight, row);
    }
}
