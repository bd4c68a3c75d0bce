//! A bound parameter is a constant in all but its spelling.

use std::collections::BTreeSet;
use std::sync::Arc;

use toscalog::explain::{Explanation, Premise};
use toscalog::{Action, Budget, Catalog, Engine, ErrorKind, SourceFile, Value};

use crate::{engine, failure};

const CHAIN: &str = ".decl edge(from, to) path(X, Y) :- edge(X, Y). path(X, Z) :- path(X, Y), edge(Y, Z).";

#[test]
fn text_stays_text() {
    let texts = ["X", "_", "7", "true", "$name", "a\"), p(X", "a\\", "line\nbreak\0", "% é", "{a}", ""];
    let mut engine = engine(".decl p(name, number)");
    engine.insert("p", texts.iter().copied().zip(0..)).unwrap();
    engine.insert("p", [(Value::from(7), -1), (true.into(), -2)]).unwrap();
    let query = engine.prepare("p($name, N), \"$name\" != N").unwrap();
    assert_eq!(query.parameters().collect::<Vec<_>>(), ["name"]);
    for (number, text) in texts.into_iter().enumerate() {
        assert_eq!(engine.run(&query.bind("name", text)).unwrap().column::<usize>("N").unwrap(), [number]);
    }
}

#[test]
fn a_parameter_answers_as_a_constant_does_and_with_the_same_work() {
    let rules = format!("{CHAIN} .decl weight(of: float) weight(2). kind(1, odd). kind(X, big) :- edge(X, _), X > 2.");
    for text in [
        "path($a, X)",
        "path(X, $a), X > $a - 3",
        "X = $a, path(X, Y), Y < 5",
        "edge(X, _), X < 6, not path(X, $a)",
        "N = count { X : path($a, X) }",
        "edge(X, _), X < 4, forall { path(Y, $a) => path(Y, X) }",
        "edge($a + 1, X) ; X in {$a, 9}",
        "weight($a)",
        "kind($a, K)",
        "X = concat(n, -$a)",
    ] {
        for value in [1, 2, 3, 1000] {
            let [mut bound, mut written] = [(); 2].map(|()| engine(&rules));
            for engine in [&mut bound, &mut written] {
                engine.insert("edge", (0..60).map(|node| (node, node + 1))).unwrap();
            }
            let answers = bound.query_with(text, [("a", value)]).unwrap();
            let expected = written.query(&text.replace("$a", &value.to_string())).unwrap();
            assert_eq!(format!("{answers:?}"), format!("{expected:?}"), "{text} with {value}");
            assert_eq!(bound.last_work(), written.last_work(), "{text} with {value}");
        }
    }
}

#[test]
fn a_set_is_a_value_and_a_later_binding_wins() {
    let mut engine = engine("port(web, 80). port(db, 5432). port(api, 8080).");
    let query = engine.prepare("Host in $hosts, port(Host, _)").unwrap().bind("hosts", BTreeSet::from(["api"]));
    let answers = engine.run(&query.bind("$hosts", Value::from_iter(["db", "web", "other"]))).unwrap();
    assert_eq!(answers.column::<&str>(0).unwrap(), ["db", "web"]);
    assert_eq!(engine.run(&query).unwrap().column::<&str>(0).unwrap(), ["api"]);
}

#[test]
fn a_condition_guards_an_expression_of_parameters() {
    let mut engine = Engine::default();
    let guarded = engine.prepare("Share = 12 / $parts, $parts != 0").unwrap();
    assert_eq!(engine.run(&guarded.bind("parts", 4)).unwrap().column::<i32>(0).unwrap(), [3]);
    assert!(engine.run(&guarded.bind("parts", 0)).unwrap().is_empty());
    assert_eq!(failure(engine.query_with("Share = 12 / $parts", [("parts", 0)])).0, ErrorKind::Evaluation);
}

#[test]
fn faults_point_at_the_parameter() {
    let mut engine = engine(".decl port(host: text, number: int)");
    assert_eq!(failure(engine.prepare("prot($host, _)")).0, ErrorKind::UnknownPredicate);
    let query = engine.prepare("port($host, $number)").unwrap().bind("host", "web");
    assert_eq!(
        failure(engine.run(&query)),
        (ErrorKind::UnboundParameter, "<query>:1:13 the parameter `$number` has no value".into())
    );
    assert_eq!(
        failure(engine.run(&query.bind("nmuber", 80))),
        (ErrorKind::UnknownParameter, "<query>:1:1 the query has no parameter `$nmuber`".into())
    );
    assert_eq!(
        failure(engine.run(&query.bind("number", "80"))),
        (
            ErrorKind::WrongType,
            "<query>:1:13 column `number` of `port` is declared `int`, but gets the text `80`".into()
        )
    );
    assert_eq!(failure(engine.run(&query.bind("number", f64::NAN))).0, ErrorKind::WrongType);
    assert_eq!(failure(engine.query_with("port(_, _)", [("host", "web")])).0, ErrorKind::UnknownParameter);
}

#[test]
fn a_query_is_refused_by_another_engine() {
    let query = engine("p(a).").prepare("p(a)").unwrap();
    let mut other = engine("q(b).");
    other.prepare("q(b)").unwrap();
    assert_eq!(failure(other.run(&query)).1, "<query>:1:1 this query was prepared by another engine");
    assert_eq!(Engine::default().doubts(&query).to_string(), other.run(&query).unwrap_err().to_string());

    let shared = Arc::new(SourceFile::new("shared.dl", "p(a). p(X)?"));
    let script = Engine::default().load([Arc::clone(&shared)]).unwrap();
    let [Action::Query(query)] = &script.actions[..] else { panic!("it has one query") };
    let mut other = Engine::default();
    other.load([shared, Arc::new(SourceFile::new("own.dl", ".decl q(x) q(b)."))]).unwrap();
    assert_eq!(failure(other.run(query)).1, "shared.dl:1:7 this query was prepared by another engine");
}

#[test]
fn a_constant_follows_a_later_declaration_as_a_parameter_does() {
    let mut engine = Engine::default();
    let script = engine.load_text("price(db, 30). price(X, 30)?").unwrap();
    let [Action::Query(written)] = &script.actions[..] else { panic!("it has one query") };
    let [constant, parameter] = ["price(X, 30)", "price(X, $price)"].map(|text| engine.prepare(text).unwrap());
    engine.load_text(".decl price(item: text, amount: float)").unwrap();
    for query in [written, &constant, &parameter.bind("price", 30)] {
        assert_eq!(engine.run(query).unwrap().column::<&str>(0).unwrap(), ["db"], "{query:?}");
    }
}

#[test]
fn explanations_and_doubts_show_the_values() {
    let mut engine = engine("port(web, 80).");
    let query = engine.prepare("port(web, P), P < $most").unwrap();
    let Explanation::Holds(proof) = engine.explain(&query.bind("most", 100), 1).unwrap() else { panic!("it holds") };
    assert!(matches!(&proof.premises[1], Premise::Test(text) if text == "80 < 100"), "{proof:?}");

    let mut catalog = Catalog::builder().path("examples/catalog").load().unwrap();
    let engine = catalog.engine();
    let query = engine.prepare("node_type($name)").unwrap();
    assert!(engine.doubts(&query).is_empty());
    let misspelt = query.bind("name", "shop.nodes.Databse");
    assert!(engine.run(&misspelt).unwrap().is_empty());
    assert_eq!(engine.doubts(&misspelt).iter().next().unwrap().hint(), Some("did you mean `shop.nodes.Database`?"));
}

#[test]
fn ever_new_values_take_bounded_memory() {
    let mut engine = engine(CHAIN);
    engine.insert("edge", [("a", "b"), ("b", "c")]).unwrap();
    engine.set_budget(Budget { memory: 256 << 10, ..Budget::default() });
    let [query, fixed] = ["path($from, To)", "To = kept"].map(|text| engine.prepare(text).unwrap());
    let texts = engine.sources().iter().count();
    let name = |call: usize| format!("n{call:01000}");
    for call in 0..1500 {
        assert!(engine.run(&query.bind("from", name(call))).unwrap().is_empty());
        assert!(engine.query(&format!("path(x{}, To)", name(call))).unwrap().is_empty());
        // A value that a query brought must stay once a fact has it.
        if call == 700 {
            engine.insert("edge", [(name(call), "b")]).unwrap();
        }
    }
    assert_eq!(engine.sources().iter().count(), texts);
    for from in [name(700), "a".into()] {
        assert_eq!(engine.run(&query.bind("from", from)).unwrap().column::<&str>(0).unwrap(), ["b", "c"]);
    }
    assert_eq!(engine.run(&fixed).unwrap().column::<&str>(0).unwrap(), ["kept"]);
}

#[test]
fn deep_queries_and_rules_run_on_any_stack() {
    for (open, middle, close, most) in
        [("{", "Y", "}", 190), ("-", "Y", "", 190), ("Y+", "Y", "", 190), ("(", "Y", ")", 90)]
    {
        for (depth, kibibytes) in
            [(most / 8, 1400), (most / 4, 1400), (most / 2, 1800), (most, 1800), (most, 2400), (most, 512)]
        {
            let body = format!("q(Y),X={}{middle}{}", open.repeat(depth), close.repeat(depth));
            let mut engine = engine(&format!("q(1). p(X) :- {body}."));
            let query = engine.prepare(&format!("{body},Y=$y")).unwrap().bind("y", 1);
            let work =
                || [engine.run(&query), engine.query(&body), engine.query("p(X)")].map(|answers| answers.unwrap());
            let thread = std::thread::Builder::new().stack_size(kibibytes << 10);
            let answers = std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap());
            assert_eq!(answers.map(|answers| answers.len()), [1; 3], "{depth} of `{open}`");
        }
    }
}
