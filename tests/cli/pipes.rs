//! Pipes that stay open, or are slow.

use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use crate::sandbox::{BINARY, Ran, Sandbox, gzip, wait_until};

/// The result of a command that must end while its standard input is still open.
fn while_open(arguments: &str, bytes: &[u8]) -> Ran {
    let sandbox = Sandbox::new();
    let child = std::cell::RefCell::new(sandbox.spawn(arguments));
    let mut stdin = child.borrow_mut().stdin.take().unwrap();
    stdin.write_all(bytes).unwrap();
    wait_until(|| child.borrow_mut().try_wait().unwrap().is_some());
    Ran::wait_for(child.into_inner())
}

#[test]
fn a_fault_is_reported_when_it_arrives() {
    let late = format!("9\n1 1\n{}x\n", " ".repeat(700_000));
    let utf16: Vec<u8> = "\u{feff}9\n1 1\nx\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts =
        [b"9\n1 1\nx\n".to_vec(), gzip(&late), zstd::encode_all(late.as_bytes(), 1).unwrap(), late.into(), utf16];
    for (text, threads) in texts.iter().flat_map(|text| [(text, 1), (text, 4)]) {
        let ran = while_open(&format!("solve puppygm --threads {threads}"), text);
        assert_eq!(ran.expect(1, &["<stdin>:3:", "found \"x\""]).stdout, "Vanka\n");
    }
    while_open("solve ankgame", b"x\n").expect(1, &["1:1"]);
    while_open("solve puppygm", b"1 1 1 2 3\n").expect(1, &["at least 2 more values"]);
    while_open("validate ankgame", b"2\n2\n1\n").expect(1, &["expected a space after pile 1 of 2"]);
}

#[test]
fn a_word_may_be_cut_by_a_long_wait() {
    let sandbox = Sandbox::new();
    for (command, printed) in [("solve puppygm", "Tuzik\nVanka\n"), ("validate puppygm", "valid: 2 cases")] {
        let mut child = sandbox.spawn(command);
        for part in ["2\n1 1", "2\n", "3 5\n"] {
            child.stdin.as_ref().unwrap().write_all(part.as_bytes()).unwrap();
            std::thread::sleep(Duration::from_millis(250));
        }
        child.stdin = None;
        Ran::wait_for(child).expect(0, &[printed]);
    }
}

#[test]
fn a_fifo_is_opened_only_after_the_inputs_before_it_are_done() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", "1 1 1");
    sandbox.write("c.in", "1 3 3");
    let feed = "while [ ! -e out/a.ans ]; do sleep 0.01; done; echo 1 2 2 > b.in";
    sandbox.shell(&format!("mkfifo b.in; ({feed}) & stonemill solve puppygm a.in b.in c.in -o out --threads 1")).ok();
    assert_eq!(["a", "b", "c"].map(|name| sandbox.read(&format!("out/{name}.ans"))), ["Vanka\n", "Tuzik\n", "Vanka\n"]);
}

/// Node gives a child sockets, and leaves its own pipes non-blocking.
#[test]
fn non_blocking_streams_are_waited_for() {
    let sandbox = Sandbox::new();
    let missing: Vec<String> = (0..5000).map(|number| format!("{number:0100}")).collect();
    for (arguments, lines) in [(vec![], 1_000_000), (missing, 5000)] {
        let (mut feed, stdin) = UnixStream::pair().unwrap();
        let (mut results, stdout) = UnixStream::pair().unwrap();
        [&stdin, &stdout].iter().for_each(|end| end.set_nonblocking(true).unwrap());
        let mut command = sandbox.command(BINARY);
        command.args(["solve", "puppygm"]).args(&arguments).stderr(OwnedFd::from(stdout.try_clone().unwrap()));
        let mut child = command.stdin(OwnedFd::from(stdin)).stdout(OwnedFd::from(stdout)).spawn().unwrap();
        drop(command);
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(150));
            feed.write_all(format!("1000000\n{}", "1 2\n".repeat(1_000_000)).as_bytes())
        });
        std::thread::sleep(Duration::from_millis(400));
        let text = std::io::read_to_string(&mut results).unwrap();
        assert_eq!(text.lines().count(), lines, "{text:.300}");
        assert_eq!(child.wait().unwrap().success(), lines == 1_000_000);
    }
}
