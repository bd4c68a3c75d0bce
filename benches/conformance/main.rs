//! The four verdicts on deterministic protocols of 100 and 1,000 states, and on one that ends at the budget.

mod generate;

use criterion::{BatchSize, Criterion, SamplingMode, criterion_main};
use toscalog::conform::Conformance;
use toscalog::{Budget, Catalog};

fn load(spec: &str, own: &str, tuples: u64) -> Catalog {
    let builder = Catalog::builder().text("spec.yaml", spec).text("impl.yaml", own);
    builder.budget(Budget { tuples, ..Budget::default() }).load().expect("the rules are sound")
}

fn conformance() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("conformance");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    // The least budget of `toscalog conform`.
    let tuples = 2_000_000;
    for states in [100, 1_000] {
        let spec = generate::deterministic(states);
        let (unhandled, _) = spec.trim_end().rsplit_once('\n').expect("the last line is a handler");
        for (name, own, conforms) in [("conforms", spec.as_str(), true), ("counterexample", unhandled, false)] {
            let compare = |catalog: &mut Catalog| {
                let verdicts = catalog.conform("spec", "impl").expect("the budget suffices");
                assert!(verdicts.iter().map(Conformance::conforms).eq([conforms; 4]));
            };
            group.bench_function(format!("{name}/{states}"), |bencher| {
                bencher.iter_batched_ref(|| load(&spec, own, tuples), compare, BatchSize::PerIteration)
            });
        }
    }
    let guessing = generate::guessing(30);
    group.bench_function("to_the_budget", |bencher| {
        let compare = |catalog: &mut Catalog| assert!(catalog.conform("spec", "impl").is_err());
        bencher.iter_batched_ref(|| load(&guessing, &guessing, tuples), compare, BatchSize::PerIteration)
    });
    group.finish();
}

criterion_main!(conformance);
