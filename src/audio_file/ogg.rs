//! Checks that an Ogg file has no hole (RFC 3533). Symphonia steps over a damaged page without saying so, which would
//! put all that follows out of sync. It runs on the caller's thread and allocates a page's worth.

use std::fs::File;

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use super::{Error, little_endian, read_up_to};

const HEADER_BYTES: usize = 27;
const ENDS_STREAM: u8 = 4;

/// A file that is only cut short passes, and so does anything after the end of a stream.
pub(super) fn check_pages(file: &mut File) -> Result<(), Error> {
    let (mut at, mut has_ended) = (0, false);
    loop {
        let start = read_up_to(file, at, HEADER_BYTES as u64 + 255)?;
        let Some((header, rest)) = start.split_at_checked(HEADER_BYTES) else { return Ok(()) };
        let len = HEADER_BYTES + rest.iter().take(header[26].into()).map(|&len| 1 + usize::from(len)).sum::<usize>();
        let mut page = read_up_to(file, at, len as u64)?;
        if page.len() < len {
            return Ok(());
        }
        page[22..26].fill(0);
        let mut crc = Crc32::new(0);
        crc.process_buf_bytes(&page);
        if !header.starts_with(b"OggS") || u64::from(crc.crc()) != little_endian(&header[22..26]) {
            return if has_ended {
                Ok(())
            } else {
                Err(Error::Damaged(format!("its page at byte {at} cannot be read")))
            };
        }
        (at, has_ended) = (at + len as u64, header[5] & ENDS_STREAM != 0);
    }
}
