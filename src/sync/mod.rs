//! Keeps a repository's files in step with a server.
