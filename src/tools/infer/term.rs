//! The expressions that counts and bounds are made of.

use super::number::spelt;

/// Variables are given by numbers, whose meaning the caller decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Term {
    /// In the scale of the variables.
    Constant(i128),
    /// A variable plus a small number.
    Shifted(usize, i8),
    /// The number of the round, counted from 0, plus a small number.
    Index(i8),
    /// A variable minus the number of the round, plus a small number.
    Remaining(usize, i8),
    /// So many times a variable, plus a small number.
    Multiple(usize, i8, i8),
    Sum(usize, usize),
    Product(usize, usize),
    /// The number of pairs among so many things.
    Pairs(usize),
    /// Two to the power of a variable, plus a small number.
    Power(usize, i8),
    /// 1 if the variable is above 0, and otherwise 0.
    Positive(usize),
}

impl Term {
    /// The terms that could count something, each with its cost. The cost is higher the rarer such a count is.
    pub fn counts(variables: &[usize], has_index: bool) -> Vec<(Self, u32)> {
        let mut terms = Vec::new();
        for (place, &own) in variables.iter().enumerate() {
            terms.extend([
                (Self::Shifted(own, 0), 50),
                (Self::Shifted(own, -1), 150),
                (Self::Shifted(own, 1), 280),
                (Self::Multiple(own, 2, 0), 280),
                (Self::Multiple(own, 3, 0), 450),
                (Self::Multiple(own, 2, -1), 450),
                (Self::Multiple(own, 2, 1), 450),
                (Self::Product(own, own), 450),
                (Self::Pairs(own), 450),
                (Self::Power(own, 0), 450),
                (Self::Power(own, -1), 500),
            ]);
            let others = variables[..place].iter();
            terms.extend(others.flat_map(|&other| [(Self::Sum(other, own), 900), (Self::Product(other, own), 480)]));
            terms.extend([0, -1].map(|plus| (Self::Remaining(own, plus), 300)).into_iter().filter(|_| has_index));
        }
        terms.extend([0, 1, 2].map(|plus| (Self::Index(plus), 280)).into_iter().filter(|_| has_index));
        terms
    }

    /// `unit` stands for 1, in the result and in what `variable` gives.
    #[inline]
    pub fn value(self, variable: impl Fn(usize) -> Option<i128>, index: u64, unit: i128) -> Option<i128> {
        let units = |count: i8| i128::from(count) * unit;
        let index = i128::from(index) * unit;
        match self {
            Self::Constant(value) => Some(value),
            Self::Shifted(own, plus) => Some(variable(own)? + units(plus)),
            Self::Index(plus) => Some(index + units(plus)),
            Self::Remaining(own, plus) => Some(variable(own)? - index + units(plus)),
            Self::Multiple(own, times, plus) => Some(variable(own)? * i128::from(times) + units(plus)),
            Self::Sum(a, b) => Some(variable(a)? + variable(b)?),
            Self::Product(a, b) => (variable(a)? / unit).checked_mul(variable(b)?),
            Self::Pairs(own) => Some((variable(own)? / unit).checked_mul(variable(own)? - unit)? / 2),
            Self::Power(own, plus) => {
                let bits = u32::try_from(variable(own)? / unit).ok().filter(|&bits| bits < 64)?;
                Some((unit << bits) + units(plus))
            }
            Self::Positive(own) => Some(units((variable(own)? > 0).into())),
        }
    }

    pub fn variables(self) -> Vec<usize> {
        let mut found = Vec::new();
        self.renamed(|own| {
            found.push(own);
            Some(own)
        });
        found
    }

    pub fn has_index(self) -> bool {
        matches!(self, Self::Index(_) | Self::Remaining(..))
    }

    /// The same term over other variables.
    pub fn renamed(self, mut new: impl FnMut(usize) -> Option<usize>) -> Option<Self> {
        Some(match self {
            Self::Constant(_) | Self::Index(_) => self,
            Self::Shifted(own, plus) => Self::Shifted(new(own)?, plus),
            Self::Remaining(own, plus) => Self::Remaining(new(own)?, plus),
            Self::Multiple(own, times, plus) => Self::Multiple(new(own)?, times, plus),
            Self::Sum(a, b) => Self::Sum(new(a)?, new(b)?),
            Self::Product(a, b) => Self::Product(new(a)?, new(b)?),
            Self::Pairs(own) => Self::Pairs(new(own)?),
            Self::Power(own, plus) => Self::Power(new(own)?, plus),
            Self::Positive(own) => Self::Positive(new(own)?),
        })
    }

    /// As a script has it. [`Self::Positive`] is a test.
    pub fn text(self, name: impl Fn(usize) -> String, index: &str) -> String {
        let (start, plus) = match self {
            Self::Constant(value) => (spelt(value), 0),
            Self::Shifted(own, plus) => (name(own), plus),
            Self::Index(plus) => (index.to_owned(), plus),
            Self::Remaining(own, plus) => (format!("{} - {index}", name(own)), plus),
            Self::Multiple(own, -1, plus) => (format!("-{}", name(own)), plus),
            Self::Multiple(own, times, plus) => (format!("{times}*{}", name(own)), plus),
            Self::Sum(a, b) => (format!("{} + {}", name(a), name(b)), 0),
            Self::Product(a, b) => (format!("{}*{}", name(a), name(b)), 0),
            Self::Pairs(own) => (format!("{0}*({0} - 1)/2", name(own)), 0),
            Self::Power(own, plus) => (format!("2^{}", name(own)), plus),
            Self::Positive(own) => (format!("{} > 0", name(own)), 0),
        };
        match plus {
            0 => start,
            1.. => format!("{start} + {plus}"),
            _ => format!("{start} - {}", -plus),
        }
    }
}
