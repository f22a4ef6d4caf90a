//! `REGEX`: POSIX extended regular expressions, on bytes. The longest match wins.
//!
//! Most are a few runs of a class, as `[A-Z][a-z]{0,99999}` is, and are matched by counting the bytes
//! of each. An automaton, which needs a state for each count, takes the rest.

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};
use wide::u8x16;

use super::numeral::Prefix;
use super::value::Computed;

const LARGEST_AUTOMATON: usize = 32 << 20;
/// An expression that unfolds into more alternatives, or longer ones, goes to the automaton.
const MOST_ALTERNATIVES: usize = 8;
const MOST_RUNS: usize = 32;
/// The bytes of a vector.
const LANES: usize = 16;

#[derive(Debug)]
pub struct Regex {
    pub hir: Hir,
    matcher: Matcher,
    /// Its alternatives, if all are short literals: the bytes of each, and a mask of them.
    keywords: Vec<[u128; 2]>,
}

#[derive(Debug)]
enum Matcher {
    /// Alternatives that are each a sequence of runs, which can be matched greedily with no backtracking.
    Runs(Vec<Vec<ClassRun>>),
    Automaton(Box<DFA>),
}

#[derive(Debug, Clone)]
struct ClassRun {
    /// Ranges of bytes: the first of each, and how many follow it. Both are repeated to fill a vector.
    class: Vec<[u8x16; 2]>,
    /// The same as a table, which is quicker for one byte.
    members: [bool; 256],
    least: usize,
    most: usize,
}

/// The states that an automaton has worked out so far.
pub type RegexCache = Option<Box<Cache>>;

impl Regex {
    pub fn new(pattern: &[u8]) -> Computed<Self> {
        let invalid = |cause: &dyn std::fmt::Display| format!("the regular expression is not valid: {cause}");
        let mut parser = regex_syntax::ParserBuilder::new();
        let parser = parser.unicode(false).utf8(false).dot_matches_new_line(true).nest_limit(100);
        let hir =
            parser.build().parse(&translate(pattern).map_err(|cause| invalid(&cause))?).map_err(
                |error| match &error {
                    regex_syntax::Error::Parse(error) => invalid(error.kind()),
                    other => invalid(other),
                },
            )?;
        Self::of(hir)
    }

    fn of(hir: Hir) -> Computed<Self> {
        let matcher = match unfold(&hir).filter(|all| all.iter().all(|runs| never_gives_back(runs))) {
            Some(alternatives) => Matcher::Runs(alternatives),
            None => Matcher::Automaton(automaton(&hir).ok_or_else(|| {
                let most = LARGEST_AUTOMATON >> 20;
                format!("the regular expression needs over {most} MiB: use REP for its largest count")
            })?),
        };
        let keywords = keywords(&hir).unwrap_or_default();
        Ok(Self { hir, matcher, keywords })
    }

    /// The cost of compiling the expression, in the meter's steps.
    pub fn cost(&self) -> u64 {
        2000 + if let Matcher::Automaton(dfa) = &self.matcher { dfa.get_nfa().memory_usage() as u64 / 2 } else { 0 }
    }

    /// The length of its shortest match, and of its longest if there is one.
    pub fn lengths(&self) -> (usize, Option<usize>) {
        (self.hir.properties().minimum_len().unwrap_or(0), self.hir.properties().maximum_len())
    }

    /// For an expression that matches one letter: the expression that matches any number of them.
    pub fn repeated(&self) -> Option<Self> {
        let sub = Box::new(Some(self.hir.clone()).filter(|_| self.lengths() == (1, Some(1)))?);
        Self::of(Hir::repetition(Repetition { min: 0, max: None, greedy: true, sub })).ok()
    }

    /// If it is one class with a count: the class, as the first and the last byte of each of its ranges.
    pub fn ranges(&self) -> Option<Vec<[u8; 2]>> {
        let Matcher::Runs(alternatives) = &self.matcher else { return None };
        let [runs] = &alternatives[..] else { return None };
        let [run] = &runs[..] else { return None };
        let ranges = run.class.iter().map(|range| range.map(|lanes| lanes.to_array()[0]));
        Some(ranges.map(|[first, more]| [first, first + more]).collect())
    }

    /// If it is a choice of words of up to 7 bytes: each of them once.
    pub fn short_keywords(&self) -> Option<Vec<&[u8]>> {
        let parts =
            if let HirKind::Alternation(parts) = self.hir.kind() { parts } else { std::slice::from_ref(&self.hir) };
        let words = parts.iter().map(|part| match part.kind() {
            HirKind::Literal(literal) if literal.0.len() < 8 && parts.len() <= MOST_RUNS => Some(&literal.0[..]),
            _ => None,
        });
        let mut words = words.collect::<Option<Vec<_>>>()?;
        words.sort_unstable();
        words.dedup();
        Some(words)
    }

    /// Whether it repeats something, so that the letters of a match can be put in another order.
    pub fn is_free_text(&self) -> bool {
        matches!(self.hir.kind(), HirKind::Repetition(_)) && self.lengths().1.is_none_or(|most| most > 1)
    }

    /// Whether no match holds a space or a line feed, and none depends on the text around it.
    pub fn stays_within_a_word(&self) -> bool {
        fn stays(hir: &Hir) -> bool {
            let has_no_blank = |bytes: &[u8]| !bytes.contains(&b' ') && !bytes.contains(&b'\n');
            match hir.kind() {
                HirKind::Literal(literal) => has_no_blank(&literal.0),
                HirKind::Class(class) => has_no_blank(&members(class)),
                HirKind::Look(_) => false,
                kind => kind.subs().iter().all(stays),
            }
        }
        stays(&self.hir)
    }

    /// The quick way to the longest match. `None` at any doubt.
    #[inline(always)]
    pub fn find_word(&self, text: &[u8]) -> Option<usize> {
        if !self.keywords.is_empty() {
            // Keywords come at random, so there is no branch on which one it is.
            let next = u128::from_le_bytes(*text.first_chunk()?);
            let matched = |[bytes, mask]: &[u128; 2]| mask & u128::from(next & mask == *bytes).wrapping_neg();
            let longest = self.keywords.iter().fold(0, |longest, keyword| longest | matched(keyword));
            return Some(longest.trailing_ones() as usize / 8).filter(|&len| len > 0);
        }
        let Matcher::Runs(alternatives) = &self.matcher else { return None };
        let [runs] = &alternatives[..] else { return None };
        match_runs(runs, text).0.filter(|&len| len < text.len())
    }

    /// Whether it matches all of `text`.
    #[inline]
    pub fn matches(&self, text: &[u8], cache: &mut RegexCache) -> bool {
        self.find(text, true, cache) == Prefix::Found(text.len())
    }

    /// The length of the longest match at the start of `text`. `is_end` says that nothing follows.
    #[inline]
    pub fn find(&self, text: &[u8], is_end: bool, cache: &mut RegexCache) -> Prefix<usize> {
        let (longest, wants_more) = match &self.matcher {
            Matcher::Runs(alternatives) => {
                let mut best = (None, false);
                for runs in alternatives {
                    let (len, reached_end) = match_runs(runs, text);
                    best = (best.0.max(len), best.1 | reached_end);
                }
                best
            }
            Matcher::Automaton(dfa) => {
                run_automaton(dfa, cache.get_or_insert_with(|| Box::new(dfa.create_cache())), text, is_end)
            }
        };
        if wants_more && !is_end { Prefix::Unknown } else { longest.map_or(Prefix::Absent(None), Prefix::Found) }
    }
}

impl ClassRun {
    #[inline(always)]
    fn has(&self, byte: u8) -> bool {
        self.members[usize::from(byte)]
    }

    /// A bit for each byte that is not of its class, and for each place past the block. `N` is a multiple of [`LANES`], up to 64.
    #[inline(always)]
    fn non_matching_mask<const N: usize>(&self, block: &[u8; N]) -> u64 {
        // How far each byte is from the nearest range.
        let mut distances = [u8x16::splat(u8::MAX); 64 / LANES];
        for &[first, more] in &self.class {
            for (distance, &bytes) in distances.iter_mut().zip(block.as_chunks().0) {
                *distance = (*distance).min((u8x16::new(bytes) - first).saturating_sub(more));
            }
        }
        let members = distances[..N / LANES].iter().map(|distance| distance.simd_eq(u8x16::splat(0)).to_bitmask());
        !members.rev().fold(0, |all, bits| all << LANES | u64::from(bits))
    }

    /// How many bytes at the start of `text` the run takes.
    #[inline(always)]
    fn length(&self, text: &[u8]) -> usize {
        if self.most <= 1 {
            return text.first().map_or(0, |&byte| self.most & usize::from(self.has(byte)));
        }
        // Most words are short, and finding their end in one block avoids a mispredicted branch.
        let mut len = 0;
        if let Some(block) = text.first_chunk::<32>() {
            len = self.non_matching_mask(block).trailing_zeros() as usize;
            if len < block.len() || len >= self.most {
                return len.min(self.most);
            }
        }
        while let Some(block) = text[len..].first_chunk::<64>() {
            let non_matching_mask = self.non_matching_mask(block);
            if non_matching_mask != 0 || len + block.len() >= self.most {
                return self.most.min(len + non_matching_mask.trailing_zeros() as usize);
            }
            len += block.len();
        }
        len + text[len..].iter().take(self.most - len).take_while(|&&byte| self.has(byte)).count()
    }
}

/// The match, and whether more text might change it.
#[inline(always)]
fn match_runs(runs: &[ClassRun], text: &[u8]) -> (Option<usize>, bool) {
    let mut at = 0;
    let mut wants_more = false;
    for run in runs {
        let len = run.length(&text[at..]);
        at += len;
        wants_more |= at == text.len() && len < run.most;
        if len < run.least {
            return (None, wants_more);
        }
    }
    (Some(at), wants_more)
}

fn run_automaton(dfa: &DFA, cache: &mut Cache, text: &[u8], is_end: bool) -> (Option<usize>, bool) {
    const NEVER: &str = "it is not set to give up";
    let mut state = dfa.start_state(cache, &start::Config::new().anchored(Anchored::Yes)).expect(NEVER);
    let mut longest = None;
    for (at, &byte) in text.iter().enumerate() {
        state = dfa.next_state(cache, state, byte).expect(NEVER);
        // A match shows one byte late.
        longest = if state.is_match() { Some(at) } else { longest };
        if state.is_dead() {
            return (longest, false);
        }
    }
    (if is_end && dfa.next_eoi_state(cache, state).expect(NEVER).is_match() { Some(text.len()) } else { longest }, true)
}

fn automaton(hir: &Hir) -> Option<Box<DFA>> {
    let nfa =
        thompson::Config::new().utf8(false).which_captures(WhichCaptures::None).nfa_size_limit(Some(LARGEST_AUTOMATON));
    let nfa = thompson::Compiler::new().configure(nfa).build_from_hir(hir).ok()?;
    let config = DFA::config().match_kind(MatchKind::All).cache_capacity(8 << 20).skip_cache_capacity_check(true);
    DFA::builder().configure(config).build_from_nfa(nfa).ok().map(Box::new)
}

fn keywords(hir: &Hir) -> Option<Vec<[u128; 2]>> {
    let HirKind::Alternation(parts) = hir.kind() else { return None };
    let keyword = |part: &Hir| match part.kind() {
        HirKind::Literal(literal) if literal.0.len() < 16 => {
            let bytes = literal.0.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte));
            Some([bytes, (1 << (8 * literal.0.len())) - 1])
        }
        _ => None,
    };
    parts.iter().map(keyword).collect::<Option<Vec<_>>>().filter(|all| all.len() <= MOST_RUNS)
}

/// The bytes of a class.
pub fn members(class: &Class) -> Vec<u8> {
    match class {
        Class::Bytes(class) => class.iter().flat_map(|range| range.start()..=range.end()).collect(),
        // The parser turns alternatives of single ASCII letters into a Unicode class.
        Class::Unicode(class) => class.iter().flat_map(|range| range.start() as u8..=range.end() as u8).collect(),
    }
}

/// The expression as alternatives of runs.
fn unfold(hir: &Hir) -> Option<Vec<Vec<ClassRun>>> {
    let once = |bytes: &[u8]| {
        let ranges = bytes.chunk_by(|&byte, &next| byte.checked_add(1) == Some(next));
        let class = ranges.map(|range| [range[0], (range.len() - 1) as u8].map(u8x16::splat)).collect();
        ClassRun { class, members: std::array::from_fn(|byte| bytes.contains(&(byte as u8))), least: 1, most: 1 }
    };
    let is_small =
        |all: &Vec<Vec<ClassRun>>| all.len() <= MOST_ALTERNATIVES && all.iter().all(|runs| runs.len() <= MOST_RUNS);
    Some(match hir.kind() {
        HirKind::Empty => vec![Vec::new()],
        HirKind::Literal(literal) => vec![literal.0.chunks(1).take(MOST_RUNS + 1).map(once).collect()],
        HirKind::Class(class) => vec![vec![once(&members(class))]],
        HirKind::Look(_) | HirKind::Capture(_) => return None,
        HirKind::Repetition(repetition) => {
            let least = repetition.min as usize;
            let most = repetition.max.map_or(usize::MAX, |most| most as usize);
            let mut inner = unfold(&repetition.sub)?;
            match (&inner[..], &inner[0][..]) {
                ([_], [once @ ClassRun { least: 1, most: 1, .. }]) => {
                    inner = vec![vec![ClassRun { least, most, ..once.clone() }]]
                }
                _ if (least, most) == (0, 1) => inner.push(Vec::new()),
                _ => return None,
            }
            inner
        }
        HirKind::Concat(parts) => parts.iter().try_fold(vec![Vec::new()], |heads, part| {
            let tails = unfold(part)?;
            let joined = heads.iter().flat_map(|head| tails.iter().map(move |tail| [&head[..], tail].concat()));
            Some(joined.collect()).filter(is_small)
        })?,
        HirKind::Alternation(parts) => {
            parts.iter().try_fold(Vec::new(), |all, part| Some([all, unfold(part)?].concat()).filter(is_small))?
        }
    })
    .filter(is_small)
}

/// Whether no run of varying length shares a byte with one that can come next.
fn never_gives_back(runs: &[ClassRun]) -> bool {
    runs.iter().enumerate().filter(|(_, run)| run.least < run.most).all(|(at, run)| {
        let later = &runs[at + 1..];
        let next = &later[..later.iter().position(|run| run.least > 0).map_or(later.len(), |last| last + 1)];
        next.iter().all(|other| (0..=255).all(|byte| !(run.has(byte) && other.has(byte))))
    })
}

/// The characters that a backslash makes literal. Before any other, it is a literal itself.
const ESCAPED: &[u8] = b"(){}[]*+?|\\^$.-";

fn literal(byte: u8) -> String {
    format!("\\x{byte:02x}")
}

/// `pattern` in the syntax of the `regex` crates, which gives other meanings to escapes and within brackets.
///
/// Within brackets, POSIX takes a backslash as it is, and pyctd as an escape. Scripts are written for both, as in `[/\]`
/// and in `[a\-z]`. So it is an escape unless the brackets then fail to pair up, which pyctd refuses.
fn translate(pattern: &[u8]) -> Result<String, &'static str> {
    use Backslash::{Escapes, EscapesIfPaired, Plain};
    translate_with(pattern, EscapesIfPaired)
        .or_else(|_| translate_with(pattern, Plain))
        .or_else(|_| translate_with(pattern, Escapes))
}

/// What a backslash does within brackets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Backslash {
    /// It escapes, but an escaped `]` must not be followed by a bare `[`.
    EscapesIfPaired,
    Escapes,
    Plain,
}

fn translate_with(mut pattern: &[u8], backslash: Backslash) -> Result<String, &'static str> {
    let mut text = String::new();
    let mut can_repeat = false;
    while let Some(&byte) = pattern.split_off_first() {
        let is_repetition = b"*+?{".contains(&byte);
        if is_repetition && !can_repeat {
            return Err("a repetition must follow something that is not one");
        }
        can_repeat = !is_repetition && !b"(|".contains(&byte);
        match (byte, pattern) {
            (b'\\', [next, rest @ ..]) if ESCAPED.contains(next) => (text, pattern) = (text + &literal(*next), rest),
            (b'[', _) => text += &translate_class(&mut pattern, backslash)?,
            (b'(', _) => text += "(?:",
            (b'{', _) => {
                let len = pattern.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b',')).count();
                let counts = pattern.split_off(..len + 1).and_then(|counts| counts.strip_suffix(b"}"));
                let counts = counts.ok_or("expected {n}, {n,} or {n,m}")?;
                text += &format!("{{{}{}}}", if counts.starts_with(b",") { "0" } else { "" }, counts.escape_ascii());
            }
            (b')' | b'|' | b'*' | b'+' | b'?' | b'.' | b'^' | b'$', _) => text.push(byte.into()),
            _ => text += &literal(byte),
        }
    }
    Ok(text)
}

/// Translates a bracket expression. `pattern` starts after its `[`.
fn translate_class(pattern: &mut &[u8], backslash: Backslash) -> Result<String, &'static str> {
    const NAMES: [&str; 12] =
        ["alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "xdigit"];
    let member = |pattern: &mut &[u8]| {
        let is_escape = backslash != Backslash::Plain && matches!(pattern, [b'\\', next, ..] if ESCAPED.contains(next));
        let len = 1 + usize::from(is_escape);
        pattern.split_off(..len).map(|taken| literal(taken[len - 1])).ok_or("a [ is never closed")
    };
    let start = if pattern.starts_with(b"^") { "[^" } else { "[" };
    *pattern = &pattern[start.len() - 1..];
    let mut text = String::new();
    let mut may_be_closed = false;
    while text.is_empty() || !pattern.starts_with(b"]") {
        may_be_closed |= backslash == Backslash::EscapesIfPaired && pattern.starts_with(b"\\]");
        if may_be_closed && pattern.starts_with(b"[") {
            return Err("a [ is never closed");
        }
        if pattern.starts_with(b"[:") {
            let named =
                NAMES.map(|name| format!("[:{name}:]")).into_iter().find(|named| pattern.starts_with(named.as_bytes()));
            let named = named.ok_or("expected a class such as [:alpha:]")?;
            (text, *pattern) = (text + &named, &pattern[named.len()..]);
            continue;
        }
        text += &member(pattern)?;
        if matches!(pattern, [b'-', next, ..] if *next != b']') {
            *pattern = &pattern[1..];
            text = text + "-" + &member(pattern)?;
        }
    }
    *pattern = &pattern[1..];
    Ok(format!("{start}{text}]"))
}
