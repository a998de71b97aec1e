//! Messages and the progress bar, on standard error so that audio can go to standard output. Any thread; it allocates.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

pub struct Console {
    bars: MultiProgress,
    quiet: bool,
    failed: AtomicBool,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        Self { bars: MultiProgress::new(), quiet, failed: AtomicBool::new(false) }
    }

    /// A bar with the time left. It is drawn only on a terminal, and goes when it is dropped.
    pub fn bar(&self, message: &'static str, len: u64) -> ProgressBar {
        if self.quiet {
            return ProgressBar::hidden();
        }
        let style =
            ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left").expect("the template is valid");
        self.bars
            .add(ProgressBar::new(len).with_style(style).with_message(message).with_finish(ProgressFinish::AndClear))
    }

    pub fn tell(&self, message: impl Display) {
        if !self.quiet {
            self.print("", message);
        }
    }

    pub fn warn(&self, message: impl Display) {
        self.print("warning: ", message);
    }

    /// Prints the error, and makes the command end in failure.
    pub fn fail(&self, error: &anyhow::Error) {
        self.failed.store(true, Ordering::Relaxed);
        self.print("error: ", format_args!("{error:#}"));
    }

    pub fn has_failed(&self) -> bool {
        self.failed.load(Ordering::Relaxed)
    }

    fn print(&self, prefix: &str, message: impl Display) {
        let line = format!("{prefix}{}\n", printable(&message.to_string()));
        // A closed standard error is no reason to stop the work.
        let _ = self.bars.suspend(|| io::stderr().write_all(line.as_bytes()));
    }
}

/// Prints one line of a listing on standard output.
pub fn list(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable(&line.to_string()))
}

/// Escapes control characters, so that a file's name or tags cannot break a line or steer the terminal.
fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// A path as text for a message.
pub fn name(path: &Path) -> String {
    path.display().to_string()
}

/// "1 file" or "2 files".
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}
