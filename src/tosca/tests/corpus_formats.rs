//! XML and CSARs that others wrote. `TOSCALOG_SHARED` names the folder that holds `corpus/` and `cases/`.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use walkdir::WalkDir;

use super::corpus::{corpus, open};
use super::{ImportOptions, paths};
use crate::diagnostic::Severity;

/// The paths that end in `extension` and have this verdict.
fn judged(extension: &str, verdict: &str) -> Vec<PathBuf> {
    let verdicts = fs::read_to_string(corpus().join("verdicts.tsv")).unwrap();
    let rows = verdicts.lines().filter_map(|line| Some(line.split_once(&format!("\t{verdict}\t"))?.0));
    rows.filter(|path| path.ends_with(extension)).map(|path| corpus().join(path)).collect()
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn valid_xml_loads_with_its_repositories_and_alone() {
    let folders = fs::read_dir(corpus()).unwrap().map(|entry| entry.unwrap().path());
    let is_winery = |folder: &PathBuf| {
        ["opentosca-", "quantil-", "winery-"]
            .iter()
            .any(|start| folder.file_name().unwrap().to_str().unwrap().starts_with(start))
    };
    let mut roots: Vec<_> = folders.filter(is_winery).collect();
    roots.sort();
    let (test_repository, opentosca) = roots.split_last().unwrap();
    let whole = |roots: &[PathBuf]| {
        paths(&roots.iter().map(PathBuf::as_path).collect::<Vec<_>>(), &ImportOptions::default()).rows("tosca_file")
    };
    let loaded = [whole(opentosca), whole(std::slice::from_ref(test_repository))].concat();
    let valid = judged(".tosca", "valid");
    let options = ImportOptions { roots: opentosca.to_vec(), ..ImportOptions::default() };
    let is_missed = |path: &&PathBuf| {
        let options = if path.starts_with(test_repository) { &ImportOptions::default() } else { &options };
        !loaded.iter().any(|file| Path::new(file) == *path)
            || !paths(&[path], options).rows("tosca_file").iter().any(|file| Path::new(file) == *path)
    };
    assert_eq!((valid.par_iter().filter(is_missed).collect::<Vec<_>>(), valid.len() > 200), (vec![], true));
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn invalid_archives_are_refused_for_their_reasons() {
    let reasons = [
        ("invalid_entry_def", "holds no definitions file"),
        ("metadata_not_yaml", "is not a name and a value"),
        ("missing_metadata", "has no `Entry-Definitions`"),
        ("no_metadata_file", "needs a `TOSCA-Metadata/TOSCA.meta`"),
        ("two_root_level_yaml", "and both `root_level1.yaml` and"),
        ("wrong_metadata_file", "needs a `TOSCA-Metadata/TOSCA.meta`"),
    ];
    let invalid = judged(".csar", "invalid");
    assert_eq!(invalid.len(), reasons.len());
    for (path, (name, reason)) in invalid.iter().zip(reasons) {
        let loaded = paths(&[path], &ImportOptions::default()).loaded;
        assert!(
            path.ends_with(format!("csar_{name}.csar")) && loaded.diagnostics[0].message().contains(reason),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn an_unpacked_archive_has_its_entry_in_a_subfolder() {
    assert_eq!(open("../cases/tosca/archive-entry-in-subfolder").clean().rows("node"), ["service sundial Clock"]);
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn every_file_is_loaded_or_refused_with_an_error() {
    let entries = WalkDir::new(corpus()).into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = entries.filter(|path| path.is_file()).collect();
    let is_unexplained = |path: &&PathBuf| {
        let loaded = paths(&[path], &ImportOptions::default()).loaded;
        (loaded.left_out > 0) != loaded.diagnostics.iter().any(|found| found.severity() == Severity::Error)
    };
    assert_eq!((files.par_iter().filter(is_unexplained).collect::<Vec<_>>(), files.len() > 2000), (vec![], true));
}
