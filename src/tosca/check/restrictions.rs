//! Checks that constraints and validation clauses can work on the type that they restrict.

use super::calls::{Calls, Kind};
use super::values::Checker;
use crate::diagnostic::Diagnostic;
use crate::document::Node;

/// Whether the operator means anything for values of this kind (section 3.6.3).
fn applies(operator: &str, kind: Kind) -> bool {
    match operator {
        "length" | "min_length" | "max_length" => matches!(kind, Kind::Text | Kind::List | Kind::Map),
        "pattern" => kind == Kind::Text,
        "in_range" | "greater_than" | "greater_or_equal" | "less_than" | "less_or_equal" => {
            matches!(kind, Kind::Text | Kind::Number)
        }
        _ => true,
    }
}

impl Checker<'_> {
    /// Each operator must suit the type `name`, and the operands of a comparison must be values of it.
    pub fn constraint_arguments(&mut self, constraints: Node<'_>, name: &str) {
        let Some((_, base)) = self.definitions.data_type(name) else { return };
        for (key, argument) in constraints.items().flat_map(Node::entries) {
            let operator = key.text().unwrap_or_default();
            if Kind::of(base).is_some_and(|kind| !applies(operator, kind)) {
                let message = format!("`{operator}` does not apply to the type `{name}`");
                let fault = self.calls.version.fault("invalid-constraint", message).at(key.span());
                self.findings
                    .push(fault.help("use another operator, or move it to the `entry_schema` of a collection"));
                continue;
            }
            let operands = match operator {
                _ if matches!(base, "" | "string" | "list" | "map" | "range" | "scalar") => Vec::new(),
                "in_range" | "valid_values" => argument.items().filter(|end| end.text() != Some("UNBOUNDED")).collect(),
                "equal" | "greater_than" | "greater_or_equal" | "less_than" | "less_or_equal" => vec![argument],
                _ => Vec::new(),
            };
            for operand in operands {
                if let Err(finding) = self.primitive(operand, base) {
                    self.findings.push(finding.at(operand.span()));
                }
            }
        }
    }

    /// A clause must give a boolean, and its calls must take a `$value` of the type `name`.
    pub fn validation(&mut self, clause: Node<'_>, name: &str) {
        let subject = self.definitions.data_type(name).and_then(|(_, base)| Kind::of(base));
        let calls = Calls { subject, ..self.calls };
        calls.check(clause, &mut self.findings);
        if let Some(kind) = calls.kind(clause).filter(|&kind| kind != Kind::Bool) {
            let message = format!("a validation clause must give a boolean, and this gives {}", kind.noun());
            // Some tools read a map here in their own way.
            let finding = if kind == Kind::Map { Diagnostic::warning } else { Diagnostic::error };
            let finding = finding("invalid-constraint", message).at(clause.span());
            self.findings.push(finding.help("call one function that tests `$value`, such as `$equal` or `$and`"));
        }
    }
}
