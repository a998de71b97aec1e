//! Turns what a host reports into a timeline position that only jumps when playback does. Audio thread; no allocation.

/// Positions that come from seconds or beats are rounded, so they may be this far off without any jump.
const TOLERANCE_SAMPLES: u64 = 4;

/// Follows the transport from block to block.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Timeline {
    reported: Option<i64>,
    /// Where the next block starts if playback goes straight on.
    expected: i64,
}

impl Timeline {
    /// The position of a block of `samples`, given the host's, which is `None` unless it is playing.
    pub fn follow(&mut self, reported: Option<i64>, samples: usize) -> Option<i64> {
        let before = std::mem::replace(&mut self.reported, reported);
        let reported = reported?;
        // When automation splits a block and the host gives no tempo, every part reports the whole block's position.
        let straight_on =
            before.is_some_and(|before| before == reported || reported.abs_diff(self.expected) <= TOLERANCE_SAMPLES);
        let position = if straight_on { self.expected } else { reported };
        self.expected = position.saturating_add(samples as i64);
        Some(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn followed(reports: &[Option<i64>]) -> Vec<Option<i64>> {
        let mut timeline = Timeline::default();
        reports.iter().map(|reported| timeline.follow(*reported, 100)).collect()
    }

    #[test]
    fn rounding_and_split_blocks_are_not_jumps() {
        assert_eq!(followed(&[0, 101, 199, 199, 400].map(Some)), [0, 100, 200, 300, 400].map(Some));
    }

    #[test]
    fn loops_seeks_and_stops_come_through() {
        let reports = [Some(0), Some(100), Some(0), Some(-5000), None, Some(-5000), Some(i64::MAX)];
        assert_eq!(followed(&reports), reports);
    }
}
