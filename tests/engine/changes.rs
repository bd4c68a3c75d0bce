//! Adding and retracting: what is kept, what is recomputed, and that a refused change leaves no trace.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use toscalog::Engine;

use crate::support::{ask, engine, failure};

#[test]
fn results_are_kept_and_only_dependants_are_recomputed() {
    let (mut engine, calls) = (Engine::default(), Arc::new(AtomicUsize::new(0)));
    let counter = Arc::clone(&calls);
    engine.define_function("watched", 1, move |args| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok(args[0].clone())
    });
    engine.load_text("a(1). b(2). low(watched(X)) :- a(X). high(X) :- low(X) ; b(X).").unwrap();
    let recomputes = |engine: &mut Engine, answers: &str| {
        assert_eq!(ask(engine, "high(X)"), answers);
        calls.swap(0, Ordering::Relaxed) > 0
    };
    assert!(recomputes(&mut engine, "1 2"));
    assert!(!recomputes(&mut engine, "1 2"));
    engine.load_text("b(3). c(4). high(X) :- c(X). other(X) :- low(X).").unwrap();
    assert!(!recomputes(&mut engine, "1 2 3 4"));
    assert_eq!(engine.retract("b(2)").unwrap() + engine.retract("high(Y) :- c(Y)").unwrap(), 2);
    assert_eq!(engine.retract("a(9)").unwrap(), 0);
    assert!(engine.load_text("a(8). a(").is_err());
    assert!(!recomputes(&mut engine, "1 3"));
    engine.load_text("a(5).").unwrap();
    assert!(recomputes(&mut engine, "1 3 5"));
    engine.retract("a(1).").unwrap();
    assert!(recomputes(&mut engine, "3 5"));
}

#[test]
fn a_refused_load_leaves_the_engine_as_it_was() {
    let mut engine = engine("p(1). q(X) :- p(X), not r(X). .decl r(x)");
    for fault in ["p(", "s(X) :- nope(X).", "p(1, 2).", "s(X) :- not p(X).", "r(X) :- q(X).", ".decl p(x: text)"] {
        assert_eq!(ask(&mut engine, "q(X)"), "1");
        assert!(engine.load_text(&format!("p(2). fresh(1). q(3) :- p(1).\n{fault}")).is_err(), "{fault}");
        assert_eq!(engine.predicates().map(|it| it.to_string()).collect::<Vec<_>>(), ["r(x: any)", "p(_)", "q(_)"]);
    }
    assert_eq!(ask(&mut engine, "q(X)"), "1");
    engine.load_text("fresh(a, b).").unwrap();
}

#[test]
fn a_wildcard_retracts_each_fact_that_fits() {
    let mut engine = engine("e(a, 1). e(a, 1). e(a, {2}). e(b, 1). on(). e(a, 7) :- on().");
    assert_eq!(engine.retract("e(a, _)").unwrap(), 2);
    assert_eq!(ask(&mut engine, "e(X, Y)"), "a,7 b,1");
    assert_eq!(engine.retract("on()").unwrap() + engine.retract("e(_, _).").unwrap(), 2);
    assert_eq!(ask(&mut engine, "e(X, Y)"), "");
    engine.load_text("e(c, 3).").unwrap();
    assert_eq!(ask(&mut engine, "e(X, Y)"), "c,3");
}

#[test]
fn a_rule_is_retracted_whatever_its_layout_and_variables() {
    let mut engine = engine("e(1, 2). t(X, Y) :- e(X, Y). t(X, Y) :- e(Y, X), not e(X, _).");
    assert_eq!(engine.retract("t(A, B) :- e(B, A)").unwrap(), 0);
    assert_eq!(engine.retract("t(A,B):-\n  e(B,A), not e(A,_)").unwrap(), 1);
    assert_eq!(ask(&mut engine, "t(X, Y)"), "1,2");
}

#[test]
fn what_cannot_be_retracted_is_an_error() {
    let mut engine = engine("e(1, 2).");
    for (text, start) in [
        ("e(X, 2)", "unbound-variable 1:3 a fact to retract cannot hold a variable"),
        ("f(1, 2)", "unknown-predicate 1:1"),
        ("e(1)", "wrong-arity 1:1"),
        ("e(1, 2)?", "syntax 1:1 only a fact or a rule can be retracted"),
        ("e(1, 2). e(2, 3).", "syntax 1:10 expected one statement, found more"),
    ] {
        let found = failure(engine.retract(text));
        assert!(found.starts_with(start), "{found}");
    }
    assert_eq!(ask(&mut engine, "e(X, Y)"), "1,2");
}

#[test]
fn a_prepared_query_sees_later_changes() {
    let mut engine = engine("p(1).");
    let query = engine.prepare("p(X)").unwrap();
    engine.load_text("q(2). p(X) :- q(X).").unwrap();
    assert_eq!(engine.run(&query).unwrap().len(), 2);
}

#[test]
fn a_late_declaration_applies_to_earlier_facts_and_rules() {
    let mut engine = engine("f(1). n(2).\ng(X) :- n(X).");
    assert_eq!(ask(&mut engine, "f(X), g(Y)"), "1,2");
    engine.load_text(".decl f(x: float) .decl g(x: text)").unwrap();
    assert_eq!(ask(&mut engine, "f(X)"), "1.0");
    assert!(failure(engine.query("g(X)")).starts_with("type-mismatch 2:1 column `x` of `g` is declared `text`"));
}

#[test]
fn a_float_column_cannot_be_declared_after_a_rule_that_uses_it() {
    for rule in ["h() :- f(1).", "f(X) :- X = 2."] {
        assert_eq!(
            failure(engine(&format!("f(1). {rule}")).load_text(".decl f(x: float)")),
            "declared-late 1:7 a `float` column of `f` is declared after a rule that uses it \
             | load the `.decl` together with that rule, or before it"
        );
    }
}
