//! What is in the way of a match, on random catalogs: `mismatch`, the keys that rank misses, and closing synonyms.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use proptest::{prop_assert, prop_assert_eq};
use toscalog::{Catalog, SourceFile};

use super::levels::{LEVELS, verdicts};
use super::{catalog, for_models, yaml};

fn ask(catalog: &mut Catalog, query: &str) -> Vec<Vec<String>> {
    let answers = catalog.engine().query_library(query).unwrap();
    answers.rows().map(|row| row.iter().map(ToString::to_string).collect()).collect()
}

/// The last column, grouped by the others.
fn grouped(catalog: &mut Catalog, query: &str) -> BTreeMap<Vec<String>, BTreeSet<String>> {
    let mut groups: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for mut row in ask(catalog, query) {
        let last = row.pop().unwrap();
        groups.entry(row).or_default().insert(last);
    }
    groups
}

#[test]
fn a_pair_has_a_mismatch_exactly_where_it_does_not_match() {
    for_models(5, 3, |model, _| {
        let mut catalog = catalog(&model);
        let found = grouped(&mut catalog, r#"mismatch(S, N, L, _K, _Name, _), F = concat(_K, " ", _Name)?"#);
        let sides =
            ["type_asks(A, L, K, _)", "service_offers(A, L, K)", "service_asks(A, L, K)", "type_offers(A, L, K)"];
        let sides = sides.map(|side| grouped(&mut catalog, &format!("{side}?")));
        for verdict in verdicts(&model) {
            let (service, node_type) = (&verdict.service, &verdict.node_type);
            for (level, holds) in LEVELS.map(str::to_owned).into_iter().zip(verdict.holds) {
                let features = found.get(&vec![service.clone(), node_type.clone(), level.clone()]);
                prop_assert_eq!(features.is_none(), holds, "{} {} {}: {:?}", service, node_type, level, features);
                if level == "whitebox" && !holds {
                    prop_assert_eq!(features, Some(&verdict.obstacles), "{} {}", service, node_type);
                }
                let keys = |side: usize, of: &String| sides[side].get(&vec![of.clone(), level.clone()]).cloned();
                let [asked, offered, needed, allowed] =
                    [keys(0, node_type), keys(1, service), keys(2, service), keys(3, node_type)]
                        .map(Option::unwrap_or_default);
                prop_assert_eq!(asked.is_subset(&offered) && needed.is_subset(&allowed), holds);
            }
        }
        Ok(())
    });
}

#[test]
fn a_suggested_synonym_closes_its_gap() {
    let kinds = RefCell::new(BTreeSet::new());
    for_models(4, 4, |model, mut draw| {
        let mut catalog = catalog(&model);
        let rule = "open_gap(S, N, L, K, X, W) :- best_cause(S, N, L, K, X, W, _), not builtin_type(N), (L = flexible ; L = whitebox).";
        catalog.engine().load_library(vec![SourceFile::new("gaps.dl", rule)]).unwrap();
        let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for row in ask(&mut catalog, "closes_gap(S, N, L, Kind, Name, Which, A, B)?") {
            by_kind.entry((row[2].clone(), row[3].clone())).or_default().push(row);
        }
        for ((_, kind), rows) in by_kind {
            let row = draw.any(rows).unwrap();
            let gap = row[..6].iter().map(|cell| format!("{cell:?}, ")).collect::<String>();
            let fact = yaml::synonym(&(row[6].clone(), row[7].clone()));
            catalog.engine().load_text(&fact).unwrap();
            prop_assert!(ask(&mut catalog, &format!("best_cause({gap}_)?")).is_empty(), "{:?}", row);
            catalog.engine().retract(&fact).unwrap();
            kinds.borrow_mut().insert(kind);
        }
        Ok(())
    });
    assert_eq!(kinds.into_inner().len(), 5, "each kind but policy has suggestions");
}
