//! The directives that read and write files, and the dialects of fact files.

use std::fs;

use tempfile::TempDir;
use toscalog::{Action, Diagnostics, Engine, Script, SourceFile};

use crate::support::{ask, failure};

/// Loads `main.dl` from a new folder that holds `files`. Its subfolder `facts` is the facts folder.
fn load(rules: &str, files: &[(&str, &[u8])]) -> Result<(Engine, Script), Diagnostics> {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files.iter().chain([&("main.dl", rules.as_bytes())]) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let mut engine = Engine::default();
    engine.set_facts_folder(folder.path().join("facts"));
    let script = engine.load([SourceFile::read(&folder.path().join("main.dl")).unwrap()])?;
    Ok((engine, script))
}

/// The rows that the file `name` gives `p`, which has these `columns`.
fn read(columns: &str, name: &str, bytes: impl AsRef<[u8]>) -> Result<String, Diagnostics> {
    let (mut engine, _) = load(&format!(".decl p({columns})\n.input p \"{name}\""), &[(name, bytes.as_ref())])?;
    let variables: Vec<String> = (0..engine.predicates().next().unwrap().arity()).map(|at| format!("V{at}")).collect();
    Ok(ask(&mut engine, &format!("p({})", variables.join(", "))))
}

#[test]
fn line_endings_marks_and_encodings() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| "\u{feff}é,1\r\nb,2\r\n".encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let plain =
        ["é,1\nb,2\n", "é,1\r\nb,2\r\n", "é,1\rb,2\r", "é,1\r\nb,2", "\u{feff}é,1\nb,2", "\né,1\r\n\r\n,\n \nb,2\n\n"];
    for bytes in plain.map(Vec::from).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        assert_eq!(read("a, b", "p.csv", &bytes).unwrap(), r#"b,2 "é",1"#, "{bytes:?}");
    }
    assert_eq!(read("a, b", "p.tsv", "a\t1\r\nb\t2\r\n").unwrap(), "a,1 b,2");
    assert_eq!(read("a, b", "p.csv", "").unwrap(), "");
}

#[test]
fn quoted_and_empty_cells() {
    for (name, text, rows) in [
        ("p.csv", "\"a,b\",c\r\n", r#""a,b",c"#),
        ("p.csv", "\"say \"\"hi\"\"\",\"two\nlines\"", r#""say \"hi\"","two\nlines""#),
        ("p.csv", " a , \"b\" \n5\" disk,\" c \"", r#""5\" disk"," c " a,b"#),
        ("p.csv", "a,\n,b\nc,", r#""",b a,"" c,"""#),
        ("p.csv", "a,\"\"\r\n", r#"a,"""#),
        ("p.tsv", "a, b \t\n\"x\ty\"\t;", r#""a, b ","" "x\ty",";""#),
    ] {
        assert_eq!(read("a, b", name, text).unwrap(), rows, "{text:?}");
    }
    let long = "x".repeat(5_000);
    assert_eq!(read("a, b", "p.csv", format!("\"{long}\",{long}")).unwrap(), format!("{long},{long}"));
}

#[test]
fn an_undeclared_cell_is_an_integer_only_in_its_plain_spelling() {
    let cells = "7\n-7\n0\n007\n1.10\ntrue\n+1\n-0\n\"8\"\n99999999999999999999";
    let rows = r#"-7 0 7 "+1" "-0" "007" "1.10" "8" "99999999999999999999" "true""#;
    assert_eq!(read("a", "p.tsv", cells).unwrap(), rows);
}

#[test]
fn a_declared_column_reads_its_type() {
    let columns = "a: text, b: int, c: float, d: bool, e: set";
    let rows = read(columns, "p.csv", "7,007,2,TRUE,\"{b, 1, {\"\"C d\"\"}}\"").unwrap();
    assert_eq!(rows, r#""7",7,2.0,true,{1, b, {"C d"}}"#);
    assert_eq!(read("", "p.tsv", "()\n").unwrap(), "yes");
}

#[test]
fn headers() {
    assert_eq!(read("name, cost: int", "p.csv", "Name,\"cost\"\na,1").unwrap(), "a,1");
    assert_eq!(read("from, to", "p.csv", "to,note,from\nb,,a").unwrap(), "a,b");
    assert_eq!(read("from, to", "p.csv", "from,to,\na,b,\nc,,").unwrap(), r#"a,b c,"""#);
    assert_eq!(read("kind: text", "p.tsv", "kind\n").unwrap(), "kind");
    assert_eq!(read("name, cost: int", "p.tsv", "name\tcost\na\t1").unwrap(), "a,1");
    assert_eq!(read("a, b", "p.csv", "a,b\nc,d").unwrap(), "a,b c,d");
    let (mut engine, _) = load(".input p \"p.csv\" with header", &[("p.csv", b"x,y\na,1")]).unwrap();
    assert_eq!(ask(&mut engine, "p(X, Y)"), "a,1");
}

#[test]
fn a_faulty_fact_file_is_refused_at_its_place() {
    for (name, text, expected) in [
        (
            "p.csv",
            &b"a,1\n\"b,2\nc,3\n"[..],
            "fact-file 2:1 this cell opens a quote that does not close at its end \
                 | put the whole cell in quotes, with no space before them, and double each quote within it",
        ),
        (
            "p.csv",
            b"a,1\n\"b\"x,2\n",
            "fact-file 2:1 this cell opens a quote that does not close at its end \
                 | put the whole cell in quotes, with no space before them, and double each quote within it",
        ),
        (
            "p.csv",
            b"a;1\n",
            "fact-file 1:1 this row is separated by semicolons, not commas \
                 | a `.csv` file is separated by commas, and a cell that holds one goes in double quotes",
        ),
        (
            "p.csv",
            b"a\t1\n",
            "fact-file 1:1 this row is separated by tabs, not commas \
                 | a `.csv` file is separated by commas, and a cell that holds one goes in double quotes",
        ),
        (
            "p.csv",
            b"a,1\r\nb,2,3\r\n",
            "fact-file 2:1 this row has 3 cells, but `p` has 2 columns \
                 | a `.csv` file is separated by commas, and a cell that holds one goes in double quotes",
        ),
        (
            "p.tsv",
            b"a,1\n",
            "fact-file 1:1 this row is separated by commas, not tabs \
                 | cells are separated by tabs, unless the file's name ends in `.csv`",
        ),
        (
            "p.csv",
            b"item,price\na,1\n",
            "type-mismatch 1:6 column `cost` of `p` is declared `int`, but gets the text `price` \
                 | if this row is a header, end the `.input` with `with header`",
        ),
        (
            "p.csv",
            b"a,1\nb,\n",
            "type-mismatch 2:3 column `cost` of `p` is declared `int`, but gets an empty cell \
                 | change the value, or declare the column `any`",
        ),
        ("p.csv", b"a,1\n\xe9,2\n", "not-utf8 2:1 these bytes are not UTF-8 text | save the file as UTF-8"),
    ] {
        assert_eq!(failure(read("name, cost: int", name, text)), expected);
    }
    let undeclared = failure(load(".input p \"p.csv\"", &[("p.csv", b"a;1\n")]));
    assert!(undeclared.starts_with("fact-file 1:1 this row is separated by semicolons"), "{undeclared}");
}

#[test]
fn input_without_a_path_reads_the_facts_folder() {
    let rules = ".input e\n.input none\n/// Kept.\n.decl q(x)\ne(c, 3). q(X) :- e(X, _), not none(X, _).";
    let (mut engine, _) = load(rules, &[("facts/e.facts", b"a,b\t1\n"), ("facts/none.facts", b"")]).unwrap();
    assert_eq!(ask(&mut engine, "q(X)"), r#""a,b" c"#);
    assert_eq!(engine.predicates().find(|predicate| predicate.name() == "q").unwrap().doc(), "Kept.");
    let missing = failure(load("\n.input e", &[]));
    assert!(missing.starts_with("unreadable-file 2:1 cannot read `") && missing.contains("`-F DIR`"), "{missing}");
}

#[test]
fn includes_are_relative_to_their_file_and_read_once() {
    let files: [(&str, &[u8]); 3] = [
        ("lib/a.dl", b".include \"../main.dl\" .include \"b.dl\" .input n \"n.csv\" n(X)?"),
        ("lib/b.dl", b"\xef\xbb\xbf.include \"a.dl\"\r\ndouble(2 * X) :- n(X).\r\n"),
        ("lib/n.csv", b"4"),
    ];
    let (mut engine, script) = load(".include \"lib/a.dl\"\n.include \"./lib/a.dl\"", &files).unwrap();
    assert_eq!((ask(&mut engine, "double(X)").as_str(), script.actions.len()), ("8", 1));
}

#[test]
fn an_error_names_the_included_file() {
    let errors = load(".include \"a.dl\"", &[("a.dl", b"p(1).\np(1, 2).")]).err().unwrap();
    let place = errors.location(errors.iter().next().unwrap()).unwrap();
    assert!(place.file.ends_with("a.dl") && place.line == 2, "{errors}");
    assert!(failure(load(".include \"gone.dl\"", &[])).starts_with("unreadable-file 1:10 cannot read `"));
}

#[test]
fn outputs_and_queries_are_returned_in_order() {
    let (mut engine, script) = load(".output p\np(X), X > 1?\n.output p\n.decl p(n: int) p(1). p(2).", &[]).unwrap();
    let [Action::Output(output), Action::Query(query)] = &script.actions[..] else { panic!("other actions") };
    assert_eq!((output.text(), query.text()), ("p", "p(X), X > 1?"));
    let rows = engine.run(output).unwrap();
    assert_eq!((rows.len(), rows.headings()[0].variable.as_str(), engine.run(query).unwrap().len()), (2, "n", 1));
}

#[test]
fn a_comment_ends_at_every_kind_of_line_break() {
    for line_break in ["\n", "\r\n", "\r"] {
        let (mut engine, _) = load(&format!("// facts{line_break}p(a).{line_break}"), &[]).unwrap();
        assert_eq!(ask(&mut engine, "p(X)"), "a");
    }
}

#[test]
fn a_long_file_of_facts_keeps_its_comments_rules_and_places() {
    let facts = |name: &str, range: std::ops::Range<usize>| -> String {
        range.map(|number| format!("{name}({number}, \"the text of a rather long row, number {number}\").\n")).collect()
    };
    let (before, hidden, after) = (facts("p", 0..6000), facts("p", 6000..12000), facts("p", 12000..21000));
    let text = format!("{before}/*\n{hidden}*/ q(X) :- p(X, _).\n{after}");
    let mut engine = toscalog::Engine::default();
    engine.load_text(&text).unwrap();
    let answers =
        engine.query("Rows = count { X : q(X) }, Sum = sum { X : p(X, Text), ends_with(Text, concat(\" \", X)) }");
    let found: Vec<_> = answers.unwrap().rows().map(|row| format!("{} {}", row[0], row[1])).collect();
    assert_eq!(found, [format!("15000 {}", (0..6000).chain(12000..21000).sum::<usize>())]);

    let errors = toscalog::Engine::default().load_text(&format!("{before}p(01, a).\n{after}")).err().unwrap();
    assert_eq!(errors.iter().count(), 1);
    assert!(errors.to_string().contains("<text>:6001:3"), "{errors}");
}
