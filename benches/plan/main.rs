//! `toscalog plan` from the YAML of a topology to its BPMN, at two sizes, so that the growth shows.

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_main};

/// The nodes that node `own` of `count` depends on.
type Shape = fn(own: usize, count: usize, &mut fastrand::Rng) -> Vec<usize>;

const SHAPES: [(&str, Shape); 4] = [
    ("wide", |own, count, _| if own + 1 == count { (1..own).collect() } else { (0..own.min(1)).collect() }),
    ("deep", |own, _, _| own.checked_sub(1).into_iter().collect()),
    ("deep_with_a_hub", |own, count, _| (if own + 1 == count { 0 } else { own.saturating_sub(1) }..own).collect()),
    ("random", |own, _, rng| (0..own.min(3)).map(|_| rng.usize(..own)).collect()),
];

fn template(shape: Shape, count: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = "tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  inputs: {cpus: {type: integer, default: 2}}
  node_templates:\n"
        .to_owned();
    for own in 0..count {
        let needs: Vec<_> = shape(own, count, &mut rng).iter().map(|other| format!("dependency: n{other}")).collect();
        let host = "{host: {properties: {num_cpus: {get_input: cpus}}}}";
        _ = writeln!(text, "    n{own}: {{type: Compute, capabilities: {host}, requirements: [{}]}}", needs.join(", "));
    }
    text
}

fn plan() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("plan");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, shape) in SHAPES {
        for count in [1_000, 10_000] {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("plan-{name}-{count}.yaml"));
            std::fs::write(&path, template(shape, count)).expect("it is writable");
            let mut command = Command::new(env!("CARGO_BIN_EXE_toscalog"));
            command.arg("plan").arg(&path).args(["--format", "bpmn"]).stdout(Stdio::null());
            group.throughput(Throughput::Elements(count as u64));
            group.bench_function(BenchmarkId::new(name, count), |bencher| {
                bencher.iter(|| assert!(command.status().expect("the binary is built").success()));
            });
        }
    }
    group.finish();
}

criterion_main!(plan);
