//! A stand-in for a DMOJ site's bridge, which is the server that DMOJ judges connect to.

mod judge_pool;
mod keys;
mod packet;

use std::io::{self, BufReader};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use humantime::format_duration;
use serde_json::json;

use self::judge_pool::{JudgePool, Peer, Queued};
pub use self::keys::JudgeKeys;
use self::packet::{JudgePacket, cause};
use super::catalog::Program;
use super::judge::{JudgeEvent, JudgeSetup, LiveJudge, Serial, no_language, only_file, quoted};
use crate::engine::counted;
use crate::host::{Monitor, Outcome, lock, note, printable};

const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
const PING_EVERY: Duration = Duration::from_secs(5);
/// A judge answers pings while it grades, so one that is silent this long has hung.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
/// A judge quits if the bridge goes while it grades, so it gets this long to stop.
const STOPPING_TIME: Duration = Duration::from_secs(3);
const LOOK_EVERY: Duration = Duration::from_millis(50);
const MOST_CONNECTIONS: usize = 256;
/// DMOJ pipes the input, so a probe around a package's submission cannot spare any test. It is stopped after this many.
const PROBED_TESTS: usize = 2;
/// A probe of memory gets a second more for each of this many MiB, so that only the memory limit decides its verdict.
const MIB_A_SECOND: u64 = 32;

pub struct Bridge {
    address: SocketAddr,
    pool: Arc<Mutex<JudgePool>>,
}

impl Bridge {
    /// Returns once this many `judges` have connected. An `address` with no host is on loopback.
    pub fn open(
        address: &str,
        keys: JudgeKeys,
        judges: usize,
        setup: JudgeSetup,
        monitor: &dyn Monitor,
    ) -> Outcome<Self> {
        let port = address.strip_prefix(':').unwrap_or(address).parse::<u16>();
        let failed = |error| unable!("cannot listen on {}: {error}", printable(address));
        let listener = port.map_or_else(|_| TcpListener::bind(address), |port| TcpListener::bind(("127.0.0.1", port)));
        let (address, listener) =
            listener.and_then(|listener| Ok((listener.local_addr()?, listener))).map_err(failed)?;

        let (peers, queue) = Default::default();
        let pool = Arc::new(Mutex::new(JudgePool { setup, peers, queue, empty_since: None, refusal: None }));
        let accepted = Arc::clone(&pool);
        let pinged = Arc::clone(&pool);
        thread::Builder::new().spawn(move || accept(&listener, &keys, &accepted)).map_err(failed)?;
        thread::Builder::new().spawn(move || keep_watch(&pinged)).map_err(failed)?;
        let bridge = Self { address, pool };
        bridge.wait_for(judges, monitor).map(|()| bridge)
    }

    fn wait_for(&self, judges: usize, monitor: &dyn Monitor) -> Outcome {
        let start = Instant::now();
        let wanted = counted(judges, "judge");
        let mut shown = None;
        monitor.suspend(&mut || note(format_args!("listening on {}, for {wanted}", self.address)));
        loop {
            thread::sleep(LOOK_EVERY);
            let mut pool = lock(&self.pool);
            let JudgeSetup { problem_ids, patience, .. } = &pool.setup;
            let connected = pool.peers.len();
            let lacking =
                pool.peers.values().find_map(|peer| Some((peer, problem_ids.iter().find(|id| !peer.has_problem(id))?)));
            if let Some((Peer { id, problems, .. }, problem_id)) = lacking {
                let known = quoted(&Vec::from_iter(problems.iter().map(|(name, _)| &name[..])).join(" "));
                return Err(unable!(
                    "the judge {id} has no problem \"{}\": give it the package, or name one of [{known}] with --problem-id",
                    printable(problem_id)
                ));
            } else if connected >= judges {
                pool.tell_clones_apart();
                return Ok(());
            } else if start.elapsed() >= *patience {
                let waited = format_duration(*patience);
                let address = self.address;
                return Err(unable!("{connected} of {wanted} connected to {address} within {waited}"));
            }
            let refusal = pool.refusal.clone();
            drop(pool);
            if refusal != shown {
                monitor.suspend(&mut || refusal.iter().for_each(note));
                shown = refusal;
            }
            monitor.status(format!("{connected} of {wanted} connected"));
        }
    }

    fn queued(&self, program: &Program, host: Option<&str>) -> Result<Queued, String> {
        let (_, source) = only_file(program)?;
        let pool = lock(&self.pool);
        let limits = program.problem.limits;
        let touching = if program.fills_memory() { limits.memory_mib.div_ceil(MIB_A_SECOND) } else { 0 };
        Ok(Queued {
            time_limit: limits.time + Duration::from_secs(touching),
            problem: Arc::clone(&program.problem),
            executors: pool
                .setup
                .language_ids(program, |language| &language.dmoj)
                .into_iter()
                .map(str::to_owned)
                .collect(),
            source: String::from_utf8_lossy(source).into_owned(),
            host: host.map(str::to_owned),
            enough_tests: program.wraps.as_ref().map(|_| PROBED_TESTS),
        })
    }
}

fn accept(listener: &TcpListener, keys: &JudgeKeys, pool: &Mutex<JudgePool>) {
    let open = &AtomicUsize::new(0);
    thread::scope(|scope| {
        for (connection, stream) in listener.incoming().enumerate() {
            let Some(stream) = stream.ok().filter(|_| open.load(Ordering::Relaxed) < MOST_CONNECTIONS) else {
                thread::sleep(LOOK_EVERY);
                continue;
            };
            let served = thread::Builder::new().spawn_scoped(scope, move || {
                serve(connection, &stream, keys, pool);
                open.fetch_sub(1, Ordering::Relaxed);
            });
            open.fetch_add(served.is_ok().into(), Ordering::Relaxed);
        }
    });
}

fn shake_hands(stream: &TcpStream, keys: &JudgeKeys) -> io::Result<Peer> {
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(HANDSHAKE_TIME))?;
    stream.set_write_timeout(Some(HANDSHAKE_TIME))?;
    let JudgePacket::Handshake { id, key, problems, executors } = packet::read(&mut &*stream)?.packet else {
        return Err(io::Error::other("it did not start with a handshake"));
    };
    if !keys.admits(&id, &key) {
        return Err(io::Error::other(match keys.knows(&id) {
            true => format!("it has the wrong key for the judge \"{}\"", quoted(&id)),
            false => "it has the wrong key, or an id that is in no --judge-config".to_owned(),
        }));
    }
    stream.set_read_timeout(Some(LONGEST_SILENCE))?;
    packet::write(stream, &json!({ "name": "handshake-success" }))?;
    let stream = stream.try_clone()?;
    let executors = executors.into_keys().collect();
    Ok(Peer { id: quoted(&id), stream, problems, executors, work: None, last_used: None })
}

/// Handles one judge's packets until it disconnects.
fn serve(connection: usize, stream: &TcpStream, keys: &JudgeKeys, pool: &Mutex<JudgePool>) {
    let peer = stream.peer_addr().map(|peer| peer.ip().to_string()).unwrap_or_default();
    match (shake_hands(stream, keys), &mut *lock(pool)) {
        (Ok(peer), pool) => {
            pool.peers.insert(connection, peer);
            pool.empty_since = None;
            pool.dispatch();
        }
        (Err(error), pool) => {
            let refusal = format!("a connection from {peer} was refused: {}", cause(&error));
            pool.refusal = Some(refusal.clone());
            return pool.setup.reporter.tell(JudgeEvent::Note(refusal));
        }
    }
    let mut reader = BufReader::new(stream);
    loop {
        match packet::read(&mut reader) {
            Ok(envelope) => lock(pool).take(connection, envelope),
            Err(error) => return lock(pool).remove(connection, &error),
        }
    }
}

/// Pings the judges, and ends the run if all have gone and none comes back.
fn keep_watch(pool: &Mutex<JudgePool>) {
    let mut pinged = Instant::now();
    loop {
        thread::sleep(4 * LOOK_EVERY);
        let JudgePool { setup, peers, empty_since, .. } = &*lock(pool);
        if empty_since.is_some_and(|since| since.elapsed() >= setup.patience) {
            let waited = format_duration(setup.patience);
            setup.reporter.tell(JudgeEvent::Gone(format!("no judge was connected for {waited}")));
        } else if pinged.elapsed() >= PING_EVERY {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
            peers.values().for_each(|peer| peer.send(&json!({ "name": "ping", "when": now })));
            pinged = Instant::now();
        }
    }
}

impl LiveJudge for Bridge {
    fn name(&self) -> String {
        format!("DMOJ at {}", self.address)
    }

    fn hosts(&self) -> Vec<String> {
        lock(&self.pool).peers.values().map(|peer| peer.id.clone()).collect()
    }

    fn refusal(&self, program: &Program) -> Option<String> {
        let can_run = |queued: Queued| lock(&self.pool).peers.values().any(|peer| peer.executor_for(&queued).is_some());
        self.queued(program, None).map(can_run).map_or_else(Some, |can_run| (!can_run).then(|| no_language(program)))
    }

    fn submit(&mut self, serial: Serial, program: &Program, host: Option<&str>) {
        let queued = self.queued(program, host);
        let mut pool = lock(&self.pool);
        pool.queue.extend(queued.map(|queued| (serial, queued)));
        pool.dispatch();
    }

    fn forget(&mut self, serial: Serial) {
        let mut pool = lock(&self.pool);
        pool.queue.remove(&serial);
        pool.withdraw(|own| own == serial);
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        lock(&self.pool).queue.clear();
        lock(&self.pool).withdraw(|_| true);
        let start = Instant::now();
        let is_busy = || lock(&self.pool).peers.values().any(|peer| peer.work.is_some());
        while is_busy() && start.elapsed() < STOPPING_TIME {
            thread::sleep(LOOK_EVERY);
        }
    }
}
