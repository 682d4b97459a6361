use std::ops::Range;

/// A batch's tokens in the order that an LSTM meets them: step by step, longest message first.
pub(crate) struct Packing {
    /// The rows of each step.
    pub steps: Vec<Range<usize>>,
    /// The message and the position of each row.
    pub places: Vec<(usize, usize)>,
}

impl Packing {
    pub fn new(messages: &[Vec<u32>]) -> Self {
        let mut running: Vec<usize> = (0..messages.len()).collect();
        running.sort_by_key(|&message| std::cmp::Reverse(messages[message].len()));
        let (mut steps, mut places) = (Vec::new(), Vec::new());
        while !running.is_empty() {
            let position = steps.len();
            steps.push(places.len()..places.len() + running.len());
            places.extend(running.iter().map(|&message| (message, position)));
            running.retain(|&message| messages[message].len() > position + 1);
        }
        Self { steps, places }
    }

    /// For each row, the token that stands `offset` places later, or 0 past the message's end.
    pub fn tokens(&self, messages: &[Vec<u32>], offset: usize) -> impl Iterator<Item = usize> {
        let token = move |&(message, position): &(usize, usize)| {
            messages[message].get(position + offset).copied()
        };
        self.places.iter().map(move |place| token(place).unwrap_or(0) as usize)
    }
}
