//! Shares the splits of a plan out among workers.

use std::ops::Range;

use super::Split;
use crate::error::{Error, Result};

impl Split {
    /// The share of worker `index` of `count`. Each row of `splits` is in exactly one share.
    ///
    /// The log of a log table is cut evenly. Other splits stay whole and are dealt out in turn, so
    /// a primary-key table has rows for at most as many workers as it has buckets.
    pub fn shard(splits: &[Self], index: u32, count: u32) -> Result<Vec<Self>> {
        if index >= count {
            return Err(Error::invalid(format!(
                "there is no shard {index} among {count}, which are numbered from 0"
            )));
        }
        let (mut share, mut turns) = (Vec::new(), (0..count).cycle());
        for split in splits {
            let mut split = split.clone();
            let is_ours = match (split.log_offsets(), &mut split.part) {
                (Some(all), fluss_reader::Split::Log(log)) => {
                    let ours = piece(&all, index, count);
                    (log.start, log.stop) = (ours.start, Some(ours.end));
                    !ours.is_empty()
                }
                _ => turns.next() == Some(index),
            };
            share.extend(is_ours.then_some(split));
        }
        Ok(share)
    }

    /// Its offsets, if it is a stretch of a log table's log. Each of them is then one row.
    pub(crate) fn log_offsets(&self) -> Option<Range<i64>> {
        match &self.part {
            fluss_reader::Split::Log(log) => Some(log.start..log.stop?),
            _ => None,
        }
    }
}

fn piece(all: &Range<i64>, index: u32, count: u32) -> Range<i64> {
    let length = i128::from(all.end) - i128::from(all.start);
    let start_of =
        |it: u32| (i128::from(all.start) + length * i128::from(it) / i128::from(count)) as i64;
    start_of(index)..start_of(index + 1)
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn the_pieces_of_a_log_follow_one_another_and_are_even() {
        let mut random = fluss_testkit::random(0);
        for _ in 0..2000 {
            let end = random.random_range(0..=i64::MAX) >> random.random_range(0..63);
            let (all, count) = (
                random.random_range(0..=end)..end,
                random.random_range(1..40),
            );
            let (mut next, least) = (all.start, (all.end - all.start) / i64::from(count));
            for index in 0..count {
                let ours = piece(&all, index, count);
                assert_eq!(ours.start, next);
                assert!((0..=1).contains(&(ours.end - ours.start - least)));
                next = ours.end;
            }
            assert_eq!(next, all.end);
        }
    }
}
