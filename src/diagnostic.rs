//! Errors and warnings: what is wrong, where, and how to mend it.
//!
//! Messages start in lower case and put the user's text in backticks. A code never changes its meaning.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::source::{FileId, Location, SourceFile, Sources, Span};

/// How many candidates an error names.
const LISTED: usize = 8;

/// How many bytes on each side of a place the renderer gets. It shows fewer, but reads all, and a file may be one line.
const MARGIN: usize = 1000;

/// Up to `limit` of `items`, and then "and 3 more" if there are others.
pub(crate) fn first_few(items: impl ExactSizeIterator<Item = String>, limit: usize) -> Vec<String> {
    let more = (items.len() > limit).then(|| format!("and {} more", items.len() - limit));
    items.take(limit).chain(more).collect()
}

/// [`first_few`] on one line.
pub(crate) fn in_line(items: impl ExactSizeIterator<Item = String>, limit: usize) -> String {
    let mut shown = first_few(items, limit);
    let more = shown.split_off(limit.min(shown.len()));
    [vec![shown.join(", ")], more].concat().join(" ")
}

/// The first of `names` in backticks, and how many more there are.
pub(crate) fn listing(names: &[impl AsRef<str>]) -> String {
    in_line(names.iter().map(|name| format!("`{}`", name.as_ref())), LISTED)
}

/// Whether a terminal would obey `letter`: it is a control character, or reorders the text that follows it.
pub(crate) fn drives_terminal(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text as it may reach a terminal or a picture: its control characters are spelt out.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    text.chars().for_each(|c| if drives_terminal(c) { shown.extend(c.escape_default()) } else { shown.push(c) });
    shown
}

/// [`printable`] for a text that keeps its lines and tabs.
pub(crate) fn printable_lines(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    text.replace("\r\n", "\n").split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// How bad a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The input is used, but may not say what was meant.
    Warning,
    /// The input is not used.
    Error,
}

/// What went wrong, for a program to `match` on. [`Diagnostic::code`] tells finer cases apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or folder could not be read, for this reason.
    Io(io::ErrorKind),
    /// A text is not well formed: rules, a query, a fact file, YAML or XML.
    Syntax,
    /// No predicate has that name.
    UnknownPredicate,
    /// No function has that name.
    UnknownFunction,
    /// A predicate, a function or a tuple has another number of columns.
    WrongArity,
    /// A value does not fit its column's declaration, or the Rust type as which it is read.
    WrongType,
    /// A rule or a query has no meaning: a variable gets no value, a recursion passes through a negation, or
    /// declarations disagree.
    InvalidRule,
    /// A query was run with no value for one of its parameters.
    UnboundParameter,
    /// A value was bound to a parameter that the query does not have.
    UnknownParameter,
    /// The answers have no such column.
    UnknownColumn,
    /// A name fits no service, node type or protocol, or more than one.
    UnknownName,
    /// An expression has no value, as after a division by zero or an `Err` from a function of yours.
    Evaluation,
    /// A query passed its [`Budget`](crate::Budget).
    Budget,
    /// A query was stopped by an [`Interrupter`](crate::Interrupter).
    Interrupted,
    /// An input passes a limit of its reader, as on its size or its nesting.
    Limit,
    /// Anything else, such as a finding in a template. A later version may give it a kind of its own.
    Other,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    severity: Severity,
    code: Cow<'static, str>,
    message: String,
    /// The first label is the place of the finding. Others give context.
    labels: Vec<(Span, String)>,
    help: Option<Box<str>>,
    count: u32,
    cause: Option<io::ErrorKind>,
}

impl Diagnostic {
    /// An error. `code` is a stable name in kebab case, such as `unknown-type`.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    /// A finding whose severity and code may come from a rule.
    pub(crate) fn new(severity: Severity, code: impl Into<Cow<'static, str>>, message: impl Into<String>) -> Self {
        Self {
            severity,
            code: code.into(),
            message: message.into(),
            labels: Vec::new(),
            help: None,
            count: 1,
            cause: None,
        }
    }

    /// Says what the message is about, where its place cannot.
    #[cfg(feature = "cli")]
    pub(crate) fn within(self, subject: &str) -> Self {
        Self { message: format!("in {}: {}", printable(subject), self.message), ..self }
    }

    pub(crate) fn set_severity(&mut self, severity: Severity) {
        self.severity = severity;
    }

    /// Counts one more place in the same file, which gets no finding of its own.
    pub(crate) fn repeat(&mut self) {
        self.count += 1;
        if let Some((_, label)) = self.labels.first_mut() {
            *label = format!("the first of {} in this file", self.count);
        }
    }

    /// A warning.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    /// A file or folder that could not be read.
    pub(crate) fn unreadable(path: &Path, cause: &io::Error) -> Self {
        let error = Self::error("unreadable-file", format!("cannot read `{}`: {cause}", path.display()));
        Self { cause: Some(cause.kind()), ..error }
    }

    /// The error for a file that held bytes which are no text, if it did.
    pub(crate) fn malformed_text(id: FileId, file: &SourceFile) -> Option<Self> {
        let error = Self::error("not-utf8", "these bytes are not UTF-8 text");
        Some(error.at(Span::new(id, file.malformed()?)).help("save the file as UTF-8"))
    }

    /// Underlines `span`.
    #[must_use]
    pub fn at(self, span: Span) -> Self {
        self.label(span, "")
    }

    /// Underlines `span` in place of what it points to first.
    pub(crate) fn moved_to(mut self, span: Span) -> Self {
        self.labels.iter_mut().take(1).for_each(|(own, _)| *own = span);
        self
    }

    /// Underlines `span` and writes `text` beside it.
    #[must_use]
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    /// Says how to mend the fault.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into().into());
        self
    }

    /// Offers the candidates that are closest to a misspelt `name`, in place of other help, if any is close.
    #[must_use]
    pub(crate) fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let name = name.to_lowercase();
        let limit = (name.len() / 3).clamp(1, 3);
        let distance = |candidate: &str| strsim::osa_distance(&name, &candidate.to_lowercase());
        let near = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(name.len()) <= limit);
        match near.map(|candidate| (distance(candidate), candidate)).min() {
            Some((distance, best)) if distance <= limit && distance < name.len() => {
                self.help(format!("did you mean `{best}`?"))
            }
            _ => self,
        }
    }

    /// Whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        match self.code() {
            "unreadable-file" => ErrorKind::Io(self.cause.unwrap_or(io::ErrorKind::Other)),
            "syntax" | "not-utf8" | "fact-file" | "yaml-syntax" | "xml-syntax" => ErrorKind::Syntax,
            "unknown-predicate" => ErrorKind::UnknownPredicate,
            "unknown-function" => ErrorKind::UnknownFunction,
            "wrong-arity" => ErrorKind::WrongArity,
            "type-mismatch" => ErrorKind::WrongType,
            "unbound-variable" | "unstratified" | "declared-twice" | "declared-late" | "unknown-column-type" => {
                ErrorKind::InvalidRule
            }
            "unbound-parameter" => ErrorKind::UnboundParameter,
            "stray-binding" => ErrorKind::UnknownParameter,
            "unknown-column" => ErrorKind::UnknownColumn,
            "unknown-name" | "ambiguous-name" => ErrorKind::UnknownName,
            "evaluation" => ErrorKind::Evaluation,
            "budget" => ErrorKind::Budget,
            "interrupted" => ErrorKind::Interrupted,
            "too-complex" | "too-deep" | "too-large" | "alias-limit" | "several-documents" | "xml-dtd" => {
                ErrorKind::Limit
            }
            _ => ErrorKind::Other,
        }
    }

    /// The stable name of this kind of finding.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// How to mend it.
    pub fn hint(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// How many places in its file this stands for. It points to the first.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// Where it is wrong.
    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|&(span, _)| span)
    }
}

/// The error of every call that can fail, and also a list of findings.
///
/// It holds the files that it points into, so it can be printed anywhere, with the source underlined.
///
/// ```
/// use toscalog::{Engine, ErrorKind};
///
/// let error = Engine::default().load_text("port(web, 80).\nopen(X) :- prot(X, _).").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::UnknownPredicate);
/// let first = error.iter().next().unwrap();
/// assert_eq!(first.hint(), Some("did you mean `port`?"));
/// assert_eq!(error.location(first).unwrap().to_string(), "<text>:2:12");
/// ```
#[derive(Clone, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    files: BTreeMap<FileId, Arc<SourceFile>>,
}

impl Diagnostics {
    /// Binds `list` to the files that its spans name.
    pub fn new(list: Vec<Diagnostic>, sources: &Sources) -> Self {
        let ids = list.iter().flat_map(|diagnostic| &diagnostic.labels).map(|(span, _)| span.file());
        Self { files: ids.map(|id| (id, Arc::clone(sources.get(id)))).collect(), list }
    }

    /// An error without a place, put at `span` of `file`.
    pub(crate) fn in_file(error: Diagnostic, file: &Arc<SourceFile>, span: Span) -> Self {
        Self { list: vec![error.at(span)], files: [(span.file(), Arc::clone(file))].into() }
    }

    /// The kind of the first error, or [`ErrorKind::Other`] if there are only warnings.
    pub fn kind(&self) -> ErrorKind {
        self.list.iter().find(|found| found.is_error()).map_or(ErrorKind::Other, Diagnostic::kind)
    }

    /// Each diagnostic, in the order found.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.list.iter()
    }

    /// Whether there is nothing to report.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Whether any is an error.
    pub fn has_errors(&self) -> bool {
        self.list.iter().any(Diagnostic::is_error)
    }

    /// The file, line and column of one of these diagnostics.
    pub fn location(&self, diagnostic: &Diagnostic) -> Option<Location<'_>> {
        let span = diagnostic.span()?;
        Some(self.files.get(&span.file())?.locate(span.range().start))
    }

    /// Every place of one of these diagnostics, each with its label. The first is its [`Self::location`].
    pub fn places<'a>(&'a self, diagnostic: &'a Diagnostic) -> impl Iterator<Item = (Location<'a>, &'a str)> {
        let place = |(span, label): &'a (Span, String)| {
            Some((self.files.get(&span.file())?.locate(span.range().start), label.as_str()))
        };
        diagnostic.labels.iter().filter_map(place)
    }

    /// Those of them that pass the test.
    #[must_use]
    pub fn filtered(&self, test: impl Fn(&Diagnostic) -> bool) -> Self {
        Self { list: self.list.iter().filter(|found| test(found)).cloned().collect(), files: self.files.clone() }
    }

    /// These and then the others, which may point into files that were read apart.
    #[cfg(feature = "cli")]
    pub(crate) fn joined(&self, others: &Self) -> Self {
        let (mut sources, mut list) = (Sources::default(), Vec::new());
        for part in [self, others] {
            let ids: BTreeMap<_, _> = part.files.iter().map(|(id, file)| (id, sources.add(Arc::clone(file)))).collect();
            for mut found in part.list.iter().cloned() {
                found.labels.iter_mut().for_each(|(span, _)| *span = Span::new(ids[&span.file()], span.range()));
                list.push(found);
            }
        }
        Self::new(list, &sources)
    }

    /// Makes every error a warning.
    pub fn make_warnings(&mut self) {
        self.list.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Warning);
    }

    /// Makes every warning an error.
    pub fn make_errors(&mut self) {
        self.list.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Error);
    }

    /// The diagnostics with their underlined source, coloured with ANSI escapes.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let rendered = self.list.iter().map(|diagnostic| renderer.render(&self.groups(diagnostic)));
        rendered.collect::<Vec<_>>().join("\n\n")
    }

    fn groups<'a>(&'a self, diagnostic: &'a Diagnostic) -> Vec<Group<'a>> {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let title = level.clone().primary_title(printable_lines(&diagnostic.message)).id(printable(diagnostic.code()));
        let (mut groups, mut group) = (Vec::new(), Group::with_title(title));
        for (index, (span, text)) in diagnostic.labels.iter().enumerate() {
            let file = &self.files[&span.file()];
            let range = span.range();
            // Only the first line of a long span is shown, so that a large block cannot flood the screen.
            let (number, line) = file.line_at(range.start);
            let [start, end] = [range.start.saturating_sub(MARGIN).max(line.start), line.end.min(range.start + MARGIN)]
                .map(|offset| file.text().floor_char_boundary(offset));
            let source = file.text()[start..end].trim_end_matches(['\r', '\n']);
            let clip = |offset: usize| source.floor_char_boundary(offset.saturating_sub(start));
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let label = Some(printable(text)).filter(|text| !text.is_empty());
            let annotation = kind.span(clip(range.start)..clip(range.end)).label(label);
            // The renderer has stand-ins for the other control characters. This one is of as many bytes as these.
            let source = source.replace(|letter| ('\u{80}'..='\u{9f}').contains(&letter), "¤");
            let snippet = Snippet::source(source).line_start(number).annotation(annotation);
            let path = printable(file.name());
            group = if start == line.start {
                group.element(snippet.path(path))
            } else {
                // The renderer would count the column from the cut, so the place is given apart.
                let column = file.locate(range.start).column;
                groups.push(group.element(Origin::path(path).line(number).char_column(column)));
                Group::with_level(level.clone()).element(snippet)
            };
        }
        groups.push(group.elements(diagnostic.hint().map(|help| Level::HELP.message(printable_lines(help)))));
        groups
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostics {}
