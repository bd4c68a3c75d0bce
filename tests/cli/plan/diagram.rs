//! The BPMN of random topologies, against their dependencies and against what makes a diagram readable.

use std::collections::{BTreeSet, HashMap};

use roxmltree::{Document, Node};

use super::topology;

fn all<'d>(root: Node<'d, 'd>, name: &'d str) -> impl Iterator<Item = Node<'d, 'd>> {
    root.descendants().filter(move |node| node.tag_name().name() == name)
}

fn numbers<const N: usize>(node: Node<'_, '_>, keys: [&str; N]) -> [i64; N] {
    keys.map(|key| node.attribute(key).unwrap().parse().unwrap())
}

/// Each task comes after just those that it depends on, and only gateways branch.
fn assert_order(root: Node<'_, '_>, below: &[BTreeSet<usize>]) {
    let own = |task: Node<'_, '_>| task.attribute("name").unwrap()["create n".len()..].parse::<usize>().unwrap();
    let tasks: HashMap<_, _> = all(root, "serviceTask").map(|task| (task.attribute("id"), own(task))).collect();
    assert_eq!(tasks.len(), below.len());
    for (&id, &task) in &tasks {
        let (mut seen, mut open) = (BTreeSet::new(), vec![id]);
        while let Some(at) = open.pop() {
            let flows = all(root, "sequenceFlow").filter(|flow| flow.attribute("targetRef") == at);
            open.extend(flows.map(|flow| flow.attribute("sourceRef")).filter(|&source| seen.insert(source)));
        }
        assert!(seen.contains(&Some("start_event")));
        assert_eq!(seen.iter().filter_map(|id| tasks.get(id).copied()).collect::<BTreeSet<_>>(), below[task]);
    }
    for task in all(root, "serviceTask") {
        assert_eq!([all(task, "incoming").count(), all(task, "outgoing").count()], [1, 1]);
    }
}

/// No shapes overlap, and each arrow leads from the edge of its source to that of its target, past all shapes.
fn assert_readable(root: Node<'_, '_>) {
    let bounds = |shape| numbers(all(shape, "Bounds").next().unwrap(), ["x", "y", "width", "height"]);
    let shapes: HashMap<_, _> = all(root, "BPMNShape").map(|own| (own.attribute("bpmnElement"), bounds(own))).collect();
    let hit = |[left, top, right, bottom]: [i64; 4]| {
        shapes.values().filter(|&&[x, y, w, h]| left < x + w && x < right && top < y + h && y < bottom).count()
    };
    assert!(shapes.values().all(|&[x, y, w, h]| hit([x, y, x + w, y + h]) == 1));
    for flow in all(root, "sequenceFlow") {
        let edge = all(root, "BPMNEdge").find(|edge| edge.attribute("bpmnElement") == flow.attribute("id")).unwrap();
        let points: Vec<_> = all(edge, "waypoint").map(|point| numbers(point, ["x", "y"])).collect();
        let [from, to] = ["sourceRef", "targetRef"].map(|end| shapes[&flow.attribute(end)]);
        assert_eq!(points[0], [from[0] + from[2], from[1] + from[3] / 2]);
        assert_eq!(points[points.len() - 1], [to[0], to[1] + to[3] / 2]);
        for (a, b) in points.iter().zip(&points[1..]) {
            assert!(a[0] <= b[0] && hit([a[0], a[1].min(b[1]), b[0], a[1].max(b[1])]) == 0);
        }
    }
}

#[test]
fn random_plans_keep_their_order_and_are_readable() {
    for seed in 0..16 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut nodes, mut below) = (String::new(), Vec::<BTreeSet<usize>>::new());
        for own in 0..rng.usize(1..25) {
            let needs: BTreeSet<_> = (0..rng.usize(..4).min(own)).map(|_| rng.usize(..own)).collect();
            let written: Vec<_> = needs.iter().map(|other| format!("dependency: n{other}")).collect();
            nodes += &format!("\n    n{own}: {{type: Compute, requirements: [{}]}}", written.join(", "));
            below.push(needs.iter().flat_map(|&other| &below[other]).chain(&needs).copied().collect());
        }
        let bpmn = topology(&nodes).run(&["plan", "main.yaml", "--format", "bpmn"]).clean();
        let document = Document::parse(&bpmn).unwrap();
        assert_order(document.root(), &below);
        assert_readable(document.root());
    }
}

#[test]
fn an_arrow_that_others_imply_is_left_out() {
    let folder = topology(
        "
    a: {type: Compute}
    'b \"<\\N': {type: Compute, requirements: [dependency: a]}
    c: {type: Compute, requirements: [dependency: a, dependency: 'b \"<\\N']}",
    );
    let bpmn = folder.run(&["plan", "main.yaml", "--format", "bpmn"]).clean();
    let document = Document::parse(&bpmn).unwrap();
    assert_eq!(all(document.root(), "parallelGateway").count(), 0);
    assert_eq!(all(document.root(), "serviceTask").nth(1).unwrap().attribute("name"), Some("create b \"<\\N"));
    let dot = folder.run(&["plan", "main.yaml", "--format", "dot"]).clean();
    assert!(dot.contains(r#"n2 [label="create b \"<\\N\ntosca.nodes.Compute""#), "{dot}");
    assert!(dot.contains("n1 -> n3 [label=\"dependency\"]"), "{dot}");
}
