//! The `fluss-scan` command.

mod arguments;
mod logging;
mod signals;

use std::error::Error;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;

use clap::Parser;
use fluss_scan::arrow::datatypes::Schema;
use fluss_scan::arrow::error::ArrowError;
use fluss_scan::arrow::ipc::writer::StreamWriter;
use fluss_scan::{Batches, Plan, Split, Table};
use futures::{StreamExt, TryStreamExt};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use self::arguments::{Arguments, read};
use self::signals::Stopped;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `EX_TEMPFAIL` of sysexits.h.
const MAY_PASS: u8 = 75;
const STATISTICS_LINE: &str = r#"{"statistics":"#;

type Outcome = Result<(), Box<dyn Error>>;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    logging::to_standard_error(arguments.verbose);
    let Err(error) = futures::executor::block_on(run(&arguments)) else {
        return ExitCode::SUCCESS;
    };
    if is_closed_pipe(&*error) {
        return ExitCode::SUCCESS;
    }
    if let Some(Stopped(signal)) = error.downcast_ref() {
        // A shell tells by the cause of our end that its script should stop too.
        _ = signal_hook::low_level::emulate_default_handler(*signal);
    }
    match error.downcast_ref::<fluss_scan::Error>() {
        Some(error) => {
            eprintln!("fluss-scan: {:?}: {error}", error.kind());
            if error.is_retryable() {
                MAY_PASS.into()
            } else {
                ExitCode::FAILURE
            }
        }
        None => {
            eprintln!("fluss-scan: {error}");
            ExitCode::FAILURE
        }
    }
}

/// The consumer has all that it wants, as `head` soon does.
fn is_closed_pipe(error: &(dyn Error + 'static)) -> bool {
    let cause = match error.downcast_ref() {
        Some(ArrowError::IoError(_, cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe)
}

async fn run(arguments: &Arguments) -> Outcome {
    if !arguments.plan && io::stdout().is_terminal() {
        return Err(
            "Arrow's stream is binary: send it to a file or a program, or use --plan".into(),
        );
    }
    let table = Table::open(arguments.options()?, &arguments.table).await?;
    if let Some(path) = &arguments.splits {
        let text = read(path)?;
        let lines = text
            .lines()
            .filter(|it| !it.is_empty() && !it.starts_with(STATISTICS_LINE));
        let splits = lines.map(str::parse).collect::<Result<Vec<Split>, _>>()?;
        // A file with no line at all is what a plan leaves that has failed.
        if splits.is_empty() && text.lines().any(is_of_an_empty_plan) {
            return write_rows(&table, &[], None, &table.schema(), None).await;
        }
        let first = splits
            .first()
            .ok_or_else(|| format!("{} has no split", path.display()))?;
        let first = table.read_split(first)?;
        let schema = first.schema();
        return write_rows(&table, &splits, Some(first), &schema, None).await;
    }
    let plan = arguments.scan(&table).plan().await?;
    if arguments.plan {
        // The lease stays, for those who will read the splits.
        return write_plan(&plan);
    }
    let written = write_rows(
        &table,
        plan.splits(),
        None,
        &plan.schema(),
        Some(plan.statistics().estimated_rows),
    )
    .await;
    if let Err(error) = plan.release().await {
        eprintln!("fluss-scan: the snapshots stay leased until the lease ends: {error}");
    }
    written
}

fn is_of_an_empty_plan(line: &str) -> bool {
    serde_json::from_str::<serde_json::Value>(line).is_ok_and(|it| it["statistics"]["splits"] == 0)
}

fn write_plan(plan: &Plan) -> Outcome {
    let mut out = io::stdout().lock();
    writeln!(
        out,
        "{STATISTICS_LINE}{}}}",
        serde_json::to_string(plan.statistics())?
    )?;
    Ok(plan
        .splits()
        .iter()
        .try_for_each(|split| writeln!(out, "{split}"))?)
}

/// `started` has the rows of the first split, if its read has begun.
async fn write_rows(
    table: &Table,
    splits: &[Split],
    mut started: Option<Batches>,
    schema: &Schema,
    most_rows: Option<u64>,
) -> Outcome {
    // It draws on standard error, and only if that is a terminal.
    let progress = ProgressBar::no_length();
    progress.set_style(ProgressStyle::with_template(
        "{spinner} {elapsed} {human_pos} rows{msg}",
    )?);
    let most_rows = most_rows.map_or(String::new(), |it| {
        format!(" of at most {}", HumanCount(it))
    });
    let stop = signals::listen()?;
    let mut out = StreamWriter::try_new(BufWriter::new(io::stdout().lock()), schema)?;
    let written = async {
        for (number, split) in (1..).zip(splits) {
            progress.set_message(format!("{most_rows}, split {number} of {}", splits.len()));
            let batches = started.take().map_or_else(|| table.read_split(split), Ok)?;
            if *batches.schema() != *schema {
                return Err("the splits do not all have the same columns".into());
            }
            let mut batches = batches.take_until(stop.clone());
            while let Some(batch) = batches.try_next().await? {
                out.write(&batch)?;
                progress.inc(batch.num_rows() as u64);
            }
            if let Some(signal) = batches.take_result() {
                return Err(Stopped(signal?).into());
            }
        }
        Outcome::Ok(())
    };
    let written = written.await;
    progress.finish_and_clear();
    if written.is_ok() {
        out.finish()?;
    } else {
        // Arrow's readers take a stream that ends between two batches for a whole one.
        _ = out.get_mut().write_all(&UNFINISHED_MESSAGE);
    }
    written.and(out.get_mut().flush().map_err(Into::into))
}

/// Announces a message of eight bytes, which never come.
const UNFINISHED_MESSAGE: [u8; 8] = [0xff, 0xff, 0xff, 0xff, 8, 0, 0, 0];
