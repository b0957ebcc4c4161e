//! Changes that wait for a person.

#[derive(Default)]
pub struct Known(());
