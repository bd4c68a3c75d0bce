//! The planner's short cuts for small inputs, which must not show in an answer.

use crate::support::engine;

fn column(engine: &mut toscalog::Engine, query: &str) -> Vec<String> {
    engine.query(query).unwrap().rows().map(|row| row[0].to_string()).collect()
}

#[test]
fn an_atom_without_rows_spares_the_rest_until_it_has_one() {
    let mut engine = engine(
        "mode(off). limit(3). up(0).
         up(N + 1) :- up(N), N < 5000.
         low(N) :- mode(on), up(N), limit(Most), N < Most.
         idle(M) :- mode(M), not (mode(on), up(_)).",
    );
    assert!(column(&mut engine, "low(N)").is_empty());
    assert!(engine.last_work() < 100, "`up` was computed");
    assert_eq!(column(&mut engine, "idle(M)"), ["off"]);
    engine.load_text("mode(on).").unwrap();
    assert_eq!(column(&mut engine, "low(N)"), ["0", "1", "2"]);
    assert!(column(&mut engine, "idle(M)").is_empty());
}

#[test]
fn a_constant_that_a_sample_misses_still_has_its_row() {
    let facts: String = (0..3000).map(|n| format!("pair({n}, {}).\n", n + 1)).collect();
    let mut engine = engine(&facts);
    for n in (0..3000).step_by(97) {
        assert_eq!(column(&mut engine, &format!("pair({n}, Next)")), [(n + 1).to_string()]);
    }
}

#[test]
fn a_rule_may_have_more_variables_than_a_word_has_bits() {
    let steps: Vec<String> = (0..70).map(|n| format!("next(V{n}, V{})", n + 1)).collect();
    let facts: String = (0..71).map(|n| format!("next({n}, {}).\n", n + 1)).collect();
    let mut engine = engine(&format!("{facts} far(V70, V0) :- {}.", steps.join(", ")));
    assert_eq!(column(&mut engine, "far(To, _)"), ["70", "71"]);
}
