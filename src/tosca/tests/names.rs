//! Which type a name means, and what types and services are called.

use super::{files, shop};

const PLAIN: &str = "node_types: {T: {properties: {p: {type: string}}}}";
const OTHER: &str = "node_types: {T: {properties: {p: {type: integer}}}}";

fn user(imports: &str, name: &str) -> String {
    format!("imports: [{imports}]\ntopology_template: {{node_templates: {{n: {{type: '{name}'}}}}}}")
}

#[test]
fn copies_are_one_type_whatever_their_layout_and_prose() {
    let outcome = files(&[
        ("a.yaml", "node_types: {T: {derived_from: Root, description: one, capabilities: {c: Node, d: Endpoint}}}"),
        ("b.yaml", "node_types: {T: {capabilities: {d: {type: Endpoint, description: two}, c: Node}, derived_from: tosca.nodes.Root}}"),
        ("use.yaml", &user("", "T")),
    ])
    .clean();
    assert_eq!(outcome.rows("tosca_type"), ["T node"]);
    assert_eq!(outcome.rows("node"), ["use n T"]);
}

#[test]
fn different_definitions_get_the_shortest_path_that_tells_them_apart() {
    let third = "capability_types: {T: {}}\ndata_types: {T: {}}";
    let outcome = files(&[
        ("x/a/t.yaml", PLAIN),
        ("x/b/t.yaml", OTHER),
        ("x/b/u.yaml", third),
        ("x/b/use.yaml", &user("t.yaml", "T")),
    ])
    .clean();
    assert_eq!(
        outcome.rows("tosca_type"),
        ["T@a/t.yaml node", "T@b/t.yaml node", "T@u.yaml#capability capability", "T@u.yaml#data data"]
    );
    assert_eq!(outcome.rows("node"), ["use n T@b/t.yaml"]);
    assert!(outcome.rows("type_spelling").iter().all(|row| row.ends_with(" T")));
}

#[test]
fn a_difference_spreads_to_the_types_that_refer_to_it_even_in_a_circle() {
    let library = |leaf| {
        format!(
            "data_types: {{Leaf: {{derived_from: {leaf}}}, Same: {{properties: {{next: {{type: Same}}}}}},
               A: {{properties: {{b: {{type: B}}}}}}, B: {{properties: {{a: {{type: A}}, leaf: {{type: Leaf}}}}}}}}"
        )
    };
    let outcome = files(&[("1", &library("string")), ("2", &library("integer")), ("3", &library("string"))]).clean();
    assert_eq!(
        outcome.rows("tosca_type"),
        ["A@1", "A@2", "B@1", "B@2", "Leaf@1", "Leaf@2", "Same"].map(|name| format!("{name} data"))
    );
}

#[test]
fn a_difference_climbs_a_chain_ten_thousand_deep() {
    let chain = |root: &str| {
        let links = (1..=10_000).rev().map(|n| format!("  T{n}: {{derived_from: T{}}}\n", n - 1));
        format!("node_types:\n{}  T0: {{derived_from: {root}}}", links.collect::<String>())
    };
    let outcome = files(&[("a", &chain("Root")), ("b", &chain("Compute"))]).clean();
    let parents = outcome.rows("derived_from");
    assert_eq!(parents.len(), 20_002);
    assert!(parents.contains(&"T10000@b T9999@b".to_owned()));
    assert_eq!(files(&[("a", &chain("T10000"))]).findings(), ["a:3 derivation-cycle"]);
}

#[test]
fn prefixes_select_an_import_and_nest() {
    let imports = "{file: a, namespace_prefix: x}, {named: {file: mid, namespace_prefix: y}}";
    for (name, expected) in [("x:T", "T@a"), ("x.T", "T@a"), ("y:z:T", "T@b")] {
        let mid = "imports: [{file: b, namespace_prefix: z}]";
        let outcome = files(&[("a", PLAIN), ("b", OTHER), ("mid", mid), ("use", &user(imports, name))]).clean();
        assert_eq!(outcome.rows("node"), [format!("use n {expected}")]);
    }
}

#[test]
fn a_name_with_two_meanings_is_never_guessed() {
    for imports in ["", "a, b"] {
        let outcome = files(&[("a", PLAIN), ("b", OTHER), ("use", &user(imports, "T"))]);
        assert_eq!(outcome.findings(), ["use:3 ambiguous-type"]);
        assert_eq!(outcome.loaded.diagnostics[0].message(), "the node type `T` is defined differently in `a` and `b`");
        assert_eq!(outcome.rows("service"), [""; 0]);
    }
}

#[test]
fn an_imported_file_sees_what_its_importer_imports() {
    let leaning = "node_types: {U: {derived_from: T}}";
    let outcome = files(&[("a", PLAIN), ("b", OTHER), ("u", leaning), ("use", &user("b, u", "U"))]).clean();
    assert_eq!(outcome.rows("derived_from"), ["U T@b"]);
}

#[test]
fn imports_may_form_a_circle() {
    let first = format!("imports: [b]\n{PLAIN}");
    let outcome = files(&[("a", &first), ("b", "imports: [a, b]"), ("c", OTHER), ("use", &user("b", "T"))]).clean();
    assert_eq!(outcome.rows("node"), ["use n T@a"]);
}

#[test]
fn a_catalogs_own_normative_types_reach_only_its_importers() {
    let own = "node_types: {tosca.nodes.Root: {}}\npolicy_types: {tosca.policies.Root: {description: mine}}
data_types: {string: {derived_from: Root}, D: {derived_from: string}}";
    let name = "tosca.nodes.Root";
    let outcome = files(&[("own", own), ("in", &user("own", name)), ("out", &user("", name))]).clean();
    assert_eq!(outcome.rows("node"), ["in n tosca.nodes.Root@own", "out n tosca.nodes.Root"]);
    assert_eq!(outcome.rows("type_spelling"), ["D D", "string@own string", "tosca.nodes.Root@own tosca.nodes.Root"]);
    assert!(outcome.rows("derived_from").contains(&"D string".to_owned()));
}

#[test]
fn a_files_own_type_wins_over_a_short_name() {
    let outcome = shop(&format!("node_types: {{Compute: {{derived_from: 'tosca:Compute'}}}}\n{}", user("", "Compute")));
    assert_eq!(outcome.rows("derived_from"), ["Compute tosca.nodes.Compute"]);
    assert_eq!(outcome.rows("node"), ["shop n Compute"]);
}

#[test]
fn services_are_named_by_metadata_or_stem_and_told_apart_by_path() {
    let bare = "topology_template: {}";
    let named = "metadata: {template_name: Shop}\ntopology_template: {}";
    let outcome =
        files(&[("p/a/main.yaml", bare), ("p/b/main.yaml", bare), ("c.yaml", named), ("d", bare), ("d", bare)]).clean();
    assert_eq!(
        outcome.rows("service"),
        ["Shop", "d@d#service", "d@d#service#2", "main@a/main.yaml", "main@b/main.yaml"]
    );
}

#[test]
fn an_element_id_is_never_a_types_name() {
    let outcome = shop(&format!("node_types: {{shop/nodes/n: {{}}}}\n{}", user("", "Compute")));
    assert_eq!(outcome.rows("template_type"), ["shop@shop.yaml/nodes/n tosca.nodes.Compute"]);
}
