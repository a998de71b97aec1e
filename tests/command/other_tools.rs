//! Files written by ffmpeg and SoX go in, and those tools read what comes out.

use quietude_test_support::{resample, si_sdr_db};

use crate::desk::{Desk, RATE, assert_says, clean};
use crate::wav::Wav;

const FFMPEG: &str = "ffmpeg -nostdin -v error -y";

/// A desk with speech in `in.wav`, of a length that fills no codec's frames.
fn with_speech() -> (Desk, Vec<f32>) {
    let (desk, speech) = (Desk::new(), resample(&clean(1.3), RATE, 48_000)[31..].to_vec());
    desk.put("in.wav", Wav::integer(24, 48_000, std::slice::from_ref(&speech)).bytes());
    (desk, speech)
}

#[test]
#[ignore = "needs ffmpeg and sox"]
fn their_wav_and_flac_files_keep_their_form_and_they_read_ours() {
    let (desk, _) = with_speech();
    desk.shell(
        &format!(
            "mkdir in; sox in.wav short.wav trim 0 0.3
            for c in u8 s16le s24le s32le f32le f64le; do {FFMPEG} -i short.wav -c pcm_$c -metadata title=Odd in/$c.wav; done
            {FFMPEG} -i short.wav -ac 6 -c pcm_s24le -rf64 always -write_bext 1 in/rf64.wav
            {FFMPEG} -i short.wav -ar 384000 in/fast.wav
            for b in 8 16 24 32; do sox short.wav -b $b -c 3 -r 44100 in/sox$b.wav; done
            for b in 32 64; do sox short.wav -e float -b $b -r 8000 in/soxf$b.wav; done
            for b in 8 16 24; do sox short.wav -b $b -c 2 --comment TITLE=Odd in/sox$b.flac; done
            {FFMPEG} -f lavfi -i color=s=16x16 -frames 1 cover.png
            {FFMPEG} -i short.wav -i cover.png -map 0 -map 1 -c:v copy -disposition:v attached_pic -ac 6 -metadata mood=calm in/art.flac"
        ),
        0,
    );
    desk.ok("denoise in -o out");
    for name in desk.files("in") {
        let describe = |folder| {
            let entries = "stream=codec_name,sample_rate,channel_layout,bits_per_raw_sample,duration_ts:format_tags";
            let decode = format!(
                "{FFMPEG} -xerror -i {folder}/{name} -vn -f s16le - | wc -c; sox -V1 {folder}/{name} -t s16 - | wc -c"
            );
            desk.shell(&format!("ffprobe -v error -show_entries {entries} {folder}/{name}; {decode}"), 0)
        };
        assert_eq!(describe("out"), describe("in"), "{name}");
        let [input, output] = ["in", "out"].map(|folder| desk.get(format!("{folder}/{name}")));
        assert!(input != output, "{name}");
        assert!(name.ends_with("flac") || Wav::parse(&input).silenced() == Wav::parse(&output).silenced(), "{name}");
    }
}

#[test]
#[ignore = "needs ffmpeg and sox"]
fn other_formats_come_out_as_wav_of_the_original_length_and_in_sync() {
    let (desk, speech) = with_speech();
    let cases = [
        ("a.aiff", "-c pcm_s16be", 16, 60.0),
        ("b.aiff", "-c pcm_s24be", 24, 120.0),
        ("c.aifc", "-c pcm_f32be", 32, 120.0),
        ("d.m4a", "-c alac", 24, 120.0),
        ("e.m4a", "-c aac -b:a 160k", 32, 20.0),
        ("f.mp3", "-b:a 192k -ac 2", 32, 20.0),
        ("g.mp3", "-q:a 2", 32, 20.0),
        ("h.ogg", "-c libvorbis -q:a 8", 32, 20.0),
        ("i.opus", "-c libopus -b:a 128k", 32, 20.0),
        ("j.opus", "-c libopus -b:a 16k -application voip", 32, 5.0),
        ("k.oga", "-c flac", 24, 120.0),
        ("l.wav", "-c pcm_mulaw", 16, 30.0),
        ("m.mp4", "-c libopus -b:a 128k -strict experimental", 32, 20.0),
    ];
    for (name, flags, bits, least_db) in cases {
        desk.shell(
            &format!(
                "{FFMPEG} -i in.wav {flags} -metadata title=Forêt {name}; $Q denoise {name} -o out.wav -f --bypass"
            ),
            0,
        );
        let output = desk.wav("out.wav");
        assert_eq!((output.bits(), output.channel(0).len()), (bits, speech.len()), "{name}");
        let [early, on_time, late] =
            [0, 1, 2].map(|lag| si_sdr_db(&speech[1..60_001], &output.channel(0)[lag..][..60_000]));
        assert!(
            on_time > least_db && (least_db < 10.0 || on_time > early.max(late)),
            "{name}: {early}, {on_time}, {late} dB"
        );
        let tags = desk.shell("sox out.wav -n; ffprobe -v error -show_entries format_tags out.wav", 0);
        assert!(name.contains(".aif") || tags.contains("title=Forêt"), "{name}: {tags}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn surround_channels_keep_their_places() {
    let (desk, speech) = with_speech();
    for (name, codec) in [("a.opus", "libopus"), ("a.ogg", "libvorbis")] {
        desk.shell(
            &format!(
                "{FFMPEG} -i in.wav -af 'pan=5.1|FC=c0' -c {codec} {name}; $Q denoise {name} -o out.wav -f --bypass"
            ),
            0,
        );
        assert!(si_sdr_db(&speech, &desk.wav("out.wav").channel(2)) > 10.0, "{name}");
        assert_says(&desk.shell("ffprobe -v error -show_entries stream=channel_layout out.wav", 0), "5.1");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn joined_and_untagged_mp3_files_lose_no_audio() {
    let (desk, speech) = with_speech();
    desk.shell(
        &format!(
            "{FFMPEG} -i in.wav a.mp3; cat a.mp3 a.mp3 > joined.mp3; {FFMPEG} -i in.wav -q:a 4 -write_xing 0 bare.mp3"
        ),
        0,
    );
    desk.ok("denoise joined.mp3 bare.mp3 -o out --bypass");
    assert!(desk.mono("out/joined.wav").len() >= 2 * speech.len() && desk.mono("out/bare.wav").len() >= speech.len());
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_hole_in_a_compressed_file_never_passes_in_silence() {
    let (desk, _) = with_speech();
    for (name, status) in [("a.opus", 1), ("a.ogg", 1), ("a.flac", 1), ("a.mp3", 0)] {
        desk.shell(&format!("{FFMPEG} -stream_loop 4 -i in.wav {name}"), 0);
        let mut bytes = desk.get(name);
        let middle = bytes.len() / 2;
        bytes[middle..middle + 2000].fill(0);
        desk.put(name, bytes);
        assert_says(&desk.shell(&format!("$Q denoise {name} -o out.wav --bypass"), status), "damaged");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_compressed_file_that_ends_early_gives_what_it_holds() {
    let (desk, speech) = with_speech();
    for name in ["a.flac", "a.ogg", "a.opus"] {
        desk.shell(&format!("{FFMPEG} -stream_loop 4 -i in.wav {name}"), 0);
        let bytes = desk.get(name);
        desk.put(name, &bytes[..bytes.len() * 2 / 3]);
        assert_says(&desk.ok(&format!("denoise {name} -o out.wav -f --bypass")), "ends early");
        assert!(si_sdr_db(&speech, &desk.mono("out.wav")[..speech.len()]) > 10.0, "{name}");
    }
    let piped = desk.shell(&format!("{FFMPEG} -i in.wav -c pcm_alaw -f wav - | $Q denoise - -o out.wav -f"), 0);
    assert!(!piped.contains("warning"), "{piped}");
}

#[test]
#[ignore = "needs ffmpeg"]
fn audio_that_starts_after_the_picture_says_when() {
    let (desk, _) = with_speech();
    desk.shell(&format!("{FFMPEG} -f lavfi -i color=s=16x16:d=2 -itsoffset 0.5 -i in.wav -c:a pcm_s24le late.mov"), 0);
    assert_says(&desk.ok("denoise late.mov -o out.wav --bypass"), "starts 0.500 s after the picture");
}

#[test]
#[ignore = "needs ffmpeg and sox"]
fn adpcm_keeps_its_length_and_its_loop() {
    let (desk, speech) = with_speech();
    desk.shell("sox in.wav -e ima-adpcm game.wav", 0);
    let mut input = desk.wav("game.wav");
    input.chunks.push((*b"smpl", vec![3; 60]));
    desk.put("game.wav", input.bytes());
    desk.ok("denoise game.wav -o out.wav --bypass");
    assert!(si_sdr_db(&speech, &desk.mono("out.wav")) > 20.0);
    assert_eq!(desk.wav("out.wav").chunk(b"smpl"), [3; 60]);
}

#[test]
#[ignore = "needs ffmpeg and sox"]
fn it_works_in_their_pipes() {
    let (desk, _) = with_speech();
    desk.ok("denoise in.wav -o direct.wav");
    let pipes = [
        format!("{FFMPEG} -i in.wav -c pcm_s24le -f wav - | $Q denoise - -o - | {FFMPEG} -i - -c pcm_s24le out.wav"),
        format!("{FFMPEG} -i in.wav -c pcm_s24le -rf64 always -f wav - | $Q denoise - -o out.wav -f"),
        format!("{FFMPEG} -i in.wav -f flac - | $Q denoise - -o out.wav -f"),
        "sox in.wav -t s24 - | sox -V1 -t s24 -r 48000 -c 1 - -t wav - | $Q denoise - -o - | sox - out.wav".into(),
        "$Q denoise <(cat in.wav) -o out.wav -f".into(),
    ];
    for pipe in pipes {
        desk.shell(&pipe, 0);
        assert!(desk.mono("out.wav") == desk.mono("direct.wav"), "{pipe}");
    }
}
