//! Cases whose answers come from a separate checker, and published protocols.

use toscalog::Catalog;

use crate::common::shared;
use crate::lengths;

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn each_case_has_its_verdicts_and_lengths() {
    let expected = std::fs::read_to_string(shared("cases/conformance/expected.tsv")).unwrap();
    let cases: Vec<Vec<_>> = expected.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert_eq!(cases.len(), 14);
    for case in cases {
        let mut catalog = Catalog::builder().path(shared(&format!("cases/conformance/{}", case[0]))).load().unwrap();
        let verdicts = catalog.conform("spec", "impl").unwrap();
        assert!(verdicts.iter().zip(&case[1..5]).all(|(own, word)| own.conforms() == (*word == "yes")), "{case:?}");
        assert_eq!(lengths(&verdicts), case[5..].join(" "), "{case:?}");
    }
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn tosker_and_barrel_protocols_load_and_conform_to_themselves() {
    for (path, count) in [
        ("tosker", 3),
        ("barrel/examples/thinking-app.csar", 4),
        ("barrel/examples/thinking-app-full.csar", 4),
        ("barrel/examples/thinking-app-with-fault-handlers.csar", 4),
        ("barrel/examples/thinking-app-without-protocols.csar", 0),
    ] {
        let mut catalog = Catalog::builder().path(shared(&format!("corpus/{path}"))).load().unwrap();
        let protocols = catalog.protocols().unwrap();
        assert_eq!(protocols.len(), count, "{path}");
        for protocol in protocols {
            assert_eq!(lengths(&catalog.conform(&protocol, &protocol).unwrap()), "- - - -", "{protocol}");
        }
    }
}
