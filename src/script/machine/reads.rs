//! The commands that read, byte by byte, and what they say of a fault.

use std::sync::Arc;

use super::code::SiteCode;
use super::interpreter::{Halt, Interpreter};
use super::ops::Register;
use crate::engine::scan::token::{describe, quote};
use crate::script::language::{Datum, Notation, Numeral, Prefix, ReadKind, Regex, small_decimal};

/// A piece of text, and whether it ends the input.
type Bytes<'a> = (&'a [u8], bool);

/// The text from `at` on, and whether the input ends with it.
#[inline(always)]
fn rest((text, is_end): Bytes<'_>, at: usize) -> Bytes<'_> {
    (&text[at..], is_end)
}

/// The halt for text at `at` that is not `wanted`. With `None`, the end of the text was wanted.
#[cold]
pub fn miss(bytes: Bytes<'_>, at: usize, wanted: Option<&[u8]>) -> Halt {
    let (text, is_end) = rest(bytes, at);
    let wanted = wanted.unwrap_or_default();
    let same = wanted.iter().zip(text).take_while(|(wanted, found)| wanted == found).count();
    let name = if matches!(wanted, [] | b" " | b"\n") { describe(wanted) } else { quote(wanted) };
    Halt::Rejected(match same {
        _ if same == text.len() && !is_end => return Halt::NeedsText,
        0 => format!("expected {name}, found {}", describe(text)),
        _ => format!("expected {name}, found {} and then {}", quote(&text[..same]), describe(&text[same..])),
    })
}

impl<'p> Interpreter<'p> {
    pub(super) fn site(&self, site: u32) -> &'p SiteCode {
        self.program.sites[site as usize].as_ref().expect("it was compiled")
    }

    /// Like the other reads, this returns the place after what it has read.
    #[inline(always)]
    pub(super) fn read_literal(&self, wanted: Register, bytes: Bytes<'_>, at: usize) -> Result<usize, Halt> {
        let text = rest(bytes, at).0;
        let wanted = self.string(wanted)?;
        // Most are a byte or two, which is too few for a call.
        if text.len() >= wanted.len() && wanted.iter().zip(text).all(|(wanted, found)| wanted == found) {
            Ok(at + wanted.len())
        } else {
            Err(miss(bytes, at, Some(wanted)))
        }
    }

    /// The quick way to take a float. Returns its length, or `None` at any doubt.
    #[inline(never)]
    pub(super) fn read_decimal(&mut self, id: u32, text: &[u8]) -> Option<usize> {
        let site = self.site(id);
        let (digits, decimals, len) = small_decimal(text)?;
        if let [_, _, least, most] = site.arguments[..] {
            let allowed = u32::try_from(self.small(least)).ok()?..=u32::try_from(self.small(most)).ok()?;
            allowed.contains(&decimals.into()).then_some(())?;
        }
        let value = Datum::Decimal(digits, decimals);
        let bounds = [site.arguments[0], site.arguments[1]];
        let is_legal = !matches!(site.kind, ReadKind::Float(Notation::Scientific))
            && self.admit_any(id as usize, site.is_fixed, bounds, &value).ok()?;
        if let Some(to) = site.to.filter(|_| is_legal) {
            self.put(to, value);
        }
        is_legal.then_some(len)
    }

    #[inline(never)]
    pub(super) fn read_number(&mut self, id: u32, bytes: Bytes<'_>, at: usize) -> Result<usize, Halt> {
        let site = self.site(id);
        let (text, is_end) = rest(bytes, at);
        let notation = if let ReadKind::Float(notation) = site.kind { Some(notation) } else { None };
        let bounds = [site.arguments[0], site.arguments[1]];
        let low = self.value(bounds[0])?;
        let high = self.value(bounds[1])?;
        let limits = [low.expect_number(notation.is_none())?, high.expect_number(notation.is_none())?];
        let decimals = match site.arguments[2..] {
            [least, most] => Some(self.value(least)?.count()? as usize..=self.value(most)?.count()? as usize),
            _ => None,
        };

        let numeral = match Numeral::find(text, notation, is_end) {
            Prefix::Found(numeral) => numeral,
            Prefix::Unknown => return Err(Halt::NeedsText),
            Prefix::Absent(rule) => {
                let wanted = if notation.is_some() { "a float" } else { "an integer" };
                let rule = rule.map(|rule| format!(": {rule}")).unwrap_or_default();
                return Err(
                    self.reject(site, format!("be {wanted} from {low} to {high}, found {}{rule}", describe(text)))
                );
            }
        };
        let written = &text[..numeral.len];
        if let Some(decimals) = decimals {
            if !decimals.contains(&numeral.decimals.len()) {
                let (least, most) = decimals.into_inner();
                return Err(
                    self.reject(site, format!("have from {least} to {most} decimals, found {}", quote(written)))
                );
            } else if !numeral.exponent.is_empty() && !matches!(numeral.whole, [b'1'..=b'9']) {
                return Err(
                    self.reject(site, format!("have one digit before the point, not 0, found {}", quote(written)))
                );
            }
        }
        let value = (!numeral.is_far_beyond(limits)).then(|| numeral.value(notation.is_some())).transpose()?;
        match value {
            Some(value) if self.admit_any(id as usize, site.is_fixed, bounds, &value)? => {
                site.to.into_iter().zip([value]).for_each(|(to, value)| self.put(to, value));
                Ok(at + numeral.len)
            }
            _ => {
                let low = self.value(bounds[0])?;
                let high = self.value(bounds[1])?;
                Err(self.reject(site, format!("be from {low} to {high}, found {}", quote(written).trim_matches('"'))))
            }
        }
    }

    /// The quick way to take a word of a length that was seen before. Returns its length, or `None` at any doubt.
    #[inline(never)]
    pub(super) fn read_word(&mut self, id: u32, text: &[u8]) -> Option<usize> {
        let site = self.site(id);
        let ReadKind::Regex(Some(regex)) = &site.kind else { return None };
        let len = regex.find_word(text)?;
        let [least, most] = self.extremes[id as usize].small;
        (least..=most).contains(&(len as i64)).then_some(())?;
        if let Some(to) = site.to {
            self.registers.set_string(to as usize, text, len);
        }
        Some(len)
    }

    #[inline(never)]
    pub(super) fn read_regex(&mut self, id: u32, bytes: Bytes<'_>, at: usize) -> Result<usize, Halt> {
        let site = self.site(id);
        let (text, is_end) = rest(bytes, at);
        let varying;
        let regex = match &site.kind {
            ReadKind::Regex(Some(regex)) => regex,
            _ => {
                varying = self.compile_regex(id as usize, site.arguments[0], at)?;
                &varying
            }
        };
        let len = match regex.find(text, is_end, &mut self.regexes[id as usize].1) {
            Prefix::Found(len) => len,
            Prefix::Unknown => return Err(Halt::NeedsText),
            Prefix::Absent(_) => return Err(self.mismatch(site, text)),
        };
        let (least, most) = regex.lengths();
        self.extremes[id as usize].add_small([len as i64; 2], [least as i64, most.map_or(-1, |most| most as i64)]);
        if let Some(to) = site.to {
            self.put(to, Datum::from(&text[..len]));
        }
        Ok(at + len)
    }

    /// The expression in a variable. It is compiled again only when that has changed.
    fn compile_regex(&mut self, id: usize, pattern: Register, at: usize) -> Result<Arc<Regex>, Halt> {
        let pattern = self.value(pattern)?.into_owned();
        if let Some((_, regex)) = self.regexes[id].0.as_ref().filter(|(known, _)| *known == pattern) {
            return Ok(Arc::clone(regex));
        }
        let regex = Arc::new(Regex::new(pattern.string()?)?);
        self.spend(regex.cost(), at)?;
        self.regexes[id] = (Some((pattern, Arc::clone(&regex))), None);
        Ok(regex)
    }

    #[cold]
    fn mismatch(&self, site: &SiteCode, text: &[u8]) -> Halt {
        let rejection = |pattern| self.reject(site, format!("match {pattern}, found {}", describe(text)));
        self.value(site.arguments[0]).map_or_else(Halt::from, rejection)
    }

    #[cold]
    fn reject(&self, site: &SiteCode, rule: String) -> Halt {
        let unnamed = if matches!(site.kind, ReadKind::Regex(_)) { "the text" } else { "the number" };
        let subject = site.target.map_or(unnamed.to_owned(), |target| self.program.syntax.quote(target));
        Halt::Rejected(format!("{subject} must {rule}"))
    }
}
