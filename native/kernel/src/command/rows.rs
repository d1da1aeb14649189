//! Copies rows to the output: those of a plan, of a file of splits, or of a table's changes.

use std::io::{self, Write};
use std::path::Path;

use arrow::array::RecordBatch;
use futures::future::{Either, select};
use futures::{Stream, TryStreamExt};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use super::STATISTICS_LINE;
use super::arguments::{Arguments, read};
use super::failure::{Failure, Outcome};
use super::output::{Destination, Output};
use super::position_file::PositionFile;
use super::signals::{self, Stop};
use super::start::Start;
use crate::{Batches, Changes, Split, Table};

/// A table on a terminal is for a look at the data, and the rest would only scroll by.
const ROWS_ON_A_TERMINAL: u64 = 100;

pub async fn write(arguments: &Arguments, table: &Table) -> Outcome {
    let splits = arguments.splits.as_deref().map(splits_in).transpose()?;
    // From here on there can be a file or a lease to clean up.
    let stop = signals::listen()?;
    if arguments.count {
        let count = unless_stopped(arguments.scan(table)?.count(), &stop).await?;
        return Ok(writeln!(io::stdout(), "{count}")?);
    }
    let destination = Destination::choose(arguments)?;
    if arguments.follow {
        return follow(arguments, table, destination, &stop).await;
    }
    let is_glimpse = destination.is_table_on_a_terminal() && arguments.limit.is_none();
    let most_shown = is_glimpse.then_some(ROWS_ON_A_TERMINAL);
    if let Some(splits) = splits {
        let batches = table.read_splits(&splits)?;
        return copy(batches, destination, None, most_shown, &stop).await;
    }
    let scan = most_shown
        .iter()
        .fold(arguments.scan(table)?, |scan, it| scan.limit(it + 1));
    let plan = unless_stopped(scan.plan(), &stop).await?;
    let most_rows = plan
        .statistics()
        .estimated_rows
        .min(arguments.limit.unwrap_or(u64::MAX));
    let copied = async {
        copy(
            plan.read()?,
            destination,
            Some(most_rows),
            most_shown,
            &stop,
        )
        .await
    };
    let copied = copied.await;
    warn_unless_released(plan.release().await);
    copied
}

fn splits_in(path: &Path) -> Outcome<Vec<Split>> {
    let text = read(path)?;
    let lines = text.lines().map(str::trim);
    let lines = lines.filter(|it| !it.is_empty() && !it.starts_with(STATISTICS_LINE));
    let splits = lines.map(str::parse).collect::<Result<Vec<_>, _>>()?;
    let is_of_an_empty_plan = |line| {
        serde_json::from_str::<serde_json::Value>(line)
            .is_ok_and(|it| it["statistics"]["splits"] == 0)
    };
    // A file with no line at all is what a plan leaves that has failed.
    if splits.is_empty() && !text.lines().any(is_of_an_empty_plan) {
        return Err(Failure::Usage(format!("{} has no split", path.display())));
    }
    Ok(splits)
}

async fn copy(
    mut batches: Batches,
    destination: Destination,
    most_rows: Option<u64>,
    most_shown: Option<u64>,
    stop: &Stop,
) -> Outcome {
    let (progress, splits) = (progress_bar(&destination), batches.splits_left());
    let most_rows = most_rows.map_or(String::new(), |it| {
        format!(" of at most {}", HumanCount(it))
    });
    let output = destination.open(batches.schema(), stop)?;
    let (mut room, mut is_cut) = (most_shown.unwrap_or(u64::MAX), false);
    while !is_cut && let Some(batch) = next(&mut batches, stop).await? {
        let rows = room.min(batch.num_rows() as u64);
        (room, is_cut) = (room - rows, rows < batch.num_rows() as u64);
        output.write(batch.slice(0, rows as usize))?;
        progress.inc(rows);
        let done = splits - batches.splits_left();
        progress.set_message(format!("{most_rows}, {done} of {splits} splits"));
    }
    progress.finish_and_clear();
    output.finish()?;
    if is_cut {
        eprintln!(
            "These are the first {ROWS_ON_A_TERMINAL} rows. For more, use --limit or --output."
        );
    }
    Ok(())
}

/// It draws on standard error, and only if that is a terminal to which no rows go.
fn progress_bar(destination: &Destination) -> ProgressBar {
    match ProgressStyle::with_template("{spinner} {elapsed} {human_pos} rows{msg}") {
        Ok(style) if !destination.is_terminal() => ProgressBar::no_length()
            .with_style(style)
            .with_finish(indicatif::ProgressFinish::AndClear),
        _ => ProgressBar::hidden(),
    }
}

async fn follow(
    arguments: &Arguments,
    table: &Table,
    destination: Destination,
    stop: &Stop,
) -> Outcome {
    let (scan, path) = (arguments.scan(table)?, arguments.position.as_deref());
    let mut file = path.map(PositionFile::new).transpose()?;
    let stored = path.filter(|it| it.exists());
    let position = match (stored, arguments.start) {
        (Some(path), _) => Some(read(path)?.parse()?),
        (None, Some(Start::Now)) => Some(unless_stopped(scan.position_now(), stop).await?),
        (None, Some(Start::At(time))) => Some(unless_stopped(scan.position_at(time), stop).await?),
        (None, None) => None,
    };
    // A run that ends before the first change must not leave the next to start at a later "now".
    if let (None, Some(file), Some(position)) = (stored, &mut file, &position) {
        file.note(position.clone())?;
    }
    let mut changes = match &position {
        Some(position) => unless_stopped(scan.follow_from(position), stop).await?,
        None => unless_stopped(scan.follow(), stop).await?,
    };
    let followed = async {
        let output = destination.open(changes.schema(), stop)?;
        let copied = copy_changes(&mut changes, &output, file.as_mut(), stop).await;
        // The end of the output can make its reader leave, which must not look like a death.
        let noted = file.map_or(Ok(()), PositionFile::finish);
        copied.and(noted)?;
        output.finish()
    };
    let followed = followed.await;
    warn_unless_released(changes.close().await);
    if path.is_some() && followed.as_ref().is_err_and(Failure::is_closed_pipe) {
        eprintln!(
            "fluss-scan: the reader of the output has gone. The next run with this position repeats the rows that it may not have dealt with."
        );
    }
    followed?;
    if path.is_some() && changes.position().is_some_and(|it| it.unfinished.is_some()) {
        eprintln!(
            "fluss-scan: the limit was reached among the current rows. The next run with this position starts with a `truncate`, and gives all of them."
        );
    }
    Ok(())
}

async fn copy_changes(
    changes: &mut Changes,
    output: &Output,
    mut file: Option<&mut PositionFile<'_>>,
    stop: &Stop,
) -> Outcome {
    while let Some(batch) = next(changes, stop).await? {
        let has_rows = batch.num_rows() > 0;
        let mut noting = file.as_deref_mut().zip(changes.position());
        if let Some((file, position)) = &mut noting {
            file.before_rows(position)?;
        }
        output.write(batch)?;
        if noting.is_some() || changes.position().is_some_and(|it| it.unfinished.is_none()) {
            output.flush()?;
        }
        if let Some((file, position)) = noting {
            file.after_rows(position, has_rows, stop)?;
        }
    }
    Ok(())
}

async fn next(
    batches: &mut (impl Stream<Item = crate::Result<RecordBatch>> + Unpin),
    stop: &Stop,
) -> Outcome<Option<RecordBatch>> {
    unless_stopped(batches.try_next(), stop).await
}

async fn unless_stopped<T>(
    work: impl Future<Output = crate::Result<T>>,
    stop: &Stop,
) -> Outcome<T> {
    match select(stop.clone(), std::pin::pin!(work)).await {
        Either::Left((Ok(signal), _)) => Err(Failure::Stopped(signal)),
        Either::Left((Err(_), work)) => Ok(work.await?),
        Either::Right((result, _)) => Ok(result?),
    }
}

fn warn_unless_released(released: crate::Result<()>) {
    if let Err(error) = released {
        eprintln!("fluss-scan: the snapshots stay leased until the lease ends: {error}");
    }
}
