//! The programs in `examples/` print what they should.

#[path = "../../examples/access.rs"]
#[expect(dead_code, reason = "its `main` is not called")]
mod access;
#[path = "../../examples/candidates.rs"]
#[expect(dead_code, reason = "its `main` is not called")]
mod candidates;

#[test]
fn access_decides_and_explains() {
    let mut out = Vec::new();
    access::run(&mut out).unwrap();
    assert_eq!(
        String::from_utf8(out).unwrap(),
        r#"build-bot at 10.0.0.7 may read ["handbook", "source"]
build-bot at 203.0.113.9 may read []
_, _) ; may_read(_ at 10.0.0.7 may read []
belongs("build-bot", developers) since member("build-bot", developers)
belongs("build-bot", staff) since belongs("build-bot", developers) and member(developers, staff)
may_read("build-bot", handbook) since belongs("build-bot", staff) and grant(staff, handbook)
once developers are no staff, build-bot may read ["source"]
"#
    );
}

#[test]
fn candidates_lists_matches_and_gaps() {
    let mut out = Vec::new();
    candidates::run("examples/catalog", "shop.nodes.Database", &mut out).unwrap();
    let out = String::from_utf8(out).unwrap();
    let (matches, gaps): (Vec<_>, Vec<_>) = out.lines().partition(|line| line.contains("matches"));
    assert_eq!(
        matches,
        [
            "blog matches at level whitebox",
            "postgres matches at level exact",
            "postgres-ha matches at level plugin",
            "vendor-mysql matches at level flexible"
        ]
    );
    assert_eq!((gaps.len(), gaps[0]), (10, "memcached fails on the capability database_endpoint"));
}
