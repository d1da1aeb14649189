//! What only the servers of Fluss 1.0.0 have. None is released as a jar, so the stand-in answers as
//! that release's client expects.

use std::collections::{BTreeMap, BTreeSet};

use arrow::array::AsArray;
use arrow::datatypes::Int64Type;
use fluss_client::rpc::enumeration::*;
use fluss_client::rpc::messages::*;
use fluss_expr::{Comparison, Literal};
use fluss_formats::keys::KeyEncoding;
use fluss_formats::rows::RowFormat;
use fluss_scan::enumerator;
use fluss_testkit::rows::write_row;
use fluss_testkit::server::Reply;
use fluss_testkit::sst::{Changes, Writer};
use fluss_testkit::values::Value;
use futures::executor::block_on;
use prost::Message;
use serde_json::json;
use tempfile::NamedTempFile;

use super::*;

/// The id, the name and the count of buckets of each partition.
const PARTITIONS: [(i64, &str, i32); 2] = [(1, "old", 2), (2, "new", 5)];
/// The id of the system partition `__historical__`, which servers list only if they are asked to.
const HISTORICAL: i64 = 0;
const ROWS_PER_BUCKET: i64 = 3;

fn reply(message: impl Message) -> Option<Reply> {
    Some(Ok(message.encode_to_vec()))
}

/// `GET_KV_SNAPSHOT_METADATA` is offered in the versions from `min` to `max`.
fn versions(min: i32, max: i32) -> Option<Reply> {
    let offer = |api_key| match api_key == i32::from(SnapshotRequest::API_KEY) {
        true => ApiVersions { api_key, min, max },
        false => ApiVersions {
            api_key,
            min: 0,
            max: 0,
        },
    };
    reply(ApiVersionsReply {
        versions: (1000..=1066).map(offer).collect(),
    })
}

/// The `id` of each row of the splits, and how the last of them has ended.
fn read_splits(scan: ReaderDescriptor, splits: Vec<Split>) -> (Vec<i64>, Ending) {
    let (reader, mut ids, mut ending) = (start(scan), Vec::new(), None);
    for (id, split) in (0..).zip(splits) {
        reader.add_split(id, split).unwrap();
        ending = loop {
            match next(&reader) {
                Content::Rows(batch, _) => {
                    ids.extend(batch.rows.column(0).as_primitive::<Int64Type>().values())
                }
                Content::End(ending) => break Some(ending.unwrap()),
                _ => {}
            }
        };
    }
    (ids, ending.unwrap())
}

/// Reads a snapshot of the ids 0 to 9. With a row TTL, its values start with the time of writing.
fn read_snapshot(has_ttl: bool, (min, max): (i32, i32)) -> (Vec<i64>, Ending) {
    let columns = [table_with(&[]).schema.column("id").unwrap()];
    let entry = |id: u8| {
        let tag = if has_ttl {
            &1_800_000_000_000i64.to_be_bytes()[..]
        } else {
            &[]
        };
        let row = write_row(RowFormat::Compacted, &columns, &[Value::Number(id.into())]);
        (vec![id], Some([tag, &1i16.to_le_bytes(), &row].concat()))
    };
    let (file, rows) = (
        NamedTempFile::new().unwrap(),
        Changes::from_iter((0..10).map(entry)),
    );
    std::fs::write(&file, Writer::new(0).file(&rows, 1)).unwrap();
    let files = vec![SnapshotFile {
        path: file.path().display().to_string(),
        name: "1.sst".into(),
    }];

    let server = FaultyServer::start(|_| Answer::Silence);
    if has_ttl {
        let properties = [
            ("table.kv.ttl", "1 d"),
            ("table.kv.value-layout-version", "2"),
        ];
        *server.properties.lock() = table_with(&properties).properties;
    }
    server.answer_first(move |key, version, _| match key {
        ApiVersionsRequest::API_KEY => versions(min, max),
        SnapshotRequest::API_KEY if (min.max(has_ttl.into())..=max).contains(&version.into()) => {
            reply(SnapshotReply {
                files: files.clone(),
            })
        }
        SnapshotRequest::API_KEY => Some(Err(codes::UNSUPPORTED_VERSION)),
        _ => None,
    });
    let split = SnapshotSplit {
        bucket: bucket(0),
        snapshot_id: Some(1),
        tail: None,
        skip: 0,
    };
    read_splits(scan_of(&server), vec![Split::Snapshot(split)])
}

#[test]
fn a_snapshot_is_asked_for_in_the_highest_version_that_both_sides_have() {
    for (has_ttl, offered) in [
        (true, (0, 1)),
        (true, (1, 7)),
        (false, (0, 0)),
        (false, (0, 1)),
    ] {
        let expected = ((0..10).collect(), Ending::Finished);
        assert_eq!(read_snapshot(has_ttl, offered), expected, "{offered:?}");
    }

    let (ids, Ending::HandOver(reason)) = read_snapshot(true, (2, 7)) else {
        panic!("a later protocol is not ours to read");
    };
    assert!(
        ids.is_empty() && reason.to_string().contains("API 1024"),
        "{reason}"
    );
}

fn count_of(partition_id: Option<i64>) -> Option<i32> {
    PARTITIONS
        .iter()
        .find(|it| Some(it.0) == partition_id)
        .map(|it| it.2)
}

/// A log table whose `bucket.num` went from 2 to 5, and that has a historical partition. Its server
/// refuses a call that names another count of buckets than the partition has.
fn rescaled(has_lake: bool) -> Arc<FaultyServer> {
    let server = FaultyServer::start(|request| {
        each_bucket(request, |fetch| {
            match fetch.routing_bucket_count == count_of(fetch.partition_id) {
                true => rows(fetch, ROWS_PER_BUCKET),
                false => error(codes::INVALID_BUCKET_ROUTING),
            }
        })
    });
    let port = server.port.into();
    server.answer_first(move |key, _, request| match key {
        ApiVersionsRequest::API_KEY => versions(0, 1),
        TableInfoRequest::API_KEY => reply(table_info(has_lake)),
        PartitionsRequest::API_KEY => reply(partitions()),
        MetadataRequest::API_KEY => {
            reply(metadata(MetadataRequest::decode(request).unwrap(), port))
        }
        ListOffsetsRequest::API_KEY => offsets(ListOffsetsRequest::decode(request).unwrap()),
        LakeSnapshotRequest::API_KEY => reply(LakeSnapshotReply {
            table_id: TABLE_ID,
            snapshot_id: 1,
            buckets: vec![TieredBucket {
                partition_id: Some(HISTORICAL),
                bucket: 0,
                log_offset: Some(4),
            }],
        }),
        _ => None,
    });
    server
}

fn table_info(has_lake: bool) -> TableInfoReply {
    let column = |name, of| json!({"name": name, "data_type": {"type": of}});
    let table = json!({
        "schema": {"columns": [column("id", "BIGINT"), column("p", "STRING")]},
        "bucket_count": 5,
        "bucket_key": ["id"],
        "partition_key": ["p"],
        "properties": {
            "table.datalake.enabled": has_lake.to_string(),
            "table.datalake.historical-partition.enabled": has_lake.to_string(),
        },
    });
    TableInfoReply {
        table_id: TABLE_ID,
        schema_id: 1,
        table_json: table.to_string().into(),
    }
}

fn partitions() -> PartitionsReply {
    let partitions = PARTITIONS.map(|(id, name, _)| PartitionInfo {
        id,
        spec: PartitionSpec {
            values: vec![PartitionValue { value: name.into() }],
        },
    });
    PartitionsReply {
        partitions: partitions.into(),
    }
}

fn metadata(request: MetadataRequest, port: i32) -> MetadataReply {
    let partition = |partition_id| {
        let bucket_count = count_of(Some(partition_id));
        let buckets = (0..bucket_count.unwrap()).map(|id| BucketMetadata {
            id,
            leader: Some(0),
        });
        PartitionMetadata {
            partition_id,
            buckets: buckets.collect(),
            bucket_count,
        }
    };
    MetadataReply {
        tablet_servers: vec![ServerNode {
            id: 0,
            host: "127.0.0.1".into(),
            port,
        }],
        partitions: request.partition_ids.into_iter().map(partition).collect(),
        ..MetadataReply::default()
    }
}

fn offsets(request: ListOffsetsRequest) -> Option<Reply> {
    if request.routing_bucket_count != count_of(request.partition_id) {
        return Some(Err(codes::INVALID_BUCKET_ROUTING));
    }
    const LATEST: i32 = 1;
    let offset = Some(if request.offset_type == LATEST {
        ROWS_PER_BUCKET
    } else {
        0
    });
    let buckets = (request.buckets.into_iter()).map(|bucket| BucketOffset {
        bucket,
        offset,
        ..BucketOffset::default()
    });
    reply(ListOffsetsReply {
        buckets: buckets.collect(),
    })
}

/// The splits, and the partition and the bucket of each.
fn plan(ReaderDescriptor { client, scan, .. }: ReaderDescriptor) -> (Vec<Split>, Vec<(i64, i32)>) {
    let client = Arc::new(Client::new(client));
    let splits = block_on(enumerator::enumerate(
        client, scan, TABLE_ID, false, DEADLINE,
    ))
    .unwrap()
    .splits;
    let places = splits.iter().map(|split| match split {
        Split::Log(it) => (it.bucket.partition_id.unwrap(), it.bucket.id),
        other => panic!("{other} is no log"),
    });
    let places = places.collect();
    (splits, places)
}

#[test]
fn each_partition_is_planned_and_read_with_its_own_count_of_buckets() {
    let server = rescaled(false);

    let (splits, places) = plan(scan_of(&server));

    assert_eq!(
        places,
        [(1, 0), (1, 1), (2, 0), (2, 1), (2, 2), (2, 3), (2, 4)]
    );
    assert_eq!(
        read_splits(scan_of(&server), splits),
        ([0, 1, 2].repeat(7), Ending::Finished)
    );
}

#[test]
fn a_key_is_looked_for_in_the_bucket_that_it_has_in_each_partition() {
    let server = rescaled(false);
    for key in 0..10u8 {
        let mut scan = scan_of(&server);
        scan.scan.plan.filter = Some(Filter {
            condition: Expr::column("id").compare(Comparison::Equal, Literal::Integer(key.into())),
            exactness: Exactness::Exact,
        });

        let expected =
            PARTITIONS.map(|(id, _, count)| (id, KeyEncoding::Compacted.bucket_of(&[key], count)));
        assert_eq!(plan(scan).1, expected);
    }
}

#[test]
fn a_historical_partition_shows_only_in_the_lake() {
    let ReaderDescriptor { client, scan, .. } = scan_of(&rescaled(true));
    let client = Arc::new(Client::new(client));

    let listing = block_on(enumerator::list_partitions(
        client,
        scan.table,
        None,
        Duration::ZERO,
    ))
    .unwrap();

    assert_eq!(
        BTreeSet::from_iter(listing.partitions.into_keys()),
        [Some(1), Some(2)].into()
    );
    let in_lake = BTreeMap::from([(Some(HISTORICAL), [(0, 4)].into())]);
    assert_eq!(listing.tiered, Some(in_lake));
}
