//! Profiles and dictionaries: `learn`, `train`, and the flags that use what they make.

use quietude::Profile;
use quietude_test_support::{hum, level_db, mix, si_sdr_db};

use crate::desk::{Desk, RATE, assert_says, clean, line};
use crate::wav::Wav;

fn with_profile() -> Desk {
    let desk = Desk::new();
    let (speech, noise) = (clean(10.0), hum(RATE, 10 * RATE as usize, 120.0));
    desk.put("tone.wav", Wav::float(32, RATE, std::slice::from_ref(&noise)).bytes());
    desk.put("in.wav", Wav::float(32, RATE, &[mix(&speech, &noise, level_db(&speech) - level_db(&noise))]).bytes());
    desk.ok("learn tone.wav -o fridge.quietude");
    desk
}

#[test]
fn a_learnt_profile_cleans_a_stream_from_its_start() {
    let desk = with_profile();
    assert_says(&desk.ok("inspect fridge.quietude"), "dictionary  fridge");
    let score = |flags: &str| {
        desk.ok(&format!("denoise in.wav -o out.wav --force --stream --method repeating {flags}"));
        si_sdr_db(&clean(0.5), &desk.mono("out.wav")[..RATE as usize / 2])
    };
    let (with, without) = (score("--profile fridge.quietude"), score(""));
    assert!(with > without + 1.0, "{with} dB with the profile, {without} dB without");
    assert_says(&desk.fails("learn tone.wav -o fridge.quietude"), "--force");
}

#[test]
fn a_dictionary_is_matched_and_brings_no_profile_with_it() {
    let desk = with_profile();
    let dictionaries = Profile::from_bytes(&desk.get("fridge.quietude")).unwrap().dictionaries;
    desk.put("bare.quietude", Profile { dictionaries, ..Profile::default() }.to_bytes());
    desk.ok("denoise in.wav -o a.wav --method matched --dictionary fridge.quietude --report report.csv");
    desk.ok("denoise in.wav -o b.wav --method matched --profile bare.quietude");
    assert!(desk.get("a.wav") == desk.get("b.wav"));
    assert_says(&String::from_utf8_lossy(&desk.get("report.csv")), "\"fridge\"");
}

#[test]
fn a_damaged_or_foreign_model_is_named_and_stops_the_run() {
    let desk = with_profile();
    let whole = desk.get("fridge.quietude");
    for bytes in [&whole[..whole.len() / 2], &line(1), &[]] {
        desk.put("bad.quietude", bytes);
        for arguments in ["denoise in.wav -o out.wav --profile", "denoise in.wav -o out.wav --dictionary", "inspect"] {
            let text = desk.fails(&format!("{arguments} bad.quietude"));
            assert!(text.starts_with("error: bad.quietude: ") && text.lines().count() == 1, "{text}");
        }
    }
    assert!(!desk.path("out.wav").exists());
}

#[test]
fn short_lines_gain_from_a_profile_of_their_whole_folder() {
    let desk = Desk::new();
    let speech = clean(10.0);
    let noisy = mix(&speech, &hum(RATE, speech.len(), 120.0), 0.0);
    for (index, line) in noisy.chunks(RATE as usize / 2).enumerate() {
        desk.put(format!("in/{index:02}.wav"), Wav::float(32, RATE, &[line.to_vec()]).bytes());
    }
    let score = |flags: &str| {
        desk.ok(&format!("denoise in -o out --force --method repeating --stream {flags}"));
        si_sdr_db(
            &speech,
            &desk.files("in").iter().flat_map(|name| desk.mono(&format!("out/{name}"))).collect::<Vec<_>>(),
        )
    };
    let (alone, shared) = (score(""), score("--shared-profile"));
    assert!(shared > alone + 1.0, "{shared} dB with a shared profile, {alone} dB without");
    desk.ok("learn in -o booth.quietude");
    assert_eq!(score("--profile booth.quietude"), shared);
}

#[test]
fn train_names_what_is_wrong_with_a_corpus() {
    let desk = Desk::new();
    desk.put("corpus/a.wav", line(1));
    let cases = [
        ("path,kind,sex\na.wav,speech,F\n", "separated by tabs"),
        ("path\tkind\tsex\na.wav\tmusic\t\n", "line 2: the kind must be speech or noise"),
        ("\u{feff}Sex\tPath\tKind\r\n\t\t\r\nF\tb.wav\tSpeech\r\n", "b.wav"),
        ("path\tkind\tsex\na.wav\tspeech\tF\n", "the corpus has no"),
    ];
    for (index, words) in cases {
        desk.put("corpus/index.tsv", index);
        assert_says(&desk.fails("train corpus -o models"), words);
    }
    assert_says(&desk.fails("train corpus -o corpus"), "--force");
    assert!(!desk.path("models").exists());
}
