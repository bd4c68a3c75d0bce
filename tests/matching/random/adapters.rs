//! Adapts the pairs that match in random catalogs. Those catalogs have faults, and an adapter must add none.

use std::cell::Cell;
use std::collections::BTreeSet;

use toscalog::adapt::{Adapter, AdapterOptions};
use toscalog::{Catalog, CatalogBuilder, Severity};

use super::{catalog, for_models, yaml};
use crate::{common, rows};

fn errors(builder: &CatalogBuilder) -> BTreeSet<String> {
    let findings = builder.check().unwrap();
    // A fault of the service's own mapping is reported under the name that the copy gives it.
    let unnamed = |message: &str| message.rsplit("is mapped to the requirement").next().unwrap().to_owned();
    findings.iter().filter(|found| found.severity() == Severity::Error).map(|found| unnamed(found.message())).collect()
}

/// Takes the first answer that each question offers.
fn adapt(catalog: &mut Catalog, service: &str, node_type: &str) -> Adapter {
    let mut options = AdapterOptions::default();
    loop {
        let errors = match catalog.adapt(service, node_type, &options) {
            Ok(adapter) => return adapter,
            Err(errors) => errors,
        };
        assert!(options.map.len() + options.set.len() < 50, "{errors}");
        for error in errors.iter() {
            let (flag, answers) = match error.code() {
                "needs-map" => ("--map ", &mut options.map),
                "needs-set" => ("--set ", &mut options.set),
                _ => panic!("{service} matches {node_type}, but: {errors}"),
            };
            let offered = error.hint().unwrap().split(flag).nth(1).unwrap().split(['`', '\n']).next().unwrap();
            let (name, value) = offered.trim_matches('\'').split_once('=').unwrap();
            answers.retain(|(earlier, _)| !name.ends_with(earlier.as_str()));
            // A call has no type that could be wrong.
            answers.push((name.into(), value.replace("VALUE", "{concat: [a]}")));
        }
    }
}

#[test]
fn adapters_match_exactly_and_add_no_error() {
    let count = Cell::new(0);
    for_models(2, 3, |model, mut draw| {
        let files = yaml::files(&model);
        let before = errors(&common::texts(files));
        let mut catalog = catalog(&model);
        for level in ["plugin", "flexible", "whitebox"] {
            let query = format!(r#"best_match(S, N, {level}), starts_with(N, "Node"), wanted_feature(N, _, _, _)?"#);
            let Some(pair) = draw.any(rows(&mut catalog, &query)) else { continue };
            let (service, node_type) = pair.split_once(' ').unwrap();
            let adapter = adapt(&mut catalog, service, node_type);
            let texts = adapter.files.iter().map(|file| (file.path.to_str().unwrap(), file.text().unwrap()));
            let shown: String =
                texts.clone().filter(|(name, _)| !name.ends_with("types.yaml")).map(|own| own.1).collect();
            let alone = common::texts(texts);
            let added = &errors(&alone) - &before;
            assert!(added.is_empty(), "{added:?}\n{shown}");
            let query = format!("best_match({:?}, {node_type:?}, L), substitutes(S, {0:?}, service)?", adapter.name);
            assert_eq!(rows(&mut alone.load().unwrap(), &query), [format!("exact {service}")], "{shown}");
            count.set(count.get() + 1);
        }
        Ok(())
    });
    assert!(count.get() >= 5);
}
