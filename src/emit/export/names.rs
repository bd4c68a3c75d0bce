//! Turns TOSCA's names into those that Kubernetes takes, and refuses two that become one.

use hashbrown::HashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{Manifest, element};
use crate::diagnostic::Diagnostic;
use crate::emit::service::Findings;

/// The length of a DNS label.
pub(super) const LABEL: usize = 63;
/// KEDA puts `keda-hpa-` before the name of a ScaledObject, and the result is a label.
pub(super) const TRAIT_NAME: usize = 54;
pub(super) const PORT_NAME: usize = 15;

/// Lower-case words of letters and digits, joined by `-`, that start with a letter. Accents are dropped.
/// It is empty if there are no such words.
pub(super) fn label(text: &str, limit: usize) -> String {
    let text: String = text.nfkd().filter(|&own| !is_combining_mark(own)).collect();
    let words: Vec<_> = text.split(|own: char| !own.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut name = words.join("-").to_ascii_lowercase();
    if name.starts_with(|first: char| first.is_ascii_digit()) {
        name.insert_str(0, "x-");
    }
    name.truncate(limit);
    name.trim_end_matches('-').to_owned()
}

/// The name of an environment variable: `mongodb-comp` gives `MONGODB_COMP`, and `connEndpoint` `CONN_ENDPOINT`.
pub(super) fn variable(text: &str) -> String {
    let mut spaced = String::new();
    for own in text.chars() {
        if own.is_ascii_uppercase() && spaced.ends_with(|last: char| last.is_ascii_lowercase()) {
            spaced.push('-');
        }
        spaced.push(own);
    }
    label(&spaced, usize::MAX).replace('-', "_").to_ascii_uppercase()
}

/// The names that things of one kind have been given.
pub(super) struct Names {
    kind: &'static str,
    written: HashMap<String, String>,
}

impl Names {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, written: HashMap::new() }
    }

    pub fn claim(&mut self, written: &str, limit: usize) -> Result<String, Diagnostic> {
        self.claim_as(written, label(written, limit))
    }

    pub fn claim_as(&mut self, written: &str, name: String) -> Result<String, Diagnostic> {
        let kind = self.kind;
        if name.is_empty() {
            let message = format!("the name of the {kind} `{written}` has nothing that Kubernetes allows in a name");
            return Err(Diagnostic::error("invalid-name", message).help("use letters from a to z, digits and `-`"));
        }
        let message = match self.written.insert(name.clone(), written.to_owned()) {
            None => return Ok(name),
            Some(first) if first == written => format!("two {kind}s are named `{written}`"),
            Some(first) => format!("the {kind}s `{first}` and `{written}` would both be named `{name}`"),
        };
        Err(Diagnostic::error("name-clash", message).help("rename one of them"))
    }
}

/// A mapping may name its objects itself, and the second of two would replace the first.
pub(super) fn refuse_twins(manifests: &[Manifest], findings: &mut Findings) {
    let mut seen = HashMap::new();
    for Manifest { node, body } in manifests {
        let key = [&body["kind"], &body["metadata"]["namespace"], &body["metadata"]["name"]].map(|own| own.as_str());
        if let (Some(node), [Some(kind), _, Some(name)]) = (node, key)
            && let Some(first) = seen.insert(key, node)
        {
            let error =
                Diagnostic::error("name-clash", format!("`{first}` and `{node}` both make the {kind} `{name}`"));
            findings.add(element(node), error.help("let the mapping name it after `${@name}`"));
        }
    }
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::{LABEL, PORT_NAME, label, variable};

    #[test]
    fn any_text_gives_a_valid_name_or_none() {
        let valid = Regex::new("^([a-z](-?[a-z0-9])*)?$").unwrap();
        let pieces = ["a", "Z", "7", "-", "_", ".", " ", "é", "😀", "abcdefghijklm"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String = (0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            for limit in [LABEL, PORT_NAME] {
                let name = label(&text, limit);
                assert!(valid.is_match(&name) && name.len() <= limit, "{text:?} gives {name:?}");
                assert_eq!(label(&name, limit), name);
            }
        }
        assert_eq!(["Crème", "Cre\u{300}me"].map(|text| label(text, LABEL)), ["creme"; 2]);
        assert_eq!([variable("connEndpoint"), variable("3-tier.db")], ["CONN_ENDPOINT", "X_3_TIER_DB"]);
    }
}
