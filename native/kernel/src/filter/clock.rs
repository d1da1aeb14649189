//! Constants such as `now() - INTERVAL '1' HOUR`. The clock is read once, with the filter's text.

use std::time::UNIX_EPOCH;

use arrow::compute::kernels::cast_utils::parse_interval_month_day_nano;
use arrow::datatypes::TimestampMillisecondType as Millis;
use arrow::temporal_conversions::{MILLISECONDS_IN_DAY, timestamp_ms_to_datetime};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use crate::error::{Error, Result};

pub(super) fn now() -> i64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}

/// Whether the next word asks for the time, and if so whether only for the date.
pub(super) fn is_date(sql: &Parser<'_>) -> Option<bool> {
    let [Token::Word(word), next] = sql.peek_tokens() else {
        return None;
    };
    match word.keyword {
        Keyword::CURRENT_DATE => Some(true),
        Keyword::CURRENT_TIMESTAMP => Some(false),
        _ => (word.value.eq_ignore_ascii_case("now") && next == Token::LParen).then_some(false),
    }
}

/// Reads that word and the intervals that follow it, and gives the moment in ISO 8601 and UTC.
pub(super) fn moment(sql: &mut Parser<'_>, now: i64, is_date: bool) -> Result<String> {
    sql.advance_token();
    _ = sql.consume_tokens(&[Token::LParen, Token::RParen]);
    let into_day = if is_date {
        now % MILLISECONDS_IN_DAY
    } else {
        0
    };
    let moment = shifted(sql, now - into_day).and_then(timestamp_ms_to_datetime);
    let text = moment.map(|it| it.to_string()).ok_or_else(|| {
        Error::invalid("the filter needs an interval such as INTERVAL '1' HOUR after + or -")
    })?;
    Ok(text.trim_end_matches(" 00:00:00").into())
}

fn shifted(sql: &mut Parser<'_>, mut millis: i64) -> Option<i64> {
    loop {
        let shift = if sql.consume_token(&Token::Plus) {
            Millis::add_month_day_nano
        } else if sql.consume_token(&Token::Minus) {
            Millis::subtract_month_day_nano
        } else {
            return Some(millis);
        };
        sql.expect_keyword(Keyword::INTERVAL).ok()?;
        let (Token::SingleQuotedString(mut length) | Token::Number(mut length, _)) =
            sql.next_token().token
        else {
            return None;
        };
        if !length.contains(char::is_alphabetic) {
            let Token::Word(unit) = sql.next_token().token else {
                return None;
            };
            length = format!("{length} {unit}");
        }
        let interval = parse_interval_month_day_nano(&length).ok()?;
        millis = shift(millis, interval, "UTC".parse().ok()?)?;
    }
}

#[cfg(test)]
mod tests {
    use super::super::sql_text::tokenize;
    use super::*;

    #[test]
    fn a_moment_is_read_as_each_dialect_writes_it() {
        // 2024-03-31 13:00:00.250
        let read = |text| {
            let mut sql = tokenize(text).unwrap();
            let is_date = is_date(&sql).unwrap();
            moment(&mut sql, 1_711_890_000_250, is_date).ok()
        };
        for (text, expected) in [
            ("NOW()", Some("2024-03-31 13:00:00.250")),
            ("now() - INTERVAL '1' HOUR", Some("2024-03-31 12:00:00.250")),
            (
                "current_timestamp + interval '90 minutes'",
                Some("2024-03-31 14:30:00.250"),
            ),
            ("CURRENT_DATE", Some("2024-03-31")),
            (
                "current_date() - INTERVAL 1 MONTH + INTERVAL 2 DAYS",
                Some("2024-03-02"),
            ),
            ("CURRENT_DATE - 1", None),
            ("now() - INTERVAL '1'", None),
            ("now() - INTERVAL '1' AND c", None),
            ("now() + INTERVAL '99999999' YEAR", None),
        ] {
            assert_eq!(read(text).as_deref(), expected, "{text}");
        }
    }
}
