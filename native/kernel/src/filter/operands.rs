//! Reads the operands of a filter's tests: constants, columns, and what is computed of them.

use arrow::temporal_conversions::MILLISECONDS_IN_DAY;
use fluss_expr::{Expr, Function, Literal};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::parse::{Grammar, keyword};
use super::sql_text::unexpected;
use super::{MAX_DEPTH, Typed, Value, clock, column, too_deep};
use crate::error::{Error, Result};

const TYPE_WORDS: [Keyword; 3] = [Keyword::DATE, Keyword::TIME, Keyword::TIMESTAMP];
const UNITS: [&str; 8] = [
    "YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND",
];
/// The loosest come first.
const OPERATORS: [&[(Token, Function)]; 2] = [
    &[
        (Token::Plus, Function::Add),
        (Token::Minus, Function::Subtract),
        (Token::StringConcat, Function::Concat),
    ],
    &[
        (Token::Mul, Function::Multiply),
        (Token::Div, Function::Divide),
        (Token::Mod, Function::Mod),
    ],
];

impl Grammar<'_> {
    pub fn operand(&mut self, depth: usize) -> Result<Expr> {
        let earlier = self.typed.len();
        let operand = self.chain(0, depth)?;
        if operand.as_literal().is_none() {
            self.typed.truncate(earlier);
        }
        Ok(operand)
    }

    pub fn second_operand(&mut self, depth: usize) -> Result<Expr> {
        if keyword(&self.sql.peek_token_ref().token) == Some(Keyword::NULL) {
            self.refuse_a_name_for_text()?;
        }
        self.operand(depth)
    }

    /// Operands that the operators of this `level` join. Each operator makes the tree deeper.
    fn chain(&mut self, level: usize, mut depth: usize) -> Result<Expr> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.single(depth);
        };
        let mut left = self.chain(level + 1, depth)?;
        loop {
            depth += 1;
            if level == 0
                && let Some(interval) = clock::signed_interval(&mut self.sql)?
            {
                let millis = i64::from(interval.days) * MILLISECONDS_IN_DAY
                    + interval.nanoseconds / 1_000_000;
                if interval.months != 0 {
                    left = Function::AddMonths
                        .of([left, Literal::Integer(interval.months.into()).into()]);
                }
                left = Function::AddMillis.of([left, Literal::Integer(millis).into()]);
            } else if let Some((_, function)) =
                operators.iter().find(|it| self.sql.consume_token(&it.0))
            {
                left = function.of([left, self.chain(level + 1, depth)?]);
            } else {
                return Ok(left);
            }
            if depth > MAX_DEPTH {
                return Err(too_deep());
            }
        }
    }

    fn single(&mut self, depth: usize) -> Result<Expr> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let [first, second] = self.sql.peek_tokens();
        match (&first, second) {
            (Token::LParen, _) => {
                self.sql.advance_token();
                let inner = self.chain(0, depth + 1)?;
                self.skip(")", &Token::RParen).map(|()| inner)
            }
            (Token::Minus, Token::Word(_) | Token::LParen) => {
                self.sql.advance_token();
                Ok(Function::Subtract.of([Literal::Integer(0).into(), self.single(depth + 1)?]))
            }
            (Token::Word(word), second) => match (word.keyword, second) {
                _ if clock::is_date(&self.sql).is_some() => Ok(self.value()?.0.into()),
                (Keyword::TRUE | Keyword::FALSE, _) => Ok(self.value()?.0.into()),
                (word, Token::SingleQuotedString(_)) if TYPE_WORDS.contains(&word) => {
                    Ok(self.value()?.0.into())
                }
                (_, Token::LParen) => self.call(depth + 1),
                _ => {
                    let mut named = column(self.name()?);
                    while self.sql.consume_token(&Token::Period) {
                        named = named.field(self.name()?);
                    }
                    Ok(named.0)
                }
            },
            _ => Ok(self.value()?.0.into()),
        }
    }

    fn call(&mut self, depth: usize) -> Result<Expr> {
        let mut name = self.name()?.to_uppercase();
        self.sql.advance_token();
        if name == "EXTRACT" {
            let unit = |it: &Token| {
                Some(it.to_string().to_uppercase()).filter(|it| UNITS.contains(&&**it))
            };
            name = self.take("a unit from YEAR to SECOND", unit)?;
            self.word("FROM", Keyword::FROM)?;
        }
        let Some((function, constants)) = function_named(&name) else {
            return Err(Error::invalid(format!(
                "a filter cannot call {name}; {KNOWN}"
            )));
        };
        let mut arguments = vec![self.chain(0, depth)?];
        while self.sql.consume_token(&Token::Comma) {
            arguments.push(self.chain(0, depth)?);
        }
        if name == "CAST" {
            self.word("AS", Keyword::AS)?;
            self.word("DATE, since it casts to no other type,", Keyword::DATE)?;
        }
        self.skip(")", &Token::RParen)?;
        Ok(function.of(arguments
            .into_iter()
            .chain(constants.into_iter().map(Expr::from))))
    }

    /// To SQL, `"EUR"` and `EUR` are the names of columns.
    pub fn refuse_a_name_for_text(&self) -> Result<()> {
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

    fn name(&mut self) -> Result<String> {
        self.take("a column's name", |token| match token {
            Token::Word(name) => Some(name.value.clone()),
            _ => None,
        })
    }

    pub fn value(&mut self) -> Result<Value> {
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
}

const KNOWN: &str = "it knows LOWER, UPPER, LENGTH, TRIM, LTRIM, RTRIM, SUBSTRING, LEFT, RIGHT, CONCAT, COALESCE, \
    ABS, MOD, DATE, EXTRACT, and YEAR to SECOND";

/// The function, and the constants that follow its arguments.
fn function_named(name: &str) -> Option<(Function, Vec<Literal>)> {
    let trim = |start, end| {
        Some((
            Function::Trim,
            vec![Literal::Boolean(start), Literal::Boolean(end)],
        ))
    };
    let function = match name {
        "LOWER" => Function::UnicodeLower,
        "UPPER" => Function::UnicodeUpper,
        "LENGTH" | "CHAR_LENGTH" | "CHARACTER_LENGTH" => Function::Length,
        "TRIM" => return trim(true, true),
        "LTRIM" => return trim(true, false),
        "RTRIM" => return trim(false, true),
        "SUBSTRING" | "SUBSTR" => Function::Substring,
        "LEFT" => Function::Left,
        "RIGHT" => Function::Right,
        "CONCAT" => Function::Concat,
        "COALESCE" | "IFNULL" => Function::Coalesce,
        "ABS" => Function::Abs,
        "MOD" => Function::Mod,
        "DATE" | "CAST" => Function::Cast,
        unit if UNITS.contains(&unit) => {
            return Some((Function::Extract, vec![Literal::Bytes(unit.into())]));
        }
        _ => return None,
    };
    Some((function, Vec::new()))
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

fn bytes(digits: &str) -> Option<Vec<u8>> {
    let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    (0..digits.len()).step_by(2).map(byte).collect()
}
