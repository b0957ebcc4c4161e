//! A client for any MCP server.
