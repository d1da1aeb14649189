//! SQL's `LIKE` and `ILIKE`, as the cheapest test that gives its result.

use fluss_expr::{Function, Literal, fold_case};

use super::{Column, Filter};

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Letter(char),
    AnyLetter,
    AnyText,
}

impl Column {
    /// `None` if the pattern ends in its `escape`.
    pub(super) fn like(
        mut self,
        pattern: &str,
        escape: Option<char>,
        ignores_case: bool,
    ) -> Option<Filter> {
        if ignores_case {
            self.0 = Function::FoldCase.of([self.0]);
        }
        let plain = |letter| {
            Piece::Letter(if ignores_case {
                fold_case(letter)
            } else {
                letter
            })
        };
        let (mut pieces, mut letters) = (Vec::new(), pattern.chars());
        while let Some(letter) = letters.next() {
            pieces.push(match letter {
                _ if Some(letter) == escape => plain(letters.next()?),
                '%' => Piece::AnyText,
                '_' => Piece::AnyLetter,
                _ => plain(letter),
            });
        }
        let is_open = |end: Option<&Piece>| end == Some(&Piece::AnyText);
        let mut inner = &pieces[..];
        while let [Piece::AnyText, rest @ ..] | [rest @ .., Piece::AnyText] = inner {
            inner = rest;
        }
        let search =
            |function, text: String| self.clone().test(function, [Literal::Bytes(text.into())]);
        let fixed = leading_letters(inner);
        if fixed.chars().count() == inner.len() {
            return Some(match (is_open(pieces.first()), is_open(pieces.last())) {
                (false, false) => self.eq(fixed),
                (false, true) => search(Function::StartsWith, fixed),
                (true, false) => search(Function::EndsWith, fixed),
                (true, true) => search(Function::Contains, fixed),
            });
        }
        let whole = search(
            Function::SqlLike,
            pieces.iter().map(|it| escaped(*it)).collect(),
        );
        // The prefix adds nothing to the result, but partitions and files can be pruned by it.
        Some(match leading_letters(&pieces) {
            prefix if prefix.is_empty() => whole,
            prefix => search(Function::StartsWith, prefix).and(whole),
        })
    }
}

fn leading_letters(pieces: &[Piece]) -> String {
    let letter = |piece: &Piece| match piece {
        Piece::Letter(letter) => Some(*letter),
        _ => None,
    };
    pieces.iter().map_while(letter).collect()
}

fn escaped(piece: Piece) -> String {
    match piece {
        Piece::Letter(special @ ('%' | '_' | '\\')) => format!("\\{special}"),
        Piece::Letter(letter) => letter.into(),
        Piece::AnyLetter => "_".into(),
        Piece::AnyText => "%".into(),
    }
}
