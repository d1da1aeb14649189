//! Reads a filter from the part of SQL that [`Filter`] can state.
//!
//! It drives sqlparser token by token. That crate's own `parse_expr` would make a long chain of OR
//! a tree as deep as the chain is long, and dropping such a tree overflows the stack.

use std::str::FromStr;

use fluss_expr::{Comparison, Expr, Function, Literal};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::sql_text::{tokenize, unexpected};
use super::{Column, Filter, Typed, Value, clock};
use super::{MAX_DEPTH, too_deep};
use crate::error::{Error, Result};

const COMPARISONS: [(Token, Comparison); 7] = [
    (Token::Eq, Comparison::Equal),
    (Token::DoubleEq, Comparison::Equal),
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

pub(super) struct Grammar<'a> {
    pub text: &'a str,
    pub sql: Parser<'static>,
    pub now: i64,
    /// Those among the constants of the test that is being read.
    pub typed: Vec<Typed>,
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
        if self.is_at_condition_in_brackets() {
            self.sql.advance_token();
            let inner = self.any_of(depth + 1)?;
            return self.skip(")", &Token::RParen).map(|()| inner);
        }
        let tested = self.operand(depth)?;
        if let Some(&Literal::Boolean(truth)) = tested.as_literal()
            && ends_test(&self.sql.peek_token_ref().token)
        {
            return Ok(Filter::constant(truth));
        }
        let filter = self.test(Column(tested), depth)?;
        self.typed.clear();
        Ok(filter)
    }

    /// Only what follows the brackets tells `(a > b) AND` from `(a + b) > 1`.
    fn is_at_condition_in_brackets(&self) -> bool {
        if self.sql.peek_token_ref().token != Token::LParen {
            return false;
        }
        let tokens = (self.sql.index()..).map(|it| &self.sql.token_at(it).token);
        let mut tokens = tokens.filter(|it| !matches!(it, Token::Whitespace(_)));
        let mut open = 0;
        for token in &mut tokens {
            open += i64::from(*token == Token::LParen) - i64::from(*token == Token::RParen);
            if open == 0 || *token == Token::EOF {
                break;
            }
        }
        tokens.next().is_none_or(ends_test)
    }

    fn test(&mut self, tested: Column, depth: usize) -> Result<Filter> {
        let operator = COMPARISONS
            .into_iter()
            .find(|it| self.sql.consume_token(&it.0));
        if let Some((_, how)) = operator {
            let other = self.second_operand(depth)?;
            return Ok(self.compare(tested.0, how, other));
        }
        if ends_test(&self.sql.peek_token_ref().token) {
            return Ok(tested.eq(true));
        }
        let (is, negated) = (
            self.sql.parse_keyword(Keyword::IS),
            self.sql.parse_keyword(Keyword::NOT),
        );
        let filter = if is && self.sql.parse_keywords(&[Keyword::DISTINCT, Keyword::FROM]) {
            match self.sql.parse_keyword(Keyword::NULL) {
                true => !tested.is_null(),
                false => {
                    let other = self.operand(depth)?;
                    !self.same(tested, other)
                }
            }
        } else if is {
            let truth = self.take("NULL, TRUE, FALSE or DISTINCT FROM", |token| match keyword(
                token,
            )? {
                Keyword::NULL | Keyword::UNKNOWN => Some(None),
                Keyword::TRUE => Some(Some(true)),
                Keyword::FALSE => Some(Some(false)),
                _ => None,
            })?;
            match truth {
                Some(truth) => self.same(tested, Literal::Boolean(truth).into()),
                None => tested.is_null(),
            }
        } else if self.sql.parse_keyword(Keyword::IN) {
            let filter = tested.clone().is_in(self.list()?);
            self.with_typed(filter, &tested.0)
        } else if self.sql.parse_keyword(Keyword::BETWEEN) {
            let least = self.second_operand(depth)?;
            let least = self.compare(tested.0.clone(), Comparison::GreaterOrEqual, least);
            self.word("AND", Keyword::AND)?;
            let most = self.second_operand(depth)?;
            least.and(self.compare(tested.0, Comparison::LessOrEqual, most))
        } else if let Some(like) = self
            .sql
            .parse_one_of_keywords(&[Keyword::LIKE, Keyword::ILIKE])
        {
            self.like(tested, like == Keyword::ILIKE)?
        } else {
            self.take("a comparison, IS, IN, BETWEEN or LIKE", |_| None)?
        };
        Ok(if negated { !filter } else { filter })
    }

    fn compare(&mut self, left: Expr, how: Comparison, right: Expr) -> Filter {
        match (left.as_literal(), right.as_literal()) {
            (Some(Literal::Integer(left)), Some(Literal::Integer(right))) => {
                Filter::constant(how.accepts(Some(left.cmp(right))))
            }
            // Only a constant on the right prunes.
            (Some(_), None) => self.compare(right, turned(how), left),
            _ => self.with_typed(
                Filter::of(Function::from(how).of([left.clone(), right])),
                &left,
            ),
        }
    }

    /// Unlike `=`, `IS` is never null.
    fn same(&mut self, tested: Column, other: Expr) -> Filter {
        let equal = self.compare(tested.0.clone(), Comparison::Equal, other.clone());
        let equal = equal.and(!tested.clone().is_null());
        if other.as_literal().is_some() {
            return equal;
        }
        let lacks_other = Column(other).is_null();
        equal
            .and(!lacks_other.clone())
            .or(tested.is_null().and(lacks_other))
    }

    /// Notes what the constants that have just been read are compared to.
    fn with_typed(&mut self, mut filter: Filter, tested: &Expr) -> Filter {
        self.typed.dedup();
        if tested.as_literal().is_none() {
            filter
                .typed
                .extend(self.typed.drain(..).map(|it| (tested.clone(), it)));
        }
        filter
    }

    fn like(&mut self, tested: Column, ignores_case: bool) -> Result<Filter> {
        self.refuse_a_name_for_text()?;
        let pattern = self.take("a pattern such as 'a%'", text)?;
        let mut escape = None;
        if self.sql.parse_keyword(Keyword::ESCAPE) {
            escape = Some(self.take("one character in quotes", |it| text(it)?.parse().ok())?);
        }
        let dangling = || Error::invalid("a pattern of the filter ends in its escape character");
        tested
            .like(&pattern, escape, ignores_case)
            .ok_or_else(dangling)
    }

    fn list(&mut self) -> Result<Vec<Value>> {
        self.skip("(", &Token::LParen)?;
        let mut values = vec![self.value()?];
        while self.sql.consume_token(&Token::Comma) {
            values.push(self.value()?);
        }
        self.skip(")", &Token::RParen).map(|()| values)
    }

    pub fn word(&mut self, wanted: &str, word: Keyword) -> Result<()> {
        self.take(wanted, |token| (keyword(token)? == word).then_some(()))
    }

    pub fn skip(&mut self, wanted: &str, symbol: &Token) -> Result<()> {
        self.take(wanted, |token| (token == symbol).then_some(()))
    }

    /// Takes the next token, which must be one that `read` knows.
    pub fn take<T>(&mut self, wanted: &str, read: impl FnOnce(&Token) -> Option<T>) -> Result<T> {
        let next = self.sql.next_token();
        read(&next.token).ok_or_else(|| unexpected(wanted, self.text, next.span.start))
    }
}

/// What `how` becomes when its operands change places.
fn turned(how: Comparison) -> Comparison {
    match how {
        Comparison::Less => Comparison::Greater,
        Comparison::LessOrEqual => Comparison::GreaterOrEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterOrEqual => Comparison::LessOrEqual,
        Comparison::Equal | Comparison::NotEqual => how,
    }
}

fn ends_test(token: &Token) -> bool {
    matches!(token, Token::EOF | Token::RParen | Token::SemiColon)
        || matches!(keyword(token), Some(Keyword::AND | Keyword::OR))
}

pub(super) fn keyword(token: &Token) -> Option<Keyword> {
    match token {
        Token::Word(word) => Some(word.keyword),
        _ => None,
    }
}

fn text(token: &Token) -> Option<String> {
    match token {
        Token::SingleQuotedString(text) => Some(text.clone()),
        _ => None,
    }
}
