//! Pages for people, rendered on the server: the manual, the consent page and the read-only view.

#[macro_use]
mod html;
mod entry;
mod forms;
mod manual;
mod markdown;
mod page;
mod past;
mod view;

pub use forms::{consent, message, sign_in};
pub use manual::manual;
pub use page::{Page, asset};
pub use view::View;
