//! Rows as Rust types. Nothing is converted that would not convert back.

use toscalog::{ErrorKind, Value};

use crate::{engine, failure};

#[test]
fn a_value_must_fit_its_type() {
    assert_eq!(Value::from(255).get::<u8>(), Ok(255));
    assert_eq!(
        Value::from(256).get::<u8>().unwrap_err(),
        "expected an integer that fits `u8`, but got the integer `256`"
    );
    assert!(Value::from(-1).get::<usize>().is_err());
    assert!(Value::from("7").get::<i64>().is_err());
    assert!(Value::from(7.0).get::<i64>().is_err());
    assert!(Value::from(7).get::<String>().is_err());
    assert_eq!(Value::from(7).get::<f64>(), Ok(7.0));
    assert!(Value::from(i64::MAX).get::<f64>().is_err());
    assert!(Value::from_iter([Value::from(1), "a".into()]).get::<Vec<i64>>().is_err());
}

#[test]
fn a_wrong_type_names_its_column_and_its_query() {
    let answers = engine("port(db, 5432). port(web, http).").query("port(Host, Port)").unwrap();
    let message = "<query>:1:1 expected an integer that fits `u16`, but got the text `http`, in column `Port`";
    assert_eq!(failure(answers.typed::<(&str, u16)>()), (ErrorKind::WrongType, message.into()));
    assert!(answers.column::<u16>(1).unwrap_err().to_string().contains("port(Host, Port)"));
    assert_eq!(answers.rows().next().unwrap().get::<u16>("Port").unwrap(), 5432);
    assert_eq!(failure(answers.typed::<(&str,)>()).0, ErrorKind::WrongArity);
}

#[test]
fn a_wrong_column_is_an_error_even_without_rows() {
    let answers = engine(".decl port(host, number)").query("port(Host, Port)").unwrap();
    assert_eq!(failure(answers.column::<Value>(2)).0, ErrorKind::UnknownColumn);
    let error = answers.column::<Value>("port").unwrap_err();
    assert_eq!(error.iter().next().unwrap().hint(), Some("did you mean `Port`?"));
}

#[test]
fn few_answers_among_many_values_are_in_order() {
    let mut engine = engine(".decl p(key, value)");
    engine.insert("p", (0..3000).rev().map(|number| (number % 1000, format!("v{number}")))).unwrap();
    let answers = engine.query("p(K, V), K in {7, 8}, V != v2008").unwrap();
    assert_eq!(
        answers.typed::<(u8, &str)>().unwrap(),
        [(7, "v1007"), (7, "v2007"), (7, "v7"), (8, "v1008"), (8, "v8")]
    );
}
