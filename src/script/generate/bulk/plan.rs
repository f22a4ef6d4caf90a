//! Completing a plan for `gen`: how each word is drawn, so that few lanes fail the checks.

use std::sync::Arc;

use super::drawing::DrawOp;
use super::format::{Format, Item, Step};
use super::ranges::Ranges;
use crate::engine::scan::words::span;
use crate::engine::{Kernel, SplitMix64};
use crate::script::columns::{Id, Input, Kind, Op, Part, Plan, ROOT, Reason, Word};
use crate::script::generate::aim::{Aim, OPEN_SPAN, usual_decimals};
use crate::script::generate::conditions::Pace;
use crate::script::generate::pattern::Pattern;
use crate::script::generate::spec::DraftSpec;
use crate::script::generate::template::Template;
use crate::script::language::{BOXED, Datum, Name, Operator, ReadKind, Relation};
use crate::script::shapes::Permutation;

/// A batch has up to this many rounds, and can make about this much text unless one round can make more.
const ROUNDS: u64 = 1024;
const BYTES: u64 = 256 << 10;
/// If a round can be larger than this, the loops within it are planned instead.
const LARGEST_ROUND: u64 = 16 << 20;

/// One run of a loop, as the walker has come to it.
#[derive(Clone)]
pub struct Request<'a> {
    pub spec: &'a DraftSpec,
    pub loop_id: usize,
    pub rounds: u64,
    /// The values of the plan's slots.
    pub slots: Vec<i64>,
    pub count_target: Option<i64>,
    pub pattern: Option<Arc<Pattern>>,
    /// The arrays that hold nothing yet.
    pub is_empty: &'a dyn Fn(Name) -> bool,
    /// Whether values that rise must also differ. That is tried second, since it moves them away from their aim.
    pub is_strict: bool,
    pub random: SplitMix64,
}

#[derive(Debug)]
pub struct DrawPlan {
    /// Its stores are only those that something looks at later.
    pub plan: Plan,
    pub loop_id: usize,
    pub ops: Vec<DrawOp>,
    pub keywords: Vec<u8>,
    pub format: Format,
    pub kernel: Kernel,
    pub rounds: u64,
    /// The rounds of a batch, and the most lanes that one of its frames can have.
    pub step: u64,
    pub most_lanes: usize,
    /// The slots before the first round, and those that matter later with their values after a batch.
    pub slots: Vec<i64>,
    pub outputs: Vec<(usize, Id)>,
    /// The nodes to run: for the frames, for the checks and the outputs, and for everything. The last starts with the one
    /// before, so the two draw the same values.
    pub frames: Vec<Id>,
    pub checks: Vec<Id>,
    pub everything: Vec<Id>,
    pub needs_sweep: bool,
    pub has_inner_loops: bool,
    pub has_order: bool,
    /// Whether a command after the loop looks at a variable that it sets.
    pub has_results: bool,
    /// The arrays that are sure to pass their `UNIQUE`, and are not stored.
    pub left_out: Vec<Name>,
    /// The greatest value that one of its counts can have.
    pub highest_count: Option<i64>,
}

struct Designer<'a> {
    plan: Plan,
    request: Request<'a>,
    ops: Vec<DrawOp>,
    keywords: Vec<u8>,
    /// For each word: how it is written, and the most bytes that this takes.
    items: Vec<Option<(Item, u64)>>,
    highest_count: Option<i64>,
}

impl Designer<'_> {
    fn range(&self, id: Id) -> [i64; 2] {
        Ranges { graph: &self.plan.graph, ops: &self.ops, rounds: self.request.rounds }.of(id)
    }

    fn draw(&mut self, frame: Id, op: DrawOp, operands: &[Id]) -> Id {
        self.ops.push(op);
        let operands = operands.iter().map(|&operand| self.plan.graph.lift(operand, frame)).collect();
        self.plan.graph.push(frame, Op::Own(self.ops.len() - 1, operands))
    }

    /// Gives a word's node the value of another.
    fn define(&mut self, word: &Word, value: Id) {
        let graph = &mut self.plan.graph;
        let value = graph.lift(value, graph[word.node].frame);
        graph.nodes[word.node].op = graph[value].op.clone();
    }

    fn require(&mut self, frame: Id, test: Id) {
        let op = Op::Require(self.plan.graph.lift(test, frame));
        self.plan.checks.push(self.plan.graph.push(frame, op));
    }

    fn require_order(&mut self, frame: Id, low: Id, high: Id) {
        if self.range(low)[1] > self.range(high)[0] {
            let test = self.plan.graph.compare(low, Relation::AT_MOST, high);
            self.require(frame, test);
        }
    }

    /// Whether a node can be computed before this word is drawn.
    fn comes_before(&self, id: Id, word: &Word) -> bool {
        let is_undrawn = |id: Id| matches!(self.plan.graph[id].op, Op::Refused(_));
        let is_later = |id: Id| is_undrawn(id) || id == word.node;
        !self.plan.graph.reaches(id, is_later)
    }

    /// A node as it is in the first round of the word's loop, if it can be computed before that loop.
    fn in_first_round(&mut self, id: Id, word: &Word) -> Option<Id> {
        let id = self.plan.graph.source(id);
        match self.plan.graph[id].op {
            Op::Scan { first, .. } if self.plan.graph[id].frame == word.within => self.in_first_round(first, word),
            Op::Input(Input::Slot(slot)) => Some(self.request.slots[slot])
                .filter(|&value| value != BOXED)
                .map(|value| self.plan.graph.constant(value)),
            _ if self.plan.graph[id].frame < word.within && self.comes_before(id, word) => Some(id),
            Op::Known(value, _) => self.in_first_round(value, word),
            Op::Arithmetic(operator, a, b) => {
                let [a, b] = [self.in_first_round(a, word)?, self.in_first_round(b, word)?];
                Some(self.plan.graph.arithmetic(a, operator, b))
            }
            _ => None,
        }
    }

    /// Narrows the bounds of a word, or of its length, by the assertions that compare it with something known. Also says
    /// whether the upper bound was narrowed.
    fn narrowed(&mut self, word: &Word, [mut low, mut high]: [Id; 2], is_ordered: bool) -> ([Id; 2], bool) {
        let graph = &self.plan.graph;
        let is_own =
            |id: Id| if word.kind == Kind::Text { graph[id].op == Op::Length(word.node) } else { id == word.node };
        let comparisons = Vec::from_iter(self.plan.checks.iter().filter_map(|&check| match graph[check].op {
            Op::Require(test) if graph[check].frame == graph[word.node].frame => match graph[test].op {
                Op::Compare(relation, a, b) if is_own(a) => Some((relation, b)),
                Op::Compare(relation, a, b) if is_own(b) => Some((relation.mirrored(), a)),
                _ => None,
            },
            _ => None,
        }));
        let mut is_capped = false;
        for (relation, other) in comparisons {
            let other = if is_ordered { self.in_first_round(other, word) } else { Some(other) };
            let Some(other) = other.filter(|&other| self.comes_before(other, word)) else { continue };
            let graph = &mut self.plan.graph;
            let gap = i64::from(!relation.holds(std::cmp::Ordering::Equal));
            if !relation.holds(std::cmp::Ordering::Less) {
                let least = graph.with_constant(other, Operator::Add, gap);
                low = graph.extreme(low, Relation::GREATER, least);
            }
            if !relation.holds(std::cmp::Ordering::Greater) {
                let most = graph.with_constant(other, Operator::Subtract, gap);
                (high, is_capped) = (graph.extreme(high, Relation::LESS, most), true);
            }
        }
        ([low, high], is_capped)
    }

    fn aim(&mut self, word: &Word, high: Id) -> Aim {
        let spec = self.request.spec;
        let target = self.request.count_target.filter(|_| spec.analysis.reads[word.read.id].is_count);
        spec.site_aims[word.read.id].amount.unwrap_or_else(|| {
            self.highest_count = self.highest_count.max(target.map(|_| self.range(high)[1]));
            target.map_or(spec.aim, Aim::At)
        })
    }

    /// The round's number and the count of rounds, for the innermost loop around a word.
    fn place_in_loop(&mut self, word: &Word) -> [Id; 2] {
        let graph = &mut self.plan.graph;
        let Op::Frame { mut count, .. } = graph[word.within].op else { unreachable!("a loop has a frame") };
        let mut first = graph.constant(0);
        if word.within == self.plan.frame {
            (first, count) = (graph.input(Input::FirstRound), graph.constant(self.request.rounds as i64));
        }
        [graph.ramp(first, 1, word.within), count]
    }

    fn number(&mut self, word: &Word) -> Result<(Item, u64), Reason> {
        let spec = self.request.spec;
        let frame = self.plan.graph[word.node].frame;
        let own = word.bounds.map(|bound| bound.value);
        let shaped = self.request.pattern.clone().and_then(|pattern| {
            let end = pattern.sites().iter().position(|&site| site == word.read.id)?;
            Some(DrawOp::Shaped(pattern, end))
        });
        let pace = spec.analysis.reads[word.read.id].pace;
        let mut decimals = 0;
        let mut column = word.node;
        if let Some(shaped) = shaped {
            let [round, _] = self.place_in_loop(word);
            let value = self.draw(frame, shaped, &[round]);
            self.define(word, value);
            self.require_order(frame, own[0], word.node);
            self.require_order(frame, word.node, own[1]);
        } else if !matches!(self.plan.graph[word.node].op, Op::Refused(_)) {
            // It has been made distinct.
        } else if matches!(pace, Pace::Rising | Pace::Falling) && word.kind == Kind::Integer {
            let first = own.map(|bound| self.in_first_round(bound, word));
            let first = first[0].zip(first[1]).ok_or("has a sorted list whose bounds change in some other way")?;
            let ([low, high], _) = self.narrowed(word, first.into(), true);
            let [mut place, len] = self.place_in_loop(word);
            if pace == Pace::Falling {
                let last = self.plan.graph.with_constant(len, Operator::Subtract, 1);
                place = self.plan.graph.arithmetic(last, Operator::Subtract, place);
            }
            let op = DrawOp::Rising { aim: self.aim(word, high), is_strict: self.request.is_strict };
            let value = self.draw(frame, op, &[low, high, place, len]);
            self.define(word, value);
            self.require_order(frame, own[0], word.node);
            self.require_order(frame, word.node, own[1]);
        } else {
            let ([mut low, mut high], _) = self.narrowed(word, own, false);
            let mut aim = self.aim(word, high);
            if let Some(preset) = spec.preset_of(&word.read) {
                let mark =
                    if let (Datum::Integer(mark), Kind::Integer) = (preset, word.kind) { Some(*mark) } else { None };
                aim = Aim::At(mark.and_then(|mark| mark.try_into().ok()).ok_or("has a float that --set fixes")?);
                let mark = self.plan.graph.constant(mark.map_or(0, |mark| mark as i64));
                low = self.plan.graph.extreme(low, Relation::GREATER, mark);
                high = self.plan.graph.extreme(high, Relation::LESS, mark);
            }
            let mut grain = 1;
            if let Kind::Decimal(unit) = word.kind {
                let usual = usual_decimals(aim, word.decimals[1].into(), 0).clamp(word.decimals[0].into(), unit.into());
                grain = 10i64.pow(u32::from(unit) - usual);
                decimals = usual as u8;
                match [low, high].map(|bound| self.plan.graph.as_constant(bound).filter(|bound| bound % grain == 0)) {
                    [Some(least), Some(most)] => {
                        [low, high] = [least, most].map(|end| self.plan.graph.constant(end / grain))
                    }
                    _ => (grain, decimals) = (1, unit),
                }
            }
            self.require_order(frame, low, high);
            let drawn = self.draw(frame, DrawOp::Number { aim, unit: 10i64.pow(decimals.into()) }, &[low, high]);
            let value = self.plan.graph.with_constant(drawn, Operator::Multiply, grain);
            self.define(word, value);
            column = if grain == 1 { word.node } else { drawn };
        }
        let is_short = self.range(column).iter().all(|end| end.unsigned_abs() < 100_000_000);
        Ok(match word.kind {
            Kind::Integer => (Item::Integer { column, is_short }, if is_short { 9 } else { 20 }),
            _ => (Item::Decimal { column, decimals, least: word.decimals[0] }, 22),
        })
    }

    fn text(&mut self, word: &Word) -> Result<(Item, u64), Reason> {
        let ReadKind::Regex(Some(regex)) = &word.read.kind else { unreachable!("it was planned") };
        let spec = self.request.spec;
        let frame = self.plan.graph[word.node].frame;
        let is_shaped = self.request.pattern.as_ref().is_some_and(|pattern| pattern.sites().contains(&word.read.id));
        if is_shaped || spec.word_shape(word.read.id).is_some() || spec.preset_of(&word.read).is_some() {
            return Err("has a word that --set or a shape decides");
        }
        let template = Template::new(&regex.hir);
        let own = word.bounds.map(|bound| bound.value);
        let ([low, mut high], is_capped) = self.narrowed(word, own, false);
        let aim = self.aim(word, high);
        let letters = spec.site_aims[word.read.id].letters.unwrap_or(spec.aim);
        if let Some(keywords) = template.keywords().filter(|_| [low, high] == own) {
            let spans = keywords.iter().map(|keyword| {
                self.keywords.extend_from_slice(keyword);
                span(self.keywords.len() - keyword.len(), keyword.len())
            });
            let op = DrawOp::Keyword(spans.collect());
            let bounds = [0, keywords.len() as i64 - 1].map(|end| self.plan.graph.constant(end));
            let chosen = self.draw(frame, DrawOp::Number { aim: letters, unit: 1 }, &bounds);
            let value = self.draw(frame, op, &[chosen]);
            self.define(word, value);
            return Ok((Item::Word(word.node), template.most as u64));
        }
        if word.bounds[1].is_clamped && !is_capped {
            let reach =
                if let Aim::At(reach) | Aim::Near(reach) = aim { reach.clamp(0, 1 << 32) } else { OPEN_SPAN as i64 };
            high = self.plan.graph.with_constant(low, Operator::Add, reach);
        }
        self.require_order(frame, low, high);
        let len = self.draw(frame, DrawOp::Number { aim, unit: 1 }, &[low, high]);
        let longest = self.range(len)[1].max(0) as u64;
        let alphabet = template.alphabet().map(<[u8]>::to_vec);
        let is_exact = alphabet.is_some();
        let op = alphabet.map_or_else(|| DrawOp::Spelling(template, letters), |own| DrawOp::Letters(own, letters));
        let value = self.draw(frame, op, &[len]);
        self.define(word, value);
        if !is_exact {
            let matches = self.draw(frame, DrawOp::Matches(Arc::clone(regex)), &[word.node]);
            self.require(frame, matches);
        }
        Ok((Item::Word(word.node), longest))
    }

    /// Draws the arrays of one `UNIQUE` as the digits of a permutation, so that no two rounds can have the same tuple.
    fn make_distinct(&mut self, names: &[Name]) -> Option<()> {
        let spec = self.request.spec;
        let rounds = self.request.rounds;
        let stores = names.iter().map(|&name| self.plan.stores.iter().find(|store| store.name == name));
        let stores = Vec::from_iter(stores.collect::<Option<Vec<_>>>()?.into_iter().cloned());
        let mut digits = Vec::new();
        for store in &stores {
            let word = self.plan.words.iter().find(|word| word.node == store.value && word.kind == Kind::Integer)?;
            let is_own = spec.usage.uniques(store.name) == 1 && spec.usage.setters(store.name) == 1;
            let is_free = spec.analysis.reads[word.read.id].pace == Pace::Free && spec.preset_of(&word.read).is_none();
            let is_alike = store.subscript == stores[0].subscript && word.within == self.plan.frame;
            let is_new = matches!(self.plan.graph[word.node].op, Op::Refused(_))
                && digits.iter().all(|(own, _): &(Word, _)| own.node != word.node);
            (is_own && is_free && is_alike && is_new && (self.request.is_empty)(store.name)).then_some(())?;
            let [low, high] = word.bounds.map(|bound| self.plan.graph.as_constant(bound.value));
            let aim = spec.site_aims[word.read.id].amount.unwrap_or(spec.aim);
            (low? <= high? && (names.len() == 1 || aim == Aim::Uniform)).then_some(())?;
            digits.push((word.clone(), aim.window([low?, high?], rounds)));
        }
        // A tuple differs from the others as soon as its first few digits do, so the rest can be drawn freely.
        let mut len = 1u64;
        digits.retain(|&(_, [low, high])| {
            let more = len.checked_mul(high.abs_diff(low) + 1).filter(|&more| more <= i64::MAX as u64);
            len = more.unwrap_or(len);
            more.is_some()
        });
        let (first, _) = digits.first().filter(|_| len >= rounds)?;
        let [round, _] = self.place_in_loop(&first.clone());
        let op = DrawOp::Distinct { order: Permutation::new(len, &mut self.request.random), rounds };
        let mut rest = self.draw(self.plan.graph[digits[0].0.node].frame, op, &[round]);
        for (place, (word, [low, high])) in digits.iter().enumerate() {
            let graph = &mut self.plan.graph;
            let mut digit = rest;
            if place + 1 < digits.len() {
                digit = graph.with_constant(rest, Operator::Remainder, high - low + 1);
                rest = graph.with_constant(rest, Operator::Divide, high - low + 1);
            }
            let low = graph.constant(*low);
            graph.nodes[word.node].op = Op::Arithmetic(Operator::Add, digit, graph.lift(low, graph[digit].frame));
        }
        Some(())
    }

    /// Keeps the stores that something looks at later. Returns the arrays that a `UNIQUE` need not look at.
    fn settle_arrays(&mut self) -> Result<Vec<Name>, Reason> {
        let spec = self.request.spec;
        let is_later_read = |name: Name| spec.usage.array_outlives(name, self.request.loop_id);
        let loop_id = self.request.loop_id;
        let mut left_out = Vec::new();
        let is_stored = |plan: &Plan, name: &Name| plan.stores.iter().any(|store| store.name == *name);
        let groups = Vec::from_iter(
            spec.analysis.groups.iter().filter(|names| names.iter().any(|name| is_stored(&self.plan, name))),
        );
        let needed = Vec::from_iter(groups.iter().map(|names| names.iter().any(|&name| is_later_read(name))));
        for (names, is_needed) in
            groups.into_iter().zip(needed).filter(|_| self.request.pattern.is_none()).collect::<Vec<_>>()
        {
            self.make_distinct(names).ok_or("has a UNIQUE of more than integers that are read within fixed bounds")?;
            left_out.extend(names.iter().filter(|_| !is_needed));
        }
        let is_looked_at = |name: Name| spec.usage.array_outlives(name, loop_id) || spec.usage.uniques(name) > 0;
        self.plan.stores.retain(|store| is_looked_at(store.name) && !left_out.contains(&store.name));
        Ok(left_out)
    }

    /// The steps that write some parts, and the most bytes that they can write.
    fn steps(&mut self, parts: &[Part]) -> Result<(Vec<Step>, u64), Reason> {
        let mut steps = Vec::<Step>::new();
        let mut bytes = 0u64;
        for part in parts {
            let (item, more) = match (part, steps.last_mut()) {
                (&Part::Blank(byte), Some(Step(_, blank @ None))) => {
                    *blank = Some(byte);
                    bytes = bytes.saturating_add(1);
                    continue;
                }
                (&Part::Blank(byte), _) => (Item::Literal(vec![byte]), 1),
                (&Part::Word(word), _) => self.items[word].take().expect("each word is written once"),
                (Part::Literal(text), _) => (Item::Literal(text.clone()), text.len() as u64),
                (Part::Peek(_), _) => return Err("lets MATCH choose what to write"),
                (Part::Either([(frame, a), (_, b)]), _) => {
                    let [(a, first), (b, second)] = [self.steps(a)?, self.steps(b)?];
                    (Item::Either(*frame, [a, b]), first.max(second))
                }
                (&Part::Loop { frame, ref body, separator }, _) => {
                    let Op::Frame { count, .. } = self.plan.graph[frame].op else { unreachable!("a loop has a frame") };
                    let (body, each) = self.steps(body)?;
                    let most = self.range(count)[1].max(0) as u64;
                    (Item::Loop { frame, body, separator }, most.saturating_mul(each.saturating_add(1)))
                }
            };
            steps.push(Step(item, None));
            bytes = bytes.saturating_add(more);
        }
        Ok((steps, bytes))
    }

    /// Puts the variables that the loop does not change in as constants, with all that follows from them alone.
    fn fold_constants(&mut self) {
        let graph = &mut self.plan.graph;
        for id in 0..graph.nodes.len() {
            let value = match graph[id].op {
                _ if graph[id].frame != ROOT => None,
                Op::Input(Input::Slot(slot)) => self.plan.slots[slot].after.is_none().then(|| self.request.slots[slot]),
                ref op => op.in_lane(|operand| graph.as_constant(operand)),
            };
            if let Some(value) = value {
                graph.nodes[id].op = Op::Constant(value);
            }
        }
    }
}

impl DrawPlan {
    pub fn new(plan: Plan, request: Request<'_>) -> Result<Self, Reason> {
        let Request { spec, loop_id, rounds, .. } = request;
        let (ops, keywords, items) = Default::default();
        let mut designer = Designer { plan, request, ops, keywords, items, highest_count: None };
        designer.fold_constants();
        let left_out = designer.settle_arrays()?;
        for word in designer.plan.words.clone() {
            let item = match word.kind {
                Kind::Text => designer.text(&word)?,
                _ if word.bounds.iter().any(|bound| bound.is_clamped) => {
                    return Err("has a bound of more than 18 digits");
                }
                _ => designer.number(&word)?,
            };
            designer.items.push(Some(item));
        }
        let (body, bytes) = designer.steps(&designer.plan.body.clone())?;
        (bytes <= LARGEST_ROUND).then_some(()).ok_or("can have rounds of more than 16 MiB")?;
        let Designer { mut plan, request, ops, keywords, highest_count, .. } = designer;

        let outlives =
            |slot: usize| plan.slots[slot].shift.is_none() && spec.usage.outlives(plan.slots[slot].name, loop_id);
        let outputs = Vec::from_iter(
            plan.slots
                .iter()
                .enumerate()
                .filter_map(|(index, slot)| Some((index, slot.after.filter(|_| slot.is_carried || outlives(index))?))),
        );
        let has_results = outputs.iter().any(|&(slot, _)| outlives(slot));
        // A frame's own checks come before its inner frames, while its draws can still be mended.
        let graph = &plan.graph;
        let is_frame = |id: &Id| matches!(graph[*id].op, Op::Frame { .. });
        plan.checks.sort_by_key(|id| if is_frame(id) { *id } else { graph[*id].frame });
        let checked = || plan.checks.iter().copied().chain(outputs.iter().map(|&(_, after)| after));
        let stored = plan.stores.iter().flat_map(|store| store.subscript.iter().copied().chain([store.value]));
        let everything = graph.order(checked().chain(stored).chain(plan.words.iter().map(|word| word.node)))?;
        if everything.iter().any(|&id| matches!(graph[id].op, Op::Load(..) | Op::InArray(..))) {
            return Err("looks up an array");
        }
        // Any arithmetic can overflow, so what only the text needs must not have any that was not checked.
        let is_fallible = |id: &Id| matches!(graph[*id].op, Op::Arithmetic(..) | Op::Known(..) | Op::Scan { .. });
        let ranges = Ranges { graph, ops: &ops, rounds };
        let is_distinct = |id: Id| matches!(graph[id].op, Op::Own(op, _) if matches!(ops[op], DrawOp::Distinct { .. }));
        let is_safe = |id: Id| {
            ranges.of(id) != [i64::MIN, i64::MAX]
                && matches!(graph[id].op, Op::Arithmetic(Operator::Add | Operator::Subtract | Operator::Multiply, ..))
                || graph.reaches(id, is_distinct)
        };
        let fallible = Vec::from_iter(everything.iter().copied().filter(is_fallible).filter(|&id| !is_safe(id)));
        let checks = graph.order(checked().chain(fallible))?;
        let everything = graph.order(checks.iter().chain(&everything).copied())?;
        let varies = |&id: &Id| matches!(graph[id].op, Op::Input(Input::FirstRound | Input::Slot(_)));
        let can_fail = graph.order(plan.checks.iter().copied().chain(checks.iter().copied().filter(is_fallible)))?;
        let is_passed_on = |&(slot, _): &(usize, Id)| plan.slots[slot].is_carried || !plan.slots[slot].is_always_set;
        let step = (BYTES / bytes.max(1)).clamp(1, ROUNDS);
        Ok(Self {
            loop_id,
            format: Format { frame: plan.frame, body, separator: plan.separator },
            kernel: spec.kernel,
            rounds,
            step,
            most_lanes: (step * bytes.max(1)) as usize,
            slots: request.slots,
            frames: graph.order(plan.checks.iter().copied().filter(is_frame))?,
            needs_sweep: can_fail.iter().any(varies) || outputs.iter().any(is_passed_on),
            has_inner_loops: plan
                .checks
                .iter()
                .any(|&id| id != plan.frame && matches!(graph[id].op, Op::Frame { is_branch: false, .. })),
            has_order: ops.iter().any(|op| matches!(op, DrawOp::Rising { .. })),
            checks,
            everything,
            outputs,
            has_results,
            left_out,
            highest_count,
            keywords,
            ops,
            plan,
        })
    }
}
