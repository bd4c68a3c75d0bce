//! Reads and edits trees as leniently as the loader reads files, and finds the calls in them.

use crate::document::Tree;

pub(super) trait Edit {
    fn is_blank(&self) -> bool;
    /// The value under `key`, unless that is null or empty.
    fn child(&self, key: &str) -> Option<&Tree>;
    fn child_mut(&mut self, key: &str) -> Option<&mut Tree>;
    /// The text of the scalar under `key`.
    fn word(&self, key: &str) -> Option<&str>;
    /// The members of a list. A lone value stands for a list of one.
    fn one_or_more(&self) -> &[Tree];
    fn one_or_more_mut(&mut self) -> &mut [Tree];
    /// The entries of a map, or of a list of maps.
    fn pairs(&self) -> Vec<&(Tree, Tree)>;
    fn pairs_mut(&mut self) -> Vec<&mut (Tree, Tree)>;
    /// Adds to the list under `key`.
    fn append(&mut self, key: &str, items: impl IntoIterator<Item = Tree>);
}

impl Edit for Tree {
    fn is_blank(&self) -> bool {
        match self {
            Tree::Plain(_) | Tree::Text(_) => self.is_null(),
            Tree::List(items) => items.is_empty(),
            Tree::Map(entries) => entries.is_empty(),
        }
    }

    fn child(&self, key: &str) -> Option<&Tree> {
        self.get(key).filter(|value| !value.is_blank())
    }

    fn child_mut(&mut self, key: &str) -> Option<&mut Tree> {
        self.child(key)?;
        Some(self.entry(key))
    }

    fn word(&self, key: &str) -> Option<&str> {
        self.child(key)?.spelling()
    }

    fn one_or_more(&self) -> &[Tree] {
        if let Tree::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    fn one_or_more_mut(&mut self) -> &mut [Tree] {
        if let Tree::List(items) = self { items } else { std::slice::from_mut(self) }
    }

    fn pairs(&self) -> Vec<&(Tree, Tree)> {
        self.one_or_more().iter().flat_map(Tree::entries).collect()
    }

    fn pairs_mut(&mut self) -> Vec<&mut (Tree, Tree)> {
        self.one_or_more_mut()
            .iter_mut()
            .filter(|map| matches!(map, Tree::Map(_)))
            .flat_map(Tree::entries_mut)
            .collect()
    }

    fn append(&mut self, key: &str, items: impl IntoIterator<Item = Tree>) {
        let earlier = self.child(key).map_or(&[][..], Tree::one_or_more).to_vec();
        *self.entry(key) = Tree::list(earlier.into_iter().chain(items));
    }
}

/// The text of a scalar, or "".
pub(super) fn name(tree: &Tree) -> &str {
    tree.spelling().unwrap_or_default()
}

pub(super) fn empty_map() -> Tree {
    Tree::Map(Vec::new())
}

/// The functions whose first argument names a template, or is a keyword that stands for one.
pub(super) const PATH_FUNCTIONS: [&str; 4] = ["get_property", "get_attribute", "get_artifact", "get_operation_output"];

/// Is shown a call's function and arguments, and may give what is to stand in its place.
type Replacer<'r, E> = &'r mut dyn FnMut(&str, &[Tree]) -> Result<Option<Tree>, E>;

/// How a version of TOSCA writes a call.
#[derive(Clone, Copy)]
pub(super) struct Syntax {
    pub is_version_2: bool,
}

impl Syntax {
    /// The function and the arguments of what has the shape of a call.
    pub fn call(self, tree: &Tree) -> Option<(&str, &[Tree])> {
        let [(key, arguments)] = tree.entries() else { return None };
        let function = match self.is_version_2 {
            true => key.spelling()?.strip_prefix('$').filter(|function| !function.starts_with('$'))?,
            false => key.spelling().filter(|function| crate::tosca::FUNCTIONS.contains(function))?,
        };
        Some((function, arguments.one_or_more()))
    }

    /// The input that the value reads as a whole.
    pub fn input(self, tree: &Tree) -> Option<&str> {
        if let ("get_input", [input]) = self.call(tree)? { input.spelling() } else { None }
    }

    pub fn make(self, function: &str, mut arguments: Vec<Tree>) -> Tree {
        let key = if self.is_version_2 { format!("${function}") } else { function.to_owned() };
        let is_bare = function == "get_input" && arguments.len() == 1;
        Tree::map([(key, if is_bare { arguments.remove(0) } else { Tree::List(arguments) })])
    }

    /// Offers each call to `replace`, innermost first. What that returns is not searched again.
    pub fn rewrite<E>(self, tree: &mut Tree, replace: Replacer<'_, E>) -> Result<(), E> {
        match tree {
            Tree::List(items) => items.iter_mut().try_for_each(|item| self.rewrite(item, replace))?,
            Tree::Map(entries) => entries.iter_mut().try_for_each(|(_, value)| self.rewrite(value, replace))?,
            Tree::Plain(_) | Tree::Text(_) => {}
        }
        if let Some((function, arguments)) = self.call(tree)
            && let Some(replacement) = replace(function, arguments)?
        {
            *tree = replacement;
        }
        Ok(())
    }

    /// The part of a value that a path of keys and indexes leads to, or a call that reads it.
    pub fn part(self, value: &Tree, path: &[Tree]) -> Option<Tree> {
        let Some((step, rest)) = path.split_first() else { return Some(value.clone()) };
        match self.call(value) {
            Some((function @ ("get_input" | "get_property" | "get_attribute"), arguments)) => {
                Some(self.make(function, [arguments, path].concat()))
            }
            Some(_) => None,
            None => {
                let step = step.spelling()?;
                self.part(value.get(step).or_else(|| value.items().get(step.parse::<usize>().ok()?))?, rest)
            }
        }
    }
}
