//! The tests of a stress test, from a script alone. Each read gets an aim of its own.

use std::iter::{once, once_with};

use super::aim::{Aim, SiteAims, between};
use super::draft::TestDraft;
use super::spec::{AttemptFailure, DraftSpec, Severity};
use crate::engine::{NamedTest, SplitMix64};
use crate::host::{Outcome, Pool, size};
use crate::script::language::{Action, Expr, Instruction, ReadKind, Syntax, visit};

const SMALL_TESTS: u64 = 45;
/// Each size up to this is tried in turn, so that a brute force proves too slow before `1 << n` overflows 32 bits.
const EVERY_SIZE: u64 = 33;
/// The sizes at which sorted lists, trees and other shapes are tried too. They are even, so that brackets can balance.
const SHAPED_SIZES: [u64; 2] = [10, 14];
const MIDDLE_SIZES: [u64; 6] = [12, 65, 200, 1000, 4000, 20_000];
/// One count is long and the others are short, with few values: then a short pattern occurs in every context.
const LONG_COUNT: i64 = 200;
const SHORT_SIZES: [u64; 6] = [4, 5, 6, 7, 8, 8];
/// A script that allows tests larger than the first size most likely lacks a bound on a sum. Its tests are kept to the
/// second size.
const LARGEST_BYTES: u64 = 32_000_000;
const CAPPED_BYTES: u64 = 4_000_000;
/// Any other test would do as well, so one that is hard to make is soon given up.
const WORK_LIMIT: u64 = 100_000;

/// The part that a read plays.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum SiteRole {
    /// The size of the test depends on the value: it is a count, or the length of a long word. The number is 1 within a
    /// loop, and otherwise 0.
    Count(usize),
    /// Only the upper bound of other numbers, as the number of vertices often is.
    Bound,
    /// Bounded by another number, as a vertex is.
    Index,
    Value,
}

#[derive(Debug)]
struct Site {
    name: String,
    role: SiteRole,
    is_word: bool,
}

/// What makes tests of one script. The last site stands for the rounds of every `WHILE`.
struct Designer<'a> {
    syntax: &'a Syntax,
    base: DraftSpec,
    sites: Vec<Site>,
}

fn any_scale(random: &mut SplitMix64, bits: u64) -> i64 {
    let most = 1 << random.up_to(bits);
    between(random, most / 2, most) as i64
}

fn any_aim(random: &mut SplitMix64, size: u64) -> Aim {
    match random.up_to(14) {
        1..=3 => Aim::Near(random.pick(&[1, 2, 3, 5, 10, 20])),
        4 => Aim::Near(size as i64),
        5 => Aim::Near(any_scale(random, 10)),
        6 => Aim::Near(any_scale(random, 60)),
        7..=10 => Aim::Uniform,
        11 => Aim::Edges,
        12 => Aim::AnyScale,
        13 => Aim::Among { seed: random.draw() as u32, count: 1 + random.up_to(4) as u32 },
        _ => random.pick(&[Aim::Least, Aim::Most]),
    }
}

impl<'a> Designer<'a> {
    fn new(syntax: &'a Syntax) -> Self {
        let mut designer = Self { syntax, base: DraftSpec::new(syntax, 0), sites: Vec::new() };
        let mut is_bound = vec![false; syntax.names.len()];
        for command in visit(&syntax.commands) {
            let Action::Read(read) = &command.action else { continue };
            read.arguments.get(1).into_iter().flat_map(Expr::names).for_each(|name| is_bound[name] = true);
        }
        designer.add_sites(&syntax.commands, 0, &is_bound);
        let is_while =
            |command: &Instruction| matches!(&command.action, Action::Loop(repeat) if repeat.limit.is_test());
        let role = if visit(&syntax.commands).any(is_while) { SiteRole::Count(0) } else { SiteRole::Index };
        designer.sites.push(Site { name: "rounds of WHILE".to_owned(), role, is_word: false });
        designer
    }

    fn add_sites(&mut self, block: &[Instruction], depth: usize, is_bound: &[bool]) {
        for command in block {
            if let Action::Read(read) = &command.action {
                let name = read.target.as_ref().and_then(|target| target.name());
                let role = match read.arguments.get(1) {
                    _ if self.base.analysis.reads[read.id].is_count => SiteRole::Count(depth.min(1)),
                    Some(most) if most.names().next().is_some() => SiteRole::Index,
                    Some(_) if matches!(read.kind, ReadKind::Integer) && name.is_some_and(|name| is_bound[name]) => {
                        SiteRole::Bound
                    }
                    _ => SiteRole::Value,
                };
                let name = name.map_or_else(|| self.syntax.quote(command.at), |name| self.syntax.names[name].clone());
                // A separator's reads are numbered before those of its body.
                let site = Site { name, role, is_word: matches!(read.kind, ReadKind::Regex(_)) };
                self.sites.resize_with(self.sites.len().max(read.id + 1), || Site { name: String::new(), ..site });
                self.sites[read.id] = site;
            }
            let inner = depth + usize::from(matches!(command.action, Action::Loop(_)));
            command.blocks().into_iter().for_each(|block| self.add_sites(block, inner, is_bound));
        }
    }

    fn counts(&self) -> impl Iterator<Item = (usize, usize)> + use<'_> {
        let depth = |site: &Site| if let SiteRole::Count(depth) = site.role { Some(depth) } else { None };
        self.sites.iter().enumerate().filter_map(move |(id, site)| Some((id, depth(site)?)))
    }

    fn is_nested(&self) -> bool {
        [0, 1].iter().all(|wanted| self.counts().any(|(_, depth)| depth == *wanted))
    }

    /// `sizes` are those of the counts outside any loop, and within one. With none, they are as high as they can be.
    fn aims(&self, sizes: [Option<Aim>; 2], values: Aim) -> Vec<SiteAims> {
        let aims = |site: &Site| match site.role {
            SiteRole::Count(depth) if site.is_word => SiteAims { amount: sizes[depth], letters: Some(values) },
            SiteRole::Count(depth) => SiteAims::both(sizes[depth]),
            SiteRole::Bound => SiteAims::both(sizes[usize::from(self.is_nested())]),
            SiteRole::Index if matches!(values, Aim::Near(_)) => SiteAims::both(Some(Aim::Uniform)),
            _ => SiteAims::both(Some(values)),
        };
        self.sites.iter().map(aims).collect()
    }

    /// Counts of about `size`, in a few cases if there are cases.
    fn sizes(&self, size: u64, cases: i64) -> [Option<Aim>; 2] {
        let size = Aim::At(size as i64);
        [if self.is_nested() { Aim::At(cases) } else { size }, size].map(Some)
    }

    fn random_aims(&self, random: &mut SplitMix64, size: u64) -> Vec<SiteAims> {
        let shared = any_aim(random, size);
        let deviations = random.pick(&[0, 1, 3]);
        let alphabet = random.pick(&[Aim::Near(1), Aim::Near(1), Aim::Near(2), Aim::Uniform]);
        let mut sizes = [size; 2];
        let few = random.pick(&[1, 2, 3, 5, 10]);
        if self.is_nested() {
            sizes[usize::from(random.up_to(3) == 1)] = few;
        }
        let aims = self.sites.iter().map(|site| {
            let own = if random.up_to(3) <= deviations { any_aim(random, size) } else { shared };
            let mut about = |size: u64| match random.up_to(8) {
                1 => Aim::Near(3),
                2..=4 => Aim::Near(size as i64),
                _ => Aim::At(between(random, size.div_ceil(2).into(), size.into()) as i64),
            };
            let [like_size, like_depth] = [size, sizes[usize::from(site.role == SiteRole::Count(1))]].map(&mut about);
            let amount = match (site.role, random.up_to(4)) {
                (SiteRole::Count(_), _) => like_depth,
                (SiteRole::Bound, 1..=3) => like_size,
                (SiteRole::Index, 1..=3) => Aim::Uniform,
                (SiteRole::Value, 1..=2) if site.is_word => like_size,
                _ => own,
            };
            let letters = if deviations == 3 { own } else { alphabet };
            SiteAims { amount: Some(amount), letters: Some(letters) }
        });
        aims.collect()
    }

    fn spec(&self, seed: u64, site_aims: Vec<SiteAims>) -> DraftSpec {
        DraftSpec { aim: Aim::Most, seed, site_aims, work_limit: WORK_LIMIT, ..self.base.clone() }
    }

    /// Counts multiply, as in a grid, so `size` is lowered until the test is not much longer than a list of it.
    fn fitting(&self, seed: u64, size: u64, mut aims: impl FnMut(u64) -> Vec<SiteAims>) -> Option<Vec<u8>> {
        let mut tried = size;
        loop {
            let most = if tried == 1 { LARGEST_BYTES } else { (8192 + 64 * size).min(CAPPED_BYTES) };
            match self.spec(seed, aims(tried)).draft([None; 2], most, false) {
                Err(AttemptFailure { severity: Severity::TooLarge, .. }) if tried > 1 => {
                    tried = (tried / 2).min(4 * tried.isqrt())
                }
                draft => return draft.ok().map(|draft| text(&draft)),
            }
        }
    }

    fn small(&self, name: String, seed: u64, size: u64, values: Aim, fixed: Option<(usize, Aim)>) -> Option<NamedTest> {
        let text = self.fitting(seed, size, |size| {
            let mut aims = self.aims(self.sizes(size, 1), values);
            let mut random = SplitMix64(seed);
            // Counts that are all alike would hide a mix-up of them.
            let mut is_first = true;
            for (site, aim) in self.sites.iter().zip(&mut aims) {
                let least = match site.role {
                    SiteRole::Count(0) if self.is_nested() && size > 8 => continue,
                    SiteRole::Count(_) | SiteRole::Bound if size > 8 && std::mem::take(&mut is_first) => size,
                    SiteRole::Count(_) | SiteRole::Bound if size > 8 => size * 2 / 3,
                    SiteRole::Count(_) | SiteRole::Bound => size.div_ceil(3),
                    _ => continue,
                };
                aim.amount = Some(Aim::At(between(&mut random, least.into(), size.into()) as i64));
            }
            fixed.into_iter().for_each(|(id, aim)| aims[id].amount = Some(aim));
            aims
        });
        text.map(|text| NamedTest { invites_shapes: SHAPED_SIZES.contains(&size), ..NamedTest::new(name, text) })
    }

    /// Makes one of the largest tests. `is_capped` says that a similar test was too large, and is set if this one is.
    fn largest(&self, name: String, seed: u64, aims: Vec<SiteAims>, is_capped: &mut bool) -> Option<NamedTest> {
        let spec = self.spec(seed, aims);
        let natural = (!*is_capped).then(|| spec.draft([None; 2], LARGEST_BYTES, false));
        *is_capped = matches!(natural, None | Some(Err(AttemptFailure { severity: Severity::TooLarge, .. })));
        let draft = if *is_capped { spec.search(CAPPED_BYTES) } else { natural? }.ok()?;
        let title = &self.syntax.title;
        let [largest, capped] = [LARGEST_BYTES, CAPPED_BYTES].map(size);
        let remark = format!("{title} allows tests of more than {largest}, which were kept to about {capped}");
        Some(NamedTest { remark: is_capped.then_some(remark), ..NamedTest::new(name, text(&draft)) })
    }

    /// The name and the aims of each of the largest tests, in families of about one size. The first family has the longest lists.
    fn largest_families(&self) -> Vec<Vec<(String, Vec<SiteAims>)>> {
        let kinds = [("", Aim::Uniform), ("-max", Aim::Most), ("-min", Aim::Least), ("-few-values", Aim::Near(1))];
        let family = |name: &str, sizes| {
            Vec::from(kinds.map(|(kind, values)| (format!("{name}{kind}"), self.aims(sizes, values))))
        };
        let mut families = Vec::from_iter(self.is_nested().then(|| family("largest-case", [Some(Aim::At(1)), None])));
        families.push(family("largest", [None; 2]));
        for (id, _) in self.counts().filter(|_| self.counts().count() > 1) {
            let mut aims = self.aims(self.sizes(3, 1), Aim::Uniform);
            aims[id].amount = None;
            families.push(vec![(format!("max {}", self.sites[id].name), aims)]);
        }
        families
    }
}

fn text(draft: &TestDraft) -> Vec<u8> {
    let mut text = Vec::new();
    draft.write(&Pool::alone(), &mut text).expect("one thread writes to memory");
    text
}

/// A test that is made only when its turn comes. One that cannot be made is left out.
type Design<'a> = Box<dyn FnOnce(&Designer<'a>, u64, &mut bool) -> Option<NamedTest> + Send + 'a>;

fn designs<'a>(designer: &Designer<'a>) -> Vec<Vec<Design<'a>>> {
    let small = |name: String, size: u64, values: Aim, fixed: Option<(usize, Aim)>| -> Design<'a> {
        Box::new(move |designer, seed, _| designer.small(name, seed, size, values, fixed))
    };
    let mut first = Vec::from_iter((0..SMALL_TESTS).map(|number| {
        let values = Aim::Near([1, 2, 3, 5, 10][number as usize % 5]);
        small(format!("small-{}", number + 1), 2 + number / 7, values, None)
    }));
    let sizes = (9..=EVERY_SIZE).filter(|_| designer.counts().count() > 0);
    first.extend(sizes.map(|size| small(format!("size {size}"), size, Aim::Near(9), None)));
    for (end, aim) in [("min", Aim::Least), ("max", Aim::Most)] {
        let sites = designer.sites.iter().enumerate().take(designer.syntax.read_count);
        let sites = sites.filter(|(_, site)| aim == Aim::Least || !matches!(site.role, SiteRole::Count(_)));
        first.extend(sites.map(|(id, site)| small(format!("{end} {}", site.name), 4, Aim::Near(5), Some((id, aim)))));
        first.extend([1, 3, 6].map(|size| small(format!("{end} values, size {size}"), size, aim, None)));
    }
    first.extend((1..=8).map(|size| small(format!("edge values, size {size}"), size, Aim::Edges, None)));
    first.extend((1..=8).map(|size| small(format!("any values, size {size}"), size, Aim::Uniform, None)));
    for size in MIDDLE_SIZES.into_iter().filter(|_| designer.counts().count() > 0) {
        let kinds = [("small", Aim::Near(3)), ("any", Aim::Uniform), ("max", Aim::Most)];
        let kinds = kinds.into_iter().skip(usize::from(size > 1000));
        first.extend(kinds.map(|(kind, values)| small(format!("{kind} values, size {size}"), size, values, None)));
    }
    for (id, _) in designer.counts().filter(|_| designer.counts().count() > 1) {
        let name = &designer.sites[id].name;
        let long = Some((id, Aim::At(LONG_COUNT)));
        first.extend(SHORT_SIZES.map(|size| small(format!("long {name}, size {size}"), size, Aim::Near(1), long)));
    }
    let largest = designer.largest_families().into_iter().enumerate().map(|(rank, family)| {
        Vec::from_iter(family.into_iter().enumerate().map(|(place, (name, aims))| -> Design<'a> {
            Box::new(move |designer, seed, is_capped| {
                let invites_shapes = place == 0 && name.starts_with("largest");
                let test = designer.largest(name, seed, aims, is_capped)?;
                Some(NamedTest { invites_shapes, is_large: rank == 0, ..test })
            })
        }))
    });
    once(first).chain(largest).collect()
}

impl Syntax {
    pub fn planned(&self, seed: u64) -> Box<dyn Iterator<Item = Outcome<NamedTest>> + Send + '_> {
        // The smallest test gets as much work as in `gen`. If even that cannot be made, the error tells the user why.
        let smallest = once_with(move || {
            let draft = DraftSpec { aim: Aim::Near(0), ..DraftSpec::new(self, seed) }.sized_draft(None)?;
            Ok(NamedTest::new("smallest".to_owned(), text(&draft)))
        });
        let designer = Designer::new(self);
        let mut random = SplitMix64(seed).fork(0);
        let families = designs(&designer).into_iter();
        let numbered = families.flat_map(|family| family.into_iter().enumerate());
        let mut is_capped = false;
        Box::new(smallest.chain(numbered.filter_map(move |(place, design)| {
            is_capped &= place > 0;
            design(&designer, random.draw(), &mut is_capped).map(Ok)
        })))
    }

    /// A test with small values, whose counts are about `size` as far as their bounds allow.
    pub fn small_test(&self, seed: u64, size: u64) -> Option<Vec<u8>> {
        Designer::new(self).small(String::new(), seed, size, Aim::Near(2 * size as i64), None).map(|test| test.text)
    }

    pub fn random(&self, mut random: SplitMix64, size: u64) -> Option<Vec<u8>> {
        let designer = Designer::new(self);
        designer.fitting(random.draw(), size, |size| designer.random_aims(&mut random, size))
    }
}
