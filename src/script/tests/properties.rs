//! Seeded property tests: no kernel, thread count or chunk size changes the plain interpreter's verdict.

use std::num::NonZeroUsize;

use super::model::{ModelCommand, joined};
use super::plain::{PlainInterpreter, Refusal, Sightings, note};
use super::random::{ScriptWriter, damage};
use crate::engine::{CaseRange, Error, GeneratorOptions, Kernel, SplitMix64, Summary, Tuning};
use crate::games::tests::oracle::{Arrival, Setup};
use crate::host::Pool;
use crate::script::Script;

pub fn compiled(model: &[ModelCommand]) -> (String, Script) {
    let source = joined(model, "\n");
    let script = Script::new("a.ctd", source.as_bytes()).unwrap_or_else(|failure| panic!("{failure:?}\n{source}"));
    (source, script)
}

fn setups(random: &mut SplitMix64, len: usize) -> [Setup; 3] {
    [1 + len / 100, 40 + len / 7, Tuning::default().chunk].map(|chunk| Setup {
        kernel: random.pick(&Kernel::available()),
        threads: random.pick(&[1, 2, 3]),
        tuning: Tuning { chunk, ..Tuning::default() },
        arrival: random.pick(&Arrival::ALL),
    })
}

/// A summary in the plain interpreter's terms.
fn sightings(summary: &Summary, wanted: &Sightings) -> Sightings {
    let mut all = Sightings::new();
    for variable in &summary.variables {
        let name = variable.name.split('@').next().unwrap();
        if let Some(seen) = variable.seen.as_ref().filter(|_| wanted.contains_key(name)) {
            let reached = variable.limits.each_ref().map(|limit| limit.as_ref().unwrap().is_reached);
            note(&mut all, name, [seen.start(), seen.end()].map(|value| value.parse().unwrap()), reached);
        }
    }
    all
}

/// Returns the verdict that all setups agree on.
pub fn compare(random: &mut SplitMix64, model: &[ModelCommand], text: &[u8]) -> Result<(), Refusal> {
    let (source, script) = compiled(model);
    let (plain, verdict) = PlainInterpreter::read(model, text);
    let mut first_message = None;
    for setup in setups(random, text.len()).into_iter().filter(|_| !plain.is_overwhelmed) {
        let result = script.validate(&mut setup.engine(), setup.input(text));
        let context = || format!("{setup:?}\n{source}\n{}", text[..text.len().min(600)].escape_ascii());
        match (&result, verdict) {
            (Ok(summary), Ok(())) => assert_eq!(sightings(summary, &plain.sightings), plain.sightings, "{}", context()),
            (Err(Error::Script { .. }), Err(Refusal::Mistake)) => {}
            (Err(Error::Malformed(fault)), Err(Refusal::Fault(at))) => {
                let lines: Vec<_> = text[..at].split(|&byte| byte == b'\n').collect();
                let place = (lines.len() as u64, lines[lines.len() - 1].len() as u64 + 1);
                assert_eq!((fault.position.line, fault.position.column), place, "{fault}\n{}", context());
            }
            _ => panic!("{result:?}, and not {verdict:?}\n{}", context()),
        }
        let message = result.err().map(|error| error.to_string());
        assert_eq!(first_message.get_or_insert_with(|| message.clone()), &message, "{}", context());
    }
    verdict
}

#[test]
fn every_setup_gives_the_plain_verdict_place_and_extremes() {
    let mut legal = 0;
    let mut faulty = 0;
    let mut mistaken = 0;
    for seed in 0..500 {
        let random = &mut SplitMix64(seed);
        // Long enough for rounds to be shared among threads.
        let model = ScriptWriter::any(random, 700);
        let whole = PlainInterpreter::make_up(&model, seed);
        for damages in [0, 1, random.up_to(3)] {
            let mut text = whole.clone();
            (0..damages).for_each(|_| damage(random, &mut text));
            *match compare(random, &model, &text) {
                Ok(()) => &mut legal,
                Err(Refusal::Fault(_)) => &mut faulty,
                Err(Refusal::Mistake) => &mut mistaken,
            } += 1;
        }
    }
    assert!(legal > 250 && faulty > 500 && mistaken > 10, "{legal} legal, {faulty} faulty, {mistaken} mistaken");
}

#[test]
fn one_odd_number_among_many_small_cases_is_seen() {
    let mut verdicts = [0; 2];
    for seed in 0..120 {
        let random = &mut SplitMix64(seed << 16);
        let model = ScriptWriter::with_small_cases(random);
        let whole = PlainInterpreter::make_up(&model, seed);
        for _ in 0..6 {
            // Late, when the cases are taken in columns. One digit up or down crosses a bound, or only reaches it.
            let mut text = whole.clone();
            let at = whole.len() - random.up_to(1 + whole.len() as u64 / 2) as usize;
            text[at] = match text[at] {
                b' ' => b'\n',
                b'\n' => b' ',
                digit => random.pick(&[digit - 1, digit + 1]),
            };
            verdicts[usize::from(compare(random, &model, &text).is_ok())] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}

#[test]
fn stored_words_come_back_whole_and_their_repeats_are_seen() {
    let mut verdicts = [0; 2];
    for seed in 0..300 {
        let random = &mut SplitMix64(seed << 24);
        let model = ScriptWriter::with_stored_words(random);
        let mut text = PlainInterpreter::make_up(&model, seed);
        for _ in 0..2 {
            verdicts[usize::from(compare(random, &model, &text).is_ok())] += 1;
            damage(random, &mut text);
        }
    }
    assert!(verdicts.iter().all(|&count| count > 80), "{verdicts:?}");
}

#[test]
fn what_is_generated_is_legal_and_the_same_on_any_threads() {
    let pools = [1, 3].map(|threads| Pool::new(NonZeroUsize::new(threads)));
    let mut served = 0;
    for seed in 0..150 {
        let model = ScriptWriter::any(&mut SplitMix64(!seed), 300);
        let (source, script) = compiled(&model);
        let options = GeneratorOptions::seeded(seed);
        let profile = script.syntax.profiles()[seed as usize % 5].0;
        let [alone, shared] = pools.each_ref().map(|pool| {
            let recipe = script.syntax.plan(Some(profile), options).ok()?;
            let mut text = Vec::new();
            recipe.write(pool, &mut text).unwrap();
            Some(text)
        });
        assert!(alone == shared, "seed {seed}\n{source}");
        let Some(text) = alone else { continue };
        assert_eq!(PlainInterpreter::read(&model, &text).1, Ok(()), "seed {seed}\n{source}");
        served += 1;
    }
    assert!(served >= 120, "only {served} scripts of 150 were served");
}

#[test]
fn cases_that_are_cut_out_are_those_that_were_put_in() {
    let mut cuts = 0;
    for seed in 0..200 {
        let random = &mut SplitMix64(seed << 32);
        let model = ScriptWriter::with_cases(random);
        let Some(ModelCommand::Loop { body, .. }) = model.last() else { unreachable!() };
        let cases = (0..random.up_to(40)).map(|case| PlainInterpreter::make_up(body, seed << 8 | case));
        let cases: Vec<_> = cases.filter(|case| PlainInterpreter::read(body, case).1.is_ok()).collect();
        let test = |cases: &[Vec<u8>]| [format!("{}\n", cases.len()).into_bytes(), cases.concat()].concat();
        let (source, script) = compiled(&model);
        let text = test(&cases);
        if PlainInterpreter::read(&model, &text).1.is_err() {
            continue;
        }
        let last = random.up_to(cases.len() as u64);
        let wanted = CaseRange { first: random.up_to(last), last: Some(last) };
        let cutter = script.cutter().unwrap_or_else(|failure| panic!("{failure:?}\n{source}"));
        for setup in setups(random, text.len()) {
            let mut part = Vec::new();
            let stated = cutter.cut(&mut setup.engine(), setup.input(&text), wanted, &mut part);
            assert_eq!(stated.map_err(|error| error.to_string()), Ok(cases.len() as u64), "{setup:?}\n{source}");
            assert!(part == test(&cases[wanted.first as usize - 1..last as usize]), "{wanted:?} {setup:?}\n{source}");
        }
        cuts += 1;
    }
    assert!(cuts > 150, "only {cuts} tests were cut");
}
