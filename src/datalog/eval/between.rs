//! The operator that pairs rows with those of a relation that lie within bounds.

use std::cmp::Ordering;
use std::ops::Range;

use super::Flow;
use super::block::{BLOCK_ROWS, Block, Output};
use super::context::Context;
use super::fused::valued_rows;
use super::join::expand;
use super::lookup::Search;
use super::pipeline::{Next, Operator};
use crate::datalog::interner::Id;
use crate::datalog::plan::{Bounds, Lookup};
use crate::datalog::rule::{Comparator, Var};

/// Trying every pair for this many rows costs less than a sort.
const FEW_ROWS: usize = 8;

/// A product of the rows with a finished relation, less the pairs that a bound rules out. A pair that cannot be
/// compared is kept, so that the tests after this can say whether that is an error.
pub(super) struct Between {
    search: Search,
    binds: Vec<Var>,
    bounds: Bounds,
    asked: usize,
    sorted: Option<Sorted>,
    output: Output,
}

struct Sorted {
    /// The values of the bounded expression that are of the commonest kind, ascending.
    values: Vec<Id>,
    /// The values of `binds` for each of those, and then for the other rows, end to end.
    cells: Vec<Id>,
}

impl Between {
    pub fn new(lookup: Lookup, binds: Vec<Var>, bounds: Bounds, output: Output) -> Self {
        Self { search: Search::new(lookup), binds, bounds, asked: 0, sorted: None, output }
    }

    fn sort(&mut self, cx: &mut Context<'_>) -> Flow<Sorted> {
        let (mut kinds, mut others, mut cells) = (Vec::<Vec<(Id, usize)>>::new(), Vec::new(), Vec::new());
        valued_rows(cx, &mut self.search, &self.binds, &self.bounds.own, |calculator, value, row| {
            let start = cells.len();
            cells.extend_from_slice(row);
            let Some(value) = value.filter(|&value| calculator.order(value, value).is_some()) else {
                return others.push(start);
            };
            match kinds.iter_mut().find(|kind| calculator.order(kind[0].0, value).is_some()) {
                Some(kind) => kind.push((value, start)),
                None => kinds.push(vec![(value, start)]),
            }
        })?;
        kinds.sort_by_key(Vec::len);
        let mut ordered = kinds.pop().unwrap_or_default();
        ordered.sort_unstable_by(|a, b| cx.calculator.order(a.0, b.0).unwrap_or(Ordering::Equal));
        let starts = ordered.iter().chain(kinds.iter().flatten()).map(|&(_, start)| start).chain(others);
        Ok(Sorted {
            cells: starts.flat_map(|start| &cells[start..][..self.binds.len()]).copied().collect(),
            values: ordered.into_iter().map(|(value, _)| value).collect(),
        })
    }
}

/// Those of the ascending `values` that the bounds leave to one row.
fn within(cx: &mut Context<'_>, values: &[Id], bounds: &Bounds, row: &impl Fn(Var) -> Id) -> Range<usize> {
    let (mut rows, mut exact) = (0..values.len(), true);
    for (comparator, limit) in &bounds.limits {
        let limit = cx.calculator.value(limit, row).ok();
        let Some(limit) =
            limit.filter(|&limit| values.first().and_then(|&id| cx.calculator.order(id, limit)).is_some())
        else {
            exact = false;
            continue;
        };
        let last =
            if matches!(comparator, Comparator::Less | Comparator::AtLeast) { Ordering::Less } else { Ordering::Equal };
        let cut = values.partition_point(|&id| cx.calculator.order(id, limit) <= Some(last));
        match comparator {
            Comparator::Less | Comparator::AtMost => rows.end = rows.end.min(cut),
            _ => rows.start = rows.start.max(cut),
        }
    }
    rows.end = rows.end.max(rows.start);
    let left = &values[rows.clone()];
    match bounds.extreme.filter(|_| exact && !left.is_empty()) {
        Some(Ordering::Less) => {
            rows.end =
                rows.start + left.partition_point(|&id| cx.calculator.order(id, left[0]) == Some(Ordering::Equal));
        }
        Some(_) => {
            let most = left[left.len() - 1];
            rows.start += left.partition_point(|&id| cx.calculator.order(id, most) == Some(Ordering::Less));
        }
        None => {}
    }
    rows
}

impl Operator for Between {
    fn push(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        self.asked += block.len;
        if self.asked <= FEW_ROWS {
            self.search.probe(cx, block)?;
            expand(cx, &self.search, &mut self.output, block, next)?;
            self.search.release();
            return self.output.flush(cx, block, next);
        }
        let sorted = self.sorted.take().map_or_else(|| self.sort(cx), Ok)?;
        let (Sorted { values, cells }, width) = (&*self.sorted.insert(sorted), self.binds.len());
        for row in 0..block.len {
            let rows = within(cx, values, &self.bounds, &|var| block.column(var)[row]);
            let partners = [&cells[rows.start * width..rows.end * width], &cells[values.len() * width..]];
            for cells in partners.into_iter().flat_map(|cells| cells.chunks(BLOCK_ROWS * width)) {
                self.output.push_rows(row, cells, cells.len() / width, width, 0);
                self.output.flush_if_full(cx, block, next)?;
            }
        }
        self.output.flush(cx, block, next)
    }

    fn reset(&mut self) {
        self.search.release();
        self.output.clear();
    }
}
