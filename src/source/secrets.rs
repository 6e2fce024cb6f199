//! The ranges of a file that must never be printed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{OnceLock, PoisonError, RwLock};

/// The end of each range by its start. No two overlap. Most files have none, and then take no lock.
#[derive(Debug, Default)]
pub(super) struct Secrets(OnceLock<RwLock<BTreeMap<usize, usize>>>);

fn overlapping(ranges: &BTreeMap<usize, usize>, part: &Range<usize>) -> Vec<Range<usize>> {
    let earlier = ranges.range(..part.end).rev().map(|(start, end)| *start..*end);
    earlier.take_while(|it| it.end > part.start).collect()
}

impl Secrets {
    pub fn add(&self, mut range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let lock = self.0.get_or_init(RwLock::default);
        let mut ranges = lock.write().unwrap_or_else(PoisonError::into_inner);
        for other in overlapping(&ranges, &range) {
            ranges.remove(&other.start);
            range = range.start.min(other.start)..range.end.max(other.end);
        }
        ranges.insert(range.start, range.end);
    }

    /// Those that overlap `part`.
    pub fn within(&self, part: Range<usize>) -> Vec<Range<usize>> {
        let ranges = self.0.get().map(|it| it.read().unwrap_or_else(PoisonError::into_inner));
        ranges.map_or_else(Vec::new, |it| overlapping(&it, &part))
    }
}

#[cfg(test)]
mod tests {
    use super::Secrets;

    #[test]
    fn an_inner_range_hides_no_part_of_an_outer_one() {
        let secrets = Secrets::default();
        [2..20, 4..6, 30..40].into_iter().for_each(|it| secrets.add(it));
        assert_eq!(secrets.within(10..35), [30..40, 2..20]);
        assert!(secrets.within(20..30).is_empty());
    }
}
