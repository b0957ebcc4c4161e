//! The real binary, driven as its users drive it.

mod commands;
mod durability;
mod editing;
mod front_door;
mod oauth;
mod probe;
mod protocol;
mod reading;
mod start;
mod stateless;
mod stdio;
mod support;
mod tokens;
mod view;
mod writing;
