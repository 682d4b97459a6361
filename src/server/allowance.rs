//! A token bucket, for rate limits.

use std::time::Instant;

/// Allows `burst` at once, and `per_second` in the long run.
#[derive(Clone, Copy)]
pub struct Rate {
    pub burst: f64,
    pub per_second: f64,
}

#[derive(Default)]
pub struct Allowance {
    spent: f64,
    last: Option<Instant>,
}

impl Allowance {
    /// Spends `cost`, if anything is left.
    pub fn take(&mut self, cost: f64, rate: Rate) -> bool {
        self.spent = self.outstanding(rate);
        self.last = Some(Instant::now());
        let allowed = self.spent + 1.0 <= rate.burst;
        if allowed {
            self.spent += cost;
        }
        allowed
    }

    pub fn outstanding(&self, rate: Rate) -> f64 {
        let earned = self.last.map_or(0.0, |last| last.elapsed().as_secs_f64() * rate.per_second);
        (self.spent - earned).max(0.0)
    }
}
