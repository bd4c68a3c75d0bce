//! A plan as an executable BPMN 2.0 process, with its diagram.
//!
//! Each node is a service task. It has a parallel gateway of its own before it if it waits for several, and after it if
//! several wait for it, so no task waits for more than it depends on. Ids are numbers, since names may be any text.

use hashbrown::HashMap;

use super::flow::Flow;
use super::layout::{Arrow, Layout, Part, Shape};
use super::{Plan, Task};
use crate::emit::markup::{Tag, legal, tag, visible};

const NAMESPACES: [(&str, &str); 5] = [
    ("xmlns:bpmn", "http://www.omg.org/spec/BPMN/20100524/MODEL"),
    ("xmlns:bpmndi", "http://www.omg.org/spec/BPMN/20100524/DI"),
    ("xmlns:dc", "http://www.omg.org/spec/DD/20100524/DC"),
    ("xmlns:di", "http://www.omg.org/spec/DD/20100524/DI"),
    ("xmlns:toscalog", "urn:toscalog:plan"),
];
const PROCESS: &str = "provision";

fn flow_id(number: usize) -> String {
    format!("flow_{}", number + 1)
}

impl Plan {
    fn shape_id(&self, (vertex, part): Shape) -> String {
        match part {
            Part::Join => format!("join_{vertex}"),
            Part::Fork => format!("fork_{vertex}"),
            Part::Own if vertex == 0 => "start_event".to_owned(),
            Part::Own if vertex > self.tasks.len() => "end_event".to_owned(),
            Part::Own => format!("task_{vertex}"),
        }
    }

    fn service_task(&self, task: &Task) -> Tag {
        let what = if task.is_package { "Deploys a package" } else { "Creates a cloud resource" };
        let place = task.place.as_ref().map(|place| format!(" in {}", place.label())).unwrap_or_default();
        let summary = format!("{what} of the type {}{place}.", task.node_type);
        let data = tag("toscalog:task").saying(&legal(&self.task_json(task).to_string()));
        tag("bpmn:serviceTask").with("name", visible(&task.title())).holding([
            tag("bpmn:documentation").saying(&visible(&summary)),
            tag("bpmn:extensionElements").holding([data]),
        ])
    }

    fn element(&self, (vertex, part): Shape) -> Tag {
        let gateway = |direction| tag("bpmn:parallelGateway").with("gatewayDirection", direction);
        match part {
            Part::Join => gateway("Converging"),
            Part::Fork => gateway("Diverging"),
            Part::Own if vertex == 0 => tag("bpmn:startEvent").with("name", "start"),
            Part::Own if vertex > self.tasks.len() => tag("bpmn:endEvent").with("name", "provisioned"),
            Part::Own => self.service_task(&self.tasks[vertex - 1]),
        }
        .with("id", self.shape_id((vertex, part)))
    }

    fn process(&self, shapes: &[Shape], arrows: &[Arrow]) -> Tag {
        let mut ends = HashMap::<_, Vec<_>>::new();
        for (side, is_incoming) in [("bpmn:incoming", true), ("bpmn:outgoing", false)] {
            for (number, arrow) in arrows.iter().enumerate() {
                let shape = if is_incoming { arrow.to } else { arrow.from };
                ends.entry(shape).or_default().push(tag(side).saying(&flow_id(number)));
            }
        }
        let elements = shapes.iter().map(|shape| self.element(*shape).holding(ends.remove(shape).unwrap_or_default()));
        let flows = arrows.iter().enumerate().map(|(number, arrow)| {
            let flow = tag("bpmn:sequenceFlow").with("id", flow_id(number));
            flow.with("sourceRef", self.shape_id(arrow.from)).with("targetRef", self.shape_id(arrow.to))
        });
        let process = tag("bpmn:process").with("id", PROCESS).with("name", visible(&self.service));
        process.with("isExecutable", "true").holding(elements).holding(flows)
    }

    fn diagram(&self, layout: &Layout<'_>, shapes: &[Shape], arrows: &[Arrow]) -> Tag {
        let drawn = |name, id: String| tag(name).with("id", format!("{id}_di")).with("bpmnElement", id);
        let at = |name, (x, y): (usize, usize)| tag(name).with("x", x.to_string()).with("y", y.to_string());
        let shapes = shapes.iter().map(|&shape| {
            let (corner, (width, height)) = layout.bounds(shape);
            let bounds = at("dc:Bounds", corner).with("width", width.to_string()).with("height", height.to_string());
            drawn("bpmndi:BPMNShape", self.shape_id(shape)).holding([bounds])
        });
        let edges = arrows.iter().enumerate().map(|(number, arrow)| {
            drawn("bpmndi:BPMNEdge", flow_id(number)).holding(arrow.points.iter().map(|&own| at("di:waypoint", own)))
        });
        let plane = drawn("bpmndi:BPMNPlane", PROCESS.to_owned()).holding(shapes).holding(edges);
        tag("bpmndi:BPMNDiagram").with("id", "diagram").holding([plane])
    }

    pub fn to_bpmn(&self) -> String {
        let flow = Flow::new(&self.tasks);
        let layout = Layout::new(&flow);
        let shapes: Vec<_> = (0..flow.waves.len()).flat_map(|vertex| layout.shapes(vertex)).collect();
        let arrows = layout.arrows();
        NAMESPACES
            .iter()
            .fold(tag("bpmn:definitions"), |root, (prefix, name)| root.with(prefix, *name))
            .with("id", "plan")
            .with("targetNamespace", "urn:toscalog:plan")
            .with("exporter", "toscalog")
            .holding([self.process(&shapes, &arrows), self.diagram(&layout, &shapes, &arrows)])
            .to_document()
    }
}
