//! Lists the files of a lake's snapshot, for a planner that has no JVM to do it.

use std::sync::Arc;

use super::LakeScan;
use super::files::Files;
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::spec::{LakeParts, ScanSpec};
use crate::table::Table;

pub(crate) struct Listing {
    pub pieces: Vec<Listed>,
    /// The files that the filter ruled out.
    pub pruned_files: u64,
}

/// Files that must be read together.
pub(crate) struct Listed {
    /// The values of the partition key, if all have a type that can be named as Fluss names it.
    pub partition: Option<Vec<String>>,
    /// It means nothing unless the table has a bucket key.
    pub bucket: i32,
    pub parts: LakeParts,
    pub files: u64,
    pub rows: u64,
    pub bytes: u64,
}

impl Listed {
    /// Adds the files of another piece of the same listing.
    pub fn absorb(&mut self, other: Self) {
        match (&mut self.parts, other.parts) {
            (LakeParts::Paimon(splits), LakeParts::Paimon(more)) => splits.extend(more),
            (LakeParts::Iceberg { files, .. }, LakeParts::Iceberg { files: more, .. }) => {
                files.extend(more);
            }
            _ => debug_assert!(false, "a listing has one format"),
        }
        self.files += other.files;
        self.rows += other.rows;
        self.bytes += other.bytes;
    }
}

pub(super) fn no_table_at(folder: &str) -> Error {
    Error::new(
        ErrorKind::InvalidArgument,
        format!("no table is at {folder}; check the lake's option `warehouse`"),
    )
}

#[cfg_attr(
    not(any(feature = "iceberg", feature = "paimon")),
    allow(unused_variables)
)]
pub(crate) async fn list_snapshot(
    scan: &ScanSpec,
    table: &Table,
    snapshot_id: i64,
) -> Result<Listing> {
    let files = Files::new(
        LakeScan::new(scan, Arc::default()).storage,
        Budget::new(scan.memory),
    );
    let option = |key: &str| scan.lake.catalog.get(key).map(String::as_str);
    // Other catalogs know where a table is, and these two leave it to its name.
    let warehouse = |key: &str, default: &str, served: &str| {
        let catalog = option(key).unwrap_or(default);
        if !catalog.eq_ignore_ascii_case(served) {
            return Err(Error::unsupported(format!(
                "the lake's option `{key}` is `{catalog}`, and only `{served}` can be planned without a JVM"
            )));
        }
        let missing = || {
            Error::new(
                ErrorKind::InvalidArgument,
                "the lake's option `warehouse` is not set",
            )
        };
        Ok(option("warehouse")
            .ok_or_else(missing)?
            .trim_end_matches('/'))
    };
    let database = (table.property("table.datalake.database-name")).unwrap_or(&scan.table.database);
    let name = (table.property("table.datalake.table-name")).unwrap_or(&scan.table.name);
    let filter = scan.lake.filter.as_ref();
    let format = table.property("table.datalake.format").unwrap_or_default();
    match &format.to_ascii_lowercase()[..] {
        #[cfg(feature = "paimon")]
        "paimon" => {
            let warehouse = warehouse("metastore", "filesystem", "filesystem")?;
            let folder = format!("{warehouse}/{database}.db/{name}");
            super::paimon::list(&files, folder, snapshot_id, filter).await
        }
        #[cfg(feature = "iceberg")]
        "iceberg" => {
            let folder = format!("{}/{database}/{name}", warehouse("type", "hive", "hadoop")?);
            super::iceberg::list(&files, &folder, snapshot_id, filter).await
        }
        _ => Err(Error::unsupported(format!(
            "this build does not read the lake format `{format}`"
        ))),
    }
}

#[cfg(all(test, feature = "iceberg", feature = "paimon"))]
mod tests {
    use super::*;
    use crate::reader::faulty_server::{Answer, FaultyServer, TABLE_ID};
    use crate::rpc::Cluster;

    /// The 0.9.1 servers of the Java tests refuse these two properties.
    #[tokio::test]
    async fn a_lake_table_is_looked_for_under_its_own_name() {
        for (format, folder) in [("paimon", "/old.db/orders"), ("iceberg", "/old/orders")] {
            let server = FaultyServer::start(|_| Answer::Silence);
            for (key, value) in [
                ("format", format),
                ("database-name", "old"),
                ("table-name", "orders"),
            ] {
                let key = format!("table.datalake.{key}");
                server.properties.lock().insert(key, value.into());
            }
            let mut scan = server.scan();
            let catalog = [("warehouse", "/no-such-warehouse"), ("type", "hadoop")];
            scan.lake.catalog = catalog.map(|(key, it)| (key.into(), it.into())).into();
            let cluster = Arc::new(Cluster::new(scan.client.clone()));
            let table = Table::open(cluster, &scan, Arc::default(), Some(TABLE_ID)).await;

            let listing = list_snapshot(&scan, &table.unwrap(), 1).await;
            let error = listing.err().unwrap().to_string();
            assert!(error.contains(folder), "{error}");
        }
    }
}
