//! The words and symbols of a filter's text, and errors that say where in it they are.

use std::mem;

use sqlparser::dialect::Dialect;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Location, Tokenizer};

use crate::error::{Error, Result};

/// A name may be in any script, and may be quoted as in Flink or as in standard SQL.
#[derive(Debug)]
struct FilterDialect;

impl Dialect for FilterDialect {
    fn is_identifier_start(&self, letter: char) -> bool {
        letter.is_alphabetic() || letter == '_'
    }

    fn is_identifier_part(&self, letter: char) -> bool {
        letter.is_alphanumeric() || letter == '_'
    }
}

/// A parser that stands before the first token of `text`.
pub(super) fn tokenize(text: &str) -> Result<Parser<'static>> {
    let tokens = Tokenizer::new(&FilterDialect, text).tokenize_with_location();
    let tokens =
        tokens.map_err(|it| unexpected("a name, a constant or an operator", text, it.location))?;
    Ok(Parser::new(&FilterDialect).with_tokens_with_locations(tokens))
}

/// `place` counts lines and characters from 1. The end of the text has the line 0.
pub(super) fn unexpected(wanted: &str, text: &str, place: Location) -> Error {
    let mut next = Location::new(1, 1);
    let start = text.find(|letter| {
        let after = match letter {
            '\n' => Location::new(next.line + 1, 1),
            _ => Location::new(next.line, next.column + 1),
        };
        mem::replace(&mut next, after) == place
    });
    Error::invalid(match start {
        Some(start) => format!("the filter needs {wanted} at: {}", text[start..].trim_end()),
        None => format!("the filter needs {wanted} at its end"),
    })
}
