//! A node type `N` and a service `S`, and their files in TOSCA 1.3, TOSCA 2.0 and XML.
//!
//! A feature is written as in `property size: integer`, and an operation as in `operation get: name -> url ok`. On a
//! node, `as Outer` puts it on the boundary. The capability types are `Base`, its subtype `Sub`, and `Other`.

use serde_json::{Map, Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Simple,
    Two,
    Xml,
}

pub const SYNTAXES: [Syntax; 3] = [Syntax::Simple, Syntax::Two, Syntax::Xml];

#[derive(Debug, Default)]
pub struct Model {
    pub wanted: Vec<String>,
    pub nodes: Vec<(String, Vec<String>)>,
    pub synonyms: Vec<(String, String)>,
}

struct Feature<'a> {
    node: &'a str,
    kind: &'a str,
    name: &'a str,
    of_type: &'a str,
    outer: Option<&'a str>,
}

fn parse<'a>(node: &'a str, lines: &'a [String]) -> Vec<Feature<'a>> {
    let feature = |line: &'a String| {
        let (line, outer) = line.split_once(" as ").map_or((&**line, None), |(line, outer)| (line, Some(outer)));
        let ((kind, name), of_type) =
            line.split_once(':').map(|(a, b)| (a.split_once(' ').unwrap(), b.trim())).unwrap();
        Feature { node, kind, name, of_type, outer }
    };
    lines.iter().map(feature).collect()
}

impl Feature<'_> {
    /// The names of the inputs, and those of the outputs.
    fn parameters(&self) -> [Vec<&str>; 2] {
        let (inputs, outputs) = self.of_type.split_once("->").unwrap_or((self.of_type, ""));
        [inputs, outputs].map(|names| names.split_whitespace().collect())
    }

    fn id(&self) -> String {
        format!("{}_{}_{}", self.node, self.kind, self.name)
    }

    fn value(&self) -> Value {
        if self.of_type == "integer" { json!(40) } else { json!("preset") }
    }

    fn signature(&self) -> Value {
        let typed =
            |names: Vec<&str>| names.into_iter().map(|name| (name, json!({"type": "string"}))).collect::<Value>();
        let [inputs, outputs] = self.parameters().map(typed);
        sparse(json!({"inputs": inputs, "outputs": outputs}))
    }
}

fn sparse(mut map: Value) -> Value {
    map.as_object_mut().unwrap().retain(|_, value| ![json!(null), json!({}), json!([])].contains(value));
    map
}

fn each<'a>(features: &'a [Feature<'a>], kind: &'a str) -> impl Iterator<Item = &'a Feature<'a>> {
    features.iter().filter(move |feature| feature.kind == kind)
}

fn exposed<'a>(features: &'a [Feature<'a>], kind: &'a str) -> impl Iterator<Item = (&'a str, &'a Feature<'a>)> {
    each(features, kind).filter_map(|feature| Some((feature.outer?, feature)))
}

/// The items inside an element, unless there are none.
fn within(tag: &str, items: impl Iterator<Item = String>) -> String {
    let (items, name) = (items.collect::<String>(), tag.split(' ').next().unwrap());
    if items.is_empty() { items } else { format!("<{tag}>{items}</{name}>\n") }
}

impl Model {
    pub fn new(wanted: &[&str], nodes: &[(&str, &[&str])], synonyms: &[(&str, &str)]) -> Self {
        let lines = |lines: &[&str]| lines.iter().map(|&line| line.to_owned()).collect();
        Self {
            wanted: lines(wanted),
            nodes: nodes.iter().map(|&(name, own)| (name.to_owned(), lines(own))).collect(),
            synonyms: synonyms.iter().map(|&(a, b)| (a.to_owned(), b.to_owned())).collect(),
        }
    }

    fn types(&self) -> impl Iterator<Item = (String, Vec<Feature<'_>>)> {
        let inner = self.nodes.iter().map(|(node, lines)| (format!("T_{node}"), parse(node, lines)));
        inner.chain([("N".to_owned(), parse("", &self.wanted))])
    }

    pub fn files(&self, syntax: Syntax) -> Vec<(&'static str, String)> {
        let inside: Vec<_> = self.nodes.iter().flat_map(|(node, lines)| parse(node, lines)).collect();
        let synonyms =
            ("synonyms.dl", self.synonyms.iter().map(|(a, b)| format!("synonym({a:?}, {b:?}).\n")).collect());
        if syntax == Syntax::Xml {
            return vec![("lib/types.tosca", self.xml_types()), ("app/S.tosca", self.xml_service(&inside)), synonyms];
        }
        let is_two = syntax == Syntax::Two;
        let text = |tree: Value| {
            let sections = sparse(tree)
                .as_object()
                .unwrap()
                .iter()
                .map(|(key, own)| format!("{key}: {own}\n"))
                .collect::<String>();
            format!(
                "tosca_definitions_version: {}\n{sections}",
                if is_two { "tosca_2_0" } else { "tosca_simple_yaml_1_3" }
            )
        };
        let key = if is_two { "service_template" } else { "topology_template" };
        let service = json!({"imports": ["../lib/types.yaml"], key: self.topology(&inside, is_two)});
        vec![("lib/types.yaml", text(self.yaml_types(is_two))), ("app/S.yaml", text(service)), synonyms]
    }

    fn yaml_types(&self, is_two: bool) -> Value {
        let (mut nodes, mut interfaces) = (Map::new(), Map::new());
        for (name, own) in self.types() {
            let typed = |kind| each(&own, kind).map(|own| (own.name, json!({"type": own.of_type}))).collect::<Value>();
            let bounds = if is_two { "count_range" } else { "occurrences" };
            let requirements =
                each(&own, "requirement").map(|own| json!({own.name: {"capability": own.of_type, bounds: [1, 1]}}));
            let operations: Value = each(&own, "operation").map(|own| (own.name, own.signature())).collect();
            interfaces.insert(format!("{name}_Ops"), sparse(json!({"operations": operations})));
            let definition = json!({
                "derived_from": (!is_two).then_some("tosca.nodes.Root"),
                "properties": typed("property"),
                "capabilities": typed("capability"),
                "requirements": requirements.collect::<Value>(),
                "interfaces": {"Ops": {"type": format!("{name}_Ops")}},
            });
            nodes.insert(name, sparse(definition));
        }
        let capabilities = json!({"Base": {}, "Sub": {"derived_from": "Base"}, "Other": {}});
        json!({"capability_types": capabilities, "interface_types": interfaces, "node_types": nodes})
    }

    fn topology(&self, inside: &[Feature<'_>], is_two: bool) -> Value {
        let read = |input: &str| json!({if is_two { "$get_input" } else { "get_input" }: input});
        let nodes = self.nodes.iter().map(|(node, _)| {
            let own = each(inside, "property").filter(|own| own.node == node);
            let values: Value = own.map(|own| (own.name, own.outer.map_or(own.value(), read))).collect();
            (node, sparse(json!({"type": format!("T_{node}"), "properties": values})))
        });
        let workflows = exposed(inside, "operation").map(|(_, own)| {
            let inputs: Value = own.parameters()[0].iter().map(|&name| (name, read(name))).collect();
            let call = sparse(json!({"operation": format!("Ops.{}", own.name), "inputs": inputs}));
            let mut workflow = own.signature();
            workflow["steps"] = json!({"only": {"target": own.node, "activities": [{"call_operation": call}]}});
            (own.id(), workflow)
        });
        let ports =
            |kind| exposed(inside, kind).map(|(outer, own)| (outer, json!([own.node, own.name]))).collect::<Value>();
        let operations: Value = exposed(inside, "operation").map(|(outer, own)| (outer, own.id())).collect();
        let inputs = exposed(inside, "property")
            .map(|(outer, own)| (outer, json!({"type": own.of_type, "default": own.value()})));
        sparse(json!({
            "inputs": inputs.collect::<Value>(),
            "node_templates": nodes.collect::<Value>(),
            "workflows": workflows.collect::<Value>(),
            "substitution_mappings": sparse(json!({
                "node_type": "tosca.nodes.Root",
                "capabilities": ports("capability"),
                "requirements": ports("requirement"),
                "interfaces": sparse(json!({"Outer": operations})),
            })),
        }))
    }

    fn xml_types(&self) -> String {
        let (mut schemas, mut types) = (String::new(), String::new());
        for (name, own) in self.types() {
            let members = each(&own, "property")
                .map(|own| format!(r#"<xs:element name="{}" type="xs:{}"/>"#, own.name, own.of_type));
            let members = within("xs:sequence", members);
            schemas += &format!(
                r#"<xs:element name="{name}Properties"><xs:complexType>{members}</xs:complexType></xs:element>"#
            );
            let needs = each(&own, "requirement").map(|own| {
                format!(r#"<RequirementDefinition name="{}" requirementType="t:Needs{}"/>"#, own.name, own.of_type)
            });
            let offers = each(&own, "capability").map(|own| {
                format!(r#"<CapabilityDefinition name="{}" capabilityType="t:{}"/>"#, own.name, own.of_type)
            });
            let operations = each(&own, "operation").map(|own| {
                let sides =
                    ["InputParameter", "OutputParameter"].into_iter().zip(own.parameters()).map(|(side, names)| {
                        within(
                            &format!("{side}s"),
                            names.iter().map(|name| format!(r#"<{side} name="{name}" type="xs:string"/>"#)),
                        )
                    });
                format!(r#"<Operation name="{}">{}</Operation>"#, own.name, sides.collect::<String>())
            });
            types += &format!(r#"<NodeType name="{name}"><PropertiesDefinition element="t:{name}Properties"/>"#);
            types += &(within("RequirementDefinitions", needs) + &within("CapabilityDefinitions", offers));
            types +=
                &(within("Interfaces", [within(r#"Interface name="Ops""#, operations)].into_iter()) + "</NodeType>\n");
        }
        for (name, parent) in [("Base", ""), ("Sub", r#"<DerivedFrom typeRef="t:Base"/>"#), ("Other", "")] {
            types += &format!(r#"<CapabilityType name="{name}">{parent}</CapabilityType>"#);
            types += &format!(r#"<RequirementType name="Needs{name}" requiredCapabilityType="t:{name}"/>"#);
        }
        definitions(&format!(r#"<Types><xs:schema targetNamespace="urn:t">{schemas}</xs:schema></Types>{types}"#))
    }

    fn xml_service(&self, inside: &[Feature<'_>]) -> String {
        let nodes = self.nodes.iter().map(|(node, _)| {
            let ports = |kind, tag: &str, prefix: &str| {
                let own = exposed(inside, kind).map(|(_, own)| own).filter(|own| own.node == node);
                own.map(|own| {
                    format!(r#"<{tag} id="{}" name="{}" type="t:{prefix}{}"/>"#, own.id(), own.name, own.of_type)
                })
                .collect::<Vec<_>>()
            };
            let ports = within("Requirements", ports("requirement", "Requirement", "Needs").into_iter())
                + &within("Capabilities", ports("capability", "Capability", "").into_iter());
            let end = if ports.is_empty() { "/>".to_owned() } else { format!(">{ports}</NodeTemplate>") };
            format!(r#"<NodeTemplate id="{node}" type="t:T_{node}"{end}"#)
        });
        let mappings = exposed(inside, "property").map(|(outer, Feature { node, name, .. })| {
            format!(r#"<PropertyMapping serviceTemplatePropertyRef="/*/{outer}" targetObjectRef="{node}" targetPropertyRef="/*/{name}"/>"#)
        });
        let members = within("t:SProperties", exposed(inside, "property").map(|(outer, _)| format!("<t:{outer}/>")));
        let ports = |kind, tag: &'static str| {
            exposed(inside, kind).map(move |(outer, own)| format!(r#"<{tag} name="{outer}" ref="{}"/>"#, own.id()))
        };
        let operations = exposed(inside, "operation").map(|(outer, Feature { node, name, .. })| {
            format!(r#"<Operation name="{outer}"><NodeOperation nodeRef="{node}" interfaceName="Ops" operationName="{name}"/></Operation>"#)
        });
        let boundary = [
            within("Properties", [members, within("PropertyMappings", mappings)].into_iter()),
            within("Requirements", ports("requirement", "Requirement")),
            within("Capabilities", ports("capability", "Capability")),
            within("Interfaces", [within(r#"Interface name="Outer""#, operations)].into_iter()),
        ];
        let import =
            r#"<Import location="../lib/types.tosca" importType="http://docs.oasis-open.org/tosca/ns/2011/12"/>"#;
        let parts = within("BoundaryDefinitions", boundary.into_iter()) + &within("TopologyTemplate", nodes);
        definitions(&format!(r#"{import}<ServiceTemplate id="S">{parts}</ServiceTemplate>"#))
    }
}

fn definitions(inside: &str) -> String {
    format!(
        r#"<Definitions id="d" targetNamespace="urn:t" xmlns="http://docs.oasis-open.org/tosca/ns/2011/12"
    xmlns:t="urn:t" xmlns:xs="http://www.w3.org/2001/XMLSchema">{inside}</Definitions>"#
    )
}
