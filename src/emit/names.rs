//! Names for what a document gains, which must differ from those that it has.

use hashbrown::HashSet;

/// The names that are taken.
#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    pub fn besides<'a>(taken: impl IntoIterator<Item = &'a str>) -> Self {
        Self(taken.into_iter().map(str::to_owned).collect())
    }

    /// Takes `wish`, or else the first of `wish_2`, `wish_3` and so on that is free.
    pub fn fresh(&mut self, wish: &str) -> String {
        let numbered = (2..u64::MAX).map(|number| format!("{wish}_{number}"));
        let mut names = std::iter::once(wish.to_owned()).chain(numbered);
        names.find(|name| self.0.insert(name.clone())).expect("there are more numbers than names")
    }
}
