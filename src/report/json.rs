//! Answers as a JSON array, one object to a line. A set is an array.

use std::io::{self, Write};

use serde_json::Value as Json;

use crate::datalog::Answers;

pub(super) fn write(answers: &Answers, out: &mut impl Write) -> io::Result<()> {
    let cells: Vec<String> = answers.values().iter().map(|value| value.json().to_string()).collect();
    let keys = answers.headings().iter().enumerate().map(|(column, heading)| {
        format!("{}{}: ", if column == 0 { "" } else { ", " }, Json::from(heading.variable.as_str()))
    });
    let keys: Vec<String> = keys.collect();
    out.write_all(b"[")?;
    for (index, row) in answers.rows().enumerate() {
        out.write_all(if index == 0 { b"\n  {" } else { b",\n  {" })?;
        for (key, place) in keys.iter().zip(row.places()) {
            out.write_all(key.as_bytes())?;
            out.write_all(cells[place].as_bytes())?;
        }
        out.write_all(b"}")?;
    }
    out.write_all(if answers.is_empty() { b"]\n" } else { b"\n]\n" })
}
