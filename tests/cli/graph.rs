//! `toscalog graph`: what each view draws, and how the formats write it.

use serde_json::{Value as Json, json};

use crate::{CATALOG, Folder, HEADER, service};

const SHOP: &str = "
node_types:
  App: { derived_from: SoftwareComponent }
  Spare: { derived_from: App }
data_types:
  Port: { derived_from: integer }
topology_template:
  node_templates:
    web: { type: App, requirements: [ host: vm, dependency: db, dependency: { node: Database } ] }
    vm: { type: Compute }
    db: { type: Compute, directives: [ select ] }
  groups:
    front: { type: tosca.groups.Root, members: [ web ] }
";

/// The boxes as `label [look]`, and the arrows as `from -label-> to [look]`, of a picture in JSON.
fn drawn(folder: &Folder, arguments: &[&str]) -> [Vec<String>; 2] {
    let picture = folder.run(&[&["graph", "--format", "json"], arguments].concat()).clean();
    let picture: Json = serde_json::from_str(&picture).unwrap();
    let [nodes, edges] = ["nodes", "edges"].map(|key| picture[key].as_array().unwrap());
    let words =
        |list: &Json| list.as_array().unwrap().iter().map(|own| own.as_str().unwrap()).collect::<Vec<_>>().join(" ");
    let name = |id: &Json| nodes.iter().find(|node| node["id"] == *id).unwrap()["label"][0].as_str().unwrap();
    let arrow = |edge: &Json| {
        format!("{} -{}-> {} [{}]", name(&edge["from"]), words(&edge["label"]), name(&edge["to"]), words(&edge["look"]))
    };
    let boxes = nodes.iter().map(|node| format!("{} [{}]", words(&node["label"]), words(&node["look"])));
    [boxes.collect(), edges.iter().map(arrow).collect()]
}

fn shop() -> Folder {
    Folder::with(&[("shop.yaml", &format!("{HEADER}{SHOP}")), ("bare.yaml", &service("bare"))])
}

#[test]
fn a_topology_shows_nodes_links_and_open_requirements() {
    let [boxes, arrows] = drawn(&shop(), &["shop.yaml"]);
    let open = "(open) tosca.nodes.Database [dashed]";
    assert_eq!(boxes, ["db tosca.nodes.Compute [dashed]", "vm tosca.nodes.Compute []", "web App []", open]);
    assert_eq!(arrows, ["web -dependency-> db []", "web -host-> vm [strong]", "web -dependency-> (open) [dashed]"]);
    assert!(drawn(&shop(), &["shop.yaml", "--all"])[1].contains(&"front -member-> web [dashed]".to_owned()));
}

#[test]
fn several_services_get_a_frame_each_and_one_gets_a_title() {
    let both = shop().run(&["graph", "."]).clean();
    assert!(both.matches("subgraph cluster_").count() == 2 && both.contains("(no nodes)"), "{both}");
    let one = shop().run(&["graph", ".", "--service", "shop"]).clean();
    assert!(one.starts_with("digraph {\n  graph [label=\"shop\"") && !one.contains("subgraph"), "{one}");
}

#[test]
fn a_hierarchy_has_only_the_built_in_types_that_matter() {
    let types = |options: &[&str]| drawn(&shop(), &[&["shop.yaml", "--view", "types"], options].concat());
    let has = |boxes: &[String], name: &str| boxes.iter().any(|own| own.starts_with(&format!("{name} [")));
    let [boxes, arrows] = types(&[]);
    assert!(["Spare", "Port", "integer", "tosca.nodes.Compute"].iter().all(|name| has(&boxes, name)), "{boxes:?}");
    assert!(!has(&boxes, "tosca.nodes.WebServer") && has(&types(&["--all"])[0], "tosca.nodes.WebServer"));
    assert!(arrows.contains(&"Spare --> App []".to_owned()), "{arrows:?}");
    assert!(!has(&types(&["--service", "shop"])[0], "Spare"));
    let line = ["App [strong]", "Spare []", "tosca.nodes.Root [shaded]", "tosca.nodes.SoftwareComponent [shaded]"];
    assert_eq!(types(&["--type", "App"])[0], line);
}

#[test]
fn the_matches_are_those_of_best_match() {
    let folder = Folder::empty();
    for (options, condition) in [
        (&[][..], "(not builtin_type(N) ; substitution_type(S, N))"),
        (&["--all"], "node_type(N)"),
        (&["--level", "plugin"], "(not builtin_type(N) ; substitution_type(S, N)), matches(S, N, plugin)"),
        (&["--service", "postgres", "--type", "shop.nodes.Database"], "S = postgres, N = \"shop.nodes.Database\""),
    ] {
        let rows = folder.run(&["query", &format!("best_match(S, N, L), {condition}"), CATALOG, "--format", "tsv"]);
        let arrow = |row: &str| {
            row.split('\t').collect::<Vec<_>>().try_into().map(|[s, n, l]: [_; 3]| format!("{s} -{l}-> {n}")).unwrap()
        };
        let mut expected: Vec<_> = rows.clean().lines().map(arrow).collect();
        let [_, arrows] = drawn(&folder, &[&[CATALOG, "--view", "matches"], options].concat());
        let mut found: Vec<_> =
            arrows.iter().filter(|own| !own.contains("declared")).map(|own| own.split(" [").next().unwrap()).collect();
        found.sort_unstable();
        expected.sort_unstable();
        assert!(!expected.is_empty());
        assert_eq!(found, expected, "{options:?}");
    }
}

#[test]
fn a_declared_type_that_is_not_matched_is_marked() {
    let text = "node_types: { s: { properties: { p: { type: string } } } }
topology_template: { substitution_mappings: { node_type: s } }";
    let folder = Folder::with(&[("s.yaml", &format!("{HEADER}{text}"))]);
    let [boxes, arrows] = drawn(&folder, &["s.yaml", "--view", "matches"]);
    assert_eq!(boxes, ["s []", "s [shaded]"]);
    assert_eq!(arrows, ["s -declared, no match-> s [marked]"]);
}

#[test]
fn a_query_keeps_values_of_different_kinds_apart() {
    let folder = Folder::with(&[("e.dl", r#"e(1, "1", ""). e("1", "", 2.0)."#)]);
    let [boxes, arrows] = drawn(&folder, &["e.dl", "--query", "e(A, B, L)?"]);
    assert_eq!(boxes, ["1 []", "\"1\" []", "\"\" []"]);
    assert_eq!(arrows, [r#"1 -""-> "1" []"#, r#""1" -2.0-> "" []"#]);
    let picture = folder.run(&["graph", "e.dl", "--query", "e(A, B, _)?", "--format", "json"]).clean();
    let first = json!({"from": 1, "to": "1", "label": [], "look": []});
    assert_eq!(serde_json::from_str::<Json>(&picture).unwrap()["edges"][0], first);
}

#[test]
fn names_stand_only_in_labels_and_stay_text() {
    let folder = Folder::with(&[("e.dl", r#"e(end, "\"] --> <b>\\N&amp;", "%%{init}\u{1b}")."#)]);
    let draw = |format| folder.run(&["graph", "e.dl", "--query", "e(A, B, L)?", "--format", format]).clean();
    let dot = r#"
  n1 [label="end"];
  n2 [label="\"] --> <b>\\N&amp;amp;"];
  n1 -> n2 [label="\"%%{init}\\u{1b}\""];
}
"#;
    assert!(draw("dot").ends_with(dot), "{}", draw("dot"));
    let mermaid = r##"flowchart LR
  n1("end")
  n2("#34;#93; --#62; #60;b#62;#92;N#38;amp#59;")
  n1 -->|"#34;#37;#37;#123;init#125;#92;u#123;1b#125;#34;"| n2
"##;
    assert_eq!(draw("mermaid"), mermaid);
}

#[test]
fn a_file_gets_the_format_of_its_extension_and_is_never_an_input() {
    let folder = shop();
    for (file, start) in [("g.dot", "digraph"), ("g.MMD", "flowchart"), ("g.json", "{"), ("g", "digraph")] {
        assert_eq!(folder.run(&["graph", "shop.yaml", "-o", file]).clean(), "");
        assert!(folder.read(file).starts_with(start), "{file}");
    }
    folder.run(&["graph", "shop.yaml", "-o", "shop.yaml"]).says(2, &["is an input"]);
}

#[test]
fn what_cannot_be_drawn_is_explained() {
    let folder = shop();
    for (options, phrase) in [
        (&["--query", "service(S)?"][..], "the query has 1"),
        (&["--query", "template_element(E, S, K, N)?"], "the query has 4"),
        (&["--query", "node(S, N, _)?", "--service", "shop"], "cannot be used with"),
        (&["--service", "shpo"], "did you mean `shop`"),
        (&["--view", "types", "--type", "Spar"], "did you mean `Spare`"),
        (&["--type", "App"], "`--type` has no effect"),
        (&["--level", "exact"], "`--level` has no effect"),
        (&["--format", "csv"], "`dot`, `mermaid` or `json`"),
        (&["-o", "shop.png"], "not an image"),
    ] {
        assert_eq!(folder.run(&[&["graph", "shop.yaml"], options].concat()).says(2, &[phrase]), "");
    }
    folder.write("types.yaml", HEADER);
    assert!(folder.run(&["graph", "types.yaml"]).says(0, &["no service template"]).starts_with("digraph"));
    folder.write("n.dl", "n(0). n(X + 1) :- n(X), X < 500.");
    folder.run(&["graph", "n.dl", "--query", "n(A), B = A + 1?", "--format", "mermaid"]).says(0, &["501 arrows"]);
}

#[test]
fn a_broken_template_leaves_an_earlier_picture_alone() {
    let folder = Folder::with(&[("bad.yaml", &format!("{HEADER}topology_template: ]")), ("g.dot", "earlier")]);
    assert_eq!(folder.run(&["graph", "bad.yaml", "-o", "g.dot"]).says(1, &["`g.dot` was not written"]), "");
    assert_eq!(folder.read("g.dot"), "earlier");
}
