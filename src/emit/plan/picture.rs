//! A plan as a picture. An arrow leads from a task to one that waits for it.

use super::{Place, Plan};
use crate::emit::picture::{Edge, Flow, Look, Node, Picture};

impl Plan {
    pub fn to_picture(&self) -> Picture {
        let mut picture = Picture::new(Flow::Right);
        picture.caption.push(self.service.clone());
        for (task, number) in self.tasks.iter().zip(0_i64..) {
            let place = task.place.as_ref().map(Place::label);
            let lines = [task.title(), task.node_type.clone()].into_iter().chain(place).collect();
            let look = Look { shaded: !task.is_package, ..Look::default() };
            let own = picture.place(number.into(), || Node { lines, frame: None, look });
            for (earlier, reasons) in &task.after {
                let lines = reasons.clone();
                picture.edges.push(Edge { ends: [*earlier, own], lines, look: Look::default() });
            }
        }
        picture
    }
}
