//! Dates and times as text. A text that is not exactly of the expected form is deferred, as Java
//! then guesses in many ways.

use arrow::array::ArrayRef;
use chrono::{Datelike, NaiveDate};
use fluss_core::ColumnType;

use super::call::{Arguments, Body, Signature, body};
use super::number_text::is_word;
use super::rows::{Missing, Outcome, SLACK, Texts, defer_unless, null_unless, to_texts};
use super::time::{DAY, HOUR, MINUTE, Moment, Moments, SECOND, start_of, to_moments};

/// Java's letters for the year, month, day, hour, minute, second, fraction, and the hour from 1 to 12.
const LETTERS: &[u8; 8] = b"yMdHmsSh";
const YEAR: usize = 0;
const FRACTION: usize = 6;
const FRACTION_DIGITS: usize = 9;

const DATE: [&str; 5] = ["yyyy", "'-", "MM", "'-", "dd"];
const TIME: [&str; 5] = ["HH", "':", "mm", "':", "ss"];

enum Piece {
    Text(Vec<u8>),
    /// Its position in [`LETTERS`], and how often the pattern repeats its letter.
    Field(usize, usize),
}

struct Pattern(Vec<Piece>);

impl Pattern {
    /// A piece is a run of one of the [`LETTERS`], or an apostrophe and then fixed text.
    fn of<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let piece = |text: &str| match text.as_bytes() {
            [b'\'', text @ ..] => Some(Piece::Text(text.into())),
            [letter, ..] if text.len() <= FRACTION_DIGITS => Some(Piece::Field(
                LETTERS.iter().position(|it| it == letter)?,
                text.len(),
            )),
            _ => None,
        };
        pieces
            .into_iter()
            .map(piece)
            .collect::<Option<_>>()
            .map(Self)
    }

    fn of_call(call: &Signature<'_>, first: usize) -> Option<Self> {
        let pieces = (first..call.arguments.len()).map(|it| call.text(it));
        Self::of(pieces.collect::<Option<Vec<_>>>()?)
    }

    /// All moments in one span of so many milliseconds have the same text. `None` with a fraction.
    fn unit(&self) -> Option<i64> {
        const UNITS: [i64; LETTERS.len()] = [DAY, DAY, DAY, HOUR, MINUTE, SECOND, 0, HOUR];
        let units = self.0.iter().map(|piece| match piece {
            Piece::Text(_) => DAY,
            Piece::Field(field, _) => UNITS[*field],
        });
        units.min().filter(|it| *it > 0)
    }

    fn write(&self, moment: Moment, out: &mut Vec<u8>) -> Outcome<()> {
        let (date, time, start) = (moment.date()?, moment.millis.rem_euclid(DAY), out.len());
        let [hour, minute, second] =
            [time / HOUR, time % HOUR / MINUTE, time % MINUTE / SECOND].map(|it| it as u32);
        let (year, nanos) = (date.year() as u32, moment.nano_of_second());
        let fields = [
            year,
            date.month(),
            date.day(),
            hour,
            minute,
            second,
            nanos,
            (hour + 11) % 12 + 1,
        ];
        for piece in &self.0 {
            match *piece {
                Piece::Text(ref text) => out.extend_from_slice(text),
                Piece::Field(YEAR, 2) => write_digits(year % 100, 2, out),
                Piece::Field(FRACTION, width) => {
                    write_digits(nanos / fraction_unit(width), width, out)
                }
                Piece::Field(field, width) => write_digits(fields[field], width, out),
            }
        }
        defer_unless(out.len() - start <= SLACK)
    }

    /// The moment, and the text after it.
    fn read<'a>(&self, mut text: &'a [u8]) -> Option<(Moment, &'a [u8])> {
        let mut fields = [1970, 1, 1, 0, 0, 0, 0];
        for piece in &self.0 {
            match *piece {
                Piece::Text(ref fixed) => text = text.strip_prefix(&fixed[..])?,
                Piece::Field(field, mut width) => {
                    if width == 1
                        && field != FRACTION
                        && text.get(1).is_some_and(u8::is_ascii_digit)
                    {
                        width = 2;
                    }
                    let unit = if field == FRACTION {
                        fraction_unit(width)
                    } else {
                        1
                    };
                    *fields.get_mut(field)? = read_digits(text.get(..width)?)? * unit;
                    text = &text[width..];
                }
            }
        }
        let [
            year,
            month,
            day,
            hour @ ..24,
            minute @ ..60,
            second @ ..60,
            nanos,
        ] = fields
        else {
            return None;
        };
        let date = NaiveDate::from_ymd_opt(year as i32, month, day).filter(|_| year > 0)?;
        let seconds = i64::from((hour * 60 + minute) * 60 + second);
        Some((
            with_fraction(start_of(date) + seconds * SECOND, nanos),
            text,
        ))
    }
}

fn with_fraction(millis: i64, nanos: u32) -> Moment {
    Moment {
        millis: millis + i64::from(nanos / 1_000_000),
        nanos: (nanos % 1_000_000) as i32,
    }
}

fn fraction_unit(digits: usize) -> u32 {
    10_u32.pow((FRACTION_DIGITS - digits) as u32)
}

fn read_digits(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |value, it| {
        Some(value * 10 + char::from(*it).to_digit(10)?)
    })
}

#[inline]
fn write_digits(value: u32, width: usize, out: &mut Vec<u8>) {
    if width == 2 && value < 100 {
        return out.extend_from_slice(&[b'0' + (value / 10) as u8, b'0' + (value % 10) as u8]);
    }
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value).as_bytes();
    out.resize(out.len() + width.saturating_sub(digits.len()), b'0');
    out.extend_from_slice(digits);
}

pub(super) fn format(call: &Signature<'_>) -> Option<Body> {
    let pattern = Pattern::of_call(call, 1)?;
    let unit = pattern.unit();
    body(move |arguments| {
        let values = Moments::of(arguments, 0)?;
        // A log's rows come nearly in the order of their time, so most have the text of the row before.
        let (mut span, mut text) = (0..0, Vec::new());
        to_texts(arguments, |row, out| {
            let moment = values.get(row)?;
            let Some(unit) = unit else {
                return pattern.write(moment, out);
            };
            if !span.contains(&moment.millis) {
                span = 0..0;
                text.clear();
                pattern.write(moment, &mut text)?;
                let start = moment.millis - moment.millis.rem_euclid(unit);
                span = start..start + unit;
            }
            out.extend_from_slice(&text);
            Ok(())
        })
    })
}

pub(super) fn parse(call: &Signature<'_>) -> Option<Body> {
    let (is_legacy, pattern, result) = (
        call.flag(1)?,
        Pattern::of_call(call, 2)?,
        call.result.clone(),
    );
    let refuses_words = !is_legacy && matches!(pattern.0.first(), Some(Piece::Field(..)));
    body(move |arguments| {
        let texts = Texts::of(arguments, 0)?;
        to_moments(arguments, &result, |row| {
            let text = texts.bytes(row)?;
            null_unless(!(refuses_words && is_word(text)))?;
            match pattern.read(text) {
                Some((moment, [])) => Ok(moment.truncated(3)),
                // `SimpleDateFormat` ignores what follows, if that cannot go on the last number.
                Some((moment, [b'.' | b' ' | b'T', ..])) if is_legacy => Ok(moment),
                _ => Err(Missing::Deferred),
            }
        })
    })
}

/// The form that a cast reads and writes for a type.
pub(super) struct Standard {
    of: ColumnType,
    date: Pattern,
    time: Pattern,
}

impl Standard {
    pub fn of(of: &ColumnType) -> Self {
        let [date, time] = [DATE, TIME].map(|it| Pattern::of(it).unwrap_or(Pattern(Vec::new())));
        Self {
            of: of.clone(),
            date,
            time,
        }
    }

    pub fn parse(&self, text: &[u8]) -> Outcome<Moment> {
        let moment = || match self.of {
            ColumnType::Time(_) => self
                .time
                .read(text)
                .filter(|it| it.1.is_empty())
                .map(|it| it.0),
            _ => match (self.date.read(text)?, self.of.timestamp_precision()) {
                ((date, []), _) | ((date, [b' ', ..]), None) => Some(date),
                ((date, [b' ', time @ ..]), Some(digits)) => {
                    let (time, nanos) = match self.time.read(time)? {
                        (time, []) => (time, 0),
                        (time, [b'.', fraction @ ..])
                            if (1..=FRACTION_DIGITS).contains(&fraction.len()) =>
                        {
                            (time, read_digits(fraction)? * fraction_unit(fraction.len()))
                        }
                        _ => return None,
                    };
                    Some(with_fraction(date.millis + time.millis, nanos).truncated(digits))
                }
                _ => None,
            },
        };
        moment().ok_or(Missing::Deferred)
    }

    fn write(&self, moment: Moment, out: &mut Vec<u8>) -> Outcome<()> {
        let Some(digits) = self.of.timestamp_precision() else {
            let pattern = if self.of == ColumnType::Date {
                &self.date
            } else {
                &self.time
            };
            defer_unless(self.of == ColumnType::Date || (0..DAY).contains(&moment.millis))?;
            return pattern.write(moment, out);
        };
        // Flink 1 prints digits beyond the precision, and Flink 2 does not.
        defer_unless(moment.truncated(digits) == moment)?;
        self.date.write(moment, out)?;
        out.push(b' ');
        self.time.write(moment, out)?;
        if digits > 0 {
            out.push(b'.');
            write_digits(
                moment.nano_of_second() / fraction_unit(digits.into()),
                digits.into(),
                out,
            );
        }
        Ok(())
    }
}

pub(super) fn write_standard(arguments: &mut dyn Arguments, of: &ColumnType) -> Option<ArrayRef> {
    let (values, standard) = (Moments::of(arguments, 0)?, Standard::of(of));
    to_texts(arguments, |row, out| standard.write(values.get(row)?, out))
}
