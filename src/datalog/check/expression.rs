//! Lowers expressions. Aggregates and computed arguments become literals of their own, and constants are folded.

use super::formula::outer;
use super::{Body, Checked, Checker};
use crate::datalog::builtin::WIDEN;
use crate::datalog::program::{PredicateId, Type};
use crate::datalog::rule::{Aggregation, Atom, Comparator, Comparison, Expr, Fold, Literal, Place, Term};
use crate::datalog::syntax::ast::{self, Call, ExprKind, Formula};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn head(&mut self, call: &Call, body: &mut Body) -> Checked<Atom<PredicateId>> {
        let mut atom = self.atom(call, body)?;
        let predicate = self.program.get(atom.source);
        for (column, arg) in atom.args.iter_mut().enumerate() {
            if predicate.kind(column) == Type::Float && arg.var().is_some() {
                let widen = self.functions.get(WIDEN).expect("every engine has it").clone();
                *arg = self.name_value(Expr::Call(widen, vec![Expr::Term(*arg)]), call.args[column].span, body);
            }
        }
        Ok(atom)
    }

    pub(super) fn term(&mut self, expr: &ast::Expr, body: &mut Body) -> Checked<Term> {
        let lowered = self.expression(expr, body)?;
        Ok(lowered.term().unwrap_or_else(|| self.name_value(lowered, expr.span, body)))
    }

    /// A new variable that equals `right`.
    fn name_value(&mut self, right: Expr, span: Span, body: &mut Body) -> Term {
        let var = Term::Var(self.scope.fresh("", span));
        let left = Expr::Term(var);
        body.push(Literal::Compare(Comparison { left, comparator: Comparator::Equal, right, place: Place(span) }));
        var
    }

    pub(super) fn expression(&mut self, expr: &ast::Expr, body: &mut Body) -> Checked<Expr> {
        match &expr.kind {
            ExprKind::Constant(id) => Ok(Expr::Term(Term::Const(*id))),
            ExprKind::Variable(name) => Ok(Expr::Term(Term::Var(self.scope.mention(name, expr.span)))),
            ExprKind::Parameter(name) => self.parameter(name, expr.span),
            ExprKind::Call(call) => self.call(call, body),
            ExprKind::Set(members) => {
                let members = self.expressions(members, body)?;
                self.fold_constants(Expr::Set(members), expr.span)
            }
            ExprKind::Aggregate(fold, terms, formula) => self.aggregate(*fold, terms, formula, expr.span, body),
        }
    }

    fn parameter(&mut self, name: &str, span: Span) -> Checked<Expr> {
        let &(_, id) = self.arguments.iter().find(|&&(own, _)| own == name).ok_or_else(|| {
            Diagnostic::error("syntax", format!("`${name}` is a parameter, which only a prepared query can have"))
                .at(span)
                .help(format!("a variable starts with a capital; for text write `\"${name}\"`"))
        })?;
        self.scope.parameters.push((span, id));
        Ok(Expr::Term(Term::Const(id)))
    }

    fn expressions(&mut self, exprs: &[ast::Expr], body: &mut Body) -> Checked<Vec<Expr>> {
        exprs.iter().map(|expr| self.expression(expr, body)).collect()
    }

    pub(super) fn call(&mut self, call: &Call, body: &mut Body) -> Checked<Expr> {
        let name = &call.name.text;
        let function = self.functions.get(name).ok_or_else(|| {
            Diagnostic::error("unknown-function", format!("unknown function `{name}`"))
                .at(call.name.span)
                .help("a predicate cannot stand inside an expression; docs/language.md lists the functions")
                .suggest(name, self.functions.names())
        })?;
        let arity = function.arity();
        if !arity.contains(&call.args.len()) {
            let wanted = match (*arity.start(), *arity.end()) {
                (1, 1) => "1 argument".to_owned(),
                (least, usize::MAX) => format!("{least} or more arguments"),
                (least, most) if least == most => format!("{least} arguments"),
                (least, most) => format!("{least} to {most} arguments"),
            };
            let message = format!("the function `{name}` takes {wanted}, not {}", call.args.len());
            return Err(Diagnostic::error("wrong-arity", message).at(call.span));
        }
        let args = self.expressions(&call.args, body)?;
        self.fold_constants(Expr::Call(function.clone(), args), call.span).map_err(|error| match name.as_str() {
            "-" | "/" if error.message().contains("text") => error.help("text such as `\"db-1\"` needs double quotes"),
            _ => error,
        })
    }

    fn fold_constants(&mut self, expr: Expr, span: Span) -> Checked<Expr> {
        let mut constant = true;
        expr.visit_vars(&mut |_| constant = false);
        let parameter = self.scope.parameters.last().filter(|(at, _)| span.range().contains(&at.range().start));
        let has_parameter = parameter.is_some();
        if !constant || parameter.is_some_and(|&(_, id)| !self.is_known(id)) {
            return Ok(expr);
        }
        match self.calculator.value(&expr, &|_| unreachable!("the expression has no variables")) {
            Ok(id) => Ok(Expr::Term(Term::Const(id))),
            // As for a variable, another condition may rule the value out.
            Err(_) if has_parameter => Ok(expr),
            Err(failure) => Err(Diagnostic::error("evaluation", failure).at(span)),
        }
    }

    fn aggregate(
        &mut self,
        fold: Fold,
        terms: &[ast::Expr],
        formula: &Formula,
        span: Span,
        body: &mut Body,
    ) -> Checked<Expr> {
        let first_local = self.scope.len();
        let mark = self.scope.enter(terms, Some(formula));
        let mut computations = Vec::new();
        let terms = terms.iter().map(|term| self.term(term, &mut computations)).collect::<Checked<Vec<_>>>()?;
        let mut alternatives = self.nested(formula, span)?;
        self.scope.leave(mark);
        alternatives.iter_mut().for_each(|alternative| alternative.extend_from_slice(&computations));
        let outer = outer(&alternatives, &terms, first_local);
        let result = self.scope.fresh("", span);
        let head = Aggregation { fold, terms, result, place: Place(span) };
        body.push(Literal::Aggregate { outer, head, body: alternatives });
        Ok(Expr::Term(Term::Var(result)))
    }
}
