//! Loading and matching a generated catalog of 10,000 services and 1,000 node types.

mod generate;
#[path = "../common/zipf.rs"]
mod zipf;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use criterion::{BatchSize, Criterion, SamplingMode, criterion_main};
use toscalog::Catalog;

const ALL_PAIRS: &str = "matches(S, N, Level)?";
const ONE_TYPE: &str = r#"matches(S, "Type507", Level)?"#;

fn write_catalog() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("catalog");
    generate::write(&folder, 10_000, 1_000).expect("it is writable");
    folder
}

fn catalog() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("catalog");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let folder = LazyCell::new(write_catalog);
    let load = || {
        let catalog = Catalog::builder().path(&*folder).load().expect("the rules are sound");
        assert_eq!(catalog.left_out(), 0, "{}", catalog.findings());
        catalog
    };
    let ask =
        |catalog: &mut Catalog, query: &str| assert!(!catalog.query(query).expect("the budget suffices").is_empty());
    group.bench_function("load", |bencher| bencher.iter(load));
    for (name, query) in
        [("all_pairs", ALL_PAIRS), ("one_type", ONE_TYPE), ("one_service", "matches(service7, N, Level)?")]
    {
        group.bench_function(name, |bencher| {
            bencher.iter_batched_ref(load, |catalog| ask(catalog, query), BatchSize::PerIteration)
        });
    }
    let (mut warm, mut added) = (None, 0);
    group.bench_function("one_type_after_a_synonym", |bencher| {
        let catalog = warm.get_or_insert_with(|| {
            let mut catalog = load();
            ask(&mut catalog, ALL_PAIRS);
            catalog
        });
        bencher.iter(|| {
            added += 1;
            catalog.engine().load_text(&format!("synonym(prop_{added}, alias_{added}).")).expect("it is a fact");
            ask(catalog, ONE_TYPE);
        });
    });
    group.finish();
}

criterion_main!(catalog);
