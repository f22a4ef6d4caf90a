//! Writing what a read asks for: an integer, a float, or a string that matches an expression.

use std::rc::Rc;

use regex_syntax::hir::{Hir, HirKind};

use super::aim::{Aim, between};
use super::choose::{OPEN, Scale, in_units};
use super::walk::{Setback, Walker};
use crate::engine::math::SplitMix64;
use crate::problems::script::language::{
    Computed, Datum, Notation, Numeral, Reach, ReadKind, ReadSite, Regex, members,
};

/// The decimals of a float whose script leaves them open, and the most that are ever drawn.
const USUAL_DECIMALS: u32 = 6;
const MOST_DECIMALS: u32 = 30;
const STRING_TRIES: u32 = 8;

/// A regular expression, with the lengths that each part of it can have.
pub struct Template {
    shape: TemplateShape,
    least: usize,
    most: usize,
}

enum TemplateShape {
    Literal(Vec<u8>),
    Class(Vec<u8>),
    Repeat(Box<Template>, [usize; 2]),
    Sequence(Vec<Template>),
    Either(Vec<Template>),
}

impl Template {
    fn new(hir: &Hir) -> Self {
        let shape = match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => TemplateShape::Literal(Vec::new()),
            HirKind::Literal(literal) => TemplateShape::Literal(literal.0.to_vec()),
            HirKind::Class(class) => {
                // Of `.` and `[^\n]`, only what a solution can read as a word.
                let all = members(class);
                let visible = Vec::from_iter(all.iter().copied().filter(u8::is_ascii_graphic));
                TemplateShape::Class(if all.len() > 128 && !visible.is_empty() { visible } else { all })
            }
            HirKind::Capture(capture) => return Self::new(&capture.sub),
            HirKind::Repetition(repeat) => TemplateShape::Repeat(
                Box::new(Self::new(&repeat.sub)),
                [repeat.min, repeat.max.unwrap_or(u32::MAX)].map(|count| count as usize),
            ),
            HirKind::Concat(parts) => TemplateShape::Sequence(parts.iter().map(Self::new).collect()),
            HirKind::Alternation(parts) => TemplateShape::Either(parts.iter().map(Self::new).collect()),
        };
        let clip = |len: usize| len.min(OPEN as usize);
        let least = clip(hir.properties().minimum_len().unwrap_or(0));
        Self { shape, least, most: clip(hir.properties().maximum_len().unwrap_or(usize::MAX)).max(least) }
    }

    /// Appends a match, of `len` bytes if that comes easily.
    fn spell(&self, len: usize, aim: Aim, random: &mut SplitMix64, text: &mut Vec<u8>) {
        let len = len.clamp(self.least, self.most);
        let any = |random: &mut SplitMix64, low: usize, high: usize| {
            between(random, low.min(high) as i128, high as i128) as usize
        };
        match &self.shape {
            TemplateShape::Literal(bytes) => text.extend(bytes),
            TemplateShape::Class(bytes) if bytes.is_empty() => {}
            TemplateShape::Class(bytes) => {
                let last = if aim == Aim::Small { bytes.len().min(3) } else { bytes.len() } - 1;
                text.push(bytes[aim.draw(random, [0, last as i128], 0, 1) as usize]);
            }
            TemplateShape::Repeat(part, [least, most]) => {
                let count = any(random, len.div_ceil(part.most.max(1)), len / part.least.max(1)).clamp(*least, *most);
                let end = text.len() + len;
                for left in (1..=count).rev() {
                    let room = end.saturating_sub(text.len());
                    let low = room.saturating_sub((left - 1).saturating_mul(part.most));
                    let high =
                        room.saturating_sub((left - 1) * part.least).min((2 * room / left).max(low)).min(part.most);
                    part.spell(any(random, low.max(part.least), high), aim, random, text);
                }
            }
            TemplateShape::Sequence(parts) => {
                let end = text.len() + len;
                let mut rest = parts.iter().fold([0; 2], |[least, most], part| [least + part.least, most + part.most]);
                for part in parts {
                    rest = [rest[0] - part.least, rest[1] - part.most];
                    let [high, low] = rest.map(|rest| end.saturating_sub(text.len() + rest));
                    part.spell(any(random, low.max(part.least), high.min(part.most)), aim, random, text);
                }
            }
            TemplateShape::Either(parts) => {
                let fitting = Vec::from_iter(parts.iter().filter(|part| (part.least..=part.most).contains(&len)));
                let part =
                    if fitting.is_empty() { &parts[any(random, 0, parts.len() - 1)] } else { random.pick(&fitting) };
                part.spell(len, aim, random, text);
            }
        }
    }
}

/// `digits / 10^decimals`, with as few decimals as `allowed` lets it have.
fn write_float(digits: &str, decimals: usize, notation: Notation, allowed: [u32; 2]) -> String {
    let (sign, digits) = digits.split_at(usize::from(digits.starts_with('-')));
    let (digits, point, exponent) = match notation {
        Notation::Scientific => (digits.to_owned(), 1, format!("e{}", digits.len() as i64 - 1 - decimals as i64)),
        _ => (
            format!("{}{digits}", "0".repeat((decimals + 1).saturating_sub(digits.len()))),
            digits.len().saturating_sub(decimals).max(1),
            String::new(),
        ),
    };
    let (whole, fraction) = digits.split_at(point);
    let fraction = fraction[..fraction.len().min(allowed[1] as usize)].trim_end_matches('0');
    let fraction = fraction.to_owned() + &"0".repeat((allowed[0] as usize).saturating_sub(fraction.len()));
    format!("{sign}{whole}{}{fraction}{exponent}", if fraction.is_empty() { "" } else { "." })
}

impl<'a> Walker<'a> {
    /// Writes what `read` asks for, and gives its value.
    pub(super) fn spell(&mut self, read: &ReadSite) -> Result<Datum, Setback> {
        let preset = read.target.as_ref().and_then(|target| self.spec.presets[target.name()?].as_ref());
        let first = self.bindings.value(&read.arguments[0])?;
        let notation = match &read.kind {
            ReadKind::Regex(regex) => return self.spell_string(read, regex.as_deref(), &first, preset),
            ReadKind::Integer => None,
            ReadKind::Float(notation) => Some(*notation),
        };
        let bounds = [first, self.bindings.value(&read.arguments[1])?];
        bounds.iter().try_for_each(|bound| bound.expect_number(notation.is_none()).map(drop))?;
        let is_within = |value: &Datum| {
            value.compare(&bounds[0]).is_ok_and(|order| order.is_ge())
                && value.compare(&bounds[1]).is_ok_and(|order| order.is_le())
        };
        let wanted = preset.map_or_else(|| bounds.clone(), |preset| [preset.clone(), preset.clone()]);
        if !is_within(&wanted[0]) {
            let what = preset.map_or("no number is".to_owned(), |preset| format!("{preset}, which was set, is not"));
            return Err(format!("{what} from {} to {}", bounds[0], bounds[1]).into());
        }

        let constraints = &self.spec.analysis.reads[read.id];
        let Some(notation) = notation else {
            let (scale, range) = self.window(constraints, &wanted, None)?;
            let suggested =
                self.suggestion(constraints).filter(|value| preset.is_none() && value.is_integer() && is_within(value));
            let value = suggested.map_or_else(|| scale.digits(self.choose(constraints, &scale, range)), Ok)?;
            match value {
                Datum::Integer(small) => self.emit(itoa::Buffer::new().format(small).as_bytes())?,
                _ => self.emit(value.in_full().as_bytes())?,
            }
            return Ok(value);
        };
        let allowed = match &read.arguments[2..] {
            [least, most] => [self.bindings.value(least)?.count()?, self.bindings.value(most)?.count()?],
            _ => [0, u32::MAX],
        };
        self.make_room(allowed[0].into())?;
        let (decimals, units) =
            self.precision(&wanted, if notation == Notation::Scientific { u32::MAX } else { allowed[1] })?;
        let (scale, range) = self.window(constraints, &units, Some(decimals))?;
        let digits = scale.digits(self.choose(constraints, &scale, range))?.in_full();
        let text = write_float(&digits, decimals.into(), notation, allowed);
        let Reach::Found(numeral) = Numeral::find(text.as_bytes(), Some(notation), true) else {
            return Err("it has no such float".into());
        };
        let value = numeral.value(true)?;
        let is_normal = read.arguments.len() == 2 || numeral.exponent.is_empty() || numeral.whole != b"0";
        if !is_within(&value) || !is_normal || allowed[0] > allowed[1] {
            return Err(format!("no float from {} to {} was found with those decimals", bounds[0], bounds[1]).into());
        }
        self.emit(text.as_bytes()).map(|()| value)
    }

    /// Enough decimals for some float between `bounds`, and those in units of the last decimal.
    fn precision(&self, bounds: &[Datum; 2], most: u32) -> Computed<(u8, [Datum; 2])> {
        let own =
            bounds.iter().map(|bound| if let Datum::Decimal(_, decimals) = bound { u32::from(*decimals) } else { 0 });
        let usual = match self.site_aims.amount.unwrap_or(self.spec.aim) {
            Aim::Near(..=2) => self.heat,
            Aim::Small | Aim::Near(..=20) => 1 + self.heat,
            _ if most <= MOST_DECIMALS => most,
            _ => USUAL_DECIMALS,
        };
        let most = most.min(MOST_DECIMALS);
        for decimals in own.fold(usual, u32::max).min(most) as u8..=most as u8 {
            let units = [in_units(&bounds[0], decimals, true)?, in_units(&bounds[1], decimals, false)?];
            if units[0].compare(&units[1])?.is_le() {
                return Ok((decimals, units));
            }
        }
        Err(format!("no float of up to {most} decimals is from {} to {}", bounds[0], bounds[1]).into())
    }

    fn spell_string(
        &mut self,
        read: &ReadSite,
        regex: Option<&Regex>,
        pattern: &Datum,
        preset: Option<&Datum>,
    ) -> Result<Datum, Setback> {
        let varying = regex.is_none().then(|| Regex::new(pattern.string()?)).transpose()?;
        let (regex, analysis) = (regex.or(varying.as_ref()).expect("it is one of the two"), &self.spec.analysis);
        let template = self.templates[read.id].clone().filter(|_| varying.is_none());
        let template =
            self.templates[read.id].insert(template.unwrap_or_else(|| Rc::new(Template::new(&regex.hir)))).clone();
        let matches = |value: &Datum| {
            value.bytes().is_some_and(|text| regex.find(text, true, &mut None) == Reach::Found(text.len()))
        };
        let constraints = &analysis.reads[read.id];
        let mut chosen = preset.cloned().or_else(|| self.suggestion(constraints).filter(matches));
        if let Some(preset) = preset.filter(|preset| !matches(preset)) {
            return Err(format!("{preset}, which was set, does not match").into());
        }
        let scale = Scale {
            unknown: analysis.length,
            origin: Datum::Integer(0),
            decimals: None,
            is_open: template.most == OPEN as usize,
        };
        for tries in 0..if chosen.is_none() { STRING_TRIES } else { 0 } {
            self.bindings.scalars[analysis.unknown] = None;
            let (len, mut text) =
                (self.choose(constraints, &scale, [template.least as i128, template.most as i128]), Vec::new());
            self.make_room(len as u64)?;
            template.spell(
                len as usize,
                if self.heat + tries == 0 { self.site_aims.letters.unwrap_or(self.spec.aim) } else { Aim::Uniform },
                &mut self.random,
                &mut text,
            );
            self.work += text.len() as u64 / 8;
            chosen = Some(text[..].into());
            self.bindings.scalars[analysis.unknown].clone_from(&chosen);
            self.bindings.scalars[analysis.length] = Some(Datum::Integer(text.len() as i128));
            if (text.is_empty() || self.next_bytes.allows(Some(text[0]))) && self.meets_all(constraints) {
                break;
            }
        }
        let value = chosen.expect("there was a try");
        self.emit(value.string()?).map(|()| value)
    }
}
