//! JSON parsing with room for deeply nested column types.

use serde::de::DeserializeOwned;

/// This is Jackson's limit too, so no schema that Fluss can read is deeper.
const MAX_DEPTH: usize = 1000;

/// Parses `json`. The default limit of `serde_json` would end at some forty nested `ROW`s.
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, serde_json::Error> {
    if depth(json) > MAX_DEPTH {
        return Err(serde::de::Error::custom(format!(
            "nested deeper than {MAX_DEPTH} levels"
        )));
    }
    let mut parser = serde_json::Deserializer::from_slice(json);
    parser.disable_recursion_limit();
    let value = T::deserialize(&mut parser)?;
    parser.end()?;
    Ok(value)
}

fn depth(json: &[u8]) -> usize {
    let (mut depth, mut deepest, mut in_string) = (0usize, 0, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match (in_string, byte) {
            (true, b'\\') => _ = bytes.next(),
            (_, b'"') => in_string = !in_string,
            (false, b'[' | b'{') => {
                depth += 1;
                deepest = deepest.max(depth);
            }
            (false, b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    deepest
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn nested(levels: usize) -> Vec<u8> {
        format!(r#"{}"\"[{{"{}"#, "[".repeat(levels), "]".repeat(levels)).into_bytes()
    }

    #[test]
    fn deep_json_parses_up_to_the_limit_and_is_refused_beyond_it() {
        assert!(parse::<Value>(&nested(MAX_DEPTH)).is_ok());
        let error = parse::<Value>(&nested(1_000_000)).unwrap_err();
        assert!(error.to_string().contains("deeper than 1000"));
    }
}
