//! A user's facts and rules on top of the shipped ones.

use toscalog::Catalog;

use crate::rows;

fn shop(rules: &str) -> Catalog {
    Catalog::builder().path("examples/catalog").text("mine.dl", rules).load().unwrap()
}

const DATABASES: &str = r#"best_match(S, "shop.nodes.Database", Level)?"#;
const SHIPPED: [&str; 4] = ["blog whitebox", "postgres exact", "postgres-ha plugin", "vendor-mysql flexible"];

#[test]
fn a_stated_match_holds_at_the_looser_levels_too() {
    for (stated, levels) in [("exact", 4), ("plugin", 3), ("flexible", 2), ("whitebox", 1)] {
        let mut catalog = shop(&format!(r#"matches(blog, "shop.nodes.Cache", {stated})."#));
        assert_eq!(rows(&mut catalog, r#"matches(blog, "shop.nodes.Cache", Level)?"#).len(), levels);
        assert_eq!(rows(&mut catalog, r#"best_match(blog, "shop.nodes.Cache", Level)?"#), [stated]);
    }
}

#[test]
fn a_new_level_may_negate_the_shipped_ones() {
    let mut catalog = shop("matches(S, N, renamed) :- matches(S, N, flexible), not matches(S, N, plugin).");
    assert_eq!(rows(&mut catalog, r#"matches(S, "shop.nodes.Database", renamed)?"#), ["vendor-mysql"]);
    assert_eq!(rows(&mut catalog, DATABASES), SHIPPED);
}

#[test]
fn a_new_level_may_stand_on_best_match() {
    let mut catalog = shop(
        "matches(S, N, adapted) :- best_match(S, N, flexible) ; best_match(S, N, whitebox).
         matches(S, N, inexact) :- matches(S, N, whitebox), not best_match(S, N, exact).",
    );
    assert_eq!(rows(&mut catalog, r#"matches(S, "shop.nodes.Database", adapted)?"#), ["blog", "vendor-mysql"]);
    assert_eq!(
        rows(&mut catalog, r#"matches(S, "shop.nodes.Database", inexact)?"#),
        ["blog", "postgres-ha", "vendor-mysql"]
    );
}

#[test]
fn a_fact_for_a_part_of_the_levels_reaches_them() {
    let mut catalog = shop("boundary_feature(memcached, property, eviction_policy, string).");
    assert_eq!(rows(&mut catalog, r#"best_match(memcached, "shop.nodes.Cache", Level)?"#), ["exact"]);
}

#[test]
fn a_declaration_makes_a_library_name_the_users_own() {
    let mut catalog = shop(".decl synonym(word: text)\nsynonym(big).\n.decl matches(a: int, b: int)\nmatches(1, 2).");
    assert_eq!(rows(&mut catalog, "synonym(Word), matches(A, B)?"), ["big 1 2"]);
    assert_eq!(rows(&mut catalog, DATABASES), SHIPPED);
}

#[test]
fn the_librarys_helpers_are_out_of_reach() {
    let mut catalog = shop(r#"plugs_in(redis, "shop.nodes.Database"). root("shop.nodes.Database"). step(1)."#);
    assert_eq!(rows(&mut catalog, DATABASES), SHIPPED);
    assert_eq!(rows(&mut catalog, "root(T), step(N)?"), ["shop.nodes.Database 1"]);
    let error = catalog.query("folded(Name, Key)?").unwrap_err();
    assert_eq!(error.iter().next().unwrap().code(), "unknown-predicate");
}
