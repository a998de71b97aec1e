//! Seeded mutations and properties of the readers. `QUIETUDE_FUZZ_ROUNDS` sets a longer run.

use std::io::Cursor;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use quietude::Profile;
use quietude::audio_file::riff::Layout;
use quietude::audio_file::{AudioFile, Writer};
use quietude::render::{Clip, Options, Source, denoise};
use quietude::train::ProfileMaker;
use quietude_test_support::{beeps, white_noise};

use crate::desk::{RATE, noisy};
use crate::wav::Wav;

/// Damaged copies of `seeds`. Most changes fall in the first `header_len` bytes, where the structure is.
fn mutants(seeds: &[Vec<u8>], header_len: usize) -> impl Iterator<Item = Vec<u8>> {
    const WORDS: [&[u8]; 12] = [
        &[0; 4],
        &[0xFF; 4],
        &[0xFF; 8],
        &[0xFF, 0xFF, 0xFF, 0x7F],
        &[1, 0, 0, 0],
        &[0, 0, 0x7F, 0x7F],
        b"data",
        b"fmt ",
        b"ds64",
        b"0",
        b"9",
        b"99999999999",
    ];
    let rounds = std::env::var("QUIETUDE_FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    (0..rounds).map(move |round| {
        let mut rng = fastrand::Rng::with_seed(round);
        let mut bytes = rng.choice(seeds).unwrap().clone();
        for _ in 0..rng.usize(1..4) {
            let reach = if rng.u8(..4) == 0 { bytes.len() } else { header_len.min(bytes.len()) };
            let (at, word) = (rng.usize(..=reach), rng.choice(WORDS).unwrap());
            match rng.u8(..10) {
                0 => bytes.truncate(at),
                1 => drop(bytes.splice(at..at, word.iter().copied())),
                2 => drop(bytes.drain(at..bytes.len().min(at + word.len()))),
                3..6 => bytes.iter_mut().skip(at).zip(word).for_each(|(byte, new)| *byte = *new),
                _ => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << rng.u8(..8)),
            }
        }
        bytes
    })
}

/// The file's samples, and the WAV file that is written from them.
fn copied(file: &AudioFile) -> (Vec<u64>, Vec<u8>) {
    let (mut samples, mut bytes) = (Vec::new(), Vec::new());
    file.read_interleaved(0..file.frames(), &mut samples).unwrap();
    let mut writer = Writer::wav(file, &mut bytes).unwrap();
    writer.write(&mut samples).unwrap();
    writer.finish().unwrap();
    (samples.iter().map(|sample| sample.to_bits()).collect(), bytes)
}

#[test]
fn a_damaged_wav_is_refused_or_read_within_its_bounds_and_copied_faithfully() {
    let channels = [white_noise(21, 1), white_noise(21, 2)];
    let (plain, rich) = (Wav::integer(24, RATE, &channels[..1]), Wav::float(32, RATE, &channels).extensible(32, 3));
    let mut tailed = plain.clone();
    tailed.chunks.extend([(*b"cue ", vec![1; 5]), (*b"LIST", vec![2; 8])]);
    let seeds = [
        plain.bytes(),
        plain.misstated(0),
        tailed.bytes(),
        tailed.rf64_bytes(),
        rich.rf64_bytes(),
        rich.dressed().bytes(),
    ];
    let (mut read, mut refused) = (0, 0);
    for bytes in mutants(&seeds, 120) {
        let Ok(layout @ Layout { format: Some(_), .. }) = Layout::read(&mut Cursor::new(&bytes)) else {
            refused += 1;
            continue;
        };
        assert!(layout.chunks.is_sorted_by(|a, b| a.end() + 8 <= b.start), "{bytes:?}");
        assert!(layout.chunks.iter().all(|chunk| chunk.end() <= bytes.len() as u64), "{bytes:?}");
        let (samples, copy) = copied(&AudioFile::from_stream(&bytes[..]).unwrap());
        assert!(AudioFile::from_stream(&copy[..]).is_ok_and(|copy| copied(&copy).0 == samples), "{bytes:?}");
        read += 1;
    }
    assert!(read > refused / 10 && refused > read / 10, "{read} read, {refused} refused");
}

#[test]
fn a_damaged_profile_is_refused_or_is_safe_to_use() {
    let mut maker = ProfileMaker::new();
    maker.add(&Clip { rate: RATE, channels: vec![beeps(RATE, 4 * RATE as usize, 0.3)] }).unwrap();
    let seeds = [maker.finish("alarm").unwrap().to_bytes(), Profile::default().to_bytes()];
    let header_len = 8 + usize::from(u16::from_le_bytes([seeds[0][0], seeds[0][1]]));
    let clip = Clip { rate: RATE, channels: vec![noisy(0.2, 1)] };
    let accepted = mutants(&seeds, header_len).filter_map(|bytes| Profile::from_bytes(&bytes).ok());
    let checked = accepted.enumerate().map(|(index, profile)| {
        assert!(Profile::from_bytes(&profile.to_bytes()).unwrap() == profile);
        if index % 16 == 0 {
            let options = Options { profile: profile.into(), stream: index % 32 == 0, ..Options::default() };
            assert!(denoise(&clip, &options).unwrap().channels[0].iter().all(|sample| sample.is_finite()));
        }
    });
    assert!(checked.count() > 0);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_chunks_around_any_samples_are_copied_byte_for_byte(
        others in prop::collection::vec((prop::array::uniform4(b'A'..=b'Z'), prop::collection::vec(any::<u8>(), 0..40), any::<prop::sample::Index>()), 0..6),
        audio in prop::collection::vec(any::<u8>(), 0..200),
        bits in prop::sample::select(&[8, 16, 24, 32][..]),
        channels in 1..5usize,
        is_rf64: bool,
    ) {
        let mut wav = Wav::integer(bits, RATE, &vec![Vec::new(); channels]);
        wav.chunks[1].1 = audio;
        let frames = wav.chunks[1].1.len() / (channels * usize::from(bits / 8));
        for (id, content, place) in others {
            wav.chunks.insert(place.index(wav.chunks.len() + 1), (id, content));
        }
        let bytes = if is_rf64 { wav.rf64_bytes() } else { wav.bytes() };
        let file = AudioFile::from_stream(&bytes[..]).unwrap();
        prop_assert_eq!((file.frames(), file.chunks().len()), (frames as u64, wav.chunks.len() + usize::from(is_rf64)));
        prop_assert_eq!(copied(&file).1, bytes);
    }
}
