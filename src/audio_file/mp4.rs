//! Finds which part of an MP4 track is meant to be heard. Symphonia ignores that, which would leave AAC late by its
//! encoder's delay. It runs on the caller's thread and reads only a few headers (ISO/IEC 14496-12, 8.6.6).

use std::fs::File;
use std::ops::Range;

use symphonia::core::formats::Track;
use symphonia::core::meta::Tag;

use super::{Error, big_endian, read_up_to};

/// The decoded frames that are to be heard, if the file says.
pub(super) fn presented_frames(
    file: &mut File,
    track: &Track,
    tags: &[Tag],
    rate: u32,
    notes: &mut Vec<String>,
) -> Result<Option<Range<u64>>, Error> {
    let gapless = tags.iter().find(|tag| tag.raw.key.ends_with("iTunSMPB"));
    let gapless = gapless.and_then(|tag| gapless_frames(&tag.raw.value.to_string()));
    let edited = edited_frames(file, track.id, rate, notes)?.map(|edit| match track.num_frames {
        // An edit's length is often in whole milliseconds, while the track's is exact.
        Some(end) if end > edit.start && end.abs_diff(edit.end) <= u64::from(rate / 500) => edit.start..end,
        // Fragmented files do not know their length.
        _ if edit.is_empty() => edit.start..u64::MAX,
        _ => edit,
    });
    // Apple's files may have both, and then the tag is exact while the edit may start at 0.
    Ok(edited.clone().filter(|edit| edit.start > 0).or(gapless).or(edited))
}

/// The frames that the track's edit list presents, if it has one.
fn edited_frames(
    file: &mut File,
    track_id: u32,
    rate: u32,
    notes: &mut Vec<String>,
) -> Result<Option<Range<u64>>, Error> {
    let whole = 0..file.metadata()?.len();
    let Some(movie) = children(file, whole, b"moov")?.pop() else { return Ok(None) };
    for track in children(file, movie.clone(), b"trak")? {
        if field_after_dates(file, track.clone(), &[b"tkhd"])? != Some(track_id.into()) {
            continue;
        }
        let movie_scale = field_after_dates(file, movie, &[b"mvhd"])?;
        let media_scale = field_after_dates(file, track.clone(), &[b"mdia", b"mdhd"])?;
        let list = content(file, track, &[b"edts", b"elst"])?;
        let (Some(movie_scale @ 1..), Some(media_scale @ 1..), Some(entries)) =
            (movie_scale, media_scale, list.get(8..))
        else {
            return Ok(None);
        };
        let width = if list[0] == 1 { 8 } else { 4 };
        // An edit that starts at -1 is a gap before the track, not a part of it.
        let (entries, is_gap) = (entries.chunks_exact(2 * width + 4), |edit: &&[u8]| edit[width] & 0x80 != 0);
        let gap_ticks: f64 = entries.clone().take_while(is_gap).map(|edit| big_endian(&edit[..width]) as f64).sum();
        if gap_ticks > 0.0 {
            let gap_s = gap_ticks / movie_scale as f64;
            notes.push(format!("its audio starts {gap_s:.3} s after the picture, so place the result there"));
        }
        let mut edits = entries.filter(|edit| !is_gap(edit));
        let Some(edit) = edits.next() else { return Ok(None) };
        if edits.next().is_some() {
            return Err(Error::Unsupported("an MP4 track cut together from several edits".into()));
        }
        let frames =
            |ticks: &[u8], scale: u64| (big_endian(ticks) as f64 * f64::from(rate) / scale as f64).round() as u64;
        let (len, start) = (frames(&edit[..width], movie_scale), frames(&edit[width..2 * width], media_scale));
        return Ok(Some(start..start.saturating_add(len)));
    }
    Ok(None)
}

/// The frames that Apple's `iTunSMPB` tag presents: its fields are hexadecimal, and give delay, padding and length.
fn gapless_frames(tag: &str) -> Option<Range<u64>> {
    let field = |index| u64::from_str_radix(tag.split_whitespace().nth(index)?, 16).ok();
    let (delay, len) = (field(1)?, field(3).filter(|&len| len > 0)?);
    Some(delay..delay.checked_add(len)?)
}

/// The contents of the boxes called `name` that lie directly in `parent`.
fn children(file: &mut File, parent: Range<u64>, name: &[u8; 4]) -> Result<Vec<Range<u64>>, Error> {
    let (mut found, mut at) = (Vec::new(), parent.start);
    while parent.end - at >= 8 {
        let header = read_up_to(file, at, 16)?;
        let (header_len, len) = match (header.get(..4).map(big_endian), header.get(8..16)) {
            (Some(0), _) => (8, parent.end - at),
            (Some(1), Some(large)) => (16, big_endian(large)),
            (len, _) => (8, len.unwrap_or(0)),
        };
        if !(header_len..=parent.end - at).contains(&len) {
            break;
        }
        if header.get(4..8) == Some(name) {
            found.push(at + header_len..at + len);
        }
        at += len;
    }
    Ok(found)
}

/// The start of the box at the end of `path`; empty if there is none.
fn content(file: &mut File, mut parent: Range<u64>, path: &[&[u8; 4]]) -> Result<Vec<u8>, Error> {
    for name in path {
        parent = children(file, parent, name)?.pop().unwrap_or(0..0);
    }
    Ok(read_up_to(file, parent.start, (parent.end - parent.start).min(1024))?)
}

/// The track's id in `tkhd`, or the ticks per second in `mvhd` and `mdhd`.
fn field_after_dates(file: &mut File, parent: Range<u64>, path: &[&[u8; 4]]) -> Result<Option<u64>, Error> {
    let bytes = content(file, parent, path)?;
    let at = if bytes.first() == Some(&1) { 20 } else { 12 };
    Ok(bytes.get(at..at + 4).map(big_endian))
}
