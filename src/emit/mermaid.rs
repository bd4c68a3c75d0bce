//! Users' text in Mermaid's flowcharts.

use crate::diagnostic::printable;

/// A quoted label that shows these lines as they are. Mermaid reads HTML, Markdown and its own directives even
/// between quotes, so all but harmless signs are written as its entities.
pub(crate) fn label<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let sign = |sign: char| match sign.is_alphanumeric() || " .,-/()".contains(sign) {
        true => sign.to_string(),
        false => format!("#{};", u32::from(sign)),
    };
    let lines: Vec<String> = lines.into_iter().map(|line| printable(line).chars().map(sign).collect()).collect();
    format!("\"{}\"", lines.join("<br/>"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_stays_text() {
        assert_eq!(super::label(["<b>\"é\"", "%%{`#35;"]), r##""#60;b#62;#34;é#34;<br/>#37;#37;#123;#96;#35;35#59;""##);
    }
}
