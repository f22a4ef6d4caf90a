//! Changing a test by its outline, so that counts follow their lists. Only a validator can say that the result is legal.

mod invariants;
mod mutate;
mod resize;
mod shapes;
mod special;

pub use self::invariants::Invariants;
pub use self::mutate::within;
pub use self::resize::Renumbering;
use crate::script::{Item, Outline, TextSpan};

/// Bytes of a text, and what takes their place.
pub type Splice = (TextSpan, Vec<u8>);

#[derive(Debug)]
pub struct Outlined {
    pub text: Vec<u8>,
    pub outline: Outline,
}

pub fn set_value(item: &Item, value: i64) -> Splice {
    (item.span.clone(), itoa::Buffer::new().format(value).into())
}

impl Outlined {
    pub fn bytes(&self, span: &TextSpan) -> &[u8] {
        &self.text[span.start as usize..span.end as usize]
    }

    /// Returns the text with `splices` applied. A splice that starts within another is left out.
    pub fn spliced(&self, splices: impl IntoIterator<Item = Splice>) -> Vec<u8> {
        self.apply(Vec::from_iter(splices))
    }

    /// This is not generic, so that the sort is compiled only once.
    fn apply(&self, mut splices: Vec<Splice>) -> Vec<u8> {
        let mut text = Vec::new();
        let mut done = 0;
        splices.sort_by_key(|(span, new)| (span.start, std::cmp::Reverse(span.end), new.len()));
        for (span, new) in splices {
            if span.start >= done {
                text.extend_from_slice(self.bytes(&(done..span.start)));
                text.extend(new);
                done = span.end;
            }
        }
        text.extend_from_slice(&self.text[done as usize..]);
        text
    }

    /// The integers that can change on their own, each with its value.
    pub fn values(&self) -> impl Iterator<Item = (&Item, i64)> {
        let free = self.outline.items.iter().filter(|item| !self.outline.is_count(item));
        free.filter_map(|item| Some((item, item.value()?)))
    }

    /// Returns the text with each of [`Self::values`] replaced by what `new` gives, clamped to its bounds.
    pub fn with_values(&self, mut new: impl FnMut(&Item, i64) -> i64) -> Vec<u8> {
        self.spliced(self.values().filter_map(|(item, old)| {
            let (least, most) = item.bounds()?.into_inner();
            Some(new(item, old).clamp(least, most)).filter(|&new| new != old).map(|new| set_value(item, new))
        }))
    }
}
