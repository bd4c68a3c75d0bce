//! Shapes of rule that the engine runs in a way of their own. The answers are held to plain Rust, and the work to
//! far less than the obvious way would take.

use std::collections::BTreeSet;

use toscalog::Engine;
use toscalog::explain::Explanation;

use crate::scale::{Pairs, after, closure, expect, facts, graph};
use crate::support::{Dice, ask, engine, failure, limit_tuples};

#[track_caller]
fn within<const N: usize>(work: u64, engine: &mut Engine, query: &str, rows: impl IntoIterator<Item = [usize; N]>) {
    expect(engine, query, rows);
    assert!(engine.last_work() < work, "{query} takes {}", engine.last_work());
}

#[test]
fn a_path_is_followed_whichever_column_moves() {
    let (edges, others, starts) = (graph(1, 400, 330), graph(2, 400, 90), graph(3, 400, 300));
    let reached = closure(&edges.iter().filter(|edge| edge[1] % 7 > 0).chain(&others).copied().collect());
    let mut engine = engine(&(facts("e", &edges) + &facts("f", &others) + &facts("s", &starts)));
    let rows = starts.iter().flat_map(|&[a, b]| after(&reached, b).chain([b]).map(move |to| [a % 150, b % 2, to]));
    let rows: Vec<_> = rows.collect();
    for (index, columns) in ["#, A, B", "A, #, B", "A, B, #"].into_iter().enumerate() {
        let [from, to] = ["Y", "Z"].map(|var| format!("r{index}({})", columns.replace('#', var)));
        let rules = format!(
            "{from} :- s(X, Y), A = X mod 150, B = Y mod 2. {to} :- {from}, e(Y, Z), Z mod 7 > 0. {to} :- f(Y, Z), {from}."
        );
        engine.load_text(&rules).unwrap();
        expect(&mut engine, &format!("A = A, B = B, {to}"), rows.clone());
    }
}

#[test]
fn a_followed_path_is_held_to_the_declaration_and_the_budget() {
    let rules = "r(X, Y) :- s(X, Y).\nr(X, Z) :- r(X, Y), e(Y, Z).";
    let mut typed = engine(&format!(".decl r(a: int, b: int) s(1, 2). e(2, 3). e(3, x).\n{rules}"));
    assert!(failure(typed.query("r(X, Y)")).contains(" 3:1 "));
    let chain: Pairs = (0..900).map(|at| [at, at + 1]).collect();
    let mut long = engine(&(facts("e", &chain) + &facts("s", &chain) + rules));
    limit_tuples(&mut long, 50_000);
    assert!(failure(long.query("r(X, Y)")).contains("`r` is still growing"));
    expect(&mut long, "r(897, Y)", [[898], [899], [900]]);
}

#[test]
fn a_transitive_rule_does_not_cut_each_path_at_every_place() {
    let chain: Pairs = (0..300).map(|at| [at, at + 1]).collect();
    let rules = "r(X, Y) :- e(X, Y). r(300, 0). r(X, Z) :- r(Y, Z), r(X, Y).";
    let mut engine = engine(&(facts("e", &chain) + rules));
    within(10_000, &mut engine, "r(7, Y)", (0..=300).map(|to| [to]));
    within(10_000, &mut engine, "r(X, 7)", (0..=300).map(|from| [from]));
    within(300_000, &mut engine, "N = count { X, Y : r(X, Y) }", [[301 * 301]]);
    let query = engine.prepare("r(20, 30)").unwrap();
    assert!(matches!(engine.explain(&query, 1).unwrap(), Explanation::Holds(_)));
}

#[test]
fn values_within_bounds_are_found_without_trying_every_pair() {
    let mut dice = Dice(4);
    let points: BTreeSet<[usize; 1]> = (0..2_000).map(|_| [dice.below(6_000)]).collect();
    let spans: Pairs = (0..3_000).map(|_| dice.below(6_000)).map(|low| [low, low + low % 9]).collect();
    let mut engine = engine(&(facts("n", &points) + &facts("span", &spans)));
    let inside = |low: usize, high: usize| points.range([low]..[high.max(low)]).map(|point| point[0]);
    let closed = spans.iter().flat_map(|&[low, high]| inside(low, high + 1).map(move |x| [low, high, x]));
    within(100_000, &mut engine, "span(L, H), n(X), L <= X, H >= X", closed);
    let open = spans.iter().flat_map(|&[low, high]| inside(low + 1, high).map(move |x| [low, high, x]));
    within(100_000, &mut engine, "span(L, H), n(X), X > L, X < H", open);
    let near = points.iter().flat_map(|&[x]| inside(x + 1, x + 5).map(move |y| [x, y]));
    within(100_000, &mut engine, "n(X), n(Y), Y > X, Y < X + 5", near);
    let next: Vec<_> = points.iter().zip(points.iter().skip(1)).map(|(&[x], &[y])| [x, y]).collect();
    within(100_000, &mut engine, "n(X), Y = min { Z : n(Z), Z > X }", next.iter().copied());
    within(100_000, &mut engine, "n(Y), X = max { Z : n(Z), Z < Y }", next.iter().map(|&[x, y]| [y, x]));
}

#[test]
fn bounds_keep_the_errors_and_the_ties_of_a_plain_comparison() {
    let numbers: String = (0..20).map(|number| format!("n({number}). m({number}). m({number}.0).")).collect();
    let mut engine = engine(&(numbers + "m(x). m({})."));
    let guarded = "n(X), m(Y), is_number(Y), Y >= X, Y < X + 1";
    assert_eq!(engine.query(guarded).unwrap().len(), 40);
    assert!(failure(engine.query("n(X), m(Y), Y >= X, Y < X + 1")).starts_with("evaluation"));
    assert!(failure(engine.query("n(X), Y = min { Z : m(Z), Z > X }")).starts_with("evaluation"));
    assert!(failure(engine.query("m(X), n(Y), Y >= X, Y <= X")).starts_with("evaluation"));
    engine.load_text("k(X) :- m(X), is_number(X).").unwrap();
    for fold in ["min { Z : k(Z), Z >= X }", "max { Z : k(Z), Z <= X }"] {
        assert_eq!(ask(&mut engine, &format!("N = count {{ X : n(X), X = {fold} }}")), "20");
    }
}

#[test]
fn a_path_through_a_hub_is_not_spelt_out_where_only_one_end_matters() {
    let star: Pairs = (1..2_000).flat_map(|leaf| [[0, leaf], [leaf, 0]]).collect();
    let mut engine = engine(&facts("e", &star));
    within(100_000, &mut engine, "e(A, _B), e(_B, _C), e(_C, _D), e(_D, _)", (0..2_000).map(|node| [node]));
}

#[test]
fn a_test_does_not_keep_atoms_from_being_intersected() {
    let star: Pairs = (1..1_500).flat_map(|leaf| [[leaf, 1_500], [1_500, 1_500 + leaf]]).chain([[7, 1_507]]).collect();
    let mut engine = engine(&facts("e", &star));
    within(100_000, &mut engine, "e(A, B), e(B, C), e(A, C), A < B, B < C", [[7, 1_500, 1_507]]);
}

/// The random programs are too small to be shared out among cores, and so vouch only for what one core does.
#[test]
fn large_random_joins_give_the_same_rows_on_one_core_and_on_three() {
    let stated = facts("e", &graph(5, 3_000, 2_600)) + &facts("f", &graph(6, 3_000, 2_300));
    let pools = [1, 3].map(|cores| rayon::ThreadPoolBuilder::new().num_threads(cores).build().unwrap());
    let (mut dice, mut engines, mut shared) = (Dice(7), [engine(&stated), engine(&stated)], 0);
    for number in 0..24 {
        let mut vars = vec!["V0".to_owned()];
        let mut body: Vec<String> = (1..=2 + dice.below(2))
            .map(|fresh| {
                let ends = dice.shuffled(vec![format!("V{}", fresh - 1), format!("V{fresh}")]).join(", ");
                vars.push(format!("V{fresh}"));
                format!("{}({ends})", dice.pick(&["e", "f"]))
            })
            .collect();
        body.push(dice.pick(&["V0 != V2", "V0 < V2", "not e(V0, V2)", "f(_, V1)", "not f(V0, V2)"]).to_owned());
        let head = dice.shuffled(vars)[..1 + number % 3].join(", ");
        let mut rules = format!("p{number}({head}) :- {}.", body.join(", "));
        if number % 6 == 1 {
            rules += &format!("p{number}(X, Y) :- e(X, P), p{number}(P, Q), e(Y, Q).");
        }
        let [alone, together] = [0, 1].map(|at| {
            let engine = &mut engines[at];
            engine.load_text(&rules).unwrap();
            (pools[at].install(|| ask(engine, &format!("p{number}({head})"))), engine.last_work())
        });
        assert!(!alone.0.is_empty() && alone.0 == together.0, "{rules}");
        shared += usize::from(alone.1 != together.1);
    }
    assert!(shared >= 12, "only {shared} rules were shared out");
}

#[test]
fn a_shared_comparison_that_fails_is_an_error_only_if_no_guard_rules_it_out() {
    let edges = graph(8, 3_000, 3_000);
    let mut engine = engine(&(facts("e", &edges) + &facts("f", &edges) + "e(1, x). f(x, y)."));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.install(|| {
        expect(&mut engine, "e(X, Y), X < Y, f(X, Y)", edges.iter().copied().filter(|[x, y]| x < y));
        assert!(failure(engine.query("e(X, Y), X < Y")).starts_with("evaluation"));
    });
}

#[test]
fn a_key_is_followed_though_a_side_condition_seems_to_multiply_its_rows() {
    let has: BTreeSet<_> = (0..20_000).map(|owner| [owner, owner % 100, owner % 100 % 60]).collect();
    let fits: Pairs = (0..60).map(|kind| [kind, 0]).collect();
    let rule = "serves(Owner, Name, Kind) :- has(Owner, Name, Own), fits(Own, Kind).";
    let mut engine = engine(&(facts("has", &has) + &facts("fits", &fits) + rule));
    within(2_000, &mut engine, "serves(Owner, 7, 0)", (0..200).map(|at| [100 * at + 7]));
}

#[test]
fn the_first_facts_of_a_predicate_reach_the_rules_that_read_it() {
    let mut engine = engine(".decl e(a, b) .decl off() n(1). n(2). r(X) :- n(X), not e(X, _), not off().");
    for (facts, left) in [("", "1 2"), ("e(1, 5).", "2"), ("off().", "")] {
        engine.load_text(facts).unwrap();
        assert_eq!(ask(&mut engine, "r(X)"), left);
    }
    assert_eq!(ask(&mut engine, "e(X, Y)"), "1,5");
}

#[test]
fn a_few_rows_are_tested_without_a_new_index_for_an_intersection() {
    let wide: Pairs = (0..2_000).map(|at| [at, at % 2]).collect();
    let mut engine = engine(&(facts("wide", &wide) + "start(a, 1). few(a, 7). few(a, 8)."));
    let mut intersects = |query: &str, rows: usize| {
        engine.start_profile();
        assert_eq!(engine.query(query).unwrap().len(), rows);
        engine.take_profile().iter().flat_map(|rule| &rule.plans).flatten().any(|step| step.contains("intersect"))
    };
    assert!(!intersects("start(A, K), few(A, X), wide(X, K)", 1));
    assert!(intersects("wide(A, B), wide(B, C), wide(A, C)", 2_000));
}
