//! The mapping of each type, as the rules give it, and the objects that it makes of a node.

use hashbrown::HashMap;
use serde_json::{Value as Json, json};

use super::Target;
use super::expression::{Expression, Scope};
use super::path::{Path, Step};
use crate::datalog::Value;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::emit::service::{Findings, Service};
use crate::tosca::ValueTypes;

pub(super) struct Field {
    pub kind: String,
    pub path: Path,
    value: Expression,
}

struct Object {
    api_version: String,
    kind: String,
    conditions: Vec<Expression>,
}

/// What a type becomes in one target.
#[derive(Default)]
pub(super) struct Mapping {
    objects: Vec<Object>,
    /// In the order of their paths.
    fields: Vec<Field>,
    /// The properties that may be left out.
    unused: Vec<Path>,
}

#[derive(Default)]
pub(super) struct Mappings {
    /// By type and target.
    by_type: HashMap<String, HashMap<String, Mapping>>,
    /// The pairs of properties of which the first may not be above the second.
    bounds: HashMap<String, Vec<[String; 2]>>,
}

/// What a mapping makes of a node.
#[derive(Default)]
pub(super) struct Made<'m> {
    pub objects: Vec<Json>,
    /// The fields of objects that are not the node's own.
    pub patches: Vec<(&'m Field, Json)>,
}

impl Mappings {
    pub fn ask(service: &mut Service<'_>, types: &ValueTypes, findings: &mut Findings) -> Result<Self, Diagnostics> {
        let mut all = Self::default();
        let optional: Vec<[String; 2]> = service.texts("service_type($S, T), may_lack(T, Name)")?;
        let mut parsed = |holder: &Value, value: &Value, path: Option<&Value>| {
            let own = holder.to_string();
            let lacking = optional.iter().filter(|[other, _]| *other == own).map(|[_, name]| name.as_str());
            let properties: Vec<_> = types.properties(&own).map(|(name, _)| name).chain(lacking).collect();
            let wrong =
                |path| Diagnostic::error("bad-mapping", format!("`{path}` is no path")).help("write `a.b[0].c`");
            let path = path.map(|path| Path::parse(&path.to_string()).ok_or_else(|| wrong(path))).transpose();
            let both = path.and_then(|path| Ok((Expression::parse(value, &properties)?, path)));
            both.map_err(|error| findings.add(holder.to_string(), error.within(&format!("the mapping of `{holder}`"))))
                .ok()
        };
        for [own, target, api_version, kind] in
            service.texts("service_type($S, T), mapped_object(T, Target, Api, Kind)")?
        {
            all.entry(own, target).objects.push(Object { api_version, kind, conditions: Vec::new() });
        }
        for row in service.ask("service_type($S, T), mapped_field(T, Target, Kind, Path, Value)")?.rows() {
            if let Some((value, Some(path))) = parsed(&row[0], &row[4], Some(&row[3])) {
                let field = Field { kind: row[2].to_string(), path, value };
                all.entry(row[0].to_string(), row[1].to_string()).fields.push(field);
            }
        }
        for row in service.ask("service_type($S, T), mapped_condition(T, Target, Kind, Value)")?.rows() {
            let objects = &mut all.entry(row[0].to_string(), row[1].to_string()).objects;
            if let Some(object) = objects.iter_mut().find(|object| Some(&*object.kind) == row[2].as_text()) {
                object.conditions.extend(parsed(&row[0], &row[3], None).map(|(condition, _)| condition));
            }
        }
        for [own, target, property] in service.texts("service_type($S, T), mapped_unused(T, Target, Property)")? {
            all.entry(own, target).unused.extend(Path::parse(&property));
        }
        for [own, low, high] in service.texts("service_type($S, T), ordered_pair(T, Low, High)")? {
            all.bounds.entry(own).or_default().push([low, high]);
        }
        let mappings = all.by_type.values_mut().flat_map(HashMap::values_mut);
        mappings.for_each(|mapping| mapping.fields.sort_by(|a, b| a.path.cmp(&b.path)));
        Ok(all)
    }

    fn entry(&mut self, node_type: String, target: String) -> &mut Mapping {
        self.by_type.entry(node_type).or_default().entry(target).or_default()
    }

    pub fn get(&self, node_type: &str, target: Target) -> Option<&Mapping> {
        let mapping = self.by_type.get(node_type)?.get(target.name())?;
        Some(mapping).filter(|own| !own.objects.is_empty() || !own.fields.is_empty())
    }

    pub fn bounds(&self, node_type: &str) -> &[[String; 2]] {
        self.bounds.get(node_type).map_or(&[], Vec::as_slice)
    }
}

impl Field {
    /// Puts the value in the object. It replaces nothing.
    pub fn set(&self, object: &mut Json, value: Json) -> Result<(), Diagnostic> {
        let Self { kind, path, .. } = self;
        let message = match path.make(object) {
            Some(place) if place.is_null() || *place == value => {
                *place = value;
                return Ok(());
            }
            Some(place) if place.is_number() && value.is_number() => {
                format!("`{path}` of the {kind} would be both `{place}` and `{value}`")
            }
            // Other values may hold a password.
            Some(_) => format!("`{path}` of the {kind} would get two different values"),
            None => format!("the {kind} has no place for `{path}`"),
        };
        Err(Diagnostic::error("conflicting-fields", message).help("remove one of the traits, or mend the mapping"))
    }
}

/// A part of the value at `at` that none of the paths takes.
fn unread(value: &Json, at: &mut Vec<Step>, reads: &[&Path]) -> Option<Path> {
    if reads.iter().any(|read| at.starts_with(&read.0)) {
        return None;
    } else if !at.is_empty() && !reads.iter().any(|read| read.0.starts_with(at)) {
        return Some(Path(at.clone()));
    }
    let keys = value.as_object().into_iter().flatten().map(|(key, member)| (Step::Key(key.clone()), member));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (Step::Index(index), item));
    keys.chain(items).find_map(|(step, member)| {
        at.push(step);
        let found = unread(member, at, reads);
        at.pop();
        found
    })
}

impl Mapping {
    pub fn has_objects(&self) -> bool {
        !self.objects.is_empty()
    }

    /// The objects that this node has.
    fn present(&self, scope: &Scope<'_>) -> Result<Vec<&Object>, Diagnostic> {
        let mut present = Vec::new();
        for object in &self.objects {
            let values = object.conditions.iter().map(|condition| condition.value(scope));
            present.extend(values.collect::<Result<Option<Vec<_>>, _>>()?.map(|_| object));
        }
        Ok(present)
    }

    pub fn kinds(&self, scope: &Scope<'_>) -> Result<Vec<&str>, Diagnostic> {
        Ok(self.present(scope)?.into_iter().map(|object| object.kind.as_str()).collect())
    }

    /// Every value of the node goes into a field, or is stated to be unused, or else is an error.
    pub fn make(&self, target: Target, scope: &Scope<'_>) -> Result<Made<'_>, Diagnostic> {
        let (mut made, mut reads, mut takes_all) = (Made::default(), Vec::from_iter(&self.unused), false);
        let present = self.present(scope)?;
        let is_own = |field: &Field| self.objects.iter().any(|object| object.kind == field.kind);
        let mut values = Vec::new();
        for field in
            self.fields.iter().filter(|own| !is_own(own) || present.iter().any(|object| object.kind == own.kind))
        {
            if let Some(value) = field.value.value(scope)? {
                reads.extend(field.value.reads());
                if is_own(field) { &mut values } else { &mut made.patches }.push((field, value));
            } else if field.value.is_lone() {
                reads.extend(field.value.reads());
            }
        }
        for Object { api_version, kind, .. } in present {
            let is_kubevela = target == Target::Kubevela;
            let mut body =
                if is_kubevela { json!({"type": kind}) } else { json!({"apiVersion": api_version, "kind": kind}) };
            if self.fields.iter().all(|field| field.kind != *kind) {
                let mut fields = scope.node.fields.as_object().cloned().unwrap_or_default();
                fields.retain(|name, _| !self.unused.iter().any(|unused| unused.keys().eq([name.as_str()])));
                body[if is_kubevela { "properties" } else { "spec" }] = fields.into();
                takes_all = true;
            }
            for (field, value) in values.extract_if(.., |(field, _)| field.kind == *kind) {
                field.set(&mut body, value)?;
            }
            if !is_kubevela && let Some(metadata) = or_map(&mut body["metadata"]) {
                metadata.entry("name").or_insert(scope.node.name.as_str().into());
                if target == Target::Kubernetes
                    && let Some(labels) = or_map(metadata.entry("labels").or_insert(Json::Null))
                    && let Json::Object(own) = scope.labels()
                {
                    own.into_iter().for_each(|(key, value)| _ = labels.entry(key).or_insert(value));
                }
            }
            made.objects.push(body);
        }
        reads.extend(self.objects.iter().flat_map(|object| &object.conditions).flat_map(Expression::reads));
        match unread(&scope.node.fields, &mut Vec::new(), &reads).filter(|_| !takes_all) {
            None => Ok(made),
            Some(path) => {
                let error =
                    Diagnostic::error("unmapped-field", format!("`{path}` goes into no field of `{}`", target.name()));
                Err(error.help("state an `export_field` fact that reads it, or `export_unused`, in a .dl file"))
            }
        }
    }
}

/// The value as a map, which is made if there is no value.
fn or_map(value: &mut Json) -> Option<&mut serde_json::Map<String, Json>> {
    if value.is_null() {
        *value = json!({});
    }
    value.as_object_mut()
}
