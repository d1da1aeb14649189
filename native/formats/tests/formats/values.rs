use std::sync::Arc;

use fluss_core::{NamedType, Result, TableDescriptor, arrow_schema};
use fluss_formats::{BatchBuilder, Layout, Layouts, ValueDecoder};
use fluss_testkit::table_with;
use fluss_testkit::values::{Value, value_at};
use futures::future::BoxFuture;

struct OneSchema([NamedType; 1]);

impl Layouts for OneSchema {
    fn layout(&self, _: i32) -> BoxFuture<'_, Result<Arc<Layout>>> {
        Box::pin(async { Ok(Arc::new(Layout::of(&self.0, &self.0))) })
    }
}

/// The 0.9.1 servers of the Java tests make no table with layout 2.
#[tokio::test]
async fn each_value_layout_gives_its_row() {
    for (layout, tag) in [("1", &[][..]), ("2", &[0xee; 8])] {
        let table: TableDescriptor = table_with(&[("table.kv.value-layout-version", layout)]);
        let layouts = OneSchema([table.schema.column("id").unwrap()]);
        let schema = arrow_schema(&layouts.0);
        let mut decoder = ValueDecoder::new(&table, &layouts).unwrap();
        let value = [tag, &[1, 0], &[0, 42]].concat();
        for length in 0..value.len() {
            let mut batch = BatchBuilder::new(&schema);
            assert!(decoder.append(&value[..length], &mut batch).await.is_err());
        }
        let mut batch = BatchBuilder::new(&schema);
        decoder.append(&value, &mut batch).await.unwrap();
        let rows = batch.finish(1).unwrap();
        assert_eq!(value_at(rows.column(0), 0), Value::Number(42));
    }
}
