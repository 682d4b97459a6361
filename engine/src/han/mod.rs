//! The hierarchical attention network, and its two baselines, which leave parts of it out.

mod attention;
mod batch;
mod lstm;

use crate::bundle::{BundleError, MAX_PIECE_TOKENS, Summary, Tables};
use crate::kernels::{Kernel, float};
use crate::layers::Output;
use crate::scratch::Scratch;
use crate::text::Tokenizer;
use attention::Attention;
use batch::{Batch, Steps, TAIL};
use lstm::Lstm;

/// Folds the logits of one more piece of a long text into `total`.
///
/// The first `labels` logits are averaged by length; a signal fires if it does in any piece.
pub fn merge_piece(
    total: &mut [f32],
    piece: &[f32],
    labels: usize,
    tokens_before: usize,
    tokens: usize,
) {
    if tokens_before == 0 {
        return total.copy_from_slice(piece);
    }
    let share = tokens as f32 / (tokens_before + tokens) as f32;
    for (index, (total, &logit)) in total.iter_mut().zip(piece).enumerate() {
        *total = if index < labels {
            *total + share * (logit - *total)
        } else {
            float::larger(*total, logit)
        };
    }
}

/// What a run reports, in the order of the texts.
pub(crate) enum Event<'e> {
    /// The attention on a piece's tokens, from this index of token on.
    Attention(usize, &'e [f32]),
    /// The logits of the text with this index.
    Logits(usize, &'e mut [f32]),
}

#[derive(Clone, Debug)]
pub(crate) struct Recurrent<'a> {
    piece_tokens: usize,
    outputs: usize,
    lstm: Lstm<'a>,
    attention: Attention<'a>,
    output: Output<'a>,
}

impl<'a> Recurrent<'a> {
    pub fn read(
        tables: Tables<'a, '_>,
        vocabulary_size: usize,
        units: u16,
        piece_tokens: u16,
        summary: &Summary,
        outputs: usize,
    ) -> Result<Self, BundleError> {
        let piece_tokens = usize::from(piece_tokens);
        if !(1..=MAX_PIECE_TOKENS).contains(&piece_tokens) {
            return Err(BundleError::BadHeader);
        }
        let lstm = Lstm::read(tables, vocabulary_size, units)?;
        let attention = Attention::read(tables, vocabulary_size, lstm.units, summary)?;
        let output = Output::read(tables, attention.local_length() + lstm.units, outputs)?;
        Ok(Self { piece_tokens, outputs, lstm, attention, output })
    }

    /// Room for a full batch of chat messages, or for a few whole pieces.
    fn batch_ids(&self) -> usize {
        (4 * (self.piece_tokens + 2 + TAIL)).max(768)
    }

    pub fn scratch_lines(&self) -> usize {
        let (length, units) = (self.piece_tokens + 2, self.lstm.units);
        let summarize = Scratch::lines::<f32>(length * units + self.output.inputs)
            + Scratch::lines::<f32>(length)
            + self.attention.scratch_lines(length);
        Scratch::lines::<u16>(self.batch_ids())
            + Scratch::lines::<u16>(self.piece_tokens)
            + Scratch::lines::<f32>(self.outputs) * 2
            + Scratch::lines::<f32>(self.batch_ids() * units)
            + summarize.max(self.lstm.scratch_lines())
    }

    /// Cuts `texts` into pieces, and runs those in batches.
    pub fn run(
        &self,
        kernel: Kernel,
        tokenizer: &Tokenizer,
        texts: &[&str],
        labels: usize,
        mut scratch: Scratch,
        report: &mut dyn FnMut(Event),
    ) {
        let mut batch = Batch::new(scratch.take(self.batch_ids()));
        let (tokens, total) = (scratch.take(self.piece_tokens), scratch.take(self.outputs));
        let mut flush = |batch: &mut Batch| {
            self.run_batch(kernel, batch, (total, labels), scratch.lend(), report);
            batch.clear();
        };
        for (message, text) in texts.iter().enumerate() {
            let (mut before, mut length) = (0, 0);
            let mut add_piece = |before, tokens: &[u16], ends_message| {
                if !batch.has_room_for(tokens.len()) {
                    flush(&mut batch);
                }
                batch.push(message, before, tokens, ends_message);
            };
            tokenizer.encode(text, |id, _| {
                if length == tokens.len() {
                    add_piece(before, tokens, false);
                    (before, length) = (before + length, 0);
                }
                tokens[length] = id;
                length += 1;
            });
            add_piece(before, &tokens[..length], true);
        }
        flush(&mut batch);
    }

    fn run_batch(
        &self,
        kernel: Kernel,
        batch: &Batch,
        (total, labels): (&mut [f32], usize),
        mut scratch: Scratch,
        report: &mut dyn FnMut(Event),
    ) {
        let units = self.lstm.units;
        let steps = Steps::new(&batch.pieces);
        let all_states = scratch.take(steps.sizes().sum::<usize>() * units);
        self.lstm.run(kernel, batch, &steps, all_states, scratch.lend());

        for (index, piece) in batch.pieces.iter().enumerate() {
            let mut scratch = scratch.lend();
            let states = scratch.take::<f32>(piece.length * units); // H_L [tokens, units]
            for (state, row) in states.chunks_exact_mut(units).zip(steps.rows_of(index)) {
                state.copy_from_slice(&all_states[row * units..][..units]);
            }
            let (weights, summary) = (scratch.take(piece.length), scratch.take(self.output.inputs));
            let logits = scratch.take(self.outputs);
            kernel.vectorized(
                #[inline(always)]
                || {
                    self.attention.summarize(
                        kernel,
                        batch.ids(piece),
                        states,
                        weights,
                        summary,
                        scratch,
                    );
                    self.output.apply(summary, logits);
                },
            );
            if !matches!(self.attention, Attention::Uniform) {
                report(Event::Attention(piece.tokens_before, &weights[1..piece.length - 1]));
            }
            merge_piece(total, logits, labels, piece.tokens_before, piece.length - 2);
            if piece.ends_message {
                report(Event::Logits(piece.message, total));
            }
        }
    }
}
