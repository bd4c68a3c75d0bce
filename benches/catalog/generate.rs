//! A seeded catalog of any size. Types come in families that share features, a few of which are very common. Each
//! service is made from a type, with changes that put it at one of the levels or just short of them all.

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use fastrand::Rng;

use crate::zipf::Zipf;

const FAMILY: usize = 20;
const DATA_TYPES: [&str; 5] = ["string", "integer", "boolean", "string", "scalar-unit.size"];
const CAPABILITY_TYPES: usize = 60;

#[derive(Clone, Default)]
struct Features {
    properties: Vec<usize>,
    capabilities: Vec<usize>,
    requirements: Vec<usize>,
    /// Each has one input and one output, which are named after it.
    operations: Vec<usize>,
}

struct Generator {
    rng: Rng,
    properties: Zipf,
    others: Zipf,
}

pub fn write(folder: &Path, services: usize, types: usize) -> io::Result<()> {
    catalog(services, types, 1).into_iter().try_for_each(|(name, text)| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)
    })
}

/// The path and text of each file.
pub fn catalog(services: usize, types: usize, seed: u64) -> Vec<(String, String)> {
    let (properties, others) = (Zipf::new(4 * types, 0.9), Zipf::new(types, 0.9));
    let mut generator = Generator { rng: Rng::with_seed(seed), properties, others };
    let (mut files, mut all) = (vec![("common.yaml".to_owned(), common())], Vec::new());
    for family in 0..types / FAMILY {
        files.push((format!("types/family{family}.yaml"), generator.family(family, &mut all)));
    }
    for service in 0..services {
        let model = generator.rng.usize(..all.len());
        files
            .push((format!("services/{}/service{service}.yaml", service / 500), generator.service(model, &all[model])));
    }
    files
}

fn header(import: &str) -> String {
    format!("tosca_definitions_version: tosca_simple_yaml_1_3\nimports: [ {import} ]\n")
}

fn data_type(property: usize) -> &'static str {
    DATA_TYPES[property % DATA_TYPES.len()]
}

fn common() -> String {
    let mut text = header("") + "policy_types:\n  Backup: { derived_from: tosca.policies.Root }\ncapability_types:\n";
    for number in 0..CAPABILITY_TYPES {
        let parent = if number < 10 { "tosca.capabilities.Root".to_owned() } else { format!("Cap{}", number / 6) };
        _ = writeln!(text, "  Cap{number}: {{ derived_from: {parent} }}");
    }
    text
}

fn parameters(input: &str, output: &str) -> String {
    format!("{{ inputs: {{ {input}: {{ type: string }} }}, outputs: {{ {output}: {{ type: string }} }} }}")
}

impl Generator {
    fn features(&mut self) -> Features {
        let Self { rng, properties, others } = self;
        Features {
            properties: properties.draw_distinct(rng.usize(1..=4), rng),
            capabilities: others.draw_distinct(rng.usize(0..=1), rng),
            requirements: others.draw_distinct(rng.usize(0..=1), rng),
            operations: others.draw_distinct(rng.usize(0..=1), rng),
        }
    }

    /// Adds the features of each type, inherited ones included, to `all`.
    fn family(&mut self, family: usize, all: &mut Vec<Features>) -> String {
        let mut text = header("../common.yaml") + "node_types:\n";
        for member in 0..FAMILY {
            let parent = (member > 0).then(|| family * FAMILY + self.rng.usize(..member));
            let own = self.features();
            let parent_name = parent.map_or("tosca.nodes.Root".to_owned(), |parent| format!("Type{parent}"));
            _ = writeln!(text, "  Type{}:\n    derived_from: {parent_name}\n    properties:", all.len());
            own.properties.iter().for_each(|&p| _ = writeln!(text, "      prop_{p}: {{ type: {} }}", data_type(p)));
            for c in &own.capabilities {
                _ = writeln!(text, "    capabilities:\n      cap_{c}: Cap{}", c % CAPABILITY_TYPES);
            }
            for r in &own.requirements {
                _ = writeln!(text, "    requirements:\n      - req_{r}: Cap{}", r % CAPABILITY_TYPES);
            }
            for o in &own.operations {
                let parameters = parameters(&format!("in_{o}"), &format!("out_{o}"));
                _ = writeln!(
                    text,
                    "    interfaces:\n      Admin:\n        operations:\n          op_{o}: {parameters}"
                );
            }
            let inherited = parent.map(|parent| all[parent].clone()).unwrap_or_default();
            let both = |a: Vec<usize>, b: Vec<usize>| {
                let mut both = [a, b].concat();
                both.sort_unstable();
                both.dedup();
                both
            };
            all.push(Features {
                properties: both(inherited.properties, own.properties),
                capabilities: both(inherited.capabilities, own.capabilities),
                requirements: both(inherited.requirements, own.requirements),
                operations: both(inherited.operations, own.operations),
            });
        }
        text
    }

    fn service(&mut self, model: usize, features: &Features) -> String {
        let [more, respelt, hidden, planned] = [0.6, 0.25, 0.2, 0.2].map(|chance| self.rng.f64() < chance);
        let mut properties = features.properties[usize::from(hidden)..].to_vec();
        if more {
            properties.extend(
                self.properties
                    .draw_distinct(4, &mut self.rng)
                    .into_iter()
                    .filter(|p| !features.properties.contains(p)),
            );
        }
        let name = |p: usize| if respelt { format!("Prop{p}") } else { format!("prop_{p}") };
        let mut text = header(&format!("../../types/family{}.yaml", model / FAMILY));
        _ = writeln!(text, "description: One way to provide Type{model}.\ntopology_template:\n  inputs:");
        for &p in &properties {
            _ = writeln!(
                text,
                "    {}:\n      type: {}\n      description: Passed on to the core.",
                name(p),
                data_type(p)
            );
        }
        _ = writeln!(text, "  node_templates:\n    core:\n      type: Type{model}\n      properties:");
        for &p in features.properties.iter().filter(|p| properties.contains(p)) {
            _ = writeln!(text, "        prop_{p}: {{ get_input: {} }}", name(p));
        }
        _ = writeln!(text, "      requirements:\n        - dependency: runtime");
        // Most requirements are met inside. The others are mandatory and unbound, and so on the boundary.
        for r in features.requirements.iter().filter(|_| self.rng.f64() < 0.7) {
            _ = writeln!(text, "        - req_{r}: runtime");
        }
        text += "    runtime:\n      type: tosca.nodes.SoftwareComponent\n      requirements: [ { host: server } ]\n";
        text += "      interfaces:\n        Standard:\n          operations: { create: install.sh, start: start.sh }\n";
        text += "    server:\n      type: tosca.nodes.Compute\n      capabilities:\n";
        _ = writeln!(
            text,
            "        host:\n          properties: {{ num_cpus: 2, mem_size: {} GB }}",
            self.rng.u8(1..=32)
        );
        if self.rng.f64() < 0.3 {
            text += "  policies:\n    - nightly: { type: Backup }\n";
        }
        text += "  workflows:\n";
        for o in &features.operations {
            let (input, middle, output) = (format!("in_{o}"), format!("half_{o}"), format!("out_{o}"));
            _ = writeln!(text, "    run_{o}: {}", parameters(&input, if planned { &middle } else { &output }));
            if planned {
                _ = writeln!(text, "    finish_{o}: {}", parameters(&middle, &output));
            }
        }
        _ = writeln!(text, "  substitution_mappings:\n    node_type: Type{model}\n    capabilities:");
        features.capabilities.iter().for_each(|c| _ = writeln!(text, "      cap_{c}: [ core, cap_{c} ]"));
        text += "    interfaces:\n      Admin:\n";
        features.operations.iter().for_each(|o| _ = writeln!(text, "        op_{o}: run_{o}"));
        text
    }
}
