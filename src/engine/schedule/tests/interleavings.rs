//! The workers under shuttle, which chooses their interleaving. A deadlock fails too.

use std::ops::DerefMut;
use std::sync::Arc;

use shuttle::rand::{Rng, thread_rng};
use shuttle::scheduler::{PctScheduler, RandomScheduler, Scheduler};

use super::model::{At, GIANT, Model, Script};
use crate::engine::math::SplitMix64;
use crate::engine::schedule::worker::{Crew, CrewLock, Worker};
use crate::engine::schedule::{Capacity, Stages};

type Yielding = Model<fn(usize, At)>;

impl<S: Stages> CrewLock<S> for shuttle::sync::Mutex<Crew<S>> {
    fn lock(&self) -> impl DerefMut<Target = Crew<S>> {
        self.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

struct Scene {
    model: Yielding,
    crew: shuttle::sync::Mutex<Crew<Yielding>>,
    threads: std::sync::Mutex<Vec<shuttle::thread::JoinHandle<()>>>,
}

fn work(scene: &Arc<Scene>) {
    Worker::arrive(&scene.model, &scene.crew).work(None, &|| {
        let shared = Arc::clone(scene);
        let comes = thread_rng().gen_ratio(7, 8);
        let thread =
            shuttle::thread::spawn(move || if comes { work(&shared) } else { CrewLock::lock(&shared.crew).decline() });
        scene.threads.lock().unwrap().push(thread);
    });
}

/// Random work, with so little room that every bound is met.
fn explore(scheduler: impl Scheduler + 'static) {
    shuttle::Runner::new(scheduler, shuttle::Config::default()).run(|| {
        let random = &mut SplitMix64(thread_rng().r#gen());
        let scripts = (0..random.up_to(4)).map(|_| Script::random(random, 9)).collect();
        let model: Yielding = Model::new(scripts, |_, _| shuttle::thread::sleep(Default::default()));
        let capacity = Capacity {
            workers: random.pick(&[2, 3, 5]),
            cores: random.pick(&[2, 5]),
            slots_a_worker: random.pick(&[1, 2, 4]),
            lanes: random.pick(&[1, 2, 4]),
            backlog: random.pick(&[0, 5000, 1 << 20]),
            giants: random.pick(&[0, GIANT, 3 * GIANT]),
        };
        let crew = shuttle::sync::Mutex::new(Crew::new(model.lanes(), capacity));
        let scene = Arc::new(Scene { model, crew, threads: Default::default() });
        // shuttle wants a second thread in every run.
        let first = Arc::clone(&scene);
        let mut next = Some(shuttle::thread::spawn(move || work(&first)));
        shuttle::thread::yield_now();
        while let Some(thread) = next {
            thread.join().unwrap();
            next = scene.threads.lock().unwrap().pop();
        }
        scene.model.check();
    });
}

#[test]
fn no_step_is_lost_or_out_of_order_in_random_schedules() {
    explore(RandomScheduler::new_from_seed(1, 4000));
}

#[test]
fn nor_when_a_worker_is_starved() {
    explore(PctScheduler::new_from_seed(2, 4, 4000));
}
