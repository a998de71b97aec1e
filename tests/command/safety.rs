//! Nothing that the user has is ever lost, and no half file passes for a whole one.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::time::Duration;

use crate::desk::{Desk, RATE, assert_says, line, noisy};
use crate::wav::Wav;

#[test]
fn an_input_is_never_overwritten_even_through_a_link() {
    let desk = Desk::new();
    desk.put("in/a.wav", line(1));
    desk.shell("ln -s in/a.wav soft.wav; ln in/a.wav hard.wav; ln -s in alias; ln -s in/a.wav report.csv; ln -s in/a.wav a.png", 0);
    let attempts = [
        "denoise in/a.wav -o in/a.wav",
        "denoise in/a.wav -o in/../in/a.wav",
        "denoise in/a.wav -o soft.wav",
        "denoise soft.wav -o in/a.wav",
        "denoise in/a.wav -o hard.wav",
        "denoise in -o in",
        "denoise in -o alias",
        "denoise in -o out --removed alias",
        "denoise in -o out --report report.csv",
        "denoise - -o in/a.wav < in/a.wav",
        "denoise in/a.wav -o - >> in/a.wav",
        "inspect in/a.wav --png a.png",
    ];
    for arguments in attempts {
        assert_says(&desk.shell(&format!("$Q {arguments} --force"), 1), "inputs are never overwritten");
    }
    desk.fails("denoise in/a.wav -o new/../in/a.wav --force");
    assert!(desk.get("in/a.wav") == line(1));
}

#[test]
fn an_output_is_replaced_only_with_force_and_only_by_a_whole_file() {
    let desk = Desk::new();
    desk.put("in.wav", line(1));
    desk.put("bad.wav", "not audio");
    desk.shell("echo precious > out.wav; chmod 600 out.wav", 0);
    assert_says(&desk.fails("denoise in.wav -o out.wav"), "--force");
    desk.fails("denoise bad.wav -o out.wav --force");
    assert_eq!(desk.get("out.wav"), b"precious\n");
    desk.shell("umask 022; $Q denoise in.wav -o out.wav --force --removed new.wav", 0);
    assert_eq!(desk.get("out.wav").len(), line(1).len());
    let mode = |name| desk.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("out.wav"), mode("new.wav")), (0o600, 0o644));
}

#[test]
fn a_full_disk_leaves_nothing() {
    let desk = Desk::with_take();
    // A limit on file size makes writes fail part way, as a full disk does.
    for output in ["out.wav", "out.flac"] {
        let text = desk.shell(&format!("trap '' XFSZ; ulimit -f 20; $Q denoise in.wav -o {output} --bypass"), 1);
        assert_says(&text, &format!("cannot write {output}"));
        assert_eq!(desk.files(""), ["in.wav"]);
    }
}

/// Starts on a file that takes seconds, and returns once its output has been begun.
fn started() -> (Desk, Child) {
    let desk = Desk::new();
    desk.put("in.wav", Wav::integer(16, RATE, &[noisy(10.0, 1).repeat(30)]).bytes());
    let mut child = desk.command("denoise in.wav -o out.wav --jobs 1").spawn().unwrap();
    while desk.files("").len() == 1 {
        assert!(child.try_wait().unwrap().is_none(), "the command ended without writing");
        std::thread::sleep(Duration::from_millis(2));
    }
    (desk, child)
}

#[test]
fn ctrl_c_leaves_nothing() {
    let (desk, mut child) = started();
    desk.shell(&format!("kill -INT {}", child.id()), 0);
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(desk.files(""), ["in.wav"]);
}

#[test]
fn a_kill_leaves_only_a_hidden_file_that_the_next_run_clears() {
    let (desk, mut child) = started();
    while desk.get(&desk.files("")[0]).is_empty() {
        std::thread::sleep(Duration::from_millis(20));
    }
    desk.shell(&format!("kill -STOP {}", child.id()), 0);
    let second_run = desk.command("denoise in.wav -o out.wav").output().unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_says(&String::from_utf8_lossy(&second_run.stderr), "another run is writing it");
    assert!(!desk.path("out.wav").exists());
    desk.put("in.wav", line(1));
    desk.ok("denoise in.wav -o out.wav");
    assert_eq!(desk.files(""), ["in.wav", "out.wav"]);
}
