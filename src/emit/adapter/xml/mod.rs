//! Writes an adapter in TOSCA 1.0 XML: the wrapper, a file with the new types, and the service's copy.

mod copy;
mod markup;
mod plan;
mod types;
mod wrapper;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use self::markup::{Prefixes, Tag, list, tag};
use super::bundle::Bundle;
use super::design::{Design, Feature, Offer};
use super::operations::{Parameter, Signature};
use super::pair::{Asked, Pair, spelling};
use super::references::uri;
use crate::diagnostic::Diagnostic;
use crate::document::XmlDocument;
use crate::emit::names::Names;
use crate::emit::paths::relative;
use crate::source::FileId;
use crate::tosca::{XML_SCHEMA, XML_TOSCA};

pub(super) const ENTRY: &str = "adapter.tosca";
const TYPES: &str = "adapter-types.tosca";

/// The elements that hold the properties of the wrapper, and those of the seam.
const OUTER_PROPERTIES: &str = "AdapterProperties";
const SEAM_PROPERTIES: &str = "ServiceProperties";

/// What the three documents share.
struct Context<'a> {
    design: &'a Design,
    bundle: &'a Bundle,
    /// That of the new types.
    namespace: String,
    /// That of the service's file.
    service_namespace: String,
    /// The namespace of each type that XML defines.
    namespaces: BTreeMap<String, String>,
    /// The requirement type of each requirement of the node type.
    requirement_types: BTreeMap<String, String>,
    /// The seam's name for each property that is bound or set, by its label.
    seam_names: BTreeMap<String, String>,
}

/// The names that one document uses, and the files that it must import for them.
struct Scope<'a> {
    context: &'a Context<'a>,
    prefixes: Prefixes,
    imports: BTreeSet<(FileId, &'a str)>,
}

pub(super) fn write(pair: &mut Pair<'_>, design: &Design, bundle: &Bundle) -> Asked<Vec<(PathBuf, String)>> {
    let requirement_types = pair.table("inherited_facet($N, requirement, Name, requirement_type, Type)?", &[])?;
    let unwritable = design.of_kind("attribute").map(|own| format!("the attribute `{}`", own.name));
    let untyped =
        design.requirements.iter().filter(|own| !requirement_types.contains_key(&own.name) && !own.target.is_empty());
    if let Some(what) = unwritable.chain(untyped.map(|own| format!("the target of `{}`", own.name))).next() {
        let error = Diagnostic::error("unsupported-adapter", format!("TOSCA's XML cannot express {what}"));
        let error = pair.at(&pair.node_type, error.help("adapt a service that is written in YAML"));
        return pair.fail(vec![error]);
    }
    // The copy keeps all the properties of its boundary, under their own names.
    let boundary = pair.table("boundary_feature($S, property, Name, Type)?", &[])?;
    let mut names = Names::besides(boundary.keys().map(String::as_str));
    let seam_name = |(_, own): (&Feature, &Offer)| {
        (own.label.clone(), if own.is_inside() { names.fresh(&own.name) } else { own.name.clone() })
    };
    let document = XmlDocument::parse(bundle.service, bundle.text(bundle.service)).expect("the file was read before");
    let context = Context {
        design,
        bundle,
        namespace: format!("urn:toscalog:adapter:{}", uri(&design.name)),
        namespaces: pair.table("element_metadata(Type, namespace, Namespace), tosca_type(Type, _)?", &[])?,
        service_namespace: document.root().attribute("targetNamespace").map_or("", |own| own.text).to_owned(),
        requirement_types,
        seam_names: design.bound("property").map(seam_name).collect(),
    };
    let id = pair.list("service_facet($S, id, _Id), Id = to_text(_Id)?", &[])?.pop().unwrap_or_default();
    let mut templates = document.root().all("ServiceTemplate");
    let template = templates.find(|own| own.attribute("id").is_some_and(|own| own.text == id));
    let template = template.or(document.root().child("ServiceTemplate")).expect("the file holds the service");
    Ok(vec![
        (ENTRY.into(), wrapper::write(pair, context.scope(), template)),
        (TYPES.into(), types::write(context.scope(), &boundary)),
        (bundle.path(bundle.service).to_owned(), copy::write(pair, &context, document.root(), template)?),
    ])
}

impl Context<'_> {
    fn scope(&self) -> Scope<'_> {
        Scope { context: self, prefixes: Prefixes::default(), imports: BTreeSet::new() }
    }
}

fn import(namespace: &str, from: &Path, to: &Path, kind: &str) -> Tag {
    tag("Import").with("namespace", namespace).with("location", uri(&relative(from, to))).with("importType", kind)
}

/// The XPath of a property.
fn xpath(name: &str) -> String {
    format!("/*/*[local-name()='{name}']")
}

fn property_mapping(outer: &str, object: &str, inner: &str) -> Tag {
    let mapping = tag("PropertyMapping").with("serviceTemplatePropertyRef", xpath(outer));
    mapping.with("targetObjectRef", object).with("targetPropertyRef", xpath(inner))
}

fn node_operation(node: &str, interface: &str, operation: &str) -> Tag {
    tag("NodeOperation").with("nodeRef", node).with("interfaceName", interface).with("operationName", operation)
}

impl Scope<'_> {
    /// The qualified name of one of the new definitions.
    fn own(&mut self, name: &str) -> String {
        self.prefixes.qualified(&self.context.namespace, name)
    }

    /// A type of YAML's has no namespace. That of TOSCA itself reaches the built-in ones too.
    fn name(&mut self, of_type: &str) -> String {
        let namespace = self.context.namespaces.get(of_type).map_or(XML_TOSCA, String::as_str);
        self.imports.extend(self.context.bundle.definers(of_type).first().map(|&file| (file, namespace)));
        self.prefixes.qualified(namespace, spelling(of_type))
    }

    fn data_type(&mut self, of_type: &str) -> String {
        let standard = match of_type {
            "string" | "integer" | "float" | "boolean" => of_type,
            "timestamp" => "dateTime",
            "" | "any" => "anyType",
            _ => return self.name(of_type),
        };
        self.prefixes.qualified(XML_SCHEMA, standard)
    }

    /// That of the node type's requirement. One that is written in YAML gets a new one.
    fn requirement_type(&mut self, name: &str) -> String {
        match self.context.requirement_types.get(name) {
            Some(of_type) => self.name(of_type),
            None => self.own(&super::design::identifier(&format!("{name}_Requirement"))),
        }
    }

    fn parameters(&mut self, signature: &Signature) -> Vec<Tag> {
        let mut side = |name: &str, parameters: &[Parameter]| {
            let parameter = |own: &Parameter| {
                let written = tag(name).with("name", &own.name).with("type", self.data_type(&own.of_type));
                written.with("required", if own.is_optional { "no" } else { "yes" })
            };
            list(&format!("{name}s"), parameters.iter().map(parameter))
        };
        [side("InputParameter", &signature.inputs), side("OutputParameter", &signature.outputs)]
            .into_iter()
            .flatten()
            .collect()
    }

    /// The document at `path`, with its imports and these definitions.
    fn document(self, path: &str, definitions: impl IntoIterator<Item = Tag>) -> String {
        let Context { bundle, namespace, design, .. } = self.context;
        let imports = self.imports.iter().map(|&(file, namespace)| {
            let is_schema = XmlDocument::parse(file, bundle.text(file)).is_ok_and(|own| own.root().name() == "schema");
            import(namespace, path.as_ref(), bundle.path(file), if is_schema { XML_SCHEMA } else { XML_TOSCA })
        });
        let id = format!("{}_{}", design.name, if path == TYPES { "types" } else { "definitions" });
        let root = tag("Definitions").with("id", id).with("targetNamespace", namespace).with("xmlns", XML_TOSCA);
        let types = (path != TYPES).then(|| import(namespace, path.as_ref(), TYPES.as_ref(), XML_TOSCA));
        let root = root.holding(types).holding(imports).holding(definitions);
        self.prefixes.declared_on(root).to_document()
    }
}
