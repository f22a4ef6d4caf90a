//! Making strings that match a regular expression.

use regex_syntax::hir::{Hir, HirKind};

use super::aim::{Aim, OPEN, between};
use crate::engine::SplitMix64;
use crate::script::language::members;

/// A regular expression, with the lengths that each part of it can have.
#[derive(Debug)]
pub struct Template {
    shape: TemplateShape,
    pub least: usize,
    pub most: usize,
}

#[derive(Debug)]
enum TemplateShape {
    Literal(Vec<u8>),
    Class(Vec<u8>),
    Repeat(Box<Template>, [usize; 2]),
    Sequence(Vec<Template>),
    Either(Vec<Template>),
}

impl Template {
    pub fn new(hir: &Hir) -> Self {
        let shape = match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => TemplateShape::Literal(Vec::new()),
            HirKind::Literal(literal) => TemplateShape::Literal(literal.0.to_vec()),
            HirKind::Class(class) => {
                // For a wide class such as `.`, only visible characters are used, so that a solution can read the match
                // as one word.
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

    /// Its letters, if every word of those and of a length that it allows is a match.
    pub fn alphabet(&self) -> Option<&[u8]> {
        match &self.shape {
            TemplateShape::Class(bytes) if !bytes.is_empty() => Some(bytes),
            TemplateShape::Literal(bytes) if bytes.len() == 1 => Some(bytes),
            TemplateShape::Repeat(part, _) if (part.least, part.most) == (1, 1) => part.alphabet(),
            _ => None,
        }
    }

    /// Its matches, the shortest first, if it is a choice of fixed words.
    pub fn keywords(&self) -> Option<Vec<&[u8]>> {
        let parts =
            if let TemplateShape::Either(parts) = &self.shape { &parts[..] } else { std::slice::from_ref(self) };
        let keywords = parts.iter().map(|part| match &part.shape {
            TemplateShape::Literal(bytes) => Some(&bytes[..]),
            _ => None,
        });
        let mut keywords = keywords.collect::<Option<Vec<_>>>()?;
        keywords.sort_by_key(|&keyword| (keyword.len(), keyword));
        Some(keywords)
    }

    /// Appends a match that is `len` bytes long, or as near to that as is easy.
    pub fn spell(&self, len: usize, aim: Aim, random: &mut SplitMix64, text: &mut Vec<u8>) {
        let len = len.clamp(self.least, self.most);
        let any = |random: &mut SplitMix64, low: usize, high: usize| {
            between(random, low.min(high) as i128, high as i128) as usize
        };
        match &self.shape {
            TemplateShape::Literal(bytes) => text.extend(bytes),
            _ if self.alphabet().is_some() => {
                append_letters(self.alphabet().unwrap_or_default(), len, aim, random, text)
            }
            TemplateShape::Class(_) => {}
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

/// Appends `len` letters of an alphabet, which is not empty.
#[inline(always)]
pub fn append_letters(alphabet: &[u8], len: usize, aim: Aim, random: &mut SplitMix64, text: &mut Vec<u8>) {
    let start = text.len();
    if matches!(aim, Aim::Edges | Aim::AnyScale | Aim::Among { .. }) {
        let last = alphabet.len() as i128 - 1;
        return text.extend((0..len).map(|_| alphabet[aim.draw(random, [0, last], 0, 1) as usize]));
    }
    let [first, last] = if aim == Aim::Small { Aim::Near(2) } else { aim }.window([0, alphabet.len() as i64 - 1], 1);
    let letters = &alphabet[first as usize..=last as usize];
    text.resize(start + len.next_multiple_of(8), 0);
    let new = &mut text[start..];
    let mut own = *random;
    new.as_chunks_mut().0.iter_mut().for_each(|eight| *eight = own.draw_quickly().to_le_bytes());
    *random = own;
    // Sixteen bits choose one letter, and what is left of them chooses another.
    for two in new.as_chunks_mut().0 {
        let first = u32::from(u16::from_le_bytes(*two)) * u32::from(letters.len() as u16);
        let second = u32::from(first as u16) * u32::from(letters.len() as u16);
        *two = ((first >> 16) as u16 | ((second >> 16) as u16) << 8).to_le_bytes();
    }
    match *letters {
        [a, b] => new.iter_mut().for_each(|letter| *letter = if *letter == 0 { a } else { b }),
        [first, .., last] if usize::from(last - first) + 1 == letters.len() => {
            new.iter_mut().for_each(|letter| *letter = letter.wrapping_add(first));
        }
        _ => new.iter_mut().for_each(|letter| *letter = letters[usize::from(*letter)]),
    }
    text.truncate(start + len);
}
