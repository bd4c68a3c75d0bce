//! What `:help`, the hints and Tab know of the language itself: its functions, its keywords and its directives.

pub(super) struct Builtin {
    /// How it is written. This starts with its name, or with the variables before that.
    pub form: &'static str,
    pub doc: &'static str,
}

impl Builtin {
    pub fn name(&self) -> &'static str {
        let mut words = self.form.split(['(', ' ']);
        words.find(|word| !word.starts_with(char::is_uppercase)).unwrap_or(self.form)
    }

    /// The names of its arguments, if it is called like a function.
    pub fn arguments(&self) -> Option<Vec<&'static str>> {
        Some(self.form.strip_prefix(self.name())?.strip_prefix('(')?.strip_suffix(')')?.split(", ").collect())
    }
}

macro_rules! builtins {
    ($($form:literal $doc:literal)*) => { &[$(Builtin { form: $form, doc: $doc }),*] };
}

pub(super) const FUNCTIONS: &[Builtin] = builtins! {
    "abs(number)" "The number without its sign."
    "min(a, b)" "The lesser of two values."
    "max(a, b)" "The greater of two values."
    "concat(value, ...)" "The values, joined as text."
    "length(text)" "The number of characters."
    "substring(text, start, length?)" "Part of the text, counted in characters from 0."
    "lower(text)" "The text in lower case."
    "upper(text)" "The text in upper case."
    "trim(text)" "The text without white space at its ends."
    "replace(text, from, to)" "The text with each `from` replaced."
    "regex_replace(text, pattern, to)" "The text with each match replaced. `$1` is the first group."
    "to_text(value)" "The value as text."
    "to_int(value)" "A number or a text as an integer. A fraction is cut off."
    "to_float(value)" "A number or a text as a float."
    "union(a, b)" "The members of either set."
    "intersection(a, b)" "The members of both sets."
    "difference(a, b)" "The members of the first set that the second lacks."
    "size(set)" "The number of members."
    "bytes(size)" "A size such as \"4 GB\", in bytes."
    "seconds(duration)" "A duration such as \"2 h\", in seconds."
    "hertz(frequency)" "A frequency such as \"2.4 GHz\", in hertz."
    "bits_per_second(bitrate)" "A bitrate such as \"8 Kbps\", in bits per second."
    "version(version)" "A value by which versions such as \"1.10\" compare."
};

/// These may stand alone as a condition.
pub(super) const TESTS: &[Builtin] = builtins! {
    "contains(text, part)" "Whether the part occurs in the text."
    "starts_with(text, prefix)" "Whether the text starts so."
    "ends_with(text, suffix)" "Whether the text ends so."
    "regex(text, pattern)" "Whether the pattern occurs in the text. Anchor it with ^ and $."
    "subset(a, b)" "Whether each member of the first set is in the second."
    "is_text(value)" "Whether it is text."
    "is_int(value)" "Whether it is an integer."
    "is_float(value)" "Whether it is a float."
    "is_number(value)" "Whether it is an integer or a float."
    "is_bool(value)" "Whether it is true or false."
    "is_set(value)" "Whether it is a set."
    "is_size(value)" "Whether `bytes` accepts it."
    "is_duration(value)" "Whether `seconds` accepts it."
    "is_frequency(value)" "Whether `hertz` accepts it."
    "is_bitrate(value)" "Whether `bits_per_second` accepts it."
    "is_version(value)" "Whether `version` accepts it."
};

pub(super) const AGGREGATES: &[Builtin] = builtins! {
    "count { X : body }" "The number of distinct X for which the body holds."
    "sum { N, X : body }" "The sum of N over the distinct pairs; X keeps equal numbers apart."
    "min { X : body }" "The least X. Over nothing, there is no row."
    "max { X : body }" "The greatest X. Over nothing, there is no row."
    "set { X : body }" "The set of all X."
};

pub(super) const CONDITIONS: &[Builtin] = builtins! {
    "not condition" "The condition has no solution."
    "forall { a => b }" "Every solution of a extends to one of b."
};

pub(super) const OPERATORS: &[Builtin] = builtins! {
    "X in S" "X is a member of the set. This also binds X to each member."
    "A mod B" "The remainder, with the sign of A."
};

pub(super) const DIRECTIVES: &[Builtin] = builtins! {
    ".decl name(column: type, ...)" "Names the columns. Types: text, int, float, bool, set, any."
    ".include \"more.dl\"" "Reads a rule file."
    ".input name \"file.csv\"" "Reads facts. Without a file, it reads name.facts."
    ".output name" "Prints every row, or writes name.csv to the -D folder."
};

pub(super) const GROUPS: [(&str, &[Builtin]); 6] = [
    ("Functions", FUNCTIONS),
    ("Tests", TESTS),
    ("Aggregates", AGGREGATES),
    ("Conditions", CONDITIONS),
    ("Operators", OPERATORS),
    ("Directives", DIRECTIVES),
];

pub(super) fn all() -> impl Iterator<Item = &'static Builtin> {
    GROUPS.into_iter().flat_map(|(_, group)| group)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::{Builtin, FUNCTIONS, TESTS};
    use crate::catalog::Catalog;

    #[test]
    fn the_functions_described_are_those_that_exist() {
        let mut catalog = Catalog::builder().load().unwrap();
        let public = catalog.engine().function_names().filter(|&name| !name.starts_with("tosca_") && name != "mod");
        let described = FUNCTIONS.iter().chain(TESTS).map(Builtin::name);
        assert_eq!(public.collect::<BTreeSet<_>>(), described.collect());
    }
}
