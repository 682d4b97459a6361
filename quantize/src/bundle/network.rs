//! Which of a checkpoint's tensors become which of a bundle's tables.

use super::layers::{Convolution, add_dense, add_folded, pad_blocks, padded};
use super::writer::Writer;
use crate::checkpoint::{Arch, Checkpoint, Sizes};
use classpulse_engine::bundle::{Architecture, Summary, Windows};
use ndarray::{Array2, Axis, concatenate};

pub(super) fn architecture(sizes: &Sizes) -> Architecture {
    let windows = || Windows {
        widths: sizes.windows.iter().map(|&width| width as u8).collect(),
        filters: padded(sizes.filters) as u16,
    };
    let summary = match sizes.arch {
        Arch::Cnn => {
            return Architecture::Cnn { windows: windows(), hidden: padded(sizes.hidden) as u16 };
        }
        Arch::Han => Summary::Hierarchical(windows()),
        Arch::Lstm => Summary::Mean,
        Arch::LstmAttention => Summary::Attention,
    };
    Architecture::Recurrent {
        units: padded(sizes.units) as u16,
        piece_tokens: sizes.piece_tokens as u16,
        summary,
    }
}

pub(super) fn add(writer: &mut Writer, checkpoint: &Checkpoint) {
    let Checkpoint { config, tensors, .. } = checkpoint;
    let Sizes { arch, ref windows, filters, hidden, units, .. } = config.sizes;
    let embedding = &tensors["embedding.weight"];
    let rows = |name: &str, blocks: &[usize]| pad_blocks(&tensors[name], 0, blocks);
    let columns = |name: &str, blocks: &[usize]| pad_blocks(&tensors[name], 1, blocks);
    let both = |name: &str, outputs: &[usize], inputs: &[usize]| {
        pad_blocks(&rows(name, outputs), 1, inputs)
    };

    if arch.has_convolutions() {
        let convolution = |(index, &width)| -> Convolution {
            let weights = rows(&format!("convolutions.{index}.weight"), &vec![filters; width]);
            (weights, columns(&format!("convolutions.{index}.bias"), &[filters]))
        };
        let convolutions: Vec<_> = windows.iter().enumerate().map(convolution).collect();
        add_folded(writer, "convolutions", embedding, &convolutions);
    }
    if arch.is_recurrent() {
        let gates = &[units; 4];
        let bias = |layer| {
            columns(&format!("lstm.bias_ih_l{layer}"), gates)
                + columns(&format!("lstm.bias_hh_l{layer}"), gates)
        };
        add_folded(
            writer,
            "lstm.0.input",
            embedding,
            &[(rows("lstm.weight_ih_l0", gates), bias(0))],
        );
        add_dense(writer, "lstm.0.recurrent", &both("lstm.weight_hh_l0", gates, &[units]), None);
        add_dense(
            writer,
            "lstm.1.input",
            &both("lstm.weight_ih_l1", gates, &[units]),
            Some(&bias(1)),
        );
        add_dense(writer, "lstm.1.recurrent", &both("lstm.weight_hh_l1", gates, &[units]), None);
    }
    match arch {
        Arch::Cnn if hidden > 0 => {
            let weights = both("hidden.weight", &[hidden], &vec![filters; windows.len()]);
            add_dense(writer, "hidden", &weights, Some(&columns("hidden.bias", &[hidden])));
        }
        Arch::Han => {
            for (gate, own_layer, context_layer, own, other) in [
                ("local_gate", "local_gate.own", "local_gate.context", filters, units),
                ("state_gate", "state_gate.own", "state_gate.context", units, filters),
            ] {
                let weights =
                    |part, inputs| both(&format!("{gate}.{part}.weight"), &[own], &[inputs]);
                add_dense(
                    writer,
                    own_layer,
                    &concatenate![Axis(0), weights("value", own), weights("gate", own)],
                    None,
                );
                let bias = columns(&format!("{gate}.context.bias"), &[own]);
                add_dense(writer, context_layer, &weights("context", other), Some(&bias));
            }
            let attention = ["attention.gated.weight", "attention.local.weight"]
                .map(|name| flat(&columns(name, &[filters])));
            writer.set("attention", "weights", &attention.concat());
            add_dense(writer, "query", &both("query.weight", &[units], &[filters]), None);
        }
        Arch::LstmAttention => {
            writer.set("attention", "weights", &flat(&columns("attention.weight", &[units])))
        }
        Arch::Cnn | Arch::Lstm => {}
    }
    writer.set(
        "output",
        "weights",
        &flat(&columns("output.weight", &config.sizes.output_inputs())),
    );
    writer.set("output", "bias", &flat(&tensors["output.bias"]));
}

fn flat(matrix: &Array2<f32>) -> Vec<f32> {
    matrix.iter().copied().collect()
}

/// The bytes that each token adds to a bundle's folded tables.
pub fn bytes_per_token(sizes: &Sizes) -> usize {
    let taps: usize = sizes.windows.iter().sum();
    usize::from(sizes.arch.has_convolutions()) * taps * padded(sizes.filters)
        + usize::from(sizes.arch.is_recurrent()) * 4 * padded(sizes.units)
}
