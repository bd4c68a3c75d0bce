//! Types, imports and paths of several files in one.

use super::{Folder, HEADER, shop};

/// A substitute for `Store` in a folder of its own, with a type `Helper` that it imports under a prefix.
fn add_substitute(folder: &Folder, name: &str, size: u32, property: &str) {
    let helper = format!(
        "{HEADER}node_types:
  Helper:
    derived_from: tosca.nodes.Root
    properties: {{ {property}: {{ type: integer, default: 0 }} }}
    interfaces: {{ Standard: {{ operations: {{ create: make.sh }} }} }}
  Special: {{ derived_from: Helper }}\n"
    );
    folder.write(&format!("{name}/lib/helper.yaml"), &helper);
    let service = format!(
        "{HEADER}imports: [../types.yaml, {{ file: lib/helper.yaml, namespace_prefix: my }}]
repositories: {{ images: {{ url: 'https://example.org' }} }}
topology_template:
  substitution_mappings: {{ node_type: Store, substitution_filter: {{ properties: [size: {{ equal: {size} }}] }} }}
  node_templates:
    part:
      type: my:Special
      artifacts:
        local: {{ type: tosca.artifacts.File, file: data/seed.sql }}
        remote: {{ type: tosca.artifacts.File, file: disk.img, repository: images }}\n"
    );
    folder.write(&format!("{name}/{name}.yaml"), &service);
}

#[test]
fn namesakes_get_a_name_each_and_paths_start_at_the_output() {
    let folder = shop(
        "
  node_templates:
    a: { type: Store, directives: [substitute] }
    b: { type: Store, directives: [substitute], properties: { size: 2 } }",
    );
    std::fs::remove_file(folder.path("engine.yaml")).unwrap();
    add_substitute(&folder, "one", 1, "first");
    add_substitute(&folder, "two", 2, "second");
    folder.resolve(&[]).clean();
    assert_eq!(folder.nodes(), ["a_part Special", "b_part Special_2"]);
    assert_eq!(folder.flat("node_property(_, N, P, _)?"), ["a_part first", "b_part second"]);
    let scripts = ["Helper ../one/lib/make.sh", "Helper_2 ../two/lib/make.sh"];
    assert_eq!(folder.flat("operation_facet(T, _, _, implementation, F)?"), scripts);
    assert_eq!(folder.flat("element_facet(_, file, F)?"), ["../one/data/seed.sql", "../two/data/seed.sql", "disk.img"]);

    // Types that read the same are one only while their scripts are the same too.
    add_substitute(&folder, "two", 2, "first");
    ["one", "two"].iter().for_each(|name| folder.write(&format!("{name}/lib/make.sh"), "true"));
    folder.resolve(&[]).clean();
    assert_eq!(folder.nodes(), ["a_part Special", "b_part Special"]);
    folder.write("two/lib/make.sh", "false");
    folder.resolve(&[]).clean();
    assert_eq!(folder.nodes(), ["a_part Special", "b_part Special_2"]);
}

#[test]
fn the_result_is_the_same_each_time_and_replaces_no_input() {
    let folder = shop(
        "\n  node_templates: { db: { type: Store, directives: [substitute] }, app: { type: App, requirements: [store: db] } }",
    );
    let first = (folder.resolve(&[]).clean(), folder.read("out/flat.yaml"));
    assert_eq!((folder.resolve(&[]).clean(), folder.read("out/flat.yaml")), first);
    for input in ["main.yaml", "types.yaml", "engine.yaml"] {
        let before = folder.read(input);
        folder.run(&["resolve", "main.yaml", "--catalog", "engine.yaml", "-o", input]).says(2, &["is an input"]);
        assert_eq!(folder.read(input), before);
    }
    folder.run(&["resolve", "out/flat.yaml", "-o", "out/flat.yaml"]).says(2, &["is an input"]);
    folder.run(&["resolve", "out/flat.yaml", "-o", "out/again.yaml"]).clean();
    assert_eq!(folder.read("out/again.yaml"), first.1);
    folder.run(&["resolve", "types.yaml", "-o", "x.yaml"]).says(2, &["holds 0 topologies"]);
}

#[test]
fn a_csar_brings_its_substitutes_and_is_not_overwritten() {
    let folder = shop("\n  node_templates: { db: { type: Store, directives: [substitute] } }");
    folder.edit("main.yaml", "[types.yaml]", "[types.yaml, engine.yaml]");
    folder.write("TOSCA-Metadata/TOSCA.meta", "CSAR-Version: 1.1\nEntry-Definitions: main.yaml\n");
    folder.run(&["resolve", "TOSCA-Metadata/TOSCA.meta", "-o", "out/flat.yaml"]).clean();
    assert_eq!(folder.nodes(), ["db_engine Engine", "db_log Disk"]);
    let pack = || {
        let members = ["TOSCA-Metadata/TOSCA.meta", "main.yaml", "engine.yaml", "types.yaml"];
        folder.pack("shop.csar", &members.map(|member| (member, folder.read(member))));
    };
    pack();
    folder.run(&["resolve", "shop.csar", "-o", "shop.csar"]).says(2, &["is an input"]);
    folder.run(&["resolve", "shop.csar", "-o", "out/flat.yaml"]).clean();
    assert_eq!(folder.nodes(), ["db_engine Engine", "db_log Disk"]);
    folder.edit("engine.yaml", "log: { type: Disk }", "log: { type: Disk, artifacts: { seed: seed.sql } }");
    pack();
    folder.run(&["resolve", "shop.csar", "-o", "other.yaml"]).says(1, &["`seed.sql` lies in an archive"]);
}

#[test]
fn types_that_differ_only_in_a_folder_or_a_value_stay_apart() {
    let folder = shop(
        "
  node_templates:
    a: { type: Store, directives: [substitute] }
    b: { type: Store, directives: [substitute], properties: { size: 2 } }",
    );
    std::fs::remove_file(folder.path("engine.yaml")).unwrap();
    let nodes = |pages: [&str; 2], descriptions: [&str; 2]| {
        for (at, name) in ["one", "two"].into_iter().enumerate() {
            add_substitute(&folder, name, at as u32 + 1, "first");
            folder.write(&format!("{name}/lib/site/index.html"), pages[at]);
            let keys = format!(
                "    description: The helper of {name}.
    artifacts: {{ pages: {{ type: tosca.artifacts.File, file: site }} }}
    properties: {{ labels: {{ type: map, default: {{ description: {} }} }},",
                descriptions[at]
            );
            folder.edit(&format!("{name}/lib/helper.yaml"), "    properties: {", &keys);
        }
        folder.resolve(&[]).clean();
        folder.nodes()
    };
    assert_eq!(nodes(["x", "x"], ["x", "x"]), ["a_part Special", "b_part Special"]);
    assert_eq!(nodes(["x", "y"], ["x", "x"]), ["a_part Special", "b_part Special_2"]);
    assert_eq!(nodes(["x", "x"], ["x", "y"]), ["a_part Special", "b_part Special_2"]);
}
