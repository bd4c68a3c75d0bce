//! TOSCA 1.0 XML: what it lowers to, how it matches, and what is refused.

use super::folders::{folder, open};
use super::{HEADER, ImportOptions, Outcome, paths, raw};
use crate::catalog::{Catalog, CatalogBuilder};

/// Wraps `body` in definitions of the namespace `urn:t`, on one line so that the body's lines keep their numbers.
pub(super) fn definitions(body: &str) -> String {
    format!(
        "<Definitions id='d' targetNamespace='urn:t' xmlns='http://docs.oasis-open.org/tosca/ns/2011/12' \
         xmlns:t='urn:t' xmlns:u='urn:u' xmlns:xs='http://www.w3.org/2001/XMLSchema' \
         xmlns:w='http://www.opentosca.org/winery/extensions/tosca/2013/02/12'>{body}</Definitions>"
    )
}

fn xml(body: &str) -> Outcome {
    raw(&[("f.tosca", &definitions(body))])
}

/// The answers to a query, each with spaces between its columns.
#[track_caller]
pub(super) fn ask(builder: &CatalogBuilder, query: &str) -> Vec<String> {
    let mut catalog = builder.load().unwrap_or_else(|errors| panic!("{errors}"));
    assert_eq!(catalog.left_out(), 0, "{}", catalog.findings());
    let answers = catalog.query(query).unwrap();
    let mut rows: Vec<_> =
        answers.rows().map(|row| row.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")).collect();
    rows.sort();
    rows
}

pub(super) const SHOP: &str = "
<CapabilityType name='Sql'/>
<CapabilityType name='Postgres'><DerivedFrom typeRef='t:Sql'/></CapabilityType>
<RequirementType name='NeedsSql' requiredCapabilityType='t:Sql'/>
<RequirementType name='NeedsLuck'/>
<RelationshipType name='Uses'>
  <SourceInterfaces><Interface name='Link'><Operation name='open'/></Interface></SourceInterfaces>
</RelationshipType>
<PolicyType name='Fast'/>
<ArtifactType name='War'/>
<ArtifactTemplate id='build' type='t:War'><Properties><t:Properties><t:size>3</t:size></t:Properties></Properties></ArtifactTemplate>
<NodeType name='Db'>
  <CapabilityDefinitions><CapabilityDefinition name='sql' capabilityType='t:Sql' upperBound='unbounded'/></CapabilityDefinitions>
</NodeType>
<NodeType name='App'>
  <w:PropertiesDefinition>
    <w:properties><w:key>port</w:key><w:type>xsd:int</w:type><w:defaultValue>80</w:defaultValue></w:properties>
    <w:properties><w:key>url</w:key><w:type>xsd:String</w:type></w:properties>
  </w:PropertiesDefinition>
  <RequirementDefinitions>
    <RequirementDefinition name='db' requirementType='t:NeedsSql'/>
    <RequirementDefinition name='backup' requirementType='t:NeedsSql'/>
    <RequirementDefinition name='luck' requirementType='t:NeedsLuck'/>
  </RequirementDefinitions>
  <Interfaces><Interface name='Run'><Operation name='go'>
    <InputParameters><InputParameter name='n' type='xs:long'/></InputParameters>
  </Operation></Interface></Interfaces>
</NodeType>
<ServiceTemplate id='s1' name='shop'>
  <BoundaryDefinitions>
    <Properties>
      <t:Exposed><t:Port/><t:Motto>hi</t:Motto></t:Exposed>
      <PropertyMappings><PropertyMapping serviceTemplatePropertyRef='/t:Exposed/t:Port' targetObjectRef='app'
        targetPropertyRef=\"/*[local-name()='Properties']/*[local-name()='port']\"/></PropertyMappings>
    </Properties>
    <Requirements><Requirement name='spare' ref='r2'/></Requirements>
    <Capabilities><Capability ref='c1'/></Capabilities>
    <Interfaces><Interface name='Api'>
      <Operation name='run'><NodeOperation nodeRef='app' interfaceName='Run' operationName='go'/></Operation>
      <Operation name='link'><RelationshipOperation relationshipRef='l1' interfaceName='Link' operationName='open'/></Operation>
    </Interface></Interfaces>
  </BoundaryDefinitions>
  <TopologyTemplate>
    <NodeTemplate id='app' type='t:App'>
      <Properties><t:Properties><t:port>8080</t:port><t:url/></t:Properties></Properties>
      <Requirements>
        <Requirement id='r1' name='db' type='t:NeedsSql'/><Requirement id='r2' name='backup' type='t:NeedsSql'/>
      </Requirements>
      <Policies><Policy policyType='t:Fast'/></Policies>
    </NodeTemplate>
    <NodeTemplate id='db' type='Db'><Capabilities><Capability id='c1' name='sql' type='t:Postgres'/></Capabilities></NodeTemplate>
    <RelationshipTemplate id='l1' type='t:Uses'><SourceElement ref='r1'/><TargetElement ref='c1'/></RelationshipTemplate>
    <RelationshipTemplate id='l2' type='t:Uses'><SourceElement ref='db'/><TargetElement ref='app'/></RelationshipTemplate>
  </TopologyTemplate>
  <Plans><Plan id='hidden' planType='urn:p' planLanguage='urn:l'/></Plans>
</ServiceTemplate>";

fn catalog(body: &str) -> CatalogBuilder {
    Catalog::builder().text("f.tosca", &definitions(body))
}

#[test]
fn a_topology_is_queried_as_one_in_yaml_is() {
    let query = r#"node_link(shop, A, B, C) ; node_property(shop, A, B, C) ; type_requirement("App", B, C), A = asks?"#;
    let expected = [
        "app db db",
        "app port 8080",
        "asks backup Sql",
        "asks db Sql",
        "asks dependency tosca.capabilities.Node",
        "asks luck NeedsLuck",
        "db dependency app",
    ];
    assert_eq!(ask(&catalog(SHOP), query), expected);
}

#[test]
fn the_boundary_is_its_definitions_and_nothing_else() {
    let query = "boundary_feature(S, Kind, Name, Type) ; boundary_requirement(S, Name, Type, _), Kind = needs
        ; boundary_operation(S, Kind, Name, Type) ; boundary_policy(S, Type), Kind = p, Name = p?";
    let expected = [
        "shop Api link {}",
        r#"shop Api run {"input n: integer"}"#,
        "shop capability sql Postgres",
        "shop needs spare Sql",
        "shop property Motto any",
        "shop property Port integer",
    ];
    assert_eq!(ask(&catalog(SHOP), query), expected);
    let (start, end) = (SHOP.find("<BoundaryDefinitions>").unwrap(), SHOP.find("<TopologyTemplate>").unwrap());
    assert_eq!(ask(&catalog(&[&SHOP[..start], &SHOP[end..]].concat()), query), [""; 0]);
}

const BEST: &str = r#"best_match(S, "Server", Level)?"#;
const EXAMPLE_3: [&str; 2] = ["ApacheServer exact", "PaaSServer plugin"];

#[test]
fn example_3_has_the_same_answers_as_in_yaml() {
    for folder in ["examples/paper/server", "examples/paper/server-xml"] {
        let example = Catalog::builder().path(folder);
        assert_eq!(ask(&example, BEST), EXAMPLE_3);
        let lenient = example.path("examples/paper/server/synonyms.dl");
        assert_eq!(ask(&lenient, BEST), ["ApacheServer exact", "PaaSServer plugin", "PaaSServer2 flexible"]);
    }
}

#[test]
fn a_service_in_yaml_matches_a_type_in_xml() {
    let read = |path: &str| std::fs::read_to_string(format!("examples/paper/{path}")).unwrap();
    let services = ["apache-server.yaml", "paas-server.yaml", "paas-server2.yaml"];
    let types = Catalog::builder().text("types.tosca", &read("server-xml/types.tosca"));
    let add = |all: CatalogBuilder, name: &&str| {
        all.text(name, &read(&format!("server/{name}")).replace("types.yaml", "types.tosca"))
    };
    assert_eq!(ask(&services.iter().fold(types, add), BEST), EXAMPLE_3);
}

#[test]
fn a_service_in_xml_matches_a_type_in_yaml_through_a_type_that_both_define() {
    let yaml = "capability_types: {Sql: {derived_from: Root}}
node_types: {Store: {derived_from: Root, capabilities: {sql: Sql}, requirements: [spare: Sql]}}";
    let both = catalog(SHOP).text("store.yaml", &format!("{HEADER}{yaml}"));
    assert_eq!(ask(&both, r#"best_match(S, "Store", Level)?"#), ["shop plugin"]);
}

#[test]
fn namespaces_keep_types_apart() {
    let other = definitions("<NodeType name='A' targetNamespace='urn:u'/>");
    let own = definitions("<NodeType name='A'/><NodeType name='B'><DerivedFrom typeRef='u:A'/></NodeType>");
    assert!(raw(&[("own", &own), ("other", &other)]).clean().rows("derived_from").contains(&"B A@other".to_owned()));
    assert_eq!(raw(&[("own", &own)]).findings(), ["own:1 unknown-type"]);
    assert_eq!(xml("<NodeType name='B'><DerivedFrom typeRef='u:Compute'/></NodeType>").loaded.left_out, 1);
    let user = format!("{HEADER}node_types: {{C: {{derived_from: A}}}}");
    assert_eq!(raw(&[("own", &own), ("other", &other), ("user", &user)]).findings(), ["user:2 ambiguous-type"]);
}

#[test]
fn a_schema_in_the_folder_gives_the_properties() {
    let schema = "<schema xmlns='http://www.w3.org/2001/XMLSchema' targetNamespace='urn:u' xmlns:u='urn:u'>
        <complexType name='Base'><sequence><element name='tag' type='token' maxOccurs='unbounded'/></sequence></complexType>
        <element name='Disk'><complexType><complexContent><extension base='u:Base'>
          <attribute name='size' type='int'/>
        </extension></complexContent></complexType></element></schema>";
    let volume = definitions("<NodeType name='Volume'><PropertiesDefinition element='u:Disk'/></NodeType>");
    let folder = folder(&[("v.tosca", &volume), ("far/away.xsd", schema), ("unused.xsd", "<broken")]);
    let answers = ask(&Catalog::builder().path(folder.path()), r#"type_property("Volume", Name, Type)?"#);
    assert_eq!(answers, ["size integer", "tag list<string>"]);
    assert_eq!(open(&folder, &["v.tosca"]).findings(), ["v.tosca:1 unknown-type"]);
}

#[test]
fn one_file_of_a_winery_repository_finds_its_types() {
    let child = definitions("<NodeType name='B'><DerivedFrom typeRef='t:A'/></NodeType>");
    let parent = definitions("<NodeType name='A'><DerivedFrom typeRef='u:Z'/></NodeType>");
    let folder = folder(&[
        ("mine/nodetypes/urn%3At/B/NodeType.tosca", &child),
        ("mine/nodetypes/urn%3At/A/NodeType.tosca", &parent),
        ("common/nodetypes/urn%3Au/Z/NodeType.tosca", &definitions("<NodeType name='Z' targetNamespace='urn:u'/>")),
    ]);
    let options = ImportOptions { roots: vec![folder.path().join("common")], ..ImportOptions::default() };
    let outcome = paths(&[&folder.path().join("mine/nodetypes/urn%3At/B/NodeType.tosca")], &options).clean();
    assert_eq!(outcome.rows("derived_from"), ["A Z", "B A", "Z tosca.nodes.Root"]);
}

#[test]
fn a_file_may_hold_several_services() {
    let service = |id| {
        format!(
            "<ServiceTemplate id='{id}'><TopologyTemplate><NodeTemplate id='n' type='A'/></TopologyTemplate></ServiceTemplate>"
        )
    };
    let outcome = xml(&format!("<NodeType name='A'/>{}{}", service("one"), service("two"))).clean();
    assert_eq!(
        (outcome.rows("node"), outcome.rows("file_import").len()),
        (vec!["one n A".into(), "two n A".into()], 0)
    );
}

#[test]
fn extensions_are_kept_as_values() {
    let outcome =
        xml("<NodeType name='A'><u:Protocol start='off'><u:Step n='1'/><u:Step n='2'/></u:Protocol></NodeType>");
    assert_eq!(outcome.clean().rows("type_setting"), [r#"A Protocol {"Step":[{"n":1},{"n":2}],"start":"off"}"#]);
}

#[test]
fn faults_are_reported_where_they_are() {
    let deep = format!("\n{}{}", "<u:a>".repeat(50_000), "</u:a>".repeat(50_000));
    let cases = [
        ("\n<NodeType name='A'>\n</Nodetype>", "3 xml-syntax"),
        ("\n<NodeType/>", "2 missing-key"),
        ("<NodeType name='A'/>\n<NodeType name='A'/>", "2 duplicate-name"),
        ("<NodeType name='A'>\n<DerivedFrom typeRef='x:B'/></NodeType>", "2 unknown-prefix"),
        ("<NodeType name='A'>\n<DerivedFrom typeRef='t:A'/></NodeType>", "2 derivation-cycle"),
        ("\n<NodeTyp name='A'/>", "2 unknown-key"),
        (
            "\n<Import location='gone.tosca' importType='http://docs.oasis-open.org/tosca/ns/2011/12'/>",
            "2 missing-import",
        ),
        (&SHOP.replace("ref='r2'", "ref='c1'"), "36 unknown-template"),
        (&SHOP.replace("'unbounded'", "'many'"), "13 wrong-shape"),
        (&deep, "2 too-deep"),
    ];
    for (body, finding) in cases {
        assert_eq!(xml(body).findings(), [format!("f.tosca:{finding}")]);
    }
}

#[test]
fn entities_are_never_read() {
    let text =
        format!("\n<!DOCTYPE d [<!ENTITY e SYSTEM 'other.txt'>]>{}", definitions("<documentation>&e;</documentation>"));
    let outcome = open(&folder(&[("f.tosca", &text), ("other.txt", "words")]), &[""]);
    assert_eq!((outcome.findings(), outcome.rows("file_facet")), (vec!["f.tosca:2 xml-dtd".to_owned()], vec![]));
}

#[test]
fn validation_relates_a_relationship_to_its_ends() {
    let codes = |body: &str| ask(&catalog(body), "violation(Severity, Code, _, _)?");
    let with_ends = |ends: &str| SHOP.replace("</SourceInterfaces>", &format!("</SourceInterfaces>{ends}"));
    assert_eq!(codes(SHOP), [""; 0]);
    let (start, end) = (SHOP.find("<RelationshipTemplate id='l2'").unwrap(), SHOP.find("</TopologyTemplate>").unwrap());
    let fitting = with_ends("<ValidSource typeRef='t:NeedsSql'/><ValidTarget typeRef='t:Db'/>");
    assert_eq!(codes(&fitting.replace(&SHOP[start..end], "")), [""; 0]);
    assert_eq!(codes(&fitting), ["warning invalid-relationship-end"]);
    assert_eq!(
        codes(&SHOP.replace("<TargetElement ref='c1'/>", "<TargetElement ref='app'/>")),
        ["error no-matching-capability"]
    );
    assert_eq!(codes(&SHOP.replace("t:port>", "t:prot>")), ["error unknown-property"]);
}
