//! Reads a filter from the part of SQL that [`Filter`] can state.
//!
//! It drives sqlparser token by token. That crate's own `parse_expr` would make a long chain of OR
//! a tree as deep as the chain is long, and dropping such a tree overflows the stack.

use std::str::FromStr;

use fluss_expr::{Comparison, Literal};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::sql_text::{tokenize, unexpected};
use super::{Column, Filter, Typed, Value, clock, column};
use super::{MAX_DEPTH, too_deep};
use crate::error::{Error, Result};

/// Each operator, with its meaning when the column is on its left, and when it is on its right.
const COMPARISONS: [(Token, Comparison, Comparison); 7] = [
    (Token::Eq, Comparison::Equal, Comparison::Equal),
    (Token::DoubleEq, Comparison::Equal, Comparison::Equal),
    (Token::Neq, Comparison::NotEqual, Comparison::NotEqual),
    (Token::Lt, Comparison::Less, Comparison::Greater),
    (
        Token::LtEq,
        Comparison::LessOrEqual,
        Comparison::GreaterOrEqual,
    ),
    (Token::Gt, Comparison::Greater, Comparison::Less),
    (
        Token::GtEq,
        Comparison::GreaterOrEqual,
        Comparison::LessOrEqual,
    ),
];
const TYPE_WORDS: [Keyword; 3] = [Keyword::DATE, Keyword::TIME, Keyword::TIMESTAMP];

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut grammar = Grammar {
            text,
            sql: tokenize(text)?,
            now: clock::now(),
            typed: Vec::new(),
        };
        let filter = grammar.any_of(0)?;
        _ = grammar.sql.consume_token(&Token::SemiColon);
        grammar.take("AND or OR", |token| {
            (*token == Token::EOF).then_some(filter)
        })
    }
}

struct Grammar<'a> {
    text: &'a str,
    sql: Parser<'static>,
    now: i64,
    /// Those among the constants of the test that is being read.
    typed: Vec<Typed>,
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
        let mut constant = None;
        if self.is_at_constant() {
            let value = self.value()?;
            if let Literal::Boolean(truth) = value.0
                && self.is_at_end_of_test()
            {
                return Ok(Filter::constant(truth));
            }
            // `100 < amount` is `amount > 100`.
            let turned = self.take("a comparison", |token| {
                Some(COMPARISONS.into_iter().find(|it| it.0 == *token)?.2)
            })?;
            if let (Literal::Integer(left), Token::Number(..)) =
                (&value.0, self.sql.peek_token().token)
            {
                return self.against_a_whole_number(turned, *left);
            }
            constant = Some((turned, value));
        }
        let mut tested = column(self.name()?);
        while self.sql.consume_token(&Token::Period) {
            tested = tested.field(self.name()?);
        }
        let path = tested.0.clone();
        let mut filter = match constant {
            Some((how, value)) => tested.compare(how, value),
            None => self.test(tested)?,
        };
        self.typed.dedup();
        (filter.typed).extend(self.typed.drain(..).map(|it| (path.clone(), it)));
        Ok(filter)
    }

    fn is_at_constant(&self) -> bool {
        let [first, second] = self.sql.peek_tokens();
        match (&first, keyword(&first), second) {
            (_, Some(Keyword::TRUE | Keyword::FALSE), _) => true,
            (Token::Word(_), _, Token::LParen) => clock::is_date(&self.sql).is_some(),
            (_, Some(word), Token::SingleQuotedString(_)) => TYPE_WORDS.contains(&word),
            (
                Token::Number(..)
                | Token::SingleQuotedString(_)
                | Token::HexStringLiteral(_)
                | Token::Minus
                | Token::Plus,
                ..,
            ) => true,
            _ => false,
        }
    }

    fn is_at_end_of_test(&self) -> bool {
        let next = &self.sql.peek_token_ref().token;
        matches!(next, Token::EOF | Token::RParen | Token::SemiColon)
            || matches!(keyword(next), Some(Keyword::AND | Keyword::OR))
    }

    /// The end of `1 = 1`.
    fn against_a_whole_number(&mut self, turned: Comparison, left: i64) -> Result<Filter> {
        self.typed.clear();
        let right: i64 = self.take("a column's name", |it| it.to_string().parse().ok())?;
        Ok(Filter::constant(match turned {
            Comparison::Equal => right == left,
            Comparison::NotEqual => right != left,
            Comparison::Less => right < left,
            Comparison::LessOrEqual => right <= left,
            Comparison::Greater => right > left,
            Comparison::GreaterOrEqual => right >= left,
        }))
    }

    fn test(&mut self, tested: Column) -> Result<Filter> {
        if let Some((_, how, _)) = COMPARISONS
            .into_iter()
            .find(|it| self.sql.consume_token(&it.0))
        {
            return Ok(tested.compare(how, self.value()?));
        }
        if self.is_at_end_of_test() {
            return Ok(tested.eq(true));
        }
        let (is, negated) = (
            self.sql.parse_keyword(Keyword::IS),
            self.sql.parse_keyword(Keyword::NOT),
        );
        // Unlike `=`, `IS` is never null.
        let same_as = |value: Value| tested.clone().eq(value).and(!tested.clone().is_null());
        let filter = if is && self.sql.parse_keywords(&[Keyword::DISTINCT, Keyword::FROM]) {
            match self.sql.parse_keyword(Keyword::NULL) {
                true => !tested.is_null(),
                false => !same_as(self.value()?),
            }
        } else if is {
            self.take(
                "NULL, TRUE, FALSE or DISTINCT FROM",
                |token| match keyword(token)? {
                    Keyword::NULL | Keyword::UNKNOWN => Some(tested.clone().is_null()),
                    Keyword::TRUE => Some(same_as(true.into())),
                    Keyword::FALSE => Some(same_as(false.into())),
                    _ => None,
                },
            )?
        } else if self.sql.parse_keyword(Keyword::IN) {
            tested.is_in(self.list()?)
        } else if self.sql.parse_keyword(Keyword::BETWEEN) {
            let least = self.value()?;
            self.take("AND", |token| {
                (keyword(token)? == Keyword::AND).then_some(())
            })?;
            tested.clone().gt_eq(least).and(tested.lt_eq(self.value()?))
        } else if self.sql.parse_keyword(Keyword::LIKE) {
            self.like(tested)?
        } else {
            self.take("a comparison, IS, IN, BETWEEN or LIKE", |_| None)?
        };
        Ok(if negated { !filter } else { filter })
    }

    fn like(&mut self, tested: Column) -> Result<Filter> {
        self.refuse_a_name_for_text()?;
        let pattern = self.take("a pattern such as 'a%'", text)?;
        let mut escape = None;
        if self.sql.parse_keyword(Keyword::ESCAPE) {
            escape = Some(self.take("one character in quotes", |it| text(it)?.parse().ok())?);
        }
        let dangling = || Error::invalid("a pattern of the filter ends in its escape character");
        tested.like(&pattern, escape).ok_or_else(dangling)
    }

    /// To SQL, `"EUR"` and `EUR` are the names of columns.
    fn refuse_a_name_for_text(&self) -> Result<()> {
        let next = self.sql.peek_token_ref();
        let advice = match &next.token {
            Token::Word(word) => match word.keyword {
                Keyword::TRUE | Keyword::FALSE => return Ok(()),
                Keyword::NULL => "write IS NULL or IS NOT NULL".into(),
                _ => format!("text goes in single quotes, as in '{}'", word.value),
            },
            _ => return Ok(()),
        };
        let error = unexpected("a constant", self.text, next.span.start);
        Err(Error::invalid(format!("{error}; {advice}")))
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
        if let Some(is_date) = clock::is_date(&self.sql) {
            let text = clock::moment(&mut self.sql, self.now, is_date)?;
            let keyword = if is_date { "DATE" } else { "TIMESTAMP" }.into();
            let value = text.as_str().into();
            self.typed.push(Typed::Moment { keyword, text });
            return Ok(value);
        }
        if let [Token::Word(word), Token::SingleQuotedString(text)] = self.sql.peek_tokens()
            && self.sql.parse_one_of_keywords(&TYPE_WORDS).is_some()
        {
            let keyword = word.value.to_uppercase();
            self.typed.push(Typed::Moment { keyword, text });
        }
        self.refuse_a_name_for_text()?;
        let is_negative =
            !self.sql.consume_token(&Token::Plus) && self.sql.consume_token(&Token::Minus);
        if matches!(self.sql.peek_token_ref().token, Token::Number(..)) {
            self.typed.push(Typed::Number);
        }
        self.take("a constant", |token| match (token, keyword(token)) {
            (Token::Number(digits, false), _) if is_negative => number(&format!("-{digits}")),
            _ if is_negative => None,
            (Token::Number(digits, false), _) => number(digits),
            (Token::SingleQuotedString(text), _) => Some(text.as_str().into()),
            (Token::HexStringLiteral(digits), _) => bytes(digits).map(Into::into),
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

pub(super) fn number(text: &str) -> Option<Value> {
    if text.contains(['e', 'E']) {
        return text.parse::<f64>().ok().map(Into::into);
    }
    text.parse::<i64>().ok().map(Into::into).or_else(|| {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let unscaled = format!("{whole}{fraction}").parse().ok()?;
        Some(Value::decimal(unscaled, fraction.len().try_into().ok()?))
    })
}

fn text(token: &Token) -> Option<String> {
    match token {
        Token::SingleQuotedString(text) => Some(text.clone()),
        _ => None,
    }
}

fn bytes(digits: &str) -> Option<Vec<u8>> {
    let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    (0..digits.len()).step_by(2).map(byte).collect()
}
