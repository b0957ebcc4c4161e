//! Pages for people, rendered on the server: the manual, the consent page and the read-only view.

#[macro_use]
mod html;
mod consent;
mod controls;
pub mod diff;
mod entry;
mod fields;
mod forms;
mod language;
mod manual;
mod markdown;
mod page;
mod past;
mod problem;
mod sign_in;
mod textarea;
mod view;
mod words;

pub use consent::consent;
pub use fields::Fields;
pub use forms::{message, sign_in};
pub use language::Language;
pub use manual::Manual;
pub use page::{LANGUAGE_PARAMETER, Page, asset};
pub use view::View;
pub use words::Word;
