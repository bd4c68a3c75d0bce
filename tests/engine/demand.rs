//! A bound query computes little. Each is shown under a budget of tuples that the open query exceeds.

use crate::support::{ask, engine, failure, limit_tuples};

/// A chain whose closure has 80,000 rows.
const LAST: usize = 400;
const BUDGET: u64 = 4_000;

const LEFT: &str = "t(X, Y) :- e(X, Y). t(X, Z) :- t(X, Y), e(Y, Z).";
const RIGHT: &str = "t(X, Y) :- e(X, Y). t(X, Z) :- e(X, Y), t(Y, Z).";

/// Each of the `bound` queries, on a new engine, has that many answers within the budget, and `open` does not fit it.
#[track_caller]
fn pushes_down(rules: &str, open: &str, bound: &[(&str, usize)]) {
    let chain: String = (0..LAST).map(|node| format!("e({node}, {}). n({node}).", node + 1)).collect();
    for &(query, rows) in bound {
        let mut engine = engine(&format!("{chain}{rules}"));
        limit_tuples(&mut engine, BUDGET);
        assert_eq!(engine.query(query).unwrap_or_else(|error| panic!("{query} {error}")).len(), rows, "{query}");
        assert!(failure(engine.query(open)).starts_with("budget"), "{open}");
        assert_eq!(engine.query(query).unwrap().len(), rows, "{query}, after the budget stopped {open}");
    }
}

#[test]
fn a_linear_closure_is_followed_from_either_end() {
    for rules in [LEFT, RIGHT] {
        pushes_down(rules, "t(X, Y)", &[("t(0, Y)", LAST), ("t(X, 400)", LAST), ("t(3, 398)", 1), ("t(398, 3)", 0)]);
    }
}

#[test]
fn a_closure_with_facts_of_its_own_is_followed_from_either_end() {
    for rules in [LEFT, RIGHT] {
        pushes_down(&format!("t(a, b). {rules}"), "t(X, Y)", &[("t(0, Y)", LAST), ("t(X, 400)", LAST)]);
    }
}

#[test]
fn non_linear_and_mutual_recursion_stay_near_the_constant() {
    pushes_down("t(X, Y) :- e(X, Y). t(X, Z) :- t(X, Y), t(Y, Z).", "t(X, Y)", &[("t(380, Y)", 20), ("t(X, 20)", 20)]);
    let rules = "odd(X, Y) :- e(X, Y). odd(X, Z) :- even(X, Y), e(Y, Z). even(X, Z) :- odd(X, Y), e(Y, Z).";
    pushes_down(rules, "even(X, Y)", &[("even(0, Y)", 200), ("odd(X, 20)", 10)]);
}

#[test]
fn constants_pass_through_other_rules_and_equalities() {
    let rules = format!("{LEFT} far(X, Y) :- t(X, Y), not e(X, Y). via(X, Z) :- e(X, Y), far(Y, Z).");
    pushes_down(&rules, "via(X, Y)", &[("via(0, Y)", 398), ("X = 7, far(X, Y)", 392), ("X in {1, 2}, t(X, Y)", 797)]);
}

#[test]
fn constants_pass_through_negation() {
    let rules = format!("{LEFT} apart(X, Y) :- n(X), n(Y), not t(X, Y).");
    pushes_down(&rules, "apart(X, Y)", &[("apart(9, Y)", 10), ("apart(X, 390)", 10), ("apart(9, 3)", 1)]);
}

#[test]
fn constants_pass_through_aggregates() {
    for closure in [LEFT, RIGHT] {
        let rules = format!("{closure} fan(X, N) :- n(X), N = count {{ Y : t(X, Y) }}.");
        pushes_down(&rules, "fan(X, N)", &[("fan(0, 400)", 1), ("fan(100, N), N = 300", 1)]);
    }
}

#[test]
fn constants_pass_through_both_sides_of_forall() {
    let rules = format!("{LEFT} covers(S, N) :- n(S), n(N), forall {{ t(N, F) => t(S, F) }}.");
    pushes_down(&rules, "covers(S, N)", &[("covers(S, 398)", 399), ("covers(0, 5)", 1), ("covers(5, 0)", 0)]);
}

#[test]
fn a_query_leaves_alone_what_it_does_not_depend_on() {
    let text = "nat(0). nat(X + 1) :- nat(X). p(a). m(X, endless) :- nat(X). m(X, plain) :- p(X).";
    let mut engine = engine(text);
    limit_tuples(&mut engine, 100);
    assert_eq!(ask(&mut engine, "m(X, plain)"), "a");
    assert!(failure(engine.query("m(X, L)")).starts_with("budget 1:9 `nat`"));
}

#[test]
fn the_answers_to_a_bound_query_are_kept() {
    let chain: String = (0..LAST).map(|node| format!("e({node}, {}).", node + 1)).collect();
    let mut engine = engine(&format!("{chain}{RIGHT}"));
    assert_eq!(ask(&mut engine, "N = count { Y : t(0, Y) }"), "400");
    limit_tuples(&mut engine, 1);
    assert_eq!(ask(&mut engine, "N = max { Y : t(0, Y) }"), "400");
    assert_eq!(ask(&mut engine, "t(0, 77)"), "yes");
}

#[test]
fn forall_finds_its_pairs_without_trying_each() {
    // Every seller has the one colour that every buyer wants, so only the other `forall` can rule anyone out.
    let foralls = ["forall { likes(B, C) => has(S, C) }", "forall { needs(B, F) => offers(S, F) }"];
    for [first, second] in [foralls, [foralls[1], foralls[0]]] {
        let mut engine = engine(&format!(
            "n(0). n(X + 1) :- n(X), X < 1999.
             likes(B, red) :- n(B). has(S, red) :- n(S). needs(B, B) :- n(B). offers(S, S) :- n(S).
             fits(S, B) :- n(S), n(B), {first}, {second}."
        ));
        assert_eq!(engine.query("fits(S, B)").unwrap().len(), 2000);
        assert!(engine.last_work() < 2000 * 2000 / 20, "{}", engine.last_work());
    }
}

#[test]
fn an_alternative_that_waives_a_feature_keeps_forall_a_join() {
    let mut engine = engine(
        "n(0). n(X + 1) :- n(X), X < 1999.
         needs(B, B, 1) :- n(B). needs(B, spare, 0) :- n(B). offers(S, S) :- n(S).
         fits(S, B) :- n(S), n(B), forall { needs(B, F, Weight) => offers(S, F) ; Weight = 0 }.",
    );
    assert_eq!(engine.query("fits(S, B)").unwrap().len(), 2000);
    assert!(engine.last_work() < 2000 * 2000 / 20, "{}", engine.last_work());
}

#[test]
fn a_constant_is_followed_once_for_all_the_keys_that_share_it() {
    let ring: String = (0..3000).map(|node| format!("e({node}, {}).", (node + 1) % 3000)).collect();
    for closure in [LEFT, RIGHT] {
        let mut engine = engine(&format!("{ring}{closure} mutual(X, Y) :- t(X, Y), t(Y, X)."));
        limit_tuples(&mut engine, 50_000);
        assert_eq!(engine.query("mutual(5, Y)").unwrap().len(), 3000);
    }
}
