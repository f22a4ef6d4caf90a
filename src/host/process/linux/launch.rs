//! Starting a program: its environment, the limits that the kernel enforces, and its confinement.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use nix::sys::prctl;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigSet, Signal};

use super::confine::{Broker, Confinement};
use super::tree::Tree;
use crate::host::process::run::{Rights, Run, SupervisorError};
use crate::host::secrets;

const USUAL_STACK: u64 = 8 << 20;

/// A program that is `confined` gets that folder as its `TMPDIR`.
pub fn launch(
    run: &Run,
    [stdin, stdout, stderr]: [Stdio; 3],
    confined: Option<(&Path, Confinement)>,
) -> Result<(Tree, Option<Broker>), SupervisorError> {
    let (temporary, confinement) = confined.unzip();
    let mut command = Command::new(&run.command[0]);
    command.args(&run.command[1..]).stdin(stdin).stdout(stdout).stderr(stderr);
    // A confined program starts a whole session instead.
    if confinement.is_none() {
        command.process_group(0);
    }
    if let Some(folder) = &run.folder {
        command.current_dir(folder);
    }
    set_environment(&mut command, run, temporary);

    let (mut entry, pending) = confinement.unzip();
    let bounds = run.bounds;
    let prepare = move || {
        SigSet::empty().thread_set_mask()?;
        let (_, hard) = getrlimit(Resource::RLIMIT_STACK)?;
        setrlimit(Resource::RLIMIT_STACK, bounds.stack.max(USUAL_STACK).min(hard), hard)?;
        prctl::set_pdeathsig(Signal::SIGKILL)?;
        let Some(entry) = entry.take() else { return Ok(()) };
        // Allow one extra byte, so that a program that ignores `SIGXFSZ` is still seen to be over the limit.
        let most = bounds.files.saturating_add(1).min(getrlimit(Resource::RLIMIT_FSIZE)?.0);
        setrlimit(Resource::RLIMIT_FSIZE, most, most)?;
        entry.enter()
    };
    // SAFETY: the supervisor has one thread, so no lock is held when it forks. The hook also forces a real
    // fork, whose child doesn't start with this process's peak memory.
    unsafe { command.pre_exec(prepare) };

    let tree = command.spawn().map(|child| Tree::new(child.id()));
    drop(command);
    // A child that could not be confined never tried to start the program.
    let broker = pending.map(|pending| pending.broker(temporary.unwrap_or(Path::new("")))).transpose();
    match (tree, broker) {
        (Ok(tree), Ok(broker)) => Ok((tree, broker)),
        (_, Err(Some(cause))) => Err(SupervisorError::Confining(cause)),
        (Err(error), _) => Err(SupervisorError::Starting(error.to_string())),
        (Ok(_), Err(None)) => Err(SupervisorError::Supervising("it was killed before it started".to_owned())),
    }
}

/// Puts `ours` before the user's own options in the variable `name`, so that the user's win.
fn add_options(command: &mut Command, name: &str, mut ours: OsString) {
    if !ours.is_empty() {
        ours.extend(std::env::var_os(name));
        command.env(name, ours);
    }
}

fn set_environment(command: &mut Command, run: &Run, temporary: Option<&Path>) {
    for (name, value) in std::env::vars_os() {
        if secrets::is_ours(&name) || run.rights != Rights::Own && secrets::is_secret_variable(&name, &value) {
            command.env_remove(name);
        }
    }
    command.envs(run.environment.iter().cloned());
    let mut jvm = OsString::new();
    if let Some(limit) = run.bounds.memory {
        // Runtimes size their heaps by the machine, and would not collect garbage in time. A small young
        // generation leaves room for large arrays. Only the launcher can size the stack of the main thread.
        jvm.push(format!("-Xmx{}m -XX:NewRatio=7 ", (limit >> 20).clamp(16, 1 << 20)));
        add_options(command, "JDK_JAVA_OPTIONS", format!("-Xss{JVM_STACK} ").into());
        command.env("PYPY_GC_NURSERY", std::env::var_os("PYPY_GC_NURSERY").unwrap_or("4MB".into()));
    }
    if let Some(temporary) = temporary {
        // These tools keep caches and statistics outside the scratch folder, unless they are told not to.
        command.env("TMPDIR", temporary).env("PYTHONDONTWRITEBYTECODE", "1").env("CCACHE_DISABLE", "1");
        let quote = if temporary.as_os_str().as_encoded_bytes().contains(&b'"') { "'" } else { "\"" };
        jvm.extend(["-XX:-UsePerfData -Djava.io.tmpdir=".as_ref(), quote.as_ref(), temporary.as_os_str()]);
        jvm.push(format!("{quote} "));
    }
    add_options(command, "JAVA_TOOL_OPTIONS", jvm);
    // `java Main` must find its classes although it runs in another folder.
    if let (Some(_), None, Ok(here)) = (&run.folder, std::env::var_os("CLASSPATH"), std::env::current_dir()) {
        command.envs(std::env::join_paths([Path::new("."), &here]).map(|paths| ("CLASSPATH", paths)));
    }
}

/// The stack size that DOMjudge and Kattis give the JVM.
pub const JVM_STACK: u64 = 64 << 20;
