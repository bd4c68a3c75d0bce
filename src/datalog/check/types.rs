//! Refuses a variable that stands in columns of different declared types, since such a join is always empty.

use hashbrown::HashMap;

use super::{Body, Checked, Checker};
use crate::datalog::program::{PredicateId, Type};
use crate::datalog::rule::{Atom, Literal, Polarity, Var};
use crate::source::Span;

/// The type of each variable that has one, with the atom that gives it.
pub(super) type VariableTypes = HashMap<Var, (Type, Span)>;

impl Checker<'_> {
    pub(super) fn variable_types(&self, body: &Body) -> Checked<VariableTypes> {
        self.types_within(body, VariableTypes::new())
    }

    /// `types` are those that the bodies around `body` give.
    fn types_within(&self, body: &Body, mut types: VariableTypes) -> Checked<VariableTypes> {
        for literal in body {
            if let Literal::Atom(atom) = literal {
                for (_, var, kind) in self.typed_columns(atom) {
                    types.entry(var).or_insert((kind, atom.place.0));
                }
            }
        }
        for literal in body {
            if let Literal::Atom(atom) = literal {
                self.check_atom_types(atom, &types)?;
            }
            let mut after_left = None;
            for (nested, polarity) in literal.nested() {
                let found = self.types_within(nested, after_left.as_ref().unwrap_or(&types).clone())?;
                if polarity == Polarity::Quantified {
                    after_left = Some(found);
                }
            }
        }
        Ok(types)
    }

    pub(super) fn check_atom_types(&self, atom: &Atom<PredicateId>, types: &VariableTypes) -> Checked<()> {
        for (column, var, kind) in self.typed_columns(atom) {
            if let Some(&(other, span)) = types.get(&var).filter(|&&(other, _)| other != kind) {
                let found = format!("`{}`, which is `{}`", self.scope.name(var), other.name());
                let error = self.program.get(atom.source).contradiction(column, &found, atom.place.0);
                let error = error.label(span, format!("`{}` here", other.name()));
                return Err(error.help("convert it with `to_text`, `to_int` or `to_float`"));
            }
        }
        Ok(())
    }

    fn typed_columns(&self, atom: &Atom<PredicateId>) -> impl Iterator<Item = (usize, Var, Type)> {
        let predicate = self.program.get(atom.source);
        let columns = atom.args.iter().enumerate();
        columns
            .filter_map(|(column, arg)| Some((column, arg.var()?, predicate.kind(column))))
            .filter(|&(.., kind)| kind != Type::Any)
    }
}
