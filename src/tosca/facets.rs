//! How every dialect's reader addresses the key-and-value rows of one definition or element.

use super::unit::Cell;

/// Where the keys of one thing go: a predicate, and the columns that come before key and value.
#[derive(Clone, Copy)]
pub(super) struct Facets {
    pub predicate: &'static str,
    subject: [Cell; 5],
    len: usize,
}

impl Facets {
    pub fn new(predicate: &'static str, columns: &[Cell]) -> Self {
        let mut subject = [Cell::EMPTY; 5];
        subject[..columns.len()].copy_from_slice(columns);
        Self { predicate, subject, len: columns.len() }
    }

    pub fn subject(&self) -> &[Cell] {
        &self.subject[..self.len]
    }
}
