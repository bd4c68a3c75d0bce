//! `--placement`.

use serde_json::{Value, json};

use super::{EXAMPLES, WORDPRESS, each, plan, topology};
use crate::{Folder, Run};

fn at(node: &str, context: &str) -> Value {
    json!({"node": node, "context": context, "pool": "rack", "provider": null})
}

fn placed(placement: &Value, more: &[&str]) -> Run {
    let folder = topology("\n    server: {type: Compute}\n    dbms: {type: DBMS, requirements: [host: server]}");
    folder.write("places.json", &format!("\u{feff}{placement:#}").replace('\n', "\r\n"));
    plan(&folder, &[&["--placement", "places.json"], more].concat())
}

#[test]
fn tasks_carry_their_context_and_pool() {
    let placement = json!({"nodes": [at("server", "eu"), at("dbms", "eu")], "unplaced": []});
    let out = placed(&placement, &[]).clean();
    assert_eq!([each(&out, "context")["dbms"].take(), each(&out, "pool")["dbms"].take()], ["eu", "rack"]);
    placed(&placement, &["-o", "places.json"]).says(2, &["is an input"]);
}

#[test]
fn a_node_without_a_place_is_planned_only_on_request() {
    for unplaced in [json!(["dbms"]), json!([])] {
        let placement = json!({"nodes": [at("server", "eu")], "unplaced": unplaced});
        assert_eq!(placed(&placement, &[]).says(1, &["leaves `dbms` unplaced"]), "");
        let out = placed(&placement, &["--leave-unplaced"]).says(0, &["leaves `dbms` unplaced"]);
        assert_eq!(each(&out, "context"), json!({"server": "eu", "dbms": null}));
    }
}

#[test]
fn a_placement_that_does_not_fit_is_refused() {
    for (nodes, status, said) in [
        (json!([at("servre", "eu")]), 2, "did you mean `server`?"),
        (json!([at("dbms", "eu"), at("dbms", "us")]), 2, "placed twice"),
        (json!([{"node": "dbms"}]), 2, "its `context`"),
        (json!("dbms"), 2, "a list of `nodes`"),
        (json!([at("dbms", "eu"), at("server", "us")]), 1, "parts `dbms` from its host `server`"),
    ] {
        assert_eq!(placed(&json!({"nodes": nodes}), &[]).says(status, &[said]), "");
    }
}

#[test]
fn what_place_writes_is_read() {
    let folder = Folder::empty();
    let [policy, request, pools] =
        ["policy.json", "scenario-two.json", "pools.yaml"].map(|name| format!("{EXAMPLES}/placement/{name}"));
    let place = ["place", "--policy", &policy, "--request", &request, "--pools", &pools, WORDPRESS, "--format", "json"];
    folder.write("places.json", &folder.run(&place).says(0, &[]));
    let table = folder.run(&["plan", WORDPRESS, "--placement", "places.json"]).clean();
    assert_eq!(table.matches("PolicyContext2 / ").count(), 6, "{table}");
}
