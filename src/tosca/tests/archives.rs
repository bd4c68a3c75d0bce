//! CSARs, zipped and unpacked.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::folders::{folder, open};
use super::xml::definitions;
use super::{HEADER, Outcome};

const META: &str = "TOSCA-Metadata/TOSCA.meta";
const MAIN: &str = "+imports: [../types/clock.yaml]\ntopology_template: {node_templates: {dial: {type: Clock}}}";
const CLOCK: &str = "+node_types: {Clock: {}}";

/// A zip file. A text that starts with `+` gets a line that declares version 1.3 in its place.
fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        let (header, body) = text.strip_prefix('+').map_or(("", *text), |body| (HEADER, body));
        write!(zip, "{header}{body}").unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Loads `app.csar`, beside which lies a file that it must not reach.
fn load_bytes(bytes: &[u8]) -> Outcome {
    let folder = folder(&[("outside.yaml", CLOCK)]);
    std::fs::write(folder.path().join("app.csar"), bytes).unwrap();
    open(&folder, &["app.csar"])
}

fn load(members: &[(&str, &str)]) -> Outcome {
    load_bytes(&zip(members))
}

#[test]
fn the_entry_is_found_zipped_unpacked_or_zipped_with_its_folder() {
    let meta = "\u{feff}CSAR-Version: 1.1\r\nEntry-Definitions: model/main.yaml\r\n\r\nName: x\r\n";
    for place in [META, "TOSCA.meta"] {
        let members = [(place, meta), ("model/main.yaml", MAIN), ("types/clock.yaml", CLOCK)];
        let wrapped = members.map(|(name, text)| (format!("app\\{name}"), text));
        let wrapped: Vec<_> = wrapped.iter().map(|(name, text)| (name.as_str(), *text)).collect();
        for outcome in [load(&members), load(&wrapped), open(&folder(&members), &[""])] {
            assert_eq!(outcome.clean().rows("node"), ["main dial Clock"]);
        }
    }
}

#[test]
fn a_manifest_may_end_its_lines_with_carriage_returns_alone() {
    let meta = "CSAR-Version: 1.1\rEntry-Definitions: model/main.yaml\r";
    let outcome = load(&[(META, meta), ("model/main.yaml", MAIN), ("types/clock.yaml", CLOCK)]);
    assert_eq!(outcome.clean().rows("node"), ["main dial Clock"]);
}

#[test]
fn an_import_may_start_at_the_root() {
    let main = MAIN.replace("../", "");
    let members =
        [(META, "Entry-Definitions: model/main.yaml"), ("model/main.yaml", &main), ("types/clock.yaml", CLOCK)];
    for outcome in [load(&members), open(&folder(&members), &["model/main.yaml"])] {
        assert_eq!(outcome.clean().rows("node"), ["main dial Clock"]);
    }
}

#[test]
fn the_services_are_the_entries_and_the_substitutes_that_they_import() {
    let plain = "+topology_template: {}";
    let outcome = load(&[
        (META, "Entry-Definitions: a.yaml\nOther-Definitions: b.yaml \"c c.yaml\""),
        ("a.yaml", "+imports: [d.yaml, e.yaml]\ntopology_template: {}"),
        ("b.yaml", plain),
        ("c c.yaml", plain),
        ("d.yaml", "+topology_template: {substitution_mappings: {node_type: Compute}}"),
        ("e.yaml", plain),
        ("unused.yaml", "+node_types: ]"),
    ]);
    assert_eq!(outcome.clean().rows("service"), ["a", "b", "c c", "d"]);
}

#[test]
fn without_a_manifest_the_entry_is_the_one_template_at_the_root() {
    let main = MAIN.replace("../", "");
    let outcome = load(&[("main.yaml", &main), ("types/clock.yaml", CLOCK), ("__MACOSX/._main.yaml", "")]);
    assert_eq!(outcome.clean().rows("node"), ["main dial Clock"]);
    assert_eq!(load(&[("a.yaml", CLOCK), ("b.yml", CLOCK)]).findings(), ["bad-csar"]);
    assert_eq!(
        load(&[("a.yaml", "tosca_definitions_version: tosca_simple_yaml_1_0")]).findings(),
        ["a.yaml:1 bad-csar"]
    );
}

#[test]
fn an_xml_archive_needs_no_entry() {
    let service = "<ServiceTemplate id='s'><TopologyTemplate><NodeTemplate id='n' type='A'/></TopologyTemplate></ServiceTemplate>";
    let (service, types) = (definitions(service), definitions("<NodeType name='A'/>"));
    let outcome =
        load(&[(META, "CSAR-Version: 1.0"), ("Definitions/s.tosca", &service), ("Definitions/t.tosca", &types)]);
    assert_eq!(outcome.clean().rows("node"), ["s n A"]);
}

#[test]
fn a_profile_is_found_in_its_archive() {
    let main =
        "tosca_definitions_version: tosca_2_0\nimports: [profile: time]\nnode_types: {Dial: {derived_from: Clock}}";
    let profile = "tosca_definitions_version: tosca_2_0\nprofile: time\nnode_types: {Clock: {}}";
    assert_eq!(load(&[("main.yaml", main), ("p/time.yaml", profile)]).clean().rows("derived_from"), ["Dial Clock"]);
}

#[test]
fn a_faulty_manifest_is_reported_at_its_line() {
    let cases = [
        ("CSAR-Version: 1.1\nEntry-Definitions: gone.yaml", "TOSCA.meta:2 missing-entry"),
        ("Entry-Definitions: ../outside.yaml", "TOSCA.meta:1 missing-entry"),
        ("CSAR-Version: 1.1\nEntry-Definitions, a.yaml", "TOSCA.meta:2 bad-csar"),
        ("CSAR-Version: 1.1", "TOSCA.meta:1 bad-csar"),
        ("Entry-Definitions: a.yaml\nEntry-Definitions: b.yaml", "TOSCA.meta:2 duplicate-key"),
    ];
    for (meta, finding) in cases {
        let members = [(META, meta), ("a.yaml", CLOCK)];
        assert_eq!(load(&members).findings(), [finding]);
        assert_eq!(open(&folder(&members), &[""]).findings(), [finding]);
    }
}

#[test]
fn a_member_cannot_reach_outside() {
    let elsewhere = folder(&[("clock.yaml", CLOCK)]);
    let absolute = elsewhere.path().join("clock.yaml").display().to_string();
    for import in ["../outside.yaml", &absolute, &format!("file://{absolute}")] {
        assert_eq!(load(&[("a.yaml", &format!("+imports: ['{import}']"))]).findings(), ["a.yaml:2 missing-import"]);
    }
    assert_eq!(load(&[("a.yaml", CLOCK), ("../b.yaml", CLOCK)]).findings(), ["outside-archive"]);
}

#[test]
fn a_damaged_or_swollen_archive_is_refused() {
    let bytes = zip(&[("a.yaml", CLOCK)]);
    assert_eq!(load_bytes(&bytes[..bytes.len() / 2]).findings(), ["bad-archive"]);
    // A member's unpacked size stands 24 bytes into its entry in the archive's directory.
    let size_at = bytes.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap() + 24;
    for (size, finding) in [(1_u32 << 30, "too-large"), (3, "bad-archive")] {
        let mut forged = bytes.clone();
        forged[size_at..size_at + 4].copy_from_slice(&size.to_le_bytes());
        assert_eq!(load_bytes(&forged).findings(), [finding]);
    }
}

#[test]
fn a_zip_file_in_a_folder_counts_only_with_a_manifest() {
    let folder = folder(&[("junk.zip", "no archive")]);
    let service = "+topology_template: {}";
    std::fs::write(folder.path().join("code.zip"), zip(&[("a.yaml", service)])).unwrap();
    std::fs::write(folder.path().join("app.zip"), zip(&[(META, "Entry-Definitions: b.yaml"), ("b.yaml", service)]))
        .unwrap();
    assert_eq!(open(&folder, &["", "app.zip"]).clean().rows("service"), ["b"]);
}
