//! What an uploaded file is called, and whether it is what its name says.

use memchr::memmem;
use unicode_normalization::UnicodeNormalization;

use super::frame::View;
use crate::entry::RelPath;
use crate::entry::limits::CONTENT_BYTES;
use crate::entry::signature::format_of;
use crate::web::fields::Upload;
use crate::web::problem::Problem;
use crate::web::words::Word;

const SVG: &str = "image/svg+xml";

/// The typed name, with what it lacks taken from the file: a name after a folder, or an extension.
pub fn path(typed: &str, upload: &Upload) -> String {
    let mut path = match typed.trim() {
        "" => format!("assets/{}", upload.name),
        folder if folder.ends_with('/') => format!("{folder}{}", upload.name),
        name => name.into(),
    };
    let has_extension = path
        .rsplit('/')
        .next()
        .is_some_and(|name| name.contains('.'));
    let extension = upload.name.rsplit_once('.').map(|(_, extension)| extension);
    let extension = extension.or(format_of(&upload.bytes).map(|(extension, _)| extension));
    if let Some(extension) = extension.filter(|_| !has_extension) {
        path = format!("{path}.{extension}");
    }
    // macOS gives umlauts in file names as two code points, and links are typed with one.
    path.nfc().collect()
}

/// Refuses a file that is too large, or that a browser could not show under this name.
pub fn check(view: &View, file: &RelPath, bytes: &[u8]) -> Result<(), Problem> {
    if bytes.len() > CONTENT_BYTES {
        let size = view.language.size(bytes.len());
        return Err(Problem::Filled(Word::UploadTooLarge, vec![size]));
    }
    let Some(named) = file.mime_type() else {
        return Ok(());
    };
    let name = file.name().to_owned();
    let is_broken_image = match named {
        SVG => memmem::find(bytes, b"<svg").is_none(),
        _ => named.starts_with("image/"),
    };
    match format_of(bytes) {
        Some((_, found)) if found == named => Ok(()),
        Some((extension, _)) => {
            let values = vec![extension.to_uppercase(), name, extension.into()];
            Err(Problem::Filled(Word::OtherFormat, values))
        }
        None if !is_broken_image => Ok(()),
        None if bytes.is_empty() => Err(Problem::Other(Word::EmptyUpload)),
        None => Err(Problem::Filled(Word::NoSuchImage, vec![name])),
    }
}
