//! The workloads in ascent, with long joins split where that shares work.

#![allow(clippy::collapsible_if, clippy::clone_on_copy, clippy::unit_arg, reason = "the macro's code")]

use ascent::ascent_run;

use crate::Job;

pub fn closure(job: &Job) {
    let program = ascent_run! {
        relation edge(u32, u32) = job.pairs("edge");
        relation result(u32, u32);
        result(x, y) <-- edge(x, y);
        result(x, z) <-- result(x, y), edge(y, z);
    };
    job.finish(program.result.iter().map(|&row| row.into()))
}

pub fn same_generation(job: &Job) {
    let program = ascent_run! {
        relation parent(u32, u32) = job.pairs("parent");
        relation result(u32, u32);
        result(x, y) <-- parent(x, p), parent(y, p), if x != y;
        result(x, y) <-- result(p, q), parent(x, p), parent(y, q);
    };
    job.finish(program.result.iter().map(|&row| row.into()))
}

pub fn andersen(job: &Job) {
    let program = ascent_run! {
        relation assign(u32, u32) = job.pairs("assign");
        relation load(u32, u32) = job.pairs("load");
        relation store(u32, u32) = job.pairs("store");
        relation address_of(u32, u32) = job.pairs("address_of");
        relation result(u32, u32);
        result(p, o) <-- address_of(p, o);
        result(p, o) <-- assign(p, q), result(q, o);
        assign(p, r) <-- load(p, q), result(q, r);
        assign(r, q) <-- store(p, q), result(p, r);
    };
    job.finish(program.result.iter().map(|&row| row.into()))
}

pub fn triangles(job: &Job) {
    let mut edges = job.pairs("edge");
    edges.sort_unstable();
    edges.dedup();
    let program = ascent_run! {
        relation edge(u32, u32) = edges;
        relation result(u32, u32, u32);
        result(a, b, c) <-- edge(a, b), edge(b, c), edge(a, c);
    };
    job.finish(program.result.iter().map(|&row| row.into()))
}

pub fn division(job: &Job) {
    let offered = job.pairs("offers");
    let (ranked, counts) = job.ranked_needs(&offered);
    let program = ascent_run! {
        relation offers(u32, u32) = offered;
        relation need(u32, u32, u32) = ranked;
        relation needs_in_all(u32, u32) = counts;
        relation meets(u32, u32, u32);
        relation result(u32, u32);
        meets(b, 1, s) <-- need(b, 0, f), offers(s, f);
        meets(b, n + 1, s) <-- meets(b, n, s), need(b, n, f), offers(s, f);
        result(s, b) <-- needs_in_all(b, n), meets(b, n, s);
    };
    job.finish(program.result.iter().map(|&row| row.into()))
}
