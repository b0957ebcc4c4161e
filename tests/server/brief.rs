//! The context that fits.
