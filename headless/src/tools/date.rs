//! Dates in UTC, for people to read.

use time::OffsetDateTime;

/// Seconds since 1970 in the form `2026-01-31T09:05:00Z`, unless the year would have more than four digits.
pub fn utc_text(seconds: i64) -> Option<String> {
    let moment = OffsetDateTime::from_unix_timestamp(seconds).ok()?;
    let (hour, minute, second) = moment.to_hms();
    Some(format!("{}T{hour:02}:{minute:02}:{second:02}Z", moment.date()))
}

#[test]
fn a_date_has_fixed_widths() {
    assert_eq!([utc_text(97_445), utc_text(i64::MAX)], [Some("1970-01-02T03:04:05Z".into()), None]);
}
