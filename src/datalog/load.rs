//! Reads rule files into one checked change of the program.
//!
//! Order never matters, so a load goes in passes over all its files: declarations, then the names that facts, rules
//! and inputs define, and only then the bodies that use them. Nothing here touches the engine's state.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashSet;

use super::builtin::{Calculator, Functions};
use super::check::Checker;
use super::fact_file::FactFile;
use super::fact_runs::{FactRun, FactsByName};
use super::facts::FactLog;
use super::program::{Column, Namespace, Predicate, PredicateId, Program, Type};
use super::query::{Action, Query, Template};
use super::stack::with_room;
use super::syntax::Parser;
use super::syntax::ast::{Declaration, Input, Name, Statement, StatementKind, Visit};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, SourceFile, Sources, Span};

/// Past this many errors, more would not be read.
const MAX_ERRORS: usize = 25;

/// What a load adds.
pub(crate) struct Change {
    pub program: Program,
    pub facts: BTreeMap<PredicateId, FactLog>,
    pub actions: Vec<Action>,
    /// The change is void if any is an error.
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) struct Loader<'a> {
    pub sources: &'a mut Sources,
    pub calculator: &'a mut Calculator,
    pub functions: &'a Functions,
    pub facts_folder: &'a Path,
    pub namespace: Namespace,
    pub change: Change,
}

#[derive(Default)]
struct Parsed {
    statements: Vec<Statement>,
    /// There may be millions, so they are not kept as statements.
    facts: FactsByName,
    seen: HashSet<PathBuf>,
}

impl Loader<'_> {
    pub fn load(&mut self, files: Vec<Arc<SourceFile>>) {
        let mut parsed = Parsed::default();
        for file in files {
            self.parse(file, &mut parsed);
        }
        let Parsed { statements, facts, .. } = parsed;
        // After a syntax error, the names that the broken statement defines would be reported as unknown.
        if self.errors() > 0 {
            return;
        }
        self.each(&statements, |loader, statement| match &statement.kind {
            StatementKind::Declaration(declaration) => loader.declare(declaration),
            _ => Ok(()),
        });
        self.define_heads(&statements, &facts);
        for ((name, arity), log) in facts {
            let outcome = self.add_facts(&name, arity, log);
            self.change.diagnostics.extend(outcome.err());
        }
        self.each(&statements, |loader, statement| match &statement.kind {
            StatementKind::Input(input) => loader.input(input, statement.span, &statements),
            _ => Ok(()),
        });
        self.each(&statements, Self::check);
    }

    fn errors(&self) -> usize {
        self.change.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
    }

    /// Records `error`, and says whether to go on.
    fn report(&mut self, error: Diagnostic) -> bool {
        self.change.diagnostics.push(error);
        self.errors() < MAX_ERRORS
    }

    fn each(&mut self, statements: &[Statement], pass: impl Fn(&mut Self, &Statement) -> Result<(), Diagnostic>) {
        for statement in statements {
            if pass(self, statement).is_err_and(|error| !self.report(error)) {
                break;
            }
        }
    }

    fn add_source(&mut self, file: &Arc<SourceFile>) -> Result<FileId, Diagnostic> {
        let id = self.sources.add(Arc::clone(file));
        Diagnostic::malformed_text(id, file).map_or(Ok(id), Err)
    }

    /// A file that is reached twice, by `.include` or by name, is read once.
    fn parse(&mut self, file: Arc<SourceFile>, parsed: &mut Parsed) {
        if file.path().and_then(|path| path.canonicalize().ok()).is_some_and(|path| !parsed.seen.insert(path)) {
            return;
        }
        let id = match self.add_source(&file) {
            Ok(id) => id,
            Err(error) => return self.change.diagnostics.push(error),
        };
        let (mut parser, mut runs) = (Parser::new(id, file.text()), FactRun::all(id, file.text()).peekable());
        loop {
            while let Some(run) = runs.next_if(|run| run.start <= parser.offset()) {
                if run.start == parser.offset() {
                    parser = parser.at(run.add_to(&mut parsed.facts, &mut self.calculator.values));
                }
            }
            let Some(statement) = parser.next(&mut self.calculator.values) else { break };
            let outcome = statement.and_then(|Statement { kind, span }| {
                match kind {
                    StatementKind::Fact(name, row) => {
                        parsed.facts.entry((name.text, row.len())).or_default().push(row, span);
                    }
                    StatementKind::Include(path) => {
                        let included = read(&beside(&path, self.sources), path.span)?;
                        with_room(|| self.parse(included, parsed));
                    }
                    kind => parsed.statements.push(Statement { kind, span }),
                }
                Ok(())
            });
            if outcome.is_err_and(|error| !self.report(error)) {
                break;
            }
        }
    }

    pub fn declare(&mut self, Declaration { name, columns, doc }: &Declaration) -> Result<(), Diagnostic> {
        let mut outcome = Ok(());
        let mut kind_of = |kind: &Name| {
            Type::ALL.into_iter().find(|known| known.name() == kind.text).unwrap_or_else(|| {
                let error = Diagnostic::error("unknown-column-type", format!("unknown type `{}`", kind.text));
                outcome = Err(error.at(kind.span).help("the types are text, int, float, bool, set and any"));
                Type::Any
            })
        };
        let columns = columns.iter().map(|(name, kind)| Column {
            name: name.text.clone(),
            kind: kind.as_ref().map_or(Type::Any, &mut kind_of),
        });
        let columns: Vec<Column> = columns.collect();
        let program = &mut self.change.program;
        if let Some(id) = program.own(&name.text, self.namespace) {
            let earlier = program.get(id);
            if earlier.columns().is_some_and(|earlier| earlier != columns) {
                let error = Diagnostic::error("declared-twice", format!("`{}` is declared twice", name.text));
                return Err(error.at(name.span).label(earlier.span, "first declared here").help("keep one `.decl`"));
            }
            earlier.check_arity(columns.len(), self.namespace, name.span)?;
            // A rule's integers become floats when the rule is checked, which for an earlier load is past.
            let widens = earlier.columns.is_none() && columns.iter().any(|column| column.kind == Type::Float);
            if let Some(rule) = program.first_rule_with(id).filter(|_| widens) {
                let message = format!("a `float` column of `{}` is declared after a rule that uses it", name.text);
                let error = Diagnostic::error("declared-late", message).at(name.span).label(rule, "loaded earlier");
                return Err(error.help("load the `.decl` together with that rule, or before it"));
            }
        }
        program.define(Predicate {
            name: name.text.clone(),
            arity: columns.len(),
            columns: Some(columns),
            doc: doc.clone(),
            namespace: self.namespace,
            span: name.span,
        });
        outcome
    }

    /// The first fact or rule of an undeclared predicate fixes its arity.
    fn define_heads(&mut self, statements: &[Statement], facts: &FactsByName) {
        let rules = statements.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Rule(head, _) => Some((head.span, &head.name.text, head.args.len())),
            _ => None,
        });
        let facts = facts.iter().map(|((name, arity), log)| (log.origins[0], name, *arity));
        let mut heads: Vec<_> = rules.chain(facts).collect();
        heads.sort_unstable();
        for (span, name, arity) in heads {
            self.define(name, arity, span);
        }
    }

    /// The predicate that `name` means, which is made with `arity` columns if there is none.
    pub fn define(&mut self, name: &str, arity: usize, span: Span) -> PredicateId {
        let (program, namespace) = (&mut self.change.program, self.namespace);
        program.resolve(name, namespace).unwrap_or_else(|| {
            program.define(Predicate { name: name.into(), arity, columns: None, doc: String::new(), namespace, span })
        })
    }

    pub fn add_facts(&mut self, name: &str, arity: usize, mut log: FactLog) -> Result<(), Diagnostic> {
        let id = self.define(name, arity, log.origins[0]);
        let predicate = self.change.program.get(id);
        predicate.check_arity(arity, self.namespace, log.origins[0])?;
        predicate.admit_all(&mut log, &mut self.calculator.values)?;
        self.change.facts.entry(id).or_default().append(log);
        Ok(())
    }

    fn input(&mut self, input: &Input, span: Span, statements: &[Statement]) -> Result<(), Diagnostic> {
        let name = &input.name.text;
        let path = input_path(input, self.sources, self.facts_folder);
        let opened = read(&path, span).and_then(|source| Ok((self.add_source(&source)?, source)));
        let commas = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
        let file = opened.as_ref().map(|(id, source)| FactFile { id: *id, text: source.text(), commas });
        let arity = first_use(name, statements).or_else(|| file.as_ref().ok()?.width());
        let id = self.define(name, arity.unwrap_or(0), span);
        let file = file.map_err(|error| match input.path {
            None if error.hint().is_none() => error.clone().help("`-F DIR` names the folder of the `.facts` files"),
            _ => error.clone(),
        })?;
        let log = self.change.facts.entry(id).or_default();
        file.read(self.change.program.get(id), input.header, &mut self.calculator.values, log)
    }

    pub fn check(&mut self, statement: &Statement) -> Result<(), Diagnostic> {
        let Change { program, facts, actions, diagnostics } = &mut self.change;
        let checker = Checker::new(program, self.namespace, self.functions, self.calculator);
        match &statement.kind {
            StatementKind::Rule(head, body) => {
                let (clause, warnings) = checker.clause(head, body, statement.span)?;
                diagnostics.extend(warnings);
                match clause.as_fact() {
                    Some(row) => facts.entry(clause.predicate).or_default().push(row, statement.span),
                    None => program.clauses.push(clause),
                }
            }
            StatementKind::Query(body) => {
                let checked = checker.query(body, statement.span)?;
                let file = self.sources.get(statement.span.file());
                let (text, template) =
                    (&file.text()[statement.span.range()], Template::new(body.clone(), self.namespace));
                actions.push(Action::Query(Query::new(text, file, program, checked, Some(template))));
            }
            StatementKind::Output(Name { text: name, span }) => {
                let id = program.resolve(name, self.namespace);
                let id = id.ok_or_else(|| program.unknown(name, self.namespace, *span))?;
                if !actions.iter().any(|action| matches!(action, Action::Output(query) if query.text() == name)) {
                    let file = self.sources.get(span.file());
                    actions.push(Action::Output(Query::whole(id, program, file, statement.span)));
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// A path as seen from the file in which it is written.
pub(super) fn beside(path: &Name, sources: &Sources) -> PathBuf {
    let folder = sources.get(path.span.file()).path().and_then(Path::parent);
    folder.unwrap_or(Path::new("")).join(&path.text)
}

/// The file that an `.input` reads.
pub(super) fn input_path(input: &Input, sources: &Sources, facts_folder: &Path) -> PathBuf {
    match &input.path {
        Some(path) => beside(path, sources),
        None => facts_folder.join(format!("{}.facts", input.name.text)),
    }
}

fn read(path: &Path, span: Span) -> Result<Arc<SourceFile>, Diagnostic> {
    SourceFile::read(path).map(Arc::new).map_err(|cause| Diagnostic::unreadable(path, &cause).at(span))
}

/// The number of arguments in the first atom of `name`.
fn first_use(name: &str, statements: &[Statement]) -> Option<usize> {
    let mut arity = None;
    for statement in statements {
        if let StatementKind::Rule(_, body) | StatementKind::Query(body) = &statement.kind {
            body.walk(true, &mut |visit| match visit {
                Visit::Atom(call) if call.name.text == name => arity = arity.or(Some(call.args.len())),
                _ => {}
            });
        }
    }
    arity
}
