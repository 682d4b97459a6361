use crate::scan::has_control_or;

/// Appends a quoted JSON string.
#[inline]
pub fn push_json_string(output: &mut Vec<u8>, text: &str) {
    if has_control_or(text, b"\"\\") {
        return serde_json::to_writer(output, text).expect("memory takes any write");
    }
    output.push(b'"');
    output.extend_from_slice(text.as_bytes());
    output.push(b'"');
}
