//! One service that is turned into a document: the questions to the rules, and what is found wrong on the way.

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::paths::lies_in;
use crate::catalog::{Arguments, Catalog, is_rule_file};
use crate::datalog::Answers;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity, listing};
use crate::source::{SourceFile, Span};
use crate::tosca::ValueTypes;

/// How many findings of one code are shown.
const SHOWN: usize = 10;

pub(crate) struct Service<'c> {
    catalog: &'c mut Catalog,
    pub name: String,
}

/// Each with the id of its element, or with the end of that id, such as `nodes/web`, and with what holds until it is
/// mended.
#[derive(Default)]
pub(crate) struct Findings(IndexMap<(String, Diagnostic), Option<&'static str>>);

impl Findings {
    pub fn add(&mut self, element: String, finding: Diagnostic) {
        self.0.insert((element, finding), None);
    }

    /// Adds a warning of something that the result does without. Its help will end in what holds `meanwhile`.
    pub fn add_open(&mut self, element: String, warning: Diagnostic, meanwhile: &'static str) {
        self.0.insert((element, warning), Some(meanwhile));
    }

    /// Adds findings as errors, after which nothing goes on regardless.
    pub fn add_as_errors(&mut self, others: Findings) {
        for (element, mut finding) in others.0.into_keys() {
            finding.set_severity(Severity::Error);
            self.add(element, finding);
        }
    }

    /// The errors, without their places.
    pub fn errors(self) -> impl Iterator<Item = Diagnostic> {
        self.0.into_keys().map(|(_, finding)| finding).filter(|finding| finding.is_error())
    }

    pub fn has_errors(&self) -> bool {
        self.0.keys().any(|(_, finding)| finding.is_error())
    }
}

/// Where a finding about a node points.
pub(super) fn element(node: &str) -> String {
    format!("nodes/{node}")
}

impl<'c> Service<'c> {
    /// The service of exactly that name.
    pub fn named(catalog: &'c mut Catalog, name: String) -> Self {
        Self { catalog, name }
    }

    pub fn catalog(&mut self) -> &mut Catalog {
        self.catalog
    }

    /// The service of that name, or else the one that the template is. There is none if the template is broken.
    pub fn find(catalog: &'c mut Catalog, template: &Path, name: Option<&str>) -> Result<Option<Self>, Diagnostics> {
        if let Some(name) = name {
            return Ok(Some(Self { name: catalog.find_service(name)?, catalog }));
        }
        let findings = catalog.findings();
        let is_own = |found: &Diagnostic| findings.location(found).is_none_or(|at| lies_in(at.file, template));
        if findings.iter().any(|found| found.is_error() && is_own(found)) {
            return Ok(None);
        }
        let mut own = Self { catalog, name: String::new() };
        let mut services =
            own.texts("service_file(S, File), Importers = count { _F : file_import(_F, File, _), _F != File }")?;
        services.retain(|[_, file, _]| lies_in(file, template));
        if services.iter().any(|[.., importers]| importers == "0") {
            services.retain(|[.., importers]| importers == "0");
        }
        let template = template.display();
        let error = match &services[..] {
            [[name, ..]] => return Ok(Some(Self { name: name.clone(), ..own })),
            [] if own.catalog.left_out() > 0 => return Ok(None),
            [] => Diagnostic::error("no-service", format!("`{template}` holds no topology"))
                .help("name a file that has node templates"),
            [[first, ..], [second, ..], ..] => {
                Diagnostic::error("ambiguous-name", format!("`{template}` holds {} services", services.len()))
                    .help(format!("choose one with `--service`, such as `{first}` or `{second}`"))
            }
        };
        Err(own.failure(error))
    }

    /// Whether the template, a file that it depends on, or a user's rule without a place in them has an error.
    pub fn rests_on_errors(catalog: &mut Catalog, template: &Path) -> bool {
        let (layout, findings) = (Arc::clone(&catalog.layout), catalog.findings().filtered(|_| true));
        let sources = catalog.engine().sources();
        let mut needed: IndexSet<_> = sources.ids().filter(|&id| lies_in(sources.get(id).name(), template)).collect();
        let mut next = 0;
        while let Some(ties) = needed.get_index(next).map(|file| layout.files.get(file)) {
            let types = ties.iter().flat_map(|ties| &ties.types).flat_map(|&own| layout.types[own].files.first());
            needed.extend(ties.iter().flat_map(|ties| &ties.imports).map(|tie| &tie.file).chain(types));
            next += 1;
        }
        let is_needed =
            |span: Span| needed.contains(&span.file()) || is_rule_file(Path::new(sources.get(span.file()).name()));
        let is_fatal = |found: &Diagnostic| found.is_error() && found.span().is_none_or(is_needed);
        findings.iter().any(is_fatal)
    }

    pub fn value_types(&mut self) -> Result<ValueTypes, Diagnostics> {
        ValueTypes::ask(self.catalog.engine())
    }

    /// Answers a query of the library, in which `$S` stands for the service.
    pub fn ask(&mut self, query: &str) -> Result<Answers, Diagnostics> {
        self.ask_with(query, &[])
    }

    /// The same, with more parameters.
    pub fn ask_with(&mut self, query: &str, arguments: Arguments<'_>) -> Result<Answers, Diagnostics> {
        self.catalog.engine().ask(query, &[&[("S", self.name.as_str())], arguments].concat())
    }

    /// [`Self::ask`], with each value as text.
    pub fn texts<const N: usize>(&mut self, query: &str) -> Result<Vec<[String; N]>, Diagnostics> {
        self.texts_with(query, &[])
    }

    pub fn texts_with<const N: usize>(
        &mut self,
        query: &str,
        arguments: Arguments<'_>,
    ) -> Result<Vec<[String; N]>, Diagnostics> {
        Ok(self.ask_with(query, arguments)?.rows().map(|row| row.texts()).collect())
    }

    pub fn failure(&mut self, error: Diagnostic) -> Diagnostics {
        self.catalog.failure(error)
    }

    /// Fails unless the rules know a role of that name.
    pub fn know_role(&mut self, role: &str) -> Result<(), Diagnostics> {
        let roles: Vec<_> = self.texts("known_role(Role)")?.into_iter().map(|[role]| role).collect();
        if roles.iter().any(|own| own == role) {
            return Ok(());
        }
        let error = Diagnostic::error("unknown-role", format!("there is no role `{role}`"));
        Err(self.failure(
            error.help(format!("there are {}", listing(&roles))).suggest(role, roles.iter().map(|own| &**own)),
        ))
    }

    /// Where a path such as `shop/nodes/web/properties/port` is written, unless that is in a built-in file.
    pub fn place(&mut self, path: &str) -> Option<(Span, Arc<SourceFile>)> {
        let span = self.catalog.places.find(path)?;
        let file = self.catalog.engine().sources().get(span.file());
        (!file.name().starts_with('<')).then(|| (span, Arc::clone(file)))
    }

    /// Where an element is defined, or a path below one is written.
    fn span(&mut self, path: &str) -> Option<Span> {
        let defined =
            self.catalog.definition(&format!("{}/{path}", self.name)).or_else(|| self.catalog.definition(path));
        defined.or_else(|| Some(self.place(path)?.0)).or_else(|| self.span(path.rsplit_once('/')?.0))
    }

    /// The first few findings of each code, each at its element.
    pub fn locate(&mut self, findings: Findings) -> Diagnostics {
        let kind = |finding: &Diagnostic| (finding.severity(), finding.code().to_owned());
        let mut counts = HashMap::<_, (usize, usize)>::new();
        findings.0.keys().for_each(|(_, finding)| counts.entry(kind(finding)).or_default().1 += 1);
        let mut located = Vec::new();
        for ((element, finding), meanwhile) in findings.0 {
            let (seen, total) = counts.entry(kind(&finding)).or_default();
            *seen += 1;
            if *seen <= SHOWN {
                let is_cut = *seen == SHOWN && *total > SHOWN;
                let more = if is_cut { format!("and {} more like it", *total - SHOWN) } else { String::new() };
                let help = finding.hint().zip(meanwhile).map(|(help, then)| format!("{help}; until then, {then}"));
                let finding = help.into_iter().fold(finding, Diagnostic::help);
                located.push(self.span(&element).into_iter().fold(finding, |own, span| own.label(span, &more)));
            }
        }
        Diagnostics::new(located, self.catalog.engine().sources())
    }
}
