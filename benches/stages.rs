//! Each stage, through the public API, on one thread.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput};
use stonemill::problems::ankgame::Ankgame;
use stonemill::{Engine, Input, Kernel, Layout, Problem, Scanner, Workspace};

/// Enough that starting a run doesn't count.
const TEXT_BYTES: usize = 4_000_000;

/// `count` random numbers from 1 to `largest`, each with a space after it.
fn numbers(random: &mut fastrand::Rng, count: usize, largest: u64) -> String {
    (0..count).map(|_| format!("{} ", random.u64(1..=largest))).collect()
}

fn with_scanner(text: &[u8], kernel: Kernel) {
    let mut scanner = Scanner::new(Input::bytes(text)).expect("it is plain text").with_kernel(kernel);
    while black_box(scanner.next_batch()).expect("they are numbers").is_some() {}
}

/// The parsers of two crates get the same job: batches of numbers, into a reused buffer.
fn with_crate(mut text: &[u8], parse: impl Fn(&[u8]) -> Option<(u64, usize)>) {
    let mut batch = Vec::with_capacity(4096);
    while let Some((value, len)) = parse(text) {
        if batch.len() == batch.capacity() {
            black_box(&mut batch).clear();
        }
        batch.push(value);
        text = &text[len + 1..];
    }
}

fn scanning(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scan");
    for digits in [3, 10, 18] {
        let text = numbers(&mut fastrand::Rng::with_seed(1), TEXT_BYTES / (digits + 1), 10u64.pow(digits as u32));
        let mut bench = |name: &str, scan: &dyn Fn(&[u8])| {
            group.throughput(Throughput::BytesDecimal(text.len() as u64));
            group.bench_function(BenchmarkId::new(name, format!("{digits} digits")), |bencher| {
                bencher.iter(|| scan(black_box(text.as_bytes())))
            });
        };
        for kernel in Kernel::available() {
            bench(kernel.name(), &|text| with_scanner(text, kernel));
        }
        bench("atoi_simd", &|text| with_crate(text, |text| atoi_simd::parse_prefix_pos::<u64, false>(text).ok()));
        bench("lexical-core", &|text| with_crate(text, |text| lexical_core::parse_partial(text).ok()));
    }
}

/// Answers with the first pile, and so adds only writing, and the table if it asks for one.
struct FirstPile<const TABLE: bool>;

impl<const TABLE: bool> Problem for FirstPile<TABLE> {
    const LAYOUT: Layout = Layout::Counted;
    const NEEDS_FACTORIALS: bool = TABLE;
    type Scratch = ();

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, ()>) {
        work.answers.number(piles[0]);
    }
}

/// A stage takes the difference between a problem `with` it, and one that only reads the same cases.
fn stage(criterion: &mut Criterion, name: &str, (piles, largest): (usize, u64), with: impl Problem) {
    let mut random = fastrand::Rng::with_seed(1);
    let cases = 1_000_000usize.div_ceil(piles);
    let text: String = (0..cases).map(|_| format!("{piles} {}", numbers(&mut random, piles, largest))).collect();
    let text = format!("{cases} {text}");
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements((cases * piles) as u64));
    group.bench_function("with", |bencher| bencher.iter(|| solve(&with, &text)));
    group.bench_function("without", |bencher| bencher.iter(|| solve(&Silent, &text)));
}

fn solve(problem: &impl Problem, text: &str) {
    let solved = Engine::new().with_threads(1).solve(problem, Input::bytes(text.as_bytes()), std::io::sink());
    solved.expect("the cases are legal");
}

/// Gives no answer.
struct Silent;

impl Problem for Silent {
    const LAYOUT: Layout = Layout::Counted;
    type Scratch = ();

    fn solve(&self, _: &[u64], _: &mut Workspace<'_, ()>) {}
}

fn main() {
    let second = std::time::Duration::from_secs(1);
    let criterion = &mut Criterion::default()
        .warm_up_time(second / 4)
        .measurement_time(second)
        .sample_size(20)
        .configure_from_args();
    scanning(criterion);
    for (name, shape) in [
        ("dozens", (40, 1 << 33)),
        ("thousand", (1000, 5000)),
        ("distinct", (100_000, 1 << 33)),
        ("small", (100_000, 1000)),
    ] {
        stage(criterion, &format!("count {name}"), shape, Ankgame);
    }
    stage(criterion, "table", (1_000_000, 9), FirstPile::<true>);
    stage(criterion, "write", (1, 1_000_000_006), FirstPile::<false>);
    criterion.final_summary();
}
