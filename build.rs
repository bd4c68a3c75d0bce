//! Parses the shipped rules, so that no run has to. Each file's marks are written to `OUT_DIR` under its own name.

#[path = "src/datalog/syntax/grammar.rs"]
#[expect(dead_code, reason = "marks are only written here")]
mod grammar;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use pest::Position;
use pest::error::Error as SyntaxError;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    for entry in fs::read_dir("rules")? {
        let entry = entry?;
        let path = entry.path();
        if path.extension().is_some_and(|extension| extension == "dl") && path.is_file() {
            let text = fs::read_to_string(&path)?;
            match grammar::parse_all(&text) {
                Ok(marks) => fs::write(out.join(entry.file_name()), marks.as_flattened())?,
                Err(fault) => {
                    let place = Position::new(&text, fault.at).ok_or("a fault lies in its text")?;
                    let error = SyntaxError::new_from_pos(fault.variant, place);
                    panic!("syntax error\n{}", error.with_path(&path.to_string_lossy()));
                }
            }
        }
    }
    Ok(())
}
