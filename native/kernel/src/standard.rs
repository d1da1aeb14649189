//! Turns the reader's own Arrow forms into the types that other engines expect.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryArray, Int64Array, ListArray, MapArray, StringArray,
    StructArray, make_array,
};
use arrow::datatypes::{
    DataType, Field, FieldRef, Fields, Int32Type, Int64Type, Schema, SchemaRef, TimeUnit,
};
use arrow::error::ArrowError;
use fluss_core::{
    Batch, BatchEncoder, ColumnType, Error, ErrorKind, MILLISECOND_PRECISION, NamedType,
    record_batch,
};

pub(crate) fn schema(columns: &[NamedType]) -> SchemaRef {
    Arc::new(Schema::new(fields(columns)))
}

fn fields(columns: &[NamedType]) -> Fields {
    columns
        .iter()
        .map(|it| Field::new(&it.name, data_type(&it.column_type), true))
        .collect()
}

fn data_type(of: &ColumnType) -> DataType {
    match of {
        ColumnType::Char(_) | ColumnType::String => DataType::Utf8,
        ColumnType::Timestamp(precision) => DataType::Timestamp(unit(*precision), None),
        // pyarrow cannot compare `+00:00` with `UTC`, which is what Python's own times become.
        ColumnType::TimestampLtz(precision) => {
            DataType::Timestamp(unit(*precision), Some("UTC".into()))
        }
        ColumnType::Array(element) => DataType::List(item(element)),
        ColumnType::Map(key, value) => DataType::Map(entries(key, value), false),
        ColumnType::Row(inner) => DataType::Struct(fields(inner)),
        alike => alike.arrow_type(),
    }
}

fn unit(precision: u8) -> TimeUnit {
    match precision {
        ..=MILLISECOND_PRECISION => TimeUnit::Millisecond,
        4..=6 => TimeUnit::Microsecond,
        _ => TimeUnit::Nanosecond,
    }
}

fn item(element: &ColumnType) -> FieldRef {
    Arc::new(Field::new_list_field(data_type(element), true))
}

fn pair(key: &ColumnType, value: &ColumnType) -> Fields {
    vec![
        Field::new("key", data_type(key), false),
        Field::new("value", data_type(value), true),
    ]
    .into()
}

fn entries(key: &ColumnType, value: &ColumnType) -> FieldRef {
    Arc::new(Field::new_struct("entries", pair(key, value), false))
}

/// Gives batches the [`schema`] of its columns.
pub(crate) struct Standard {
    columns: Vec<NamedType>,
    schema: SchemaRef,
}

impl Standard {
    pub fn new(columns: Vec<NamedType>) -> Self {
        Self {
            schema: schema(&columns),
            columns,
        }
    }
}

impl BatchEncoder for Standard {
    fn encode(&self, batch: Batch) -> Result<Batch, Error> {
        // A further column holds the rows that a function has deferred, and no Flink is here to take them.
        if batch.rows.num_columns() > self.columns.len() {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "the filter has no result for a row: it takes a remainder by zero, or meets invalid UTF-8 or a year outside 1 to 9999",
            ));
        }
        let arrays = self
            .columns
            .iter()
            .zip(batch.rows.columns())
            .map(|(column, array)| {
                convert(&column.column_type, array).map_err(|error| {
                    let problem = format!(
                        "column `{}` has a value that Arrow cannot hold: {error}",
                        column.name
                    );
                    Error::new(ErrorKind::Unsupported, problem)
                })
            });
        let arrays = arrays.collect::<Result<_, _>>()?;
        let rows = record_batch(&self.schema, arrays, batch.rows.num_rows())?;
        Ok(Batch { rows, ..batch })
    }
}

fn convert(of: &ColumnType, array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let nulls = array.nulls().cloned();
    Ok(match of {
        ColumnType::Char(_) | ColumnType::String => Arc::new(text(array.as_binary())?),
        ColumnType::Timestamp(precision) | ColumnType::TimestampLtz(precision) => {
            let counts = match unit(*precision) {
                TimeUnit::Millisecond => array.to_data(),
                TimeUnit::Microsecond => count_in(1000, array.as_struct())?.into(),
                _ => count_in(1, array.as_struct())?.into(),
            };
            make_array(counts.into_builder().data_type(data_type(of)).build()?)
        }
        ColumnType::Array(element) => {
            let list = array.as_list::<i32>();
            let values = convert(element, list.values())?;
            Arc::new(ListArray::try_new(
                item(element),
                list.offsets().clone(),
                values,
                nulls,
            )?)
        }
        ColumnType::Map(key, value) => {
            let list = array.as_list::<i32>();
            let halves = list.values().as_struct();
            let halves = vec![
                convert(key, halves.column(0))?,
                convert(value, halves.column(1))?,
            ];
            let pairs = StructArray::try_new(pair(key, value), halves, None)?;
            Arc::new(MapArray::try_new(
                entries(key, value),
                list.offsets().clone(),
                pairs,
                nulls,
                false,
            )?)
        }
        ColumnType::Row(inner) => {
            let arrays = inner.iter().zip(array.as_struct().columns());
            let arrays = arrays.map(|(field, array)| convert(&field.column_type, array));
            let arrays = arrays.collect::<Result<_, _>>()?;
            Arc::new(StructArray::try_new_with_length(
                fields(inner),
                arrays,
                nulls,
                array.len(),
            )?)
        }
        _ => array.clone(),
    })
}

/// Most text is ASCII, which is several times faster to check than UTF-8 in general.
fn text(bytes: &BinaryArray) -> Result<StringArray, ArrowError> {
    if !bytes.value_data().is_ascii() {
        return StringArray::try_from_binary(bytes.clone());
    }
    let (offsets, values, nulls) = bytes.clone().into_parts();
    // SAFETY: The parts are those of a valid array, and any stretch of ASCII is valid UTF-8.
    Ok(unsafe { StringArray::new_unchecked(offsets, values, nulls) })
}

/// Pairs of milliseconds and nanoseconds, as counts of `unit_nanos`.
fn count_in(unit_nanos: i32, pairs: &StructArray) -> Result<Int64Array, ArrowError> {
    let millis = pairs.column(0).as_primitive::<Int64Type>().values();
    let nanos = pairs.column(1).as_primitive::<Int32Type>().values();
    let count = |row: usize| {
        let count = i128::from(millis[row]) * i128::from(1_000_000 / unit_nanos)
            + i128::from(nanos[row] / unit_nanos);
        match i64::try_from(count) {
            Err(_) if pairs.is_null(row) => Ok(0),
            count => count.map_err(|_| {
                ArrowError::ArithmeticOverflow(
                    "nanosecond timestamps reach only from 1677 to 2262".into(),
                )
            }),
        }
    };
    let counts = (0..pairs.len()).map(count).collect::<Result<Vec<_>, _>>()?;
    Int64Array::try_new(counts.into(), pairs.nulls().cloned())
}

#[cfg(test)]
mod tests {
    use arrow::array::{Int32Array, RecordBatch};
    use arrow::datatypes::TimestampNanosecondType;

    use super::*;

    fn encoded(column_type: ColumnType, array: ArrayRef) -> Result<ArrayRef, Error> {
        let rows = RecordBatch::try_from_iter([("c", array)]).unwrap();
        let standard = Standard::new(vec![NamedType {
            name: "c".into(),
            column_type,
        }]);
        Ok(standard
            .encode(Batch::of_state(rows))?
            .rows
            .column(0)
            .clone())
    }

    fn instant(millis: i64, nanos: i32) -> ArrayRef {
        let halves: Vec<(_, ArrayRef)> = vec![
            ("millis", Arc::new(Int64Array::from(vec![millis]))),
            ("nanos", Arc::new(Int32Array::from(vec![nanos]))),
        ];
        Arc::new(StructArray::try_from(halves).unwrap())
    }

    #[test]
    fn nanoseconds_reach_exactly_as_far_as_64_bits() {
        let least = encoded(
            ColumnType::Timestamp(9),
            instant(-9_223_372_036_855, 224_192),
        )
        .unwrap();
        assert_eq!(
            least.as_primitive::<TimestampNanosecondType>().value(0),
            i64::MIN
        );
        let error = encoded(
            ColumnType::Timestamp(9),
            instant(-9_223_372_036_855, 224_191),
        )
        .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains("1677"), "{error}");
    }

    #[test]
    fn text_that_is_not_utf8_names_its_column() {
        let error = encoded(
            ColumnType::String,
            Arc::new(BinaryArray::from_iter_values([b"\xff"])),
        )
        .unwrap_err();
        assert!(error.to_string().starts_with("column `c`"), "{error}");
    }
}
