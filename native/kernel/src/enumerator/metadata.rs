//! What a cluster holds: its databases and tables, and what they are like.

use std::collections::BTreeMap;
use std::sync::Arc;

use fluss_client::Table;
use fluss_client::admin::{self, TableDetails};
use fluss_core::{Error, ErrorKind, NamedType, Result, TableDescriptor, TablePath};
use futures::future::BoxFuture;

use fluss_reader::Client;
use fluss_reader::run_apart;

type Answer<T> = BoxFuture<'static, Result<T>>;

pub struct TableFacts {
    pub id: i64,
    pub columns: Vec<NamedType>,
    pub descriptor: TableDescriptor,
    /// In lower case, and empty if the cluster has no lake.
    pub lake_format: String,
    /// The options of the lake's catalog that the servers tell their clients.
    pub lake_options: BTreeMap<String, String>,
}

/// Fails unless a server answers and admits us.
pub fn connect(client: Arc<Client>) -> Answer<()> {
    Box::pin(run_apart(async move { client.cluster.discover().await }))
}

pub fn databases(client: Arc<Client>) -> Answer<Vec<String>> {
    Box::pin(run_apart(
        async move { admin::databases(&client.cluster).await },
    ))
}

pub fn tables(client: Arc<Client>, database: String) -> Answer<Vec<String>> {
    Box::pin(run_apart(async move {
        admin::tables(&client.cluster, &database).await
    }))
}

pub fn details(client: Arc<Client>, path: TablePath, id: i64) -> Answer<TableDetails> {
    Box::pin(run_apart(async move {
        let details = admin::details(&client.cluster, &path).await?;
        check_still_open(id, details.id)?;
        Ok(details)
    }))
}

/// For each partition, oldest first, the values of the partition key.
pub fn partition_values(client: Arc<Client>, path: TablePath, id: i64) -> Answer<Vec<Vec<String>>> {
    Box::pin(run_apart(async move {
        let listed = describe_again(&client, &path, id)
            .await?
            .partitions()
            .await?;
        Ok(listed
            .into_iter()
            .filter(|it| it.id.is_some())
            .map(|it| it.values)
            .collect())
    }))
}

/// Looks a table up. `client` remembers it, which spares the readers of its splits that call.
pub fn describe(client: Arc<Client>, path: TablePath) -> Answer<TableFacts> {
    Box::pin(run_apart(async move {
        let found = client.describe(&path).await?;
        let table = &found.descriptor;
        let format = table.property("table.datalake.format").unwrap_or_default();
        let lake_format = format.to_ascii_lowercase();
        let prefix = format!("table.datalake.{lake_format}.");
        let lake_options = (table.properties.iter())
            .filter_map(|(key, value)| Some((key.strip_prefix(&prefix)?.into(), value.clone())));
        let columns = table
            .schema
            .columns
            .iter()
            .map(|it| table.schema.column(&it.name));
        Ok(TableFacts {
            id: found.id,
            columns: columns.collect::<Result<_>>()?,
            descriptor: table.clone(),
            lake_format,
            lake_options: lake_options.collect(),
        })
    }))
}

/// Looks a table up for a caller that has opened the table with this `id` before.
pub(super) async fn describe_again(
    client: &Client,
    path: &TablePath,
    id: i64,
) -> Result<Arc<Table>> {
    let table = client.describe(path).await?;
    check_still_open(id, table.id)?;
    Ok(table)
}

fn check_still_open(opened_id: i64, current_id: i64) -> Result<()> {
    if opened_id == current_id {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::TableGone,
        "it was dropped and made again since it was opened; open it again to read the new table",
    ))
}
