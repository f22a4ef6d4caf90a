//! Seeded property tests: no kernel, thread count, layout or chunk size changes a result.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use super::oracle::{self, Arrival, Setup, check};
use super::texts::{damage, exactly, in_any_layout, lines};
use crate::engine::{
    Answers, CaseRange, Cause, Cutter, Engine, Error, Factorials, Giant, GiantMaker, Input, Kernel, Layout, Problem,
    Scanner, SplitMix64, Tuning, Workspace,
};
use crate::games::ankgame::Ankgame;
use crate::games::game::validate::validate;
use crate::games::puppygm::Puppygm;
use crate::host::Pool;
use crate::host::memory::OutOfMemory;

const PROBLEMS: [&str; 3] = ["ankgame", "puppygm", "seqnim"];

fn setups(random: &mut SplitMix64, len: usize) -> Vec<Setup> {
    let chunks = [1 + len / 300, 3 + len / 40, 64, 1000, 5000, Tuning::default().chunk];
    let setup = |chunk| Setup {
        kernel: random.pick(&Kernel::available()),
        threads: random.pick(&[1, 2, 3, 7, 64]),
        tuning: Tuning { chunk, giant: random.pick(&[30 + len as u64 / 200, 1 << 19]) },
        arrival: random.pick(&Arrival::ALL),
    };
    chunks.into_iter().filter(|&chunk| chunk >= len / 300).map(setup).collect()
}

/// Calls `each` with a problem and the lines of a legal file, for files of many sizes.
fn for_random_files(seed: u64, mut each: impl FnMut(&mut SplitMix64, &str, Vec<Vec<u64>>)) {
    let mut random = SplitMix64(seed);
    for round in 0..240 {
        let problem = PROBLEMS[round % PROBLEMS.len()];
        let numbers = random.pick(&[1, 5, 40, 600, 6000]);
        let lines = lines(&mut random, problem, numbers);
        each(&mut random, problem, lines);
    }
}

#[test]
fn every_setup_gives_the_oracles_answers() {
    for_random_files(1, |random, problem, lines| {
        let text = in_any_layout(random, &lines);
        assert_eq!(oracle::solve_naively(problem, &text).1, None);
        check(problem, &text, setups(random, text.len()));
    });
}

#[test]
fn every_setup_gives_the_same_first_fault() {
    let mut faults = 0;
    for_random_files(2, |random, problem, lines| {
        let mut text = in_any_layout(random, &lines);
        for _ in 0..random.up_to(2) {
            text.push(b' ');
            damage(random, &mut text);
        }
        faults += usize::from(oracle::solve_naively(problem, &text).1.is_some());
        check(problem, &text, setups(random, text.len()));
    });
    assert!(faults > 150, "only {faults} files had a fault");
}

#[test]
fn headers_and_piles_that_look_alike() {
    let mut random = SplitMix64(3);
    for case in ["1\n1\n", "1\n2\n", "2\n2 2\n", "1 1 2 1 1 ", "3\n3\n3\n3\n"] {
        let cases = if case.len() == 10 { 10_000 } else { 5000 };
        for promised in [cases, cases - 1, cases + 1, 300] {
            let text = format!("{promised}\n{}", case.repeat(5000));
            check("ankgame", text.as_bytes(), setups(&mut random, text.len()));
        }
    }
}

/// Legal means: `solve` accepts it, and it is what its own numbers give when written out exactly.
fn is_exact(problem: &str, text: &[u8]) -> bool {
    let mut numbers = oracle::words(text).into_iter().filter_map(|word| word.value.ok());
    oracle::solve_naively(problem, text).1.is_none() && {
        let mut lines = vec![vec![numbers.next().unwrap()]];
        while let Some(first) = numbers.next() {
            if problem == "puppygm" {
                lines.push(vec![first, numbers.next().unwrap()]);
            } else {
                lines.extend([vec![first], numbers.by_ref().take(first as usize).collect()]);
            }
        }
        exactly(&lines) == text
    }
}

#[test]
fn validation_accepts_exactly_the_legal_files_in_every_setup() {
    for seed in [4, 5] {
        for_random_files(seed, |random, problem, lines| {
            let limits = oracle::game(problem).limits;
            let mut text = exactly(&lines);
            let blanks: Vec<usize> = (0..text.len()).filter(|&at| text[at] <= b' ').collect();
            match random.up_to(3) {
                1 => damage(random, &mut text),
                2 => text[random.pick(&blanks)] ^= b' ' ^ b'\n',
                _ => {}
            }
            let cases: Vec<Vec<u64>> =
                lines[1..].iter().rev().step_by(if problem == "puppygm" { 1 } else { 2 }).cloned().collect();
            for limits in [None, Some(&limits)] {
                let verdicts: Vec<_> = setups(random, text.len())
                    .into_iter()
                    .map(|setup| {
                        let layout = if problem == "puppygm" { Layout::Fixed(2) } else { Layout::Counted };
                        validate(&mut setup.engine(), layout, limits, setup.input(&text), true)
                            .map_err(|error| error.to_string())
                    })
                    .collect();
                assert!(verdicts.iter().all(|verdict| *verdict == verdicts[0]), "{verdicts:#?}");
                if limits.is_none() || text == exactly(&lines) {
                    let legal = is_exact(problem, &text) && limits.is_none_or(|limits| limits.allow(&cases));
                    assert_eq!(verdicts[0].is_ok(), legal, "{:?} for {}", verdicts[0], text.escape_ascii());
                }
            }
        });
    }
}

#[test]
fn every_setup_cuts_out_the_same_lines() {
    for_random_files(6, |random, problem, lines| {
        let total = lines[0][0];
        let per_case = if problem == "puppygm" { 1 } else { 2 };
        let first = random.up_to(total + 1);
        let last = first - 1 + random.up_to(total + 2 - first);
        let wanted = CaseRange { first, last: random.pick(&[None, Some(first), Some(last)]) };
        let end = wanted.last.unwrap_or(total);
        let cases = lines.get(1 + (first as usize - 1) * per_case..1 + end as usize * per_case);
        let cases = cases.filter(|cases| !cases.is_empty() || wanted == CaseRange::ALL);
        let expected = cases.map(|cases| exactly(&[&[vec![end + 1 - first]], cases].concat())).unwrap_or_default();

        let mut text = in_any_layout(random, &lines);
        if wanted.last.is_some() {
            text.pop_if(|last| *last == 0x1a);
            text.extend(b" never read");
        }
        for setup in setups(random, text.len()) {
            let mut cut = Vec::new();
            let stated = oracle::game(problem).cut(&mut setup.engine(), setup.input(&text), wanted, &mut cut);
            assert_eq!((stated.unwrap(), cut == expected), (total, true), "{wanted:?} of {}", text.escape_ascii());
        }
    });
}

#[test]
fn inputs_that_fuzzing_found() {
    for entry in std::fs::read_dir("tests/regressions").unwrap() {
        let text = std::fs::read(entry.unwrap().path()).unwrap();
        for (problem, seed) in PROBLEMS.into_iter().flat_map(|problem| (0..4).map(move |seed| (problem, seed))) {
            check(problem, &text, setups(&mut SplitMix64(seed), text.len()));
        }
        super::fuzz::engine(&text);
        super::fuzz::kernels(&text);
    }
}

#[test]
fn a_mapped_file_may_end_in_a_digit_at_the_end_of_a_page() {
    for (size, kernel) in [4096, 8192, 65_536, 1 << 20]
        .into_iter()
        .flat_map(|size| Kernel::available().into_iter().map(move |kernel| (size, kernel)))
    {
        let mut file = tempfile::tempfile().unwrap();
        write!(file, "1{}2 7 123456789", " ".repeat(size - 14)).unwrap();
        io::Seek::rewind(&mut file).unwrap();
        // SAFETY: nothing else can reach an unnamed file.
        let input = unsafe { Input::mapped(file) }.unwrap();
        assert!(input.is_mapped());
        let mut answers = Vec::new();
        Engine::new().with_kernel(kernel).solve(&Ankgame, input, &mut answers).unwrap();
        assert_eq!(answers, b"2\n");
    }
}

#[test]
fn one_table_ends_at_the_largest_n_of_all_inputs() {
    let mut engine = Engine::new().with_tuning(Tuning { chunk: 2000, giant: 5000 });
    for (piles, largest) in [(3, 3), (700, 700), (20, 700), (3000, 3000), (9000, 9000), (1, 9000)] {
        let text = format!("3 1 5 {piles} {} 2 4 4", "7 ".repeat(piles));
        engine.solve(&Ankgame, Input::bytes(text.as_bytes()), io::sink()).unwrap();
        assert_eq!(engine.largest_factorial(), largest);
    }
    assert!(engine.solve(&Ankgame, Input::bytes(b"1 999999999 5"), io::sink()).is_err());
    assert_eq!(engine.largest_factorial(), 9000);
}

#[test]
fn a_case_past_the_giant_threshold_agrees_with_the_oracle() {
    let mut random = SplitMix64(6);
    let piles = (0..600_000).map(|_| if random.up_to(4) == 1 { 1 } else { random.up_to(5_000_000) }).collect();
    let text = exactly(&[vec![3], vec![1], vec![2], vec![600_000], piles, vec![2], vec![2, 3]]);
    let setup = |(threads, arrival)| Setup { kernel: Kernel::best(), threads, tuning: Tuning::default(), arrival };
    check("ankgame", &text, [(1, Arrival::Bytes), (3, Arrival::Reader), (8, Arrival::File)].map(setup));
}

/// A problem from outside, with none of the fast paths.
struct Sums;

impl Problem for Sums {
    const LAYOUT: Layout = Layout::CountedInGroups(3);
    const NEEDS_FACTORIALS: bool = true;
    type Scratch = ();

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, ()>) {
        assert!(piles[0] != 13, "unlucky");
        assert!(work.factorials.factorials().len() > piles.len());
        work.answers.number(piles.iter().zip(1..).map(|(pile, place)| pile * place).sum());
    }
}

#[test]
fn an_outside_problem_gets_its_piles_in_order() {
    let ramp = |len: u64| format!("{len} {}", (1..=len).map(|pile| format!("{pile} ")).collect::<String>());
    let text = format!("4 {}{}{}{}", ramp(3), ramp(300), ramp(9000), ramp(4));
    for setup in setups(&mut SplitMix64(7), text.len()) {
        let mut answers = Vec::new();
        let error = setup.engine().solve(&Sums, setup.input(text.as_bytes()), &mut answers).unwrap_err();
        assert_eq!(answers, b"14\n9045050\n243040501500\n");
        assert!(matches!(error, Error::Malformed(fault) if matches!(fault.cause, Cause::IncompleteGroup { .. })));
    }
}

/// A problem that asks for narrow chunks, and leaves them to the trait's own methods.
struct NarrowSums {
    shares_giants: bool,
}

#[derive(Default)]
struct SharedSum(AtomicU64);

impl Problem for NarrowSums {
    const LAYOUT: Layout = Layout::Counted;
    const TAKES_NARROW: bool = true;
    type Scratch = ();

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, ()>) {
        work.answers.number(piles.iter().zip(1..).map(|(pile, place)| pile * place).sum());
    }

    fn giants(&self) -> Option<GiantMaker> {
        let maker: GiantMaker = Box::new(|_| Box::new(SharedSum::default()));
        self.shares_giants.then_some(maker)
    }
}

impl Giant for SharedSum {
    fn take(&self, _: usize, first: u64, piles: &[u64]) -> Result<(), OutOfMemory> {
        self.0.fetch_add(piles.iter().zip(first + 1..).map(|(pile, place)| pile * place).sum(), Ordering::Relaxed);
        Ok(())
    }

    fn answer(&self, _: &Factorials, _: &Pool, answers: &mut Answers) {
        answers.number(self.0.load(Ordering::Relaxed));
    }
}

#[test]
fn narrow_and_wide_chunks_give_a_problem_its_piles_in_order() {
    let mut random = SplitMix64(8);
    let mut text = "12".to_owned();
    let mut expected = String::new();
    for (len, wide) in [2, 300, 9000].into_iter().flat_map(|len| [0, 1, len / 2, len].map(|wide| (len, wide))) {
        let pile = |place: u64| place + if place == wide { 1 << 32 } else { 0 };
        text.extend([len].into_iter().chain((1..=len).map(pile)).map(|number| format!(" {number}")));
        expected += &format!("{}\n", len * (len + 1) * (2 * len + 1) / 6 + (wide << 32));
    }
    for setup in setups(&mut random, text.len()) {
        let mut answers = Vec::new();
        let problem = NarrowSums { shares_giants: random.up_to(2) == 1 };
        setup.engine().solve(&problem, setup.input(text.as_bytes()), &mut answers).unwrap();
        assert_eq!(String::from_utf8(answers).unwrap(), expected, "{setup:?}");
    }
}

#[test]
fn a_panic_in_a_problem_reaches_the_caller() {
    let text = format!("200001 {0} 3 13 1 1 {0}", "3 1 1 1 ".repeat(100_000));
    let solve = || Engine::new().with_threads(3).solve(&Sums, Input::bytes(text.as_bytes()), io::sink()).is_ok();
    assert!(std::panic::catch_unwind(solve).is_err());
}

/// Uses rayon itself, whose waiting threads take up other jobs of the pool.
struct Forking;

impl Problem for Forking {
    const LAYOUT: Layout = Layout::Counted;
    const NEEDS_FACTORIALS: bool = true;
    type Scratch = ();

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, ()>) {
        use rayon::prelude::*;
        work.answers.number(piles.par_iter().with_max_len(500).sum());
    }
}

#[test]
fn a_problem_may_use_rayon_while_the_table_grows() {
    let lens = Vec::from_iter((1..=30).map(|case| case * 10_000));
    let text = format!("30 {}", lens.iter().map(|&len| format!("{len} {}", "2 ".repeat(len))).collect::<String>());
    let mut answers = Vec::new();
    Engine::new().with_threads(8).solve(&Forking, Input::bytes(text.as_bytes()), &mut answers).unwrap();
    assert_eq!(answers, lens.iter().map(|len| format!("{}\n", 2 * len)).collect::<String>().as_bytes());
}

/// Its giants never find memory.
struct Hungry;

impl Problem for Hungry {
    const LAYOUT: Layout = Layout::Counted;
    const NEEDS_FACTORIALS: bool = true;
    const GIANT_BYTES_A_PILE: u64 = 100;
    type Scratch = ();

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, ()>) {
        work.answers.number(piles[0]);
    }

    fn giants(&self) -> Option<GiantMaker> {
        Some(Box::new(|_| Box::new(Self)))
    }
}

impl Giant for Hungry {
    fn take(&self, _: usize, _: u64, _: &[u64]) -> Result<(), OutOfMemory> {
        Err(OutOfMemory)
    }

    fn answer(&self, _: &crate::Factorials, _: &crate::host::threads::Pool, _: &mut Answers) {
        unreachable!("it never got its piles")
    }
}

#[test]
fn a_case_without_memory_gives_its_problems_amount_and_ends_the_answers() {
    let text = format!("4  1 5  1000 {}  1 6  1 7", "2 ".repeat(1000));
    let mut engine = Engine::new().with_tuning(Tuning { chunk: 700, giant: 500 });
    let mut answers = Vec::new();
    let error = engine.solve(&Hungry, Input::bytes(text.as_bytes()), &mut answers).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { piles: 1000, bytes } if bytes == 108_000 + (128 << 20)), "{error:?}");
    assert_eq!(answers, b"5\n");
}

/// Endless pairs, counted as they are read.
struct Endless<'a>(&'a AtomicUsize);

impl Read for Endless<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.0.fetch_add(buffer.len(), Ordering::Relaxed);
        buffer.iter_mut().zip(start..).for_each(|(byte, at)| *byte = b"1 "[at % 2]);
        Ok(buffer.len())
    }
}

/// Takes one write, stalls in the next, and fails.
struct Stalling(bool);

impl Write for Stalling {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if std::mem::replace(&mut self.0, true) {
            std::thread::sleep(std::time::Duration::from_millis(500));
            return Err(io::ErrorKind::StorageFull.into());
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_slow_writer_holds_the_workers_back() {
    let taken = AtomicUsize::new(0);
    let input = Input::reader((&b"99999999999 "[..]).chain(Endless(&taken)));
    assert!(matches!(Engine::new().with_threads(3).solve(&Puppygm, input, Stalling(false)), Err(Error::Write(_))));
    assert!(taken.into_inner() < 8 << 20);
}

#[test]
fn an_endless_word_or_surplus_is_refused() {
    let solve = |reader: &mut (dyn Read + Send)| {
        Engine::new().solve(&Puppygm, Input::reader(reader), io::sink()).unwrap_err().to_string()
    };
    assert!(solve(&mut io::repeat(b'0')).contains("no whitespace"));
    assert!(solve(&mut Endless(&AtomicUsize::new(0))).contains("at least 1000000 more values"));
}

#[test]
fn the_scanner_alone_gives_every_number_before_a_fault() {
    let text = format!("{}x 5", "0 12 345678901234 ".repeat(20_000));
    let mut scanner = Scanner::new(Input::reader(text.as_bytes())).unwrap();
    let mut numbers = Vec::new();
    let error = loop {
        match scanner.next_batch() {
            Ok(batch) => numbers.extend_from_slice(batch.unwrap()),
            Err(error) => break error,
        }
    };
    assert_eq!(numbers, [0, 12, 345_678_901_234].repeat(20_000));
    assert_eq!(error.to_string(), "1:360001: expected a number, found \"x\"");
    assert_eq!(scanner.next_batch().unwrap(), None);
}
