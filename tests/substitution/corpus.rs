//! The pairs of published TOSCA files. Each expectation was worked out from the files themselves.

use toscalog::Catalog;

use crate::common::shared;
use crate::rows;

fn corpus(folder: &str, rules: &str) -> Catalog {
    Catalog::builder().path(shared(&format!("corpus/{folder}"))).text("given.dl", rules).load().unwrap()
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn the_oasis_load_balancer_is_substituted() {
    let mut catalog = corpus("oasis-community/examples/1.3/tutorial", "");
    assert_eq!(
        rows(&mut catalog, "substitutes(Impl, S, Node), abstract_node(S, Node)?"),
        ["Substitution Mapping Example | Substitution Mapping Client Example | loadbalancer"]
    );
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn each_subsystem_of_tosca_parser_has_its_substitute() {
    let mut catalog = corpus("tosca-parser/samples/tests/data/topology_template", "");
    assert_eq!(rows(&mut catalog, "abstract_node(system, Node)?"), ["dbsys", "mq", "trans1", "trans2"]);
    assert_eq!(
        rows(&mut catalog, "substitutes(Impl, system, Node)?"),
        [
            "databasesubsystem | dbsys",
            "queuingsubsystem | mq",
            // A file under `validate/` declares the same type.
            "queuingsubsystem_invalid_input | mq",
            "transactionsubsystem | trans1",
            "transactionsubsystem | trans2"
        ]
    );
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn the_flavour_of_a_tacker_vnf_waits_for_its_input() {
    let package = "tacker/samples/practical_vnf_package";
    let mut catalog = corpus(package, "");
    assert_eq!(rows(&mut catalog, "substitutes(Impl, S, Node)?"), [""; 0]);
    assert_eq!(
        rows(&mut catalog, "substitution_undecided(Impl, S, Node, Clause, _)?"),
        ["df_ha | Node | VNF | flavour_id equal ha", "df_scalable | Node | VNF | flavour_id equal scalable"]
    );
    let mut catalog = corpus(package, r#"deployment_input("Node", selected_flavour, scalable)."#);
    assert_eq!(rows(&mut catalog, "substitutes(Impl, S, Node)?"), ["df_scalable | Node | VNF"]);
}
