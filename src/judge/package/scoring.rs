//! A package's tests as a tree of groups, and the rule by which each group gets its verdict and its score.

use std::ops::RangeInclusive;

#[derive(Debug, Clone)]
pub struct Group {
    /// Its path from `data`, such as `secret/easy`. The root's is empty.
    pub name: String,
    pub members: Vec<Member>,
    pub rule: GroupRule,
}

#[derive(Debug, Clone)]
pub enum Member {
    /// A test, by its place among those that the tree was made for. `points` is its highest score, if it has one.
    Test {
        place: usize,
        points: Option<f64>,
    },
    /// A check of the submission's source.
    Static {
        points: Option<f64>,
        flags: Vec<String>,
    },
    Group(Group),
}

#[derive(Debug, Clone)]
pub enum GroupRule {
    Grader(Grader),
    Points(Points),
}

/// The legacy format's rule: a grader turns the members' verdicts and scores into the group's.
#[derive(Debug, Clone)]
pub struct Grader {
    /// Whether the members after the first that fails are left out.
    pub stops_at_failure: bool,
    pub accept_score: f64,
    pub reject_score: f64,
    pub range: RangeInclusive<f64>,
    /// Whether the package's own grader is run, and not the default one.
    pub is_custom: bool,
    pub flags: Vec<String>,
}

/// The rule of the 2025-09 format, and of Polygon.
#[derive(Debug, Clone)]
pub struct Points {
    pub aggregation: Aggregation,
    /// The highest score. With `None`, there is no bound.
    pub most: Option<f64>,
    /// The groups that must be passed for this one to be run.
    pub required: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aggregation {
    /// The highest score if every member is accepted, and otherwise 0.
    PassFail,
    Sum,
    Least,
    /// Its members are run, and score nothing.
    Unscored,
}

impl Member {
    /// The place and the points of a member that is a test.
    pub fn test(&self) -> Option<(usize, Option<f64>)> {
        if let Self::Test { place, points } = self { Some((*place, *points)) } else { None }
    }
}

impl Points {
    pub fn rule(aggregation: Aggregation, most: Option<f64>) -> GroupRule {
        GroupRule::Points(Self { aggregation, most, required: Vec::new() })
    }
}

impl Grader {
    pub const FLAGS: &str =
        "worst_error no_errors first_error always_accept sum avg min max ignore_sample accept_if_any_accepted";

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    /// Of flags that exclude each other, the last one holds. The first of `choices` is the default.
    pub fn mode(&self, choices: &[&'static str]) -> &'static str {
        self.flags.iter().rev().find_map(|flag| choices.iter().find(|own| *own == flag)).unwrap_or(&choices[0])
    }

    pub fn score_mode(&self) -> &'static str {
        self.mode(&["sum", "avg", "min", "max"])
    }
}

impl Group {
    pub fn subgroups(&self) -> impl Iterator<Item = &Self> {
        self.members.iter().filter_map(|member| if let Member::Group(group) = member { Some(group) } else { None })
    }

    /// This group and all below it, each before its members.
    pub fn all(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.subgroups().flat_map(Self::all)).collect()
    }

    /// The places of its tests at any depth, in order.
    pub fn tests(&self) -> Vec<usize> {
        let within = |member: &Member| match member {
            Member::Test { place, .. } => vec![*place],
            Member::Static { .. } => Vec::new(),
            Member::Group(group) => group.tests(),
        };
        self.members.iter().flat_map(within).collect()
    }

    /// Allows any score. A part of a group's tests need not give one within its range.
    pub fn lift_ranges(&mut self) {
        if let GroupRule::Grader(grader) = &mut self.rule {
            grader.range = f64::NEG_INFINITY..=f64::INFINITY;
        }
        for member in &mut self.members {
            if let Member::Group(group) = member {
                group.lift_ranges();
            }
        }
    }

    /// The best score that it can get, if that is bounded.
    pub fn best_score(&self, minimises: bool) -> Option<f64> {
        match &self.rule {
            GroupRule::Grader(Grader { range, .. }) => Some(*if minimises { range.start() } else { range.end() }),
            GroupRule::Points(points) => points.most,
        }
        .filter(|best| best.is_finite())
    }
}

/// A score as reports show it: with no more than six decimals, and no zeros at its end.
pub fn shown(score: f64) -> String {
    rounded(score).to_string()
}

/// Scores are compared to six decimals, as problemtools' grader prints them.
pub fn rounded(score: f64) -> f64 {
    format!("{score:.6}").parse::<f64>().unwrap_or(score) + 0.0
}
