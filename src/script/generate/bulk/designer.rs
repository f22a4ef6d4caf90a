//! Choosing how each word of a plan is drawn, so that few lanes fail the checks.

use std::sync::Arc;

use super::drawing::DrawOp;
use super::format::Item;
use super::ranges::Ranges;
use crate::engine::SplitMix64;
use crate::engine::scan::spans::span;
use crate::script::columns::{Id, Input, Kind, Op, Plan, ROOT, Reason, Word};
use crate::script::generate::aim::{Aim, OPEN_SPAN, usual_decimals};
use crate::script::generate::conditions::Pace;
use crate::script::generate::pattern::Pattern;
use crate::script::generate::spec::DraftSpec;
use crate::script::generate::template::Template;
use crate::script::language::{BOXED, Datum, Name, Operator, ReadKind, Relation};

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

pub struct Designer<'a> {
    pub plan: Plan,
    pub request: Request<'a>,
    pub ops: Vec<DrawOp>,
    pub keywords: Vec<u8>,
    pub highest_count: Option<i64>,
}

impl Designer<'_> {
    pub fn range(&self, id: Id) -> [i64; 2] {
        Ranges { graph: &self.plan.graph, ops: &self.ops, rounds: self.request.rounds }.of(id)
    }

    pub fn draw(&mut self, frame: Id, op: DrawOp, operands: &[Id]) -> Id {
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

    fn require_order(&mut self, frame: Id, low: Id, high: Id) {
        if self.range(low)[1] > self.range(high)[0] {
            let test = self.plan.graph.compare(low, Relation::AT_MOST, high);
            self.plan.require(frame, test);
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
    pub fn place_in_loop(&mut self, word: &Word) -> [Id; 2] {
        let graph = &mut self.plan.graph;
        let mut count = graph.count_of(word.within);
        let mut first = graph.constant(0);
        if word.within == self.plan.frame {
            (first, count) = (graph.input(Input::FirstRound), graph.constant(self.request.rounds as i64));
        }
        [graph.ramp(first, 1, word.within), count]
    }

    /// Like [`Self::text`], this returns how the word is written, and the most bytes that it takes.
    pub fn number(&mut self, word: &Word) -> Result<(Item, u64), Reason> {
        let spec = self.request.spec;
        let frame = self.plan.graph[word.node].frame;
        let own = word.bounds.map(|bound| bound.value);
        let is_set = spec.preset_of(&word.read).is_some();
        let shaped = self.request.pattern.clone().filter(|_| !is_set).and_then(|pattern| {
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
        } else if matches!(pace, Pace::Rising | Pace::Falling) && word.kind == Kind::Integer && !is_set {
            let first = own.map(|bound| self.in_first_round(bound, word));
            let first = first[0].zip(first[1]).ok_or("has a sorted list whose bounds change in some other way")?;
            let ([low, high], _) = self.narrowed(word, first.into(), true);
            let [mut place, len] = self.place_in_loop(word);
            if pace == Pace::Falling {
                let last = self.plan.graph.with_constant(len, Operator::Subtract, 1);
                place = self.plan.graph.arithmetic(last, Operator::Subtract, place);
            }
            let op = DrawOp::Rising { aim: self.aim(word, high), is_strict: self.request.is_strict };
            self.plan.checks.extend([low, high]);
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
        let largest = self.range(column).map(i64::unsigned_abs).into_iter().max().unwrap_or(0);
        let bytes = 2 + u64::from(largest.max(1).ilog10());
        Ok(match word.kind {
            Kind::Integer => (Item::Integer { column, largest }, bytes),
            _ => {
                (Item::Decimal { column, largest, decimals, least: word.decimals[0] }, bytes + u64::from(decimals) + 1)
            }
        })
    }

    pub fn text(&mut self, word: &Word) -> Result<(Item, u64), Reason> {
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
            self.plan.require(frame, matches);
        }
        Ok((Item::Word(word.node), longest))
    }

    /// Puts the variables that the loop does not change in as constants, with all that follows from them alone.
    pub fn fold_constants(&mut self) {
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
