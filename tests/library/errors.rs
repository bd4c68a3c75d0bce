//! Each failure has a kind that a caller can match on.

use std::io;

use toscalog::adapt::Adapter;
use toscalog::conform::Conformance;
use toscalog::explain::Explanation;
use toscalog::place::Placement;
use toscalog::{Answers, Catalog, CatalogBuilder, Diagnostics, Engine, ErrorKind, Interrupter, Query, Value};

use crate::{engine, failure};

#[test]
fn everything_crosses_threads() {
    fn moves<T: Send + 'static>() {}
    fn is_shared<T: Send + Sync + 'static>() {}
    fn is_error<T: std::error::Error + Send + Sync + 'static>() {}
    moves::<(Engine, Catalog)>();
    is_shared::<(Answers, CatalogBuilder, Explanation, Interrupter, Query, Adapter, Conformance, Placement)>();
    is_error::<Diagnostics>();

    let mut catalog = Catalog::builder().path("examples/catalog").load().unwrap();
    let query = catalog.engine().prepare("service($name)").unwrap();
    let name = catalog.query("service(S)").unwrap().values()[0].clone();
    let answers = std::thread::spawn(move || catalog.engine().run(&query.bind("name", name))).join().unwrap();
    assert_eq!(answers.unwrap().len(), 1);
}

#[test]
fn faults_in_rules_have_kinds() {
    for (text, kind) in [
        ("p(1", ErrorKind::Syntax),
        ("p(X) :- q(X).", ErrorKind::UnknownPredicate),
        ("p(lenght(a)).", ErrorKind::UnknownFunction),
        ("p(1). p(1, 2).", ErrorKind::WrongArity),
        (".decl p(x: int) p(a).", ErrorKind::WrongType),
        ("p(X).", ErrorKind::InvalidRule),
        ("q(1). p(X) :- q(X), not p(X).", ErrorKind::InvalidRule),
        ("p(1 / 0).", ErrorKind::Evaluation),
        ("p(1). q(X) :- p(X), X < $most.", ErrorKind::Syntax),
        (".include \"no/such/file.dl\"", ErrorKind::Io(io::ErrorKind::NotFound)),
        (&format!("p({}1).", "- ".repeat(300)), ErrorKind::Limit),
    ] {
        assert_eq!(failure(Engine::default().load_text(text)).0, kind, "{text}");
    }
}

#[test]
fn paths_and_names_have_kinds() {
    let missing = ErrorKind::Io(io::ErrorKind::NotFound);
    assert_eq!(failure(Engine::default().load_path("no/such/file.dl")).0, missing);
    assert_eq!(failure(Catalog::builder().paths(["examples/catalog", "no/such/folder"]).load()).0, missing);
    let mut catalog = Catalog::builder().text("a.yaml", "tosca_definitions_version: tosca_2_0\na: [").load().unwrap();
    assert_eq!(catalog.findings().kind(), ErrorKind::Syntax);
    assert_eq!(failure(catalog.find_node_type("Nothing")).0, ErrorKind::UnknownName);
}

#[test]
fn a_function_may_fail_unless_a_condition_guards_it() {
    let mut engine = engine("given(4). given(four).");
    engine.define_function("half", 1, |args| Ok((args[0].get::<i64>()? / 2).into()));
    engine.define_function("nan", 1, |_| Ok(Value::Float(f64::NAN)));
    assert_eq!(
        failure(engine.query("given(X), Y = half(X)")),
        (
            ErrorKind::Evaluation,
            "<query>:1:11 expected an integer that fits `i64`, but got the text `four`, in the query".into()
        )
    );
    let guarded = engine.query("given(X), Y = half(X), is_int(X)").unwrap();
    assert_eq!(guarded.typed::<(u8, u8)>().unwrap(), [(4, 2)]);
    assert_eq!(failure(engine.query("given(X), Y = nan(X)")).0, ErrorKind::Evaluation);
}
