//! Constants such as `now() - INTERVAL '1' HOUR`. The clock is read once, with the filter's text.

use std::time::UNIX_EPOCH;

use arrow::compute::kernels::cast_utils::parse_interval_month_day_nano;
use arrow::datatypes::{IntervalMonthDayNano, TimestampMillisecondType as Millis};
use arrow::temporal_conversions::{MILLISECONDS_IN_DAY, timestamp_ms_to_datetime};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, Word};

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
    let mut millis = Some(now - into_day);
    while let Some(interval) = signed_interval(sql)? {
        millis =
            millis.and_then(|it| Millis::add_month_day_nano(it, interval, "UTC".parse().ok()?));
    }
    if matches!(sql.peek_token_ref().token, Token::Plus | Token::Minus) {
        return Err(no_interval());
    }
    let moment = millis
        .and_then(timestamp_ms_to_datetime)
        .ok_or_else(no_interval)?;
    Ok(moment.to_string().trim_end_matches(" 00:00:00").into())
}

/// Reads `+ INTERVAL '1' HOUR` or the like, if that comes next.
pub(super) fn signed_interval(sql: &mut Parser<'_>) -> Result<Option<IntervalMonthDayNano>> {
    let [
        sign @ (Token::Plus | Token::Minus),
        Token::Word(Word {
            keyword: Keyword::INTERVAL,
            ..
        }),
        Token::SingleQuotedString(mut length) | Token::Number(mut length, _),
    ] = sql.peek_tokens()
    else {
        return Ok(None);
    };
    (0..3).for_each(|_| sql.advance_token());
    if !length.contains(char::is_alphabetic) {
        let Token::Word(unit) = sql.next_token().token else {
            return Err(no_interval());
        };
        length = format!("{length} {unit}");
    }
    let interval = parse_interval_month_day_nano(&length).ok();
    let signed = interval.and_then(|it| {
        if sign == Token::Plus {
            Some(it)
        } else {
            it.checked_neg()
        }
    });
    signed.map(Some).ok_or_else(no_interval)
}

fn no_interval() -> Error {
    Error::invalid("the filter needs an interval such as INTERVAL '1' HOUR after + or -")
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
