//! Budgets and cancellation, after which the engine is still right.

use std::sync::{Mutex, mpsc};

use toscalog::{Budget, Catalog, Engine, ErrorKind};

use crate::{engine, failure};

const PATHS: &str = ".decl edge(from: int, to: int)
    path(X, Y) :- edge(X, Y).
    path(X, Z) :- path(X, Y), edge(Y, Z), passes(Z).";

fn chain(mut engine: Engine) -> Engine {
    engine.load_text(PATHS).unwrap();
    engine.insert("edge", (0..50).map(|node| (node, node + 1))).unwrap();
    engine
}

#[test]
fn another_thread_cancels_in_the_middle_of_a_recursion() {
    let ((arrive, arrived), (resume, resumed)) = (mpsc::channel(), mpsc::channel::<()>());
    let (mut engine, resumed) = (Engine::default(), Mutex::new(resumed));
    engine.define_test("passes", 1, move |args| {
        if args[0].as_int() == Some(25) && arrive.send(()).is_ok() {
            _ = resumed.lock().unwrap().recv();
        }
        true
    });
    let mut engine = chain(engine);
    let interrupter = engine.interrupter();
    let canceller = std::thread::spawn(move || {
        arrived.recv().unwrap();
        interrupter.cancel();
        drop(resume);
    });
    let query = engine.prepare("path($from, To)").unwrap().bind("from", 0);
    assert_eq!(failure(engine.run(&query)).0, ErrorKind::Interrupted);
    canceller.join().unwrap();
    engine.interrupter().reset();
    assert_eq!(engine.run(&query).unwrap().column::<u8>(0).unwrap(), Vec::from_iter(1..=50));
}

#[test]
fn a_cancellation_lasts_and_an_interrupt_does_not() {
    let mut engine = engine("p(1).");
    engine.interrupter().interrupt();
    assert_eq!(engine.query("p(X)").unwrap().len(), 1);
    engine.interrupter().cancel();
    assert_eq!(failure(engine.query("p(2)")).0, ErrorKind::Interrupted);
    assert_eq!(failure(engine.explain_fact("p", [1], 1)).0, ErrorKind::Interrupted);

    let mut catalog = Catalog::builder().path("examples/conformance").load().unwrap();
    let protocol = catalog.protocols().unwrap().remove(0);
    catalog.engine().interrupter().cancel();
    assert_eq!(failure(catalog.conform(&protocol, &protocol)).0, ErrorKind::Interrupted);
    catalog.engine().interrupter().reset();
    assert_eq!(catalog.conform(&protocol, &protocol).unwrap().len(), 4);
}

#[test]
fn a_budget_leaves_no_half_result() {
    let mut engine = Engine::default();
    engine.define_test("passes", 1, |_| true);
    let mut engine = chain(engine);
    engine.set_budget(Budget { tuples: 300, ..Budget::default() });
    assert_eq!(failure(engine.query("path(X, Y)")).0, ErrorKind::Budget);
    assert_eq!(engine.query_with("path($from, Y)", [("from", 40)]).unwrap().len(), 10);
    engine.set_budget(Budget::default());
    assert_eq!(engine.query("path(X, Y)").unwrap().len(), 50 * 51 / 2);
}

#[test]
fn a_replacement_that_would_be_vast_is_refused_before_it_is_built() {
    let (letters, groups) = ("a".repeat(1 << 20), "$0".repeat(1 << 19));
    let mut engine = engine("");
    for (function, from, to) in
        [("replace", "a", &letters), ("regex_replace", "a", &letters), ("regex_replace", "a+", &groups)]
    {
        let query = format!("N = length({function}($text, $from, $to))");
        let outcome = engine.query_with(&query, [("text", &letters[..100_000]), ("from", from), ("to", to)]);
        let message = format!("<query>:1:1 `{function}` gives a text of more than 64 MiB, in the query");
        assert_eq!(failure(outcome), (ErrorKind::Evaluation, message));
        let text = format!("{}a", "b".repeat(999));
        let answers = engine.query_with(&query, [("text", &*text), ("from", from), ("to", &letters)]).unwrap();
        assert_eq!(answers.column::<usize>(0).unwrap(), [999 + letters.len()]);
    }
}

#[test]
fn the_values_of_earlier_queries_do_not_use_up_the_budget() {
    let mut engine = engine("n(0). n(X + 1) :- n(X), X < 299.");
    engine.set_budget(Budget { memory: 1 << 20, ..Budget::default() });
    // Each makes about 300 kB of text.
    for call in 0..10 {
        let query = engine.prepare("N = count { T : n(X), T = concat($pad, X) }").unwrap();
        let answers = engine.run(&query.bind("pad", format!("{call:01000}"))).unwrap();
        assert_eq!(answers.column::<u32>(0).unwrap(), [300]);
    }
}
