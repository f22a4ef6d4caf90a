//! Writing what a read asks for: an integer, a float, or a string that matches an expression.

use std::rc::Rc;

use super::aim::{Aim, MOST_DECIMALS, OPEN, usual_decimals};
use super::choose::{Scale, in_units};
use super::pattern::reshape;
use super::spec::AttemptFailure;
use super::template::Template;
use super::walker::Walker;
use crate::script::language::{Computed, Datum, Notation, Numeral, Prefix, ReadKind, ReadSite, Regex};

const STRING_TRIES: u32 = 8;

/// `digits / 10^decimals`, with as few decimals as `allowed` lets it have.
fn write_float(digits: &str, decimals: usize, notation: Notation, allowed: [u32; 2]) -> String {
    let (sign, digits) = digits.split_at(usize::from(digits.starts_with('-')));
    let (digits, point, exponent) = match notation {
        Notation::Scientific => (digits.to_owned(), 1, format!("e{}", digits.len() as i64 - 1 - decimals as i64)),
        _ => {
            let zeros = "0".repeat((decimals + 1).saturating_sub(digits.len()));
            (zeros + digits, digits.len().saturating_sub(decimals).max(1), String::new())
        }
    };
    let (whole, fraction) = digits.split_at(point);
    let fraction = fraction[..fraction.len().min(allowed[1] as usize)].trim_end_matches('0');
    let fraction = fraction.to_owned() + &"0".repeat((allowed[0] as usize).saturating_sub(fraction.len()));
    format!("{sign}{whole}{}{fraction}{exponent}", if fraction.is_empty() { "" } else { "." })
}

impl<'a> Walker<'a> {
    /// Writes what `read` asks for, and returns its value.
    pub(super) fn spell(&mut self, read: &ReadSite) -> Result<Datum, AttemptFailure> {
        let is_word = matches!(read.kind, ReadKind::Regex(_));
        let shaped =
            self.shaped[read.id].map(|own| if is_word { [own as u8][..].into() } else { Datum::Integer(own.into()) });
        let preset = self.spec.preset_of(read).or(shaped.as_ref());
        let given_by = if self.spec.preset_of(read).is_some() { "was set" } else { "the shape needs" };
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
            let what = preset.map_or("no number is".to_owned(), |preset| format!("{preset}, which {given_by}, is not"));
            return Err(format!("{what} from {} to {}", bounds[0], bounds[1]).into());
        }

        let constraints = &self.spec.analysis.reads[read.id];
        let Some(notation) = notation else {
            let is_legal = |value: &Datum| value.is_integer() && is_within(value);
            let value = match preset.cloned().or_else(|| self.suggestion(constraints).filter(is_legal)) {
                Some(value) => value,
                None => {
                    let (scale, range) = self.window(constraints, &wanted, None)?;
                    scale.digits(self.choose(constraints, &scale, range))?
                }
            };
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
        let Prefix::Found(numeral) = Numeral::find(text.as_bytes(), Some(notation), true) else {
            return Err("it has no such float".into());
        };
        let value = numeral.value(true)?;
        let is_normal = read.arguments.len() == 2 || numeral.exponent.is_empty() || numeral.whole != b"0";
        if !is_within(&value) || !is_normal || allowed[0] > allowed[1] {
            return Err(format!("no float from {} to {} was found with those decimals", bounds[0], bounds[1]).into());
        }
        self.emit(text.as_bytes()).map(|()| value)
    }

    /// Chooses enough decimals for some float to lie between `bounds`. Also returns the bounds in units of the last
    /// decimal.
    fn precision(&self, bounds: &[Datum; 2], most: u32) -> Computed<(u8, [Datum; 2])> {
        let own =
            bounds.iter().map(|bound| if let Datum::Decimal(_, decimals) = bound { u32::from(*decimals) } else { 0 });
        let usual = usual_decimals(self.site_aims.amount.unwrap_or(self.spec.aim), most, self.retry_level);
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
    ) -> Result<Datum, AttemptFailure> {
        let varying = regex.is_none().then(|| Regex::new(pattern.string()?)).transpose()?;
        let regex = regex.or(varying.as_ref()).expect("it is one of the two");
        let analysis = &self.spec.analysis;
        let template = self.templates[read.id].clone().filter(|_| varying.is_none());
        let template =
            self.templates[read.id].insert(template.unwrap_or_else(|| Rc::new(Template::new(&regex.hir)))).clone();
        let matches = |value: &Datum| value.bytes().is_some_and(|text| regex.matches(text, &mut None));
        let constraints = &analysis.reads[read.id];
        let mut chosen = preset.cloned().or_else(|| self.suggestion(constraints).filter(matches));
        if let Some(preset) = preset.filter(|preset| !matches(preset)) {
            return Err(format!("{preset}, which was set, does not match").into());
        }
        let scale = Scale::whole(analysis.length, template.most == OPEN as usize);
        for tries in 0..if chosen.is_none() { STRING_TRIES } else { 0 } {
            self.bindings.scalars[analysis.unknown] = None;
            let len = self.choose(constraints, &scale, [template.least as i128, template.most as i128]);
            let mut text = Vec::new();
            self.make_room(len as u64)?;
            let aim = self.site_aims.letters.unwrap_or(self.spec.aim);
            let is_blamed = self.retry_level > 0 && self.nudge.as_ref().is_none_or(|nudge| nudge.blames(read.id));
            let aim = if tries == 0 && !is_blamed { aim } else { Aim::Uniform };
            template.spell(len as usize, aim, &mut self.random, &mut text);
            self.walked.work += text.len() as u64 / 8;
            if let Some((shape, brackets)) = self.spec.word_shape(read.id) {
                reshape(&mut text, shape, brackets, &mut self.random);
            }
            chosen = Some(text[..].into());
            self.bindings.scalars[analysis.unknown].clone_from(&chosen);
            self.bindings.scalars[analysis.length] = Some(Datum::Integer(text.len() as i128));
            if (text.is_empty() || self.next_bytes.allows(Some(text[0]))) && self.meets_all(constraints) {
                break;
            }
        }
        let value = chosen.expect("there was a try");
        if self.spec.word_shape(read.id).is_some() && !matches(&value) {
            return Err("no word of the shape was found that matches".into());
        }
        self.emit(value.string()?).map(|()| value)
    }
}
