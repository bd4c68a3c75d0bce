//! Users' text in Mermaid's flowcharts.

use crate::diagnostic::printable;

/// A quoted label that shows these lines as they are. Mermaid reads HTML, Markdown and its own directives even
/// between quotes, so all but harmless signs are written as its entities.
pub(crate) fn label<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let lines: Vec<String> = lines.into_iter().map(|line| escaped(&printable(line))).collect();
    format!("\"{}\"", lines.join("<br/>"))
}

fn escaped(line: &str) -> String {
    let text_start = line.find(|sign: char| !sign.is_ascii_digit() && !" .-)".contains(sign)).unwrap_or(line.len());
    let sign = |(at, sign): (usize, char)| {
        let is_harmless = match sign {
            // `direction LR` is a statement wherever it stands, and `www.` begins a link.
            ' ' | '.' if line[..at].ends_with("direction") || line[..at].ends_with("www") => false,
            // At the start, these may begin a list, a rule or a block of code.
            ' ' | '.' | '-' | ')' => at > text_start,
            _ => sign.is_alphanumeric() || ",/(".contains(sign),
        };
        // Two of these open a formula even as entities, unless a word joiner parts them.
        let joiner = if sign == '$' && line[..at].ends_with('$') { "#8288;" } else { "" };
        if is_harmless { sign.to_string() } else { format!("{joiner}#{};", u32::from(sign)) }
    };
    line.char_indices().map(sign).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_stays_text() {
        assert_eq!(super::label(["<b>\"é\"", "%%{`#35;"]), r##""#60;b#62;#34;é#34;<br/>#37;#37;#123;#96;#35;35#59;""##);
    }

    #[test]
    fn statements_lists_links_and_formulas_stay_text() {
        let lines = ["direction LR", "1. a. b", "- a-b", "www.a.b", "$$x$", "(crashed)"];
        let expected =
            ["direction#32;LR", "1#46;#32;a. b", "#45;#32;a-b", "www#46;a.b", "#36;#8288;#36;x#36;", "(crashed)"];
        assert_eq!(lines.map(super::escaped), expected);
    }
}
