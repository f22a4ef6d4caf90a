//! A program that uses every documented item of the releases, with its exact type. If a change stops this file from
//! compiling or passing, it breaks users' programs, and needs an upgrade step in `CHANGELOG.md`.

#![expect(clippy::type_complexity, reason = "signatures are spelt out")]

use std::fmt::{Debug, Display};
use std::fs::File;
use std::hash::Hash;
use std::io::{self, Seek, Write};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::time::Duration;

use stonemill::problems::ankgame::{self, Ankgame};
use stonemill::problems::puppygm::{self, Puppygm, Split};
use stonemill::problems::seqnim::{self, Seqnim};
use stonemill::{
    Answers, Cause, Engine, Error, Factorials, Fault, Field, Input, Kernel, Layout, MAX_PILES, Player, Position,
    Problem, Scanner, Stats, Workspace,
};

/// A program may have an allocator of its own, which it could not if the library set one.
#[global_allocator]
static ALLOCATOR: std::alloc::System = std::alloc::System;

/// Compiles only if each type has the traits.
macro_rules! implements {
    ($($type:ty),+ => $($traits:tt)+) => {
        const _: () = {
            const fn has<T: $($traits)+>() {}
            $(has::<$type>();)+
        };
    };
}

implements!(Ankgame, Puppygm, Seqnim => Problem + Debug + Copy + Default + Send + Unpin + UnwindSafe + RefUnwindSafe);
implements!(Field, Kernel, Layout, Player, Position, Split => Debug + Copy + Eq);
implements!(Cause, Fault => std::error::Error + Clone + Eq);
implements!(Answers, Engine, Factorials, Kernel, Stats => Debug + Default);
implements!(Answers, Cause, Factorials, Fault, Field, Kernel, Layout, Player, Position, Split, Stats
    => Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
implements!(Engine, Error, Scanner<'static>, Workspace<'static, ()> => Debug + Send + Sync + Unpin);
implements!(Workspace<'static, ()> => RefUnwindSafe);
implements!(Input<'static> => Debug + Send + Unpin);
implements!(Error => std::error::Error + From<Fault>);
implements!(Field, Position => Display);
implements!(Player => Hash);
implements!(Stats => Copy);

#[test]
fn the_games_as_functions() {
    let count: fn(&[u64]) -> Option<u32> = ankgame::count;
    assert_eq!((count(&[1, 1, 2]), count(&[0])), (Some(2), None));
    let winners: [fn(&[u64]) -> Player; 2] = [ankgame::winner, seqnim::winner];
    assert_eq!(winners.map(|winner| winner(&[1, 2])), [Player::Second; 2]);
    let moves: [fn(&[u64]) -> Option<u64>; 2] = [ankgame::winning_move, seqnim::winning_move];
    assert_eq!(moves.map(|winning_move| winning_move(&[5, 3])), [Some(4); 2]);

    let winner: fn(u64, u64) -> stonemill::problems::Player = puppygm::winner;
    // With no wildcard, so a third player would break it.
    let (first @ Player::First | first @ Player::Second) = winner(1, 2);
    assert_eq!(first, Player::First);
    let winning_move: fn(u64, u64) -> Option<Split> = puppygm::winning_move;
    let Split { stack, into, .. } = winning_move(3, 8).unwrap();
    assert_eq!((stack, into), (8u64, (1u64, 7u64)));
    assert_eq!(MAX_PILES, 1_000_000_000u64);
}

fn solve(problem: &impl Problem, input: Input<'_>) -> Result<String, Error> {
    let mut answers = Vec::new();
    Engine::default().solve(problem, input, &mut answers)?;
    Ok(String::from_utf8(answers).unwrap())
}

const NAP: Duration = Duration::from_millis(20);

struct SlowWriter;

impl Write for SlowWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        std::thread::sleep(NAP);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn the_engine_and_its_kernels() {
    let available: fn() -> Vec<Kernel> = Kernel::available;
    let best: fn() -> Kernel = Kernel::best;
    let named: fn(&str) -> Option<Kernel> = Kernel::named;
    let name: fn(Kernel) -> &'static str = Kernel::name;
    assert_eq!((available()[0], Kernel::default()), (best(), best()));
    let portable = named("portable").unwrap();

    let with_threads: fn(Engine, usize) -> Engine = Engine::with_threads;
    let with_kernel: fn(Engine, Kernel) -> Engine = Engine::with_kernel;
    let mut engine = with_kernel(with_threads(Engine::new(), 3), portable);
    let stats: Result<Stats, Error> = engine.solve(&Ankgame, Input::bytes(b"1 3 1 1 2"), io::sink());
    let Stats { bytes, cases, elapsed, serial, .. } = stats.unwrap();
    let _: [Duration; 2] = [elapsed, serial];
    assert_eq!((bytes, cases), (9u64, 1u64));

    let engine: &Engine = &engine;
    assert_eq!((engine.threads(), name(engine.kernel()), engine.largest_factorial()), (3usize, "portable", 3u64));
    assert_eq!(solve(&Seqnim, Input::bytes(b"1 1 1")).unwrap(), "First\n");
}

#[test]
fn the_serial_time_counts_joining_and_not_writing() {
    let text = format!("100000\n{}", "1 1\n".repeat(100_000));
    let stats = Engine::new().with_threads(1).solve(&Puppygm, Input::bytes(text.as_bytes()), SlowWriter).unwrap();
    assert!(stats.serial > Duration::ZERO && stats.serial_write >= NAP, "{stats:?}");
    assert!(stats.serial + stats.serial_write <= stats.elapsed, "{stats:?}");
}

#[test]
fn every_kind_of_input() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(b"1 3 5").unwrap();
    file.rewind().unwrap();
    let borrowed = String::from("1 3 5");
    let from_file: fn(File) -> Result<Input<'static>, Error> = Input::file;
    let mapped: unsafe fn(File) -> Result<Input<'static>, Error> = Input::mapped;
    let inputs = [
        Input::bytes(borrowed.as_bytes()),
        Input::reader(borrowed.as_bytes()),
        Input::open(file.path()).unwrap(),
        from_file(file.reopen().unwrap()).unwrap(),
        // SAFETY: only this test knows the file's name.
        unsafe { mapped(file.reopen().unwrap()) }.unwrap(),
    ];
    for input in inputs {
        assert_eq!(solve(&Puppygm, input).unwrap(), "Vanka\n");
    }
    assert!(matches!(Input::open("no such file"), Err(Error::Read(_))));
}

#[test]
fn the_scanner() {
    let scanner: Result<Scanner<'_>, Error> = Scanner::new(Input::bytes(b"0 7"));
    let mut scanner = scanner.unwrap().with_kernel(Kernel::best());
    let batch: Result<Option<&[u64]>, Error> = scanner.next_batch();
    assert_eq!(batch.unwrap(), Some(&[0, 7][..]));
    assert_eq!(scanner.next_batch().unwrap(), None);
}

/// It gives only the items that have no default.
struct Largest<const LAYOUT: usize>;

impl<const LAYOUT: usize> Problem for Largest<LAYOUT> {
    const LAYOUT: Layout = [Layout::Counted, Layout::CountedInGroups(2usize), Layout::Fixed(3usize)][LAYOUT];
    type Scratch = ();

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, ()>) {
        work.answers.number(*piles.iter().max().unwrap());
    }
}

struct Orders;

impl Problem for Orders {
    const LAYOUT: Layout = Layout::Counted;
    const NEEDS_FACTORIALS: bool = true;
    /// `Default` and `Send`, and no more.
    type Scratch = std::cell::Cell<u32>;

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, Self::Scratch>) {
        let Workspace { answers, scratch, factorials, .. } = work;
        let answers: &mut Answers = answers;
        let table: &Factorials = factorials;
        let [factorials, inverses]: [&[u32]; 2] = [table.factorials(), table.inverses()];
        scratch.set(factorials[piles.len()]);
        Answers::number(answers, scratch.get().into());
        Answers::word(answers, &inverses[2].to_string());
    }
}

#[test]
fn problems_of_ones_own() {
    assert_eq!(solve(&Largest::<0>, Input::bytes(b"2  1 4  3 5 9 2")).unwrap(), "4\n9\n");
    assert_eq!(solve(&Largest::<1>, Input::bytes(b"1  2 5 9")).unwrap(), "9\n");
    assert_eq!(solve(&Largest::<2>, Input::bytes(b"2  1 4 3  5 9 2")).unwrap(), "4\n9\n");
    assert_eq!(solve(&Orders, Input::bytes(b"1  3 7 7 7")).unwrap(), "6\n500000004\n");
    assert_eq!([Ankgame::LAYOUT, Puppygm::LAYOUT], [Layout::Counted, Layout::Fixed(2)]);
    assert_eq!([Ankgame::NEEDS_FACTORIALS, Largest::<0>::NEEDS_FACTORIALS], [true, false]);
}

/// The name of a cause, once each of its fields has shown its type.
fn name_of(cause: Cause) -> &'static str {
    fn with<T>(name: &'static str, _fields: T) -> &'static str {
        name
    }
    match cause {
        Cause::Empty => "Empty",
        Cause::Unsupported { format, remedy, .. } => with::<[&'static str; 2]>("Unsupported", [format, remedy]),
        Cause::NotANumber { field, found, hint, .. } => {
            with::<(Field, String, Option<&'static str>)>("NotANumber", (field, found, hint))
        }
        Cause::TooLarge { field, found, .. } => with::<(Field, String)>("TooLarge", (field, found)),
        Cause::TooLong { field, found, .. } => with::<(Field, String)>("TooLong", (field, found)),
        Cause::Zero { field, .. } => with::<Field>("Zero", field),
        Cause::TooManyPiles { found, .. } => with::<u64>("TooManyPiles", found),
        Cause::IncompleteGroup { group, found, .. } => with::<[u64; 2]>("IncompleteGroup", [group, found]),
        Cause::MissingCases { expected, found, .. } => with::<[u64; 2]>("MissingCases", [expected, found]),
        Cause::MissingPiles { expected, found, .. } => with::<[u64; 2]>("MissingPiles", [expected, found]),
        Cause::Surplus { cases, words, first, .. } => with::<(u64, u64, String)>("Surplus", (cases, words, first)),
        Cause::Damaged { detail, cases, .. } => with::<(String, Option<(u64, u64)>)>("Damaged", (detail, cases)),
        Cause::Illegal { rule, .. } => with::<String>("Illegal", rule),
        _ => "a later one",
    }
}

#[test]
fn each_fault_keeps_its_cause_and_place() {
    let long = "0".repeat(5000);
    for (text, expected) in [
        (&b""[..], ("Empty", 1u64, 1u64, None::<u64>)),
        (b"PK\x03\x04", ("Unsupported", 1, 1, None)),
        (b"1\n2\n4 x", ("NotANumber", 3, 3, Some(1))),
        (b"99999999999999999999", ("TooLarge", 1, 1, None)),
        (long.as_bytes(), ("TooLong", 1, 1, None)),
        (b"1 0", ("Zero", 1, 3, Some(1))),
        (b"1 1000000002", ("TooManyPiles", 1, 3, Some(1))),
        (b"1 3", ("IncompleteGroup", 1, 3, Some(1))),
        (b"2 2 1 1", ("MissingCases", 1, 8, Some(2))),
        (b"1 2 1", ("MissingPiles", 1, 6, Some(1))),
        (b"0 1", ("Surplus", 1, 3, None)),
        (b"\x1f\x8b", ("Damaged", 1, 1, None)),
    ] {
        let Err(Error::Malformed(Fault { position, case, cause, .. })) = solve(&Largest::<1>, Input::bytes(text))
        else {
            panic!("{expected:?} was not found")
        };
        let Position { line, column, .. } = position;
        assert_eq!((name_of(cause), line, column, case), expected);
    }
    for (text, field) in [("x", Field::CaseCount), ("1 x", Field::PileCount), ("1 1 x", Field::Pile)] {
        let Err(Error::Malformed(fault)) = solve(&Ankgame, Input::bytes(text.as_bytes())) else { panic!("{text}") };
        assert!(matches!(fault.cause, Cause::NotANumber { field: found, .. } if found == field), "{text}");
    }
    let Err(Error::Malformed(fault)) = Scanner::new(Input::bytes(b"x")).unwrap().next_batch() else { panic!() };
    assert!(matches!(fault.cause, Cause::NotANumber { field: Field::Number, .. }));
}

#[test]
fn the_other_errors() {
    let failed_write = Engine::new().solve(&Puppygm, Input::bytes(b"1 1 1"), &mut [0; 2][..]).unwrap_err();
    assert!(matches!(&failed_write, Error::Write(error) if error.kind() == io::ErrorKind::WriteZero));
    let with_cause: [fn(io::Error) -> Error; 3] = [Error::Read, Error::Write, Error::Threads];
    for error in with_cause.map(|error| error(io::Error::other("why"))).into_iter().chain([Error::Shrank]) {
        let amounts: Option<[u64; 2]> = match error {
            Error::OutOfMemory { piles, bytes, .. } => Some([piles, bytes]),
            _ => None,
        };
        assert!(amounts.is_none() && (matches!(error, Error::Shrank) || error.to_string().contains("why")));
    }
}
