//! What crosses the seam between a template and a substitute.

use super::{Folder, HEADER, shop, topology};

const STORE: &str = "db: { type: Store, directives: [substitute], properties: { size: 7 } }";

#[test]
fn values_and_relationships_cross_both_ways() {
    let folder = shop(
        "
  inputs: { wanted: { type: integer } }
  node_templates:
    db_engine: { type: Disk }
    db:
      type: Store
      directives: [substitute]
      properties: { size: { get_input: wanted } }
      capabilities: { data: { properties: { port: 5432 } } }
      requirements: [disk: db_engine]
    other: { copy: db, properties: { size: 3, label: { concat: [x, { get_property: [SELF, size] }] } } }
    app:
      type: App
      properties: { setting: { get_attribute: [db, url] }, number: { get_property: [SELF, store, size] } }
      requirements: [store: { node: db, capability: data }, dependency: other]",
    );
    let report = folder.resolve(&[]).clean();
    assert!(report.contains("the requirement `store` of `App` no longer asks for `Store`"), "{report}");
    let values = [
        "app number {get_input:wanted}",
        "app setting {get_attribute:[db_engine_2,address]}",
        "db_engine_2 pages {get_input:wanted}",
        "other_engine pages 3",
        "other_engine title {concat:[x,3]}",
    ];
    assert_eq!(folder.values(), values);
    let links = [
        "app dependency other_engine",
        "app dependency other_log",
        "app store db_engine_2",
        "db_engine_2 dependency db_log",
        "db_engine_2 volume db_engine",
        "other_engine dependency other_log",
        "other_engine volume db_engine",
    ];
    assert_eq!(folder.links(), links);
    assert_eq!(folder.flat("element_facet(_, capability, C)?"), ["socket"]);
    assert_eq!(folder.flat("capability_assignment(_A, _, C), property_value(_A, port, P)?"), ["socket 5432"]);
    assert_eq!(folder.flat("element_facet(I, constraints, C)?"), ["flat/inputs/wanted [{less_than:100}]"]);
}

#[test]
fn groups_policies_and_workflows_follow_the_node() {
    let folder = shop(&format!(
        "
  node_templates: {{ {STORE} }}
  groups: {{ all: {{ type: tosca.groups.Root, members: [db] }} }}
  policies: [backup: {{ type: Backup, targets: [db] }}]
  workflows:
    deploy:
      steps:
        make: {{ target: db, activities: [call_operation: Standard.create, set_state: created], on_success: [last] }}
        last: {{ target: db, activities: [inline: idle] }}
    idle: {{ steps: {{ rest: {{ target: all, activities: [set_state: started] }} }} }}
policy_types: {{ Backup: {{ derived_from: tosca.policies.Root, targets: [Store] }} }}"
    ));
    folder.resolve(&[]).clean();
    assert_eq!(folder.flat("group_member(_, M)?"), ["db_engine", "db_log"]);
    assert_eq!(folder.flat("policy_target(_, M)?"), ["db_engine", "db_log"]);
    assert_eq!(folder.flat("type_setting(_T, targets, N), not builtin_type(_T)?"), ["Disk", "Engine", "Store"]);
    let steps = "workflow_step(_S, \"flat/workflows/deploy\", N), element_facet(_S, target, T), \
                 element_facet(_S, on_success, Next), element_activity(_S, I, _, A)?";
    let expected =
        ["make db_engine make_2 0 db_setup", "make db_engine make_2 1 created", "make_2 db_log last 0 created"];
    assert_eq!(folder.flat(steps), expected);
}

#[test]
fn substitutes_nest_and_see_the_values_that_reach_them() {
    let folder = shop(&format!("\n  node_templates: {{ {STORE}, app: {{ type: App, requirements: [store: db] }} }}"));
    let filter =
        |clause| format!("node_type: Store\n    substitution_filter: {{ properties: [size: {{ {clause} }}] }}");
    folder.edit("engine.yaml", "node_type: Store", &filter("less_than: 5"));
    let cluster = format!(
        "
  substitution_mappings:
    {}
    properties: {{ size: [total] }}
    capabilities: {{ data: [shard, data] }}
  inputs: {{ total: {{ type: integer }}, each: {{ type: integer, default: 2 }}, name: {{ type: string }} }}
  node_templates:
    shard: {{ type: Store, directives: [substitute], properties: {{ size: {{ get_input: each }}, label: {{ get_input: name }} }} }}",
        filter("greater_or_equal: 5")
    );
    folder.write("cluster.yaml", &topology(&cluster));
    assert!(folder.resolve(&[]).clean().contains("new inputs: db_name"));
    assert_eq!(folder.values(), ["db_shard_engine pages 2", "db_shard_engine title {get_input:db_name}"]);
    assert!(folder.links().contains(&"app store db_shard_engine".to_owned()));
    folder.resolve(&["--input", "db_name=12"]).clean();
    assert!(folder.read("out/flat.yaml").contains("title: '12'"));

    folder.edit("cluster.yaml", "default: 2", "default: 9");
    folder.resolve(&[]).says(1, &["substitution-cycle", "cluster -> cluster", "cluster.yaml:"]);
}

#[test]
fn what_cannot_cross_is_an_error_at_its_place() {
    let cases = [
        ("app: { type: App, properties: { setting: { get_attribute: [db, state] } } }", "this needs `state` of `db`"),
        ("many: { copy: db, occurrences: [1, 3] }", "`many` stands for several nodes"),
        ("own: { copy: db, artifacts: { a: a.sh } }", "`own` has `a` under `artifacts`"),
        ("big: { copy: db, properties: { size: 500 } }", "`500` does not meet `less_than: 100`"),
        ("odd: { copy: db, properties: { size: high } }", "wrong-value-type"),
    ];
    for (node, message) in cases {
        let folder = shop(&format!("\n  node_templates:\n    {STORE}\n    {node}"));
        folder.resolve(&[]).says(1, &[message, ".yaml:", "was not written"]);
        assert!(!folder.path("out").exists());
    }
    let folder =
        shop(&format!("\n  node_templates:\n    {STORE}\n    app: {{ type: App, requirements: [store: db] }}"));
    folder.edit(
        "types.yaml",
        "setting: { type: string,",
        "setting: { type: string, default: { get_attribute: [SELF, store, url] },",
    );
    folder.resolve(&[]).says(1, &["the type `App` reads `url` of `db`", "main.yaml:6"]);
    folder.edit("engine.yaml", "capabilities: { data: [engine, socket] }", "");
    folder.resolve(&[]).says(1, &["this needs the capability `data` of `db`", "main.yaml:6"]);
}

#[test]
fn values_that_read_each_other_end_in_an_error() {
    let folder = shop(
        "
  node_templates:
    a: { type: Store, directives: [substitute], properties: { label: { get_property: [b, label] } } }
    b: { type: Store, directives: [substitute], properties: { label: { get_property: [a, label] } } }",
    );
    folder.resolve(&[]).says(1, &["cycle"]);
}

#[test]
fn a_flavour_is_picked_by_an_input_and_its_own_node_takes_the_values() {
    let flavour = |name: &str| {
        topology(&format!(
            "
  substitution_mappings: {{ node_type: Store, properties: {{ label: {name} }} }}
  node_templates: {{ store: {{ type: Store }}, {name}: {{ type: Disk }} }}"
        ))
    };
    let main = format!(
        "{HEADER}imports: [types.yaml, small.yaml, large.yaml]
topology_template:
  inputs: {{ flavour: {{ type: string, constraints: [min_length: 2] }} }}
  node_templates: {{ db: {{ type: Store, properties: {{ size: 4, label: {{ get_input: flavour }} }} }} }}\n"
    );
    let folder: Folder = shop("");
    [("main.yaml", main), ("small.yaml", flavour("small")), ("large.yaml", flavour("large"))]
        .iter()
        .for_each(|(name, text)| folder.write(name, text));
    let resolve = |more: &[&str]| folder.run(&[&["resolve", "main.yaml", "-o", "out/flat.yaml"], more].concat());
    resolve(&[]).says(1, &["undecided-filter", "--input NAME=VALUE"]);
    resolve(&["--input", "flavor=large"]).says(1, &["did you mean `flavour`?"]);
    folder.write("values.yaml", "\u{feff}flavour: small\r\n");
    resolve(&["--inputs", "values.yaml", "--input", "flavour=large"]).clean();
    assert_eq!(folder.nodes(), ["db_large Disk", "db_store Store"]);
    assert_eq!(folder.values(), ["db_store label large", "db_store size 4"]);
    resolve(&["--inputs", "values.yaml"]).clean();
    assert_eq!(folder.nodes(), ["db_small Disk", "db_store Store"]);
    assert!(resolve(&["--choose", "db=large"]).clean().contains("with its filter undecided"));
}

#[test]
fn a_template_that_is_a_substitute_itself_keeps_its_boundary() {
    let folder = shop(&format!(
        "
  substitution_mappings:
    node_type: Engine
    capabilities: {{ socket: [db, data] }}
    requirements: {{ volume: [db, disk] }}
    interfaces: {{ Standard: {{ start: spare.start }} }}
  node_templates: {{ {STORE}, spare: {{ type: Disk }} }}"
    ));
    folder.resolve(&[]).clean();
    assert_eq!(folder.flat("mapped_capability(_, C, N, I)?"), ["socket db_engine socket"]);
    assert_eq!(folder.flat("mapped_requirement(_, R, N, I)?"), ["volume db_engine volume"]);
    assert_eq!(folder.flat("mapped_node_operation(_, _, O, N, _, _)?"), ["start spare"]);
}

#[test]
fn a_requirement_that_is_not_mapped_still_orders_the_nodes() {
    let folder = shop(
        "\n  node_templates: { d: { type: Disk }, db: { type: Store, directives: [substitute], requirements: [disk: d] } }",
    );
    folder.edit("engine.yaml", "[dependency: log]", "[volume: log]");
    folder.resolve(&[]).says(1, &["`volume` of `db_engine`, which has a target already"]);
    folder.edit("engine.yaml", "requirements: { disk: [engine, volume] }", "");
    folder.resolve(&[]).says(0, &["does not map `disk`, so `db` only waits for `d`"]);
    assert_eq!(folder.links(), ["db_engine volume db_log", "db_log dependency d"]);
}

#[test]
fn values_that_double_at_each_step_end_in_an_error() {
    let node = |number: usize| {
        let earlier = format!("{{ get_property: [n{}, label] }}", number.saturating_sub(1));
        let label = if number == 0 { "x".to_owned() } else { format!("{{ concat: [{earlier}, {earlier}] }}") };
        format!("\n    n{number}: {{ type: Store, directives: [substitute], properties: {{ label: {label} }} }}")
    };
    let folder = shop(&format!("\n  node_templates:{}", (0..20).map(node).collect::<String>()));
    folder.resolve(&[]).says(1, &["or on too many others"]);
}

#[test]
fn a_type_that_reads_an_input_of_the_substitute_gets_its_value_or_an_error() {
    let folder = shop(&format!("\n  node_templates: {{ {STORE} }}"));
    folder.edit(
        "types.yaml",
        "speed: { type: integer, default: 1 }",
        "speed: { type: integer, default: { get_input: pages } }",
    );
    folder.resolve(&[]).clean();
    assert_eq!(folder.values(), ["db_engine pages 7", "db_log speed 7"]);
    let operation =
        "  Disk:\n    interfaces: { Standard: { inputs: { n: { type: integer, default: { get_input: pages } } } } }";
    folder.edit("types.yaml", "  Disk:", operation);
    folder.resolve(&[]).says(1, &["the type `Disk` reads `pages`", "engine.yaml:"]);
}

#[test]
fn an_inner_policy_without_targets_does_not_spread_to_the_outer_nodes() {
    let folder = shop("\n  node_templates: { db: { type: Store, directives: [substitute] }, other: { type: Disk } }");
    folder.edit("types.yaml", "node_types:", "policy_types: { Any: {}, Disks: { targets: [Disk] } }\nnode_types:");
    folder.edit("engine.yaml", "  outputs:", "  policies: [any: { type: Any }, disks: { type: Disks }]\n  outputs:");
    folder.resolve(&[]).says(0, &[]);
    let targets = folder.flat("template_element(_E, _, policy, P), policy_target(_E, N)?");
    assert_eq!(targets, ["db_any db_engine", "db_any db_log", "db_disks db_log"]);
}

#[test]
fn an_inner_search_may_not_come_to_find_an_outer_node() {
    let folder = shop("\n  node_templates:\n    db: { type: Store, directives: [substitute] }");
    folder.edit("engine.yaml", "  outputs:\n", "  outputs:\n    all: { value: { get_nodes_of_type: Disk } }\n");
    folder.edit("engine.yaml", "title: { get_input: title }", "title: { join: [{ get_nodes_of_type: Disk }] }");
    folder.resolve(&[]).says(0, &[]);
    folder.edit("main.yaml", "    db:", "    spare: { type: Disk }\n    db:");
    folder.resolve(&[]).says(1, &["would now find `spare`, outside `db`", "engine.yaml:"]);
}

#[test]
fn a_new_input_never_takes_the_value_of_an_outer_one() {
    let folder = shop(
        "
  inputs: { db_secret: { type: string } }
  node_templates:
    db: { type: Store, directives: [substitute] }
    app: { type: App, properties: { setting: { get_input: db_secret } } }",
    );
    folder.edit("engine.yaml", "  inputs:\n", "  inputs:\n    secret: { type: string }\n");
    folder.edit("engine.yaml", "get_input: title", "get_input: secret");
    folder.resolve(&["--input", "db_secret=outer"]).clean();
    assert_eq!(folder.values(), ["app setting outer", "db_engine pages 1", "db_engine title {get_input:db_secret_2}"]);
}

#[test]
fn two_properties_share_an_input_only_if_they_agree() {
    let folder =
        shop("\n  node_templates: { db: { type: Store, directives: [substitute], properties: { label: a } } }");
    folder.edit(
        "types.yaml",
        "      label:",
        "      alias: { type: string, required: false }\n      tag: { type: string, required: false }\n      label:",
    );
    folder.edit("engine.yaml", "label: [title]", "alias: [title], label: [title], tag: [title]");
    folder.resolve(&[]).clean();
    assert_eq!(folder.values(), ["db_engine pages 1", "db_engine title a"]);
    folder.edit("main.yaml", "label: a", "label: a, tag: a");
    folder.resolve(&[]).clean();
    folder.edit("main.yaml", "tag: a", "tag: b");
    folder.resolve(&[]).says(1, &["`label` and `tag` of `db` differ, and are both mapped to the input `title`"]);
}

#[test]
fn a_workflow_s_own_input_does_not_stand_in_for_the_template_s() {
    let workflow = |value: &str| {
        format!(
            "{{ inputs: {{ tag: {{ type: string }} }}, steps: {{ go: {{ target: log, activities: \
             [call_operation: {{ operation: Standard.create, inputs: {{ text: {value} }} }}] }} }} }}"
        )
    };
    let main = "
  inputs: { tag: { type: string } }
  node_templates:
    db: { type: Store, directives: [substitute], properties: { label: { get_input: tag } } }
    log: { type: Disk }";
    let outer = shop(&format!("{main}\n  workflows: {{ mark: {} }}", workflow("{ get_property: [db, label] }")));
    let inner = shop(main);
    inner.edit(
        "engine.yaml",
        "  workflows:\n",
        &format!("  workflows:\n    mark: {}\n", workflow("{ get_input: title }")),
    );
    for folder in [outer, inner] {
        folder.resolve(&[]).says(1, &["would read the template's input `tag`, which one of its own hides"]);
        folder.resolve(&["--input", "tag=given"]).clean();
        assert!(folder.read("out/flat.yaml").contains("text: given"));
    }
}
