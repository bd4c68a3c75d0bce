//! The operators that read a relation with a test in mind.

use indexmap::IndexMap;

use super::block::{Block, Output};
use super::context::Context;
use super::lookup::Search;
use super::pipeline::{Next, Operator};
use super::{Flow, Stop};
use crate::datalog::builtin::Calculator;
use crate::datalog::interner::Id;
use crate::datalog::plan::Lookup;
use crate::datalog::rule::{Comparison, Expr, Var};

/// The value of `var` among the `values` of `binds`.
fn bound(binds: &[Var], values: &[Id], var: Var) -> Option<Id> {
    binds.iter().position(|&own| own == var).map(|at| values[at])
}

/// Shows `visit` the values of `binds` in each row that a search without a key finds, and that of `own` if it has one.
pub(super) fn valued_rows(
    cx: &mut Context<'_>,
    search: &mut Search,
    binds: &[Var],
    own: &Expr,
    mut visit: impl FnMut(&Calculator, Option<Id>, &[Id]),
) -> Flow {
    search.probe(cx, &Block::UNIT)?;
    for (run, rows) in search.found(0) {
        let mut last: &[Id] = &[];
        for values in rows.map(|row| &run.row(row)[search.key_len()..][..binds.len()]) {
            if std::mem::replace(&mut last, values) != values {
                let value = cx.calculator.value(own, &|var| bound(binds, values, var).expect("it uses no other"));
                visit(cx.calculator, value.ok(), values);
                cx.check(0)?;
            }
        }
    }
    search.release();
    Ok(())
}

/// Keeps the rows for which a lookup finds something that passes a test, and looks no further than that.
pub(super) struct Witness {
    search: Search,
    binds: Vec<Var>,
    test: Comparison,
    output: Output,
}

impl Witness {
    pub fn new(lookup: Lookup, binds: Vec<Var>, test: Comparison, output: Output) -> Self {
        Self { search: Search::new(lookup), binds, test, output }
    }
}

impl Operator for Witness {
    fn push(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        let Self { search, binds, test, output } = self;
        search.probe(cx, block)?;
        for row in 0..block.len {
            cx.check(0)?;
            // Values often come in order, so what is larger or smaller than another lies at one end.
            let candidates = search.found(row).flat_map(|(run, rows)| {
                (0..rows.len())
                    .map(move |n| run.row(if n % 2 == 0 { rows.start + n / 2 } else { rows.end - 1 - n / 2 }))
            });
            for found in candidates {
                *cx.bindings += 1;
                let value =
                    |var| bound(binds, &found[search.key_len()..], var).unwrap_or_else(|| block.column(var)[row]);
                if cx.calculator.holds(test, &value).map_err(|failure| Stop::suspected(failure, test.place))? {
                    output.select(row);
                    break;
                }
            }
        }
        search.release();
        output.flush(cx, block, next)
    }

    fn reset(&mut self) {
        self.search.release();
        self.output.clear();
    }
}

/// A product of the rows with a finished relation, less the pairs for which two expressions differ. A pair for which
/// one has no value is kept, so that the test after this can say whether that is an error.
pub(super) struct Pair {
    search: Search,
    binds: Vec<Var>,
    own: Expr,
    other: Expr,
    /// The values of `binds`, end to end, by the value of `own`.
    groups: Option<IndexMap<Option<Id>, Vec<Id>>>,
    output: Output,
}

impl Pair {
    pub fn new(lookup: Lookup, binds: Vec<Var>, [own, other]: [Expr; 2], output: Output) -> Self {
        Self { search: Search::new(lookup), binds, own, other, groups: None, output }
    }

    fn group(&mut self, cx: &mut Context<'_>) -> Flow<IndexMap<Option<Id>, Vec<Id>>> {
        let mut groups: IndexMap<_, Vec<Id>> = IndexMap::new();
        valued_rows(cx, &mut self.search, &self.binds, &self.own, |_, key, row| {
            groups.entry(key).or_default().extend(row)
        })?;
        Ok(groups)
    }
}

impl Operator for Pair {
    fn push(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        let groups = self.groups.take().map_or_else(|| self.group(cx), Ok)?;
        let (groups, width) = (&*self.groups.insert(groups), self.binds.len());
        for row in 0..block.len {
            let partners: Vec<_> = match cx.calculator.value(&self.other, &|var| block.column(var)[row]) {
                Ok(key) => [Some(key), None].iter().filter_map(|key| groups.get(key)).collect(),
                Err(_) => groups.values().collect(),
            };
            for cells in partners {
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
