//! The predicates that exist, who may see them, and the rules that define them.
//!
//! A program is cheap to clone. A change is made on a copy, which replaces the original once it has passed every
//! check, so that an error leaves the engine as it was.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;

use super::dormant::Dormant;
use super::facts::FactLog;
use super::interner::{Datum, Id, Interner};
use super::rule::{Rule, reads};
use crate::diagnostic::{Diagnostic, listing};
use crate::source::Span;

/// What a declared column may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// Text.
    Text,
    /// Integers.
    Int,
    /// Floats. An integer written into such a column becomes a float.
    Float,
    /// `true` and `false`.
    Bool,
    /// Sets.
    Set,
    /// Every value.
    Any,
}

impl Type {
    pub(crate) const ALL: [Type; 6] = [Type::Text, Type::Int, Type::Float, Type::Bool, Type::Set, Type::Any];

    /// The word for this type in a `.decl`.
    pub fn name(self) -> &'static str {
        match self {
            Type::Text => "text",
            Type::Int => "int",
            Type::Float => "float",
            Type::Bool => "bool",
            Type::Set => "set",
            Type::Any => "any",
        }
    }

    #[inline]
    pub(crate) fn admits(self, datum: Datum<'_>) -> bool {
        self == Type::Any || self == datum.kind()
    }
}

/// A column of a declared predicate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// Its name.
    pub name: String,
    /// What it may hold.
    pub kind: Type,
}

/// A predicate's name, columns and documentation.
#[derive(Clone, Debug)]
pub struct Predicate {
    pub(crate) name: String,
    pub(crate) arity: usize,
    pub(crate) columns: Option<Vec<Column>>,
    pub(crate) doc: String,
    pub(crate) namespace: Namespace,
    /// Its declaration, or else its first fact or rule.
    pub(crate) span: Span,
}

impl Predicate {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of its columns.
    pub fn arity(&self) -> usize {
        self.arity
    }

    /// Its columns, if it has a `.decl`.
    pub fn columns(&self) -> Option<&[Column]> {
        self.columns.as_deref()
    }

    /// The doc comment of its `.decl`.
    pub fn doc(&self) -> &str {
        &self.doc
    }

    /// Whether the library defines it, and not the user.
    pub fn is_library(&self) -> bool {
        self.namespace == Namespace::Library
    }

    pub(crate) fn kind(&self, column: usize) -> Type {
        self.columns.as_ref().map_or(Type::Any, |columns| columns[column].kind)
    }

    /// A constant as `column` holds it, or the error if it contradicts the declaration.
    pub(crate) fn admit(&self, column: usize, id: Id, values: &mut Interner, span: Span) -> Result<Id, Diagnostic> {
        match (self.kind(column), values.get(id)) {
            (Type::Float, Datum::Int(int)) => Ok(values.intern(Datum::Float(int as f64))),
            (kind, datum) if kind.admits(datum) => Ok(id),
            (_, datum) => Err(self.contradiction(column, &values.describe(datum), span)),
        }
    }

    /// [`Self::admit`] for every value of `log`.
    pub(crate) fn admit_all(&self, log: &mut FactLog, values: &mut Interner) -> Result<(), Diagnostic> {
        for column in (0..self.arity).filter(|&column| self.kind(column) != Type::Any) {
            let kind = self.kind(column);
            for (row, &origin) in log.cells.chunks_exact_mut(self.arity).zip(&log.origins) {
                if values.kind(row[column]) != kind {
                    row[column] = self.admit(column, row[column], values, origin)?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn contradiction(&self, column: usize, found: &str, span: Span) -> Diagnostic {
        let name = self.columns.as_ref().map_or("", |columns| &columns[column].name);
        let kind = self.kind(column);
        let message = format!("column `{name}` of `{}` is declared `{}`, but gets {found}", self.name, kind.name());
        let help = match kind {
            Type::Text => "text that looks like a number or a boolean goes in double quotes; `to_text` converts",
            _ => "change the value, or declare the column `any`",
        };
        Diagnostic::error("type-mismatch", message).at(span).label(self.span, "declared here").help(help)
    }

    /// Checks the number of arguments in a use of this predicate from `namespace`.
    pub(crate) fn check_arity(&self, found: usize, namespace: Namespace, span: Span) -> Result<(), Diagnostic> {
        if found == self.arity {
            return Ok(());
        }
        let (name, columns) = (&self.name, if self.arity == 1 { "column" } else { "columns" });
        let error = Diagnostic::error("wrong-arity", format!("`{name}` has {} {columns}, not {found}", self.arity));
        Err(match &self.columns {
            _ if self.namespace != namespace => error.at(span).help(format!(
                "the library has `{self}`; for a predicate of your own by that name, add `.decl {name}(...)`"
            )),
            Some(_) => error.at(span).help(format!("it is declared as `{self}`")),
            None => error
                .at(span)
                .label(self.span, "first defined here")
                .help("a predicate has one number of columns; in a body, write `_` for each column to ignore"),
        })
    }
}

/// The predicate as a `.decl` would spell it.
impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns: Vec<String> = match &self.columns {
            Some(columns) => columns.iter().map(|column| format!("{}: {}", column.name, column.kind.name())).collect(),
            None => vec!["_".to_owned(); self.arity],
        };
        write!(f, "{}({})", self.name, columns.join(", "))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct PredicateId(pub usize);

/// Whose names a statement uses. The user sees their own, and then the library's documented ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Namespace {
    Library,
    User,
}

/// A rule as written: one [`Rule`] for each alternative of its body.
#[derive(Clone, PartialEq)]
pub(crate) struct Clause {
    pub predicate: PredicateId,
    pub rules: Arc<[Rule<PredicateId>]>,
}

impl Clause {
    /// The row, if the clause has no body and so is a fact.
    pub fn as_fact(&self) -> Option<Vec<Id>> {
        match &self.rules[..] {
            [rule] if rule.body.is_empty() => rule.head.iter().map(|term| term.constant()).collect(),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Program {
    predicates: Vec<Arc<Predicate>>,
    names: [Arc<HashMap<String, PredicateId>>; 2],
    pub clauses: Vec<Clause>,
    pub dormant: Dormant,
    /// Its address tells the copies of one engine's program from those of all others.
    pub owner: Arc<()>,
}

impl Program {
    pub fn len(&self) -> usize {
        self.predicates.len()
    }

    pub fn get(&self, id: PredicateId) -> &Arc<Predicate> {
        &self.predicates[id.0]
    }

    /// The predicate of that name which `namespace` itself defines.
    pub fn own(&self, name: &str, namespace: Namespace) -> Option<PredicateId> {
        self.names[namespace as usize].get(name).copied()
    }

    /// The predicate that `name` means in `namespace`.
    pub fn resolve(&self, name: &str, namespace: Namespace) -> Option<PredicateId> {
        let public = || self.own(name, Namespace::Library).filter(|&id| !self.get(id).doc.is_empty());
        self.own(name, namespace).or_else(public)
    }

    /// The predicates that `namespace` can name.
    pub fn visible(&self, namespace: Namespace) -> impl Iterator<Item = &Predicate> {
        let named = move |&(index, predicate): &(usize, &Arc<Predicate>)| {
            self.resolve(&predicate.name, namespace) == Some(PredicateId(index))
        };
        self.predicates.iter().enumerate().filter(named).map(|(_, predicate)| &**predicate)
    }

    /// Adds a predicate, or replaces the one that its namespace has under that name.
    pub fn define(&mut self, predicate: Predicate) -> PredicateId {
        if let Some(id) = self.own(&predicate.name, predicate.namespace) {
            self.predicates[id.0] = Arc::new(predicate);
            return id;
        }
        let id = PredicateId(self.predicates.len());
        Arc::make_mut(&mut self.names[predicate.namespace as usize]).insert(predicate.name.clone(), id);
        self.predicates.push(Arc::new(predicate));
        id
    }

    /// Whether this copy of `earlier` still has its predicates and rules. One change only adds or only removes.
    pub fn is_unchanged_since(&self, earlier: &Program) -> bool {
        (self.len(), self.clauses.len()) == (earlier.len(), earlier.clauses.len())
            && self.redeclared_since(earlier).is_empty()
    }

    /// The predicates that have been given a `.decl` since `earlier`, where they had none.
    pub fn redeclared_since(&self, earlier: &Program) -> Vec<PredicateId> {
        let changed = |&id: &PredicateId| self.get(id).columns.is_some() != earlier.get(id).columns.is_some();
        (0..earlier.len()).map(PredicateId).filter(changed).collect()
    }

    /// Where the first rule stands that has `id` in its head or its body.
    pub fn first_rule_with(&self, id: PredicateId) -> Option<Span> {
        let has = |clause: &&Clause| clause.predicate == id || reads(&clause.rules).any(|read| read == id);
        Some(self.clauses.iter().find(has)?.rules[0].origin.place.0)
    }

    /// The error for a name that [`Self::resolve`] does not know.
    pub fn unknown(&self, name: &str, namespace: Namespace, span: Span) -> Diagnostic {
        let shared = |other: &str| other.split('_').filter(|word| name.split('_').any(|own| own == *word)).count();
        let mut like: Vec<_> = self.visible(namespace).map(Predicate::name).filter(|other| shared(other) > 0).collect();
        like.sort_by_key(|other| (std::cmp::Reverse(shared(other)), other.len(), *other));
        let define = format!("give `{name}` a fact or a rule, or declare it with `.decl {name}(...)`");
        Diagnostic::error("unknown-predicate", format!("unknown predicate `{name}`"))
            .at(span)
            .help(if like.is_empty() { define } else { format!("{define}\nsimilar names: {}", listing(&like)) })
            .suggest(name, self.visible(namespace).map(Predicate::name))
    }
}
