//! The `fluss-scan` command.

mod arguments;
mod failure;
mod format;
mod logging;
mod output;
mod pipe;
mod position_file;
mod rows;
mod settings;
mod signals;
mod start;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::Parser;

use self::arguments::Arguments;
use self::failure::Outcome;
use crate::{Cluster, Plan, Table, names};

const STATISTICS_LINE: &str = r#"{"statistics":"#;

/// Runs the command, and gives its exit code. The first of `words` is the program's name.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = Arguments::parse_from(words);
    logging::to_standard_error(arguments.verbose);
    let outcome = futures::executor::block_on(run(&arguments));
    outcome.map_or_else(
        |failure| failure.report(arguments.settings.is_some()),
        |()| 0,
    )
}

async fn run(arguments: &Arguments) -> Outcome {
    let (cluster, name) = (
        Cluster::new(arguments.options()?)?,
        arguments.table.as_deref(),
    );
    if arguments.list {
        return list(&cluster, name).await;
    }
    let table = cluster.table(name.unwrap_or_default()).await?;
    if arguments.describe {
        describe(&table).await
    } else if arguments.plan {
        // The lease stays, for those who will read the splits.
        write_plan(&arguments.scan(&table)?.plan().await?)
    } else {
        rows::write(arguments, &table).await
    }
}

async fn list(cluster: &Cluster, database: Option<&str>) -> Outcome {
    let tables = match database.map(names::unquoted) {
        Some(database) => {
            let tables = cluster.tables(&database).await?;
            tables.iter().map(|it| format!("{database}.{it}")).collect()
        }
        None => cluster.all_tables().await?,
    };
    let mut out = io::stdout().lock();
    Ok(tables.iter().try_for_each(|it| writeln!(out, "{it}"))?)
}

async fn describe(table: &Table) -> Outcome {
    let (description, partitions) = (table.describe().await?, table.partitions().await?);
    let mut out = io::stdout().lock();
    writeln!(out, "{description}")?;
    if !table.partition_key().is_empty() {
        writeln!(out, "Partitions: {}", partitions.len())?;
    }
    for partition in partitions {
        let values = table
            .partition_key()
            .iter()
            .filter_map(|it| partition.get_key_value(it));
        let values: Vec<_> = values.map(|(name, it)| format!("{name}={it}")).collect();
        writeln!(out, "  {}", values.join(", "))?;
    }
    Ok(())
}

fn write_plan(plan: &Plan) -> Outcome {
    let mut out = io::stdout().lock();
    let statistics = serde_json::to_string(plan.statistics()).map_err(io::Error::from)?;
    writeln!(out, "{STATISTICS_LINE}{statistics}}}")?;
    Ok(plan
        .splits()
        .iter()
        .try_for_each(|split| writeln!(out, "{split}"))?)
}
