//! The file of `--position`, which is never ahead of the rows that the consumer has dealt with.
//!
//! Rows in a pipe are lost with its reader, and so are those in the reader's own buffer. A reader
//! has dealt with a batch when it comes back for the next, or when it outlives the last.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use futures::FutureExt;

use super::failure::{Failure, Outcome};
use super::output::WholeFile;
use super::pipe::Pipe;
use super::signals::Stop;
use crate::Position;

/// A reader such as `head`, or one that the same Ctrl-C has reached, is gone within this time.
const TIME_TO_DIE: Duration = Duration::from_millis(250);
const PAUSE: Duration = Duration::from_millis(1);

pub struct PositionFile<'a> {
    path: &'a Path,
    pipe: Option<Pipe>,
    /// The place after the last rows that the pipe's reader has taken.
    unconfirmed: Option<Position>,
    noted: Option<Position>,
}

impl<'a> PositionFile<'a> {
    pub fn new(path: &'a Path) -> Outcome<Self> {
        // A folder that takes no file should show before anything is read.
        WholeFile::create(path)?;
        Ok(Self {
            path,
            pipe: Pipe::at_standard_output()?,
            unconfirmed: None,
            noted: None,
        })
    }

    /// From a place among current rows, the next run takes those back. So the file must have that
    /// place before any of them is out.
    pub fn before_rows(&mut self, position: &Position) -> Outcome {
        match (&position.unfinished, &self.unconfirmed) {
            (Some(_), None) => self.note(position.clone()),
            _ => Ok(()),
        }
    }

    /// The rows up to `position` have been flushed. `has_rows` is false if the last batch was empty.
    pub fn after_rows(&mut self, position: &Position, has_rows: bool, stop: &Stop) -> Outcome {
        let Some(pipe) = &self.pipe else {
            return self.note(position.clone());
        };
        let mut signal = None;
        while !pipe.is_empty()? {
            if let Some(Ok(signal)) = signal {
                return Err(Failure::Stopped(signal));
            }
            signal = stop.clone().now_or_never();
            pipe.expect_reader_for(if signal.is_some() { TIME_TO_DIE } else { PAUSE })?;
        }
        match self.unconfirmed.replace(position.clone()) {
            Some(earlier) if has_rows => self.note(earlier),
            _ => Ok(()),
        }
    }

    /// No more rows will come.
    pub fn finish(mut self) -> Outcome {
        let (Some(pipe), Some(position)) = (&self.pipe, self.unconfirmed.take()) else {
            return Ok(());
        };
        pipe.expect_reader_for(TIME_TO_DIE)?;
        // A reader that has not come back for later rows may still be busy with these.
        match pipe.is_empty()? {
            true => self.note(position),
            false => Ok(()),
        }
    }

    pub fn note(&mut self, position: Position) -> Outcome {
        if self.noted.as_ref() != Some(&position) {
            let file = WholeFile::create(self.path)?;
            file.writer()?
                .write_all(format!("{position}\n").as_bytes())?;
            file.commit()?;
            self.noted = Some(position);
        }
        Ok(())
    }
}
