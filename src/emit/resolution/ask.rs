//! Asks the rules about one round's draft, and remembers what they say of types.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::trees::{Syntax, name};
use crate::catalog::{Arguments, Catalog};
use crate::datalog::{Facts, Scalar, Value};
use crate::diagnostic::Diagnostics;
use crate::document::{Document, Tree};
use crate::source::Span;

/// A node type with all that it inherits.
pub(super) struct NodeType {
    pub id: String,
    pub spelling: String,
    /// Each by its kind and its name.
    features: HashSet<(String, String)>,
    /// The default or fixed value of each property that has one.
    pub presets: Vec<(String, Tree)>,
    /// How often each requirement with an upper bound may be assigned.
    pub most: HashMap<String, usize>,
}

impl NodeType {
    pub fn has(&self, kind: &str, name: &str) -> bool {
        self.features.contains(&(kind.to_owned(), name.to_owned()))
    }

    pub fn has_value(&self, name: &str) -> bool {
        self.has("property", name) || self.has("attribute", name)
    }
}

pub(super) struct Asker {
    pub catalog: Catalog,
    syntax: Syntax,
    facts: Facts,
    types: HashMap<String, Rc<NodeType>>,
    serving: HashMap<[String; 4], Vec<String>>,
}

impl Asker {
    pub fn new(catalog: Catalog, syntax: Syntax) -> Self {
        Self { catalog, syntax, facts: Facts::default(), types: HashMap::new(), serving: HashMap::new() }
    }

    /// Adds a fact for the queries that follow.
    pub fn state(&mut self, predicate: &'static str, row: &[&str]) {
        let file = self.catalog.engine().sources().ids().next().expect("the rules are loaded");
        let row: Vec<_> = row.iter().map(|&text| Scalar::from(text)).collect();
        self.facts.add(predicate, &row, Span::new(file, 0..0));
    }

    fn values<const N: usize>(
        &mut self,
        query: &str,
        arguments: Arguments<'_>,
    ) -> Result<Vec<[Value; N]>, Diagnostics> {
        if self.facts.iter().next().is_some() {
            self.catalog.engine().add_facts([std::mem::take(&mut self.facts)])?;
        }
        let answers = self.catalog.engine().ask(query, arguments)?;
        Ok(answers.rows().map(|row| std::array::from_fn(|column| row[column].clone())).collect())
    }

    /// The first columns of each answer, as text.
    pub fn rows<const N: usize>(&mut self, query: &str) -> Result<Vec<[String; N]>, Diagnostics> {
        self.rows_with(query, &[])
    }

    pub fn rows_with<const N: usize>(
        &mut self,
        query: &str,
        arguments: Arguments<'_>,
    ) -> Result<Vec<[String; N]>, Diagnostics> {
        Ok(self.values(query, arguments)?.into_iter().map(|row| row.map(|value| value.to_string())).collect())
    }

    pub fn node_type(&mut self, id: &str) -> Result<Rc<NodeType>, Diagnostics> {
        if let Some(known) = self.types.get(id) {
            return Ok(Rc::clone(known));
        }
        let t = &[("T", id)];
        let spelling = self.rows_with("type_spelling($T, S)", t)?.pop().map_or_else(|| id.to_owned(), |[own]| own);
        let features = self.rows_with("inherited_feature($T, Kind, Name)", t)?.into_iter().map(Into::into).collect();
        let bounds = self.rows_with("requirement_occurrences($T, Name, _, Max)", t)?;
        let most = bounds.into_iter().filter_map(|[name, most]| Some((name, most.parse().ok()?))).collect();
        let presets = self.values(
            "preset($T, Name, Value), (value_kind(Value, _), Form = json ; not value_kind(Value, _), \
             Form = count { _T : type_property($T, Name, _T), data_setting(_T, base, _B), _B in {integer, float} })",
            t,
        )?;
        let presets =
            presets.into_iter().map(|[name, value, form]| (name.to_string(), self.tree(&value, &form))).collect();
        let found = Rc::new(NodeType { id: id.to_owned(), spelling, features, presets, most });
        self.types.insert(id.to_owned(), Rc::clone(&found));
        Ok(found)
    }

    /// A fact's value as it would be written. Its `form` is `json`, or 1 if it is a number's text.
    fn tree(&self, value: &Value, form: &Value) -> Tree {
        fn restore(tree: &mut Tree, syntax: Syntax) {
            match tree {
                Tree::Text(text) if syntax.is_version_2 && text.starts_with('$') => text.insert(0, '$'),
                Tree::List(items) => items.iter_mut().for_each(|item| restore(item, syntax)),
                Tree::Map(entries) => {
                    entries.iter_mut().for_each(|(_, value)| restore(value, syntax));
                    if let [(key, _)] = &mut entries[..]
                        && syntax.is_version_2
                        && crate::tosca::FUNCTIONS.contains(&name(key))
                    {
                        *key = format!("${}", name(key)).into();
                    }
                }
                Tree::Text(_) | Tree::Plain(_) => {}
            }
        }
        let mut tree = match (value, form) {
            (Value::Text(json), Value::Text(_)) => {
                Document::glance(json).map_or(json.as_str().into(), |own| own.root().into())
            }
            (Value::Text(text), Value::Int(0)) => text.as_str().into(),
            _ => Tree::Plain(value.to_string()),
        };
        restore(&mut tree, self.syntax);
        tree
    }

    /// The capabilities of `target` that can serve the requirement and go by the name or the type that is `given`.
    pub fn serving(
        &mut self,
        source: &NodeType,
        requirement: &str,
        target: &NodeType,
        given: &str,
    ) -> Result<Vec<String>, Diagnostics> {
        if target.has("capability", given) {
            return Ok(vec![given.to_owned()]);
        }
        let key = [&source.id, requirement, &target.id, given].map(str::to_owned);
        if !self.serving.contains_key(&key) {
            let arguments = [("Source", &*source.id), ("Name", requirement), ("Target", &*target.id), ("Given", given)];
            let found = self.rows_with(
                "type_serves($Source, $Name, $Target, C), ($Given = \"\" ; capability_called($Target, _Type, C), \
                 type_spelling(_Type, _Own), ends_with(_Own, regex_replace($Given, \"^.*:\", \"\")))",
                &arguments,
            )?;
            self.serving.insert(key.clone(), found.into_iter().map(|[capability]| capability).collect());
        }
        Ok(self.serving[&key].clone())
    }
}
