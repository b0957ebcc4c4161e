//! A repository in step with a server.
