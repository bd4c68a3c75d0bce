//! `eligible` for 10,000 subrequests over 10,000 contexts beside a direct Algorithm 1, and the whole placement of as many
//! machines. `PLACEMENT_SIZE` sets another number.

mod case;

use criterion::{BatchSize, Criterion, SamplingMode, criterion_main};
use toscalog::place::PlacementOptions;
use toscalog::{Catalog, CatalogBuilder};

use self::case::{Case, pools_file, template};

/// From a policy that halves the contexts to one that names a site.
const RULES: [usize; 5] = [2, 3, 5, 20, 100];

fn load(builder: &CatalogBuilder) -> Catalog {
    let catalog = builder.load().expect("the rules are sound");
    assert_eq!(catalog.left_out(), 0, "{}", catalog.findings());
    catalog
}

fn placement() {
    let size = std::env::var("PLACEMENT_SIZE").map_or(10_000, |size| size.parse().expect("the size is a number"));
    let mut random = fastrand::Rng::with_seed(1);
    let case = Case::new(&mut random, (size, size), &RULES, 2);
    let direct = || case.requests.iter().map(|conditions| case.match_and_select(conditions)).collect::<Vec<_>>();
    let pairs: usize = direct().iter().map(Vec::len).sum();
    let policy = case.policy_file("random", "easy");
    let files = Catalog::builder().text("policy.json", &policy).text("request.json", &case.request_file());
    let machines: Vec<_> = (0..size).map(|_| [random.u64(1..=8), random.u64(1..=32)]).collect();
    let groups: Vec<_> = (0..size).map(|at| vec![format!("s{at}")]).collect();
    let pools: Vec<_> = (0..size / 10).map(|at| ((at * 10..at * 10 + 10).collect(), [64, 256])).collect();
    let whole = files.clone().text("app.yaml", &template(&machines, &groups)).text("pools.json", &pools_file(&pools));

    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("placement");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.bench_function("algorithm_1", |bencher| bencher.iter(direct));
    group.bench_function("load", |bencher| bencher.iter(|| load(&files)));
    group.bench_function("eligible", |bencher| {
        let ask = |catalog: &mut Catalog| {
            assert_eq!(catalog.query("eligible(Request, Context)?").expect("the budget suffices").len(), pairs);
        };
        bencher.iter_batched_ref(|| load(&files), ask, BatchSize::PerIteration);
    });
    group.bench_function("place", |bencher| {
        let options = PlacementOptions { seed: Some(1), service: None };
        let place = |catalog: &mut Catalog| assert!(catalog.place(&options).expect("the files are sound").is_success());
        bencher.iter_batched_ref(|| load(&whole), place, BatchSize::PerIteration);
    });
    group.finish();
}

criterion_main!(placement);
