//! Reads a filter from the part of SQL that [`Filter`] can state.
//!
//! It drives sqlparser token by token. That crate's own `parse_expr` would make a long chain of OR
//! a tree as deep as the chain is long, and dropping such a tree overflows the stack.

use std::str::FromStr;

use fluss_core::{Comparison, Function, Literal};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::bind::{MAX_DEPTH, too_deep};
use super::sql_text::{tokenize, unexpected};
use super::{Column, Filter, Value, column};
use crate::error::{Error, Result};

const COMPARISONS: [(Token, Comparison); 6] = [
    (Token::Eq, Comparison::Equal),
    (Token::Neq, Comparison::NotEqual),
    (Token::Lt, Comparison::Less),
    (Token::LtEq, Comparison::LessOrEqual),
    (Token::Gt, Comparison::Greater),
    (Token::GtEq, Comparison::GreaterOrEqual),
];

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut grammar = Grammar {
            text,
            sql: tokenize(text)?,
            numbers: 0,
        };
        let filter = grammar.any_of(0)?;
        grammar.take("AND or OR", |token| {
            (*token == Token::EOF).then_some(filter)
        })
    }
}

struct Grammar<'a> {
    text: &'a str,
    sql: Parser<'static>,
    /// How many of the constants so far were numbers.
    numbers: usize,
}

impl Grammar<'_> {
    fn any_of(&mut self, depth: usize) -> Result<Filter> {
        let mut filter = self.all_of(depth)?;
        while self.sql.parse_keyword(Keyword::OR) {
            filter = filter.or(self.all_of(depth)?);
        }
        Ok(filter)
    }

    fn all_of(&mut self, depth: usize) -> Result<Filter> {
        let mut filter = self.factor(depth)?;
        while self.sql.parse_keyword(Keyword::AND) {
            filter = filter.and(self.factor(depth)?);
        }
        Ok(filter)
    }

    fn factor(&mut self, depth: usize) -> Result<Filter> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        if self.sql.parse_keyword(Keyword::NOT) {
            return Ok(!self.factor(depth + 1)?);
        }
        if self.sql.consume_token(&Token::LParen) {
            let inner = self.any_of(depth + 1)?;
            return self.skip(")", &Token::RParen).map(|()| inner);
        }
        let mut tested = column(self.name()?);
        while self.sql.consume_token(&Token::Period) {
            tested = tested.field(self.name()?);
        }
        let (path, numbers_before) = (tested.0.clone(), self.numbers);
        let mut filter = self.test(tested)?;
        if self.numbers > numbers_before {
            filter.numbers_typed_for.push(path);
        }
        Ok(filter)
    }

    fn test(&mut self, tested: Column) -> Result<Filter> {
        if let Some((_, how)) = COMPARISONS
            .into_iter()
            .find(|(it, _)| self.sql.consume_token(it))
        {
            return Ok(tested.compare(how, self.value()?));
        }
        let (is, negated) = (
            self.sql.parse_keyword(Keyword::IS),
            self.sql.parse_keyword(Keyword::NOT),
        );
        let filter = if is {
            self.take("NULL", |token| {
                (keyword(token)? == Keyword::NULL).then(|| tested.is_null())
            })?
        } else if self.sql.parse_keyword(Keyword::IN) {
            tested.is_in(self.list()?)
        } else if self.sql.parse_keyword(Keyword::LIKE) {
            self.take("a pattern such as 'a%', '%a' or '%a%'", |token| {
                like(tested, token)
            })?
        } else {
            self.take("a comparison, IS, IN or LIKE", |_| None)?
        };
        Ok(if negated { !filter } else { filter })
    }

    fn list(&mut self) -> Result<Vec<Value>> {
        self.skip("(", &Token::LParen)?;
        let mut values = vec![self.value()?];
        while self.sql.consume_token(&Token::Comma) {
            values.push(self.value()?);
        }
        self.skip(")", &Token::RParen).map(|()| values)
    }

    fn name(&mut self) -> Result<String> {
        self.take("a column's name", |token| match token {
            Token::Word(name) => Some(name.value.clone()),
            _ => None,
        })
    }

    fn value(&mut self) -> Result<Value> {
        // The column's type says the same as these words.
        _ = self
            .sql
            .parse_one_of_keywords(&[Keyword::DATE, Keyword::TIME, Keyword::TIMESTAMP]);
        let is_negative = self.sql.consume_token(&Token::Minus);
        self.numbers += usize::from(matches!(self.sql.peek_token_ref().token, Token::Number(..)));
        self.take("a constant", |token| match (token, keyword(token)) {
            (Token::Number(digits, false), _) if is_negative => number(&format!("-{digits}")),
            _ if is_negative => None,
            (Token::Number(digits, false), _) => number(digits),
            (Token::SingleQuotedString(text), _) => Some(text.as_str().into()),
            (_, Some(Keyword::TRUE)) => Some(true.into()),
            (_, Some(Keyword::FALSE)) => Some(false.into()),
            _ => None,
        })
    }

    fn skip(&mut self, wanted: &str, symbol: &Token) -> Result<()> {
        self.take(wanted, |token| (token == symbol).then_some(()))
    }

    /// Takes the next token, which must be one that `read` knows.
    fn take<T>(&mut self, wanted: &str, read: impl FnOnce(&Token) -> Option<T>) -> Result<T> {
        let next = self.sql.next_token();
        read(&next.token).ok_or_else(|| unexpected(wanted, self.text, next.span.start))
    }
}

fn keyword(token: &Token) -> Option<Keyword> {
    match token {
        Token::Word(word) => Some(word.keyword),
        _ => None,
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

fn like(tested: Column, pattern: &Token) -> Option<Filter> {
    let Token::SingleQuotedString(pattern) = pattern else {
        return None;
    };
    let fixed = Some(pattern.trim_matches('%')).filter(|it| !it.contains(['%', '_']))?;
    Some(match (pattern.starts_with('%'), pattern.ends_with('%')) {
        (false, false) => tested.eq(fixed),
        (false, true) => tested.starts_with(fixed),
        (true, false) => tested.test(Function::EndsWith, [Literal::Bytes(fixed.into())]),
        (true, true) => tested.test(Function::Contains, [Literal::Bytes(fixed.into())]),
    })
}
