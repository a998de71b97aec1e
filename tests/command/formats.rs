//! Every form of WAV and FLAC comes out as it went in, but for the noise.

use std::fs::File;

use flac_codec::decode::FlacSampleReader;
use flac_codec::encode::{FlacSampleWriter, Options};
use flac_codec::metadata::{Application, VorbisComment};
use quietude_test_support::{level_db, peak_difference, si_sdr_db, white_noise};

use crate::desk::{Desk, RATE, assert_says, clean, line, noisy, printed};
use crate::wav::Wav;

fn every_form(channel: &[f32]) -> Vec<(String, Vec<u8>)> {
    let channels = &[channel.to_vec()];
    let integers = [8, 16, 24, 32].map(|bits| (format!("i{bits}"), Wav::integer(bits, RATE, channels)));
    let floats = [32, 64].map(|bits| (format!("f{bits}"), Wav::float(bits, RATE, channels)));
    let forms = integers.into_iter().chain(floats).flat_map(|(name, wav)| {
        let extensible = wav.clone().extensible(wav.bits() as u16, 4).dressed();
        [(format!("{name}.WAV"), wav.dressed().bytes()), (format!("{name}_rf64.wav"), extensible.rf64_bytes())]
    });
    forms.collect()
}

#[test]
fn every_depth_is_cleaned_in_sync_and_keeps_its_chunks() {
    let desk = Desk::new();
    // An odd length makes the 8 and 24-bit audio need a pad byte.
    let (speech, input) = (&clean(2.0)[1..], &noisy(2.0, 1)[1..]);
    let forms = every_form(input);
    forms.iter().for_each(|(name, bytes)| desk.put(format!("in/{name}"), bytes));
    desk.ok("denoise in -o out");
    for (name, bytes) in forms {
        let output = desk.get(format!("out/{name}"));
        assert_eq!((output.len(), &output[..12]), (bytes.len(), &bytes[..12]), "{name}");
        let output = Wav::parse(&output);
        let gain_db = si_sdr_db(speech, &output.channel(0)) - si_sdr_db(speech, input);
        assert!(gain_db > 3.0, "{name} gained {gain_db} dB");
        assert!(output.silenced() == Wav::parse(&bytes).silenced(), "{name}");
    }
}

#[test]
fn no_reduction_gives_the_same_bytes_at_every_depth_and_length() {
    let desk = Desk::new();
    for len in [0, 1, 4001] {
        every_form(&noisy(0.5, 1)[..len]).iter().for_each(|(name, bytes)| desk.put(format!("in/{len}_{name}"), bytes));
    }
    for (folder, flags) in [("whole", "--reduction 0"), ("stream", "--reduction 0 --stream"), ("bypass", "--bypass")] {
        desk.ok(&format!("denoise in -o {folder} {flags}"));
        for name in desk.files("in") {
            assert!(desk.get(format!("{folder}/{name}")) == desk.get(format!("in/{name}")), "{folder}/{name}");
        }
    }
}

#[test]
fn the_extremes_of_length_rate_and_channels_work() {
    let desk = Desk::new();
    for (rate, channels, len) in [(RATE, 1, 0), (RATE, 2, 1), (8000, 64, 400), (11_025, 3, 999), (384_000, 1, 20_000)] {
        let input = Wav::integer(24, rate, &vec![white_noise(len, 1); channels]).extensible(24, 0);
        desk.put("in.wav", input.bytes());
        for mode in ["", "--stream"] {
            desk.ok(&format!("denoise in.wav -o out.wav --force {mode}"));
            assert!(desk.wav("out.wav").silenced() == input.clone().silenced(), "{rate} Hz, {channels} channels");
        }
    }
}

#[test]
fn lengths_left_unset_or_stale_are_mended() {
    let desk = Desk::new();
    let mut wav = Wav::integer(24, RATE, &[noisy(0.6, 1)[1..].to_vec()]).dressed();
    wav.chunks.truncate(4);
    for (size, warns) in [(0, false), (u32::MAX, false), (0x7FFF_F000, false), (3000, true), (1_000_000, true)] {
        desk.put("in.wav", wav.misstated(size));
        let text = desk.ok("denoise in.wav -o out.wav --force --reduction 0");
        assert!(desk.get("out.wav") == wav.bytes(), "size {size}");
        assert_eq!(text.contains("the header states"), warns, "{text}");
    }
    for size in [0, u64::MAX, 1 << 62] {
        let mut bytes = wav.rf64_bytes();
        bytes[28..36].copy_from_slice(&size.to_le_bytes());
        desk.put("in.wav", bytes);
        desk.ok("denoise in.wav -o out.wav --force --reduction 0");
        assert!(desk.get("out.wav") == wav.rf64_bytes(), "size {size}");
    }
}

#[test]
fn a_stale_length_that_ends_in_a_muted_moment_loses_nothing() {
    let desk = Desk::new();
    let sound = noisy(0.5, 1);
    let wav = Wav::integer(16, RATE, &[[&sound[..], &vec![0.0; 40_000], &sound].concat()]);
    desk.put("in.wav", wav.misstated(2 * sound.len() as u32));
    assert!(desk.ok("denoise in.wav -o out.wav --reduction 0").contains("the header states"));
    assert!(desk.get("out.wav") == wav.bytes());
}

/// The files are sparse, so they take no space.
#[cfg(target_os = "linux")]
#[test]
fn more_than_4_gb_under_a_riff_header_is_all_read_and_becomes_rf64() {
    use quietude::audio_file::{AudioFile, Writer};
    use quietude::render::Source;

    const AUDIO_BYTES: u64 = (1 << 32) + 600_000;
    let desk = Desk::new();
    for size in [0, u32::MAX, 0x7FFF_F000, AUDIO_BYTES as u32] {
        desk.put("in.wav", Wav::integer(16, RATE, &[Vec::new()]).misstated(size));
        File::options().write(true).open(desk.path("in.wav")).unwrap().set_len(44 + AUDIO_BYTES).unwrap();
        let (file, mut head) = (AudioFile::open(desk.path("in.wav")).unwrap(), Vec::new());
        assert_eq!(file.frames(), AUDIO_BYTES / 2, "size {size}");
        drop(Writer::wav(&file, &mut head).unwrap());
        let sizes = [head.len() as u64 - 8 + AUDIO_BYTES, AUDIO_BYTES, AUDIO_BYTES / 2].map(u64::to_le_bytes);
        assert_eq!(head[..44], [b"RF64\xFF\xFF\xFF\xFFWAVEds64\x1C\0\0\0", sizes.as_flattened()].concat());
        assert!(head.ends_with(b"data\xFF\xFF\xFF\xFF"));
    }
}

#[test]
fn a_file_cut_inside_a_frame_keeps_its_whole_frames() {
    let desk = Desk::new();
    let bytes = line(1);
    desk.put("in.wav", &bytes[..bytes.len() - 101]);
    assert_says(&desk.ok("denoise in.wav -o out.wav --reduction 0"), "the header states 0.500 s");
    assert_eq!(desk.mono("out.wav"), Wav::parse(&bytes).channel(0)[..8000 - 51]);
}

#[test]
fn litter_and_missing_pad_bytes_are_copied_and_not_taken_for_audio() {
    let desk = Desk::new();
    let mut wav = Wav::parse(&line(1));
    wav.chunks.insert(1, (*b"note", b"odd".to_vec()));
    let mut unpadded = wav.bytes();
    assert_eq!(unpadded.remove(12 + 24 + 11), 0);
    let tagged = [line(1), b"ID3".to_vec(), vec![7; 40_000]].concat();
    for bytes in [unpadded, tagged, [line(1), vec![0; 40_000]].concat(), [line(1), vec![0xEE; 77]].concat()] {
        desk.put("in.wav", &bytes);
        assert_says(&desk.ok("inspect in.wav"), "8000 frames");
        desk.ok("denoise in.wav -o out.wav --force --reduction 0");
        assert!(desk.get("out.wav") == bytes);
    }
}

#[test]
fn twenty_valid_bits_stay_twenty() {
    let desk = Desk::new();
    let coarse = noisy(0.5, 1).iter().map(|sample| (sample * 524_288.0).round() / 524_288.0).collect();
    desk.put("in.wav", Wav::integer(24, RATE, &[coarse]).extensible(20, 4).bytes());
    desk.ok("denoise in.wav -o out.wav");
    assert_ne!(desk.mono("out.wav"), desk.mono("in.wav"));
    assert!(desk.wav("out.wav").words(0).iter().all(|word| word[0] & 0xF == 0));
}

#[test]
fn integers_clip_with_a_warning_and_floats_do_not_clip() {
    let desk = Desk::new();
    // Filtering a recording that is already clipped pushes its flat tops over full scale.
    let hot = [noisy(2.0, 1).iter().map(|sample| (sample * 12.0).clamp(-1.0, 32_767.0 / 32_768.0)).collect()];
    let integer = Wav::integer(16, RATE, &hot);
    desk.put("float.wav", Wav::float(32, RATE, &[integer.channel(0)]).bytes());
    desk.put("integer.wav", integer.bytes());
    assert!(!desk.ok("denoise float.wav -o float_out.wav").contains("clipped"));
    assert_says(&desk.ok("denoise integer.wav -o integer_out.wav"), "warning: integer.wav: clipped");
    let float = desk.mono("float_out.wav");
    assert!(float.iter().any(|sample| sample.abs() > 1.0));
    let limited: Vec<_> = float.iter().map(|sample| sample.clamp(-1.0, 1.0)).collect();
    assert!(peak_difference(&limited, &desk.mono("integer_out.wav")) <= 1.0 / 32_768.0);
}

#[test]
fn nan_and_infinity_count_as_silence() {
    let desk = Desk::new();
    for (name, values) in [("bad", [f32::NAN, f32::INFINITY, f32::NEG_INFINITY]), ("zeroed", [0.0; 3])] {
        let mut samples = noisy(1.0, 1);
        samples[5000..5003].copy_from_slice(&values);
        desk.put(format!("in/{name}.wav"), Wav::float(32, RATE, &[samples]).bytes());
    }
    assert_says(&desk.ok("denoise in -o out"), "bad.wav: took 3 samples of NaN or infinity as silence");
    assert!(desk.get("out/bad.wav") == desk.get("out/zeroed.wav"));
}

#[test]
fn flac_keeps_its_tags_and_gives_the_samples_that_wav_gives() {
    let desk = Desk::new();
    let wav = Wav::integer(24, RATE, &[noisy(1.0, 1)]);
    let words = |samples: Vec<f32>| samples.iter().map(|sample| (sample * 8_388_608.0) as i32).collect::<Vec<_>>();
    let application = Application { id: 0x7269_6666, data: b"bext".to_vec() };
    let options = Options::default().tag("TITLE", "Épisode 1").tag("MOOD", "calm").application(application.clone());
    let mut writer = FlacSampleWriter::create(desk.path("in.flac"), options, RATE, 24, 1, None).unwrap();
    writer.write(&words(wav.channel(0))).unwrap();
    writer.finalize().unwrap();
    desk.put("in.wav", wav.bytes());
    desk.ok("denoise in.flac in.wav -o out");

    let mut reader = FlacSampleReader::open(desk.path("out/in.flac")).unwrap();
    assert_eq!(reader.metadata().get::<VorbisComment>().unwrap().fields, ["TITLE=Épisode 1", "MOOD=calm"]);
    assert_eq!(reader.metadata().get(), Some(&application));
    let mut samples = Vec::new();
    reader.read_to_end(&mut samples).unwrap();
    assert_eq!(samples, words(desk.mono("out/in.wav")));

    desk.ok("denoise in.flac -o converted.wav");
    assert_eq!(desk.mono("converted.wav"), desk.mono("out/in.wav"));
    assert_says(&String::from_utf8_lossy(desk.wav("converted.wav").chunk(b"LIST")), "Épisode 1");
}

#[test]
fn conversion_to_flac_says_what_it_loses_and_takes_any_length() {
    let desk = Desk::new();
    for len in [0, 1, 4097] {
        let samples = noisy(0.5, 1)[..len].to_vec();
        desk.put("in.wav", Wav::float(32, RATE, std::slice::from_ref(&samples)).dressed().bytes());
        let text = desk.ok("denoise in.wav -o out.flac --bypass --force");
        assert_says(&text, "metadata");
        assert_says(&text, "24 bits");
        desk.ok("denoise out.flac -o back.wav --bypass --force");
        assert!(peak_difference(&desk.mono("back.wav"), &samples) <= 0.5 / 8_388_608.0);
    }
}

#[test]
fn a_pipe_gives_what_a_file_gives() {
    let desk = Desk::new();
    desk.put("in.wav", line(1));
    desk.put("unset.wav", desk.wav("in.wav").misstated(u32::MAX));
    desk.ok("denoise in.wav -o out.wav");
    let mut piped = desk.command("denoise - -o -").stdin(File::open(desk.path("unset.wav")).unwrap()).output().unwrap();
    assert!(std::mem::take(&mut piped.stdout) == desk.get("out.wav"));
    printed(piped, 0, "a pipe");
    assert!(level_db(&desk.mono("out.wav")) < level_db(&desk.mono("in.wav")));
}

#[test]
fn a_bad_file_gets_one_clear_line_and_leaves_nothing() {
    let wav = |rate, channels| Wav::integer(16, rate, &vec![vec![0.0; 9]; channels]).bytes();
    let huge_chunk = [&b"RIFF\xFF\xFF\xFF\xFFWAVEbext\xF0\xFF\xFF\xFF"[..], &line(1)[12..]].concat();
    let endless = Wav { chunks: vec![(*b"JUNK", Vec::new()); 20_000] }.bytes();
    let cases = [
        (Vec::new(), "the file is empty"),
        (b"Scene 4, take 2: a plane went over.\n".repeat(50), "not an audio file"),
        (
            std::iter::repeat_with({
                let mut rng = fastrand::Rng::with_seed(1);
                move || rng.u8(..)
            })
            .take(300_000)
            .collect(),
            "not an audio file",
        ),
        (line(1)[..30].to_vec(), "damaged"),
        (b"fLaC\0\0".to_vec(), "damaged"),
        (huge_chunk, "damaged"),
        (endless, "more than 10000 chunks"),
        (wav(7999, 1), "8000 to 384000 Hz"),
        (wav(384_001, 1), "8000 to 384000 Hz"),
        (wav(RATE, 65), "1 to 64"),
    ];
    for (bytes, words) in cases {
        let desk = Desk::new();
        desk.put("in.wav", bytes);
        let text = desk.fails("denoise in.wav -o new/out.wav");
        assert!(text.starts_with("error: in.wav: ") && text.lines().count() == 1, "{text}");
        assert_says(&text, words);
        assert!(!desk.path("new").exists());
    }
    let text = Desk::new().fails("denoise absent.wav -o out.wav");
    assert!(text.starts_with("error: absent.wav: ") && text.lines().count() == 1, "{text}");
}
