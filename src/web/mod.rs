//! Pages for people, rendered on the server: the manual, the consent page and the view.

#[macro_use]
mod html;
mod consent;
mod controls;
pub mod diff;
mod fields;
mod language;
mod manual;
pub mod markdown;
mod page;
mod problem;
mod sign_in;
mod textarea;
mod time;
mod view;
mod words;

pub use consent::consent;
pub use fields::Fields;
pub use language::Language;
pub use manual::Manual;
pub use page::{LANGUAGE_PARAMETER, Page, asset};
pub use sign_in::{NEXT_FIELD, TOKEN_FIELD, sign_in, sign_in_keeping};
pub use time::TimeZone;
pub use view::{Admin, View, ViewReply};
pub use words::Word;
