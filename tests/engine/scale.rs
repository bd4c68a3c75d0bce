//! Thousands of rows against plain Rust sets, so that rows fill many blocks and runs and take the paths made for size.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use toscalog::Engine;

use crate::support::{Dice, engine};

pub type Pairs = BTreeSet<[usize; 2]>;

/// Facts in random order, so that the order of ids is not that of the values.
pub fn facts<const N: usize>(name: &str, rows: &BTreeSet<[usize; N]>) -> String {
    let mut text = String::new();
    for row in Dice(7).shuffled(rows.iter().collect()) {
        writeln!(text, "{name}({}).", row.map(|cell| cell.to_string()).join(",")).unwrap();
    }
    text
}

#[track_caller]
pub fn expect<const N: usize>(engine: &mut Engine, query: &str, expected: impl IntoIterator<Item = [usize; N]>) {
    let answers = engine.query(query).unwrap();
    let found = answers.rows().map(|row| std::array::from_fn(|column| row[column].as_int().unwrap() as usize));
    let expected: BTreeSet<[usize; N]> = expected.into_iter().collect();
    assert!(!expected.is_empty(), "`{query}` tests nothing");
    assert_eq!(answers.len(), expected.len(), "{query}");
    assert!(found.eq(expected), "{query}");
}

pub fn after(pairs: &Pairs, first: usize) -> impl Iterator<Item = usize> {
    pairs.range([first, 0]..[first + 1, 0]).map(|pair| pair[1])
}

pub fn closure(edges: &Pairs) -> Pairs {
    let (mut found, mut waiting) = (edges.clone(), edges.iter().copied().collect::<Vec<_>>());
    while let Some([from, via]) = waiting.pop() {
        waiting.extend(after(edges, via).map(|to| [from, to]).filter(|&pair| found.insert(pair)));
    }
    found
}

pub fn graph(seed: u64, nodes: usize, edges: usize) -> Pairs {
    let mut dice = Dice(seed);
    (0..edges).map(|_| [dice.below(nodes), dice.below(nodes)]).collect()
}

/// Low numbers are far commoner than high ones.
fn skewed(dice: &mut Dice, end: usize) -> usize {
    (0..3).fold(end, |end, _| 1 + dice.below(end)) - 1
}

#[test]
fn dense_and_sparse_closures() {
    let mut dice = Dice(1);
    let forest: Pairs = (1..5_000).filter(|node| node % 8 > 0).map(|node| [node, dice.below(node)]).collect();
    for edges in [graph(2, 70, 160), forest] {
        let (stated, reached) = (facts("e", &edges), closure(&edges));
        let mut engine = engine(&stated);
        for (name, step) in [("l", "l(X, Y), e(Y, Z)"), ("r", "e(X, Y), r(Y, Z)"), ("n", "n(X, Y), n(Y, Z)")] {
            engine.load_text(&format!("{name}(X, Z) :- e(X, Z) ; {step}.")).unwrap();
            expect(&mut engine, &format!("{name}(X, Y)"), reached.iter().copied());
        }
        expect(&mut engine, "Y = Y, l(X, Y), not e(X, Y)", reached.difference(&edges).map(|&[x, y]| [y, x]));
    }
}

#[test]
fn a_demand_grows_from_one_key_to_many() {
    let edges = graph(3, 1_500, 1_200);
    let reached = closure(&edges);
    let starts: Vec<usize> = edges.iter().map(|edge| edge[0]).collect();
    for step in ["t(X, Y), e(Y, Z)", "e(X, Y), t(Y, Z)"] {
        let mut engine = engine(&format!("{} t(X, Z) :- e(X, Z) ; {step}.", facts("e", &edges)));
        for &start in starts.iter().step_by(80) {
            expect(&mut engine, &format!("t({start}, Y)"), after(&reached, start).map(|to| [to]));
        }
        for count in [5, 40, 900] {
            let keys = &starts[count..][..count.min(starts.len() - count)];
            let set = keys.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
            let expected = keys.iter().flat_map(|&key| after(&reached, key).map(move |to| [key, to]));
            expect(&mut engine, &format!("X in {{{set}}}, t(X, Y)"), expected);
        }
    }
}

#[test]
fn triangles() {
    let mut dice = Dice(4);
    let edges: Pairs = (0..4_000).map(|_| [skewed(&mut dice, 900), skewed(&mut dice, 900)]).collect();
    let paths = edges.iter().flat_map(|&[x, y]| after(&edges, y).map(move |z| [x, y, z]));
    let closed = paths.filter(|&[x, _, z]| edges.contains(&[x, z]));
    expect(&mut engine(&facts("e", &edges)), "e(X, Y), e(Y, Z), e(X, Z)", closed);
}

#[test]
fn containment_of_common_and_rare_features() {
    let mut dice = Dice(5);
    let offers: Pairs = (0..4_000).map(|_| [dice.below(300), skewed(&mut dice, 400)]).collect();
    let needs: Pairs = (0..4_500).map(|at| [at % 1_500, skewed(&mut dice, 40 + at % 3 * 200)]).collect();
    let needs: Pairs = needs.into_iter().filter(|&[buyer, _]| buyer % 500 > 0).collect();
    let [sellers, buyers] = [290, 1_500].map(|count| (0..count).map(|at| [at]).collect::<BTreeSet<_>>());
    let stated = [facts("offers", &offers), facts("needs", &needs), facts("seller", &sellers), facts("buyer", &buyers)];
    let rule = "fits(S, N) :- seller(S), buyer(N), forall { needs(N, F) => offers(S, F) }.";
    let mut engine = engine(&(stated.concat() + rule));
    let offered_by: Pairs = offers.iter().map(|&[seller, feature]| [feature, seller]).collect();
    let fitting = |buyer| {
        let all: BTreeSet<usize> = (0..sellers.len()).collect();
        let keep = |left: BTreeSet<_>, feature| after(&offered_by, feature).filter(|it| left.contains(it)).collect();
        after(&needs, buyer).fold(all, keep).into_iter().map(move |seller| [seller, buyer])
    };
    let fits: Pairs = (0..buyers.len()).flat_map(fitting).collect();
    expect(&mut engine, "fits(7, N)", after(&fits, 7).map(|buyer| [buyer]));
    expect(&mut engine, "fits(S, N)", fits);
}

#[test]
fn a_recursive_forall_over_many_rounds() {
    let mut dice = Dice(6);
    let inputs: Pairs = (0..4_000).map(|at| [at / 2 + 40, dice.below(at / 2 + 45)]).collect();
    let mut ready: BTreeSet<usize> = BTreeSet::new();
    while let fresh = (0..2_040).filter(|op| !ready.contains(op) && after(&inputs, *op).all(|it| ready.contains(&it)))
        && let fresh = fresh.collect::<Vec<_>>()
        && !fresh.is_empty()
    {
        ready.extend(fresh);
    }
    let stated = facts("input", &inputs) + &facts("op", &(0..2_040).map(|op| [op]).collect());
    let mut engine = engine(&(stated + "ready(O) :- op(O), forall { input(O, I) => ready(I) }."));
    let last = ready.last().unwrap();
    expect(&mut engine, &format!("ready({last})"), [[]]);
    expect(&mut engine, "ready(O)", ready.iter().map(|&op| [op]));
}

#[test]
fn aggregates_and_guards_over_many_groups() {
    let edges = graph(8, 2_500, 6_000);
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    edges.iter().for_each(|&[from, to]| groups.entry(from).or_default().push(to));
    let mut engine = engine(&facts("e", &edges));
    let query = "e(X, _), N = count { Y : e(X, Y) }, S = sum { Y : e(X, Y) }, M = max { Y : e(X, Y) }";
    expect(&mut engine, query, groups.iter().map(|(&x, ys)| [x, ys.len(), ys.iter().sum(), ys[ys.len() - 1]]));
    let quotients = edges.iter().filter(|&&[_, y]| y % 50 > 0).map(|&[x, y]| [x, y, x / (y % 50)]);
    expect(&mut engine, "e(X, Y), Q = X / (Y mod 50), count { Z : Z in {Y mod 50}, Z > 0 } = 1", quotients);
}

#[test]
fn wide_rows_in_a_recursion() {
    let edges = graph(9, 60, 100);
    let reached = closure(&edges);
    let rules = "t(X, Y, 1, X, Y) :- e(X, Y). t(X, Z, 1, X, Z) :- t(X, Y, _, _, _), e(Y, Z).
        w(X, X, X, X, X, X, Y, Y, Y, Y, Y, Y, N) :- e(X, Y), N = X + Y.
        w(X, X, X, X, X, X, Z, Z, Z, Z, Z, Z, X + Z) :- w(_, _, _, _, _, X, _, _, _, _, _, Y, _), e(Y, Z).";
    let mut engine = engine(&(facts("e", &edges) + rules));
    expect(&mut engine, "t(X, Y, C, A, B)", reached.iter().map(|&[x, y]| [x, y, 1, x, y]));
    let rows = reached.iter().map(|&[x, y]| [x, x, x, x, x, x, y, y, y, y, y, y, x + y]);
    expect(&mut engine, "w(A, B, C, D, E, F, G, H, I, J, K, L, M)", rows);
}

#[test]
fn a_test_after_a_join_does_not_try_every_pair() {
    let (numbers, star) = ((0..3_000).map(|n| [n]).collect(), (1..3_000).map(|n| [n, 0]).collect());
    let mut engine = engine(&(facts("n", &numbers) + &facts("e", &star)));
    let mut linear = |query, expected: Vec<usize>| {
        expect(&mut engine, query, expected.into_iter().map(|number| [number]));
        assert!(engine.last_work() < 100_000, "{query} takes {}", engine.last_work());
    };
    linear("n(X), n(_Y), X * 2 = _Y + 1", (1..=1_500).collect());
    linear("n(X), n(_Y), _Y > X", (0..2_999).collect());
    linear("n(X), 0 = count { 1 : n(Y), Y < X }", vec![0]);
    linear("e(X, _Y), e(_Z, _Y), X != _Z", (1..3_000).collect());
}

#[test]
fn a_value_that_cannot_be_compared_is_an_error_only_if_no_guard_rules_it_out() {
    let mut engine = engine("a(1). a(2). b(4). b(x). ok(4).");
    expect(&mut engine, "a(X), b(Y), X * 4 = Y + 0, ok(Y)", [[1, 4]]);
    for query in ["a(X), b(Y), X * 4 = Y + 0", "a(X), b(_Y), _Y < X"] {
        assert!(engine.query(query).unwrap_err().iter().all(|error| error.code() == "evaluation"), "{query}");
    }
}
