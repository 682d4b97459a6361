//! The four networks in standard ONNX operators, on ids that are padded with zeros at the end.

use super::graph::{Attribute::Int, Attribute::Ints, Graph};
use crate::checkpoint::{Arch, Checkpoint, Sizes, Tensors, tensors::stored_values};
use tract_onnx::pb::tensor_proto::DataType;

struct Builder<'a> {
    graph: &'a mut Graph,
    tensors: &'a Tensors,
    sizes: &'a Sizes,
}

/// Some rows for each message, and which of them are not padding.
struct Rows {
    /// [batch, rows, width]
    values: String,
    /// [batch, 1, rows]
    mask: String,
}

/// Adds the network; its last operator gives the logits.
pub(super) fn add(graph: &mut Graph, checkpoint: &Checkpoint, ids: &str) {
    let sizes = &checkpoint.config.sizes;
    let present = graph.op("Cast", &[ids], &[Int("to", DataType::Bool as i64)]);
    let mask = graph.op("Cast", &[&present], &[Int("to", DataType::Float as i64)]);
    let mask = graph.along("Unsqueeze", &mask, 1);
    let table = &checkpoint.tensors["embedding.weight"];
    let table = graph.floats(table.shape(), &stored_values(table, table.shape()));
    let embedded = graph.op("Gather", &[&table, ids], &[]); // [batch, length, embedding]

    let mut builder = Builder { graph, tensors: &checkpoint.tensors, sizes };
    let summary = match sizes.arch {
        Arch::Cnn => builder.cnn(&embedded, &mask),
        _ => builder.recurrent(&embedded, mask),
    };
    builder.linear(&summary, "output");
}

impl Builder<'_> {
    fn cnn(&mut self, embedded: &str, mask: &str) -> String {
        let mut maxima = Vec::new();
        for features in self.convolutions(embedded) {
            // Features are never negative, so zeroed padding cannot win.
            let masked = self.graph.op("Mul", &[&features, mask], &[]);
            maxima.push(self.graph.op(
                "ReduceMax",
                &[&masked],
                &[Ints("axes", &[2]), Int("keepdims", 0)],
            ));
        }
        let features = self.graph.concat(&maxima, 1);
        if self.sizes.hidden == 0 {
            return features;
        }
        let hidden = self.linear(&features, "hidden");
        self.graph.op("Relu", &[&hidden], &[])
    }

    fn recurrent(&mut self, embedded: &str, mask: String) -> String {
        let steps = self.graph.transpose(embedded, [1, 0, 2]);
        let steps = (0..2).fold(steps, |below, layer| self.lstm(&below, layer));
        let states = Rows { values: self.graph.transpose(&steps, [1, 0, 2]), mask };
        let summary = match self.sizes.arch {
            Arch::Han => self.hierarchy(embedded, &states),
            Arch::LstmAttention => {
                let scores = self.linear(&states.values, "attention");
                let scores = self.graph.op("Tanh", &[&scores], &[]);
                self.attend(&states, &scores)
            }
            _ => self.mean(&states),
        };
        self.graph.along("Squeeze", &summary, 1)
    }

    fn hierarchy(&mut self, embedded: &str, states: &Rows) -> String {
        let features = self.convolutions(embedded);
        let mask = self.graph.concat(&vec![states.mask.clone(); features.len()], 2);
        let features = self.graph.concat(&features, 2);
        let local = Rows { values: self.graph.transpose(&features, [0, 2, 1]), mask };
        let gated_local = self.gate("local_gate", &local, states);
        let gated_states = self.gate("state_gate", states, &local);

        let from_gated = self.linear(&gated_local.values, "attention.gated");
        let from_local = self.linear(&local.values, "attention.local");
        let scores = self.graph.op("Add", &[&from_gated, &from_local], &[]);
        let local_summary = self.attend(&gated_local, &scores);

        let query = self.linear(&local_summary, "query");
        let query = self.graph.transpose(&query, [0, 2, 1]);
        let scores = self.graph.op("MatMul", &[&gated_states.values, &query], &[]);
        let scores = self.graph.op("Tanh", &[&scores], &[]);
        let state_summary = self.attend(&gated_states, &scores);
        self.graph.concat(&[local_summary, state_summary], 2)
    }

    /// Each convolution's features, [batch, filters, length].
    fn convolutions(&mut self, embedded: &str) -> Vec<String> {
        let Sizes { filters, embedding, ref windows, .. } = *self.sizes;
        let channels = self.graph.transpose(embedded, [0, 2, 1]);
        let convolve = |(index, &width): (usize, &usize)| {
            let weights =
                self.tensor(&format!("convolutions.{index}.weight"), &[filters, embedding, width]);
            let bias = self.tensor(&format!("convolutions.{index}.bias"), &[filters]);
            let attributes =
                [Ints("kernel_shape", &[width as i64]), Ints("pads", &[0, width as i64 - 1])];
            let sums = self.graph.op("Conv", &[&channels, &weights, &bias], &attributes);
            self.graph.op("Relu", &[&sums], &[])
        };
        windows.iter().enumerate().map(convolve).collect()
    }

    /// [length, batch, inputs] to [length, batch, units].
    fn lstm(&mut self, below: &str, layer: usize) -> String {
        let units = self.sizes.units;
        // ONNX orders the gates input, output, forget, candidate.
        let [input, recurrent, input_bias, recurrent_bias] =
            ["weight_ih", "weight_hh", "bias_ih", "bias_hh"].map(|part| {
                let values: Vec<f32> =
                    self.tensors[&format!("lstm.{part}_l{layer}")].iter().copied().collect();
                let gates: Vec<&[f32]> = values.chunks(values.len() / 4).collect();
                [0, 3, 1, 2].map(|gate| gates[gate]).concat()
            });
        let input = self.graph.floats(&[1, 4 * units, input.len() / (4 * units)], &input);
        let recurrent = self.graph.floats(&[1, 4 * units, units], &recurrent);
        let bias = self.graph.floats(&[1, 8 * units], &[input_bias, recurrent_bias].concat());
        let states = self.graph.op(
            "LSTM",
            &[below, &input, &recurrent, &bias],
            &[Int("hidden_size", units as i64)],
        );
        self.graph.along("Squeeze", &states, 1)
    }

    fn gate(&mut self, name: &str, own: &Rows, other: &Rows) -> Rows {
        let value = self.linear(&own.values, &format!("{name}.value"));
        let value = self.graph.op("Tanh", &[&value], &[]);
        let gate = self.linear(&own.values, &format!("{name}.gate"));
        let other_mean = self.mean(other);
        let context = self.linear(&other_mean, &format!("{name}.context"));
        let gate = self.graph.op("Add", &[&gate, &context], &[]);
        let gate = self.graph.op("Relu", &[&gate], &[]);
        Rows { values: self.graph.op("Mul", &[&value, &gate], &[]), mask: own.mask.clone() }
    }

    /// [batch, 1, width]
    fn mean(&mut self, rows: &Rows) -> String {
        let total = self.graph.op("MatMul", &[&rows.mask, &rows.values], &[]);
        let count = self.graph.along("ReduceSum", &rows.mask, 2);
        self.graph.op("Div", &[&total, &count], &[])
    }

    /// The rows weighted by the softmax of `scores` [batch, rows, 1]: [batch, 1, width].
    fn attend(&mut self, rows: &Rows, scores: &str) -> String {
        let [one, huge] = [1.0, 1e9].map(|value| self.graph.floats(&[], &[value]));
        let absent = self.graph.op("Sub", &[&rows.mask, &one], &[]);
        let penalty = self.graph.op("Mul", &[&absent, &huge], &[]);
        let scores = self.graph.transpose(scores, [0, 2, 1]);
        let scores = self.graph.op("Add", &[&scores, &penalty], &[]);
        let weights = self.graph.op("Softmax", &[&scores], &[Int("axis", 2)]);
        self.graph.op("MatMul", &[&weights, &rows.values], &[])
    }

    fn linear(&mut self, input: &str, layer: &str) -> String {
        let transposed = self.tensors[&format!("{layer}.weight")].t();
        let weights =
            self.graph.floats(transposed.shape(), &transposed.iter().copied().collect::<Vec<_>>());
        let product = self.graph.op("MatMul", &[input, &weights], &[]);
        let bias = format!("{layer}.bias");
        if !self.tensors.contains_key(&bias) {
            return product;
        }
        let bias = self.tensor(&bias, &[transposed.ncols()]);
        self.graph.op("Add", &[&product, &bias], &[])
    }

    fn tensor(&mut self, name: &str, shape: &[usize]) -> String {
        self.graph.floats(shape, &stored_values(&self.tensors[name], shape))
    }
}
