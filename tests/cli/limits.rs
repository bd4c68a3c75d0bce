//! A file that passes a limit gets no verdict.

use crate::{Folder, HEADER, service};

#[test]
fn a_limit_fails_the_job_for_a_named_file_or_its_import_and_not_within_a_folder() {
    let deep = format!("{HEADER}metadata: {}{}", "[".repeat(200), "]".repeat(200));
    let doubled: String = (1..40).map(|n| format!("  a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let aliases = format!("{HEADER}dsl_definitions:\n  a0: &a0 x\n{doubled}");
    for (text, code) in [(deep, "too-deep"), (aliases, "alias-limit")] {
        let user = format!("{HEADER}imports: [big.yaml]");
        let folder = Folder::with(&[("big.yaml", &text), ("user.yaml", &user), ("good.yaml", &service("good"))]);
        for command in [&["check"][..], &["query", "service(S)?"], &["repl"]] {
            let run = |paths: &[&str]| folder.run(&[command, paths].concat());
            for paths in [&["big.yaml"][..], &["user.yaml"], &[".", "big.yaml"]] {
                let run = run(paths);
                assert_eq!((run.status, run.out.as_str()), (Some(2), ""), "{run:?}");
                assert!(run.err.contains(code) && run.err.contains("big.yaml:"), "{run:?}");
            }
            assert_eq!(run(&[".", "good.yaml"]).status, Some(1));
        }
    }
}
