//! The operators that sum up the solutions of a nested plan for each row: aggregates, and whether there is none.

use super::block::{Block, Output};
use super::context::Context;
use super::memo::{Memo, Solutions, take_group};
use super::pipeline::{Next, Operator, Pipeline};
use super::{Flow, Stop};
use crate::datalog::interner::{Datum, Id};
use crate::datalog::plan::Plan;
use crate::datalog::rule::{Aggregation, Fold, Term, Var};

/// An aggregate reads finished strata only, so a result holds for as long as the plan does.
pub(super) struct Aggregate {
    memo: Memo,
    results: Vec<Option<Id>>,
    head: Aggregation,
    plans: Vec<Pipeline>,
    /// It counts tuples that come only once each, and so need not be kept.
    tallies: bool,
    output: Output,
}

impl Aggregate {
    pub fn new(inputs: Vec<Var>, head: Aggregation, plans: Vec<Plan>, distinct: bool, output: Output) -> Self {
        let tallies = distinct && head.fold == Fold::Count;
        let plans = plans.into_iter().map(Pipeline::new).collect();
        Self { memo: Memo::new(inputs), results: Vec::new(), head, plans, tallies, output }
    }

    fn tally_new_groups(&mut self, cx: &mut Context<'_>) -> Flow {
        let known = self.results.len();
        let mut counts = vec![0; self.memo.len() - known];
        self.memo.solve(cx, &mut self.plans, &mut |_, block| {
            let groups = block.column(Var::TAG).chunk_by(|a, b| a == b);
            groups.for_each(|group| counts[group[0] as usize - known] += group.len() as i64);
            Ok(())
        })?;
        self.results.extend(counts.into_iter().map(|count| Some(cx.calculator.values.intern(Datum::Int(count)))));
        Ok(())
    }

    fn fold_new_groups(&mut self, cx: &mut Context<'_>) -> Flow {
        let terms: Vec<Term> = [Term::Var(Var::TAG)].iter().chain(&self.head.terms).copied().collect();
        let mut solutions = Solutions::new(terms.len());
        self.memo.solve(cx, &mut self.plans, &mut |cx, block| {
            block.append_rows(terms.iter().copied(), &mut solutions.cells);
            solutions.grown(cx)
        })?;
        let mut rest = &solutions.into_sorted()[..];
        for number in self.results.len()..self.memo.len() {
            let firsts = take_group(&mut rest, terms.len(), number).chunks_exact(terms.len()).map(|row| row[1]);
            let result = cx.calculator.fold(self.head.fold, firsts);
            self.results.push(result.map_err(|failure| Stop::suspected(failure, self.head.place))?);
        }
        Ok(())
    }
}

impl Operator for Aggregate {
    fn push(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        if self.memo.is_burden() {
            self.memo.clear();
            self.results.clear();
        }
        let numbers = self.memo.numbers(block);
        if self.tallies { self.tally_new_groups(cx) } else { self.fold_new_groups(cx) }?;
        for (row, number) in numbers.into_iter().enumerate() {
            if let Some(result) = self.results[number as usize] {
                self.output.push(row, &[result]);
            }
        }
        self.output.flush(cx, block, next)
    }

    fn reset(&mut self) {
        self.memo.clear();
        self.results.clear();
        self.plans.iter_mut().for_each(Pipeline::reset);
        self.output.clear();
    }
}

/// Keeps the rows for which a nested plan has no solution.
pub(super) struct Absent {
    memo: Memo,
    found: Vec<bool>,
    plan: [Pipeline; 1],
    /// The plan reads a growing relation, so what it found may be out of date by the next block.
    recursive: bool,
    output: Output,
}

impl Absent {
    pub fn new(inputs: Vec<Var>, plan: Plan, recursive: bool, output: Output) -> Self {
        Self { memo: Memo::new(inputs), found: Vec::new(), plan: [Pipeline::new(plan)], recursive, output }
    }
}

impl Operator for Absent {
    fn push(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        if self.recursive || self.memo.is_burden() {
            self.memo.clear();
            self.found.clear();
        }
        let numbers = self.memo.numbers(block);
        self.found.resize(self.memo.len(), false);
        self.memo.solve(cx, &mut self.plan, &mut |_, solutions| {
            solutions.column(Var::TAG).iter().for_each(|&number| self.found[number as usize] = true);
            Ok(())
        })?;
        for row in (0..block.len).filter(|&row| !self.found[numbers[row] as usize]) {
            self.output.select(row);
        }
        self.output.flush(cx, block, next)
    }

    fn reset(&mut self) {
        self.memo.clear();
        self.found.clear();
        self.plan[0].reset();
        self.output.clear();
    }
}
