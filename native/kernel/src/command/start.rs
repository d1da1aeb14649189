//! The value of `--start`.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

#[derive(Clone, Copy)]
pub enum Start {
    Now,
    At(SystemTime),
}

impl Start {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        if text.trim().eq_ignore_ascii_case("now") {
            return Ok(Self::Now);
        }
        let (millis, _) = crate::filter::instant(text.as_bytes())
            .ok_or(r#"write "now", or a time such as "2024-01-02 13:00+01:00""#)?;
        let since_1970 = Duration::from_millis(millis.try_into().unwrap_or(0));
        Ok(Self::At(UNIX_EPOCH + since_1970))
    }
}
