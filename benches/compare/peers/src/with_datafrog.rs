//! The workloads written directly on datafrog, with each relation keyed as its joins need.

use datafrog::{Iteration, Relation, RelationLeaper};

use crate::{Job, Pair};

fn flipped(pairs: &[Pair]) -> Relation<Pair> {
    pairs.iter().map(|&(a, b)| (b, a)).collect()
}

pub fn closure(job: &Job) {
    let edges = Relation::from_vec(job.pairs("edge"));
    let mut iteration = Iteration::new();
    let by_end = iteration.variable::<Pair>("by_end");
    by_end.insert(flipped(&edges));
    while iteration.changed() {
        by_end.from_join(&by_end, &edges, |_, &x, &z| (z, x));
    }
    job.finish(by_end.complete().iter().map(|&(y, x)| [x, y]))
}

pub fn same_generation(job: &Job) {
    let children = flipped(&job.pairs("parent"));
    let mut iteration = Iteration::new();
    let (result, half) = (iteration.variable::<Pair>("result"), iteration.variable_indistinct::<Pair>("half"));
    result.extend(Relation::from_join(&children, &children, |_, &x, &y| (x, y)).iter().filter(|(x, y)| x != y));
    while iteration.changed() {
        half.from_join(&result, &children, |_, &q, &x| (q, x));
        result.from_join(&half, &children, |_, &x, &y| (x, y));
    }
    job.finish(result.complete().iter().map(|&row| row.into()))
}

pub fn andersen(job: &Job) {
    let (loads, stores) = (flipped(&job.pairs("load")), Relation::from_vec(job.pairs("store")));
    let mut iteration = Iteration::new();
    let (result, flows_to) = (iteration.variable::<Pair>("result"), iteration.variable::<Pair>("flows_to"));
    result.extend(job.pairs("address_of"));
    flows_to.insert(flipped(&job.pairs("assign")));
    while iteration.changed() {
        result.from_join(&result, &flows_to, |_, &o, &p| (p, o));
        flows_to.from_join(&result, &loads, |_, &r, &p| (r, p));
        flows_to.from_join(&result, &stores, |_, &r, &q| (q, r));
    }
    job.finish(result.complete().iter().map(|&row| row.into()))
}

pub fn triangles(job: &Job) {
    let edges = Relation::from_vec(job.pairs("edge"));
    let leapers = (edges.extend_with(|&(a, _): &Pair| a), edges.extend_with(|&(_, b): &Pair| b));
    job.finish(Relation::from_leapjoin(&edges, leapers, |&(a, b), &c| [a, b, c]).iter().copied())
}

pub fn division(job: &Job) {
    let offers = Relation::from_vec(job.pairs("offers"));
    let (ranked, counts) = job.ranked_needs(&offers);
    let needs: Relation<(Pair, u32)> = ranked.iter().map(|&(b, rank, f)| ((b, rank), f)).collect();
    let rarest: Relation<Pair> = ranked.iter().filter(|need| need.1 == 0).map(|&(b, _, f)| (f, b)).collect();
    let mut iteration = Iteration::new();
    let meets = iteration.variable_indistinct::<(Pair, u32)>("meets");
    meets.insert(Relation::from_join(&rarest, &flipped(&offers), |_, &b, &s| ((b, 1), s)));
    while iteration.changed() {
        let leapers =
            (needs.extend_with(|&(need, _): &(Pair, u32)| need), offers.extend_with(|&(_, s): &(Pair, u32)| s));
        meets.from_leapjoin(&meets, leapers, |&((b, n), s), _| ((b, n + 1), s));
    }
    let all: Relation<(Pair, ())> = counts.into_iter().map(|count| (count, ())).collect();
    job.finish(Relation::from_join(&all, &meets.complete(), |&(b, _), (), &s| [s, b]).iter().copied())
}
