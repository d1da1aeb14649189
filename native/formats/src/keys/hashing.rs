//! The bucket to which Fluss's writers send a key. Each lake format has its own use of Murmur3.

use super::KeyEncoding;

const SEED_OF_ROWS: u32 = 42;

impl KeyEncoding {
    /// Which of `count` buckets holds the rows with this encoded bucket key.
    pub fn bucket_of(self, key: &[u8], count: i32) -> i32 {
        match self {
            Self::Iceberg => (murmur(key) as i32 & i32::MAX) % count,
            Self::Paimon => (murmur_of_row(key) as i32 % count).abs(),
            Self::Compacted => {
                let hash = murmur(&murmur_of_row(key).to_le_bytes()) as i32;
                hash.checked_abs().unwrap_or(0) % count
            }
        }
    }
}

fn murmur(mut bytes: &[u8]) -> u32 {
    // Reading from a slice cannot fail.
    murmur3::murmur3_32(&mut bytes, 0).unwrap_or_default()
}

/// Fluss and Paimon hash rows with a variant of Murmur3, which no library has: it takes each byte
/// after the last whole word as a signed word of its own.
fn murmur_of_row(bytes: &[u8]) -> u32 {
    let (words, rest) = bytes.as_chunks::<4>();
    let words = words.iter().map(|it| u32::from_le_bytes(*it));
    let rest = rest
        .iter()
        .map(|it| i32::from(it.cast_signed()).cast_unsigned());
    finish(words.chain(rest).fold(SEED_OF_ROWS, absorb), bytes.len())
}

fn scramble(word: u32) -> u32 {
    word.wrapping_mul(0xcc9e_2d51)
        .rotate_left(15)
        .wrapping_mul(0x1b87_3593)
}

fn absorb(state: u32, word: u32) -> u32 {
    (state ^ scramble(word))
        .rotate_left(13)
        .wrapping_mul(5)
        .wrapping_add(0xe654_6b64)
}

fn finish(state: u32, length: usize) -> u32 {
    let mut hash = state ^ length as u32;
    hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    hash ^ hash >> 16
}
