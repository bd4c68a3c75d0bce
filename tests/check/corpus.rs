//! The verdicts on public YAML files. `reasons.tsv` has the code that states the fault of each invalid file, and
//! `misses.tsv` each file on which `check` differs from its verdict. Both are model-labelled.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use toscalog::{Catalog, ImportOptions, Severity};

use crate::common;

fn shared(path: &str) -> PathBuf {
    common::shared(path).into()
}

fn table(text: &str) -> BTreeMap<&str, &str> {
    text.lines().skip(1).map(|line| line.split_once('\t').unwrap()).collect()
}

/// The file and the code of each error in files of one repository, whose folder is the import root.
fn errors(paths: &[&str]) -> Vec<(PathBuf, String)> {
    let roots = vec![shared("corpus").join(paths[0].split('/').next().unwrap())];
    let builder = Catalog::builder().imports(ImportOptions { roots, ..ImportOptions::default() });
    let findings =
        paths.iter().fold(builder, |builder, path| builder.path(shared("corpus").join(path))).check().unwrap();
    let errors = findings.iter().filter(|finding| finding.severity() == Severity::Error);
    let file = |finding| findings.location(finding).map(|place| place.file.into()).unwrap_or_default();
    errors.map(|finding| (file(finding), finding.code().to_owned())).collect()
}

/// Most of a run goes into reading the rules, so files are checked together where that settles their verdicts.
fn may_batch() -> bool {
    std::env::var_os("TOSCALOG_ONE_BY_ONE").is_none()
}

/// Those of `paths` that are refused.
fn refused<'p>(paths: &[&'p str]) -> Vec<&'p str> {
    match paths.split_at(paths.len() / 2) {
        _ if (paths.len() == 1 || may_batch()) && errors(paths).is_empty() => Vec::new(),
        ([], one) => one.to_vec(),
        (first, second) => [first, second].par_iter().flat_map(|half| refused(half)).collect(),
    }
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn each_verdict_holds_for_its_reason_or_is_a_listed_miss() {
    let (reasons, misses) = (table(include_str!("reasons.tsv")), table(include_str!("misses.tsv")));
    let verdicts = fs::read_to_string(shared("corpus/verdicts.tsv")).unwrap();
    let mut rows = table(&verdicts);
    rows.retain(|path, verdict| {
        (path.ends_with(".yaml") || path.ends_with(".yml")) && !verdict.contains("remote import")
    });
    let (mut batches, mut invalid) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (&path, verdict) in &rows {
        if verdict.starts_with("invalid") {
            invalid.push(path);
        } else {
            let repository = (path.split('/').next(), verdict.split(';').next());
            batches.entry((repository, misses.contains_key(path).then_some(path))).or_default().push(path);
        }
    }
    let code = |path: &str| reasons.get(path)?.split('\t').next();
    // A 2.0 file sees only what it imports, so its neighbours cannot cause its errors.
    let suite: Vec<_> = invalid.iter().copied().filter(|path| path.contains("/tosca_2_0/")).collect();
    let together = if may_batch() { errors(&suite) } else { Vec::new() };
    let is_missed = |path: &&&str| {
        let is_reason = |(_, found): &(PathBuf, String)| Some(found.as_str()) == code(path);
        !together.iter().filter(|(file, _)| file.ends_with(path)).any(is_reason)
            && !errors(&[path]).iter().any(is_reason)
    };
    let mut missed: Vec<&str> = invalid.par_iter().filter(is_missed).copied().collect();
    missed.extend(batches.par_iter().flat_map(|(_, paths)| refused(paths)).collect::<Vec<_>>());
    missed.sort_unstable();
    assert_eq!(missed, misses.keys().copied().collect::<Vec<_>>());

    for (group, percent) in [("oasis 2.0", 98), ("oasis 1.0", 95), ("sommelier test suite", 100)] {
        let members: Vec<_> =
            rows.iter().filter(|(_, verdict)| verdict.contains(group)).map(|(path, _)| path).collect();
        let held = members.iter().filter(|path| !missed.contains(path)).count();
        assert!(held > 0 && 100 * held >= percent * members.len(), "{group}: {held} of {}", members.len());
    }
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn the_shared_cases_get_their_verdicts_and_values() {
    let reasons = BTreeMap::from([
        ("capability-names-node-type", "unknown-type"),
        ("required-made-optional", "required-made-optional"),
        ("requirement-mapped-as-capability", "unknown-mapped-feature"),
        ("version-unquoted", "invalid-version"),
    ]);
    for case in fs::read_dir(shared("cases/tosca")).unwrap().map(|entry| entry.unwrap().path()) {
        let findings = Catalog::builder().path(&case).check().unwrap();
        let reason = reasons.get(case.file_name().unwrap().to_str().unwrap()).copied();
        assert_eq!(fs::read_to_string(case.join("expected.txt")).unwrap().starts_with("invalid"), reason.is_some());
        assert_eq!(findings.has_errors(), reason.is_some(), "{findings}");
        assert!(findings.iter().all(|finding| Some(finding.code()) == reason), "{findings}");
    }
    for (case, query, count) in [
        ("archive-entry-in-subfolder", "node(_, sundial, _)", 1),
        ("import-with-topology", r#"node(_, north_beacon, "Beacon")"#, 1),
        ("mandatory-requirement-unassigned", "boundary_requirement(_, supply, _, _)", 1),
        ("requirement-mapped-to-two-nodes", "mapped_requirement(_, supply, Node, _)", 2),
        ("size-without-space", "node_property(_, shelf, quota, Q), bytes(Q) = 2147483648", 1),
        ("version-order", r#"node_property(_, thermostat, release, V), version(V) > version("1.9")"#, 1),
    ] {
        let mut catalog = Catalog::builder().path(shared("cases/tosca").join(case)).load().unwrap();
        assert_eq!(catalog.query(query).unwrap().len(), count, "{case}");
    }
}
