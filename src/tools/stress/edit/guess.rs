//! An outline of a test that has no script, guessed from numbers that equal the length of what follows them.
//!
//! A wrong guess costs only time, since the validators refuse what comes of it.

use std::collections::HashMap;
use std::ops::Range;

use crate::script::{ItemKind, List, Outline, Rounds, TextSpan};

/// The most counts in a header, and the most lists that follow one.
const MOST_COUNTS: usize = 5;
const MOST_LISTS: usize = 4;

struct TextLine {
    /// With its line break.
    span: TextSpan,
    items: Range<usize>,
    /// The lines from this one on that have as many items.
    alike: usize,
}

/// A list that starts at some line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ListForm {
    Words,
    Letters,
    Rows(usize),
}

/// A count, and the list that it is taken to be the length of.
type Interpretation = (usize, ListForm);

struct Guesser<'a> {
    text: &'a [u8],
    lines: Vec<TextLine>,
    outline: Outline,
}

pub fn guess_outline(text: &[u8]) -> Option<Outline> {
    let mut guesser = Guesser::new(Some(text).filter(|text| text.len() < Outline::LONGEST_TEXT)?);
    match guesser.cases() {
        Some(cases) => {
            let dimension = guesser.outline.counted_by(0);
            let spans = cases.iter().map(|lines| guesser.span(lines.clone())).collect();
            guesser.outline.dimensions[dimension].lists.push(List::whole(Rounds::Spans { spans, is_flat: false }));
            cases.into_iter().for_each(|lines| guesser.mark_blocks(lines));
        }
        None => guesser.mark_blocks(0..guesser.lines.len()),
    }
    Some(guesser.finish())
}

impl ListForm {
    fn lines(self) -> usize {
        if let Self::Rows(count) = self { count } else { 1 }
    }
}

impl<'a> Guesser<'a> {
    fn new(text: &'a [u8]) -> Self {
        let mut outline = Outline::default();
        let mut lines = Vec::new();
        let mut at = 0;
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let start = at as u32;
            let first = outline.items.len();
            for word in line.split_inclusive(u8::is_ascii_whitespace) {
                let bare = word.trim_ascii_end();
                let number = str::from_utf8(bare).ok().and_then(|bare| bare.parse::<i64>().ok());
                let number = number.filter(|number| itoa::Buffer::new().format(*number).as_bytes() == bare);
                if !bare.is_empty() {
                    let kind = number.map(|value| ItemKind::Integer { value, least: value, most: value });
                    outline.add_item(at..at + bare.len(), 0, kind.unwrap_or(ItemKind::Word));
                }
                at += word.len();
            }
            lines.push(TextLine { span: start..at as u32, items: first..outline.items.len(), alike: 1 });
        }
        for line in (1..lines.len()).rev() {
            lines[line - 1].alike +=
                lines[line].alike * usize::from(lines[line - 1].items.len() == lines[line].items.len());
        }
        Self { text, lines, outline }
    }

    fn span(&self, lines: Range<usize>) -> TextSpan {
        self.lines[lines.start].span.start..self.lines[lines.end - 1].span.end
    }

    fn count(&self, item: usize) -> usize {
        self.outline.items[item].value().and_then(|value| value.try_into().ok()).unwrap_or(0)
    }

    fn counts(&self, header: usize) -> Vec<usize> {
        let items = self.lines[header].items.clone();
        items.clone().filter(|&item| items.len() <= MOST_COUNTS && self.count(item) > 0).collect()
    }

    /// Whether the line is a list of that form and length.
    fn fits(&self, line: usize, form: ListForm, len: usize) -> bool {
        match (form, &self.outline.items[self.lines[line].items.clone()]) {
            (ListForm::Letters, [word]) => word.span.len() == len && (len > 2 || word.kind == ItemKind::Word),
            (ListForm::Words, [word]) => len == 1 && word.value().is_some(),
            (ListForm::Words, words) => words.len() == len,
            _ => false,
        }
    }

    /// Finds the sequence of lists that explains the most of `lines`, from the first on. Also returns the line after
    /// them.
    fn interpretations(
        &self,
        counts: &[usize],
        lines: Range<usize>,
        taken: &[Interpretation],
    ) -> (Vec<Interpretation>, usize) {
        let mut best = (taken.to_vec(), lines.start);
        let lengths =
            [0, 1].into_iter().flat_map(|less| counts.iter().map(move |&count| (count, self.count(count) - less)));
        for (count, len) in lengths.filter(|&(_, len)| len > 0 && !lines.is_empty() && taken.len() < MOST_LISTS) {
            let is_new = taken.iter().all(|&(other, _)| other != count);
            let has_rows = taken.iter().any(|&(other, form)| other == count && matches!(form, ListForm::Rows(_)));
            let are_rows = len == lines.len() || len < lines.len() && len <= self.lines[lines.start].alike;
            let forms =
                [ListForm::Letters, ListForm::Words, ListForm::Rows(len)].into_iter().filter(|&form| match form {
                    ListForm::Rows(_) => are_rows && !has_rows && (is_new || len > 2),
                    _ => self.fits(lines.start, form, len) && (is_new || len > 2),
                });
            for form in forms {
                let taken = [taken, &[(count, form)]].concat();
                let found = self.interpretations(counts, lines.start + form.lines()..lines.end, &taken);
                // If two sequences explain as many lines, the one with fewer lists assumes less.
                if (found.1, best.0.len()) > (best.1, found.0.len()) {
                    best = found;
                }
            }
        }
        best
    }

    /// The lines of each case, if the text is a count and then that many headers with their lists.
    fn cases(&self) -> Option<Vec<Range<usize>>> {
        let count = self.lines.first().filter(|line| line.items == (0..1)).map(|_| self.count(0))?;
        let end = self.lines.len();
        let mut cases = Vec::new();
        let mut line = 1;
        while line < end && cases.len() < count {
            let next = self.interpretations(&self.counts(line), line + 1..end, &[]).1;
            cases.push(std::mem::replace(&mut line, next)..next);
        }
        if line == end && cases.len() == count && count + 1 < end {
            return Some(cases);
        }
        // Otherwise, the cases may all have the same number of lines.
        let each = (end - 1).checked_div(count).filter(|&each| each > 1 && each * count + 1 == end && count > 1)?;
        let is_even = (1..end - each)
            .all(|line| (line - 1) % each > 0 || self.lines[line].items.len() == self.lines[line + each].items.len());
        (is_even && self.lines[1].alike < end - 1)
            .then(|| (0..count).map(|case| 1 + case * each..1 + (case + 1) * each).collect())
    }

    fn list_in(&mut self, line: usize, form: ListForm) -> Rounds {
        let items = &mut self.outline.items[self.lines[line].items.clone()];
        match form {
            ListForm::Letters => {
                items[0].kind = ItemKind::Word;
                Rounds::Letters(items[0].span.clone())
            }
            ListForm::Words => {
                Rounds::Spans { spans: items.iter().map(|item| item.span.clone()).collect(), is_flat: true }
            }
            ListForm::Rows(count) => {
                let spans = self.lines[line..line + count].iter().map(|line| line.span.clone()).collect();
                Rounds::Spans { spans, is_flat: true }
            }
        }
    }

    fn tie(&mut self, count: usize, line: usize, form: ListForm) {
        let list = List::whole(self.list_in(line, form));
        let dimension = self.outline.counted_by(count);
        self.outline.dimensions[dimension].lists.push(list);
    }

    /// Assigns a site to each column of `lines`, or with `is_one` the same to all.
    fn name_sites(&mut self, lines: Range<usize>, part: usize, is_one: bool) {
        for line in &self.lines[lines] {
            for (column, item) in self.outline.items[line.items.clone()].iter_mut().enumerate() {
                item.site = (1 + 8 * part.min(64) + if is_one { 0 } else { column.min(7) }) as u32;
            }
        }
    }

    fn mark_blocks(&mut self, lines: Range<usize>) {
        let mut line = lines.start;
        let mut part = 0;
        let mut counts = Vec::new();
        let mut loose = Vec::new();
        while line < lines.end {
            // A header may take a line for each count.
            counts.extend(self.counts(line));
            counts.drain(..counts.len().saturating_sub(MOST_COUNTS));
            let (interpretations, width) = match loose.len() {
                ..=8 => (self.interpretations(&counts, line + 1..lines.end, &[]).0, self.lines[line].items.len()),
                _ => (Vec::new(), 0),
            };
            self.name_sites(line..line + 1, part, width > MOST_COUNTS);
            loose.extend(interpretations.is_empty().then(|| self.lines[line].span.clone()));
            if interpretations.is_empty() && width > 1 {
                let words = self.list_in(line, ListForm::Words);
                self.outline.add_uncounted(words);
            }
            (line, part) = (line + 1, part + usize::from(loose.len() < 3));
            for &(count, form) in &interpretations {
                self.tie(count, line, form);
                let is_grid = matches!(form, ListForm::Rows(_)) && self.mark_rows(&counts, line..line + form.lines());
                // If two counts are equal, the list may belong to either.
                let twin = counts.iter().find(|&&other| other != count && self.count(other) == self.count(count));
                if let Some(&twin) = twin.filter(|_| interpretations.len() == 1 && !is_grid) {
                    self.tie(twin, line, form);
                }
                self.name_sites(line..line + form.lines(), part, form == ListForm::Words || is_grid);
                self.mark_indices(&counts, line..line + form.lines());
                (line, part) = (line + form.lines(), part + 1);
            }
            counts.retain(|_| interpretations.is_empty());
        }
        if loose.len() > 1 && loose.windows(2).all(|pair| pair[0].end == pair[1].start) {
            self.outline.add_uncounted(Rounds::Spans { spans: loose, is_flat: true });
        }
    }

    /// Marks the lists within `rows`. True if they make a grid.
    fn mark_rows(&mut self, counts: &[usize], rows: Range<usize>) -> bool {
        let widths =
            counts.iter().rev().flat_map(|&count| [ListForm::Letters, ListForm::Words].map(|form| (count, form)));
        // Rows of two or three numbers are more often edges or queries.
        let is_wide = |count: usize, form: ListForm| form == ListForm::Letters || self.count(count) > 3;
        let mut widths = widths.filter(|&(count, form)| is_wide(count, form));
        let width = widths.find(|&(count, form)| rows.clone().all(|row| self.fits(row, form, self.count(count))));
        if let Some((count, form)) = width {
            rows.for_each(|row| self.tie(count, row, form));
            return true;
        }
        if self.lines[rows.start].alike < rows.len() {
            for row in rows {
                let items = self.lines[row].items.clone();
                let Rounds::Spans { mut spans, is_flat } = self.list_in(row, ListForm::Words) else { continue };
                let is_counted = !items.is_empty() && self.outline.items[items.start].value().is_some();
                let dimension = if is_counted && self.count(items.start) == items.len() - 1 {
                    // Each round takes the blank before it.
                    spans = spans.windows(2).map(|pair| pair[0].end..pair[1].end).collect();
                    self.outline.counted_by(items.start)
                } else {
                    self.outline.add_uncounted(Rounds::Spans { spans: spans.clone(), is_flat })
                };
                self.outline.dimensions[dimension].lists = vec![List::whole(Rounds::Spans { spans, is_flat })];
            }
        }
        false
    }

    /// The first two sites of `lines` hold vertices, if the first count bounds them.
    fn mark_indices(&mut self, counts: &[usize], lines: Range<usize>) {
        let Some(&count) = counts.first() else { return };
        let items = self.lines[lines.start].items.start..self.lines[lines.end - 1].items.end;
        let Some(first) = self.outline.items[items.clone()].first().map(|item| item.site) else { return };
        let most = self.count(count) as i64;
        let ends = Vec::from_iter(items.filter(|&item| self.outline.items[item].site <= first + 1));
        let values = Vec::from_iter(ends.iter().filter_map(|&item| self.outline.items[item].value()));
        let least = i64::from(!values.contains(&0));
        if values.len() == ends.len() && values.iter().all(|value| (least..most + least).contains(value)) {
            let dimension = self.outline.counted_by(count) as u32;
            for (item, value) in ends.into_iter().zip(values) {
                let item = &mut self.outline.items[item];
                (item.kind, item.indexes) =
                    (ItemKind::Integer { value, least, most: most - 1 + least }, Some(dimension));
            }
        }
    }

    /// Completes the outline. Any word may be shortened, and any number may go somewhat beyond the values seen at its
    /// site.
    fn finish(mut self) -> Outline {
        let mut ranges = HashMap::<u32, [i64; 2]>::new();
        for (site, value) in self.outline.items.iter().filter_map(|item| Some((item.site, item.value()?))) {
            let [least, most] = ranges.entry(site).or_insert([0, 10]);
            (*least, *most) = (value.saturating_mul(2).min(*least), value.saturating_mul(2).max(*most));
        }
        let tied = self.outline.dimensions.iter().flat_map(|dimension| &dimension.lists);
        let tied = foldhash::HashSet::from_iter(tied.filter_map(|list| match &list.rounds {
            Rounds::Letters(span) => Some(span.start),
            Rounds::Spans { .. } => None,
        }));
        for place in 0..self.outline.items.len() {
            let item = &mut self.outline.items[place];
            let span = item.span.clone();
            let is_long = item.text(self.text).len() > 3;
            if let (Some(value), None, Some(&[least, most])) = (item.value(), item.indexes, ranges.get(&item.site)) {
                item.kind = ItemKind::Integer { value, least, most };
            }
            if !tied.contains(&span.start)
                && (item.kind == ItemKind::Word || is_long && self.lines.len() <= 2 && place < 2)
            {
                self.outline.add_uncounted(Rounds::Letters(span));
            }
        }
        self.outline
    }
}
