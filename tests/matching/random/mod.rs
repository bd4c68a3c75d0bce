//! Holds the shipped rules to a plain reading of the definitions, on random catalogs.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for a longer or another run.

mod adapters;
mod draw;
mod features;
mod gaps;
mod levels;
mod model;
mod services;
mod types;
mod yaml;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::{Strategy, any};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestCaseResult, TestRunner};
use toscalog::Catalog;

use self::draw::Draw;
use self::levels::{LEVELS, Verdict, verdicts};
use self::model::{Model, ROOT};
use crate::{load, rows};

/// Runs `test` on the model of each seed, and returns how many there were.
fn for_models(cases: u32, seed: u64, test: impl Fn(Model, Draw) -> TestCaseResult) -> usize {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(seed);
    }
    let cases = config.cases as usize;
    // A smaller seed is no smaller catalog.
    let seeds = any::<u64>().no_shrink();
    if let Err(failure) = TestRunner::new(config).run(&seeds, |seed| test(services::generate(seed), Draw::new(!seed))) {
        panic!("{failure}");
    }
    cases
}

fn catalog(model: &Model) -> Catalog {
    load(&yaml::files(model))
}

/// Asks `predicate` with the given columns bound, and compares the answer with the verdicts.
fn agree(
    catalog: &mut Catalog,
    model: &Model,
    verdicts: &[Verdict],
    predicate: &str,
    bound: [Option<&str>; 3],
) -> TestCaseResult {
    let mut expected = BTreeSet::new();
    for verdict in verdicts {
        let levels = LEVELS.iter().zip(verdict.holds).filter(|(_, holds)| *holds);
        for (level, _) in levels.take(if predicate == "best_match" { 1 } else { LEVELS.len() }) {
            let row = [verdict.service.as_str(), &verdict.node_type, level];
            if row.iter().zip(bound).all(|(cell, bound)| bound.is_none_or(|bound| bound == *cell)) {
                expected.insert(row.join(" "));
            }
        }
    }
    let columns = ["S", "N", "L"].into_iter().zip(bound);
    let arguments: Vec<_> =
        columns.clone().map(|(free, bound)| bound.map_or(free.into(), |b| format!("{b:?}"))).collect();
    let query = format!("{predicate}({})?", arguments.join(", "));
    let mut found = BTreeSet::new();
    for row in rows(catalog, &query) {
        let mut cells = row.split(' ');
        let row = bound.map(|bound| bound.or_else(|| cells.next()).unwrap());
        // The model knows no normative node type but the root.
        if row[1] == ROOT || model.node_types.contains_key(row[1]) {
            found.insert(row.join(" "));
        }
    }
    let Some(row) = expected.symmetric_difference(&found).next() else { return Ok(()) };
    let cells: Vec<&str> = row.split(' ').collect();
    let service = &model.services[cells[0]];
    let shown = |name: &str| !name.starts_with("service") || name == format!("{}.yaml", cells[0]);
    let files = yaml::files(model).into_iter().filter(|(name, _)| shown(name));
    let files: String = files.map(|(name, text)| format!("# {name}\n{text}")).collect();
    Err(TestCaseError::fail(format!(
        "{query} {} `{row}`\ntype: {:?}\nboundary: {:?}\ninside: {:?}\n{files}",
        if found.contains(row) { "wrongly gives" } else { "misses" },
        model.of_type(cells[1]),
        model.boundary(service),
        model.inside(service),
    )))
}

#[test]
fn the_rules_agree_with_the_definitions() {
    let tally = RefCell::new(BTreeMap::<&str, usize>::new());
    let cases = for_models(14, 1, |model, _| {
        let verdicts = verdicts(&model);
        // Anything matches a type that asks for nothing, so those say little about the generator.
        let demanding = |name: &String| !name.starts_with("Core") && model.of_type(name).offers.len() > 1;
        for verdict in verdicts.iter().filter(|verdict| demanding(&verdict.node_type)) {
            let best = verdict.holds.iter().position(|&holds| holds).map(|level| LEVELS[level]);
            let plan = (verdict.planned && best.is_some()).then_some("plan");
            for outcome in [best, plan, (verdict.obstacles.len() == 1).then_some("near miss")].into_iter().flatten() {
                *tally.borrow_mut().entry(outcome).or_default() += 1;
            }
        }
        let mut catalog = catalog(&model);
        agree(&mut catalog, &model, &verdicts, "matches", [None; 3])?;
        agree(&mut catalog, &model, &verdicts, "best_match", [None; 3])
    });
    let tally = tally.into_inner();
    for outcome in LEVELS.into_iter().chain(["plan", "near miss"]) {
        assert!(tally.get(outcome).is_some_and(|&count| 2 * count >= cases), "`{outcome}` is rare: {tally:?}");
    }
}

#[test]
fn bound_queries_agree_with_the_definitions_as_synonyms_come_and_go() {
    for_models(2, 2, |mut model, mut draw| {
        let mut catalog = catalog(&model);
        for round in 0..3 {
            if round == 1 {
                let pair = (draw.name(), draw.name());
                catalog.engine().load_text(&yaml::synonym(&pair)).unwrap();
                model.synonyms.push(pair);
            } else if round == 2 {
                let pair = draw.any(model.synonyms.clone()).unwrap();
                assert!(catalog.engine().retract(&yaml::synonym(&pair)).unwrap() > 0);
                model.synonyms.retain(|other| *other != pair);
            }
            let verdicts = verdicts(&model);
            let close = |verdict: &&Verdict| verdict.obstacles.len() <= 1 && verdict.node_type.starts_with("Node");
            // The open query comes last, as its results could answer the others.
            for (service, node_type) in [(true, true), (true, false), (false, true), (false, false)] {
                let pair = draw.any(verdicts.iter().filter(close)).unwrap_or(&verdicts[0]);
                let level = draw.maybe(50, LEVELS);
                let bound =
                    [service.then_some(&*pair.service), node_type.then_some(&*pair.node_type), level.as_deref()];
                agree(&mut catalog, &model, &verdicts, &draw.pick(["matches", "best_match"]), bound)?;
            }
        }
        Ok(())
    });
}
