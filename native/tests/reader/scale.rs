//! What a server is spared when a reader has thousands of buckets.

use super::*;

#[test]
fn thousands_of_partitions_share_a_few_connections() {
    let server = FaultyServer::start(|request| each_bucket(request, |it| rows(it, 1)));
    let reader = open(&server);
    add_partitions(&reader, 5000, Some(1));
    finish(&reader, 5000);
    assert!(server.connections.load(Ordering::Relaxed) <= 7);
    assert_eq!(server.fetches.lock().len(), 5000);
}

#[test]
fn quiet_buckets_leave_the_short_polls_of_a_busy_one_and_still_get_their_rows() {
    let has_news = Arc::new(Mutex::new(vec![0]));
    let news = has_news.clone();
    let server = FaultyServer::start(move |request| {
        each_bucket(request, |fetch| {
            let is_due =
                request.max_wait_ms.is_some() && news.lock().contains(&fetch.partition_id.unwrap());
            BucketRecords {
                high_watermark: Some(fetch.offset + i64::from(is_due)),
                records: rows(fetch, 1).records.filter(|_| is_due),
                ..BucketRecords::default()
            }
        })
    });
    let reader = open(&server);
    add_partitions(&reader, 1000, None);
    let next_split = || {
        assert!(reader.wait(DEADLINE));
        reader.poll().unwrap().split
    };
    let size_of_last_poll = |wait| {
        let fetches = server.fetches.lock();
        let poll = fetches.iter().rfind(|it| it.max_wait_ms == Some(wait));
        poll.map_or(0, |it| it.tables[0].buckets.len())
    };
    let started = Instant::now();
    while size_of_last_poll(100) < 1000 - 32 || size_of_last_poll(50) > 32 {
        assert!(started.elapsed() < DEADLINE, "the quiet buckets stay");
        assert_eq!(next_split(), 0);
    }

    has_news.lock().push(500);
    while next_split() != 500 {
        assert!(started.elapsed() < DEADLINE, "a quiet bucket is not read");
    }
}
