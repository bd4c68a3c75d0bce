//! From a statement to checked rules: names are resolved, variables scoped, and unsafe or ill-typed rules refused.

mod expression;
mod formula;
mod safety;
mod scope;
mod types;

use std::sync::Arc;

use self::scope::Scope;
use super::builtin::{Calculator, Functions};
use super::interner::Id;
use super::program::{Clause, Namespace, PredicateId, Program, Type};
use super::rule::{
    Atom, Comparator, Comparison, Conjunction, Literal, Origin, Place, Rule, Term, Var, comparisons, map_atoms_given,
    vars_of,
};
use super::syntax::ast::{Call, Formula};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

type Checked<T> = Result<T, Diagnostic>;
type Body = Conjunction<PredicateId>;

/// One column of a query's answers.
#[derive(Clone, Debug)]
pub struct Heading {
    /// The variable that fills the column.
    pub variable: String,
    /// The declared name of the column, if the query is one atom of a declared predicate.
    pub column: Option<String>,
    /// The type that declarations guarantee.
    pub kind: Type,
}

/// Checks one statement against a program.
pub(crate) struct Checker<'a> {
    program: &'a Program,
    namespace: Namespace,
    functions: &'a Functions,
    calculator: &'a mut Calculator,
    scope: Scope,
    /// The value of each parameter. One that the interner lacks holds the place of a value that is not known yet.
    arguments: &'a [(&'a str, Id)],
    /// How many negations and braces lie around what is being read.
    nesting: usize,
}

impl<'a> Checker<'a> {
    pub fn new(
        program: &'a Program,
        namespace: Namespace,
        functions: &'a Functions,
        calculator: &'a mut Calculator,
    ) -> Self {
        Self { program, namespace, functions, calculator, scope: Scope::default(), arguments: &[], nesting: 0 }
    }

    /// Reads each of these parameters as a constant.
    pub fn given(self, arguments: &'a [(&'a str, Id)]) -> Self {
        Self { arguments, ..self }
    }

    fn is_known(&self, id: Id) -> bool {
        (id as usize) < self.calculator.values.len()
    }

    /// A rule, with the warnings that it earns.
    pub fn clause(mut self, head: &Call, body: &Formula, span: Span) -> Checked<(Clause, Vec<Diagnostic>)> {
        self.scope.enter(&head.args, Some(body));
        let mut computations = Vec::new();
        let atom = self.head(head, &mut computations)?;
        let mut alternatives = self.formula(body, span)?;
        alternatives.iter_mut().for_each(|alternative| alternative.extend_from_slice(&computations));
        for alternative in &alternatives {
            let types = self.variable_types(alternative)?;
            self.check_atom_types(&atom, &types)?;
        }
        let rules = self.rules(&atom.args, alternatives, span, Some(head.name.text.clone()))?;
        Ok((Clause { predicate: atom.source, rules: rules.into() }, self.scope.singletons()))
    }

    /// A query, as rules whose head is its named variables.
    pub fn query(mut self, body: &Formula, span: Span) -> Checked<(Vec<Rule<PredicateId>>, Vec<Heading>)> {
        self.scope.enter(&[], Some(body));
        let shown: Vec<Var> = self.scope.named().collect();
        let alternatives = self.formula(body, span)?;
        let types = alternatives.iter().map(|body| self.variable_types(body)).collect::<Checked<Vec<_>>>()?;
        let headings = shown.iter().map(|&var| {
            let mut kinds = types.iter().map(|types| types.get(&var).map_or(Type::Any, |&(kind, _)| kind));
            let kind = kinds.next().filter(|&first| kinds.all(|kind| kind == first)).unwrap_or(Type::Any);
            Heading { variable: self.scope.name(var).to_owned(), column: self.column_name(&alternatives, var), kind }
        });
        let headings = headings.collect();
        let head: Vec<Term> = shown.into_iter().map(Term::Var).collect();
        Ok((self.rules(&head, alternatives, span, None)?, headings))
    }

    /// The predicate of a fact in which `_` may stand, and its constants.
    pub fn pattern(mut self, call: &Call) -> Checked<(PredicateId, Vec<Option<Id>>)> {
        let atom = self.atom(call, &mut Vec::new())?;
        match vars_of(&atom.args).find(|&var| self.scope.name(var) != "_") {
            Some(var) => Err(Diagnostic::error("unbound-variable", "a fact to retract cannot hold a variable")
                .at(self.scope.first_use(var))
                .help("write `_` for any value, and text that starts with a capital in double quotes")),
            None => Ok((atom.source, atom.args.iter().map(|arg| arg.constant()).collect())),
        }
    }

    fn column_name(&self, alternatives: &[Body], var: Var) -> Option<String> {
        let [body] = alternatives else { return None };
        let [Literal::Atom(atom)] = &body[..] else { return None };
        let column = atom.args.iter().position(|&arg| arg == Term::Var(var))?;
        Some(self.program.get(atom.source).columns()?[column].name.clone())
    }

    fn rules(
        &self,
        head: &[Term],
        alternatives: Vec<Body>,
        span: Span,
        predicate: Option<String>,
    ) -> Checked<Vec<Rule<PredicateId>>> {
        let origin = Arc::new(Origin { place: Place(span), predicate, spelling: self.scope.spelling(head) });
        let branching = alternatives.len() > 1;
        let rules = alternatives.into_iter().map(|body| {
            safety::check(head, &body, &self.scope, branching)?;
            let rule = Rule { head: head.to_vec(), body, vars: self.scope.len(), origin: Arc::clone(&origin) };
            Ok(propagate_constants(&rule))
        });
        rules.collect()
    }
}

/// Writes the constant of each `X = c` into the atoms and the head, where stratification and demand can see it.
fn propagate_constants(rule: &Rule<PredicateId>) -> Rule<PredicateId> {
    let constants = |args: &[Term], given: &[&Comparison]| {
        let constant = |arg: &Term| given.iter().find_map(|given| given.constant_for(arg.var()?, Comparator::Equal));
        args.iter().map(|arg| constant(arg).map_or(*arg, Term::Const)).collect()
    };
    let body =
        map_atoms_given(&rule.body, &[], &mut |atom, given| Atom { args: constants(&atom.args, given), ..*atom });
    rule.rewritten(constants(&rule.head, &comparisons(&rule.body).collect::<Vec<_>>()), body)
}
