//! Inputs of the kinds with which the fuzzer has made the engine panic, hang or run out of memory.

use toscalog::Engine;
use toscalog::explain::Explanation;

#[test]
fn a_fact_is_explained_by_an_engine_that_holds_no_value() {
    let mut engine = Engine::default();
    engine.load_text("on(). lit() :- on().").unwrap();
    let query = engine.prepare("lit()").unwrap();
    let Explanation::Holds(proof) = engine.explain(&query, 2).unwrap() else { panic!("it holds") };
    assert_eq!(proof.steps.iter().map(|step| step.fact.to_string()).collect::<Vec<_>>(), ["on()", "lit()"]);
}
