//! A YAML tree that owns its text, to be built or edited and then written.

use super::{Content, Node};

/// A scalar keeps its spelling, so what is copied from a file means the same to every reader of the copy.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tree {
    /// A scalar whose type follows from its spelling: `8080`, `1.10`, `true`.
    Plain(String),
    /// Text, whatever it spells.
    Text(String),
    List(Vec<Tree>),
    /// In the order to be written. TOSCA 2.0 has lists as keys.
    Map(Vec<(Tree, Tree)>),
}

impl Tree {
    pub fn list(items: impl IntoIterator<Item = impl Into<Tree>>) -> Self {
        Tree::List(items.into_iter().map(Into::into).collect())
    }

    pub fn map(entries: impl IntoIterator<Item = (impl Into<Tree>, impl Into<Tree>)>) -> Self {
        Tree::Map(entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    }

    /// The text of any scalar.
    pub fn spelling(&self) -> Option<&str> {
        match self {
            Tree::Plain(text) | Tree::Text(text) => Some(text),
            Tree::List(_) | Tree::Map(_) => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Tree::Plain(text) if text == "null")
    }

    /// The members of a list. Other trees have none.
    pub fn items(&self) -> &[Tree] {
        if let Tree::List(items) = self { items } else { &[] }
    }

    /// The keys and values of a map. Other trees have none.
    pub fn entries(&self) -> &[(Tree, Tree)] {
        if let Tree::Map(entries) = self { entries } else { &[] }
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.entries().iter().position(|(name, _)| name.spelling() == Some(key))
    }

    /// The value under `key`. This searches the whole map.
    pub fn get(&self, key: &str) -> Option<&Tree> {
        Some(&self.entries()[self.position(key)?].1)
    }

    /// The entries, of what is first made an empty map if it is none.
    pub fn entries_mut(&mut self) -> &mut Vec<(Tree, Tree)> {
        match self {
            Tree::Map(entries) => entries,
            _ => {
                *self = Tree::Map(Vec::new());
                self.entries_mut()
            }
        }
    }

    /// The value under `key`, which is first added as an empty map if there is none.
    pub fn entry(&mut self, key: &str) -> &mut Tree {
        let position = self.position(key);
        let entries = self.entries_mut();
        let position = position.unwrap_or_else(|| {
            entries.push((key.into(), Tree::Map(Vec::new())));
            entries.len() - 1
        });
        &mut entries[position].1
    }

    pub fn remove(&mut self, key: &str) -> Option<Tree> {
        let position = self.position(key)?;
        Some(self.entries_mut().remove(position).1)
    }
}

impl From<Node<'_>> for Tree {
    fn from(node: Node<'_>) -> Self {
        match &node.stored().content {
            _ if node.is_null() => Tree::Plain("null".into()),
            Content::Plain(text) => Tree::Plain(text.to_string()),
            Content::Quoted(text) => Tree::Text(text.to_string()),
            Content::List(_) => Tree::list(node.items()),
            Content::Map(_) => Tree::map(node.entries()),
        }
    }
}

impl From<&str> for Tree {
    fn from(text: &str) -> Self {
        Tree::Text(text.to_owned())
    }
}

impl From<String> for Tree {
    fn from(text: String) -> Self {
        Tree::Text(text)
    }
}

impl From<i64> for Tree {
    fn from(number: i64) -> Self {
        Tree::Plain(number.to_string())
    }
}

impl From<bool> for Tree {
    fn from(flag: bool) -> Self {
        Tree::Plain(flag.to_string())
    }
}
