//! The few tags that survive a change of format, under their names in each. Any thread; it allocates.

use flac_codec::metadata::{BlockList, VorbisComment};
use symphonia::core::meta::StandardTag;

/// Each tag's name in a Vorbis comment, and in WAV's INFO list.
const NAMES: [(&str, &[u8; 4]); 8] = [
    ("TITLE", b"INAM"),
    ("ARTIST", b"IART"),
    ("ALBUM", b"IPRD"),
    ("COMMENT", b"ICMT"),
    ("COPYRIGHT", b"ICOP"),
    ("DATE", b"ICRD"),
    ("GENRE", b"IGNR"),
    ("TRACKNUMBER", b"ITRK"),
];

/// A title, an artist or the like.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    names: (&'static str, &'static [u8; 4]),
    /// Its text.
    pub value: String,
}

impl Tag {
    fn new(name: &str, value: impl ToString) -> Option<Self> {
        let names = NAMES.into_iter().find(|names| names.0.eq_ignore_ascii_case(name))?;
        Some(Self { names, value: value.to_string() })
    }

    /// Its name as a Vorbis comment, such as `TITLE`.
    pub fn name(&self) -> &'static str {
        self.names.0
    }

    pub(super) fn info_id(&self) -> &'static [u8; 4] {
        self.names.1
    }
}

pub(super) fn from_flac(blocks: &BlockList) -> Vec<Tag> {
    let fields = blocks.get::<VorbisComment>().into_iter().flat_map(|comment| &comment.fields);
    fields.filter_map(|field| field.split_once('=')).filter_map(|(name, value)| Tag::new(name, value)).collect()
}

pub(super) fn from_symphonia(tag: &StandardTag) -> Option<Tag> {
    match tag {
        StandardTag::TrackTitle(value) => Tag::new("TITLE", value),
        StandardTag::Artist(value) => Tag::new("ARTIST", value),
        StandardTag::Album(value) => Tag::new("ALBUM", value),
        StandardTag::Comment(value) => Tag::new("COMMENT", value),
        StandardTag::Copyright(value) => Tag::new("COPYRIGHT", value),
        StandardTag::RecordingDate(value) | StandardTag::ReleaseDate(value) => Tag::new("DATE", value),
        StandardTag::RecordingYear(year) | StandardTag::ReleaseYear(year) => Tag::new("DATE", year),
        StandardTag::Genre(value) => Tag::new("GENRE", value),
        StandardTag::TrackNumber(number) => Tag::new("TRACKNUMBER", number),
        _ => None,
    }
}
