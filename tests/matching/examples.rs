//! The paper's examples and the shop catalog, as they lie in `examples/`.

use toscalog::Catalog;

use crate::rows;

fn example(paths: &[&str]) -> Catalog {
    let builder = paths.iter().fold(Catalog::builder(), |builder, path| builder.path(format!("examples/{path}")));
    let catalog = builder.load().unwrap();
    assert!(catalog.findings().is_empty(), "{}", catalog.findings());
    catalog
}

fn best(catalog: &mut Catalog, node_type: &str) -> Vec<String> {
    rows(catalog, &format!("best_match(S, {node_type:?}, Level)?"))
}

#[test]
fn example_3_has_an_exact_a_plugin_and_a_renamed_server() {
    assert_eq!(best(&mut example(&["paper/server"]), "Server"), ["ApacheServer exact", "PaaSServer plugin"]);
    assert_eq!(
        best(&mut example(&["paper/server", "paper/server/synonyms.dl"]), "Server"),
        ["ApacheServer exact", "PaaSServer plugin", "PaaSServer2 flexible"]
    );
}

#[test]
fn examples_5_and_6_need_an_inner_property_and_a_plan() {
    assert!(best(&mut example(&["paper/os"]), "OS").is_empty());
    let mut catalog = example(&["paper/os", "paper/os/synonyms.dl"]);
    assert_eq!(best(&mut catalog, "OS"), ["UbuntuOS whitebox"]);
    assert_eq!(rows(&mut catalog, r#"serves_feature("UbuntuOS", Level, property, "DiskSpace", _)?"#), ["whitebox"]);
    assert_eq!(rows(&mut catalog, r#"wanted_operation("OS", _, Op, _P), has_plan("UbuntuOS", _P)?"#), ["InstallPkg"]);
}

#[test]
fn examples_7_and_8_match_one_service_to_two_types() {
    let mut catalog = example(&["paper/webenv"]);
    assert!(best(&mut catalog, "WebEnv").is_empty());
    assert!(best(&mut catalog, "IntegratedWebEnv").is_empty());
    let mut catalog = example(&["paper/webenv", "paper/webenv/synonyms.dl"]);
    assert_eq!(best(&mut catalog, "WebEnv"), ["WebAppEnvironment flexible"]);
    assert_eq!(best(&mut catalog, "IntegratedWebEnv"), ["WebAppEnvironment whitebox"]);
    let hidden = r#"wanted_feature("IntegratedWebEnv", _K, Name, _T), not serves_feature(_, flexible, _K, Name, _T)?"#;
    assert_eq!(rows(&mut catalog, hidden), ["HostName"]);
    let planned = r#"wanted_operation("IntegratedWebEnv", _, Op, _P), has_plan(_S, _P),
                     not performs_operation(_S, flexible, _P)?"#;
    assert_eq!(rows(&mut catalog, planned), ["Start", "Stop"]);
}

#[test]
fn the_shop_catalog_has_a_database_at_each_level() {
    let mut catalog = example(&["catalog"]);
    assert_eq!(
        best(&mut catalog, "shop.nodes.Database"),
        ["blog whitebox", "postgres exact", "postgres-ha plugin", "vendor-mysql flexible"]
    );
    assert_eq!(best(&mut catalog, "shop.nodes.Cache"), ["redis exact"]);
    assert_eq!(best(&mut catalog, "shop.nodes.Storefront"), ["blog plugin"]);
}

#[test]
fn the_lenient_level_overlooks_optional_properties_and_nothing_else() {
    let mut catalog = example(&["catalog", "lenient.dl"]);
    assert_eq!(best(&mut catalog, "shop.nodes.Cache"), ["memcached lenient", "redis exact"]);
    assert!(rows(&mut catalog, r#"best_match(S, "shop.nodes.Database", lenient)?"#).is_empty());
    assert!(rows(&mut catalog, "matches(S, N, whitebox), not matches(S, N, lenient)?").is_empty());
}

#[test]
fn examples_1_2_and_4_go_from_exact_to_flexible() {
    let levels = r#"best_match("S", N, Level), not builtin_type(N)?"#;
    let mut catalog = example(&["paper/outline"]);
    assert_eq!(rows(&mut catalog, levels), ["N1 exact", "N2 plugin"]);
    assert_eq!(rows(&mut catalog, r#"mismatch("S", "N3", plugin, Kind, Name, _)?"#), ["property pA"]);
    let mut catalog = example(&["paper/outline", "paper/outline/synonyms.dl"]);
    assert_eq!(rows(&mut catalog, levels), ["N1 exact", "N2 plugin", "N3 flexible"]);
}
