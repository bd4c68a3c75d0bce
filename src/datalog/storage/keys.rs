//! Numbers distinct tuples 0, 1, 2, ... in the order in which they are first seen.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::datalog::interner::Id;

pub(crate) struct KeyTable {
    width: usize,
    cells: Vec<Id>,
    numbers: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl KeyTable {
    pub fn new(width: usize) -> Self {
        Self { width, cells: Vec::new(), numbers: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.numbers.clear();
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[Id] {
        &self.cells[number as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn intern(&mut self, key: &[Id]) -> u32 {
        let Self { width, cells, numbers, hasher } = self;
        let next = numbers.len() as u32;
        let stored = |&number: &u32| &cells[number as usize * *width..][..*width];
        let same = |number: &u32| stored(number).iter().zip(key).all(|(a, b)| a == b);
        let hash = |key: &[Id]| {
            let mut state = hasher.build_hasher();
            key.iter().for_each(|&id| state.write_u32(id));
            state.finish()
        };
        let entry = numbers.entry(hash(key), same, |number| hash(stored(number)));
        let number = *entry.or_insert(next).get();
        if number == next {
            cells.extend_from_slice(key);
        }
        number
    }
}
