//! Estimates the memory of what a plan computes, before it does.

use std::collections::HashSet;
use std::ops::Range;

use arrow::array::{Array, AsArray};
use arrow::datatypes::DataType;
use fluss_core::path::{positions_of, values_at};
use fluss_core::{Batch, NamedType, Result};

use crate::expr::Expr;
use crate::functions::{self, Function, SLACK};
use crate::literal::Literal;

/// Arrow grows a buffer by doubling it.
const GROWTH: usize = 2;
/// The size of the offset of a text or a list.
const OFFSET_BYTES: usize = 4;

/// What the output, and the values on the way to it, take beyond the batch that they come from.
#[derive(Default)]
pub(super) struct OutputSize {
    for_each_row: usize,
    /// The fields of varying size that the output can copy: the positions along the path of each, and
    /// the number of its copies.
    copies: Vec<(Vec<usize>, usize)>,
}

impl OutputSize {
    /// A field that is given as it is shares the memory of the batch. Each repeat of it counts,
    /// because the consumer may copy every column.
    pub fn of(output: &[Expr], others: &[Expr], read: &[NamedType]) -> Result<Self> {
        let (mut size, mut shared, mut counted) = (Self::default(), Vec::new(), HashSet::new());
        let (mut waiting, mut inner): (Vec<_>, Vec<_>) =
            (output.iter().collect(), others.iter().collect());
        while let Some(expr) = waiting.pop() {
            match expr {
                Expr::Field { path } if !shared.contains(&path) => shared.push(path),
                Expr::Call {
                    function: Function::Row,
                    arguments,
                    ..
                } => {
                    inner.extend(arguments.first());
                    waiting.extend(arguments.iter().skip(1));
                }
                _ => {
                    size.merge(Self::of_value(expr, read)?, usize::saturating_add);
                    counted.insert(expr);
                    inner.extend(expr.arguments());
                }
            }
        }
        while let Some(expr) = inner.pop() {
            let Some((function, arguments)) = expr.as_call() else {
                continue;
            };
            if !expr.fields().is_empty() && counted.insert(expr) {
                // These two share the memory of their argument.
                if !matches!(function, Function::Field | Function::NotNull) {
                    size.merge(Self::of_value(expr, read)?, usize::saturating_add);
                }
                inner.extend(arguments);
            }
        }
        Ok(size)
    }

    fn of_value(expr: &Expr, read: &[NamedType]) -> Result<Self> {
        let mut size = Self::default();
        if let Expr::Literal(_) = expr {
            return Ok(size);
        }
        let of = expr.column_type(read)?.arrow_type();
        match expr {
            _ if !varies_in_size(&of) => {}
            Expr::Field { path } => size.copies.push((positions_of(path, read)?, 1)),
            Expr::Call {
                function,
                arguments,
                ..
            } => size = Self::of_call(*function, arguments, read)?,
            Expr::Literal(_) => {}
        }
        size.for_each_row = size.for_each_row.saturating_add(fixed_bytes(&of));
        Ok(size)
    }

    /// For a call whose values vary in size.
    fn of_call(function: Function, arguments: &[Expr], read: &[NamedType]) -> Result<Self> {
        use Function::*;
        let first = &arguments[..arguments.len().min(1)];
        let (from, factor, slack) = match (function, arguments) {
            (Constant, [Expr::Literal(Literal::Bytes(it))]) => (&[][..], 0, it.len()),
            (Case | Coalesce | Greatest | Least | Concat | Row, _) => (arguments, 1, 0),
            (ConcatWs, _) => (arguments, arguments.len(), 0),
            (Upper | Lower | UnicodeUpper | UnicodeLower | FoldCase, _)
            | (PadLeft | PadRight | Fit | Replace | RegexpReplace, _) => {
                (first, functions::GROWTH, SLACK)
            }
            (ToText | FormatTime | Digest, _) => (&[][..], 0, SLACK),
            // A number can be printed longer than it was written.
            (JsonScalar, _) => (first, 1, 32),
            // The others give a part of their first argument.
            _ => (first, 1, 0),
        };
        let combine = match function {
            // Each row takes its value from one argument.
            Case | Coalesce | Greatest | Least => usize::max,
            _ => usize::saturating_add,
        };
        let mut size = Self::default();
        for argument in from {
            size.merge(Self::of_value(argument, read)?, combine);
        }
        size.for_each_row = size
            .for_each_row
            .saturating_mul(factor)
            .saturating_add(slack);
        size.copies
            .iter_mut()
            .for_each(|it| it.1 = it.1.saturating_mul(factor));
        Ok(size)
    }

    fn merge(&mut self, other: Self, combine: fn(usize, usize) -> usize) {
        self.for_each_row = combine(self.for_each_row, other.for_each_row);
        for (path, count) in other.copies {
            match self.copies.iter_mut().find(|(known, _)| *known == path) {
                Some((_, known)) => *known = combine(*known, count),
                None => self.copies.push((path, count)),
            }
        }
    }

    /// How many leading rows of `batch` give an output within `limit`, and the size of that output.
    pub fn leading_part(&self, batch: &Batch, limit: usize) -> Result<(usize, usize)> {
        let mut copied = Vec::new();
        for (path, count) in &self.copies {
            copied.push((values_at(path, batch.rows.columns())?, count));
        }
        let size_of = |rows: usize| {
            let copied = copied.iter();
            let copied =
                copied.map(|(values, count)| count.saturating_mul(varying_bytes(values, 0..rows)));
            let bytes = copied.fold(
                self.for_each_row.saturating_mul(rows),
                usize::saturating_add,
            );
            bytes.saturating_mul(GROWTH)
        };
        let rows = batch.rows_within(limit, size_of);
        Ok((rows, size_of(rows)))
    }
}

fn varies_in_size(of: &DataType) -> bool {
    match of {
        DataType::Struct(fields) => fields.iter().any(|it| varies_in_size(it.data_type())),
        _ => matches!(of, DataType::Binary | DataType::List(_)),
    }
}

/// What even a null takes.
fn fixed_bytes(of: &DataType) -> usize {
    match of {
        DataType::Struct(fields) => fields.iter().map(|it| fixed_bytes(it.data_type())).sum(),
        DataType::Boolean => 1,
        _ => of.primitive_width().unwrap_or(OFFSET_BYTES),
    }
}

/// What the values in `range` take beyond their [`fixed_bytes`].
fn varying_bytes(values: &dyn Array, range: Range<usize>) -> usize {
    let items = |offsets: &[i32]| offsets[range.start] as usize..offsets[range.end] as usize;
    match values.data_type() {
        DataType::Binary => items(values.as_binary::<i32>().value_offsets()).len(),
        DataType::List(item) => {
            let list = values.as_list::<i32>();
            let items = items(list.value_offsets());
            items.len() * fixed_bytes(item.data_type()) + varying_bytes(list.values(), items)
        }
        DataType::Struct(_) => {
            let fields = values.as_struct().columns().iter();
            fields.map(|it| varying_bytes(it, range.clone())).sum()
        }
        _ => 0,
    }
}
