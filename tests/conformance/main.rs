//! Management protocols: how they load, the four relations, and the join with matching.

#[path = "../common/mod.rs"]
mod common;
mod corpus;
#[path = "../../benches/conformance/generate.rs"]
mod generate;
mod loading;
mod matches;
mod model;
mod random;

use toscalog::conform::Conformance;
use toscalog::{Budget, Catalog};

use self::common::{rows, texts};

fn load(files: &[(&str, &str)]) -> Catalog {
    texts(files.iter().copied()).load().unwrap()
}

/// The length of each counterexample, or `-`.
fn lengths(verdicts: &[Conformance]) -> String {
    let length =
        |verdict: &Conformance| verdict.counterexample.as_ref().map_or("-".into(), |own| own.steps.len().to_string());
    verdicts.iter().map(length).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_papers_candidate_conforms_as_a_plug_in() {
    let mut catalog = Catalog::builder().path("examples/conformance").load().unwrap();
    assert_eq!(lengths(&catalog.conform("api", "api-candidate").unwrap()), "2 2 - -");
    assert_eq!(lengths(&catalog.conform("api-candidate", "api").unwrap()), "2 2 2 2");
    assert_eq!(rows(&mut catalog, "protocol_step(api, started, A, Name, To)?"), ["call stop 3", "lose db failed"]);
}

#[test]
fn work_grows_linearly_with_a_deterministic_protocol() {
    let [small, large] = [30, 150].map(|states| {
        let mut catalog = load(&[("p.yaml", &generate::deterministic(states))]);
        assert_eq!(rows(&mut catalog, "protocol_conforms(p, p, full, plugin)?").len(), 1);
        catalog.engine().last_work()
    });
    assert!(large < small * 7, "{small} and {large}");
}

#[test]
fn a_short_counterexample_is_found_where_the_whole_search_blows_up() {
    let spec = generate::guessing(30);
    let own = spec.replace("  s3:", "  s3: {requires: [db]}");
    let builder = Catalog::builder().text("spec.yaml", &spec).text("own.yaml", &own);
    let mut catalog = builder.budget(Budget { tuples: 20_000, ..Budget::default() }).load().unwrap();
    assert!(catalog.query("protocol_conforms(spec, own, partial, plugin)?").is_err());
    assert_eq!(lengths(&catalog.conform("spec", "own").unwrap()), "6 6 6 6");
}

#[test]
fn a_blown_up_search_ends_at_the_budget_and_leaves_the_catalog_usable() {
    let builder =
        Catalog::builder().text("big.yaml", &generate::guessing(30)).text("small.yaml", &generate::guessing(3));
    let mut catalog = builder.budget(Budget { tuples: 20_000, ..Budget::default() }).load().unwrap();
    let error = catalog.conform("big", "big").unwrap_err().to_string();
    assert!(error.contains("comparing the protocols stopped at the budget of 20000"), "{error}");
    assert!(error.contains("no verdict on full/exact; it holds for the first"), "{error}");
    assert!(error.contains("raise `--max-tuples`") && !error.contains("search_"), "{error}");
    assert_eq!(lengths(&catalog.conform("small", "small").unwrap()), "- - - -");
}
