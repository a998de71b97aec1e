//! Folders as users have them, and runs that are repeated.

use std::fs;

use crate::desk::{Desk, assert_says, line};

const JOURNAL: &str = ".quietude-journal";

fn with_lines() -> Desk {
    let desk = Desk::new();
    for (seed, name) in ["a.wav", "deep/er/b.WAV", "deep/c.wav"].into_iter().enumerate() {
        desk.put(format!("in/{name}"), line(seed as u64));
    }
    desk
}

fn contents(desk: &Desk, folder: &str) -> Vec<Vec<u8>> {
    desk.files(folder).iter().filter(|name| *name != JOURNAL).map(|name| desk.get(format!("{folder}/{name}"))).collect()
}

#[test]
fn a_folder_is_mirrored_without_its_clutter() {
    let desk = with_lines();
    for name in ["._a.wav", ".DS_Store", "notes.txt", "a.wav.asd", ".git/x.wav", "__MACOSX/._b.wav"] {
        desk.put(format!("in/{name}"), "not audio");
    }
    assert_says(&desk.ok("denoise in -o out --removed noise"), "left out 2 files");
    assert_eq!(desk.files("out"), [JOURNAL, "a.wav", "deep/c.wav", "deep/er/b.WAV"]);
    assert_eq!(desk.files("noise"), desk.files("out")[1..]);
    desk.ok("denoise in/deep/c.wav -o alone");
    assert!(desk.get("alone/c.wav") == desk.get("out/deep/c.wav"));
    desk.ok("denoise in -o serial --jobs 1");
    assert!(contents(&desk, "serial") == contents(&desk, "out"));
}

#[test]
fn a_bad_file_is_named_and_the_rest_go_on() {
    let desk = with_lines();
    desk.put("in/b.wav", "not audio");
    let text = desk.fails("denoise in absent.wav -o out");
    for words in ["b.wav: not an audio file", "error: absent.wav", "Denoised 3 files, 2 failed"] {
        assert_says(&text, words);
    }
    assert_eq!(desk.files("out").len(), 4);
}

#[test]
fn a_dry_run_lists_and_writes_nothing() {
    let desk = with_lines();
    let text = desk.ok("denoise in -o out --dry-run --report report.csv");
    assert_eq!(text.lines().filter(|line| line.starts_with("write out")).count(), 3, "{text}");
    assert_eq!(desk.files("").len(), 3);
    assert!(!desk.path("out").exists());
    assert_says(&desk.fails("denoise absent.wav -o out --dry-run"), "absent.wav");
}

#[test]
fn mistaken_places_are_refused_before_any_work() {
    let desk = with_lines();
    desk.put("in/deep/c.mp3", "any");
    desk.put("empty/notes.txt", "any");
    let before = desk.files("");
    let cases = [
        ("in -o out", "would both be written to"),
        ("in/a.wav -o x.wav --removed ./x.wav", "would both be written to"),
        ("in -o out.wav", "need an output folder"),
        ("in -o -", "one input file"),
        ("empty -o out", "holds no audio"),
        ("in/a.wav -o empty/notes.txt --force", "not a folder"),
        ("in/a.wav -o x.wav --report report.xlsx", ".csv or .json"),
        ("in/a.wav -o x.wav --resume", "needs a folder"),
    ];
    for (arguments, words) in cases {
        assert_says(&desk.fails(&format!("denoise {arguments}")), words);
    }
    assert_eq!(desk.files(""), before);
}

#[test]
fn a_second_run_needs_force_or_resume() {
    let desk = with_lines();
    desk.ok("denoise in -o out");
    let first = contents(&desk, "out");
    assert_says(&desk.fails("denoise in -o out --reduction 6"), "and 2 other files would be overwritten");
    assert!(contents(&desk, "out") == first);
    desk.ok("denoise in -o out --reduction 6 --force");
    assert!(contents(&desk, "out").iter().zip(&first).all(|(second, first)| second != first));
}

#[test]
fn resuming_does_only_what_is_missing_and_reports_on_all() {
    let desk = with_lines();
    desk.ok("denoise in -o out --report report.csv");
    let (whole, report) = (contents(&desk, "out"), String::from_utf8(desk.get("report.csv")).unwrap());
    fs::remove_file(desk.path("out/a.wav")).unwrap();
    desk.put(
        format!("out/{JOURNAL}"),
        [desk.get(format!("out/{JOURNAL}")), b"\n{\"version\":1,\"ke".to_vec()].concat(),
    );
    assert_says(&desk.ok("denoise in -o out --report report.csv --resume"), "Denoised 1 file, 2 kept");
    assert!(contents(&desk, "out") == whole);
    assert_eq!(String::from_utf8(desk.get("report.csv")).unwrap().replace("\"kept\"", "\"done\""), report);
    assert_says(&desk.ok("denoise in -o out --resume --removed noise"), "Denoised 3 files");
}

#[test]
fn resuming_never_keeps_a_stale_result() {
    let desk = with_lines();
    desk.ok("denoise in -o out");
    for flags in ["--reduction 6", "--stream", "--listen removed", "--shared-profile"] {
        assert_says(&desk.fails(&format!("denoise in -o out --resume {flags}")), "2 other files did not come from");
    }
    // A new take of the same size and date, and then an output that someone has edited.
    for name in ["in/a.wav", "out/a.wav"] {
        let date = fs::metadata(desk.path(name)).unwrap().modified().unwrap();
        desk.put(name, line(9));
        fs::File::options().write(true).open(desk.path(name)).unwrap().set_modified(date).unwrap();
        assert_says(&desk.fails("denoise in -o out --resume"), "a.wav did not come from");
        assert_says(&desk.ok("denoise in -o out --resume --force"), "Denoised 1 file, 2 kept");
    }
}

#[test]
fn an_output_folder_inside_the_input_is_not_read_back() {
    let desk = with_lines();
    for _ in 0..2 {
        assert_says(&desk.ok("denoise in -o in/clean --stems in/stems --force"), "Denoised 3 files");
    }
    desk.put("in/originals/a.wav", line(7));
    assert_says(&desk.fails("denoise in -o in/originals --force"), "holds other audio");
    assert_says(&desk.fails("denoise in -o in/clean --removed in/originals --force"), "holds other audio");
    assert!(desk.get("in/originals/a.wav") == line(7));
}

#[cfg(target_os = "linux")]
#[test]
fn links_and_strange_names_are_handled() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let desk = with_lines();
    desk.put(OsStr::from_bytes(b"in/caf\xE9.wav"), line(4));
    desk.put(format!("in/{}.wav", "n".repeat(251)), line(5));
    desk.put("in/two\nlines\x1b.wav", "");
    symlink("..", desk.path("in/deep/loop")).unwrap();
    symlink("a.wav", desk.path("in/alias.wav")).unwrap();
    symlink("nowhere", desk.path("in/broken.wav")).unwrap();
    let text = desk.fails("denoise in -o out --report report.json");
    for words in ["leads in a circle", "error: in/broken.wav", r"two\nlines\u{1b}.wav", "Denoised 6 files, 2 failed"] {
        assert_says(&text, words);
    }
    assert_eq!(desk.get(OsStr::from_bytes(b"out/caf\xE9.wav")).len(), line(4).len());
}
