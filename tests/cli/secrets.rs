//! A value that is given for an input may be a password, so no message repeats it.

use crate::{Folder, HEADER};

const TOPOLOGY: &str = "
node_types:
  Guarded:
    derived_from: dcc.workload.containerized
    properties: { key: { type: string, constraints: [ max_length: 3 ] } }
topology_template:
  inputs:
    short: { type: string, default: long-enough-for-this, constraints: [ min_length: 12 ] }
    when: { type: timestamp, required: false }
    ports: { type: list, entry_schema: integer, required: false }
    login: { type: tosca.datatypes.Credential, required: false }
    key: { type: string, default: abc }
    env: { default: x }
  node_templates:
    web:
      type: Guarded
      properties:
        key: { get_input: key }
        containers: [ { name: web, image: web, env: [ { name: A, value: { get_input: env } } ] } ]
";

#[track_caller]
fn refused_discreetly(folder: &Folder, arguments: &[&str], status: i32, phrase: &str) {
    let run = folder.run(arguments);
    assert!(!run.err.contains("hunter2"), "{arguments:?}: {}", run.err);
    assert_eq!(run.says(status, &[phrase]), "");
}

#[test]
fn a_value_that_is_refused_is_not_repeated() {
    let folder = Folder::with(&[("app.yaml", &format!("{HEADER}{TOPOLOGY}"))]);
    for (input, phrase) in [
        ("short=hunter2", "it does not meet `min_length: 12`"),
        ("when=hunter2", "expected a timestamp, found a text value"),
        ("ports=[hunter2]", "`integer`, found a text value"),
        ("login=hunter2", "Credential`, found a text value"),
    ] {
        for command in [&["plan"][..], &["export", "kubernetes"], &["resolve", "-o", "flat.yaml"]] {
            refused_discreetly(&folder, &[command, &["app.yaml", "--input", input]].concat(), 1, phrase);
        }
    }
    for (input, phrase) in [("key=hunter2", "`key` of `web`: it does not meet"), ("env=[hunter2]", "a list")] {
        refused_discreetly(&folder, &["export", "kubernetes", "app.yaml", "--input", input], 1, phrase);
    }
}

#[test]
fn a_fault_in_a_file_of_inputs_shows_its_place_and_no_value() {
    let folder = Folder::with(&[("app.yaml", &format!("{HEADER}{TOPOLOGY}"))]);
    for (text, place) in [("key: abc\nshort: hunter2: x", "in.yaml:2:"), ("- hunter2", "in.yaml:1:")] {
        folder.write("in.yaml", text);
        refused_discreetly(&folder, &["plan", "app.yaml", "--inputs", "in.yaml"], 2, place);
    }
}
