//! Field paths as Kubernetes writes them: `spec.ports[0].name`, and `labels[example.com/tier]` for a key with dots.

use std::fmt;

use serde_json::Value as Json;

/// The most steps that a path may have. Each is a level of the value that it makes.
const MAX_STEPS: usize = 64;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Key(String),
    Index(usize),
}

/// It has at least one step. Paths sort so that a field comes before those within it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Path(pub Vec<Step>);

impl Path {
    pub fn parse(text: &str) -> Option<Self> {
        let (mut steps, mut rest) = (Vec::new(), text);
        while !rest.is_empty() || steps.is_empty() {
            let (name, is_bracketed);
            (name, rest, is_bracketed) = match rest.strip_prefix('[') {
                Some(inner) => inner.split_once(']').map(|(name, rest)| (name, rest, true))?,
                None => {
                    let own = if steps.is_empty() { rest } else { rest.strip_prefix('.')? };
                    let (name, rest) = own.split_at(own.find(['.', '[', ']']).unwrap_or(own.len()));
                    (name, rest, false)
                }
            };
            if name.is_empty() || steps.len() == MAX_STEPS {
                return None;
            }
            steps.push(name.parse().ok().filter(|_| is_bracketed).map_or_else(|| Step::Key(name.into()), Step::Index));
        }
        Some(Self(steps))
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None })
    }

    /// What follows `key`, if the path starts with it and goes on.
    pub fn below(&self, key: &str) -> Option<Self> {
        match &self.0[..] {
            [Step::Key(first), rest @ ..] if first == key && !rest.is_empty() => Some(Self(rest.to_vec())),
            _ => None,
        }
    }

    pub fn get<'j>(&self, root: &'j Json) -> Option<&'j Json> {
        let member = |value: &'j Json, step: &Step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        };
        self.0.iter().try_fold(root, member).filter(|value| !value.is_null())
    }

    /// The place at the end of the path, which is null if it is new. There is none if the path leads through a single
    /// value, or more than one entry past the end of a list.
    pub fn make<'j>(&self, root: &'j mut Json) -> Option<&'j mut Json> {
        self.0.iter().try_fold(root, |value, step| match step {
            Step::Key(key) => (value.is_null() || value.is_object()).then(|| &mut value[key]),
            Step::Index(index) => {
                if value.is_null() {
                    *value = Json::Array(Vec::new());
                }
                let items = value.as_array_mut()?;
                if *index == items.len() {
                    items.push(Json::Null);
                }
                items.get_mut(*index)
            }
        })
    }
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(at, step)| match step {
            Step::Key(key) if key.contains('.') => write!(out, "[{key}]"),
            Step::Key(key) => write!(out, "{}{key}", if at == 0 { "" } else { "." }),
            Step::Index(index) => write!(out, "[{index}]"),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::Path;

    #[test]
    fn a_path_reads_back_and_makes_its_way() {
        let (text, mut root) = ("a[0].labels[b.c/d].1", Json::Null);
        let path = Path::parse(text).unwrap();
        *path.make(&mut root).unwrap() = 7.into();
        assert_eq!((path.to_string().as_str(), &root), (text, &json!({"a": [{"labels": {"b.c/d": {"1": 7}}}]})));
        assert!(Path::parse("a[2]").unwrap().make(&mut root).is_none());
        for broken in ["", ".a", "a.", "a..b", "a[", "a[]", "a]", "a[0]b"] {
            assert!(Path::parse(broken).is_none(), "{broken}");
        }
    }
}
