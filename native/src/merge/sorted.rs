//! Gives the newest entry of each key, in key order, from runs that may overlap.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::entries::{Cursor, Entry, Run};
use crate::error::{Error, Result};

pub(crate) struct SortedMerge {
    /// The run with the lowest key is last.
    closed: Vec<Run>,
    open: BinaryHeap<Head>,
    /// The key that the merge stands on, once it has started.
    current: Option<(u64, Vec<u8>)>,
}

impl SortedMerge {
    pub fn new(mut runs: Vec<Run>) -> Self {
        runs.sort_by(|a, b| b.lowest_key.cmp(&a.lowest_key));
        Self {
            closed: runs,
            open: BinaryHeap::new(),
            current: None,
        }
    }

    /// Moves to the next key, which may be a deleted one. Returns false if there is none.
    pub async fn advance(&mut self) -> Result<bool> {
        // The head is the entry that the merge stands on, and any older ones follow it.
        loop {
            if let Some(mut head) = self.open.peek_mut()
                && !head.0.advance().await?
            {
                PeekMut::pop(head);
            }
            let Some((Head(head), current)) = self.open.peek().zip(self.current.as_ref()) else {
                break;
            };
            match head.sort_key().cmp(&(current.0, &current.1)) {
                Ordering::Equal => {}
                Ordering::Greater => break,
                Ordering::Less => return Err(head.locate(Error::corrupt("keys are out of order"))),
            }
        }
        while let Some(run) = self.take_due_run() {
            let mut cursor = Box::new(Cursor::new(run.blocks));
            if cursor.advance().await? {
                self.open.push(Head(cursor));
            }
        }
        let Some(Head(head)) = self.open.peek() else {
            return Ok(false);
        };
        let ((start, key), current) = (head.sort_key(), self.current.get_or_insert_default());
        current.0 = start;
        key.clone_into(&mut current.1);
        Ok(true)
    }

    pub fn key(&self) -> &[u8] {
        self.current.as_ref().map_or(&[], |(_, key)| key)
    }

    /// `None` if the key is deleted.
    #[inline]
    pub fn entry(&self) -> Option<Entry<'_>> {
        self.open.peek()?.0.entry()
    }

    /// Names the place that the current entry is from.
    pub fn locate(&self, error: Error) -> Error {
        (self.open.peek().into_iter()).fold(error, |error, head| head.0.locate(error))
    }

    #[inline]
    fn take_due_run(&mut self) -> Option<Run> {
        let head = self.open.peek();
        (self.closed).pop_if(|run| head.is_none_or(|head| *run.lowest_key <= *head.0.key()))
    }
}

/// Greatest is what comes first: the lowest key, and for it the newest entry.
struct Head(Box<Cursor>);

impl Ord for Head {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (other.0.sort_key().cmp(&self.0.sort_key()))
            .then_with(|| self.0.sequence().cmp(&other.0.sequence()))
    }
}

impl PartialOrd for Head {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Head {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Head {}
