mod entry;
mod library;
mod store;
fn main(){}
