//! The shipped rules are woken as they are needed, which must never show in an answer.

use toscalog::{Catalog, Value};

fn rows(catalog: &mut Catalog, query: &str) -> Vec<Vec<Value>> {
    catalog.query(query).unwrap().rows().map(|row| row.iter().cloned().collect()).collect()
}

#[test]
fn every_predicate_has_the_rows_that_the_whole_library_gives() {
    let builder = Catalog::builder().path("examples/catalog").path("examples/network");
    let (mut lazy, mut whole) = (builder.load().unwrap(), builder.rules_folder("rules").load().unwrap());
    assert!(whole.findings().is_empty(), "{}", whole.findings());
    let queries = whole.engine().predicates().map(|predicate| {
        let columns: Vec<String> = (0..predicate.arity()).map(|column| format!("C{column}")).collect();
        format!("{}({})", predicate.name(), columns.join(", "))
    });
    let mut queries: Vec<String> = queries.collect();
    fastrand::Rng::with_seed(1).shuffle(&mut queries);
    for (index, query) in queries.iter().enumerate() {
        if index == queries.len() / 2 {
            for catalog in [&mut lazy, &mut whole] {
                catalog.engine().load_text("synonym(max_memory, port).").unwrap();
            }
        }
        assert_eq!(rows(&mut lazy, query), rows(&mut whole, query), "{query}");
    }
}

#[test]
fn a_cycle_through_rules_that_cannot_fire_yet_is_refused_at_once() {
    let mut catalog = Catalog::builder().load().unwrap();
    let errors = catalog.engine().load_text("synonym(a, b) :- not matches(_, _, flexible).").err().unwrap();
    assert_eq!(errors.iter().map(|error| error.code()).collect::<Vec<_>>(), ["unstratified"]);
    assert!(catalog.query("matches(S, N, flexible)").unwrap().is_empty());
}
