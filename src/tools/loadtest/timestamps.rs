//! The Contest API's two kinds of time, in seconds.

/// Reads a time such as `2014-06-25T11:22:05.034+01`.
pub fn absolute(text: &str) -> Option<f64> {
    let time = chrono::DateTime::parse_from_str(text, "%Y-%m-%dT%H:%M:%S%.f%#z").ok()?;
    Some(time.timestamp_micros() as f64 / 1e6)
}

/// Reads a time such as `1:22:05.034` or `-0:10:00`.
pub fn relative(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let [hours, minutes, seconds] = Vec::from_iter(text.split(':'))[..] else { return None };
    let minutes = hours.parse::<u32>().ok()?.checked_mul(60)?.checked_add(minutes.parse::<u8>().ok()?.into())?;
    let seconds = seconds.parse().ok().filter(|seconds| (0.0..=60.0).contains(seconds))?;
    Some(sign * f64::from(minutes).mul_add(60.0, seconds))
}
