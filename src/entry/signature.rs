//! What a file is, judged by its first bytes.

use super::RelPath;

/// Each format's usual extension and media type, and how its files begin.
const SIGNATURES: [(&str, &str, &[u8]); 4] = [
    ("png", "image/png", b"\x89PNG"),
    ("jpg", "image/jpeg", b"\xff\xd8\xff"),
    ("gif", "image/gif", b"GIF8"),
    ("pdf", "application/pdf", b"%PDF-"),
];

/// The extension and the media type that fit these bytes.
pub fn format_of(bytes: &[u8]) -> Option<(&'static str, &'static str)> {
    // The file's length stands between the two marks.
    if bytes.starts_with(b"RIFF") && bytes.get(8..15) == Some(b"WEBPVP8") {
        return Some(("webp", "image/webp"));
    }
    let mut formats = SIGNATURES.into_iter();
    let (extension, mime_type, _) = formats.find(|(.., start)| bytes.starts_with(start))?;
    Some((extension, mime_type))
}

/// Whether a reviewer is spared the file's bytes as text. Both its name and its bytes must say
/// that it is a picture, so that a script under a picture's name is still shown.
pub fn is_bitmap(file: &RelPath, bytes: &[u8]) -> bool {
    let has_signature = format_of(bytes).is_some_and(|(_, found)| found.starts_with("image/"));
    file.is_bitmap() && has_signature && str::from_utf8(bytes).is_err()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_picture_by_name_and_bytes_is_a_bitmap() {
        let judge = |name: &str, bytes: &[u8]| is_bitmap(&name.parse().unwrap(), bytes);
        assert!(judge("a.png", b"\x89PNG"));
        assert!(judge("a.webp", b"RIFF\xff\0\0\0WEBPVP8L"));
        assert!(!judge("a.sh", b"\x89PNG"));
        assert!(!judge("a.gif", b"GIF89a; echo surprise"));
        assert!(!judge("a.png", b"%PDF-; echo surprise \xff"));
        assert!(!judge("a.webp", b"RIFF; echo surprise \xff"));
    }
}
