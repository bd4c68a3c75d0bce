//! Estimates how many rows a lookup finds, from a random sample of a relation.
//!
//! The estimate is the size of the group that a random *row* lies in, not of a random group, so skewed keys count
//! for what they will cost. It comes from how often two sampled rows agree, which needs only about √n rows.

use std::hash::BuildHasher;

use hashbrown::HashMap;

use crate::datalog::interner::Id;

/// How many answers a sample remembers. Each new constant of a query is a new question.
const MAX_ANSWERS: usize = 4096;

/// After this many questions, sorting the sample costs less than reading all of it for each.
const MANY_ANSWERS: usize = 16;

/// What a lookup by some constants and some bound columns finds.
#[derive(Clone, Copy)]
pub(crate) struct Measure {
    /// About how many rows.
    pub fanout: f64,
    /// About how many different keys the bound columns have.
    pub keys: f64,
}

pub(crate) struct Sample {
    width: usize,
    cells: Vec<Id>,
    population: usize,
    /// By the hash of the question. A clash could only spoil a guess.
    answers: HashMap<u64, Measure>,
    /// For a column, the numbers of the rows in the order of its values.
    orders: HashMap<usize, Vec<usize>>,
}

fn has(row: &[Id], constants: &[(usize, Id)]) -> bool {
    constants.iter().all(|&(column, id)| row[column] == id)
}

impl Sample {
    /// Each of `runs` holds rows end to end.
    pub fn new(runs: &[&[Id]], width: usize) -> Self {
        let population: usize = runs.iter().map(|run| run.len() / width).sum();
        let size = (4 * population.isqrt()).max(128);
        let mut picks: Vec<usize> = (0..population.min(size)).collect();
        if population > size {
            // A fixed scramble (SplitMix64's), so that the same input gets the same plan on every run.
            for pick in &mut picks {
                let mut bits = (*pick as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
                *pick = ((bits ^ bits >> 27) % population as u64) as usize;
            }
            picks.sort_unstable();
            picks.dedup();
        }
        let (mut cells, mut picks, mut passed) =
            (Vec::with_capacity(picks.len() * width), picks.into_iter().peekable(), 0);
        for run in runs {
            while let Some(pick) = picks.next_if(|&pick| pick < passed + run.len() / width) {
                cells.extend_from_slice(&run[(pick - passed) * width..][..width]);
            }
            passed += run.len() / width;
        }
        Self { width, cells, population, answers: HashMap::new(), orders: HashMap::new() }
    }

    /// Whether it is certain that no row has these constants.
    pub fn lacks(&self, constants: &[(usize, Id)]) -> bool {
        self.cells.len() == self.population * self.width
            && !self.cells.chunks_exact(self.width).any(|row| has(row, constants))
    }

    /// Whether it is still fair for a relation that has grown to `len` rows. One that held every row is not.
    pub fn still_serves(&self, len: usize) -> bool {
        self.cells.len() < self.population * self.width && len - self.population < self.population / 8
    }

    pub fn measure(&mut self, constants: &[(usize, Id)], bound: &[usize]) -> Measure {
        let question = self.answers.hasher().hash_one((constants, bound));
        if let Some(&answer) = self.answers.get(&question) {
            return answer;
        }
        let sampled = self.cells.chunks_exact(self.width);
        let size = sampled.len();
        // Keys of up to two columns stay distinct, and wider ones as good as always.
        let key = |row: &[Id]| {
            bound.iter().fold(0, |key: u64, &column| key.wrapping_mul(0x1_0000_01b3).wrapping_add(row[column].into()))
        };
        let mut keys = Vec::with_capacity(size);
        match constants.first().filter(|_| self.answers.len() >= MANY_ANSWERS) {
            Some(&(column, id)) => {
                let row = |number: &usize| &self.cells[number * self.width..][..self.width];
                let order = self.orders.entry(column).or_insert_with(|| {
                    let mut order = Vec::from_iter(0..size);
                    order.sort_unstable_by_key(|number| row(number)[column]);
                    order
                });
                let from = order[order.partition_point(|number| row(number)[column] < id)..].iter().map(row);
                keys.extend(from.take_while(|row| row[column] == id).filter(|row| has(row, constants)).map(key));
            }
            None => keys.extend(sampled.filter(|row| has(row, constants)).map(key)),
        }
        keys.sort_unstable();
        let sizes: Vec<f64> = keys.chunk_by(u64::eq).map(|group| group.len() as f64).collect();
        let matching: f64 = sizes.iter().sum();
        let rows =
            if size == self.population { matching } else { matching.max(0.5) * self.population as f64 / size as f64 };
        let agreeing: f64 = sizes.iter().map(|size| size * (size - 1.0)).sum();
        let fanout = match bound {
            [] => rows,
            _ if matching < 2.0 => rows.min(1.0),
            _ => 1.0 + (rows - 1.0) * agreeing / (matching * (matching - 1.0)),
        };
        // A key that was sampled once stands for others that were missed.
        let once = sizes.iter().filter(|&&size| size == 1.0).count() as f64;
        let seen = sizes.len() as f64 - once + once * (self.population as f64 / size.max(1) as f64).sqrt();
        let answer = Measure { fanout, keys: seen.max(rows / fanout.max(1.0)) };
        if self.answers.len() == MAX_ANSWERS {
            self.answers.clear();
        }
        self.answers.insert(question, answer);
        answer
    }
}

#[cfg(test)]
mod tests {
    use super::Sample;

    #[test]
    fn a_sample_that_was_asked_much_answers_as_a_new_one() {
        let cells: Vec<u32> = (0..3000).flat_map(|row| [row / 100, row % 7, row % 50]).collect();
        let mut used = Sample::new(&[&cells], 3);
        for id in 0..60 {
            for constants in [&[(0, id)][..], &[(2, id)], &[(1, id % 8), (2, id)]] {
                let (new, old) = (Sample::new(&[&cells], 3).measure(constants, &[1]), used.measure(constants, &[1]));
                assert_eq!((new.fanout, new.keys), (old.fanout, old.keys), "{constants:?}");
            }
        }
    }
}
