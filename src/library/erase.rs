//! Erasing, for the operator.
