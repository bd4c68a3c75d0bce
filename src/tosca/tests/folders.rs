//! Finding files and their imports on disk.

use std::fs;

use tempfile::TempDir;

use super::{HEADER, ImportOptions, Outcome, paths};

/// A folder of files. A text that starts with `+` gets a line that declares version 1.3 in its place.
pub(super) fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.strip_prefix('+').map_or((*text).to_owned(), |body| format!("{HEADER}{body}"))).unwrap();
    }
    folder
}

pub(super) fn open(folder: &TempDir, names: &[&str]) -> Outcome {
    let inputs: Vec<_> = names.iter().map(|name| folder.path().join(name)).collect();
    paths(&inputs.iter().map(AsRef::as_ref).collect::<Vec<_>>(), &ImportOptions::default())
}

#[test]
fn a_folder_passes_over_what_is_not_tosca_and_reports_what_is_broken() {
    let folder = folder(&[
        ("deep/down/ok.tosca", "+topology_template: {}"),
        ("broken.yaml", "+node_types: ]"),
        ("bare.yml", "node_types: {A: {}}"),
        ("compose.yaml", "services: {}"),
        ("chart.yaml", "{{ if x }}: ] mime_types"),
        ("notes.txt", "+topology_template: {}"),
        (".hidden/old.yaml", "+topology_template: {}"),
    ]);
    let outcome = open(&folder, &[""]);
    assert_eq!(outcome.findings(), ["bare.yml:1 missing-version", "broken.yaml:2 yaml-syntax"]);
    assert_eq!((outcome.loaded.left_out, outcome.rows("service")), (2, vec!["ok".to_owned()]));
    assert_eq!(open(&folder, &["deep", "notes.txt"]).clean().rows("service"), ["notes", "ok"]);
    assert_eq!(open(&folder, &["", "compose.yaml"]).findings()[2], "compose.yaml:1 not-tosca");
}

#[test]
fn an_imported_topology_is_a_service_only_if_it_was_asked_for() {
    let folder = folder(&[
        ("app/main.yaml", "+imports: [../lib/a.yaml, ./../lib/../lib/a.yaml]\ntopology_template: {}"),
        ("lib/a.yaml", "+imports: [b.yaml]\ntopology_template: {}"),
        ("lib/b.yaml", "node_types: {B: {}}"),
    ]);
    let alone = open(&folder, &["app/main.yaml"]).clean();
    assert_eq!((alone.rows("service"), alone.rows("tosca_file").len()), (vec!["main".to_owned()], 3));
    assert_eq!(open(&folder, &["app", "lib", "lib/a.yaml"]).clean().rows("service"), ["a", "main"]);
}

#[test]
fn importing_what_is_not_tosca_is_an_error() {
    let folder = folder(&[("main.yaml", "+imports: [other.yaml]"), ("other.yaml", "services: {}")]);
    assert_eq!(open(&folder, &["main.yaml"]).findings(), ["other.yaml:1 not-tosca", "main.yaml:2 broken-dependency"]);
    assert_eq!(open(&folder, &[""]).findings(), ["not-tosca", "main.yaml:2 broken-dependency"]);
}

#[test]
fn maps_and_roots_supply_imports() {
    let main = "+repositories: {hub: 'https://example.test/v2/'}
imports: ['https://example.test/v1/a.yaml', {file: b.yaml, repository: hub}, c.yaml, tosca_simple_yaml_1_2]";
    let folder = folder(&[
        ("app/main.yaml", main),
        ("site/v1/a.yaml", "+node_types: {A: {}}"),
        ("site/v2/b.yaml", "+node_types: {Shadowed: {}}"),
        ("two/b.yaml", "+node_types: {B: {}}"),
        ("c.yaml", "+node_types: {C: {}}"),
    ]);
    let at = |name| folder.path().join(name);
    let map = vec![("https://example.test".to_owned(), at("site")), ("https://example.test/v2/".to_owned(), at("two"))];
    let outcome = paths(&[&at("app")], &ImportOptions { map, roots: vec![at("")], remote: None }).clean();
    assert_eq!(outcome.rows("tosca_type"), ["A node", "B node", "C node"]);

    let unsupplied = open(&folder, &["app"]).loaded.diagnostics;
    let hints: Vec<_> = unsupplied.iter().map(|error| error.hint().unwrap().split('`').nth(1).unwrap()).collect();
    let root = format!("--import-root {}", folder.path().display());
    assert_eq!(hints, ["--import-map https://example.test/v1=DIR", "--import-map https://example.test/v2=DIR", &root]);
}

#[test]
fn encodings_do_not_change_the_facts() {
    let folder = folder(&[]);
    let text =
        format!("\u{feff}{HEADER}node_types:\n  Café:\n    description: |\n      a\n      b\n").replace('\n', "\r\n");
    fs::write(folder.path().join("8.yaml"), &text).unwrap();
    fs::write(folder.path().join("16.yaml"), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    for name in ["8.yaml", "16.yaml"] {
        assert_eq!(open(&folder, &[name]).clean().rows("type_setting"), ["Café description a\nb\n"]);
    }
    fs::write(folder.path().join("latin.yaml"), [HEADER.as_bytes(), b"description: caf\xe9 # \xe9"].concat()).unwrap();
    let in_prose = open(&folder, &[""]);
    assert_eq!((in_prose.findings(), in_prose.loaded.left_out), (vec!["latin.yaml:2 not-utf8".to_owned()], 0));
    fs::write(folder.path().join("latin.yaml"), [HEADER.as_bytes(), b"# \xe9\nnode_types: {Caf\xe9: {}}"].concat())
        .unwrap();
    let in_a_name = open(&folder, &[""]);
    assert_eq!((in_a_name.findings(), in_a_name.loaded.left_out), (vec!["latin.yaml:3 not-utf8".to_owned()], 1));
}

#[cfg(unix)]
#[test]
fn links_are_followed_once() {
    let folder = folder(&[("a/main.yaml", "+topology_template: {}")]);
    for (target, link) in [("..", "a/loop"), ("a", "b"), ("a/main.yaml", "same.yaml"), ("gone", "dangling")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    assert_eq!(open(&folder, &[""]).clean().rows("service"), ["main"]);
}

#[test]
fn many_files_keep_their_own_facts() {
    let body = |n| format!("+imports: [types.yaml]\ntopology_template: {{node_templates: {{n{n}: {{type: T}}}}}}");
    let texts: Vec<_> = (100..700).map(|n| (format!("s{n}.yaml"), body(n))).collect();
    let mut files: Vec<_> = texts.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    files.push(("types.yaml", "+node_types: {T: {}}"));
    let expected: Vec<_> = (100..700).map(|n| format!("s{n} n{n} T")).collect();
    assert_eq!(open(&folder(&files), &[""]).clean().rows("node"), expected);
}
