//! Confining a program, with no privileges and no namespaces, since containers and Ubuntu often forbid those.
//!
//! Landlock keeps it from changing the contents and the names of files outside its roots. What Landlock does not
//! cover, such as `chmod` and sockets, a seccomp filter hands to the [`Broker`] in the supervisor.

mod broker;
mod calls;
#[cfg(test)]
mod tests;

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, Scope,
    path_beneath_rules,
};
use nix::errno::Errno;
use nix::libc;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use rustix::thread::{CapabilitySet, CapabilitySets};
use seccompiler::sock_filter;

pub use self::broker::Broker;

/// Writing to these changes nothing.
const DEVICES: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/full"];

/// The rules for one run.
pub type Confinement = (Entry, Pending);

/// The part of a confinement that the child applies, between `fork` and `exec`.
pub struct Entry {
    rules: RulesetCreated,
    filter: Vec<sock_filter>,
    parent: UnixStream,
}

/// The part of a confinement that stays with the parent, and waits for the child's message.
pub struct Pending {
    roots: Vec<PathBuf>,
    child: UnixStream,
}

fn required() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

/// `roots` are what the program may change. Their paths are absolute, and free of links.
pub fn confinement(roots: Vec<PathBuf>) -> Result<Confinement, String> {
    with_signals_scoped(roots, required().scope(Scope::Signal).is_ok())
}

/// From Linux 6.12 on, Landlock can keep signals among the program's own processes. Before that, the broker does.
fn with_signals_scoped(roots: Vec<PathBuf>, is_scoped: bool) -> Result<Confinement, String> {
    let lacking = |_| "this kernel has no Landlock, which came with Linux 5.13".to_owned();
    let rules = required().handle_access(AccessFs::from_write(ABI::V1)).map_err(lacking)?;
    let writing = AccessFs::from_write(ABI::V3);
    let rules = rules.set_compatibility(CompatLevel::BestEffort).handle_access(writing);
    let rules = if is_scoped { rules.and_then(|rules| rules.scope(Scope::Signal)) } else { rules };
    let allowed = roots.iter().map(PathBuf::as_path).chain(DEVICES.map(Path::new));
    let rules = rules.and_then(|rules| rules.create()?.add_rules(path_beneath_rules(allowed, writing)));
    let rules = rules.map_err(|error| error.to_string())?;
    let filter = calls::filter(!is_scoped).map_err(|error| error.to_string())?;
    let (parent, child) = UnixStream::pair().map_err(|error| error.to_string())?;
    Ok((Entry { rules, filter, parent }, Pending { roots, child }))
}

impl Entry {
    /// Confines this process for good. It sends the parent the filter's listener, or else why it has none.
    pub fn enter(self) -> io::Result<()> {
        let listener = restrict(self.rules, &self.filter);
        let text = listener.as_ref().map_or_else(ToString::to_string, |_| "confined".to_owned());
        let descriptors = Vec::from_iter(listener.iter().map(AsFd::as_fd));
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        rustix::net::sendmsg(&self.parent, &[IoSlice::new(text.as_bytes())], &mut control, SendFlags::empty())?;
        listener.map(drop)
    }
}

fn restrict(rules: RulesetCreated, filter: &[sock_filter]) -> io::Result<OwnedFd> {
    // With no controlling terminal it cannot take over the user's, nor join a group of the user's processes.
    nix::unistd::setsid()?;
    // Landlock does not check a file that is open already, such as one that the user's shell passed on.
    // SAFETY: the call touches no memory, and closes nothing before `exec`.
    Errno::result(unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) })?;
    // This also keeps `exec` from granting privileges, so root does not get its capabilities back.
    rules.restrict_self().map_err(io::Error::other)?;
    // Root can still read other users' files. Landlock keeps it from writing them.
    let kept = rustix::thread::capabilities(None)?.permitted & CapabilitySet::DAC_OVERRIDE;
    let sets = CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() };
    rustix::thread::set_capabilities(None, sets)?;

    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut().cast() };
    let install = |flags: libc::c_ulong| {
        let flags = flags | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // SAFETY: the kernel only reads the program, whose instructions have its own layout.
        Errno::result(unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) })
    };
    // From Linux 5.19 on, a signal need not interrupt a call that the broker is working on.
    match install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(0)) {
        // SAFETY: the call has opened this descriptor, and nothing else owns it.
        Ok(listener) => Ok(unsafe { OwnedFd::from_raw_fd(listener as i32) }),
        Err(Errno::EBUSY) => {
            Err(io::Error::other("stonemill itself runs under a seccomp supervisor, and those do not nest"))
        }
        Err(error) => Err(io::Error::other(format!("the kernel refuses a seccomp filter ({error})"))),
    }
}

impl Pending {
    /// Call this once the child has started its program or has ended. The error says why it could not be confined,
    /// if it got as far as trying. Files with no name go to `temporary`.
    pub fn broker(self, temporary: &Path) -> Result<Broker, Option<String>> {
        let mut text = [0; 256];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
        let received = rustix::net::recvmsg(&self.child, &mut [IoSliceMut::new(&mut text)], &mut control, flags);
        let len = received.map_or(0, |received| received.bytes);
        let listener = control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
            _ => None,
        });
        let broker = listener.map(|listener| Broker::new(listener, self.roots, temporary.to_owned()));
        broker.ok_or_else(|| (len > 0).then(|| String::from_utf8_lossy(&text[..len]).into_owned()))
    }
}
