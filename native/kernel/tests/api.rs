//! What needs no cluster. The `kernel` package of the Java tests runs the command against real ones.
#![allow(clippy::unwrap_used)]

use std::net::TcpListener;
use std::time::Duration;

use fluss_scan::{ErrorKind, Filter, Options, Position, Split, Table, Value, column};
use futures::FutureExt;
use futures::executor::block_on;
use rand::Rng;
use rand::seq::IndexedRandom;

const GOLDEN: &str = include_str!("splits-v1.jsonl");

#[test]
fn splits_of_version_1_are_read_whole() {
    assert!(GOLDEN.lines().count() >= 4);
    for line in GOLDEN.lines() {
        assert_eq!(line.parse::<Split>().unwrap().to_string(), line);
    }
}

#[test]
fn splits_of_version_2_and_positions_of_version_1_are_read_whole() {
    let split = include_str!("splits-v2.jsonl").trim();
    assert_eq!(split.parse::<Split>().unwrap().to_string(), split);
    for line in include_str!("positions-v1.jsonl").lines() {
        assert_eq!(line.parse::<Position>().unwrap().to_string(), line);
        for damaged in [&line[..line.len() - 1], &line.replace("51", "-2")] {
            assert_eq!(
                damaged.parse::<Position>().unwrap_err().kind(),
                ErrorKind::Corrupt
            );
        }
    }
}

#[test]
fn positions_of_version_2_are_read_whole() {
    let golden = include_str!("positions-v2.jsonl");
    assert_eq!(golden.lines().count(), 3);
    for line in golden.lines() {
        assert_eq!(line.parse::<Position>().unwrap().to_string(), line);
    }
}

#[test]
fn an_unknown_version_is_unsupported() {
    let text = r#"{"version":99,"other":[]}"#;
    for error in [
        text.parse::<Split>().unwrap_err(),
        text.parse::<Position>().unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains("version 99"));
    }
}

#[test]
fn a_split_that_is_cut_anywhere_is_corrupt() {
    let mut random = fluss_testkit::random(0);
    for line in GOLDEN.lines().cycle().take(500) {
        let cut = &line[..line.floor_char_boundary(random.random_range(0..line.len()))];
        assert_eq!(cut.parse::<Split>().unwrap_err().kind(), ErrorKind::Corrupt);
    }
}

#[test]
fn sql_gives_the_filter_that_the_builder_gives() {
    let sql = "a = -1 or not `b``c`.d IN (1.50, 2e0) AND e LIKE 'it''s%' AND (f IS NOT NULL OR g >= DATE '2020-01-01')";
    let built = column("a").eq(-1).or((!column("b`c")
        .field("d")
        .is_in([Value::decimal(150, 2), 2.0.into()]))
    .and(column("e").starts_with("it's"))
    .and((!column("f").is_null()).or(column("g").gt_eq("2020-01-01"))));
    assert_eq!(sql.parse::<Filter>().unwrap(), built);
}

#[test]
fn a_chain_of_any_length_is_one_level_deep() {
    let tests = || (0..100_000).map(|it| column("a").eq(it));
    let sql: Vec<_> = (0..100_000).map(|it| format!("a = {it}")).collect();
    for (word, join) in [
        (" OR ", Filter::or as fn(_, _) -> _),
        (" AND ", Filter::and),
    ] {
        // Comparing or dropping a tree this deep would overflow the stack.
        assert!(sql.join(word).parse::<Filter>().unwrap() == tests().reduce(join).unwrap());
    }
}

#[test]
fn a_wrong_filter_says_where() {
    let deep = "(".repeat(100_000);
    for (sql, message) in [
        ("a =", "a constant at its end"),
        ("a = 1 b", "AND or OR at: b"),
        ("a = 'x", "at: 'x"),
        ("a = NULL", "a constant at: NULL"),
        ("a LIKE 5", "a pattern such as"),
        (&deep, "deeper than 50"),
    ] {
        let error = sql.parse::<Filter>().unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn any_text_is_a_filter_or_an_invalid_argument() {
    let words = [
        "a", "é", "=", "<", "1", "-", "1.e", "'", "'x'", "`", "(", ")", ",", ".", "NOT", "IN",
        "IS", "NULL", "OR", " ", "BETWEEN", "LIKE", "ESCAPE", "X'é'", "TRUE", ";",
    ];
    let mut random = fluss_testkit::random(0);
    let mut parsed = 0;
    for _ in 0..50_000 {
        let text: String = (0..random.random_range(0..7))
            .map(|_| *words.choose(&mut random).unwrap())
            .collect();
        match text.parse::<Filter>() {
            Ok(_) => parsed += 1,
            Err(error) => assert_eq!(error.kind(), ErrorKind::InvalidArgument),
        }
    }
    assert!(parsed > 0);
}

#[test]
fn wrong_options_are_named_and_secrets_are_not_shown() {
    let good = || Options::new("127.0.0.1:1");
    for (options, name, message) in [
        (Options::new("host"), "d.t", "`host` is not HOST:PORT"),
        (
            good().retry_for(Duration::ZERO),
            "t",
            "`t` is not DATABASE.TABLE",
        ),
        (good().memory(5), "d.t", "memory is 5 bytes"),
        (good().lease(Duration::ZERO), "d.t", "lease must be"),
    ] {
        let error = block_on(Table::open(options, name)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.to_string().contains(message), "{error}");
    }
    let secret = good()
        .sasl_plain("u", "hush")
        .lake("k", "hush")
        .storage("k", "hush");
    assert!(!format!("{secret:?}").contains("hush"));
}

#[test]
fn a_silent_server_is_a_retryable_timeout() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let moment = Duration::from_millis(50);
    let options = Options::new(server.local_addr().unwrap().to_string())
        .connect_timeout(moment)
        .request_timeout(moment)
        .retry_for(moment);
    let error = block_on(Table::open(options, "d.t")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout, "{error}");
    assert!(error.is_retryable());
}

#[test]
fn dropping_a_call_closes_its_connection() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let hour = Duration::from_secs(3600);
    let options = Options::new(server.local_addr().unwrap().to_string())
        .connect_timeout(hour)
        .request_timeout(hour);
    let mut opening = Table::open(options, "d.t").boxed();
    assert!((&mut opening).now_or_never().is_none());
    let (mut connection, _) = server.accept().unwrap();
    drop(opening);
    connection
        .set_read_timeout(Some(Duration::from_secs(60)))
        .unwrap();
    std::io::copy(&mut connection, &mut std::io::sink()).unwrap();
}

#[test]
fn an_error_of_the_system_is_kept_as_the_source() {
    let closed = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let options = Options::new(closed.to_string()).retry_for(Duration::ZERO);
    let error = block_on(Table::open(options, "d.t")).unwrap_err();
    let source = std::error::Error::source(&error).unwrap();
    let source = source.downcast_ref::<std::io::Error>().unwrap();
    assert_eq!(source.kind(), std::io::ErrorKind::ConnectionRefused);
}

#[test]
fn sql_is_read_as_people_type_it() {
    for (sql, built) in [
        ("a<-1", column("a").lt(-1)),
        ("a!=-9223372036854775808", column("a").not_eq(i64::MIN)),
        ("\r\n\tgröße >= 1E-3 ", column("größe").gt_eq(0.001)),
        (r#""a ""b"._c = TRUE"#, column("a \"b").field("_c").eq(true)),
        (r"date = 'a\'", column("date").eq("a\\")),
        (
            "`not` in(date'2020-01-02')",
            column("not").is_in(["2020-01-02"]),
        ),
    ] {
        assert_eq!(sql.parse::<Filter>().unwrap(), built, "{sql}");
    }
    let error = "é = 1 AND\n ü ? 2".parse::<Filter>().unwrap_err();
    assert!(error.to_string().ends_with("at: ? 2"), "{error}");
}

/// Programs that were written against a release may rely on these traits.
const _: () = {
    const fn is_plain<
        T: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe,
    >() {
    }
    const fn is_shareable<T: Send + Sync + Unpin>() {}
    is_plain::<(
        Table,
        Options,
        Filter,
        Split,
        fluss_scan::Cluster,
        Position,
        fluss_scan::Plan,
        fluss_scan::Error,
    )>();
    is_plain::<fluss_scan::Scan<'_>>();
    is_shareable::<fluss_scan::Batches>();
    const fn is_movable<T: Send + Unpin>() {}
    is_movable::<fluss_scan::Changes>();
};
