//! The REPL's commands for looking things up and for writing files.

use std::io::{BufRead, BufReader, Write};

use crate::{CATALOG, Folder, HEADER, Run, service};

const TSV: [&str; 3] = ["repl", "--format", "tsv"];

#[test]
fn every_listed_command_predicate_and_function_has_help() {
    let folder = Folder::empty();
    let listed = folder.pipe(&[], ":help\n:predicates\n:help functions").clean();
    let first_words = listed.lines().filter_map(|line| line.trim_start().split([' ', '(']).next().zip(Some(line)));
    let is_named = |(word, line): &(&str, &str)| {
        word.starts_with(':') || (line.contains(&format!("{word}(")) && !line.ends_with(").") && !word.is_empty())
    };
    let names: Vec<_> = first_words.filter(is_named).map(|(word, _)| word).collect();
    assert!(names.len() > 200, "{names:?}");
    let help = folder.pipe(&[], &names.iter().map(|name| format!(":help {name}\n")).collect::<String>()).clean();
    let lines: Vec<_> = help.lines().collect();
    for name in names {
        assert!(lines.windows(2).any(|pair| pair[0].starts_with(name) && pair[1].starts_with("  ")), "{name}");
    }
    let commands = listed.lines().filter_map(|line| line.strip_prefix("  :")?.split(' ').next());
    let run = folder.pipe(&[], &commands.map(|name| format!(":{name}\n")).collect::<String>());
    run.says(2, &["`:save` needs an argument", "for example, `:rules best_match`"]);
}

#[test]
fn predicates_are_filtered_by_name_subject_or_doc() {
    let list = |filter: &str| Folder::empty().pipe(&[], &format!("/// A zebra.\n.decl mine(a)\n:predicates {filter}"));
    assert_eq!(list("BEST_").clean(), "best_match(service: text, type: text, level: text)\n");
    assert_eq!(list("yours").clean(), "mine(a: any)\n");
    assert_eq!(list("zebra").clean(), "mine(a: any)\n");
    list("sevrice").says(2, &["did you mean `service`?"]);
}

#[test]
fn rules_are_shown_as_written_with_their_places() {
    let folder =
        Folder::with(&[("own.dl", "e(a, \"B\").\n\n// Both ways.\nr(X,Y) :-\r\n  e(X,Y) ; e(Y,X).\nr(z, z).")]);
    let shown = folder.pipe(&["own.dl"], "r(X, X) :- e(X, _).\n:rules r").clean();
    let expected = "// own.dl:4\n// Both ways.\nr(X,Y) :-\n  e(X,Y) ; e(Y,X).\n\n// <stdin>:1\nr(X, X) :- e(X, _).\n\n";
    assert_eq!(shown, format!("{expected}r(z, z).  // own.dl:6\n"));
    let shipped = folder.pipe(&[], ":rules matches\n:rules plugs_in").clean();
    assert!(shipped.starts_with("// <rules>/matching.dl:") && shipped.contains("\nplugs_in(S, N) :-"), "{shipped}");
    folder.pipe(&[], ":rules matchs").says(2, &["`matches`"]);
}

#[test]
fn format_and_time_hold_for_later_queries() {
    let input =
        "p(1).\n:format csv\np(X)?\n:format sarif\n:time on\np(X)?\n:time off\np(X)?\n:time p(Y)\n:format tsv\n:all";
    let run = Folder::empty().pipe(&[], input);
    assert_eq!(run.err.matches(" ms\n").count(), 2);
    assert_eq!(run.says(2, &["unknown format `sarif`"]), "X\n1\nX\n1\nX\n1\nY\n1\n1\n");
    assert!(Folder::empty().pipe(&[], "p(1).\n:format json\n:why p(1)").clean().starts_with('{'));
}

#[test]
fn findings_lists_what_a_load_only_counts() {
    let folder = Folder::empty();
    (0..12).for_each(|number| folder.write(&format!("{number}.yaml"), &format!("{HEADER}node_types: [")));
    let places = |input: &str| folder.pipe(&["."], input).err.matches(".yaml:").count();
    assert_eq!(places(":findings") - places(""), 12);
}

#[test]
fn a_pipe_is_never_cut() {
    let input = "n(1). n(X + 1) :- n(X), X < 500.\n:limit 3\nn(X)?";
    assert_eq!(Folder::empty().pipe(&[], input).clean().lines().count(), 503);
}

#[test]
fn output_collects_answers_until_it_is_closed() {
    let folder = Folder::empty();
    let input = "p(1).\n:output new folder/a b.csv\np(X)?\np(X), 1 / 0 = X?\np(Y)?\n:output\np(1)?";
    assert_eq!(folder.pipe(&[], input).says(2, &["division by zero"]), "true\n");
    assert_eq!(folder.read("new folder/a b.csv"), "X\n1\nY\n1\n");
    assert_eq!(folder.list("new folder"), ["a b.csv"]);
}

#[test]
fn a_file_is_replaced_only_on_request_and_an_input_never() {
    for command in [":output", ":save"] {
        let folder = Folder::with(&[("old.dl", "old"), ("in.dl", "p(1).")]);
        let write = |file: &str| folder.pipe(&["in.dl"], &format!("{command} {file}\np(1)?"));
        write("old.dl").says(2, &["`old.dl` exists", &format!("`{command} --force old.dl`")]);
        write("absent/../old.dl").says(2, &["exists"]);
        write("--force ./in.dl").says(2, &["is an input"]);
        write("--force .").says(2, &["not a plain file"]);
        assert_eq!([folder.read("old.dl"), folder.read("in.dl")], ["old", "p(1)."]);
        write("old.dl --force").says(0, &[]);
        assert_eq!(folder.read("old.dl"), if command == ":save" { ".include \"in.dl\"\n" } else { "true\n" });
    }
    let folder = Folder::with(&[("old.tsv", "7\n")]);
    folder.pipe(&[], ":output --force old.tsv\nbad(X)?").says(2, &["was not written"]);
    folder.pipe(&[], ":output --force old.tsv\n.input p \"old.tsv\"\np(8)?").says(2, &["is an input"]);
    assert_eq!(folder.read("old.tsv"), "7\n");
}

#[test]
fn save_repeats_unless_the_file_was_edited_meanwhile() {
    let folder = Folder::empty();
    let mut child = folder.spawn(&[]);
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    writeln!(input, "p(1).\n:save s.dl\np(2).\n:save s.dl\np(2)?").unwrap();
    output.read_line(&mut String::new()).unwrap();
    assert_eq!(folder.read("s.dl"), "p(1).\np(2).\n");
    folder.write("s.dl", "edited");
    writeln!(input, ":save s.dl\n:save s.txt").unwrap();
    drop(input);
    Run::of(child).says(2, &["changed by something else", "ends in `.dl`"]);
    assert_eq!(folder.read("s.dl"), "edited");
}

/// Saves after `typed`, checks that the file alone gives the same answers to `queries`, and returns its text.
#[track_caller]
fn saved(folder: &Folder, paths: &[&str], typed: &str, queries: &str) -> String {
    let before =
        folder.pipe(&[&TSV, paths].concat(), &format!("{typed}\n:save --force out/s.dl\nX = mark?\n{queries}"));
    assert!(!before.err.contains("not-saved") && !before.err.contains("mending"), "{}", before.err);
    let templates = paths.iter().copied().filter(|path| !path.ends_with(".dl"));
    let after = folder.pipe(&TSV.into_iter().chain(templates).chain(["out/s.dl"]).collect::<Vec<_>>(), queries);
    assert_eq!(before.out.split_once("mark\n").unwrap().1, after.says(0, &[]), "{}", folder.read("out/s.dl"));
    folder.read("out/s.dl")
}

#[test]
fn save_keeps_what_still_holds_as_it_was_typed() {
    let typed = "/// Up.\n.decl up(host: text)\nup(a). up(b). up(X)? up(c). // last\nup(1).\nup(d). broken(\n).)\n\
                 ok(X) :-\n  up(X), not down(X).\ndown(c).\nbad(X) :- up(X).\n.output up\n\
                 :retract up(b)\n:retract down(_)\n:retract bad(Y) :- up(Y).\n:retract up(a)\nup(a).\n:reload";
    let text = saved(&Folder::empty(), &[], typed, "ok(X)?\nbad(X)?\n:help up");
    let kept = "/// Up.\n.decl up(host: text)\nup(c). // last\nok(X) :-\n  up(X), not down(X).\nup(a).\n";
    assert_eq!(text, format!(".decl down(C1)\n.decl bad(C1)\n{kept}"));
}

#[test]
fn save_includes_files_and_copies_those_with_retractions() {
    let folder = Folder::with(&[
        ("lib/top.dl", ".include \"base.dl\"\n.include \"whole.dl\"\n.input n \"n.csv\" with header\ntop(X) :- b(X)."),
        ("lib/base.dl", ".include \"top.dl\"\nb(1). b(2).\n.input m \"m.tsv\""),
        ("lib/whole.dl", "w(1)."),
        ("lib/n.csv", "n\n5\n"),
        ("lib/m.tsv", "x y\t1\nz\t2\n"),
        ("late.dl", "l(1)."),
        ("k.facts", "9\n"),
    ]);
    let (typed, queries) = (":load late.dl\n.input k", "top(X)?\nw(X)?\nn(X)?\nm(X, Y)?\nl(X)?\nk(X)?");
    let text = saved(&folder, &["lib/top.dl"], typed, queries);
    assert_eq!(text, ".include \"../lib/top.dl\"\n.include \"../late.dl\"\n.input k\n");
    let text = saved(&folder, &["lib/top.dl"], &format!("{typed}\n:retract b(1)\n:retract m(z, _)"), queries);
    let parts = ["b(2).", "m(\"x y\", 1).", ".include \"../lib/whole.dl\"", ".input n \"../lib/n.csv\" with header"];
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn save_works_beside_templates_and_says_what_it_cannot_keep() {
    let folder = Folder::with(&[("a.yaml", &service("a")), ("b.yaml", &service("b"))]);
    let text = saved(&folder, &["a.yaml", "b.yaml"], "synonym(a, b).", "matches(S, \"bType\", flexible)?");
    assert!(text.starts_with("// Load this together with a.yaml\n"), "{text}");
    let run = folder.pipe(&[CATALOG], ":retract service_file(redis, _)\n:save lost.dl");
    run.says(0, &["not-saved", "will hold again"]);
    let run = folder.pipe(&[], "synonym(a, b).\n.decl synonym(x, y)\n:save hidden.dl");
    run.says(0, &["will mean your `synonym`"]);
}

#[test]
fn random_sessions_are_saved_to_the_same_answers() {
    let mut random = fastrand::Rng::with_seed(9);
    let statements =
        ["p(1).", "p(2).", "q(1).", "q(3).", "q(X) :- p(X).", "r(X) :- q(X), not p(X).", "p(X) :- r(X).", "p(1 + 2)."];
    for _ in 0..6 {
        let folder = Folder::with(&[("own.dl", "p(2). p(4).q(4).r(0).r(X) :- p(X), X > 3.")]);
        let step = |_| {
            let [one, other] = [(); 2].map(|()| statements[random.usize(..statements.len())]);
            match random.u8(..7) {
                0..2 => format!(":retract {one}\n"),
                2 => format!(":retract {}(_)\n", &one[..1]),
                3 => ".include \"own.dl\"\n".to_owned(),
                _ => format!("{one}p(X)?{other}\n"),
            }
        };
        saved(&folder, &["own.dl"], &(0..14).map(step).collect::<String>(), "p(X)?\nq(X)?\nr(X)?");
    }
}
