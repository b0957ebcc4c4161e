//! The context in a form that fits every client.
