//! What the user's rules see of a library, and how they extend it or take its names.

use toscalog::{Engine, Facts, Scalar, SourceFile, Span};

use crate::support::{ask, failure};

fn library() -> Engine {
    let text = "
        /// Two names for one thing.
        .decl synonym(name: text, other: text)
        /// Names that mean the same.
        .decl same(name: text, other: text)
        .decl hidden(name: text)
        synonym(ram, memory).
        helper(X, Y) :- synonym(X, Y) ; synonym(Y, X).
        same(X, Y) :- helper(X, Y), not hidden(X).";
    let mut engine = Engine::default();
    engine.load_library(vec![SourceFile::new("names.dl", text)]).unwrap();
    engine
}

#[test]
fn only_documented_predicates_are_public() {
    let mut engine = library();
    assert_eq!(engine.predicates().map(|predicate| predicate.name()).collect::<Vec<_>>(), ["synonym", "same"]);
    assert!(failure(engine.query("helper(X, Y)")).starts_with("unknown-predicate 1:1 unknown predicate `helper`"));
    assert!(failure(engine.query("hidden(X)")).starts_with("unknown-predicate 1:1"));
}

#[test]
fn private_names_never_collide_with_the_users() {
    let mut engine = library();
    engine.load_text("helper(1). hidden(ram).").unwrap();
    assert_eq!(ask(&mut engine, "helper(X), same(ram, Y)"), "1,memory");
}

#[test]
fn facts_and_rules_extend_a_public_predicate() {
    let mut engine = library();
    assert_eq!(ask(&mut engine, "same(cpus, X)"), "");
    engine.load_text("synonym(cpus, cores). synonym(X, Y) :- mine(X, Y). mine(cpus, vcpus).").unwrap();
    assert_eq!(ask(&mut engine, "same(X, cpus)"), "cores vcpus");
}

#[test]
fn a_declaration_makes_a_public_name_the_users() {
    let mut engine = library();
    assert_eq!(
        failure(engine.load_text("synonym(1).")),
        "wrong-arity 1:1 `synonym` has 2 columns, not 1 | the library has `synonym(name: text, other: text)`; \
         for a predicate of your own by that name, add `.decl synonym(...)`"
    );
    engine.load_text("synonym(1). .decl synonym(n: int)").unwrap();
    assert_eq!(ask(&mut engine, "synonym(X), same(ram, Y)"), "1,memory");
    let listed: Vec<_> = engine.predicates().map(|predicate| (predicate.name(), predicate.is_library())).collect();
    assert_eq!(listed, [("same", true), ("synonym", false)]);
}

#[test]
fn a_loader_adds_facts_to_the_librarys_predicates() {
    let mut engine = library();
    engine.load_text(".decl hidden(n: int)").unwrap();
    assert_eq!(ask(&mut engine, "same(X, _)"), "memory ram");
    let file = engine.sources_mut().add(SourceFile::new("names.txt", "ram\n7"));
    let batch = |value: Scalar<'_>, range| {
        let mut facts = Facts::default();
        facts.add("hidden", &[value], Span::new(file, range));
        facts
    };
    let refused = engine.add_facts([batch("memory".into(), 0..3), batch(7.into(), 4..5)]);
    assert!(failure(refused).starts_with("type-mismatch 2:1 column `name` of `hidden` is declared `text`"));
    engine.add_facts([batch("ram".into(), 0..3)]).unwrap();
    assert_eq!(ask(&mut engine, "same(X, _), not hidden(_)"), "memory");
}
