//! Following a script through a legal test, to mark its items, its lists, and the counts that those depend on.

use super::bindings::Bindings;
use super::language::{
    Action, Datum, Expr, Form, Instruction, Loop, Name, Numeral, Prefix, ReadKind, ReadSite, Regex, RegexCache,
    Relation, Syntax, visit,
};
use super::outline::{ItemKind, List, ListExtent, Outline, Rounds};

/// Where the value of a variable comes from.
#[derive(Debug, Clone, Copy)]
enum Dependence {
    /// The variable rises by `slope` when the item rises by 1.
    Read { item: usize, slope: i128 },
    /// The variable is the index of a loop whose count is the item.
    Index { item: usize },
    /// The variable is a word, and this dimension is its letters.
    Letters { dimension: usize },
}

struct Outliner<'a> {
    text: &'a [u8],
    at: usize,
    outline: Outline,
    bindings: Bindings<'a>,
    /// What each variable depends on. For an array, it is what the element that was set last depends on.
    provenance: Vec<Vec<Dependence>>,
    /// Whether an array decides anything. Most are only there for an `ASSERT`.
    is_needed: Vec<bool>,
    regexes: Vec<RegexCache>,
}

pub fn outline(syntax: &Syntax, text: &[u8]) -> Option<Outline> {
    let names = syntax.names.len();
    let mut is_needed = vec![false; syntax.names.len()];
    let deciding = visit(&syntax.commands).filter(|command| !matches!(command.action, Action::Assert(_)));
    deciding.flat_map(Instruction::inputs).flat_map(Expr::names).for_each(|name| is_needed[name] = true);
    let mut outliner = Outliner {
        text: Some(text).filter(|text| text.len() < Outline::LONGEST_TEXT)?,
        at: 0,
        outline: Outline::default(),
        bindings: Bindings::new(names, &[]),
        provenance: vec![Vec::new(); names],
        is_needed,
        regexes: vec![None; syntax.read_count],
    };
    outliner.block(&syntax.commands)?;
    (outliner.at == text.len()).then_some(outliner.outline)
}

/// Rounds `bound` towards zero, and clamps it to 64 bits.
fn rounded(bound: &Datum) -> Option<i64> {
    if let Datum::Integer(small) = bound {
        return Some((*small).clamp(i64::MIN.into(), i64::MAX.into()) as i64);
    }
    let [numerator, denominator] = bound.parts().ok()?;
    (numerator / denominator).clamp(i64::MIN.into(), i64::MAX.into()).try_into().ok()
}

impl Outliner<'_> {
    fn block(&mut self, block: &[Instruction]) -> Option<()> {
        block.iter().try_for_each(|command| self.command(&command.action))
    }

    fn pass(&mut self, expected: &[u8]) -> Option<()> {
        self.text[self.at..].starts_with(expected).then(|| self.at += expected.len())
    }

    fn holds(&mut self, test: &Expr) -> Option<bool> {
        self.bindings.holds(test, self.text.get(self.at).copied()).ok()
    }

    fn command(&mut self, action: &Action) -> Option<()> {
        self.bindings.place = self.at as u64;
        match action {
            Action::Blank(byte) => self.pass(&[*byte])?,
            Action::Eof => {}
            Action::Literal(text) => self.bindings.value(text).ok().and_then(|text| self.pass(text.bytes()?))?,
            Action::Read(read @ ReadSite { kind: ReadKind::Regex(regex), .. }) => self.word(read, regex.as_deref())?,
            Action::Read(read) => self.number(read)?,
            Action::Assert(test) => test.joined_by(&Form::And).into_iter().for_each(|part| self.tie_length(part)),
            Action::Set(target, value) => {
                // A running total is never the length of a list.
                let is_total = value.names().any(|name| Some(name) == target.name());
                let sources = if is_total { Vec::new() } else { self.sources(value) };
                // A variable that is only used in assertions may need an array that was not kept, so a failure is
                // ignored.
                if let Ok(value) = self.bindings.value(value) {
                    self.assign(Some(target), value, sources)?;
                }
            }
            Action::Unset(names) => names.iter().for_each(|&name| self.bindings.unset(name)),
            Action::If(test, blocks) => self.holds(test).and_then(|holds| self.block(&blocks[usize::from(!holds)]))?,
            Action::Loop(repeat) => self.repeat(repeat)?,
        }
        Some(())
    }

    fn assign(
        &mut self,
        target: Option<&Expr>,
        value: Datum,
        from: impl IntoIterator<Item = Dependence>,
    ) -> Option<()> {
        let Some((target, name)) = target.zip(target.and_then(Expr::name)) else { return Some(()) };
        self.provenance[name].clear();
        self.provenance[name].extend(from);
        if target.operands.is_empty() || self.is_needed[name] {
            let subscript = self.bindings.target(target).ok()?;
            self.bindings.set(name, subscript, value);
            self.bindings.commit();
        }
        Some(())
    }

    fn number(&mut self, read: &ReadSite) -> Option<()> {
        let notation = if let ReadKind::Float(notation) = read.kind { Some(notation) } else { None };
        let Prefix::Found(numeral) = Numeral::find(&self.text[self.at..], notation, true) else { return None };
        let start = self.at;
        let point = self.at + usize::from(numeral.is_negative) + numeral.whole.len();
        self.at += numeral.len;
        let [least, most] = [0, 1].map(|end| rounded(&self.bindings.value(&read.arguments[end]).ok()?));
        let whole = str::from_utf8(&self.text[start..point]).ok()?.parse();
        let kind = whole.map_or(ItemKind::Word, |value| ItemKind::Integer {
            value,
            least: least.unwrap_or(value).min(value),
            most: most.unwrap_or(value).max(value),
        });
        let item = self.outline.add_item(start..point, 2 * read.id, kind);
        if kind == ItemKind::Word {
            self.outline.add_uncounted(Rounds::Letters((point - numeral.whole.len()) as u32..point as u32));
        }
        if point < self.at {
            self.outline.add_item(point..self.at, 2 * read.id + 1, ItemKind::Decimals);
        }
        let is_small_integer = notation.is_none() && kind != ItemKind::Word;
        if let Some((Some(bound), _)) = read.arguments[1].shifted().filter(|_| is_small_integer)
            && let [Dependence::Read { item: count, slope: 1 } | Dependence::Index { item: count }] =
                self.provenance[bound][..]
        {
            self.outline.items[item].indexes = Some(self.outline.counted_by(count) as u32);
        }
        let value = read.target.as_ref().map_or(Ok(Datum::Integer(0)), |_| numeral.value(notation.is_some())).ok()?;
        self.assign(read.target.as_ref(), value, is_small_integer.then_some(Dependence::Read { item, slope: 1 }))
    }

    fn word(&mut self, read: &ReadSite, regex: Option<&Regex>) -> Option<()> {
        let varying;
        let regex = match regex {
            Some(regex) => regex,
            None => {
                varying = Regex::new(self.bindings.value(&read.arguments[0]).ok()?.bytes()?).ok()?;
                self.regexes[read.id] = None;
                &varying
            }
        };
        let Prefix::Found(len) = regex.find(&self.text[self.at..], true, &mut self.regexes[read.id]) else {
            return None;
        };
        let span = self.at..self.at + len;
        let (least, most) = regex.lengths();
        self.at = span.end;
        self.outline.add_item(span.clone(), 2 * read.id, ItemKind::Word);
        let letters = Rounds::Letters(span.start as u32..span.end as u32);
        let dimension = (Some(least) != most).then(|| self.outline.add_uncounted(letters));
        let from = dimension.map(|dimension| Dependence::Letters { dimension });
        self.assign(read.target.as_ref(), self.text[span].into(), from)
    }

    /// How much `expr` rises when `name` rises by 1.
    fn slope(&mut self, expr: &Expr, name: Name) -> Option<i128> {
        if expr.name() == Some(name) {
            return Some(1);
        }
        let (Datum::Integer(now), Some(Datum::Integer(own))) =
            (self.bindings.value(expr).ok()?, self.bindings.scalars[name].clone())
        else {
            return None;
        };
        self.bindings.scalars[name] = Some(Datum::Integer(own.checked_sub(1)?));
        let before = self.bindings.value(expr);
        self.bindings.scalars[name] = Some(Datum::Integer(own));
        if let Ok(Datum::Integer(before)) = before { now.checked_sub(before) } else { None }
    }

    /// The items that `expr` rises with.
    fn sources(&mut self, expr: &Expr) -> Vec<Dependence> {
        const MOST: usize = 4;
        let mut sources = Vec::new();
        let mut names = Vec::from_iter(expr.names());
        names.sort_unstable();
        names.dedup();
        for name in names {
            let Some(rise @ 1..) = self.slope(expr, name) else { continue };
            sources.extend(self.provenance[name].iter().filter_map(|&source| match source {
                Dependence::Read { item, slope } => Some(Dependence::Read { item, slope: slope.checked_mul(rise)? }),
                other => (rise == 1).then_some(other),
            }));
        }
        sources.truncate(MOST);
        sources
    }

    /// After `STRLEN(s) == n`, the letters of `s` are one of the lists of `n`.
    fn tie_length(&mut self, test: &Expr) {
        let (Form::Compare(Relation::EQUAL), [a, b]) = (&test.form, &test.operands[..]) else { return };
        let letters = |expr: &Expr| {
            let name = expr.operands.first().filter(|_| expr.form == Form::Length)?.name()?;
            if let [Dependence::Letters { dimension }] = self.provenance[name][..] { Some(dimension) } else { None }
        };
        let (own, to, step) = match (letters(a), letters(b)) {
            (Some(a), Some(b)) => (a.max(b), a.min(b), 1),
            (None, None) => return,
            (own @ Some(_), None) | (None, own) => match self.sources(if letters(a).is_some() { b } else { a })[..] {
                [Dependence::Read { item, slope }, ..] => (own.unwrap_or(0), self.outline.counted_by(item), slope),
                _ => return,
            },
        };
        let moved = std::mem::take(&mut self.outline.dimensions[own]).lists;
        self.outline.dimensions[to].lists.extend(moved.into_iter().map(|list| List { step: step as usize, ..list }));
    }

    fn repeat(&mut self, repeat: &Loop) -> Option<()> {
        let count = if repeat.limit.is_test() { None } else { self.bindings.value(&repeat.limit).ok()?.count().ok() };
        let is_index = |name: Name| matches!(self.provenance[name][..], [Dependence::Index { .. }]);
        let own_extent = if repeat.limit.names().any(is_index) { ListExtent::Last } else { ListExtent::All };
        let sources = if count.is_some() { self.sources(&repeat.limit) } else { Vec::new() };
        // The dimensions are made first, so that they come before those within the rounds.
        let ties = sources.iter().map(|&source| match source {
            Dependence::Read { item, slope } => (self.outline.counted_by(item), slope as usize, own_extent),
            Dependence::Index { item } => (self.outline.counted_by(item), 1, ListExtent::First),
            Dependence::Letters { dimension } => (dimension, 1, own_extent),
        });
        let ties = Vec::from_iter(ties);
        let uncounted = count.is_none().then(|| self.outline.add_uncounted(Rounds::Letters(0..0)));
        let index = sources.iter().find_map(|&source| match source {
            Dependence::Read { item, slope: 1 } => Some(Dependence::Index { item }),
            _ => None,
        });

        let mut spans = Vec::new();
        loop {
            self.assign(repeat.index.as_ref(), Datum::Integer(spans.len() as i128), index)?;
            if !count.map_or_else(|| self.holds(&repeat.limit), |count| Some(spans.len() < count as usize))? {
                break;
            }
            self.bindings.meter.spend(8, self.at as u64).ok()?;
            if !spans.is_empty() {
                self.block(&repeat.separator)?;
            }
            let start = self.at as u32;
            self.block(&repeat.body)?;
            spans.push(start..self.at as u32);
        }
        // A loop that reads nothing only computes.
        let len = spans.len();
        let reads = spans.is_empty() || spans.iter().any(|span| !span.is_empty());
        let is_flat = !repeat.has_lists();
        let list = List::whole(Rounds::Spans { spans, is_flat });
        for (dimension, step, extent) in ties.into_iter().filter(|_| reads) {
            self.outline.dimensions[dimension].lists.push(List { step, extent, ..list.clone() });
        }
        if let Some(dimension) = uncounted.filter(|_| reads).map(|place| &mut self.outline.dimensions[place]) {
            (dimension.len, dimension.lists) = (len, vec![list]);
        }
        Some(())
    }
}
