//! Changes whole words, values and lines. Most changes to single bytes end at a syntax error, short of the lowering.

use std::ops::Range;

use fastrand::Rng;

/// Values that are of an unexpected shape, or at the edge of their type.
#[rustfmt::skip]
const ODD: &[&str] = &[
    "", "~", "[]", "{}", "[[]]", "[{}]", "[~]", "{a: ~}", "{[a]: b}", "''", "\"\"", "_", "0", "-1", "1.5", "true", ".nan",
    "1e308", "4294967296", "9223372036854775807", "-9223372036854775808", "99999999999999999999999999999999999999999",
    "[0, UNBOUNDED]", "[2, 1]", "1e30 TB", "-1 GB", "é", "é:é.é", "\"\\0\\e\"", "a:", ":", ".", "$", "&a {b: c}", "*a", "SELF",
    "{get_input: []}", "{get_property: [SELF]}", "{$get_attribute: [SELF, a, 0]}", "{concat: [[]]}", "{token: [a, '', -1]}",
];

/// `text` with one part changed, or nothing where it is libFuzzer's turn to change bytes.
pub fn by_parts(text: &str, seed: u32) -> Option<String> {
    let mut random = Rng::with_seed(seed.into());
    let parts = match random.u8(..8) {
        0..2 => return None,
        2..5 => runs(text, |letter| letter.is_alphanumeric() || "_.-$".contains(letter)),
        5 => values(text),
        _ => blocks(text),
    };
    let (part, other) = (random.choice(&parts)?.clone(), &text[random.choice(&parts)?.clone()]);
    let old = &text[part.clone()];
    let new = match random.u8(..6) {
        _ if old.ends_with('\n') => random.choice([String::new(), [old, other].concat(), moved(other, indent(old))])?,
        0..2 => other.to_owned(),
        2..4 => (*random.choice(ODD)?).to_owned(),
        _ => {
            let mut bytes = [old.as_bytes(), &[0; 40]].concat();
            let size = libfuzzer_sys::fuzzer_mutate(&mut bytes, old.len(), old.len() + 40);
            String::from_utf8_lossy(&bytes[..size]).into_owned()
        }
    };
    Some([&text[..part.start], &new, &text[part.end..]].concat())
}

/// The longest stretches of letters that pass the test.
fn runs(text: &str, test: fn(char) -> bool) -> Vec<Range<usize>> {
    let start = |run: &str| run.as_ptr().addr() - text.as_ptr().addr();
    let runs = text.split(|letter| !test(letter)).filter(|run| !run.is_empty());
    runs.map(|run| start(run)..start(run) + run.len()).collect()
}

/// What follows the first colon of each line, with the lines that are indented under it.
fn values(text: &str) -> Vec<Range<usize>> {
    let value = |block: Range<usize>| Some(block.start + text[block.clone()].find(':')? + 2..block.end - 1);
    let is_text = |value: &Range<usize>| text.get(value.clone()).is_some();
    blocks(text).into_iter().filter_map(value).filter(is_text).collect()
}

/// Each line, with those that are indented under it.
fn blocks(text: &str) -> Vec<Range<usize>> {
    let lines = runs(text, |letter| letter != '\n');
    let depths: Vec<_> = lines.iter().map(|line| indent(&text[line.clone()])).collect();
    let block = |first: usize| {
        let under = depths[first + 1..].iter().take_while(|&&depth| depth > depths[first]).count();
        lines[first].start..text.len().min(lines[first + under].end + 1)
    };
    (0..lines.len()).map(block).collect()
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// A block, indented so that it starts in `column`.
fn moved(block: &str, column: usize) -> String {
    block.lines().map(|line| format!("{:column$}{}\n", "", &line[indent(block).min(indent(line))..])).collect()
}
