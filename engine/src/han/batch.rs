use crate::bundle::MAX_WIDTH;
use crate::text::{END, PADDING, START};

/// The most pieces that run together; more would not make the products faster.
pub(super) const MAX_PIECES: usize = 32;
/// Padding after each piece, for the windows that start near its end.
pub(super) const TAIL: usize = MAX_WIDTH - 1;

/// A stretch of one message that the network reads at once.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub message: usize,
    /// The tokens of the message before this piece.
    pub tokens_before: usize,
    pub ends_message: bool,
    /// Where its ids lie in the batch.
    start: usize,
    /// Its ids, counting both edge tokens.
    pub length: usize,
}

/// Pieces that wait to be run, with their ids side by side.
pub(super) struct Batch<'s> {
    ids: &'s mut [u16],
    used: usize,
    pub pieces: heapless::Vec<Piece, MAX_PIECES>,
}

impl<'s> Batch<'s> {
    pub fn new(ids: &'s mut [u16]) -> Self {
        Self { ids, used: 0, pieces: heapless::Vec::new() }
    }

    pub fn clear(&mut self) {
        self.used = 0;
        self.pieces.clear();
    }

    pub fn has_room_for(&self, tokens: usize) -> bool {
        !self.pieces.is_full() && self.used + tokens + 2 + TAIL <= self.ids.len()
    }

    /// Adds a piece, for which there must be room.
    pub fn push(
        &mut self,
        message: usize,
        tokens_before: usize,
        tokens: &[u16],
        ends_message: bool,
    ) {
        let piece = Piece {
            message,
            tokens_before,
            ends_message,
            start: self.used,
            length: tokens.len() + 2,
        };
        let ids = &mut self.ids[piece.start..][..piece.length + TAIL];
        ids.fill(PADDING);
        (ids[0], ids[piece.length - 1]) = (START, END);
        ids[1..piece.length - 1].copy_from_slice(tokens);
        self.used += ids.len();
        self.pieces.extend([piece]);
    }

    /// The ids of `piece`, then [`TAIL`] of padding.
    pub fn ids(&self, piece: &Piece) -> &[u16] {
        &self.ids[piece.start..][..piece.length + TAIL]
    }
}

/// The order in which the LSTM meets a batch's tokens: step by step, longest piece first.
/// The pieces still running are then always the first rows of a step.
pub(super) struct Steps {
    /// Indices of the pieces, and their lengths.
    order: heapless::Vec<(usize, usize), MAX_PIECES>,
}

impl Steps {
    pub fn new(pieces: &[Piece]) -> Self {
        let mut order: heapless::Vec<_, MAX_PIECES> =
            pieces.iter().map(|piece| piece.length).enumerate().collect();
        order.sort_unstable_by_key(|&(_, length)| core::cmp::Reverse(length));
        Self { order }
    }

    /// The number of rows in each step.
    pub fn sizes(&self) -> impl Iterator<Item = usize> + Clone {
        (0..)
            .map(|step| self.order.partition_point(|&(_, length)| length > step))
            .take_while(|&rows| rows > 0)
    }

    /// The piece and the position of every row.
    pub fn tokens(&self) -> impl Iterator<Item = (usize, usize)> {
        let steps = self.sizes().enumerate();
        steps.flat_map(|(step, rows)| {
            self.order[..rows].iter().map(move |&(piece, _)| (piece, step))
        })
    }

    /// The rows of one piece.
    pub fn rows_of(&self, piece: usize) -> impl Iterator<Item = usize> {
        let rank = self.order.iter().take_while(|&&(index, _)| index != piece).count();
        self.sizes()
            .take_while(move |&rows| rows > rank)
            .scan(0, move |first, rows| Some(core::mem::replace(first, *first + rows) + rank))
    }
}
