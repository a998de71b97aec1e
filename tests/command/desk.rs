//! A temporary folder to run the command in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use quietude_test_support::{mix, pink_noise, speech};

use crate::wav::Wav;

pub const RATE: u32 = 16_000;
pub const PROGRAM: &str = env!("CARGO_BIN_EXE_quietude");

/// The first `seconds` of the recorded speech.
pub fn clean(seconds: f32) -> Vec<f32> {
    speech(RATE).into_iter().cycle().take((seconds * RATE as f32) as usize).collect()
}

/// [`clean`] with steady noise 5 dB below it.
pub fn noisy(seconds: f32, seed: u64) -> Vec<f32> {
    let speech = clean(seconds);
    mix(&speech, &pink_noise(RATE, speech.len(), seed), 5.0)
}

/// Half a second of noisy speech, as a 16-bit file.
pub fn line(seed: u64) -> Vec<u8> {
    Wav::integer(16, RATE, &[noisy(0.5, seed)]).bytes()
}

pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A desk with three seconds of noisy speech in `in.wav`, as floats.
    pub fn with_take() -> Self {
        let desk = Self::new();
        desk.put("in.wav", Wav::float(32, RATE, &[noisy(3.0, 1)]).bytes());
        desk
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn put(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    #[track_caller]
    pub fn get(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn wav(&self, name: &str) -> Wav {
        Wav::parse(&self.get(name))
    }

    #[track_caller]
    pub fn mono(&self, name: &str) -> Vec<f32> {
        self.wav(name).channel(0)
    }

    /// Every file below `folder`, hidden ones too, sorted.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let entries = walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
        let name = |path: &Path| path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
        let mut names: Vec<_> = entries.map(|entry| name(entry.path())).collect();
        names.sort();
        names
    }

    /// The command with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    /// Runs the command, which must succeed, and returns all that it printed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        printed(self.command(arguments).output().unwrap(), 0, arguments)
    }

    /// Runs the command, which must fail, and returns all that it printed.
    #[track_caller]
    pub fn fails(&self, arguments: &str) -> String {
        printed(self.command(arguments).output().unwrap(), 1, arguments)
    }

    /// Runs a shell script, in which `$Q` is the command, and returns all that it printed.
    #[cfg(unix)]
    #[track_caller]
    pub fn shell(&self, script: &str, status: i32) -> String {
        let mut bash = Command::new("bash");
        bash.args(["-e", "-o", "pipefail", "-c", script]).env("Q", PROGRAM).current_dir(self.0.path());
        printed(bash.stdin(Stdio::null()).output().unwrap(), status, script)
    }
}

#[track_caller]
pub fn printed(output: Output, status: i32, what: &str) -> String {
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(status), "{what}\n{text}");
    text
}

#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "expected {words:?} in:\n{text}");
}
