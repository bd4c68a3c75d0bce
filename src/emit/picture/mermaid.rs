//! A picture as a Mermaid flowchart.

use std::io::{self, Write};

use super::{Edge, Look, MARK, Picture};
use crate::emit::markup::visible;

/// What Mermaid draws unless the page that embeds it allows more: its `maxEdges` and its `maxTextSize`.
const MAX_EDGES: usize = 500;
const MAX_TEXT: usize = 50_000;

/// A word joiner, which is not seen.
const JOINER: &str = "#8288;";

/// The halves of what Mermaid finds even among entities, unless something parts them: a formula, a line break, an icon,
/// and its own stand-ins for the start and the end of an entity.
const MARKUP: [(&str, &str); 5] = [("$", "$"), ("\\", "n"), (":", "fa-"), ("\u{fb02}", "°"), ("¶", "ß")];

/// A quoted label that shows these lines as they are. Mermaid reads HTML, Markdown and its own directives even
/// between quotes, so all but harmless signs are written as its entities.
fn label(lines: &[impl AsRef<str>]) -> String {
    let lines: Vec<String> = lines.iter().map(|line| escaped(&visible(line.as_ref()))).collect();
    let text = lines.join("<br/>");
    format!("\"{}\"", if text.is_empty() { JOINER } else { &text })
}

fn escaped(line: &str) -> String {
    let text_start = line.find(|sign: char| !sign.is_ascii_digit() && !" .-)".contains(sign)).unwrap_or(line.len());
    let sign = |(at, sign): (usize, char)| {
        let (before, rest) = line.split_at(at);
        let is_harmless = match sign {
            // HTML would drop these spaces.
            ' ' if at == 0 || before.ends_with(' ') || rest == " " => return "#160;".to_owned(),
            // `direction LR` is a statement wherever it stands, and `www.` begins a link.
            ' ' | '.' if before.ends_with("direction") || before.ends_with("www") => false,
            // At the start, these may begin a list, a rule or a block of code.
            ' ' | '.' | '-' | ')' => at > text_start,
            // Within a word, Markdown takes it for no emphasis.
            '_' => before.ends_with(char::is_alphanumeric) && rest[1..].starts_with(char::is_alphanumeric),
            _ => sign.is_alphanumeric() || ",/(".contains(sign),
        };
        let is_markup = |(left, right): &(&str, &str)| before.ends_with(left) && rest.starts_with(right);
        let joiner = if MARKUP.iter().any(is_markup) { JOINER } else { "" };
        if is_harmless { format!("{joiner}{sign}") } else { format!("{joiner}#{};", u32::from(sign)) }
    };
    line.char_indices().map(sign).collect()
}

/// The text is black wherever the fill is fixed, since the theme may be dark.
fn node_style(look: Look) -> String {
    let parts = [
        look.fill().map(|fill| format!("fill:{fill},color:#000")),
        look.marked.then(|| format!("stroke:{MARK}")),
        (look.strong || look.marked).then(|| "stroke-width:3px".to_owned()),
        look.dashed.then(|| "stroke-dasharray:5 4".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(",")
}

impl Picture {
    pub fn write_mermaid(&self, out: &mut impl Write) -> io::Result<()> {
        let flow = self.flow.code();
        writeln!(out, "flowchart {flow}")?;
        if !self.caption.is_empty() {
            writeln!(out, "  caption[{}]\n  style caption fill:none,stroke:none", label(&self.caption))?;
        }
        for (at, (title, nodes)) in self.frames().into_iter().enumerate() {
            if let Some(title) = title {
                writeln!(out, "  subgraph frame{at} [{}]\n    direction {flow}", label(&[title]))?;
            }
            let indent = if title.is_some() { "    " } else { "  " };
            for (number, node) in nodes {
                let shape = if node.look.start { "(start)".to_owned() } else { label(&node.lines) };
                writeln!(out, "{indent}n{number}({shape})")?;
                let style = node_style(node.look);
                if !style.is_empty() {
                    writeln!(out, "{indent}style n{number} {style}")?;
                }
            }
            title.iter().try_for_each(|_| writeln!(out, "  end"))?;
        }
        for Edge { ends: [from, to], lines, look } in &self.edges {
            let line = if look.dashed {
                "-.->"
            } else if look.strong {
                "==>"
            } else {
                "-->"
            };
            let label = if lines.is_empty() { String::new() } else { format!("|{}|", label(lines)) };
            writeln!(out, "  n{} {line}{label} n{}", from + 1, to + 1)?;
        }
        // Mermaid styles an arrow by its place among all of them.
        let marked = self.edges.iter().enumerate().filter(|(_, edge)| edge.look.marked);
        let marked: Vec<_> = marked.map(|(at, _)| at.to_string()).collect();
        if !marked.is_empty() {
            writeln!(out, "  linkStyle {} stroke:{MARK},stroke-width:3px", marked.join(","))?;
        }
        Ok(())
    }

    /// What of the picture is more than Mermaid draws by default.
    pub fn mermaid_excess(&self) -> Option<String> {
        if self.edges.len() > MAX_EDGES {
            return Some(format!("{} arrows, and Mermaid's `maxEdges` is {MAX_EDGES}", self.edges.len()));
        }
        let mut text = Vec::new();
        _ = self.write_mermaid(&mut text);
        let length = String::from_utf8_lossy(&text).encode_utf16().count();
        (length > MAX_TEXT).then(|| format!("{length} characters, and Mermaid's `maxTextSize` is {MAX_TEXT}"))
    }
}

#[cfg(test)]
mod tests {
    use super::{escaped, label};

    #[test]
    fn markup_stays_text() {
        assert_eq!(label(&["<b>\"é\"", "%%{`#35;"]), r##""#60;b#62;#34;é#34;<br/>#37;#37;#123;#96;#35;35#59;""##);
    }

    #[test]
    fn statements_lists_and_links_stay_text() {
        let lines = ["direction LR", "1. a. b", "- a-b", "www.a.b", "(crashed)", "_a_b_"];
        let expected = ["direction#32;LR", "1#46;#32;a. b", "#45;#32;a-b", "www#46;a.b", "(crashed)", "#95;a_b#95;"];
        assert_eq!(lines.map(escaped), expected);
    }

    #[test]
    fn formulas_line_breaks_and_icons_are_parted() {
        let expected = ["#36;#8288;#36;x#36;", "a#92;#8288;nb", "a#92;#8288;nb", "fa#58;#8288;fa-x"];
        assert_eq!(
            ["$$x$", "a\\nb", "a\nb", "fa:fa-x"].map(|line| label(&[line])),
            expected.map(|own| format!("\"{own}\""))
        );
    }

    #[test]
    fn mermaids_own_stand_ins_are_parted() {
        assert_eq!(escaped("\u{fb02}°60¶ß"), "\u{fb02}#8288;#176;60#182;#8288;ß");
    }

    #[test]
    fn spaces_are_kept_and_no_label_is_empty() {
        assert_eq!([" a  b ", ""].map(|line| label(&[line])), ["\"#160;a #160;b#160;\"", "\"#8288;\""]);
    }
}
