//! The command on short, many and long files, and making models. Starting the process is counted.

use std::fmt::Write as _;
use std::fs;

use anyhow::Result;
use quietude_test_support::{beeps, full_band_speech, hum, pink_noise, speech};

use crate::Bench;
use crate::command::{self, MODES, denoise};
use crate::machine::{cores, least};
use crate::material::{RATE, scene, write};
use crate::table::Target;

/// Longer files repeat a scene of this length, which is far above the longest period that is learnt.
const LOOP_S: usize = 59;
const LINES: usize = 400;
const LINE_S: f64 = 2.0;
const HOUR_S: f64 = 3600.0;

pub fn short(bench: &Bench) -> Result<()> {
    let (table, samples) = (&bench.table, scene(RATE, LOOP_S));
    let [second, lines, joined] = ["second.wav", "lines", "joined.wav"].map(|name| bench.path(name));
    write(&second, &samples, 0.0, 1.0)?;
    write(&joined, &samples, 0.0, LINES as f64 * LINE_S)?;
    fs::create_dir(&lines)?;
    for line in 0..LINES {
        write(&lines.join(format!("{line}.wav")), &samples, line as f64 * LINE_S, LINE_S)?;
    }

    table.heading("Files, by the clock");
    for (name, mode) in MODES {
        let times_ms =
            table.each(|method| least(|| Ok(1e3 * denoise(bench, &second, method, mode, cores())?.wall_s)))?;
        table.row(&format!("ms for a file of 1 s, {name}"), times_ms, Target::None);
    }
    let whole = |input, jobs| denoise(bench, input, table.methods[0], &[], jobs);
    let (alone, paired, many) = (whole(&joined, 1)?, whole(&joined, 2)?, whole(&lines, 2)?);
    table.row("Seconds for a whole file of 800 s, two jobs", [paired.wall_s], Target::None);
    table.row("One job over two jobs", [alone.wall_s / paired.wall_s], Target::AtLeast(1.8));
    table.row("400 files of 2 s over that one file", [many.wall_s / paired.wall_s], Target::AtMost(1.5));
    table.row("The same in CPU time", [many.cpu_s / paired.cpu_s], Target::None);
    for (name, input) in [("1 s", &second), ("800 s", &joined), ("400 files of 2 s", &lines)] {
        let cost = command::run(bench, "learn", input, "scene.quietude", &[])?;
        table.single(&format!("ms to `learn` from {name}"), 1e3 * cost.wall_s, Target::None);
    }
    Ok(())
}

pub fn hour(bench: &Bench) -> Result<()> {
    let (table, file) = (&bench.table, bench.path("hour.wav"));
    write(&file, &scene(RATE, LOOP_S), 0.0, HOUR_S)?;
    table.heading("A file of one hour");
    for (name, mode) in MODES {
        let cost = denoise(bench, &file, table.methods[0], mode, cores())?;
        table.row(&format!("Seconds by the clock, {name}"), [cost.wall_s], Target::None);
        table.row(&format!("CPU ms for each second of audio, {name}"), [1e3 * cost.cpu_s / HOUR_S], Target::None);
        table.row(&format!("Peak MB, {name}"), [cost.peak_mb], Target::None);
    }
    Ok(fs::remove_file(file)?)
}

pub fn train(bench: &Bench) -> Result<()> {
    let (corpus, length) = (bench.path("corpus"), 20 * RATE as usize);
    let mut index = String::from("path\tkind\tsex\n");
    // A noise's name chooses its dictionary. The voices' labels only have to fill both speech dictionaries.
    for (path, kind, sex, samples) in [
        ("speech/sentences.wav", "speech", "M", speech(RATE)),
        ("speech/words.wav", "speech", "F", full_band_speech(RATE)),
        ("noise/hiss.wav", "noise", "", pink_noise(RATE, length, 1)),
        ("noise/hum.wav", "noise", "", hum(RATE, length, 50.0)),
        ("noise/alarm.wav", "noise", "", beeps(RATE, length, 0.9)),
    ] {
        fs::create_dir_all(corpus.join(kind))?;
        write(&corpus.join(path), &samples, 0.0, 20.0)?;
        writeln!(index, "{path}\t{kind}\t{sex}")?;
    }
    fs::write(corpus.join("index.tsv"), index)?;

    bench.table.heading("`train` on five recordings of 20 s");
    let cost = command::run(bench, "train", &corpus, "models", &[])?;
    for (name, value) in [("Seconds by the clock", cost.wall_s), ("CPU seconds", cost.cpu_s), ("Peak MB", cost.peak_mb)]
    {
        bench.table.single(name, value, Target::None);
    }
    Ok(())
}
