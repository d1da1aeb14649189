//! A row type, reduced once to what decoding must know.

use fluss_core::{
    ColumnType, LONG_DECIMAL_PRECISION, MILLISECOND_PRECISION, NamedType, places_among,
};

use super::RowFormat;

pub(super) struct RowShape {
    pub null_bytes: usize,
    /// The size of an INDEXED row's list of lengths.
    pub length_bytes: usize,
    /// The fields up to the last one that is read, each with the column that it feeds.
    pub fields: Vec<(Form, Option<usize>)>,
}

/// How a value is stored.
pub(super) enum Form {
    Boolean,
    Byte,
    Short,
    Int,
    Long,
    Float,
    Double,
    LongDecimal,
    /// A big-endian integer whose magnitude is below `limit`.
    WideDecimal {
        limit: u128,
    },
    /// Milliseconds, and nanoseconds of the millisecond.
    FineTimestamp,
    Bytes,
    /// An INDEXED row's `CHAR` or `BINARY`, filled up with zeros.
    Padded {
        width: usize,
        is_text: bool,
    },
    Array(Box<Form>),
    Map(Box<[Form; 2]>),
    Row(Box<RowShape>),
}

impl RowShape {
    pub fn new<'a>(
        format: RowFormat,
        stored: impl Iterator<Item = (&'a ColumnType, Option<usize>)>,
        wanted: &[NamedType],
    ) -> Self {
        let mut fields: Vec<_> = stored
            .map(|(stored, target)| {
                let wanted = target.map_or(stored, |it| &wanted[it].column_type);
                (Form::of_field(format, stored, wanted), target)
            })
            .collect();
        let null_bytes = fields.len().div_ceil(8);
        let length_bytes = 4 * fields.iter().filter(|(form, _)| form.has_length()).count();
        let last_read = fields.iter().rposition(|(_, target)| target.is_some());
        fields.truncate(last_read.map_or(0, |last| last + 1));
        Self {
            null_bytes,
            length_bytes,
            fields,
        }
    }
}

impl Form {
    fn of_field(format: RowFormat, stored: &ColumnType, wanted: &ColumnType) -> Self {
        match (format, stored, wanted) {
            (_, ColumnType::Row(fields), ColumnType::Row(wanted)) => {
                Self::of_row(format, fields, wanted)
            }
            (RowFormat::Indexed, ColumnType::Char(width) | ColumnType::Binary(width), _) => {
                Self::Padded {
                    width: *width,
                    is_text: matches!(stored, ColumnType::Char(_)),
                }
            }
            _ => Self::of_element(format, stored),
        }
    }

    fn of_element(format: RowFormat, stored: &ColumnType) -> Self {
        use ColumnType as Type;
        let nested = |inner| Self::of_element(format, inner);
        match stored {
            Type::Boolean => Self::Boolean,
            Type::TinyInt => Self::Byte,
            Type::SmallInt => Self::Short,
            Type::Int | Type::Date | Type::Time(_) => Self::Int,
            Type::BigInt => Self::Long,
            Type::Float => Self::Float,
            Type::Double => Self::Double,
            Type::Char(_) | Type::String | Type::Binary(_) | Type::Bytes => Self::Bytes,
            Type::Decimal { precision, .. } => match *precision {
                ..=LONG_DECIMAL_PRECISION => Self::LongDecimal,
                digits => Self::WideDecimal {
                    limit: 10u128.saturating_pow(digits.into()),
                },
            },
            Type::Timestamp(precision) | Type::TimestampLtz(precision) => match *precision {
                ..=MILLISECOND_PRECISION => Self::Long,
                _ => Self::FineTimestamp,
            },
            Type::Array(element) => Self::Array(Box::new(nested(element))),
            Type::Map(key, value) => Self::Map(Box::new([nested(key), nested(value)])),
            Type::Row(fields) => Self::of_row(format, fields, fields),
        }
    }

    fn of_row(format: RowFormat, fields: &[NamedType], wanted: &[NamedType]) -> Self {
        let stored = places_among(fields, wanted).map(|(it, target)| (&it.column_type, target));
        Self::Row(Box::new(RowShape::new(format, stored, wanted)))
    }

    /// Whether a row stores the length of such a value.
    fn has_length(&self) -> bool {
        matches!(
            self,
            Self::WideDecimal { .. } | Self::Bytes | Self::Array(_) | Self::Map(_) | Self::Row(_)
        )
    }
}
