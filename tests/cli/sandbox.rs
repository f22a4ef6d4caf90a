//! A temporary folder to run the binary in.

use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// `make test` names the release binary. A plain `cargo test` uses its own.
pub const BINARY: &str = match option_env!("STONEMILL_BINARY") {
    Some(path) => path,
    None => env!("CARGO_BIN_EXE_stonemill"),
};
pub const PROBLEMS: [&str; 3] = ["ankgame", "puppygm", "seqnim"];

pub const NOBODY: u32 = 65534;

pub struct Sandbox {
    folder: tempfile::TempDir,
    /// It stands in for the user's own cache and settings.
    pub home: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn wait_for(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Asserts the exit code, and that each of `phrases` was printed.
    #[track_caller]
    pub fn expect(self, code: i32, phrases: &[&str]) -> Self {
        let printed = |phrase: &&str| self.stdout.contains(phrase) || self.stderr.contains(phrase);
        assert!(
            self.code == Some(code) && phrases.iter().all(printed),
            "expected {code} and {phrases:?}, found {:.3000}",
            format!("{self:?}")
        );
        self
    }

    /// Asserts a silent success, and gives its output.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!((self.code, &self.stderr[..]), (Some(0), ""), "{:.500}", self.stdout);
        self.stdout
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), home: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in a folder, hidden ones too.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let mut names: Vec<String> = self
            .path(folder)
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// A command in this folder, with the binary on its path and all three streams piped.
    pub fn command(&self, program: &str) -> Command {
        let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("PATH", path).env("TMPDIR", self.folder.path());
        command.env("XDG_CACHE_HOME", self.home.path()).env("XDG_CONFIG_HOME", self.home.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Starts the binary, with `arguments` split as a shell would.
    pub fn spawn(&self, arguments: &str) -> Child {
        self.command(BINARY).args(shlex::split(arguments).unwrap()).spawn().unwrap()
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::wait_for(self.spawn(arguments))
    }

    pub fn pipe(&self, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
        let mut child = self.spawn(arguments);
        let input = input.as_ref().to_vec();
        let mut stdin = child.stdin.take().unwrap();
        // It may rightly stop reading.
        std::thread::spawn(move || stdin.write_all(&input));
        Ran::wait_for(child)
    }

    pub fn shell(&self, script: &str) -> Ran {
        Ran::wait_for(self.command("sh").args(["-c", script]).spawn().unwrap())
    }

    /// Runs `script` as a user whom permissions bind, who calls the binary as `./stonemill`.
    pub fn shell_without_rights(&self, script: &str) -> Ran {
        self.shell(&format!("chmod 777 . && cp -f '{BINARY}' stonemill")).ok();
        let mut command = self.command("sh");
        if self.is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        Ran::wait_for(command.args(["-c", script]).spawn().unwrap())
    }

    pub fn is_root(&self) -> bool {
        self.folder.path().metadata().unwrap().uid() == 0
    }

    /// Waits until `child` has begun a result in `folder`. On Linux that may have no name.
    pub fn wait_for_draft(&self, child: &Child, folder: &str) {
        let real = self.path(folder).canonicalize().unwrap();
        wait_until(|| {
            let open = Path::new(&format!("/proc/{}/fd", child.id())).read_dir().into_iter().flatten().flatten();
            let mut paths = open.filter_map(|descriptor| descriptor.path().read_link().ok());
            paths.any(|path| path.starts_with(&real) && !path.exists())
                || self.list(folder).iter().any(|name| name.contains("stonemill-"))
        });
    }

    pub fn signal(&self, child: &Child, signal: &str) {
        self.shell(&format!("kill -{signal} {}", child.id())).ok();
    }
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn data(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("data").join(name)).unwrap()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}
