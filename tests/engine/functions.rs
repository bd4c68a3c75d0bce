//! Every operator and function, with the values for which it has no result.

use toscalog::{Engine, Value};

use crate::support::{ask, check, engine, failure};

#[track_caller]
fn values(expected: &[(&str, &str)]) {
    for (expression, value) in expected {
        check("", &[(&format!("X = {expression}"), value)]);
    }
}

#[test]
fn arithmetic() {
    values(&[
        ("1 + 2 * 3", "7"),
        ("(1 + 2) * 3", "9"),
        ("10 - 3 - 2", "5"),
        ("10 -3", "7"),
        ("2 * 7 mod 4", "2"),
        ("-7 / 2", "-3"),
        ("-7 mod 2", "-1"),
        ("7 mod -2", "1"),
        ("-9223372036854775808 mod -1", "0"),
        ("7 / 2.0", "3.5"),
        ("7.5 mod 2", "1.5"),
        ("-(1 + 2) - -1", "-2"),
        ("abs(-3) + abs(-0.5)", "3.5"),
        ("min(2, 3) * max(2, 3)", "6"),
        ("max(a, b)", "b"),
    ]);
}

#[test]
fn comparisons() {
    let holding = "1 < 1.5, 1 <= 1.0, 1 >= 1.0, 1 != 1.0, 1 != \"1\", \"Z\" < a, false < true, 10 > 9, \"10\" < \"9\",
        9007199254740993 > 9007199254740992.0, {1, 2} = {2, 1}, 1 in {1}, 1.0 not in {1}";
    check("", &[(holding, "yes"), ("1 = 1.0", ""), ("2 < 2", ""), ("2 > 2", ""), ("a in {}", "")]);
}

#[test]
fn text() {
    values(&[
        ("concat(a, 1, 2.5, true, {b})", r#""a12.5true{b}""#),
        ("length(\"né\")", "2"),
        ("substring(\"héllo\", 2)", "llo"),
        ("substring(\"héllo\", 1, 2)", r#""él""#),
        ("substring(abc, 9, 9)", r#""""#),
        ("lower(\"ÉA\")", r#""éa""#),
        ("upper(ab)", r#""AB""#),
        ("trim(\" a\\t\")", "a"),
        ("replace(banana, an, o)", "booa"),
        (r#"regex_replace("a-1 b-2", "(.)-(\\d)", "$2$1")"#, r#""1a 2b""#),
        ("to_text(12)", r#""12""#),
        ("to_int(\"-12\") + to_int(2.9) + to_int(-2.9) + to_int(1)", "-11"),
        ("to_float(\"2.5\") + to_float(1)", "3.5"),
    ]);
}

#[test]
fn sets() {
    values(&[
        ("union({a}, {b, a})", "{a, b}"),
        ("intersection({a, c}, {b, a})", "{a}"),
        ("difference({a, c}, {b, a})", "{c}"),
        ("size({1, 1.0, 2 - 1})", "2"),
    ]);
    check("s({1, {2}}). s({}).", &[("s(_S), X in _S", "1 {2}"), ("X in {1, 2}, Y = {X, 2}", "1,{1, 2} 2,{2}")]);
}

#[test]
fn tests_stand_alone_or_give_a_boolean() {
    check(
        "v(abc). v(1). v(2.5). v(true). v({1}).",
        &[
            ("v(X), is_text(X)", "abc"),
            ("v(X), is_int(X)", "1"),
            ("v(X), is_float(X)", "2.5"),
            ("v(X), is_number(X)", "1 2.5"),
            ("v(X), is_bool(X)", "true"),
            ("v(X), is_set(X), subset(X, {1, 2}), not subset(X, {2})", "{1}"),
            ("A = contains(abc, b), B = contains(b, abc)", "true,false"),
            ("A = starts_with(abc, ab), B = starts_with(abc, bc)", "true,false"),
            ("A = ends_with(abc, bc), B = ends_with(abc, ab)", "true,false"),
            (r#"A = regex(abc, "b."), B = regex(abc, "^b")"#, "true,false"),
        ],
    );
}

#[test]
fn a_predicate_takes_the_name_of_a_test() {
    check("contains(box, ball).", &[("contains(X, Y)", "box,ball"), ("X = contains(box, o)", "true")]);
}

#[test]
fn what_has_no_value_is_an_error_that_names_the_rule() {
    for (value, expression, message) in [
        ("0", "1 / X", "division by zero in `1 / 0`"),
        ("0.0", "1 mod X", "division by zero in `1 mod 0.0`"),
        ("9223372036854775807", "X + 1", "overflow in `9223372036854775807 + 1`"),
        ("-9223372036854775808", "X / -1", "overflow in `-9223372036854775808 / -1`"),
        ("-9223372036854775808", "abs(X)", "overflow in `abs(-9223372036854775808)`"),
        ("1e308", "X * 10", "overflow in `1e308 * 10`"),
        ("9223372036854775807", "sum { Z : Z in {X, 1} }", "overflow in `sum`"),
        ("a", "X * 2", "`*` needs a number, but got the text `a`"),
        ("a", "sum { X : v(_) }", "`sum` needs numbers, but got the text `a`"),
        ("a", "min(1, X)", "cannot compare the text `a` with the integer `1`"),
        ("1", "length(X)", "`length` needs text, but got the integer `1`"),
        ("-1", "substring(a, X)", "`substring` needs an integer of 0 or more, but got the integer `-1`"),
        ("true", "size(X)", "`size` needs a set, but got the boolean `true`"),
        ("\"(\"", "regex(a, X)", "`(` is no regular expression: unclosed group"),
        ("nan", "to_float(X)", "`to_float` needs a number, or text that spells one, but got the text `nan`"),
    ] {
        let mut engine = engine(&format!("v({value}).\nr(Y) :- v(X),\nY = {expression}."));
        let column = if expression.starts_with("sum") { 5 } else { 1 };
        let hint = "add a condition that rules such values out; it may stand anywhere in the body";
        let expected = format!("evaluation 3:{column} {message}, in the rule for `r` | {hint}");
        assert_eq!(failure(engine.query("r(Y)")), expected);
        assert_eq!(failure(engine.query("r(Y)")), expected, "a half-made result was kept");
    }
}

#[test]
fn an_embedder_defines_functions_and_tests() {
    let mut engine = Engine::default();
    engine.define_function("half", 1, |args| match args[0].as_int() {
        Some(int) if int % 2 == 0 => Ok(Value::Int(int / 2)),
        _ => Err(format!("`{}` is not even", args[0])),
    });
    engine.define_test("is_even", 1, |args| args[0].as_int().is_some_and(|int| int % 2 == 0));
    engine.load_text("n(3). n(4).").unwrap();
    assert_eq!(ask(&mut engine, "n(X), Y = half(X), is_even(X)"), "4,2");
    assert!(failure(engine.query("n(X), Y = half(X)")).starts_with("evaluation 1:7 `3` is not even, in the query"));
}
