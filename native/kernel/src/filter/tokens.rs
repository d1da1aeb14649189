//! Cuts the text of a filter into tokens.

use crate::error::{Error, Result};

const SYMBOLS: [&str; 11] = ["<=", ">=", "<>", "!=", "=", "<", ">", "(", ")", ",", "."];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// A name or a keyword.
    Word(&'a str),
    QuotedName(String),
    Text(String),
    Number(&'a str),
    Symbol(&'static str),
}

/// Each token, with the text from its start on.
pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, &str)>> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let (token, after) = first_token(rest)
            .ok_or_else(|| unexpected("a name, a constant or an operator", rest))?;
        tokens.push((token, rest));
        rest = after.trim_start();
    }
    Ok(tokens)
}

pub(super) fn unexpected(wanted: &str, rest: &str) -> Error {
    Error::invalid(match rest {
        "" => format!("the filter needs {wanted} at its end"),
        _ => format!("the filter needs {wanted} at: {rest}"),
    })
}

fn first_token(text: &str) -> Option<(Token<'_>, &str)> {
    let run = |belongs: fn(char) -> bool| {
        text.split_at(text.find(|it| !belongs(it)).unwrap_or(text.len()))
    };
    Some(match text.chars().next()? {
        '\'' => quoted(text, '\'').map(|(inner, rest)| (Token::Text(inner), rest))?,
        quote @ ('`' | '"') => {
            quoted(text, quote).map(|(inner, rest)| (Token::QuotedName(inner), rest))?
        }
        '-' | '0'..='9' => {
            let (number, rest) = run(|it| it.is_ascii_digit() || "+-.eE".contains(it));
            (Token::Number(number), rest)
        }
        first if first.is_alphabetic() || first == '_' => {
            let (word, rest) = run(|it| it.is_alphanumeric() || it == '_');
            (Token::Word(word), rest)
        }
        _ => SYMBOLS
            .iter()
            .find_map(|it| Some((Token::Symbol(it), text.strip_prefix(it)?)))?,
    })
}

/// Inside, a quote is written twice.
fn quoted(text: &str, quote: char) -> Option<(String, &str)> {
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some(opened) = rest.strip_prefix(quote) {
        let (piece, after) = opened.split_once(quote)?;
        pieces.push(piece);
        rest = after;
    }
    Some((pieces.join(&quote.to_string()), rest))
}
