use super::*;
use crate::parquet::file::LARGEST_BATCH_BYTES;

#[tokio::test]
async fn the_budget_reads_a_row_group_of_ten_times_its_size_with_and_without_an_index() {
    for is_unindexed in [false, true] {
        let (stored, files) = (
            Stored::large_without_statistics(is_unindexed),
            files_within(1 << 20),
        );
        let outcome = stored.read_whole(&files).await.unwrap();
        assert_eq!(outcome.rows, stored.rows);
        assert!(
            (1..=1 << 20).contains(&outcome.most_held),
            "{}",
            outcome.most_held
        );
        assert_eq!(files.budget().held(), 0);
    }
}

#[tokio::test]
async fn large_values_make_small_batches_whether_they_repeat_or_not() {
    const VALUE_BYTES: usize = 200_000;
    for distinct in [4, 200] {
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_write_batch_size(1);
        let text = |id: i64| format!("{:04}", id % distinct).repeat(VALUE_BYTES / 4);
        let stored = Stored::of_texts(200, text, properties);
        let outcome = stored.read_whole(&files_within(32 << 20)).await.unwrap();
        assert!(outcome.rows == stored.rows);
        assert!(
            outcome.largest_batch <= 2 * LARGEST_BATCH_BYTES,
            "{}",
            outcome.largest_batch
        );
        // The dictionary alone has four values.
        assert!(
            (4 * VALUE_BYTES..8 << 20).contains(&outcome.most_held),
            "{}",
            outcome.most_held
        );
    }
}

#[tokio::test]
async fn unread_columns_and_pages_are_not_fetched_and_a_small_file_takes_one_request() {
    let storage = Arc::new(local_storage());
    let files = Files::new(storage.clone(), Budget::new(32 << 20));
    let large = Stored::large(WriterProperties::builder());
    let ids = Reading::untested(&files, 1, 32 << 20);
    read(&ids, large.data_file(), large.columns(), None)
        .await
        .unwrap();
    assert!(storage.stats.take().remote_bytes < 1 << 20);

    let (both, last) = (
        Reading::untested(&files, 2, 32 << 20),
        BooleanBuffer::collect_bool(100_000, |it| it > 99_000),
    );
    read(&both, large.data_file(), large.columns(), Some(last))
        .await
        .unwrap();
    assert!(storage.stats.take().remote_bytes < 400 << 10);

    large.read_whole(&files).await.unwrap();
    assert!(storage.stats.take().remote_requests < 20);

    let small = Stored::of_texts(100, |it| it.to_string(), WriterProperties::builder());
    small.read_whole(&files).await.unwrap();
    assert_eq!(storage.stats.take().remote_requests, 1);
}
