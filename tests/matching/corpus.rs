//! Matches in published TOSCA files. Each expectation was worked out from the files themselves.

use toscalog::Catalog;

use crate::common::shared;
use crate::rows;

fn corpus(folder: &str) -> Catalog {
    Catalog::builder().path(shared(&format!("corpus/{folder}"))).load().unwrap()
}

fn best(catalog: &mut Catalog, service: &str, node_type: &str) -> String {
    assert_eq!(rows(catalog, &format!("service({service:?}), node_type({node_type:?})?")).len(), 1);
    rows(catalog, &format!("best_match({service:?}, {node_type:?}, Level)?")).pop().unwrap_or("none".into())
}

/// The names of the type's features that the service does not have on its boundary.
fn unexposed(catalog: &mut Catalog, service: &str, node_type: &str) -> Vec<String> {
    let served = format!("serves_feature({service:?}, flexible, _K, Name, _T)");
    rows(catalog, &format!("wanted_feature({node_type:?}, _K, Name, _T), not {served}?"))
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn tosca_parser_subsystems_match_their_types() {
    let mut catalog = corpus("tosca-parser");
    // It has the input `my_cpus` besides all that the type asks for.
    assert_eq!(best(&mut catalog, "transactionsubsystem", "example.TransactionSubsystem"), "plugin");
    assert_eq!(best(&mut catalog, "databasesubsystem", "example.DatabaseSubsystem"), "whitebox");
    assert_eq!(unexposed(&mut catalog, "databasesubsystem", "example.DatabaseSubsystem"), ["password"]);
    assert_eq!(best(&mut catalog, "databasesubsystem", "example.TransactionSubsystem"), "none");
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn tacker_flavours_match_unless_they_map_requirements_that_the_type_lacks() {
    let mut catalog = corpus("tacker");
    // Most of the type's properties, and all its operations, are only on the inner node `VNF`.
    assert_eq!(best(&mut catalog, "helloworld3_df_default", "SAMPLE.VNF"), "whitebox");
    assert_eq!(best(&mut catalog, "df_ha", "Sample.VNF.Node"), "none");
    let refused = r#"boundary_requirement(df_ha, Name, _T, _N),
                     not allows_requirement("Sample.VNF.Node", flexible, Name, _T, _N)?"#;
    assert_eq!(rows(&mut catalog, refused), ["RT_extnet", "VDU0_extnet", "VDU1_extnet", "VDU_extnet"]);
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn radon_blueprints_match_by_what_is_inside() {
    let mut catalog = corpus("radon-particles");
    let blueprint = |name: &str| format!("ServiceTemplate@{name}/ServiceTemplate.tosca");
    let (thumbnails, jmeter) = (blueprint("ThumbnailGeneration"), blueprint("JMeterMasterOnly"));
    assert_eq!(best(&mut catalog, &thumbnails, "radon.nodes.abstract.Function"), "whitebox");
    assert_eq!(best(&mut catalog, &thumbnails, "radon.nodes.abstract.ObjectStorage"), "whitebox");
    assert_eq!(best(&mut catalog, &thumbnails, "radon.nodes.docker.DockerEngine"), "none");
    assert_eq!(best(&mut catalog, &jmeter, "radon.nodes.docker.DockerEngine"), "whitebox");
    assert_eq!(best(&mut catalog, &jmeter, "radon.nodes.abstract.Function"), "none");
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn the_oasis_load_balancer_leaves_one_inherited_property_inside() {
    let mut catalog = corpus("oasis-community/examples/1.3");
    let service = "Substitution Mapping Example";
    assert_eq!(best(&mut catalog, service, "SuperLoadBalancer"), "whitebox");
    assert_eq!(unexposed(&mut catalog, service, "SuperLoadBalancer"), ["algorithm"]);
    // It needs hosts for its web server and its database, which a plain load balancer does not.
    assert_eq!(best(&mut catalog, service, "tosca.nodes.LoadBalancer"), "none");
}
