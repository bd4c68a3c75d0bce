//! What a mistake in a rule file is told: its code, line and column, message and hint.

use toscalog::Engine;

use crate::support::{engine, failure, refusal, summary};

#[track_caller]
fn refused(expected: &[(&str, &str)]) {
    for (text, errors) in expected {
        assert_eq!(refusal(text), *errors, "{text}");
    }
}

#[test]
fn an_error_shows_its_file_line_and_source() {
    let errors = Engine::default().load_text("depends(a, b).\nr(X) :- dependz(X, _).").err().unwrap();
    let expected = "\
error[unknown-predicate]: unknown predicate `dependz`
 --> <text>:2:9
  |
2 | r(X) :- dependz(X, _).
  |         ^^^^^^^
  |
  = help: did you mean `depends`?";
    assert_eq!(errors.to_string(), expected);
}

#[test]
fn syntax() {
    refused(&[
        (
            "p(a)",
            "syntax 1:5 expected `,`, `.`, `:-`, `;` or `?`, found the end of the input \
                 | a fact or a rule ends with `.`, a query ends with `?`, and `,` joins conditions",
        ),
        (
            "p(a)\nq(b).",
            "syntax 2:1 expected `,`, `.`, `:-`, `;` or `?`, found `q` \
                 | a fact or a rule ends with `.`, a query ends with `?`, and `,` joins conditions",
        ),
        (
            "p(a.",
            "syntax 1:4 expected `)` or `,`, found `.` \
                 | close each `(`, and put text that is not one word in double quotes",
        ),
        (
            "p(a,).",
            "syntax 1:5 expected a value, found `)` \
                 | a rule looks like `reaches(X, Z) :- reaches(X, Y), depends(Y, Z).`",
        ),
        (
            "p(X) :- .",
            "syntax 1:9 expected a condition, found `.` \
                 | a rule looks like `reaches(X, Z) :- reaches(X, Y), depends(Y, Z).`",
        ),
        (
            "p(X) :- q(X),.",
            "syntax 1:14 expected a condition, found `.` \
                 | a rule looks like `reaches(X, Z) :- reaches(X, Y), depends(Y, Z).`",
        ),
        (
            "p(X) :- q(X) r(X).",
            "syntax 1:14 expected `,`, `.` or `;`, found `r` \
                 | a fact or a rule ends with `.`, a query ends with `?`, and `,` joins conditions",
        ),
        (
            "p(X) :- q(X)?",
            "syntax 1:13 expected `,`, `.` or `;`, found `?` \
                 | a fact or a rule ends with `.`, a query ends with `?`, and `,` joins conditions",
        ),
        (
            "p(a), p(b).",
            "syntax 1:1 a fact or the head of a rule must be a single atom \
                 | end each fact with `.`, and a query with `?`",
        ),
        ("done.", "syntax 1:1 expected an atom or a comparison | a predicate without columns is written `done()`"),
        (
            "p(X) :- q(X), X.",
            "syntax 1:15 expected an atom or a comparison | a condition looks like `depends(X, Y)` or `X < 3`",
        ),
        (
            "p(X) :- forall { q(X) }.",
            "syntax 1:23 expected `,`, `;` or `=>`, found `}` \
                 | a `forall` looks like `forall { needs(N, F) => offers(S, F) }`",
        ),
        (
            "p(N) :- N = count { q(X) }.",
            "syntax 1:26 expected `,` or `:`, found `}` \
                 | an aggregate looks like `N = count { Y : depends(X, Y) }`",
        ),
        (
            "p(N) :- N = avg { X : q(X) }.",
            "syntax 1:17 expected `,`, `.` or `;`, found `{` \
                 | the aggregates are `count`, `sum`, `min`, `max` and `set`",
        ),
        (
            "p(X) :- q(X), 1 < X < 3.",
            "syntax 1:21 expected `,`, `.` or `;`, found `<` \
                 | a fact or a rule ends with `.`, a query ends with `?`, and `,` joins conditions",
        ),
        ("p(007).", "syntax 1:3 the number `007` has a leading zero | if it is text, write `\"007\"`"),
        (
            "p(9223372036854775808).",
            "syntax 1:3 the number `9223372036854775808` does not fit in 64 bits \
                 | if it is text, write `\"9223372036854775808\"`",
        ),
        (
            "p(\"a\\d\").",
            "syntax 1:3 unknown escape `\\d` \
                 | write `\\\\` for a backslash; the other escapes are `\\\"`, `\\n`, `\\r`, `\\t` and `\\u{e9}`",
        ),
        ("p(\"a).", "syntax 1:3 expected `)` or a value, found `\"` | close the text with `\"` on the same line"),
        (
            "p(a). /* open",
            "syntax 1:7 expected a fact, a rule, a query or a directive, found `/` \
                 | close the comment with `*/`",
        ),
        (
            ".dcl p(x)",
            "syntax 1:1 expected a fact, a rule, a query or a directive, found `.` \
                 | the directives are `.decl`, `.input`, `.output` and `.include`",
        ),
        (
            ".decl p",
            "syntax 1:8 expected `(`, found the end of the input \
                 | a declaration looks like `.decl depends(from: text, to: text)`",
        ),
        (
            ".include more.dl",
            "syntax 1:10 expected quoted text, found `more` \
                 | write `.include \"more.dl\"`, `.input name \"file.csv\"` or `.output name`",
        ),
        (
            "p(é, .\nq(1).\nr(]).",
            "syntax 1:6 expected a value, found `.` \
                 | a rule looks like `reaches(X, Z) :- reaches(X, Y), depends(Y, Z).`\n\
                 syntax 3:3 expected `)` or a value, found `]` \
                 | close each `(`, and put text that is not one word in double quotes",
        ),
    ]);
}

#[test]
fn habits_from_other_languages() {
    refused(&[
        (
            "p('a').",
            "syntax 1:3 expected `)` or a value, found `'` \
                 | write text in straight double quotes: \"like this\"",
        ),
        ("p(X) :- q(X), !r(X).", "syntax 1:15 expected a condition, found `!` | write negation as `not`"),
        ("p(X) :- q(X), \\+ r(X).", "syntax 1:15 expected a condition, found `\\` | write negation as `not`"),
        ("p(X) :- q(X), X == 1.", "syntax 1:18 expected a value, found `=` | write equality as `=`"),
        ("p(X) :- q(X), X <> 1.", "syntax 1:18 expected a value, found `>` | write inequality as `!=`"),
        ("p(X) :- q(X), X \\= 1.", "syntax 1:17 expected `,`, `.` or `;`, found `\\` | write inequality as `!=`"),
        ("p(X) :- q(X), X =< 1.", "syntax 1:18 expected a value, found `<` | write \"at most\" as `<=`"),
        ("p(X) :- q(X) & r(X).", "syntax 1:14 expected `,`, `.` or `;`, found `&` | `,` means and"),
        (
            "p(X) :- q(X) and r(X).",
            "syntax 1:14 expected `,`, `.` or `;`, found `and` \
                 | a fact or a rule ends with `.`, a query ends with `?`, and `,` joins conditions",
        ),
        ("p(X) <- q(X).", "syntax 1:1 this is no rule | write `:-` between the head and the body"),
        (
            "q(1). p(Y) :- q(X), Y = X % 2.",
            "syntax 1:31 expected `,`, `.` or `;`, found the end of the input \
                 | `%` starts a comment; write a remainder as `mod`",
        ),
        (
            "Parent(a, b).",
            "syntax 1:7 expected `,`, `.`, `:-`, `;` or `?`, found `(` \
                 | a predicate's name starts with a lower-case letter",
        ),
        (
            "# comment",
            "syntax 1:1 expected a fact, a rule, a query or a directive, found `#` \
                 | a comment starts with `//` or `%`",
        ),
        (
            "?- p(X).",
            "syntax 1:1 expected a fact, a rule, a query or a directive, found `?` \
                 | the question mark comes last: `reaches(web, X)?`",
        ),
        (
            "p(tosca.nodes.Root).",
            "syntax 1:8 expected `)` or `,`, found `.` | put a name with dots or colons in double quotes",
        ),
        (
            "p(db-1).",
            "evaluation 1:3 `-` needs a number, but got the text `db` \
                 | text such as `\"db-1\"` needs double quotes",
        ),
        (
            "p(1.2.3).",
            "syntax 1:6 expected `)` or `,`, found `.` \
                 | close each `(`, and put text that is not one word in double quotes",
        ),
        (
            "p(4 GB).",
            "syntax 1:5 expected `)` or `,`, found `GB` \
                 | close each `(`, and put text that is not one word in double quotes",
        ),
        (
            ".decl p(x: symbol)",
            "unknown-column-type 1:12 unknown type `symbol` | the types are text, int, float, bool, set and any",
        ),
    ]);
}

#[test]
fn names_and_arities() {
    refused(&[
        (
            "p(X) :- missing(X).",
            "unknown-predicate 1:9 unknown predicate `missing` \
                 | give `missing` a fact or a rule, or declare it with `.decl missing(...)`",
        ),
        ("edge(1). .output egde", "unknown-predicate 1:18 unknown predicate `egde` | did you mean `edge`?"),
        (
            "p(1).\np(1, 2).",
            "wrong-arity 2:1 `p` has 1 column, not 2 \
                 | a predicate has one number of columns; in a body, write `_` for each column to ignore",
        ),
        (
            ".decl p(a, b: int)\np(X)?",
            "wrong-arity 2:1 `p` has 2 columns, not 1 | it is declared as `p(a: any, b: int)`",
        ),
        (".decl p(a)\n.decl p(b)", "declared-twice 2:7 `p` is declared twice | keep one `.decl`"),
        (".decl p(a)\n.decl p(a, b)", "declared-twice 2:7 `p` is declared twice | keep one `.decl`"),
        ("X = lenght(a)?", "unknown-function 1:5 unknown function `lenght` | did you mean `length`?"),
        (
            "p(1). X = p(1)?",
            "unknown-function 1:11 unknown function `p` \
                 | a predicate cannot stand inside an expression; docs/language.md lists the functions",
        ),
        (
            "length(a, N)?",
            "unknown-predicate 1:1 unknown predicate `length` | `length` is a function: write `X = length(...)`",
        ),
        ("starts_wiht(a, b)?", "unknown-predicate 1:1 unknown predicate `starts_wiht` | did you mean `starts_with`?"),
        ("X = substring(a)?", "wrong-arity 1:5 the function `substring` takes 2 to 3 arguments, not 1"),
        ("X = 1 / 0?", "evaluation 1:5 division by zero in `1 / 0`"),
        (
            "a(X) :- first(X).\nc(X) :- second(X).",
            "unknown-predicate 1:9 unknown predicate `first` \
                 | give `first` a fact or a rule, or declare it with `.decl first(...)`\n\
                 unknown-predicate 2:9 unknown predicate `second` \
                 | give `second` a fact or a rule, or declare it with `.decl second(...)`",
        ),
    ]);
}

#[test]
fn unsafe_variables() {
    refused(&[
        (
            "p(Server).",
            "unbound-variable 1:3 variable `Server` is unbound: nothing gives it a value \
                 | a word that starts with a capital is a variable; for text write `\"Server\"`",
        ),
        (
            "p(_).",
            "unbound-variable 1:3 variable `_` is unbound: nothing gives it a value \
                 | `_` can only stand for a column of an atom in a body",
        ),
        (
            "q(1). p(X, Y) :- q(X).",
            "unbound-variable 1:12 variable `Y` is unbound: nothing gives it a value \
                 | make `Y` a whole argument of an atom in the body, or write `Y = ...`",
        ),
        (
            "q(1). p(X) :- not q(X).",
            "unbound-variable 1:9 variable `X` is unbound: nothing gives it a value \
                 | `not` gives no values: use `X` in an atom outside it, or write `_` for any value",
        ),
        (
            "q(1). p(N) :- N = count { Y : q(Y) ; q(1) }.",
            "unbound-variable 1:27 variable `Y` is unbound: nothing gives it a value \
                 | every alternative of a `;` must give `Y` a value",
        ),
        (
            "q(1). p(X) :- q(X), X < Y.",
            "unbound-variable 1:25 variable `Y` is unbound: nothing gives it a value \
                 | make `Y` a whole argument of an atom in the body, or write `Y = ...`",
        ),
        (
            "q(1). p(X) :- q(X + 1).",
            "unbound-variable 1:9 variable `X` is unbound: nothing gives it a value \
                 | make `X` a whole argument of an atom in the body, or write `X = ...`",
        ),
        (
            "q(1). p(X) :- X = Y, Y = X.",
            "unbound-variable 1:9 variable `X` is unbound: nothing gives it a value \
                 | make `X` a whole argument of an atom in the body, or write `X = ...`",
        ),
        (
            "q(1). p(X) :- q(X) ; q(1).",
            "unbound-variable 1:9 variable `X` is unbound: nothing gives it a value \
                 | every alternative of a `;` must give `X` a value",
        ),
        (
            "q(1). p(X) :- q(X), not (q(Y), Y > X).",
            "unbound-variable 1:28 variable `Y` is unbound: nothing gives it a value \
                 | `not` gives no values: use `Y` in an atom outside it, or name the group with its own rule",
        ),
        (
            "q(1, 2). p(X, N) :- N = count { Y : q(X, Y) }.",
            "unbound-variable 1:12 variable `X` is unbound: nothing gives it a value \
                 | `X` also stands outside the braces, so it must get its values from an atom there",
        ),
        (
            "q(1). p(N) :- N = count { Y : q(_) }.",
            "unbound-variable 1:27 variable `Y` is unbound: nothing gives it a value \
                 | make `Y` a whole argument of an atom in the body, or write `Y = ...`",
        ),
        (
            "q(1). p(N) :- N = count { _ : q(_) }.",
            "unbound-variable 1:27 variable `_` is unbound: nothing gives it a value \
                 | `_` can only stand for a column of an atom in a body",
        ),
        (
            "q(1). p(N) :- N = count { Y : q(Y), Y < N }.",
            "unbound-variable 1:9 variable `N` is unbound: nothing gives it a value \
                 | `N` also stands outside the braces, so it must get its values from an atom there",
        ),
        (
            "q(1, 2). p(S) :- forall { q(1, F) => q(S, F) }.",
            "unbound-variable 1:12 variable `S` is unbound: nothing gives it a value \
                 | `S` also stands outside the braces, so it must get its values from an atom there",
        ),
        (
            "q(1). p() :- forall { q(X) => X < Y }.",
            "unbound-variable 1:35 variable `Y` is unbound: nothing gives it a value \
                 | make `Y` a whole argument of an atom in the body, or write `Y = ...`",
        ),
        (
            "q(1). p() :- forall { q(X) ; q(1) => q(X) }.",
            "unbound-variable 1:25 variable `X` is unbound: nothing gives it a value \
                 | every alternative of a `;` must give `X` a value",
        ),
    ]);
}

#[test]
fn declared_types() {
    refused(&[
        (
            ".decl p(n: int)\np(one).",
            "type-mismatch 2:1 column `n` of `p` is declared `int`, but gets the text `one` \
                 | change the value, or declare the column `any`",
        ),
        (
            ".decl p(name: text)\np(X), p(1.10)?",
            "type-mismatch 2:9 column `name` of `p` is declared `text`, but gets the float `1.1` \
                 | text that looks like a number or a boolean goes in double quotes; `to_text` converts",
        ),
        (
            ".decl p(n: int) .decl q(name: text)\nr(X) :- p(X), q(X).",
            "type-mismatch 2:15 column `name` of `q` is declared `text`, but gets `X`, which is `int` \
                 | convert it with `to_text`, `to_int` or `to_float`",
        ),
        (
            ".decl p(n: int) .decl q(name: text)\nq(X) :- p(X).",
            "type-mismatch 2:1 column `name` of `q` is declared `text`, but gets `X`, which is `int` \
                 | convert it with `to_text`, `to_int` or `to_float`",
        ),
        (
            ".decl p(n: int) .decl q(name: text)\nr(N) :- N = count { X : p(X), q(X) }.",
            "type-mismatch 2:31 column `name` of `q` is declared `text`, but gets `X`, which is `int` \
                 | convert it with `to_text`, `to_int` or `to_float`",
        ),
        (
            ".decl p(n: int) .decl q(name: text)\nr() :- forall { p(X) => q(X) }.",
            "type-mismatch 2:25 column `name` of `q` is declared `text`, but gets `X`, which is `int` \
                 | convert it with `to_text`, `to_int` or `to_float`",
        ),
    ]);
    let derived = failure(engine(".decl p(n: int) q(a).\np(X) :- q(X).").query("p(X)"));
    assert_eq!(
        derived,
        "type-mismatch 2:1 column `n` of `p` is declared `int`, but gets the text `a` \
                 | change the value, or declare the column `any`"
    );
}

#[test]
fn cycles_that_are_not_monotone() {
    refused(&[
        (
            "n(1). p(X) :- n(X), not p(X).",
            "unstratified 1:25 `p` depends on itself through negation: p -> p \
                 | break the cycle: derive what is tested in a predicate that does not depend on the result",
        ),
        (
            "n(1). a(X) :- n(X), not b(X).\nb(X) :- c(X). c(X) :- a(X). c(2).",
            "unstratified 1:25 `a` depends on itself through negation: a -> b -> c -> a \
                 | break the cycle: derive what is tested in a predicate that does not depend on the result",
        ),
        (
            "p(N) :- N = count { X : p(X) }.",
            "unstratified 1:25 `p` depends on itself through an aggregate: p -> p \
                 | break the cycle: derive what is tested in a predicate that does not depend on the result",
        ),
        (
            "n(1). p(X) :- n(X), forall { p(Y) => n(Y) }.",
            "unstratified 1:30 `p` depends on itself through the left side of `forall`: p -> p \
                 | break the cycle: derive what is tested in a predicate that does not depend on the result",
        ),
        (
            "n(1). p(X) :- n(X), forall { n(Y) => not p(Y) }.",
            "unstratified 1:42 `p` depends on itself through negation: p -> p \
                 | break the cycle: derive what is tested in a predicate that does not depend on the result",
        ),
        (
            "n(1). m(X, a) :- n(X), not m(X, _).",
            "unstratified 1:28 `m` depends on itself through negation: m -> m \
                 | break the cycle: derive what is tested in a predicate that does not depend on the result",
        ),
    ]);
}

#[test]
fn a_variable_used_once_gets_a_warning() {
    let script = Engine::default().load_text("q(1, 2).\np(X) :- q(X, Y), q(_Z, _).\nq(A, B)?").unwrap();
    assert_eq!(
        summary(&script.warnings),
        "singleton-variable 2:14 variable `Y` is used only once \
                 | write `_` for any value, or `\"Y\"` for text"
    );
}

#[test]
fn a_query_must_be_one_query() {
    let mut engine = engine("p(1).");
    assert_eq!(failure(engine.query("p(1).")), "syntax 1:1 this is not a query | end a query with `?`");
    assert_eq!(
        failure(engine.query("p(X)? p(Y)?")),
        "syntax 1:7 expected one statement, found more | facts and rules go in a `.dl` file"
    );
    assert_eq!(failure(engine.query(" ")), "syntax - the text is empty");
    assert_eq!(
        failure(engine.query("p(X")),
        "syntax 1:4 expected `)` or `,`, found the end of the input \
                 | close each `(`, and put text that is not one word in double quotes"
    );
}
