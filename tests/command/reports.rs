//! What `--report` and `inspect` tell.

use std::io::Cursor;

use quietude_test_support::{beeps, level_db, mix, pink_noise};
use serde_json::Value;

use crate::desk::{Desk, RATE, assert_says, clean, line};
use crate::wav::Wav;

#[test]
fn the_report_gives_the_noise_its_reduction_and_its_period() {
    let desk = Desk::new();
    let speech = clean(10.0);
    let noise: Vec<_> = pink_noise(RATE, speech.len(), 1).iter().map(|sample| sample / 4.0).collect();
    let steady: Vec<_> = speech.iter().zip(&noise).map(|(speech, noise)| speech + noise).collect();
    desk.put("in/alarm.wav", Wav::float(32, RATE, &[mix(&steady, &beeps(RATE, speech.len(), 0.7), 0.0)]).bytes());
    desk.put("in/bad.wav", "");
    desk.put("in/steady.wav", Wav::float(32, RATE, &[steady]).bytes());
    desk.fails("denoise in -o out --reduction 12 --report report.json");

    let report: Value = serde_json::from_slice(&desk.get("report.json")).unwrap();
    let [alarm, bad, steady] = &report["files"].as_array().unwrap()[..] else { panic!("{report}") };
    let near =
        |value: &Value, expected: f32, within: f64| (value.as_f64().unwrap() - f64::from(expected)).abs() < within;
    assert!(near(&alarm["periods_s"][0], 0.7, 0.01), "{alarm}");
    assert!(!alarm["risky_moments_s"].as_array().unwrap().is_empty(), "{alarm}");
    assert!(bad["status"] == "failed" && bad["error"] == "the file is empty", "{bad}");
    assert!(steady["status"] == "done" && steady["duration_s"] == 10.0, "{steady}");
    assert!(near(&steady["noise_dbfs"], level_db(&noise), 3.5) && near(&steady["reduction_db"], 12.0, 2.0), "{steady}");
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let desk = Desk::new();
    let names = ["+1.wav", "=SUM(1,2).wav", "@home.wav", "prise 2, forêt 森.wav"];
    names.iter().for_each(|name| desk.put(name, line(1)));
    for report in ["report.csv", "report.json"] {
        assert!(
            desk.command(&format!("denoise -o out --force --bypass --quiet --report {report}"))
                .args(names)
                .status()
                .unwrap()
                .success()
        );
    }
    let csv = desk.get("report.csv");
    assert!(csv.starts_with("\u{feff}input,output,status,".as_bytes()));
    let cells: Vec<_> = csv::Reader::from_reader(&csv[..]).records().map(|row| row.unwrap()[0].to_owned()).collect();
    assert_eq!(cells, ["'+1.wav", "'=SUM(1,2).wav", "'@home.wav", names[3]]);

    let json: Value = serde_json::from_slice(&desk.get("report.json")).unwrap();
    assert_eq!(json["files"].as_array().unwrap().iter().map(|row| &row["input"]).collect::<Vec<_>>(), names);
    let mut columns: Vec<_> = csv::Reader::from_reader(&csv[..]).headers().unwrap().iter().map(String::from).collect();
    let mut keys: Vec<_> = json["files"][0].as_object().unwrap().keys().cloned().collect();
    columns.sort();
    keys.sort();
    assert_eq!(columns, keys);
}

#[test]
fn inspect_describes_each_file_and_names_a_bad_one() {
    let desk = Desk::new();
    desk.put("a.wav", Wav::integer(24, 48_000, &vec![vec![0.0; 12_000]; 2]).dressed().bytes());
    let text = desk.fails("inspect absent.wav a.wav");
    for words in
        ["BWF, 48000 Hz, 2 channels, 24-bit integer", "0.250 s, 12000 frames", "bext, 603 bytes", "error: absent.wav"]
    {
        assert_says(&text, words);
    }
}

#[test]
fn inspect_draws_less_noise_after_than_before() {
    let desk = Desk::with_take();
    desk.ok("inspect in.wav --png alone.png --reduction max");
    desk.ok("denoise in.wav -o out.wav --reduction max");
    desk.ok("inspect in.wav out.wav --png pair.png");
    assert!(desk.get("alone.png") == desk.get("pair.png"));
    assert_says(&desk.fails("inspect in.wav --png pair.png"), "--force");

    let mut reader = png::Decoder::new(Cursor::new(desk.get("pair.png"))).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let (before, after) = pixels.split_at(pixels.len() / 2);
    let light = |pixels: &[u8]| pixels.iter().map(|&value| f64::from(value)).sum::<f64>();
    assert!(light(after) < 0.8 * light(before));

    desk.put("empty.wav", Wav::integer(16, RATE, &[Vec::new()]).bytes());
    desk.ok("inspect empty.wav --png empty.png");
}
