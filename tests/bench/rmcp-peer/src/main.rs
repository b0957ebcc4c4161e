//! The Rust peer: rmcp on axum, stateless, answering from memory. Usage: rmcp-peer CORPUS

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use axum::serve::ListenerExt;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;

/// By id. The context has the empty one.
#[derive(Clone)]
struct Peer(Arc<HashMap<String, CallToolResult>>);

impl ServerHandler for Peer {
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let id = request
            .arguments
            .as_ref()
            .and_then(|arguments| arguments.get("id")?.as_str());
        let result = self
            .0
            .get(id.unwrap_or_default())
            .ok_or_else(|| ErrorData::invalid_params("unknown id", None))?;
        Ok(result.clone().into())
    }
}

fn result(mut fields: Value, content: String) -> CallToolResult {
    let mut result =
        CallToolResult::success(vec![ContentBlock::text(format!("{fields}\n\n{content}"))]);
    fields["content"] = content.into();
    result.structured_content = Some(fields);
    result
}

fn load(corpus: &Path) -> Peer {
    let read = |name: &str| std::fs::read_to_string(corpus.join(name)).unwrap();
    let fields: Value = serde_json::from_str(&read("fields.json")).unwrap();
    let (mut results, mut parts) = (HashMap::new(), Vec::new());
    for (id, entry) in fields["entries"].as_object().unwrap() {
        let content = read(&format!("documents/{id}.md"));
        parts.extend(
            (entry["core"] == true)
                .then(|| format!("# {}\n\n{content}", entry["title"].as_str().unwrap())),
        );
        results.insert(id.clone(), result(entry.clone(), content));
    }
    results.insert(
        String::new(),
        result(fields["context"].clone(), parts.join("\n\n---\n\n")),
    );
    Peer(Arc::new(results))
}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let peer = load(Path::new(&std::env::args().nth(1).expect("the corpus")));
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_sse_keep_alive(None);
    let service = StreamableHttpService::new(
        move || Ok(peer.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    eprintln!("listening on http://{}", listener.local_addr()?);
    let listener = listener.tap_io(|socket| socket.set_nodelay(true).unwrap());
    axum::serve(listener, axum::Router::new().route_service("/mcp", service)).await
}
