//! Writes the payload of an ARROW batch: one record batch of Arrow's IPC format, with the types and
//! buffers that Fluss's Java writer gives it.

use std::io::{Cursor, Write};

use arrow::array::{Array, ArrayData, RecordBatch};
use arrow::ipc;
use flatbuffers::FlatBufferBuilder;
use fluss_core::{ColumnType as Type, Error, ErrorKind, NamedType, Result, ResultExt};
use lz4_flex::frame::{BlockSize, FrameEncoder, FrameInfo};
use zstd::bulk::Compressor;

use super::temporal;

const ALIGNMENT: usize = 8;
const CONTINUATION: [u8; 4] = [0xff; 4];
/// In the place of a buffer's length, this says that compression would not have made it smaller.
const LEFT_AS_IT_IS: i64 = -1;

#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Compression {
    None,
    Lz4Frame,
    /// With its level.
    Zstd(i32),
}

enum Codec {
    None,
    Lz4Frame,
    Zstd(Compressor<'static>),
}

pub struct PayloadEncoder {
    columns: Vec<NamedType>,
    body: Body,
}

/// The buffers of a record batch, and what its metadata says about them.
struct Body {
    codec: Codec,
    bytes: Vec<u8>,
    nodes: Vec<ipc::FieldNode>,
    buffers: Vec<ipc::Buffer>,
}

impl PayloadEncoder {
    pub fn new(columns: Vec<NamedType>, compression: Compression) -> Result<Self> {
        let codec = match compression {
            Compression::None => Codec::None,
            Compression::Lz4Frame => Codec::Lz4Frame,
            Compression::Zstd(level) => {
                Codec::Zstd(Compressor::new(level).or_kind(ErrorKind::InvalidArgument)?)
            }
        };
        let body = Body {
            codec,
            bytes: Vec::new(),
            nodes: Vec::new(),
            buffers: Vec::new(),
        };
        Ok(Self { columns, body })
    }

    /// Replaces the content of `out`. The batch must have rows, and must not be a slice of another.
    pub fn encode(&mut self, batch: &RecordBatch, out: &mut Vec<u8>) -> Result<()> {
        let body = &mut self.body;
        body.bytes.clear();
        body.nodes.clear();
        body.buffers.clear();
        for (column, values) in self.columns.iter().zip(batch.columns()) {
            (body.add_column(&column.column_type, &values.to_data()))
                .map_err(|error| error.at(format_args!("column `{}`", column.name)))?;
        }
        let mut metadata = FlatBufferBuilder::new();
        body.describe(batch.num_rows(), &mut metadata);
        let metadata = metadata.finished_data();
        let padded = metadata.len().next_multiple_of(ALIGNMENT);
        out.clear();
        out.extend([CONTINUATION, (padded as u32).to_le_bytes()].as_flattened());
        out.extend_from_slice(metadata);
        out.resize(ALIGNMENT + padded, 0);
        out.extend_from_slice(&body.bytes);
        Ok(())
    }
}

impl Body {
    fn add_column(&mut self, of: &Type, column: &ArrayData) -> Result<()> {
        let rows = column.len();
        self.add_node(column)?;
        let (buffers, children) = (column.buffers(), column.child_data());
        if let Some(stored) = temporal::stored(of, column)? {
            return self.add_buffer(&stored);
        }
        match of {
            Type::Boolean => self.add_buffer(&buffers[0][..rows.div_ceil(8)]),
            Type::Binary(width) => self.add_buffer(&of_fixed_width(column, *width)?),
            Type::Char(_) | Type::String | Type::Bytes => {
                let end = self.add_offsets(column)?;
                self.add_buffer(&buffers[1][..end])
            }
            Type::Array(element) => {
                self.add_offsets(column)?;
                self.add_column(element, &children[0])
            }
            Type::Map(key, value) => {
                self.add_offsets(column)?;
                self.add_node(&children[0])?;
                let mut parts = [key, value].into_iter().zip(children[0].child_data());
                parts.try_for_each(|(of, it)| self.add_column(of, it))
            }
            Type::Row(fields) => (fields.iter().zip(children))
                .try_for_each(|(field, it)| self.add_column(&field.column_type, it)),
            _ => self.add_buffer(
                &buffers[0][..rows * column.data_type().primitive_width().unwrap_or(0)],
            ),
        }
    }

    /// Arrow allows a column without nulls to have no validity bits, but Fluss always writes them.
    fn add_node(&mut self, column: &ArrayData) -> Result<()> {
        let rows = column.len();
        self.nodes
            .push(ipc::FieldNode::new(rows as i64, column.null_count() as i64));
        match column.nulls() {
            Some(nulls) => self.add_buffer(&nulls.validity()[..rows.div_ceil(8)]),
            None => self.add_buffer(&vec![u8::MAX; rows.div_ceil(8)]),
        }
    }

    /// Returns the last offset.
    fn add_offsets(&mut self, column: &ArrayData) -> Result<usize> {
        let rows = column.len();
        if rows == 0 {
            return self.add_buffer(&0_i32.to_le_bytes()).map(|()| 0);
        }
        self.add_buffer(&column.buffers()[0][..(rows + 1) * size_of::<i32>()])?;
        Ok(column.buffer::<i32>(0)[rows] as usize)
    }

    fn add_buffer(&mut self, plain: &[u8]) -> Result<()> {
        let start = self.bytes.len();
        self.codec
            .append(plain, &mut self.bytes)
            .or_kind(ErrorKind::Internal)?;
        let end = self.bytes.len();
        self.buffers
            .push(ipc::Buffer::new(start as i64, (end - start) as i64));
        self.bytes.resize(end.next_multiple_of(ALIGNMENT), 0);
        Ok(())
    }

    fn describe(&self, rows: usize, metadata: &mut FlatBufferBuilder<'_>) {
        let codec = match self.codec {
            Codec::None => None,
            Codec::Lz4Frame => Some(ipc::CompressionType::LZ4_FRAME),
            Codec::Zstd(_) => Some(ipc::CompressionType::ZSTD),
        };
        let batch = ipc::RecordBatchArgs {
            length: rows as i64,
            nodes: Some(metadata.create_vector(&self.nodes)),
            buffers: Some(metadata.create_vector(&self.buffers)),
            compression: codec.map(|codec| {
                let method = ipc::BodyCompressionMethod::BUFFER;
                ipc::BodyCompression::create(metadata, &ipc::BodyCompressionArgs { codec, method })
            }),
            variadicBufferCounts: None,
        };
        let message = ipc::MessageArgs {
            version: ipc::MetadataVersion::V5,
            header_type: ipc::MessageHeader::RecordBatch,
            header: Some(ipc::RecordBatch::create(metadata, &batch).as_union_value()),
            bodyLength: self.bytes.len() as i64,
            custom_metadata: None,
        };
        let message = ipc::Message::create(metadata, &message);
        metadata.finish(message, None);
    }
}

impl Codec {
    fn append(&mut self, plain: &[u8], out: &mut Vec<u8>) -> std::io::Result<()> {
        if matches!(self, Self::None) {
            return out.write_all(plain);
        }
        let start = out.len();
        out.extend((plain.len() as i64).to_le_bytes());
        let frame = out.len();
        match self {
            _ if plain.is_empty() => {}
            Self::Zstd(compressor) => {
                out.reserve(zstd::zstd_safe::compress_bound(plain.len()));
                let mut tail = Cursor::new(&mut *out);
                tail.set_position(frame as u64);
                compressor.compress_to_buffer(plain, &mut tail)?;
            }
            _ => {
                let info = FrameInfo::new().block_size(BlockSize::Max64KB);
                let mut encoder = FrameEncoder::with_frame_info(info, &mut *out);
                encoder.write_all(plain)?;
                encoder.finish()?;
            }
        }
        if out.len() - frame > plain.len() {
            out.truncate(start);
            out.extend(LEFT_AS_IT_IS.to_le_bytes());
            out.extend_from_slice(plain);
        }
        Ok(())
    }
}

/// A null takes up as many zeros as a value has bytes.
fn of_fixed_width(column: &ArrayData, width: usize) -> Result<Vec<u8>> {
    let mut stored = vec![0; column.len() * width];
    for row in (0..column.len()).filter(|it| column.is_valid(*it)) {
        let offsets = column.buffer::<i32>(0);
        let value = &column.buffers()[1][offsets[row] as usize..offsets[row + 1] as usize];
        if value.len() != width {
            let problem = format!("a value of BINARY({width}) has {} bytes", value.len());
            return Err(Error::invalid(problem));
        }
        stored[row * width..][..width].copy_from_slice(value);
    }
    Ok(stored)
}
