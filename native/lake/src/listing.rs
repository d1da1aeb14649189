//! Lists the files of a lake's snapshot, for a planner that has no JVM to do it.

use fluss_core::{Error, ErrorKind, Expr, Result, TableDescriptor, TablePath};
use futures::future::BoxFuture;

use crate::{Lake, LakeParts};

pub struct Listing {
    pub pieces: Vec<Listed>,
    /// The files that the filter ruled out.
    pub pruned_files: u64,
}

/// Files that must be read together.
pub struct Listed {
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

impl Lake {
    /// The files of a snapshot of the table at `path`, in which rows can meet `filter`.
    pub fn list<'a>(
        &'a self,
        path: &'a TablePath,
        table: &'a TableDescriptor,
        snapshot_id: i64,
        filter: Option<&'a Expr>,
    ) -> BoxFuture<'a, Result<Listing>> {
        Box::pin(list(self, path, table, snapshot_id, filter))
    }
}

async fn list(
    lake: &Lake,
    path: &TablePath,
    table: &TableDescriptor,
    snapshot_id: i64,
    filter: Option<&Expr>,
) -> Result<Listing> {
    let files = lake.files();
    let option = |key: &str| lake.catalog.get(key).map(String::as_str);
    // In the two catalogs that we serve, a table's name gives its folder. Others must be asked.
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
    let database = (table.property("table.datalake.database-name")).unwrap_or(&path.database);
    let name = (table.property("table.datalake.table-name")).unwrap_or(&path.name);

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
    use fluss_core::Budget;
    use fluss_testkit::table_with;
    use std::time::Duration;

    /// The 0.9.1 servers of the Java tests refuse these two properties.
    #[tokio::test]
    async fn a_lake_table_is_looked_for_under_its_own_name() {
        for (format, folder) in [("paimon", "/old.db/orders"), ("iceberg", "/old/orders")] {
            let table = table_with(&[
                ("table.datalake.format", format),
                ("table.datalake.database-name", "old"),
                ("table.datalake.table-name", "orders"),
            ]);
            let catalog = [("warehouse", "/no-such-warehouse"), ("type", "hadoop")];
            let catalog = catalog.map(|(key, it)| (key.into(), it.into())).into();
            let (timeout, budget) = (Duration::from_secs(60), Budget::new(1 << 20));
            let lake = Lake::new(
                &catalog,
                &Default::default(),
                timeout,
                budget,
                Default::default(),
                None,
            );
            let path = TablePath {
                database: "db".into(),
                name: "t".into(),
            };
            let listing = lake.list(&path, &table, 1, None).await;
            let error = listing.err().unwrap().to_string();
            assert!(error.contains(folder), "{error}");
        }
    }
}
