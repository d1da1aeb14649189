//! What a reader tells its consumer, and the queue in which that waits.

use std::collections::VecDeque;
use std::sync::{Condvar, PoisonError};
use std::time::Duration;

use futures::task::AtomicWaker;

use crate::batch::Batch;
use crate::budget::Reservation;
use crate::error::{Error, ErrorKind};
use crate::sync::Lock;

/// The caller's name for a split.
pub type SplitId = i64;

pub struct Event {
    pub split: SplitId,
    pub content: Content,
}

#[expect(
    clippy::large_enum_variant,
    reason = "nearly every event is the large one"
)]
pub enum Content {
    /// Rows, which count against the budget until the reservation is dropped.
    Rows(Batch, Reservation),
    /// A failure that is being retried.
    Warning(Error),
    /// The split's last event.
    End(Result<Ending, Error>),
}

/// Why a split ended without an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    PartitionDropped,
    /// The rest must be read by other means, for the reason given.
    HandOver(Error),
}

impl Ending {
    /// Stock's connector may know a column type that we do not, even if the scan leaves it out.
    pub(crate) fn of_unopened_table(error: Error) -> Result<Self, Error> {
        match error.kind() {
            ErrorKind::Unsupported => Ok(Self::HandOver(error)),
            _ => Err(error),
        }
    }
}

#[derive(Default)]
pub(super) struct Queue {
    state: Lock<State>,
    changed: Condvar,
    pub waker: AtomicWaker,
}

#[derive(Default)]
struct State {
    events: VecDeque<Event>,
    closed: bool,
}

impl Queue {
    pub fn push(&self, event: Event) {
        let mut state = self.state.lock();
        if state.closed {
            return;
        }
        state.events.push_back(event);
        // The consumer waits only on an empty queue.
        if state.events.len() == 1 {
            drop(state);
            self.changed.notify_all();
            self.waker.wake();
        }
    }

    pub fn pop(&self) -> Option<Event> {
        self.state.lock().events.pop_front()
    }

    /// Returns whether an event is waiting.
    pub fn wait(&self, timeout: Duration) -> bool {
        let idle = |state: &mut State| state.events.is_empty() && !state.closed;
        let waited = self
            .changed
            .wait_timeout_while(self.state.lock(), timeout, idle);
        let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        !state.events.is_empty()
    }

    pub fn discard(&self, split: SplitId) {
        self.state
            .lock()
            .events
            .retain(|event| event.split != split);
    }

    pub fn close(&self) {
        *self.state.lock() = State {
            events: VecDeque::new(),
            closed: true,
        };
        self.changed.notify_all();
    }
}
