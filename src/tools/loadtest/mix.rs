//! A contest's mix of programs.

use super::catalog::Program;
use crate::judge::Verdict;

/// How many of every 20 submissions get each verdict.
const SHARES: [(Verdict, usize); 4] =
    [(Verdict::Accepted, 8), (Verdict::WrongAnswer, 7), (Verdict::TimeLimit, 3), (Verdict::RuntimeError, 2)];

pub struct Mix {
    /// The programs of each verdict that has any.
    classes: Vec<Vec<usize>>,
    /// The class of each submission of one round. Each class is spread evenly.
    round: Vec<usize>,
}

impl Mix {
    /// Each program comes with its index. Probes are left out, so the mix may be empty.
    pub fn new<'a>(programs: impl Iterator<Item = (usize, &'a Program)> + Clone) -> Option<Self> {
        let mut classes = Vec::new();
        let mut places = Vec::new();
        for (verdict, share) in SHARES {
            let fits = |program: &Program| program.probe.is_none() && program.allowed[0].in_package() == verdict;
            let class = Vec::from_iter(programs.clone().filter(|(_, program)| fits(program)).map(|(index, _)| index));
            if !class.is_empty() {
                places.extend((0..share).map(|turn| ((turn as f64 + 0.5) / share as f64, classes.len())));
                classes.push(class);
            }
        }
        places.sort_by(|a, b| a.0.total_cmp(&b.0));
        let round = places.into_iter().map(|(_, class)| class).collect();
        (!classes.is_empty()).then_some(Self { classes, round })
    }

    pub fn is_whole(&self) -> bool {
        self.classes.len() == SHARES.len()
    }

    pub fn round_len(&self) -> usize {
        self.round.len()
    }

    pub fn programs(&self) -> impl Iterator<Item = usize> {
        self.classes.iter().flatten().copied()
    }

    /// It has no end. The programs of a verdict take turns.
    pub fn sequence(&self) -> impl Iterator<Item = usize> {
        let mut turns = Vec::from_iter(self.classes.iter().map(|class| class.iter().copied().cycle()));
        self.round.iter().cycle().filter_map(move |&class| turns[class].next())
    }
}
