//! Each filter of a table is asked about one node, and must give just one of the three answers.

use crate::{V1_3, V2, load, rows};

const YES: &str = "accepts";
const NO: &str = "rejects";
const OPEN: &str = "undecided";

const OLD: &str = "
capability_types:
  Port: {properties: {number: {type: integer, default: 80}, secure: {type: boolean, default: false}}}
node_types:
  Box:
    properties:
      name: {type: string}
      size: {type: scalar-unit.size}
      release: {type: version}
      since: {type: timestamp}
      grade: {type: integer, default: 3}
      tags: {type: list, entry_schema: string}
      spare: {type: string, required: false}
      zone: {type: string}
      fixed: {type: string}
      copied: {type: string}
      joined: {type: string}
      looped: {type: string}
      foreign: {type: string}
    attributes: {address: {type: string}}
    capabilities: {web: Port, admin: Port, mail: {type: Port, properties: {number: 25}}}
  User:
    properties: {least: {type: integer, default: 4}}
    requirements: [box: Port]
topology_template:
  inputs: {zone: {type: string, default: eu}, fixed: {type: string, value: eu}}
  node_templates:
    box:
      type: Box
      properties:
        name: alpha
        size: 4096 MiB
        release: 1.10
        since: 2020-01-01T01:00:00+02:00
        tags: [a, b]
        zone: {get_input: zone}
        fixed: {get_input: fixed}
        copied: {get_property: [SELF, name]}
        joined: {concat: [a, {get_attribute: [SELF, address]}]}
        looped: {get_property: [SELF, looped]}
        foreign: {eval: x}
      capabilities: {admin: {properties: {number: 8443, secure: true}}}
";

const NEW: &str = "
data_types:
  Mass: {derived_from: scalar, units: {g: 1, kg: 1000}}
  Load: {properties: {most: {type: Mass}, least: {type: Mass, default: 1 kg}}}
capability_types:
  Port: {properties: {number: {type: integer, default: 80}}}
  Hook: {properties: {number: {type: integer, default: 7}}}
relationship_types:
  Uses: {properties: {weight: {type: integer, required: false}}}
node_types:
  Box:
    properties:
      name: {type: string}
      mass: {type: Mass}
      load: {type: Load}
      tags: {type: list, entry_schema: string}
      zone: {type: string}
      spare: {type: string, required: false}
    capabilities: {web: Port, hook: Hook}
  User:
    properties: {wants: {type: string, default: alpha}}
    requirements: [box: {capability: Port, relationship: Uses}]
service_template:
  inputs: {zone: {type: string, default: eu}}
  node_templates:
    box:
      type: Box
      properties: {name: alpha, mass: 2 kg, load: {most: 900 g}, tags: [a, b], zone: {$get_input: zone}}
";

#[track_caller]
fn assert_answers(head: &str, cases: &[(impl AsRef<str>, &str)]) {
    let mut text = head.to_owned();
    for (index, (filter, _)) in cases.iter().enumerate() {
        text += &format!("    u{index}: {{type: User, requirements: [box: {{node_filter: {}}}]}}\n", filter.as_ref());
    }
    let mut catalog = load(&[("s.yaml", &text)]);
    let found = rows(
        &mut catalog,
        r#"requirement_assignment(_F, User, _, _), _T = "s/nodes/box",
           ( filter_accepts(_F, _T), Answer = accepts ; filter_rejects(_F, _T, _, _), Answer = rejects
           ; filter_undecided(_F, _T, _, _), Answer = undecided )?"#,
    );
    let wrong = cases.iter().enumerate().filter_map(|(index, (filter, expected))| {
        let answers: Vec<_> =
            found.iter().filter_map(|row| row.strip_prefix(&format!("s/nodes/u{index} | "))).collect();
        (answers != [*expected]).then(|| format!("{}: {answers:?}, not {expected}", filter.as_ref()))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

fn assert_properties(cases: &[(&str, &str)]) {
    let cases: Vec<_> =
        cases.iter().map(|&(clauses, answer)| (format!("{{properties: [{clauses}]}}"), answer)).collect();
    assert_answers(&format!("{V1_3}{OLD}"), &cases);
}

#[test]
fn constraints_compare_by_the_type_of_the_property() {
    assert_properties(&[
        ("name: alpha", YES),
        ("name: {equal: beta}", NO),
        ("name: {valid_values: [alpha, beta]}", YES),
        ("name: {pattern: al.*}", YES),
        ("name: {pattern: lph}", NO),
        ("name: [min_length: 5, max_length: 5]", YES),
        ("name: [min_length: 5, max_length: 4]", NO),
        ("size: 4 GiB", YES),
        ("size: {greater_than: 4 GB}", YES),
        ("size: {in_range: [1 GB, 4 GB]}", NO),
        ("release: {greater_than: 1.9}", YES),
        ("release: 1.1", NO),
        ("since: {less_than: 2020-01-01T00:00:00Z}", YES),
        ("grade: {in_range: [3, UNBOUNDED]}", YES),
        ("grade: {less_than: 3}", NO),
        ("tags: {length: 2}", YES),
        ("tags: {equal: [a, b]}", YES),
        ("spare: x", NO),
        ("nothing: x", NO),
    ]);
}

#[test]
fn what_is_unknown_is_never_true() {
    assert_properties(&[
        ("zone: eu", OPEN),
        ("zone: us", OPEN),
        ("zone: eu, name: alpha", OPEN),
        ("zone: eu, name: beta", NO),
        ("address: here", OPEN),
        ("joined: {min_length: 0}", OPEN),
        ("looped: x", OPEN),
        ("foreign: {min_length: 1}", OPEN),
        ("name: {get_input: zone}", OPEN),
        ("name: {equals: alpha}", OPEN),
        ("name: {pattern: '(?=a).*'}", OPEN),
        ("size: {less_than: 4 Hz}", OPEN),
        ("fixed: eu", YES),
        ("fixed: {get_input: fixed}", YES),
        ("copied: alpha", YES),
        ("grade: {greater_or_equal: {get_property: [SELF, least]}}", NO),
    ]);
}

#[test]
fn one_capability_must_meet_all_its_clauses() {
    let cases = [
        ("{capabilities: [web: {properties: [number: 80]}]}", YES),
        ("{capabilities: [admin: {properties: [number: 80]}]}", NO),
        ("{capabilities: [mail: {properties: [number: 25]}]}", YES),
        ("{capabilities: [Port: {properties: [number: 8443, secure: true]}]}", YES),
        ("{capabilities: [Port: {properties: [number: 80, secure: true]}]}", NO),
        ("{capabilities: [Port: {properties: [number: 80, secure: {get_input: zone}]}]}", OPEN),
        ("{capabilities: [web: {}]}", YES),
        ("{capabilities: [disk: {}]}", NO),
        ("{propertys: [name: beta]}", OPEN),
        ("{}", YES),
    ];
    assert_answers(&format!("{V1_3}{OLD}"), &cases);
}

#[test]
fn conditions_follow_three_valued_logic() {
    let operands = [("$equal: [@name], alpha]", YES), ("$equal: [@name], beta]", NO), ("$equal: [@zone], eu]", OPEN)];
    let operands = operands.map(|(test, answer)| (test.replace('@', "$get_property: [SELF, TARGET, "), answer));
    let mut cases = Vec::new();
    for (a, x) in &operands {
        cases.push((
            format!("{{$not: [{a}]}}"),
            if *x == YES {
                NO
            } else if *x == NO {
                YES
            } else {
                OPEN
            },
        ));
        for (b, y) in &operands {
            let first_of =
                |order: [&'static str; 3]| order.into_iter().find(|answer| [x, y].contains(&answer)).unwrap();
            let xor = if [x, y].contains(&&OPEN) {
                OPEN
            } else if x == y {
                NO
            } else {
                YES
            };
            cases.push((format!("{{$and: [{a}, {b}]}}"), first_of([NO, OPEN, YES])));
            cases.push((format!("{{$or: [false, $and: [{a}, {b}]]}}"), first_of([NO, OPEN, YES])));
            cases.push((format!("{{$or: [{a}, {b}]}}"), first_of([YES, OPEN, NO])));
            cases.push((format!("{{$xor: [{a}, {b}]}}"), xor));
        }
    }
    assert_answers(&format!("{V2}{NEW}"), &cases);
}

#[test]
fn conditions_read_paths_and_units() {
    let cases = [
        ("{$greater_than: [@mass], 1500 g]}", YES),
        ("{$greater_than: [1500 g, @TARGET, mass]]}", NO),
        ("{$less_than: [@load, most], @load, least]]}", YES),
        ("{$equal: [@tags, 1], b]}", YES),
        ("{$equal: [@tags, 2], b]}", NO),
        ("{$matches: [@name], lph]}", YES),
        ("{$has_entry: [@tags], a]}", YES),
        ("{$has_prefix: [@tags], [a]]}", YES),
        ("{$equal: [$length: [@tags]], 2]}", YES),
        ("{$equal: [@CAPABILITY, number], 80]}", YES),
        ("{$equal: [@CAPABILITY, number], 7]}", NO),
        ("{$in_range: [@TARGET, CAPABILITY, hook, number], [1, 9]]}", YES),
        ("{$equal: [@TARGET, CAPABILITY, disk, number], 7]}", NO),
        ("{$equal: [@TARGET, name], @SOURCE, wants]]}", YES),
        ("{$not: [$equal: [@spare], x]]}", YES),
        ("{$equal: [@weight], 1]}", OPEN),
        ("{$equal: [@TARGET, RELATIONSHIP, host, TARGET, name], x]}", OPEN),
        ("{$equal: [$get_attribute: [SELF, TARGET, name], alpha]}", OPEN),
        ("{$not: [$equal: [@name], $node_index]]}", OPEN),
        ("{$mine: [@name]]}", OPEN),
    ];
    let cases = cases.map(|(filter, answer)| (filter.replace('@', "$get_property: [SELF, "), answer));
    assert_answers(&format!("{V2}{NEW}"), &cases);
}

#[test]
fn the_clause_and_the_value_are_named() {
    let filter = "{properties: [size: {less_than: 1 GB}, spare: x, name: alpha], capabilities: [disk: {}]}";
    let text = format!(
        "{V1_3}{OLD}    a: {{type: Box, node_filter: {filter}}}\n    b: {{type: Box, node_filter: {{properties: [zone: eu]}}}}"
    );
    let mut catalog = load(&[("s.yaml", &text)]);
    assert_eq!(
        rows(&mut catalog, r#"filter_rejects("s/nodes/a", "s/nodes/box", Clause, Value)?"#),
        ["size less_than 1 GB | 4096 MiB", "spare equal x | (not set)", "the capability disk | (absent)"]
    );
    assert_eq!(
        rows(&mut catalog, r#"filter_undecided("s/nodes/b", Node, Clause, Value)?"#),
        [
            "s/nodes/a | zone equal eu | (unknown until deployment)",
            "s/nodes/b | zone equal eu | (unknown until deployment)",
            r#"s/nodes/box | zone equal eu | {"get_input":"zone"}"#
        ]
    );
}

#[test]
fn a_requirement_definition_has_a_filter_too() {
    let filter = "node_filter: {$equal: [$get_property: [SELF, TARGET, name], alpha]}";
    let text = format!("{V2}{NEW}    other: {{type: Box, properties: {{name: beta}}}}")
        .replace("relationship: Uses", &format!("relationship: Uses, {filter}"));
    let found = rows(&mut load(&[("s.yaml", &text)]), r#"filter_accepts("User/requirement/box", Node)?"#);
    assert_eq!(found, ["s/nodes/box"]);
}
