//! The scheduler on made-up work. `games::tests::delays` has it on real inputs.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod interleavings;
mod model;

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use self::model::{At, GIANT, Model, Script};
use super::Capacity;
use super::board::{Board, Step};
use super::worker::{perform, run};
use crate::engine::math::SplitMix64;
use crate::host::Pool;

fn pool(threads: usize) -> Pool {
    Pool::new(NonZeroUsize::new(threads))
}

/// Runs `scripts`, with one step held up until `count` steps of the `awaited` kind have begun.
fn stall(scripts: Vec<Script>, threads: usize, stalled: At, count: usize, awaited: impl Fn(usize, At) -> bool + Sync) {
    let seen = AtomicUsize::new(0);
    let model = Model::new(scripts, |lane, at| {
        seen.fetch_add(awaited(lane, at).into(), Ordering::SeqCst);
        let start = Instant::now();
        while (lane, at) == (0, stalled) && seen.load(Ordering::SeqCst) < count {
            assert!(start.elapsed() < Duration::from_secs(60), "the other workers did not go on");
            std::thread::sleep(Duration::from_millis(1));
        }
    });
    run(&model, model.lanes(), &pool(threads));
    model.check();
}

fn plain(chunks: usize) -> Script {
    Script { chunks, ..Script::default() }
}

#[test]
fn random_work_on_up_to_64_threads() {
    for (seed, threads) in (0..).zip([1, 2, 3, 4, 8, 16, 64].repeat(10)) {
        let mut random = SplitMix64(seed);
        let scripts = (0..random.up_to(6)).map(|_| Script::random(&mut random, 60)).collect();
        let random = Mutex::new(random);
        let model = Model::new(scripts, |_, _| {
            let micros = random.lock().unwrap().pick(&[0, 0, 0, 0, 0, 0, 20, 300]);
            std::thread::sleep(Duration::from_micros(micros));
        });
        run(&model, model.lanes(), &pool(threads));
        model.check();
    }
}

#[test]
fn a_worker_leaves_its_scanned_chunk_and_goes_on() {
    stall(vec![plain(20)], 2, At::Scan(0), 7, |_, at| matches!(at, At::Scan(1..)));
}

#[test]
fn later_cases_are_answered_while_a_giant_is() {
    let script = Script { giants: vec![0..=3, 3..=9], ..plain(40) };
    stall(vec![script], 2, At::Finish(9), 30, |_, at| matches!(at, At::Finish(10..)));
}

#[test]
fn later_inputs_are_answered_while_the_first_is_read() {
    let scripts = vec![Script { is_stream: true, ..plain(2) }, plain(5), plain(5)];
    stall(scripts, 2, At::Read(1), 10, |lane, at| lane > 0 && matches!(at, At::Finish(_)));
}

#[test]
fn all_64_threads_work_at_once() {
    let inside = AtomicUsize::new(0);
    let start = Instant::now();
    let model = Model::new(vec![plain(64)], |_, at| {
        inside.fetch_add(matches!(at, At::Scan(_)).into(), Ordering::SeqCst);
        while matches!(at, At::Scan(_)) && inside.load(Ordering::SeqCst) < 64 {
            assert!(start.elapsed() < Duration::from_secs(60), "only {inside:?} threads came");
            std::thread::sleep(Duration::from_millis(1));
        }
    });
    run(&model, 1, &pool(64));
    model.check();
}

/// How many chunks are taken while no step that `is_held` ever ends.
fn chunks_taken(script: Script, capacity: Capacity, is_held: impl Fn(At) -> bool) -> usize {
    let model = Model::new(vec![script], |_, _| ());
    let mut board = Board::new(1, capacity);
    board.make_room_for(capacity.workers);
    let mut taken = 0;
    while let Some(step) = board.take_step(&model, 0) {
        let at = match &step {
            Step::Scan(ticket) => At::Scan(ticket.index),
            Step::Finish(ticket, _) => At::Finish(ticket.index),
            Step::Write(..) => At::Write(0),
            _ => At::Open,
        };
        taken += usize::from(matches!(at, At::Scan(_)));
        if !is_held(at) {
            board.record(perform(&model, step, &mut 0));
        }
    }
    taken
}

#[test]
fn workers_fill_regions_beside_each_other_only_when_they_have_nothing_else_to_do() {
    let model = Model::new(vec![Script { has_regions: true, ..plain(1000) }], |_, _| ());
    let mut board = Board::new(1, Capacity { backlog: 20_000, ..Capacity::of(8, 8) });
    board.make_room_for(8);
    let mut steps = String::new();
    while let Some(step) = board.take_step(&model, 0) {
        match step {
            Step::Fill(..) => steps.push('F'),
            Step::Scan(_) => steps.push('s'),
            _ => {}
        }
        if !matches!(step, Step::Fill(..)) {
            board.record(perform(&model, step, &mut 0));
        }
    }
    assert_eq!(steps, "sFssssFFFF");
}

#[test]
fn a_chunk_is_left_to_the_worker_that_scanned_it_but_not_for_long() {
    for (is_stream, overtaking) in [(false, 3), (true, 0)] {
        let model = Model::new(vec![Script { is_stream, ..plain(100) }], |_, _| ());
        let mut board = Board::new(1, Capacity::of(2, 2));
        board.make_room_for(2);
        let mut worker = 0;
        let mut finished = 0;
        while let Some(step) = board.take_step(&model, worker) {
            match &step {
                Step::Scan(_) => worker = 1,
                Step::Finish(ticket, _) if ticket.index == 0 => break,
                Step::Finish(..) => finished += 1,
                _ => {}
            }
            board.record(perform(&model, step, &mut 0));
        }
        assert_eq!(finished, overtaking);
    }
}

#[test]
fn chunks_answers_and_giants_each_stop_at_their_bound() {
    let capacity = Capacity { backlog: 10_000, ..Capacity::of(8, 8) };
    assert_eq!(chunks_taken(plain(1000), capacity, |at| at == At::Scan(0)), 32);
    assert_eq!(chunks_taken(plain(1000), capacity, |at| at == At::Write(0)), 3);

    // A giant begins in every fifth chunk, and none is ever answered.
    let giants = Script { giants: (0..100).map(|giant| 5 * giant..=5 * giant + 3).collect(), ..plain(1000) };
    let taken = |budget| {
        let capacity = Capacity { giants: budget, ..Capacity::of(8, 8) };
        chunks_taken(giants.clone(), capacity, |at| matches!(at, At::Finish(chunk) if chunk % 5 == 3))
    };
    assert_eq!([0, 2 * GIANT, 4 * GIANT].map(taken), [6, 11, 21]);
}
