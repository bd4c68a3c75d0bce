//! Lowers the functions that a TOSCA 2.0 file declares.

use super::Lowering;
use super::shape::Entry;
use crate::tosca::unit::Cell;

impl Lowering {
    pub(super) fn functions(&mut self, section: Entry<'_>) {
        for function in self.named(section.value, section.name) {
            let signatures = match function.value.get("signatures") {
                Some(signatures) => self.value(signatures),
                None => self.unit.text("[]"),
            };
            let name = self.unit.text(function.name);
            self.unit.add("function_def", &[Cell::File, name, signatures], function.span());
        }
    }
}
