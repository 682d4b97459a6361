use super::{Network, Noise, Weights};
use crate::compute::{Compute, to_array};
use classpulse_engine::merge_piece;
use ndarray::Array2;

/// The logits [messages, outputs]. Long messages go in pieces, merged as the engine merges them.
pub(crate) fn predict<B: Compute>(
    network: &impl Network,
    weights: &Weights<B>,
    messages: &[Vec<u32>],
) -> Array2<f32> {
    // The CNN gains from sharing tokens across a large batch; the others only lose cache.
    let (batch_tokens, batch_pieces) =
        if network.piece_tokens().is_some() { (2048, 128) } else { (16_384, 1024) };
    let (labels, outputs) = (network.heads().labels.len(), network.heads().outputs());
    let pieces: Vec<&[u32]> = messages.iter().flat_map(|message| network.pieces(message)).collect();
    let mut order: Vec<usize> = (0..pieces.len()).collect();
    order.sort_by_key(|&piece| std::cmp::Reverse(pieces[piece].len()));

    let mut logits = Array2::zeros((pieces.len(), outputs));
    let mut waiting = &order[..];
    while let Some(&longest) = waiting.first() {
        let count =
            (batch_tokens / pieces[longest].len().max(1)).clamp(1, batch_pieces).min(waiting.len());
        let (batch, rest) = waiting.split_at(count);
        let inputs: Vec<&[u32]> = batch.iter().map(|&piece| pieces[piece]).collect();
        let found = to_array(network.logits(weights, &inputs, &mut Noise::none()));
        batch
            .iter()
            .zip(found.outer_iter())
            .for_each(|(&piece, row)| logits.row_mut(piece).assign(&row));
        waiting = rest;
    }

    let mut merged = vec![0.0; messages.len() * outputs];
    let mut piece_logits = logits.outer_iter();
    for (message, total) in messages.iter().zip(merged.chunks_mut(outputs)) {
        let mut before = 0;
        for (piece, logits) in network.pieces(message).zip(&mut piece_logits) {
            merge_piece(total, &logits.to_vec(), labels, before, piece.len());
            before += piece.len();
        }
    }
    Array2::from_shape_vec((messages.len(), outputs), merged).expect("each message has its outputs")
}
