//! `toscalog export` from the YAML of 1, 100 and 10,000 workloads to each target, so that the growth shows.

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_main};

/// Each workload has both traits, as in the paper's scenario, and connects to the one before it.
fn template(count: usize) -> String {
    let mut text = "tosca_definitions_version: tosca_simple_yaml_1_3
imports: [dcc]
topology_template:
  inputs: {memory: {type: scalar-unit.size, default: 2 GiB}}
  node_templates:\n"
        .to_owned();
    for own in 0..count {
        let needs = own.checked_sub(1).map(|other| format!("connect-to: web-{other}")).unwrap_or_default();
        _ = writeln!(
            text,
            "    web-{own}:
      type: dcc.workload.containerized
      properties:
        containers:
          - {{name: app, image: 'app:{own}', memory: {{get_input: memory}}, ports: [{{name: http, containerPort: 80}}]}}
      requirements: [{needs}]
    scaling-{own}:
      type: dcc.operational.autoScaling
      properties: {{minReplicaCount: 1, maxReplicaCount: 5, promQuery: 'rate(web_{own}[2m])', promThreshold: 3}}
      requirements: [attach-to: web-{own}]
    rollout-{own}:
      type: dcc.operational.simpleRollout
      properties: {{batch: 20%, replicas: 5, maxUnavailable: 1}}
      requirements: [attach-to: web-{own}]"
        );
    }
    text
}

fn export() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("export");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for count in [1, 100, 10_000] {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("export-{count}.yaml"));
        std::fs::write(&path, template(count)).expect("it is writable");
        group.throughput(Throughput::Elements(count as u64));
        for target in ["oam", "kubevela", "kubernetes"] {
            let mut command = Command::new(env!("CARGO_BIN_EXE_toscalog"));
            command.args(["export", target]).arg(&path).stdout(Stdio::null());
            group.bench_function(BenchmarkId::new(target, count), |bencher| {
                bencher.iter(|| assert!(command.status().expect("the binary is built").success()));
            });
        }
    }
    group.finish();
}

criterion_main!(export);
