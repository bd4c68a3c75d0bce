//! A checked query, and what a rule file asks to have done once it is loaded.

use std::fmt;
use std::sync::Arc;

use super::builtin::Calculator;
use super::check::Heading;
use super::interner::{Id, Interner};
use super::program::{Namespace, PredicateId, Program, Type};
use super::rule::{Atom, Literal, Origin, Place, Rule, Spelling, Term, Var, atoms};
use super::syntax::ast::{Formula, Visit};
use super::value::Value;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::{SourceFile, Span};

/// A query that has passed the checks. It belongs to the engine that checked it, and is cheap to clone.
///
/// `$name` is a parameter. It may stand wherever a constant may, and once it is [bound](Self::bind) it is one: the
/// query derives only what that value needs. The value is never parsed, so no text can change what is asked.
///
/// ```
/// let mut engine = toscalog::Engine::default();
/// engine.load_text("port(web, 80). port(web, 8080). port(db, 5432).")?;
/// let ports = engine.prepare("port($host, Port), Port >= $least")?.bind("least", 1024);
/// assert_eq!(engine.run(&ports.bind("host", "web"))?.typed::<(u16,)>()?, [(8080,)]);
/// assert!(engine.run(&ports.bind("host", "web, _) ; port(_"))?.is_empty());
/// # Ok::<(), toscalog::Diagnostics>(())
/// ```
#[derive(Clone)]
pub struct Query {
    text: Arc<str>,
    pub(super) file: Arc<SourceFile>,
    /// With a placeholder for each parameter.
    pub(super) rules: Arc<[Rule<PredicateId>]>,
    pub(super) headings: Arc<[Heading]>,
    pub(super) template: Option<Arc<Template>>,
    owner: Arc<()>,
    arguments: Vec<(Box<str>, Value)>,
}

/// A query as it was parsed. It is checked again for each set of values, as if they were written in it.
pub(super) struct Template {
    pub body: Formula,
    pub namespace: Namespace,
    /// Each with its first use.
    parameters: Vec<(String, Span)>,
}

impl Template {
    pub fn new(body: Formula, namespace: Namespace) -> Self {
        let mut parameters = Vec::new();
        body.walk(true, &mut |visit| match visit {
            Visit::Parameter(name, span) if parameters.iter().all(|(own, _)| own != name) => {
                parameters.push((name.to_owned(), span));
            }
            _ => {}
        });
        Self { body, namespace, parameters }
    }

    /// For each parameter an id that no value has.
    pub fn placeholders(&self) -> Vec<(&str, Id)> {
        self.parameters.iter().map(|(name, _)| name.as_str()).zip((0..=Id::MAX).rev()).collect()
    }
}

impl Query {
    pub(super) fn new(
        text: &str,
        file: &Arc<SourceFile>,
        program: &Program,
        (rules, headings): (Vec<Rule<PredicateId>>, Vec<Heading>),
        template: Option<Template>,
    ) -> Self {
        let (rules, headings, template) = (rules.into(), headings.into(), template.map(Arc::new));
        let (file, owner) = (Arc::clone(file), Arc::clone(&program.owner));
        Self { text: text.into(), file, rules, headings, template, owner, arguments: Vec::new() }
    }

    /// Its predicates and its values have numbers that mean something only to the engine that checked it.
    pub(super) fn check_owner(&self, program: &Program) -> Result<(), Diagnostics> {
        if Arc::ptr_eq(&self.owner, &program.owner) {
            return Ok(());
        }
        let error = Diagnostic::error("foreign-query", "this query was prepared by another engine");
        Err(Diagnostics::in_file(error.help("prepare it with this one"), &self.file, self.span()))
    }

    /// Whether its rules can be run as they are: it has no parameter, and no integer in a column that has since been
    /// declared `float`.
    pub(super) fn is_ready(&self, program: &Program, values: &Interner) -> bool {
        let fits = |(atom, _): (&Atom<PredicateId>, _)| {
            let mut floats =
                (0..atom.args.len()).filter(|&column| program.get(atom.source).kind(column) == Type::Float);
            floats.all(|column| atom.args[column].constant().is_none_or(|id| values.kind(id) != Type::Int))
        };
        self.parameters().next().is_none() && self.rules.iter().flat_map(|rule| atoms(&rule.body)).all(fits)
    }

    /// The same query with `value` for the parameter `$name`. The `$` may be left out.
    ///
    /// A name that the query lacks is an error when it is run, as is a parameter that has no value by then.
    #[must_use = "this returns a new query, and leaves the old one as it is"]
    pub fn bind(&self, name: &str, value: impl Into<Value>) -> Self {
        let mut query = self.clone();
        query.set(name, value.into());
        query
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        let name = name.strip_prefix('$').unwrap_or(name);
        self.arguments.retain(|(own, _)| **own != *name);
        self.arguments.push((name.into(), value));
    }

    /// The names of the parameters without their `$`, in the order written.
    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        self.template.iter().flat_map(|template| &template.parameters).map(|(name, _)| name.as_str())
    }

    fn argument(&self, name: &str) -> Option<&Value> {
        self.arguments.iter().find(|(own, _)| **own == *name).map(|(_, value)| value)
    }

    /// Each parameter with the id of its value.
    pub(super) fn arguments(&self, calculator: &mut Calculator) -> Result<Vec<(&str, Id)>, Diagnostic> {
        if let Some((name, _)) = self.arguments.iter().find(|(name, _)| self.parameters().all(|own| *own != **name)) {
            let error = Diagnostic::error("stray-binding", format!("the query has no parameter `${name}`"));
            return Err(error.at(self.span()).suggest(name, self.parameters()));
        }
        let parameters = self.template.iter().flat_map(|template| &template.parameters);
        let arguments = parameters.map(|(name, span)| {
            let value = self.argument(name).ok_or_else(|| {
                Diagnostic::error("unbound-parameter", format!("the parameter `${name}` has no value"))
                    .at(*span)
                    .help(format!("a program gives it one with `Query::bind`; for text write `\"${name}\"`"))
            })?;
            let id = calculator.accept(value).map_err(|cause| Diagnostic::error("type-mismatch", cause).at(*span))?;
            Ok((name.as_str(), id))
        });
        arguments.collect()
    }

    /// A constant of the rules or, for a placeholder, the text that is bound to it if the engine has met that.
    pub(super) fn constant(&self, id: Id, values: &Interner) -> Option<Id> {
        match self.parameters().nth((Id::MAX - id) as usize) {
            Some(name) => values.find_text(self.argument(name)?.as_text()?),
            None => Some(id),
        }
    }

    pub(super) fn span(&self) -> Span {
        self.rules[0].origin.place.0
    }

    /// The query as it was written or, for an `.output`, the predicate's name.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The variables that an answer shows.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.headings.iter().map(|heading| heading.variable.as_str())
    }

    /// Every row of a predicate.
    pub(super) fn whole(id: PredicateId, program: &Program, file: &Arc<SourceFile>, span: Span) -> Self {
        let predicate = program.get(id);
        let head: Vec<Term> = (1..=predicate.arity).map(|number| Term::Var(Var(number))).collect();
        let body = vec![Literal::Atom(Atom { source: id, args: head.clone(), place: Place(span) })];
        let origin = Arc::new(Origin { place: Place(span), predicate: None, spelling: Spelling::default() });
        let heading = |index: usize| Heading {
            variable: predicate.columns().map_or_else(|| format!("C{}", index + 1), |all| all[index].name.clone()),
            column: None,
            kind: predicate.kind(index),
        };
        let rules = vec![Rule { head, body, vars: predicate.arity + 1, origin }];
        Self::new(&predicate.name, file, program, (rules, (0..predicate.arity).map(heading).collect()), None)
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").field("text", &self.text).field("arguments", &self.arguments).finish_non_exhaustive()
    }
}

/// Something that a rule file asks for.
#[derive(Clone, Debug)]
pub enum Action {
    /// A query, whose answers are to be shown.
    Query(Query),
    /// An `.output`, whose rows are to be written.
    Output(Query),
}

/// What is left to do after rule files are loaded.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// The queries and outputs, in the order written. None has been run.
    pub actions: Vec<Action>,
    /// What looked doubtful.
    pub warnings: Diagnostics,
    /// The files added no fact, rule or declaration.
    pub only_asks: bool,
}
