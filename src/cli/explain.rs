use super::Outcome;
use super::args::{Options, TextOrJson};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    report: TextOrJson,
}

pub(super) fn run(_: &Arguments, _: &Options) -> Outcome {
    Err(crate::diagnostic::Diagnostic::error("usage", "this command is not built yet").into())
}
