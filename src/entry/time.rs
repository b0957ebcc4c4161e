//! Times: RFC 3339 in UTC with milliseconds.

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize, Serializer};

use super::{Error, Result, quoted};

pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        SystemTime::now().into()
    }
}

/// A moment from 1970 to 9999, the years that can be written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Timestamp(u64);

impl Timestamp {
    const LAST: i64 = 253_402_300_799_999;

    pub fn from_millis(millis: i64) -> Self {
        Self(millis.clamp(0, Self::LAST) as u64)
    }

    pub fn millis(self) -> i64 {
        self.0 as i64
    }

    pub fn plus(self, span: Duration) -> Self {
        Self::from_millis(
            self.millis()
                .saturating_add(span.as_millis().try_into().unwrap_or(i64::MAX)),
        )
    }

    /// How long after `earlier` this is; zero if it is not after.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        Self::default().plus(time.duration_since(UNIX_EPOCH).unwrap_or_default())
    }
}

impl FromStr for Timestamp {
    type Err = Error;

    /// Also takes a bare date, as midnight UTC.
    fn from_str(text: &str) -> Result<Self> {
        let upper = text.to_ascii_uppercase();
        let (local, offset) = split_offset(&upper).unwrap_or((&upper, 0));
        let midnight = if text.len() == "2026-01-31".len() {
            "T00:00:00"
        } else {
            ""
        };
        match humantime::parse_rfc3339_weak(&format!("{local}{midnight}")) {
            Ok(time) => Ok(Self::from_millis(Self::from(time).millis() - offset)),
            Err(_) => Err(Error::refused(format!(
                "{} is not a time. Write it like 2026-01-31T09:30:00Z or 2026-01-31.",
                quoted(text)
            ))),
        }
    }
}

/// Takes `+02:00` off the end, as milliseconds; the parser knows only UTC.
fn split_offset(text: &str) -> Option<(&str, i64)> {
    let (local, zone) = text.split_at_checked(text.len().checked_sub(6)?)?;
    let (hours, minutes) = zone.strip_prefix(['+', '-'])?.split_once(':')?;
    let minutes =
        i64::from(hours.parse::<u8>().ok()?) * 60 + i64::from(minutes.parse::<u8>().ok()?);
    let sign = if zone.starts_with('-') { -1 } else { 1 };
    Some((local, sign * minutes * 60_000))
}

impl TryFrom<String> for Timestamp {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_rfc3339_millis(UNIX_EPOCH + Duration::from_millis(self.0)).fmt(f)
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
