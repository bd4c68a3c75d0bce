//! Writes a picture in the format that was asked for.

use std::io::{self, Write};
use std::path::Path;

use super::console::note;
use crate::emit::picture::Picture;
use crate::report::Format;

/// The format that a file's extension stands for, among those of pictures and plans.
pub(super) fn format_of(file: &Path) -> Option<Format> {
    match file.extension()?.to_ascii_lowercase().to_str()? {
        "json" => Some(Format::Json),
        "dot" | "gv" => Some(Format::Dot),
        "mmd" | "mermaid" => Some(Format::Mermaid),
        "bpmn" => Some(Format::Bpmn),
        _ => None,
    }
}

pub(super) fn write(picture: &Picture, format: Format, out: &mut impl Write) -> io::Result<()> {
    match format {
        Format::Json => picture.write_json(out),
        Format::Mermaid => {
            if let Some(excess) = picture.mermaid_excess() {
                note(&format!("the picture has {excess} by default; draw less, or use `--format dot`"));
            }
            picture.write_mermaid(out)
        }
        _ => picture.write_dot(out),
    }
}
