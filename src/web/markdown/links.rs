//! Where a link may lead: to the web, to mail, within the page, or where the caller says.

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

const SCHEMES: [&str; 4] = ["http", "https", "mailto", "tel"];

/// Gives the address for a relative path, which comes decoded and without a query or a fragment.
type Resolve<'a> = &'a dyn Fn(&str) -> Option<String>;

pub struct Links<'a> {
    pub link: Resolve<'a>,
    /// Without an address here, an image is a link.
    pub image: Resolve<'a>,
    /// What stands before a bare `#fragment`. Empty if the whole text is on the current page.
    pub page: &'a str,
}

impl<'a> Links<'a> {
    pub fn new(link: Resolve<'a>) -> Self {
        Self {
            link,
            image: &|_| None,
            page: "",
        }
    }

    pub(super) fn href(&self, url: &str) -> Option<String> {
        if let Some(scheme) = scheme(url) {
            let is_safe = SCHEMES.iter().any(|safe| safe.eq_ignore_ascii_case(scheme));
            return is_safe.then(|| url.into());
        }
        let fragment: String = url[url.find('#').unwrap_or(url.len())..].nfc().collect();
        if url.starts_with('#') {
            return Some(format!("{}{fragment}", self.page));
        }
        Some((self.link)(&local_path(url)?)? + &fragment)
    }

    /// Only the caller's own images are loaded, so that no outside server learns who reads.
    pub(super) fn image_source(&self, url: &str) -> Option<String> {
        (self.image)(&local_path(url)?)
    }
}

fn scheme(url: &str) -> Option<&str> {
    let end = url.find([':', '/', '?', '#'])?;
    url[end..].starts_with(':').then(|| &url[..end])
}

fn local_path(url: &str) -> Option<String> {
    let path = url.split(['?', '#']).next()?;
    let is_local = !path.is_empty() && scheme(url).is_none() && !url.starts_with("//");
    is_local.then(|| percent_decode_str(path).decode_utf8_lossy().into())
}
