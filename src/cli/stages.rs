//! What `toscalog export --workflow` gives: a folder of stages, and the commands that apply them.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::Outcome;
use super::console::{note, print};
use super::folder::{Draft, STAGES};
use crate::diagnostic::printable;
use crate::emit::stages::Stages;
use crate::source::Sources;

/// Each stage with its commands. Those that recover from a failure are commented out.
fn write_commands(stages: &Stages, out: &mut impl Write) -> io::Result<()> {
    for (index, stage) in stages.stages.iter().enumerate() {
        write!(out, "{}{}", if index == 0 { "" } else { "\n" }, stage.title())?;
        let start = if stage.recovers.is_some() { "#   " } else { "" };
        for command in stage.apply.iter().chain(&stage.wait) {
            writeln!(out, "{start}{}", printable(&command.to_string()))?;
        }
    }
    Ok(())
}

pub(super) fn write(stages: &Stages, folder: Option<&Path>, is_json: bool, read: &Sources) -> Outcome<()> {
    if let Some(folder) = folder {
        let fill = |root: &Path| {
            stages.files().try_for_each(|(name, text)| {
                let path = root.join(name);
                fs::create_dir_all(path.parent().unwrap_or(root))?;
                fs::write(path, text)
            })
        };
        Draft::filled(folder, read, STAGES, fill)?.commit()?;
    }
    print(|out| if is_json { writeln!(out, "{:#}", stages.to_json()) } else { write_commands(stages, out) })?;
    if !is_json {
        note(&folder.map_or("`-o DIR` writes the files that these commands name".into(), |folder| {
            format!("run these commands in `{}`, and stop at the first that fails", folder.display())
        }));
    }
    Ok(())
}
