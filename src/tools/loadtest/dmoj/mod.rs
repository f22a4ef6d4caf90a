//! DMOJ's judges connect out to a site's bridge. This stands in for that.

mod keys;
mod packet;
mod roster;

use std::io::{self, BufReader};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use humantime::format_duration;
use serde_json::json;

pub use self::keys::JudgeKeys;
use self::packet::{JudgePacket, cause};
use self::roster::{Peer, Queued, Roster};
use super::judge::{JudgeEvent, JudgeSetup, LiveJudge, Serial, no_language, only_file, quoted};
use crate::engine::counted;
use crate::host::text::printable;
use crate::host::{Failure, Monitor, Outcome, lock, note};
use crate::judge::package::Specimen;

const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
const PING_EVERY: Duration = Duration::from_secs(5);
/// A judge answers pings while it grades, so one that is silent this long has hung.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
/// A judge quits if the bridge goes while it grades, so it gets this long to stop.
const STOPPING_TIME: Duration = Duration::from_secs(3);
const LOOK_EVERY: Duration = Duration::from_millis(50);
const MOST_CONNECTIONS: usize = 256;

pub struct Bridge {
    address: SocketAddr,
    roster: Arc<Mutex<Roster>>,
}

impl Bridge {
    /// Returns once so many `judges` have connected. An `address` with no host is on loopback.
    pub fn open(
        address: &str,
        keys: JudgeKeys,
        judges: usize,
        setup: JudgeSetup,
        monitor: &dyn Monitor,
    ) -> Outcome<Self> {
        let port = address.strip_prefix(':').unwrap_or(address).parse::<u16>();
        let failed = |error| Failure::unable(format!("cannot listen on {}: {error}", printable(address)));
        let listener = port.map_or_else(|_| TcpListener::bind(address), |port| TcpListener::bind(("127.0.0.1", port)));
        let (address, listener) =
            listener.and_then(|listener| Ok((listener.local_addr()?, listener))).map_err(failed)?;

        let (peers, queue) = Default::default();
        let roster = Arc::new(Mutex::new(Roster { setup, peers, queue, deserted: None, refusal: None }));
        let (accepted, pinged) = (Arc::clone(&roster), Arc::clone(&roster));
        thread::Builder::new().spawn(move || accept(&listener, &keys, &accepted)).map_err(failed)?;
        thread::Builder::new().spawn(move || keep_watch(&pinged)).map_err(failed)?;
        let bridge = Self { address, roster };
        bridge.wait_for(judges, monitor).map(|()| bridge)
    }

    fn wait_for(&self, judges: usize, monitor: &dyn Monitor) -> Outcome {
        let (start, wanted, mut shown) = (Instant::now(), counted(judges as u64, "judge"), None);
        monitor.suspend(&mut || note(format_args!("listening on {}, for {wanted}", self.address)));
        loop {
            thread::sleep(LOOK_EVERY);
            let roster = lock(&self.roster);
            let (JudgeSetup { problem_id, patience, .. }, connected) = (&roster.setup, roster.peers.len());
            if let Some(Peer { id, problems, .. }) = roster.peers.values().find(|peer| !peer.has_problem(problem_id)) {
                let known = quoted(&Vec::from_iter(problems.iter().map(|(name, _)| &name[..])).join(" "));
                return Err(Failure::unable(format!(
                    "the judge {id} has no problem \"{}\": give it the package, or name one of [{known}] with --problem-id",
                    printable(problem_id)
                )));
            } else if connected >= judges {
                return Ok(());
            } else if start.elapsed() >= *patience {
                let (waited, address) = (format_duration(*patience), self.address);
                return Err(Failure::unable(format!("{connected} of {wanted} connected to {address} within {waited}")));
            }
            let refusal = roster.refusal.clone();
            drop(roster);
            if refusal != shown {
                monitor.suspend(&mut || refusal.iter().for_each(note));
                shown = refusal;
            }
            monitor.status(format!("{connected} of {wanted} connected"));
        }
    }

    fn queued(&self, program: &Specimen) -> Result<Queued, String> {
        let ((file, source), roster) = (only_file(program)?, lock(&self.roster));
        let executors = roster
            .setup
            .language_ids(file, |language| language.dmoj_executors)
            .into_iter()
            .map(str::to_owned)
            .collect();
        Ok(Queued { executors, source: String::from_utf8_lossy(source).into_owned() })
    }
}

fn accept(listener: &TcpListener, keys: &JudgeKeys, roster: &Mutex<Roster>) {
    let open = &AtomicUsize::new(0);
    thread::scope(|scope| {
        for (connection, stream) in listener.incoming().enumerate() {
            let Some(stream) = stream.ok().filter(|_| open.load(Ordering::Relaxed) < MOST_CONNECTIONS) else {
                thread::sleep(LOOK_EVERY);
                continue;
            };
            let served = thread::Builder::new().spawn_scoped(scope, move || {
                serve(connection, &stream, keys, roster);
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
    let (stream, executors) = (stream.try_clone()?, executors.into_keys().collect());
    Ok(Peer { id: quoted(&id), stream, problems, executors, work: None })
}

/// Hears one judge until it goes.
fn serve(connection: usize, stream: &TcpStream, keys: &JudgeKeys, roster: &Mutex<Roster>) {
    let peer = stream.peer_addr().map(|peer| peer.ip().to_string()).unwrap_or_default();
    match (shake_hands(stream, keys), &mut *lock(roster)) {
        (Ok(peer), roster) => {
            roster.peers.insert(connection, peer);
            roster.deserted = None;
            roster.dispatch();
        }
        (Err(error), roster) => {
            let refusal = format!("a connection from {peer} was refused: {}", cause(&error));
            roster.refusal = Some(refusal.clone());
            return roster.setup.reporter.tell(JudgeEvent::Note(refusal));
        }
    }
    let mut reader = BufReader::new(stream);
    loop {
        match packet::read(&mut reader) {
            Ok(envelope) => lock(roster).take(connection, envelope),
            Err(error) => return lock(roster).remove(connection, &error),
        }
    }
}

/// Pings the judges, and ends the run if all have gone and none comes back.
fn keep_watch(roster: &Mutex<Roster>) {
    let mut pinged = Instant::now();
    loop {
        thread::sleep(4 * LOOK_EVERY);
        let Roster { setup, peers, deserted, .. } = &*lock(roster);
        if deserted.is_some_and(|since| since.elapsed() >= setup.patience) {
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

    fn refusal(&self, program: &Specimen) -> Option<String> {
        let executors = match self.queued(program) {
            Ok(queued) => queued.executors,
            Err(why) => return Some(why),
        };
        let can_run = |peer: &Peer| executors.iter().any(|executor| peer.executors.contains(executor));
        (!lock(&self.roster).peers.values().any(can_run)).then(|| no_language(&program.files[0].0))
    }

    fn submit(&mut self, serial: Serial, program: &Specimen) {
        let (queued, mut roster) = (self.queued(program), lock(&self.roster));
        roster.queue.extend(queued.map(|queued| (serial, queued)));
        roster.dispatch();
    }

    fn forget(&mut self, serial: Serial) {
        let mut roster = lock(&self.roster);
        roster.queue.remove(&serial);
        roster.withdraw(|own| own == serial);
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        lock(&self.roster).queue.clear();
        lock(&self.roster).withdraw(|_| true);
        let (start, is_busy) = (Instant::now(), || lock(&self.roster).peers.values().any(|peer| peer.work.is_some()));
        while is_busy() && start.elapsed() < STOPPING_TIME {
            thread::sleep(LOOK_EVERY);
        }
    }
}
