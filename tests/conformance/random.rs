//! The laws of the four relations, on seeded families of protocols that differ a little from one another.

use std::collections::BTreeSet;

use fastrand::Rng;
use toscalog::Catalog;
use toscalog::conform::{Configuration, Counterexample, Coverage, Relation};

use crate::model::{At, Protocol, Search};
use crate::{load, rows};

const FAMILY: usize = 6;

fn family(seed: u64) -> (Vec<Protocol>, Catalog) {
    let mut random = Rng::with_seed(seed);
    let mut family = vec![Protocol::draw(&mut random)];
    while family.len() < FAMILY {
        family.push(family[family.len() - 1 - random.usize(..family.len().min(2))].changed(&mut random));
    }
    let texts: Vec<_> = family.iter().zip(0..).map(|(own, at)| (format!("p{at}.yaml"), own.yaml())).collect();
    let catalog = load(&texts.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    assert!(catalog.findings().is_empty(), "{}", catalog.findings());
    (family, catalog)
}

fn pairs() -> impl Iterator<Item = (usize, usize)> {
    (0..FAMILY).flat_map(|a| (0..FAMILY).map(move |b| (a, b)))
}

fn shortest(spec: &Protocol, own: &Protocol, relation: Relation) -> Option<usize> {
    let leaders = [false, true].into_iter().filter(|&spec_leads| !spec_leads || relation.coverage == Coverage::Full);
    leaders.filter_map(|spec_leads| Search { spec, own, relation, spec_leads }.shortest()).min()
}

#[test]
fn the_relations_are_preorders_that_nest_and_agree_with_their_definitions() {
    let (mut patterns, mut chains) = (BTreeSet::new(), 0);
    for seed in 0..25 {
        let (family, mut catalog) = family(seed);
        let derived = BTreeSet::from_iter(rows(&mut catalog, "protocol_conforms(Spec, Impl, Coverage, Match)?"));
        let holds = |a, b, own: Relation| derived.contains(&format!("p{a} p{b} {} {}", own.coverage, own.matching));
        for (a, b) in pairs() {
            for relation in Relation::ALL {
                let context = format!("seed {seed}: p{a} and p{b} under {relation}");
                assert_eq!(holds(a, b, relation), shortest(&family[a], &family[b], relation).is_none(), "{context}");
                assert!(holds(a, a, relation), "{context}");
                for c in (0..FAMILY).filter(|&c| holds(a, b, relation) && holds(b, c, relation)) {
                    assert!(holds(a, c, relation), "{context}, and then p{c}");
                    chains += usize::from(!holds(b, a, relation) && !holds(c, b, relation));
                }
            }
            let pattern @ [strictest, exact, full, loosest] = Relation::ALL.map(|relation| holds(a, b, relation));
            assert!(strictest <= (exact && full) && (exact || full) <= loosest, "seed {seed}: p{a} and p{b}");
            patterns.insert(pattern);
        }
    }
    assert!(patterns.len() >= 5 && chains >= 10, "the draws are too tame: {patterns:?}, {chains} strict chains");
}

fn at(configuration: &Configuration) -> At {
    match configuration {
        Configuration::State(name) => At::State(name[1..].parse().unwrap()),
        Configuration::Running(number) => At::Running(*number as usize - 1),
        Configuration::Crashed => At::Crashed,
    }
}

/// Both sides can take the steps, and the follower runs out of ways at the last one and no sooner.
fn replay(search: &Search<'_>, example: &Counterexample) {
    let roles = |sides: &[Configuration; 2]| [0, 1].map(|role| at(&sides[role ^ usize::from(!search.spec_leads)]));
    let (mut now, mut set) = (roles(&example.start), search.start());
    assert_eq!(now, [At::State(0); 2]);
    for step in &example.steps {
        let (taken, next) = ((step.action, step.name[1..].parse().unwrap()), roles(&step.after));
        assert!(set.contains(&now[1]) && !search.skips(now[0], &set, taken), "{example:?}");
        assert!((0..2).all(|role| search.roles()[role].after(now[role], taken).contains(&next[role])), "{example:?}");
        (now, set) = (next, search.follow(&set, taken, next[0]));
    }
    assert!(set.is_empty(), "{example:?}");
    assert_eq!(roles(&example.differences[0].between), now);
}

#[test]
fn each_counterexample_is_a_shortest_one_and_replays() {
    let mut lengths = BTreeSet::new();
    for seed in 100..112 {
        let (family, mut catalog) = family(seed);
        for (a, b) in pairs().filter(|(a, b)| a.abs_diff(*b) == 1) {
            let (spec, own) = (&family[a], &family[b]);
            for verdict in catalog.conform(&format!("p{a}"), &format!("p{b}")).unwrap() {
                let (relation, example) = (verdict.relation, verdict.counterexample);
                let length = example.as_ref().map(|example| example.steps.len());
                assert_eq!(length, shortest(spec, own, relation), "seed {seed}: p{a} and p{b} under {relation}");
                lengths.extend(length);
                if let Some(example) = example {
                    replay(&Search { spec, own, relation, spec_leads: example.specification_leads }, &example);
                }
            }
        }
    }
    assert!(lengths.len() >= 4, "the draws are too tame: {lengths:?}");
}
