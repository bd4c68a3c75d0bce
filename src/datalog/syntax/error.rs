//! Words for a syntax error: what was expected, what was found, and the likely slip.

use pest::error::ErrorVariant;

use super::grammar::Rule;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

/// The error at byte `at` of `text`, in the statement that begins at `start`.
pub(super) fn syntax_error(
    file: FileId,
    text: &str,
    start: usize,
    at: usize,
    variant: &ErrorVariant<Rule>,
) -> Diagnostic {
    let ErrorVariant::ParsingError { positives, .. } = variant else {
        return too_deep(Span::new(file, start..start + 1));
    };
    let (before, rest) = (text[start.min(at)..at].trim_end(), &text[at..]);
    let expected =
        if before.is_empty() { "a fact, a rule, a query or a directive".to_owned() } else { list(positives) };
    let token = first_token(rest);
    let (found, range) = match token {
        "" => ("the end of the input".to_owned(), start + before.len()..start + before.len()),
        _ => (format!("`{token}`"), at..at + token.len()),
    };
    let error = Diagnostic::error("syntax", format!("expected {expected}, found {found}")).at(Span::new(file, range));
    let may_end = positives.contains(&Rule::dot);
    error.help(match likely_slip(before, rest) {
        Some(slip) => slip,
        None if before.starts_with(".decl") => "a declaration looks like `.decl depends(from: text, to: text)`",
        None if before.starts_with('.') => "write `.include \"more.dl\"`, `.input name \"file.csv\"` or `.output name`",
        None if positives.contains(&Rule::implies) => "a `forall` looks like `forall { needs(N, F) => offers(S, F) }`",
        None if positives.contains(&Rule::colon) => "an aggregate looks like `N = count { Y : depends(X, Y) }`",
        None if may_end => "a fact or a rule ends with `.`, a query ends with `?`, and `,` joins conditions",
        None if positives.contains(&Rule::close) => {
            "close each `(`, and put text that is not one word in double quotes"
        }
        None => "a rule looks like `reaches(X, Z) :- reaches(X, Y), depends(Y, Z).`",
    })
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error("too-complex", "this is nested too deeply").at(span).help("name a part of it with its own rule")
}

fn first_token(rest: &str) -> &str {
    let word = rest.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(rest.len());
    &rest[..rest.ceil_char_boundary(word.clamp(1, 40))]
}

fn list(rules: &[Rule]) -> String {
    let mut names: Vec<&str> = rules.iter().map(|&rule| describe(rule)).collect();
    names.sort_unstable();
    names.dedup();
    if names.contains(&"a value") {
        names.retain(|&name| name != "a name" && name != "quoted text");
    }
    if names.contains(&"a condition") {
        names.retain(|&name| name != "a name");
    }
    // An operator may follow nearly anything, so naming it hides the likelier mark.
    if names.len() > 1 {
        names.retain(|&name| name != "an operator");
    }
    match names.split_last() {
        Some((last, [])) => (*last).to_owned(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
        None => "something else".to_owned(),
    }
}

fn describe(rule: Rule) -> &'static str {
    match rule {
        Rule::open => "`(`",
        Rule::close => "`)`",
        Rule::close_brace => "`}`",
        Rule::comma => "`,`",
        Rule::semicolon => "`;`",
        Rule::colon => "`:`",
        Rule::dot => "`.`",
        Rule::question => "`?`",
        Rule::turnstile => "`:-`",
        Rule::implies => "`=>`",
        Rule::operator | Rule::comparator => "an operator",
        Rule::word | Rule::column => "a name",
        Rule::string => "quoted text",
        Rule::body | Rule::conjunction | Rule::literal | Rule::flat_atom | Rule::not | Rule::keyword_forall => {
            "a condition"
        }
        _ => "a value",
    }
}

/// The fix for a habit from another language, or for what a word processor does to quotes.
fn likely_slip(before: &str, rest: &str) -> Option<&'static str> {
    let after_word = before.ends_with(|last: char| last.is_alphanumeric());
    let word_follows = rest.chars().nth(1).is_some_and(char::is_alphabetic);
    let Some(next) = rest.chars().next() else { return remainder_slip(before) };
    Some(match next {
        '/' if rest.starts_with("/*") => "close the comment with `*/`",
        '*' if before.ends_with('/') => "close the comment with `*/`",
        '\\' | '~' if rest[1..].starts_with('=') => "write inequality as `!=`",
        '<' if before.ends_with('=') => "write \"at most\" as `<=`",
        '{' if after_word => "the aggregates are `count`, `sum`, `min`, `max` and `set`",
        '\'' | '`' | '“' | '”' | '‘' | '’' => "write text in straight double quotes: \"like this\"",
        '"' if !rest[1..].lines().next().unwrap_or("").contains('"') => "close the text with `\"` on the same line",
        '!' | '\\' | '~' if !rest[1..].starts_with('=') => "write negation as `not`",
        '=' if before.ends_with('=') => "write equality as `=`",
        '>' if before.ends_with('<') => "write inequality as `!=`",
        '(' if after_word => "a predicate's name starts with a lower-case letter",
        '.' if before.is_empty() => "the directives are `.decl`, `.input`, `.output` and `.include`",
        '.' | ':' if after_word && word_follows => "put a name with dots or colons in double quotes",
        '#' => "a comment starts with `//` or `%`",
        '?' if before.is_empty() => "the question mark comes last: `reaches(web, X)?`",
        '&' => "`,` means and",
        '|' => "`;` means or",
        _ => return remainder_slip(before),
    })
}

/// `X % 2.` turns the rest of its line into a comment, so the error shows only after that.
fn remainder_slip(before: &str) -> Option<&'static str> {
    let (code, comment) = before.lines().next_back()?.split_once('%')?;
    let after_value = code.trim_end().ends_with(char::is_alphanumeric) && !code.contains('"');
    (after_value && comment.ends_with(['.', '?', ','])).then_some("`%` starts a comment; write a remainder as `mod`")
}
