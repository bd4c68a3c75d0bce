//! Valid catalogs in which each feature of the type has one known counterpart, under some name and in some place.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::adapt;
use crate::model::{Model, SYNTAXES};

/// A model that needs no more than the level `0` (plug-in) to `2` (white-box), and where its features must lead.
fn generate(random: &mut Rng, limit: usize) -> (Model, BTreeSet<String>) {
    let nodes = ["one", "two", "three"].map(|name| (name.to_owned(), Vec::new())).into();
    let (mut model, mut leads) = (Model { nodes, ..Model::default() }, BTreeSet::new());
    for index in 0..random.usize(6..14) {
        let (name, level) = (format!("größe_{index}"), random.usize(..=limit));
        let own = match random.usize(..3) {
            _ if level == 0 => name.clone(),
            0 => name.clone(),
            1 => format!("Größe{index}"),
            _ => {
                model.synonyms.push((name.clone(), format!("alias{index}")));
                format!("alias{index}")
            }
        };
        let (kind, wanted, offered) = match random.usize(..5) {
            0 => ("capability", "Base".to_owned(), random.choice(["Base", "Sub"]).unwrap().to_owned()),
            1 => ("requirement", "Sub".to_owned(), random.choice(["Base", "Sub"]).unwrap().to_owned()),
            2 => random.choice(["string", "integer"]).map(|own| ("property", own.to_owned(), own.to_owned())).unwrap(),
            3 => ("operation", String::new(), String::new()),
            _ if level == 0 => ("operation", format!("in{index} -> out{index}"), format!("in{index} -> out{index}")),
            _ => ("operation", format!("in{index} -> out{index}"), format!("In_{index} -> OUT{index}")),
        };
        model.wanted.push(format!("{kind} {name}: {wanted}"));
        let mut add = |random: &mut Rng, inner: String, of_type: &str, outer: Option<&str>| {
            let (node, features) = &mut model.nodes[random.usize(..3)];
            features
                .push(format!("{kind} {inner}: {of_type}{}", outer.map_or(String::new(), |own| format!(" as {own}"))));
            leads.insert(format!("{name} {node}.{inner}"));
        };
        if kind == "requirement" && random.bool() {
            leads.insert(format!("{name} nothing"));
        } else if level < 2 || kind == "requirement" {
            add(random, format!("inner{index}"), &offered, Some(&own));
        } else if offered.contains("->") && random.bool() {
            add(random, format!("last{index}"), &format!("link{index} -> out{index}"), None);
            add(random, format!("first{index}"), &format!("in{index} -> Link{index}"), Some(&format!("begin{index}")));
        } else {
            add(random, own, &offered, None);
        }
    }
    model.nodes[0].1.extend(["property spare: string as unused", "operation idle: as rest"].map(String::from));
    (model, leads)
}

#[test]
fn every_adapter_is_valid_matches_exactly_and_leads_to_the_counterparts() {
    let (mut random, mut levels) = (Rng::with_seed(4), BTreeSet::new());
    for case in 0..12 {
        let (model, leads) = generate(&mut random, (case / 3).min(2));
        let (level, found) = adapt(&model, SYNTAXES[case % 3]);
        assert_eq!(found, leads, "{model:#?}");
        levels.insert(level);
    }
    assert_eq!(Vec::from_iter(levels), ["flexible", "plugin", "whitebox"]);
}
