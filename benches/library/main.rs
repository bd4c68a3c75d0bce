//! What the calls of an embedder cost: facts given as values, and one query asked many times.

use criterion::{Criterion, criterion_group, criterion_main};
use toscalog::Engine;

const FACTS: u32 = 1_000_000;
const CALLS: u32 = 100_000;

fn engine() -> Engine {
    let mut engine = Engine::default();
    let rules = ".decl parent(child: text, of: text)
                 above(X, Y) :- parent(X, Y).
                 above(X, Z) :- above(X, Y), parent(Y, Z).";
    engine.load_text(rules).unwrap();
    engine
}

/// A tree in which each node has ten children.
fn tree() -> impl Iterator<Item = (String, String)> {
    (1..=FACTS).map(|node| (format!("n{node}"), format!("n{}", node / 10)))
}

fn facts(criterion: &mut Criterion) {
    criterion.bench_function("insert/together", |bencher| bencher.iter(|| engine().insert("parent", tree()).unwrap()));
    criterion.bench_function("insert/one_by_one", |bencher| {
        bencher.iter(|| {
            let mut engine = engine();
            tree().for_each(|row| engine.insert("parent", [row]).unwrap());
        });
    });
}

fn queries(criterion: &mut Criterion) {
    let loaded = || {
        let mut engine = engine();
        engine.insert("parent", tree()).unwrap();
        engine.query("parent(n1, _)").unwrap();
        engine
    };
    for (name, text, prefix) in [
        ("prepared/lookup", "parent($node, X)", "n"),
        ("prepared/recursive", "above($node, X)", "n"),
        ("prepared/unknown_names", "above($node, X)", "nobody"),
    ] {
        let calls = |engine: &mut Engine| {
            let query = engine.prepare(text).unwrap();
            let ask = |call| engine.run(&query.bind("node", format!("{prefix}{}", call * 7))).unwrap().len();
            (1..=CALLS).map(ask).sum::<usize>()
        };
        criterion.bench_function(name, |bencher| {
            bencher.iter_batched_ref(loaded, calls, criterion::BatchSize::PerIteration)
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = facts, queries
}
criterion_main!(benches);
