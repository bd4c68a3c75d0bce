//! The user's side of an engine as one rule file, which gives the same answers when it is loaded afresh.
//!
//! Texts are copied as they were written, less their queries, their outputs and what was retracted. A file on disk is
//! included by name, unless something beneath it was retracted: then what is left of it is copied too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::Engine;
use crate::datalog::interner::Interner;
use crate::datalog::load::{beside, input_path};
use crate::datalog::program::{Namespace, PredicateId};
use crate::datalog::rule::reads;
use crate::datalog::stack::with_room;
use crate::datalog::syntax::Parser;
use crate::datalog::syntax::ast::{Input, Name, Statement, StatementKind};
use crate::datalog::value::Value;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::{FileId, Span};

struct Writer<'a> {
    engine: &'a Engine,
    spell_path: &'a dyn Fn(&Path) -> String,
    /// The last reading of each file, which has all that an earlier one still has.
    on_disk: HashMap<PathBuf, FileId>,
    retracted: BTreeSet<Span>,
    written: HashSet<FileId>,
}

fn key(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl<'a> Writer<'a> {
    /// Each statement of `file`, with the byte after it.
    fn statements(&self, file: FileId) -> impl Iterator<Item = (Statement, usize)> + use<'a> {
        let (mut parser, mut values) = (Parser::new(file, self.engine.sources.get(file).text()), Interner::default());
        std::iter::from_fn(move || Some((parser.next(&mut values)?.ok()?, parser.offset())))
    }

    fn has_retraction(&self, within: Span) -> bool {
        let at = |offset: usize| Span::new(within.file(), offset..offset);
        self.retracted.range(at(within.range().start)..at(within.range().end)).next().is_some()
    }

    fn is_untouched(&self, file: FileId) -> bool {
        let source = self.engine.sources.get(file);
        source.path().is_some_and(Path::exists) && !self.has_retraction(Span::new(file, 0..source.text().len()))
    }

    fn beside(&self, path: &Name) -> Option<FileId> {
        self.on_disk.get(&key(&beside(path, &self.engine.sources))).copied()
    }

    fn fact_file(&self, input: &Input) -> Option<FileId> {
        self.on_disk.get(&key(&input_path(input, &self.engine.sources, &self.engine.facts_folder))).copied()
    }

    /// Whether all still holds that the rule file and the files beneath it say.
    fn is_whole(&self, file: FileId, seen: &mut HashSet<FileId>) -> bool {
        let is_whole = |(statement, _): (Statement, usize)| match &statement.kind {
            StatementKind::Include(path) => {
                self.beside(path).is_none_or(|id| !seen.insert(id) || with_room(|| self.is_whole(id, seen)))
            }
            StatementKind::Input(input) => self.fact_file(input).is_none_or(|id| self.is_untouched(id)),
            _ => true,
        };
        // A file may have millions of facts, and is parsed only if it has to be.
        self.is_untouched(file)
            && (self.on_disk.values().all(|&id| self.is_untouched(id)) || self.statements(file).all(is_whole))
    }

    fn quoted_path(&self, file: FileId) -> String {
        let path = self.engine.sources.get(file).path().map(self.spell_path).unwrap_or_default();
        Value::quoted(&path)
    }

    fn include(&mut self, file: FileId) -> String {
        match self.written.insert(file) {
            false => String::new(),
            true if self.is_whole(file, &mut HashSet::from([file])) => format!(".include {}", self.quoted_path(file)),
            true => with_room(|| self.copy(file)),
        }
    }

    fn input(&self, input: &Input, as_written: &str) -> String {
        let (engine, name) = (self.engine, &input.name.text);
        match (self.fact_file(input), engine.program.resolve(name, Namespace::User)) {
            (Some(file), Some(id)) if !self.is_untouched(file) => {
                // Each `.input` of a file reads it anew.
                let path = engine.sources.get(file).path();
                let left = engine.stated(id).filter(|(_, origin)| engine.sources.get(origin.file()).path() == path);
                left.map(|(row, _)| engine.spell(id, row)).collect::<Vec<_>>().join("\n")
            }
            (Some(file), _) if input.path.is_some() => {
                format!(".input {name} {}{}", self.quoted_path(file), if input.header { " with header" } else { "" })
            }
            _ => as_written.to_owned(),
        }
    }

    /// The statements of `file` that still hold, each with the comments before it.
    fn copy(&mut self, file: FileId) -> String {
        let (text, mut copy, mut done) = (self.engine.sources.get(file).text(), String::new(), 0);
        let mut follows_kept = false;
        for (Statement { kind, span }, end) in self.statements(file) {
            let (gap, as_written) = (&text[done..span.range().start], &text[span.range().start..end]);
            let kept = match &kind {
                StatementKind::Query(_) | StatementKind::Output(_) => String::new(),
                StatementKind::Include(path) => self.beside(path).map(|id| self.include(id)).unwrap_or_default(),
                StatementKind::Input(input) => self.input(input, as_written),
                _ if self.has_retraction(span) => String::new(),
                _ => as_written.to_owned(),
            };
            if !kept.is_empty() {
                // What stands in for a directive may end in a comment.
                let ending = if kept != as_written && !text[end..].starts_with(['\n', '\r']) { "\n" } else { "" };
                copy.extend([
                    if follows_kept || gap.starts_with(['\n', '\r']) { "" } else { "\n" },
                    gap,
                    &kept,
                    ending,
                ]);
            }
            (done, follows_kept) = (end, !kept.is_empty());
        }
        copy.push_str(if follows_kept { &text[done..] } else { "" });
        copy.trim().to_owned()
    }
}

impl Engine {
    /// The rule file, and a warning for each thing that such a file cannot say. `spell_path` names a file from where
    /// the rule file will lie.
    pub(crate) fn transcript(&self, spell_path: &dyn Fn(&Path) -> String) -> (String, Diagnostics) {
        let ids: Vec<FileId> = self.sources.ids().collect();
        let read =
            || self.journal.loads.iter().flat_map(|(read, given)| ids[read.clone()].iter().map(move |id| (*id, given)));
        let on_disk = read().filter_map(|(id, _)| Some((key(self.sources.get(id).path()?), id))).collect();
        let retracted = self.journal.retracted.iter().copied().collect();
        let mut writer = Writer { engine: self, spell_path, on_disk, retracted, written: HashSet::new() };
        let mut parts = self.lost_declarations();
        for (id, given) in read() {
            let file = self.sources.get(id);
            match file.path() {
                None => parts.push(with_room(|| writer.copy(id))),
                Some(path) if given.iter().any(|given| Arc::ptr_eq(given, file)) => {
                    parts.push(writer.include(writer.on_disk.get(&key(path)).copied().unwrap_or(id)));
                }
                Some(_) => {}
            }
        }
        let text = parts.iter().filter(|part| !part.is_empty()).flat_map(|part| [part, "\n"]).collect();
        (text, Diagnostics::new(self.unsaid(&read().map(|(id, _)| id).collect()), &self.sources))
    }

    fn own_predicates(&self) -> impl Iterator<Item = PredicateId> {
        (0..self.program.len()).map(PredicateId).filter(|&id| !self.program.get(id).is_library())
    }

    /// A predicate whose last statement was retracted still exists, and rules and queries may use it.
    fn lost_declarations(&self) -> Vec<String> {
        let ruled: HashSet<_> = self.program.clauses.iter().map(|clause| clause.predicate).collect();
        let empty = self.own_predicates().filter(|id| !ruled.contains(id) && self.stated(*id).next().is_none());
        let lost = empty.map(|id| self.program.get(id)).filter(|predicate| predicate.columns.is_none());
        let columns = |arity: usize| (1..=arity).map(|number| format!("C{number}")).collect::<Vec<_>>().join(", ");
        lost.map(|predicate| format!(".decl {}({})", predicate.name, columns(predicate.arity))).collect()
    }

    /// Where the transcript of the user's `files` will give other answers.
    fn unsaid(&self, files: &HashSet<FileId>) -> Vec<Diagnostic> {
        let is_own = |span: &Span| files.contains(&span.file());
        let foreign: Vec<_> = self.journal.retracted.iter().filter(|span| !is_own(span)).collect();
        let retraction = foreign.first().map(|&&first| {
            Diagnostic::warning("not-saved", "a rule file cannot retract what a template or a library rule says")
                .label(first, format!("the first of {} that will hold again", foreign.len()))
                .help("retract them again after loading the file")
        });
        let shadowed = self.own_predicates().filter_map(|own| {
            let predicate = self.program.get(own);
            let theirs = self.program.own(&predicate.name, Namespace::Library)?;
            let clauses = self.program.clauses.iter();
            let users =
                clauses.filter(|clause| clause.predicate == theirs || reads(&clause.rules).any(|id| id == theirs));
            let places = users.map(|clause| clause.rules[0].origin.place.0);
            let earlier = places.chain(self.stated(theirs).map(|(_, origin)| origin)).find(is_own)?;
            let message = format!("in the saved file, this will mean your `{}` and not the library's", predicate.name);
            let warning = Diagnostic::warning("not-saved", message).at(earlier);
            Some(warning.label(predicate.span, "declared later").help("give your predicate another name"))
        });
        retraction.into_iter().chain(shadowed).collect()
    }
}
