//! What a fact or a rule defines and needs, read off its tree before a statement is built from it.

use super::grammar::{Node, Rule};

/// An atom or a function call.
#[derive(Clone, Copy)]
pub(crate) struct Sketch<'a>(Node<'a>);

impl<'a> Sketch<'a> {
    fn of(node: Node<'a>) -> Option<Self> {
        matches!(node.rule(), Rule::call | Rule::flat_call | Rule::flat_fact).then_some(Self(node))
    }

    pub fn name(self) -> &'a str {
        self.0.parts().next().map_or("", Node::as_str)
    }

    pub fn arity(self) -> usize {
        self.0.parts().count() - 1
    }

    /// The arguments that are plain text, each after its column.
    pub fn texts(self) -> impl Iterator<Item = (usize, &'a str)> {
        let text = |argument: Node<'a>| {
            let term = if argument.rule() == Rule::expression { argument.only()? } else { argument };
            match (term.rule(), term.as_str()) {
                (Rule::word, word) if !matches!(word, "true" | "false") => Some(word),
                (Rule::string, quoted) if !quoted.contains('\\') => Some(&quoted[1..quoted.len() - 1]),
                _ => None,
            }
        };
        self.0.parts().skip(1).enumerate().filter_map(move |(column, argument)| Some((column, text(argument)?)))
    }
}

/// A fact or a rule.
#[derive(Clone, Copy)]
pub(crate) struct Outline<'a>(pub Node<'a>);

impl<'a> Outline<'a> {
    /// Nothing for a directive.
    pub fn of(statement: Node<'a>) -> Option<Self> {
        matches!(statement.rule(), Rule::clause | Rule::flat_fact).then_some(Self(statement))
    }

    fn body(self) -> Option<Node<'a>> {
        self.0.parts().nth(1).filter(|part| part.rule() == Rule::body)
    }

    pub fn head(self) -> Sketch<'a> {
        self.0.all().find_map(Sketch::of).expect("a valid clause starts with an atom")
    }

    /// Every atom and call of its body, however deep.
    pub fn calls(self) -> impl Iterator<Item = Sketch<'a>> {
        self.body().into_iter().flat_map(Node::all).filter_map(Sketch::of)
    }

    /// Whether its body may hold. `has_row` is asked about the calls that stand as conditions of their own.
    pub fn may_fire(self, has_row: &mut impl FnMut(Sketch<'a>) -> bool) -> bool {
        self.body().is_none_or(|body| may_hold(body, has_row))
    }
}

fn may_hold<'a>(node: Node<'a>, has_row: &mut impl FnMut(Sketch<'a>) -> bool) -> bool {
    match node.rule() {
        Rule::body => node.parts().any(|part| may_hold(part, has_row)),
        Rule::conjunction => node.parts().all(|part| may_hold(part, has_row)),
        // A negation, a comparison and an operation have several parts.
        Rule::flat_atom | Rule::literal | Rule::expression | Rule::group => {
            node.only().is_none_or(|part| may_hold(part, has_row))
        }
        _ => Sketch::of(node).is_none_or(has_row),
    }
}

#[cfg(test)]
mod tests {
    use super::super::grammar::{Node, parse_all};
    use super::{Outline, Sketch};

    const TRICKY: &str = r#"/// Doc (with, "marks".
.decl a(x: text)
a("x\", y). (") :- b(1.5), not c(X), X = 1.5 - f(2), f(X) > 1, d(), N = count { Y : e(Y) }, not (h(1)), (f(X)) = 1,
  forall { i(Z) => j(Z) }, (k(1) ; g(x, true, f(y), "y z", "\n")). % h(1).
b(X, {1, 2}) :- c(X) ; d(X). c(). /* d(1). */ d(1)."#;

    #[test]
    fn a_rule_needs_its_plain_atoms_and_one_alternative() {
        let marks = parse_all(TRICKY).ok().unwrap();
        let outlines: Vec<_> = Node::each(TRICKY, &marks).filter_map(Outline::of).collect();
        let heads: Vec<_> = outlines.iter().map(|outline| (outline.head().name(), outline.head().arity())).collect();
        assert_eq!(heads, [("a", 1), ("b", 2), ("c", 0), ("d", 1)]);
        let fires = |at: usize, rows: &str| outlines[at].may_fire(&mut |atom| rows.contains(atom.name()));
        assert_eq!(["bdk", "bdg", "bd", "bk", "dg"].map(|rows| fires(0, rows)), [true, true, false, false, false]);
        assert_eq!([fires(1, "d"), fires(1, ""), fires(2, ""), fires(3, "")], [true, false, true, true]);
        assert_eq!(outlines[0].calls().map(Sketch::name).collect::<String>(), "bcffdehfijkgf");
        let last = outlines[0].calls().find(|call| call.name() == "g").unwrap();
        assert_eq!(last.texts().collect::<Vec<_>>(), [(0, "x"), (3, "y z")]);
    }
}
