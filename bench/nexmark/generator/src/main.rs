//! `nexmark-generator SEED` writes Nexmark events to standard output until it is closed.
//!
//! An event is its type (one byte: 0 person, 1 auction, 2 bid), then its fields in the order of
//! the event table. A number or a time in milliseconds takes eight bytes. A string is a two-byte
//! length and UTF-8. All are big-endian.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use nexmark::EventGenerator;
use nexmark::config::NexmarkConfig;
use nexmark::event::Event;

/// 2025-01-01 00:00 UTC. The crate's default is the current time.
const BASE_TIME_MILLIS: u64 = 1_735_689_600_000;

/// The crate seeds each event with its id, so a seed selects a range of ids. The stride is a
/// multiple of 50, the period of the event types.
const IDS_PER_SEED: usize = 10_000_000_000;

enum Field<'a> {
    Number(usize),
    Time(u64),
    Text(&'a str),
}

fn main() -> ExitCode {
    let Some(Ok(seed)) = std::env::args().nth(1).map(|seed| seed.parse()) else {
        eprintln!("usage: nexmark-generator SEED, a number from 0 to 65535");
        return ExitCode::FAILURE;
    };
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match EventGenerator::new(config(seed)).try_for_each(|event| write_event(&mut out, &event)) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            eprintln!("nexmark-generator: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn config(seed: u16) -> NexmarkConfig {
    let mut config = NexmarkConfig {
        base_time: BASE_TIME_MILLIS,
        first_event_id: usize::from(seed) * IDS_PER_SEED,
        ..NexmarkConfig::default()
    };
    // The benchmark's queries look for 'OR', 'ID' and 'CA'.
    for state in &mut config.us_states {
        state.make_ascii_uppercase();
    }
    config
}

fn write_event(out: &mut impl Write, event: &Event) -> io::Result<()> {
    use Field::{Number, Text, Time};
    let (event_type, fields): (u8, &[Field]) = match event {
        Event::Person(p) => (
            0,
            &[
                Number(p.id),
                Text(&p.name),
                Text(&p.email_address),
                Text(&p.credit_card),
                Text(&p.city),
                Text(&p.state),
                Time(p.date_time),
                Text(&p.extra),
            ],
        ),
        Event::Auction(a) => (
            1,
            &[
                Number(a.id),
                Text(&a.item_name),
                Text(&a.description),
                Number(a.initial_bid),
                Number(a.reserve),
                Time(a.date_time),
                Time(a.expires),
                Number(a.seller),
                Number(a.category),
                Text(&a.extra),
            ],
        ),
        Event::Bid(b) => (
            2,
            &[
                Number(b.auction),
                Number(b.bidder),
                Number(b.price),
                Text(&b.channel),
                Text(&b.url),
                Time(b.date_time),
                Text(&b.extra),
            ],
        ),
    };
    out.write_all(&[event_type])?;
    fields.iter().try_for_each(|field| write_field(out, field))
}

fn write_field(out: &mut impl Write, field: &Field) -> io::Result<()> {
    match *field {
        Field::Number(number) => out.write_all(&(number as u64).to_be_bytes()),
        Field::Time(millis) => out.write_all(&millis.to_be_bytes()),
        Field::Text(text) => {
            let length = u16::try_from(text.len()).map_err(io::Error::other)?;
            out.write_all(&length.to_be_bytes())?;
            out.write_all(text.as_bytes())
        }
    }
}
