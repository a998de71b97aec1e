//! The hidden list, in an output folder, of what was written there and from what. It is what `--resume` trusts.
//!
//! Each line is JSON, and holds a hash of the program, the settings, the input's content and the output's content.
//! Nothing rests on names or dates, so a change to any of the four is seen. Any thread; it allocates.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::report::Findings;
use super::stream::blame;

pub const FILE_NAME: &str = ".quietude-journal";
const VERSION: u32 = 1;

/// A hash of some content.
pub type Digest = u128;

/// One digest that stands for several.
pub fn combine(digests: &[Digest]) -> Digest {
    digest_of_bytes(&digests.iter().flat_map(|digest| digest.to_le_bytes()).collect::<Vec<_>>())
}

pub fn digest_of_bytes(bytes: &[u8]) -> Digest {
    xxh3_128(bytes)
}

pub fn digest_of_file(mut file: &File) -> io::Result<Digest> {
    file.rewind()?;
    let (mut hasher, mut buffer) = (Xxh3::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.digest128()),
            len => hasher.update(&buffer[..len]),
        }
    }
}

/// `None` unless it is a plain file that can be read.
pub fn digest_of_path(path: &Path) -> Option<Digest> {
    path.is_file().then(|| digest_of_file(&File::open(path).ok()?).ok())?
}

/// Tells this build from others, also of the same version, whose results may differ.
pub fn digest_of_program() -> Digest {
    let stamp =
        std::env::current_exe().and_then(fs::metadata).ok().map(|program| (program.len(), program.modified().ok()));
    digest_of_bytes(format!("{} {stamp:?}", env!("CARGO_PKG_VERSION")).as_bytes())
}

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    key: String,
    findings: Findings,
}

pub struct Journal {
    folder: PathBuf,
    known: HashMap<Digest, Findings>,
    turn: Mutex<()>,
}

impl Journal {
    /// Nothing is written until there is something to record.
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), known: HashMap::new(), turn: Mutex::new(()) }
    }

    /// Reads what earlier runs recorded. A line that cannot be read only means that its file is not trusted.
    pub fn load(&mut self) {
        let file = File::open(self.folder.join(FILE_NAME));
        let lines = file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
        let lines =
            lines.filter_map(|line| serde_json::from_slice::<Line>(&line).ok()).filter(|line| line.version == VERSION);
        self.known =
            lines.filter_map(|line| Some((Digest::from_str_radix(&line.key, 16).ok()?, line.findings))).collect();
    }

    /// What was found in making `path` from `origin`, if that is what it now holds.
    pub fn vouch(&self, origin: Digest, path: &Path) -> Option<&Findings> {
        self.known.get(&combine(&[origin, digest_of_path(path)?]))
    }

    /// Call it before the output gets its name, so that no finished file goes unrecorded.
    pub fn record(&self, origin: Digest, content: Digest, findings: &Findings) -> Result<()> {
        let line =
            Line { version: VERSION, key: format!("{:032x}", combine(&[origin, content])), findings: findings.clone() };
        // The break comes first, so that a line cut short by a kill does not spoil the next.
        let text = format!("\n{}", serde_json::to_string(&line)?);
        self.append(&text)
    }

    /// Makes the folder and the journal if need be.
    pub fn append(&self, text: &str) -> Result<()> {
        let path = self.folder.join(FILE_NAME);
        let _turn = self.turn.lock();
        let file =
            fs::create_dir_all(&self.folder).and_then(|()| File::options().create(true).append(true).open(&path));
        Ok(file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(blame(path.display()))?)
    }
}
