//! Writing a format as a script, with a line of commands for each line of a test.

use std::ops::Range;

use super::checks::{Check, Checks};
use super::field::{Field, Kind};
use super::format::Format;
use super::layout::Part;
use super::number::{UNIT, in_full, spelt};
use super::pattern::Tail;
use super::regex::{NO_BLANK, regex, string};
use super::rules::{Relation, Rule, RuleKind};
use super::sample::quirk;
use super::skeleton::{Rounds, Step, closing};
use super::table::Quirks;
use super::term::Term;

/// What a script is written for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Use,
    /// Each rule has a command of its own, and words have any length.
    Measuring,
    /// Words may also have any letters, so that a test can be outlined after any edit.
    Outlining,
}

/// What a command of the script stands for.
#[derive(Debug, Clone, Copy)]
pub enum Meaning {
    /// A read or a blank of this step, and the field that was read last in its line.
    Layout(usize, Option<usize>),
    Rule(Rule),
}

#[derive(Debug, Default)]
pub struct Rendered {
    pub text: String,
    /// Where each command starts.
    meanings: Vec<(usize, Meaning)>,
    pub names: Vec<String>,
}

impl Rendered {
    pub fn meaning_at(&self, place: usize) -> Option<Meaning> {
        self.meanings.iter().rfind(|&&(start, _)| start <= place).map(|&(_, meaning)| meaning)
    }
}

struct Writer<'a> {
    format: &'a Format<'a>,
    checks: Checks<'a>,
    purpose: Purpose,
    script: Rendered,
    depth: usize,
    step: usize,
    field: Option<usize>,
    /// For the comment on the current line: the values that its fields had in the tests, and other remarks.
    seen: Vec<String>,
    remarks: Vec<String>,
    /// The checks of lists that have ended, which wait for the end of their line.
    pending: Vec<Check>,
}

pub fn render(format: &Format<'_>, purpose: Purpose) -> Rendered {
    let checks = Checks::new(format, purpose != Purpose::Measuring);
    let script = Rendered { names: checks.names.fields.clone(), ..Rendered::default() };
    let (depth, step, field, seen, remarks, pending) = Default::default();
    let mut writer = Writer { format, checks, purpose, script, depth, step, field, seen, remarks, pending };
    writer.steps(0..format.layout.sketch.steps.len());
    if format.has_blank_end {
        writer.remarks.push("Blank lines end some tests".to_owned());
        writer.whole_line(r#"REGEX("[ \t\r\n]*")"#);
    }
    writer.script
}

impl Writer<'_> {
    fn put_as(&mut self, command: &str, meaning: Meaning) {
        let text = &mut self.script.text;
        *text += &if text.is_empty() || text.ends_with('\n') { "  ".repeat(self.depth) } else { " ".to_owned() };
        self.script.meanings.push((text.len(), meaning));
        *text += command;
    }

    fn put(&mut self, command: &str) {
        self.put_as(command, Meaning::Layout(self.step, self.field));
    }

    fn end_line(&mut self) {
        let seen = std::mem::take(&mut self.seen);
        let guess = (!seen.is_empty()).then(|| format!("A guess, from {}", seen.join(", ")));
        let comment =
            Vec::from_iter(guess.into_iter().chain(indexmap::IndexSet::<_>::from_iter(self.remarks.drain(..))))
                .join(". ");
        let text = &mut self.script.text;
        if !text.is_empty() && !text.ends_with('\n') {
            *text += &if comment.is_empty() { "\n".to_owned() } else { format!("  # {comment}\n") };
        }
    }

    fn whole_line(&mut self, command: &str) {
        self.put(command);
        self.end_line();
    }

    /// Writes each on a line of its own.
    fn checks(&mut self, checks: Vec<Check>) {
        for Check { text, rule, comment } in checks {
            self.end_line();
            self.put_as(&text, Meaning::Rule(rule));
            self.remarks.extend(Some(comment).filter(|comment| !comment.is_empty()));
            self.end_line();
        }
    }

    fn checks_of(&mut self, fields: impl Iterator<Item = usize>) {
        self.checks(fields.flat_map(|field| self.checks.following[field].clone()).collect());
    }

    /// Writes the checks that wait for the end of a line, or of a branch.
    fn checks_after(&mut self, parts: &[Part]) {
        self.checks_of(singles(parts));
        let pending = std::mem::take(&mut self.pending);
        self.checks(pending);
    }

    /// Writes `opening`, what `body` writes, and `END`. With `is_long` they get lines of their own.
    fn block(&mut self, opening: &str, is_long: bool, body: impl FnOnce(&mut Self)) {
        let end_line = |writer: &mut Self| is_long.then(|| writer.end_line());
        self.put(opening);
        end_line(self);
        self.depth += usize::from(is_long);
        body(self);
        end_line(self);
        self.depth -= usize::from(is_long);
        self.put("END");
    }

    fn steps(&mut self, mut steps: Range<usize>) {
        while let Some(step) = steps.next() {
            let all = &self.format.layout.sketch.steps;
            if let Step::Open(rounds) = &all[step] {
                let close = closing(all, step).expect("a layout is whole");
                self.repeat(step..close, rounds);
                steps.start = close + 1;
            } else {
                self.line(step);
                self.checks_after(&self.format.layout.parts[step]);
            }
        }
    }

    fn opening(&self, scope: usize, word: &str, arguments: &str) -> String {
        match self.checks.is_indexed[scope] {
            true => format!("{word}I({}, {arguments})", self.checks.index(scope)),
            false => format!("{word}({arguments})"),
        }
    }

    /// `steps` go from the loop's opening up to its close.
    fn repeat(&mut self, steps: Range<usize>, rounds: &Rounds) {
        let layout = self.format.layout;
        let scope = layout.step_scopes[steps.start];
        let first = steps.start + 1;
        let body = |writer: &mut Self| writer.steps(first..steps.end);
        self.checks(self.checks.before[scope].clone());
        self.field = None;
        match (rounds, layout.scopes[scope].count) {
            (_, Some(count)) => {
                let word = if matches!(count, Term::Positive(_)) { "IF" } else { "REP" };
                self.block(
                    &self.opening(scope, word, &self.checks.term(count, layout.scopes[scope].parent)),
                    true,
                    body,
                );
            }
            (Rounds::ToSentinel(words), _) => self.up_to_sentinel(scope, steps, words),
            _ => {
                let is_free = layout.sketch.patterns[first]
                    .as_ref()
                    .is_some_and(|own| own.head == 0 && matches!(own.tail, Tail::Free { .. }));
                let test = match self.format.quirks[first].some & quirk::LEADING_BLANKS {
                    _ if !self.format.has_blank_end || is_free => "!ISEOF",
                    0 => r#"!ISEOF && !MATCH(" \t\r\n")"#,
                    _ => r#"!ISEOF && !MATCH("\r\n")"#,
                };
                self.remarks.push("No number counts these".to_owned());
                self.block(&self.opening(scope, "WHILE", test), true, body);
            }
        }
        self.end_line();
        self.checks(self.checks.after[scope].clone());
    }

    fn up_to_sentinel(&mut self, scope: usize, steps: Range<usize>, words: &[Vec<u8>]) {
        let first = steps.start + 1;
        let parts = &self.format.layout.parts[first];
        let fields = Vec::from_iter(singles(parts));
        let start = &words[0][..1];
        let is_hidden = fields.len() == parts.len()
            && fields.len() == words.len()
            && self.format.fields[fields[0]].firsts[usize::from(start[0])];
        if !is_hidden {
            let opening = self.opening(scope, "WHILE", &format!("!MATCH({})", string(start)));
            self.block(&opening, true, |writer| writer.steps(first..steps.end));
            self.end_line();
            self.step = steps.end;
            self.field = None;
            self.leading_blanks();
            for (place, word) in words.iter().enumerate() {
                self.gap(place > 0);
                self.put(&format!("STRING({})", string(word)));
            }
            return self.ending();
        }
        // The sentinel starts as a round may, so it is read as one, and then told by its values.
        let more = self.checks.names.fresh("more");
        self.whole_line(&format!("SET({more} = 1)"));
        self.block(&self.opening(scope, "WHILE", &format!("{more} == 1")), true, |writer| {
            writer.step = first;
            writer.leading_blanks();
            for (place, (&field, word)) in fields.iter().zip(words).enumerate() {
                let mut own = writer.format.fields[field].clone();
                own.admit(word);
                writer.gap(place > 0);
                writer.read_as(field, &own, [None; 2]);
            }
            let [own, last] = [first, steps.end].map(|step| writer.format.quirks[step]);
            writer.ending_with(Quirks { some: own.some | last.some, all: own.all & last.all });
            let tests = Vec::from_iter(fields.iter().zip(words).map(|(&field, word)| writer.is_word(field, word)));
            let has_rest =
                first + 1 < steps.end || fields.iter().any(|&field| !writer.checks.following[field].is_empty());
            writer.block(
                &format!("IF({}) SET({more} = 0){}", tests.join(" && "), if has_rest { " ELSE" } else { "" }),
                has_rest,
                |writer| {
                    writer.checks_of(fields.iter().copied());
                    writer.steps(first + 1..steps.end);
                },
            );
        });
    }

    /// A test of whether a field is `word`.
    fn is_word(&self, field: usize, word: &[u8]) -> String {
        let is_text = self.format.fields[field].kind == Kind::Word;
        format!(
            "{} == {}",
            self.checks.variable(field),
            if is_text { string(word) } else { word.escape_ascii().to_string() }
        )
    }

    fn has_quirk(&self, quirks: u8) -> bool {
        self.format.quirks[self.step].some & quirks != 0
    }

    fn separator(&self) -> &'static str {
        if self.has_quirk(quirk::WIDE_GAPS) { r#"REGEX("[ \t]+")"# } else { "SPACE" }
    }

    fn gap(&mut self, is_needed: bool) {
        if is_needed {
            self.put(self.separator());
        }
    }

    fn leading_blanks(&mut self) {
        if self.has_quirk(quirk::LEADING_BLANKS) {
            self.put(r#"REGEX("[ \t]*")"#);
        }
    }

    fn line(&mut self, step: usize) {
        self.step = step;
        self.field = None;
        self.leading_blanks();
        self.parts(&self.format.layout.parts[step], false);
        self.ending();
    }

    fn ending(&mut self) {
        self.ending_with(self.format.quirks[self.step]);
    }

    fn ending_with(&mut self, Quirks { some, all }: Quirks) {
        let layout = self.format.layout;
        // Such a list has taken the blanks after each of its words.
        let is_free = |part: &Part| matches!(part, Part::List { scope, sentinel: None, .. } if layout.scopes[*scope].count.is_none());
        let some = if layout.parts[self.step].iter().any(is_free) {
            some & !(quirk::TRAILING_SPACE | quirk::TRAILING_BLANKS)
        } else {
            some
        };
        if some & quirk::TRAILING_BLANKS != 0 {
            self.put(r#"REGEX("[ \t]*")"#);
        } else if some & quirk::TRAILING_SPACE != 0 {
            self.put(if all & quirk::TRAILING_SPACE != 0 { "SPACE" } else { r#"IF(MATCH(" ")) SPACE END"# });
        }
        if some & quirk::CARRIAGE_RETURN != 0 {
            self.put(if all & quirk::CARRIAGE_RETURN != 0 {
                r#"STRING("\r")"#
            } else {
                r#"IF(MATCH("\r")) STRING("\r") END"#
            });
        }
        self.whole_line(if some & quirk::NO_LINE_FEED != 0 { "IF(!ISEOF) NEWLINE END" } else { "NEWLINE" });
    }

    /// `has_start` says that a word comes before the parts.
    fn parts(&mut self, parts: &[Part], has_start: bool) {
        for (place, part) in parts.iter().enumerate() {
            let has_start = has_start || place > 0;
            match part {
                &Part::Field(field) => {
                    self.gap(has_start);
                    self.read(field);
                }
                Part::List { scope, fields, sentinel } => {
                    self.list(*scope, fields.clone(), sentinel.as_deref(), has_start)
                }
                Part::Kinds { key, branches } => {
                    let tests = Vec::from_iter(branches.iter().map(|(word, ..)| self.is_word(*key, word)));
                    let Field { kind, range: [low, high], .. } = self.format.fields[*key];
                    if kind == Kind::Integer && (high - low) / UNIT >= tests.len() as i128 {
                        self.put(&format!("ASSERT({})", tests.join(" || ")));
                    }
                    for ((_, _, parts), test) in
                        branches.iter().zip(tests).filter(|((_, _, parts), _)| !parts.is_empty())
                    {
                        self.end_line();
                        self.block(
                            &format!("IF({test})"),
                            singles(parts).any(|field| !self.checks.following[field].is_empty()),
                            |writer| {
                                writer.parts(parts, true);
                                writer.checks_after(parts);
                            },
                        );
                    }
                    self.end_line();
                }
            }
        }
    }

    fn list(&mut self, scope: usize, fields: Range<usize>, sentinel: Option<&[u8]>, has_start: bool) {
        let own = self.format.layout.scopes[scope];
        let is_long = fields.clone().any(|field| !self.checks.following[field].is_empty());
        let element = |writer: &mut Self, has_gap: bool| {
            for field in fields.clone() {
                writer.gap(has_gap || field > fields.start);
                writer.read(field);
            }
            writer.checks_of(fields.clone());
        };
        self.checks(self.checks.before[scope].clone());
        let is_tidy = self.format.quirks[self.step].some & !quirk::NO_LINE_FEED == 0;
        let goes_on =
            if self.has_quirk(quirk::NO_LINE_FEED) { r#"!ISEOF && !MATCH("\r\n")"# } else { r#"!MATCH("\r\n")"# };
        let [fewest, most] = self.format.rounds[scope];
        // A list that never has a second word is an optional word.
        let word = if most == 1 { "IF" } else { "WHILE" };
        match (own.count, sentinel) {
            (Some(count), _) => {
                let count = self.checks.term(count, own.parent);
                let arguments = if has_start { count } else { format!("{count}, {}", self.separator()) };
                self.block(&self.opening(scope, "REP", &arguments), is_long, |writer| element(writer, has_start));
            }
            (None, Some(sentinel)) => {
                self.gap(has_start);
                self.block(&format!("WHILE(!MATCH({}))", string(&sentinel[..1])), is_long, |writer| {
                    element(writer, false);
                    writer.gap(true);
                });
                self.put(&format!("STRING({})", string(sentinel)));
            }
            _ if is_tidy && (has_start || fewest > 0) => {
                if !has_start {
                    element(self, false);
                }
                self.block(&format!(r#"{word}(MATCH(" "))"#), is_long, |writer| element(writer, true));
            }
            _ if is_tidy && most > 1 => {
                self.block(&format!("WHILE({goes_on}, SPACE)"), is_long, |writer| element(writer, false))
            }
            _ => {
                let blanks = r#"IF(MATCH(" \t")) REGEX("[ \t]+") END"#;
                if has_start || fewest == 0 && !is_tidy {
                    self.put(blanks);
                }
                self.block(&format!("{word}({goes_on})"), is_long, |writer| {
                    element(writer, false);
                    if !is_tidy {
                        writer.put(blanks);
                    }
                });
            }
        }
        self.pending.extend(self.checks.after[scope].clone());
    }

    fn read(&mut self, field: usize) {
        self.read_as(field, &self.format.fields[field], self.checks.bounds[field]);
    }

    fn read_as(&mut self, field: usize, own: &Field, bounds: [Option<Term>; 2]) {
        let scope = self.format.layout.scope_of(field);
        let variable = self.checks.variable(field);
        let is_signed = own.has_signed_zero && own.kind == Kind::Float;
        if is_signed {
            self.remarks.push("Some tests have -0, which FLOAT refuses".to_owned());
            self.put(r#"IF(MATCH("-")) STRING("-") END"#);
        }
        let range = if is_signed { [0, own.range[1].max(-own.range[0])] } else { own.range };
        let [low, high] =
            [0, 1].map(|end| bounds[end].map_or_else(|| spelt(range[end]), |term| self.checks.term(term, scope)));
        let has_length =
            self.checks.claims.iter().any(|claim| {
                claim.rule.field == field && matches!(claim.rule.kind, RuleKind::Compare(Relation::Equal, _))
            });
        let is_key = self.format.layout.is_key(field);
        self.field = Some(field);
        self.put(&match own.kind {
            Kind::Integer => format!("INT({low}, {high}, {variable})"),
            Kind::Float if own.has_exponent => format!("FLOAT({low}, {high}, {variable})"),
            Kind::Float => format!("FLOATP({low}, {high}, {}, {}, {variable})", own.decimals[0], own.decimals[1]),
            Kind::Word if self.purpose == Purpose::Outlining && !is_key && own.range[1] > UNIT => {
                format!("REGEX(\"{NO_BLANK}+\", {variable})")
            }
            Kind::Word => {
                format!("REGEX(\"{}\", {variable})", regex(own, has_length || self.purpose == Purpose::Measuring))
            }
        });
        let is_plain_word = own.kind == Kind::Word && (has_length || !own.keywords.is_empty() || own.range[1] == UNIT);
        let name = &self.checks.names.fields[field];
        let unit = if own.kind == Kind::Word { " long" } else { "" };
        let seen = match own.seen.map(|end| in_full(end, 0)) {
            [low, high] if low == high => format!("{name} = {low}{unit}"),
            [low, high] => format!("{name} = {low} to {high}{unit}"),
        };
        if own.is_confirmed != [true; 2] && !is_key && !is_plain_word && !self.seen.contains(&seen) {
            self.seen.push(seen);
        }
    }
}

/// The fields of a line that are in no list and no branch.
fn singles(parts: &[Part]) -> impl Iterator<Item = usize> {
    parts.iter().filter_map(|part| if let Part::Field(field) = part { Some(*field) } else { None })
}
