//! A render gives the same samples every time, however the host cuts and paces it, and the same as the command.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use quietude::engine::{Remote, Settings};
use quietude_clap_host::{Change, Pass, Plugin};

use crate::studio::{
    Clip, METHODS, RATE, SECOND, assert_identical, built, built_alone, kept_profile, played, reference, render, scene,
    state_with_profile,
};

#[test]
fn unannounced_bounces_after_playing_elsewhere_are_identical_at_any_block_size() {
    let studio = built_alone();
    let mut plugin = studio.plugin(&[]);
    let mut rng = fastrand::Rng::with_seed(1);
    let input = vec![scene(RATE, 5, 1).1, scene(RATE, 5, 2).1];
    let elsewhere = vec![scene(RATE, 3, 3).1, scene(RATE, 3, 4).1];

    let parameters: Vec<_> = plugin.parameters().into_iter().filter(|parameter| parameter.automatable).collect();
    let at_start = |name: &str, plugin: &mut Plugin| {
        let text = plugin.text(name);
        plugin.change(0, name, &text)
    };
    let mut changes: Vec<_> = parameters.iter().map(|parameter| at_start(&parameter.name, &mut plugin)).collect();
    // Bypass would hide what the others do, so it only comes at the end.
    let audible: Vec<_> = parameters.iter().filter(|parameter| !parameter.bypass).collect();
    for (step, parameter) in audible.iter().cycle().take(60).enumerate() {
        let at_sample = SECOND + step * 3_000 + rng.usize(..3_000);
        changes.push(Change { at_sample, id: parameter.id, value: rng.f64() * parameter.max });
    }
    changes.push(plugin.change(5 * SECOND - 5_000, "Bypass", "On"));
    let pass = Pass { changes: &changes, ..Pass::default() };

    plugin.set_offline(true);
    let mut audio = plugin.activate(RATE, 2).unwrap();
    let announced = played(&mut audio, &input, &pass);
    plugin.deactivate(audio);

    plugin.set_offline(false);
    let mut audio = plugin.activate(RATE, 2).unwrap();
    let random: Vec<usize> = (0..100).map(|_| rng.usize(..2_000)).chain([0, 1, 16_384]).collect();
    for blocks in [&[1][..], &[32], &[441], &[481], &[8192], &random] {
        let mut clip = elsewhere.clone();
        let stop = rng.usize(SECOND..3 * SECOND);
        clip.iter_mut().for_each(|channel| channel.truncate(stop));
        audio.run(&mut clip, &Pass { position: Some(rng.i64(0..1 << 24)), ..pass });
        audio.reset();
        let bounce = played(&mut audio, &input, &Pass { blocks, ..pass });
        assert_identical(&bounce, &announced, &format!("blocks of {}", blocks[0]));
    }
    plugin.deactivate(audio);
}

#[test]
fn live_playback_equals_the_engine_with_no_model_late() {
    let studio = built_alone();
    let input = vec![scene(RATE, 3, 5).1];
    let mut plugin = studio.plugin(&[]);
    let mut audio = plugin.activate(RATE, 1).unwrap();
    let mut live = input.clone();
    let start = Instant::now();
    for block in (0..input[0].len()).step_by(480) {
        let due = start + Duration::from_secs_f64(block as f64 / f64::from(RATE));
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        audio.process(&mut live, block..block + 480, &Pass::default());
    }
    plugin.deactivate(audio);
    assert_identical(&live, &reference(&input, &Settings::DEFAULT, &Remote::default()), "live playback");
}

#[test]
fn the_plugin_equals_the_command_in_streaming_mode() {
    let studio = built();
    let input = vec![scene(44_100, 4, 6).1, scene(44_100, 4, 7).1];
    for method in METHODS {
        let flags = ["--method", &method.to_lowercase(), "--lambda", "0.37", "--reduction", "17.3"];
        let mut plugin = studio.plugin(&[("Method", method), ("Lambda", "0.37"), ("Reduction", "17.3")]);
        let rendered = render(&mut plugin, 44_100, &input, &Pass::default());
        assert_identical(&rendered, &streamed_by_command(&input, 44_100, &flags), method);
    }
}

#[test]
fn a_kept_profile_gives_the_same_samples_in_another_process() {
    let studio = built();
    let input = vec![scene(RATE, 3, 8).1];
    let profile = kept_profile(&scene(RATE, 4, 9).1).to_bytes();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("kept.quietude");
    std::fs::write(&file, &profile).unwrap();

    let mut plugin = studio.plugin(&[]);
    let without = render(&mut plugin, RATE, &input, &Pass::default());
    let state = state_with_profile(&mut plugin, &profile);
    assert!(plugin.load(&state));
    let with = render(&mut plugin, RATE, &input, &Pass::default());
    assert!(with != without);
    assert_identical(&with, &streamed_by_command(&input, RATE, &["--profile", file.to_str().unwrap()]), "the command");
}

fn streamed_by_command(input: &Clip, rate: u32, flags: &[&str]) -> Clip {
    let folder = tempfile::tempdir().unwrap();
    write_float_wav(&folder.path().join("in.wav"), input, rate);
    let mut command = Command::new(env!("CARGO_BIN_EXE_quietude"));
    command.current_dir(&folder).args(["denoise", "in.wav", "-o", "out.wav", "--stream"]).args(flags);
    let run = command.output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    read_float_wav(&folder.path().join("out.wav"))
}

fn write_float_wav(path: &Path, clip: &Clip, sample_rate: u32) {
    let channels = clip.len() as u16;
    let spec = WavSpec { channels, sample_rate, bits_per_sample: 32, sample_format: SampleFormat::Float };
    let mut file = WavWriter::create(path, spec).unwrap();
    (0..clip[0].len()).for_each(|frame| clip.iter().for_each(|channel| file.write_sample(channel[frame]).unwrap()));
    file.finalize().unwrap();
}

fn read_float_wav(path: &Path) -> Clip {
    let file = WavReader::open(path).unwrap();
    let channels = usize::from(file.spec().channels);
    let samples: Vec<f32> = file.into_samples().map(Result::unwrap).collect();
    (0..channels).map(|first| samples[first..].iter().step_by(channels).copied().collect()).collect()
}
