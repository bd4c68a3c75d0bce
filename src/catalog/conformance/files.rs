//! Loads management protocols: those in files of their own, and those that the rules find in the TOSCA files.
//!
//! Which policy is a protocol depends on its type, and so is known only once the TOSCA facts are in. Those have lost
//! the places of a value's parts, so the few files that hold a protocol are parsed again here.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::catalog::documents::{Batch, Outcome, Reader};
use crate::catalog::is_rule_name;
use crate::datalog::{Answers, Engine, Facts, Row};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::document::{Document, Element, Name, Node, XmlDocument};
use crate::protocol::{self, KEYS, Lowering, PREDICATES, XML_EXTENSION, XML_STATES};
use crate::source::{FileId, SourceFile, Span};
use crate::tosca::is_xml;

pub(in crate::catalog) const READER: Reader =
    Reader { predicate: "protocol_state", recognises: protocol::is_protocol, read: load };

/// A policy or a type, as it is written.
#[derive(Clone, Copy)]
enum Holder<'d> {
    Yaml { name: Node<'d>, body: Node<'d>, is_type: bool },
    Xml(Element<'d>),
}

enum Parsed<'s> {
    Yaml(Document<'s>),
    Xml(XmlDocument<'s>),
}

/// Each holder by its file, line and column.
type Holders<'d> = HashMap<(&'d str, i64, i64), Holder<'d>>;

fn load(batch: &Batch<'_>, engine: &mut Engine) -> Result<Outcome, Diagnostics> {
    let mut protocols = in_templates(engine, batch.is_check)?;
    let embedded = protocols.len();
    protocols.extend(stand_alone(batch, &protocols, engine));
    let mut outcome = Outcome::default();
    if protocols.is_empty() {
        return Ok(outcome);
    }
    let mut facts = vec![Facts::default()];
    for Lowering { name, span, reading, .. } in &mut protocols {
        let row = [name.as_str().into(), engine.sources().get(span.file()).name().into()];
        facts[0].add("protocol_file", &row, *span);
        if !reading.has_errors() {
            facts.push(std::mem::take(&mut reading.facts));
        }
    }
    engine.add_facts(facts)?;
    refuse_missing_states(&mut protocols, batch.is_check, engine)?;
    for (index, Lowering { mut reading, places, .. }) in protocols.into_iter().enumerate() {
        reading.diagnostics.sort_by_key(Diagnostic::span);
        if index >= embedded {
            outcome.left_out += usize::from(reading.has_errors());
        } else if !batch.is_check {
            // The rest of the template is sound, and stays in the answers.
            reading.diagnostics.iter_mut().for_each(|found| found.set_severity(Severity::Warning));
        }
        outcome.diagnostics.append(&mut reading.diagnostics);
        outcome.places.extend(places);
    }
    Ok(outcome)
}

/// Reports the states that the rules miss, and takes such protocols back unless they are to be checked further.
fn refuse_missing_states(protocols: &mut [Lowering], is_check: bool, engine: &mut Engine) -> Result<(), Diagnostics> {
    let missing = engine.query_library("missing_state(P, Where, Name, Message)?")?;
    let missing = by_protocol(&missing);
    for Lowering { name, span, reading, places, .. } in protocols {
        let Some(rows) = missing.get(name.as_str()) else { continue };
        let states = engine.ask("protocol_state($P, State)?", &[("P", name.as_str())])?;
        let states: Vec<_> = states.rows().map(|row| text(row, 0)).collect();
        let places: HashMap<_, _> = places.iter().rev().map(|(path, span)| (path.as_str(), *span)).collect();
        for &row in rows {
            let state = Name { text: text(row, 2), span: places.get(text(row, 1)).copied().unwrap_or(*span) };
            reading.unknown(Diagnostic::error("unknown-state", text(row, 3)), state, &states);
        }
        for (predicate, _) in PREDICATES.iter().filter(|_| !is_check) {
            engine.remove_about(predicate, name)?;
        }
    }
    Ok(())
}

fn text(row: Row<'_>, column: usize) -> &str {
    row.iter().nth(column).and_then(|value| value.as_text()).unwrap_or_default()
}

/// The rows by their first column.
fn by_protocol(answers: &Answers) -> BTreeMap<&str, Vec<Row<'_>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    answers.rows().for_each(|row| groups.entry(text(row, 0)).or_default().push(row));
    groups
}

fn stand_alone(batch: &Batch<'_>, embedded: &[Lowering], engine: &mut Engine) -> Vec<Lowering> {
    let files = batch.files.iter().filter(|file| file.is_named || protocol::is_about_management(file.text.text()));
    let stem = |path: &str| Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut uses = HashMap::<_, usize>::new();
    for name in files.clone().map(|file| stem(file.text.name())).chain(embedded.iter().map(|own| own.name.clone())) {
        *uses.entry(name).or_default() += 1;
    }
    let read = |source: &Arc<SourceFile>| {
        let (id, stem) = (engine.sources_mut().add(Arc::clone(source)), stem(source.name()));
        let name = if uses[&stem] > 1 { format!("{stem}@{}", source.name()) } else { stem };
        let mut lowering = Lowering::new(name, Span::new(id, 0..0));
        let findings = &mut lowering.reading.diagnostics;
        let parse = || Document::parse(id, source.text(), &["description"], findings);
        match Diagnostic::malformed_text(id, source).map_or_else(parse, Err) {
            Ok(document) => lowering.file(document.root()),
            Err(error) => lowering.reading.diagnostics.push(error),
        }
        lowering
    };
    files.map(|file| &file.text).map(read).collect()
}

fn in_templates(engine: &mut Engine, is_check: bool) -> Result<Vec<Lowering>, Diagnostics> {
    // Most catalogs have no protocol, and should not wait for the rules to say so.
    let mut documents = engine.sources().iter().filter(|file| !is_rule_name(Path::new(file.name())));
    if !documents.any(|file| file.text().contains(KEYS[0]) || file.text().contains(XML_EXTENSION)) {
        return Ok(Vec::new());
    }
    drop(documents);
    // A protocol's own place has the key "".
    let parts = engine.query_library(
        r#"(protocol_source(P), Key = "", _Holder = P ; protocol_part(P, Key, _Holder)),
           defined_at(_Holder, File, Line, Column)?"#,
    )?;
    let sources = engine.sources();
    let wanted: HashSet<_> = parts.rows().map(|row| text(row, 2)).collect();
    let parse = |id: FileId| {
        let source = Some(sources.get(id)).filter(|source| wanted.contains(source.name()))?;
        let parsed = match is_xml(source.text()) {
            true => Parsed::Xml(XmlDocument::parse(id, source.text()).ok()?),
            false => Parsed::Yaml(Document::parse(id, source.text(), &[], &mut Vec::new()).ok()?),
        };
        Some((source.name(), parsed))
    };
    let parsed: Vec<_> = sources.ids().filter_map(parse).collect();
    let mut holders = Holders::new();
    for (file, document) in &parsed {
        for ((line, column), holder) in document.holders() {
            holders.entry((*file, line.into(), column.into())).or_insert(holder);
        }
    }
    let holder = |row: &Row<'_>| {
        let holder = holders.get(&(text(*row, 2), row[3].as_int()?, row[4].as_int()?))?;
        Some((text(*row, 1).to_owned(), *holder))
    };
    let lower = |(name, rows): (&str, Vec<Row<'_>>)| lower(name, &rows.iter().filter_map(holder).collect(), is_check);
    Ok(by_protocol(&parts).into_iter().filter_map(lower).collect())
}

impl Parsed<'_> {
    /// All that could hold a part of a protocol, each with its position.
    fn holders(&self) -> Vec<((u32, u32), Holder<'_>)> {
        match self {
            Parsed::Xml(document) => {
                document.root().all("NodeType").map(|element| (element.position(), Holder::Xml(element))).collect()
            }
            Parsed::Yaml(document) => {
                let root = document.root();
                let topologies = ["topology_template", "service_template"].into_iter().filter_map(|key| root.get(key));
                let policies = topologies.filter_map(|topology| Some((topology.get("policies")?, false)));
                let mut holders = Vec::new();
                for (section, is_type) in policies.chain(root.get("policy_types").map(|types| (types, true))) {
                    let entries = section.entries().chain(section.items().flat_map(Node::entries));
                    holders.extend(entries.map(|(name, body)| (name.position(), Holder::Yaml { name, body, is_type })));
                }
                holders
            }
        }
    }
}

/// Reads one protocol, given who writes each of its keys.
fn lower(name: &str, parts: &BTreeMap<String, Holder<'_>>, is_check: bool) -> Option<Lowering> {
    let (key, body) = match *parts.get("")? {
        Holder::Yaml { name, body, .. } => (name, body),
        Holder::Xml(element) => {
            let mut lowering = Lowering::new(name.to_owned(), element.span());
            let states = if let Some(&Holder::Xml(holder)) = parts.get(XML_STATES) { Some(holder) } else { None };
            lowering.xml(element, states);
            return Some(lowering);
        }
    };
    let mut lowering = Lowering::new(name.to_owned(), key.span());
    lowering.properties(KEYS.map(|key| {
        let &Holder::Yaml { body, is_type, .. } = parts.get(key)? else { return None };
        let value = body.get("properties")?.get(key)?;
        if is_type { value.get("default") } else { Some(value) }
    }));
    // `check` reports these as it does any unknown property.
    for (key, _) in body.get("properties").filter(|_| !is_check).into_iter().flat_map(Node::entries) {
        if let Some(text) = key.text().filter(|text| parts.contains_key(*text) && !KEYS.contains(text)) {
            let error = Diagnostic::error("unknown-key", format!("a protocol has no key `{text}`"));
            lowering.reading.unknown(error, Name { text, span: key.span() }, &KEYS);
        }
    }
    Some(lowering)
}
