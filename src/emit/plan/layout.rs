//! Lays a flow out from left to right, with a column for each wave.
//!
//! A vertex keeps its row until its last arrow has left it, and arrows change rows only in the gap before their target.
//! So no arrow crosses a shape, and each has at most four points however long it is.

use std::collections::BTreeSet;

use super::flow::Flow;

const TASK: Point = (140, 70);
const EVENT: Point = (36, 36);
const GATEWAY: Point = (50, 50);
const MARGIN: usize = 80;
const ROW: usize = 110;
/// Between a gateway and its task.
const LINK: usize = 30;
/// Between two columns.
const GAP: usize = 70;

pub(super) type Point = (usize, usize);

/// The shapes of one vertex, from left to right.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Join,
    Own,
    Fork,
}

/// A shape: a vertex, and a part of it.
pub(super) type Shape = (usize, Part);

pub(super) struct Arrow {
    pub from: Shape,
    pub to: Shape,
    pub points: Vec<Point>,
}

/// Where a column starts, where its tasks do, and where its forks do.
struct Column([usize; 3]);

pub(super) struct Layout<'f> {
    flow: &'f Flow,
    rows: Vec<usize>,
    columns: Vec<Column>,
}

/// Each vertex takes the row of something that it follows if that is free, and else the nearest free one.
fn rows(flow: &Flow, waves: &[&[usize]]) -> Vec<usize> {
    let mut rows = vec![0; flow.waves.len()];
    let mut free: BTreeSet<_> = (0..rows.len()).collect();
    let mut released = vec![Vec::new(); waves.len()];
    for (wave, &vertices) in waves.iter().enumerate() {
        free.extend(std::mem::take(&mut released[wave]));
        let mut displaced = Vec::new();
        for &vertex in vertices {
            let mut wanted: Vec<_> = flow.before[vertex].iter().map(|&earlier| rows[earlier]).collect();
            wanted.sort_unstable();
            match wanted.iter().find(|row| free.remove(*row)) {
                Some(&row) => rows[vertex] = row,
                None => displaced.push((wanted.get(wanted.len() / 2).copied().unwrap_or(0), vertex)),
            }
        }
        displaced.sort_unstable();
        for (wanted, vertex) in displaced {
            let near = free.range(wanted..).next().into_iter().chain(free.range(..wanted).next_back());
            rows[vertex] = *near.min_by_key(|row| row.abs_diff(wanted)).expect("there is a row for each vertex");
            free.remove(&rows[vertex]);
        }
        for &vertex in vertices {
            flow.after[vertex].last().into_iter().for_each(|&last| released[flow.waves[last]].push(rows[vertex]));
        }
    }
    rows
}

impl<'f> Layout<'f> {
    pub fn new(flow: &'f Flow) -> Self {
        let vertices: Vec<_> = (0..flow.waves.len()).collect();
        let waves: Vec<_> = vertices.chunk_by(|&a, &b| flow.waves[a] == flow.waves[b]).collect();
        let mut left = MARGIN;
        let column = |wave: &&[usize]| {
            let room = |has: fn(&Flow, usize) -> bool| {
                if wave.iter().any(|&vertex| has(flow, vertex)) { GATEWAY.0 + LINK } else { 0 }
            };
            let own = left + room(Flow::joins);
            let right = own + if flow.is_event(wave[0]) { EVENT.0 } else { TASK.0 };
            Column([std::mem::replace(&mut left, right + room(Flow::forks) + GAP), own, right + LINK])
        };
        Self { flow, columns: waves.iter().map(column).collect(), rows: rows(flow, &waves) }
    }

    /// The shapes that the vertex has, from left to right.
    pub fn shapes(&self, vertex: usize) -> impl DoubleEndedIterator<Item = Shape> + use<> {
        let parts = [(Part::Join, self.flow.joins(vertex)), (Part::Own, true), (Part::Fork, self.flow.forks(vertex))];
        parts.into_iter().filter(|&(_, is_there)| is_there).map(move |(part, _)| (vertex, part))
    }

    fn middle(&self, vertex: usize) -> usize {
        MARGIN + self.rows[vertex] * ROW
    }

    /// The upper left corner, and the size.
    pub fn bounds(&self, (vertex, part): Shape) -> (Point, Point) {
        let size = match part {
            Part::Own if self.flow.is_event(vertex) => EVENT,
            Part::Own => TASK,
            _ => GATEWAY,
        };
        ((self.columns[self.flow.waves[vertex]].0[part as usize], self.middle(vertex) - size.1 / 2), size)
    }

    /// An arrow that leaves its row at the first of `turns`, and reaches the other row at the second.
    fn arrow(&self, from: Shape, to: Shape, turns: (usize, usize)) -> Arrow {
        let ((left, _), (width, _)) = self.bounds(from);
        let (start, end) = ((left + width, self.middle(from.0)), (self.bounds(to).0.0, self.middle(to.0)));
        let bends = [(turns.0, start.1), (turns.1, end.1)].into_iter().filter(|_| start.1 != end.1);
        Arrow { from, to, points: [start].into_iter().chain(bends).chain([end]).collect() }
    }

    /// Arrows that pass the same rows of a gap share an upright line if they have one source or one target. Otherwise
    /// that would hide which leads where, and they slant.
    pub fn arrows(&self) -> Vec<Arrow> {
        let (mut arrows, mut spans) = (Vec::new(), Vec::new());
        for (to, earlier) in self.flow.before.iter().enumerate() {
            let pairs = self.shapes(to).zip(self.shapes(to).skip(1));
            arrows.extend(pairs.map(|(from, to)| self.arrow(from, to, (0, 0))));
            spans.extend(earlier.iter().map(|&from| {
                let (a, b) = (self.rows[from], self.rows[to]);
                (self.flow.waves[to], a.min(b), a.max(b), from, to)
            }));
        }
        spans.sort_unstable();
        let mut rest = &spans[..];
        while let Some(&(wave, top, _, source, target)) = rest.first() {
            let mut reach = top;
            let overlaps = |&&(own, top, bottom, ..): &&(usize, usize, usize, usize, usize)| {
                let is_within = own == wave && top <= reach;
                reach = reach.max(bottom);
                is_within
            };
            let bundle;
            (bundle, rest) = rest.split_at(rest.iter().take_while(overlaps).count());
            let is_star = bundle.iter().all(|span| span.3 == source) || bundle.iter().all(|span| span.4 == target);
            let right = self.columns[wave].0[0];
            let turns = if is_star { (right - GAP / 2, right - GAP / 2) } else { (right - GAP + 5, right - 15) };
            for &(.., from, to) in bundle {
                let ends = self.shapes(from).next_back().zip(self.shapes(to).next());
                arrows.extend(ends.map(|(from, to)| self.arrow(from, to, turns)));
            }
        }
        arrows
    }
}
