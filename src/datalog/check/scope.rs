//! Which variable a name means.
//!
//! A name belongs to the outermost body that uses it outside braces, wherever in that body it stands. The same name
//! in two sibling braces is two variables. `not` opens no scope, but each `_` is a variable of its own.

use crate::datalog::interner::Id;
use crate::datalog::rule::{Spelling, Term, Var};
use crate::datalog::syntax::ast::{Expr, Formula, Visit};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

struct Variable {
    /// Empty for a variable that stands for an expression.
    name: String,
    first_use: Option<Span>,
    uses: usize,
}

pub(super) struct Scope {
    variables: Vec<Variable>,
    visible: Vec<Var>,
    mentions: Vec<(Span, Var)>,
    /// Each use of a parameter so far, with its value.
    pub parameters: Vec<(Span, Id)>,
}

impl Default for Scope {
    fn default() -> Self {
        Self {
            variables: vec![Variable { name: String::new(), first_use: None, uses: 0 }],
            visible: Vec::new(),
            mentions: Vec::new(),
            parameters: Vec::new(),
        }
    }
}

impl Scope {
    /// One more than the highest variable so far. A variable below it is outer to whatever is read next.
    pub fn len(&self) -> usize {
        self.variables.len()
    }

    /// Declares the new names in `terms` and `body`, and returns the mark to give to [`Self::leave`].
    pub fn enter(&mut self, terms: &[Expr], body: Option<&Formula>) -> usize {
        let mark = self.visible.len();
        let mut declare = |visit| match visit {
            Visit::Variable(name, span) if name != "_" && self.find(name).is_none() => {
                let var = self.fresh(name, span);
                self.visible.push(var);
            }
            _ => {}
        };
        terms.iter().for_each(|term| term.walk(false, &mut declare));
        body.into_iter().for_each(|body| body.walk(false, &mut declare));
        mark
    }

    pub fn leave(&mut self, mark: usize) {
        self.visible.truncate(mark);
    }

    fn find(&self, name: &str) -> Option<Var> {
        self.visible.iter().copied().find(|&var| self.name(var) == name)
    }

    pub fn fresh(&mut self, name: &str, span: Span) -> Var {
        self.variables.push(Variable { name: name.to_owned(), first_use: Some(span), uses: 0 });
        Var(self.variables.len() - 1)
    }

    /// The variable that this use of `name` means.
    pub fn mention(&mut self, name: &str, span: Span) -> Var {
        let var = self.find(name).unwrap_or_else(|| self.fresh(name, span));
        self.variables[var.0].uses += 1;
        self.mentions.push((span, var));
        var
    }

    pub fn name(&self, var: Var) -> &str {
        &self.variables[var.0].name
    }

    pub fn first_use(&self, var: Var) -> Span {
        self.variables[var.0].first_use.expect("only the tag is never written")
    }

    pub fn spelling(&self, head: &[Term]) -> Spelling {
        let first_uses = self.variables.iter().map(|variable| variable.first_use).collect();
        Spelling {
            first_uses,
            mentions: self.mentions.clone(),
            parameters: self.parameters.clone(),
            head: head.to_vec(),
        }
    }

    /// The variables in scope that a query shows.
    pub fn named(&self) -> impl Iterator<Item = Var> {
        self.visible.iter().copied().filter(|&var| !self.name(var).starts_with('_'))
    }

    pub fn singletons(&self) -> Vec<Diagnostic> {
        let lone = |variable: &&Variable| variable.uses == 1 && !variable.name.starts_with('_');
        let warning = |variable: &Variable| {
            let name = &variable.name;
            let warning = Diagnostic::warning("singleton-variable", format!("variable `{name}` is used only once"));
            Some(warning.at(variable.first_use?).help(format!("write `_` for any value, or `\"{name}\"` for text")))
        };
        self.variables.iter().filter(lone).filter_map(warning).collect()
    }
}
