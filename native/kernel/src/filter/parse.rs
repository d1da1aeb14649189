//! Reads a filter from the part of SQL that [`Filter`] can state.

use std::str::FromStr;

use fluss_reader::Test;

use super::bind::{MAX_DEPTH, too_deep};
use super::tokens::{Token, tokens, unexpected};
use super::{Column, Filter, Value, column};
use crate::error::{Error, Result};

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser {
            rest: &tokens(text)?,
        };
        let filter = parser.any_of(0)?;
        match parser.rest {
            [] => Ok(filter),
            _ => Err(parser.needs("AND or OR")),
        }
    }
}

struct Parser<'a> {
    rest: &'a [(Token<'a>, &'a str)],
}

impl Parser<'_> {
    fn any_of(&mut self, depth: usize) -> Result<Filter> {
        let mut filter = self.all_of(depth)?;
        while self.skips("OR") {
            filter = filter.or(self.all_of(depth)?);
        }
        Ok(filter)
    }

    fn all_of(&mut self, depth: usize) -> Result<Filter> {
        let mut filter = self.factor(depth)?;
        while self.skips("AND") {
            filter = filter.and(self.factor(depth)?);
        }
        Ok(filter)
    }

    fn factor(&mut self, depth: usize) -> Result<Filter> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        if self.skips("NOT") {
            return Ok(!self.factor(depth + 1)?);
        }
        if self.skips("(") {
            let inner = self.any_of(depth + 1)?;
            return self.skip(")").map(|()| inner);
        }
        let mut tested = column(self.name()?);
        while self.skips(".") {
            tested = tested.field(self.name()?);
        }
        let (path, before) = (tested.0.clone(), self.rest);
        let mut filter = self.test(tested)?;
        let taken = &before[..before.len() - self.rest.len()];
        if taken
            .iter()
            .any(|(token, _)| matches!(token, Token::Number(_)))
        {
            filter.numbers_typed_for.push(path);
        }
        Ok(filter)
    }

    fn test(&mut self, tested: Column) -> Result<Filter> {
        type Compare = fn(Column, Value) -> Filter;
        let comparisons: [(&str, Compare); 7] = [
            ("=", Column::eq),
            ("<>", Column::not_eq),
            ("!=", Column::not_eq),
            ("<", Column::lt),
            ("<=", Column::lt_eq),
            (">", Column::gt),
            (">=", Column::gt_eq),
        ];
        if let Some((_, compare)) = comparisons.iter().find(|(symbol, _)| self.skips(symbol)) {
            return Ok(compare(tested, self.value()?));
        }
        let (is, negated) = (self.skips("IS"), self.skips("NOT"));
        let filter = if is {
            self.skip("NULL").map(|()| tested.is_null())?
        } else if self.skips("IN") {
            tested.is_in(self.list()?)
        } else if self.skips("LIKE") {
            self.take("a pattern such as 'a%', '%a' or '%a%'", |token| {
                like(tested, token)
            })?
        } else {
            return Err(self.needs("a comparison, IS, IN or LIKE"));
        };
        Ok(if negated { !filter } else { filter })
    }

    fn list(&mut self) -> Result<Vec<Value>> {
        self.skip("(")?;
        let mut values = vec![self.value()?];
        while self.skips(",") {
            values.push(self.value()?);
        }
        self.skip(")").map(|()| values)
    }

    fn name(&mut self) -> Result<String> {
        self.take("a column's name", |token| match token {
            Token::Word(name) => Some((*name).into()),
            Token::QuotedName(name) => Some(name.clone()),
            _ => None,
        })
    }

    fn value(&mut self) -> Result<Value> {
        // The column's type says the same.
        _ = self.skips("DATE") || self.skips("TIME") || self.skips("TIMESTAMP");
        self.take("a constant", |token| match token {
            Token::Text(text) => Some(text.as_str().into()),
            Token::Number(text) => number(text),
            Token::Word(word) => word
                .to_ascii_lowercase()
                .parse::<bool>()
                .ok()
                .map(Into::into),
            _ => None,
        })
    }

    /// Makes no error, as each would copy the rest of the text.
    fn skips(&mut self, wanted: &str) -> bool {
        let is_next = match self.rest.first() {
            Some((Token::Word(found), _)) => found.eq_ignore_ascii_case(wanted),
            Some((Token::Symbol(found), _)) => *found == wanted,
            _ => false,
        };
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    fn skip(&mut self, wanted: &str) -> Result<()> {
        if self.skips(wanted) {
            return Ok(());
        }
        Err(self.needs(wanted))
    }

    fn take<T>(&mut self, wanted: &str, read: impl FnOnce(&Token<'_>) -> Option<T>) -> Result<T> {
        let taken = self.rest.first().and_then(|(token, _)| read(token));
        let taken = taken.ok_or_else(|| self.needs(wanted))?;
        self.rest = &self.rest[1..];
        Ok(taken)
    }

    fn needs(&self, wanted: &str) -> Error {
        unexpected(wanted, self.rest.first().map_or("", |(_, text)| text))
    }
}

fn number(text: &str) -> Option<Value> {
    if text.contains(['e', 'E']) {
        return text.parse::<f64>().ok().map(Into::into);
    }
    text.parse::<i64>().ok().map(Into::into).or_else(|| {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let unscaled = format!("{whole}{fraction}").parse().ok()?;
        Some(Value::decimal(unscaled, fraction.len().try_into().ok()?))
    })
}

fn like(tested: Column, pattern: &Token<'_>) -> Option<Filter> {
    let Token::Text(pattern) = pattern else {
        return None;
    };
    let fixed = Some(pattern.trim_matches('%')).filter(|it| !it.contains(['%', '_']))?;
    Some(match (pattern.starts_with('%'), pattern.ends_with('%')) {
        (false, false) => tested.eq(fixed),
        (false, true) => tested.starts_with(fixed),
        (true, false) => tested.test(Test::EndsWith(fixed.into())),
        (true, true) => tested.test(Test::Contains(fixed.into())),
    })
}
