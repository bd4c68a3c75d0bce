//! Classic Datalog workloads on the bare engine, from reading the fact files to the finished relation.

mod workloads;
#[path = "../common/zipf.rs"]
mod zipf;

use std::path::Path;

use criterion::{Criterion, SamplingMode, criterion_main};
use toscalog::Engine;

use self::workloads::WORKLOADS;

fn engine() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("engine");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for workload in &WORKLOADS {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(workload.name);
        let mut written = false;
        group.bench_function(workload.name, |bencher| {
            if !std::mem::replace(&mut written, true) {
                workload.write(&folder).expect("the folder is writable");
            }
            bencher.iter(|| {
                let mut engine = Engine::default();
                engine.set_facts_folder(&folder);
                engine.load_text(workload.program.1).expect("the program is sound");
                let arity = engine.predicates().find(|predicate| predicate.name() == "result").map_or(0, |p| p.arity());
                // This completes the relation without copying it into answers.
                let answers = engine.query(&format!("result({})?", vec!["_"; arity].join(", ")));
                assert_eq!(answers.expect("the budget suffices").len(), 1);
            });
        });
    }
    group.finish();
}

criterion_main!(engine);
