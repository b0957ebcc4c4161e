//! Erasing, and the reserve of free space.
