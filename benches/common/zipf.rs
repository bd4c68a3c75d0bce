//! Draws numbers whose frequencies fall off as a power of their rank, as features and node degrees do.

use fastrand::Rng;

pub struct Zipf {
    cumulative: Vec<f64>,
}

impl Zipf {
    pub fn new(count: usize, exponent: f64) -> Self {
        let add = |total: &mut f64, rank: usize| {
            *total += (rank as f64).powf(-exponent);
            Some(*total)
        };
        Self { cumulative: (1..=count).scan(0.0, add).collect() }
    }

    pub fn draw(&self, rng: &mut Rng) -> usize {
        let point = rng.f64() * self.cumulative[self.cumulative.len() - 1];
        self.cumulative.partition_point(|&total| total < point)
    }

    /// `count` different numbers.
    pub fn draw_distinct(&self, count: usize, rng: &mut Rng) -> Vec<usize> {
        let mut drawn = Vec::new();
        while drawn.len() < count {
            let number = self.draw(rng);
            if !drawn.contains(&number) {
                drawn.push(number);
            }
        }
        drawn
    }
}
