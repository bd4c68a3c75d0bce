//! Users' text in Graphviz's DOT language.

use crate::diagnostic::printable;

/// A quoted label that shows these lines as they are. Graphviz would read `\N` or `&lt;` in one as markup.
pub(crate) fn label<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let escape = |line| printable(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.into_iter().map(escape).collect::<Vec<_>>().join("\\n"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_stays_text() {
        assert_eq!(super::label(["a \"b\" \\N", "&lt;\n\\"]), r#""a \"b\" \\N\n&amp;lt;\\n\\""#);
    }
}
