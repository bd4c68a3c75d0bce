//! What each form of the language means, by example.

use toscalog::{Action, Engine, Type};

use crate::support::{ask, check, engine};

const DEPENDS: &str = r#"depends(web, "db-1"). depends(web, cache). depends("db-1", disk). depends(cache, disk)."#;

#[test]
fn the_code_blocks_of_the_manual_load_and_answer() {
    let blocks = include_str!("../../docs/language.md").split("```prolog").skip(1);
    let mut engine = engine("matches(a, t, flexible). matches(b, t, flexible). matches(a, t, plugin).");
    let mut answered = Vec::new();
    for block in blocks {
        let script = engine.load_text(block.split("```").next().unwrap()).unwrap();
        assert!(script.warnings.is_empty(), "{}", script.warnings);
        for Action::Query(query) | Action::Output(query) in script.actions {
            answered.push(ask(&mut engine, query.text()));
        }
    }
    assert_eq!(answered, [r#""db-1""#]);
    assert_eq!(ask(&mut engine, "bill(X, T)"), r#""db-1",5 web,35"#);
    assert_eq!(ask(&mut engine, "ready(X)"), r#""db-1" disk web"#);
    assert_eq!(ask(&mut engine, "matches(S, _, renamed)"), "b");
}

#[test]
fn the_forms_of_a_rule() {
    let rules = r#"
        % One comment, // another
        price("db-1", 5). price(cache, 5). /* and a
        block */ price(disk, 1).
        reaches(X, Y) :- depends(X, Y).
        reaches(X, Z) :- reaches(X, Y), depends(Y, Z).
        leaf(X)       :- depends(_, X), not depends(X, _).
        linked(X, Y)  :- (depends(X, Y) ; depends(Y, X)), X != Y.
        fan(X, N)     :- depends(X, _), N = count { Y : reaches(X, Y) }.
        bill(X, T)    :- depends(X, _), T = sum { P, Y : reaches(X, Y), price(Y, P) }.
        loose(X)      :- depends(X, disk), X != cache ; price(X, 1)."#;
    check(
        &format!("{DEPENDS}{rules}"),
        &[
            ("reaches(web, X), not leaf(X)?", r#"cache "db-1""#),
            ("leaf(X)", "disk"),
            ("linked(cache, X)", "disk web"),
            ("fan(X, N)", r#"cache,1 "db-1",1 web,3"#),
            ("bill(web, T)", "11"),
            ("loose(X)", r#""db-1" disk"#),
            (r#"reaches("web", disk)"#, "yes"),
            ("reaches(disk, web)", ""),
            ("reaches(X, _Y), depends(_Y, _)", "web"),
            ("leaf(X) // the mark is left out", "disk"),
        ],
    );
}

#[test]
fn values_of_different_kinds_differ_and_sort_by_kind() {
    check(
        r#"v(1). v("1"). v(1.0). v(true). v("true"). v({b, a, a}). v({a, b}). v(-3). v(1e3). v({}). v({1, {b}}). v(é)."#,
        &[
            ("v(X)", r#"true -3 1 1.0 1000.0 "1" "true" "é" {} {1, {b}} {a, b}"#),
            ("v(X), X = 1", "1"),
            ("v({b, a})", "yes"),
            ("0.0 = -0.0", "yes"),
            ("X = -9223372036854775808", "-9223372036854775808"),
            (r#"X = "\"\\\n\r\t\u{e9}\u{7}""#, r#""\"\\\n\r\té\u{7}""#),
        ],
    );
}

#[test]
fn words_of_the_language_are_free_as_names_and_values() {
    check(
        "count(sum). set(min). notable(forall). index(input). modern(X) :- count(X), not notable(X), set(min).",
        &[("modern(X)", "sum"), ("notable(X), index(Y)", "forall,input")],
    );
}

#[test]
fn a_predicate_with_only_facts_or_only_a_declaration_can_be_queried() {
    check("p(b). p(a). p(b). .decl q(x)", &[("p(X)", "a b"), ("p(a)", "yes"), ("q(X)", ""), ("not q(a)", "yes")]);
}

#[test]
fn predicates_without_columns() {
    check(
        ".decl off() on(). both() :- on(), off(). either() :- on() ; off().",
        &[("on()", "yes"), ("both()", ""), ("either()", "yes"), ("N = count { 1 : on() }", "1")],
    );
}

#[test]
fn a_body_may_be_one_ground_negated_atom() {
    check("p(a). q(yes) :- not p(b). q(no) :- not p(a). r() :- not p(_).", &[("q(X)", "yes"), ("r()", "")]);
}

#[test]
fn a_rule_downstream_of_a_negation_loses_no_answers() {
    let text = "e(1, 2). e(2, 3). e(3, 4). e(4, 5). e(5, 6). broken(4). down(X) :- broken(X).
        up(X, Y) :- e(X, Y), not down(Y).
        path(X, Y) :- up(X, Y). path(X, Z) :- path(X, Y), path(Y, Z).
        far(X, Y) :- path(X, Y), not e(X, Y).";
    check(text, &[("far(1, Y)", "3"), ("far(X, Y)", "1,3 4,6"), ("path(X, 6)", "4 5")]);
}

#[test]
fn negated_groups() {
    check(
        "n(1). n(2). n(3). a(1). a(2). b(2).",
        &[
            ("n(X), not (a(X), b(X))", "1 3"),
            ("n(X), not (a(X) ; b(X))", "3"),
            ("n(X), not not b(X)", "2"),
            ("n(X), not X < 2, not a(X + 1)", "2 3"),
        ],
    );
}

#[test]
fn aggregates_fold_the_first_term_of_distinct_tuples() {
    check(
        "price(a, 5). price(b, 5). price(c, 2). in_box(x, a). in_box(x, b). in_box(y, c). box(x). box(y). box(z).",
        &[
            ("N = sum { P : price(_, P) }", "7"),
            ("N = sum { P, I : price(I, P) }", "12"),
            ("N = sum { P * 0.5, I : price(I, P) }", "6.0"),
            ("N = count { P : price(_, P) }, M = count { I : price(I, _) ; box(I) }", "2,6"),
            ("A = min { P : price(_, P) }, B = max { I : price(I, _) }", "2,c"),
            ("box(B), S = set { I : in_box(B, I) }", "x,{a, b} y,{c} z,{}"),
            ("box(B), count { I : in_box(B, I) } >= 1", "x y"),
            ("N = max { count { I : in_box(B, I) } : box(B) }", "2"),
            ("price(I, min { P : price(_, P) })", "c"),
        ],
    );
}

#[test]
fn aggregates_over_nothing() {
    check(
        ".decl none(x) total(count { X : none(X) }).",
        &[
            ("total(N)", "0"),
            ("N = sum { X : none(X) }", "0"),
            ("S = set { X : none(X) }", "{}"),
            ("N = min { X : none(X) }", ""),
            ("N = max { X : none(X) }", ""),
        ],
    );
}

#[test]
fn an_aggregate_over_a_finished_stratum_may_stand_in_a_recursive_rule() {
    let text = "e(1, 2). e(1, 5). e(2, 3). e(2, 4). e(3, 9). walk(1). walk(N) :- walk(X), N = min { Y : e(X, Y) }.";
    check(text, &[("walk(9)", "yes"), ("walk(X)", "1 2 3 9")]);
}

#[test]
fn forall_is_containment() {
    let text = "seller(s). seller(t). seller(u). buyer(m). buyer(n). buyer(easy).
        offers(s, a). offers(s, b). offers(t, a). offers(stranger, a). needs(m, a). needs(n, a). needs(n, b).
        alias(a, b, why). fits(S, N) :- seller(S), buyer(N), forall { needs(N, F) => offers(S, F) }.";
    check(
        text,
        &[
            ("fits(S, n)", "s"),
            ("fits(u, N)", "easy"),
            ("fits(S, N)", "s,easy s,m s,n t,easy t,m u,easy"),
            ("seller(S), forall { needs(n, F) => offers(S, F) ; offers(S, G), alias(G, F, _) }", "s t"),
            ("seller(S), not forall { needs(m, F) ; needs(n, F) => offers(S, F) }", "t u"),
            ("seller(S), forall { buyer(N) => forall { needs(N, F) => offers(S, F) } }", "s"),
        ],
    );
}

#[test]
fn the_right_side_of_forall_may_be_recursive() {
    let text = "op(boot). op(db). op(app). op(hen). op(egg).
        input(db, vm). input(app, vm). input(app, url). input(hen, e). input(egg, h).
        output(boot, vm). output(db, url). output(hen, h). output(egg, e).
        runs(O) :- op(O), forall { input(O, I) => output(P, I), runs(P) }.";
    check(text, &[("runs(app)", "yes"), ("runs(egg)", ""), ("runs(O)", "app boot db")]);
}

#[test]
fn constants_stratify_a_predicate_against_itself() {
    let text = "s(a). s(b). good(a).
        m(S, plugin) :- good(S). m(S, flexible) :- s(S).
        m(S, renamed) :- m(S, flexible), not m(S, plugin).
        m(S, L) :- s(S), L = single, count { K : m(S, K), K != single, K != every } = 2.
        m(S, every) :- s(S), forall { K = plugin, m(T, K) => T = S }.";
    check(text, &[("m(S, renamed)", "b"), ("m(a, L)", "every flexible plugin single"), ("m(S, single)", "a b")]);
}

#[test]
fn an_alternative_that_contradicts_itself_depends_on_nothing() {
    let text = "m(1, low). n(1). n(2). m(X, high) :- n(X), (L = low ; L = high), L != high, not m(X, L).";
    check(text, &[("m(X, high)", "2")]);
}

#[test]
fn a_guard_works_wherever_it_stands() {
    let facts = "n(0). n(5). n(five). ok(5). fine(X) :- ok(X).";
    for body in [
        "Y = 10 / X, n(X), X != 0, is_int(X)",
        "n(X), Y = 10 / X, ok(X)",
        "n(X), Y = 10 / X, fine(X)",
        "n(X), Y = sum { 10 / X : ok(_) }, count { Z : ok(Z), Z = X } > 0",
        "n(X), Y = 2, forall { ok(Z) => Z / X = 1 }, not not fine(X)",
    ] {
        check(&format!("{facts} r(X, Y) :- {body}."), &[("r(0, Y)", ""), ("r(X, Y)", "5,2")]);
    }
}

#[test]
fn an_integer_becomes_a_float_in_a_float_column() {
    let text = ".decl f(x: float) .decl n(x: int) f(1). n(2). f(X) :- n(X). f(1 + 2).";
    check(text, &[("f(X)", "1.0 2.0 3.0"), ("f(2)", "yes")]);
}

#[test]
fn declarations_give_headings_and_documentation() {
    let mut engine = engine("// Not this.\n/// Who needs\n/// whom.\n.decl depends(from: text, to)\ndepends(a, b).");
    let predicate = engine.predicates().next().unwrap();
    assert_eq!((predicate.to_string().as_str(), predicate.doc()), ("depends(from: text, to: any)", "Who needs\nwhom."));
    let answers = engine.query("depends(Y, X)").unwrap();
    let headings = answers.headings().iter().map(|it| (it.variable.as_str(), it.column.as_deref(), it.kind));
    assert_eq!(headings.collect::<Vec<_>>(), [("Y", Some("from"), Type::Text), ("X", Some("to"), Type::Any)]);
}

#[test]
fn a_statement_is_unfinished_until_its_mark() {
    for text in
        ["p(X) :-", "p(X) :- q(X),\n", "p(a", "p(a). q(", ".decl p(x", "/* open", "p(X) :- /* open", "p(a) // ."]
    {
        assert!(Engine::is_unfinished(text), "{text}");
    }
    for text in ["", "// only this", "p(a).", "p(X)? % asked", ".decl p(x)", ".output p", "p(a))", "p(\"open"] {
        assert!(!Engine::is_unfinished(text), "{text}");
    }
}
