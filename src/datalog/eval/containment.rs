//! `forall` as a containment join.
//!
//! For `forall { needs(N, F) => offers(S, F) }` with `N` bound, each `F` is a *feature* and each `S` a *candidate*.
//! A feature's *posting list*, the candidates that meet it, is computed when the feature is first seen. A row's
//! answers are those of its rarest feature that are in the lists of all its others. Common features get a bitmap.

use super::block::{Block, Output};
use super::context::Context;
use super::memo::{Memo, Solutions, take_group};
use super::pipeline::{Deferred, Next, Operator, Pipeline};
use super::{Flow, Stop};
use crate::datalog::interner::Id;
use crate::datalog::plan::{Condition, Containment};
use crate::datalog::rule::Var;
use crate::datalog::storage::gallop;

/// A feature is common if at least one candidate in this many meets it. Its bitmap is then no larger than its list.
const COMMON: usize = 32;

#[derive(Default)]
struct Posting {
    /// Numbers of candidates, ascending.
    list: Vec<u32>,
    bitmap: Option<Vec<u64>>,
}

impl Posting {
    fn new(list: Vec<u32>, candidates: usize) -> Self {
        let bitmap = (list.len() * COMMON >= candidates).then(|| {
            let mut words = vec![0_u64; candidates.div_ceil(64)];
            list.iter().for_each(|&number| words[number as usize / 64] |= 1 << (number % 64));
            words
        });
        Self { list, bitmap }
    }

    /// Keeps those of the ascending `numbers` that meet this feature.
    fn filter(&self, numbers: &mut Vec<u32>) {
        let mut at = 0;
        match &self.bitmap {
            Some(words) => {
                numbers.retain(|&n| words.get(n as usize / 64).is_some_and(|word| word >> (n % 64) & 1 == 1))
            }
            None => numbers.retain(|&number| {
                at = gallop(at..self.list.len(), |index| self.list[index] < number);
                self.list.get(at) == Some(&number)
            }),
        }
    }
}

/// The candidates in all of `postings`, which come rarest first.
fn intersect(postings: &[&Posting], common: &mut Vec<u32>) {
    common.clear();
    if postings.len() > 1
        && let Some(bitmaps) = postings.iter().map(|posting| posting.bitmap.as_deref()).collect::<Option<Vec<_>>>()
    {
        for index in 0..bitmaps.iter().map(|words| words.len()).min().unwrap_or(0) {
            let mut word = bitmaps.iter().fold(u64::MAX, |word, words| word & words[index]);
            while word != 0 {
                common.push(index as u32 * 64 + word.trailing_zeros());
                word &= word - 1;
            }
        }
    } else {
        common.extend_from_slice(&postings[0].list);
        postings[1..].iter().for_each(|posting| posting.filter(common));
    }
}

/// One `forall`, and the posting lists of the features that it has met so far.
struct Postings {
    inputs: Vec<Var>,
    left: Pipeline,
    right: Vec<Pipeline>,
    features: Memo,
    lists: Vec<Posting>,
}

impl Postings {
    fn new(Condition { left, inputs, feature, right }: Condition) -> Self {
        let right = right.into_iter().map(Pipeline::new).collect();
        Self { inputs, left: Pipeline::new(left), right, features: Memo::new(feature), lists: Vec::new() }
    }

    /// The sorted pairs of a row and one of its features. Afterwards each of these has its posting list.
    fn features_of(&mut self, cx: &mut Context<'_>, block: &Block, candidates: &mut Memo) -> Flow<Vec<Id>> {
        let rows: Vec<u32> = (0..block.len as u32).collect();
        let mut seeds = Block::default();
        seeds.gather(block, &self.inputs, &rows);
        seeds.fill(Var::TAG, rows.into_iter());
        let pair_with = |memo: &mut Memo, pairs: &mut Solutions, cx: &Context<'_>, block: &Block| {
            let tagged = block.column(Var::TAG).iter().zip(memo.numbers(block));
            pairs.cells.extend(tagged.flat_map(|(&tag, number)| [tag, number]));
            pairs.grown(cx)
        };
        let (mut needs, mut meets) = (Solutions::new(2), Solutions::new(2));
        self.left.run_nested(cx, &seeds, &mut |cx, block| pair_with(&mut self.features, &mut needs, cx, block))?;
        self.features.solve(cx, &mut self.right, &mut |cx, block| pair_with(candidates, &mut meets, cx, block))?;
        let mut rest = &meets.into_sorted()[..];
        for feature in self.lists.len()..self.features.len() {
            let list = take_group(&mut rest, 2, feature).chunks_exact(2).map(|pair| pair[1]).collect();
            self.lists.push(Posting::new(list, candidates.len()));
        }
        Ok(needs.into_sorted())
    }

    fn clear(&mut self) {
        self.features.clear();
        self.lists.clear();
        self.left.reset();
        self.right.iter_mut().for_each(Pipeline::reset);
    }
}

pub(super) struct Contain {
    conditions: Vec<Postings>,
    candidates: Memo,
    recursive: bool,
    otherwise: Deferred,
    output: Output,
}

impl Contain {
    pub fn new(Containment { conditions, binds, recursive, otherwise }: Containment, output: Output) -> Self {
        let conditions = conditions.into_iter().map(Postings::new).collect();
        Self { conditions, candidates: Memo::new(binds), recursive, otherwise: Deferred::new(otherwise), output }
    }

    fn forget_postings(&mut self) {
        self.conditions.iter_mut().for_each(Postings::clear);
        self.candidates.clear();
    }
}

impl Operator for Contain {
    fn push(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        let needs = self.conditions.iter_mut().map(|condition| condition.features_of(cx, block, &mut self.candidates));
        let needs = match needs.collect() {
            // The failure may be for a candidate that the rest of the body rejects. Testing each pair will tell.
            Err(Stop::Suspected(_)) => {
                self.forget_postings();
                Vec::new()
            }
            needs => needs?,
        };
        let mut needs: Vec<&[Id]> = needs.iter().map(Vec::as_slice).collect();
        let (mut postings, mut common, mut featureless) = (Vec::new(), Vec::new(), Vec::new());
        for row in 0..block.len {
            postings.clear();
            for (rest, condition) in needs.iter_mut().zip(&self.conditions) {
                postings
                    .extend(take_group(rest, 2, row).chunks_exact(2).map(|pair| &condition.lists[pair[1] as usize]));
            }
            if postings.is_empty() {
                featureless.push(row as u32);
                continue;
            }
            postings.sort_unstable_by_key(|posting| posting.list.len());
            intersect(&postings, &mut common);
            for &candidate in &common {
                self.output.push(row, self.candidates.get(candidate));
                self.output.flush_if_full(cx, block, next)?;
            }
        }
        self.output.flush(cx, block, next)?;
        if featureless.is_empty() {
            return Ok(());
        }
        let mut rows = Block::default();
        rows.gather(block, &self.otherwise.goal.inputs, &featureless);
        self.otherwise.get(cx)?.push(cx, &rows, next.sink)
    }

    fn finish(&mut self, cx: &mut Context<'_>, next: &mut Next<'_>) -> Flow {
        if self.recursive {
            self.forget_postings();
        }
        self.otherwise.pipeline.as_mut().map_or(Ok(()), |pipeline| pipeline.finish(cx, next.sink))
    }

    fn reset(&mut self) {
        self.forget_postings();
        self.otherwise.reset();
        self.output.clear();
    }
}
