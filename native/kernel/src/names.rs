//! The names of tables, columns and fields, as people type them.

use fluss_core::{ColumnType, NamedType, TablePath};

use crate::error::{Error, Result};

const MOST_SUGGESTIONS: usize = 3;

const QUOTES: [char; 2] = ['`', '"'];

/// Cuts `text` at each `separator` that is not between backticks or double quotes.
pub(crate) fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    // A double quote inside a name, as in `size_5"`, opens nothing.
    let (mut open, mut may_open) = (None, true);
    text.split(move |letter: char| {
        match open {
            Some(quote) if letter == quote => (open, may_open) = (None, true),
            None if letter == '`' || (letter == '"' && may_open) => open = Some(letter),
            None if letter == '.' || letter == ',' => may_open = true,
            None => may_open &= letter.is_whitespace(),
            Some(_) => {}
        }
        letter == separator && open.is_none()
    })
}

pub(crate) fn unquoted(name: &str) -> String {
    let name = name.trim();
    let between = |quote: char| {
        let inner = name.strip_prefix(quote)?.strip_suffix(quote)?;
        Some(inner.replace(&format!("{quote}{quote}"), &quote.to_string()))
    };
    QUOTES.into_iter().find_map(between).unwrap_or(name.into())
}

pub(crate) fn table_path(text: &str) -> Result<TablePath> {
    let parts: Vec<_> = split(text, '.').map(unquoted).collect();
    let advice = match &parts[..] {
        [.., database, name] if database.is_empty() || name.is_empty() => String::new(),
        [.., database, name] => match name.split_once('$') {
            Some((table, _)) => format!(
                "; write `{database}.{table}`, and read its lake alone with `lake_only` or --lake-only"
            ),
            None if parts.len() > 2 => format!("; write `{database}.{name}`, without a catalog"),
            None => {
                let (database, name) = (database.clone(), name.clone());
                return Ok(TablePath { database, name });
            }
        },
        _ => String::new(),
    };
    Err(Error::invalid(format!(
        "`{text}` is not DATABASE.TABLE{advice}"
    )))
}

/// The column that `text` names, followed by the fields inside it. A column's exact name always wins.
pub(crate) fn field_path(text: &str, columns: &[NamedType]) -> Result<Vec<String>> {
    let is_column = |name: &&str| columns.iter().any(|it| it.name == *name);
    let path = match [text, text.trim()].into_iter().find(is_column) {
        Some(name) => vec![name.into()],
        None => split(text, '.').map(unquoted).collect(),
    };
    type_at(&path, columns)?;
    Ok(path)
}

pub(crate) fn type_at<'a>(path: &[String], columns: &'a [NamedType]) -> Result<&'a ColumnType> {
    fluss_core::path::type_at(path, columns).map_err(Error::of)
}

/// An end for a message, which names those of `known` that are nearest to `typed`, if any are near.
pub(crate) fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let typed = typed.to_lowercase();
    let last_part = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
    let distance = |name: &str| {
        let name = name.to_lowercase();
        let (ours, theirs) = (last_part(&typed), last_part(&name));
        let is_near = strsim::damerau_levenshtein(&ours, &theirs) <= ours.len().div_ceil(3)
            || (ours.len() > 2 && theirs.contains(&ours));
        is_near.then(|| strsim::damerau_levenshtein(&typed, &name))
    };
    let near = known.into_iter().filter_map(|it| Some((distance(it)?, it)));
    let mut near: Vec<_> = near.collect();
    near.sort_unstable();
    let near: Vec<_> = near.iter().take(MOST_SUGGESTIONS).map(|it| it.1).collect();
    match near.is_empty() {
        true => String::new(),
        false => format!("; did you mean `{}`?", near.join("` or `")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(name: &str, column_type: ColumnType) -> NamedType {
        let name = name.into();
        NamedType { name, column_type }
    }

    #[test]
    fn a_field_is_found_however_it_is_typed() {
        let inner = ColumnType::Row(vec![
            named("b", ColumnType::Int),
            named("c`.d", ColumnType::Int),
        ]);
        let columns = [
            named("a", inner),
            named("a.b", ColumnType::Int),
            named(" e", ColumnType::Int),
        ];
        for (typed, path) in [
            (" a ", &["a"][..]),
            ("a.b", &["a.b"]),
            (" `a.b`", &["a.b"]),
            ("`a`.b", &["a", "b"]),
            ("a . `c``.d`", &["a", "c`.d"]),
            (" e", &[" e"]),
            (r#""a"."c`.d""#, &["a", "c`.d"]),
        ] {
            assert_eq!(field_path(typed, &columns).unwrap(), path, "{typed}");
        }
        for (typed, message) in [
            ("a.x", "no field of `a` is named `x`; there are: b, c`.d"),
            ("`a`.b.c", "`a.b` is a INT, which has no fields"),
            ("", "no column is named ``"),
        ] {
            let error = field_path(typed, &columns).unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }

    #[test]
    fn a_table_is_named_as_in_sql_or_the_error_shows_how() {
        assert_eq!(
            table_path(r#""shop"."orders""#).unwrap().to_string(),
            "shop.orders"
        );
        for typed in [
            "fluss.shop.orders",
            "shop.orders$lake",
            "c.shop.`orders$lake`",
        ] {
            let error = table_path(typed).unwrap_err().to_string();
            assert!(error.contains("write `shop.orders`"), "{error}");
        }
        let columns = split(r#"size_5", "a,""b", c"#, ',').map(unquoted);
        assert_eq!(Vec::from_iter(columns), ["size_5\"", "a,\"b", "c"]);
    }

    #[test]
    fn only_near_names_are_suggested() {
        let known = [
            "shop.orders",
            "old.orders",
            "shop.users",
            "shop.order_items",
        ];
        assert_eq!(
            suggestion("shop.Order", known),
            "; did you mean `shop.orders` or `old.orders` or `shop.order_items`?"
        );
        assert_eq!(suggestion("shop.payments", known), "");
    }
}
