//! The system calls that go to the broker, and the seccomp filter that sends them there. All others pass freely.

use nix::errno::Errno;
use nix::libc::{self, c_long};
use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{BackendError, BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule, sock_filter};

/// `fchmodat2`. From here on, calls are newer than the table below. C libraries do without them where they get
/// `ENOSYS`, and one of them could change a file. All calls of the x32 ABI have higher numbers too.
const FIRST_UNKNOWN: u32 = 452;

/// Which arguments of a call name a file. Each is counted from 0.
#[derive(Debug, Clone, Copy)]
pub struct Target {
    /// The descriptor that a relative path starts from. With no path, it is the file itself.
    pub descriptor: Option<usize>,
    pub path: Option<usize>,
}

#[derive(Debug, Clone, Copy)]
pub enum Call {
    /// Opens a file, with its flags in this argument. Landlock decides this kind and the next two, and the broker only
    /// records refusals.
    Open(Target, Option<usize>),
    Create(Target),
    Remove(Target),
    /// The broker does these itself if the file is within the roots. The new value follows the target.
    Change(Target, Attribute),
    /// Its first argument is a process or a thread, or else a group as `kill` has it.
    Signal,
    Socket,
    Refused(Errno),
}

#[derive(Debug, Clone, Copy)]
pub enum Attribute {
    Mode,
    Owner,
    /// As `utimensat` takes them.
    Times,
    Length,
}

/// The conditions of which any one sends a call to the broker. With none, it always goes there.
type Rules = Vec<Vec<(u8, seccompiler::SeccompCmpArgLen, seccompiler::SeccompCmpOp, u64)>>;

fn opens_to_write(flags: u8) -> Rules {
    let has = |flag: i32| vec![(flags, Dword, MaskedEq(flag as u64), flag as u64)];
    [libc::O_WRONLY, libc::O_RDWR, libc::O_CREAT, libc::O_TRUNC].map(has).into()
}

pub fn table(has_signals: bool) -> Vec<(c_long, Call, Rules)> {
    use Attribute::{Length, Mode, Owner, Times};
    use Call::{Change, Create, Open, Refused, Remove, Signal, Socket};
    let path = |path: usize| Target { descriptor: None, path: Some(path) };
    let at = |descriptor: usize| Target { descriptor: Some(descriptor), path: Some(descriptor + 1) };
    let open_file = Target { descriptor: Some(0), path: None };
    let all =
        |numbers: &[c_long], call: Call| Vec::from_iter(numbers.iter().map(|&number| (number, call, Rules::new())));

    // Other `ioctl` requests could set a file's flags, or type on the user's terminal.
    let terminal = [libc::TCGETS, libc::TCGETS2, libc::TIOCGWINSZ, libc::TIOCGPGRP];
    let harmless = terminal.into_iter().chain([libc::FIONREAD, libc::FIONBIO, libc::FIOCLEX, libc::FIONCLEX]);
    let other_request = harmless.map(|request| (1, Dword, Ne, u64::from(request as u32))).collect();
    // A pair of datagram sockets could send to any socket that has a name. `SOCK_RAW` gives such a pair too.
    let datagrams = [libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| vec![(1, Dword, MaskedEq(0xf), kind as u64)]).into();

    let mut table = vec![
        (libc::SYS_openat, Open(at(0), Some(2)), opens_to_write(2)),
        (libc::SYS_ioctl, Refused(Errno::ENOTTY), vec![other_request]),
        (libc::SYS_socketpair, Refused(Errno::EACCES), datagrams),
        // Only `fallocate` with no flags respects the limit on a file's size.
        (libc::SYS_fallocate, Refused(Errno::EOPNOTSUPP), vec![vec![(1, Dword, Ne, 0)]]),
        // Lowering another process's limits can end it.
        (libc::SYS_prlimit64, Refused(Errno::EPERM), vec![vec![(0, Dword, Ne, 0), (2, Qword, Ne, 0)]]),
    ];
    table.extend(all(&[libc::SYS_socket], Socket));
    table.extend(all(&[libc::SYS_mkdirat, libc::SYS_mknodat], Create(at(0))));
    table.extend(all(&[libc::SYS_symlinkat], Create(at(1))));
    table.extend(all(&[libc::SYS_linkat], Create(at(2))));
    table.extend(all(&[libc::SYS_unlinkat], Remove(at(0))));
    table.extend(all(&[libc::SYS_renameat2], Open(at(2), None)));
    table.extend(all(&[libc::SYS_fchmod], Change(open_file, Mode)));
    table.extend(all(&[libc::SYS_fchmodat], Change(at(0), Mode)));
    table.extend(all(&[libc::SYS_fchown], Change(open_file, Owner)));
    table.extend(all(&[libc::SYS_fchownat], Change(at(0), Owner)));
    table.extend(all(&[libc::SYS_utimensat], Change(at(0), Times)));
    // Landlock covers this only from Linux 6.2 on.
    table.extend(all(&[libc::SYS_truncate], Change(path(0), Length)));
    let setting = [libc::SYS_setxattr, libc::SYS_lsetxattr, libc::SYS_fsetxattr];
    let removing = [libc::SYS_removexattr, libc::SYS_lremovexattr, libc::SYS_fremovexattr];
    table.extend(all(&[setting, removing].concat(), Refused(Errno::EOPNOTSUPP)));
    // The filter cannot inspect what these two calls do, because their arguments are in memory.
    table.extend(all(&[libc::SYS_io_uring_setup, libc::SYS_openat2], Refused(Errno::ENOSYS)));
    // These reach objects that other processes share, and that outlive the run.
    let memory = [libc::SYS_shmget, libc::SYS_shmat, libc::SYS_shmctl];
    let semaphores = [libc::SYS_semget, libc::SYS_semop, libc::SYS_semtimedop, libc::SYS_semctl];
    let messages = [libc::SYS_msgget, libc::SYS_msgsnd, libc::SYS_msgrcv, libc::SYS_msgctl];
    let queues = [libc::SYS_mq_open, libc::SYS_mq_unlink];
    let keys = [libc::SYS_add_key, libc::SYS_request_key, libc::SYS_keyctl];
    table.extend(all(&[&memory[..], &semaphores, &messages, &queues, &keys].concat(), Refused(Errno::EPERM)));

    // Newer processors have only the forms that take a descriptor.
    #[cfg(target_arch = "x86_64")]
    {
        table.push((libc::SYS_open, Open(path(0), Some(1)), opens_to_write(1)));
        table.extend(all(&[libc::SYS_creat], Open(path(0), None)));
        table.extend(all(&[libc::SYS_rename], Open(path(1), None)));
        table.extend(all(&[libc::SYS_renameat], Open(at(2), None)));
        table.extend(all(&[libc::SYS_mkdir, libc::SYS_mknod], Create(path(0))));
        table.extend(all(&[libc::SYS_symlink, libc::SYS_link], Create(path(1))));
        table.extend(all(&[libc::SYS_unlink, libc::SYS_rmdir], Remove(path(0))));
        table.extend(all(&[libc::SYS_chmod], Change(path(0), Mode)));
        table.extend(all(&[libc::SYS_chown, libc::SYS_lchown], Change(path(0), Owner)));
        table.extend(all(&[libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat], Refused(Errno::EPERM)));
    }
    if has_signals {
        let sending =
            [libc::SYS_kill, libc::SYS_tkill, libc::SYS_tgkill, libc::SYS_rt_sigqueueinfo, libc::SYS_rt_tgsigqueueinfo];
        table.extend(all(&sending, Signal));
        table.extend(all(&[libc::SYS_pidfd_send_signal], Refused(Errno::ENOSYS)));
        // The owner of a descriptor gets `SIGIO`. The second command is `F_SETOWN_EX`.
        let owners = [libc::F_SETOWN, 15].map(|command| vec![(1, Dword, Eq, command as u64)]).into();
        table.push((libc::SYS_fcntl, Refused(Errno::EPERM), owners));
    }
    table
}

pub fn filter(has_signals: bool) -> Result<BpfProgram, BackendError> {
    let rule = |conditions: Vec<_>| {
        let conditions =
            conditions.into_iter().map(|(index, len, test, value)| SeccompCondition::new(index, len, test, value));
        SeccompRule::new(conditions.collect::<Result<_, _>>()?)
    };
    let (always, sometimes): (Vec<_>, Vec<_>) =
        table(has_signals).into_iter().partition(|(.., rules)| rules.is_empty());
    let rules = sometimes
        .into_iter()
        .map(|(number, _, rules)| Ok((number, rules.into_iter().map(rule).collect::<Result<_, _>>()?)));
    // seccompiler has no action that notifies a listener, so `Trace` stands in for it.
    let rules = rules.collect::<Result<_, _>>()?;
    let stand_in = SeccompAction::Trace(0);
    let listed = SeccompFilter::new(rules, SeccompAction::Allow, stand_in, std::env::consts::ARCH.try_into()?)?;
    let mut program = BpfProgram::try_from(listed)?;

    // The kernel compiles the filter for each run, and seccompiler spends five instructions on a call that has no
    // conditions. So what it would allow goes on to a list of those, with one instruction for each.
    let instruction = |code: u32, [jt, jf]: [u8; 2], k: u32| sock_filter { code: code as u16, jt, jf, k };
    let returns = |action: u32| instruction(libc::BPF_RET, [0, 0], action);
    for (to_list, own) in program.iter_mut().rev().enumerate() {
        if *own == returns(libc::SECCOMP_RET_TRACE) {
            *own = returns(libc::SECCOMP_RET_USER_NOTIF);
        } else if *own == returns(libc::SECCOMP_RET_ALLOW) {
            *own = instruction(libc::BPF_JMP | libc::BPF_JA, [0, 0], to_list as u32);
        }
    }
    program.extend([
        // The number of the call is the first word of the filter's data.
        instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, [0, 0], 0),
        instruction(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, [0, 1], FIRST_UNKNOWN),
        returns(SeccompAction::Errno(Errno::ENOSYS as u32).into()),
    ]);
    let count = u8::try_from(always.len()).expect("a jump reaches past the list");
    for ((number, ..), to_notifying) in always.into_iter().zip((1..=count).rev()) {
        program.push(instruction(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, [to_notifying, 0], number as u32));
    }
    program.extend([libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF].map(returns));
    Ok(program)
}
