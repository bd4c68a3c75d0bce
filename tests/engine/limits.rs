//! Programs that never end, or that are too deep or too large, get an answer or a message.

use toscalog::{Answers, Budget, Diagnostics, Engine, Interrupter, Query};

use crate::support::{ask, check, engine, failure, refusal};

const ENDLESS: &str = "seed(0).\nnat(X) :- seed(X).\nnat(X + 1) :- nat(X).\ntop(X) :- nat(X).";

#[test]
fn the_budget_names_the_growing_predicate() {
    let advice = "bound the rule with a comparison or, if it does end, raise the budget with";
    for (budget, amount, option) in [
        (Budget { tuples: 500, ..Budget::default() }, "500 derived tuples", "--max-tuples"),
        (Budget { rounds: 50, ..Budget::default() }, "50 rounds", "--max-rounds"),
    ] {
        let mut engine = engine(ENDLESS);
        engine.set_budget(budget);
        let expected = format!("budget 3:1 `nat` is still growing at the budget of {amount} | {advice} `{option}`");
        assert_eq!(failure(engine.query("top(X)")), expected);
        assert_eq!(ask(&mut engine, "seed(X)"), "0");
    }
}

#[test]
fn growing_text_and_sets_meet_the_memory_budget() {
    for rules in ["w(X) :- p(X). w(concat(X, X)) :- w(X).", "w({}) :- p(_). w(union(S, {size(S)})) :- w(S)."] {
        let mut engine = engine(&format!("n(a). p(concat(X, b)) :- n(X). {rules}"));
        engine.set_budget(Budget { memory: 1 << 20, ..Budget::default() });
        assert!(failure(engine.query("w(X)")).contains("`w` is still growing at the budget of 1 MiB of memory"));
        // New values take the ids that were given back, which no kept result may still hold.
        assert_eq!(ask(&mut engine, "p(X), Y = {length(X), upper(X)}"), r#"ab,{2, "AB"}"#);
    }
}

#[test]
fn sets_cannot_nest_for_ever() {
    let found = failure(engine("w({}). w({S}) :- w(S).").query("w(X)"));
    assert!(found.starts_with("evaluation 1:10 sets are nested more than 200 deep, in the rule for `w`"), "{found}");
}

#[test]
fn rounds_do_not_count_against_a_recursion_that_must_end() {
    let chain: String = (0..50).map(|node| format!("e({node}, {}).", node + 1)).collect();
    let mut engine = engine(&format!("{chain} r(0). r(Y) :- r(X), e(X, Y)."));
    engine.set_budget(Budget { rounds: 5, ..Budget::default() });
    assert_eq!(engine.query("r(X)").unwrap().len(), 51);
}

#[test]
fn an_interrupt_stops_one_query_and_keeps_the_state() {
    let (mut engine, interrupter) = (Engine::default(), Interrupter::default());
    engine.set_interrupter(interrupter.clone());
    engine.define_test("rings_at_100", 1, move |args| {
        if args[0].as_int() == Some(100) {
            interrupter.interrupt();
        }
        true
    });
    engine.load_text("nat(0). nat(X + 1) :- nat(X), rings_at_100(X), not stop(X). .decl stop(n)").unwrap();
    assert_eq!(failure(engine.query("nat(X)")), "interrupted - the query was interrupted");
    engine.load_text("stop(2).").unwrap();
    assert_eq!(ask(&mut engine, "nat(X)"), "0 1 2");
}

#[test]
fn an_engine_moves_between_threads_with_its_results() {
    fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Answers, Diagnostics, Interrupter, Query)>();
    let mut engine = engine("e(1, 2). e(2, 3). t(X, Y) :- e(X, Y) ; t(X, Z), e(Z, Y).");
    assert_eq!(ask(&mut engine, "t(1, Y)"), "2 3");
    assert_eq!(std::thread::spawn(move || ask(&mut engine, "t(2, Y)")).join().unwrap(), "3");
}

#[test]
fn deep_nesting_is_refused() {
    for (open, middle, close) in [
        ("(", "q(1)", ")"),
        ("not ", "q(1)", ""),
        ("not (", "q(1)", ")"),
        ("forall { q(1) => ", "q(1)", "}"),
        ("1 = count { 1 : ", "q(1)", "}"),
        ("q({", "1", "})"),
        ("abs(", "1", ")"),
        ("- ", "1 = 1", ""),
        ("1 + ", "1 = 1", ""),
    ] {
        for depth in [300, 100_000 / open.len()] {
            let text = format!("q(1). p() :- {}{middle}{}.", open.repeat(depth), close.repeat(depth));
            assert!(refusal(&text).starts_with("too-complex 1:"), "{depth} of `{open}`");
            assert!(!Engine::is_unfinished(&text));
        }
    }
}

#[test]
fn nesting_within_the_limits_works() {
    let sum = format!("X = {}1{}", "(1 + ".repeat(90), ")".repeat(90));
    let negations = format!("{}q(1)", "not ".repeat(8));
    let foralls = format!("q(X), {}q(X){}", "forall { q(_) => ".repeat(8), "}".repeat(8));
    check("q(1).", &[(&sum, "91"), (&negations, "yes"), (&foralls, "1")]);
    assert!(refusal(&format!("q(1). not {negations}?")).starts_with("too-complex 1:7 negations and braces are nested"));
}

#[test]
fn long_bodies_work_up_to_a_limit() {
    let path = |steps: usize| (0..steps).map(|at| format!("e(_{at}, _{})", at + 1)).collect::<Vec<_>>().join(", ");
    check("e(1, 2). e(2, 1).", &[(&path(60), "yes")]);
    assert!(refusal(&format!("e(1, 2).\n{}?", path(513))).starts_with("too-complex 2:1 this has more than 512"));
    let branches = ["(p(1) ; p(2))"; 13].join(", ");
    assert!(refusal(&format!("p(1).\n{branches}?")).starts_with("too-complex 2:1 this has more than 4096"));
}

#[test]
fn ten_thousand_strata_in_a_chain() {
    let rule = |at: usize| match at % 2 {
        0 => format!("p{}(X) :- p{at}(X).\n", at + 1),
        _ => format!("p{}(X) :- n(X), not p{at}(X).\n", at + 1),
    };
    let rules: String = (0..10_000).map(rule).collect();
    check(&format!("n(1). n(2). p0(1). {rules}"), &[("p10000(2)", ""), ("p10000(X)", "1")]);
}

#[test]
fn kept_results_make_way_for_a_later_query() {
    // Each of these relations takes 0.7 MiB, so all of them together would pass the budget.
    let rules: String = (0..6).map(|number| format!("p{number}(X, Y) :- n(X), n(Y).")).collect();
    let mut engine = engine(&format!("n(0). n(X + 1) :- n(X), X < 299. {rules}"));
    engine.set_budget(Budget { memory: 3 << 20, ..Budget::default() });
    for number in 0..6 {
        assert_eq!(ask(&mut engine, &format!("p{number}(_, _)")), "yes");
    }
}
