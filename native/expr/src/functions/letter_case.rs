//! `UPPER` and `LOWER`. In Flink they go by the tables of the JVM that the scan runs in, since each
//! version of Unicode changes them. Java's `JvmRule` writes the tables.

use std::sync::Arc;

use arrow::array::{Array, BinaryArray};
use arrow::buffer::OffsetBuffer;
use foldhash::HashMap;

use super::call::{Body, Signature, body};
use super::rows::{Grown, Missing, Outcome, Texts, all_bytes, defer_unless, to_texts};

pub(super) fn change(call: &Signature<'_>, to_upper: bool) -> Option<Body> {
    let entry = |it: &str| {
        it.chars()
            .next()
            .map(|from| (from, Box::from(&it[from.len_utf8()..])))
    };
    let table: HashMap<char, Box<str>> = call.text(1)?.split(' ').filter_map(entry).collect();
    body(move |arguments| {
        let texts = Texts::of(arguments, 0)?;
        let change_ascii = if to_upper {
            <[u8]>::make_ascii_uppercase
        } else {
            <[u8]>::make_ascii_lowercase
        };
        if let Some(array) = texts.ascii().filter(|_| !table.is_empty()) {
            let (mut bytes, offsets) = (all_bytes(array).to_vec(), array.value_offsets());
            change_ascii(&mut bytes);
            let offsets = OffsetBuffer::new(offsets.iter().map(|it| it - offsets[0]).collect());
            return Some(Arc::new(
                BinaryArray::try_new(offsets, bytes.into(), array.nulls().cloned()).ok()?,
            ));
        }
        to_texts(arguments, |row, out| {
            let (bytes, start) = (texts.bytes(row)?, out.len());
            defer_unless(!table.is_empty())?;
            if bytes.is_ascii() {
                out.extend_from_slice(bytes);
                change_ascii(&mut out[start..]);
                return Ok(());
            }
            let text = texts.get(row)?;
            let mut out = Grown::from(text, out);
            text.char_indices().try_for_each(|(at, letter)| {
                let end = at + letter.len_utf8();
                out.push(match table.get(&letter) {
                    Some(_) if letter == 'Σ' => small_sigma(&text[..at], &text[end..])?,
                    Some(changed) => changed,
                    None => &text[at..end],
                })
            })
        })
    })
}

pub(super) fn by_unicode(change: fn(&str) -> String) -> Option<Body> {
    body(move |arguments| {
        let texts = Texts::of(arguments, 0)?;
        to_texts(arguments, |row, out| {
            texts
                .get(row)
                .map(|it| out.extend_from_slice(change(it).as_bytes()))
        })
    })
}

/// The one character that stands for every case of `letter`, wherever in a word that is.
pub fn fold_case(letter: char) -> char {
    match letter {
        'ς' => 'σ',
        _ => letter.to_lowercase().next().unwrap_or(letter),
    }
}

/// A sigma has another form at the end of a word. Java has long rules for where a word ends, of which
/// these are the plain cases.
fn small_sigma(before: &str, after: &str) -> Outcome<&'static str> {
    let is_letter =
        |it: char| it.is_ascii_alphabetic() || (('Ά'..='ώ').contains(&it) && it.is_alphabetic());
    let is_break =
        |it: char| it.is_ascii_whitespace() || matches!(it, '(' | ')' | '/' | '!' | '?' | ';');
    let starts_word = before.chars().next_back().is_none_or(is_break);
    let rest = after.strip_prefix(['.', ',', ':']).unwrap_or(after);
    if starts_word || after.starts_with(is_letter) {
        Ok("σ")
    } else if before.ends_with(is_letter) && rest.chars().next().is_none_or(is_break) {
        Ok("ς")
    } else {
        Err(Missing::Deferred)
    }
}
