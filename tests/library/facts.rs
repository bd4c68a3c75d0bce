//! Facts that are added, taken back and explained as values.

use std::collections::BTreeSet;

use toscalog::explain::Explanation;
use toscalog::{Catalog, ErrorKind, Facts, SourceFile, Span, Value};

use crate::{engine, failure};

const CLOSURE: &str = ".decl edge(from: int, to: int) path(X, Y) :- edge(X, Y). path(X, Z) :- path(X, Y), edge(Y, Z).";

#[test]
fn every_kind_of_value_goes_in_and_comes_out() {
    let mut engine = engine(".decl row(a: text, b: int, c: float, d: bool, e: set) .decl done()");
    let rows = vec![(String::from("7"), -7_i8, 7, true, BTreeSet::from(["b", "a"]))];
    engine.insert("row", &rows).unwrap();
    engine.insert("done", [()]).unwrap();
    let answers = engine.query("row(A, B, C, D, E), done(), is_float(C)").unwrap();
    assert_eq!(answers.typed::<(&str, i8, f64, bool, Vec<&str>)>().unwrap(), [("7", -7, 7.0, true, vec!["a", "b"])]);
    assert_eq!(engine.remove("row", &rows).unwrap(), 1);
    assert_eq!(engine.remove("done", [(), ()]).unwrap(), 1);
    assert!(engine.query("row(_, _, _, _, _) ; done()").unwrap().is_empty());
}

#[test]
fn one_bad_row_refuses_all_and_is_shown() {
    let mut engine = engine(CLOSURE);
    let rows = [[Value::from(1), 2.into()], [2.into(), "3".into()]];
    assert_eq!(
        failure(engine.insert("edge", rows)),
        (ErrorKind::WrongType, "<row 2>:1:1 column `to` of `edge` is declared `int`, but gets the text `3`".into())
    );
    assert_eq!(
        failure(engine.insert("edge", [vec![1, 2], vec![3]])),
        (ErrorKind::WrongArity, "<row 2>:1:1 `edge` has 2 columns, not 1".into())
    );
    assert_eq!(failure(engine.insert("path", [(1, f64::INFINITY)])).0, ErrorKind::WrongType);
    assert_eq!(failure(engine.remove("edge", [(1, "2")])).0, ErrorKind::WrongType);
    assert_eq!(failure(engine.explain_fact("path", (1,), 1)).0, ErrorKind::WrongArity);
    let unknown = engine.insert("egde", [(1, 2)]).unwrap_err();
    assert_eq!(unknown.kind(), ErrorKind::UnknownPredicate);
    assert_eq!(unknown.iter().next().unwrap().hint(), Some("did you mean `edge`?"));
    assert!(engine.query("path(X, Y)").unwrap().is_empty());
}

#[test]
fn answers_follow_any_run_of_changes() {
    let (mut engine, mut edges, mut dice) = (engine(CLOSURE), BTreeSet::new(), fastrand::Rng::with_seed(9));
    let from = engine.prepare("path($from, To)").unwrap();
    for _ in 0..400 {
        let batch: BTreeSet<(u8, u8)> = (0..dice.u8(0..4)).map(|_| (dice.u8(0..6), dice.u8(0..6))).collect();
        if dice.u8(0..3) == 0 {
            engine.insert("edge", &batch).unwrap();
            edges.extend(batch);
        } else {
            assert_eq!(engine.remove("edge", &batch).unwrap(), edges.intersection(&batch).count());
            edges = &edges - &batch;
        }
        let (start, mut reached) = (dice.u8(0..6), BTreeSet::new());
        for _ in 0..6 {
            let next = edges.iter().filter(|(from, _)| *from == start || reached.contains(from));
            reached = next.map(|&(_, to)| to).collect();
        }
        let answers = engine.run(&from.bind("from", start)).unwrap();
        assert_eq!(answers.column::<u8>("To").unwrap(), Vec::from_iter(reached));
    }
}

#[test]
fn a_row_of_answers_can_be_explained() {
    let mut engine = engine(CLOSURE);
    engine.insert("edge", [(1, 2), (2, 3)]).unwrap();
    let answers = engine.query("path(X, Y), X + 2 = Y").unwrap();
    let Explanation::Holds(proof) = engine.explain_fact("path", answers.rows().next().unwrap(), 1).unwrap() else {
        panic!("it is an answer")
    };
    let place = |span| engine.sources().locate(span).file;
    let steps: BTreeSet<_> = proof.steps.iter().map(|step| format!("{} {}", step.fact, place(step.span))).collect();
    assert_eq!(
        Vec::from_iter(steps),
        ["edge(1, 2) <inserted>", "edge(2, 3) <inserted>", "path(1, 2) <text>", "path(1, 3) <text>"]
    );
    let texts = engine.sources().iter().count();
    let Explanation::Fails(obstacles) = engine.explain_fact("path", (3, 1), 1).unwrap() else { panic!("it is none") };
    assert_eq!(obstacles[0].text, "path(3, 1)");
    assert_eq!(engine.sources().iter().count(), texts);
}

#[test]
fn a_fact_wakes_the_shipped_rules_that_need_it() {
    let paper = Catalog::builder().path("examples/paper/os");
    let mut stated = paper.clone().path("examples/paper/os/synonyms.dl").load().unwrap();
    let mut catalog = paper.load().unwrap();
    let matches = |catalog: &mut Catalog| format!("{:?}", catalog.query("matches(S, N, Level)").unwrap());
    let (before, synonyms) = (matches(&mut catalog), stated.query("synonym(A, B)").unwrap());
    catalog.engine().insert("synonym", synonyms.rows()).unwrap();
    assert_eq!(matches(&mut catalog), matches(&mut stated));
    assert_ne!(matches(&mut catalog), before);
    catalog.engine().remove("synonym", synonyms.rows()).unwrap();
    assert_eq!(matches(&mut catalog), before);
}

#[test]
fn a_function_that_takes_a_name_leaves_the_library_as_it_is() {
    let [mut plain, mut changed] = [(); 2].map(|()| Catalog::builder().path("examples/catalog").load().unwrap());
    for name in ["concat", "size", "version", "starts_with", "contains"] {
        changed.engine().define_function(name, 9, |_| Ok(0.into()));
    }
    let [expected, found] = [&mut plain, &mut changed]
        .map(|catalog| format!("{:?}", catalog.query("mismatch(S, N, exact, Kind, Name, Reason)").unwrap()));
    assert!(expected.contains("shop.nodes"), "{expected}");
    assert_eq!(found, expected);
}

#[test]
fn a_batch_is_refused_for_a_float_that_is_not_finite() {
    let mut engine = engine(".decl load(share)");
    let file = engine.sources_mut().add(SourceFile::new("loads", "0.5 NaN"));
    let mut facts = Facts::default();
    facts.add("load", &[0.5.into()], Span::new(file, 0..3));
    facts.add("load", &[f64::NAN.into()], Span::new(file, 4..7));
    let refusal = (ErrorKind::WrongType, "loads:1:5 the float `NaN` is not finite".to_owned());
    assert_eq!(failure(engine.add_facts([facts])), refusal);
    assert!(engine.query("load(Share)").unwrap().is_empty());
}
